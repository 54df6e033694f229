//! The fuzzer's cases in each edition: what they contain, and that copies keep the edition.

use std::collections::BTreeSet;

use verum::Outcome;
use verum::fuzz::generate::shrink::shrink_certificate;
use verum::fuzz::generate::{Case, Generator, Plan, Recipe, SeedCorpus};
use verum::kernel::{Rule, TRUSTED_BASE, driver};
use verum::report::model::Fragment;
use verum::syntax::{Certificate, Features, Kind, Step, Store, Term, Theory};

fn generate_cases(count: u64) -> (Store, Vec<Case>) {
    let (plan, mut store) = (Plan::new(3, Fragment::Full, None), Store::default());
    let mut generator = Generator::default();
    let cases = (0..count).map(|number| generator.generate_case(&plan, number, &mut store));
    let cases = cases.collect();
    store.freeze();
    (store, cases)
}

fn filter_by_recipe(cases: &[Case], recipe: Recipe) -> impl Iterator<Item = &Certificate> {
    cases.iter().filter(move |case| case.recipe == recipe).map(|case| &case.certificate)
}

fn check_certificate(store: &Store, certificate: &Certificate) -> (Outcome, Option<Rule>) {
    let verdict =
        driver::check_certificate(TRUSTED_BASE.1, store, certificate, Default::default(), false);
    (verdict.outcome(), verdict.rule())
}

#[test]
fn a_rule_of_every_edition_has_valid_cases_and_near_misses_in_each() {
    let (_, cases) = generate_cases(5000);
    for rule in [Rule::Inductive, Rule::Recursor, Rule::Projection, Rule::StructEta, Rule::Quotient]
    {
        for recipe in [Recipe::Valid(rule), Recipe::NearMiss(rule)] {
            let theories = filter_by_recipe(&cases, recipe).map(|case| case.environment.theory());
            assert_eq!(BTreeSet::from_iter(theories), Theory::ALL.into(), "{recipe:?}");
        }
    }
}

#[test]
fn valid_blocks_have_each_flag_on_and_off_and_a_forbidden_flag_fails_its_rule() {
    let (store, cases) = generate_cases(5000);
    let mut flag_values = BTreeSet::new();
    for certificate in filter_by_recipe(&cases, Recipe::Valid(Rule::FeatureFlags)) {
        assert_eq!(check_certificate(&store, certificate), (Outcome::Accept, None));
        let block = certificate.environment.declarations().last().unwrap();
        let Kind::Inductive(info) = &block[0].kind else { panic!("{block:?}") };
        flag_values.extend(Features::KEYS.into_iter().zip(info.features.to_array()));
    }
    assert_eq!(flag_values.len(), 10, "{flag_values:?}");
    let mut rules = BTreeSet::new();
    for certificate in filter_by_recipe(&cases, Recipe::NearMiss(Rule::FeatureFlags)) {
        rules.insert(check_certificate(&store, certificate).1);
    }
    // K-Inductive reads `impredicative` of the first type before the flags are checked.
    rules.remove(&Some(Rule::Inductive));
    assert_eq!(rules, [Some(Rule::FeatureFlags)].into());
}

#[test]
fn replays_have_rat_steps_with_several_candidates() {
    let (store, cases) = generate_cases(5000);
    for recipe in [Recipe::Valid(Rule::SmtReplay), Recipe::NearMiss(Rule::SmtReplay)] {
        let mut candidate_counts = BTreeSet::new();
        store.walk(filter_by_recipe(&cases, recipe).flat_map(Certificate::terms), |id| {
            let Term::Replay(replay) = store.term(id) else { return };
            for step in &store.replay(replay).refutation.steps {
                if let Step::Rat(step) = step {
                    candidate_counts.insert(step.candidates.len());
                }
            }
        });
        assert!(candidate_counts.is_superset(&[0, 1, 2].into()), "{candidate_counts:?}");
    }
}

/// Each case is valid only in `lean-4.38`, and only if its literals keep their bytes.
#[test]
fn seeds_and_shrink_candidates_keep_the_edition_and_the_bytes() {
    let (store, cases) = generate_cases(1500);
    let originals = Vec::from_iter(filter_by_recipe(&cases, Recipe::Valid(Rule::ByteLiteral)));
    let seeds = SeedCorpus::from_battery(&store, originals.iter().copied());
    assert!(seeds.certificates.len() >= 5);
    for seed in &seeds.certificates {
        assert_eq!(check_certificate(&seeds.store, seed), (Outcome::Accept, None));
    }
    let from_export = SeedCorpus::from_export(&store, &originals[0].environment, 1).certificates;
    let candidates = shrink_certificate(&store, originals[0], &mut Store::default());
    let candidates = Vec::from_iter(candidates.into_iter().map(|(certificate, _)| certificate));
    for copies in [from_export, candidates] {
        let theories = copies.iter().map(|certificate| certificate.environment.theory());
        assert_eq!(BTreeSet::from_iter(theories), [Theory::Lean438].into());
    }
}
