#![no_main]

#[path = "../report_checks.rs"]
mod report_checks;

libfuzzer_sys::fuzz_target!(|text: &str| drop(report_checks::check_report(text)));
