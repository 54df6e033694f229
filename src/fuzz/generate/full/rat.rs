//! RAT steps, added to a valid refutation.

use std::collections::BTreeMap;

use crate::fuzz::generate::builder::Builder;
use crate::syntax::{Candidate, RatStep, Refutation, Step};

/// The clauses of a refutation that are not deleted, by number.
struct ClauseDatabase {
    clauses: BTreeMap<u32, Box<[i32]>>,
    last_number: u32,
}

impl ClauseDatabase {
    fn apply_step(&mut self, step: &Step) {
        let clause = match step {
            Step::Delete(numbers) => return self.clauses.retain(|key, _| !numbers.contains(key)),
            Step::Derive { clause, .. } => clause,
            Step::Rat(step) => &step.clause,
        };
        self.last_number += 1;
        self.clauses.insert(self.last_number, clause.clone());
    }

    /// The RAT step for the nonempty `clause`, in which each candidate has `candidate_hints`.
    fn build_step(&self, clause: &[i32], hints: &[u32], candidate_hints: &[u32]) -> RatStep {
        let candidates = self.clauses.iter().filter(|(_, other)| other.contains(&-clause[0]));
        let candidates = candidates
            .map(|(&number, _)| Candidate { clause: number, hints: candidate_hints.into() });
        RatStep { clause: clause.into(), hints: hints.into(), candidates: candidates.collect() }
    }

    /// Whether the resolvent of `clause` and the clause of `candidate` is a tautology.
    fn is_blocked(&self, clause: &[i32], candidate: &Candidate) -> bool {
        let literals = self.clauses[&candidate.clause].iter();
        let resolvent =
            Vec::from_iter(literals.filter(|&&other| other != -clause[0]).chain(clause));
        resolvent.iter().any(|&&literal| resolvent.contains(&&-literal))
    }
}

impl Builder {
    /// Turns derivations of the valid `refutation` into RAT steps, and adds two that define
    /// `unused_atom`. One of them is invalid unless `is_valid`. The first hint of each derivation
    /// must leave one literal.
    pub fn add_rat_steps(&mut self, refutation: &mut Refutation, unused_atom: i32, is_valid: bool) {
        let clauses = (1..).zip(refutation.inputs.iter().cloned()).collect();
        let mut database = ClauseDatabase { clauses, last_number: refutation.inputs.len() as u32 };
        // For each RAT step, its index and an invalid replacement.
        let (mut steps, mut errors) = (Vec::new(), Vec::new());
        let mut push_step = |this: &mut Self, database: &mut ClauseDatabase, step| {
            if let Step::Rat(rat_step) = &step
                && !is_valid
            {
                errors.push((steps.len(), this.corrupt_rat_step(database, rat_step)));
            }
            database.apply_step(&step);
            steps.push(step);
        };
        for mut step in std::mem::take(&mut refutation.steps) {
            match &step {
                // No hint names the empty clause, so clauses before it renumber nothing.
                Step::Derive { clause, .. } if clause.is_empty() => {
                    let literal = self.rng.choose(&[1, -1]);
                    for clause in [[unused_atom, literal], [-unused_atom, -literal]] {
                        let definition = Step::Rat(database.build_step(&clause, &[], &[]).into());
                        push_step(self, &mut database, definition);
                    }
                }
                // Hints that reach a false clause still do when a candidate assigns more literals.
                Step::Derive { clause, hints } if !self.rng.draw_one_in(3) => {
                    let (shared, rest) = hints.split_at(self.rng.draw_index(2));
                    step = Step::Rat(database.build_step(clause, shared, rest).into());
                }
                _ => {}
            }
            push_step(self, &mut database, step);
        }
        if let Some((index, step)) = self.rng.choose_from_iter(errors.into_iter()) {
            steps[index] = Step::Rat(step.into());
        }
        refutation.steps = steps;
    }

    /// An invalid variant of the valid `step`, whose own hints run out.
    fn corrupt_rat_step(&mut self, database: &ClauseDatabase, step: &RatStep) -> RatStep {
        let (mut hints, mut candidates) = (step.hints.clone(), step.candidates.to_vec());
        let index = self.rng.choose_from_iter(0..candidates.len());
        match (self.rng.draw_below(7), index) {
            (0, Some(index)) => drop(candidates.remove(index)),
            (1, Some(index)) => candidates.insert(index, candidates[index].clone()),
            (2, Some(index @ 1..)) => candidates.swap(index - 1, index),
            (3, Some(index @ 1..)) => candidates[index] = candidates[index - 1].clone(),
            (2..6, Some(index)) if !database.is_blocked(&step.clause, &candidates[index]) => {
                // The hints of the step move to the other candidates, which stay valid.
                for candidate in &mut candidates {
                    candidate.hints = [&hints[..], &candidate.hints].concat().into();
                }
                hints = Box::default();
                let invalid_hints = [&[][..], &[0], &[database.last_number + 1]];
                candidates[index].hints = self.rng.choose(&invalid_hints).into();
            }
            _ => {
                // A clause that is deleted, lacks the negated pivot, or does not exist.
                let is_extra = |&number: &u32| candidates.iter().all(|c| c.clause != number);
                let numbers = (1..=database.last_number + 1).filter(is_extra);
                let clause = self.rng.choose_from_iter(numbers).expect("the last is no candidate");
                let hints = index.map(|index| candidates[index].hints.clone()).unwrap_or_default();
                candidates.push(Candidate { clause, hints });
                candidates.sort_by_key(|candidate| candidate.clause);
            }
        }
        RatStep { clause: step.clause.clone(), hints, candidates: candidates.into() }
    }
}
