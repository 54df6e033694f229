//! Random RAT steps, against a truth table.

use std::cell::Cell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;
use verum::import::ErrorKind::MissingEmptyClause;

use crate::properties::create_config;
use crate::run_import;

/// A problem has all variables but the last.
const VARIABLE_COUNT: i32 = 5;

type Clause = Vec<i32>;

#[derive(Clone, Debug)]
enum Action {
    Delete(Index),
    /// Adds `clause` with hints for `pivot`, or for all of its candidates but the `omitted` one.
    Add {
        clause: Clause,
        pivot: Index,
        omitted: Option<Index>,
    },
}

fn generate_clause(variable_count: i32, min_length: usize) -> impl Strategy<Value = Clause> {
    let variables = prop::sample::subsequence(Vec::from_iter(1..=variable_count), min_length..4);
    (variables.prop_shuffle(), any::<[bool; 3]>()).prop_map(|(variables, signs)| {
        let apply_sign =
            |(variable, is_positive): (i32, _)| if is_positive { variable } else { -variable };
        variables.into_iter().zip(signs).map(apply_sign).collect()
    })
}

fn generate_action() -> impl Strategy<Value = Action> {
    let addition = (generate_clause(VARIABLE_COUNT, 1), any::<Index>(), any::<Option<Index>>());
    prop_oneof![
        1 => any::<Index>().prop_map(Action::Delete),
        6 => addition.prop_map(|(clause, pivot, omitted)| Action::Add { clause, pivot, omitted }),
    ]
}

fn format_list(numbers: &[i32]) -> String {
    numbers.iter().map(|number| format!("{number} ")).collect::<String>() + "0"
}

/// The clause over the first `length` variables that only the assignment `bits` falsifies.
fn create_blocking_clause(bits: i32, length: i32) -> Clause {
    (1..=length).map(|index| if bits >> (index - 1) & 1 == 1 { -index } else { index }).collect()
}

/// A proof under construction, and its clauses that are not deleted.
struct Proof {
    text: String,
    clauses: BTreeMap<i32, Clause>,
    next_id: i32,
    has_rat_step: bool,
}

impl Proof {
    fn is_satisfiable(&self) -> bool {
        (0..1 << VARIABLE_COUNT).any(|bits| {
            let false_literals = create_blocking_clause(bits, VARIABLE_COUNT);
            let is_true = |literal| !false_literals.contains(literal);
            self.clauses.values().all(|clause| clause.iter().any(is_true))
        })
    }

    /// Appends unit clauses to `hints` up to a fixed point. Returns whether there is a conflict.
    fn propagate_units(&self, false_literals: &mut Clause, hints: &mut Vec<i32>) -> bool {
        if false_literals.iter().any(|literal| false_literals.contains(&-literal)) {
            return true;
        }
        for (&id, clause) in &self.clauses {
            let mut remaining = clause.clone();
            remaining.retain(|literal| !false_literals.contains(literal));
            match remaining[..] {
                [] => {}
                [unit] if !false_literals.contains(&-unit) => false_literals.push(-unit),
                _ => continue,
            }
            hints.push(id);
            return remaining.is_empty() || self.propagate_units(false_literals, hints);
        }
        false
    }

    /// Returns the hints that unit propagation finds, and whether they are known to suffice.
    fn find_hints(&self, clause: &[i32], pivot: i32, omitted: Option<Index>) -> (Vec<i32>, bool) {
        let (mut false_literals, mut hints) = (clause.to_vec(), Vec::new());
        if self.propagate_units(&mut false_literals, &mut hints) {
            return (hints, true);
        }
        let mut candidates: Vec<_> =
            self.clauses.iter().rev().filter(|(_, other)| other.contains(&-pivot)).collect();
        let mut is_valid = !clause.is_empty();
        if let Some(index) = omitted.filter(|_| !candidates.is_empty()) {
            candidates.remove(index.index(candidates.len()));
            is_valid = false;
        }
        for (id, candidate) in candidates {
            let others = candidate.iter().filter(|&&literal| literal != -pivot);
            let mut resolvent = false_literals.iter().chain(others).copied().collect();
            hints.push(-id);
            is_valid &= self.propagate_units(&mut resolvent, &mut hints);
        }
        (hints, is_valid)
    }

    fn format_addition(&self, clause: &[i32], hints: &[i32]) -> String {
        format!("{} {} {}\n", self.next_id, format_list(clause), format_list(hints))
    }

    fn add_clause(&mut self, clause: Clause, hints: &[i32]) {
        self.text += &self.format_addition(&clause, hints);
        self.clauses.insert(self.next_id, clause);
        self.next_id += 1;
    }

    /// Applies `action` if the importer accepts it, which it must if the step is valid.
    fn apply_action(&mut self, problem: &str, action: Action) {
        match action {
            Action::Delete(_) if self.clauses.is_empty() => {}
            Action::Delete(index) => {
                let id = *self.clauses.keys().nth(index.index(self.clauses.len())).unwrap();
                self.clauses.remove(&id);
                self.text += &format!("{id} d {id} 0\n");
            }
            Action::Add { clause, pivot, omitted } => {
                let (hints, is_valid) = self.find_hints(&clause, *pivot.get(&clause), omitted);
                let text = self.text.clone() + &self.format_addition(&clause, &hints);
                let (status, kind, message) = run_import(problem, &text).unwrap_err();
                let is_accepted = kind == MissingEmptyClause;
                assert!(status == 1 && (is_accepted || !is_valid), "{message}\n{text}");
                if is_accepted {
                    self.has_rat_step |=
                        !self.propagate_units(&mut clause.clone(), &mut Vec::new());
                    let was_satisfiable = self.is_satisfiable();
                    self.add_clause(clause, &hints);
                    assert_eq!(self.is_satisfiable(), was_satisfiable, "{text}");
                }
            }
        }
    }

    /// Adds a case split on every variable, which is valid if the clauses are unsatisfiable.
    fn add_refutation(&mut self) {
        for length in (0..VARIABLE_COUNT).rev() {
            for clause in (0..1 << length).map(|bits| create_blocking_clause(bits, length)) {
                let (hints, _) = self.find_hints(&clause, clause.first().map_or(0, |&x| x), None);
                self.add_clause(clause, &hints);
            }
        }
    }
}

/// Returns whether `inputs` were refuted by a proof with a RAT step. `run_import` asserts that every
/// kernel accepts an imported certificate.
fn check_actions(inputs: Vec<Clause>, actions: Vec<Action>) -> bool {
    let lines: String = inputs.iter().map(|clause| format_list(clause) + "\n").collect();
    let problem = format!("p cnf {} {}\n{lines}", VARIABLE_COUNT - 1, inputs.len());
    let (next_id, clauses) = (inputs.len() as i32 + 1, (1..).zip(inputs).collect());
    let mut proof = Proof { text: String::new(), clauses, next_id, has_rat_step: false };
    let is_problem_satisfiable = proof.is_satisfiable();
    actions.into_iter().for_each(|action| proof.apply_action(&problem, action));
    let is_satisfiable = proof.is_satisfiable();
    proof.add_refutation();
    let is_refuted = run_import(&problem, &proof.text).is_ok();
    assert_eq!(is_refuted, !is_satisfiable, "{problem}{}", proof.text);
    assert!(!(is_refuted && is_problem_satisfiable), "{problem}{}", proof.text);
    is_refuted && proof.has_rat_step
}

#[test]
fn accepted_steps_preserve_satisfiability() {
    // A problem has no unit clause, since most steps would then follow by unit propagation.
    let inputs = prop::collection::vec(generate_clause(VARIABLE_COUNT - 1, 2), 6..28);
    let cases = (inputs, prop::collection::vec(generate_action(), 1..12));
    let rat_refutation_count = Cell::new(0);
    let result = TestRunner::new(create_config()).run(&cases, |(inputs, actions)| {
        rat_refutation_count.update(|count| count + u32::from(check_actions(inputs, actions)));
        Ok(())
    });
    result.unwrap();
    assert!(rat_refutation_count.get() >= 10, "{rat_refutation_count:?}");
}
