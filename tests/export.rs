//! Lean exports: a row for each declaration, axioms, and the dependants of a failure.

mod common;
#[path = "export/lean_kernels.rs"]
mod lean_kernels;
#[path = "export/reduce.rs"]
mod reduce;
#[path = "export/translation.rs"]
mod translation;

use common::{Sandbox, as_array, find_row, get_outcomes};
use serde_json::{Value, json};

const EXPORT: &str = include_str!("data/export.ndjson");

fn create_sandbox(text: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file("e", text);
    sandbox
}

/// The rule by which every column rejects a row, or `None` if every column accepts it.
fn get_rejecting_rule<'a>(report: &'a Value, id: &str) -> Option<&'a str> {
    let row = find_row(report, id);
    assert!(row["agreement"].as_str().unwrap().starts_with("unanimous"), "{row}");
    row["verdicts"][0]["rule"].as_str()
}

#[test]
fn checking_continues_after_a_failure_and_no_dependant_is_accepted() {
    for options in ["--jobs 1", "--jobs 4", "--kernel all"] {
        let report = create_sandbox(EXPORT).run_report(&format!("check-proof e {options}"), 1);
        assert_eq!(["P", "good", "magic"].map(|id| get_rejecting_rule(&report, id)), [None; 3]);
        assert_eq!(get_rejecting_rule(&report, "bad"), Some("K-Pi-Intro"));
        assert_eq!(get_rejecting_rule(&report, "usesBad"), Some("K-Universe-Ascent"));
        assert_eq!(
            ["usesMagic", "usesThat"].map(|id| get_rejecting_rule(&report, id)),
            [Some("K-Framework-Axiom"); 2]
        );
    }
}

#[test]
fn a_rejection_shows_the_terms_that_differ_and_the_flag_for_an_axiom() {
    create_sandbox(EXPORT)
        .run_verum("check-proof e")
        .assert_exit_code(1)
        .assert_contains("expected  ")
        .assert_contains("found     ")
        .assert_contains("--allow-axiom magic");
}

#[test]
fn a_dependant_of_a_declaration_without_a_verdict_has_none() {
    let report = create_sandbox(EXPORT).run_report("check-proof e --fuel 1 --allow-all-axioms", 2);
    assert_eq!(get_outcomes(find_row(&report, "usesBad")), ["gave_up"; 3]);
}

#[test]
fn only_checks_one_declaration_with_its_dependencies() {
    let sandbox = create_sandbox(EXPORT);
    let report = sandbox.run_report("check-proof e --only good", 0);
    assert_eq!(
        as_array(&report["rows"]).iter().map(|row| &row["id"]).collect::<Vec<_>>(),
        ["P", "good"]
    );
    sandbox.run_verum("check-proof e --only usesBad").assert_exit_code(1);
    sandbox
        .run_verum("check-proof e --only absent")
        .assert_exit_code(2)
        .assert_contains("`absent`");
    let output =
        sandbox.run_verum("check-proof e --only usesThat --allow-axiom magic").assert_exit_code(0);
    output.assert_contains("theorem usesThat (p : Prop) : p").assert_contains("axiom magic : ");
}

#[test]
fn a_registry_permits_an_axiom_by_name_and_type() {
    let sandbox = create_sandbox(EXPORT);
    let axiom_use =
        sandbox.run_report("audit --framework-axioms --battery e", 1)["axioms"][0].take();
    assert_eq!(
        (&axiom_use["dependants"], &axiom_use["permitted_by"]),
        (&json!(["usesMagic", "usesThat"]), &json!("none"))
    );
    let entry = json!({"name": "magic", "fingerprint": axiom_use["fingerprint"], "framework": "Custom", "citation": "A note"});
    sandbox.write_json("r", &json!({"schema_version": 1, "axioms": [entry]}));
    let command = "check-proof e --only usesThat --axiom-registry r";
    sandbox
        .run_verum(command)
        .assert_exit_code(0)
        .assert_contains("Custom")
        .assert_contains("A note");
    sandbox.write_file(
        "e",
        EXPORT
            .replace(r#""name":5,"type":7"#, r#""name":5,"type":4"#)
            .replace(r#""type":7,"value":9"#, r#""type":4,"value":9"#),
    );
    sandbox
        .run_verum("check-proof e --only usesMagic --axiom-registry r")
        .assert_exit_code(1)
        .assert_contains("not the registered one");
}

#[test]
fn an_unsafe_declaration_is_skipped_and_cannot_be_used() {
    let report = create_sandbox(EXPORT.replace(r#""safety":"safe""#, r#""safety":"partial""#))
        .run_report("check-proof e", 1);
    assert_eq!(get_rejecting_rule(&report, "good"), Some("K-Universe-Ascent"));
    assert!(report["notes"][0].as_str().unwrap().ends_with("outside the logic: 1."));
}

#[test]
fn an_export_in_any_encoding_gives_the_same_rows_in_every_column() {
    let get_rows = |text: &[u8]| {
        create_sandbox(text).run_report("check-proof e --kernel all", 1)["rows"].take()
    };
    let with_bom = format!("\u{feff}\r\n{}", EXPORT.trim_end().replace('\n', "\r\n\r\n"));
    let utf16: Vec<_> = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(get_rows(with_bom.as_bytes()), get_rows(EXPORT.as_bytes()));
    assert_eq!(get_rows(&utf16), get_rows(EXPORT.as_bytes()));
}

#[test]
fn a_malformed_export_gives_an_error_with_its_line() {
    let take_lines = |count| EXPORT.lines().take(count).collect::<Vec<_>>().join("\n");
    let cases = [
        (
            EXPORT.replace("3.1.0", "3.3.0"),
            "e:1: the export has format 3.3.0, but this release reads formats 3.0, 3.1 and 3.2",
        ),
        ("2.0.0\n1 #NS 0 Nat\n".to_owned(), "format 2.0.0"),
        (take_lines(1), "no declarations"),
        (take_lines(17), "e:16: truncated"),
        (EXPORT[..EXPORT.len() - 9].to_owned(), "truncated"),
        (
            EXPORT.replace(r#""bvar":1,"ie":1"#, r#""bvar":1,"ie":0"#),
            "e:12: term 0 is defined twice",
        ),
        (EXPORT.replace(r#""body":2"#, r#""body":44"#), "e:14: term 44 is not defined"),
        (EXPORT.replace(r#""bvar":1,"#, r#""bvar":1,"sort":0,"#), "second constructor"),
        (EXPORT.replace(r#""value":6"#, r#""value":6,"value":6"#), "duplicate field `value`"),
        (EXPORT.replace(r#""body":2"#, r#""body":44"#) + "{\n", "e:14: term 44 is not defined"),
        ("\n".repeat(200_000) + &take_lines(17), "e:200016: truncated"),
    ];
    for (text, message) in cases {
        create_sandbox(text)
            .run_verum("check-proof e")
            .assert_exit_code(2)
            .assert_contains(message);
    }
}

#[test]
fn the_exit_code_of_an_external_kernel_is_its_verdict_on_the_whole_export() {
    let valid = EXPORT.lines().take(19).collect::<Vec<_>>().join("\n");
    for (text, external_status, exit_code) in [
        (&*valid, 0, 0),
        (&valid, 1, 3),
        (&valid, 2, 2),
        (&valid, 9, 3),
        (EXPORT, 1, 1),
        (EXPORT, 0, 3),
    ] {
        let sandbox = create_sandbox(text);
        sandbox
            .write_file("external.sh", format!("grep -q usesBad \"$1\" && exit {external_status}"));
        sandbox
            .run_verum("check-proof e --allow-all-axioms --external 'external=sh external.sh'")
            .assert_exit_code(exit_code);
    }
}

#[test]
fn each_of_many_axioms_is_listed_with_just_its_own_dependants() {
    let mut text = EXPORT.to_owned();
    for index in 100..230 {
        let (axiom, user) = (2 * index, 2 * index + 1);
        let lines = [
            json!({"in": axiom, "str": {"pre": 0, "str": format!("axiom{index}")}}),
            json!({"in": user, "str": {"pre": 0, "str": format!("user{index}")}}),
            json!({"axiom": {"levelParams": [], "name": axiom, "type": 7}}),
            json!({"const": {"name": axiom, "us": []}, "ie": index}),
            json!({"thm": {"levelParams": [], "name": user, "type": 7, "value": index}}),
        ];
        text.extend(lines.map(|line| format!("{line}\n")));
    }
    let report = create_sandbox(text).run_report("audit --framework-axioms --battery e", 1);
    assert_eq!(as_array(&report["axioms"]).len(), 131);
    for (axiom, index) in as_array(&report["axioms"])[1..].iter().zip(100..) {
        assert_eq!(axiom["name"], format!("axiom{index}"));
        assert_eq!(axiom["dependants"], json!([format!("user{index}")]));
    }
}

#[test]
fn selecting_an_axiom_counts_as_using_it() {
    create_sandbox(EXPORT)
        .run_verum("check-proof e --only magic")
        .assert_exit_code(1)
        .assert_contains("magic is in use");
    create_sandbox(EXPORT)
        .run_verum("check-proof e --only magic --allow-axiom magic")
        .assert_exit_code(0);
}

#[test]
fn a_forbidden_axiom_does_not_hide_an_external_kernel_that_accepts_anything() {
    let report = create_sandbox(EXPORT)
        .run_report("audit --differential-kernel --battery e --external yes=true", 3);
    assert_eq!(get_outcomes(find_row(&report, "e")), ["reject", "reject", "reject", "accept"]);
    let certificate = "axiom magic : Prop\nclaim magic : Sort 1";
    let script = r#"echo '{"schema_version": 1, "verdicts": [{"id": "e", "ok": true}]}'"#;
    let command = "check-proof e --external 'yes=sh external'";
    create_sandbox(certificate)
        .write_file("external", script)
        .run_verum(command)
        .assert_exit_code(3);
    create_sandbox(certificate.replace("Sort 1", "Prop"))
        .write_file("external", script)
        .run_verum(command)
        .assert_exit_code(1);
}
