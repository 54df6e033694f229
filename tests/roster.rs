//! `verum audit --kernel-v0-roster` and `verum attest`. These need the pinned Lean.

mod common;

use common::{Sandbox, as_array, get_crate_root, get_outcomes, read_json};
use serde_json::{Value, json};
use verum::lean::package::{Package, Target};

const GATE: &str = "audit --kernel-v0-roster";

fn read_manifest() -> Value {
    read_json(get_crate_root().join("battery/manifest.json"))
}

/// The ids of the roster's entries that fail, and their error messages.
fn get_failures(report: &Value) -> (Vec<&str>, String) {
    let failed_entries: Vec<_> = as_array(&report["roster"]["entries"])
        .iter()
        .filter(|entry| entry["faults"] != json!([]))
        .collect();
    let messages = failed_entries.iter().map(|entry| entry["faults"].to_string()).collect();
    (failed_entries.iter().map(|entry| entry["id"].as_str().unwrap()).collect(), messages)
}

#[test]
fn every_core_rule_is_discharged_by_a_proof_that_the_kernels_accept() {
    let report = Sandbox::new().run_report(GATE, 0);
    for rule in
        verum::kernel::Rule::ALL.iter().filter(|rule| rule.layer() == verum::syntax::Layer::Core)
    {
        let entry = as_array(&report["roster"]["entries"])
            .iter()
            .find(|entry| entry["id"] == rule.name())
            .unwrap();
        assert_eq!(entry["status"], "Discharged");
        assert_eq!(
            get_outcomes(common::find_row(&report, entry["theorem"].as_str().unwrap())),
            ["accept"; 3]
        );
    }
}

#[test]
fn no_footprint_is_given_for_a_rule_that_is_only_cited() {
    let sandbox = Sandbox::new();
    let is_cited = |entry: &&Value| entry["status"] == "DischargedByFramework";
    let builtin_manifest = read_manifest();
    let rules: Vec<_> = as_array(&builtin_manifest["rules"]).iter().filter(is_cited).collect();
    assert!(
        rules
            .iter()
            .all(|entry| entry["footprint"] == json!({"axioms": null, "inaccessibles": null}))
    );
    let page =
        sandbox.run_verum("audit --differential-kernel --format html").assert_exit_code(0).stdout;
    assert_eq!(page.matches("not computed").count(), rules.len());
}

#[test]
fn a_missing_or_duplicate_manifest_rule_is_reported() {
    let (sandbox, mut manifest) = (Sandbox::new(), read_manifest());
    manifest["rules"].as_array_mut().unwrap().retain(|entry| entry["rule"] != "K-Snd");
    for key in ["rules", "theorems"] {
        let duplicate = manifest[key][0].clone();
        manifest[key].as_array_mut().unwrap().push(duplicate);
    }
    let command = format!("{GATE} --manifest m --kernel proof_checker --kernel proof_checker_nbe");
    let report = sandbox.write_json("m", &manifest).run_report(&command, 1);
    assert_eq!(get_failures(&report).0, ["K-Claim", "K-Snd", "accepted_valid"]);
    let cited = as_array(&report["roster"]["entries"]).iter().find(|entry| entry["id"] == "K-Let");
    assert_eq!(cited.unwrap()["footprint"], Value::Null);
}

#[test]
fn an_edited_footprint_is_reported_and_attest_restores_it() {
    let (sandbox, mut edited) = (Sandbox::new(), read_manifest());
    edited["rules"][1]["footprint"]["inaccessibles"] = json!(0);
    edited["proof_digest"] = json!("");
    let report = sandbox.write_json("m", &edited).run_report(&format!("{GATE} --manifest m"), 1);
    assert_eq!(get_failures(&report).0, [edited["rules"][1]["rule"].as_str().unwrap()]);
    sandbox
        .run_verum("attest m")
        .assert_exit_code(0)
        .assert_contains("changed (footprint)")
        .assert_contains("entries changed: 1");
    assert_eq!(read_json(sandbox.get_path("m")), read_manifest());
}

#[test]
fn attest_reports_each_entry_that_it_adds_deletes_or_promotes() {
    let (sandbox, mut edited) = (Sandbox::new(), read_manifest());
    edited["rules"][1]["status"] = json!("AdmittedWithIou");
    edited["rules"][2]["theorem"] = json!("Other.theorem");
    edited["theorems"][0]["theorem"] = json!("Verum.Sound.stray");
    let duplicate = edited["theorems"][1].clone();
    edited["theorems"].as_array_mut().unwrap().push(duplicate);
    edited["proof_digest"] = json!("");
    (sandbox.write_json("m", &edited).run_verum("attest m").assert_exit_code(0))
        .assert_contains(
            "changed (status from AdmittedWithIou to Discharged): Verum.Sound.K_Var : ",
        )
        .assert_contains("changed (theorem): Verum.Sound.K_Universe : ")
        .assert_contains("added: Verum.Sound.accepted_valid : ")
        .assert_contains("deleted: Verum.Sound.stray : ")
        .assert_contains("deleted: Verum.Sound.never_accepts_false : ")
        .assert_contains("changed: the digest of the proof sources")
        .assert_contains("entries changed: 5");
    assert_eq!(read_json(sandbox.get_path("m")), read_manifest());
}

#[test]
fn a_theorem_about_a_model_does_not_discharge_a_rule_of_the_full_layer() {
    let (sandbox, mut edited) = (Sandbox::new(), read_manifest());
    let index = as_array(&edited["rules"])
        .iter()
        .position(|entry| entry["rule"] == "K-SMT-Replay")
        .unwrap();
    let entry = &mut edited["rules"][index];
    assert_eq!(entry["status"], "DischargedByFramework");
    for (key, value) in [
        ("status", json!("Discharged")),
        ("theorem", json!("Verum.Sound.K_SMT_Replay")),
        ("statement", json!("a statement")),
        ("meaning", json!("a digest")),
        ("footprint", json!({"axioms": ["propext"], "inaccessibles": 2})),
    ] {
        entry[key] = value;
    }
    sandbox
        .write_json("m", &edited)
        .run_verum("audit --differential-kernel --manifest m")
        .assert_exit_code(0);
    let report = sandbox.run_report(&format!("{GATE} --manifest m"), 1);
    let (rules, messages) = get_failures(&report);
    assert_eq!(rules, ["K-SMT-Replay"]);
    assert!(messages.contains("it cannot be Discharged"), "{messages}");
    sandbox
        .run_verum("attest m")
        .assert_exit_code(0)
        .assert_contains("status from Discharged to DischargedByFramework");
    assert_eq!(read_json(sandbox.get_path("m")), read_manifest());
}

/// A sandbox with the proofs, already built, in `checkout`, and the manifest in `m`.
fn create_checkout() -> Sandbox {
    let sandbox = Sandbox::new();
    let build_directory = Package::from_embedded(Target::Proofs).build().unwrap().directory;
    duct::cmd!("cp", "-Rp", build_directory, sandbox.get_path("checkout")).run().unwrap();
    sandbox.write_json("m", &read_manifest());
    sandbox
}

#[track_caller]
fn replace_in_source(sandbox: &Sandbox, file: &str, old: &str, new: &str) {
    let file = format!("checkout/lean/{file}.lean");
    let source = sandbox.read_file(&file);
    assert!(source.contains(old), "{file} lacks {old}");
    sandbox.write_file(&file, source.replacen(old, new, 1));
}

const CHECKOUT_GATE: &str = "audit --kernel-v0-roster --sources checkout";

#[test]
fn a_core_rule_with_sorry_is_reported_with_its_dependants() {
    let sandbox = create_checkout();
    let statement = "Ensures (inferFst c Γ p) (HasType Γ (.fst p)) := by\n";
    let admitted = format!("{statement}  refine (fun proof _ => proof) ?_ (sorry : False)\n");
    replace_in_source(&sandbox, "Verum/Sound/Typing", statement, &admitted);
    let report = sandbox.run_report(CHECKOUT_GATE, 1);
    let (rules, messages) = get_failures(&report);
    assert_eq!(rules, ["K-Fst", "accepted_valid", "never_accepts_false"]);
    assert!(messages.contains("sorryAx"), "{messages}");
}

#[test]
fn nothing_is_called_consistent_when_the_proofs_do_not_build() {
    let sandbox = create_checkout();
    replace_in_source(&sandbox, "Verum/Sound", "/-!", "example : False := trivial\n/-!");
    let table = sandbox.run_verum(CHECKOUT_GATE).assert_exit_code(1).stdout;
    let find_line = |id| table.lines().find(|line| line.trim_start().starts_with(id)).unwrap();
    assert!(
        find_line("K-App ").ends_with("not examined")
            && find_line("K-App ").contains("not computed")
    );
    assert!(!table.lines().any(|line| line.ends_with("consistent")), "{table}");
}

#[test]
fn a_change_to_a_dependency_of_a_statement_or_to_the_wrapper_is_reported() {
    let sandbox = create_checkout();
    // The statements depend on this definition, but their text is unchanged.
    replace_in_source(&sandbox, "Verum/Check", "| .ok _ _ => .ok ()", "| .ok _ _ => .ok (id ())");
    replace_in_source(&sandbox, "ReferenceChecker", ".reject rule.name reason", ".accept");
    let report = sandbox.run_report(CHECKOUT_GATE, 1);
    let (rules, messages) = get_failures(&report);
    assert_eq!(rules, ["accepted_valid", "never_accepts_false", "accepts_identity", "more_fuel"]);
    assert!(messages.contains("its meaning"), "{messages}");
    assert!(report["problems"].to_string().contains("wrapper digest"));
    sandbox
        .run_verum("attest m --sources checkout")
        .assert_exit_code(0)
        .assert_contains("changed (meaning): Verum.Sound.accepted_valid")
        .assert_contains("changed: the reference checker's wrapper")
        .assert_contains("entries changed: 4");
}

const LAST_FILE: &str = "checkout/lean/Verum/Sound/Consistency.lean";

/// The text before `accepts_identity`, and that theorem's statement. No other proof depends on it,
/// so replacing it rebuilds one module.
fn split_last_theorem(sandbox: &Sandbox) -> (String, String) {
    let source = sandbox.read_file(LAST_FILE);
    let (before, theorem) = source.split_at(source.rfind("/--").unwrap());
    (before.to_owned(), theorem.split(":= by").next().unwrap().to_owned())
}

#[test]
fn a_theorem_about_code_that_does_not_run_fails_and_cannot_be_attested() {
    let sandbox = create_checkout();
    let definitions = r#"
def yes (_ : Nat) := true
@[implemented_by yes] def a (_ : Nat) := false
@[extern "other"] def b (_ : Nat) := false
def c (_ : Nat) := false
@[local csimp] theorem c_yes : @c = @yes := sorry
partial def d (n : Nat) : Bool := d n
def e._unsafe_rec (_ : Nat) := true
def e (_ : Nat) := false
unsafe def f._unsafe_rec (_ : Nat) := true
def f (_ : Nat) := false
def all := [a, b, c, d, e, f]
theorem accepts_identity : all.length = 6 := rfl
"#;
    sandbox.write_file(LAST_FILE, split_last_theorem(&sandbox).0 + definitions);
    let report = sandbox.run_report(CHECKOUT_GATE, 1);
    let (rules, messages) = get_failures(&report);
    assert_eq!(rules, ["accepts_identity"]);
    for message in [
        "a (implemented_by)",
        "b (extern)",
        "c (csimp)",
        "d (partial or opaque)",
        "e (_unsafe_rec)",
        "f._unsafe_rec (unsafe)",
    ] {
        assert!(messages.contains(&format!("Verum.Sound.{message}")), "{message}: {messages}");
    }
    sandbox
        .run_verum("attest m --sources checkout")
        .assert_exit_code(1)
        .assert_contains("compiled as something else");
}

#[test]
fn a_proof_that_is_tampered_with_fails_the_roster_which_names_the_theorem() {
    let sandbox = create_checkout();
    let (before, statement) = split_last_theorem(&sandbox);
    let mutations = [
        (format!("{statement}:= sorry"), "sorryAx"),
        ("theorem accepts_identity : True := trivial".to_owned(), "it now says: True"),
        (String::new(), "Lean has no theorem"),
        (format!("axiom oracle : False\n{statement}:= oracle.elim"), "Verum.Sound.oracle"),
    ];
    for (replacement, message) in mutations {
        sandbox.write_file(LAST_FILE, format!("{before}{replacement}"));
        let report = sandbox.run_report(CHECKOUT_GATE, 1);
        let (rules, messages) = get_failures(&report);
        assert_eq!(rules, ["accepts_identity"]);
        assert!(messages.contains(message), "{messages}");
    }
    sandbox
        .run_verum("attest m --sources checkout")
        .assert_exit_code(1)
        .assert_contains("cannot be attested");
    assert_eq!(read_json(sandbox.get_path("m")), read_manifest());
}

#[test]
fn attest_refuses_an_ill_typed_proof_that_lean_compiled() {
    let sandbox = create_checkout();
    let (before, statement) = split_last_theorem(&sandbox);
    let lemma = "set_option debug.skipKernelTC true in\ntheorem bad : False := by decide +kernel";
    sandbox.write_file(LAST_FILE, format!("{before}{lemma}\n{statement}:= bad.elim"));
    sandbox
        .run_verum("attest m --sources checkout")
        .assert_exit_code(1)
        .assert_contains("kernels A and B did not accept");
    assert_eq!(read_json(sandbox.get_path("m")), read_manifest());
}

#[test]
fn a_core_rule_is_not_discharged_by_a_theorem_that_ignores_the_checker() {
    let sandbox = create_checkout();
    for file in ["Typing", "Consistency"] {
        let file = format!("checkout/lean/Verum/Sound/{file}.lean");
        let source = sandbox.read_file(&file);
        sandbox.write_file(&file, source.replace("K_Claim", "claim_sound"));
    }
    let theorem = "theorem K_Claim : True := trivial\nend Verum.Sound";
    replace_in_source(&sandbox, "Verum/Sound/Typing", "end Verum.Sound", theorem);
    let output = sandbox.run_verum("attest m --sources checkout").assert_exit_code(1);
    output.assert_contains(
        "K_Claim cannot be attested: its statement mentions nothing of the reference checker",
    );
    replace_in_source(&sandbox, "Verum/Sound/Typing", theorem, "end Verum.Sound");
    let report = sandbox.run_report(CHECKOUT_GATE, 1);
    let (rules, messages) = get_failures(&report);
    assert_eq!(rules, ["K-Claim"]);
    assert!(messages.contains("no theorem under its name"), "{messages}");
}
