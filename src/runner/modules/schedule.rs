//! Distributing modules over shards, batches and threads. No module waits for its imports.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::check::Checker;
use super::results::ModuleResult;
use super::timings::Timings;
use crate::format::InputError;
use crate::format::olean::{Library, Loader};
use crate::parallel::spawn_or_defer;
use crate::report::model::Shard;

/// Adjacent modules use the same declarations, so they are checked together, in files of up to this
/// size in all. That also amortizes the start of each kernel.
const MAX_BATCH_BYTES: u64 = 16 << 20;

/// A worker keeps its store for the next batch until it has the size of this many terms.
const MAX_RETAINED_TERMS: usize = 3 << 20;

/// Each of several workers or shards gets at least about this many batches, to even out their loads.
const MIN_BATCHES_PER_WORKER: u64 = 8;

/// Splits `modules` into runs for `worker_count` workers.
fn split_batches<'a>(
    library: &Library,
    modules: &'a [usize],
    worker_count: u64,
) -> Vec<&'a [usize]> {
    let get_size = |&module: &usize| library.modules()[module].outline.get_size();
    let total_size: u64 = modules.iter().map(get_size).sum();
    let batch_count =
        if worker_count == 1 { 1 } else { worker_count.saturating_mul(MIN_BATCHES_PER_WORKER) };
    let (max_size, mut size) = (MAX_BATCH_BYTES.min(total_size / batch_count), 0);
    let continues_batch = |previous: &usize, next: &usize| {
        size += get_size(previous);
        let fits = size + get_size(next) <= max_size;
        size *= u64::from(fits);
        fits
    };
    modules.chunk_by(continues_batch).collect()
}

/// The modules of `shard`. They depend only on the library, so that machines agree on them.
pub fn select_shard(library: &Library, shard: Option<Shard>) -> Vec<usize> {
    let modules = Vec::from_iter(0..library.modules().len());
    let Some(Shard { number, count }) = shard else { return modules };
    let batches = (0..).zip(split_batches(library, &modules, count));
    let batches = batches.filter(|(index, _)| index % count + 1 == number);
    batches.flat_map(|(_, batch)| batch).copied().collect()
}

/// Called with each result as soon as it exists, so that an interrupted run keeps its work.
type SaveResult<'a> = &'a (dyn Fn(usize, &ModuleResult) + Sync);

type ModuleResults = Vec<(usize, ModuleResult)>;

/// Checks `modules`, which are in increasing order. An error is that of the first batch with one.
pub fn check_all(
    checker: &Checker,
    modules: &[usize],
    save_result: SaveResult,
    timings: &mut Timings,
) -> Result<ModuleResults, InputError> {
    let Checker { library, panel, .. } = *checker;
    let batches = split_batches(library, modules, panel.jobs as u64);
    let worker_count = panel.jobs.clamp(1, batches.len().max(1));
    let symbol_count = modules.iter().map(|&module| library.get_symbols(module).len()).sum();
    panel.progress.start_column("modules", symbol_count);
    let checker = &checker.with_jobs(panel.jobs.div_ceil(worker_count));
    let queue = BatchQueue { checker, batches, next_index: AtomicUsize::new(0), save_result };
    let run_worker = || queue.run_worker();
    let outputs: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> =
            (1..worker_count).map(|_| spawn_or_defer(scope, &run_worker)).collect();
        [run_worker()].into_iter().chain(workers.into_iter().map(|join| join())).collect()
    });
    panel.progress.finish_columns();
    let mut batch_results = Vec::new();
    for (results, worker_timings) in outputs {
        batch_results.extend(results);
        timings.add_worker(worker_timings, worker_count as u32);
    }
    batch_results.sort_by_key(|&(index, _)| index);
    let results = batch_results.into_iter().map(|(_, results)| results);
    Ok(results.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

struct BatchQueue<'a> {
    checker: &'a Checker<'a>,
    batches: Vec<&'a [usize]>,
    next_index: AtomicUsize,
    save_result: SaveResult<'a>,
}

/// The index of a batch, and its results.
type BatchResult = (usize, Result<ModuleResults, InputError>);

impl BatchQueue<'_> {
    /// A worker gets its batches in increasing order, as a [`Loader`] requires.
    fn run_worker(&self) -> (Vec<BatchResult>, Timings) {
        let Checker { library, panel, .. } = *self.checker;
        let (mut outputs, mut timings) = (Vec::new(), Timings::new(panel));
        let (mut loader, mut size_budget) = (Loader::new(library), None);
        while let index = self.next_index.fetch_add(1, Ordering::Relaxed)
            && let Some(batch) = self.batches.get(index)
        {
            let results = self.checker.check_batch(&mut loader, batch, &mut timings);
            if results.is_err() {
                self.next_index.fetch_max(self.batches.len(), Ordering::Relaxed);
            }
            for (module, result) in results.iter().flatten() {
                (self.save_result)(*module, result);
                library.get_symbols(*module).for_each(|_| panel.progress.finish_declaration());
            }
            outputs.push((index, results));
            // If one batch uses nearly the whole budget, its dependencies are still worth keeping.
            let size = loader.estimate_size();
            if size > *size_budget.get_or_insert(MAX_RETAINED_TERMS.max(size * 3 / 2)) {
                (loader, size_budget) = (Loader::new(library), None);
            }
        }
        (outputs, timings)
    }
}
