//! Shapes on which eager substitution is quadratic. Each must take linear fuel.

use super::cache_tests::{create_axiom, with_environment};
use super::checker::{Checker, Scope};
use super::infer::InferMode;
use super::tests::{add_level_variable, add_sort, compare_terms};
use crate::kernel::Limits;
use crate::syntax::{
    Constant, Constructor, Features, Hint, Inductive, Kind, Level, Store, Term, TermId,
};

const LINK_COUNT: u32 = 2000;

/// Asserts that the two terms that `build` returns are convertible. Building them and comparing
/// them may each take 200 steps for each link. `build` gets `A`, `x : A` and `f : A → A`.
fn assert_linear_fuel(build: impl FnOnce(&mut Checker, [TermId; 3]) -> (TermId, TermId)) {
    let limits = Limits { fuel: 200 * u64::from(LINK_COUNT), ..Limits::default() };
    assert!(compare_terms(limits, build).unwrap());
}

/// `g v₀ (g v₁ (… last))`, where `g : A → A → A` is new in Γ, and `get_value` gives each `v`.
fn build_sum(
    checker: &mut Checker,
    [ty, last, _]: [TermId; 3],
    get_value: impl Fn(&mut Checker, u32) -> TermId,
) -> TermId {
    let operator_type = checker.mk_arrows(&[ty, ty], ty);
    let operator = checker.with_scope(|this| this.push_local(operator_type).unwrap());
    (0..LINK_COUNT).rfold(last, |rest, index| {
        let value = get_value(checker, index);
        checker.mk_app(operator, &[value, rest])
    })
}

fn add_variable(checker: &mut Checker, index: u32) -> TermId {
    checker.add_term(Term::Var(index))
}

/// `(λ A. let A := f x; (λ A. … g #0 (g #1 …)) x) x`
#[test]
fn nested_redexes_and_lets_reduce_in_one_substitution() {
    assert_linear_fuel(|checker, variables @ [ty, x, f]| {
        let value = checker.mk_app(f, &[x]);
        let mut term = build_sum(checker, variables, add_variable);
        for _ in 0..LINK_COUNT / 2 {
            let body = checker.add_term(Term::Let { ty, value, body: term });
            let function = checker.add_term(Term::Lam(ty, body));
            term = checker.mk_app(function, &[x]);
        }
        let expected = build_sum(checker, variables, |_, index| [value, x][index as usize % 2]);
        (checker.whnf(term).unwrap(), expected)
    });
}

/// `h k k`, where `k` is `λ A. h k' k'`, and so on down to a body that uses every variable.
#[test]
fn a_continuation_that_occurs_twice_is_checked_once() {
    assert_linear_fuel(|checker, variables @ [ty, ..]| {
        let continuation_type = checker.mk_arrows(&[ty], ty);
        let head_type = checker.mk_arrows(&[continuation_type; 2], ty);
        let head = checker.push_local(head_type).unwrap();
        let mut term = build_sum(checker, variables, add_variable);
        for _ in 0..LINK_COUNT {
            let continuation = checker.add_term(Term::Lam(ty, term));
            term = checker.mk_app(head, &[continuation; 2]);
        }
        (checker.infer_type_core(term, InferMode::Check).unwrap(), ty)
    });
}

/// `let A := f x; λ A. (λ A A. let A := f #3; λ A. … refl #3) x`, whose type has the last value.
#[test]
fn lets_and_redexes_between_lambdas_traverse_their_type_once() {
    assert_linear_fuel(|checker, [ty, x, f]| {
        let previous = add_variable(checker, 3);
        let mut term = checker.add_term(Term::Refl(previous));
        for earlier in std::iter::repeat_n(previous, LINK_COUNT as usize - 1).chain([x]) {
            let function = (0..2).fold(term, |body, _| checker.add_term(Term::Lam(ty, body)));
            let redex = checker.mk_app(function, &[x]);
            let body = checker.add_term(Term::Lam(ty, redex));
            let value = checker.mk_app(f, &[earlier]);
            term = checker.add_term(Term::Let { ty, value, body });
        }
        let value = (0..LINK_COUNT).fold(x, |value, _| checker.mk_app(f, &[value]));
        let equation = checker.add_term(Term::Id { ty, lhs: value, rhs: value });
        let expected = checker.mk_arrows(&[ty; 2 * LINK_COUNT as usize], equation);
        (checker.infer_type_core(term, InferMode::Check).unwrap(), expected)
    });
}

/// The definitions `d1 := a`, `d2 := d1`, … are compared with the axioms `a` and `b`, in either order.
#[test]
fn a_chain_of_definitions_is_unfolded_once() {
    let mut store = Store::default();
    let (prop, no_levels) = (add_sort(&mut store, 0), store.add_levels(&[]));
    let mut constants = ["b", "a"].map(|path| create_axiom(&mut store, path, &[], prop)).to_vec();
    let mut terms: Vec<_> =
        constants.iter().map(|axiom| store.add(Term::Const(axiom.name, no_levels))).collect();
    for height in 1..=LINK_COUNT {
        let kind = Kind::Definition(terms[height as usize], Hint::Regular(height));
        let constant =
            Constant { kind, ..create_axiom(&mut store, &format!("d{height}"), &[], prop) };
        terms.push(store.add(Term::Const(constant.name, no_levels)));
        constants.push(constant);
    }
    let ascending = terms[2..].to_vec();
    for definitions in [ascending.iter().rev().copied().collect(), ascending] {
        with_environment(&mut store, constants.clone(), |checker| {
            checker.scope = Scope::from_position(constants.len());
            checker.problem.limits.fuel = 200 * u64::from(LINK_COUNT);
            for definition in definitions {
                assert!(checker.is_def_eq(definition, terms[1]).unwrap());
                assert!(!checker.is_def_eq(definition, terms[0]).unwrap());
            }
        });
    }
}

/// The constructor has the type `Π (T : Sort u). T → … → T → S.{u}`.
#[test]
fn projections_take_linear_fuel_and_are_cached_by_their_levels() {
    let mut store = Store::default();
    let variable = add_level_variable(&mut store, 0);
    let [structure, constructor, u] = ["S", "S.mk", "u0"].map(|path| store.add_path(path));
    let levels = store.add_levels(&[variable]);
    let result = store.add(Term::Const(structure, levels));
    let fields = (0..LINK_COUNT).rfold(result, |rest, index| {
        let domain = store.add(Term::Var(index));
        store.add(Term::Pi(domain, rest))
    });
    let (domain, sort) = (store.add(Term::Sort(variable)), add_sort(&mut store, 9));
    let inductive = Inductive {
        params: 0,
        indices: 0,
        all: [structure].into(),
        constructors: [constructor].into(),
        nested: 0,
        recursive: false,
        reflexive: false,
        features: Features::default(),
    };
    let declared =
        Constructor { inductive: structure, index: 0, params: 0, fields: LINK_COUNT + 1 };
    let constants = [
        (structure, sort, Kind::Inductive(inductive.into())),
        (constructor, store.add(Term::Pi(domain, fields)), Kind::Constructor(declared)),
    ]
    .map(|(name, ty, kind)| Constant { name, level_params: [u].into(), ty, kind });
    with_environment(&mut store, constants, |checker| {
        checker.scope = Scope::from_position(2);
        checker.problem.limits.fuel = 200 * u64::from(LINK_COUNT);
        for number in [1, 2] {
            let level = checker.add_level(Level::Concrete(number));
            let ty = checker.mk_const(structure, &[level]);
            let value = checker.push_local(ty).unwrap();
            let first = checker.add_term(Term::Proj { structure, field: 0, value });
            for field in 0..=LINK_COUNT {
                let projection = checker.add_term(Term::Proj { structure, field, value });
                let expected = if field == 0 { checker.add_term(Term::Sort(level)) } else { first };
                assert_eq!(
                    checker.infer_type_core(projection, InferMode::Check).unwrap(),
                    expected
                );
            }
        }
    });
}
