//! `verum render`, on this build's reports, on those of 0.1.0, and on invalid ones.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use verum::report::stored::parse_report;

use crate::common::{Sandbox, as_array, get_crate_root, read_json};
use crate::report_checks::check_report;
use crate::{GATE, create_scenarios, render_report};

const FORMATS: [&str; 6] = ["plain", "json", "html", "junit", "markdown", "github"];
pub const MODULE_OPTIONS: &str = "--lean-path . --no-cache";

/// A sandbox with the module `Demo`, in which two declarations depend on a forbidden axiom.
pub fn compile_failing_module() -> Sandbox {
    let source = "prelude\naxiom gap : Prop\nnoncomputable def helper : Prop := gap\n\
                  noncomputable def result : Prop := helper\nunsafe def risky : Type := Prop";
    let sandbox = Sandbox::new();
    sandbox.compile_module("Demo", source);
    sandbox
}

/// Asserts that each of `formats` is the same from a run of `command` and from its saved report.
fn assert_same_output(sandbox: &Sandbox, command: &str, formats: &[&str]) {
    for format in formats {
        let original = sandbox.run_verum(&format!("{command} --report-dir out --format {format}"));
        let file = if command.contains("lean-checker") { "*/agreement.json" } else { "*.json" };
        let rendered = sandbox.run_script(&format!("verum render out/{file} --format {format}"));
        assert_eq!(rendered.assert_exit_code(0).stdout, original.stdout, "{command}: {format}");
        std::fs::remove_dir_all(sandbox.get_path("out")).unwrap();
    }
}

#[test]
fn a_stored_report_renders_as_its_run_did() {
    let (sandbox, commands) = create_scenarios();
    sandbox.write_file("export", include_str!("../data/export.ndjson"));
    let commands = commands.into_iter().map(|(command, _)| command).chain([
        "audit --differential-kernel-fuzz --iterations 20 --fragment core --external dead=false"
            .into(),
        "audit --framework-axioms --battery export".into(),
        "check-proof export".into(),
        format!("{GATE} --manifest missing"),
    ]);
    for command in commands.filter(|command| !command.contains("--report-dir")) {
        assert_same_output(&sandbox, &command, &FORMATS);
    }
    // Without sources the roster has no verdict, so the proofs are not built.
    assert_same_output(&sandbox, "audit --kernel-v0-roster --sources missing", &["plain", "html"]);
    let bundle = "audit --bundle --battery two.json --iterations 5 --fragment core --sources missing \
                  --kernel proof_checker --kernel lean_reference";
    assert_same_output(&sandbox, bundle, &["plain", "plain --verbose", "html"]);
    let lean_gate = "audit --differential-lean-checker --battery two.json";
    assert_same_output(&sandbox, lean_gate, &["html"]);
}

#[test]
fn a_stored_report_of_modules_renders_as_its_run_did() {
    let (sandbox, command) = (compile_failing_module(), format!("check-proof {MODULE_OPTIONS}"));
    assert_same_output(&sandbox, &command, &FORMATS);
    assert_same_output(&sandbox, &command, &["plain --verbose"]);
}

fn read_released_report(name: &str) -> Value {
    read_json(get_crate_root().join(format!("tests/data/reports-0.1.0/{name}.json")))
}

/// The runs had no Lean, so the gates that need it have no verdict.
#[test]
fn the_reports_of_0_1_0_open_whole() {
    let sandbox = Sandbox::new();
    for (name, verdict) in [
        ("check-proof", "rejected"),
        ("differential-kernel", "kernels disagree"),
        ("differential-lean-checker", "none reached"),
        ("differential-kernel-fuzz", "kernels disagree"),
        ("framework-axioms", "failed"),
        ("kernel-v0-roster", "none reached"),
        ("bundle", "none reached"),
    ] {
        let stored = read_released_report(name);
        sandbox.write_json("report.json", &stored);
        let mut rendered = sandbox.run_report("render report.json", 0);
        let added = rendered.as_object_mut().unwrap().remove("requires_acceptance");
        assert_eq!(added.is_some(), name == "check-proof");
        assert_eq!(rendered, stored, "{name}");
        let plain = render_report(&sandbox, "render report.json", "plain", 0);
        assert!(plain.ends_with(&format!("verdict: {verdict}\n")), "{name}: {plain}");
        assert!(
            check_report(&stored.to_string()).unwrap().contains(&format!("<h1>{verdict}</h1>"))
        );
    }
}

#[test]
fn an_inconsistent_report_is_an_error_that_names_the_key() {
    let sandbox = compile_failing_module();
    let report = sandbox.run_report(&format!("check-proof {MODULE_OPTIONS}"), 1);
    let find_index = |id| as_array(&report["rows"]).iter().position(|row| row["id"] == id).unwrap();
    let (helper, result) = (find_index("helper"), find_index("result"));
    let (via, cycle) = (
        format!("/rows/{helper}/cause/via"),
        format!("`rows[{result}].cause.via` is \"helper\", which closes a cycle"),
    );
    for (pointer, value, expected) in [
        ("/schema_version", json!(2), "schema_version is 2"),
        (
            "/status",
            json!("passed"),
            r#"`status` is "passed", but the rest of the report implies "failed""#,
        ),
        ("/load_bearing", json!(true), "`load_bearing` is true"),
        ("/battery_size", json!(9), "`battery_size` is 9"),
        ("/outcome/unanimous_reject", json!(0), "`outcome` is {"),
        ("/rows/1/verdicts", json!([]), "`rows[1].verdicts` has 0 items, expected 3"),
        ("/rows/1/verdicts/2/kernel", json!("other"), r#"`rows[1].verdicts[2].kernel` is "other""#),
        ("/rows/1/verdicts/0/accepted", json!(null), "`rows[1].verdicts[0].accepted` is null"),
        ("/rows/1/agreement", json!("inconclusive"), r#"`rows[1].agreement` is "inconclusive""#),
        (&via, json!("result"), &cycle),
        (&via, json!("helper"), "closes a cycle"),
        ("/columns", json!([]), "`columns` has 0 items"),
        ("/kernels", json!(vec!["k"; 1001]), "`kernels` has 1001 items"),
        ("/duration_ms", json!(-1), "`duration_ms` is -1.0"),
        ("/gate", json!("a b"), r#"`gate` is "a b""#),
        ("/rows/0/id", json!(7), "invalid type: integer `7`, expected a string"),
    ] {
        let mut edited = report.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        let output = sandbox.write_json("edited", &edited).run_verum("render edited");
        let output = output.assert_exit_code(2).assert_contains("verum: edited:");
        assert_eq!(output.assert_contains(expected).stdout, "");
    }
    let truncated =
        sandbox.write_file("edited", "{\n\"schema_version\": 1,").run_verum("render edited");
    truncated.assert_exit_code(2).assert_contains("verum: edited:2:");
    sandbox.run_verum("render missing").assert_exit_code(2).assert_contains("verum: missing: ");
    let piped = sandbox.write_json("report", &report).run_script("gzip <report | verum render -");
    piped.assert_exit_code(0).assert_contains("verdict: rejected");
}

/// Adds the JSON pointer of one scalar or array in `value` for each sequence of keys.
fn collect_pointers(
    value: &Value,
    pointer: String,
    keys: String,
    pointers: &mut BTreeMap<String, String>,
) {
    for (key, child) in value.as_object().into_iter().flatten() {
        collect_pointers(child, format!("{pointer}/{key}"), format!("{keys}/{key}"), pointers);
    }
    for (index, child) in value.as_array().into_iter().flatten().enumerate() {
        collect_pointers(child, format!("{pointer}/{index}"), format!("{keys}/*"), pointers);
    }
    if !value.is_object() && !value.is_null() {
        pointers.insert(keys, pointer);
    }
}

#[test]
fn no_value_in_a_stored_report_causes_a_panic_or_becomes_markup() {
    let sandbox = compile_failing_module();
    let mut modules = sandbox.run_report(&format!("check-proof {MODULE_OPTIONS}"), 1);
    modules["manifest"]["rules"].as_array_mut().unwrap().truncate(1);
    modules["manifest"]["theorems"].as_array_mut().unwrap().truncate(1);
    let mut campaign = read_released_report("differential-kernel-fuzz");
    campaign["roster"] = read_released_report("bundle")["roster"].take();
    for report in [modules, campaign] {
        let (mut pointers, mut page_count) = (BTreeMap::new(), 0);
        collect_pointers(&report, String::new(), String::new(), &mut pointers);
        for pointer in pointers.values() {
            let replacements = match report.pointer(pointer).unwrap() {
                Value::String(_) => vec![json!("<i>\u{1b}\u{0}\n\u{202e}"), json!("")],
                Value::Number(_) => vec![json!(u64::MAX), json!(0)],
                Value::Bool(value) => vec![json!(!value)],
                _ => vec![json!([])],
            };
            for replacement in replacements {
                let mut edited = report.clone();
                *edited.pointer_mut(pointer).unwrap() = replacement;
                let Some(page) = check_report(&edited.to_string()) else { continue };
                assert!(!page.contains("<i>"), "{pointer}");
                page_count += 1;
            }
        }
        assert!(page_count > 50, "{page_count}");
    }
}

/// A width above 65,535 makes `format!` panic.
#[test]
fn a_kernel_with_a_very_long_name_renders() {
    let text =
        read_released_report("check-proof").to_string().replace("kernel_v0", &"k".repeat(70_000));
    assert_eq!(parse_report(&text).unwrap().kernels[2].len(), 70_000);
    assert!(check_report(&text).is_some());
}
