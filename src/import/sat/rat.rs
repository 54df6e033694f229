//! Normalizes a RAT step to the form that a replay requires: the pivot is the first literal, and
//! every candidate is listed once, in increasing order.

use super::assignment::{Assignment, Propagation};
use super::clause_database::ClauseDatabase;
use super::dimacs::Clause;
use crate::import::error::ErrorKind;
use crate::syntax::{Candidate, RatStep};

/// A replay lists the candidates that a proof omits, and their count can be quadratic in the size
/// of the proof. It is limited to this many, and one more for each byte of the proof.
const BASE_CANDIDATE_LIMIT: usize = 1_000_000;

/// Counts the candidates of every pivot that is tried.
pub struct CandidateCounter {
    count: usize,
    limit: usize,
}

impl CandidateCounter {
    pub fn new(proof_length: usize) -> Self {
        CandidateCounter { count: 0, limit: BASE_CANDIDATE_LIMIT + proof_length }
    }

    fn add_candidates(&mut self, count: usize) -> Result<(), ErrorKind> {
        self.count += count;
        if self.count > self.limit {
            let quantity = "the number of RAT candidates, including omitted ones,";
            return Err(ErrorKind::LimitExceeded { quantity, limit: self.limit as u64 });
        }
        Ok(())
    }
}

/// Parses `-candidate hint… -candidate hint…`, and sorts the candidates by number.
pub fn resolve_candidates(
    database: &ClauseDatabase,
    ids: &[i64],
) -> Result<Vec<Candidate>, ErrorKind> {
    let resolve_group = |group: &[i64]| {
        let clause = database.resolve_id(group[0].wrapping_neg())?;
        Ok(Candidate { clause, hints: database.resolve_ids(&group[1..])? })
    };
    let groups = ids.chunk_by(|_, &next| next > 0);
    let mut candidates = groups.map(resolve_group).collect::<Result<Vec<_>, _>>()?;
    candidates.sort_by_key(|candidate| candidate.clause);
    candidates.dedup_by_key(|candidate| candidate.clause);
    Ok(candidates)
}

pub struct RatChecker<'a> {
    /// The id of the step's clause.
    pub id: i64,
    pub database: &'a mut ClauseDatabase,
    /// The clause is false here, and the shared hints are propagated.
    pub assignment: &'a mut Assignment,
    pub counter: &'a mut CandidateCounter,
}

impl RatChecker<'_> {
    /// Takes the first literal of `clause` that is a valid pivot. If there is none, the error is
    /// about the first literal.
    pub fn check_step(
        &mut self,
        mut clause: Clause,
        hints: Box<[u32]>,
        listed: &[Candidate],
    ) -> Result<RatStep, ErrorKind> {
        // A step without candidates is more often an incomplete RUP step than a RAT step.
        let mut first_error = listed.is_empty().then_some(ErrorKind::MissingConflict(self.id));
        for index in 0..clause.len() {
            let numbers = self.database.list_occurrences(-clause[index]);
            self.counter.add_candidates(numbers.len())?;
            match self.check_pivot(clause[index], &numbers, listed) {
                Ok(candidates) => {
                    clause.swap(0, index);
                    return Ok(RatStep { clause, hints, candidates });
                }
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or(ErrorKind::MissingConflict(self.id)))
    }

    /// Checks the clauses in `numbers`, which are those that contain the negation of `pivot`.
    fn check_pivot(
        &mut self,
        pivot: i32,
        numbers: &[u32],
        listed: &[Candidate],
    ) -> Result<Box<[Candidate]>, ErrorKind> {
        let is_unexpected = |listed: &&Candidate| numbers.binary_search(&listed.clause).is_err();
        if let Some(unexpected) = listed.iter().find(is_unexpected) {
            let candidate = self.database.get_id(unexpected.clause);
            return Err(ErrorKind::UnexpectedCandidate { clause: self.id, candidate });
        }
        let mut listed = listed.iter().peekable();
        let check_number = |&number: &u32| {
            let hints = listed.next_if(|next| next.clause == number).map(|next| &*next.hints);
            self.check_candidate(pivot, number, hints)
        };
        numbers.iter().map(check_number).collect()
    }

    /// `listed_hints` is `None` if the proof omits the candidate, which must then need no hints.
    fn check_candidate(
        &mut self,
        pivot: i32,
        number: u32,
        listed_hints: Option<&[u32]>,
    ) -> Result<Candidate, ErrorKind> {
        let (clause, candidate) = (self.id, self.database.get_id(number));
        let hints = listed_hints.unwrap_or_default();
        match self.assignment.propagate_resolvent(pivot, number, hints, &self.database.clauses) {
            Propagation::Conflict => Ok(Candidate { clause: number, hints: hints.into() }),
            Propagation::NonUnit(hint) => {
                let hint = self.database.get_id(hint);
                Err(ErrorKind::NonUnitCandidateHint { clause, candidate, hint })
            }
            Propagation::NoConflict if listed_hints.is_some() => {
                Err(ErrorKind::MissingCandidateConflict { clause, candidate })
            }
            Propagation::NoConflict => Err(ErrorKind::MissingCandidate { clause, candidate }),
        }
    }
}
