//! Term constructors that add their node to the builder's store.

use super::builder::Builder;
use crate::syntax::{LevelId, NameId, Term, TermId};

impl Builder {
    pub fn make_var(&mut self, index: u32) -> TermId {
        self.add_term(Term::Var(index))
    }

    pub fn make_sort(&mut self, level: LevelId) -> TermId {
        self.add_term(Term::Sort(level))
    }

    pub fn make_prop(&mut self) -> TermId {
        let zero = self.make_numeral(0);
        self.make_sort(zero)
    }

    /// `head` applied to `arguments`, without reduction.
    pub fn make_app(&mut self, head: TermId, arguments: &[TermId]) -> TermId {
        arguments.iter().fold(head, |head, &argument| self.add_term(Term::App(head, argument)))
    }

    pub fn make_pi(&mut self, domain: TermId, body: TermId) -> TermId {
        self.add_term(Term::Pi(domain, body))
    }

    pub fn make_lambda(&mut self, domain: TermId, body: TermId) -> TermId {
        self.add_term(Term::Lam(domain, body))
    }

    pub fn make_sigma(&mut self, domain: TermId, body: TermId) -> TermId {
        self.add_term(Term::Sigma(domain, body))
    }

    pub fn make_pair(&mut self, first: TermId, second: TermId) -> TermId {
        self.add_term(Term::Pair(first, second))
    }

    pub fn make_id(&mut self, ty: TermId, lhs: TermId, rhs: TermId) -> TermId {
        self.add_term(Term::Id { ty, lhs, rhs })
    }

    pub fn make_proj(&mut self, structure: NameId, field: u32, value: TermId) -> TermId {
        self.add_term(Term::Proj { structure, field, value })
    }
}
