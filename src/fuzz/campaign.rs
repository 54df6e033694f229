//! Running a campaign.

use std::time::Instant;

use super::batch::{BatchMode, FuzzBatch};
use super::generate::{SeedCorpus, is_expressible};
use super::in_process::InProcessPanel;
use super::schedule::{Campaign, Schedule};
use super::statistics::Statistics;
use super::{findings, summary};
use crate::format::Input;
use crate::parallel::map_indices;
use crate::report::model::{Agreement, Fragment};
use crate::runner::{Backend, Panel, ReportBuilder};

/// Runs `campaign` on the columns of `panel`, and adds the `fuzz` section to `report`. If a column
/// is unavailable nothing is run, and the finished report says why.
pub fn run_campaign(panel: &Panel, campaign: Campaign, report: &mut ReportBuilder) {
    if panel.columns.iter().any(|column| matches!(column.backend, Backend::Unavailable(_))) {
        return;
    }
    let start = Instant::now();
    let schedule = Schedule::new(panel, campaign);
    let statistics = run_batches(&schedule, start);
    let duration = start.elapsed();
    report.add_duration("fuzz", duration);
    let findings = findings::collect_findings(&schedule, &statistics);
    if !findings.findings.is_empty() {
        report.add_duration("shrink", start.elapsed() - duration);
    }
    let summary = summary::build_summary(&schedule, statistics, duration, findings);
    summary::add_problems(&summary, report);
    report.fuzz = Some(summary);
}

/// Runs the batches in rounds, so that memory is bounded.
fn run_batches(schedule: &Schedule, start: Instant) -> Statistics {
    let deadline = schedule.campaign.duration.and_then(|duration| start.checked_add(duration));
    let is_expired = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
    let run_batch = |batch_index, panel: &Panel| {
        let (store, cases) = schedule.generate_batch(batch_index);
        let mut panel = panel.clone();
        for column in &mut panel.columns {
            if let Backend::Ndjson { checker, .. } = &mut column.backend {
                checker.deadline = deadline;
            }
        }
        let mut batch = FuzzBatch::new(&panel, store, cases, BatchMode::Bulk);
        batch.remove_expired_rows();
        Statistics::from_batch(&schedule.panel, &batch, batch_index)
    };
    let round_size = schedule.thread_count.min(1024) * 16;
    let mut total = Statistics::default();
    for first_index in (0..).step_by(round_size) {
        let has_cases = |&index: &u64| schedule.list_case_numbers(index).next().is_some();
        let batch_count = (first_index..first_index + round_size as u64).filter(has_cases).count();
        let results = schedule.map_with_panels(batch_count, |offset, panel| {
            let batch_index = first_index + offset as u64;
            (batch_index == 0 || !is_expired()).then(|| run_batch(batch_index, panel))
        });
        results.into_iter().flatten().for_each(|statistics| total.merge_batch(statistics));
        if batch_count < round_size || is_expired() {
            break;
        }
    }
    total
}

/// The seeds in `input`, if any is small enough and within the campaign's fragment. The in-process
/// kernels decide which are valid.
pub fn collect_seeds(panel: &Panel, input: &Input, campaign: &Campaign) -> Option<SeedCorpus> {
    let mut seeds = match input {
        Input::Battery(battery) => {
            let entries = battery.entries.iter().filter(|entry| match campaign.fragment {
                Fragment::Lean => is_expressible(&battery.store, entry.certificate.terms()),
                fragment => entry.layer <= fragment.get_layer(),
            });
            SeedCorpus::from_battery(&battery.store, entries.map(|entry| &entry.certificate))
        }
        Input::Export(_) if campaign.fragment == Fragment::Core => return None,
        Input::Export(export) => {
            SeedCorpus::from_export(&export.store, &export.environment, campaign.seed)
        }
    };
    let kernels = InProcessPanel::new(panel);
    seeds.is_valid = map_indices(panel.jobs, seeds.certificates.len(), |index| {
        let outcomes = kernels.check_certificate(&seeds.store, &seeds.certificates[index]);
        Agreement::from_iter(outcomes.map(|(_, outcome)| outcome)) == Agreement::UnanimousAccept
    });
    (!seeds.certificates.is_empty()).then_some(seeds)
}
