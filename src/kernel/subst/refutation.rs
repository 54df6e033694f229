//! K-SMT-Replay's premises 3 to 6: the steps of a refutation. Each literal names an atom.

use super::Result;
use super::checker::Checker;
use super::error::{TypeError, check_premise};
use crate::syntax::{RatStep, Refutation, Step};

/// The index of `literal` in a table. Its negation differs in the lowest bit.
fn get_index(literal: i32) -> usize {
    2 * literal.unsigned_abs() as usize + usize::from(literal < 0)
}

struct ClauseDatabase<'a> {
    /// The clauses, numbered from 1. `None` is a deleted clause.
    clauses: Vec<Option<&'a [i32]>>,
    /// For each literal, the number of clauses that contain it and are not deleted. Present only
    /// if the refutation has a RAT step.
    occurrence_counts: Option<Vec<usize>>,
}

impl<'a> ClauseDatabase<'a> {
    fn get_clause(&self, number: u32) -> Option<&'a [i32]> {
        *self.clauses.get((number as usize).checked_sub(1)?)?
    }

    fn get_next_number(&self) -> usize {
        self.clauses.len() + 1
    }

    fn add_clause(&mut self, clause: &'a [i32]) {
        self.update_counts(clause, |count| *count += 1);
        self.clauses.push(Some(clause));
    }

    /// Premise 3: a deletion names clauses that exist and are not yet deleted.
    fn delete_clause(&mut self, number: u32) -> Result<()> {
        let clause =
            self.get_clause(number).ok_or(TypeError::UnknownDeletedClause { clause: number })?;
        self.update_counts(clause, |count| *count -= 1);
        self.clauses[number as usize - 1] = None;
        Ok(())
    }

    /// Updates the count of each literal of `clause` once, however often it is repeated.
    fn update_counts(&mut self, clause: &[i32], update: impl Fn(&mut usize)) {
        let Some(counts) = &mut self.occurrence_counts else { return };
        let mut literals = clause.to_vec();
        literals.sort_unstable();
        literals.dedup();
        literals.into_iter().for_each(|literal| update(&mut counts[get_index(literal)]));
    }
}

/// Regression test: `caches-subst-replay-assignment`.
struct Assignment {
    is_false: Vec<bool>,
    /// The indices that are set in `is_false`, oldest first.
    trail: Vec<usize>,
}

impl Assignment {
    #[inline]
    fn set_false(&mut self, index: usize) {
        if !std::mem::replace(&mut self.is_false[index], true) {
            self.trail.push(index);
        }
    }

    /// Makes each of `literals` false. Returns whether that is contradictory.
    fn refute_by_assuming(&mut self, mut literals: impl Iterator<Item = i32>) -> bool {
        literals.any(|literal| {
            self.set_false(get_index(literal));
            self.is_false[get_index(literal) ^ 1]
        })
    }

    fn truncate_trail(&mut self, trail_len: usize) {
        self.trail.drain(trail_len..).for_each(|index| self.is_false[index] = false);
    }
}

impl Checker<'_> {
    /// Premise 6: each step holds, and the last derivation is of the empty clause.
    pub fn check_steps(&mut self, refutation: &Refutation, atom_count: usize) -> Result<()> {
        let index_count = 2 * atom_count + 2;
        let has_rat_step = refutation.steps.iter().any(|step| matches!(step, Step::Rat(_)));
        let occurrence_counts = has_rat_step.then(|| vec![0; index_count]);
        let mut clauses = ClauseDatabase { clauses: Vec::new(), occurrence_counts };
        refutation.inputs.iter().for_each(|input| clauses.add_clause(input));
        let mut assignment = Assignment { is_false: vec![false; index_count], trail: Vec::new() };
        let mut is_refuted = false;
        for step in &refutation.steps {
            let clause = match step {
                Step::Delete(numbers) => {
                    self.spend_steps(1 + numbers.len())?;
                    numbers.iter().try_for_each(|&number| clauses.delete_clause(number))?;
                    continue;
                }
                Step::Derive { clause, hints } => {
                    let literals = clause.iter().copied();
                    let holds = self.has_conflict(literals, hints, &clauses, &mut assignment)?;
                    check_premise(holds, || TypeError::NoConflict {
                        clause: clauses.get_next_number(),
                    })?;
                    clause
                }
                Step::Rat(step) => {
                    self.check_rat_step(step, &clauses, &mut assignment)?;
                    &step.clause
                }
            };
            assignment.truncate_trail(0);
            clauses.add_clause(clause);
            is_refuted = clause.is_empty();
        }
        check_premise(is_refuted, || TypeError::NoEmptyClause)
    }

    /// Premise 4: whether, with `literals` false, the hints propagate to a conflict.
    fn has_conflict(
        &mut self,
        literals: impl Iterator<Item = i32>,
        hints: &[u32],
        clauses: &ClauseDatabase<'_>,
        assignment: &mut Assignment,
    ) -> Result<bool> {
        if assignment.refute_by_assuming(literals) {
            return Ok(true);
        }
        let clause = clauses.get_next_number();
        for &hint in hints {
            let Some(hint_clause) = clauses.get_clause(hint) else {
                return Err(TypeError::UnknownHint { clause, hint }.into());
            };
            self.spend_steps(1 + hint_clause.len() / 8)?;
            let mut remaining =
                hint_clause.iter().filter(|&&literal| !assignment.is_false[get_index(literal)]);
            let Some(&unit) = remaining.next() else { return Ok(true) };
            let is_unit = remaining.all(|&other| other == unit);
            check_premise(is_unit, || TypeError::HintNotUnit { clause, hint })?;
            assignment.set_false(get_index(unit) ^ 1);
        }
        Ok(false)
    }

    /// Premise 5: if the hints run out, each clause with the negated pivot is a candidate, and its
    /// resolvent has a conflict. Distinct candidates are all such clauses if they are as many.
    fn check_rat_step(
        &mut self,
        step: &RatStep,
        clauses: &ClauseDatabase<'_>,
        assignment: &mut Assignment,
    ) -> Result<()> {
        let clause = clauses.get_next_number();
        let pivot = *step.clause.first().ok_or(TypeError::NoPivot { clause })?;
        if self.has_conflict(step.clause.iter().copied(), &step.hints, clauses, assignment)? {
            return Ok(());
        }
        let negated_pivot = get_index(pivot) ^ 1;
        let is_other = |&literal: &i32| get_index(literal) != negated_pivot;
        let (shared_len, mut previous) = (assignment.trail.len(), 0);
        for stated in &step.candidates {
            let candidate = stated.clause;
            let literals = clauses
                .get_clause(candidate)
                .filter(|literals| candidate > previous && !literals.iter().all(is_other))
                .ok_or(TypeError::InvalidCandidate { clause, candidate, pivot })?;
            self.spend_steps(1 + literals.len() / 8)?;
            let others = literals.iter().copied().filter(is_other);
            let holds = self.has_conflict(others, &stated.hints, clauses, assignment)?;
            check_premise(holds, || TypeError::NoCandidateConflict { clause, candidate })?;
            assignment.truncate_trail(shared_len);
            previous = candidate;
        }
        let found = step.candidates.len();
        let expected = clauses.occurrence_counts.as_ref().map_or(0, |counts| counts[negated_pivot]);
        check_premise(found == expected, || TypeError::CandidateCountMismatch {
            clause,
            found,
            expected,
        })
    }
}
