//! K-Nat-Literal, and literals during conversion.

use crate::syntax::Natural;
use crate::syntax::natural::count_bits;

use super::Result;
use super::checker::Checker;
use super::error::TypeError;
use super::sequence_literal::SequenceKind;
use crate::kernel::{Dependant, Rule};
use crate::syntax::{Kind, NatId, Term, TermId};

/// `Nat`, `Nat.zero` and `Nat.succ`.
#[derive(Clone, Copy)]
pub struct NatConstants {
    pub nat: TermId,
    pub zero: TermId,
    pub succ: TermId,
}

impl Checker<'_> {
    /// K-Nat-Literal: `n ⇒ Nat`.
    pub fn infer_nat_literal(&mut self) -> Result<TermId> {
        Ok(self.expect_nat_constants()?.nat)
    }

    pub fn expect_nat_constants(&mut self) -> Result<NatConstants> {
        self.find_nat_constants()?.ok_or_else(|| TypeError::InvalidNat.into())
    }

    /// K-Nat-Literal's premise: `Nat : Sort 1` is an earlier inductive type, alone in its block,
    /// with just `Nat.zero : Nat` and `Nat.succ : Nat → Nat`.
    pub fn find_nat_constants(&mut self) -> Result<Option<NatConstants>> {
        if self.cache.nat_constants.is_none()
            && let [Some(ty), Some(zero), Some(succ)] = ["Nat", "Nat.zero", "Nat.succ"]
                .map(|path| self.find_dependency(Dependant::NatLiteral, path))
            && let Kind::Inductive(inductive) = &ty.kind
            && *inductive.all == [ty.name]
            && *inductive.constructors == [zero.name, succ.name]
            && ty.level_params.is_empty()
            && let Term::Sort(level) = self.get_term(ty.ty)
            && self.evaluate_level(level)? == Some(1)
        {
            let nat = self.mk_const(ty.name, &[]);
            if zero.ty == nat && self.get_term(succ.ty) == Term::Pi(nat, nat) {
                let (zero, succ) = (self.mk_const(zero.name, &[]), self.mk_const(succ.name, &[]));
                self.cache.nat_constants = Some(NatConstants { nat, zero, succ });
            }
        }
        Ok(self.cache.nat_constants)
    }

    pub fn intern_nat(&mut self, value: &Natural) -> NatId {
        self.budget.charge_bytes(48 + (count_bits(value) / 8) as usize);
        self.store.add_nat(value)
    }

    pub fn mk_nat_literal(&mut self, value: &Natural) -> TermId {
        let number = self.intern_nat(value);
        self.add_term(Term::Nat(number))
    }

    /// `0 ≡ Nat.zero` and `n+1 ≡ Nat.succ n`.
    pub fn expand_nat_literal(&mut self, number: NatId) -> Result<TermId> {
        let NatConstants { zero, succ, .. } = self.expect_nat_constants()?;
        if self.store.nat(number).is_zero() {
            return Ok(zero);
        }
        let predecessor = self.mk_nat_literal(&(self.store.nat(number) - 1u32));
        Ok(self.add_term(Term::App(succ, predecessor)))
    }

    /// `A₁ → … → Aₙ → result`, for closed types.
    pub fn mk_arrows(&mut self, domains: &[TermId], result: TermId) -> TermId {
        domains.iter().rev().fold(result, |rest, &domain| self.add_term(Term::Pi(domain, rest)))
    }

    /// Expands a literal or folds arithmetic in `term`, if that advances its comparison with
    /// `other`.
    #[inline(always)]
    pub fn reduce_literal_step(
        &mut self,
        term: TermId,
        head: TermId,
        other: TermId,
    ) -> Result<Option<TermId>> {
        let (rule, next) = match self.get_term(term) {
            Term::Nat(number) if self.find_applied_constructor(other).is_some() => {
                (Rule::NatLiteral, Some(self.expand_nat_literal(number)?))
            }
            Term::Str(_) => self.expand_unless_deferred(SequenceKind::String, term, other)?,
            Term::Bytes(_) => self.expand_unless_deferred(SequenceKind::Bytes, term, other)?,
            Term::App(..) if self.operations.recognize_operation(self.get_term(head)).is_some() => {
                (Rule::Arithmetic, self.fold_arithmetic(term, other)?)
            }
            _ => return Ok(None),
        };
        Ok(next.inspect(|&next| self.emit_reduction(Some(rule), &[term], &[next])))
    }

    /// K-Arithmetic on `term`, during its comparison with `other`. If `term` has a local, Lean
    /// unfolds the operation instead, which decides `n * 0 ≡ 0` without evaluating `n`. Such a term
    /// is therefore folded only if `other` is a value and the operands are cheap to evaluate.
    /// Forms are always folded.
    fn fold_arithmetic(&mut self, term: TermId, other: TermId) -> Result<Option<TermId>> {
        let fold = |this: &mut Self| {
            let (head, mut stack) = this.get_app_spine(term);
            stack.reverse();
            this.reduce_nat(head, &stack)
        };
        if !self.store.has_local(term) || self.sum_local.is_some() {
            return fold(self);
        }
        let other_is_value = matches!(self.get_term(other), Term::Nat(_))
            || self.find_applied_constructor(other).is_some_and(|(_, found)| found.fields == 0);
        if other_is_value { self.run_speculatively(fold) } else { Ok(None) }
    }
}
