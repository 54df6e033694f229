//! Embedding a pair of terms in a one-hole context.
//!
//! Each context is a constructor or a stuck eliminator with its hole in a checked position, and is
//! injective: the results are convertible if and only if the embedded terms are.

use super::builder::{Binder, Builder};
use crate::syntax::{LevelId, Term, TermId};

/// Two terms, not necessarily normal, that check against one normal type that is not a proposition.
#[derive(Clone, Copy)]
pub struct TermPair {
    pub left: TermId,
    pub right: TermId,
    /// `None` for two types in different sorts.
    pub ty: Option<TermId>,
}

impl TermPair {
    pub fn new(left: TermId, right: TermId, ty: TermId) -> TermPair {
        TermPair { left, right, ty: Some(ty) }
    }
}

pub type LeafGenerator<'a> = &'a mut dyn FnMut(&mut Builder) -> TermPair;

impl Builder {
    pub fn make_sort_pair(&mut self, left: LevelId, right: LevelId) -> TermPair {
        TermPair { left: self.make_sort(left), right: self.make_sort(right), ty: None }
    }

    fn map_pair(
        &mut self,
        pair: TermPair,
        ty: Option<TermId>,
        context: impl Fn(TermId) -> Term,
    ) -> TermPair {
        let [left, right] = [pair.left, pair.right].map(|term| self.add_term(context(term)));
        TermPair { left, right, ty }
    }

    /// The pair from `generate_leaf`, inside `depth` nested contexts whose variables it may use.
    pub fn generate_in_context(&mut self, depth: u32, generate_leaf: LeafGenerator) -> TermPair {
        if depth == 0 {
            return generate_leaf(self);
        }
        if self.rng.draw_one_in(4) {
            let domain = self.generate_type(0);
            return self.with_local(domain, |this, x| {
                let inner = this.generate_in_context(depth - 1, generate_leaf);
                this.embed_under_binder(x, inner)
            });
        }
        let inner = self.generate_in_context(depth - 1, generate_leaf);
        let Some(ty) = inner.ty else { return self.embed_as_domain(inner) };
        match self.rng.draw_below(7) {
            0 => self.embed_as_domain(inner),
            _ if self.is_lean => self.embed_in_spine(inner, ty),
            1 => self.embed_as_endpoint(inner, ty),
            2 => {
                let (other, other_type) = self.choose_small_term();
                let is_swapped = self.rng.draw_one_in(2);
                let order = |a, b| if is_swapped { (b, a) } else { (a, b) };
                let (first, second) = order(ty, other_type);
                let sigma = self.make_sigma(first, second);
                self.map_pair(inner, Some(sigma), |t| {
                    Term::Pair(order(t, other).0, order(t, other).1)
                })
            }
            3 => {
                let (motive, scrutinee) = self.generate_j_operands(ty);
                self.map_pair(inner, Some(ty), |base| Term::J { motive, base, scrutinee })
            }
            _ => self.embed_in_spine(inner, ty),
        }
    }

    /// A constant motive that returns `ty`, and a stuck scrutinee for it.
    pub fn generate_j_operands(&mut self, ty: TermId) -> (TermId, TermId) {
        let (point, carrier) = self.choose_small_term();
        let path = self.make_id(carrier, point, point);
        (self.make_lambda(carrier, ty), self.find_or_add_hypothesis(path))
    }

    /// `pair` if its terms are types, or else two types that contain them.
    pub fn embed_in_types(&mut self, pair: TermPair) -> TermPair {
        match pair.ty {
            Some(ty) if !matches!(self.get_term(ty), Term::Sort(_)) => {
                if !self.is_lean && self.rng.draw_one_in(3) {
                    return self.embed_as_endpoint(pair, ty);
                }
                let sort = self.generate_sort();
                self.embed_as_argument(pair, ty, sort)
            }
            _ => pair,
        }
    }

    /// The sort of a binder that has `types` as its domain or body, and its other child at `level`.
    fn infer_binder_sort(
        &mut self,
        constructor: Term,
        types: TermPair,
        level: LevelId,
        is_domain: bool,
    ) -> Option<TermId> {
        let Term::Sort(pair_level) = self.get_term(types.ty?) else { return None };
        let (a, b) = if is_domain { (pair_level, level) } else { (level, pair_level) };
        let level = self.make_binder_level(constructor, a, b);
        Some(self.make_sort(level))
    }

    fn embed_under_binder(&mut self, x: TermId, inner: TermPair) -> TermPair {
        let (binder, inner, ty): (Binder, _, _) = match inner.ty {
            Some(ty) if self.rng.draw_one_in(3) => {
                (Term::Lam, inner, Some(self.bind_locals(Term::Pi, &[x], ty)))
            }
            _ => {
                let binder = self.choose_binder();
                let (types, level) =
                    (self.embed_in_types(inner), self.infer_level(self.get_local_type(x)));
                (binder, types, self.infer_binder_sort(binder(x, x), types, level, false))
            }
        };
        let [left, right] =
            [inner.left, inner.right].map(|body| self.bind_locals(binder, &[x], body));
        TermPair { left, right, ty }
    }

    fn embed_as_domain(&mut self, inner: TermPair) -> TermPair {
        let binder = self.choose_binder();
        let (types, body) = (self.embed_in_types(inner), self.generate_type(0));
        let level = self.infer_level(body);
        let ty = self.infer_binder_sort(binder(body, body), types, level, true);
        self.map_pair(types, ty, |domain| binder(domain, body))
    }

    fn embed_as_endpoint(&mut self, inner: TermPair, ty: TermId) -> TermPair {
        let (other, is_left) = (self.generate_term(ty, 0), self.rng.draw_one_in(2));
        let sort = self.make_id(ty, other, other);
        let sort = self.infer_type(sort);
        self.map_pair(inner, Some(sort), |term| match is_left {
            true => Term::Id { ty, lhs: term, rhs: other },
            false => Term::Id { ty, lhs: other, rhs: term },
        })
    }

    fn embed_as_argument(&mut self, inner: TermPair, ty: TermId, result: TermId) -> TermPair {
        let function = self.make_pi(ty, result);
        let function = self.find_or_add_hypothesis(function);
        self.map_pair(inner, Some(result), |argument| Term::App(function, argument))
    }

    /// Embeds `inner` as the argument of a variable, possibly under one more eliminator.
    fn embed_in_spine(&mut self, inner: TermPair, ty: TermId) -> TermPair {
        let (result, (other, other_type)) = (self.generate_sort(), self.choose_small_term());
        let choice = self.rng.draw_below(if self.is_lean { 2 } else { 5 });
        let head = match choice {
            0 => return self.embed_as_argument(inner, ty, result),
            1 => Term::Pi(other_type, result),
            2 => Term::Sigma(result, other_type),
            3 => Term::Sigma(other_type, result),
            _ => Term::Id { ty: other_type, lhs: other, rhs: other },
        };
        let head = self.add_term(head);
        let heads = self.embed_as_argument(inner, ty, head);
        match choice {
            1 => self.map_pair(heads, Some(result), |f| Term::App(f, other)),
            2 => self.map_pair(heads, Some(result), Term::Fst),
            3 => self.map_pair(heads, Some(result), Term::Snd),
            _ => {
                let (motive, base) =
                    (self.make_lambda(other_type, result), self.generate_term(result, 0));
                self.map_pair(heads, Some(result), |scrutinee| Term::J { motive, base, scrutinee })
            }
        }
    }

    /// A normal type that contains the normal `term : ty` at a random position.
    pub fn generate_type_around(&mut self, term: TermId, ty: TermId, fuel: u32) -> TermId {
        let depth = self.rng.draw_below(fuel + 2);
        let leaf = TermPair::new(term, term, ty);
        let pair = match depth > 0 && self.rng.draw_one_in(3) {
            true => {
                self.generate_in_context(depth - 1, &mut |this| this.embed_dependently(leaf, ty))
            }
            false => self.generate_in_context(depth, &mut |_| leaf),
        };
        self.embed_in_types(pair).left
    }

    /// A context whose typing depends on the embedded term, so `inner` must be one term twice.
    fn embed_dependently(&mut self, inner: TermPair, ty: TermId) -> TermPair {
        let choice = if self.is_lean { 2 } else { self.rng.draw_below(4) };
        let embedded = if choice == 0 { inner.left } else { self.embed_in_types(inner).left };
        let (term, ty) = match choice {
            0 => (Term::Refl(embedded), self.make_id(ty, embedded, embedded)),
            1 => {
                let point = self.find_or_add_hypothesis(embedded);
                let path = self.make_id(embedded, point, point);
                (self.get_term(path), self.infer_type(path))
            }
            2 => {
                let (body, codomain) = (self.get_universe(0), self.get_universe(1));
                (Term::Lam(embedded, body), self.make_pi(embedded, codomain))
            }
            _ => {
                let ((motive, scrutinee), base) =
                    (self.generate_j_operands(embedded), self.find_or_add_hypothesis(embedded));
                (Term::J { motive, base, scrutinee }, embedded)
            }
        };
        let term = self.add_term(term);
        TermPair::new(term, term, ty)
    }
}
