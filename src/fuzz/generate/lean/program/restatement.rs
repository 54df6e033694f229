//! Programs that are convertible with a given term.

use super::{Attempt, Discarded, ProgramBuilder, Target, Typed};
use crate::fuzz::generate::builder::Binder;
use crate::syntax::{Term, TermId};

const MAX_ALIAS_TYPE_NODES: u32 = 80;
const MAX_LEAF_NODES: u32 = 9;

impl ProgramBuilder<'_> {
    /// A program of about `size` constructs with the same normal form as `value`.
    pub(super) fn generate_alias(&mut self, value: Typed, size: usize) -> Attempt<TermId> {
        self.limit_size(value.ty, MAX_ALIAS_TYPE_NODES)?;
        let expected = self.normalize_term(value.term)?;
        let attempt = |_| {
            let alias = self.run_scoped(|this| {
                this.target = Some(Target { value, scope_length: this.scope.len() });
                let term = this.generate_term(value.ty, size)?;
                Ok((term, this.normalize_term(term)?))
            });
            alias.ok().filter(|&(_, normal)| normal == expected).map(|(term, _)| term)
        };
        (0..2).find_map(attempt).ok_or(Discarded)
    }

    /// The normal form `term` as an annotation or a parameter of a construct of size `size`.
    pub(super) fn write_type(&mut self, term: TermId, size: usize) -> TermId {
        if size < 2 || !self.builder.rng.draw_one_in(6) {
            return term;
        }
        self.restate_term(term, (size / 2).min(3))
    }

    /// The normal form `term`, with one subterm replaced by one that is convertible with it.
    pub(super) fn restate_term(&mut self, term: TermId, size: usize) -> TermId {
        self.run_scoped(|this| this.restate_subterm(term, size)).unwrap_or(term)
    }

    fn restate_subterm(&mut self, id: TermId, size: usize) -> Attempt<TermId> {
        let term = match (self.builder.get_term(id), self.builder.rng.draw_below(5)) {
            (Term::App(head, argument), 1 | 2) => {
                Term::App(self.restate_subterm(head, size)?, argument)
            }
            (Term::App(head, argument), 3 | 4) => {
                Term::App(head, self.restate_subterm(argument, size)?)
            }
            (Term::Proj { structure, field, value }, 2..) => {
                Term::Proj { structure, field, value: self.restate_subterm(value, size)? }
            }
            (Term::Pi(domain, body), 2) => Term::Pi(self.restate_subterm(domain, size)?, body),
            (Term::Lam(domain, body), 1) => Term::Lam(self.restate_subterm(domain, size)?, body),
            (Term::Pi(..), 3..) | (Term::Lam(..), 2..) => {
                return self.map_body(id, |this, body| this.restate_subterm(body, size));
            }
            _ => {
                let ty = self.infer_type(id)?;
                return self.restate_root(Typed { term: id, ty }, size);
            }
        };
        Ok(self.builder.add_term(term))
    }

    /// Another proof or unit, an η-expansion, a constructor for a literal, or else an alias.
    fn restate_root(&mut self, value: Typed, size: usize) -> Attempt<TermId> {
        if self.is_irrelevant(value.ty)? {
            return self.generate_term(value.ty, size - 1);
        }
        let term = match self.builder.rng.draw_one_in(2) {
            true => self.expand_by_eta(value),
            false => self.expand_number(value.term),
        };
        let alias =
            self.generate_alias(Typed { term, ..value }, size - usize::from(term != value.term));
        Ok(alias.unwrap_or(term))
    }

    /// Whether any two terms of type `ty` are convertible in every edition.
    fn is_irrelevant(&mut self, ty: TermId) -> Attempt<bool> {
        Ok(self.is_constant(ty, "Unit") || self.is_proposition(ty)?)
    }

    /// The η-expansion of a function or a structure, or else `value` itself.
    fn expand_by_eta(&mut self, value: Typed) -> TermId {
        if let Term::Pi(domain, _) = self.builder.get_term(value.ty) {
            return self.builder.build_term("λ (x : $0), $1 x", &[domain, value.term]);
        }
        let data = self.split_data_type(value.ty).filter(|data| self.is_structure(data.name));
        let Some(data) = data else { return value.term };
        let (constructor, projections) = self.list_projections(value.term, &data);
        self.builder.make_app(constructor.term, &[data.arguments, projections].concat())
    }

    /// The normal form `id`, in which small proofs and units are replaced, and other small terms
    /// may be η-expanded. To compare the two, a kernel needs the types of their variables.
    pub(super) fn restate_leaves(&mut self, id: TermId) -> Attempt<TermId> {
        if self.count_nodes(id) <= MAX_LEAF_NODES {
            let ty = self.infer_type(id)?;
            if self.is_irrelevant(ty)? {
                let variable = self.generate_leaf(ty)?;
                return Ok(if variable == id { self.draw_hypothesis(ty) } else { variable });
            } else if self.builder.rng.draw_one_in(3) {
                return Ok(self.expand_by_eta(Typed { term: id, ty }));
            }
        }
        let (head, arguments) = self.builder.split_app(id);
        let head = self.map_body(head, Self::restate_leaves)?;
        let arguments: Attempt<Vec<_>> =
            arguments.into_iter().map(|argument| self.restate_leaves(argument)).collect();
        Ok(self.builder.make_app(head, &arguments?))
    }

    /// `id` with its body replaced, if it is a Π or a λ. `replace` runs with the bound variable in scope.
    fn map_body(
        &mut self,
        id: TermId,
        replace: impl FnOnce(&mut Self, TermId) -> Attempt<TermId>,
    ) -> Attempt<TermId> {
        let (binder, domain, body): (Binder, _, _) = match self.builder.get_term(id) {
            Term::Pi(domain, body) => (Term::Pi, domain, body),
            Term::Lam(domain, body) => (Term::Lam, domain, body),
            _ => return Ok(id),
        };
        self.run_scoped(|this| {
            let local = this.push_local(domain);
            let body = this.substitute_values(body, &[local])?;
            let body = replace(this, body)?;
            Ok(this.builder.bind_locals(binder, &[local], body))
        })
    }
}
