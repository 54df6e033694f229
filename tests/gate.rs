//! `verum audit --differential-kernel`: its reports, and kernel C's anchors.

mod common;

use common::{
    Sandbox, as_array, create_sample_battery, find_row, get_crate_root, get_outcomes, read_json,
};
use serde_json::{Value, json};

const GATE: &str = "audit --differential-kernel";

fn capture_plain_report(sandbox: &Sandbox, arguments: &str, exit_code: i32) -> String {
    let stdout = sandbox.run_verum(arguments).assert_exit_code(exit_code).stdout;
    let redact_duration =
        |line| if str::starts_with(line, "duration: ") { "duration: …" } else { line };
    stdout.lines().map(redact_duration).collect::<Vec<_>>().join("\n")
}

fn capture_json_report(sandbox: &Sandbox, arguments: &str, exit_code: i32) -> String {
    let mut report = sandbox.run_report(arguments, exit_code);
    assert_eq!(
        report,
        read_json(sandbox.get_path("target/audit-reports/differential-kernel.json"))
    );
    let fields = report.as_object_mut().unwrap();
    fields.retain(|key, _| {
        !["timings", "duration_ms", "version", "build_id", "manifest"].contains(&key.as_str())
    });
    fields["inputs"].as_array_mut().unwrap().retain(|input| input["builtin"] == false);
    for column in fields["columns"].as_array_mut().unwrap() {
        column.as_object_mut().unwrap().retain(|key, _| key != "version" && key != "files");
    }
    fields["rules"]
        .as_array_mut()
        .unwrap()
        .retain(|rule| rule["agreement"] != "not_yet_self_hosting");
    serde_json::to_string_pretty(&report).unwrap()
}

#[test]
fn the_builtin_battery_is_unanimous_and_covers_every_rule() {
    let report = Sandbox::new().run_report(GATE, 0);
    let canonical = read_json(get_crate_root().join("battery/canonical.json"));
    assert!(as_array(&canonical["certificates"]).len() >= 24);
    assert_eq!(report["battery_size"], as_array(&canonical["certificates"]).len());
    assert_eq!(report["load_bearing"], true);
    for certificate in as_array(&canonical["certificates"]) {
        let expected = if certificate["expected_outcome"] == true { "accept" } else { "reject" };
        assert_eq!(
            get_outcomes(find_row(&report, certificate["id"].as_str().unwrap())),
            [expected; 3]
        );
    }
    assert_eq!(as_array(&report["rules"]).len(), verum::kernel::Rule::ALL.len());
    assert!(as_array(&report["rules"]).iter().all(|rule| rule["agreement"] == "unanimous_accept"));
}

#[test]
fn the_reports_of_a_pass_match_their_snapshots() {
    let sandbox = Sandbox::new();
    sandbox.write_json("battery.json", &create_sample_battery());
    let arguments = format!("{GATE} --battery battery.json");
    insta::assert_snapshot!("pass_plain", capture_plain_report(&sandbox, &arguments, 0));
    insta::assert_snapshot!("pass_json", capture_json_report(&sandbox, &arguments, 0));
}

#[test]
fn the_reports_of_a_disagreement_match_their_snapshots() {
    let sandbox = Sandbox::new();
    let verdicts = json!({"schema_version": 1, "verdicts": [{"id": "a", "ok": true}, {"id": "b", "ok": true}]});
    sandbox
        .write_json("battery.json", &create_sample_battery())
        .write_file("external.sh", format!("echo '{verdicts}'"));
    let arguments = format!("{GATE} --battery battery.json --external 'lenient=sh external.sh'");
    insta::assert_snapshot!("disagreement_plain", capture_plain_report(&sandbox, &arguments, 3));
    insta::assert_snapshot!("disagreement_json", capture_json_report(&sandbox, &arguments, 3));
}

#[test]
fn unanimous_kernels_that_contradict_the_expectation_fail_the_gate() {
    for (certificate, edit) in [(0, json!(false)), (1, json!(true))] {
        let (sandbox, mut battery) = (Sandbox::new(), create_sample_battery());
        battery["certificates"][certificate]["expected_outcome"] = edit;
        let report = sandbox
            .write_json("b.json", &battery)
            .run_report(&format!("{GATE} --battery b.json"), 1);
        assert_eq!(report["load_bearing"], false);
        assert_eq!(report["outcome"]["disagreements"], 0);
        assert!(report["rows"][certificate]["unexpected"].is_string());
    }
}

#[test]
fn a_rejection_by_another_rule_than_recorded_fails_the_gate() {
    let (sandbox, mut battery) = (Sandbox::new(), create_sample_battery());
    battery["certificates"][1]["metadata"]["rejected_by"] = json!("K-App");
    sandbox
        .write_json("b.json", &battery)
        .run_verum(&format!("{GATE} --battery b.json"))
        .assert_exit_code(1)
        .assert_contains("by K-App");
}

#[test]
fn an_unusable_battery_replaces_an_earlier_pass() {
    let mut duplicates = create_sample_battery();
    duplicates["certificates"][1]["id"] = json!("a");
    let empty = json!({"schema_version": 1, "certificates": []});
    for (battery, message) in [(duplicates, "duplicate id `a`"), (empty, "the battery is empty")] {
        let sandbox = Sandbox::new();
        sandbox.run_verum(GATE).assert_exit_code(0);
        sandbox
            .write_json("b.json", &battery)
            .run_verum(&format!("{GATE} --battery b.json"))
            .assert_exit_code(2)
            .assert_contains(message)
            .assert_contains("b.json:1:");
        let saved = read_json(sandbox.get_path("target/audit-reports/differential-kernel.json"));
        assert_eq!(saved["load_bearing"], false);
    }
}

#[test]
fn an_unusable_manifest_replaces_an_earlier_pass() {
    let sandbox = Sandbox::new();
    sandbox.run_verum(GATE).assert_exit_code(0);
    let report = sandbox.run_report(&format!("{GATE} --manifest absent"), 2);
    assert_eq!(
        report,
        read_json(sandbox.get_path("target/audit-reports/differential-kernel.json"))
    );
    assert_eq!(report["load_bearing"], false);
}

#[test]
fn a_report_that_cannot_be_written_is_an_error() {
    let sandbox = Sandbox::new();
    let report =
        sandbox.write_file("file", "").run_report(&format!("{GATE} --report-dir file/reports"), 2);
    assert_eq!(report["load_bearing"], false);
    assert!(report["problems"][0]["message"].as_str().unwrap().contains("cannot be written"));
}

#[test]
fn one_column_is_not_a_differential_gate() {
    Sandbox::new()
        .run_verum(&format!("{GATE} --kernel proof_checker"))
        .assert_exit_code(2)
        .assert_contains("at least two");
}

#[test]
fn running_out_of_fuel_is_no_verdict() {
    let report = Sandbox::new().run_report(&format!("{GATE} --fuel 1"), 2);
    assert_eq!(get_outcomes(find_row(&report, "deep-var")), ["gave_up"; 3]);
}

/// Runs the gate with the manifest's entry for `rule` edited, and asserts that only column C rejects.
#[track_caller]
fn assert_anchor_fails(sandbox: &Sandbox, rule: &str, anchor: &str, edit: impl FnOnce(&mut Value)) {
    let mut manifest = read_json(get_crate_root().join("battery/manifest.json"));
    edit(
        manifest["rules"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .find(|entry| entry["rule"] == rule)
            .unwrap(),
    );
    let report = sandbox
        .write_json("m/manifest.json", &manifest)
        .run_report(&format!("{GATE} --manifest m/manifest.json"), 3);
    let accepted = find_row(&report, "univ-0-in-1");
    assert_eq!(get_outcomes(accepted), ["accept", "accept", "reject"]);
    assert_eq!(accepted["verdicts"][2]["rule"], rule);
    assert!(accepted["verdicts"][2]["error"].as_str().unwrap().contains(anchor));
    assert_eq!(find_row(&report, "univ-mismatch")["agreement"], "unanimous_reject");
}

#[test]
fn each_anchor_can_fail_column_c_alone() {
    let sandbox = Sandbox::new();
    assert_anchor_fails(&sandbox, "K-App", "audit-clean", |entry| {
        entry["status"] = json!("AdmittedWithIou")
    });
    assert_anchor_fails(&sandbox, "K-J", "audit-clean", |entry| {
        entry["status"] = json!("NotYetAttested")
    });
    assert_anchor_fails(&sandbox, "K-Let", "audit-clean", |entry| entry["citation"] = json!(" "));
    assert_anchor_fails(&sandbox, "K-Eta", "footprint", |entry| {
        entry["footprint"]["inaccessibles"] = json!(3)
    });
    assert_anchor_fails(&sandbox, "K-Let", "footprint", |entry| {
        entry["footprint"]["inaccessibles"] = json!(3)
    });
    assert_anchor_fails(&sandbox, "K-Let", "footprint", |entry| {
        entry["footprint"] = json!({"axioms": ["x"]})
    });
    assert_anchor_fails(&sandbox, "K-Snd", "audit-clean", |entry| entry["footprint"] = json!({}));
    assert_anchor_fails(&sandbox, "K-Snd", "audit-clean", |entry| entry["meaning"] = json!(""));
    assert_anchor_fails(&sandbox, "K-Var", "footprint", |entry| {
        entry["footprint"]["axioms"] = json!(["sorryAx"])
    });
    // The rejected probe is rejected by K-Pi-Intro, so it passes for that rule and for no other.
    sandbox.write_json("m/probes.json", &create_sample_battery());
    assert_anchor_fails(&sandbox, "K-Fst", "strict-intrinsic", |entry| {
        entry["probes"] = json!("probes.json")
    });
}

#[test]
fn the_anchors_cover_the_digest_and_the_theorems_about_the_whole_checker() {
    let sandbox = Sandbox::new();
    let assert_gate_fails = |message: &str, edit: fn(&mut Value)| {
        let mut manifest = read_json(get_crate_root().join("battery/manifest.json"));
        edit(&mut manifest);
        sandbox
            .write_json("m", &manifest)
            .run_verum(&format!("{GATE} --manifest m"))
            .assert_exit_code(3)
            .assert_contains(message);
    };
    assert_gate_fails("stale", |manifest| {
        manifest["proof_digest"] = json!("00");
        for entry in manifest["rules"].as_array_mut().unwrap() {
            (entry["status"], entry["citation"]) = (json!("DischargedByFramework"), json!("x"));
        }
    });
    assert_gate_fails("footprint anchor fails for Verum.Sound.accepted_valid", |manifest| {
        manifest["theorems"][0]["footprint"]["axioms"] = json!(["sorryAx"])
    });
    assert_gate_fails("Verum.Sound.accepted_valid: it is not in", |manifest| {
        manifest["theorems"] = json!([])
    });
    assert_gate_fails("other: no such theorem", |manifest| {
        manifest["theorems"][0]["theorem"] = json!("other")
    });
}

#[test]
fn a_stale_proof_digest_fails_the_anchor_even_when_every_row_is_rejected() {
    let (sandbox, mut battery) = (Sandbox::new(), create_sample_battery());
    battery["certificates"].as_array_mut().unwrap().remove(0);
    let mut manifest = read_json(get_crate_root().join("battery/manifest.json"));
    manifest["proof_digest"] = json!("00");
    sandbox.write_json("b.json", &battery).write_json("m.json", &manifest);
    sandbox
        .run_verum(&format!("{GATE} --manifest m.json"))
        .assert_exit_code(3)
        .assert_contains("stale");
    sandbox
        .run_verum(&format!("{GATE} --manifest m.json --battery b.json"))
        .assert_exit_code(1)
        .assert_contains("verum attest");
}
