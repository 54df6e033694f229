//! K-Unit-Eta and K-Nested-Unit-Eta: types whose elements are all convertible.

use super::Result;
use super::checker::Checker;
use super::instantiate::Substitution;
use crate::kernel::Rule;
use crate::syntax::{Term, TermId};

impl Checker<'_> {
    /// Two terms are convertible when their types are, and are a structure without fields
    /// (K-Unit-Eta) or, in `lean-4.38`, unit-like (K-Nested-Unit-Eta).
    pub fn is_def_eq_unit_like(&mut self, a: TermId, b: TermId) -> Result<bool> {
        if self.scope.reducible == 0 {
            return Ok(false);
        }
        let Some(ty) = self.try_infer_type(a)? else { return Ok(false) };
        let rule = match self.as_structure(ty)? {
            Some(info) if info.fields == 0 => Rule::UnitEta,
            _ if self.is_lean_438() && self.is_unit_like(ty)? => Rule::NestedUnitEta,
            _ => return Ok(false),
        };
        self.emit_rule(rule).has_type(b, ty)
    }

    fn is_unit_like(&mut self, ty: TermId) -> Result<bool> {
        let ty = self.whnf(ty)?;
        if let Some(&cached) = self.cache.unit_like.get(&ty) {
            return Ok(cached);
        }
        let result = self.run_nested(|this| {
            this.with_scope(|this| match this.get_term(ty) {
                Term::Pi(..) => this.has_unit_like_codomain(ty),
                _ => this.has_unit_like_fields(ty),
            })
        })?;
        self.cache.unit_like.insert(ty, result);
        Ok(result)
    }

    /// `Π A. B` is unit-like if `B` is. Consecutive binders are opened in one traversal.
    fn has_unit_like_codomain(&mut self, mut ty: TermId) -> Result<bool> {
        let mut variables = Substitution::default();
        while let Term::Pi(domain, codomain) = self.get_term(ty)
            && (variables.is_empty() || !self.is_closed(ty))
        {
            let domain = self.instantiate(domain, &mut variables)?;
            variables.push(self.push_local(domain)?);
            ty = codomain;
        }
        let codomain = self.instantiate(ty, &mut variables)?;
        self.is_unit_like(codomain)
    }

    /// A structure is unit-like if each of its fields is a proof or has a unit-like type.
    fn has_unit_like_fields(&mut self, ty: TermId) -> Result<bool> {
        let Some(info) = self.as_structure(ty)? else { return Ok(false) };
        let Some(mut fields) = self.consume_arguments(info.constructor, &info.params)? else {
            return Ok(false);
        };
        for _ in 0..info.fields {
            let Some(field) = self.consume_domain(&mut fields)? else { return Ok(false) };
            if self.classify_proposition(field)? != Some(true) && !self.is_unit_like(field)? {
                return Ok(false);
            }
            fields.values.push(self.push_local(field)?);
        }
        Ok(true)
    }
}
