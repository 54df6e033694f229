//! Random simply typed terms over `Prop`, whose redexes capture, duplicate and drop variables.

use super::{LeanGoal, LeanRecipe};
use crate::fuzz::generate::Oracle;
use crate::fuzz::generate::builder::{Binder, Builder};
use crate::kernel::Rule;
use crate::syntax::{Term, TermId};

const TYPES: [&str; 6] =
    ["Prop", "Prop", "Prop", "Prop → Prop", "Prop → Prop → Prop", "(Prop → Prop) → Prop"];

/// A term, and its β-normal form.
#[derive(Clone, Copy)]
struct Normalized {
    term: TermId,
    normal: TermId,
}

pub fn create_recipe() -> LeanRecipe {
    LeanRecipe::from_function("normalization", Rule::Beta, 48, Builder::build_normalization)
        .with_pass_count(1)
}

impl Builder {
    /// A function applied to two variables in turn, against the two normal forms. In one variant
    /// of three, the first normal form also stands for the second.
    fn build_normalization(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        let prop = self.make_prop();
        for template in &TYPES[1..] {
            let ty = self.build_term(template, &[]);
            self.add_neutral_hypothesis(ty);
        }
        let parameter = self.make_local(prop);
        self.scope.push(parameter);
        let body = self.generate_reducible_term(prop, 3 + variant as u32 % 2);
        self.scope.pop();
        let function = self.bind_normalized(Term::Lam, parameter, body);
        let arguments = [(); 2].map(|()| self.add_hypothesis(prop));
        let normal_forms = arguments.map(|x| self.reduce_node(Term::App(function.normal, x)));
        let expected = normal_forms[usize::from(!variant.is_multiple_of(3))];
        let template = "let k : Prop → Prop := $0; k $1 → k $2";
        let left = self.build_term(template, &[function.term, arguments[0], arguments[1]]);
        let goal =
            LeanGoal::Equation { left, right: self.make_pi(normal_forms[0], expected), ty: prop };
        (goal, Oracle::from_validity(expected == normal_forms[1]))
    }

    fn bind_normalized(&mut self, binder: Binder, local: TermId, body: Normalized) -> Normalized {
        let [term, normal] =
            [body.term, body.normal].map(|id| self.bind_locals(binder, &[local], id));
        Normalized { term, normal }
    }

    fn apply_normalized(&mut self, function: Normalized, argument: Normalized) -> Normalized {
        let term = self.make_app(function.term, &[argument.term]);
        Normalized { term, normal: self.reduce_node(Term::App(function.normal, argument.normal)) }
    }

    /// `binder (x : domain), body` for a random `body : ty`.
    fn generate_abstraction(
        &mut self,
        binder: Binder,
        [domain, ty]: [TermId; 2],
        fuel: u32,
    ) -> Normalized {
        self.with_local(domain, |this, local| {
            let body = this.generate_reducible_term(ty, fuel);
            this.bind_normalized(binder, local, body)
        })
    }

    fn generate_reducible_term(&mut self, ty: TermId, fuel: u32) -> Normalized {
        let Some(child_fuel) = fuel.checked_sub(1) else {
            let variable = self.find_or_add_hypothesis(ty);
            return Normalized { term: variable, normal: variable };
        };
        let template = self.rng.choose(&TYPES);
        let domain = self.build_term(template, &[]);
        match (self.rng.draw_below(8), self.get_term(ty)) {
            (0..4, Term::Pi(domain, codomain)) => {
                self.generate_abstraction(Term::Lam, [domain, codomain], fuel)
            }
            (0, _) => self.generate_abstraction(Term::Pi, [ty, ty], child_fuel),
            (1, _) => {
                let [a, b] = [(); 2].map(|()| self.generate_reducible_term(ty, child_fuel));
                Normalized {
                    term: self.make_pi(a.term, b.term),
                    normal: self.make_pi(a.normal, b.normal),
                }
            }
            (4 | 5, _) => {
                let value = self.generate_reducible_term(domain, child_fuel);
                let function = self.generate_abstraction(Term::Lam, [domain, ty], child_fuel);
                let (body, redex) =
                    (self.get_lambda_body(function.term), self.apply_normalized(function, value));
                Normalized { term: self.make_let(domain, value.term, body), ..redex }
            }
            (6, _) if self.rng.draw_one_in(2) => {
                let inner = self.generate_reducible_term(ty, fuel);
                Normalized { term: self.extract_definition(inner.term, ty), ..inner }
            }
            _ => {
                let function_type = self.make_pi(domain, ty);
                let function = self.generate_reducible_term(function_type, child_fuel);
                let argument = self.generate_reducible_term(domain, child_fuel);
                self.apply_normalized(function, argument)
            }
        }
    }

    fn get_lambda_body(&self, function: TermId) -> TermId {
        let Term::Lam(_, body) = self.get_term(function) else {
            unreachable!("`function` is a λ")
        };
        body
    }
}
