//! The kernels do not rely on the importer.

use std::sync::Arc;

use verum::format::Bounds;
use verum::import::import;
use verum::kernel::{Rule, Verdict};
use verum::syntax::{RatStep, Refutation, Step, Term, TermId};

use crate::{CNF, LRAT, RAT, SYMBOLS, check_with_all_kernels};

/// Changes the replay of an imported certificate, which every kernel must then reject.
fn assert_tampering_is_rejected(problem: &str, proof: &str, mutate: impl Fn(&mut Refutation)) {
    let mut imported = import(problem.as_bytes(), proof.as_bytes(), Bounds::default()).unwrap();
    let store = &mut imported.store;
    let expect_lambda = |term: TermId| match store.term(term) {
        Term::Lam(domain, body) => (domain, body),
        other => panic!("{other:?}"),
    };
    let (model_type, inner) = expect_lambda(imported.certificate.term);
    let (assertions, body) = expect_lambda(inner);
    let Term::Replay(id) = store.term(body) else { panic!("no replay") };
    let mut replay = store.replay(id).clone();
    mutate(Arc::make_mut(&mut replay.refutation));
    let body = Term::Replay(store.add_replay(&replay));
    let inner = Term::Lam(assertions, store.add(body));
    let term = Term::Lam(model_type, store.add(inner));
    imported.certificate.term = store.add(term);
    for verdict in check_with_all_kernels(&mut imported) {
        let Verdict::Reject(rejection) = verdict else { panic!("{verdict:?}") };
        assert_eq!(rejection.rule, Some(Rule::SmtReplay), "{}", rejection.reason);
    }
}

#[test]
fn kernels_reject_a_tampered_replay() {
    assert_tampering_is_rejected(CNF, LRAT, |refutation| {
        refutation.steps[0] = Step::Derive { clause: [-1].into(), hints: [3].into() }
    });
    assert_tampering_is_rejected(CNF, LRAT, |refutation| {
        refutation.steps[1] = Step::Delete([7].into())
    });
    assert_tampering_is_rejected(CNF, LRAT, |refutation| refutation.steps.truncate(2));
    // An input clause that is stronger than the problem's.
    assert_tampering_is_rejected(CNF, LRAT, |refutation| refutation.inputs[0] = [2].into());
    // A lemma that is stronger than its proof, with steps that would follow from it.
    let problem = format!("{SYMBOLS}(assert (= a b)) (assert (not (= b a)))");
    let proof = "(assume h (= a b)) (assume k (not (= b a))) (step t (cl) :premises (h k))";
    assert_tampering_is_rejected(&problem, proof, |refutation| {
        let symmetry = refutation.inputs.last_mut().unwrap();
        *symmetry = symmetry[1..].into();
    });
}

#[test]
fn kernels_reject_a_tampered_rat_step() {
    let mutations: [fn(&mut RatStep); 6] = [
        |step| step.candidates = step.candidates[..1].into(),
        |step| step.candidates = step.candidates[1..].into(),
        |step| step.candidates.reverse(),
        |step| step.candidates[1].hints = step.candidates[1].hints[..2].into(),
        |step| step.candidates[1].hints = step.candidates[0].hints.clone(),
        |step| step.clause.reverse(),
    ];
    for mutate in mutations {
        assert_tampering_is_rejected(CNF, RAT, |refutation| match &mut refutation.steps[6] {
            Step::Rat(step) => mutate(step),
            other => panic!("{other:?}"),
        });
    }
    // Without its deletion, clause 10 is a candidate of the next step.
    let proof = format!("10 9 0 0\n10 d 10 0\n30 -9 0 0\n{RAT}");
    assert_tampering_is_rejected(CNF, &proof, |refutation| {
        assert_eq!(refutation.steps.remove(1), Step::Delete([10].into()));
    });
}
