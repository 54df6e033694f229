//! The stages of the runner: execute, propagate failures, apply the policy, apply the manifest.

use std::time::Instant;

use super::builtin::{self, Part};
use super::effects::{DeclarationId, EffectTable, find_cause};
use super::panel::{CheckerSpec, Panel};
use super::workload::{CertificateBatch, CertificateJob, Matrix, Selection, Workload};
use super::{execute, propagate};
use crate::format::{Battery, Entry};
use crate::kernel::{Limits, Outcome, Rule, TRUSTED_BASE, Verdict};
use crate::manifest::Anchors;
use crate::policy::ForbiddenAxiom;
use crate::report::model::Cause;

/// The final verdict of each column of `panel` on each row of `workload`.
pub fn run_checkers(panel: &Panel, workload: Workload) -> Matrix {
    let (mut matrix, violations) = match workload {
        Workload::Certificates(batch) => {
            (execute::check_certificates(panel, batch), find_certificate_violations(panel, batch))
        }
        Workload::Declarations(selection) => {
            let mut matrix = execute::check_declarations(panel, selection);
            let failure_tables = propagate_failures(selection, &mut matrix);
            add_whole_export_row(panel, selection, &mut matrix);
            let (axiom_table, mut violations) =
                propagate::find_forbidden_axioms(selection, &panel.policy);
            let whole_export_row = selection.indices.len();
            violations
                .extend(violations.first().map(|(_, error)| (whole_export_row, error.clone())));
            matrix.causes = list_causes(selection, &failure_tables, &axiom_table);
            (matrix, violations)
        }
    };
    apply_policy(panel, violations, &mut matrix);
    apply_manifest(
        panel,
        |base_verdicts| find_anchors(panel, workload, base_verdicts),
        &mut matrix,
    );
    matrix
}

/// Replaces the verdict of each declaration that depends on one that the column did not accept.
/// Returns the effects of the columns that have any.
fn propagate_failures(selection: Selection, matrix: &mut Matrix) -> Vec<EffectTable> {
    // Columns usually have equal outcomes, and then share one traversal.
    let (mut previous_outcomes, mut failures) = (Vec::new(), Vec::new());
    let mut tables = Vec::new();
    for column in &mut matrix.columns {
        let outcomes: Vec<_> = column.iter().map(Verdict::outcome).collect();
        let is_uniform = |expected| outcomes.iter().all(|&outcome| outcome == expected);
        if is_uniform(Outcome::Accept) || is_uniform(Outcome::Unsupported) {
            continue;
        }
        if outcomes != previous_outcomes {
            let (table, verdicts) = propagate::find_inherited_failures(selection, &outcomes);
            tables.push(table);
            (previous_outcomes, failures) = (outcomes, verdicts);
        }
        failures.iter().for_each(|(row, verdict)| column[*row] = verdict.clone());
    }
    tables
}

/// The rows that fail because of a dependency.
fn list_causes(
    selection: Selection,
    failure_tables: &[EffectTable],
    axiom_table: &EffectTable,
) -> Vec<(usize, Cause)> {
    let format_id = |id| selection.export.format_label(id as usize);
    let find_row_cause = |(row, &index): (usize, &usize)| {
        let get_effect = |table: &EffectTable| table.get_effect(index as DeclarationId);
        let failures = failure_tables.iter().filter_map(get_effect);
        Some((row, find_cause(failures, get_effect(axiom_table), format_id)?))
    };
    selection.indices.iter().enumerate().filter_map(find_row_cause).collect()
}

/// An external kernel has one verdict for an export. It is compared with the most severe verdict
/// of each other column.
fn add_whole_export_row(panel: &Panel, selection: Selection, matrix: &mut Matrix) {
    const BY_SEVERITY: [Outcome; 4] =
        [Outcome::Crashed, Outcome::Reject, Outcome::GaveUp, Outcome::Unsupported];
    if !panel.columns.iter().any(CheckerSpec::checks_whole_export) {
        return;
    }
    for (index, spec) in panel.columns.iter().enumerate() {
        let (column, start) = (&mut matrix.columns[index], Instant::now());
        let find_outcome = |outcome| column.iter().find(|verdict| verdict.outcome() == outcome);
        let verdict = execute::check_whole_export(spec, selection)
            .or_else(|| BY_SEVERITY.into_iter().find_map(find_outcome).cloned());
        column.push(verdict.unwrap_or(Verdict::Accept));
        matrix.durations[index] += start.elapsed();
    }
}

/// K-Framework-Axiom: turns each accept in a row that uses a forbidden axiom into a rejection.
/// A row in which a kernel finds a type error is left alone: there the policy would make a wrong
/// accept look like agreement. An external kernel does not count, since it may have its own policy.
pub(super) fn apply_policy(
    panel: &Panel,
    violations: impl IntoIterator<Item = (usize, ForbiddenAxiom)>,
    matrix: &mut Matrix,
) {
    for (row, error) in violations {
        let has_type_error = |(spec, column): (&CheckerSpec, &Vec<Verdict>)| {
            !spec.is_external() && column.get(row).is_some_and(is_type_error)
        };
        if !panel.columns.iter().zip(&matrix.columns).any(has_type_error) {
            let rejection = Verdict::reject(Some(Rule::FrameworkAxiom), error.to_string());
            let verdicts = matrix.columns.iter_mut().filter_map(|column| column.get_mut(row));
            for verdict in verdicts.filter(|verdict| verdict.outcome() == Outcome::Accept) {
                *verdict = rejection.clone();
            }
        }
    }
}

fn is_type_error(verdict: &Verdict) -> bool {
    verdict.outcome() == Outcome::Reject && verdict.rule() != Some(Rule::FrameworkAxiom)
}

fn find_certificate_violations(
    panel: &Panel,
    batch: &CertificateBatch,
) -> Vec<(usize, ForbiddenAxiom)> {
    let check_job = |(row, job): (usize, &CertificateJob)| {
        Some((row, panel.policy.check_certificate(job.store, &job.entry.certificate).err()?))
    };
    batch.jobs.iter().enumerate().filter_map(check_job).collect()
}

/// Fills kernel C's column from kernel A's verdicts.
pub(super) fn apply_manifest<'a>(
    panel: &Panel,
    find_anchors: impl FnOnce(&[Verdict]) -> &'a Anchors,
    matrix: &mut Matrix,
) {
    let Some(manifest_column) = panel.find_manifest_column() else { return };
    let base_verdicts = &matrix.columns[panel.find_base_column().unwrap_or(manifest_column)];
    let anchors = find_anchors(base_verdicts);
    let verdicts = base_verdicts.iter().map(|verdict| anchors.compute_verdict(verdict)).collect();
    matrix.columns[manifest_column] = verdicts;
}

/// [`get_anchors`], from kernel A's verdicts on `workload` if that has the built-in probes.
fn find_anchors<'a>(
    panel: &'a Panel,
    workload: Workload,
    base_verdicts: &[Verdict],
) -> &'a Anchors {
    match workload {
        Workload::Certificates(CertificateBatch { jobs, probe_range, .. })
            if !probe_range.is_empty() && panel.limits == Limits::default() =>
        {
            let entries = jobs[probe_range.clone()].iter().map(|job| job.entry);
            let probes: Vec<_> = entries.zip(&base_verdicts[probe_range.clone()]).collect();
            panel.manifest.anchors.get_or_init(|| evaluate_anchors(panel, &probes))
        }
        _ => get_anchors(panel),
    }
}

/// The anchors of the panel's manifest, which are evaluated on first use.
pub fn get_anchors(panel: &Panel) -> &Anchors {
    panel.manifest.anchors.get_or_init(|| {
        let battery = builtin::load_battery(&[Part::Rules]);
        let verdicts = run_probes(panel, &battery);
        evaluate_anchors(panel, &battery.entries.iter().zip(&verdicts).collect::<Vec<_>>())
    })
}

fn evaluate_anchors(panel: &Panel, builtin_probes: &[(&Entry, &Verdict)]) -> Anchors {
    panel.manifest.evaluate_anchors(builtin_probes, |battery| run_probes(panel, battery))
}

/// Kernel A's verdicts under the default limits and policy, for which probes are recorded.
fn run_probes(panel: &Panel, Battery { store, entries, .. }: &Battery) -> Vec<Verdict> {
    let probe_panel = Panel {
        columns: vec![CheckerSpec::from_kernel(TRUSTED_BASE)],
        policy: builtin::load_policy(),
        limits: Limits::default(),
        jobs: 1,
        ..panel.clone()
    };
    let create_job = |entry| CertificateJob { store, entry, json: "", explain: false };
    let batch =
        CertificateBatch { jobs: entries.iter().map(create_job).collect(), ..Default::default() };
    run_checkers(&probe_panel, Workload::Certificates(&batch)).columns.remove(0)
}
