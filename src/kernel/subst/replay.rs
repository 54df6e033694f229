//! K-SMT-Replay: a refutation by unit propagation, over clauses that have proofs.

use super::Result;
use super::checker::Checker;
use super::error::{Subject, TypeError, check_premise};
use super::infer::InferMode;
use crate::syntax::{Replay, ReplayId, Step, Term, TermId};

impl Checker<'_> {
    /// K-SMT-Replay: `replay … ⇒ ⊥`, where `⊥` is `Π Prop. #0`.
    pub fn infer_replay(&mut self, id: ReplayId, mode: InferMode) -> Result<TermId> {
        let (prop, variable) = (self.mk_prop(), self.add_term(Term::Var(0)));
        let falsum = self.add_term(Term::Pi(prop, variable));
        if mode == InferMode::Check {
            let replay = self.store.replay(id).clone();
            let atoms = self.check_atoms(&replay)?;
            self.check_inputs(&replay, &atoms, falsum)?;
            self.check_steps(&replay.refutation, atoms.len())?;
        }
        Ok(falsum)
    }

    /// Premise 1: each atom `⇐ Prop`, and each literal names one. Returns the atoms, closed.
    fn check_atoms(&mut self, replay: &Replay) -> Result<Vec<TermId>> {
        let prop = self.mk_prop();
        let mut atoms = Vec::new();
        for (&atom, number) in replay.atoms.iter().zip(1..) {
            self.spend_step()?;
            self.check_term(atom, prop, Subject::Atom(number))?;
            atoms.push(self.close_term(atom)?);
        }
        let derived = replay.refutation.steps.iter().filter_map(|step| match step {
            Step::Derive { clause, .. } => Some(clause),
            Step::Rat(step) => Some(&step.clause),
            Step::Delete(_) => None,
        });
        for clause in replay.refutation.inputs.iter().chain(derived) {
            self.spend_steps(1 + clause.len())?;
            let atom_count = atoms.len();
            for &literal in clause {
                let is_atom = (1..=atom_count).contains(&(literal.unsigned_abs() as usize));
                check_premise(is_atom, || TypeError::UnknownAtom { literal, atom_count })?;
            }
        }
        Ok(atoms)
    }

    /// Premise 2: the proof of `l₁ … lₙ` `⇐ l̄₁ → … → l̄ₙ → ⊥`.
    fn check_inputs(&mut self, replay: &Replay, atoms: &[TermId], falsum: TermId) -> Result<()> {
        let inputs = &replay.refutation.inputs;
        check_premise(inputs.len() == replay.proofs.len(), || TypeError::ProofCountMismatch {
            found: replay.proofs.len(),
            expected: inputs.len(),
        })?;
        for ((clause, &proof), number) in inputs.iter().zip(&replay.proofs).zip(1..) {
            let mut ty = falsum;
            for &literal in clause.iter().rev() {
                self.spend_step()?;
                let atom = atoms[literal.unsigned_abs() as usize - 1];
                let negation =
                    if literal > 0 { self.add_term(Term::Pi(atom, falsum)) } else { atom };
                ty = self.add_term(Term::Pi(negation, ty));
            }
            self.check_term(proof, ty, Subject::ClauseProof(number))?;
        }
        Ok(())
    }
}
