//! The Lean fragment: its oracles, what its cases contain, and its defaults.

use std::collections::BTreeSet;

use verum::format::notation::{Printer, parse_declarations, parse_term};
use verum::fuzz::generate::{
    ALL_EDITIONS, Case, Generator, LeanCase, Oracle, Plan, Recipe, SeedCorpus, is_expressible,
};
use verum::kernel::{REGISTRY, driver};
use verum::report::model::Fragment;
use verum::syntax::{Store, Term, TermId, Theory};
use verum::{Outcome, Panel, Status};

use super::common::Sandbox;
use super::{Campaign, CheckerSpec, FaultyKernel, run_campaign, run_fuzz_gate};

fn generate_cases(plan: &Plan, count: usize) -> (Store, Vec<Case>) {
    let (mut generator, mut store) = (Generator::default(), Store::default());
    let cases = (0..count as u64).map(|number| generator.generate_case(plan, number, &mut store));
    let cases = cases.collect();
    store.freeze();
    (store, cases)
}

/// Asserts that each case is expressible, and that A and B agree with each other and the calculus.
fn assert_oracles_hold(store: &Store, cases: &[Case]) {
    for Case { certificate, recipe, oracle, .. } in cases {
        let describe = || {
            let text = Printer::new(store, 10_000).print_certificate(certificate);
            format!("{} {recipe:?}\n{text}", recipe.name())
        };
        assert!(is_expressible(store, certificate.terms()), "{}", describe());
        let check = |&(_, kernel): &(&str, _)| {
            driver::check_certificate(kernel, store, certificate, Default::default(), false)
                .outcome()
        };
        let outcomes: Vec<_> = REGISTRY.iter().map(check).collect();
        let expected = match oracle {
            Oracle::Accept | Oracle::Either { is_valid: true } => Outcome::Accept,
            Oracle::Reject | Oracle::Either { is_valid: false } => Outcome::Reject,
            Oracle::Agree => outcomes[0],
        };
        assert_eq!(outcomes, vec![expected; REGISTRY.len()], "{}", describe());
    }
}

#[test]
fn a_round_has_every_variant_and_every_oracle_holds() {
    let round: BTreeSet<_> = LeanCase::list_round(&ALL_EDITIONS).map(Recipe::Lean).collect();
    let (store, cases) = generate_cases(&Plan::new(1, Fragment::Lean, None), round.len());
    assert!(cases.iter().map(|case| case.recipe).collect::<BTreeSet<_>>() == round);
    assert_oracles_hold(&store, &cases);
    // A program that is discarded at every attempt would leave a valid case with no goal.
    let list_programs = |name| cases.iter().filter(move |case| case.recipe.name() == name);
    assert!(list_programs("program").all(|case| case.metrics.nodes > 1000));
    assert!(list_programs("program-edit").all(|case| case.oracle == Oracle::Reject));
    let theories = cases.iter().map(|case| case.certificate.environment.theory());
    assert_eq!(theories.collect::<BTreeSet<_>>(), Theory::ALL.into());
    // A recipe that keeps drawing a Σ would end in the trivial case, which types one sort.
    let trivial_cases = cases.iter().filter(|case| case.metrics.nodes <= 2);
    let names: BTreeSet<_> = trivial_cases.map(|case| case.recipe.name()).collect();
    assert_eq!(names, ["sort-type"].into());
}

/// The case has a type whose head is a stuck `Quot.lift`, which has no constructor.
#[test]
fn a_stuck_lift_is_not_taken_for_a_quotient_type() {
    let (plan, mut store) = (Plan::new(205, Fragment::Lean, None), Store::default());
    let case = Generator::default().generate_case(&plan, 327, &mut store);
    store.freeze();
    assert_eq!((case.recipe.name(), case.oracle), ("program", Oracle::Accept));
    assert_oracles_hold(&store, &[case]);
}

#[test]
fn every_variant_of_the_first_edition_is_among_the_first_5000_cases() {
    let editions = Theory::Lean426..=Theory::Lean426;
    assert!(LeanCase::list_round(&editions).filter(|case| case.pass == 0).count() <= 5000);
    let (_, cases) = generate_cases(&Plan::with_editions(1, Fragment::Lean, None, editions), 300);
    for case in cases {
        assert!(matches!(case.recipe, Recipe::Lean(LeanCase { pass: 0, .. })), "{:?}", case.recipe);
        assert_eq!(case.certificate.environment.theory(), Theory::Lean426);
    }
}

#[test]
fn a_program_keeps_its_oracle_when_its_choices_are_truncated() {
    let plan = Plan::new(2, Fragment::Lean, None);
    let (mut generator, mut store, mut cases) =
        (Generator::default(), Store::default(), Vec::new());
    for (name, oracle) in [("program", Oracle::Accept), ("program-edit", Oracle::Reject)] {
        for number in (0..).filter(|&number| plan.get_recipe(number).name() == name).take(4) {
            let case = generator.generate_case(&plan, number, &mut store);
            assert_eq!(case.oracle, oracle, "case {number}");
            let choices = generator.choice_sequence().to_vec();
            cases.extend([0, 1, 2, 3].map(|quarters| {
                let prefix = choices[..choices.len() * quarters / 4].to_vec();
                generator.generate_variant(&plan, number, prefix, &mut store)
            }));
        }
    }
    store.freeze();
    assert_oracles_hold(&store, &cases);
}

/// `term`, which is a `let` under λs, with `body` as the body of that `let`.
fn replace_let_body(store: &mut Store, term: TermId, body: TermId) -> TermId {
    let term = match store.term(term) {
        Term::Lam(domain, rest) => Term::Lam(domain, replace_let_body(store, rest, body)),
        Term::Let { ty, value, .. } => Term::Let { ty, value, body },
        term => panic!("expected a λ or a `let`, found {term:?}"),
    };
    store.add(term)
}

/// An ill-typed side would make a kernel reject the case without comparing any equation.
#[test]
fn a_case_with_several_false_equations_is_valid_without_its_comparison() {
    let plan = Plan::new(1, Fragment::Lean, None);
    let (mut generator, mut store, mut cases) =
        (Generator::default(), Store::default(), Vec::new());
    let body = parse_term(&mut store, "Π (p : Prop), p", []).unwrap();
    for name in ["level-excess", "capture", "level-capture", "argument-position", "program-edits"] {
        let numbers = (0..).filter(|&number| plan.get_recipe(number).name() == name).take(12);
        for number in numbers {
            let mut case = generator.generate_case(&plan, number, &mut store);
            if case.oracle == Oracle::Reject {
                case.certificate.term = replace_let_body(&mut store, case.certificate.term, body);
                cases.push(Case { oracle: Oracle::Accept, ..case });
            }
        }
    }
    store.freeze();
    assert_eq!(cases.iter().map(|case| case.recipe.name()).collect::<BTreeSet<_>>().len(), 5);
    assert_oracles_hold(&store, &cases);
}

#[test]
fn a_mutated_declaration_has_just_its_dependencies() {
    let text = "def Endomap.{u} : Sort u → Sort u := λ (A : Sort u), A → A
        def unrelated : Universe 0 := Prop
        def twice.{u} : Π (A : Sort u), Endomap.{u} A → Endomap.{u} A :=
            λ (A : Sort u) (f : Endomap.{u} A) (a : A), f (f a)";
    let mut store = Store::default();
    let environment = parse_declarations(&mut store, text).unwrap();
    store.freeze();
    let mut seeds = SeedCorpus::from_export(&store, &environment, 1);
    seeds.is_valid.fill(true);
    let (store, mut cases) = generate_cases(&Plan::new(1, Fragment::Lean, Some(&seeds)), 400);
    cases.retain(|case| matches!(case.recipe, Recipe::Seeded(_)));
    assert_oracles_hold(&store, &cases);
    let constants = cases.iter().flat_map(|case| case.certificate.environment.constants());
    let names: BTreeSet<_> = constants.map(|constant| store.path(constant.name)).collect();
    assert_eq!(names, ["Endomap".to_owned()].into());
    let oracles: BTreeSet<_> = cases.iter().map(|case| case.oracle).collect();
    assert_eq!(oracles, [Oracle::Accept, Oracle::Reject, Oracle::Agree].into());
}

#[test]
fn an_export_column_selects_the_lean_fragment_and_its_own_editions() {
    let sandbox = Sandbox::new();
    // It declines format 3.2.
    let script = format!(
        "head -n 1 \"$1\" | grep -q '\"3\\.2\\.' && exit 2\n\
         exec {} check-proof --allow-all-axioms --kernel proof_checker_nbe \"$1\"",
        env!("CARGO_BIN_EXE_verum")
    );
    sandbox.write_file("kernel.sh", script);
    let options = "--iterations 20 --external-ndjson 'mine=sh kernel.sh'";
    let report = run_fuzz_gate(&sandbox, options).assert_exit_code(0).parse_json();
    assert_eq!(report["fuzz"]["fragment"], "lean");
    let covered = report["fuzz"]["judged"].as_array().unwrap();
    assert!(covered.iter().all(|column| column["cases"] == 20), "{covered:?}");
}

#[test]
fn a_case_with_either_verdict_is_counted_and_fails_nothing() {
    const ACCEPTS_ALL: &FaultyKernel = &FaultyKernel(None, Ok(()));
    let plan = Plan::new(1, Fragment::Lean, None);
    let (_, cases) = generate_cases(&plan, 1500);
    let mut panel = Panel::default();
    let faulty = CheckerSpec::from_kernel(("faulty", ACCEPTS_ALL));
    panel.columns.push(faulty);
    let marked = Oracle::Either { is_valid: false };
    for (oracle, counts) in [(marked, (1, 1, 0)), (Oracle::Reject, (0, 0, 1))] {
        let index = cases.iter().position(|case| case.oracle == oracle);
        let shard = super::Shard { number: index.unwrap() as u64 + 1, count: 1500 };
        let campaign =
            Campaign { iterations: 1500, fragment: Fragment::Lean, shard, ..Campaign::default() };
        let (status, summary) = run_campaign(&panel, campaign);
        let either = summary.either_verdict;
        assert_eq!((either.cases, either.split, summary.findings.len()), counts);
        assert_eq!(status == Status::Disagreement, oracle == Oracle::Reject);
    }
}
