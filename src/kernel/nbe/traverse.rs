//! Structural traversal and comparison of values, without reduction.

use rustc_hash::FxHashMap;

use super::checker::{NbeChecker, Result};
use super::heap::Heap;
use super::value::{NON_CANONICAL, Tag, Value};

impl NbeChecker<'_> {
    /// The subterms of a value, left to right. A body has a fresh variable for its binder.
    pub fn collect_subterms(
        &mut self,
        value: Value,
    ) -> Result<impl Iterator<Item = Value> + use<>> {
        let node = self.heap[value];
        let (parts, count) = if node.tag.is_closure() || node.tag == Tag::TypeOfLam {
            let fresh = self.mk_bound_variable(value, node.depth)?;
            ([self.force_domain(value)?, self.instantiate_codomain(value, fresh)?], 2)
        } else if node.tag == Tag::J {
            ([node.right(), node.left()], 2)
        } else {
            ([node.left(), node.right()], node.tag.child_count())
        };
        Ok(parts.into_iter().take(count))
    }

    /// Whether a subterm satisfies `predicate`. `cache` holds earlier results for the same
    /// `predicate`.
    pub fn has_subterm(
        &mut self,
        value: Value,
        predicate: &impl Fn(&Heap, Value) -> bool,
        cache: &mut FxHashMap<Value, bool>,
    ) -> Result<bool> {
        if let Some(&answer) = cache.get(&value) {
            return Ok(answer);
        }
        let mut answer = predicate(&self.heap, value);
        for part in self.collect_subterms(value)? {
            answer = answer || self.call_nested(|this| this.has_subterm(part, predicate, cache))?;
        }
        cache.insert(value, answer);
        Ok(answer)
    }

    /// Whether two values are the same term as written. `cache` holds earlier results.
    pub fn is_syntactically_equal(
        &mut self,
        a: Value,
        b: Value,
        cache: &mut FxHashMap<(Value, Value), bool>,
    ) -> Result<bool> {
        if a == b || self.heap[a].tag != self.heap[b].tag {
            return Ok(a == b);
        }
        if let Some(&answer) = cache.get(&(a, b)) {
            return Ok(answer);
        }
        let answer = self.call_nested(|this| {
            this.are_children_related(a, b, |this, a, b| this.is_syntactically_equal(a, b, cache))
        })?;
        cache.insert((a, b), answer);
        // Unlike a table with one entry for each value, this one can outgrow the heap.
        self.require_memory(24 * cache.len() as u64)?;
        Ok(answer)
    }

    /// Whether two values are one term, up to ascriptions and equal levels. Handles alone do
    /// not tell, as the code of a closure depends on how deep it was written.
    pub fn is_structurally_equal(&mut self, mut a: Value, mut b: Value) -> Result<bool> {
        for side in [&mut a, &mut b] {
            while self.heap[*side].tag == Tag::Ascribed {
                *side = self.heap[*side].left();
                self.consume_step()?;
            }
        }
        let (x, y) = (self.heap[a], self.heap[b]);
        if a == b || x.tag != y.tag || (x.flags | y.flags) & NON_CANONICAL == 0 {
            return Ok(a == b);
        }
        if x.tag == Tag::App {
            let (f, g) = (&self.heap[x.aux], &self.heap[y.aux]);
            if f.tag != g.tag || (f.tag == Tag::Const && f.a != g.a) {
                return Ok(false);
            }
        } else if matches!(x.tag, Tag::Const | Tag::Sort) {
            return self.is_def_eq_head(a, b);
        }
        if let Some(cache) = self.memo.structural_equalities.get(a, b) {
            return Ok(cache);
        }
        let is_equal =
            self.call_nested(|this| this.are_children_related(a, b, Self::is_structurally_equal))?;
        self.memo.structural_equalities.insert(a, b, is_equal);
        Ok(is_equal)
    }

    /// Whether the parts of two values with one tag are `related`, under any binder.
    #[inline]
    pub fn are_children_related(
        &mut self,
        a: Value,
        b: Value,
        mut related: impl FnMut(&mut Self, Value, Value) -> Result<bool>,
    ) -> Result<bool> {
        let (x, y) = (self.heap[a], self.heap[b]);
        if x.tag.is_closure() {
            let (domain, other) = (self.force_domain(a)?, self.force_domain(b)?);
            if !related(self, domain, other)? {
                return Ok(false);
            }
            let fresh = self.mk_bound_variable(a, x.depth.max(y.depth))?;
            let (a, b) = (self.instantiate_closure(a, fresh)?, self.instantiate_closure(b, fresh)?);
            return related(self, a, b);
        }
        Ok(match x.tag.child_count() {
            1 => x.b == y.b && related(self, x.left(), y.left())?,
            2 => related(self, x.left(), y.left())? && related(self, x.right(), y.right())?,
            _ => false,
        })
    }

    /// If `ty` is a Π as it stands: a new local constant of its domain, to which it is then
    /// applied.
    pub fn open_pi(&mut self, ty: &mut Value) -> Result<Option<Value>> {
        if !self.heap[*ty].tag.is_pi() {
            return Ok(None);
        }
        self.consume_step()?;
        let domain = self.force_domain(*ty)?;
        let local = self.heap.mk_local(domain);
        *ty = self.instantiate_codomain(*ty, local)?;
        Ok(Some(local))
    }

    /// Like [`NbeChecker::open_pi`], after reducing `ty`.
    pub fn open_pi_whnf(&mut self, ty: &mut Value) -> Result<Option<Value>> {
        *ty = self.whnf(*ty)?;
        self.open_pi(ty)
    }

    /// A local constant for each binder that `ty` reduces to. It is left in weak head normal form.
    pub fn open_telescope(&mut self, ty: &mut Value) -> Result<Vec<Value>> {
        let mut locals = Vec::new();
        while let Some(local) = self.open_pi_whnf(ty)? {
            locals.push(local);
        }
        Ok(locals)
    }
}
