mod collection;
mod errors;
mod evaluation;
mod growth;
mod workers;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::checker::{NbeChecker, Scope};
use super::level::LevelSubst;
use super::program::CHUNK_LENGTH;
use super::table::TermTable;
use super::{ProofCheckerNbe, Tuning};
use crate::kernel::{Agenda, Kernel, Limit, Limits, Problem, Rule, Stop, Task};
use crate::syntax::{Constant, Environment, Hint, Kind, Level, LevelId, Store, Term, TermId};

fn with_checker<T>(store: &Store, limits: Limits, body: impl FnOnce(&mut NbeChecker) -> T) -> T {
    let problem = Problem { store, environment: &Environment::default(), limits, explain: true };
    body(&mut NbeChecker::new(problem, Default::default()))
}

fn check_claim(store: &Store, limits: Limits, term: TermId, ty: TermId) -> Result<(), Stop> {
    with_checker(store, limits, |checker| checker.run_task(|checker| checker.check_claim(term, ty)))
}

fn is_le(store: &Store, a: LevelId, b: LevelId) -> bool {
    with_checker(store, Limits::default(), |checker| {
        let [a, b] = [a, b].map(|level| checker.eval_level(level, LevelSubst::FREE).unwrap());
        checker.is_level_le(a, b).unwrap()
    })
}

fn add_level_variable(store: &mut Store, name: &str) -> LevelId {
    let name = store.add_path(name);
    store.add_level(Level::Var(name))
}

fn add_universe(store: &mut Store, number: u64) -> TermId {
    let level = store.add_level(Level::Concrete(number + 1));
    store.add(Term::Sort(level))
}

/// 0 and 1 decide every `imax`, and the last is above any offset that a case can reach.
const SAMPLE_VALUES: [u64; 4] = [0, 1, 2, 50];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn level_order_agrees_with_evaluation(
        steps in prop::collection::vec((0..4u8, 0..60usize, 0..60usize), 1..12),
    ) {
        let mut store = Store::default();
        // Each level, with its value under each of 64 assignments.
        let mut levels = vec![(store.add_level(Level::Concrete(0)), [0; 64])];
        for (axis, name) in ["u", "v", "w"].into_iter().enumerate() {
            let values = std::array::from_fn(|index| SAMPLE_VALUES[(index >> (2 * axis)) & 3]);
            levels.push((add_level_variable(&mut store, name), values));
        }
        for (constructor, a, b) in steps {
            let ((a, x), (b, y)) = (levels[a % levels.len()], levels[b % levels.len()]);
            let (level, evaluate): (_, fn(u64, u64) -> u64) = match constructor {
                0 => (Level::Succ(a), |x, _| x + 1),
                1 => (Level::Max(a, b), u64::max),
                _ => (Level::IMax(a, b), |x, y| if y == 0 { 0 } else { x.max(y) }),
            };
            levels.push((store.add_level(level), std::array::from_fn(|index| evaluate(x[index], y[index]))));
        }
        for (a, x) in &levels {
            for (b, y) in &levels {
                prop_assert_eq!(is_le(&store, *a, *b), x.iter().zip(y).all(|(x, y)| x <= y));
            }
        }
    }
}

#[test]
fn levels_are_exact_past_a_word() {
    let mut store = Store::default();
    let top = store.add_level(Level::Concrete(u64::MAX));
    let above = store.add_level(Level::Succ(top));
    assert!(is_le(&store, top, above));
    assert!(!is_le(&store, above, top));
}

#[test]
fn a_deep_shared_level_is_compared_once_for_each_node() {
    let mut store = Store::default();
    let (u, v) = (add_level_variable(&mut store, "u"), add_level_variable(&mut store, "v"));
    let [a, b] = [Level::Max(u, v), Level::Max(v, u)].map(|start| {
        (0..20_000).fold(store.add_level(start), |level, _| {
            let above = store.add_level(Level::Succ(level));
            let guarded = store.add_level(Level::IMax(level, v));
            store.add_level(Level::Max(above, guarded))
        })
    });
    let sum = (0..20_000).fold(u, |level, _| store.add_level(Level::Succ(level)));
    assert!(is_le(&store, sum, a));
    assert!(!is_le(&store, b, sum));
}

/// `λ (A : U0) (x₁ … xₙ : A). x₁`, and its type.
fn add_telescope(store: &mut Store, length: u32) -> (TermId, TermId) {
    let (mut term, mut ty) = (store.add(Term::Var(length - 1)), store.add(Term::Var(length)));
    for index in (0..length).rev() {
        let domain = store.add(Term::Var(index));
        (term, ty) = (store.add(Term::Lam(domain, term)), store.add(Term::Pi(domain, ty)));
    }
    let universe_0 = add_universe(store, 0);
    (store.add(Term::Lam(universe_0, term)), store.add(Term::Pi(universe_0, ty)))
}

#[test]
fn each_limit_gives_up_on_what_the_defaults_accept() {
    let mut store = Store::default();
    let (term, ty) = add_telescope(&mut store, 50_000);
    let default = Limits::default();
    assert!(check_claim(&store, default, term, ty).is_ok());
    for (limits, limit) in [
        (Limits { fuel: 10_000, ..default }, Limit::Fuel),
        (Limits { depth: 10_000, ..default }, Limit::Depth),
        (Limits { memory: 1 << 20, ..default }, Limit::Memory),
    ] {
        assert!(
            matches!(check_claim(&store, limits, term, ty), Err(Stop::GaveUp(reached)) if reached == limit)
        );
    }
}

#[test]
fn an_ill_typed_loop_reaches_the_tighter_of_fuel_and_memory() {
    let mut store = Store::default();
    let (universe_0, x0) = (add_universe(&mut store, 0), store.add(Term::Var(0)));
    // `(λ x. x x x) (λ x. x x x)` makes no new value, so only the stack of arguments grows.
    let twice = store.add(Term::App(x0, x0));
    let body = store.add(Term::App(twice, x0));
    let lambda = store.add(Term::Lam(universe_0, body));
    let omega = store.add(Term::App(lambda, lambda));
    for (memory, expected) in [(1 << 30, Limit::Fuel), (1 << 18, Limit::Memory)] {
        let limits = Limits { fuel: 1 << 20, memory, ..Limits::default() };
        let result = with_checker(&store, limits, |checker| {
            checker.run_task(|checker| {
                checker.eval_subject(omega).and_then(|subject| checker.whnf(subject.1)).map(drop)
            })
        });
        assert!(matches!(result, Err(Stop::GaveUp(limit)) if limit == expected), "{result:?}");
    }
}

#[test]
fn an_attempt_spends_the_fuel_of_its_task() {
    with_checker(&Store::default(), Limits { fuel: 1000, ..Limits::default() }, |checker| {
        let mut step_count = 0;
        let mut count_steps = |checker: &mut NbeChecker| loop {
            checker.consume_step()?;
            step_count += 1;
        };
        let mut stopped_count = 0;
        let result = checker.run_task::<()>(|checker| {
            loop {
                assert_eq!(checker.try_with_fuel::<()>(300, &mut count_steps)?, Err(Limit::Fuel));
                stopped_count += 1;
            }
        });
        assert!(matches!(result, Err(Stop::GaveUp(Limit::Fuel))));
        assert_eq!((stopped_count, step_count), (3, 1000));
    });
}

#[test]
fn a_term_of_exponential_size_takes_little_fuel() {
    let mut store = Store::default();
    let (universe_0, universe_1) = (add_universe(&mut store, 0), add_universe(&mut store, 1));
    let term = (0..500).fold(universe_0, |part, _| store.add(Term::Pi(part, part)));
    assert!(
        check_claim(&store, Limits { fuel: 10_000, ..Limits::default() }, term, universe_1).is_ok()
    );
}

#[test]
fn a_mismatch_counts_binders_from_the_outermost() {
    let mut store = Store::default();
    let universe_0 = add_universe(&mut store, 0);
    let [x0, x1] = [0, 1].map(|index| store.add(Term::Var(index)));
    // λ (A B : U0) (a : A). a, claimed to give a B.
    let (mut term, mut ty) = (store.add(Term::Lam(x1, x0)), store.add(Term::Pi(x1, x1)));
    for _ in 0..2 {
        (term, ty) = (store.add(Term::Lam(universe_0, term)), store.add(Term::Pi(universe_0, ty)));
    }
    let Err(Stop::Reject(rejection)) = check_claim(&store, Limits::default(), term, ty) else {
        panic!("the claim is false");
    };
    assert_eq!((rejection.rule, rejection.place), (Some(Rule::PiIntro), Some(x0)));
    let mismatch = rejection.mismatch.unwrap();
    assert_eq!(mismatch.store.term(mismatch.found), Term::Local(0));
    assert_eq!(mismatch.store.term(mismatch.expected), Term::Local(1));
}

#[test]
fn a_term_table_keeps_colliding_handles_apart() {
    let mut store = Store::default();
    let terms: Vec<_> = (0..9000).map(|index| store.add(Term::Var(index))).collect();
    let mut table = TermTable::new();
    // With the stride 256, every first probe of a small table is the same slot.
    for stride in [256, 1, 3, 256] {
        for (number, &term) in (0..).zip(&terms).step_by(stride) {
            table.insert(term, number);
        }
        for (number, &term) in (0..).zip(&terms) {
            assert_eq!(table.get(term), (number % stride as u32 == 0).then_some(number));
        }
        table.clear();
    }
}

/// Yields the declarations in `order`, whatever the verdicts on earlier ones.
struct FixedAgenda {
    order: &'static [usize],
    accepted: Vec<bool>,
}

impl Agenda for FixedAgenda {
    fn next(&mut self) -> Option<Task> {
        self.order.get(self.accepted.len()).copied().map(Task::Declaration)
    }

    fn finish(&mut self, result: Result<(), Stop>) {
        self.accepted.push(result.is_ok());
    }
}

/// Whether each is accepted, of `early : large := U0`, `large := U1`, `late : large := U0` and
/// `other : U2 := U1 → U0`, when they are checked in `order`.
fn check_in_order(order: &'static [usize]) -> Vec<bool> {
    let (mut store, mut environment) = (Store::default(), Environment::default());
    let [universe_0, universe_1, universe_2] =
        [0, 1, 2].map(|number| add_universe(&mut store, number));
    let (name, levels) = (store.add_path("large"), store.add_levels(&[]));
    let (alias, arrow) =
        (store.add(Term::Const(name, levels)), store.add(Term::Pi(universe_1, universe_0)));
    for (name, ty, value) in [
        ("early", alias, universe_0),
        ("large", universe_2, universe_1),
        ("late", alias, universe_0),
        ("other", universe_2, arrow),
    ] {
        let (name, kind) = (store.add_path(name), Kind::Definition(value, Hint::Abbrev));
        environment.declare([Constant { name, level_params: [].into(), ty, kind }]);
    }
    let (environment, limits) = (&environment, Limits::default());
    let mut agenda = FixedAgenda { order, accepted: Vec::new() };
    ProofCheckerNbe
        .check(Problem { store: &store, environment, limits, explain: false }, &mut agenda);
    agenda.accepted
}

#[test]
fn out_of_scope_constant_unfolds_in_a_later_scope() {
    assert_eq!(check_in_order(&[0, 1, 2]), [false, true, true]);
}

#[test]
fn a_narrower_scope_hides_a_constant() {
    assert_eq!(check_in_order(&[2, 0]), [true, false]);
}

#[test]
fn cleared_checker_recompiles_each_term() {
    let mut store = Store::default();
    let [u0, u1, u2, u3] = [0, 1, 2, 3].map(|number| add_universe(&mut store, number));
    with_checker(&store, Limits::default(), |checker| {
        assert!(checker.run_task(|checker| checker.check_claim(u0, u1)).is_ok());
        checker.clear_caches(0);
        // The code of these two takes the indices that the first two had.
        assert!(checker.run_task(|checker| checker.check_claim(u2, u3)).is_ok());
        assert!(matches!(
            checker.run_task(|checker| checker.check_claim(u0, u3)),
            Err(Stop::Reject(_))
        ));
    });
}
