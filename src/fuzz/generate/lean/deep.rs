//! Long chains of one reduction step, at the depths where a kernel may switch to a loop, an
//! explicit stack or a table of checkpoints.

use super::{LeanGoal, LeanRecipe};
use crate::fuzz::generate::Oracle;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::full::Template;
use crate::kernel::Rule;
use crate::syntax::TermId;

const DEPTHS: [u128; 3] = [35, 67, 261];

/// Terms that are convertible with the successor of `$0`, if that is a successor itself. In the
/// last, each link becomes a definition.
#[rustfmt::skip]
const LINKS: [Template; 10] = [
    "Nat.succ $0",
    "Nat.succ (id.{1} Nat $0)",
    "Nat.add $0 1",
    "let x : Nat := $0; Nat.succ x",
    "(λ (x : Nat), Nat.succ x) $0",
    "Nat.rec.{1} (λ (_ : Nat), Nat) 0 (λ (i _ : Nat), Nat.succ (Nat.succ i)) $0",
    "proj Both 1 (Both.mk.{1} Nat Nat 0 (Nat.succ $0))",
    "Bool.rec.{1} (λ (_ : Bool), Nat) 0 (Nat.succ $0) Bool.true",
    "Quot.lift.{1, 1} Nat (Eq.{1} Nat) Nat (λ (i : Nat), i) (λ (i j : Nat) (h : Eq.{1} Nat i j), h) \
        (Quot.mk.{1} Nat (Eq.{1} Nat) (Nat.succ $0))",
    "Nat.succ $0",
];

/// The number at the bottom of a chain: a literal, or the successor of a variable.
#[derive(Clone, Copy)]
enum Base {
    Literal(u128),
    Successor(TermId),
}

pub fn create_recipe() -> LeanRecipe {
    let variant_count = 2 * LINKS.len() * DEPTHS.len();
    LeanRecipe::from_function("deep", Rule::Iota, variant_count, Builder::build_deep_goal)
        .with_pass_count(1)
}

impl Builder {
    /// `base` plus `offset`, without a chain of the recipe's links.
    fn make_offset(&mut self, base: Base, offset: u128) -> TermId {
        match base {
            Base::Literal(number) => self.make_nat_literal(number + offset),
            Base::Successor(variable) if offset > 0 && self.rng.draw_one_in(2) => {
                let offset = self.make_nat_literal(offset + 1);
                self.build_term("Nat.add $0 $1", &[variable, offset])
            }
            Base::Successor(variable) => {
                (0..=offset).fold(variable, |term, _| self.build_term("Nat.succ $0", &[term]))
            }
        }
    }

    /// Element `i` of the result has `i` links above `base`.
    fn build_chain(&mut self, link_index: usize, base: Base, depth: u128) -> Vec<TermId> {
        let (mut term, ty) = (self.make_offset(base, 0), self.build_term("Nat", &[]));
        let mut chain = vec![term];
        for _ in 0..depth {
            term = self.build_term(LINKS[link_index], &[term]);
            if link_index == LINKS.len() - 1 {
                term = self.extract_definition(term, ty);
            }
            chain.push(term);
        }
        chain
    }

    /// A chain and then some of its own subterms, against their values. In a near miss, one value
    /// is wrong by one.
    fn build_deep_goal(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        let (is_equal, link_index) = (variant.is_multiple_of(2), variant / 2 % LINKS.len());
        let (depth, nat) = (DEPTHS[variant / 2 / LINKS.len()], self.build_term("Nat", &[]));
        let [open, small] = [Base::Successor(self.add_hypothesis(nat)), Base::Literal(1)];
        let closed = self.rng.choose(&[small, small, Base::Literal((1 << 64) - depth / 2)]);
        let mut pairs = Vec::new();
        for base in [open, closed] {
            let chain = self.build_chain(link_index, base, depth);
            let inner =
                self.rng.choose(&[depth - 1, depth - 2, depth / 2, depth - 31, depth - 32, 32, 31]);
            pairs.extend([depth, inner].map(|offset| (chain[offset as usize], base, offset)));
        }
        if !is_equal {
            let index = self.rng.draw_index(pairs.len());
            pairs[index].2 -= 1;
        }
        let prop = self.make_prop();
        let family_type = pairs.iter().fold(prop, |ty, _| self.make_pi(nat, ty));
        let family = self.add_hypothesis(family_type);
        let (terms, values): (Vec<_>, Vec<_>) = pairs
            .into_iter()
            .map(|(term, base, offset)| (term, self.make_offset(base, offset)))
            .unzip();
        let (left, right) = (self.make_app(family, &terms), self.make_app(family, &values));
        let (left, right) = self.rng.shuffle_pair(left, right);
        (LeanGoal::Equation { left, right, ty: prop }, Oracle::from_validity(is_equal))
    }
}
