//! A partial assignment of the atoms, with unit propagation over hinted clauses.

use super::dimacs::Clause;

#[derive(Default)]
pub struct Assignment {
    /// For each atom, its literal that is false, else 0.
    false_literals: Vec<i32>,
    /// The literals that are false, in the order of assignment.
    trail: Vec<i32>,
}

pub enum Propagation {
    Conflict,
    NoConflict,
    /// The hint with this number has two literals that are not false.
    NonUnit(u32),
}

fn get_atom_index(literal: i32) -> usize {
    literal.unsigned_abs() as usize - 1
}

impl Assignment {
    /// Unassigns every atom, and allows literals of up to `atom_count` atoms.
    pub fn reset(&mut self, atom_count: usize) {
        self.backtrack_to(0);
        self.false_literals.resize(atom_count, 0);
    }

    fn backtrack_to(&mut self, trail_length: usize) {
        for literal in self.trail.drain(trail_length..) {
            self.false_literals[get_atom_index(literal)] = 0;
        }
    }

    /// Makes `literal` false. Returns `false`, and changes nothing, if it is true.
    fn try_falsify(&mut self, literal: i32) -> bool {
        let false_literal = &mut self.false_literals[get_atom_index(literal)];
        if *false_literal == 0 {
            *false_literal = literal;
            self.trail.push(literal);
        }
        *false_literal == literal
    }

    /// Makes `literals` false, then propagates `hints`, which number `clauses` from 1.
    pub fn propagate_units(
        &mut self,
        literals: impl IntoIterator<Item = i32>,
        hints: &[u32],
        clauses: &[Clause],
    ) -> Propagation {
        if !literals.into_iter().all(|literal| self.try_falsify(literal)) {
            return Propagation::Conflict;
        }
        for &hint in hints {
            let mut remaining = clauses[hint as usize - 1]
                .iter()
                .filter(|&&literal| self.false_literals[get_atom_index(literal)] != literal);
            let Some(&unit) = remaining.next() else { return Propagation::Conflict };
            if remaining.any(|&other| other != unit) {
                return Propagation::NonUnit(hint);
            }
            self.try_falsify(-unit);
        }
        Propagation::NoConflict
    }

    /// Propagates `hints` with the literals of clause `candidate` false, except the negation of
    /// `pivot`. Restores the assignment afterwards.
    pub fn propagate_resolvent(
        &mut self,
        pivot: i32,
        candidate: u32,
        hints: &[u32],
        clauses: &[Clause],
    ) -> Propagation {
        let trail_length = self.trail.len();
        let literals = clauses[candidate as usize - 1].iter().copied();
        let result =
            self.propagate_units(literals.filter(|&other| other != -pivot), hints, clauses);
        self.backtrack_to(trail_length);
        result
    }
}
