//! Building the `fuzz` section of a report, and its problems.

use std::collections::BTreeMap;
use std::time::Duration;

use super::findings::Findings;
use super::generate::{Oracle, is_lean_rule};
use super::schedule::{Campaign, Schedule};
use super::statistics::Statistics;
use crate::kernel::Rule;
use crate::report::model::{
    CampaignSummary, ColumnCount, Counts, EitherVerdict, Fragment, IndependenceViolation,
    RecipeCount, RuleCount, Status,
};
use crate::runner::ReportBuilder;

/// A checker may give up on one case in this many.
const GAVE_UP_TOLERANCE: usize = 100;

pub fn build_summary(
    schedule: &Schedule,
    statistics: Statistics,
    duration: Duration,
    Findings { findings, omitted, gave_up }: Findings,
) -> CampaignSummary {
    let Campaign { seed, fragment, shard, seeds, .. } = schedule.campaign;
    let cases = statistics.case_count;
    let (mut recipes, [mut must_accept, mut must_reject, mut either_count]) =
        (BTreeMap::new(), [0; 3]);
    for (&(id, oracle), &[case_count, accepted]) in &statistics.recipe_counts {
        let total =
            recipes.entry(id).or_insert(RecipeCount { id: id.into(), ..RecipeCount::default() });
        total.cases += case_count;
        total.accepted += accepted;
        match oracle {
            Oracle::Accept => must_accept += case_count,
            Oracle::Reject => must_reject += case_count,
            Oracle::Either { .. } => either_count += case_count,
            Oracle::Agree => {}
        }
    }
    let rules = Rule::ALL.iter().zip(&statistics.rule_counts);
    let rules = rules.map(|(&id, &[accepted, rejected])| RuleCount { id, accepted, rejected });
    let covered = schedule.panel.columns.iter().zip(&statistics.covered_counts);
    CampaignSummary {
        seed,
        fragment,
        latest_theory: schedule.latest_edition,
        shard,
        seeds: seeds.map_or(0, |seeds| seeds.certificates.len()),
        cases,
        covered: covered
            .map(|(spec, &cases)| ColumnCount { kernel: spec.name.to_string(), cases })
            .collect(),
        outcome: statistics.outcome,
        accept_share: statistics.outcome.unanimous_accept as f64 / cases.max(1) as f64,
        distinct_cases: statistics.distinct_cases.estimate_count().min(cases),
        distinct_exact: statistics.distinct_cases.is_exact(),
        median_nodes: statistics.compute_median_size(),
        cases_per_second: (cases as f64 / duration.as_secs_f64()) as u64,
        must_accept,
        must_reject,
        either_verdict: EitherVerdict {
            cases: either_count,
            split: statistics.allowed_split_count,
        },
        liveness: statistics.liveness,
        rules: rules.filter(|count| has_rule(schedule, count.id)).collect(),
        independence: statistics.independence,
        recipes: recipes.into_values().collect(),
        findings,
        left_out: omitted,
        gave_up,
    }
}

/// Whether the campaign's fragment has `rule`.
fn has_rule(schedule: &Schedule, rule: Rule) -> bool {
    match schedule.campaign.fragment {
        Fragment::Lean => is_lean_rule(rule),
        fragment => rule.layer() <= fragment.get_layer(),
    }
}

/// Adds a problem for each way in which the campaign fails.
pub fn add_problems(summary: &CampaignSummary, report: &mut ReportBuilder) {
    let CampaignSummary { cases, outcome, independence, liveness, .. } = summary;
    let Counts { disagreements, inconclusive, unexpected, .. } = *outcome;
    if *cases == 0 {
        return report.add_problem(Status::NoVerdict, "this shard has no cases");
    }
    for (count, max_count, status, description) in [
        (disagreements, 0, Status::Disagreement, "the kernels disagree"),
        (unexpected, 0, Status::Failed, "every kernel contradicts the oracle"),
        (inconclusive, cases / GAVE_UP_TOLERANCE, Status::NoVerdict, "a checker gave up"),
        (independence.failed, 0, Status::Failed, "a verdict depends on more than dependencies"),
    ] {
        if count > max_count {
            report.add_problem(status, format!("{description} on {count} of {cases} fuzz cases"));
        }
    }
    for violation in &independence.violations {
        report.add_problem(Status::Failed, describe_violation(violation));
    }
    for ((name, counts), required) in
        liveness.list_counts().into_iter().zip(["rejected", "accepted"])
    {
        if let count @ 1.. = counts.mismatched {
            let cause =
                format!("with the {name} kernel, {count} agreements or exit statuses are wrong");
            report.add_problem(Status::Failed, format!("the liveness check fails: {cause}"));
        } else if counts.disagreed == 0 {
            let cause = format!("no case was {required} by every column");
            let message = format!("the {name} liveness check could not be run: {cause}");
            report.add_problem(Status::NoVerdict, message);
        }
    }
}

fn describe_violation(violation: &IndependenceViolation) -> String {
    let IndependenceViolation { case, kernel, declaration, variation, expected, actual, .. } =
        violation;
    let only = if variation.only { " --only" } else { "" };
    let inserted = if variation.unrelated { " and unrelated declarations" } else { "" };
    format!(
        "in fuzz case {case}, the outcome of {kernel} on {declaration} changes from {expected:?} to \
         {actual:?} with --jobs {}{only}{inserted}",
        variation.jobs
    )
}
