//! K-Iota: recursors, projections and quotients on constructors.

use super::Result;
use super::checker::{Checker, Terms};
use super::whnf::{Stack, WhnfMode};
use crate::kernel::Rule;
use crate::syntax::{Constructor, Kind, NameId, QuotientPart, Recursor, Term, TermId};

/// A fully applied constructor.
pub struct ConstructorApp {
    pub name: NameId,
    pub fields: Terms,
}

impl<'a> Checker<'a> {
    /// `term` without reduction, if it is a fully applied constructor.
    pub fn as_constructor_app(&mut self, term: TermId) -> Option<ConstructorApp> {
        let (name, constructor) = self.find_applied_constructor(term)?;
        let fields = self.iter_arguments_reversed(term).take(constructor.fields as usize);
        let mut fields: Terms = fields.collect();
        fields.reverse();
        Some(ConstructorApp { name, fields })
    }

    /// The head of `term`, if it is a constructor that has all its arguments.
    #[inline]
    pub fn find_applied_constructor(&mut self, term: TermId) -> Option<(NameId, &'a Constructor)> {
        let (head, argument_count) = self.count_arguments(term);
        let Term::Const(name, _) = self.get_term(head) else { return None };
        let Kind::Constructor(constructor) = self.get_kind(head)? else { return None };
        let arity = constructor.params as usize + constructor.fields as usize;
        (argument_count == arity).then_some((name, constructor))
    }

    /// The constructor form of `term` if it is a literal, and otherwise `term`.
    #[inline]
    fn expand_literal(&mut self, term: TermId) -> Result<TermId> {
        match self.get_term(term) {
            Term::Nat(number) => self.expand_nat_literal(number),
            Term::Str(_) | Term::Bytes(_) => {
                let expanded = self.expand_sequence_literal(term)?;
                self.whnf(expanded)
            }
            _ => Ok(term),
        }
    }

    /// K-Iota: `(mk params fields).i` is field `i`.
    pub fn reduce_proj_core(
        &mut self,
        structure: NameId,
        field: u32,
        value: TermId,
    ) -> Result<Option<TermId>> {
        let value = self.expand_literal(value)?;
        if let Some((_, constructor)) = self.find_applied_constructor(value)
            && constructor.inductive == structure
            && field < constructor.fields
        {
            return Ok(self
                .iter_arguments_reversed(value)
                .nth((constructor.fields - 1 - field) as usize));
        }
        Ok(None)
    }

    /// K-Iota: `rec params motives minors indices (c params fields)` is the rule for `c`,
    /// applied to `params motives minors fields`.
    pub fn reduce_recursor(
        &mut self,
        head: TermId,
        recursor: &Recursor,
        stack: &mut Stack,
    ) -> Result<Option<TermId>> {
        let prefix_len =
            recursor.params as usize + recursor.motives as usize + recursor.minors as usize;
        let Some(major_index) = stack.len().checked_sub(prefix_len + recursor.indices as usize + 1)
        else {
            return Ok(None);
        };
        self.budget.add_steps(recursor.rules.len());
        if let Some(major) = self.reduce_major_premise(head, recursor, stack[major_index])?
            && let Some(rule) = recursor.rules.iter().find(|rule| rule.constructor == major.name)
            && let Term::Const(name, _) = self.get_term(head)
            && let Some(constant) = self.get_reducible_constant(name)
        {
            self.budget.add_steps(prefix_len);
            let prefix = Terms::from(&stack[stack.len() - prefix_len..]);
            stack.truncate(major_index);
            stack.extend(major.fields.iter().rev().copied());
            stack.extend_from_slice(&prefix);
            return self.instantiate_constant(head, constant, rule.rhs).map(Some);
        }
        Ok(None)
    }

    /// The constructor that a recursor's major premise reduces to, or counts as.
    fn reduce_major_premise(
        &mut self,
        head: TermId,
        recursor: &Recursor,
        major: TermId,
    ) -> Result<Option<ConstructorApp>> {
        match recursor.rules.len() {
            0 => return Ok(None),
            _ if recursor.k && self.is_lean_438() => return self.find_constructor_when_k(major),
            _ if recursor.k => return self.find_k_constructor(major),
            1 if self.is_after_lean_426() && self.classify_proof(major)? == Some(true) => {
                let expanded = self.find_constructor_for_proof(head, recursor, major)?;
                // In `lean-4.38` a proof is never reduced.
                if expanded.is_some() || self.is_lean_438() {
                    return Ok(expanded);
                }
            }
            _ => {}
        }
        let major = self.whnf(major)?;
        let expanded = self.expand_literal(major)?;
        match self.as_constructor_app(expanded) {
            None if recursor.rules.len() == 1 => {
                self.find_constructor_when_structure(major, Rule::StructEta)
            }
            found => Ok(found),
        }
    }

    /// K-Major-Eta: the proof `major` is expanded by K-Struct-Eta without being reduced, if the
    /// recursor `head` eliminates into any sort: it then has one more level than its block.
    fn find_constructor_for_proof(
        &mut self,
        head: TermId,
        recursor: &Recursor,
        major: TermId,
    ) -> Result<Option<ConstructorApp>> {
        let ty = recursor.all.first().and_then(|&name| self.get_reducible_constant(name));
        if ty.is_some_and(|ty| self.get_const_levels(head).len() > ty.level_params.len()) {
            return self.find_constructor_when_structure(major, Rule::MajorEta);
        }
        Ok(None)
    }

    /// Before `lean-4.38`, the constructor for the major premise of a recursor with the K flag.
    /// K-Axiom-K is tried on `major` as written, then before its head unfolds, and last on its weak
    /// head normal form, which may take exponentially many steps to reach.
    fn find_k_constructor(&mut self, major: TermId) -> Result<Option<ConstructorApp>> {
        let mut previous = None;
        for mode in [None, Some(WhnfMode::CheapProj), Some(WhnfMode::Full)] {
            let reduced = mode.map_or(Ok(major), |mode| self.whnf_with(major, mode))?;
            if previous.replace(reduced) == Some(reduced) {
                continue;
            }
            if let Some(application) = self.as_constructor_app(reduced) {
                return Ok(Some(application));
            }
            if let Some(application) = self.find_constructor_when_k(reduced)? {
                return Ok(Some(application));
            }
        }
        Ok(None)
    }

    /// K-Axiom-K: the major premise counts as the constructor if their types are convertible.
    fn find_constructor_when_k(&mut self, major: TermId) -> Result<Option<ConstructorApp>> {
        let Some(ty) = self.try_infer_type(major)? else { return Ok(None) };
        let Some(info) = self.as_structure_like(ty)? else { return Ok(None) };
        let candidate = self.mk_app(info.constructor, &info.params);
        let candidate_type = self.infer_type(candidate)?;
        let is_match = self.is_def_eq(ty, candidate_type)?;
        let application = if is_match { self.as_constructor_app(candidate) } else { None };
        Ok(application.inspect(|_| self.emit_reduction(Some(Rule::AxiomK), &[major], &[candidate])))
    }

    /// K-Struct-Eta: `t` counts as `mk params t.0 t.1 …` if its type is a structure. Before
    /// `lean-4.38`, that type must be known not to be a proposition, unless `rule` is K-Major-Eta.
    fn find_constructor_when_structure(
        &mut self,
        value: TermId,
        rule: Rule,
    ) -> Result<Option<ConstructorApp>> {
        if let Some(ty) = self.try_infer_type(value)?
            && let Some(info) = self.as_structure(ty)?
            && (rule == Rule::MajorEta
                || self.is_lean_438()
                || self.classify_proposition(ty)? == Some(false))
            && let Term::Const(name, _) = self.get_term(info.constructor)
        {
            let mut fields = Terms::new();
            for field in 0..info.fields {
                self.spend_step()?;
                fields.push(self.add_term(Term::Proj { structure: info.name, field, value }));
            }
            if self.observer.is_some() {
                let expanded = [&[info.constructor], &*info.params, &fields].concat();
                self.emit_reduction(Some(rule), &[value], &expanded);
            }
            return Ok(Some(ConstructorApp { name, fields }));
        }
        Ok(None)
    }

    /// K-Iota: `Quot.lift α r β f h (Quot.mk α r a) ≡ f a`, and
    /// `Quot.ind α r β f (Quot.mk α r a) ≡ f a`. `arity` counts up to the major premise.
    pub fn reduce_quotient(&mut self, stack: &mut Stack, arity: usize) -> Result<Option<TermId>> {
        let Some(major_index) = stack.len().checked_sub(arity) else { return Ok(None) };
        let major = self.whnf(stack[major_index])?;
        let (head, args) = self.get_app_spine(major);
        let (Some(Kind::Quotient(QuotientPart::Ctor)), &[_, _, a]) = (self.get_kind(head), &*args)
        else {
            return Ok(None);
        };
        let function = stack[stack.len() - 4];
        stack.truncate(major_index);
        stack.push(a);
        Ok(Some(function))
    }
}
