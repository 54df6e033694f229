//! Checking the compiled soundness proofs with the in-process kernels.

use std::time::Instant;

use super::evidence::Evidence;
use crate::audit::declarations::check_selection;
use crate::format::Export;
use crate::format::module::ModuleName;
use crate::format::olean::{ModuleRequest, read_modules};
use crate::lean::package::{Build, Target};
use crate::lean::project::SearchPath;
use crate::report::model::{Problem, Row, Status};
use crate::runner::input::LoadError;
use crate::runner::{Panel, ReportBuilder, Selection};

#[derive(Default)]
pub struct RecheckResult {
    pub theorem_rows: Vec<Row>,
    pub declaration_count: usize,
    /// Empty if every theorem of the evidence is accepted with its dependencies.
    pub problems: Vec<Problem>,
}

pub fn recheck_proofs(panel: &Panel, build: &Build, evidence: &Evidence) -> RecheckResult {
    let names: Vec<_> = evidence.theorems.iter().map(|theorem| theorem.name.clone()).collect();
    let export = match load_theorems(panel, build, &names) {
        Ok(export) => export,
        Err(error) => {
            let problem = Problem { status: Status::NoVerdict, message: error.to_string() };
            return RecheckResult { problems: vec![problem], ..RecheckResult::default() };
        }
    };
    let mut report = ReportBuilder::new("roster", panel, Instant::now());
    report.require_acceptance();
    let indices: Vec<_> = (0..export.environment.len()).collect();
    let selection = Selection { export: &export, file: None, indices: &indices };
    check_selection(Target::Proofs.get_lake_name(), selection, &mut report);
    if let Some(row) = report.rows.iter().find(|row| report.get_row_status(row) != Status::Passed) {
        let mut cells = row.verdicts.iter();
        let cause =
            cells.find_map(|cell| Some(format!("{}: {}", cell.kernel, cell.error.as_ref()?)));
        let message = format!("{} is not accepted; {}", row.id, cause.unwrap_or_default());
        let status = report.get_row_status(row);
        report.add_problem(status, message);
    }
    report.rows.retain(|row| names.contains(&row.id));
    for name in &names {
        if report.rows.iter().all(|row| row.id != *name) {
            report.add_problem(Status::Failed, format_args!("{name} is not in the export"));
        }
    }
    let mut report = report.finish();
    report.problems.iter_mut().for_each(|problem| problem.message.insert_str(0, "roster: "));
    let declaration_count = indices.len();
    RecheckResult { theorem_rows: report.rows, declaration_count, problems: report.problems }
}

fn load_theorems(panel: &Panel, build: &Build, names: &[String]) -> Result<Export, LoadError> {
    let (roots, bounds) = (&[ModuleName::parse(Target::Proofs.get_lake_name())], panel.bounds);
    let request = ModuleRequest { roots, only: names, bounds, computes_digests: false };
    Ok(read_modules(&SearchPath(build.query_search_path()?), request)?)
}
