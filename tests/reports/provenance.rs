//! What a report records about its run, and what may differ between two runs.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::common::{Sandbox, as_array};
use crate::stored::{MODULE_OPTIONS, compile_failing_module};
use crate::{compute_sha256, create_certificate, render_report};

#[test]
fn a_report_records_its_invocation_its_build_and_the_files_of_external_kernels() {
    let sandbox = Sandbox::new();
    let script = r#"echo '{"schema_version": 1, "verdicts": [{"id": "good", "ok": true}]}'"#;
    sandbox.write_json("good.json", &create_certificate("good", 1));
    sandbox.write_file("kernel.sh", script).write_file("settings", "x");
    let command = "check-proof good.json --external 'other=sh kernel.sh . --config=settings word'";
    let earliest = Timestamp::now() - SignedDuration::from_secs(1);
    let report = sandbox.run_report(command, 0);

    let start = as_array(&report["timings"]).last().unwrap();
    assert_eq!((&start["phase"], &start["ms"]), (&json!("start"), &json!(0.0)));
    let invocation = &start["invocation"];
    let date: Timestamp = invocation["date"].as_str().unwrap().parse().unwrap();
    assert!((earliest..=Timestamp::now()).contains(&date), "{date}");
    let command_line = format!("'{}' {command} --format json", env!("CARGO_BIN_EXE_verum"));
    assert_eq!(invocation["command_line"], json!(shell_words::split(&command_line).unwrap()));
    assert_eq!(
        invocation["working_directory"],
        json!(sandbox.get_path("").canonicalize().unwrap())
    );
    assert_eq!(report["build_id"], verum::runner::builtin::BUILD_ID);
    assert_eq!(report["selection"]["files"], json!(["good.json"]));
    let shell = which::which("sh").unwrap();
    let files = json!([
        {"path": shell, "sha256": compute_sha256(std::fs::read(&shell).unwrap())},
        {"path": "kernel.sh", "sha256": compute_sha256(script)},
        {"path": "settings", "sha256": compute_sha256("x")},
    ]);
    assert_eq!(report["columns"][3]["files"], files);

    sandbox.write_json("report.json", &report);
    for format in ["html", "markdown"] {
        let page = render_report(&sandbox, "render report.json", format, 0);
        let digest = format!("sha256:{} kernel.sh", compute_sha256(script));
        for expected in [&date.to_string(), verum::runner::builtin::BUILD_ID, &digest, "word"] {
            assert!(page.contains(expected), "{expected:?} is not in {page}");
        }
    }
}

#[test]
fn a_report_of_modules_records_its_selection_and_differs_only_in_its_timings() {
    let sandbox = compile_failing_module();
    let command = format!("check-proof {MODULE_OPTIONS} --lean-module Demo --only helper");
    let [first, second] =
        [1, 2].map(|jobs| render_report(&sandbox, &format!("{command} --jobs {jobs}"), "json", 1));
    let remove_timings = |text: &str| {
        let (before, after) = text.split_once(r#""timings":["#).unwrap();
        let (_, after) = after.split_once(r#"],"duration_ms":"#).unwrap();
        [before, after.split_once(',').unwrap().1].concat()
    };
    assert_eq!(remove_timings(&first), remove_timings(&second));

    let report: Value = serde_json::from_str(&first).unwrap();
    let selection = json!({"files": [], "projects": [], "lean_path": ["."], "modules": ["Demo"], "only": ["helper"]});
    assert_eq!(report["selection"], selection);
    let digest = compute_sha256(std::fs::read(sandbox.get_path("Demo.olean")).unwrap());
    sandbox.write_file("report.json", first);
    for format in ["html", "markdown"] {
        let page = render_report(&sandbox, "render report.json", format, 0);
        for expected in ["helper in Demo", &digest, "Demo.olean", "1 module, compiled by Lean 4."] {
            assert!(page.contains(expected), "{expected:?} is not in {page}");
        }
    }
}
