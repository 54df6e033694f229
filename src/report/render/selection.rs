//! Selecting the rows of a report that a format lists or explains.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::kernel::Outcome;
use crate::report::model::{Cell, Finding, Report, Roster, Row, RuleRow, Status};

/// The rules that have certificates.
pub fn iter_tested_rules(report: &Report) -> impl Iterator<Item = &RuleRow> {
    report.rules.iter().filter(|rule| !rule.certificates.is_empty())
}

/// The greatest status among the certificates of `rule`.
pub fn get_rule_status(rule: &RuleRow) -> Status {
    rule.certificates.iter().map(Row::status).max().unwrap_or(Status::Passed)
}

pub fn count_failing_entries(roster: &Roster) -> usize {
    roster.entries.iter().filter(|entry| !entry.faults.is_empty()).count()
}

pub fn iter_fuzz_findings(report: &Report) -> impl Iterator<Item = &Finding> {
    report.fuzz.iter().flat_map(|campaign| &campaign.findings)
}

/// Every row once, grouped by the name of its section. A group may be empty.
pub fn group_rows(report: &Report) -> [(&'static str, Vec<&Row>); 4] {
    let mut rules: Vec<_> = report.rules.iter().flat_map(|rule| &rule.certificates).collect();
    let mut fuzz: Vec<_> = iter_fuzz_findings(report).map(|finding| &finding.row).collect();
    if !rules.is_empty() || !fuzz.is_empty() {
        let row_ids: FxHashSet<_> = report.rows.iter().map(|row| &row.id).collect();
        rules.retain(|row| !row_ids.contains(&row.id));
        fuzz.retain(|row| !row_ids.contains(&row.id));
    }
    [
        ("rows", report.rows.iter().collect()),
        ("rules", rules),
        ("regressions", report.regressions.iter().collect()),
        ("fuzz", fuzz),
    ]
}

/// The rows whose status is at least `min_status`, in descending order of status.
pub fn list_rows_by_status(report: &Report, min_status: Status) -> Vec<&Row> {
    let rows = group_rows(report).into_iter().flat_map(|(_, rows)| rows);
    let mut rows: Vec<_> = rows.filter(|row| report.get_row_status(row) >= min_status).collect();
    rows.sort_by_key(|row| Reverse(report.get_row_status(row)));
    rows
}

pub fn list_failing_rows(report: &Report) -> Vec<&Row> {
    list_rows_by_status(report, Status::NoVerdict)
}

/// Up to `limit` of `rows`, with at most two for each cause, such as a missing Lean.
pub fn sample_failures<'a>(rows: &[&'a Row], limit: usize) -> Vec<&'a Row> {
    let mut sample: Vec<&Row> = Vec::new();
    for &row in rows {
        let has_same_cause = |other: &&&Row| iter_causes(other).eq(iter_causes(row));
        if sample.len() < limit && sample.iter().filter(has_same_cause).count() < 2 {
            sample.push(row);
        }
    }
    sample
}

/// The outcome and error of each cell without a verdict or, if there is none, of every cell.
fn iter_causes(row: &Row) -> impl Iterator<Item = (Outcome, Option<&str>)> {
    let lacks_verdict = |cell: &Cell| matches!(cell.outcome, Outcome::GaveUp | Outcome::Crashed);
    let is_complete = !row.verdicts.iter().any(lacks_verdict);
    let cells = row.verdicts.iter().filter(move |cell| is_complete || lacks_verdict(cell));
    cells.map(|cell| (cell.outcome, cell.error.as_deref()))
}

/// The first cell of `row` before `index` that has the same rule and error as the one at `index`.
pub fn find_duplicate_error(row: &Row, index: usize) -> Option<&Cell> {
    let cell = &row.verdicts[index];
    let is_equal = |other: &&Cell| (other.rule, &other.error) == (cell.rule, &cell.error);
    row.verdicts[..index].iter().find(is_equal).filter(|_| cell.error.is_some())
}
