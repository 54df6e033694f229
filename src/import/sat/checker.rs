//! Renumbers an LRAT proof as a replay, and checks it so that an error has a position in the file.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::assignment::{Assignment, Propagation};
use super::clause_database::ClauseDatabase;
use super::dimacs::{Clause, narrow_literals};
use super::lrat::{LratReader, LratStep, is_drat};
use super::rat::{CandidateCounter, RatChecker, resolve_candidates};
use crate::import::error::{ErrorKind, Result};
use crate::syntax::{Refutation, Step};

struct LratChecker {
    /// The DIMACS variable of each atom.
    variables: IndexSet<u32, FxBuildHasher>,
    database: ClauseDatabase,
    assignment: Assignment,
    counter: CandidateCounter,
    steps: Vec<Step>,
}

/// Returns the variable of each atom, and the steps of `proof` up to the first empty clause.
pub fn check_proof(inputs: &[Clause], proof: &[u8]) -> Result<(Vec<u32>, Refutation)> {
    let mut checker = LratChecker {
        variables: IndexSet::default(),
        database: ClauseDatabase::default(),
        assignment: Assignment::default(),
        counter: CandidateCounter::new(proof.len()),
        steps: Vec::new(),
    };
    let result = checker.check_steps(inputs, LratReader::new(proof));
    result.map_err(|error| if is_drat(proof) { ErrorKind::DratProof.into() } else { error })?;
    let LratChecker { variables, database, steps, .. } = checker;
    let mut clauses = database.clauses;
    clauses.truncate(inputs.len());
    Ok((variables.into_iter().collect(), Refutation { inputs: clauses, steps }))
}

impl LratChecker {
    fn check_steps(&mut self, inputs: &[Clause], mut reader: LratReader) -> Result<()> {
        for (id, input) in (1..).zip(inputs) {
            let clause = self.intern_clause(input.clone());
            self.database.add_clause(id, clause);
        }
        let mut step = LratStep::default();
        while reader.read_step(&mut step)? {
            let result = match step.id {
                Some(id) => self.derive_clause(id, &step),
                None => self.delete_clauses(&step.hints),
            };
            self.steps.push(result.map_err(|kind| reader.create_error(&step, kind))?);
            if step.id.is_some() && step.literals.is_empty() {
                return Ok(());
            }
        }
        // A solver whose input contains the empty clause emits no steps.
        let mut empty_inputs = (1..).zip(inputs).filter(|(_, input)| input.is_empty());
        match empty_inputs.find(|&(id, _)| self.database.find_number(id) == Some(id as u32)) {
            Some((id, _)) => {
                self.steps.push(Step::Derive { clause: [].into(), hints: [id as u32].into() })
            }
            None if self.steps.is_empty() => return Err(ErrorKind::EmptyProof.into()),
            None => return Err(ErrorKind::MissingEmptyClause.into()),
        }
        Ok(())
    }

    /// Replaces each DIMACS variable of `clause` with its atom.
    fn intern_clause(&mut self, mut clause: Clause) -> Clause {
        for literal in &mut clause {
            let (index, _) = self.variables.insert_full(literal.unsigned_abs());
            *literal = (index as i32 + 1) * literal.signum();
        }
        clause
    }

    fn delete_clauses(&mut self, ids: &[i64]) -> Result<Step, ErrorKind> {
        let numbers = ids.iter().map(|&id| self.database.delete_clause(id));
        numbers.collect::<Result<_, _>>().map(Step::Delete)
    }

    fn derive_clause(&mut self, id: i64, step: &LratStep) -> Result<Step, ErrorKind> {
        if id <= 0 || self.database.find_number(id).is_some() {
            return Err(ErrorKind::InvalidClauseId(id));
        }
        let clause = self.intern_clause(narrow_literals(&step.literals, i32::MAX as usize)?);
        let LratChecker { database, assignment, counter, .. } = self;
        let shared_count = step.hints.iter().take_while(|&&hint| hint > 0).count();
        let hints = database.resolve_ids(&step.hints[..shared_count])?;
        let candidates = resolve_candidates(database, &step.hints[shared_count..])?;
        assignment.reset(self.variables.len());
        let literals = clause.iter().copied();
        let derivation = match assignment.propagate_units(literals, &hints, &database.clauses) {
            Propagation::Conflict => Step::Derive { clause: clause.clone(), hints },
            Propagation::NonUnit(hint) => {
                return Err(ErrorKind::NonUnitHint { clause: id, hint: database.get_id(hint) });
            }
            Propagation::NoConflict => {
                let mut checker = RatChecker { id, database, assignment, counter };
                Step::Rat(Box::new(checker.check_step(clause.clone(), hints, &candidates)?))
            }
        };
        database.add_clause(id, clause);
        Ok(derivation)
    }
}
