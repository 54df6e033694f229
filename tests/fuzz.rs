//! The fuzzer: its oracles, its determinism, and that it detects injected kernel bugs.

mod common;
mod fuzz_lean;

use std::collections::BTreeSet;
use std::process::Command;
use std::time::{Duration, Instant};

use common::{RunOutput, Sandbox, as_array, get_crate_root};
use serde_json::Value;
use verum::format::json::compute_layer;
use verum::format::notation::{Printer, parse_term};
use verum::fuzz::generate::{Generator, Plan, Recipe, SeedCorpus, widen_index};
use verum::fuzz::{self, Campaign};
use verum::kernel::{Agenda, Form, Kernel, Limit, Problem, Rule, Stop, TRUSTED_BASE, Task, driver};
use verum::report::model::Fragment;
use verum::report::model::{CampaignSummary, Shard};
use verum::runner::{CheckerSpec, Comparison, ReportBuilder};
use verum::syntax::{Layer, Store, Term};
use verum::{Panel, Status};

/// Kernel A, except that it returns the given result where the rule would reject. `None` is any rule.
struct FaultyKernel(Option<Rule>, Result<(), Limit>);

struct FilteredAgenda<'a>(&'a mut dyn Agenda, &'a FaultyKernel);

impl Agenda for FilteredAgenda<'_> {
    fn next(&mut self) -> Option<Task> {
        self.0.next()
    }

    fn finish(&mut self, result: Result<(), Stop>) {
        let FaultyKernel(rule, replacement) = *self.1;
        self.0.finish(match result {
            Err(Stop::Reject(rejection)) if rule.is_none() || rejection.rule == rule => {
                replacement.map_err(Stop::GaveUp)
            }
            other => other,
        });
    }
}

impl Kernel for FaultyKernel {
    fn check(&self, problem: Problem<'_>, agenda: &mut dyn Agenda) {
        TRUSTED_BASE.1.check(problem, &mut FilteredAgenda(agenda, self));
    }
}

const ACCEPTS_INVALID_J: &FaultyKernel = &FaultyKernel(Some(Rule::J), Ok(()));

fn create_core_campaign(iterations: u64) -> Campaign<'static> {
    Campaign { iterations, fragment: Fragment::Core, ..Campaign::default() }
}

fn run_campaign(panel: &Panel, campaign: Campaign) -> (Status, CampaignSummary) {
    let mut report = ReportBuilder::new("fuzz", panel, Instant::now());
    report.comparison = Comparison::Campaign;
    fuzz::run_campaign(panel, campaign, &mut report);
    let report = report.finish();
    assert_eq!(report.load_bearing, report.status == Status::Passed);
    (report.status, report.fuzz.unwrap())
}

fn create_uniform_panel(kernel: &'static FaultyKernel) -> Panel {
    let columns = ["first", "second"].map(|name| CheckerSpec::from_kernel((name, kernel))).into();
    Panel { columns, ..Panel::default() }
}

#[test]
fn the_default_campaign_passes_and_has_every_rule_accept_and_reject() {
    let (status, summary) = run_campaign(&Panel::default(), Campaign::default());
    assert_eq!((status, summary.cases), (Status::Passed, 500), "{:#?}", summary.findings);
    assert!((0.3..0.7).contains(&summary.accept_share));
    assert!(summary.distinct_cases > 450);
    assert_eq!(summary.rules.len(), Rule::ALL.len());
    for rule in &summary.rules {
        assert!(rule.accepted > 0 && rule.rejected > 0, "{rule:?}");
    }
    assert_eq!(summary.liveness.always_accept.disagreed, summary.outcome.unanimous_reject);
    assert_eq!(summary.liveness.always_reject.disagreed, summary.outcome.unanimous_accept);
}

#[test]
fn a_core_near_miss_is_core_and_fails_its_target_rule() {
    let (plan, mut store) = (Plan::new(7, Fragment::Core, None), Store::default());
    let mut generator = Generator::default();
    let cases: Vec<_> =
        (0..20_000).map(|number| generator.generate_case(&plan, number, &mut store)).collect();
    store.freeze();
    for case in cases {
        assert_eq!(compute_layer(&store, &case.certificate), Layer::Core);
        if let Recipe::NearMiss(rule) = case.recipe
            && rule.form() == Form::Judgement
        {
            let verdict = driver::check_certificate(
                TRUSTED_BASE.1,
                &store,
                &case.certificate,
                Default::default(),
                false,
            );
            assert_eq!(verdict.rule(), Some(rule), "{verdict:?}");
        }
    }
}

#[test]
fn a_declaration_added_by_a_mutation_leaves_the_certificate_valid() {
    // A definition is rarely used twice in a claim, so the seeds are cases that often do so.
    let (plan, mut generator) = (Plan::new(1, Fragment::Full, None), Generator::default());
    let mut store = Store::default();
    let cases = (0..1500).map(|number| generator.generate_case(&plan, number, &mut store));
    let cases =
        Vec::from_iter(cases.filter(|case| case.recipe == Recipe::Valid(Rule::ByteLiteral)));
    let seeds = SeedCorpus::from_battery(&store, cases.iter().map(|case| &case.certificate));
    let plan = Plan::new(1, Fragment::Full, Some(&seeds));
    let unshared = (0..200_000).find_map(|number| {
        let mut store = Store::default();
        let case = generator.generate_case(&plan, number, &mut store);
        store.freeze();
        let last = case.certificate.environment.constants().last()?;
        store.path(last.name).ends_with(".unshared").then_some((store, case.certificate))
    });
    let (store, certificate) = unshared.expect("some case unshares a definition");
    let verdict =
        driver::check_certificate(TRUSTED_BASE.1, &store, &certificate, Default::default(), false);
    assert_eq!(verdict.outcome(), verum::Outcome::Accept);
}

#[test]
fn a_faulty_kernel_gives_the_same_small_findings_on_any_number_of_threads() {
    let findings = [1, 3].map(|jobs| {
        let panel = Panel { jobs, ..Panel::default() }.with_kernel("accepts_j", ACCEPTS_INVALID_J);
        let (status, summary) = run_campaign(&panel, create_core_campaign(600));
        assert_eq!(status, Status::Disagreement);
        let [finding] = &summary.findings[..] else { panic!("{:#?}", summary.findings) };
        assert_eq!(finding.occurrences, summary.outcome.disagreements);
        assert!(finding.occurrences > 1 && finding.nodes < 15, "{finding:#?}");
        assert_eq!(finding.row.verdicts[0].rule, Some(Rule::J));
        serde_json::to_string(&summary.findings).unwrap()
    });
    assert_eq!(findings[0], findings[1]);
}

#[test]
fn a_bug_that_all_kernels_share_contradicts_an_oracle() {
    let (status, summary) =
        run_campaign(&create_uniform_panel(ACCEPTS_INVALID_J), create_core_campaign(400));
    assert_eq!((status, summary.outcome.disagreements), (Status::Failed, 0));
    assert_eq!(summary.findings[0].row.expected_outcome, Some(false));
    assert!(summary.findings[0].nodes < 30);
}

#[test]
fn a_liveness_check_that_no_row_tests_gives_no_verdict() {
    let (status, CampaignSummary { liveness, .. }) =
        run_campaign(&create_uniform_panel(&FaultyKernel(None, Ok(()))), create_core_campaign(30));
    assert_eq!(status, Status::Failed, "the oracles take precedence over the liveness check");
    assert_eq!(liveness.always_accept.disagreed, 0);
    assert!(liveness.always_reject.disagreed > 0 && liveness.always_reject.mismatched == 0);
    assert_eq!(run_campaign(&Panel::default(), create_core_campaign(1)).0, Status::NoVerdict);
}

#[test]
fn each_group_has_its_own_finding_and_count() {
    let panel = Panel::default().with_kernel("accepts_all", &FaultyKernel(None, Ok(())));
    let (status, summary) = run_campaign(&panel, create_core_campaign(600));
    assert_eq!((status, summary.left_out.groups), (Status::Disagreement, 0));
    let rules: BTreeSet<_> =
        summary.findings.iter().map(|finding| finding.row.verdicts[0].rule).collect();
    assert!(rules.len() > 10 && rules.len() == summary.findings.len(), "{rules:?}");
    let occurrence_count: usize = summary.findings.iter().map(|finding| finding.occurrences).sum();
    assert_eq!(occurrence_count, summary.outcome.disagreements);
}

#[test]
fn the_groups_beyond_the_limit_are_counted() {
    let sandbox = Sandbox::new();
    // Each external kernel accepts by a different bit of a case's length, so a rule has several symptoms.
    let text = r#"echo '{"schema_version":1,"verdicts":['
        awk -F'"' -v bit="$1" '$2 == "id" {
            ok = int((length($0) - length($4)) / bit) % 2 ? "true" : "false"
            printf "%s{\"id\":\"%s\",\"ok\":%s}", comma, $4, ok; comma = ","
        }' "$2"
        echo ']}'"#;
    sandbox.write_file("length_bit.sh", text);
    let externals =
        [1, 2, 4].map(|bit| format!("--external 'bit{bit}=sh length_bit.sh {bit}'")).join(" ");
    let report = run_fuzz_gate(&sandbox, &format!("--fragment=core {externals}")).parse_json();
    let as_number = |value: &Value| value.as_u64().unwrap();
    let (findings, left_out) = (as_array(&report["fuzz"]["findings"]), &report["fuzz"]["left_out"]);
    assert!(findings.len() == 32 && as_number(&left_out["groups"]) > 0, "{left_out}");
    let reported: u64 = findings.iter().map(|finding| as_number(&finding["occurrences"])).sum();
    assert_eq!(
        reported + as_number(&left_out["cases"]),
        as_number(&report["outcome"]["disagreements"])
    );
}

#[test]
fn an_absent_column_ends_the_campaign_immediately() {
    let sandbox = Sandbox::new();
    let report = run_fuzz_gate(&sandbox, "--external absent=./no-such-kernel")
        .assert_exit_code(2)
        .parse_json();
    assert_eq!(report["fuzz"], Value::Null);
    assert_eq!(report["problems"].as_array().unwrap().len(), 1, "{report}");
}

#[test]
fn giving_up_fails_only_above_one_row_in_a_hundred() {
    let rarely_gives_up = &FaultyKernel(Some(Rule::Quotient), Err(Limit::Fuel));
    let often_gives_up = &FaultyKernel(Some(Rule::App), Err(Limit::Fuel));
    for (kernel, expected) in
        [(rarely_gives_up, Status::Passed), (often_gives_up, Status::NoVerdict)]
    {
        let (status, summary) =
            run_campaign(&Panel::default().with_kernel("giving_up", kernel), Campaign::default());
        assert_eq!(status, expected);
        assert!(summary.outcome.inconclusive > 0 && !summary.gave_up.is_empty());
    }
}

#[test]
fn shards_add_up_to_the_campaign() {
    let count_verdicts = |number, count| {
        let (_, summary) = run_campaign(
            &Panel::default(),
            Campaign { shard: Shard { number, count }, ..create_core_campaign(400) },
        );
        summary.rules.iter().flat_map(|rule| [rule.accepted, rule.rejected]).collect::<Vec<_>>()
    };
    let add_counts = |a: Vec<usize>, b| a.iter().zip(b).map(|(a, b)| a + b).collect();
    assert_eq!(
        (1..=3).map(|number| count_verdicts(number, 3)).reduce(add_counts),
        Some(count_verdicts(1, 1))
    );
}

#[test]
fn a_duration_ends_an_endless_campaign() {
    let campaign =
        Campaign { duration: Some(Duration::from_nanos(1)), ..create_core_campaign(u64::MAX) };
    assert_eq!(run_campaign(&Panel::default(), campaign).0, Status::Passed);
}

fn run_fuzz_gate(sandbox: &Sandbox, options: &str) -> RunOutput {
    sandbox.run_verum(&format!(
        "audit --differential-kernel-fuzz --format json --report-dir . {options}"
    ))
}

/// Runs the fuzz gate with an external kernel that appends its input to `received`, runs `setup`, and accepts everything.
fn run_with_external(sandbox: &Sandbox, setup: &str, options: &str) -> RunOutput {
    let script = format!(
        r#"cat "$1" >> "$(dirname "$0")/received"
        {setup}
        echo '{{"schema_version":1,"verdicts":['
        sed -n 's/^{{\("id":"[^"]*"\).*/{{\1,"ok":true}},/p' "$1" | sed '$s/,$//'
        echo ']}}'"#
    );
    sandbox.write_file("external.sh", script);
    run_fuzz_gate(sandbox, &format!("{options} --external 'external=sh external.sh'"))
}

#[test]
fn an_external_kernel_receives_unlabelled_core_cases_and_its_finding_reproduces() {
    let sandbox = Sandbox::new();
    let report =
        run_with_external(&sandbox, "", "--iterations 200").assert_exit_code(3).parse_json();
    assert_eq!(report["battery_size"], 200);
    let received = sandbox.read_file("received");
    for hint in ["expected_outcome", "metadata", "Shared", "declarations", "Sort", "Let", "IMax"] {
        assert!(!received.contains(hint), "{hint}");
    }
    let case_counts = report["fuzz"]["judged"].as_array().unwrap();
    assert_eq!(case_counts[0]["cases"], 200);
    assert!((1..200).contains(&case_counts.last().unwrap()["cases"].as_u64().unwrap()));
    let finding = &report["fuzz"]["findings"][0];
    assert_eq!(finding["id"], report["rows"][0]["id"]);
    assert!(finding["nodes"].as_u64().unwrap() <= 3);
    let saved = sandbox.read_file(finding["file"].as_str().unwrap());
    assert!(saved.contains(r#""expected_outcome":false"#));
    let command = shell_words::split(finding["reproduce"].as_str().unwrap()).unwrap();
    RunOutput::from(
        Command::new(&command[0]).args(&command[1..]).current_dir(sandbox.get_path("")),
    )
    .assert_exit_code(3);
}

#[test]
fn an_external_kernel_receives_indices_beyond_32_bits() {
    let sandbox = Sandbox::new();
    let setup = r#"grep -q '"Var":429496729[6-8]' "$1" && exit 9"#;
    let report =
        run_with_external(&sandbox, setup, "--iterations=3000 --fragment=core").parse_json();
    let findings = report["fuzz"]["findings"].to_string();
    assert!((6..9).any(|last| findings.contains(&format!("#429496729{last}"))), "{findings}");
}

#[test]
fn widening_changes_only_the_reserved_indices() {
    let mut store = Store::default();
    let text = r##"#4294967002 #4294966999 "#4294967002""##;
    let term = parse_term(&mut store, text, []).unwrap();
    let printed = Printer::new(&store, 100).with_index_map(widen_index).print_term(term);
    assert_eq!(printed, r##"#4294967298 #4294966999 "#4294967002""##);
}

#[test]
fn a_template_is_one_term_with_only_the_given_holes() {
    let mut store = Store::default();
    let mut parse_template = |text| parse_term(&mut store, text, [("$0", Term::Local(0))]).ok();
    let (hole, arrow) = (parse_template("$0").unwrap(), parse_template("$0 → $0").unwrap());
    assert_eq!([parse_template("$1"), parse_template("$0 : $0")], [None, None]);
    assert_eq!([hole, arrow].map(|id| store.term(id)), [Term::Local(0), Term::Pi(hole, hole)]);
}

#[test]
fn the_case_that_crashes_a_whole_batch_is_found() {
    let sandbox = Sandbox::new();
    let setup = r#"grep -q '"Refl"' "$1" && exit 9"#;
    let report = run_with_external(&sandbox, setup, "--iterations=60 --fragment=core").parse_json();
    let finding = &report["fuzz"]["findings"][0];
    assert!(finding["certificate"].as_str().unwrap().contains("refl"), "{finding}");
    assert!(finding["nodes"].as_u64().unwrap() < 10, "{finding}");
}

#[test]
fn a_battery_or_an_export_serves_as_seeds() {
    let sandbox = Sandbox::new();
    let lines = [
        r#"{"meta":{"exporter":{"name":"lean4export","version":"3.1.0"},"format":{"version":"3.1.0"},"lean":{"githash":"","version":"4.33.0"}}}"#,
        r#"{"in":1,"str":{"pre":0,"str":"P"}}"#,
        r#"{"il":1,"succ":0}"#,
        r#"{"ie":0,"sort":1}"#,
        r#"{"ie":1,"sort":0}"#,
        r#"{"def":{"all":[1],"hints":"abbrev","levelParams":[],"name":1,"safety":"safe","type":0,"value":1}}"#,
    ];
    sandbox.write_file("seed.ndjson", lines.join("\n"));
    sandbox.write_file(
        "battery.json",
        std::fs::read(get_crate_root().join("battery/canonical.json")).unwrap(),
    );
    for (path, seed_count) in [("battery.json", 24), ("seed.ndjson", 1)] {
        let report =
            run_fuzz_gate(&sandbox, &format!("--battery {path}")).assert_exit_code(0).parse_json();
        assert_eq!(report["fuzz"]["seeds"], seed_count, "{report}");
    }
    run_fuzz_gate(&sandbox, "--battery seed.ndjson --fragment core").assert_exit_code(2);
}

#[test]
fn invalid_option_values_are_usage_errors() {
    let sandbox = Sandbox::new();
    for option in
        ["--shard=0/2", "--shard=3/2", "--shard=1", "--iterations=0", "--duration=0", "--seed=x"]
    {
        assert_eq!(run_fuzz_gate(&sandbox, option).exit_code, 2, "{option}");
    }
}

/// Kernel A, except that it accepts everything once a `Nat.pred` is declared anywhere.
struct UnrelatedDeclarationKernel;

impl Kernel for UnrelatedDeclarationKernel {
    fn check(&self, problem: Problem<'_>, agenda: &mut dyn Agenda) {
        let pred = problem.store.find_path("Nat.pred");
        match pred.and_then(|name| problem.environment.get(name)) {
            Some(_) => FaultyKernel(None, Ok(())).check(problem, agenda),
            None => TRUSTED_BASE.1.check(problem, agenda),
        }
    }
}

#[test]
fn the_independence_oracle_exposes_a_verdict_that_uses_an_unrelated_declaration() {
    let (_, summary) = run_campaign(&Panel::default(), Campaign::default());
    assert!(summary.independence.cases > 50);
    assert_eq!(summary.independence.failed, 0);

    let (_, summary) = run_campaign(
        &Panel::default().with_kernel("faulty", &UnrelatedDeclarationKernel),
        Campaign::default(),
    );
    assert!(summary.independence.failed > 10);
    for violation in &summary.independence.violations {
        assert_eq!(violation.kernel, "faulty");
        assert!(violation.variation.unrelated && violation.certificate.contains("Nat.pred"));
    }
}
