//! `A ↠ B`: weak head normal forms.

use super::Result;
use super::checker::Checker;
use super::instantiate::Substitution;
use super::let_chain::is_long_chain;
use super::observer::collect_spine;
use crate::kernel::{Limit, Rule, Stop};
use crate::syntax::{Hint, Kind, QuotientPart, Term, TermId};

/// How far `whnf_with` reduces. Conversion unfolds definitions itself, lazily.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WhnfMode {
    /// No definition unfolds at the head, nor in the operand of a projection at the head: Lean's
    /// `whnf_core` with `cheap_proj`.
    CheapProj,
    /// No definition unfolds at the head: Lean's `whnf_core`.
    Core,
    Full,
}

/// The arguments of the head, in reverse order.
pub type Stack = Vec<TermId>;

/// Few stacks outgrow this capacity.
const STACK_CAPACITY: usize = 32;

impl Checker<'_> {
    #[inline]
    pub fn whnf(&mut self, term: TermId) -> Result<TermId> {
        self.whnf_with(term, WhnfMode::Full)
    }

    #[inline]
    pub fn whnf_core(&mut self, term: TermId) -> Result<TermId> {
        self.whnf_with(term, WhnfMode::Core)
    }

    pub fn whnf_with(&mut self, term: TermId, mode: WhnfMode) -> Result<TermId> {
        if !self.may_reduce(term, mode)? {
            return Ok(term);
        }
        if let Some(&cached) = self.cache.whnf.get(&(term, mode)) {
            self.emit_reduction(None, &[term], &[cached]);
            return Ok(cached);
        }
        self.whnf_uncached(term, mode)
    }

    #[inline(never)]
    fn whnf_uncached(&mut self, term: TermId, mode: WhnfMode) -> Result<TermId> {
        let result = self.run_nested(move |this| {
            let mut stack = Stack::with_capacity(STACK_CAPACITY);
            let head = this.push_arguments(term, &mut stack)?;
            match this.reduce_head(head, &mut stack, mode)? {
                Some(next) => this.whnf_loop(next, &mut stack, mode),
                None => Ok(term),
            }
        })?;
        self.cache.whnf.insert((term, mode), result);
        Ok(result)
    }

    /// False only if the head of `term` shows that it is normal.
    #[inline]
    fn may_reduce(&mut self, term: TermId, mode: WhnfMode) -> Result<bool> {
        let head = self.get_app_head(term);
        Ok(match self.get_term(head) {
            Term::Lam(..) => head != term,
            Term::Local(number) => self.context.get_local(number)?.value.is_some(),
            Term::Const(..) => match self.get_kind(head) {
                Some(Kind::Definition(..) | Kind::Theorem(_)) => mode == WhnfMode::Full,
                Some(Kind::Recursor(_) | Kind::Quotient(_)) => true,
                _ => false,
            },
            Term::Let { .. } | Term::Proj { .. } | Term::J { .. } => true,
            Term::Fst(_) | Term::Snd(_) => true,
            _ => false,
        })
    }

    /// Reduces `term` applied to `stack` until no reduction step applies.
    fn whnf_loop(&mut self, mut term: TermId, stack: &mut Stack, mode: WhnfMode) -> Result<TermId> {
        loop {
            let has_no_arguments = stack.is_empty();
            let head = self.push_arguments(term, stack)?;
            match self.reduce_head(head, stack, mode)? {
                Some(next) => term = next,
                None if has_no_arguments => return Ok(term),
                None => {
                    stack.reverse();
                    return Ok(self.mk_app(head, stack));
                }
            }
        }
    }

    /// Pushes the arguments of `term`, and returns its head.
    #[inline(always)]
    fn push_arguments(&mut self, mut term: TermId, stack: &mut Stack) -> Result<TermId> {
        let old_len = stack.len();
        while let Term::App(function, arg) = self.get_term(term) {
            stack.push(arg);
            term = function;
        }
        if stack.len() > self.problem.limits.depth as usize {
            return Err(Stop::GaveUp(Limit::Depth));
        }
        self.spend_steps(1 + stack.len() - old_len)?;
        Ok(term)
    }

    /// `reduce_head_by_rule`, reported to the observer if there is one.
    #[inline(always)]
    fn reduce_head(
        &mut self,
        head: TermId,
        stack: &mut Stack,
        mode: WhnfMode,
    ) -> Result<Option<TermId>> {
        match self.observer {
            None => self.reduce_head_by_rule(head, stack, mode),
            Some(_) => self.reduce_head_observed(head, stack, mode),
        }
    }

    #[cold]
    fn reduce_head_observed(
        &mut self,
        head: TermId,
        stack: &mut Stack,
        mode: WhnfMode,
    ) -> Result<Option<TermId>> {
        let redex = collect_spine(head, stack);
        let next = self.reduce_head_by_rule(head, stack, mode)?;
        Ok(next.inspect(|&next| self.emit_head_step(&redex, &collect_spine(next, stack))))
    }

    /// One reduction step at the head. If none applies, `stack` is unchanged.
    fn reduce_head_by_rule(
        &mut self,
        head: TermId,
        stack: &mut Stack,
        mode: WhnfMode,
    ) -> Result<Option<TermId>> {
        Ok(match self.get_term(head) {
            Term::Lam(..) if stack.is_empty() => None,
            Term::Lam(..) | Term::Let { .. } => Some(self.reduce_binders(head, stack, mode)?),
            Term::Local(number) => match self.context.get_local(number)?.value {
                // Reduced separately, so that the variable's other occurrences hit the cache.
                Some(value) => Some(self.whnf_with(value, mode.min(WhnfMode::Core))?),
                None => None,
            },
            Term::Fst(pair) => self.reduce_to_pair(pair)?.map(|(first, _)| first),
            Term::Snd(pair) => self.reduce_to_pair(pair)?.map(|(_, second)| second),
            Term::J { base, scrutinee, .. } => self.reduces_to_refl(scrutinee)?.then_some(base),
            Term::Proj { structure, field, value } => {
                let mode = if mode == WhnfMode::CheapProj { mode } else { WhnfMode::Full };
                let value = self.whnf_with(value, mode)?;
                self.reduce_proj_core(structure, field, value)?
            }
            Term::Const(..) => match self.get_kind(head) {
                Some(Kind::Recursor(recursor)) => self.reduce_recursor(head, recursor, stack)?,
                Some(Kind::Quotient(QuotientPart::Lift)) => self.reduce_quotient(stack, 6)?,
                Some(Kind::Quotient(QuotientPart::Ind)) => self.reduce_quotient(stack, 5)?,
                _ if mode < WhnfMode::Full => None,
                _ if let Some(result) = self.reduce_nat(head, stack)? => {
                    stack.clear();
                    Some(result)
                }
                _ => self.instantiate_value(head)?,
            },
            _ => None,
        })
    }

    /// K-Beta or K-Delta at the head, and then at each link of a long chain. Their values accumulate
    /// in one substitution, so that the innermost body is not traversed once for each link.
    fn reduce_binders(
        &mut self,
        mut head: TermId,
        stack: &mut Stack,
        mode: WhnfMode,
    ) -> Result<TermId> {
        let values = &mut Substitution::default();
        loop {
            let body = match self.get_term(head) {
                Term::Lam(..) if !stack.is_empty() => self.bind_arguments(head, stack, values),
                Term::Let { .. } => self.bind_let_values(head, values)?,
                Term::Var(_) => return self.reduce_value(head, values, stack, mode),
                _ => return self.instantiate(head, values),
            };
            let old_len = stack.len();
            head = self.push_arguments(body, stack)?;
            for arg in &mut stack[old_len..] {
                *arg = self.instantiate(*arg, values)?;
            }
            if matches!(self.get_term(head), Term::Lam(..) | Term::Let { .. })
                && !is_long_chain(&self.store, body, &mut self.budget)
            {
                return self.instantiate(head, values);
            }
        }
    }

    /// K-Beta: `(λ A. b) a ≡ b[a]`, for as many arguments as there are binders. Returns `b`.
    #[inline]
    fn bind_arguments(
        &self,
        mut term: TermId,
        stack: &mut Stack,
        values: &mut Substitution,
    ) -> TermId {
        while let Term::Lam(_, body) = self.get_term(term)
            && let Some(arg) = stack.pop()
        {
            values.push(arg);
            term = body;
        }
        term
    }

    /// K-Delta: `let A := v; b ≡ b[v]`, for all consecutive `let`s. Returns `b`.
    #[inline]
    pub fn bind_let_values(
        &mut self,
        mut term: TermId,
        values: &mut Substitution,
    ) -> Result<TermId> {
        while let Term::Let { value, body, .. } = self.get_term(term) {
            self.spend_step()?;
            let value = self.instantiate(value, values)?;
            values.push(value);
            term = body;
        }
        Ok(term)
    }

    /// The value of `variable`, which is the head of `stack`. It is reduced separately, so that its
    /// other occurrences hit the cache.
    #[inline]
    fn reduce_value(
        &mut self,
        variable: TermId,
        values: &mut Substitution,
        stack: &Stack,
        mode: WhnfMode,
    ) -> Result<TermId> {
        let value = self.instantiate(variable, values)?;
        self.whnf_with(value, if stack.is_empty() { mode } else { mode.min(WhnfMode::Core) })
    }

    /// K-Pair-Beta: the components of what reduces to `(a, b)`.
    fn reduce_to_pair(&mut self, pair: TermId) -> Result<Option<(TermId, TermId)>> {
        let pair = self.whnf(pair)?;
        Ok(if let Term::Pair(a, b) = self.get_term(pair) { Some((a, b)) } else { None })
    }

    /// K-J-Beta: `J m d p ≡ d` when `p` reduces to `refl a`.
    fn reduces_to_refl(&mut self, path: TermId) -> Result<bool> {
        let path = self.whnf(path)?;
        Ok(matches!(self.get_term(path), Term::Refl(_)))
    }

    /// K-Delta: a definition or theorem is its value, at the given levels. A theorem does not
    /// unfold while a worker is validated.
    pub fn instantiate_value(&mut self, head: TermId) -> Result<Option<TermId>> {
        if let Term::Const(name, _) = self.get_term(head)
            && let Some(constant) = self.get_reducible_constant(name)
            && let Kind::Definition(value, _) | Kind::Theorem(value) = constant.kind
            && (self.sum_local.is_none() || matches!(constant.kind, Kind::Definition(..)))
        {
            return self.instantiate_constant(head, constant, value).map(Some);
        }
        Ok(None)
    }

    /// The reducibility hint of the constant `head`, if it can unfold.
    pub fn get_hint(&self, head: TermId) -> Option<Hint> {
        match self.get_kind(head)? {
            Kind::Definition(_, hint) => Some(*hint),
            Kind::Theorem(_) if self.sum_local.is_none() => Some(Hint::Opaque),
            _ => None,
        }
    }

    /// Unfolds the head of `term` once, and reduces the result in `WhnfMode::CheapProj`.
    pub fn unfold_definition(&mut self, term: TermId) -> Result<TermId> {
        if let Some(&cached) = self.cache.unfolded.get(&term) {
            self.emit_reduction(None, &[term], &[cached]);
            return Ok(cached);
        }
        let mut stack = Stack::with_capacity(STACK_CAPACITY);
        let head = self.push_arguments(term, &mut stack)?;
        let value = self.instantiate_value(head)?.unwrap_or(head);
        self.emit_reduction(Some(Rule::Delta), &[head], &[value]);
        let result = self.whnf_loop(value, &mut stack, WhnfMode::CheapProj)?;
        self.cache.unfolded.insert(term, result);
        Ok(result)
    }
}
