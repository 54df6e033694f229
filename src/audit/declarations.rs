//! Adding the rows of an export's declarations to a report.

use std::time::Instant;

use super::axioms::{Enforcement, ExportAxioms};
use crate::format::Export;
use crate::format::module::ModuleSummary;
use crate::parallel::run_pair;
use crate::report::model::Status;
use crate::runner::rows::{build_row, print_excerpt};
use crate::runner::trace::build_declaration_row;
use crate::runner::{CheckerSpec, Matrix, ReportBuilder, Selection, Workload, run_checkers};

/// Adds a row for each declaration of `selection`, which is part of the input `input_name`.
pub fn check_selection(input_name: &str, selection: Selection, report: &mut ReportBuilder) {
    add_rows(input_name, selection, compute_matrix(selection, report), report);
}

/// [`check_selection`], and a list of the axioms that the declarations depend on. If `roots` are
/// given, it lists those of just these declarations, and an axiom among them counts as used.
pub fn check_with_axioms(
    input_name: &str,
    selection: Selection,
    roots: Option<&[usize]>,
    enforcement: Enforcement,
    report: &mut ReportBuilder,
) {
    let matrix = compute_matrix(selection, report);
    let axioms = run_pair(
        report.panel.jobs,
        || add_rows(input_name, selection, matrix, report),
        || ExportAxioms::new(selection, roots, ""),
    );
    axioms.add_to_report(enforcement, report);
}

fn compute_matrix(selection: Selection, report: &mut ReportBuilder) -> Matrix {
    let (panel, start) = (report.panel, Instant::now());
    let matrix = run_checkers(panel, Workload::Declarations(selection));
    for (column, &duration) in panel.columns.iter().zip(&matrix.durations) {
        report.add_duration(&column.name, duration);
    }
    report.add_duration("merge", start.elapsed().saturating_sub(matrix.durations.iter().sum()));
    matrix
}

fn add_rows(input_name: &str, selection: Selection, matrix: Matrix, report: &mut ReportBuilder) {
    let (columns, start) = (&report.panel.columns, Instant::now());
    let Export { binders, environment, .. } = selection.export;
    let (first_row, limits) = (report.rows.len(), report.panel.limits);
    report.rows.extend(selection.indices.iter().enumerate().map(|(row_index, &index)| {
        let verdicts: Vec<_> = matrix.iter_row(row_index).collect();
        let mut row = build_declaration_row(columns, selection.export, index, &verdicts, limits);
        if row.status() == Status::Disagreement {
            row.certificate = Some(print_excerpt(selection.export, &**binders, index));
        }
        row
    }));
    if columns.iter().any(CheckerSpec::checks_whole_export) {
        let verdicts = matrix.iter_row(selection.indices.len());
        report.rows.push(build_row(input_name.to_owned(), columns, verdicts, None));
    }
    for (row_index, cause) in matrix.causes {
        report.rows[first_row + row_index].cause = Some(Box::new(cause));
    }
    report.rows[first_row..].iter_mut().for_each(|row| row.theory = environment.theory());
    report.add_duration("merge", start.elapsed());
    add_export_notes(input_name, selection.export, report);
}

fn add_export_notes(input_name: &str, export: &Export, report: &mut ReportBuilder) {
    let Export { skipped_count, violations, modules, .. } = export;
    violations.iter().for_each(|violation| report.add_problem(Status::Failed, violation));
    add_module_notes(modules, report);
    report.modules.extend_from_slice(modules);
    add_skipped_note(input_name, *skipped_count, report);
}

pub(super) fn add_module_notes(modules: &[ModuleSummary], report: &mut ReportBuilder) {
    for module in modules.iter().filter(|module| module.is_requested) {
        report.notes.push(format!("Module {} was read from {}", module.name, module.path));
    }
}

pub(super) fn add_skipped_note(input_name: &str, skipped_count: usize, report: &mut ReportBuilder) {
    if skipped_count > 0 {
        let description = "unsafe or partial declarations, skipped as outside the logic";
        report.notes.push(format!("{input_name}: {description}: {skipped_count}."));
    }
}
