//! K-Positivity, and the occurrences of a block's types in a term.

use super::Result;
use super::block::{Block, FieldId, RecursiveField};
use super::checker::{Checker, Terms};
use super::error::{TypeError, check_premise};
use crate::syntax::{Term, TermId};

impl Checker<'_> {
    /// K-Positivity: a field's type, reduced, does not mention the block; or is `Π D. C` with `D`
    /// free of it and `C` positive; or is a type of the block, properly applied.
    pub fn check_positivity(
        &mut self,
        block: &mut Block,
        (name, field): FieldId,
        mut ty: TermId,
    ) -> Result<Option<RecursiveField>> {
        let mut binders = Terms::new();
        loop {
            ty = self.whnf(ty)?;
            if !self.has_occurrence(block, ty)? {
                return Ok(None);
            }
            let Term::Pi(domain, codomain) = self.get_term(ty) else { break };
            let is_negative = self.has_occurrence(block, domain)?;
            check_premise(!is_negative, || TypeError::NegativeOccurrence {
                name: self.store.label(name),
                field,
            })?;
            let binder = self.push_local(domain)?;
            binders.push(binder);
            ty = self.instantiate(codomain, &mut [binder].into())?;
        }
        match self.as_member(block, ty)? {
            Some((member, indices)) => Ok(Some(RecursiveField { binders, member, indices })),
            None => {
                Err(TypeError::InvalidOccurrence { name: self.store.label(name), field }.into())
            }
        }
    }

    /// The member and the indices, if `ty` is `T params indices` at the block's own levels and
    /// parameters, and the indices do not mention the block.
    pub fn as_member(&mut self, block: &mut Block, ty: TermId) -> Result<Option<(usize, Terms)>> {
        let (head, args) = self.get_app_spine(ty);
        let (member, indices) = match self.get_term(head) {
            Term::Const(name, _) if let Some(&member) = block.declared_indices.get(&name) => {
                let expected = self.mk_const(name, &block.levels);
                match args.strip_prefix(&*block.params) {
                    Some(indices) if self.is_def_eq_const(head, expected)? => (member, indices),
                    _ => return Ok(None),
                }
            }
            _ if let Some(&member) = block.auxiliary.get(&head) => (member, &*args),
            _ => return Ok(None),
        };
        let is_valid = indices.len() == block.members[member].indices.len()
            && !self.has_any_occurrence(block, indices)?;
        Ok(is_valid.then(|| (member, indices.into())))
    }

    pub fn has_occurrence(&mut self, block: &mut Block, term: TermId) -> Result<bool> {
        let result = match self.get_term(term) {
            Term::Const(name, _) => return Ok(block.declared_indices.contains_key(&name)),
            Term::Local(_) => return Ok(block.auxiliary.contains_key(&term)),
            _ if let Some(&cached) = block.occurrences.get(&term) => return Ok(cached),
            node => {
                let mut children = Terms::new();
                self.store.children(node, |child, _| children.push(child));
                self.run_nested(|this| this.has_any_occurrence(block, &children))?
            }
        };
        block.occurrences.insert(term, result);
        Ok(result)
    }

    pub fn has_any_occurrence(&mut self, block: &mut Block, terms: &[TermId]) -> Result<bool> {
        self.spend_steps(terms.len())?;
        terms.iter().try_fold(false, |found, &term| Ok(found || self.has_occurrence(block, term)?))
    }
}
