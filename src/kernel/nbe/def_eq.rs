//! Conversion. Definitions unfold lazily, and η applies to a fresh variable.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::checker::{NbeChecker, Result};
use super::level::LevelValue;
use super::machine::Delta;
use super::strategy::{Side, Strategy};
use super::suspension::Job;
use super::value::{HeadKind, Node, Tag, Value};
use crate::syntax::{Hint, Kind};

/// The state of a comparison.
pub enum Progress {
    Decided(bool),
    /// It reduces to the comparison of these two values.
    Pending(Value, Value),
    /// Neither side unfolds.
    Stuck,
}

use Progress::{Decided, Pending, Stuck};

type Pairs = SmallVec<(Value, Value), 6>;

impl NbeChecker<'_> {
    /// `a ≡ b`, for two types or for two values of one type. The operands of two stuck eliminations
    /// may differ in type: they are neutral and not proofs, so only congruence and the rules that
    /// compare types apply to them.
    #[inline(always)]
    pub fn is_def_eq(&mut self, a: Value, b: Value) -> Result<bool> {
        if a == b { Ok(true) } else { self.is_def_eq_core(a, b) }
    }

    /// Last arguments are compared in this loop, so a long chain of them takes no stack.
    #[inline(never)]
    fn is_def_eq_core(&mut self, mut a: Value, mut b: Value) -> Result<bool> {
        // Each comparison that depends on the next, with the normal forms of its two sides.
        let mut pending = SmallVec::<[Value; 4], 2>::new();
        let mut equal = loop {
            if let Some(cached) = self.memo.conversions.get(a, b) {
                break cached;
            }
            let (mut x, mut y) = (a, b);
            let progress = self
                .call_nested(|this| this.compare_values(&mut x, &mut y))
                .inspect_err(|_| self.save_comparisons(&pending, [a, b, a, b]))?;
            if let Decided(equal) = progress {
                self.memo.conversions.insert(a, b, equal);
                break equal;
            }
            pending.push([a, b, x, y]);
            let Pending(next_a, next_b) = progress else { break false };
            if next_a == next_b {
                break true;
            }
            self.track_buffer(&pending);
            (a, b) = (next_a, next_b);
        };
        while let Some([a, b, x, y]) = pending.pop() {
            equal = equal
                || self
                    .call_nested(|this| this.is_def_eq_by_eta(x, y))
                    .inspect_err(|_| self.save_comparisons(&pending, [a, b, x, y]))?;
            self.memo.conversions.insert(a, b, equal);
        }
        Ok(equal)
    }

    /// Saves each comparison in progress, and what its sides have unfolded to.
    #[cold]
    fn save_comparisons(&mut self, pending: &[[Value; 4]], current: [Value; 4]) {
        if !self.is_suspending() {
            return;
        }
        for &[a, b, x, y] in pending.iter().chain([&current]) {
            self.suspension.roots.extend([a, b]);
            if (a, b) != (x, y) {
                // Both sides have been reduced, so this only reads the cache.
                let [a, b] = [a, b].map(|side| self.get_cached_whnf_core(side).unwrap_or(side));
                self.save_state(self.get_lazy_delta_job(a, b), &[x, y]);
            }
        }
    }

    #[inline(always)]
    fn get_lazy_delta_job(&self, a: Value, b: Value) -> Job {
        Job::LazyDelta(a, b, !matches!(self.strategy, Strategy::Alternate))
    }

    /// Unless it decides, this leaves both sides in weak head normal form.
    fn compare_values(&mut self, a: &mut Value, b: &mut Value) -> Result<Progress> {
        if self.heap[*a].head_kind > HeadKind::Constructor && self.is_structurally_equal(*a, *b)? {
            return Ok(Decided(true));
        }
        // A redex hides its head, which is what identifies a proof.
        let find_probe = |this: &Self, sides: [Value; 2]| {
            sides.into_iter().find(|&side| this.heap[this.heap.get_head(side)].tag != Tag::Lam)
        };
        let original = [*a, *b];
        let probe = find_probe(self, original);
        if self.are_proofs(probe, original)? {
            return Ok(Decided(true));
        }
        (*a, *b) = (self.whnf_core(*a)?, self.whnf_core(*b)?);
        if probe.is_none() && a != b && self.are_proofs(find_probe(self, [*a, *b]), original)? {
            return Ok(Decided(true));
        }
        if self.is_lean_438() && a != b && self.is_def_eq_by_unit_eta(*a, *b)? {
            return Ok(Decided(true));
        }
        match self.reduce_lazy_delta(a, b)? {
            Some(equal) => Ok(Decided(equal)),
            None => self.compare_rigid(*a, *b),
        }
    }

    /// K-Proof-Irrelevance. The `sides` have one type, so `probe`, which is one of them or its
    /// reduct, answers for both if the sort of its type is known.
    #[inline(always)]
    fn are_proofs(&mut self, probe: Option<Value>, sides: [Value; 2]) -> Result<bool> {
        let Some(probe) = probe else { return Ok(false) };
        self.classify_proof(probe)?.map_or_else(|| self.has_proof_reduct(sides), Ok)
    }

    /// Whether one of the `sides` is a proof, before reduction or after it.
    #[cold]
    fn has_proof_reduct(&mut self, sides: [Value; 2]) -> Result<bool> {
        for reduce in [|_: &mut Self, value| Ok(value), Self::whnf_core, Self::whnf] {
            for side in sides {
                let reduct = reduce(self, side)?;
                if let Some(is_proof) = self.classify_proof(reduct)? {
                    return Ok(is_proof);
                }
            }
        }
        Ok(false)
    }

    /// Unfolds two reduced values until that decides, or until neither unfolds.
    fn reduce_lazy_delta(&mut self, a: &mut Value, b: &mut Value) -> Result<Option<bool>> {
        let job = self.get_lazy_delta_job(*a, *b);
        if let Some(state) = self.take_state(job) {
            (*a, *b) = (state[0], state[1]);
        }
        while a != b {
            self.consume_step()?;
            match self.lazy_delta_step(*a, *b).inspect_err(|_| self.save_state(job, &[*a, *b]))? {
                Decided(equal) => return Ok(Some(equal)),
                Pending(x, y) => (*a, *b) = (x, y),
                Stuck => return Ok(None),
            }
        }
        Ok(Some(true))
    }

    fn lazy_delta_step(&mut self, a: Value, b: Value) -> Result<Progress> {
        let (x, y) = (self.heap[a], self.heap[b]);
        if matches!(x.tag, Tag::Str | Tag::Bytes) && x.tag == y.tag {
            return Ok(Decided(false));
        }
        // Looking for numerals under an open operation could take time unary in a constant.
        let is_computable = |this: &Self, node: &Node| {
            node.head_kind == HeadKind::Arithmetic && (node.depth == 0 || this.forms.is_some())
        };
        if is_computable(self, &x)
            && let Some(progress) = self.evaluate_side((a, b), Side::Left, Self::reduce_nat)?
        {
            return Ok(progress);
        }
        if is_computable(self, &y)
            && let Some(progress) = self.evaluate_side((a, b), Side::Right, Self::reduce_nat)?
        {
            return Ok(progress);
        }
        let defined =
            |node: &Node| (HeadKind::Defined..=HeadKind::Abbreviation).contains(&node.head_kind);
        let projects = |node: &Node| node.head_kind == HeadKind::Projection;
        if projects(&x) && projects(&y) && self.are_projections_lazily_equal(a, b)? {
            return Ok(Decided(true));
        }
        if (projects(&x) || projects(&y))
            && let progress @ Pending(..) = self.unfold_sides((a, b), projects(&x), projects(&y))?
        {
            return Ok(progress);
        }
        let (order, evaluated_side) = match (defined(&x), defined(&y)) {
            (false, false) => return Ok(Stuck),
            (true, false) => (Ordering::Greater, (y.tag != Tag::App).then_some(Side::Left)),
            (false, true) => (Ordering::Less, (x.tag != Tag::App).then_some(Side::Right)),
            (true, true) => (self.get_unfold_hint(a, b)?.cmp(&self.get_unfold_hint(b, a)?), None),
        };
        // Only a weak head normal form can match a side that has no arguments and cannot unfold.
        if let Some(side) = evaluated_side
            && let Some(progress) =
                self.evaluate_side((a, b), side, |this, v| this.whnf(v).map(Some))?
        {
            return Ok(progress);
        }
        if order == Ordering::Equal && self.is_def_eq_args(a, b)? {
            return Ok(Decided(true));
        }
        self.unfold_sides((a, b), order.is_ge(), order.is_le())
    }

    /// Whether `a` and `b` apply one field to the same arguments, and unfolding alone shows that
    /// their structures are convertible. Reducing those to constructors may take much longer.
    fn are_projections_lazily_equal(&mut self, mut a: Value, mut b: Value) -> Result<bool> {
        while let (x, y) = (&self.heap[a], &self.heap[b])
            && (x.tag, y.tag, x.b) == (Tag::App, Tag::App, y.b)
        {
            (a, b) = (x.left(), y.left());
            self.consume_step()?;
        }
        let (x, y) = (self.heap[a], self.heap[b]);
        if (x.tag, y.tag, x.b) != (Tag::Proj, Tag::Proj, y.b) {
            return Ok(false);
        }
        let (mut s, mut t) = (self.whnf_core(x.left())?, self.whnf_core(y.left())?);
        Ok(self.call_nested(|this| this.reduce_lazy_delta(&mut s, &mut t))? == Some(true))
    }

    #[inline(always)]
    fn unfold_sides(
        &mut self,
        (a, b): (Value, Value),
        left: bool,
        right: bool,
    ) -> Result<Progress> {
        // A side that unfolds alone goes on to do so while its head is an abbreviation or a
        // projection, unless the other side has the same priority.
        let is_alone = left != right && !self.has_top_priority(if left { b } else { a });
        let delta = if is_alone { Delta::Abbreviations } else { Delta::Nothing };
        let c = if left { self.unfold_definition(a, delta)? } else { None };
        let d = if right { self.unfold_definition(b, delta)? } else { None };
        Ok(if c.or(d).is_some() { Pending(c.unwrap_or(a), d.unwrap_or(b)) } else { Stuck })
    }

    /// False only if every abbreviation and every projection unfolds before `value`.
    #[inline(always)]
    fn has_top_priority(&self, value: Value) -> bool {
        let head = &self.heap[self.heap.get_head(value)];
        match head.head_kind {
            HeadKind::Abbreviation | HeadKind::Projection => true,
            HeadKind::Defined => head.tag != Tag::Const,
            HeadKind::Arithmetic => {
                matches!(self.get_constant(head.a).kind, Kind::Definition(_, Hint::Abbrev))
            }
            _ => false,
        }
    }

    /// The priority of unfolding `value`. A string literal unfolds only against `String.ofList`,
    /// and a byte literal last.
    #[inline(always)]
    fn get_unfold_hint(&mut self, value: Value, other: Value) -> Result<Option<Hint>> {
        let head = &self.heap[self.heap.get_head(value)];
        if head.tag == Tag::Str {
            return Ok(self
                .is_string_constructor(self.heap.get_head(other))?
                .then_some(Hint::Abbrev));
        } else if head.tag == Tag::Bytes {
            return Ok(None);
        }
        match self.get_constant(head.a).kind {
            Kind::Definition(_, hint) => Ok(Some(hint)),
            _ => Ok(Some(Hint::Opaque)),
        }
    }

    /// Whether two uses of one definition agree without unfolding it.
    fn is_def_eq_args(&mut self, a: Value, b: Value) -> Result<bool> {
        let (f, g) = (&self.heap[self.heap.get_head(a)], &self.heap[self.heap.get_head(b)]);
        if f.tag != Tag::Const || g.tag != Tag::Const || f.a != g.a {
            return Ok(false);
        }
        if self.get_unfold_hint(a, b)? == Some(Hint::Abbrev) {
            return self.is_structurally_equal(a, b);
        }
        match self.compare_spines(a, b)? {
            Decided(equal) => Ok(equal),
            Pending(x, y) => self.is_def_eq(x, y),
            Stuck => Ok(false),
        }
    }

    /// Heads, then arguments from left to right, so each pair has one type when it is met.
    /// That is why a pair of proofs needs no comparison.
    fn compare_spines(&mut self, mut a: Value, mut b: Value) -> Result<Progress> {
        let mut pairs = Pairs::new();
        while a != b && self.heap[a].tag == Tag::App && self.heap[b].tag == Tag::App {
            let ((f, x), (g, y)) = (self.heap.get_children(a), self.heap.get_children(b));
            if x != y {
                pairs.push((x, y));
            }
            (a, b) = (f, g);
            self.consume_step()?;
        }
        if a != b && !self.is_def_eq_head(a, b)? {
            return Ok(Stuck);
        }
        self.track_buffer(&pairs);
        while let Some((x, y)) = pairs.pop() {
            let head = self.heap.get_head(x);
            if self.heap[head].tag != Tag::Lam && self.classify_proof(x)? == Some(true) {
                continue;
            } else if pairs.is_empty() {
                return Ok(Pending(x, y));
            } else if !self.is_def_eq(x, y)? {
                return Ok(Stuck);
            }
        }
        Ok(Decided(true))
    }

    /// Congruence for the term constructors that have no η and no binder.
    pub fn is_def_eq_head(&mut self, a: Value, b: Value) -> Result<bool> {
        let (x, y) = (self.heap[a], self.heap[b]);
        Ok(x.tag == y.tag
            && match x.tag {
                Tag::Const => x.a == y.a && self.are_level_lists_eq(x.b, y.b)?,
                Tag::Form => self.are_forms_equal(a, b)?,
                Tag::Sort => self.is_level_eq(LevelValue(x.a), LevelValue(y.a))?,
                Tag::Fst | Tag::Snd | Tag::Refl | Tag::Proj => {
                    x.b == y.b && self.is_def_eq(x.left(), y.left())?
                }
                Tag::Id | Tag::J => {
                    let ((p, q), (r, s)) =
                        (self.heap.get_children(x.right()), self.heap.get_children(y.right()));
                    self.is_def_eq(x.left(), y.left())?
                        && self.is_def_eq(p, r)?
                        && self.is_def_eq(q, s)?
                }
                _ => false,
            })
    }

    /// Two distinct weak head normal forms. `Stuck` leaves only the rules that go by type.
    fn compare_rigid(&mut self, a: Value, b: Value) -> Result<Progress> {
        let (x, y) = (self.heap[a], self.heap[b]);
        let depth = x.depth.max(y.depth);
        let numeral = |node: &Node| matches!(node.tag, Tag::Nat | Tag::BigNat | Tag::Form);
        if x.tag == Tag::Lam || y.tag == Tag::Lam {
            // K-Eta
            let domain = self.force_domain(if x.tag == Tag::Lam { a } else { b })?;
            let fresh = [self.heap.mk_var(domain, depth)];
            Ok(Pending(self.apply_beta(a, &fresh)?, self.apply_beta(b, &fresh)?))
        } else if x.tag == Tag::Pair || y.tag == Tag::Pair {
            // K-Pair-Eta
            let ((p, q), (r, s)) = (self.project_pair(a), self.project_pair(b));
            Ok(if self.is_def_eq(p, r)? { Pending(q, s) } else { Decided(false) })
        } else if (x.tag.is_pi() && y.tag.is_pi())
            || (x.tag.is_sigma() && y.tag.is_sigma())
            || (x.tag == Tag::Refine && y.tag == Tag::Refine)
        {
            let (domain, other) = (self.force_domain(a)?, self.force_domain(b)?);
            if !self.is_def_eq(domain, other)? {
                return Ok(Decided(false));
            }
            let fresh = self.heap.mk_var(domain, depth);
            Ok(Pending(self.instantiate_codomain(a, fresh)?, self.instantiate_codomain(b, fresh)?))
        } else if numeral(&x) && y.head_kind == HeadKind::Constructor {
            let a = self.nat_to_constructor(a)?;
            self.compare_spines(a, b)
        } else if numeral(&y) && x.head_kind == HeadKind::Constructor {
            let b = self.nat_to_constructor(b)?;
            self.compare_spines(a, b)
        } else {
            self.compare_spines(a, b)
        }
    }

    fn project_pair(&mut self, pair: Value) -> (Value, Value) {
        match self.heap[pair].tag {
            Tag::Pair => self.heap.get_children(pair),
            _ => (self.heap.mk_node(Tag::Fst, pair, 0), self.heap.mk_node(Tag::Snd, pair, 0)),
        }
    }
}
