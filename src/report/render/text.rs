//! The text of a report's individual values.

use std::borrow::Cow;

use crate::kernel::Outcome;
use crate::report::model::{Agreement, Cell, Permission, Report, Roster, Row, RuleRow, Status};
use crate::syntax::Layer;

pub const NO_AXIOM: &str = "No axiom is in use.";
pub const JSON_HINT: &str = "--format json has them all";
/// Replaces the footprint of an entry that has no proof.
pub const NOT_COMPUTED: &str = "not computed";

pub fn format_outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Accept => "accept",
        Outcome::Reject => "reject",
        Outcome::GaveUp => "gave up",
        Outcome::Unsupported => "-",
        Outcome::Crashed => "crashed",
    }
}

/// The outcome of `cell`, and its rule if it has one.
pub fn format_cell(cell: &Cell) -> String {
    match (cell.outcome, cell.rule) {
        (Outcome::Unsupported, _) => "unsupported".to_owned(),
        (outcome, Some(rule)) => format!("{} by {rule}", format_outcome(outcome)),
        (outcome, None) => format_outcome(outcome).to_owned(),
    }
}

fn format_agreement(agreement: Agreement, is_unexpected: bool) -> &'static str {
    match agreement {
        Agreement::Disagreement => "DISAGREEMENT",
        _ if is_unexpected => "UNEXPECTED",
        Agreement::UnanimousAccept | Agreement::UnanimousReject => "unanimous",
        Agreement::Inconclusive => "INCONCLUSIVE",
        Agreement::NotYetSelfHosting => "no certificate",
    }
}

pub fn format_row_agreement(row: &Row) -> &'static str {
    format_agreement(row.agreement, row.unexpected.is_some())
}

pub fn format_rule_agreement(rule: &RuleRow) -> &'static str {
    format_agreement(rule.agreement, rule.certificates.iter().any(|row| row.unexpected.is_some()))
}

/// The reason that `row` fails a run. It is not escaped.
pub fn describe_failure(row: &Row) -> &str {
    match (&row.unexpected, row.agreement) {
        (Some(difference), _) => difference,
        (_, Agreement::Disagreement) => "the kernels disagree",
        (_, Agreement::Inconclusive) => "no verdict",
        _ => "rejected",
    }
}

pub fn format_verdict(report: &Report) -> &'static str {
    match (report.status, report.requires_acceptance) {
        (Status::Passed, _) if report.shard.is_some() => {
            "shard complete, no verdict on the project"
        }
        (Status::Passed, true) => "accepted",
        (Status::Passed, false) => "load-bearing",
        (Status::Failed, true) => "rejected",
        (Status::Failed, false) => "failed",
        (Status::NoVerdict, _) => "none reached",
        (Status::Disagreement, _) => "kernels disagree",
    }
}

/// The verdict as a sentence.
pub fn describe_verdict(report: &Report) -> &'static str {
    match (report.status, report.requires_acceptance) {
        (Status::Passed, _) if report.shard.is_some() => {
            "This shard is well typed. No axiom policy was applied to it."
        }
        (Status::Passed, true) => "Every kernel that covers a proof accepts it.",
        (Status::Passed, false) => {
            "The gate passed: the kernels agree, and each expectation is met."
        }
        (Status::Failed, true) => "A proof is rejected, or an expectation is not met.",
        (Status::Failed, false) => "The gate failed: an expectation is not met.",
        (Status::NoVerdict, _) => "Something could not be checked, so this run is not a pass.",
        (Status::Disagreement, _) => "One kernel accepts what another rejects, or one crashed.",
    }
}

pub fn format_duration(ms: f64) -> String {
    if ms < 1000.0 { format!("{ms:.1} ms") } else { format!("{:.2} s", ms / 1000.0) }
}

/// `count` followed by `noun`, whose plural must end in s.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The line that follows a list of `count` items, if it is truncated to `limit`.
pub fn describe_truncation(count: usize, limit: usize, noun: &str) -> Option<String> {
    (count > limit)
        .then(|| format!("… and {} more; {JSON_HINT}", format_count(count - limit, noun)))
}

/// `text`, or its first `max_bytes` and an ellipsis.
pub fn truncate_text(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(max_bytes)]).into()
}

pub fn format_layer(layer: Layer) -> &'static str {
    match layer {
        Layer::Core => "core",
        Layer::Full => "full",
    }
}

pub fn format_permission(permission: Permission) -> &'static str {
    match permission {
        Permission::Registry => "registered",
        Permission::Flag => "permitted by a flag",
        Permission::Native => "trusts compiled code",
        Permission::Baseline => "excused by the sorry baseline",
        Permission::None => "NOT PERMITTED",
    }
}

/// The label of the entries of `roster` whose `faults` is empty.
pub fn format_passing_entry(roster: &Roster) -> &'static str {
    if roster.examined { "consistent" } else { "not examined" }
}

pub fn describe_recheck(roster: &Roster) -> String {
    match roster.declarations_checked {
        Some(count) => format!("The in-process kernels accept the proofs: {count} declarations."),
        None => "The proofs were not confirmed.".to_owned(),
    }
}
