//! The totals and the labelled fields that several formats share.

use super::selection::{count_failing_entries, get_rule_status, iter_tested_rules};
use super::text::{describe_truncation, format_count};
use crate::report::model::{
    CampaignSummary, Counts, EitherVerdict, OmittedFindings, PackageSummary, Report, Roster, Shard,
    Status,
};

const MAX_SKIPPED_NAMES: usize = 50;

/// Pairs of a label and a value. The values are not escaped.
pub type Fields = Vec<(&'static str, String)>;

/// `counts` on one line, where `noun` is what was counted.
pub fn format_counts(noun: &str, counts: Counts) -> String {
    let Counts { unanimous_accept, unanimous_reject, disagreements, inconclusive, unexpected } =
        counts;
    let total =
        format_count(unanimous_accept + unanimous_reject + disagreements + inconclusive, noun);
    let disagreements = format_count(disagreements, "disagreement");
    let mut line = format!(
        "{total}: {unanimous_accept} accepted, {unanimous_reject} rejected, {disagreements}"
    );
    for (count, label) in [(inconclusive, "inconclusive"), (unexpected, "not as expected")] {
        if count > 0 {
            line += &format!(", {count} {label}");
        }
    }
    line
}

/// The editions of `report`, separated by commas, if it checked anything.
pub fn format_theories(report: &Report) -> Option<String> {
    let names: Vec<_> = report.theories.iter().map(|theory| theory.name()).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// The lines about each package. They are not escaped.
pub fn list_package_lines(report: &Report) -> Vec<String> {
    report.packages.iter().flat_map(describe_package).collect()
}

/// The counts of `package`, then its skipped constants and unchecked files if it has any.
fn describe_package(package: &PackageSummary) -> impl Iterator<Item = String> {
    let name = package.name.as_deref().unwrap_or("(none)");
    let (modules, cached) =
        (format_count(package.module_count, "module"), package.cached_module_count);
    let counts = format_counts("declaration", package.outcome);
    let skipped = format_list("skipped as unsafe or partial", &package.skipped);
    let details = skipped.into_iter().chain(describe_unchecked_files(package));
    std::iter::once(format!("package {name}: {modules} ({cached} cached), {counts}"))
        .chain(details.map(|line| format!("  {line}")))
}

pub fn describe_unchecked_files(package: &PackageSummary) -> Option<String> {
    format_list("not checked, as part of no library or executable", &package.unchecked_files)
}

/// The first of `names` after `label`, if there are any.
fn format_list(label: &str, names: &[String]) -> Option<String> {
    let text = names[..names.len().min(MAX_SKIPPED_NAMES)].join(", ");
    let truncation = describe_truncation(names.len(), MAX_SKIPPED_NAMES, "name");
    let truncation = truncation.map_or_default(|text| format!(" {text}"));
    (!names.is_empty()).then(|| format!("{label}: {text}{truncation}"))
}

/// The editions, then a line of counts for each of the rows, the rules and the regressions that
/// `report` has.
pub fn list_totals(report: &Report) -> Vec<String> {
    let mut lines = Vec::from_iter(format_theories(report).map(|names| format!("theory: {names}")));
    if report.battery_size > 0 {
        lines.push(format_counts("row", report.outcome));
    }
    lines.extend(super::statements::format_statement_totals(report));
    let rules: Vec<_> = iter_tested_rules(report).collect();
    if let rule_count @ 1.. = rules.len() {
        let passed_count =
            rules.iter().filter(|rule| get_rule_status(rule) == Status::Passed).count();
        let counts = rules.iter().flat_map(|rule| &rule.certificates).collect();
        let certificates = format_counts("certificate", counts);
        lines.push(format!("{passed_count} / {rule_count} rules unanimous, on {certificates}"));
    }
    if !report.regressions.is_empty() {
        lines.push(format_counts("regression", report.regressions.iter().collect()));
    }
    lines
}

pub fn format_roster_counts(roster: &Roster) -> String {
    let total = format_count(roster.entries.len(), "item");
    let suffix = if roster.examined { "" } else { ", the rest not examined" };
    format!("{total}, {} with faults{suffix}", count_failing_entries(roster))
}

/// The parameters that determine the cases of `campaign`.
pub fn format_campaign_parameters(campaign: &CampaignSummary) -> String {
    let mut line = format!("seed {}, {} fragment", campaign.seed, campaign.fragment.name());
    if let Shard { number, count: count @ 2.. } = campaign.shard {
        line += &format!(", shard {number}/{count}");
    }
    if campaign.seeds > 0 {
        line += &format!(", {}", format_count(campaign.seeds, "seed certificate"));
    }
    line
}

/// The parameters of `campaign` as the first field, then its statistics.
pub fn list_campaign_fields(campaign: &CampaignSummary) -> Fields {
    let CampaignSummary { cases, must_accept, must_reject, distinct_cases, median_nodes, .. } =
        *campaign;
    let qualifier = if campaign.distinct_exact { "" } else { "about " };
    let (percent, must_agree) = (
        100.0 * campaign.accept_share,
        cases - must_accept - must_reject - campaign.either_verdict.cases,
    );
    let diversity = format!("{qualifier}{distinct_cases} distinct, median {median_nodes} nodes");
    let oracles =
        format!("{must_accept} must accept, {must_reject} must reject, {must_agree} must agree");
    let mut fields = vec![
        ("campaign", format_campaign_parameters(campaign)),
        ("cases", format!("{cases}: {percent:.1}% accepted, {diversity}")),
        ("oracles", oracles),
    ];
    if let EitherVerdict { cases: count @ 1.., split } = campaign.either_verdict {
        let count = format_count(count, "case");
        fields.push((
            "either",
            format!("{count} may have either verdict; the columns differ on {split}"),
        ));
    }
    if let rerun_count @ 1.. = campaign.independence.cases {
        let variations = "under --only, other --jobs and unrelated ill-typed declarations";
        fields.push(("rerun", format!("{} {variations}", format_count(rerun_count, "case"))));
    }
    for column in campaign.covered.iter().filter(|column| column.cases < cases) {
        fields.push(("covered", format!("{} of {cases} cases by {}", column.cases, column.kernel)));
    }
    if let OmittedFindings { groups: groups @ 1.., cases } = campaign.left_out {
        let (groups, cases) =
            (format_count(groups, "more group"), format_count(cases, "failing case"));
        let limit = campaign.findings.len();
        fields.push((
            "omitted",
            format!(
                "{groups} with {cases}, over the limit of {limit} findings (raise --max-findings)"
            ),
        ));
    }
    for (name, counts) in campaign.liveness.list_counts() {
        let (rows, expected) = (format_count(counts.disagreed, "row"), counts.expected);
        let result = match (counts.disagreed, expected) {
            (0, 0) => format!("no row could test the {name} kernel"),
            _ => format!("the {name} kernel disagreed on {rows}, of {expected} expected"),
        };
        fields.push(("liveness", result));
    }
    fields
}
