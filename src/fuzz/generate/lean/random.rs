//! Recipes that draw random terms with the generator of the other fragments.

use super::{LeanGoal, LeanRecipe};
use crate::fuzz::generate::Oracle;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::contexts::TermPair;
use crate::kernel::Rule;
use crate::syntax::Term;

/// K-NormalForm stands for two expansions of one term, or two distinct terms.
const EQUATIONS: [Rule; 4] = [Rule::NormalForm, Rule::Beta, Rule::Eta, Rule::Delta];
const FUEL_COUNT: usize = 3;

pub fn list_recipes() -> [LeanRecipe; 2] {
    let equation_count = 2 * EQUATIONS.len() * FUEL_COUNT;
    [
        LeanRecipe::from_function(
            "random-term",
            Rule::Claim,
            FUEL_COUNT,
            Builder::build_random_term,
        )
        .with_pass_count(12),
        LeanRecipe::from_function(
            "random-equation",
            Rule::NormalForm,
            equation_count,
            Builder::build_random_equation,
        )
        .with_pass_count(4),
    ]
}

impl Builder {
    fn build_random_term(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        self.expansion_rate = 2;
        let fuel = variant as u32 + 1;
        let ty = self.generate_type(fuel);
        let term = self.generate_term(ty, fuel + 1);
        let (mut term, ty) = (self.expand_term(term, ty), self.expand_type(ty));
        // `sort-type` has the cases whose term is a sort.
        if let Term::Sort(_) = self.get_term(term) {
            term = self.wrap_in_untyped_redex(term);
        }
        (LeanGoal::Typing { term, ty }, self.get_valid_oracle())
    }

    fn build_random_equation(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        let (is_equal, index) = (variant.is_multiple_of(2), variant / 2);
        let fuel = (index / EQUATIONS.len()) as u32;
        let TermPair { left, right, ty } = match EQUATIONS[index % EQUATIONS.len()] {
            Rule::Delta => self.generate_delta_pair(is_equal, fuel),
            rule => self.generate_pair(rule, is_equal, fuel),
        };
        let goal = match ty {
            Some(ty) => LeanGoal::Equation { left, right, ty },
            None => LeanGoal::Typing { term: self.add_hypothesis(left), ty: right },
        };
        (goal, if is_equal { self.get_valid_oracle() } else { Oracle::Reject })
    }
}
