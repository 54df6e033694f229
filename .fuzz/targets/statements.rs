#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| verum_fuzz::check_statements(bytes));
