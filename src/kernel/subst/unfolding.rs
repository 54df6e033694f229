//! Tests for a common reduct of the two sides of a comparison, where the usual order of steps would
//! first start an evaluation that may be infeasible.
//!
//! Reduction at the head is deterministic, so the usual order would reach that reduct too, unless it
//! succeeded earlier. So these tests change the cost, never the result.

use std::cmp::Ordering;

use super::Result;
use super::checker::Checker;
use super::whnf::WhnfMode;
use crate::syntax::{Hint, Term, TermId};

impl Checker<'_> {
    /// Whether `term` has the argument `argument` and unfolds to it, as `ite c t e` does to `t`,
    /// although by their hints `argument` would unfold first.
    /// The caller has charged the fuel for the spine of `term`.
    /// Regression test: `an_application_unfolds_to_its_argument_before_that_is_evaluated`.
    #[inline]
    pub fn unfolds_to_argument(&mut self, term: TermId, argument: TermId) -> Result<bool> {
        let has_argument = self.iter_arguments_reversed(term).any(|other| other == argument);
        Ok(has_argument
            && self.get_head_hint(argument) >= self.get_head_hint(term)
            && self.unfolds_to(term, argument)?)
    }

    /// Whether the sides are `p.i args…` and `q.i args…`, and one of `p` and `q` unfolds to the
    /// other.
    /// Regression test: `applied_projections_are_compared_before_their_operands_are_evaluated`.
    pub fn are_projections_of_alias(&mut self, mut a: TermId, mut b: TermId) -> Result<bool> {
        while let (Term::App(f, x), Term::App(g, y)) = (self.get_term(a), self.get_term(b))
            && x == y
        {
            self.spend_step()?;
            (a, b) = (f, g);
        }
        let Some((_, _, p, q)) = self.match_projections(a, b) else { return Ok(false) };
        let (p, q) =
            (self.whnf_with(p, WhnfMode::CheapProj)?, self.whnf_with(q, WhnfMode::CheapProj)?);
        match self.get_head_hint(p).cmp(&self.get_head_hint(q)) {
            Ordering::Greater => self.unfolds_to(p, q),
            Ordering::Less => self.unfolds_to(q, p),
            Ordering::Equal => Ok(false),
        }
    }

    /// Whether two applications of one definition have convertible arguments. If that is expensive
    /// to decide, it is also true if they unfold to one term, as `false && a` and `false && b` do.
    /// Regression test: `expensive_arguments_are_not_compared_if_unfolding_discards_them`.
    #[inline]
    pub fn is_def_eq_args_or_reducts(&mut self, a: TermId, b: TermId) -> Result<bool> {
        // A nested comparison finds no retry left, so it does not speculate.
        let retries = std::mem::take(&mut self.budget.remaining_retries);
        if retries == 0 {
            return self.is_def_eq_args(a, b);
        }
        let result = match self.run_speculatively(|this| this.is_def_eq_args(a, b).map(Some))? {
            None => self.have_common_reduct(a, b, Ord::cmp)?.then_some(true),
            decided => decided,
        };
        self.budget.remaining_retries = retries - u32::from(result.is_none());
        result.map_or_else(|| self.is_def_eq_args(a, b), Ok)
    }

    /// Whether `term` becomes `target` when only its own head unfolds.
    fn unfolds_to(&mut self, term: TermId, target: TermId) -> Result<bool> {
        self.have_common_reduct(term, target, |_, _| Ordering::Greater)
    }

    /// Whether the sides become identical within the fuel of a speculative computation. Each step
    /// unfolds the side whose hint is greater by `compare_hints`, or both.
    #[cold]
    fn have_common_reduct(
        &mut self,
        a: TermId,
        b: TermId,
        compare_hints: fn(&Option<Hint>, &Option<Hint>) -> Ordering,
    ) -> Result<bool> {
        let result = self.run_speculatively(|this| {
            let mut sides = Some((a, b));
            while let Some((a, b)) = sides
                && a != b
            {
                this.spend_step()?;
                let order = compare_hints(&this.get_head_hint(a), &this.get_head_hint(b));
                let a = if order.is_ge() { this.unfold_unless_native(a)? } else { Some(a) };
                let b = if order.is_le() { this.unfold_unless_native(b)? } else { Some(b) };
                sides = a.zip(b);
            }
            Ok(sides)
        });
        Ok(result?.is_some())
    }

    /// `unfold_definition(term)`, if its head is a definition other than a native operation.
    fn unfold_unless_native(&mut self, term: TermId) -> Result<Option<TermId>> {
        let head = self.get_app_head(term);
        let is_native = self.operations.recognize_operation(self.get_term(head)).is_some();
        if is_native || self.get_hint(head).is_none() {
            return Ok(None);
        }
        self.unfold_definition(term).map(Some)
    }

    fn get_head_hint(&mut self, term: TermId) -> Option<Hint> {
        let head = self.get_app_head(term);
        self.get_hint(head)
    }
}
