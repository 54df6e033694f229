//! The fuzz case generator. It calls no kernel: the expected verdict of a case follows from its
//! construction. `docs/fuzzing.md` describes the method.

mod builder;
mod contexts;
mod copy;
mod editable;
mod equations;
mod expand;
mod full;
mod lean;
mod level;
mod mutate;
mod neutrals;
mod nodes;
mod premises;
mod rng;
mod seeds;
pub mod shrink;
mod targeted;
mod terms;
mod transform;

use std::ops::RangeInclusive;

use builder::Builder;
use copy::Copier;
pub use copy::Metrics;
use editable::EditableCertificate;
pub use full::is_native_operation;
pub use lean::{ALL_EDITIONS, LeanCase, is_expressible, is_lean_rule};
pub use mutate::{Mutation, widen_index};
use rng::mix_hash;
pub use seeds::SeedCorpus;
pub use targeted::TargetedCase;

use crate::kernel::Rule;
use crate::syntax::{Certificate, Fragment, Layer, Store, Theory};

/// The node limit of each layer. A larger case is generated again with no fuel.
const MAX_NODES: [u64; 2] = [300, 6000];

/// The first cases have a lower node limit, so that a short campaign is fast in the Lean columns.
const EARLY_CASE_COUNT: u64 = 500;
const MAX_EARLY_NODES: u64 = 300;

/// The distribution of the nesting depth, by layer. Small cases are fast, and expose most bugs.
const FUEL: [&[u32]; 2] =
    [&[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 2], &[0, 0, 0, 0, 1, 1, 1, 2]];

/// The verdict that the kernels must give on a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Oracle {
    Accept,
    Reject,
    /// Either verdict, provided that all kernels give the same.
    Agree,
    /// Either verdict from each kernel, since Lean's theory allows both. The calculus accepts the
    /// case if `is_valid`.
    Either {
        is_valid: bool,
    },
}

impl Oracle {
    pub fn from_validity(is_valid: bool) -> Oracle {
        if is_valid { Oracle::Accept } else { Oracle::Reject }
    }

    /// The verdict that every kernel must give.
    pub fn get_expected_verdict(self) -> Option<bool> {
        matches!(self, Oracle::Accept | Oracle::Reject).then_some(self == Oracle::Accept)
    }
}

/// The strategy that generates a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Recipe {
    /// A valid certificate that needs the rule.
    Valid(Rule),
    /// A certificate that violates one premise of the rule, or for which the equation just fails.
    NearMiss(Rule),
    /// A valid certificate with an error injected into one child of a node that the rule types.
    InjectedError(Rule),
    /// A certificate of a fixed pattern.
    Targeted(TargetedCase),
    /// A valid certificate after a mutation.
    Mutant(Mutation),
    /// One of the seeds after a mutation.
    Seeded(Mutation),
    /// A variant of a recipe of the Lean fragment.
    Lean(LeanCase),
}

impl Recipe {
    pub fn name(self) -> &'static str {
        match self {
            Recipe::Valid(_) => "valid",
            Recipe::NearMiss(_) => "near-miss",
            Recipe::Targeted(_) => "drill",
            Recipe::InjectedError(_) => "planted-fault",
            Recipe::Mutant(mutation) | Recipe::Seeded(mutation) => mutation.name(),
            Recipe::Lean(case) => case.get_name(),
        }
    }

    /// The rule that a valid case needs, or that a near miss just fails.
    pub fn get_target_rule(self) -> Option<Rule> {
        match self {
            Recipe::Valid(rule) | Recipe::NearMiss(rule) => Some(rule),
            Recipe::Lean(case) => Some(case.get_rule()),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Case {
    pub certificate: Certificate,
    pub recipe: Recipe,
    /// The layer that it was generated for. A full-layer case may use only core terms.
    pub layer: Layer,
    pub oracle: Oracle,
    pub metrics: Metrics,
}

/// The cases of a campaign. Each depends only on the plan and on its case number.
pub struct Plan<'a> {
    seed: u64,
    seeds: Option<&'a SeedCorpus>,
    fragment: Fragment,
    /// The editions of the generated cases of the Lean fragment.
    editions: RangeInclusive<Theory>,
    /// Each round of `schedule.len()` cases uses every entry once, and so tests every rule.
    schedule: Vec<(Recipe, Layer)>,
}

fn list_rules(layer: Layer) -> impl Iterator<Item = Rule> + Clone {
    Rule::ALL.iter().copied().filter(move |rule| rule.layer() == layer)
}

fn list_rule_recipes(rule: Rule) -> [Recipe; 2] {
    [Recipe::Valid(rule), Recipe::NearMiss(rule)]
}

impl<'a> Plan<'a> {
    pub fn new(seed: u64, fragment: Fragment, seeds: Option<&'a SeedCorpus>) -> Plan<'a> {
        Plan::with_editions(seed, fragment, seeds, ALL_EDITIONS)
    }

    /// Like [`Plan::new`], but the Lean fragment generates cases only in `editions`.
    pub fn with_editions(
        seed: u64,
        fragment: Fragment,
        seeds: Option<&'a SeedCorpus>,
        editions: RangeInclusive<Theory>,
    ) -> Plan<'a> {
        let schedule = match fragment {
            Fragment::Lean => Plan::list_lean_entries(&editions, seeds.is_some()),
            _ => Plan::list_layer_entries(fragment.get_layer(), seeds.is_some()),
        };
        // Shuffled, so that even the first few cases have both verdicts. The passes of the Lean
        // recipes come in order.
        let mut numbered: Vec<_> = schedule.into_iter().zip(0..).collect();
        numbered.sort_by_key(|&((recipe, _), number)| {
            let hash = mix_hash(seed, number);
            match recipe {
                Recipe::Lean(case) => (case.pass, hash),
                _ => (u32::from(fragment == Fragment::Lean && hash % 2 == 1), hash),
            }
        });
        let schedule = numbered.into_iter().map(|(entry, _)| entry).collect();
        Plan { seed, seeds, fragment, editions, schedule }
    }

    fn list_lean_entries(
        editions: &RangeInclusive<Theory>,
        has_seeds: bool,
    ) -> Vec<(Recipe, Layer)> {
        let mut recipes: Vec<_> = LeanCase::list_round(editions).map(Recipe::Lean).collect();
        let seeded_count = if has_seeds { recipes.len() } else { 0 };
        let mutations = Mutation::list_for_fragment(Fragment::Lean);
        recipes.extend(mutations.cycle().take(seeded_count).map(Recipe::Seeded));
        recipes.into_iter().map(|recipe| (recipe, Layer::Full)).collect()
    }

    fn list_layer_entries(last_layer: Layer, has_seeds: bool) -> Vec<(Recipe, Layer)> {
        use Rule::*;
        let mut schedule = Vec::new();
        for layer in [Layer::Core, Layer::Full].into_iter().filter(|&layer| layer <= last_layer) {
            let mut recipes: Vec<_> = list_rules(layer).flat_map(list_rule_recipes).collect();
            recipes.extend(
                [Var, App, Snd, Fst, Pair, Refl, J, Beta, Eta, NormalForm].map(Recipe::Valid),
            );
            recipes.extend(
                [NormalForm, NormalForm, NormalForm, PairEta, PairEta, Level, J]
                    .map(Recipe::NearMiss),
            );
            if layer == Layer::Full {
                // These rules have many more variants than the others.
                let rules = [FeatureFlags, SmtReplay, Arithmetic, Arithmetic];
                recipes.extend(rules.into_iter().flat_map(list_rule_recipes));
            }
            let injected_rules: &[_] = match layer {
                Layer::Core => {
                    &[PiForm, PiIntro, PiIntro, App, SigmaForm, Pair, PathForm, Refl, J, Claim]
                }
                Layer::Full => &[Let, Refine, Projection, SmtReplay],
            };
            recipes.extend(injected_rules.iter().copied().map(Recipe::InjectedError));
            let targets = TargetedCase::list_weighted(layer).iter();
            recipes.extend(targets.flat_map(|&(case, count)| vec![Recipe::Targeted(case); count]));
            let mutations = Mutation::list_for_fragment(layer.into());
            recipes.extend(mutations.clone().map(Recipe::Mutant));
            if has_seeds && layer == last_layer {
                let count = schedule.len() + recipes.len();
                recipes.extend(mutations.cycle().take(count).map(Recipe::Seeded));
            }
            schedule.extend(recipes.into_iter().map(|recipe| (recipe, layer)));
        }
        schedule
    }

    /// A recipe of the fragment that always gives a case.
    fn get_fallback_recipe(&self) -> Recipe {
        let first_lean_case = LeanCase::list_round(&self.editions).next();
        match self.fragment {
            Fragment::Lean if let Some(case) = first_lean_case => Recipe::Lean(case),
            _ => Recipe::Valid(Rule::Claim),
        }
    }

    /// The recipe that the schedule has for case `number`.
    pub fn get_recipe(&self, number: u64) -> Recipe {
        self.get_entry(number).0
    }

    fn get_entry(&self, number: u64) -> (Recipe, Layer) {
        // Each round starts at a different offset, so that every shard gets every entry.
        let length = self.schedule.len() as u64;
        let round = number / length;
        let is_ordered = self.fragment == Fragment::Lean && round == 0;
        let offset = if is_ordered { 0 } else { mix_hash(self.seed, round) % length };
        match self.schedule[((number % length + offset) % length) as usize] {
            (Recipe::Lean(case), layer) => (Recipe::Lean(case.advance_to_round(round)), layer),
            entry => entry,
        }
    }
}

/// Generates cases, reusing its buffers between them.
#[derive(Default)]
pub struct Generator {
    builder: Builder,
    copier: Copier,
}

impl Generator {
    /// Generates case `number` of `plan` in `store`.
    pub fn generate_case(&mut self, plan: &Plan, number: u64, store: &mut Store) -> Case {
        self.builder.rng.reseed(mix_hash(!plan.seed, number));
        self.build_case(plan, number, store)
    }

    /// The random choices that generated the last case.
    pub fn choice_sequence(&self) -> &[u32] {
        self.builder.rng.choice_sequence()
    }

    /// Generates a case with the recipe of case `number`, replaying `choices`.
    pub fn generate_variant(
        &mut self,
        plan: &Plan,
        number: u64,
        choices: Vec<u32>,
        store: &mut Store,
    ) -> Case {
        self.builder.rng.replay_choices(choices);
        self.build_case(plan, number, store)
    }

    fn build_case(&mut self, plan: &Plan, number: u64, store: &mut Store) -> Case {
        let (mut recipe, layer) = plan.get_entry(number);
        let mut fuel = self.builder.rng.choose(FUEL[layer as usize]);
        for attempt in 0.. {
            self.builder.begin_case(layer == Layer::Full);
            self.builder.is_lean = plan.fragment == Fragment::Lean;
            let Some((certificate, oracle)) = self.apply_recipe(plan, recipe, fuel) else {
                // The mutation applies to no subterm. After 8 attempts, fall back to a valid case.
                recipe = if attempt < 8 { recipe } else { plan.get_fallback_recipe() };
                continue;
            };
            let (certificate, metrics) =
                self.copier.copy_certificate(&self.builder.store, certificate, store);
            let is_unlimited = matches!(recipe, Recipe::Seeded(_) | Recipe::Lean(_));
            // Recipes that need the prelude have no small case, so the early limit is dropped.
            let is_early = number < EARLY_CASE_COUNT && attempt < 3;
            let max_nodes = if is_early { MAX_EARLY_NODES } else { MAX_NODES[layer as usize] };
            if is_unlimited || attempt > 16 || metrics.nodes <= max_nodes {
                return Case { certificate, recipe, layer, oracle, metrics };
            }
            fuel = 0;
        }
        unreachable!("attempt 17 has no node limit")
    }

    fn apply_recipe(
        &mut self,
        plan: &Plan,
        recipe: Recipe,
        fuel: u32,
    ) -> Option<(EditableCertificate, Oracle)> {
        let builder = &mut self.builder;
        Some(match recipe {
            Recipe::Valid(rule) => (builder.generate_rule_case(rule, true, fuel), Oracle::Accept),
            Recipe::NearMiss(rule) => {
                (builder.generate_rule_case(rule, false, fuel), Oracle::Reject)
            }
            Recipe::Lean(case) => builder.generate_lean_case(case, &plan.editions),
            Recipe::Targeted(target) => {
                (builder.generate_targeted_case(target), target.get_oracle())
            }
            Recipe::InjectedError(rule) => {
                let mut certificate = builder.generate_rule_case(rule, true, fuel.min(1));
                let rejecting_rule = builder.rng.choose(&[Rule::App, Rule::Fst, Rule::Var]);
                builder.inject_error(&mut certificate, rejecting_rule, Some(rule));
                (certificate, Oracle::Reject)
            }
            Recipe::Mutant(mutation) => {
                let is_full = builder.is_full && builder.rng.draw_below(4) > 0;
                let layer = if is_full { Layer::Full } else { Layer::Core };
                let rule = builder.rng.choose_from_iter(list_rules(layer))?;
                let mut certificate = builder.generate_rule_case(rule, true, fuel.min(1));
                let oracle = builder.apply_mutation(&mut certificate, mutation)?;
                (certificate, oracle)
            }
            Recipe::Seeded(mutation) => {
                let seeds = plan.seeds?;
                let index = builder.rng.choose_from_iter(0..seeds.certificates.len())?;
                let seed = EditableCertificate::from(&seeds.certificates[index]);
                let (mut certificate, _) =
                    self.copier.copy_editable(&seeds.store, seed, &mut builder.store);
                let oracle = builder.apply_mutation(&mut certificate, mutation)?;
                (certificate, if seeds.is_valid[index] { oracle } else { Oracle::Agree })
            }
        })
    }
}

impl Builder {
    fn generate_rule_case(&mut self, rule: Rule, is_valid: bool, fuel: u32) -> EditableCertificate {
        if rule.layer() == Layer::Full {
            return self.generate_full_case(rule, is_valid, fuel);
        }
        let raise_levels =
            is_valid && rule == Rule::Universe && !self.is_full && self.rng.draw_one_in(3);
        self.is_polymorphic &= !raise_levels;
        let mut certificate = self.generate_core_case(rule, is_valid, fuel);
        if raise_levels {
            self.raise_levels_to_max(&mut certificate);
        }
        certificate
    }
}
