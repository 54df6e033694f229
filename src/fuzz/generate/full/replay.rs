//! Replays. A random decision tree gives both an unsatisfiable set of clauses and its refutation.

use std::sync::Arc;

use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::contexts::TermPair;
use crate::fuzz::generate::editable::EditableCertificate;
use crate::fuzz::generate::premises::Goal;
use crate::syntax::{Refutation, Replay, Step, Term, TermId};

/// The 1-based index of a clause among the inputs, or among the derived clauses.
#[derive(Clone, Copy)]
enum Clause {
    Input(u32),
    Derived(u32),
}

#[derive(Default)]
struct DecisionTree {
    inputs: Vec<Box<[i32]>>,
    /// Each derived clause with two hints: a unit clause, then a conflict clause.
    derived: Vec<(Box<[i32]>, [Clause; 2])>,
}

impl Builder {
    /// Adds a clause that is a subset of `path` and contains its last literal. `unassigned` has the
    /// atoms that are not in `path`.
    fn generate_decision_tree(
        &mut self,
        tree: &mut DecisionTree,
        path: &[i32],
        unassigned: &[i32],
    ) -> Clause {
        if let Some(&last) =
            path.last().filter(|_| unassigned.is_empty() || self.rng.draw_below(3) == 0)
        {
            let mut clause: Vec<_> =
                path.iter().copied().filter(|_| self.rng.draw_one_in(2)).collect();
            clause.insert(self.rng.draw_index(clause.len() + 1), last);
            tree.inputs.push(clause.into());
            return Clause::Input(tree.inputs.len() as u32);
        }
        let atom = self.rng.choose(unassigned);
        let rest: Vec<_> = unassigned.iter().copied().filter(|&other| other != atom).collect();
        let (a, b) = self.rng.shuffle_pair(atom, -atom);
        let hints = [a, b]
            .map(|literal| self.generate_decision_tree(tree, &[path, &[literal]].concat(), &rest));
        tree.derived.push((path.into(), hints));
        Clause::Derived(tree.derived.len() as u32)
    }

    /// The refutation of a decision tree. If `error_kind` is below 7, one step is invalid.
    fn generate_refutation(
        &mut self,
        DecisionTree { inputs, derived }: DecisionTree,
        atom_count: i32,
        error_kind: u32,
    ) -> Refutation {
        let (input_count, error_index, mut steps) =
            (inputs.len() as u32, self.rng.draw_index(derived.len()), Vec::new());
        let last = derived.len() - 1;
        for (index, (mut clause, hints)) in derived.into_iter().enumerate() {
            let [unit, conflict] = hints.map(|hint| match hint {
                Clause::Input(id) => id,
                Clause::Derived(id) => input_count + id,
            });
            let (clause_id, delete) =
                (input_count + index as u32 + 1, |id| Step::Delete([id].into()));
            let mut hints = match self.rng.draw_below(5) {
                3 => vec![unit, conflict, clause_id + 7],
                4 => vec![unit, unit, conflict],
                _ => vec![unit, conflict],
            };
            match if index == error_index { error_kind } else { u32::MAX } {
                0 => hints = vec![unit],
                1 => hints[1] = self.rng.choose(&[clause_id, 0, clause_id + 1]),
                2 => steps.push(delete(self.rng.choose(&[unit, conflict]))),
                3 => steps.push(delete(clause_id)),
                4 => {
                    let literal = self.rng.choose(&[atom_count + 1, -atom_count - 1, 0]);
                    clause = [&clause[..], &[literal]].concat().into();
                }
                _ => {}
            }
            if index < last || error_kind != 5 {
                steps.push(Step::Derive { clause, hints: hints.into() });
            }
            let is_deleted_twice = index == error_index && error_kind == 6;
            let deletion_count = if is_deleted_twice { 2 } else { self.rng.draw_index(2) };
            steps.extend(std::iter::repeat_n(delete(unit), deletion_count));
        }
        Refutation { inputs, steps }
    }

    fn generate_clause_proof(
        &mut self,
        atoms: &[TermId],
        clause: &[i32],
        falsum: TermId,
    ) -> TermId {
        let ty = clause.iter().rfold(falsum, |rest, &literal| {
            let atom = atoms[literal.unsigned_abs() as usize - 1];
            let premise = if literal > 0 { self.make_pi(atom, falsum) } else { atom };
            self.make_pi(premise, rest)
        });
        let proof = self.find_or_add_hypothesis(ty);
        self.expand_term(proof, ty)
    }

    pub fn generate_replay_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        let (prop, falsum) = (self.make_prop(), self.build_term("Π (p : Prop), p", &[]));
        let (count, mut tree) = (1 + self.rng.draw_below(2 + fuel) as i32, DecisionTree::default());
        // One more atom than the tree uses, to make a hint that has two literals left.
        let mut atoms: Vec<_> =
            (0..=count).map(|_| self.generate_term(prop, fuel.min(1))).collect();
        self.generate_decision_tree(&mut tree, &[], &Vec::from_iter(1..=count));
        let has_rat_steps = self.rng.draw_one_in(2);
        let error_kind = if is_valid || has_rat_steps { u32::MAX } else { self.rng.draw_below(10) };
        let index = self.rng.draw_index(tree.inputs.len());
        if error_kind == 7 {
            tree.inputs[index] = [&tree.inputs[index][..], &[count + 1]].concat().into();
        }
        let mut proofs: Vec<_> = tree
            .inputs
            .iter()
            .map(|clause| self.generate_clause_proof(&atoms, clause, falsum))
            .collect();
        match error_kind {
            8 => {
                proofs[index] = self.generate_clause_proof(&atoms, &tree.inputs[index][1..], falsum)
            }
            9 => atoms[count as usize] = prop,
            _ => atoms.iter_mut().for_each(|atom| *atom = self.expand_term(*atom, prop)),
        }
        let mut refutation = self.generate_refutation(tree, count + 1, error_kind);
        if has_rat_steps {
            self.add_rat_steps(&mut refutation, count + 1, is_valid);
        }
        let refutation = Arc::new(refutation);
        let replay = Replay { atoms: atoms.into(), proofs: proofs.into(), refutation };
        let replay = self.store.add_replay(&replay);
        let replay = self.add_term(Term::Replay(replay));
        if self.rng.draw_one_in(3) {
            // Inside a type, the replay is shifted and substituted into.
            let pair = TermPair::new(self.wrap_in_redex(replay, falsum), replay, falsum);
            return self.compare_in_context(pair, fuel);
        }
        self.close_goal(Goal(replay, Some(falsum)))
    }
}
