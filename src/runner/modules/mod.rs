//! Checking compiled modules in bounded memory, with a result cache: see `docs/projects.md`.
//!
//! `results` is what checking one module yields. It depends only on the module and its imports, so
//! `entries` can cache it. `schedule` distributes the other modules over shards and threads, and
//! `check` runs the columns on them. `propagate` then passes failures and axioms along the
//! dependencies, under the policy that `axioms` applies, and `verdicts` and `summary` build the rows.

mod axioms;
mod check;
mod entries;
mod job;
mod propagate;
mod results;
mod schedule;
mod sorries;
mod statements;
mod summary;
mod timings;
mod verdicts;

use std::time::Instant;

pub use entries::open_library;
pub use job::{ModuleJob, RowFilter};
pub use summary::ModuleReport;

use super::panel::Panel;
use crate::format::InputError;
use check::Checker;
use entries::EntryStore;
use results::ModuleResult;
use summary::Summarizer;
use timings::Timings;

/// Runs the columns of `panel`, none of which may be an external kernel.
pub fn check_modules(panel: &Panel, job: ModuleJob) -> Result<ModuleReport, InputError> {
    let (start, mut timings) = (Instant::now(), Timings::new(panel));
    let cache = job.cache.filter(|_| job.only.is_empty());
    let library = entries::open_library(panel, job, cache)?;
    timings.read += start.elapsed();
    let checker = Checker::new(panel, &library);
    let (results, selection) = match job.only {
        [] => (collect_results(&checker, job, &mut timings)?, None),
        queries => {
            let (results, selection) = checker.check_selection(queries, &mut timings)?;
            (results, Some(selection))
        }
    };
    let start = Instant::now();
    let mut summarizer = Summarizer::new(&checker, job, selection, &timings);
    for (module, result) in results.into_iter().enumerate() {
        summarizer.add_module(module, result)?;
    }
    let mut report = summarizer.finish();
    report.phases = timings.list_phases(panel, start.elapsed());
    Ok(report)
}

/// The result of each module of the job's shard, from the cache or else by checking it.
fn collect_results(
    checker: &Checker,
    job: ModuleJob,
    timings: &mut Timings,
) -> Result<Vec<Option<ModuleResult>>, InputError> {
    let (start, library) = (Instant::now(), checker.library);
    let modules = schedule::select_shard(library, job.shard);
    let entries = job.cache.map(|cache| EntryStore::new(cache, checker)).transpose()?;
    let mut results: Vec<_> = library.modules().iter().map(|_| None).collect();
    for (&module, result) in modules.iter().zip(entries.iter().flat_map(|e| e.read_all(&modules))) {
        results[module] = result;
    }
    timings.read += start.elapsed();
    let missing: Vec<_> = modules.into_iter().filter(|&index| results[index].is_none()).collect();
    let save_result =
        |module, result: &_| entries.iter().for_each(|e| e.write_result(module, result));
    for (module, result) in schedule::check_all(checker, &missing, &save_result, timings)? {
        results[module] = Some(result);
    }
    job.cache.inspect(|cache| cache.evict_entries());
    Ok(results)
}
