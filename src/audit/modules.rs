//! Adding the check of compiled modules to a report.

use super::axioms::{Enforcement, apply_baseline, record_sorry_uses, record_use};
use super::declarations::{add_module_notes, add_skipped_note};
use crate::format::{InputError, StreamHasher};
use crate::report::model::{InputDigest, Role, Shard, Status};
use crate::runner::ReportBuilder;
use crate::runner::modules::{ModuleJob, ModuleReport, RowFilter, check_modules};

/// Runs `job`, which is the input `input_name`.
pub fn check_job(
    input_name: &str,
    job: ModuleJob,
    report: &mut ReportBuilder,
) -> Result<(), InputError> {
    let mut results = check_modules(report.panel, job)?;
    results.phases.iter().for_each(|(phase, duration)| report.add_duration(phase, *duration));
    results.violations.iter().for_each(|violation| report.add_problem(Status::Failed, violation));
    add_notes(input_name, job, &results, report);
    report.inputs.extend(compute_input_digest(input_name, job, &results));
    for (id, duration) in results.slowest_declarations {
        report.add_declaration_duration(id, duration);
    }
    if job.shard.is_none() {
        report.axiom_uses.get_or_insert_default();
    }
    let is_complete = job.only.is_empty() && job.shard.is_none();
    let is_sorry_excused =
        record_sorry_uses(results.sorry_uses, is_complete, Enforcement::Fail, report);
    for (mut axiom_use, segment) in results.axioms {
        apply_baseline(&mut axiom_use, is_sorry_excused);
        record_use(axiom_use, segment, Enforcement::Fail, report);
    }
    if job.row_filter != RowFilter::All {
        report.packages.extend(results.packages.into_values());
    }
    // The rows of modules can be most of the process's memory, so they are not copied.
    results.rows.splice(..0, report.rows.drain(..));
    report.rows = results.rows;
    report.modules.append(&mut results.modules);
    report.statements.append(&mut results.statements);
    report.shard = job.shard;
    Ok(())
}

fn compute_input_digest(name: &str, job: ModuleJob, results: &ModuleReport) -> Option<InputDigest> {
    let mut hasher = StreamHasher::new(job.describes_modules);
    hasher.add_lines(results.modules.iter().flat_map(|module| &module.sha256));
    Some(InputDigest::new(Role::Proofs, name, hasher.finish()?))
}

fn add_notes(input_name: &str, job: ModuleJob, results: &ModuleReport, report: &mut ReportBuilder) {
    let packages = results.packages.values();
    // Otherwise the summary of each package has the count.
    if job.row_filter == RowFilter::All {
        add_module_notes(&results.modules, report);
        let skipped_count = packages.clone().map(|package| package.skipped_count).sum();
        add_skipped_note(input_name, skipped_count, report);
    }
    let module_count: usize = packages.map(|package| package.module_count).sum();
    if let cached_count @ 1.. = results.modules.iter().filter(|module| module.cached).count() {
        report.notes.push(format!(
            "The typing results of {cached_count} of {module_count} modules come from the cache."
        ));
    }
    if let Some(Shard { number, count }) = job.shard {
        report.notes.push(format!(
            "Shard {number}/{count} checked the types of {module_count} of {} modules, and applied \
             no axiom policy. For a verdict, merge the caches and run without --shard.",
            results.modules.len()
        ));
    }
    match job.cache.and_then(|cache| cache.get_write_error()) {
        Some(error) if job.shard.is_some() => report.add_problem(Status::NoVerdict, error),
        Some(error) => report.notes.push(format!("No results were saved: {error}.")),
        None => {}
    }
}
