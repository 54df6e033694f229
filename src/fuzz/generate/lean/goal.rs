//! Turning what a recipe builds into a certificate.

use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::editable::EditableCertificate;
use crate::syntax::{Hint, Kind, Term, TermId};

/// What must hold, after the builder's declarations and under its hypotheses, for a case to be
/// valid. It may mention the level variables `u` and `v`.
#[derive(Clone, Copy)]
pub enum LeanGoal {
    /// Nothing more.
    Declarations,
    Typing {
        term: TermId,
        ty: TermId,
    },
    /// Two terms of the type `ty` are convertible.
    Equation {
        left: TermId,
        right: TermId,
        ty: TermId,
    },
}

impl Builder {
    /// A certificate that is valid if and only if `goal` holds. An odd `pass` exchanges the sides
    /// of an equation, and any but 0 adds variations that keep the verdict.
    pub fn close_lean_goal(&mut self, goal: LeanGoal, pass: u32) -> EditableCertificate {
        let is_varied = pass > 0;
        // A definition that is extracted from the goal must declare its level variables.
        self.is_polymorphic = true;
        let (term, ty) = match goal {
            LeanGoal::Declarations => {
                return self.make_certificate(self.get_universe(0), self.get_universe(1));
            }
            LeanGoal::Typing { term, ty } => (term, ty),
            LeanGoal::Equation { left, right, ty } => {
                let sides = if pass % 2 == 1 { [right, left] } else { [left, right] };
                let (sides, ty) =
                    if is_varied { self.vary_equation(sides, ty) } else { (sides, ty) };
                self.require_conversion(sides, ty)
            }
        };
        let (term, ty) = if is_varied { self.vary_typing(term, ty) } else { (term, ty) };
        let (term, claim) =
            (self.bind_hypotheses(Term::Lam, term), self.bind_hypotheses(Term::Pi, ty));
        let mut certificate = self.make_certificate(term, claim);
        if is_varied {
            self.vary_subterms(&mut certificate);
            self.vary_declaration_kind(&mut certificate);
        }
        certificate
    }

    /// Declares a definition that is valid if and only if `goal` holds under the hypotheses.
    pub fn declare_goal(&mut self, mut goal: LeanGoal) {
        if let LeanGoal::Equation { left, right, .. } = &mut goal {
            (*left, *right) = self.rng.shuffle_pair(*left, *right);
        }
        self.declare_ordered_goal(goal);
    }

    /// Declares `goal`, with each order of its sides if it is an equation. Keeps the hypotheses.
    pub(super) fn declare_both_orders(&mut self, goal: LeanGoal) {
        let hypotheses = self.hypotheses.clone();
        self.declare_ordered_goal(goal);
        self.hypotheses.clone_from(&hypotheses);
        if let LeanGoal::Equation { left, right, ty } = goal {
            self.declare_ordered_goal(LeanGoal::Equation { left: right, right: left, ty });
            self.hypotheses = hypotheses;
        }
    }

    fn declare_ordered_goal(&mut self, goal: LeanGoal) {
        let (term, ty) = match goal {
            LeanGoal::Declarations => return,
            LeanGoal::Typing { term, ty } => (term, ty),
            LeanGoal::Equation { left, right, ty } => self.require_conversion([left, right], ty),
        };
        let (value, ty) =
            (self.bind_hypotheses(Term::Lam, term), self.bind_hypotheses(Term::Pi, ty));
        let name = format!("goal{}", self.declarations.len());
        self.declare_constant(&name, 2, ty, Kind::Definition(value, Hint::Regular(0)));
    }

    /// A term and a type that it has if and only if the two `sides` of type `ty` are convertible.
    fn require_conversion(&mut self, sides: [TermId; 2], ty: TermId) -> (TermId, TermId) {
        let [actual, expected] = match self.get_term(ty) {
            Term::Sort(_) => sides,
            _ => {
                let sort =
                    if self.rng.draw_one_in(2) { self.make_prop() } else { self.get_universe(0) };
                let family_type = self.make_pi(ty, sort);
                let family = self.add_hypothesis(family_type);
                sides.map(|side| self.make_app(family, &[side]))
            }
        };
        (self.add_hypothesis(actual), expected)
    }

    /// Sometimes moves the claim of `certificate` into a definition or an opaque.
    fn vary_declaration_kind(&mut self, certificate: &mut EditableCertificate) {
        let kind = match self.rng.draw_below(4) {
            0 | 1 => return,
            2 => Kind::Opaque(certificate.term),
            _ => Kind::Definition(certificate.term, Hint::Abbrev),
        };
        self.declarations = std::mem::take(&mut certificate.declarations);
        self.declare_constant("goal", 2, certificate.claim, kind);
        *certificate = self.close_lean_goal(LeanGoal::Declarations, 0);
    }
}
