//! Cases that get a wrong result if the key of a cache is incomplete.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use super::checker::{Checker, POSITION_SLOTS};
use super::error::Subject;
use super::infer::InferMode;
use super::instantiate::Substitution;
use super::tests::{add_level_variable, add_sort, with_problem};
use crate::kernel::{Limits, Problem, Rule, Stop, Task};
use crate::syntax::{Constant, Environment, Kind, Level, NameId, Store, Term, TermId};

/// `term[values]` under `depth` binders, without any memo table.
fn substitute_naively(store: &mut Store, term: TermId, depth: u32, values: &[TermId]) -> TermId {
    match store.term(term) {
        Term::Var(index) if index >= depth => values[values.len() - 1 - (index - depth) as usize],
        node => {
            let node = node.map(|child, n| substitute_naively(store, child, depth + n, values));
            store.add(node)
        }
    }
}

/// Three variables, then a term over earlier ones for each entry of `operations`.
fn build_open_terms(store: &mut Store, operations: &[(u8, usize, usize)]) -> Vec<TermId> {
    let mut terms: Vec<_> = (0..3).map(|index| store.add(Term::Var(index))).collect();
    for &(kind, left, right) in operations {
        let (a, b) = (terms[left % terms.len()], terms[right % terms.len()]);
        let nodes = [Term::App(a, b), Term::Lam(a, b), Term::Let { ty: a, value: a, body: b }];
        terms.push(store.add(nodes[usize::from(kind)]));
    }
    terms
}

/// The substitutions share one checker, and differ in their lengths, in single values, and in the
/// context of their open values. The table is small at first, so its keys collide.
#[test]
fn substitution_agrees_with_an_unmemoised_model() {
    let config = ProptestConfig { cases: 30, failure_persistence: None, ..Default::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let operations = prop::collection::vec((0..3u8, 0..100usize, 0..100usize), 10);
    let call = (0..13usize, 0..2usize, prop::collection::vec(0..3usize, 3..6));
    type Call = (usize, usize, Vec<usize>);
    let property = |(operations, calls): (Vec<_>, Vec<Call>)| {
        let mut store = Store::default();
        let terms = build_open_terms(&mut store, &operations);
        let sorts = [0, 1].map(|level| add_sort(&mut store, level));
        with_problem(&mut store, Limits::default(), |problem| {
            let mut checker = Checker::new(problem);
            for (term_index, sort_index, choices) in calls {
                checker.with_scope(|this| {
                    let local = this.push_local(sorts[sort_index]).unwrap();
                    let (mut values, mut closed_values) = (Substitution::default(), Vec::new());
                    for choice in choices {
                        values.push([sorts[0], sorts[1], terms[0]][choice]);
                        closed_values.push([sorts[0], sorts[1], local][choice]);
                    }
                    let term = terms[term_index];
                    let found = this.instantiate(term, &mut values).unwrap();
                    prop_assert_eq!(
                        found,
                        substitute_naively(&mut this.store, term, 0, &closed_values)
                    );
                    Ok(())
                })?;
            }
            Ok(())
        })
    };
    runner.run(&(operations, prop::collection::vec(call, 200)), property).unwrap();
}

/// The term is `λ Prop. #1`, in contexts that differ only in the type of that variable.
#[test]
fn an_open_term_is_cached_only_for_its_context() {
    let mut store = Store::default();
    let (prop, ty) = (add_sort(&mut store, 0), add_sort(&mut store, 1));
    let variable = store.add(Term::Var(1));
    let term = store.add(Term::Lam(prop, variable));
    let first_type = store.add(Term::Pi(prop, prop));
    with_problem(&mut store, Limits::default(), |problem| {
        let mut checker = Checker::new(problem);
        for domain in [prop, ty, prop, ty] {
            checker.with_scope(|this| {
                this.push_local(domain).unwrap();
                let found = this.infer_type_core(term, InferMode::Check).unwrap();
                assert_eq!(this.get_term(found), Term::Pi(prop, domain));
                let result = this.check_term(term, first_type, Subject::LambdaBody);
                assert_eq!(result.is_ok(), domain == prop);
            });
        }
    });
}

/// The terms are `fst (snd #0)` in two contexts, and `fst (snd (#0 Prop))`, which is ill typed.
#[test]
fn a_deferred_pair_type_is_cached_only_for_its_context_and_mode() {
    let mut store = Store::default();
    let (prop, ty) = (add_sort(&mut store, 0), add_sort(&mut store, 1));
    let variable = store.add(Term::Var(0));
    let ill_typed = store.add(Term::App(variable, prop));
    let [term, ill_typed] = [variable, ill_typed].map(|tuple| {
        let pair = store.add(Term::Snd(tuple));
        store.add(Term::Fst(pair))
    });
    let tuple_types = [prop, ty].map(|component| {
        let rest = store.add(Term::Sigma(component, prop));
        store.add(Term::Sigma(prop, rest))
    });
    let function_type = store.add(Term::Pi(prop, tuple_types[0]));
    with_problem(&mut store, Limits::default(), |problem| {
        let mut checker = Checker::new(problem);
        for (tuple_type, expected) in tuple_types.into_iter().zip([prop, ty]) {
            checker.with_scope(|this| {
                this.push_local(tuple_type).unwrap();
                assert_eq!(this.infer_type_core(term, InferMode::Check).unwrap(), expected);
            });
        }
        checker.push_local(function_type).unwrap();
        assert_eq!(checker.infer_type(ill_typed).unwrap(), prop);
        let result = checker.infer_type_core(ill_typed, InferMode::Check);
        assert!(
            matches!(result, Err(Stop::Reject(rejection)) if rejection.rule == Some(Rule::App))
        );
    });
}

pub fn create_axiom(
    store: &mut Store,
    path: &str,
    level_params: &[NameId],
    ty: TermId,
) -> Constant {
    Constant {
        name: store.add_path(path),
        level_params: level_params.into(),
        ty,
        kind: Kind::Axiom,
    }
}

pub fn with_environment<T>(
    store: &mut Store,
    constants: impl IntoIterator<Item = Constant>,
    body: impl FnOnce(&mut Checker) -> T,
) -> T {
    let environment = &mut Environment::default();
    constants.into_iter().for_each(|constant| environment.declare([constant]));
    store.freeze();
    body(&mut Checker::new(Problem {
        store,
        environment,
        limits: Limits::default(),
        explain: false,
    }))
}

#[test]
fn names_that_share_a_cache_slot_keep_their_constants() {
    let mut store = Store::default();
    let prop = add_sort(&mut store, 0);
    let axioms: Vec<_> = (0..2 * POSITION_SLOTS)
        .map(|number| create_axiom(&mut store, &format!("a{number}"), &[], prop))
        .collect();
    with_environment(&mut store, axioms.clone(), |checker| {
        checker.scope.visible = axioms.len();
        for axiom in axioms.iter().chain(&axioms) {
            assert_eq!(checker.get_constant(axiom.name), Some(axiom));
        }
    });
}

/// Each axiom has the type `Sort u0 → Sort u1`.
#[test]
fn a_level_scope_is_cached_only_for_its_parameters_and_on_success() {
    let mut store = Store::default();
    let levels = [0, 1].map(|number| add_level_variable(&mut store, number));
    let [u, v] = levels.map(|level| match store.level(level) {
        Level::Var(name) => name,
        other => panic!("expected a variable, found {other:?}"),
    });
    let [domain, codomain] = levels.map(|level| store.add(Term::Sort(level)));
    let ty = store.add(Term::Pi(domain, codomain));
    let cases = [("a", &[u, v][..]), ("b", &[v]), ("c", &[v]), ("d", &[v, u]), ("e", &[u])];
    let axioms = cases.map(|(path, params)| create_axiom(&mut store, path, params, ty));
    with_environment(&mut store, axioms, |checker| {
        for (index, (path, params)) in cases.into_iter().enumerate() {
            let rule = match checker.run_task(Task::Declaration(index)) {
                Err(Stop::Reject(rejection)) => rejection.rule,
                result => result.map(|()| None).unwrap(),
            };
            assert_eq!(rule, (params.len() < 2).then_some(Rule::Declaration), "{path}");
        }
    });
}
