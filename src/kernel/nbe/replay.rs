//! K-SMT-Replay: typing the input clauses, then checking the steps.

use super::check::{Premise, Subject};
use super::checker::{Aborted, NbeChecker, Result};
use super::error::CheckError;
use super::level::LevelSubst;
use super::propagator::{Propagator, StepError};
use super::value::{Tag, Value};
use crate::kernel::Rule;
use crate::syntax::{Refutation, Step};

impl NbeChecker<'_> {
    fn mk_prop(&mut self) -> Value {
        let zero = self.levels.mk_numeral(0);
        self.mk_sort(zero)
    }

    /// `Π Prop. #0`. If its code is new, it is attributed to the replay with the handle `replay`.
    pub fn mk_falsum(&mut self, replay: u32) -> Result<Value> {
        if self.literals.falsum == Value::NONE {
            let (term, prop) = (self.codes.replays.get(replay).1, self.mk_prop());
            let domain = self.codes.push_leaf(Tag::Embedded, prop.0, 0, term);
            let body = self.codes.push_variable(0, term);
            let pi = self.codes.push_binary(Tag::Pi, domain, body, term);
            self.literals.falsum = self.eval_closed(pi, LevelSubst::FREE)?;
        }
        Ok(self.literals.falsum)
    }

    /// The six premises of K-SMT-Replay.
    pub fn check_replay_premises(&mut self, subject: Subject) -> Result<()> {
        let handle = self.codes[subject.0].b;
        let replay = self.store.replay(self.codes.replays.get(handle).0);
        let refutation = &*replay.refutation;
        let (tree, _) = self.split_subject(subject);
        let operands = self.collect_leaves(tree, replay.atoms.len() + replay.proofs.len())?;
        self.track_buffer(&operands);
        let (atoms, proofs) = operands.split_at(replay.atoms.len());
        let (prop, falsum) = (self.mk_prop(), self.mk_falsum(handle)?);
        for (number, &atom) in (1..).zip(atoms) {
            self.check_type(atom, prop, Premise::Atom(number))?;
        }
        self.check_literal_range(subject, refutation, atoms.len())?;
        if proofs.len() != refutation.inputs.len() {
            let clause = proofs.len().min(refutation.inputs.len()) as u32 + 1;
            let error = CheckError::ClauseProofMismatch { clause };
            return self.reject_at(subject, Rule::SmtReplay, error);
        }
        for (number, (&proof, clause)) in (1..).zip(proofs.iter().zip(&refutation.inputs)) {
            let ty = self.mk_clause_type(clause, atoms, falsum)?;
            self.check_type(proof, ty, Premise::ClauseProof(number))?;
        }
        self.check_steps(subject, refutation, atoms.len())
    }

    /// The `leaf_count` leaves of a tree that `Codes::push_tree` built, in order.
    fn collect_leaves(&mut self, tree: Subject, leaf_count: usize) -> Result<Vec<Subject>> {
        let (mut leaves, mut pending) = (Vec::with_capacity(leaf_count), vec![(tree, leaf_count)]);
        while let Some((tree, count)) = pending.pop() {
            self.consume_step()?;
            if count == 1 {
                leaves.push(tree);
            } else if count > 1 {
                let (left, right) = self.split_subject(tree);
                pending.extend([(right, count - count / 2), (left, count / 2)]);
            }
        }
        Ok(leaves)
    }

    /// Premise 1: each literal of an input or derived clause names an atom.
    fn check_literal_range(
        &mut self,
        subject: Subject,
        refutation: &Refutation,
        atom_count: usize,
    ) -> Result<()> {
        let derived = refutation.steps.iter().filter_map(get_derived_clause);
        for clause in refutation.inputs.iter().map(|clause| &**clause).chain(derived) {
            self.consume_fuel(1 + clause.len())?;
            let is_invalid =
                |literal: &&i32| !(1..=atom_count).contains(&(literal.unsigned_abs() as usize));
            if let Some(&literal) = clause.iter().find(is_invalid) {
                let error = CheckError::LiteralOutOfRange { literal, atom_count };
                return self.reject_at(subject, Rule::SmtReplay, error);
            }
        }
        Ok(())
    }

    /// Premise 2: the type `l̄₁ → … → l̄ₙ → ⊥` of a proof of `clause`.
    fn mk_clause_type(
        &mut self,
        clause: &[i32],
        atoms: &[Subject],
        falsum: Value,
    ) -> Result<Value> {
        clause.iter().try_rfold(falsum, |result, &literal| {
            self.consume_step()?;
            let atom = atoms[literal.unsigned_abs() as usize - 1].1;
            let negation =
                if literal > 0 { self.heap.mk_binary(Tag::Arrow, atom, falsum) } else { atom };
            Ok(self.heap.mk_binary(Tag::Arrow, negation, result))
        })
    }

    /// Premises 3 to 6.
    fn check_steps(
        &mut self,
        subject: Subject,
        refutation: &Refutation,
        atom_count: usize,
    ) -> Result<()> {
        let Refutation { inputs, steps } = refutation;
        let has_rat_step = steps.iter().any(|step| matches!(step, Step::Rat(_)));
        let atom_bytes = if has_rat_step { 48 } else { 16 };
        self.require_memory((atom_bytes * atom_count + 16 * (inputs.len() + steps.len())) as u64)?;
        let mut propagator = Propagator::new(atom_count, has_rat_step);
        inputs.iter().for_each(|clause| propagator.add_clause(clause));
        for step in steps {
            match propagator.check_step(self, step) {
                Ok(()) => {}
                Err(StepError::Invalid(error)) => {
                    return self.reject_at(subject, Rule::SmtReplay, error);
                }
                Err(StepError::Aborted) => return Err(Aborted),
            }
        }
        match steps.iter().rev().find_map(get_derived_clause) {
            Some([]) => Ok(()),
            _ => self.reject_at(subject, Rule::SmtReplay, CheckError::NoEmptyClause),
        }
    }
}

fn get_derived_clause(step: &Step) -> Option<&[i32]> {
    match step {
        Step::Derive { clause, .. } => Some(clause),
        Step::Rat(step) => Some(&step.clause),
        Step::Delete(_) => None,
    }
}
