//! The comparison, on exports that Lean would not write.

use serde_json::json;
use verum::syntax::Theory;

use super::{
    COMPARE_EXPORTS, LOGIC, assert_reason, compare_exports, create_exports, format_export,
};

const TRIVIAL_CHALLENGE: &str = "theorem main : True := gap True";
const TRIVIAL_SOLUTION: &str = "theorem main : True := True.intro";

#[test]
fn binder_names_level_names_and_proofs_do_not_count() {
    let challenge = "theorem lemma : True := gap True
        def P.{u} : Sort u → Prop := λ (A : Sort u). (λ (h : True). True) lemma
        theorem main.{u} : Π (A : Sort u). P.{u} A := λ (A : Sort u). gap (P.{u} A)";
    let solution = "def unrelated : Prop := False
        theorem lemma : True := True.intro
        def P.{w} : Sort w → Prop := λ (B : Sort w). (λ (k : True). True) lemma with hint abbrev
        theorem main.{v} : Π (C : Sort v). P.{v} C := λ (C : Sort v). True.intro";
    compare_exports(challenge, solution, json!({})).assert_outcomes(0, &["proved"]);
}

#[test]
fn a_redefinition_is_reported_with_its_path_and_both_versions() {
    let define = |value: &str, proof: &str| {
        format!(
            "def Inner : Prop := {value} def Outer : Prop := Inner theorem main : Outer := {proof}"
        )
    };
    let sandbox =
        create_exports(&define("False", "gap Outer"), &define("True", "True.intro"), json!({}));
    let report = sandbox.run_report(COMPARE_EXPORTS, 1);
    assert_eq!(
        report["statement_verdicts"][0]["difference"],
        json!({"path": ["main", "Outer", "Inner"], "expected": ["def Inner : Prop := False"],
            "found": ["def Inner : Prop := True"]})
    );
    assert_eq!(report["load_bearing"], false);
    sandbox
        .run_verum(COMPARE_EXPORTS)
        .assert_contains("main → Outer → Inner")
        .assert_contains("expected  def Inner : Prop := ⟦False⟧")
        .assert_contains("found     def Inner : Prop := ⟦True⟧");
}

#[test]
fn each_theorem_has_its_own_outcome() {
    let names = ["fine", "absent", "changed", "assumed", "unproved", "ill_typed"];
    let challenge = names.map(|name| format!("theorem {name} : True := gap True\n")).concat();
    let solution = "theorem fine : True := True.intro
        theorem changed : True → True := λ (h : True). h
        axiom assumed : True
        theorem unproved : True := gap True
        theorem ill_typed : True := Prop";
    let verdicts = compare_exports(&challenge, solution, json!({"theorem_names": names}))
        .assert_outcomes(
            1,
            &["proved", "missing", "mismatch", "mismatch", "forbidden_axiom", "rejected"],
        );
    assert_reason(&verdicts[2], "the statement differs");
    assert_reason(&verdicts[3], "assumed is an axiom, expected a theorem");
    assert_reason(&verdicts[4], "the axiom gap, which is not in permitted_axioms");
}

#[test]
fn a_failure_to_check_is_not_a_rejection() {
    let sandbox = create_exports(TRIVIAL_CHALLENGE, TRIVIAL_SOLUTION, json!({}));
    let run = |options| sandbox.run_verum(&format!("{COMPARE_EXPORTS} --format json {options}"));
    run("--fuel 1").assert_outcomes(2, &["no_verdict"]);
    sandbox.write_file("broken", "{\"meta\"");
    run("--solution-export broken").assert_outcomes(2, &["proved", "no_verdict"]);
}

#[test]
fn a_name_that_only_prints_alike_is_another_name() {
    let state =
        |name: &str| format!("def {name} : Prop := True theorem main : {name} := True.intro");
    compare_exports(&state("a.1"), &state("a.«1»"), json!({})).assert_outcomes(1, &["mismatch"]);
    let prove = |name: &str| format!("theorem {name} : True := True.intro");
    for (expected, other) in
        [("a.1", "a.«1»"), ("a.«1»", "a.1"), ("a.b", "«a.b»"), ("b", "_private.M.0.b")]
    {
        let config = || json!({"theorem_names": [expected]});
        compare_exports(&prove(expected), &prove(expected), config())
            .assert_outcomes(0, &["proved"]);
        compare_exports(&prove(expected), &prove(other), config()).assert_outcomes(1, &["missing"]);
    }
}

#[test]
fn a_repeated_or_later_declaration_does_not_stand_in() {
    let challenge = "def P : Prop := False theorem main : P := gap P";
    for solution in [
        "def P : Prop := True def P : Prop := False theorem main : P := True.intro",
        "theorem main : @P := True.intro def P : Prop := False",
        "theorem main : @P := True.intro",
        "def P : Prop := False theorem main : True := True.intro theorem main : P := gap P",
        "def P : Prop := False theorem main : P := gap P theorem main : True := True.intro",
    ] {
        compare_exports(challenge, solution, json!({})).assert_outcomes(1, &["mismatch"]);
    }
}

#[test]
fn a_solution_in_another_edition_does_not_match() {
    let sandbox = create_exports(TRIVIAL_CHALLENGE, "", json!({}));
    sandbox.write_file("s", format_export(&format!("{LOGIC}{TRIVIAL_SOLUTION}"), Theory::Lean438));
    let output = sandbox.run_verum(&format!("{COMPARE_EXPORTS} --format json"));
    assert_reason(&output.assert_outcomes(1, &["mismatch"])[0], "lean-4.38, expected lean-4.26");
}

#[test]
fn a_permitted_axiom_has_the_challenges_type_and_meaning() {
    let declare = |meaning: &str, ty: &str, proof: &str| {
        format!("def A : Prop := {meaning} axiom given : {ty} theorem main : True := {proof}")
    };
    let challenge = declare("True", "A", "gap True");
    let compare = |solution: String, axioms| {
        compare_exports(&challenge, &solution, json!({"permitted_axioms": axioms}))
    };
    let absurd = "False.rec.{0} (λ (t : False). True) given";
    compare(declare("True", "A", "given"), &["given"][..]).assert_outcomes(0, &["proved"]);
    compare(declare("True", "A", "given"), &[]).assert_outcomes(1, &["forbidden_axiom"]);
    compare(declare("True", "False", absurd), &["given"]).assert_outcomes(1, &["forbidden_axiom"]);
    compare(declare("False", "A", absurd), &["given"]).assert_outcomes(1, &["forbidden_axiom"]);
}

#[test]
fn a_registered_axiom_needs_permission_and_keeps_its_type() {
    let prove = |ty: &str| {
        format!(
            "axiom Lean.trustCompiler : {ty} theorem main : True := (λ (h : {ty}). True.intro) Lean.trustCompiler"
        )
    };
    let permission = json!({"permitted_axioms": ["Lean.trustCompiler"]});
    for (ty, config, options, exit_code) in [
        ("True", &json!({}), "", 1),
        ("True", &permission, "", 0),
        ("True", &json!({}), "--allow-axiom Lean.trustCompiler", 0),
        ("False", &permission, "", 1),
        ("False", &json!({}), "--allow-axiom Lean.trustCompiler", 1),
        ("False", &json!({}), "--allow-all-axioms", 1),
    ] {
        let outcome = if exit_code == 0 { "proved" } else { "forbidden_axiom" };
        create_exports(TRIVIAL_CHALLENGE, &prove(ty), config.clone())
            .run_verum(&format!("{COMPARE_EXPORTS} --format json {options}"))
            .assert_outcomes(exit_code, &[outcome]);
    }
}

#[test]
fn a_hole_matches_in_all_but_its_value() {
    let challenge = "def answer : Prop := False theorem main : answer := gap answer";
    let compare = |hole: &str, answer: &str| {
        let solution = format!("{hole} theorem main : {answer} := True.intro");
        compare_exports(challenge, &solution, json!({"definition_names": ["answer"]}))
    };
    let verdicts = compare("def helper : Prop := True def answer : Prop := helper", "answer")
        .assert_outcomes(0, &["defined", "proved"]);
    let text = &verdicts[0]["text"];
    assert_eq!([&text[0], &text[1]], ["def answer : Prop := helper", "def helper : Prop := True"]);
    for (hole, answer) in [
        ("opaque answer : Prop := True", "answer"),
        ("axiom answer : Prop", "answer"),
        ("def answer.{u} : Prop := True", "answer.{0}"),
        ("def Alias : Sort 1 := Prop def answer : Alias := True", "answer"),
        ("def answer : Prop := True def answer : Prop := False", "answer"),
    ] {
        compare(hole, answer).assert_outcomes(1, &["mismatch", "mismatch"]);
    }
    compare("def answer : Prop := (λ (h : False). True) (gap False)", "answer")
        .assert_outcomes(1, &["forbidden_axiom", "forbidden_axiom"]);
}

#[test]
fn a_hole_is_checked_even_if_no_theorem_mentions_it() {
    let challenge = format!("def answer : Prop := False {TRIVIAL_CHALLENGE}");
    let solution = format!("def answer : Prop := Prop {TRIVIAL_SOLUTION}");
    compare_exports(&challenge, &solution, json!({"definition_names": ["answer"]}))
        .assert_outcomes(1, &["rejected", "proved"]);
}

#[test]
fn a_disproof_states_exactly_the_negation() {
    let statement = "Π (A : Sort u). False";
    let challenge = format!("theorem main.{{u}} : {statement} := gap ({statement})");
    let config = json!({"disprovable_names": ["main"], "permitted_axioms": ["gap"]});
    let state =
        |levels: &str, ty: &str| format!("theorem main.disproof{levels} : {ty} := gap ({ty})");
    let negation = state(".{u}", &format!("Not ({statement})"));
    for solution in [&negation, &state(".{w}", "(Π (B : Sort w). False) → False")] {
        compare_exports(&challenge, solution, config.clone()).assert_outcomes(0, &["disproved"]);
    }
    for solution in [
        state(".{u}", statement),
        state(".{u}", &format!("({statement}) → True")),
        state(".{u}", &format!("Not (Not ({statement}))")),
        state(".{u}", "Not (Π (A : Sort (succ u)). False)"),
        state(".{u, v}", &format!("Not ({statement})")),
        state("", "Not (Π (A : Prop). False)"),
        format!("axiom main.disproof.{{u}} : Not ({statement})"),
    ] {
        compare_exports(&challenge, &solution, config.clone()).assert_outcomes(1, &["mismatch"]);
    }
    compare_exports(&challenge, &negation, json!({"permitted_axioms": ["gap"]}))
        .assert_outcomes(1, &["missing"]);
    compare_exports(&challenge, &negation, json!({"disprovable_names": ["main"]}))
        .assert_outcomes(1, &["forbidden_axiom"]);
}

#[test]
fn a_disproof_cannot_bring_its_own_not_or_false() {
    let statement = "Π (p : Prop). p → p";
    let challenge = format!("theorem main : {statement} := gap ({statement})");
    let sandbox = create_exports(&challenge, "", json!({"disprovable_names": ["main"]}));
    let inhabited = &LOGIC[LOGIC.find("inductive True").unwrap()..LOGIC.find("def Not").unwrap()];
    let inhabited = inhabited.replace("True", "False");
    let disprove = |ty: String| format!("theorem main.disproof : {ty} := λ (h : {statement}). ");
    let (with_not, with_false) =
        (disprove(format!("Not ({statement})")), disprove(format!("({statement}) → False")));
    for solution in [
        format!("{inhabited} {with_false} False.intro"),
        format!(
            "{inhabited} def Not : Prop → Prop := λ (a : Prop). a → False {with_not} False.intro"
        ),
        format!("def False : Prop := {statement} {with_false} h"),
        format!("def Not : Prop → Prop := λ (a : Prop). a → a {with_not} h"),
    ] {
        sandbox.write_file("s", format_export(&solution, Theory::default()));
        sandbox.run_verum("check-proof s").assert_exit_code(0);
        let output = sandbox.run_verum(&format!("{COMPARE_EXPORTS} --format json"));
        assert_reason(
            &output.assert_outcomes(1, &["mismatch"])[0],
            "with Lean's `Not` and `False`",
        );
    }
}
