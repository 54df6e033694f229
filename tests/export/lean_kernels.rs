//! `--external-ndjson`, with `verum` itself and shell scripts as the kernels.

use std::collections::BTreeSet;

use serde_json::Value;
use verum::audit::export_text::format_export;
use verum::format::{ReadOptions, read_input};
use verum::runner::builtin::{Part, load_battery};
use verum::runner::lean_differences::load_lean_differences;

use super::EXPORT;
use crate::common::{
    Sandbox, as_array, create_sample_battery, find_row, get_outcomes, get_row_ids,
};

const CHECK: &str = concat!(
    "'",
    env!("CARGO_BIN_EXE_verum"),
    r#"' check-proof --allow-all-axioms --kernel proof_checker_nbe "$1""#
);

/// A sandbox in which `sh kernel` passes the handshake, and runs `script` on any other export.
fn create_sandbox(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file("kernel", format!("grep -q handshake \"$1\" && exit 0\n{script}"));
    sandbox.write_file("e", EXPORT).write_json("battery", &create_sample_battery());
    sandbox.write_file("proof", "Prop : Sort 1");
    sandbox
}

#[track_caller]
fn run_with_kernel(sandbox: &Sandbox, arguments: &str, exit_code: i32) -> Value {
    sandbox.run_report(&format!("{arguments} --external-ndjson 'k=sh kernel'"), exit_code)
}

fn get_last_cell<'a>(report: &'a Value, id: &str) -> &'a Value {
    as_array(&find_row(report, id)["verdicts"]).last().unwrap()
}

fn list_last_outcomes(report: &Value) -> Vec<&str> {
    as_array(&report["rows"]).iter().map(|row| *get_outcomes(row).last().unwrap()).collect()
}

fn list_problems(report: &Value) -> Vec<&str> {
    as_array(&report["problems"])
        .iter()
        .map(|problem| problem["message"].as_str().unwrap())
        .collect()
}

#[test]
fn a_lean_kernel_is_a_column_in_the_gate_and_the_fuzzer() {
    let (honest, always_accept) = (create_sandbox(CHECK), create_sandbox("exit 0"));
    let gate = "audit --differential-kernel --battery battery";
    assert_eq!(list_last_outcomes(&run_with_kernel(&honest, gate, 0)), ["accept", "reject"]);
    run_with_kernel(&always_accept, gate, 3);
    let report = run_with_kernel(&honest, "audit --differential-kernel-fuzz --iterations 40", 0);
    assert!(report["fuzz"]["judged"][3]["cases"].as_u64().unwrap() > 20);
}

#[test]
fn a_lean_kernel_gets_the_regressions_and_may_differ_where_lean_does() {
    let sandbox = Sandbox::new();
    let gate = "audit --differential-kernel --external-ndjson k=true";
    let report = sandbox.run_report(gate, 3);
    let get_cell = |id: &str| {
        let row = as_array(&report["regressions"]).iter().find(|row| row["id"] == id);
        &row.unwrap()["verdicts"][3]
    };
    let masked = get_cell("trust-by-name-add");
    assert_eq!(masked["outcome"], "unsupported");
    assert!(masked["error"].as_str().unwrap().starts_with("it accepts it, but Lean"), "{masked}");
    // The first verdict is the expected one, and the second certificate is not listed.
    for id in ["trust-by-name-add-unfolds", "trust-by-name-unit-by-name"] {
        assert_eq!(get_cell(id)["outcome"], "accept", "{id}");
    }
    assert!(report["notes"].to_string().contains("k differs from the calculus without failing"));
    let problems = list_problems(&report).join("\n");
    assert!(problems.contains("k is unsound: it accepts a proof of False in proofs-of-false-"));
    let export = "target/audit-reports/battery-findings/proofs-of-false-field-count.ndjson";
    sandbox.run_verum(&format!("check-proof {export}")).assert_exit_code(1);
    // A listed id has no effect in a user's file.
    let text = "certificate \"trust-by-name-add\" with expect reject\nProp : Prop";
    sandbox.write_file("mine", text).run_report(&format!("{gate} --battery mine"), 3);
}

#[test]
fn each_lean_difference_names_a_builtin_certificate_once() {
    let battery = load_battery(&[Part::Canonical, Part::Rules, Part::Regressions]);
    let mut ids = BTreeSet::from_iter(battery.entries.into_iter().map(|entry| entry.id));
    for id in load_lean_differences().iter().flat_map(|difference| &difference.certificates) {
        assert!(ids.remove(id), "{id} is unknown or listed twice");
    }
}

#[test]
fn each_way_to_end_has_its_outcome() {
    let fill_memory = r#"text=$(head -c 50000000 /dev/zero | tr '\0' x); sleep 600"#;
    for (script, options, exit_code, outcome, message) in [
        ("echo one >&2; echo two >&2; exit 1", "", 3, "reject", "one\ntwo"),
        ("echo why; exit 1", "", 3, "reject", "why"),
        ("seq 100000 >&2; exit 1", "", 3, "reject", "99999\n100000"),
        ("sleep 600 & exit 1", "", 3, "reject", "no reason given"),
        ("echo no strings >&2; exit 2", "", 2, "unsupported", "it declined: no strings"),
        ("echo panicked >&2; exit 101", "", 3, "crashed", "101: panicked"),
        ("kill -s SEGV $$", "", 3, "crashed", "SIGSEGV"),
        ("kill -s KILL $$", "", 2, "gave_up", "SIGKILL"),
        ("echo out of memory >&2; exit 1", "", 2, "gave_up", "denied a system resource"),
        ("exec >&- 2>&-; sleep 600", "--timeout 2", 2, "gave_up", "raise --timeout"),
        (
            &format!("({fill_memory}); true"),
            "--external-memory 30",
            2,
            "gave_up",
            "more than 30 MiB",
        ),
    ] {
        let report = run_with_kernel(
            &create_sandbox(script),
            &format!("check-proof proof {options}"),
            exit_code,
        );
        let cell = get_last_cell(&report, "proof");
        assert_eq!(cell["outcome"], outcome, "{script}");
        assert!(cell["error"].as_str().unwrap().contains(message), "{script}: {cell}");
    }
}

#[test]
fn a_rejection_of_an_export_is_located() {
    let sandbox = create_sandbox(CHECK);
    let report = run_with_kernel(&sandbox, "check-proof e --allow-all-axioms", 1);
    assert_eq!(
        get_row_ids(&report),
        ["P", "good", "bad", "usesBad", "magic", "usesMagic", "usesThat"]
    );
    let expected = ["accept", "accept", "reject", "reject", "accept", "accept", "accept"];
    assert_eq!(list_last_outcomes(&report), expected);
    let report = run_with_kernel(&sandbox, "check-proof e --only usesThat", 1);
    assert_eq!(get_last_cell(&report, "usesMagic")["rule"], "K-Framework-Axiom");
}

#[test]
fn only_selects_declarations_for_both_protocols() {
    let sandbox = create_sandbox(CHECK);
    let report = run_with_kernel(&sandbox, "check-proof e --only good", 0);
    assert_eq!(list_last_outcomes(&report), ["accept", "accept"]);
    for (name, exit_code, outcome) in [("good", 0, "accept"), ("usesBad", 1, "reject")] {
        let report = sandbox.run_report(
            &format!("check-proof e --only {name} --external 'k=sh kernel'"),
            exit_code,
        );
        assert_eq!(get_last_cell(&report, "e")["outcome"], outcome);
    }
}

#[test]
fn rows_beyond_the_limit_on_runs_are_not_accepted() {
    let sandbox = create_sandbox("echo >> runs; exit 1");
    let axioms = String::from_iter((0..100).map(|index| format!("axiom a{index} : Prop\n")));
    let certificate = axioms + "claim Prop : Sort 1";
    let input = read_input("many", certificate.as_bytes(), ReadOptions::default()).unwrap();
    sandbox.write_file("many.ndjson", format_export(&input, &[]).unwrap());
    let report = run_with_kernel(&sandbox, "check-proof many.ndjson --allow-all-axioms", 3);
    let mut outcomes = list_last_outcomes(&report);
    outcomes.dedup();
    assert_eq!(outcomes, ["reject", "gave_up"]);
    assert!((64..=74).contains(&sandbox.read_file("runs").len()));
}

#[test]
fn a_failure_on_the_text_of_a_file_is_not_attributed_to_a_declaration() {
    let sandbox = create_sandbox(r#"! grep -q 900000000000 "$1""#);
    let report = run_with_kernel(&sandbox, "check-proof e --allow-all-axioms", 2);
    assert_eq!(list_last_outcomes(&report), ["gave_up"; 7]);
}

#[test]
fn declines_are_reported_and_never_pass_vacuously() {
    let gate = "audit --differential-kernel --battery battery --jobs 1";
    let sandbox = create_sandbox("[ -e seen ] && exit 2; touch seen");
    let report = run_with_kernel(&sandbox, gate, 2);
    let problem = "k declined too much to pass: of 2 exports, it accepted 1 and rejected 0";
    assert_eq!(list_problems(&report), [problem]);
    let note = "k declined 1 of 2 exports (50%).";
    assert!(as_array(&report["notes"]).contains(&note.into()), "{}", report["notes"]);
    for command in [gate, "check-proof e --only good"] {
        let report = run_with_kernel(&sandbox, command, 2);
        assert_eq!(list_problems(&report), ["k covers nothing of this input: it declined"]);
    }
    let report = run_with_kernel(&sandbox, "audit --differential-kernel-fuzz --iterations 40", 2);
    assert!(list_problems(&report).contains(&"k covers nothing of this input"));
    let sandbox = create_sandbox(&format!("[ -e seen ] && exec {CHECK}; touch seen; exit 2"));
    run_with_kernel(&sandbox, "audit --differential-kernel-fuzz --iterations 20 --jobs 1", 0);
}

#[test]
fn a_kernel_gets_only_the_formats_that_it_reads() {
    let sandbox = create_sandbox("");
    sandbox.write_file("later", "theory \"lean-4.38\"\nclaim Prop : Sort 1");
    for (version, expected) in
        [("3.1", ["accept", "unsupported"]), ("3.2", ["unsupported", "accept"])]
    {
        sandbox.write_file("kernel", format!(r#"grep -qF '"{version}.0"' "$1""#));
        assert_eq!(
            list_last_outcomes(&run_with_kernel(&sandbox, "check-proof proof later", 0)),
            expected
        );
    }
}

#[test]
fn a_command_for_the_other_protocol_gets_one_message() {
    let sandbox = create_sandbox("");
    let gate = "audit --differential-kernel --battery battery";
    for script in ["exit 1", r#"echo '{"schema_version": 1, "verdicts": []}'"#] {
        sandbox.write_file("kernel", script);
        let report = run_with_kernel(&sandbox, gate, 2);
        assert!(
            matches!(list_problems(&report)[..], [problem] if problem.contains("needs --external."))
        );
    }
    sandbox.write_file("kernel", format!("grep -q '\"meta\"' \"$1\" && {CHECK} >&2"));
    for command in [gate, "audit --differential-kernel-fuzz --iterations 40"] {
        let report = sandbox.run_report(&format!("{command} --external 'k=sh kernel'"), 2);
        assert!(
            matches!(list_problems(&report)[..], [problem] if problem.contains("--external-ndjson"))
        );
        assert_eq!(report["outcome"]["disagreements"], 0);
    }
}

#[test]
fn show_writes_an_export() {
    let sandbox = create_sandbox("");
    for (selection, exit_code, ids) in [
        ("e good", 0, &["P", "good"][..]),
        ("battery a", 0, &["_verum.claim"]),
        ("battery b", 1, &["_verum.claim"]),
    ] {
        let script =
            format!("verum show {selection} --format ndjson | verum check-proof - --format json");
        assert_eq!(
            get_row_ids(&sandbox.run_script(&script).assert_exit_code(exit_code).parse_json()),
            ids
        );
    }
    sandbox
        .run_verum("show battery a b --format ndjson")
        .assert_exit_code(2)
        .assert_contains("one certificate");
    sandbox.write_file("large", "Universe 70000 : Universe 70001");
    sandbox
        .run_verum("show large --format ndjson")
        .assert_exit_code(2)
        .assert_contains("it has no export");
}
