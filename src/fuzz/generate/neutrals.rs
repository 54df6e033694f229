//! Comparisons of stuck terms of every shape with each other and with every constructor.

use super::builder::Builder;
use super::contexts::TermPair;
use crate::syntax::{Term, TermId};

type Projection = fn(TermId) -> Term;

impl Builder {
    /// Two spines of `length` eliminators over a new variable, both of type `ty`. They diverge at
    /// eliminator `divergence`, counted from the outermost: by a redex if `is_equal`, or else
    /// irreducibly.
    fn generate_spines(
        &mut self,
        ty: TermId,
        length: u32,
        divergence: Option<u32>,
        is_equal: bool,
    ) -> [TermId; 2] {
        let (universe0, universe1) = (self.get_universe(0), self.get_universe(1));
        let (differs_here, inner_divergence) =
            (divergence == Some(0) && !is_equal, divergence.and_then(|depth| depth.checked_sub(1)));
        let generate_operands = |this: &mut Self, ty| {
            let left = this.add_neutral_hypothesis(ty);
            [left, if differs_here { this.add_neutral_hypothesis(ty) } else { left }]
        };
        let generate_heads = |this: &mut Self, ty: Term| {
            let ty = this.add_term(ty);
            this.generate_spines(ty, length - 1, inner_divergence, is_equal)
        };
        // Two projections can differ in only one way, so they have less weight at the divergence.
        let kinds: &[_] = if differs_here { &[0, 1, 1, 2, 2] } else { &[0, 0, 1, 2] };
        let nodes = match (length, self.rng.choose(kinds)) {
            (0, _) => generate_operands(self, ty).map(|variable| self.get_term(variable)),
            (_, 0) => {
                let [p, q] = generate_heads(self, Term::Sigma(ty, ty));
                let (first, other) = self.rng.shuffle_pair::<Projection>(Term::Fst, Term::Snd);
                [first(p), if differs_here { other(q) } else { first(q) }]
            }
            (_, 1) => {
                let [f, g] = generate_heads(self, Term::Pi(universe0, ty));
                let [a, b] = generate_operands(self, universe0);
                [Term::App(f, a), Term::App(g, b)]
            }
            _ => {
                let path_type = Term::Id { ty: universe1, lhs: universe0, rhs: universe0 };
                let paths = generate_heads(self, path_type);
                let (motive, bases) =
                    (self.make_lambda(universe1, ty), generate_operands(self, ty));
                [0, 1].map(|side| Term::J { motive, base: bases[side], scrutinee: paths[side] })
            }
        };
        let [left, right] = nodes.map(|node| self.add_term(node));
        let needs_redex = divergence == Some(0) && is_equal;
        [left, if needs_redex { self.wrap_in_redex(right, ty) } else { right }]
    }

    /// Stuck types that differ in one eliminator, with any eliminator applied to any other.
    pub fn generate_spine_pair(&mut self, is_equal: bool) -> TermPair {
        let (sort, length) = (self.get_universe(0), self.rng.choose(&[2, 2, 2, 3]));
        if !is_equal && self.rng.draw_one_in(3) {
            return self.generate_uneven_spines(sort);
        }
        let divergence =
            if self.rng.draw_below(3) < 2 { 0 } else { 1 + self.rng.draw_below(length) };
        let [left, right] = self.generate_spines(sort, length, Some(divergence), is_equal);
        TermPair::new(left, right, sort)
    }

    /// `snd (fst p)` and `snd p`, or their mirror images, for any stuck `p`.
    fn generate_uneven_spines(&mut self, ty: TermId) -> TermPair {
        let product = self.make_sigma(ty, ty);
        let (pair_type, [outer, inner]): (_, [Projection; 2]) = match self.rng.draw_one_in(2) {
            true => (Term::Sigma(product, ty), [Term::Snd, Term::Fst]),
            false => (Term::Sigma(ty, product), [Term::Fst, Term::Snd]),
        };
        let pair_type = self.add_term(pair_type);
        let [neutral, _] = self.generate_spines(pair_type, 1, None, true);
        let projected = self.add_term(inner(neutral));
        TermPair::new(self.add_term(outer(projected)), self.add_term(outer(neutral)), ty)
    }

    /// Equal types, where one has a stuck function or pair and the other its η-expansion.
    pub fn generate_eta_spine_pair(&mut self) -> TermPair {
        let (sort, binder) = (self.get_universe(0), self.choose_binder());
        let ty = self.add_term(binder(sort, sort));
        let [term, _] = self.generate_spines(ty, 1, None, true);
        let pair = TermPair::new(self.eta_expand(term, ty), term, ty);
        self.embed_in_types(pair)
    }

    /// Types that contain two terms of one type with different heads, of which one may be stuck.
    pub fn generate_constructor_mismatch(&mut self) -> TermPair {
        let (universe0, universe1) = (self.get_universe(0), self.get_universe(1));
        let generate_stuck = |this: &mut Self, ty| {
            let length = this.rng.draw_below(2);
            this.generate_spines(ty, length, None, true)[0]
        };
        let (introduction, ty) = match self.rng.draw_below(8) {
            0 | 1 => {
                (Term::Refl(universe0), Term::Id { ty: universe1, lhs: universe0, rhs: universe0 })
            }
            2 => (Term::Lam(universe0, universe0), Term::Pi(universe0, universe1)),
            3 => (Term::Pair(universe0, universe0), Term::Sigma(universe1, universe1)),
            _ => {
                let first = self.rng.draw_below(5);
                let second = (first + 1 + self.rng.draw_below(4)) % 5;
                let [left, right] = [first, second].map(|kind| match kind {
                    0 => universe0,
                    1 => self.make_pi(universe0, universe0),
                    2 => self.make_sigma(universe0, universe0),
                    3 => {
                        let point = self.find_or_add_hypothesis(universe0);
                        self.make_id(universe0, point, point)
                    }
                    _ => generate_stuck(self, universe1),
                });
                return TermPair::new(left, right, universe1);
            }
        };
        let (introduction, ty) = (self.add_term(introduction), self.add_term(ty));
        let pair = TermPair::new(introduction, generate_stuck(self, ty), ty);
        self.embed_in_types(pair)
    }
}
