//! The external kernels of a configuration, and the formats of a report.

use serde_json::json;

use super::{COMPARE_EXPORTS, assert_reason, create_exports};

const CHALLENGE: &str = "theorem main : True := gap True theorem other : True := gap True";
const SOLUTION: &str = "theorem main : True := True.intro theorem other : True := gap True";

#[test]
fn an_external_kernel_must_accept_each_theorem() {
    let compare = |exit_code: i32| {
        // It accepts every export that lacks `main`, and must never be given the axiom `gap`.
        let script = format!(
            r#"grep -q '"gap"' "$1" && exit 9; grep -q '"main"' "$1" && exit {exit_code}; exit 0"#
        );
        let config = json!({"theorem_names": ["main", "other"], "external_kernels": {"mock": ["sh", "-c", script, "sh"]}});
        create_exports(CHALLENGE, SOLUTION, config)
            .run_verum(&format!("{COMPARE_EXPORTS} --format json"))
    };
    compare(0).assert_outcomes(1, &["proved", "forbidden_axiom"]);
    compare(1).assert_outcomes(3, &["disagreement", "forbidden_axiom"]);
    assert_reason(
        &compare(2).assert_outcomes(1, &["no_verdict", "forbidden_axiom"])[0],
        "mock: it declined",
    );
    let compare = |kernels| {
        create_exports(CHALLENGE, SOLUTION, json!({"external_kernels": kernels}))
            .run_verum(&format!("{COMPARE_EXPORTS} --format json"))
    };
    compare(json!({"mock": ["./absent"]})).assert_outcomes(2, &["no_verdict"]);
    compare(json!({"kernel_v0": ["true"]})).assert_exit_code(2).assert_contains("is taken");
}

#[test]
fn nanoda_gets_a_configuration_file_and_rejects_by_panicking() {
    let sandbox = create_exports(CHALLENGE, SOLUTION, json!({"enable_nanoda": true}));
    for (status, exit_code, outcome) in [(0, 0, "proved"), (101, 3, "disagreement")] {
        let script = format!(
            "#!/bin/sh\ngrep -q '\"use_stdin\":true' \"$1\" || exit 9\ngrep -q '\"main\"' && exit {status}\nexit 0\n"
        );
        sandbox.write_file("bin/nanoda_bin", script);
        let command = format!(
            "chmod +x bin/*; export PATH=$PWD/bin:$PATH; verum {COMPARE_EXPORTS} --format json"
        );
        sandbox.run_script(&command).assert_outcomes(exit_code, &[outcome]);
    }
}

#[test]
fn a_missing_nanoda_is_reported_as_any_missing_kernel() {
    let get_reason = |name: &str| {
        let config = json!({"external_kernels": {name: ["./absent"]}});
        let output = create_exports(CHALLENGE, SOLUTION, config)
            .run_verum(&format!("{COMPARE_EXPORTS} --format json"));
        output.assert_outcomes(2, &["no_verdict"])[0]["reason"].as_str().unwrap().replace(name, "")
    };
    assert_eq!(get_reason("nanoda"), get_reason("mock"));
}

#[test]
fn every_format_has_a_verdict_for_each_theorem() {
    let solution =
        "theorem main : True := True.intro theorem other : True → True := λ (h : True). h";
    let sandbox = create_exports(CHALLENGE, solution, json!({"theorem_names": ["main", "other"]}));
    sandbox.run_verum(&format!("{COMPARE_EXPORTS} --report-dir .")).assert_exit_code(1);
    sandbox
        .run_verum("render compare.json --format plain")
        .assert_exit_code(0)
        .assert_contains("s: other: mismatch");
    for format in ["plain", "html", "junit", "markdown", "github"] {
        let output = sandbox.run_verum(&format!("{COMPARE_EXPORTS} --format {format}"));
        let output =
            output.assert_exit_code(1).assert_contains("s: other: mismatch").assert_contains("⟦");
        output.assert_contains(if format == "junit" {
            "name=\"s: main\""
        } else {
            "s: main: proved"
        });
    }
}
