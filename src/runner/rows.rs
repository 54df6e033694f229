//! Building the rows of a report from verdicts.

use std::borrow::Cow;

use super::panel::CheckerSpec;
use crate::format::binders::BinderSource;
use crate::format::lean_printer::{LeanPrinter, PrintMode};
use crate::format::notation::Printer;
use crate::format::{Entry, Export};
use crate::kernel::{Outcome, Rejection, Rule, Verdict};
use crate::report::model::{Agreement, Cell, Row, Status};
use crate::syntax::{Store, TermId, Theory};

/// The maximum length of a term in a message.
const MAX_EXCERPT_BYTES: usize = 400;
/// The maximum length of a whole certificate or statement.
pub const MAX_CERTIFICATE_BYTES: usize = 4000;
/// The maximum length of the statement of a declaration that `--only` names.
pub const MAX_STATEMENT_BYTES: usize = 1 << 16;

/// The root terms that contain the subterm of a rejection, if messages are to show it.
pub type RejectionContext<'a> = Option<(&'a Store, &'a [TermId])>;

pub fn build_row<'a>(
    id: String,
    columns: &[CheckerSpec],
    verdicts: impl IntoIterator<Item = &'a Verdict>,
    context: RejectionContext,
) -> Row {
    let build_cell = |(column, verdict): (&CheckerSpec, &Verdict)| {
        let (accepted, error) = match verdict {
            Verdict::Accept => (Some(true), None),
            Verdict::Reject(rejection) => {
                (Some(false), Some(describe_rejection(rejection, context)))
            }
            Verdict::GaveUp(cause) | Verdict::Unsupported(cause) | Verdict::Crashed(cause) => {
                (None, Some(cause.to_string().into()))
            }
        };
        let kernel = column.name.clone();
        Cell { kernel, accepted, outcome: verdict.outcome(), rule: verdict.rule(), error }
    };
    let verdicts: Vec<_> = columns.iter().zip(verdicts).map(build_cell).collect();
    let agreement = verdicts.iter().map(|cell| cell.outcome).collect();
    Row {
        id,
        theory: Theory::default(),
        agreement,
        expected_outcome: None,
        unexpected: None,
        verdicts,
        certificate: None,
        source: None,
        cause: None,
    }
}

/// The row of `entry`. Unless `is_detailed`, a row that passes has reasons without terms.
pub fn build_certificate_row(
    columns: &[CheckerSpec],
    store: &Store,
    entry: &Entry,
    verdicts: &[&Verdict],
    is_detailed: bool,
) -> Row {
    let mut row = build_row(entry.id.clone(), columns, verdicts.iter().copied(), None);
    row.theory = entry.certificate.environment.theory();
    row.expected_outcome = entry.expected;
    row.unexpected = match (row.agreement, entry.expected) {
        (Agreement::UnanimousAccept, Some(false)) => Some("it was expected to be rejected".into()),
        (Agreement::UnanimousReject, Some(true)) => Some("it was expected to be accepted".into()),
        (Agreement::UnanimousReject, _) => find_wrong_rule(columns, verdicts, entry),
        _ => None,
    };
    let is_failure = row.status() != Status::Passed;
    if is_failure {
        let mut printer = Printer::new(store, MAX_CERTIFICATE_BYTES);
        row.certificate = Some(printer.print_certificate(&entry.certificate));
    }
    for (cell, verdict) in row.verdicts.iter_mut().zip(verdicts) {
        if let Verdict::Reject(rejection) = verdict
            && (is_detailed || is_failure)
        {
            let roots: Vec<_> = entry.certificate.terms().collect();
            cell.error = Some(describe_rejection(rejection, Some((store, &roots))));
        }
    }
    row
}

/// The start of the declaration at `index`. Results are cached with it, so no option affects it.
pub fn print_excerpt(export: &Export, binders: &dyn BinderSource, index: usize) -> String {
    let printer = LeanPrinter::new(export, PrintMode::Readable, MAX_CERTIFICATE_BYTES);
    printer.with_binders(binders).print_declaration(&export.environment.declaration(index)[0])
}

/// A message, if a rule-based column rejects by another rule than the one that `entry` expects.
fn find_wrong_rule(
    columns: &[CheckerSpec],
    verdicts: &[&Verdict],
    entry: &Entry,
) -> Option<String> {
    let expected = entry.rejected_by.as_deref()?;
    let is_wrong = |(column, verdict): &(&CheckerSpec, &&Verdict)| {
        verdict.outcome() == Outcome::Reject
            && verdict.rule().map(Rule::name) != Some(expected)
            && column.is_rule_based()
    };
    let (column, _) = columns.iter().zip(verdicts).find(is_wrong)?;
    Some(format!("{} was expected to reject it by {expected}", column.name))
}

/// The reason, then a line each for the subterm and for the terms that differ.
fn describe_rejection(rejection: &Rejection, context: RejectionContext) -> Cow<'static, str> {
    let Some((store, roots)) = context else { return rejection.reason.clone() };
    let mut printer = create_excerpt_printer(store, rejection);
    if let Some(subterm) = rejection.place {
        printer = printer.with_scope_at(roots.iter().copied(), subterm);
    }
    append_terms(rejection.reason.to_string(), rejection, printer).into()
}

/// A printer for the terms of `rejection`, whose problem is in `store`.
pub(super) fn create_excerpt_printer<'a>(
    store: &'a Store,
    rejection: &'a Rejection,
) -> Printer<'a> {
    let store = rejection.mismatch.as_ref().map_or(store, |mismatch| &mismatch.store);
    Printer::new(store, MAX_EXCERPT_BYTES)
}

pub(super) fn append_terms(
    mut text: String,
    rejection: &Rejection,
    mut printer: Printer,
) -> String {
    if let Some(subterm) = rejection.place {
        text += &format!("\nat        {}", printer.print_term(subterm));
    }
    if let Some(mismatch) = &rejection.mismatch {
        let (expected, found) =
            (printer.print_term(mismatch.expected), printer.print_term(mismatch.found));
        text += &format!("\nexpected  {expected}\nfound     {found}");
    }
    text
}
