//! What a report says of an external kernel that gave no verdict on some or all of its input.

use super::coverage::Gap;
use super::handshake::checks_only_exports;
use super::ndjson_checker::{DECLINED, RunCounts};
use super::panel::CheckerSpec;
use crate::kernel::Outcome;
use crate::report::model::Report;

/// One column's part in a run.
pub struct Participation<'a> {
    column: &'a CheckerSpec,
    /// For each row in which it is unsupported, the reason.
    reasons: Vec<&'a str>,
    row_count: usize,
    /// Whether the run is `check-proof`, in which a declined declaration has dependants.
    checks_proofs: bool,
    /// The fuzz cases that it covered, if there was a campaign.
    covered_case_count: Option<usize>,
}

impl<'a> Participation<'a> {
    pub fn new(report: &'a Report, index: usize, column: &'a CheckerSpec) -> Self {
        let cells =
            Vec::from_iter(report.iter_all_rows().filter_map(|row| row.verdicts.get(index)));
        let unsupported = cells.iter().filter(|cell| cell.outcome == Outcome::Unsupported);
        let campaign = report.fuzz.as_ref().filter(|campaign| campaign.cases > 0);
        Participation {
            column,
            reasons: unsupported.map(|cell| cell.error.as_deref().unwrap_or_default()).collect(),
            row_count: cells.len(),
            checks_proofs: report.requires_acceptance,
            covered_case_count: campaign.map(|campaign| campaign.covered[index].cases),
        }
    }

    /// How much a Lean kernel declined, if anything.
    pub fn format_note(&self) -> Option<String> {
        let (name, RunCounts { declined: declined_count, total: run_count, .. }) =
            (&self.column.name, self.column.as_ndjson()?.get_run_counts());
        let (unsupported_count, row_count) = (self.reasons.len(), self.row_count);
        let percentage = (100 * declined_count).div_ceil(run_count.max(1));
        let rows = match self.checks_proofs {
            true => format!(", and has no verdict on {unsupported_count} of {row_count} rows"),
            false => String::new(),
        };
        (declined_count > 0).then(|| {
            format!(
                "{name} declined {declined_count} of {run_count} exports ({percentage}%){rows}."
            )
        })
    }

    /// Why the column's agreement is no pass.
    pub fn format_problem(&self) -> Option<String> {
        self.describe_inactivity().or_else(|| self.describe_declines())
    }

    /// In a gate, a kernel that declines in place of accepting or of rejecting is not tested.
    fn describe_declines(&self) -> Option<String> {
        let RunCounts { total, accepted, rejected, declined, .. } =
            self.column.as_ndjson()?.get_run_counts();
        let is_vacuous = accepted == 0 || rejected == 0 || 2 * declined > total;
        (!self.checks_proofs && declined > 0 && is_vacuous).then(|| {
            format!(
                "{} declined too much to pass: of {total} exports, it accepted {accepted} and rejected {rejected}",
                self.column.name
            )
        })
    }

    /// Why the column checked nothing, if it is a Lean kernel or needs `--external-ndjson`.
    fn describe_inactivity(&self) -> Option<String> {
        let is_inactive = match self.covered_case_count {
            Some(count) => count == 0,
            None => self.row_count > 0 && self.reasons.len() == self.row_count,
        };
        let (column, exports_only) = (self.column, Gap::ExportsOnly.to_string());
        let command = column.as_child().filter(|_| is_inactive && column.is_external())?;
        let declined_reason = self.reasons.iter().find(|reason| reason.starts_with(DECLINED));
        let reason = match (column.as_ndjson(), self.covered_case_count) {
            (Some(_), _) => declined_reason.or(self.reasons.first()).copied(),
            (None, Some(_)) => Some(checks_only_exports(command).then_some(&*exports_only)?),
            (None, None) => Some(*self.reasons.iter().find(|&&reason| reason == exports_only)?),
        };
        let suffix = reason.map_or_default(|reason| format!(": {reason}"));
        Some(format!("{} covers nothing of this input{suffix}", column.name))
    }
}
