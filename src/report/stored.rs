//! Reading a stored JSON report, which is untrusted input.
//!
//! A report is accepted only if it has the invariants that the renderers rely on, and if its
//! verdict follows from its rows.

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::model::{CampaignSummary, Cell, Counts, Report, Row, RuleRow};
use crate::format::{ParseError, parse_versioned};
use crate::kernel::Outcome;

/// Explaining a row takes time quadratic in the number of columns.
const MAX_COLUMNS: u64 = 1000;
/// The greatest count or number of milliseconds. A sum of a few of these cannot overflow.
const MAX_NUMBER: u64 = 1 << 53;

#[derive(Debug, thiserror::Error)]
#[error("`{key}` {kind}")]
struct ValidationError {
    /// A path such as `rows[3].agreement`.
    key: String,
    kind: Box<ValidationErrorKind>,
}

#[derive(Debug, thiserror::Error)]
enum ValidationErrorKind {
    #[error("is {actual}, but the rest of the report implies {expected}")]
    Mismatch { actual: Value, expected: Value },
    #[error("has {actual} items, expected {expected}, one for each of `kernels`")]
    ColumnCount { actual: usize, expected: usize },
    #[error("has {0} items, expected at most {MAX_COLUMNS}")]
    TooManyColumns(usize),
    #[error("is {actual}, expected a number from 0 to {maximum}")]
    OutOfRange { actual: String, maximum: u64 },
    #[error("is {0:?}, expected a name of letters, digits and hyphens")]
    InvalidName(&'static str),
    #[error("is {0:?}, which closes a cycle of causes")]
    CyclicCause(String),
}

impl ValidationErrorKind {
    fn at_key(self, key: impl Into<String>) -> ValidationError {
        ValidationError { key: key.into(), kind: Box::new(self) }
    }
}

type Validation = Result<(), ValidationError>;

/// Parses and validates the JSON report `text`.
pub fn parse_report(text: &str) -> Result<Report, ParseError> {
    let mut report: Report = parse_versioned(text)?;
    // A report of 0.1.0 lacks this key.
    report.requires_acceptance |= report.gate == "check-proof";
    report.merges_gates = report.gate == "bundle";
    validate_report(&report).map_err(ParseError::new)?;
    Ok(report)
}

fn validate_report(report: &Report) -> Validation {
    if !report.gate.chars().all(|character| character.is_ascii_alphanumeric() || character == '-') {
        return Err(ValidationErrorKind::InvalidName(report.gate).at_key("gate"));
    }
    if !(0.0..=MAX_NUMBER as f64).contains(&report.duration_ms) {
        let (actual, maximum) = (format!("{:?}", report.duration_ms), MAX_NUMBER);
        return Err(ValidationErrorKind::OutOfRange { actual, maximum }.at_key("duration_ms"));
    }
    if report.kernels.len() as u64 > MAX_COLUMNS {
        return Err(ValidationErrorKind::TooManyColumns(report.kernels.len()).at_key("kernels"));
    }
    validate_columns("columns", &report.columns, report, |column, name| {
        expect_equal("name", &*column.name, name)
    })?;
    validate_items("rows", &report.rows, |row| validate_row(row, report))?;
    validate_items("rules", &report.rules, |rule| validate_rule(rule, report))?;
    validate_items("regressions", &report.regressions, |row| validate_row(row, report))?;
    validate_items("packages", &report.packages, |package| {
        validate_counts("outcome", package.outcome)
    })?;
    report.fuzz.iter().try_for_each(|campaign| validate_campaign(campaign, report))?;
    validate_causes(&report.rows)?;
    let (battery_size, outcome) = match &report.fuzz {
        Some(campaign) if !report.merges_gates => (campaign.cases, campaign.outcome),
        _ => (report.rows.len(), report.rows.iter().collect()),
    };
    expect_equal("battery_size", report.battery_size, battery_size)?;
    expect_equal("outcome", report.outcome, outcome)?;
    expect_equal("status", report.status, report.compute_status())?;
    expect_equal("load_bearing", report.load_bearing, report.compute_load_bearing())
}

fn validate_row(row: &Row, report: &Report) -> Validation {
    validate_cells(&row.verdicts, report)?;
    expect_equal("agreement", row.agreement, row.verdicts.iter().map(|cell| cell.outcome).collect())
}

fn validate_cells(cells: &[Cell], report: &Report) -> Validation {
    validate_columns("verdicts", cells, report, |cell, name| {
        let has_verdict = matches!(cell.outcome, Outcome::Accept | Outcome::Reject);
        expect_equal("kernel", &*cell.kernel, name)?;
        expect_equal(
            "accepted",
            cell.accepted,
            has_verdict.then_some(cell.outcome == Outcome::Accept),
        )
    })
}

fn validate_rule(rule: &RuleRow, report: &Report) -> Validation {
    validate_items("certificates", &rule.certificates, |row| validate_row(row, report))?;
    let expected = RuleRow::new(rule.id, rule.certificates.clone());
    expect_equal("agreement", rule.agreement, expected.agreement)?;
    expect_equal("verdicts", json!(rule.verdicts), json!(expected.verdicts))
}

fn validate_campaign(campaign: &CampaignSummary, report: &Report) -> Validation {
    validate_items("fuzz.findings", &campaign.findings, |finding| {
        validate_row(&finding.row, report)
    })?;
    validate_items("fuzz.gave_up", &campaign.gave_up, |case| validate_row(&case.row, report))?;
    validate_counts("fuzz.outcome", campaign.outcome)?;
    let CampaignSummary { cases, must_accept, must_reject, either_verdict, .. } = *campaign;
    expect_at_most("fuzz.must_accept", must_accept, cases as u64)?;
    expect_at_most("fuzz.must_reject", must_reject, (cases - must_accept) as u64)?;
    expect_at_most(
        "fuzz.either_verdict.cases",
        either_verdict.cases,
        (cases - must_accept - must_reject) as u64,
    )
}

fn validate_counts(key: &str, counts: Counts) -> Validation {
    let Counts { unanimous_accept, unanimous_reject, disagreements, inconclusive, .. } = counts;
    let counts = [unanimous_accept, unanimous_reject, disagreements, inconclusive];
    counts.into_iter().try_for_each(|count| expect_at_most(key, count, MAX_NUMBER))
}

/// Fails if following `cause.via` from a row leads back to it. Each row is visited once.
fn validate_causes(rows: &[Row]) -> Validation {
    let inheriting_rows = rows.iter().enumerate().filter(|(_, row)| row.cause.is_some());
    let indices: FxHashMap<_, _> =
        inheriting_rows.clone().map(|(index, row)| (&row.id, index)).collect();
    let find_next = |&index: &usize| indices.get(&rows[index].cause.as_ref()?.via).copied();
    // For each row, the start of the first traversal that reached it.
    let mut visitors = vec![None; rows.len()];
    for (start, _) in inheriting_rows {
        let mut previous = start;
        for index in std::iter::successors(Some(start), find_next) {
            match visitors[index] {
                None => (visitors[index], previous) = (Some(start), index),
                Some(visitor) if visitor != start => break,
                Some(_) => {
                    let kind = ValidationErrorKind::CyclicCause(rows[index].id.clone());
                    return Err(kind.at_key(format!("rows[{previous}].cause.via")));
                }
            }
        }
    }
    Ok(())
}

/// Validates the array `items` at `key`, which has one item for each kernel's name.
fn validate_columns<T>(
    key: &str,
    items: &[T],
    report: &Report,
    validate_item: impl Fn(&T, &str) -> Validation,
) -> Validation {
    let (actual, expected) = (items.len(), report.kernels.len());
    if actual != expected {
        return Err(ValidationErrorKind::ColumnCount { actual, expected }.at_key(key));
    }
    validate_items(key, items.iter().zip(&report.kernels), |(item, name)| validate_item(item, name))
}

/// Validates the array `items` at `key`, and prefixes the key of an error with that of its item.
fn validate_items<T>(
    key: &str,
    items: impl IntoIterator<Item = T>,
    validate_item: impl Fn(T) -> Validation,
) -> Validation {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        validate_item(item)
            .map_err(|error| error.kind.at_key(format!("{key}[{index}].{}", error.key)))
    })
}

fn expect_equal<T: PartialEq + Serialize>(key: &str, actual: T, expected: T) -> Validation {
    if actual == expected {
        return Ok(());
    }
    let (actual, expected) = (json!(actual), json!(expected));
    Err(ValidationErrorKind::Mismatch { actual, expected }.at_key(key))
}

fn expect_at_most(key: &str, actual: usize, maximum: u64) -> Validation {
    if actual as u64 <= maximum {
        return Ok(());
    }
    Err(ValidationErrorKind::OutOfRange { actual: actual.to_string(), maximum }.at_key(key))
}
