//! The axiom policy, and the listing of the axioms in use.

#[path = "axioms/baseline.rs"]
mod baseline;
mod common;
#[path = "axioms/inputs.rs"]
mod inputs;
#[path = "axioms/native.rs"]
mod native;

use std::collections::BTreeSet;

use common::{Sandbox, as_array, format_ndjson, get_crate_root};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use verum::Panel;

const EXPORT: &str = include_str!("data/export.ndjson");

/// A certificate that uses an axiom `name : Π (p : Prop). p`.
fn create_certificate(name: &Value) -> Value {
    let falsehood = json!({"Pi": [{"Sort": 0}, {"Var": 0}]});
    json!({"declarations": [{"Axiom": {"name": name, "type": falsehood}}],
        "term": {"Const": name}, "claimed_type": falsehood})
}

#[test]
fn the_default_registry_permits_the_axioms_of_leans_library() {
    let command = "check-proof --lean-module Init.Core --only Lean.reduceBool";
    let sandbox = Sandbox::new();
    sandbox.write_file(
        "r",
        std::fs::read(get_crate_root().join("battery/lean-library-axioms.json")).unwrap(),
    );
    for options in ["", "--axiom-registry r", "--allow-axiom Lean.trustCompiler"] {
        let axiom = sandbox.run_report(&format!("{command} {options}"), 0)["axioms"][0].take();
        assert_eq!([&axiom["name"], &axiom["permitted_by"]], ["Lean.trustCompiler", "registry"]);
    }
}

#[test]
fn no_flag_permits_a_registered_name_with_another_type() {
    let sandbox = Sandbox::new();
    let entry = json!({"name": "own.1", "fingerprint": "00", "framework": "F", "citation": "C"});
    sandbox.write_json("r", &json!({"schema_version": 1, "axioms": [entry]}));
    let cases = [
        ("Lean.trustCompiler", json!("Lean.trustCompiler")),
        ("propext", json!("propext")),
        ("own.1", json!(["own", "1"])),
        ("own.1", json!(["own", 1])),
    ];
    for (printed_name, name) in cases {
        sandbox.write_json("c", &create_certificate(&name));
        for flag in [&format!("--allow-axiom {printed_name}"), "--allow-all-axioms", ""] {
            let output = sandbox
                .run_verum(&format!("check-proof c --axiom-registry r {flag}"))
                .assert_exit_code(1);
            assert!(!output.assert_contains("not the registered one").stdout.contains("--allow"));
        }
    }
}

#[test]
fn a_name_that_prints_like_a_permitted_one_is_not_permitted() {
    let sandbox = Sandbox::new();
    sandbox.write_json("c", &create_certificate(&json!(["Lean.trustCompiler"])));
    let output =
        sandbox.run_verum("check-proof c --allow-axiom Lean.trustCompiler").assert_exit_code(1);
    output.assert_contains("axiom «Lean.trustCompiler» : Π");

    sandbox.write_json("c", &create_certificate(&json!(["own", "1"])));
    let axiom_use = sandbox.run_report("check-proof c", 1)["axioms"][0].take();
    let entry = json!({"name": "own.1", "fingerprint": axiom_use["fingerprint"], "framework": "F", "citation": "C"});
    sandbox.write_json("r", &json!({"schema_version": 1, "axioms": [entry]}));
    sandbox
        .run_verum("check-proof c --axiom-registry r")
        .assert_exit_code(0)
        .assert_contains("axiom own.1 : Π");
    sandbox.write_json("numeric", &create_certificate(&json!(["own", 1])));
    sandbox.run_verum("check-proof numeric --axiom-registry r").assert_exit_code(1);
    let report = sandbox.run_report("check-proof c numeric --allow-axiom own.1", 0);
    assert_eq!(as_array(&report["axioms"]).len(), 2);
}

#[test]
fn every_format_has_the_statement_of_an_axiom_permitted_by_name() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file("export", EXPORT)
        .write_file("certificate", "axiom magic : Π (p : Prop). p\nclaim magic : Π (q : Prop). q");
    for (command, exit_code) in [
        ("check-proof export", 1),
        ("check-proof certificate", 0),
        ("audit --differential-kernel --battery export", 0),
        ("audit --differential-kernel --battery certificate", 0),
    ] {
        let statement =
            if command.ends_with("export") { "∀ (p : Prop), p" } else { "Π (p : Prop). p" };
        for format in ["plain", "json", "html", "junit", "markdown"] {
            let output =
                sandbox.run_verum(&format!("{command} --allow-axiom magic --format {format}"));
            let stdout = output.assert_exit_code(exit_code).stdout;
            let is_listing = |line: &str| {
                line.split("magic")
                    .skip(1)
                    .any(|suffix| suffix.find(statement).is_some_and(|distance| distance < 20))
            };
            assert!(stdout.lines().any(is_listing), "{command} {format}: {stdout}");
        }
    }
}

#[test]
fn a_differential_gate_lists_an_axiom_that_is_not_permitted_and_passes() {
    let gate = "audit --differential-kernel --battery export";
    let report = Sandbox::new().write_file("export", EXPORT).run_report(gate, 0);
    assert_eq!(report["axioms"][0]["permitted_by"], "none");
}

#[test]
fn the_library_lists_the_axioms_in_use() {
    let report = verum::check(&Panel::default(), get_crate_root().join("tests/data/export.ndjson"));
    let uses = report.axioms.unwrap();
    assert_eq!((uses.len(), &*uses[0].axiom.name), (1, "magic"));
    assert_eq!(*uses[0].dependants, ["usesMagic", "usesThat"]);
}

/// An export in which declaration `d{index}` is an axiom or not, and mentions the listed earlier ones.
/// Only its dependency graph is meaningful.
fn format_graph_export(declarations: &[(bool, Vec<usize>)]) -> String {
    let mut lines =
        vec![json!({"meta": {"format": {"version": "3.1.0"}}}), json!({"ie": 0, "sort": 0})];
    let mut next_term = declarations.len() + 1;
    for (name, (is_axiom, mentions)) in (1..).zip(declarations) {
        let mut ty = 0;
        for mention in mentions {
            lines.push(json!({"ie": next_term, "app": {"fn": ty, "arg": mention + 1}}));
            (ty, next_term) = (next_term, next_term + 1);
        }
        lines.push(json!({"in": name, "str": {"pre": 0, "str": format!("d{}", name - 1)}}));
        lines.push(json!({"ie": name, "const": {"name": name, "us": []}}));
        lines.push(match is_axiom {
            true => json!({"axiom": {"levelParams": [], "name": name, "type": ty}}),
            false => json!({"thm": {"levelParams": [], "name": name, "type": ty, "value": 0}}),
        });
    }
    format_ndjson(&lines)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn dependants_are_the_transitive_closure(
        choices in prop::collection::vec((any::<bool>(), prop::collection::vec(any::<prop::sample::Index>(), 0..4)), 1..200),
    ) {
        let mut declarations = Vec::new();
        let mut closures: Vec<BTreeSet<usize>> = Vec::new();
        for (index, (is_axiom, indices)) in choices.into_iter().enumerate() {
            let mentions: Vec<_> = indices.iter().filter(|_| index > 0).map(|choice| choice.index(index)).collect();
            closures.push(mentions.iter().flat_map(|&other| &closures[other]).chain(&mentions).copied().collect());
            declarations.push((is_axiom, mentions));
        }
        let mut expected = Vec::new();
        for axiom in (0..declarations.len()).filter(|&index| declarations[index].0) {
            let dependants = (0..closures.len()).filter(|&index| closures[index].contains(&axiom));
            let names: Vec<_> = dependants.map(|index| format!("d{index}")).collect();
            expected.extend((!names.is_empty()).then(|| (format!("d{axiom}"), names.len(), names)));
        }
        let sandbox = Sandbox::new();
        sandbox.write_file("export.ndjson", format_graph_export(&declarations));
        let report = verum::check(&Panel::default(), sandbox.get_path("export.ndjson"));
        let uses = report.axioms.unwrap().into_iter();
        let actual: Vec<_> = uses.map(|axiom_use| (axiom_use.axiom.name, axiom_use.dependants.len(), axiom_use.dependants.to_vec())).collect();
        prop_assert_eq!(actual, expected);
    }
}
