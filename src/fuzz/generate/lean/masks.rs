//! Recipes for kernels that keep a bit mask of the variables that a closure captures, or of the
//! arguments that a comparison may skip. Each tests every position near the end of a machine word.

use super::disjunction::{Equation, MAX_EQUATION_COUNT};
use super::{LeanGoal, LeanRecipe};
use crate::fuzz::generate::Oracle;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::full::Template;
use crate::kernel::Rule;
use crate::syntax::{Kind, Term, TermId};

/// Injective propositions that mention the proposition `$0` in one child of a term constructor.
const BODIES: [Template; 12] = [
    "$0",
    "And $0 True",
    "And True $0",
    "$0 → True",
    "Π (y z : Prop), y → z → $0",
    "Exists.{1} Prop (λ (y : Prop), And y $0)",
    "Exists.{0} $0 (λ (_ : $0), True)",
    "let y : Prop := $0; And y y",
    "let y : Prop := True; And y $0",
    "(λ (y : Prop), And y $0) True",
    "proj Both 1 (Both.mk.{1} Prop Prop True $0)",
    "Exists.{1} Bool (Bool.rec.{1} (λ (_ : Bool), Prop) True $0)",
];

/// Propositions in which an evaluator delays `$0`. `$1` is the innermost variable.
const CLOSURES: [Template; 4] = [
    "Π (_ : Prop), $0",
    "Exists.{1} Prop (λ (_ : Prop), $0)",
    "Π (_ : Prop), And $1 $0",
    "Exists.{1} Prop (λ (_ : Prop), And $0 $1)",
];

/// The numbers of binders between a variable and the closure that captures it.
const DISTANCES: [usize; 3 * MAX_EQUATION_COUNT] =
    [60, 61, 62, 63, 64, 65, 66, 1, 14, 15, 30, 31, 32, 127, 2, 6, 7, 16, 29, 59, 128];

/// The positions of the one argument that matters, from the start or from the end.
const POSITIONS: [[usize; MAX_EQUATION_COUNT]; 2] =
    [[0, 7, 15, 31, 63, 65, 127], [1, 8, 16, 32, 62, 64, 128]];
const ARGUMENT_COUNTS: [usize; 2] = [66, 131];

/// A constant with one argument that matters, by what its other arguments are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OtherArguments {
    Unused,
    Proofs,
    Equal,
}

const OTHER_ARGUMENTS: [OtherArguments; 3] =
    [OtherArguments::Unused, OtherArguments::Proofs, OtherArguments::Equal];

pub fn list_recipes() -> [LeanRecipe; 3] {
    let position_count = 2 * OTHER_ARGUMENTS.len() * POSITIONS.len() * ARGUMENT_COUNTS.len() * 2;
    [
        LeanRecipe::from_function("capture", Rule::Beta, 3 * BODIES.len(), Builder::build_capture),
        LeanRecipe::from_function(
            "level-capture",
            Rule::Delta,
            2 * BODIES.len(),
            Builder::build_level_capture,
        ),
        LeanRecipe::from_function(
            "argument-position",
            Rule::Delta,
            position_count,
            Builder::build_argument_positions,
        ),
    ]
    .map(|recipe| recipe.with_pass_count(1))
}

impl Builder {
    /// Declares each of the true `equations` as a goal of its own, under the hypotheses.
    fn declare_equations(&mut self, equations: &[Equation]) -> (LeanGoal, Oracle) {
        let hypotheses = self.hypotheses.clone();
        for &equation in equations {
            self.declare_goal(equation.into());
            self.hypotheses.clone_from(&hypotheses);
        }
        (LeanGoal::Declarations, Oracle::Accept)
    }

    /// For each of `values`, a term that binds it `distance` binders outside a closure with `body`,
    /// and the reduct of that term.
    fn bind_at_distance(
        &mut self,
        body: Template,
        distance: usize,
        values: [TermId; 2],
    ) -> [[TermId; 2]; 2] {
        let (prop, filler) = (self.make_prop(), self.build_term("True", &[]));
        let closure = self.rng.choose(&CLOSURES);
        let build_closure = |this: &mut Self, captured, innermost| {
            let body = this.build_term(body, &[captured]);
            this.build_term(closure, &[body, innermost])
        };
        let [captured, innermost] = [(); 2].map(|()| self.make_local(prop));
        let term = build_closure(self, captured, innermost);
        let term = self.abstract_local(term, innermost);
        let is_let = self.rng.draw_one_in(2);
        let term = (0..distance).fold(term, |body, _| match is_let {
            true => self.make_let(prop, filler, body),
            false => self.make_lambda(prop, body),
        });
        let function = self.bind_locals(Term::Lam, &[captured], term);
        values.map(|value| {
            let term = self.make_app(function, &[value]);
            let term = self.make_app(term, &vec![filler; if is_let { 0 } else { distance }]);
            [term, build_closure(self, value, filler)]
        })
    }

    /// One closure in two environments that differ in a distant variable.
    fn build_capture(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        let (body, ty) = (BODIES[variant / 3], self.make_prop());
        let values = [(); 2].map(|()| self.add_hypothesis(ty));
        let mut equations = Vec::new();
        if let Some(part) = (variant % 3).checked_sub(1) {
            for &distance in &DISTANCES.as_chunks::<MAX_EQUATION_COUNT>().0[part] {
                let sides = self.bind_at_distance(body, distance, values).map(|[term, _]| term);
                equations.push(Equation { sides, ty });
            }
            return (self.join_equations(&equations), Oracle::Reject);
        }
        for distance in DISTANCES {
            let [first, second] = self.bind_at_distance(body, distance, values);
            let sides = [0, 1].map(|i| self.build_term("And $0 $1", &[first[i], second[i]]));
            equations.push(Equation { sides, ty });
        }
        self.declare_equations(&equations)
    }

    /// A definition at two lists of levels, in which a level occurs only in one delayed child.
    fn build_level_capture(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        const MARKERS: [Template; 3] = [
            "Sort l → True",
            "Marker.{l} → True",
            "Eq.{1} Marker.{l} Marker.on.{l} Marker.off.{l}",
        ];
        self.is_polymorphic = true;
        let (ty, levels) = (self.make_prop(), self.make_level_params(2));
        let (names, swapped) = (self.level_names, [levels[1], levels[0]]);
        let mut equations = Vec::new();
        for closure in ["$0", CLOSURES[0], CLOSURES[1]] {
            for &level in &levels {
                let marker = self.rng.choose(&MARKERS);
                let marker = self.build_term_at(level, marker, &[]);
                let body = self.build_term(BODIES[variant / 2], &[marker]);
                let value = self.build_term(closure, &[body]);
                let call = self.extract_definition(value, ty);
                let [other_call, other_value] =
                    [call, value].map(|term| self.instantiate_levels(term, &names, &swapped));
                let sides = match variant % 2 {
                    0 => [[call, other_call], [value, other_value]]
                        .map(|terms| self.build_term("And $0 $1", &terms)),
                    _ => [call, other_call],
                };
                equations.push(Equation { sides, ty });
            }
        }
        match variant % 2 {
            0 => self.declare_equations(&equations),
            _ => (self.join_equations(&equations), Oracle::Reject),
        }
    }

    /// A new constant applied to two lists of `count` arguments, of which only `selected`, at
    /// `index`, can make the results differ.
    fn apply_selector(
        &mut self,
        others: OtherArguments,
        (index, count): (usize, usize),
        selected: [TermId; 2],
    ) -> [TermId; 2] {
        let [prop, truth] = ["Prop", "True"].map(|template| self.build_term(template, &[]));
        let (other_type, fillers) = match others {
            OtherArguments::Unused => (prop, ["True", "True → True"]),
            OtherArguments::Proofs => (truth, ["True.intro", "id.{0} True True.intro"]),
            OtherArguments::Equal => (prop, ["True"; 2]),
        };
        let types = (0..count).map(|i| if i == index { prop } else { other_type });
        let parameters: Vec<_> = types.map(|ty| self.make_local(ty)).collect();
        let body = self.build_term("And True $0", &[parameters[index]]);
        let (value, ty) = self.bind_typed(&parameters, body, prop);
        let head = match others {
            OtherArguments::Unused => self.extract_definition(value, ty),
            _ => self.extract_constant(value, ty, Kind::Opaque),
        };
        [0, 1].map(|side| {
            let mut arguments = vec![self.build_term(fillers[side], &[]); count];
            arguments[index] = selected[side];
            self.make_app(head, &arguments)
        })
    }

    /// Applications that differ at each of some positions. In a valid case, one of them only seems to.
    fn build_argument_positions(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        let [is_equal, is_from_end] = [1, 2].map(|bit| variant & bit == 0);
        let (positions, count) = (POSITIONS[variant / 4 % 2], ARGUMENT_COUNTS[variant / 8 % 2]);
        let (others, ty) = (OTHER_ARGUMENTS[variant / 16], self.make_prop());
        let [first, second] = [(); 2].map(|()| self.add_hypothesis(ty));
        let mut positions = Vec::from(positions);
        positions.retain(|&position| position < count);
        let equal_position = is_equal.then(|| self.rng.choose(&positions));
        let build_equation = |position| {
            let index = if is_from_end { count - 1 - position } else { position };
            let is_equal = equal_position == Some(position);
            let other = if is_equal { self.wrap_in_untyped_redex(first) } else { second };
            Equation { sides: self.apply_selector(others, (index, count), [first, other]), ty }
        };
        let equations: Vec<_> = positions.into_iter().map(build_equation).collect();
        (self.join_equations(&equations), Oracle::from_validity(is_equal))
    }
}
