//! Premises 3 to 5 of K-SMT-Replay: deletions, reverse unit propagation and RAT steps.

use super::checker::{Aborted, NbeChecker};
use super::error::CheckError;
use crate::syntax::{RatStep, Step};

pub enum StepError {
    Invalid(CheckError),
    /// The checker reached a limit.
    Aborted,
}

impl From<CheckError> for StepError {
    fn from(error: CheckError) -> Self {
        StepError::Invalid(error)
    }
}

impl From<Aborted> for StepError {
    fn from(_: Aborted) -> Self {
        StepError::Aborted
    }
}

/// The number of clauses that contain a literal and are not deleted.
#[derive(Clone, Copy, Default)]
struct Occurrences {
    clause_count: usize,
    /// The last update of `clause_count`, so that a repeated literal counts once.
    update: usize,
}

/// The state of the propositional check. Every literal given to it must name an atom.
pub struct Propagator<'a> {
    /// Clause `n` is at index `n - 1`, and is `None` once deleted.
    clauses: Vec<Option<&'a [i32]>>,
    /// A literal is false if its timestamp is at least `time`, so no assignment has to be undone.
    /// The candidates of a RAT step take increasing times below that of the step: each sees the
    /// step's assignments and no other candidate's. Regression tests: `replay-assumption-kept`.
    timestamps: Vec<usize>,
    time: usize,
    /// For each literal. It is empty unless the refutation has a RAT step.
    occurrences: Vec<Occurrences>,
    update_count: usize,
    /// The number of the current step, from 1.
    step: usize,
}

fn get_slot(literal: i32) -> usize {
    2 * (literal.unsigned_abs() as usize - 1) + usize::from(literal < 0)
}

impl<'a> Propagator<'a> {
    pub fn new(atom_count: usize, has_rat_step: bool) -> Self {
        let counted_literals = if has_rat_step { 2 * atom_count } else { 0 };
        Propagator {
            clauses: Vec::new(),
            timestamps: vec![0; 2 * atom_count],
            time: 0,
            occurrences: vec![Occurrences::default(); counted_literals],
            update_count: 0,
            step: 0,
        }
    }

    pub fn add_clause(&mut self, clause: &'a [i32]) {
        self.clauses.push(Some(clause));
        self.update_occurrences(clause, 1);
    }

    fn update_occurrences(&mut self, clause: &[i32], change: isize) {
        if self.occurrences.is_empty() {
            return;
        }
        self.update_count += 1;
        for &literal in clause {
            let entry = &mut self.occurrences[get_slot(literal)];
            if std::mem::replace(&mut entry.update, self.update_count) != self.update_count {
                entry.clause_count = entry.clause_count.strict_add_signed(change);
            }
        }
    }

    fn get_clause(&self, clause: u32) -> Result<&'a [i32], CheckError> {
        let entry = (clause as usize).checked_sub(1).and_then(|index| *self.clauses.get(index)?);
        entry.ok_or(CheckError::MissingClause { step: self.step, clause })
    }

    /// Checks and applies `step`, on the fuel of `checker`.
    pub fn check_step(
        &mut self,
        checker: &mut NbeChecker,
        step: &'a Step,
    ) -> Result<(), StepError> {
        self.step += 1;
        match step {
            Step::Delete(clauses) => {
                checker.consume_fuel(1 + clauses.len())?;
                clauses.iter().try_for_each(|&clause| self.delete_clause(clause))?;
            }
            Step::Derive { clause, hints } => {
                self.time += 1;
                if !self.refute_clause(checker, clause, None, hints)? {
                    return Err(CheckError::NoConflict { step: self.step }.into());
                }
                self.add_clause(clause);
            }
            Step::Rat(step) => {
                self.check_rat_step(checker, step)?;
                self.add_clause(&step.clause);
            }
        }
        Ok(())
    }

    /// Premise 3.
    fn delete_clause(&mut self, clause: u32) -> Result<(), CheckError> {
        self.update_occurrences(self.get_clause(clause)?, -1);
        self.clauses[clause as usize - 1] = None;
        Ok(())
    }

    fn is_false(&self, slot: usize) -> bool {
        self.timestamps[slot] >= self.time
    }

    fn assign_false(&mut self, slot: usize) {
        self.timestamps[slot] = self.timestamps[slot].max(self.time);
    }

    /// Premise 4: makes each literal of `clause` other than `skipped` false, and takes `hints` in
    /// order. Returns whether that reaches a conflict.
    fn refute_clause(
        &mut self,
        checker: &mut NbeChecker,
        clause: &[i32],
        skipped: Option<i32>,
        hints: &[u32],
    ) -> Result<bool, StepError> {
        checker.consume_fuel(1 + clause.len())?;
        for &literal in clause.iter().filter(|&&literal| Some(literal) != skipped) {
            self.assign_false(get_slot(literal));
            if self.is_false(get_slot(literal) ^ 1) {
                return Ok(true);
            }
        }
        for &hint in hints {
            let literals = self.get_clause(hint)?;
            checker.consume_fuel(1 + literals.len())?;
            let slots = literals.iter().map(|&literal| get_slot(literal));
            let mut remaining = slots.filter(|&slot| !self.is_false(slot));
            let Some(unit) = remaining.next() else { return Ok(true) };
            if remaining.any(|slot| slot != unit) {
                return Err(CheckError::HintNotUnit { step: self.step, clause: hint }.into());
            }
            self.assign_false(unit ^ 1);
        }
        Ok(false)
    }

    /// Premise 5. Distinct clauses that contain the negated pivot are all such clauses if their
    /// number is right.
    fn check_rat_step(&mut self, checker: &mut NbeChecker, rat: &RatStep) -> Result<(), StepError> {
        let (step, start_time, found) = (self.step, self.time, rat.candidates.len());
        let literal = rat.clause.first().ok_or(CheckError::MissingPivot { step })?.wrapping_neg();
        let step_time = start_time + found + 1;
        self.time = step_time;
        if self.refute_clause(checker, &rat.clause, None, &rat.hints)? {
            return Ok(());
        }
        let expected = self.occurrences[get_slot(literal)].clause_count;
        if found != expected {
            return Err(
                CheckError::CandidateCountMismatch { step, literal, found, expected }.into()
            );
        }
        let mut previous = 0;
        for (time, candidate) in (start_time + 1..).zip(&rat.candidates) {
            let (clause, literals) = (candidate.clause, self.get_clause(candidate.clause)?);
            if clause <= previous || !literals.contains(&literal) {
                return Err(CheckError::InvalidCandidate { step, clause, literal }.into());
            }
            (previous, self.time) = (clause, time);
            if !self.refute_clause(checker, literals, Some(literal), &candidate.hints)? {
                return Err(CheckError::NoCandidateConflict { step, clause }.into());
            }
        }
        self.time = step_time;
        Ok(())
    }
}
