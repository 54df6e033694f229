//! Recipes with many binders or arguments, at the sizes where a bit mask or a small buffer ends.

use super::{LeanGoal, LeanRecipe};
use crate::fuzz::generate::Oracle;
use crate::fuzz::generate::builder::Builder;
use crate::kernel::Rule;
use crate::syntax::{Term, TermId};

const WIDTHS: [usize; 6] = [5, 9, 17, 34, 67, 131];
const SHAPE_COUNT: usize = 5;

pub fn create_recipe() -> LeanRecipe {
    let variant_count = 2 * SHAPE_COUNT * WIDTHS.len();
    LeanRecipe::from_function("wide", Rule::Beta, variant_count, Builder::build_wide_goal)
        .with_pass_count(1)
}

impl Builder {
    /// A goal that depends on one of many arguments.
    fn build_wide_goal(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        let (is_equal, shape) = (variant.is_multiple_of(2), variant / 2 % SHAPE_COUNT);
        let (width, oracle) = (WIDTHS[variant / 2 / SHAPE_COUNT], Oracle::from_validity(is_equal));
        let index = self.rng.choose(&[0, 0, 1, width / 2, width - 2, width - 1, width - 1]);
        let prop = self.make_prop();
        let [first, second, fillers @ ..] = [(); 5].map(|()| self.add_hypothesis(prop));
        let other = if is_equal { self.wrap_in_untyped_redex(first) } else { second };
        let [arguments, other_arguments] = [first, other].map(|selected| {
            let get_argument = |i| if i == index { selected } else { fillers[i % fillers.len()] };
            Vec::from_iter((0..width).map(get_argument))
        });
        // The inner binder makes an evaluator capture three of the parameters in a closure.
        let indices = [index, self.rng.draw_index(width), self.rng.draw_index(width)];
        let build_body = |this: &mut Self, terms: &[TermId]| {
            this.build_term("Π (p : Prop), p → $0 → $1 → $2", &indices.map(|index| terms[index]))
        };
        let parameters: Vec<_> = (0..width).map(|_| self.make_local(prop)).collect();
        let [body, expected, other_expected] =
            [&parameters, &arguments, &other_arguments].map(|terms| build_body(self, terms));
        let (selector, selector_type) = self.bind_typed(&parameters, body, prop);
        let (left, right) = match shape {
            0 | 1 => {
                let head = match shape {
                    0 => self.add_hypothesis(selector_type),
                    _ => self.extract_definition(selector, selector_type),
                };
                (self.make_app(head, &arguments), self.make_app(head, &other_arguments))
            }
            2 => (self.bind_by_lets(&parameters, &arguments, body), other_expected),
            // Both applications are reduced, so a cache can confuse them.
            3 => {
                let [a, b] =
                    [&arguments, &other_arguments].map(|terms| self.make_app(selector, terms));
                (self.make_pi(a, b), self.make_pi(expected, expected))
            }
            _ => {
                let identity = self.build_term("λ (h : $0), h", &[body]);
                let function = self.bind_locals(Term::Lam, &parameters, identity);
                let (term, ty) =
                    (self.make_app(function, &arguments), self.make_pi(expected, other_expected));
                return (LeanGoal::Typing { term, ty }, oracle);
            }
        };
        (LeanGoal::Equation { left, right, ty: prop }, oracle)
    }

    /// `body` under a `let` for each of `locals`, with the corresponding one of `values`.
    fn bind_by_lets(&mut self, locals: &[TermId], values: &[TermId], body: TermId) -> TermId {
        locals.iter().zip(values).rev().fold(body, |body, (&local, &value)| {
            let (ty, body) = (self.get_local_type(local), self.abstract_local(body, local));
            self.add_term(Term::Let { ty, value, body })
        })
    }
}
