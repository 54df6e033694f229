//! Long computations in little memory, and values that must survive a collection.

use super::workers::DECLARATIONS;
use super::{CHUNK_LENGTH, Limit, Limits, NbeChecker, Problem, Rule, Scope, Stop, Store};
use crate::format::notation::{parse_declarations, parse_term};

/// `count n a` is `a + 3n`, by a loop that evaluates its accumulator at each step.
const LOOPS: &str = "
def strict : Nat → (Nat → Nat) → Nat := λ (a : Nat) (k : Nat → Nat).
  Nat.rec.{1} (λ (_ : Nat). Nat) (k 0) (λ (n _ : Nat). k (Nat.succ n)) a
def count : Nat → Nat → Nat := fold (Nat → Nat) (λ (a : Nat). a)
  (λ (_ : Nat) (r : Nat → Nat) (a : Nat). strict (Nat.add a 3) r)
def delay : Nat → (Nat → Nat) → Nat → Nat := λ (n : Nat) (k : Nat → Nat). k with hint 1
def count_unfolding : Nat → Nat → Nat := fold (Nat → Nat) (λ (a : Nat). a)
  (λ (n : Nat) (r : Nat → Nat) (a : Nat). Nat.rec.{1} (λ (_ : Nat). Nat) 0
    (λ (m _ : Nat). delay n r (Nat.succ m)) (Nat.add a 3)) with hint 2
axiom wrap : Nat → Nat
";

/// The result of checking `refl expected : Id Nat term expected` under a variable `x`, and the
/// number of collections. Without `interval_bytes`, there is none.
fn check_equation(
    [term, expected]: [&str; 2],
    memory: u64,
    interval_bytes: Option<usize>,
) -> (Result<(), Stop>, u64) {
    let mut store = Store::default();
    let environment = &parse_declarations(&mut store, &format!("{DECLARATIONS}{LOOPS}")).unwrap();
    let [proof, claim] = [
        format!("λ (x : Nat). refl ({expected})"),
        format!("Π (x : Nat). Id Nat ({term}) ({expected})"),
    ]
    .map(|text| parse_term(&mut store, &text, []).unwrap());
    let limits = Limits { memory, fuel: 1 << 25, ..Limits::default() };
    let problem = Problem { store: &store, environment, limits, explain: false };
    let mut checker = NbeChecker::new(problem, Default::default());
    checker.scope = Scope::from_position(environment.constants().len());
    let task = |checker: &mut NbeChecker| checker.check_claim(proof, claim);
    let result = match interval_bytes {
        Some(interval_bytes) => {
            checker.tuning.collection_interval_bytes = interval_bytes;
            checker.run_collected_task(task)
        }
        None => checker.run_task(task),
    };
    assert!(checker.stack.len() == CHUNK_LENGTH && checker.suspension.states.is_empty(), "{term}");
    (result, checker.schedule.collection_count)
}

#[track_caller]
fn assert_needs_collector(term: &str, expected: &str) {
    let check = |interval_bytes| check_equation([term, expected], 1 << 19, interval_bytes).0;
    assert!(matches!(check(None), Err(Stop::GaveUp(Limit::Memory))), "{term}");
    let result = check(Some(1 << 17));
    assert!(result.is_ok(), "{term}: {result:?}");
}

#[test]
fn a_loop_runs_in_constant_memory() {
    assert_needs_collector("count 4000 0", "12000");
    assert_needs_collector("count_unfolding 4000 0", "12000");
}

#[test]
fn a_loop_on_large_numbers_runs_in_constant_memory() {
    let large = |last_digits: u32| format!("1{}{last_digits:04}", "0".repeat(3000));
    assert_needs_collector(&format!("count 500 {}", large(0)), &large(1500));
}

#[test]
fn a_loop_under_an_attempt_runs_in_constant_memory() {
    assert_needs_collector("(λ (_ : Nat). count_unfolding 4000) x 0", "12000");
    assert_needs_collector("Nat.add (count 4000 0) (fold Nat 0 (λ (_ _ : Nat). x) 0)", "12000");
}

#[test]
fn a_comparison_by_unfolding_runs_in_constant_memory() {
    assert_needs_collector("delay 0 (count_unfolding 4000) 0", "count_unfolding 1 11997");
}

#[test]
fn a_recursion_does_not_keep_the_garbage_of_its_outer_calls() {
    let step = "λ (n r : Nat). Nat.add r (count 100 (Nat.mul n 1000))";
    assert_needs_collector(&format!("fold Nat 0 ({step}) 40"), "792000");
}

#[test]
fn a_collection_after_each_step_preserves_results() {
    let large = "100000000000000000000000000";
    let binders = (0..100).map(|index| format!("x{index}")).collect::<Vec<_>>().join(" ");
    let sum = (0..100).fold("0".to_owned(), |sum, index| format!("Nat.add x{index} ({sum})"));
    let arguments = (0..100).map(|index| format!("(count 0 {})", index % 2)).collect::<String>();
    // Its closures have too many variables to list, so they capture a chain.
    let wide =
        format!("(λ ({binders} : Nat). strict (count 2 0) (λ (_ : Nat). {sum})) {arguments}");
    for (term, right, wrong) in [
        ("count 5 1", "16", "15"),
        ("count_unfolding 5 1", "count 4 4", "count 4 5"),
        ("wrap (Nat.add x (count 2 0))", "wrap (Nat.add x 6)", "wrap (Nat.add x 5)"),
        (&format!("Nat.sub (count 3 {large}) (count 1 {large})"), "6", "0"),
        (&wide, "50", "51"),
    ] {
        let check = |expected| check_equation([term, expected], 1 << 30, Some(0));
        let (result, collection_count) = check(right);
        assert!(result.is_ok() && collection_count >= 10, "{term}: {result:?}, {collection_count}");
        let (Err(Stop::Reject(rejection)), _) = check(wrong) else { panic!("{term} is {wrong}") };
        assert_eq!(rejection.rule, Some(Rule::Refl));
    }
}
