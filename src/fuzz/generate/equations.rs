//! For each core equation, pairs of terms that it makes convertible, and near misses.

use super::builder::{Binder, Builder};
use super::contexts::TermPair;
use crate::kernel::Rule;
use crate::syntax::{Term, TermId};

impl Builder {
    /// Two terms that are convertible if and only if `is_equal`. If `rule` is an equation, the
    /// comparison depends on it.
    pub fn generate_pair(&mut self, rule: Rule, is_equal: bool, fuel: u32) -> TermPair {
        let depth = self.rng.draw_below(fuel + 2);
        let pair = self.generate_in_context(depth, &mut |this| match rule {
            Rule::Level => this.generate_sort_pair(is_equal),
            Rule::Beta => this.generate_beta_pair(is_equal, fuel),
            Rule::PairBeta => this.generate_projection_pair(is_equal, fuel),
            Rule::JBeta => this.generate_j_pair(is_equal, fuel),
            Rule::Eta => this.generate_function_eta_pair(is_equal, fuel),
            Rule::PairEta => this.generate_sigma_eta_pair(is_equal, fuel),
            _ if is_equal => this.generate_expanded_pair(fuel),
            _ => this.generate_distinct_pair(fuel),
        });
        self.shuffle_sides(pair)
    }

    /// The terms of `pair` in random order, one possibly inside a redex.
    pub fn shuffle_sides(&mut self, mut pair: TermPair) -> TermPair {
        if let Some(ty) = pair.ty.filter(|_| self.expansion_rate > 0 && self.rng.draw_one_in(4)) {
            pair.left = self.wrap_in_redex(pair.left, ty);
        }
        (pair.left, pair.right) = self.rng.shuffle_pair(pair.left, pair.right);
        pair
    }

    /// Two normal terms of the data type `ty` that are not convertible. The second is always stuck.
    pub fn generate_distinct(&mut self, ty: TermId, fuel: u32) -> (TermId, TermId) {
        (self.generate_term(ty, fuel), self.add_neutral_hypothesis(ty))
    }

    fn generate_expanded_pair(&mut self, fuel: u32) -> TermPair {
        let ty = self.generate_type(fuel);
        let term = self.generate_term(ty, fuel);
        let expanded = self.expand_term(term, ty);
        TermPair::new(self.wrap_in_redex(expanded, ty), self.expand_term(term, ty), ty)
    }

    fn generate_sort_pair(&mut self, is_equal: bool) -> TermPair {
        let (level, other) = if !self.is_full && self.rng.draw_below(4) < 3 {
            self.generate_level_pair(&self.level_names.clone(), is_equal)
        } else {
            let depth = self.rng.draw_below(4);
            let level = self.generate_level_expression(depth);
            let other = self.generate_similar_level(level, is_equal);
            (level, self.rewrite_level(other))
        };
        let pair = self.make_sort_pair(level, other);
        TermPair { ty: is_equal.then(|| self.infer_type(pair.left)), ..pair }
    }

    fn generate_beta_pair(&mut self, is_equal: bool, fuel: u32) -> TermPair {
        let domain = self.generate_data_type(fuel.min(1));
        let function = self.make_binder(Term::Lam, domain, |this, x| match is_equal {
            true => this.generate_family(x, fuel),
            false => this.generate_type_around(x, domain, fuel),
        });
        let argument = self.generate_term(domain, fuel.min(1));
        let other = if is_equal { argument } else { self.add_neutral_hypothesis(domain) };
        let (reduct, ty) =
            (self.reduce_node(Term::App(function, other)), self.infer_type(function));
        let sort = self.infer_type(reduct);
        let function = self.expand_term(function, ty);
        let redex =
            Term::App(self.expand_scrutinee(function, ty), self.expand_term(argument, domain));
        TermPair::new(self.add_term(redex), reduct, sort)
    }

    fn generate_projection_pair(&mut self, is_equal: bool, fuel: u32) -> TermPair {
        let ty = self.generate_data_type(0);
        let (a, b) = self.generate_distinct(ty, fuel);
        let (a, b) = self.rng.shuffle_pair(a, b);
        let (pair, pair_type) = (self.make_pair(a, b), self.make_sigma(ty, ty));
        let pair = self.expand_term(pair, pair_type);
        let is_bare = self.is_inferable_pair(pair, pair_type) && self.rng.draw_below(3) < 2;
        let pair = if is_bare { pair } else { self.expand_scrutinee(pair, pair_type) };
        let is_first = self.rng.draw_one_in(2);
        let left = self.add_term(if is_first { Term::Fst(pair) } else { Term::Snd(pair) });
        TermPair::new(left, if is_first == is_equal { a } else { b }, ty)
    }

    fn generate_j_pair(&mut self, is_equal: bool, fuel: u32) -> TermPair {
        let ty = self.generate_data_type(0);
        let (base, point) = self.generate_distinct(ty, fuel);
        let path = self.make_id(ty, point, point);
        let is_stuck = !is_equal && self.rng.draw_below(3) < 2;
        let scrutinee = if is_stuck {
            self.find_or_add_hypothesis(path)
        } else {
            self.add_term(Term::Refl(point))
        };
        let scrutinee = self.expand_term(scrutinee, path);
        let scrutinee = self.expand_scrutinee(scrutinee, path);
        let (motive, expanded_base) = (self.make_lambda(ty, ty), self.expand_term(base, ty));
        let left = self.add_term(Term::J { motive, base: expanded_base, scrutinee });
        TermPair::new(left, if is_equal || is_stuck { base } else { point }, ty)
    }

    /// The η-expansion of the stuck `term : ty`, to a random depth.
    pub fn eta_expand(&mut self, term: TermId, ty: TermId) -> TermId {
        let expand_child = |this: &mut Self, term: Term, ty| {
            let term = this.add_term(term);
            if this.rng.draw_one_in(2) { this.eta_expand(term, ty) } else { term }
        };
        match self.get_term(ty) {
            Term::Pi(a, _) => self.make_binder(Term::Lam, a, |this, x| {
                let (argument, codomain) =
                    (expand_child(this, this.get_term(x), a), this.apply_type(ty, &[x]));
                expand_child(this, Term::App(term, argument), codomain)
            }),
            Term::Sigma(a, _) | Term::Refine(a, _) => {
                let first = self.add_term(Term::Fst(term));
                let b = self.apply_type(ty, &[first]);
                let first = expand_child(self, Term::Fst(term), a);
                let second = expand_child(self, Term::Snd(term), b);
                self.make_pair(first, second)
            }
            _ => term,
        }
    }

    fn generate_eta_pair(&mut self, binder: Binder, fuel: u32) -> TermPair {
        let ty = self.generate_binder_type(binder, fuel.min(1));
        let term = self.generate_neutral(ty, fuel.min(1));
        TermPair::new(self.eta_expand(term, ty), self.expand_term(term, ty), ty)
    }

    fn generate_function_eta_pair(&mut self, is_equal: bool, fuel: u32) -> TermPair {
        if is_equal {
            return self.generate_eta_pair(Term::Pi, fuel);
        }
        let (domain, result) = (self.generate_data_type(0), self.generate_data_type(0));
        let unary = self.make_pi(domain, result);
        let binary = self.make_pi(domain, unary);
        let choice = self.rng.draw_below(4);
        let f = self.find_or_add_hypothesis(if choice < 2 { unary } else { binary });
        let [x, y] = [0, 1].map(|index| self.make_var(index));
        let (body, right) = match choice {
            0 => (Term::App(f, self.find_or_add_hypothesis(domain)), f),
            1 => (Term::App(self.add_neutral_hypothesis(unary), x), f),
            2 => {
                let other = self.find_or_add_hypothesis(domain);
                (Term::App(self.make_app(f, &[x]), x), self.make_app(f, &[other]))
            }
            _ => (Term::Lam(domain, self.make_app(f, &[x, y])), f),
        };
        let (body, ty) = (self.add_term(body), if choice < 3 { unary } else { binary });
        TermPair::new(self.make_lambda(domain, body), right, ty)
    }

    fn generate_sigma_eta_pair(&mut self, is_equal: bool, fuel: u32) -> TermPair {
        if is_equal {
            return self.generate_eta_pair(Term::Sigma, fuel);
        }
        let component = self.generate_data_type(0);
        let ty = self.make_sigma(component, component);
        let p = self.find_or_add_hypothesis(ty);
        let q = if self.rng.draw_one_in(2) { self.add_neutral_hypothesis(ty) } else { p };
        let (first, second) = match (self.rng.draw_below(2), p == q) {
            (0, true) => (Term::Fst(p), Term::Fst(p)),
            (_, true) => (Term::Snd(p), Term::Snd(p)),
            (0, false) => (Term::Fst(p), Term::Snd(q)),
            (_, false) => (Term::Fst(q), Term::Snd(p)),
        };
        let pair = Term::Pair(self.add_term(first), self.add_term(second));
        TermPair::new(self.add_term(pair), p, ty)
    }

    /// Normal forms that differ in one term constructor, one variable or one child.
    fn generate_distinct_pair(&mut self, fuel: u32) -> TermPair {
        let choice = self.rng.draw_below(10);
        let ty = self.generate_data_type(if choice == 0 { fuel } else { 0 });
        let (left, right, ty) = match choice {
            0 | 1 => {
                let (left, right) = self.generate_distinct(ty, fuel);
                return TermPair::new(self.expand_term(left, ty), right, ty);
            }
            2 => {
                let pair = self.make_sigma(ty, ty);
                let pair = self.find_or_add_hypothesis(pair);
                (Term::Fst(pair), Term::Snd(pair), Some(ty))
            }
            3 => {
                let [outer, inner] = [1, 0].map(|index| self.make_var(index));
                let [left, right] = [outer, inner].map(|x| self.make_lambda(ty, x));
                let unary = self.make_pi(ty, ty);
                (Term::Lam(ty, left), Term::Lam(ty, right), Some(self.make_pi(ty, unary)))
            }
            4 => {
                let body = self.generate_type(0);
                (Term::Sigma(ty, body), Term::Pi(ty, body), None)
            }
            5 => {
                let (lhs, rhs) = self.generate_distinct(ty, 0);
                (Term::Id { ty, lhs, rhs }, Term::Id { ty, lhs: rhs, rhs: lhs }, None)
            }
            6 => {
                let unary = self.make_pi(ty, ty);
                let binary = self.make_pi(ty, unary);
                let (f, (a, b)) =
                    (self.find_or_add_hypothesis(binary), self.generate_distinct(ty, 0));
                return TermPair::new(self.make_app(f, &[a, b]), self.make_app(f, &[b, a]), ty);
            }
            7 => {
                let product = self.make_sigma(ty, ty);
                let nested_product = self.make_sigma(product, product);
                let neutral = self.find_or_add_hypothesis(nested_product);
                let [first, second] =
                    [Term::Fst(neutral), Term::Snd(neutral)].map(|t| self.add_term(t));
                (Term::Fst(second), Term::Snd(first), Some(ty))
            }
            _ => return self.generate_distinct_families(ty, choice == 8),
        };
        let (left, right) = (self.add_term(left), self.add_term(right));
        let sorts = ty.is_none().then(|| (self.infer_level(left), self.infer_level(right)));
        let sort = sorts
            .filter(|&(a, b)| self.is_level_equal(a, b))
            .map(|(level, _)| self.make_sort(level));
        TermPair { left, right, ty: ty.or(sort) }
    }

    /// Two terms that differ only in the motive of a J if `in_motive`, or else in the carrier of an
    /// `Id`. Both must be well typed, so they use two families that agree at one point: `P x` and
    /// the constant `P a`.
    fn generate_distinct_families(&mut self, carrier: TermId, in_motive: bool) -> TermPair {
        let (point, sort) = (self.generate_term(carrier, 0), self.get_universe(0));
        let family = self.make_pi(carrier, sort);
        let (family, x) = (self.find_or_add_hypothesis(family), self.make_var(0));
        let bodies = [x, point].map(|argument| self.make_app(family, &[argument]));
        let base = self.find_or_add_hypothesis(bodies[1]);
        if in_motive {
            let path = self.make_id(carrier, point, point);
            let scrutinee = self.find_or_add_hypothesis(path);
            let [left, right] = bodies.map(|body| {
                let motive = self.make_lambda(carrier, body);
                self.add_term(Term::J { motive, base, scrutinee })
            });
            return TermPair::new(left, right, bodies[1]);
        }
        let pair = self.make_pair(point, base);
        let [left, right] = bodies.map(|body| {
            let ty = self.make_sigma(carrier, body);
            self.make_id(ty, pair, pair)
        });
        TermPair::new(left, right, self.infer_type(left))
    }
}
