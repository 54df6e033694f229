//! One goal that holds if any of several equations does, so that one case has many near misses.

use super::LeanGoal;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::full::Template;
use crate::syntax::TermId;

/// A kernel may compare the arguments of a stuck recursor more than once, so its time can be
/// exponential in the number of equations.
pub const MAX_EQUATION_COUNT: usize = 7;

/// With `$2 : Eq $0 $1`, a function that K-Axiom-K makes constant if `$0 ≡ $1`. Otherwise it is
/// stuck, and so injective. It is applied to `$3`.
const CAST: Template = "(λ (a b : Prop) (h : Eq.{1} Prop a b), \
    Eq.rec.{1, 1} Prop a (λ (c : Prop) (_ : Eq.{1} Prop a c), Prop → Prop) (λ (_ : Prop), True) b h) $0 $1 $2 $3";

/// A proposition that is well formed if and only if `$0` has the same value at two propositions.
const COMPARISON: Template =
    "let k : Prop → Prop := $0; Π (x : k True) (n : k (True → True) → Prop), n x";

/// Two well-typed terms of the type `ty`.
#[derive(Clone, Copy)]
pub struct Equation {
    pub sides: [TermId; 2],
    pub ty: TermId,
}

impl From<Equation> for LeanGoal {
    fn from(Equation { sides: [left, right], ty }: Equation) -> LeanGoal {
        LeanGoal::Equation { left, right, ty }
    }
}

impl Builder {
    /// A goal that holds if and only if some one of `equations` does.
    pub(super) fn join_equations(&mut self, equations: &[Equation]) -> LeanGoal {
        debug_assert!(equations.len() <= MAX_EQUATION_COUNT);
        let prop = self.make_prop();
        let argument = self.make_local(prop);
        let mut body = argument;
        for &Equation { sides, ty } in equations {
            let family_type = self.make_pi(ty, prop);
            let family = self.add_hypothesis(family_type);
            let [a, b] = sides.map(|side| self.make_app(family, &[side]));
            let (a, b) = self.rng.shuffle_pair(a, b);
            let proof_type = self.build_term("Eq.{1} Prop $0 $1", &[a, b]);
            let proof = self.add_hypothesis(proof_type);
            body = self.build_term(CAST, &[a, b, proof, body]);
        }
        let (function, _) = self.bind_typed(&[argument], body, prop);
        LeanGoal::Typing { term: self.build_term(COMPARISON, &[function]), ty: prop }
    }
}
