//! RAT steps in LRAT.

use verum::format::Bounds;
use verum::import::ErrorKind::*;
use verum::import::{confirm_claim, import};

use crate::pigeonhole::generate_rat_refutation;
use crate::{CNF, LRAT, RAT, RAT_BINARY, assert_error, run_import};

/// The step of `RAT` whose candidates need hints.
const STEP: &str = "16 -8 -7 0 -14 4 6 13 -15 5 7 12 0";

/// `RAT` with `steps` before clause 16.
fn insert_steps(steps: &str) -> String {
    RAT.replace(STEP, &format!("{steps}\n{STEP}"))
}

/// Asserts that `proof` is imported with the claim of a proof without RAT steps.
#[track_caller]
fn assert_accepted(proof: impl AsRef<[u8]>) {
    assert_eq!(run_import(CNF, proof).unwrap(), run_import(CNF, LRAT).unwrap());
}

#[test]
fn text_and_binary_proofs_have_the_claim_of_the_problem() {
    for proof in [RAT.as_bytes(), RAT_BINARY] {
        assert_accepted(proof);
        let is_confirmed = |problem: &str| {
            let bounds = Bounds::default();
            let imported = import(CNF.as_bytes(), proof, bounds).unwrap();
            let (store, certificate) = (imported.store, imported.certificate);
            confirm_claim(problem.as_bytes(), store, certificate, bounds).unwrap().is_some()
        };
        assert!(is_confirmed(CNF));
        assert!(!is_confirmed(&CNF.replace("-4 -6", "-4 6")));
    }
}

#[test]
fn candidates_may_be_reordered_or_repeated() {
    assert_accepted(RAT.replace(STEP, "16 -8 -7 0 -15 5 7 12 -14 4 6 13 0"));
    assert_accepted(RAT.replace("-10 -11", "-11 -10 -11"));
    // The ids decrease, so their order is not that of the replay.
    assert_accepted(insert_steps("31 9 1 0 0\n30 9 2 0 0\n32 -9 -1 -2 0 -30 -31 0"));
}

#[test]
fn blocked_or_satisfied_candidates_may_be_omitted() {
    assert_accepted(RAT.replace("-10 -11", "-11"));
    assert_accepted(RAT.replace(" -10 -11", ""));
    // Hint 6 satisfies candidate 14, and candidate 15 needs the unit from hint 5.
    assert_accepted(insert_steps("20 -8 -7 -5 0 5 6 -15 7 12 0\n20 d 20 0"));
}

#[test]
fn any_literal_may_be_the_pivot() {
    assert_accepted(RAT.replace("16 -8 -7", "16 -7 -8"));
    assert_accepted(RAT.replace("12 -7 1 2", "12 2 1 -7"));
    assert_accepted(RAT.replace("11 7 -2 -5", "11 -2 -5 7 7"));
}

#[test]
fn candidates_are_ignored_after_a_conflict() {
    assert_accepted(RAT.replace("18 16 0", "18 16 -1 2 0"));
}

#[test]
fn a_deleted_clause_is_not_a_candidate() {
    assert_accepted(insert_steps("20 9 0 0\n20 d 20 0\n21 -9 0 0"));
    // Clause 20 is in the occurrence lists when it is deleted, and its id is then reused.
    assert_accepted(insert_steps("20 9 0 0\n21 10 0 0\n21 d 20 0\n20 -9 0 0"));
    let text = "proof:8:1: clause 21 does not follow";
    assert_error(CNF, insert_steps("20 9 0 0\n21 -9 0 0"), 1, MissingConflict(21), text);
    let proof = insert_steps("20 9 1 0 0\n20 d 20 0\n21 -9 -1 0 -20 0");
    assert_error(CNF, proof, 1, UnknownClause(20), "proof:9:1: clause 20 does not exist");
}

#[test]
fn a_new_variable_may_have_any_number() {
    assert_accepted(insert_steps("20 2147483647 1 0 0\n21 -2147483647 -1 0 -20 0"));
    let kind = LiteralOutOfRange { literal: -2147483648, max_variable: 2147483647 };
    assert_error(CNF, insert_steps("20 -2147483648 0 0"), 2, kind, "proof:7:1: literal");
}

#[test]
fn an_invalid_rat_step_is_rejected_at_its_position() {
    let clause = 16;
    for (hints, kind, text) in [
        (
            "-14 4 6 13",
            MissingCandidate { clause, candidate: 15 },
            "clause 15 contains the negated pivot, and is neither listed nor satisfied",
        ),
        (
            "-14 4 6 -15 5 7 12",
            MissingCandidateConflict { clause, candidate: 14 },
            "the hints of candidate 14 end without a conflict",
        ),
        // The units of candidate 14 do not carry over.
        (
            "-14 4 6 13 -15 12",
            NonUnitCandidateHint { clause, candidate: 15, hint: 12 },
            "hint 12 of candidate 15 is not a unit",
        ),
        (
            "-1 -14 4 6 13 -15 5 7 12",
            UnexpectedCandidate { clause, candidate: 1 },
            "candidate 1 does not contain the negated pivot",
        ),
    ] {
        let proof = RAT.replace(STEP, &format!("16 -8 -7 0 {hints} 0"));
        let text = format!("proof:7:1: clause 16 is not a valid RAT step: {text}");
        assert_error(CNF, proof, 1, kind, &text);
    }
    let kind = MissingCandidate { clause: 10, candidate: 5 };
    assert_error(CNF, b"a\x14\x02\x06\0\x09\0", 1, kind, "at byte 0: clause 10 is not");
    assert_error(CNF, "10 0 -1 0", 1, MissingConflict(10), "proof:1:1: clause 10");
    assert_error(CNF, format!("10 7 0 {} 0", i64::MIN), 1, UnknownClause(i64::MIN), "proof:1:1");
}

#[test]
fn the_count_of_omitted_candidates_is_limited() {
    let count = 1100;
    let problem = format!("p cnf 2 {count}\n{}", "-1 -2 0\n".repeat(count));
    let proof: String = (count + 1..=2 * count).map(|id| format!("{id} 1 2 0 0\n")).collect();
    let quantity = "the number of RAT candidates, including omitted ones,";
    let kind = LimitExceeded { quantity, limit: 1_000_000 + proof.len() as u64 };
    assert_error(problem, proof, 2, kind, "exceeds the limit of 1014300");
}

#[test]
fn the_benchmark_proof_refutes_the_pigeonhole_principle() {
    let (problem, proof) = generate_rat_refutation(5);
    let claim = run_import(&problem, &proof).unwrap();
    assert!(claim.ends_with("¬x25 ∨ ¬x30\n  x71"), "{claim}");
}
