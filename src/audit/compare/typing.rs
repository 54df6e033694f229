//! Running the columns on the targets of a solution whose statements match.

use super::accepted::AcceptedSet;
use crate::audit::statement_input::StatementInput;
use crate::format::ndjson::write_export;
use crate::format::{Export, InputError, ParseError};
use crate::kernel::{Outcome, Verdict};
use crate::process::cleanup::TempFile;
use crate::report::model::Agreement;
use crate::runner::{CheckerSpec, Matrix, Panel, ReportBuilder, Selection, Workload, run_checkers};
use crate::syntax::dependencies::compute_closure;
use crate::syntax::{Kind, Layer};

/// The verdicts on some declarations and their dependencies.
pub struct Typing {
    /// The indices of those declarations, in increasing order. Each has a row of `matrix`.
    pub closure: Vec<usize>,
    /// It has a column for each of the report's panel.
    matrix: Matrix,
    /// The number of those declarations whose verdicts come from an earlier solution.
    pub reused_count: usize,
}

impl Typing {
    /// No column has run yet, so none has a verdict.
    fn new(closure: Vec<usize>, pending_count: usize, panel: &Panel) -> Typing {
        let columns = vec![vec![create_skipped_verdict(); closure.len()]; panel.columns.len()];
        let reused_count = closure.len() - pending_count;
        Typing { closure, matrix: Matrix { columns, ..Matrix::default() }, reused_count }
    }

    /// Whether the built-in columns accept `declaration`. A column that declines it must decline its
    /// dependants too, so it is not skipped later, unless that column covers no export at all.
    fn is_reusable(&self, declaration: usize, panel: &Panel) -> bool {
        let mut verdicts = panel.columns.iter().zip(self.iter_verdicts(declaration));
        self.get_agreement(declaration) == Agreement::UnanimousAccept
            && verdicts.all(|(column, verdict)| {
                verdict.outcome() == Outcome::Accept
                    || !column.is_builtin()
                    || column.layer == Layer::Core
            })
    }

    /// The verdicts on `declaration`, which is in `closure`.
    pub fn iter_verdicts(&self, declaration: usize) -> impl Iterator<Item = &Verdict> + Clone {
        self.matrix.iter_row(self.closure.partition_point(|&index| index < declaration))
    }

    pub fn get_agreement(&self, declaration: usize) -> Agreement {
        self.iter_verdicts(declaration).map(Verdict::outcome).collect()
    }

    /// Runs those of the report's columns that satisfy `is_selected` on `selection`, a part of
    /// `closure`. Every other row of those columns gets `default`.
    fn run_columns(
        &mut self,
        is_selected: fn(&CheckerSpec) -> bool,
        (selection, default): (Selection, Verdict),
        report: &mut ReportBuilder,
    ) {
        let columns = report.panel.columns.iter().enumerate();
        let (numbers, columns): (Vec<_>, _) =
            columns.filter(|(_, column)| is_selected(column)).map(|(i, c)| (i, c.clone())).unzip();
        for &number in &numbers {
            self.matrix.columns[number] = vec![default.clone(); self.closure.len()];
        }
        if numbers.is_empty() || selection.indices.is_empty() {
            return;
        }
        let panel = Panel { columns, ..report.panel.clone() };
        let Matrix { columns, durations, .. } =
            run_checkers(&panel, Workload::Declarations(selection));
        for ((number, verdicts), duration) in numbers.into_iter().zip(columns).zip(durations) {
            report.add_duration(&report.panel.columns[number].name, duration);
            for (&declaration, verdict) in selection.indices.iter().zip(verdicts) {
                let row = self.closure.partition_point(|&index| index < declaration);
                self.matrix.columns[number][row] = verdict;
            }
        }
    }
}

/// Checks the declarations `roots` of `input`, which are sorted, with their dependencies. The
/// built-in columns skip the dependencies that are in `accepted`, and add to it.
pub fn check_declarations(
    input: &StatementInput,
    roots: &[usize],
    accepted: &mut AcceptedSet,
    report: &mut ReportBuilder,
) -> Result<Typing, InputError> {
    let (export @ Export { store, environment, .. }, panel) = (&input.export, report.panel);
    let (closure, ids) = (compute_closure(store, environment, roots), accepted.assign_ids(input));
    // The policy accepts a forbidden axiom itself, and needs it in order to reject its dependants.
    let needs_check = |&index: &usize| {
        !ids[index].is_some_and(|id| accepted.contains(id))
            || environment.declaration(index)[0].kind == Kind::Axiom
            || roots.binary_search(&index).is_ok()
    };
    let pending: Vec<_> = closure.iter().copied().filter(needs_check).collect();
    let file = write_temporary_export(input, panel).map_err(|e| e.in_file("a temporary file"))?;
    let file = file.as_ref().map(TempFile::path);
    let mut typing = Typing::new(closure, pending.len(), panel);
    let builtin = (Selection { export, file, indices: &pending }, Verdict::Accept);
    typing.run_columns(CheckerSpec::is_builtin, builtin, report);
    let reusable = pending.iter().filter(|&&index| typing.is_reusable(index, panel));
    reusable.filter_map(|&index| ids[index]).for_each(|id| accepted.insert(id));
    let mut accepted_roots = roots.to_vec();
    accepted_roots.retain(|&index| typing.get_agreement(index) == Agreement::UnanimousAccept);
    let indices = &compute_closure(store, environment, &accepted_roots);
    let external = (Selection { export, file: None, indices }, create_skipped_verdict());
    typing.run_columns(|column| !column.is_builtin(), external, report);
    Ok(typing)
}

/// The verdict of an external kernel on a declaration that it is not given.
fn create_skipped_verdict() -> Verdict {
    Verdict::Unsupported("it is given only the proofs that the built-in columns accept".into())
}

/// The export of `input`, if a built-in column of `panel` is a child process.
fn write_temporary_export(
    input: &StatementInput,
    panel: &Panel,
) -> Result<Option<TempFile>, ParseError> {
    if !panel.columns.iter().any(|column| column.is_builtin() && column.as_child().is_some()) {
        return Ok(None);
    }
    let (file, Export { store, environment, .. }) = (TempFile::new(".ndjson")?, &input.export);
    write_export(store, environment, &input.lean_version, file.file()).map_err(ParseError::new)?;
    Ok(Some(file))
}
