//! Each test has fuel for work that is linear in its size, and far too little for the square.

use super::{
    LevelSubst, NbeChecker, Scope, add_level_variable, add_universe, check_claim, with_checker,
};
use crate::kernel::{Limits, Problem};
use crate::syntax::{
    Constant, Constructor, Environment, Inductive, Kind, Level, LevelId, Store, Term, TermId,
};

fn limit_fuel(fuel: u64) -> Limits {
    Limits { fuel, ..Limits::default() }
}

fn add_apps(store: &mut Store, function: TermId, arguments: &[TermId]) -> TermId {
    arguments.iter().fold(function, |function, &argument| store.add(Term::App(function, argument)))
}

/// Asserts that `λ (A : U0). fst (A, term)` checks, for which the type of `term` is inferred.
#[track_caller]
fn assert_infers(store: &mut Store, term: TermId, limits: Limits) {
    let (universe_0, x0) = (add_universe(store, 0), store.add(Term::Var(0)));
    let pair = store.add(Term::Pair(x0, term));
    let first = store.add(Term::Fst(pair));
    let (term, ty) =
        (store.add(Term::Lam(universe_0, first)), store.add(Term::Pi(universe_0, universe_0)));
    assert!(check_claim(store, limits, term, ty).is_ok());
}

#[test]
fn a_chain_of_dependent_redexes_takes_linear_fuel() {
    let mut store = Store::default();
    let universe_0 = add_universe(&mut store, 0);
    let [x0, x1] = [0, 1].map(|index| store.add(Term::Var(index)));
    // (λ (B : U0). … (λ (Z : U0). refl Z) (Y → Y) …) (A → A)
    let endofunction = store.add(Term::Pi(x0, x1));
    let chain = (0..5000).fold(store.add(Term::Refl(x0)), |body, _| {
        let lambda = store.add(Term::Lam(universe_0, body));
        store.add(Term::App(lambda, endofunction))
    });
    assert_infers(&mut store, chain, limit_fuel(200_000));
}

#[test]
fn a_chain_of_lets_and_dependent_redexes_takes_linear_fuel() {
    let mut store = Store::default();
    let universe_0 = add_universe(&mut store, 0);
    let [x0, x1] = [0, 1].map(|index| store.add(Term::Var(index)));
    // let B := A → A; (λ (C : U0). let D := C → C; … refl Z) (B → B)
    let endofunction = store.add(Term::Pi(x0, x1));
    let chain = (0..3000).fold(store.add(Term::Refl(x0)), |body, _| {
        let lambda = store.add(Term::Lam(universe_0, body));
        let body = store.add(Term::App(lambda, endofunction));
        store.add(Term::Let { ty: universe_0, value: endofunction, body })
    });
    assert_infers(&mut store, chain, limit_fuel(300_000));
}

/// `(λ (B : U0) (b : B). body) ty value`
fn add_redex(store: &mut Store, body: TermId, ty: TermId, value: TermId) -> TermId {
    let (universe_0, x0) = (add_universe(store, 0), store.add(Term::Var(0)));
    let inner = store.add(Term::Lam(x0, body));
    let lambda = store.add(Term::Lam(universe_0, inner));
    add_apps(store, lambda, &[ty, value])
}

/// `add_redex` at `A → A` and the identity, where `A` is the innermost variable.
fn add_first_redex(store: &mut Store, body: TermId) -> TermId {
    let [x0, x1] = [0, 1].map(|index| store.add(Term::Var(index)));
    let (endofunction, identity) = (store.add(Term::Pi(x0, x1)), store.add(Term::Lam(x0, x0)));
    add_redex(store, body, endofunction, identity)
}

#[test]
fn a_chain_of_redexes_with_two_arguments_takes_linear_fuel() {
    let mut store = Store::default();
    let [x0, x1, x2] = [0, 1, 2].map(|index| store.add(Term::Var(index)));
    // Each redex passes on `Σ B. B` and `(b, b)`.
    let (square, twice) = (store.add(Term::Sigma(x1, x2)), store.add(Term::Pair(x0, x0)));
    // The last body's type mentions the first variable, the second, or neither.
    for end in [x0, store.add(Term::Refl(x0)), x1] {
        let chain = (0..3000).fold(end, |body, _| add_redex(&mut store, body, square, twice));
        let chain = add_first_redex(&mut store, chain);
        assert_infers(&mut store, chain, limit_fuel(400_000));
    }
}

#[test]
fn a_shared_function_whose_body_is_a_redex_is_typed_once() {
    let mut store = Store::default();
    let universe_0 = add_universe(&mut store, 0);
    let [x0, x1] = [0, 1].map(|index| store.add(Term::Var(index)));
    // f' = λ (A : U0). (λ (B : U0) (b : B). f (f B)) (A → A) (λ a. a)
    let function = (0..200).fold(store.add(Term::Lam(universe_0, x0)), |function, _| {
        let once = store.add(Term::App(function, x1));
        let twice = store.add(Term::App(function, once));
        let body = add_first_redex(&mut store, twice);
        store.add(Term::Lam(universe_0, body))
    });
    let applied = store.add(Term::App(function, x0));
    assert_infers(&mut store, applied, limit_fuel(20_000));
}

const FIELD_COUNT: u32 = 4000;

/// A structure `S : sort`, whose fields all have one type.
struct WideStructure {
    store: Store,
    environment: Environment,
    ty: TermId,
    constructor_term: TermId,
}

impl WideStructure {
    fn new(mut store: Store, sort: TermId, field: TermId) -> WideStructure {
        let (name, mk, levels) = (store.add_path("S"), store.add_path("mk"), store.add_levels(&[]));
        let [ty, constructor_term] = [name, mk].map(|name| store.add(Term::Const(name, levels)));
        let inductive = Kind::Inductive(Box::new(Inductive {
            features: Default::default(),
            params: 0,
            indices: 0,
            all: [name].into(),
            constructors: [mk].into(),
            nested: 0,
            recursive: false,
            reflexive: false,
        }));
        let constructor = Constructor { inductive: name, index: 0, params: 0, fields: FIELD_COUNT };
        let fields = (0..FIELD_COUNT).fold(ty, |rest, _| store.add(Term::Pi(field, rest)));
        let mut environment = Environment::default();
        environment.declare(
            [(name, sort, inductive), (mk, fields, Kind::Constructor(constructor))]
                .map(|(name, ty, kind)| Constant { name, level_params: [].into(), ty, kind }),
        );
        WideStructure { store, environment, ty, constructor_term }
    }

    /// The constructor, applied to these fields of `value`.
    fn apply_constructor(&mut self, value: TermId, fields: impl Iterator<Item = u32>) -> TermId {
        let structure = self.store.add_path("S");
        let project = |field| self.store.add(Term::Proj { structure, field, value });
        let fields: Vec<_> = fields.map(project).collect();
        add_apps(&mut self.store, self.constructor_term, &fields)
    }

    fn is_accepted(&self, term: TermId, ty: TermId) -> bool {
        let WideStructure { store, environment, .. } = self;
        let problem = Problem { store, environment, limits: limit_fuel(200_000), explain: false };
        let mut checker = NbeChecker::new(problem, Default::default());
        checker.scope = Scope::from_position(2);
        checker.run_task(|checker| checker.check_claim(term, ty)).is_ok()
    }
}

#[test]
fn every_field_of_a_wide_structure_is_typed_in_linear_fuel() {
    for (of_proofs, backwards) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut store = Store::default();
        let (zero, x0) = (store.add_level(Level::Concrete(0)), store.add(Term::Var(0)));
        let (prop, universe_0) = (store.add(Term::Sort(zero)), add_universe(&mut store, 0));
        let falsum = store.add(Term::Pi(prop, x0));
        let (sort, field) = if of_proofs { (prop, falsum) } else { (universe_0, prop) };
        let mut wide = WideStructure::new(store, sort, field);
        let order =
            (0..FIELD_COUNT).map(|field| if backwards { FIELD_COUNT - 1 - field } else { field });
        let body = wide.apply_constructor(x0, order);
        let term = wide.store.add(Term::Lam(wide.ty, body));
        let ty = wide.store.add(Term::Pi(wide.ty, wide.ty));
        assert!(wide.is_accepted(term, ty), "of proofs: {of_proofs}, backwards: {backwards}");
    }
}

#[test]
fn every_field_of_a_wide_constructor_is_taken_in_linear_fuel() {
    let mut store = Store::default();
    let [universe_0, universe_1] = [0, 1].map(|number| add_universe(&mut store, number));
    let x0 = store.add(Term::Var(0));
    let mut wide = WideStructure::new(store, universe_1, universe_0);
    // λ (A : U0). refl (mk A … A), where the other endpoint is made of its projections.
    let built = add_apps(&mut wide.store, wide.constructor_term, &[x0; FIELD_COUNT as usize]);
    let expansion = wide.apply_constructor(built, 0..FIELD_COUNT);
    let refl = wide.store.add(Term::Refl(built));
    let path = wide.store.add(Term::Id { ty: wide.ty, lhs: built, rhs: expansion });
    let [term, ty] =
        [Term::Lam(universe_0, refl), Term::Pi(universe_0, path)].map(|t| wide.store.add(t));
    assert!(wide.is_accepted(term, ty));
}

/// Asserts that `build` makes equal levels of `w` and many variables, taken in either order.
#[track_caller]
fn assert_order_independent(build: fn(&mut Store, LevelId, Vec<LevelId>) -> LevelId) {
    let mut store = Store::default();
    let w = add_level_variable(&mut store, "w");
    let variables: Vec<_> =
        (0..3000).map(|n| add_level_variable(&mut store, &format!("u{n}"))).collect();
    let reversed = variables.iter().rev().copied().collect();
    let levels = [variables, reversed].map(|order| build(&mut store, w, order));
    with_checker(&store, limit_fuel(2_000_000), |checker| {
        let [a, b] = levels.map(|level| checker.eval_level(level, LevelSubst::FREE).unwrap());
        assert!(checker.is_level_eq(a, b).unwrap());
    });
}

#[test]
fn wide_guards_of_one_part_are_compared_in_linear_fuel() {
    assert_order_independent(|store, part, variables| {
        let guard = variables.into_iter().reduce(|a, b| store.add_level(Level::Max(a, b)));
        store.add_level(Level::IMax(part, guard.unwrap()))
    });
}

#[test]
fn many_parts_under_one_guard_are_compared_in_linear_fuel() {
    assert_order_independent(|store, guard, parts| {
        parts.into_iter().fold(guard, |rest, part| store.add_level(Level::IMax(part, rest)))
    });
}

#[test]
fn left_nested_guards_are_compared_in_linear_fuel() {
    let mut store = Store::default();
    let [v, w] = ["v", "w"].map(|name| add_level_variable(&mut store, name));
    let guards: Vec<_> =
        (0..3000).map(|n| add_level_variable(&mut store, &format!("u{n}"))).collect();
    let [vw, wv] = [Level::Max(v, w), Level::Max(w, v)].map(|level| store.add_level(level));
    let guarded = store.add_level(Level::IMax(v, w));
    let mut nest = |core, guards: &[LevelId], combine: fn(LevelId, LevelId) -> Level| {
        guards.iter().fold(core, |part, &guard| store.add_level(combine(part, guard)))
    };
    let (imax, max, few) = (Level::IMax, Level::Max, &guards[..3]);
    let cases = [
        (nest(vw, &guards, imax), nest(wv, &guards, imax), true),
        (nest(vw, &guards, imax), nest(wv, &guards, max), true),
        (nest(vw, few, imax), nest(v, few, imax), false),
        (nest(vw, few, imax), nest(v, few, max), false),
        (nest(v, few, imax), nest(v, &[few[0], w, few[2]], imax), false),
        // Only the complete test shows this one.
        (nest(guarded, &few[..1], imax), nest(guarded, &few[..1], max), true),
    ];
    with_checker(&store, limit_fuel(1_000_000), |checker| {
        for (index, (a, b, expected)) in cases.into_iter().enumerate() {
            let [a, b] = [a, b].map(|level| checker.eval_level(level, LevelSubst::FREE).unwrap());
            assert_eq!(checker.is_level_le(a, b).ok(), Some(expected), "case {index}");
        }
    });
}

#[test]
fn left_nested_guards_of_another_shape_are_compared_in_linear_fuel() {
    let mut store = Store::default();
    let [v, w] = ["v", "w"].map(|name| add_level_variable(&mut store, name));
    // `imax (… (imax core u₀) …) uₙ`, with `imax (max x u) u` for `imax x u` if `is_padded`.
    let mut nest = |core, is_padded: bool| {
        (0..1500).fold(core, |part, index| {
            let guard = add_level_variable(&mut store, &format!("u{index}"));
            let part = if is_padded { store.add_level(Level::Max(guard, part)) } else { part };
            store.add_level(Level::IMax(part, guard))
        })
    };
    let (plain, padded, other) = (nest(v, false), nest(v, true), nest(w, true));
    let cases = [(plain, padded, true), (padded, plain, true), (plain, other, false)];
    with_checker(&store, limit_fuel(3_000_000), |checker| {
        for (index, (a, b, expected)) in cases.into_iter().enumerate() {
            let [a, b] = [a, b].map(|level| checker.eval_level(level, LevelSubst::FREE).unwrap());
            assert_eq!(checker.is_level_le(a, b).ok(), Some(expected), "case {index}");
        }
    });
}
