//! Alethe proofs, as cvc5 prints them.

use verum::import::ErrorKind::*;

use crate::{ALETHE, SMT, SYMBOLS, assert_claim, assert_error, create_unexpected, run_import};

const SYMMETRY_SMT: &str = include_str!("../data/import/symmetry.smt2");
/// What cvc5 1.5.0 prints for `SYMMETRY_SMT` with `incremental=false`.
const SYMMETRY_ALETHE: &str = include_str!("../data/import/symmetry.alethe");
const UF_LEMMA: &str = r#":rule hole :args ("THEORY_LEMMA" "THEORY_UF")"#;

#[test]
fn whitespace_and_comments_are_ignored() {
    let add_bom_and_crlf = |text: &str| format!("\u{feff}\r\n{}", text.replace('\n', "\r\n\r\n"));
    assert_eq!(
        run_import(add_bom_and_crlf(SMT), add_bom_and_crlf(&format!("; (\n{ALETHE}"))),
        run_import(SMT, ALETHE)
    );
}

#[test]
fn invalid_alethe_proofs_are_rejected() {
    let other = SMT.replace("q true", "q false");
    assert_error(
        other,
        ALETHE,
        1,
        InvalidAssumption("a2".into()),
        "assumes what the problem does not assert",
    );
    let prefix = &ALETHE[..ALETHE.rfind("(step").unwrap()];
    assert_error(SMT, prefix, 2, Truncated("a `)` for this `(`"), "truncated");
    assert_error(SMT, format!("{prefix})"), 1, MissingEmptyClause, "ends before");
    let forged = "(step t (cl (not (= (f a) (f b))) (= a b)) :rule eq_congruent)";
    let local_premise = "(anchor :step t) (assume h false) (step t (cl) :premises (h))";
    for (proof, status, kind, text) in [
        (forged, 1, InvalidStep("t".into()), "proof:1:1: step `t` does not follow"),
        (local_premise, 1, InvalidStep("t".into()), "follow"),
        ("(step t (cl) :premises (t))", 1, UnknownPremise("t".into()), "no earlier step"),
        ("(assume h (! (not n) :named n))", 2, CyclicLabel("(not …)".into()), "its own label"),
        ("(assume h z)", 1, UnknownSymbol("z".into()), "proof:1:11: `z` is not declared"),
        ("sat", 1, NotUnsat("sat".into()), "answered `sat`"),
    ] {
        assert_error(SYMBOLS, proof, status, kind, text);
    }
}

#[test]
fn a_parameter_may_capture_a_symbol_in_the_proof() {
    let problem = format!(
        "{SYMBOLS}(define-fun k () U a) (define-fun h ((a U)) U k) (assert (not (= (h b) a)))"
    );
    let proof = "(assume d (= h (lambda ((a U)) a))) (assume n (not (= (h b) a)))
        (step t1 (cl (= (h b) ((lambda ((a U)) a) b))) :rule ho_cong :premises (d))
        (step t2 (cl (= ((lambda ((a U)) a) b) a)) :rule hole)
        (step t3 (cl (= (h b) a)) :rule trans :premises (t1 t2))
        (step t4 (cl) :rule resolution :premises (n t3))";
    assert_claim(problem, proof, "¬(a = a)");
}

#[test]
fn a_duplicate_id_refers_to_all_its_clauses() {
    let problem = format!(
        "{SYMBOLS}(assert (! (= a b) :named a2)) (assert (! (= b c) :named t1))
        (assert (not (= (f a) (f c))))"
    );
    let proof = "(assume a2 (= a b)) (assume t1 (= b c)) (assume a2 (not (= (f a) (f c))))
        (step t1 (cl (= b a)) :rule symm :premises (a2))
        (step t2 (cl (= a c)) :rule trans :premises (t1))
        (step t3 (cl) :rule resolution :premises (t2 a2))";
    assert_claim(&problem, proof, "a = b");
    let invalid = proof.replace("(t2 a2)", "(t2 t1)");
    assert_error(&problem, invalid, 1, InvalidStep("t3".into()), "step `t3` does not follow");
}

#[test]
fn a_symbol_may_be_a_reserved_word() {
    let problem = "(declare-fun |let| (Bool) Bool) (declare-fun |!| (Bool) Bool)
        (declare-const |as| Bool) (declare-const cl Bool)
        (assert (|let| (|!| |as|))) (assert (and cl (not (|let| (|!| |as|)))))";
    let proof = "(assume a0 (! (let (! as)) :named @p_1)) (assume a1 (and cl (not @p_1)))
        (step t0 (cl) :rule resolution :premises (a0 a1))";
    assert_claim(problem, proof, "|let| (|!| |as|)");
}

#[test]
fn other_responses_are_skipped() {
    let problem = format!("{SYMBOLS}(assert false)");
    let proof = "(assume h false) (step t (cl) :premises (h))";
    for before in [
        "success unsupported unsat",
        "\"sat\" unsat (:name \"cvc5\") true",
        "unsat (A B)",
        "unsat () ((not p) q)",
        "unsat (error \"cannot get model\")",
    ] {
        assert_claim(&problem, format!("{before} {proof}"), "false");
        assert_claim(&problem, format!("{before} ({proof}) {before}"), "false");
    }
    assert_claim(&problem, format!("unsat (step assume anchor) ({proof})"), "false");
}

#[test]
fn output_without_a_proof_is_explained() {
    for output in ["", "unsat", "unsat (A B)"] {
        assert_error(SYMBOLS, output, 2, MissingProof, "there is no Alethe proof here");
    }
    let output = "unsat\n(error \"no proofs\")";
    assert_error(SYMBOLS, output, 2, MissingProof, "see line 2: \"no proofs\"");
    let output = "\"echo\" sat (error \"no proofs\")";
    assert_error(SYMBOLS, output, 1, NotUnsat("sat".into()), "answered `sat`");
    let output = "unsat ((define @t1 () p) (assume @p1 @t1) (step @p2 :rule x))";
    let expected = "an Alethe `assume`, `step` or `anchor` (cvc5 needs --proof-format-mode=alethe)";
    assert_error(SYMBOLS, output, 2, create_unexpected(expected, "(define …)"), "=alethe");
}

#[test]
fn symmetry_breaking_is_named_with_the_option_that_disables_it() {
    let text = "proof:13:1: step `t6` does not follow from its premises, \
        since it relies on cvc5's symmetry breaking: run cvc5 with --no-symmetry-breaker";
    assert_error(SYMMETRY_SMT, SYMMETRY_ALETHE, 1, SymmetryBreaking("t6".into()), text);
    assert_claim(SYMMETRY_SMT, include_str!("../data/import/symmetry.disabled.alethe"), "P x");
    let lemma = format!("(step t.1 (cl (or (= (f c) a) (= (f c) b))) {UF_LEMMA})");
    let proof = format!(
        "(anchor :step t) (assume t.h (not (= (f c) a))) {lemma}
        (step t (cl (= (f c) a) (= (f c) b)) :rule subproof)"
    );
    assert_error(SYMBOLS, proof, 1, SymmetryBreaking("t".into()), "symmetry breaking");
}

#[test]
fn other_failures_are_not_attributed_to_symmetry_breaking() {
    let lemma = format!("(step inner (cl (= c a)) {UF_LEMMA})");
    for proof in [
        "(step t (cl (= c a)) :rule hole)".to_owned(),
        "(step t (cl (= c a)) :rule hole :args (\"untranslated rewrite\"))".to_owned(),
        format!("(step t (cl (= c a)) {})", UF_LEMMA.replace("hole", "refl")),
        format!("(step t (cl (not (= c a))) {UF_LEMMA})"),
        format!("(step t (cl (= (f c) (f a))) {UF_LEMMA})"),
        format!("(step t (cl (or (= c a) (= b a))) {UF_LEMMA})"),
        // The lemma does not imply the subproof's conclusion.
        format!("(anchor :step t) {lemma} (step t (cl (= c b)))"),
        // The lemma belongs to an earlier step.
        format!("(anchor :step s) {lemma} (step s (cl true)) (step t (cl (= c a)))"),
    ] {
        assert_error(SYMBOLS, proof, 1, InvalidStep("t".into()), "step `t` does not follow");
    }
    let other = SYMMETRY_SMT.replace("(P x)", "(not (P x))");
    assert_error(other, SYMMETRY_ALETHE, 1, InvalidAssumption("a1".into()), "does not assert");
}
