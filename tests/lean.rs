//! The Lean columns, and the cache that they are built in. These need the pinned Lean,
//! which `scripts/test` installs; they never skip.

mod common;
#[path = "lean/toolchain.rs"]
mod toolchain;
#[path = "lean/translation.rs"]
mod translation;

use std::time::Duration;

use common::{
    RunOutput, Sandbox, as_array, create_sample_battery, find_row, format_ndjson, get_outcomes,
    read_json,
};
use serde_json::{Value, json};
use verum::kernel::Outcome;
use verum::lean::package::{Package, Target};
use verum::runner::external::Checker;

#[test]
fn the_bundle_is_unanimous_in_five_columns() {
    let sandbox = Sandbox::new();
    let report = sandbox.run_report("audit --bundle", 0);
    assert_eq!(report, read_json(sandbox.get_path("target/audit-reports/bundle.json")));
    assert_eq!(
        report["kernels"],
        json!(["proof_checker", "proof_checker_nbe", "kernel_v0", "lean_reference", "lean_kernel"])
    );
    for row in as_array(&report["rows"]) {
        assert_eq!(
            get_outcomes(row),
            [if row["expected_outcome"] == true { "accept" } else { "reject" }; 5]
        );
    }
    for rule in as_array(&report["rules"]) {
        let reference = if rule["layer"] == "core" { "accept" } else { "unsupported" };
        let later_rules = [
            "K-Byte-Literal",
            "K-Feature-Flags",
            "K-Major-Eta",
            "K-Nested-Unit-Eta",
            "K-Partial-Eta",
        ];
        let is_later_rule = later_rules.iter().any(|&name| rule["id"] == name);
        let lean_kernel = if is_later_rule { "unsupported" } else { "accept" };
        assert_eq!(
            get_outcomes(rule),
            ["accept", "accept", "accept", reference, lean_kernel],
            "{}",
            rule["id"]
        );
    }
    assert!(as_array(&report["axioms"]).iter().any(|axiom| axiom["name"] == "propext"));
    assert!(report["roster"]["declarations_checked"].as_u64().unwrap() > 100);
}

#[test]
fn the_lean_gate_runs_the_regressions_and_keeps_the_battery_that_it_sent() {
    let sandbox = Sandbox::new();
    sandbox.run_verum("audit --differential-lean-checker --report-dir out").assert_exit_code(0);
    assert!(
        as_array(
            &read_json(sandbox.get_path("out/differential-lean/agreement.json"))["regressions"]
        )
        .len()
            > 19
    );
    sandbox
        .run_verum("audit --differential-kernel --battery out/differential-lean/battery.json")
        .assert_exit_code(0);
}

#[test]
fn an_undecodable_certificate_affects_only_its_own_row() {
    let (sandbox, mut battery) = (Sandbox::new(), create_sample_battery());
    let malformed_terms = [
        json!({"Var": 0, "Universe": 0}),
        json!({"Pi": [{"Var": 0}]}),
        json!({"Var": -1}),
        json!({"Universe": 0.5}),
    ];
    for (index, term) in malformed_terms.iter().enumerate() {
        let certificate =
            json!({"id": format!("\"{index}\\\n"), "term": term, "claimed_type": {"Universe": 1}});
        battery["certificates"].as_array_mut().unwrap().insert(0, certificate);
    }
    sandbox.write_json("b.json", &battery);
    for target in [Target::Reference, Target::Kernel] {
        let checker = Package::from_embedded(target).build().unwrap().get_executable_path();
        let response =
            RunOutput::from(std::process::Command::new(checker).arg(sandbox.get_path("b.json")))
                .assert_exit_code(0)
                .parse_json();
        let accepted_flags: Vec<_> =
            as_array(&response["verdicts"]).iter().map(|verdict| verdict["ok"].as_bool()).collect();
        assert_eq!(accepted_flags, [None, None, None, None, Some(true), Some(false)]);
        assert_eq!(response["verdicts"][0]["id"], "\"3\\\n");
    }
}

#[test]
fn lean_kernel_rejections_name_the_constant_and_the_values() {
    let checker = Package::from_embedded(Target::Kernel).build().unwrap().get_executable_path();
    for (battery, case, expected) in [
        (
            "believed-metadata",
            "recursor-minors-high",
            "K-Recursor: V.rec declares numMinors = 3, expected 2",
        ),
        (
            "believed-metadata",
            "constructor-index-high",
            "K-Inductive: V.cons declares cidx = 2, expected 1",
        ),
        (
            "comparing-rules-loosely",
            "ill-typed-call",
            "in T.rec: type mismatch in argument 4 of T.rec",
        ),
        ("scope", "definition-free", "in d: K-Var: variable 0 is out of scope"),
        ("replay", "hint-order", "K-SMT-Replay: hint 1 of clause 4 is not a unit clause"),
    ] {
        let path = common::get_crate_root().join(format!("battery/regressions/{battery}.json"));
        let output = RunOutput::from(std::process::Command::new(&checker).arg(path))
            .assert_exit_code(0)
            .parse_json();
        let id = format!("{battery}-{case}");
        let verdict = as_array(&output["verdicts"]).iter().find(|verdict| verdict["id"] == id);
        assert_eq!(verdict, Some(&json!({"id": id, "ok": false, "error": expected})));
    }
}

#[test]
fn every_column_accepts_a_term_whose_type_is_as_deep_as_itself() {
    let (open, close) = (r#"{"Refl":"#.repeat(20_000), "}".repeat(20_000));
    let pair = format!(r#"{{"Pair":[{open}{{"Universe":0}}{close},{{"Universe":0}}]}}"#);
    let text = format!(r#"{{"term":{{"Snd":{pair}}},"claimed_type":{{"Universe":1}}}}"#);
    let report = Sandbox::new().write_file("c", text).run_report("check-proof c --kernel all", 0);
    assert_eq!(get_outcomes(&report["rows"][0]), ["accept"; 5]);
}

/// Both decoders must agree on whether each corrupted battery is readable at all.
#[test]
fn the_reference_and_the_rust_reader_parse_the_same_corrupted_terms() {
    let term = r#"{"J":{"motive":{"Var":10},"base":{"Universe":{"Max":[1,{"Var":"u"}]}},"scrutinee":{"Refl":{"Var":0}}}}"#;
    let (sandbox, checker) = (
        Sandbox::new(),
        Package::from_embedded(Target::Reference).build().unwrap().get_executable_path(),
    );
    for offset in 0..term.len() {
        for replacement in ["", "0", ",", "\\"] {
            let corrupted = format!("{}{replacement}{}", &term[..offset], &term[offset + 1..]);
            let text = format!(
                r#"{{"schema_version":1,"certificates":[{{"id":"x","term":{corrupted},"claimed_type":{{"Universe":0}}}}]}}"#
            );
            let is_readable =
                verum::format::read_input("b", text.as_bytes(), Default::default()).is_ok();
            let output = RunOutput::from(
                std::process::Command::new(&checker)
                    .arg(sandbox.write_file("b", &text).get_path("b")),
            );
            assert!([0, 2].contains(&output.exit_code), "{corrupted}");
            assert_eq!(
                output.exit_code == 0 && output.parse_json()["verdicts"][0]["ok"] == false,
                is_readable,
                "{corrupted}"
            );
        }
    }
}

/// `d0 x` is `x`, and each later `d` applies the one before it twice. So `d40 p ≡ p` takes 2⁴⁰ steps.
#[test]
fn a_timeout_in_leans_kernel_affects_no_other_row() {
    let mut battery = "certificate \"slow\"\ndef d0 : Prop → Prop := λ (x : Prop). x\n".to_owned();
    let mut export = vec![
        json!({"meta": {"format": {"version": "3.1.0"}, "lean": {"version": "4.33.0"}}}),
        json!({"ie": 0, "sort": 0}),
        json!({"ie": 1, "bvar": 0}),
    ];
    let create_binder =
        |ty, body| json!({"binderInfo": "default", "name": 0, "type": ty, "body": body});
    let add_node = |export: &mut Vec<Value>, kind: &str, fields: Value| {
        export.push(json!({"ie": export.len(), kind: fields}));
        export.len() - 1
    };
    let add_definition = |export: &mut Vec<Value>, text: &str, ty: usize, value: usize| {
        let name = export.len();
        export.push(json!({"in": name, "str": {"pre": 0, "str": text}}));
        export.push(json!({"def": {"name": name, "all": [name], "levelParams": [], "type": ty,
            "value": value, "hints": "abbrev", "safety": "safe"}}));
        add_node(export, "const", json!({"name": name, "us": []}))
    };
    let unary = add_node(&mut export, "forallE", create_binder(0, 0));
    let identity = add_node(&mut export, "lam", create_binder(0, 1));
    let mut previous = add_definition(&mut export, "d0", unary, identity);
    for index in 0..40 {
        battery +=
            &format!("def d{} : Prop → Prop := λ (x : Prop). d{index} (d{index} x)\n", index + 1);
        let once = add_node(&mut export, "app", json!({"fn": previous, "arg": 1}));
        let twice = add_node(&mut export, "app", json!({"fn": previous, "arg": once}));
        let value = add_node(&mut export, "lam", create_binder(0, twice));
        previous = add_definition(&mut export, &format!("d{}", index + 1), unary, value);
    }
    battery += "claim λ (p : Prop) (h : p). h : Π (p : Prop). p → d40 p\n";
    battery += "certificate \"next\"\nλ (x : Prop). x : Prop → Prop\n";
    let p = add_node(&mut export, "bvar", json!(1));
    let goal = add_node(&mut export, "app", json!({"fn": previous, "arg": p}));
    let [ty, value] = [("forallE", goal), ("lam", 1)].map(|(kind, body)| {
        let inner = add_node(&mut export, kind, create_binder(1, body));
        add_node(&mut export, kind, create_binder(0, inner))
    });
    add_definition(&mut export, "slow", ty, value);
    add_definition(&mut export, "next", unary, identity);
    // An export must end with a declaration.
    export.pop();
    let export = format_ndjson(&export);

    let sandbox = Sandbox::new();
    for input in [battery, export] {
        let report = sandbox
            .write_file("input", input)
            .run_report("check-proof input --kernel lean_kernel --timeout 600", 2);
        assert_eq!(
            find_row(&report, "slow")["verdicts"][0]["error"],
            "Lean's kernel exceeded its heartbeat limit"
        );
        assert_eq!(get_outcomes(find_row(&report, "next")), ["accept"]);
    }
}

/// Each group of seven rows has an invalid block, an ill-typed definition, and a dependant of each.
#[test]
fn an_export_gets_the_same_verdicts_from_one_child_and_from_three() {
    let mut export = vec![
        json!({"meta": {"format": {"version": "3.1.0"}}}),
        json!({"il": 1, "succ": 0}),
        json!({"ie": 0, "sort": 0}),
        json!({"ie": 1, "sort": 1}),
    ];
    let mut expected = Vec::new();
    for name in 1..=700 {
        export.push(json!({"in": name, "num": {"pre": 0, "i": name}}));
        let value = match name % 7 {
            // A block with no recursor. Were it added as stated, the next row would be accepted.
            0 => {
                let types = [json!({"name": name, "levelParams": [], "type": 1, "all": [name],
                    "numParams": 0, "numIndices": 0, "numNested": 0, "ctors": [],
                    "isRec": false, "isReflexive": false})];
                export.push(json!({"inductive": {"types": types, "ctors": [], "recs": []}}));
                expected.push(Outcome::Reject);
                continue;
            }
            2 | 5 => 0,
            3 => 1,
            _ => {
                export.push(json!({"ie": name + 1, "const": {"name": name - 1, "us": []}}));
                name + 1
            }
        };
        export.push(json!({"def": {"name": name, "levelParams": [], "type": 1, "value": value,
            "hints": "opaque"}}));
        expected.push(if [1, 3].contains(&(name % 7)) { Outcome::Reject } else { Outcome::Accept });
    }
    let sandbox = Sandbox::new();
    sandbox.write_file("e", format_ndjson(&export));
    let program =
        Package::from_embedded(Target::Kernel).build().unwrap().get_executable_path().into();
    let checker = Checker { program, arguments: Vec::new(), timeout: TIMEOUT, is_builtin: true };
    for jobs in [1, 3] {
        let verdicts = checker.check_declarations(&sandbox.get_path("e"), 0..expected.len(), jobs);
        assert_eq!(Vec::from_iter(verdicts.iter().map(|verdict| verdict.outcome())), expected);
    }
}

const TIMEOUT: Duration = Duration::from_secs(60);

/// The outcomes of 900 rows from a mock checker that rejects ids ending in 7 and exits on
/// `crashing_ids`, and the number of times that it was started.
fn run_mock_checker(is_builtin: bool, jobs: usize, crashing_ids: &str) -> (Vec<Outcome>, usize) {
    let sandbox = Sandbox::new();
    let script = format!(
        r#"echo >> "$0.runs"; echo '{{"schema_version": 1, "verdicts": ['
        for id in $(grep -o '"[0-9]*"' "$1" | tr -d '"'); do
            case $id in {crashing_ids}) exit 1;; *7) ok=false;; *) ok=true;; esac
            echo "$comma{{\"id\": \"$id\", \"ok\": $ok}}"; comma=,
        done; echo ']}}'"#
    );
    let arguments = vec![sandbox.write_file("s", script).get_path("s").into()];
    let checker = Checker { program: "sh".into(), arguments, timeout: TIMEOUT, is_builtin };
    let ids: Vec<_> = (0..900).map(|id| id.to_string()).collect();
    let texts: Vec<_> = ids.iter().map(|id| json!({"id": id}).to_string()).collect();
    let [ids, texts] = [&ids, &texts].map(|all| Vec::from_iter(all.iter().map(String::as_str)));
    let verdicts = checker.check_certificates(&ids, &texts, jobs);
    let run_count = std::fs::read(sandbox.get_path("s.runs")).unwrap().len();
    (verdicts.iter().map(|verdict| verdict.outcome()).collect(), run_count)
}

#[test]
fn only_builtin_columns_are_split_between_children() {
    assert_eq!(run_mock_checker(true, 1, "none").1, 1);
    assert_eq!(run_mock_checker(true, 3, "none").1, 3);
    assert_eq!(run_mock_checker(false, 3, "none").1, 1);
}

/// With three children, the first five crashing rows are adjacent in one child.
#[test]
fn a_crash_affects_one_row_at_any_number_of_jobs() {
    let expected = Vec::from_iter((0..900).map(|id| match id {
        30 | 33 | 36 | 39 | 42 | 899 => Outcome::Crashed,
        _ if id % 10 == 7 => Outcome::Reject,
        _ => Outcome::Accept,
    }));
    for jobs in [1, 3, 4] {
        assert_eq!(run_mock_checker(true, jobs, "30|33|36|39|42|899").0, expected, "{jobs} jobs");
    }
}

/// Lean's hashes of this chain enter a cycle, unless the translation breaks it.
#[test]
fn leans_kernel_accepts_one_function_applied_90000_times() {
    let (ty, chain) = ("Universe 0", format!("{}x{}", "f (".repeat(90_000), ")".repeat(90_000)));
    let claim = format!(
        "λ (A B : {ty}) (f : {ty} → {ty}) (x : {ty}). {chain} : {ty} → {ty} → ({ty} → {ty}) → {ty} → {ty}"
    );
    Sandbox::new()
        .write_file("deep.vn", claim)
        .run_verum("check-proof --kernel lean_kernel deep.vn")
        .assert_exit_code(0);
}

#[test]
fn lean_kernel_compares_the_equality_of_a_quotient_as_written() {
    let (relation, reflexivity) = ("Π (A : Sort u). A → A → Prop", "Eq.{u} A a a");
    let cases = [
        (relation, reflexivity, 0),
        (relation, "Eq.{max u u} A a a", 1),
        ("Π (A : Sort (max u u)). A → A → Prop", reflexivity, 1),
        ("let P : Sort 1 := Prop; Π (A : Sort u). A → A → P", reflexivity, 1),
    ];
    for (relation, reflexivity, exit_code) in cases {
        let minor = "(A : Sort u) (a : A) (C : Π (b : A). Eq.{u} A a b → Sort v) (c : C a (Eq.refl.{u} A a))";
        let certificate = format!(
            "inductive Eq.{{u}} : {relation} with all [Eq], constructors [Eq.refl], params 2, indices 1
            constructor Eq.refl.{{u}} : Π (A : Sort u) (a : A). {reflexivity} with inductive Eq, params 2
            recursor Eq.rec.{{v, u}} : Π {minor} (b : A) (h : Eq.{{u}} A a b). C b h
              with all [Eq], params 2, indices 1, motives 1, minors 1, k
              | Eq.refl 0 := λ {minor}. c
            quotient Quot.{{u}} : Π (A : Sort u). (A → A → Prop) → Sort u with part type
            quotient Quot.lift.{{u, v}} : Π (A : Sort u) (r : A → A → Prop) (B : Sort v) (f : A → B).
              (Π (a b : A). r a b → Eq.{{v}} B (f a) (f b)) → Quot.{{u}} A r → B with part lift
            claim Prop : Sort 1"
        );
        let sandbox = Sandbox::new();
        let result =
            sandbox.write_file("c", certificate).run_verum("check-proof c --kernel lean_kernel");
        result.assert_exit_code(exit_code).assert_contains(if exit_code == 0 {
            "accepted"
        } else {
            "requires the standard declaration of Eq"
        });
    }
}
