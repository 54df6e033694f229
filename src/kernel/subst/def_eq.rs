//! `a ≡ b`, for closed and well-typed terms.
//!
//! The sides are two types, or two terms of one type. Only the heads of two stuck eliminations,
//! and the values of two projections, may differ in type. Neither is a λ or a pair, so K-Eta and
//! K-Pair-Eta need no types. The other forms of η compare types, and K-Proof-Irrelevance checks
//! that each side is a proof.

use std::cmp::Ordering;
use std::mem::discriminant;
use std::ops::ControlFlow::{self, Break, Continue};

use smallvec::SmallVec;

use super::Result;
use super::checker::Checker;
use super::instantiate::Telescope;
use super::observer::{Event, Relation};
use super::whnf::WhnfMode;
use crate::kernel::Rule;
use crate::syntax::{Hint, NameId, Term, TermId};

/// `reduce_lazy_delta` uses its cache after this many steps, and adds one entry for this many.
const DELTA_CACHE_PERIOD: usize = 8;

pub type Sides = (TermId, TermId);

/// A result, or the two terms that remain to be compared.
pub type DeltaResult = ControlFlow<bool, Sides>;

/// Two stuck applications that are congruent if their `last` arguments are convertible.
struct PendingApplication {
    stuck: Sides,
    last: Sides,
}

impl Checker<'_> {
    #[inline]
    pub fn is_def_eq(&mut self, a: TermId, b: TermId) -> Result<bool> {
        if a == b { Ok(true) } else { self.is_def_eq_loop((a, b)) }
    }

    /// Iterates over last arguments, so that a long numeral or list uses no stack. Each enclosing
    /// comparison is pending until their result is known, and tries η if it is false
    /// (`caches-subst-convertible-waiting-eta`).
    fn is_def_eq_loop(&mut self, mut sides: Sides) -> Result<bool> {
        let mut pending = SmallVec::<(Sides, Sides), 2>::new();
        let mut result = loop {
            self.emit_event(Event::Begin(Relation::Conversion, None, self.context.len()));
            if let Some(&cached) = self.cache.def_eq.get(&sides) {
                self.emit_conversion(sides, Some(cached));
                break Ok(cached);
            }
            match self.run_nested(|this| this.is_def_eq_core(sides)) {
                Ok(Continue(PendingApplication { stuck, last })) => {
                    pending.push((sides, stuck));
                    self.budget.entry_count += 1;
                    sides = last;
                }
                Ok(Break(result)) => break self.record_def_eq(sides, Ok(result)),
                Err(stop) => break self.record_def_eq(sides, Err(stop)),
            }
        };
        while let Some((sides, (a, b))) = pending.pop() {
            self.budget.entry_count -= 1;
            if let Ok(false) = result {
                result = self.run_nested(|this| this.try_eta(a, b));
            }
            result = self.record_def_eq(sides, result);
        }
        result
    }

    #[inline]
    fn record_def_eq(&mut self, sides: Sides, result: Result<bool>) -> Result<bool> {
        self.emit_conversion(sides, result.as_ref().ok().copied());
        result.inspect(|&holds| _ = self.cache.def_eq.insert(sides, holds))
    }

    /// Compares pair by pair, from the left, so that each pair has convertible types.
    pub fn is_def_eq_list(&mut self, left: &[TermId], right: &[TermId]) -> Result<bool> {
        if left.len() != right.len() {
            return Ok(false);
        }
        for (&a, &b) in left.iter().zip(right) {
            if !self.is_def_eq(a, b)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_def_eq_core(&mut self, original: Sides) -> Result<ControlFlow<bool, PendingApplication>> {
        let (a, b) = (
            self.whnf_with(original.0, WhnfMode::CheapProj)?,
            self.whnf_with(original.1, WhnfMode::CheapProj)?,
        );
        if a == b {
            return Ok(Break(true));
        }
        // The bodies of two λs usually decide, which saves inferring their types.
        if let (Term::Lam(..), Term::Lam(..)) = (self.get_term(a), self.get_term(b)) {
            return Ok(Break(
                self.is_def_eq_binding(a, b)? || self.is_def_eq_proof_irrel(original, (a, b))?,
            ));
        }
        // A term's handle is greater than those of its arguments.
        if self.is_def_eq_proof_irrel(original, (a, b))?
            || self.unfolds_to_argument(a.max(b), a.min(b))?
        {
            return Ok(Break(true));
        }
        let (a, b) = match self.reduce_lazy_delta(a, b)? {
            Break(result) => return Ok(Break(result)),
            Continue(stuck) => stuck,
        };
        let are_equal_projections = match self.match_projections(a, b) {
            Some((structure, field, p, q)) => self.is_def_eq_proj(structure, field, p, q)?,
            None => self.are_projections_of_alias(a, b)?,
        };
        if are_equal_projections {
            return Ok(Break(true));
        }
        let reduced = (self.whnf_core(a)?, self.whnf_core(b)?);
        if reduced != (a, b) {
            return self.is_def_eq(reduced.0, reduced.1).map(Break);
        }
        if self.is_lean_438() && self.try_eta_unit_constructor(a, b)? {
            return Ok(Break(true));
        }
        if let (Term::App(f, x), Term::App(g, y)) = (self.get_term(a), self.get_term(b))
            && self.is_def_eq_app(f, g)?
        {
            let rest = PendingApplication { stuck: (a, b), last: (x, y) };
            return Ok(if x == y { Break(true) } else { Continue(rest) });
        }
        Ok(Break(self.is_congruent(a, b)? || self.try_eta(a, b)?))
    }

    /// K-Delta: unfolds one side or both, until the comparison is decided or neither side unfolds.
    fn reduce_lazy_delta(&mut self, mut a: TermId, mut b: TermId) -> Result<DeltaResult> {
        let (mut step_count, mut checkpoints) = (0, Vec::new());
        let result = loop {
            self.spend_step()?;
            if let Some(result) = self.quick_is_def_eq(a, b)? {
                break Break(result);
            }
            step_count += 1;
            if step_count >= DELTA_CACHE_PERIOD
                && let Some(cached) = self.find_cached_delta((a, b))
            {
                break cached;
            }
            if step_count.is_multiple_of(DELTA_CACHE_PERIOD) {
                self.budget.charge_bytes(size_of::<Sides>());
                checkpoints.push((a, b));
            }
            match self.lazy_delta_step(a, b)? {
                Continue(next) if next != (a, b) => (a, b) = next,
                progress => break progress,
            }
        };
        for sides in checkpoints {
            self.cache.lazy_delta.insert(sides, result);
        }
        Ok(result)
    }

    fn find_cached_delta(&mut self, sides: Sides) -> Option<DeltaResult> {
        let cached = *self.cache.lazy_delta.get(&sides)?;
        if let Continue(stuck) = cached {
            self.emit_reduction(None, &[sides.0], &[stuck.0]);
            self.emit_reduction(None, &[sides.1], &[stuck.1]);
        }
        Some(cached)
    }

    /// Unfolds the side whose head has the greater reducibility hint. Two applications of one
    /// definition are first compared by their arguments.
    fn lazy_delta_step(&mut self, a: TermId, b: TermId) -> Result<DeltaResult> {
        let (head_a, head_b) = (self.get_app_head(a), self.get_app_head(b));
        if let Some(a) = self.reduce_literal_step(a, head_a, b)? {
            return Ok(Continue((a, b)));
        }
        if let Some(b) = self.reduce_literal_step(b, head_b, a)? {
            return Ok(Continue((a, b)));
        }
        let (hint_a, hint_b) = (self.get_hint(head_a), self.get_hint(head_b));
        Ok(Continue(match hint_a.cmp(&hint_b) {
            Ordering::Greater if let Some(b) = self.try_unfold_proj_app(b, head_b)? => (a, b),
            Ordering::Less if let Some(a) = self.try_unfold_proj_app(a, head_a)? => (a, b),
            Ordering::Greater => (self.unfold_definition(a)?, b),
            Ordering::Less => (a, self.unfold_definition(b)?),
            Ordering::Equal if hint_a.is_none() => (a, b),
            Ordering::Equal => {
                if matches!(hint_a, Some(Hint::Regular(_)))
                    && self.is_def_eq_const(head_a, head_b)?
                    && self.is_def_eq_args_or_reducts(a, b)?
                {
                    return Ok(Break(true));
                }
                (self.unfold_definition(a)?, self.unfold_definition(b)?)
            }
        }))
    }

    /// The reduct of `term`, if its head is a projection that is not stuck. The reduct is often the
    /// definition on the other side, which then need not unfold.
    pub fn try_unfold_proj_app(&mut self, term: TermId, head: TermId) -> Result<Option<TermId>> {
        if !matches!(self.get_term(head), Term::Proj { .. }) {
            return Ok(None);
        }
        Ok(Some(self.whnf_core(term)?).filter(|&reduced| reduced != term))
    }

    /// `(S, i, p, q)`, if the terms are `p.i of S` and `q.i of S`.
    #[inline]
    pub fn match_projections(&self, a: TermId, b: TermId) -> Option<(NameId, u32, TermId, TermId)> {
        let Term::Proj { structure, field, value: p } = self.get_term(a) else { return None };
        let other @ Term::Proj { value: q, .. } = self.get_term(b) else { return None };
        (other == Term::Proj { structure, field, value: q }).then_some((structure, field, p, q))
    }

    /// `p.i ≡ q.i`, with `p` and `q` unfolded lazily.
    fn is_def_eq_proj(
        &mut self,
        structure: NameId,
        field: u32,
        p: TermId,
        q: TermId,
    ) -> Result<bool> {
        let (mut p, mut q) =
            (self.whnf_with(p, WhnfMode::CheapProj)?, self.whnf_with(q, WhnfMode::CheapProj)?);
        while p != q {
            self.spend_step()?;
            match self.lazy_delta_step(p, q)? {
                Break(result) => return Ok(result),
                Continue(next) if next != (p, q) => (p, q) = next,
                Continue(_) => break,
            }
        }
        match (
            self.reduce_proj_core(structure, field, p)?,
            self.reduce_proj_core(structure, field, q)?,
        ) {
            (Some(x), Some(y)) => self.is_def_eq(x, y),
            _ => self.is_def_eq(p, q),
        }
    }

    /// The result, if both sides have the same term constructor and it is not an eliminator.
    fn quick_is_def_eq(&mut self, a: TermId, b: TermId) -> Result<Option<bool>> {
        use Term::*;
        Ok(Some(match (self.get_term(a), self.get_term(b)) {
            _ if a == b => true,
            (Sort(k), Sort(l)) => self.emit_rule(Rule::Level).is_level_equiv(k, l)?,
            (Pi(..), Pi(..)) | (Lam(..), Lam(..)) => self.is_def_eq_binding(a, b)?,
            (Sigma(..), Sigma(..)) | (Refine(..), Refine(..)) => self.is_def_eq_binding(a, b)?,
            (Pair(w, x), Pair(y, z)) => self.is_def_eq_list(&[w, x], &[y, z])?,
            (Id { ty: s, lhs: w, rhs: x }, Id { ty: t, lhs: y, rhs: z }) => {
                self.is_def_eq_list(&[s, w, x], &[t, y, z])?
            }
            (Refl(x), Refl(y)) => self.is_def_eq(x, y)?,
            (Nat(_), Nat(_)) | (Str(_), Str(_)) | (Bytes(_), Bytes(_)) => false,
            _ => return Ok(None),
        }))
    }

    /// Compares domains, and then bodies under a fresh local, for all consecutive binders. The
    /// `let`s between the binders of a type are reduced in the same substitution.
    fn is_def_eq_binding(&mut self, a: TermId, b: TermId) -> Result<bool> {
        let split_binder = |node| match node {
            Term::Pi(d, c) | Term::Lam(d, c) | Term::Sigma(d, c) | Term::Refine(d, c) => {
                Some((discriminant(&node), d, c))
            }
            _ => None,
        };
        let reduces_lets = self.observer.is_none() && !matches!(self.get_term(a), Term::Lam(..));
        self.with_scope(|this| {
            let (mut a, mut b, mut have_same_values) = (Telescope::new(a), Telescope::new(b), true);
            while let Some((kind_a, domain_a, body_a)) = split_binder(this.get_term(a.rest))
                && let Some((kind_b, domain_b, body_b)) = split_binder(this.get_term(b.rest))
                && kind_a == kind_b
                && (a.values.is_empty() || !this.is_closed(a.rest) || !this.is_closed(b.rest))
            {
                let domain = this.instantiate(domain_a, &mut a.values)?;
                if domain_a != domain_b || !have_same_values {
                    let other = this.instantiate(domain_b, &mut b.values)?;
                    if !this.is_def_eq(domain, other)? {
                        return Ok(false);
                    }
                }
                if body_a == body_b && have_same_values {
                    return Ok(true);
                }
                let variable = this.push_local(domain)?;
                b.values.push(this.inherit_name(b.rest, variable));
                a.values.push(this.inherit_name(a.rest, variable));
                (a.rest, b.rest) = (body_a, body_b);
                if reduces_lets {
                    a.rest = this.bind_let_values(body_a, &mut a.values)?;
                    b.rest = this.bind_let_values(body_b, &mut b.values)?;
                    have_same_values &= (a.rest, b.rest) == (body_a, body_b);
                }
            }
            let (a, b) = (this.instantiate_rest(&mut a)?, this.instantiate_rest(&mut b)?);
            this.is_def_eq(a, b)
        })
    }

    /// Whether the heads of `a` and `b` are convertible, and their arguments too.
    fn is_def_eq_app(&mut self, a: TermId, b: TermId) -> Result<bool> {
        if a == b {
            return Ok(true);
        }
        let ((f, xs), (g, ys)) = (self.get_app_spine(a), self.get_app_spine(b));
        Ok(xs.len() == ys.len() && self.is_def_eq_head(f, g)? && self.is_def_eq_list(&xs, &ys)?)
    }

    /// K-Partial-Eta does not apply to the heads of two applications: they may differ in type, and
    /// it would compare applications of them again.
    #[inline]
    fn is_def_eq_head(&mut self, f: TermId, g: TermId) -> Result<bool> {
        if f != g && self.is_after_lean_426() && (self.is_partial_app(f) || self.is_partial_app(g))
        {
            return self.is_def_eq_const(f, g);
        }
        self.is_def_eq(f, g)
    }

    /// Whether two stuck terms, other than applications, have the same term constructor and
    /// convertible children.
    fn is_congruent(&mut self, a: TermId, b: TermId) -> Result<bool> {
        use Term::*;
        match (self.get_term(a), self.get_term(b)) {
            (Const(c, _), Const(d, _)) if c == d => {
                self.emit_rule(Rule::Delta).is_def_eq_const(a, b)
            }
            (Fst(p), Fst(q)) | (Snd(p), Snd(q)) => self.is_def_eq(p, q),
            (J { motive: m, base: d, scrutinee: p }, J { motive: n, base: e, scrutinee: q }) => {
                self.is_def_eq_list(&[p, m, d], &[q, n, e])
            }
            _ => Ok(false),
        }
    }

    /// K-Delta: `c.{k…} ≡ c.{l…}` when the levels are equal one by one.
    pub fn is_def_eq_const(&mut self, a: TermId, b: TermId) -> Result<bool> {
        match (self.get_term(a), self.get_term(b)) {
            (Term::Const(c, ks), Term::Const(d, ls)) if c == d => self.are_levels_equiv(ks, ls),
            _ => Ok(false),
        }
    }

    pub fn is_def_eq_args(&mut self, a: TermId, b: TermId) -> Result<bool> {
        let ((_, xs), (_, ys)) = (self.get_app_spine(a), self.get_app_spine(b));
        self.is_def_eq_list(&xs, &ys)
    }
}
