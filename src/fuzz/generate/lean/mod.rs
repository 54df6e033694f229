//! The Lean fragment: cases that a Lean export can express.
//!
//! A recipe has a fixed number of variants, and a round of the schedule generates each variant a
//! fixed number of times, called its passes. Pass 0 is the plain case, and later passes vary how it
//! is written. A valid table row has one pass, whose case has both the plain goal and a variation.

mod contexts;
mod deep;
mod disjunction;
mod goal;
mod levels;
mod masks;
mod normalization;
mod program;
mod random;
mod steps;
mod variation;
mod wide;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

pub use goal::LeanGoal;

use super::Oracle;
use super::builder::Builder;
use super::editable::EditableCertificate;
use super::full::RowGroup;
use crate::kernel::Rule;
use crate::syntax::{Store, Term, TermId, Theory};

/// The number of times that a case is drawn before a trivial one replaces it.
const MAX_ATTEMPTS: usize = 200;

pub const ALL_EDITIONS: RangeInclusive<Theory> = Theory::Lean426..=Theory::Lean438;

/// Builds the variant with the given index.
pub type BuildVariant = fn(&mut Builder, usize) -> (LeanGoal, Oracle);

enum Source {
    Function(BuildVariant),
    Rows(RowGroup),
    /// A valid case of any other recipe, with an error at a position that reduction discards.
    DiscardedError,
}

pub struct LeanRecipe {
    name: &'static str,
    rule: Rule,
    variant_count: usize,
    pass_count: u32,
    editions: RangeInclusive<Theory>,
    source: Source,
}

impl LeanRecipe {
    fn new(name: &'static str, rule: Rule, variant_count: usize, source: Source) -> LeanRecipe {
        let editions = ALL_EDITIONS;
        LeanRecipe { name, rule, variant_count, pass_count: 2, editions, source }
    }

    pub fn from_function(
        name: &'static str,
        rule: Rule,
        variant_count: usize,
        build: BuildVariant,
    ) -> LeanRecipe {
        LeanRecipe::new(name, rule, variant_count, Source::Function(build))
    }

    fn from_rows(group: RowGroup) -> LeanRecipe {
        let (name, rule, editions) = (group.get_name(), group.rule, group.editions.clone());
        let pass_count = group.get_pass_count();
        let recipe = LeanRecipe::new(name, rule, group.count_rows(), Source::Rows(group));
        recipe.with_editions(editions).with_pass_count(pass_count)
    }

    pub fn with_pass_count(self, pass_count: u32) -> LeanRecipe {
        LeanRecipe { pass_count, ..self }
    }

    pub fn with_editions(self, editions: RangeInclusive<Theory>) -> LeanRecipe {
        LeanRecipe { editions, ..self }
    }

    /// Its editions that are among `covered`.
    fn list_editions(
        &self,
        covered: &RangeInclusive<Theory>,
    ) -> impl Iterator<Item = Theory> + Clone {
        let is_allowed =
            |theory: &Theory| self.editions.contains(theory) && covered.contains(theory);
        Theory::ALL.into_iter().filter(is_allowed)
    }
}

fn list_recipes() -> Vec<LeanRecipe> {
    let mut recipes = Vec::from_iter(RowGroup::list_all().into_iter().map(LeanRecipe::from_rows));
    recipes.push(LeanRecipe::from_function(
        "random-block",
        Rule::Iota,
        60,
        Builder::build_random_block,
    ));
    let error_count = 4 * variation::DISCARDED_ERRORS.len();
    recipes.push(LeanRecipe::new(
        "discarded-error",
        Rule::App,
        error_count,
        Source::DiscardedError,
    ));
    recipes.extend(levels::list_recipes());
    recipes.extend(masks::list_recipes());
    recipes.extend(program::list_recipes());
    recipes.extend(random::list_recipes());
    recipes.extend([normalization::create_recipe(), steps::create_recipe()]);
    recipes.extend([deep::create_recipe(), wide::create_recipe()]);
    recipes
}

static RECIPES: LazyLock<Vec<LeanRecipe>> = LazyLock::new(list_recipes);

/// One entry of the schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LeanCase {
    recipe_index: usize,
    pub variant: usize,
    pub pass: u32,
}

impl LeanCase {
    /// The entries of one round that have a case in one of `editions`.
    pub fn list_round(editions: &RangeInclusive<Theory>) -> impl Iterator<Item = LeanCase> {
        let recipes = RECIPES.iter().enumerate();
        let covered =
            recipes.filter(move |(_, recipe)| recipe.list_editions(editions).next().is_some());
        covered.flat_map(|(recipe_index, recipe)| {
            (0..recipe.pass_count).flat_map(move |pass| {
                (0..recipe.variant_count).map(move |variant| LeanCase {
                    recipe_index,
                    variant,
                    pass,
                })
            })
        })
    }

    fn get_recipe(self) -> &'static LeanRecipe {
        &RECIPES[self.recipe_index]
    }

    pub fn get_name(self) -> &'static str {
        self.get_recipe().name
    }

    pub fn get_rule(self) -> Rule {
        self.get_recipe().rule
    }

    /// The same variant in round `round`, whose passes continue those of the rounds before it.
    pub fn advance_to_round(self, round: u64) -> LeanCase {
        let first_pass = (round % 1024) as u32 * self.get_recipe().pass_count;
        LeanCase { pass: first_pass + self.pass, ..self }
    }
}

/// Whether Lean has the term constructor that `rule` types, or the subject of the equation `rule`.
pub fn is_lean_rule(rule: Rule) -> bool {
    use Rule::*;
    let pair_rules = [SigmaForm, Pair, Fst, Snd, PairBeta, PairEta, Refine];
    !pair_rules.contains(&rule)
        && ![PathForm, Refl, J, JBeta, SmtReplay, FrameworkAxiom].contains(&rule)
}

/// Whether a Lean export has every term constructor under `roots`.
pub fn is_expressible(store: &Store, roots: impl IntoIterator<Item = TermId>) -> bool {
    let mut result = true;
    store.walk(roots, |id| result &= is_lean_rule(Rule::of(store.term(id))));
    result
}

impl Builder {
    /// Generates `case` in one of `editions`.
    pub fn generate_lean_case(
        &mut self,
        case: LeanCase,
        editions: &RangeInclusive<Theory>,
    ) -> (EditableCertificate, Oracle) {
        let recipe = case.get_recipe();
        // A recipe that shares code with the other fragments may draw a Σ or an `Id`.
        for _ in 0..MAX_ATTEMPTS {
            self.begin_case(true);
            self.is_lean = true;
            self.theory = (self.rng.choose_from_iter(recipe.list_editions(editions)))
                .expect("the schedule has only recipes with a covered edition");
            if let Some((mut certificate, oracle)) = self.build_lean_variant(case)
                && is_expressible(&self.store, certificate.list_roots_mut().map(|root| *root))
            {
                return (certificate, oracle);
            }
        }
        // Replayed choices, which end in zeros, can fail in the same way at every attempt.
        self.declarations.clear();
        (self.close_lean_goal(LeanGoal::Declarations, 0), Oracle::Accept)
    }

    fn build_lean_variant(&mut self, case: LeanCase) -> Option<(EditableCertificate, Oracle)> {
        let (goal, oracle) = match &case.get_recipe().source {
            Source::Function(build) => build(self, case.variant),
            Source::Rows(group) if group.is_merged => {
                let (goal, oracle) = self.build_row(group, case.variant);
                self.declare_both_orders(goal);
                let pass = case.pass + 1 + self.rng.draw_below(2);
                return Some((self.close_lean_goal(goal, pass), oracle));
            }
            Source::Rows(group) => self.build_row(group, case.variant),
            Source::DiscardedError => return self.generate_discarded_error(case),
        };
        Some((self.close_lean_goal(goal, case.pass), oracle))
    }

    /// `None` if the case that is drawn as the base is not valid.
    fn generate_discarded_error(
        &mut self,
        case: LeanCase,
    ) -> Option<(EditableCertificate, Oracle)> {
        let theory = self.theory;
        let bases = RECIPES.iter().enumerate().filter(|&(index, recipe)| {
            index != case.recipe_index && recipe.editions.contains(&theory)
        });
        let (recipe_index, recipe) = self.rng.choose_from_iter(bases)?;
        let variant = self.rng.draw_index(recipe.variant_count);
        let (mut certificate, oracle) =
            self.build_lean_variant(LeanCase { recipe_index, variant, pass: 0 })?;
        (oracle == Oracle::Accept).then(|| {
            self.inject_discarded_error(&mut certificate, case.variant / 4);
            (certificate, Oracle::Reject)
        })
    }

    fn make_let(&mut self, ty: TermId, value: TermId, body: TermId) -> TermId {
        self.add_term(Term::Let { ty, value, body })
    }
}
