//! What the author of a Lean kernel needs from the built-in certificates on which it fails.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::format::Battery;
use crate::format::ndjson::format_declarations;
use crate::kernel::Outcome;
use crate::process::output_file::save_file;
use crate::report::model::{Agreement, Row, Status};
use crate::runner::{ReportBuilder, export_certificate};

/// How the id of a certificate that proves `False` without axioms begins.
const PROOF_OF_FALSE_PREFIX: &str = "proofs-of-false-";

/// Names the proofs of `False` that each Lean kernel accepts, and saves in `directory` the export of
/// each certificate of the built-in `batteries` on which the columns disagree or one gives up.
pub fn report_findings(batteries: &[Battery], directory: &Path, report: &mut ReportBuilder) {
    let rule_rows = report.rules.iter().flat_map(|rule| &rule.certificates);
    let rows = report.rows.iter().chain(rule_rows).chain(&report.regressions);
    let is_failing =
        |row: &&Row| matches!(row.agreement, Agreement::Disagreement | Agreement::Inconclusive);
    let rows = Vec::from_iter(rows.filter(is_failing));
    let columns = report.panel.columns.iter().enumerate();
    let unsoundness =
        columns.filter_map(|(index, column)| describe_unsoundness(&column.name, index, &rows));
    let unsoundness = Vec::from_iter(unsoundness);
    let ids = FxHashSet::from_iter(rows.iter().map(|row| row.id.clone()));
    unsoundness.into_iter().for_each(|message| report.add_problem(Status::Disagreement, message));
    let mut saved_count = 0;
    for battery in batteries {
        for entry in battery.entries.iter().filter(|entry| ids.contains(&entry.id)) {
            let Ok(export) = export_certificate(&battery.store, &entry.certificate) else {
                continue;
            };
            let Ok(text) = format_declarations(&export.store, &export.environment) else {
                continue;
            };
            let path = directory.join(format!("{}.ndjson", entry.id));
            if let Err(error) = save_file(&path, |out| out.write_all(&text)) {
                return report.add_problem(Status::NoVerdict, error);
            }
            saved_count += 1;
        }
    }
    if saved_count > 0 {
        report.notes.push(format!(
            "each failing certificate is saved as {}, which `verum reduce` shrinks ({saved_count} in all).",
            directory.join("ID.ndjson").display()
        ));
    }
}

fn describe_unsoundness(name: &str, column_index: usize, rows: &[&Row]) -> Option<String> {
    let is_accepted_proof = |row: &&&Row| {
        row.id.starts_with(PROOF_OF_FALSE_PREFIX)
            && row.expected_outcome == Some(false)
            && row.verdicts[column_index].outcome == Outcome::Accept
    };
    let ids = Vec::from_iter(rows.iter().filter(is_accepted_proof).map(|row| &*row.id));
    (!ids.is_empty())
        .then(|| format!("{name} is unsound: it accepts a proof of False in {}", ids.join(", ")))
}
