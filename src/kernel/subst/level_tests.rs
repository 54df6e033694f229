//! Tests of the level algebra.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use super::checker::Checker;
use super::tests::{add_level_variable, with_problem};
use crate::kernel::Limits;
use crate::syntax::{Level, LevelId, Store};

fn is_leq(store: &mut Store, k: LevelId, l: LevelId) -> bool {
    with_problem(store, Limits::default(), |problem| Checker::new(problem).is_level_leq(k, l))
        .unwrap()
}

/// Variables and two numerals, then a level over earlier ones for each entry of `operations`.
/// Each comes with its values under all assignments from a set that is large enough to distinguish
/// them.
fn build_evaluated_levels(
    store: &mut Store,
    variable_count: u32,
    operations: &[(u8, usize, usize)],
) -> Vec<(LevelId, Vec<u64>)> {
    let row_count = 3usize.pow(variable_count);
    let column =
        |index: u32| (0..row_count).map(|row| [0, 1, 100][row / 3usize.pow(index) % 3]).collect();
    let mut levels: Vec<(LevelId, Vec<u64>)> = (0..variable_count)
        .map(|index| (add_level_variable(store, index as usize), column(index)))
        .collect();
    levels.extend([0, 2].map(|n| (store.add_level(Level::Concrete(n)), vec![n; row_count])));
    for &(kind, left, right) in operations {
        let ((k, ms), (l, ns)) = (&levels[left % levels.len()], &levels[right % levels.len()]);
        let (level, value): (_, fn(u64, u64) -> u64) = match kind {
            0 => (Level::Succ(*k), |m, _| m + 1),
            1 => (Level::Max(*k, *l), u64::max),
            _ => (Level::IMax(*k, *l), |m, n| if n == 0 { 0 } else { m.max(n) }),
        };
        let values = ms.iter().zip(ns).map(|(&m, &n)| value(m, n)).collect();
        levels.push((store.add_level(level), values));
    }
    levels
}

fn assert_levels_agree_with_evaluation(
    cases: u32,
    variable_count: u32,
    strategy: impl Strategy<Value = Vec<(u8, usize, usize)>>,
) {
    let config = ProptestConfig { cases, failure_persistence: None, ..Default::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let property = |operations: Vec<_>| {
        let mut store = Store::default();
        let levels = build_evaluated_levels(&mut store, variable_count, &operations);
        with_problem(&mut store, Limits::default(), |problem| {
            let mut checker = Checker::new(problem);
            for (k, ms) in &levels {
                for (l, ns) in &levels {
                    let expected = ms.iter().zip(ns).all(|(m, n)| m <= n);
                    prop_assert_eq!(checker.is_level_leq(*k, *l).unwrap(), expected);
                }
                let simplified = checker.instantiate_level(*k, &mut Default::default()).unwrap();
                prop_assert!(checker.is_level_equiv(*k, simplified).unwrap());
            }
            Ok(())
        })
    };
    runner.run(&strategy, property).unwrap();
}

#[test]
fn level_order_and_simplification_agree_with_evaluation() {
    let strategy = prop::collection::vec((0..4u8, 0..1000usize, 0..1000usize), 14);
    assert_levels_agree_with_evaluation(200, 3, strategy);
}

/// Six levels that each add an operand to the previous `max`, then `imax` with those as guards.
#[test]
fn level_order_agrees_with_evaluation_on_wide_guards() {
    let operations = (0..14usize).map(|index| match index {
        0..6 => (1..2u8, 0..8usize, 7 + index..8 + index),
        6..10 => (2..3, 0..8, 10..14),
        _ => (0..2, 10..1000, 10..1000),
    });
    assert_levels_agree_with_evaluation(60, 6, operations.collect::<Vec<_>>());
}

#[test]
fn level_arithmetic_does_not_overflow_u64() {
    let mut store = Store::default();
    let top = store.add_level(Level::Concrete(u64::MAX));
    let above = store.add_level(Level::Succ(top));
    let u = add_level_variable(&mut store, 0);
    let [low, high] = [top, above].map(|l| store.add_level(Level::Max(u, l)));
    assert!(is_leq(&mut store, low, high));
    assert!(!is_leq(&mut store, high, low));
}

#[test]
fn many_independent_imax_do_not_multiply_cases() {
    let mut store = Store::default();
    let variables: Vec<_> = (0..200).map(|number| add_level_variable(&mut store, number)).collect();
    let zero = store.add_level(Level::Concrete(0));
    let (mut guarded, mut plain) = (zero, zero);
    for pair in variables.chunks(2) {
        let parts = [Level::IMax(pair[0], pair[1]), Level::Max(pair[0], pair[1])];
        let [imax, max] = parts.map(|part| store.add_level(part));
        guarded = store.add_level(Level::Max(guarded, imax));
        plain = store.add_level(Level::Max(max, plain));
    }
    assert!(is_leq(&mut store, guarded, plain));
    assert!(!is_leq(&mut store, plain, guarded));
}

/// `imax u (max v…)`; the same with the `v` reversed; and two smaller levels. The first of those
/// lacks `u`, and the second has it only under a guard that lacks one `v`.
fn build_guarded_levels(store: &mut Store, width: usize) -> [LevelId; 4] {
    let variables: Vec<_> = (0..width).map(|number| add_level_variable(store, number)).collect();
    let reversed: Vec<_> = variables.iter().copied().rev().collect();
    let u = add_level_variable(store, width);
    let mut add_guarded = |left, parts: &[LevelId]| {
        let guard = parts.iter().copied().reduce(|k, l| store.add_level(Level::Max(k, l)));
        store.add_level(Level::IMax(left, guard.unwrap()))
    };
    let (level, same) = (add_guarded(u, &variables), add_guarded(u, &reversed));
    let (without_u, narrow) =
        (add_guarded(reversed[0], &reversed), add_guarded(u, &variables[1..]));
    [level, same, without_u, store.add_level(Level::Max(without_u, narrow))]
}

#[test]
fn a_wide_guard_is_not_split_into_cases() {
    let mut store = Store::default();
    let [level, _, without_u, narrow] = build_guarded_levels(&mut store, 8);
    assert!(!is_leq(&mut store, level, without_u));
    assert!(!is_leq(&mut store, level, narrow));
    let [level, same, _, narrow] = build_guarded_levels(&mut store, 2000);
    with_problem(&mut store, Limits { fuel: 1_000_000, ..Limits::default() }, |problem| {
        assert!(Checker::new(problem).is_level_equiv(level, same).unwrap());
        assert!(!Checker::new(problem).is_level_leq(level, narrow).unwrap());
    });
}

#[test]
fn deep_shared_levels_are_compared() {
    let mut store = Store::default();
    let u = add_level_variable(&mut store, 0);
    let (mut tower, mut shared) = (u, u);
    for _ in 0..10_000 {
        tower = store.add_level(Level::Succ(tower));
        let next = store.add_level(Level::Succ(shared));
        shared = store.add_level(Level::Max(shared, next));
    }
    assert!(is_leq(&mut store, shared, tower) && is_leq(&mut store, tower, shared));
}
