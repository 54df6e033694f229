//! Solutions that try to pass with another's files, with misleading text or with conflicting names.

use serde_json::json;

use super::{COMPARE_EXPORTS, assert_reason, compare_exports, create_config, create_exports};
use crate::common::as_array;
use crate::support::compile_modules;

#[test]
fn a_solution_directory_must_have_the_module_and_only_regular_files() {
    let sandbox = compile_modules(&[
        ("Challenge", "theorem main : True := sorryAx _ false"),
        ("Solution", "theorem main : True := True.intro"),
    ]);
    sandbox.write_json("config.json", &create_config(json!({})));
    let compare = |setup: &str| {
        sandbox.run_script(&format!(
            "rm -rf s; mkdir -p s/Nested; {setup}; \
             verum compare config.json --lean-path . --solution-path s --format json"
        ))
    };
    let report = compare("cp Solution.olean s").assert_exit_code(0).parse_json();
    assert!(as_array(&report["inputs"]).iter().any(|input| input["name"] == "s"), "{report:#}");
    assert_reason(
        &compare("true").assert_outcomes(2, &["no_verdict"])[0],
        "not in --solution-path",
    );
    for setup in [
        "ln -s ../Solution.olean s",
        "mkfifo s/Solution.olean",
        "cp Solution.olean s; ln -s ../Solution.olean s/Solution.olean.server",
        "cp Solution.olean s; ln -s ../../Solution.olean s/Nested/Import.olean",
        "cp Solution.olean s; ln -s Nested s/Import",
    ] {
        let verdicts = compare(setup).assert_outcomes(2, &["no_verdict"]);
        assert_reason(&verdicts[0], "is a symbolic link or a special file");
    }
}

#[test]
fn the_hidden_arguments_of_a_hole_are_printed_in_every_format() {
    let main = "theorem main : True := True.intro";
    let solution = format!(
        "import Init.Notation\n\
         def helper : Nat := @OfNat.ofNat Nat (nat_lit 42) ⟨nat_lit 37⟩\n\
         def answer : Nat := @OfNat.ofNat Nat (nat_lit 41) ⟨helper⟩\n{main}"
    );
    let challenge = format!("def answer : Nat := sorryAx _ false\n{main}");
    let sandbox = compile_modules(&[("Challenge", &challenge), ("Solution", &solution)]);
    sandbox.write_json("config.json", &create_config(json!({"definition_names": ["answer"]})));
    for format in ["plain", "json", "html", "junit", "markdown", "github"] {
        sandbox
            .run_verum(&format!("compare config.json --lean-path . --format {format}"))
            .assert_exit_code(0)
            .assert_contains("def answer : Nat := 41")
            .assert_contains("Nat 41 helper)")
            .assert_contains("Nat 42 37)");
    }
}

#[test]
fn a_hole_lists_only_the_declarations_that_the_challenge_lacks_or_defines_otherwise() {
    let declare = |inner: &str, answer: &str| {
        format!(
            "def Shared : Prop := True def Inner : Prop := {inner} def Outer : Prop := Inner
             def answer : Prop := {answer} theorem main : True := True.intro"
        )
    };
    let (challenge, solution) = (declare("True", "False"), declare("False", "Shared → Outer"));
    let verdicts = compare_exports(&challenge, &solution, json!({"definition_names": ["answer"]}))
        .assert_outcomes(0, &["defined", "proved"]);
    let expected = [
        "def answer : Prop := Shared → Outer",
        "def Outer : Prop := Inner",
        "def Inner : Prop := False",
    ];
    assert_eq!(verdicts[0]["text"], json!(expected));
}

#[test]
fn a_dependency_cannot_have_a_repeated_or_a_reserved_name() {
    let compare = |name: &str, rest: &str| {
        let solution =
            format!("def {name} : True := True.intro theorem main : True := {name} {rest}");
        compare_exports("theorem main : True := gap True", &solution, json!({}))
    };
    compare("helper", "def Quot : Prop := True").assert_outcomes(0, &["proved"]);
    let verdicts = compare("helper", "def helper : Prop := True").assert_outcomes(1, &["mismatch"]);
    assert_reason(&verdicts[0], "2 declarations are called helper");
    for name in ["Quot", "Quot.mk", "Quot.lift", "Quot.ind"] {
        assert_reason(
            &compare(name, "").assert_outcomes(1, &["mismatch"])[0],
            "reserves that name",
        );
    }
}

#[test]
fn a_theorem_that_is_not_a_proof_cannot_supply_data() {
    let declare = |name: &str, value: &str, proof: &str| {
        format!("theorem {name} : Prop := {value} theorem main : {name} := {proof}")
    };
    let (challenge, solution) =
        (declare("first", "False", "gap first"), declare("second", "True", "True.intro"));
    compare_exports(&challenge, &solution, json!({})).assert_outcomes(1, &["rejected"]);
}

#[test]
fn a_missing_name_gets_a_hint() {
    let sandbox = compile_modules(&[
        ("Challenge", "theorem main : True := True.intro\ndef answer : Nat := 1"),
        (
            "Solution",
            "theorem Space.main : True := True.intro\nprivate theorem main : True := True.intro\n\
             unsafe def answer : Nat := 1",
        ),
    ]);
    let verdicts = sandbox
        .write_json("config.json", &create_config(json!({"definition_names": ["answer"]})))
        .run_verum("compare config.json --lean-path . --format json")
        .assert_outcomes(1, &["missing", "missing"]);
    assert_reason(&verdicts[0], "it is unsafe or partial");
    assert_reason(&verdicts[1], "Space.main");
    assert_reason(&verdicts[1], "_private.Solution.0.main");
}

#[test]
fn the_list_of_axioms_names_the_solution_of_each_use() {
    let unproved = "theorem main : True := gap True";
    let sandbox = create_exports(unproved, "theorem main : True := True.intro", json!({}));
    sandbox.write_export("second", unproved);
    let report = sandbox.run_report(&format!("{COMPARE_EXPORTS} --solution-export second"), 1);
    assert!(report.to_string().contains(r#""dependants":["second: main"]"#), "{report:#}");
}
