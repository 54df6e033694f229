//! The liveness check: a campaign must expose two kernels that check nothing.
//!
//! Each goes through the runner. Its verdicts join those of the real columns in the rows of a
//! report, whose agreements and exit status must then show the disagreement.

use std::time::Instant;

use super::batch::FuzzBatch;
use crate::kernel::{Agenda, Kernel, Outcome, Problem, Rejection, Stop};
use crate::policy::Policy;
use crate::report::model::{Agreement, Liveness, LivenessCounts};
use crate::runner::rows::build_row;
use crate::runner::{
    CertificateBatch, CertificateJob, CheckerSpec, Panel, ReportBuilder, Workload, run_checkers,
};

/// Gives the same verdict on every task.
struct ConstantKernel {
    accepts: bool,
}

impl Kernel for ConstantKernel {
    fn check(&self, _: Problem<'_>, agenda: &mut dyn Agenda) {
        while agenda.next().is_some() {
            let reason = "it rejects everything".into();
            let rejection = Rejection { rule: None, reason, place: None, mismatch: None };
            agenda.finish(if self.accepts { Ok(()) } else { Err(Stop::Reject(rejection.into())) });
        }
    }
}

pub fn check_liveness(panel: &Panel, batch: &FuzzBatch) -> Liveness {
    let always_accept =
        CheckerSpec::from_kernel(("always-accept", &ConstantKernel { accepts: true }));
    let always_reject =
        CheckerSpec::from_kernel(("always-reject", &ConstantKernel { accepts: false }));
    Liveness {
        always_accept: count_disagreements(panel, batch, always_accept, Outcome::Reject),
        always_reject: count_disagreements(panel, batch, always_reject, Outcome::Accept),
    }
}

/// Adds `column` to the unanimous rows of `batch`. It must disagree on those that are `opposite`.
fn count_disagreements(
    panel: &Panel,
    batch: &FuzzBatch,
    column: CheckerSpec,
    opposite: Outcome,
) -> LivenessCounts {
    let is_unanimous = |&row: &usize| {
        matches!(batch.get_agreement(row), Agreement::UnanimousAccept | Agreement::UnanimousReject)
    };
    let rows: Vec<_> = (0..batch.entries.len()).filter(is_unanimous).collect();
    let columns: Vec<_> = panel.columns.iter().chain([&column]).cloned().collect();
    // A policy that forbade an axiom would turn the accepts into rejections.
    let policy = Policy { allow_all: true, ..Policy::default() };
    let constant_panel = Panel { columns: vec![column], policy, ..panel.clone() };
    let (store, entries) = (&batch.store, &batch.entries);
    let create_job =
        |&row: &usize| CertificateJob { store, entry: &entries[row], json: "", explain: false };
    let jobs = rows.iter().map(create_job).collect();
    let certificates = CertificateBatch { jobs, shares_instances: true, probe_range: 0..0 };
    let matrix = run_checkers(&constant_panel, Workload::Certificates(&certificates));

    let mut report = ReportBuilder::new("liveness", &constant_panel, Instant::now());
    let mut counts = LivenessCounts::default();
    for (index, &row) in rows.iter().enumerate() {
        let verdicts = batch.matrix.iter_row(row).chain(matrix.iter_row(index));
        let joined = build_row(String::new(), &columns, verdicts, None);
        let is_expected = batch.iter_outcomes(row).any(|outcome| outcome == opposite);
        let disagrees = joined.agreement == Agreement::Disagreement;
        counts.expected += usize::from(is_expected);
        counts.disagreed += usize::from(disagrees);
        counts.mismatched += usize::from(is_expected != disagrees);
        report.rows.push(joined);
    }
    let exits_with_disagreement = report.finish().status.exit_code() == 3;
    counts.mismatched += usize::from(exits_with_disagreement != (counts.expected > 0));
    counts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::batch::BatchMode;
    use crate::fuzz::schedule::{Campaign, Schedule};

    /// A working kernel in the role of the always-accept one stands for a matrix that loses it.
    #[test]
    fn a_column_that_causes_no_disagreement_fails_the_check() {
        let campaign = Campaign { iterations: 40, ..Campaign::default() };
        let schedule = Schedule::new(&Panel::default(), campaign);
        let (panel, (store, cases)) = (&schedule.panel, schedule.generate_batch(0));
        let batch = FuzzBatch::new(panel, store, cases, BatchMode::Bulk);
        assert_eq!(check_liveness(panel, &batch).always_accept.mismatched, 0);
        let counts = count_disagreements(panel, &batch, panel.columns[0].clone(), Outcome::Reject);
        assert!(counts.expected > 10 && counts.mismatched >= counts.expected - counts.disagreed);
        assert!(counts.mismatched > 10, "{counts:?}");
    }
}
