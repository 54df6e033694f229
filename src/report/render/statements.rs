//! The verdicts on statements as text, which every format embeds.

use std::cmp::Reverse;
use std::io::{self, Write};

use indexmap::IndexMap;

use super::text::format_count;
use crate::policy::statements::Difference;
use crate::report::escape::escape_multiline;
use crate::report::model::{Report, StatementOutcome, StatementVerdict, Status};

/// The number of tokens that are shown on each side of a difference.
const CONTEXT_TOKENS: usize = 120;

fn format_outcome(outcome: StatementOutcome) -> &'static str {
    match outcome {
        StatementOutcome::Proved => "proved",
        StatementOutcome::Disproved => "disproved",
        StatementOutcome::Defined => "defined",
        StatementOutcome::Unchanged => "unchanged",
        StatementOutcome::Missing => "missing",
        StatementOutcome::Mismatch => "mismatch",
        StatementOutcome::ForbiddenAxiom => "forbidden axiom",
        StatementOutcome::Rejected => "rejected",
        StatementOutcome::NoVerdict => "no verdict",
        StatementOutcome::Disagreement => "the kernels disagree",
    }
}

/// The input and the name. It is not escaped.
pub fn format_id(verdict: &StatementVerdict) -> String {
    format!("{}: {}", verdict.input, verdict.name)
}

/// The id and the outcome, on one line. It is not escaped.
pub fn format_heading(verdict: &StatementVerdict) -> String {
    format!("{}: {}", format_id(verdict), format_outcome(verdict.outcome))
}

/// The reason, the difference and the text. They are not escaped.
pub fn iter_details(verdict: &StatementVerdict) -> impl Iterator<Item = String> {
    let difference = verdict.difference.iter().flat_map(list_difference_lines);
    verdict.reason.iter().cloned().chain(difference).chain(verdict.text.iter().cloned())
}

/// The heading, then the details, indented. It is not escaped.
pub fn format_statement_verdict(verdict: &StatementVerdict) -> String {
    let details = iter_details(verdict);
    let indent = |detail: String| format!("\n  {}", detail.replace('\n', "\n    "));
    format_heading(verdict).replace('\n', "\\n") + &details.map(indent).collect::<String>()
}

/// The verdicts of `report`, those with the greatest status first.
pub fn list_statement_verdicts(report: &Report) -> Vec<&StatementVerdict> {
    let mut verdicts = Vec::from_iter(&report.statement_verdicts);
    verdicts.sort_by_key(|verdict| Reverse(verdict.outcome.status()));
    verdicts
}

/// The number of verdicts with each outcome, if there are any.
pub fn format_statement_totals(report: &Report) -> Option<String> {
    let mut counts = IndexMap::<_, usize>::new();
    for verdict in list_statement_verdicts(report).into_iter().rev() {
        *counts.entry(format_outcome(verdict.outcome)).or_default() += 1;
    }
    let counts = Vec::from_iter(counts.iter().map(|(outcome, count)| format!("{count} {outcome}")));
    let total = format_count(report.statement_verdicts.len(), "statement");
    (!counts.is_empty()).then(|| format!("{total}: {}", counts.join(", ")))
}

pub fn is_failure(verdict: &StatementVerdict) -> bool {
    verdict.outcome.status() != Status::Passed
}

/// The failures come last, where a terminal shows them.
pub fn write_plain(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (failures, others): (Vec<_>, Vec<_>) =
        report.statement_verdicts.iter().partition(|verdict| is_failure(verdict));
    others.into_iter().chain(failures).try_for_each(|verdict| {
        writeln!(out, "{}\n", escape_multiline(&format_statement_verdict(verdict), 0))
    })
}

fn list_difference_lines(difference: &Difference) -> Vec<String> {
    let Difference { path, expected, found, expected_explicit, found_explicit } = difference;
    let mut lines =
        Vec::from_iter((path.len() > 1).then(|| format_field("path", &path.join(" → "))));
    lines.extend(format_versions([expected, found]));
    if !expected_explicit.is_empty() {
        lines.push("with every implicit argument and level:".into());
        lines.extend(format_versions([expected_explicit, found_explicit]));
    }
    lines
}

fn format_field(label: &str, text: &str) -> String {
    format!("{label:10}{}", text.replace('\n', "\n        "))
}

/// The fields for the expected and the found version of a declaration.
fn format_versions(versions: [&[String]; 2]) -> [String; 2] {
    let versions = versions.map(|lines| lines.join("\n"));
    let [expected, found] = match &versions {
        [expected, found] if expected == found => {
            [expected.clone(), "the same text: it differs in a part that is not printed".into()]
        }
        [expected, _] if expected.is_empty() => ["no declaration".into(), versions[1].clone()],
        [expected, found] if found.is_empty() => [expected.clone(), "no safe declaration".into()],
        [expected, found] => mark_differences([expected, found]),
    };
    [format_field("expected", &expected), format_field("found", &found)]
}

/// Each identifier is a token, and so is each other character.
fn split_tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_separator = |c: char| !c.is_alphanumeric() && !"_.'".contains(c);
        let length = text.find(is_separator).unwrap_or(text.len());
        let token;
        (token, text) = text.split_at(length.max(text.chars().next()?.len_utf8()));
        Some(token)
    })
}

/// Both versions, with `⟦⟧` around all between their common prefix and their common suffix. A long
/// prefix or suffix is cut.
fn mark_differences(versions: [&str; 2]) -> [String; 2] {
    let [left, right] = &versions.map(|text| Vec::from_iter(split_tokens(text)));
    let prefix_length = left.iter().zip(right).take_while(|(a, b)| a == b).count();
    let tails = left[prefix_length..].iter().rev().zip(right[prefix_length..].iter().rev());
    let suffix_length = tails.take_while(|(a, b)| a == b).count();
    [left, right].map(|tokens| {
        let end = tokens.len() - suffix_length;
        let before = &tokens[prefix_length.saturating_sub(CONTEXT_TOKENS)..prefix_length];
        let after = &tokens[end..tokens.len().min(end + CONTEXT_TOKENS)];
        let [leading, trailing] = [prefix_length, suffix_length]
            .map(|length| if length > CONTEXT_TOKENS { "…" } else { "" });
        let difference = tokens[prefix_length..end].concat();
        format!("{leading}{}⟦{difference}⟧{}{trailing}", before.concat(), after.concat())
    })
}
