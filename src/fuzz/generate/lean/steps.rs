//! Each kind of reduction step after each other, wherever a kernel must reduce a term.

use super::{LeanGoal, LeanRecipe};
use crate::fuzz::generate::Oracle;
use crate::fuzz::generate::builder::Builder;
use crate::kernel::Rule;
use crate::syntax::{LevelId, TermId};

/// The number of ways in which [`Builder::add_reduction_step`] writes a term.
pub const STEP_COUNT: usize = 9;

/// Propositions that are well formed only if a kernel reduces `$0` to `Universe 0`, `$1` to
/// `Prop → Prop`, `$2` to `Prop`, and `$3` to the proposition `$4`. Some need one term twice.
const CONSUMERS: [&str; 11] = [
    "Π (α : $0) (_ : α), $4",
    "Π (α : $0), (λ (_ : α → Prop), $4) (λ (_ : α), $4)",
    "Π (α : $0) (m : Universe 0 → Prop), m α → α → $4",
    "Π (k : $1), k $4",
    "Π (k : $1) (m : (Prop → Prop) → Prop), m k → k $4",
    "Π (k : $1) (m : (Prop → Prop) → Prop), k $4 → m k",
    "Π (k : $1) (m : $1 → Prop) (n : m k → Prop) (e : m (λ (x : Prop), k x)), n e",
    "Π (r : $2) (h h' : r) (m : r → Prop) (n : m h → Prop) (e : m h'), n e",
    "Π (h : $3) (m : $4 → Prop), m h",
    "Π (h : $4) (m : $3 → Prop), m h",
    "Π (h : $3) (m : $4 → Prop) (h' : $4) (m' : $3 → Prop), m h → m' h'",
];

pub fn create_recipe() -> LeanRecipe {
    let variant_count = STEP_COUNT * STEP_COUNT;
    LeanRecipe::from_function("step-pair", Rule::Delta, variant_count, Builder::build_step_pair)
        .with_pass_count(1)
}

impl Builder {
    /// A term that reduces to `term : ty`, where `ty : Sort level`, by the step with index `step`.
    pub(super) fn add_reduction_step(
        &mut self,
        step: usize,
        term: TermId,
        ty: TermId,
        level: LevelId,
    ) -> TermId {
        // The operand of a projection or a recursor is sometimes a definition.
        let build_operand = |this: &mut Self, templates: [&'static str; 2], holes: &[TermId]| {
            let [value, ty] = templates.map(|template| this.build_term_at(level, template, holes));
            if step.is_multiple_of(2) { this.extract_definition(value, ty) } else { value }
        };
        let (template, operand) = match step {
            0 => return self.ascribe_type(term, ty),
            1 => ("let x : $1 := $0; x", term),
            2 => return self.extract_definition(term, ty),
            3 | 4 => {
                let templates = ["Both.mk.{l} $1 $1 $0 $0", "Both.{l} $1 $1"];
                ("proj Both 1 $2", build_operand(self, templates, &[term, ty]))
            }
            5 | 6 => {
                let template = "Bool.rec.{l} (λ (_ : Bool), $1) $0 $0 $2";
                (template, build_operand(self, ["Bool.true", "Bool"], &[]))
            }
            _ => {
                let holes = ["λ (_ : Bool), $0", "Bool → $1"]
                    .map(|template| self.build_term(template, &[term, ty]));
                let templates = ["Both.mk.{l} $1 $1 $0 $0", "Both.{l} $1 $1"];
                ("proj Both 0 $2 Bool.true", build_operand(self, templates, &holes))
            }
        };
        self.build_term_at(level, template, &[term, ty, operand])
    }

    /// A definition for each of [`CONSUMERS`], whose holes need two steps.
    fn build_step_pair(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        let prop = self.make_prop();
        let [universe0, universe1] = [0, 1].map(|n| self.get_universe(n));
        let (arrow, proposition) = (self.make_pi(prop, prop), self.make_local(prop));
        let normal_forms = [
            (universe0, universe1, 3),
            (arrow, universe0, 2),
            (prop, universe0, 2),
            (proposition, prop, 1),
        ];
        let mut holes = Vec::from(normal_forms.map(|(term, ty, level)| {
            let level = self.make_numeral(level);
            let inner = self.add_reduction_step(variant % STEP_COUNT, term, ty, level);
            self.add_reduction_step(variant / STEP_COUNT, inner, ty, level)
        }));
        holes.push(proposition);
        for template in CONSUMERS {
            let consumer = self.build_term(template, &holes);
            self.extract_definition(consumer, prop);
        }
        (LeanGoal::Declarations, Oracle::Accept)
    }
}
