//! For each core judgement, valid certificates and ones that violate exactly one premise.

use super::builder::{Binder, Builder};
use super::contexts::TermPair;
use super::editable::EditableCertificate;
use crate::kernel::Rule;
use crate::syntax::{Term, TermId};

/// A term under the hypotheses, and its expected type, if any. Neither need be normal.
pub struct Goal(pub TermId, pub Option<TermId>);

/// The rules that check a term against a type, or compare two terms.
const COMPARISON_RULES: [Rule; 7] =
    [Rule::Refl, Rule::App, Rule::NormalForm, Rule::PiIntro, Rule::Pair, Rule::PathForm, Rule::J];
const EQUATIONS: [Rule; 6] =
    [Rule::Level, Rule::Beta, Rule::PairBeta, Rule::JBeta, Rule::Eta, Rule::PairEta];

impl Builder {
    /// A certificate that exercises the core `rule`, and is valid if and only if `is_valid`.
    pub fn generate_core_case(
        &mut self,
        rule: Rule,
        is_valid: bool,
        fuel: u32,
    ) -> EditableCertificate {
        if EQUATIONS.contains(&rule) {
            let pair = self.generate_pair(rule, is_valid, fuel);
            return self.make_comparison(pair);
        }
        let is_structural =
            rule != Rule::NormalForm && self.rng.draw_one_in(if is_valid { 2 } else { 3 });
        if COMPARISON_RULES.contains(&rule) && !is_structural {
            let pair_rule =
                if self.rng.draw_one_in(4) { self.rng.choose(&EQUATIONS) } else { rule };
            let pair = self.generate_pair(pair_rule, is_valid, fuel);
            return self.make_comparison_by_rule(rule, pair);
        }
        if rule == Rule::Claim && is_valid && self.rng.draw_one_in(4) {
            let [term, claim, sort] = [0, 1, 2].map(|n| self.get_universe(n));
            let claim = self.ascribe_redex_type(claim, sort);
            return self.make_certificate(term, claim);
        }
        if rule == Rule::Claim && !is_valid {
            let (claim, _) = self.generate_wrong_shape_term(Rule::Claim);
            let claim = self.bind_hypotheses(Term::Lam, claim);
            return self.make_certificate(self.get_universe(0), claim);
        }
        if matches!(rule, Rule::Var | Rule::Universe) && !is_valid {
            let mut certificate = self.generate_core_case(Rule::Claim, true, fuel.min(1));
            self.inject_error(&mut certificate, rule, None);
            return certificate;
        }
        let goal = match is_valid {
            true if self.rng.draw_one_in(4) => self.generate_unreduced_goal(rule),
            true => self.generate_valid_goal(rule, fuel),
            false => self.generate_wrong_shape_goal(rule),
        };
        self.close_goal(goal)
    }

    pub fn make_certificate(&mut self, term: TermId, claim: TermId) -> EditableCertificate {
        let declarations = std::mem::take(&mut self.declarations);
        EditableCertificate { theory: self.theory, declarations, term, claim }
    }

    /// Binds the hypotheses around a goal.
    pub fn close_goal(&mut self, Goal(term, ty): Goal) -> EditableCertificate {
        let (universe0, universe1) = (self.get_universe(0), self.get_universe(1));
        let (term, claim) = match (ty, self.rng.draw_below(4)) {
            (Some(ty), choice) if choice == 3 || self.is_lean || self.hypotheses.is_empty() => {
                (self.bind_hypotheses(Term::Lam, term), self.bind_hypotheses(Term::Pi, ty))
            }
            _ => {
                let checked = ty.map_or(term, |ty| {
                    let consumer = self.make_lambda(ty, universe0);
                    self.add_term(Term::App(consumer, term))
                });
                let binder =
                    if ty.is_some() && self.rng.draw_one_in(2) { Term::Pi } else { Term::Lam };
                let closed = self.bind_hypotheses(binder, checked);
                let pair = self.make_pair(closed, universe0);
                (self.add_term(Term::Snd(pair)), universe1)
            }
        };
        self.make_certificate(term, claim)
    }

    /// A certificate that is valid if and only if the terms of `pair` are convertible.
    pub fn make_comparison(&mut self, pair: TermPair) -> EditableCertificate {
        let rule = self.rng.choose(&COMPARISON_RULES);
        self.make_comparison_by_rule(rule, pair)
    }

    /// Like [`Self::make_comparison`], with the comparison made by a premise of `rule`.
    pub fn make_comparison_by_rule(&mut self, rule: Rule, pair: TermPair) -> EditableCertificate {
        if let (Rule::Refl, TermPair { left, right, ty: Some(ty) }) = (rule, pair)
            && self.rng.draw_below(3) < 2
        {
            let (lhs, rhs) = self.rng.choose(&[(left, right), (right, left), (right, right)]);
            let goal = Goal(self.add_term(Term::Refl(left)), Some(self.make_id(ty, lhs, rhs)));
            return self.close_goal(goal);
        }
        let TermPair { left: actual, right: expected, .. } = self.embed_in_types(pair);
        let (other, other_type) = self.choose_small_term();
        let use_variant = self.rng.draw_one_in(2);
        if rule == Rule::PiIntro && use_variant {
            let ty = self.make_pi(expected, other_type);
            let goal = Goal(self.make_lambda(actual, other), Some(ty));
            return self.close_goal(goal);
        }
        let x = if rule == Rule::Refl { actual } else { self.add_hypothesis(actual) };
        let (term, ty) = match rule {
            Rule::NormalForm => return self.make_inferred_claim(x, expected),
            Rule::App => (Term::App(self.make_lambda(expected, other), x), None),
            Rule::Let => (Term::Let { ty: expected, value: x, body: other }, None),
            Rule::PiIntro => (Term::Lam(other_type, x), Some(Term::Pi(other_type, expected))),
            Rule::Pair if use_variant => {
                (Term::Pair(x, other), Some(Term::Sigma(expected, other_type)))
            }
            Rule::Pair => (Term::Pair(other, x), Some(Term::Sigma(other_type, expected))),
            Rule::PathForm => {
                let y = self.add_hypothesis(expected);
                let (lhs, rhs) = self.rng.shuffle_pair(x, y);
                (Term::Id { ty: expected, lhs, rhs }, None)
            }
            Rule::Refl => {
                // Conversion ignores a λ's annotation, so only typing distinguishes these two.
                let [x, y] = [actual, expected].map(|domain| self.make_lambda(domain, other));
                let ty = self.make_pi(expected, other_type);
                // Under a projection the λ is inferred, so the failing premise is that of K-Refl.
                let pair = self.make_pair(x, other);
                (Term::Refl(self.add_term(Term::Fst(pair))), Some(Term::Id { ty, lhs: y, rhs: y }))
            }
            _ => {
                let (motive, base, point) = match use_variant {
                    true => (Term::Lam(expected, other_type), other, x),
                    false => (Term::Lam(other_type, expected), x, other),
                };
                let (motive, scrutinee) = (self.add_term(motive), self.add_term(Term::Refl(point)));
                (Term::J { motive, base, scrutinee }, None)
            }
        };
        let goal = Goal(self.add_term(term), ty.map(|ty| self.add_term(ty)));
        self.close_goal(goal)
    }

    /// A certificate whose term is inferred as a whole, and then compared with the claim.
    fn make_inferred_claim(&mut self, term: TermId, ty: TermId) -> EditableCertificate {
        let function = self.bind_hypotheses(Term::Lam, term);
        let pair = self.make_pair(function, self.get_universe(0));
        let (term, claim) = (self.add_term(Term::Fst(pair)), self.bind_hypotheses(Term::Pi, ty));
        self.make_certificate(term, claim)
    }

    /// A well-typed term whose children have the types that `rule` requires only after reduction.
    pub fn generate_unreduced_goal(&mut self, rule: Rule) -> Goal {
        let (sort, (point, carrier)) = (self.get_universe(0), self.choose_small_term());
        let generate_child = |this: &mut Self, shape: Term| {
            let ty = this.add_term(shape);
            let term = this.find_or_add_hypothesis(ty);
            if this.rng.draw_one_in(2) { this.ascribe_redex_type(term, ty) } else { term }
        };
        let sort_node = self.get_term(sort);
        let term = match rule {
            Rule::PiForm => {
                Term::Pi(generate_child(self, sort_node), generate_child(self, sort_node))
            }
            Rule::SigmaForm => {
                Term::Sigma(generate_child(self, sort_node), generate_child(self, sort_node))
            }
            Rule::App => Term::App(generate_child(self, Term::Pi(carrier, sort)), point),
            Rule::Fst => Term::Fst(generate_child(self, Term::Sigma(carrier, sort))),
            Rule::Snd => Term::Snd(generate_child(self, Term::Sigma(carrier, sort))),
            Rule::PiIntro => {
                let normal = self.find_or_add_hypothesis(sort);
                let (domain, ty) =
                    (self.ascribe_redex_type(normal, sort), self.make_pi(normal, carrier));
                let ty = self.rng.draw_one_in(2).then_some(ty);
                return Goal(self.make_lambda(domain, point), ty);
            }
            Rule::J => {
                let path = Term::Id { ty: carrier, lhs: point, rhs: point };
                let family = self.make_pi(carrier, sort);
                let (scrutinee, normal) =
                    (generate_child(self, path), self.find_or_add_hypothesis(family));
                let base_type = self.make_app(normal, &[point]);
                let motive = if self.rng.draw_one_in(2) {
                    self.ascribe_redex_type(normal, family)
                } else {
                    let codomain = self.ascribe_redex_type(sort, self.get_universe(1));
                    let family = self.make_pi(carrier, codomain);
                    self.ascribe_type(normal, family)
                };
                Term::J { motive, base: self.find_or_add_hypothesis(base_type), scrutinee }
            }
            _ => return self.generate_valid_goal(rule, 0),
        };
        Goal(self.add_term(term), None)
    }

    /// A type whose pairs cannot be inferred, or else any type.
    fn generate_element_type(&mut self, fuel: u32) -> TermId {
        if self.rng.draw_below(3) < 2 {
            return self.generate_type(fuel);
        }
        let (sort, variable) = (self.get_universe(2), self.make_var(0));
        self.make_sigma(sort, variable)
    }

    /// A type of the shape that `rule` forms, introduces or eliminates.
    fn generate_type_for_rule(&mut self, rule: Rule, fuel: u32) -> TermId {
        match rule {
            Rule::Pair | Rule::PiIntro | Rule::App if self.rng.draw_one_in(3) => {
                let (a, b) = (self.generate_element_type(0), self.generate_element_type(0));
                self.add_term(if rule == Rule::Pair { Term::Sigma(a, b) } else { Term::Pi(a, b) })
            }
            Rule::PiForm | Rule::PiIntro | Rule::App => self.generate_binder_type(Term::Pi, fuel),
            Rule::SigmaForm | Rule::Pair | Rule::Fst | Rule::Snd => {
                self.generate_binder_type(Term::Sigma, fuel)
            }
            Rule::Refine => self.generate_refinement(fuel),
            Rule::PathForm | Rule::J => self.generate_path_type(fuel),
            Rule::Refl => {
                let ty = self.generate_element_type(fuel);
                let point = self.generate_term(ty, fuel);
                self.make_id(ty, point, point)
            }
            Rule::Universe => self.generate_sort(),
            _ => self.generate_type(fuel + 1),
        }
    }

    /// A well-typed term whose derivation usually ends in `rule`.
    pub fn generate_valid_goal(&mut self, rule: Rule, fuel: u32) -> Goal {
        let shape = self.generate_type_for_rule(rule, fuel);
        let (term, ty) = match rule {
            Rule::Universe | Rule::PiForm | Rule::SigmaForm | Rule::PathForm => {
                (shape, self.infer_type(shape))
            }
            Rule::Var => (self.add_neutral_hypothesis(shape), shape),
            Rule::Fst => {
                let pair = self.generate_neutral(shape, fuel.min(1));
                (self.add_term(Term::Fst(pair)), self.split_binder(shape).0)
            }
            Rule::App | Rule::Snd | Rule::J => {
                let (mut term, mut ty) = (self.add_neutral_hypothesis(shape), shape);
                for _ in 0..=self.rng.draw_below(2) {
                    (term, ty) = self.apply_eliminator(term, ty, fuel).unwrap_or((term, ty));
                }
                (term, ty)
            }
            _ => (self.generate_term(shape, fuel + 1), shape),
        };
        let mut expanded = self.expand_term(term, ty);
        if self.rng.draw_one_in(3) {
            let is_inferable = self.is_inferable_pair(expanded, ty);
            let inner = if is_inferable { expanded } else { self.make_inferable(expanded, ty) };
            let (other, _) = self.choose_small_term();
            let pair = self.make_pair(other, inner);
            expanded = self.add_term(Term::Snd(pair));
        }
        Goal(expanded, Some(self.expand_type(ty)))
    }

    /// A term and its type, which is not of the shape that `rule` eliminates. If `rule` is not an
    /// elimination rule, the term is not a type.
    pub fn generate_wrong_shape_term(&mut self, rule: Rule) -> (TermId, TermId) {
        let ty = match rule {
            Rule::App if self.rng.draw_one_in(2) => self.generate_binder_type(Term::Sigma, 0),
            Rule::Fst | Rule::Snd if self.rng.draw_one_in(2) => {
                self.generate_binder_type(Term::Pi, 0)
            }
            _ => self.generate_type(1),
        };
        let has_required_shape = match self.get_term(ty) {
            Term::Pi(..) => matches!(rule, Rule::App | Rule::PiIntro),
            Term::Sigma(..) | Term::Refine(..) => {
                matches!(rule, Rule::Fst | Rule::Snd | Rule::Pair)
            }
            Term::Id { .. } => matches!(rule, Rule::J | Rule::Refl),
            Term::Sort(_) => !matches!(rule, Rule::App | Rule::Fst | Rule::Snd | Rule::J),
            _ => false,
        };
        let ty =
            if has_required_shape { self.add_neutral_hypothesis(self.get_universe(0)) } else { ty };
        let term = self.generate_term(ty, 0);
        (self.make_inferable(term, ty), ty)
    }

    /// A goal in which one child has a type of the wrong shape.
    pub fn generate_wrong_shape_goal(&mut self, rule: Rule) -> Goal {
        let ((invalid, invalid_type), valid) =
            (self.generate_wrong_shape_term(rule), self.generate_type(0));
        let (other, other_type) = self.choose_small_term();
        let use_variant = self.rng.draw_one_in(2);
        let make_type = |binder: Binder| {
            if use_variant { binder(invalid, valid) } else { binder(valid, invalid) }
        };
        let term = match rule {
            Rule::PiForm => make_type(Term::Pi),
            Rule::SigmaForm => make_type(Term::Sigma),
            Rule::PiIntro if use_variant => Term::Lam(invalid, other),
            Rule::Let => Term::Let { ty: invalid, value: other, body: other },
            Rule::PathForm => Term::Id { ty: invalid, lhs: other, rhs: other },
            Rule::App => match self.get_term(invalid_type) {
                Term::Sigma(domain, _) => Term::App(invalid, self.generate_term(domain, 0)),
                _ => Term::App(invalid, other),
            },
            Rule::Fst => Term::Fst(invalid),
            Rule::Snd => Term::Snd(invalid),
            Rule::J if self.rng.draw_one_in(4) => {
                let motive = self.make_lambda(invalid_type, other_type);
                Term::J { motive, base: other, scrutinee: invalid }
            }
            Rule::J => return self.generate_invalid_j(),
            _ => return self.generate_invalid_introduction(rule),
        };
        Goal(self.add_term(term), None)
    }

    /// An introduction form checked against a type with the right children but the wrong head.
    fn generate_invalid_introduction(&mut self, rule: Rule) -> Goal {
        let (a, ty) = self.choose_small_term();
        let introductions = [Term::Pair(a, a), Term::Lam(ty, a), Term::Refl(a)];
        let types = [Term::Sigma(ty, ty), Term::Pi(ty, ty), Term::Id { ty, lhs: a, rhs: a }];
        let (term_index, type_index) =
            self.rng.choose(&[(0, 1), (1, 0), (0, 1), (1, 0), (0, 2), (1, 2), (2, 0), (2, 1)]);
        let (term, expected) =
            (self.add_term(introductions[term_index]), self.add_term(types[type_index]));
        // The rejection names the rule whose premise is this check.
        let goal = match rule {
            Rule::Pair => (Term::Pair(term, a), Term::Sigma(expected, ty)),
            Rule::PiIntro => (Term::Lam(ty, term), Term::Pi(ty, expected)),
            _ => {
                let y = self.find_or_add_hypothesis(expected);
                (Term::Refl(term), Term::Id { ty: expected, lhs: y, rhs: y })
            }
        };
        Goal(self.add_term(goal.0), Some(self.add_term(goal.1)))
    }

    /// A J whose motive is not a type family, or whose base is at the wrong endpoint.
    fn generate_invalid_j(&mut self) -> Goal {
        if self.rng.draw_one_in(3) {
            // A motive of type `Π X. X` returns a type at this one point, but is not a type family.
            let (point, ty, variable) =
                (self.get_universe(0), self.get_universe(1), self.make_var(0));
            let motive_type = self.make_pi(ty, variable);
            let (motive, scrutinee) =
                (self.find_or_add_hypothesis(motive_type), self.add_term(Term::Refl(point)));
            let base_type = self.make_app(motive, &[point]);
            let base = self.find_or_add_hypothesis(base_type);
            return Goal(self.add_term(Term::J { motive, base, scrutinee }), None);
        }
        let (ty, sort) = (self.generate_data_type(0), self.get_universe(0));
        let (lhs, rhs) = self.generate_distinct(ty, 0);
        let path = self.make_id(ty, lhs, rhs);
        let scrutinee = self.add_neutral_hypothesis(path);
        let (motive, base) = match self.rng.draw_below(4) {
            0 | 1 => {
                let family = self.make_pi(ty, sort);
                let motive = self.find_or_add_hypothesis(family);
                let base_type = self.make_app(motive, &[rhs]);
                (motive, self.find_or_add_hypothesis(base_type))
            }
            2 => (ty, lhs),
            _ => {
                let (value, _) = self.generate_wrong_shape_term(Rule::Claim);
                (self.make_lambda(ty, value), value)
            }
        };
        Goal(self.add_term(Term::J { motive, base, scrutinee }), None)
    }
}
