//! Tests of the limits and the diagnostics. The battery tests the rules.

use super::Result;
use super::checker::Checker;
use super::context::LocalDecl;
use super::error::{Subject, TypeError};
use super::infer::InferMode;
use crate::kernel::{Limit, Limits, Problem, Rule, Stop, Task};
use crate::syntax::{Environment, Level, LevelId, Store, Term, TermId};

pub fn with_problem<T>(store: &mut Store, limits: Limits, body: impl FnOnce(Problem) -> T) -> T {
    store.freeze();
    body(Problem { store, environment: &Environment::default(), limits, explain: true })
}

fn check_claim(
    store: &mut Store,
    limits: Limits,
    term: TermId,
    claimed_type: TermId,
) -> Result<()> {
    let task = Task::Claim { term, claimed_type };
    with_problem(store, limits, |problem| Checker::new(problem).run_task(task))
}

pub fn add_level_variable(store: &mut Store, number: usize) -> LevelId {
    let name = store.add_path(&format!("u{number}"));
    store.add_level(Level::Var(name))
}

pub fn add_sort(store: &mut Store, level: u64) -> TermId {
    let level = store.add_level(Level::Concrete(level));
    store.add(Term::Sort(level))
}

/// `(λ Sort 1. #0) (… Prop)`, `depth` deep, and its type.
fn build_nested_identities(store: &mut Store, depth: usize) -> (TermId, TermId) {
    let (prop, ty, x) = (add_sort(store, 0), add_sort(store, 1), store.add(Term::Var(0)));
    let identity = store.add(Term::Lam(ty, x));
    ((0..depth).fold(prop, |term, _| store.add(Term::App(identity, term))), ty)
}

#[test]
fn each_limit_gives_up_and_none_rejects() {
    let mut store = Store::default();
    let (term, ty) = build_nested_identities(&mut store, 100_000);
    let defaults = Limits::default();
    assert!(check_claim(&mut store, defaults, term, ty).is_ok());
    for (limits, limit) in [
        (Limits { fuel: 1000, ..defaults }, Limit::Fuel),
        (Limits { depth: 1000, ..defaults }, Limit::Depth),
        (Limits { memory: 1 << 20, ..defaults }, Limit::Memory),
    ] {
        let result = check_claim(&mut store, limits, term, ty);
        assert!(matches!(result, Err(Stop::GaveUp(reached)) if reached == limit));
    }
}

/// Whether `a ≡ b` under `limits`, where `build` makes them over variables `x : A` and `f : A → A`.
pub fn compare_terms(
    limits: Limits,
    build: impl FnOnce(&mut Checker, [TermId; 3]) -> (TermId, TermId),
) -> Result<bool> {
    with_problem(&mut Store::default(), limits, |problem| {
        let mut checker = Checker::new(problem);
        let small = checker.mk_sort(Level::Concrete(1));
        let ty = checker.push_local(small)?;
        let function = checker.mk_arrows(&[ty], ty);
        let variables = [ty, checker.push_local(ty)?, checker.push_local(function)?];
        let (a, b) = build(&mut checker, variables);
        checker.budget.reset_fuel();
        checker.is_def_eq(a, b)
    })
}

/// `f (f (… x))`, 100,000 long, against the same over a redex that gives `x` or `f x`.
fn compare_chains(limits: Limits, equal: bool) -> Result<bool> {
    compare_terms(limits, |checker, [ty, x, f]| {
        let variable = checker.add_term(Term::Var(0));
        let identity = checker.add_term(Term::Lam(ty, variable));
        let redex = checker.mk_app(if equal { identity } else { f }, &[x]);
        let mut chain = |end| (0..100_000).fold(end, |rest, _| checker.mk_app(f, &[rest]));
        (chain(x), chain(redex))
    })
}

#[test]
fn a_chain_of_last_arguments_takes_fuel_and_memory_but_no_depth() {
    let shallow = Limits { depth: 20, ..Limits::default() };
    assert!(compare_chains(shallow, true).unwrap());
    let fuel = compare_chains(Limits { fuel: 100_000, ..shallow }, true);
    assert!(matches!(fuel, Err(Stop::GaveUp(Limit::Fuel))));
    // The terms alone are estimated at 4.8 MB, and nothing is cached on the way down.
    let memory = compare_chains(Limits { memory: 6 << 20, ..shallow }, false);
    assert!(matches!(memory, Err(Stop::GaveUp(Limit::Memory))));
    assert!(!compare_chains(shallow, false).unwrap());
}

#[test]
fn eta_over_many_binders_takes_linear_fuel() {
    let result =
        compare_terms(Limits { fuel: 100_000, ..Limits::default() }, |checker, [ty, ..]| {
            let function = checker.mk_arrows(&[ty; 2000], ty);
            let f = checker.push_local(function).unwrap();
            let variables: Vec<_> = (0..2000).map(|_| checker.push_local(ty).unwrap()).collect();
            let body = checker.mk_app(f, &variables);
            (f, checker.abstract_locals(Term::Lam, &variables, body).unwrap())
        });
    assert!(result.unwrap());
}

/// Each `let` variable names the one before, and each is compared with the first.
#[test]
fn a_chain_of_let_variables_is_followed_once() {
    let result =
        compare_terms(Limits { fuel: 100_000, ..Limits::default() }, |checker, [ty, x, _]| {
            let (mut last, mut aliases, mut plain) = (x, x, x);
            for _ in 0..2000 {
                last = checker.push_local_decl(LocalDecl { ty, value: Some(last) }).unwrap();
                aliases = checker.add_term(Term::Pair(last, aliases));
                plain = checker.add_term(Term::Pair(x, plain));
            }
            (aliases, plain)
        });
    assert!(result.unwrap());
}

/// `(λ A. … (λ A. refl #0) (f #0) …) (f x)`, whose type grows with each redex.
#[test]
fn nested_redexes_take_linear_fuel() {
    let result =
        compare_terms(Limits { fuel: 200_000, ..Limits::default() }, |checker, [ty, x, f]| {
            let variable = checker.add_term(Term::Var(0));
            let (mut term, mut value) = (checker.add_term(Term::Refl(variable)), x);
            for arg in std::iter::repeat_n(variable, 1999).chain([x]) {
                let (function, arg) =
                    (checker.add_term(Term::Lam(ty, term)), checker.mk_app(f, &[arg]));
                (term, value) = (checker.mk_app(function, &[arg]), checker.mk_app(f, &[value]));
            }
            let expected = checker.add_term(Term::Id { ty, lhs: value, rhs: value });
            (checker.infer_type_core(term, InferMode::Check).unwrap(), expected)
        });
    assert!(result.unwrap());
}

/// `let A := f x; λ (Id A #0 #0). let A := f #1; …`, whose type has each value under its own depth.
#[test]
fn lets_between_dependent_binders_take_no_cubic_fuel() {
    let result =
        compare_terms(Limits { fuel: 2_000_000, ..Limits::default() }, |checker, [ty, x, f]| {
            let [near, far] = [0, 1].map(|index| checker.add_term(Term::Var(index)));
            let (domain, mut term) = (checker.add_term(Term::Id { ty, lhs: near, rhs: near }), x);
            for earlier in std::iter::repeat_n(far, 399).chain([x]) {
                let (value, body) =
                    (checker.mk_app(f, &[earlier]), checker.add_term(Term::Lam(domain, term)));
                term = checker.add_term(Term::Let { ty, value, body });
            }
            let function = checker.infer_type_core(term, InferMode::Check).unwrap();
            let Term::Pi(first, _) = checker.get_term(function) else {
                panic!("a λ has a Π type")
            };
            let value = checker.mk_app(f, &[x]);
            (first, checker.add_term(Term::Id { ty, lhs: value, rhs: value }))
        });
    assert!(result.unwrap());
}

/// The memory limit is so low that scratch handles and locals are reallocated between tasks.
#[test]
fn nothing_cached_outlives_the_scratch_terms() {
    let mut store = Store::default();
    let x = store.add(Term::Var(0));
    let mut claims = Vec::new();
    for level in 0..300 {
        let [small, large] = [level, level + 1].map(|level| add_sort(&mut store, level));
        let identity = store.add(Term::Lam(large, x));
        let (term, refl) = (store.add(Term::App(identity, small)), store.add(Term::Refl(small)));
        claims.extend([(term, large, true), (term, small, false), (refl, large, false)]);
    }
    with_problem(&mut store, Limits { memory: 1 << 15, ..Limits::default() }, |problem| {
        let mut checker = Checker::new(problem);
        for &(term, claimed_type, holds) in claims.iter().chain(claims.iter().rev()) {
            let result = checker.run_task(Task::Claim { term, claimed_type });
            assert!(if holds { result.is_ok() } else { matches!(result, Err(Stop::Reject(_))) });
        }
    });
}

/// Each level holds the one below under two different binders, and the bottom is a far variable.
#[test]
fn a_shared_open_term_is_not_checked_once_for_each_path() {
    let mut store = Store::default();
    let [prop, ty] = [0, 1].map(|level| add_sort(&mut store, level));
    let mut body = store.add(Term::Var(100));
    for _ in 0..100 {
        let [left, right] = [prop, ty].map(|domain| store.add(Term::Lam(domain, body)));
        body = store.add(Term::Pair(left, right));
    }
    let constant = store.add(Term::Pair(prop, body));
    let constant = store.add(Term::Fst(constant));
    let (term, claimed) = (store.add(Term::Lam(prop, constant)), store.add(Term::Pi(prop, ty)));
    let limits = Limits { fuel: 1_000_000, ..Limits::default() };
    assert!(check_claim(&mut store, limits, term, claimed).is_ok());
}

/// With `S` for `Π Prop. #1`, the term is `λ Prop. (S, λ #0. S)`. The second `S` is checked in its
/// closed form, and there its `#1` is a proof.
#[test]
fn a_rejection_is_located_in_the_source_term() {
    let mut store = Store::default();
    let (prop, x, y) = (add_sort(&mut store, 0), store.add(Term::Var(0)), store.add(Term::Var(1)));
    let shared = store.add(Term::Pi(prop, y));
    let ill_typed = store.add(Term::Lam(x, shared));
    let body = store.add(Term::Pair(shared, ill_typed));
    let term = store.add(Term::Lam(prop, body));
    let Err(Stop::Reject(rejection)) = check_claim(&mut store, Limits::default(), term, prop)
    else {
        panic!("a proof was accepted as a type");
    };
    assert_eq!((rejection.rule, rejection.place), (Some(Rule::PiForm), Some(y)));
    assert_eq!(rejection.reason, TypeError::NotAType(Subject::PiCodomain).to_string());
}

#[test]
fn a_rejection_names_the_argument_that_failed() {
    let mut store = Store::default();
    let [prop, ty] = [0, 1].map(|level| add_sort(&mut store, level));
    let function = (0..2).fold(prop, |body, _| store.add(Term::Lam(ty, body)));
    for (args, error) in [
        (&[prop, ty][..], TypeError::TypeMismatch(Subject::Argument(2))),
        (&[prop, prop, prop], TypeError::FunctionExpected { argument: 3 }),
    ] {
        let term = args.iter().fold(function, |function, &arg| store.add(Term::App(function, arg)));
        let Err(Stop::Reject(rejection)) =
            check_claim(&mut store.clone(), Limits::default(), term, ty)
        else {
            panic!("expected a rejection with: {error}");
        };
        assert_eq!((rejection.rule, &*rejection.reason), (Some(Rule::App), &*error.to_string()));
    }
}

/// The type `Π (p : Prop). Prop` is inferred for `λ (p : Prop). p`, and is not in the input.
#[test]
fn a_mismatch_keeps_the_binder_names_of_the_input() {
    let mut store = Store::default();
    let (prop, variable, name) =
        (add_sort(&mut store, 0), store.add(Term::Var(0)), store.add_path("p"));
    let term = store.add_named(Term::Lam(prop, variable), name);
    let Err(Stop::Reject(rejection)) = check_claim(&mut store, Limits::default(), term, prop)
    else {
        panic!("a function was accepted as a proposition");
    };
    let mismatch = rejection.mismatch.unwrap();
    assert_eq!(mismatch.store.term(mismatch.found), Term::Pi(prop, prop));
    assert_eq!(mismatch.store.binder_name(mismatch.found), Some(name));
}
