//! Adding the rows of batteries to a report.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Instant;

use crate::format::{Battery, Entry};
use crate::kernel::{Rule, Verdict};
use crate::parallel::map_indices;
use crate::report::model::{Role, Row, RuleRow};
use crate::runner::builtin::{self, Part};
use crate::runner::lean_differences::mask_lean_differences;
use crate::runner::rows::build_certificate_row;
use crate::runner::trace::{self, TraceSubject};
use crate::runner::{
    CertificateBatch, CertificateJob, Panel, ReportBuilder, Workload, run_checkers,
};

/// Checks `parts` of the built-in battery, and returns a battery for each file. The canonical
/// certificates become the rows, and the per-rule ones the table of rules. The expected verdicts
/// hold under the default axiom registry, so that is the policy.
pub fn check_builtin_battery(parts: &[Part], report: &mut ReportBuilder) -> Vec<Battery> {
    let start = Instant::now();
    let panel = &Panel { policy: builtin::load_policy(), ..report.panel.clone() };
    report
        .inputs
        .extend(parts.iter().map(|part| builtin::get_digest(Role::Proofs, part.get_path())));
    let files: Vec<_> =
        parts.iter().flat_map(|&part| part.list_files().map(move |file| (part, file))).collect();
    let batteries = map_indices(panel.jobs, files.len(), |i| builtin::parse_files([files[i].1]));
    let texts: Vec<_> = batteries.iter().map(|battery| list_json_texts(panel, battery)).collect();
    let (mut batch, mut job_parts) = (CertificateBatch::default(), Vec::new());
    for ((battery, texts), &(part, _)) in batteries.iter().zip(&texts).zip(&files) {
        let jobs = (0..battery.entries.len()).map(|index| create_job(battery, texts, index));
        batch.jobs.extend(
            jobs.map(|job| CertificateJob { explain: job.entry.expected != Some(false), ..job }),
        );
        job_parts.resize(batch.jobs.len(), part);
    }
    let probe_start = job_parts.iter().position(|&part| part == Part::Rules).unwrap_or(0);
    let probe_count = job_parts.iter().filter(|&&part| part == Part::Rules).count();
    batch.probe_range = probe_start..probe_start + probe_count;
    let mut matrix = run_checkers(panel, Workload::Certificates(&batch));
    report.notes.extend(mask_lean_differences(panel, &batch.jobs, &mut matrix));
    let mut rule_rows = Vec::new();
    for (index, (job, part)) in batch.jobs.iter().zip(job_parts).enumerate() {
        let (verdicts, is_detailed) =
            (Vec::from_iter(matrix.iter_row(index)), part == Part::Canonical);
        let row =
            build_certificate_row(&panel.columns, job.store, job.entry, &verdicts, is_detailed);
        match part {
            Part::Canonical => report.rows.push(row),
            Part::Rules if get_tested_rule(job.entry).is_some() => rule_rows.push((job.entry, row)),
            _ => report.regressions.push(row),
        }
    }
    report.rules = tabulate_rules(rule_rows);
    report.add_duration("check", start.elapsed());
    drop(texts);
    batteries
}

/// Adds a row for each certificate of a user's battery.
pub fn check_battery(battery: &Battery, report: &mut ReportBuilder) {
    check_entries(battery, 0..battery.entries.len(), report);
}

/// Adds a row for each entry in `range`. A rejection in notation gets its line and column.
pub fn check_entries(battery: &Battery, range: std::ops::Range<usize>, report: &mut ReportBuilder) {
    let (panel, start) = (report.panel, Instant::now());
    let texts = list_json_texts(panel, battery);
    let jobs = range.clone().map(|index| create_job(battery, &texts, index)).collect();
    let batch = CertificateBatch { jobs, ..CertificateBatch::default() };
    let matrix = run_checkers(panel, Workload::Certificates(&batch));
    report.rows.extend(map_indices(panel.jobs, range.len(), |offset| {
        let CertificateJob { store, entry, .. } = batch.jobs[offset];
        let verdicts: Vec<&Verdict> = matrix.iter_row(offset).collect();
        let mut row = build_certificate_row(&panel.columns, store, entry, &verdicts, true);
        let subject = TraceSubject::from_certificate(
            store,
            &entry.certificate,
            battery.get_source_map(range.start + offset),
        );
        if subject.source.is_some() {
            let declarations = 0..subject.environment.len();
            trace::locate_rejections(&mut row, &verdicts, subject, declarations, panel.limits);
        }
        row
    }));
    report.add_duration("check", start.elapsed());
}

/// Each entry as JSON, if `panel` has child processes to read it.
fn list_json_texts<'a>(panel: &Panel, battery: &'a Battery) -> Vec<Cow<'a, str>> {
    if panel.has_children() { battery.format_entries() } else { Vec::new() }
}

fn create_job<'a>(battery: &'a Battery, texts: &'a [Cow<str>], index: usize) -> CertificateJob<'a> {
    let json = texts.get(index).map_or("", |text| text);
    CertificateJob { store: &battery.store, entry: &battery.entries[index], json, explain: true }
}

fn get_tested_rule(entry: &Entry) -> Option<Rule> {
    Rule::from_name(entry.rule.as_deref()?)
}

/// A line for each rule, with the rows of the entries that test it.
pub fn tabulate_rules<'a>(rows: impl IntoIterator<Item = (&'a Entry, Row)>) -> Vec<RuleRow> {
    let mut rows_by_rule = BTreeMap::<_, Vec<_>>::new();
    for (entry, row) in rows {
        if let Some(rule) = get_tested_rule(entry) {
            rows_by_rule.entry(rule).or_default().push(row);
        }
    }
    let build_line = |&rule| RuleRow::new(rule, rows_by_rule.remove(&rule).unwrap_or_default());
    Rule::ALL.iter().map(build_line).collect()
}
