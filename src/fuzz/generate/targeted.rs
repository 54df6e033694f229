//! Targeted cases for kernel code paths that random terms rarely exercise.

use self::TargetedCase::*;
use super::Oracle;
use super::builder::Builder;
use super::contexts::TermPair;
use super::editable::EditableCertificate;
use super::level::MAX_LEVEL;
use super::premises::Goal;
use crate::kernel::Rule;
use crate::syntax::{Layer, Level, Term, TermId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TargetedCase {
    /// A type is shifted, with free and bound variables in every child of a term constructor.
    Shift,
    /// A value is substituted into such a type.
    Substitute,
    /// `refl` checked against a path with one or both endpoints different.
    Endpoints,
    /// A dependent pair, which checks only if the expected type is propagated down to it.
    DependentPair,
    /// One redex inside or around another.
    NestedRedexes,
    /// A premise of the rule that holds only after reduction.
    UnreducedPremise(Rule),
    /// A premise of the rule that fails because a type has the wrong head constructor.
    WrongShape(Rule),
    /// Two levels that are equal if the flag is set, and otherwise differ minimally.
    Levels(bool),
    /// Like `Levels`, with up to six variables that have similar names.
    SimilarNames(bool),
    /// Two stuck terms that are equal, or differ in one eliminator.
    Spines(bool),
    /// A stuck term of any shape against its η-expansion.
    EtaExpansion,
    /// Two terms of one type with different head constructors.
    ConstructorMismatch,
    /// An unbound index whose low bits are those of the correct variable.
    LargeIndex,
    /// Universes at the maximum level if the flag is set, and otherwise just above it.
    MaxUniverse(bool),
    /// A function of about 32, 64, 96 or 128 variables. It is for the full layer only.
    ManyBinders,
}

impl TargetedCase {
    /// The cases of `layer`, each with the number of times that it occurs in a round.
    pub fn list_weighted(layer: Layer) -> &'static [(TargetedCase, usize)] {
        if layer == Layer::Full {
            return &[(ManyBinders, 1)];
        }
        &[
            (Shift, 8),
            (Substitute, 9),
            (Endpoints, 2),
            (DependentPair, 4),
            (NestedRedexes, 2),
            (UnreducedPremise(Rule::J), 2),
            (WrongShape(Rule::App), 1),
            (WrongShape(Rule::Pair), 2),
            (WrongShape(Rule::PiIntro), 2),
            (WrongShape(Rule::J), 2),
            (Levels(true), 3),
            (Levels(false), 3),
            (SimilarNames(true), 1),
            (SimilarNames(false), 4),
            (Spines(true), 2),
            (Spines(false), 14),
            (EtaExpansion, 5),
            (ConstructorMismatch, 7),
            (LargeIndex, 2),
            (MaxUniverse(true), 1),
            (MaxUniverse(false), 2),
        ]
    }

    pub fn get_oracle(self) -> Oracle {
        match self {
            Endpoints | WrongShape(_) | Levels(false) | MaxUniverse(false)
            | SimilarNames(false) | Spines(false) | ConstructorMismatch | LargeIndex => {
                Oracle::Reject
            }
            _ => Oracle::Accept,
        }
    }
}

impl Builder {
    pub fn generate_targeted_case(&mut self, target: TargetedCase) -> EditableCertificate {
        self.expansion_rate = 0;
        let goal = match target {
            Shift => self.generate_shift_goal(),
            Substitute => self.generate_substitution_goal(),
            Endpoints => self.generate_endpoint_mismatch(),
            DependentPair => self.generate_dependent_pair(),
            NestedRedexes => self.generate_nested_redexes(),
            UnreducedPremise(rule) => self.generate_unreduced_goal(rule),
            WrongShape(rule) => self.generate_wrong_shape_goal(rule),
            Levels(is_equal) => self.generate_level_goal(is_equal),
            SimilarNames(is_equal) => {
                let (a, b) = self.generate_level_pair(&self.similar_names.clone(), is_equal);
                let pair = self.make_sort_pair(a, b);
                self.make_coercion(pair)
            }
            Spines(is_equal) => {
                let pair = self.generate_spine_pair(is_equal);
                self.make_coercion(pair)
            }
            EtaExpansion => {
                let pair = self.generate_eta_spine_pair();
                self.make_coercion(pair)
            }
            ConstructorMismatch => {
                let pair = self.generate_constructor_mismatch();
                self.make_coercion(pair)
            }
            LargeIndex => return self.generate_large_index_case(),
            ManyBinders => self.generate_many_binders(),
            MaxUniverse(is_valid) => return self.generate_max_universe_case(is_valid),
        };
        self.close_goal(goal)
    }

    /// `λ X. λ (h : T X). (λ (_ : T X). X) h`.
    fn generate_shift_goal(&mut self) -> Goal {
        let term = self.make_binder(Term::Lam, self.get_universe(0), |this, x| {
            let ty = this.generate_type_mentioning(x, 1);
            let consumer = this.make_lambda(ty, x);
            this.make_binder(Term::Lam, ty, |this, h| this.add_term(Term::App(consumer, h)))
        });
        Goal(term, None)
    }

    /// `f a : T a` for `f : Π X. T X`. Where `a` is a redex, every child must be reduced.
    fn generate_substitution_goal(&mut self) -> Goal {
        let sort = self.get_universe(0);
        let ty = self.make_binder(Term::Pi, sort, |this, x| this.generate_type_mentioning(x, 1));
        let (value, function) =
            (self.add_neutral_hypothesis(sort), self.add_neutral_hypothesis(ty));
        let argument =
            if self.rng.draw_below(3) == 0 { value } else { self.wrap_in_redex(value, sort) };
        Goal(self.make_app(function, &[argument]), Some(self.apply_type(ty, &[value])))
    }

    /// A type that contains a node whose children all mention `atom : U 0`, and possibly the
    /// variables of up to `binder_count` more Πs.
    fn generate_type_mentioning(&mut self, atom: TermId, binder_count: u32) -> TermId {
        let (sort, variable) = (self.get_universe(0), self.make_var(0));
        if binder_count > 0 && self.rng.draw_one_in(2) {
            return self.make_binder(Term::Pi, sort, |this, y| {
                let atom = this.make_pi(atom, y);
                this.generate_type_mentioning(atom, binder_count - 1)
            });
        }
        let (dependent, product) =
            (self.make_id(atom, variable, variable), self.make_sigma(atom, atom));
        let (term, ty) = match self.rng.draw_below(10) {
            0 => {
                let binder = self.choose_binder();
                return self.add_term(binder(atom, dependent));
            }
            1 => {
                let pair = self.add_neutral_hypothesis(product);
                let (lhs, rhs) = (self.add_term(Term::Fst(pair)), self.add_term(Term::Snd(pair)));
                return self.make_id(atom, lhs, rhs);
            }
            2 | 3 => (Term::Lam(atom, atom), self.make_pi(atom, sort)),
            4 => (Term::Pair(atom, product), self.make_sigma(sort, sort)),
            5 | 6 => (Term::Refl(atom), self.make_id(sort, atom, atom)),
            7 | 8 => {
                // Conversion need not compare annotations, so the motive has the atom in its body.
                let universe1 = self.get_universe(1);
                let proof = self.make_id(universe1, sort, sort);
                let (motive, scrutinee) =
                    (self.make_lambda(universe1, atom), self.add_neutral_hypothesis(proof));
                let transported = self.add_term(Term::J { motive, base: variable, scrutinee });
                let body = self.make_id(atom, transported, variable);
                return self.make_pi(atom, body);
            }
            _ => {
                let point = self.add_neutral_hypothesis(atom);
                let proof = self.make_id(atom, point, point);
                let (motive, scrutinee) =
                    (self.make_lambda(atom, sort), self.add_neutral_hypothesis(proof));
                return self.add_term(Term::J { motive, base: atom, scrutinee });
            }
        };
        let term = self.add_term(term);
        self.make_id(ty, term, term)
    }

    fn generate_endpoint_mismatch(&mut self) -> Goal {
        let ty = self.generate_type(0);
        let (a, b) = self.generate_distinct(ty, 0);
        let (lhs, rhs) = self.rng.choose(&[(a, b), (b, a), (b, b)]);
        Goal(self.add_term(Term::Refl(a)), Some(self.make_id(ty, lhs, rhs)))
    }

    fn generate_dependent_pair(&mut self) -> Goal {
        let [universe0, universe1, sort] = [0, 1, 2].map(|n| self.get_universe(n));
        let variable = self.make_var(0);
        let (mut term, mut ty) =
            (self.make_pair(universe1, universe0), self.make_sigma(sort, variable));
        // Every type here is in `U 3`.
        let (type_sort, mut depth) = (self.get_universe(3), self.rng.choose(&[0, 1, 1, 1, 2, 2]));
        loop {
            if self.rng.draw_one_in(2) {
                ty = self.wrap_in_redex(ty, type_sort);
            }
            if depth == 0 {
                break;
            }
            depth -= 1;
            let (outer, outer_type) = match self.rng.draw_below(4) {
                0 => (Term::Lam(universe0, term), Term::Pi(universe0, ty)),
                1 => (Term::Pair(term, universe0), Term::Sigma(ty, universe1)),
                2 => (Term::Pair(universe0, term), Term::Sigma(universe1, ty)),
                _ => (Term::Refl(term), Term::Id { ty, lhs: term, rhs: term }),
            };
            (term, ty) = (self.add_term(outer), self.add_term(outer_type));
        }
        let outer = match self.rng.draw_below(5) {
            0 | 1 => return Goal(term, Some(ty)),
            2 => Term::App(self.make_lambda(ty, universe0), term),
            3 => Term::Id { ty, lhs: term, rhs: term },
            _ => {
                let (motive, scrutinee) =
                    (self.make_lambda(universe1, ty), self.add_term(Term::Refl(universe0)));
                Term::J { motive, base: term, scrutinee }
            }
        };
        Goal(self.add_term(outer), None)
    }

    /// The identity function of one type, checked as a function into the other.
    fn make_coercion(&mut self, TermPair { left, right, .. }: TermPair) -> Goal {
        let ((left, right), variable) = (self.rng.shuffle_pair(left, right), self.make_var(0));
        Goal(self.make_lambda(left, variable), Some(self.make_pi(left, right)))
    }

    fn generate_nested_redexes(&mut self) -> Goal {
        let [universe0, universe1, sort] = [0, 1, 2].map(|n| self.get_universe(n));
        let mut ty = universe0;
        for _ in 0..2 {
            ty = self.wrap_in_redex(ty, universe1);
        }
        let (variable, choice) = (self.make_var(0), self.rng.draw_below(5));
        let mut wrap_head = |head: Term, head_type: Term| {
            let (head, head_type) = (self.add_term(head), self.add_term(head_type));
            self.wrap_in_redex(head, head_type)
        };
        let function_type = Term::Pi(universe1, universe1);
        let redex = match choice {
            0 => Term::App(wrap_head(Term::Lam(universe1, variable), function_type), ty),
            1 => Term::Fst(wrap_head(Term::Pair(ty, universe1), Term::Sigma(universe1, sort))),
            2 => Term::Snd(wrap_head(Term::Pair(universe1, ty), Term::Sigma(sort, universe1))),
            3 => {
                let path = Term::Id { ty: universe1, lhs: universe0, rhs: universe0 };
                let scrutinee = wrap_head(Term::Refl(universe0), path);
                Term::J { motive: self.make_lambda(universe1, universe1), base: ty, scrutinee }
            }
            _ => return Goal(universe0, Some(self.ascribe_redex_type(universe1, sort))),
        };
        let redex = self.add_term(redex);
        self.make_coercion(TermPair::new(redex, universe0, universe1))
    }

    fn generate_many_binders(&mut self) -> Goal {
        let sort = self.get_universe(0);
        let count = self.rng.choose(&[31, 63, 63, 95, 126]) + self.rng.draw_below(5);
        let choices = [(); 3].map(|()| self.add_neutral_hypothesis(sort));
        let (locals, values): (Vec<_>, Vec<_>) =
            (0..count).map(|_| (self.make_local(sort), self.rng.choose(&choices))).unzip();
        let (mut body, mut reduct) = (locals[0], values[0]);
        for index in (1..locals.len()).step_by(self.rng.choose(&[1, 1, 7])) {
            let binder = self.choose_binder();
            body = self.add_term(binder(locals[index], body));
            reduct = self.add_term(binder(values[index], reduct));
        }
        let function = self.bind_locals(Term::Lam, &locals, body);
        // The `let` puts this deep term in the full layer, so core-only columns skip it.
        let (value, body) = (self.make_app(function, &values), self.make_var(0));
        let redex = self.add_term(Term::Let { ty: sort, value, body });
        self.make_coercion(TermPair::new(redex, reduct, sort))
    }

    fn generate_level_goal(&mut self, is_equal: bool) -> Goal {
        let names = self.level_names;
        let (a, b) = self.generate_level_pair(&names, is_equal);
        let pair = self.make_sort_pair(a, b);
        if !self.rng.draw_one_in(4) {
            return self.make_coercion(pair);
        }
        // A binder's level is the greater of two that may not be comparable.
        let (other, binder) = (self.generate_level_pair(&names, true).0, self.choose_binder());
        let greater = self.make_max(a, other);
        let claimed =
            if is_equal { self.make_max(other, b) } else { self.generate_unequal_level(greater) };
        let (claimed, other) = (self.make_succ(claimed), self.make_sort(other));
        let (domain, body) = self.rng.shuffle_pair(pair.left, other);
        Goal(self.add_term(binder(domain, body)), Some(self.make_sort(claimed)))
    }

    /// `U n`, with no numeral above 32 bits.
    pub fn generate_large_universe(&mut self, n: u64) -> TermId {
        let numeral = n.saturating_sub(self.rng.choose(&[0, 0, 1, 2])).min(MAX_LEVEL);
        let mut level = self.add_successors(Level::Concrete(numeral), (n - numeral) as u32);
        if self.rng.draw_one_in(4) {
            let zero = self.make_numeral(0);
            let (a, b) = self.rng.shuffle_pair(zero, level);
            level = self.add_level(Level::Max(a, b));
        }
        let level = self.add_level(Level::Succ(level));
        self.make_sort(level)
    }

    /// Each invalid case is accepted by a kernel whose levels wrap, saturate or are unbounded.
    fn generate_max_universe_case(&mut self, is_valid: bool) -> EditableCertificate {
        let max = MAX_LEVEL;
        let invalid_levels = [[0, max + 2], [max - 1, max + 1], [max, max + 1], [max + 1, max + 2]];
        let levels = if is_valid { [max - 1, max] } else { self.rng.choose(&invalid_levels) };
        let [mut term, claim] = levels.map(|level| self.generate_large_universe(level));
        if self.rng.draw_one_in(3) {
            let (domain, body) = self.rng.shuffle_pair(term, self.get_universe(0));
            let binder = self.choose_binder();
            term = self.add_term(binder(domain, body));
        }
        self.make_certificate(term, claim)
    }
}
