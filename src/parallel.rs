//! A parallel map with a bounded number of threads.

use std::sync::atomic::{AtomicUsize, Ordering};

/// `compute` for each index below `count`, in order, on up to `jobs` threads, of which the calling
/// thread is one.
pub fn map_indices<T: Send>(
    jobs: usize,
    count: usize,
    compute: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    if jobs.min(count) < 2 {
        return (0..count).map(compute).collect();
    }
    // The costs of items vary widely, so a worker takes one at a time.
    let next_index = AtomicUsize::new(0);
    run_workers(jobs.min(count), || {
        let indices = std::iter::repeat_with(|| next_index.fetch_add(1, Ordering::Relaxed));
        indices.take_while(|&index| index < count).map(|index| (index, compute(index))).collect()
    })
    .collect()
}

/// Runs `run_worker` on `worker_count` threads, of which the calling thread is one, and returns all
/// of their items in the order of their indices.
pub fn run_workers<T: Send>(
    worker_count: usize,
    run_worker: impl Fn() -> Vec<(usize, T)> + Sync,
) -> impl ExactSizeIterator<Item = T> {
    let mut items = std::thread::scope(|scope| {
        let workers: Vec<_> =
            (1..worker_count).map(|_| spawn_or_defer(scope, &run_worker)).collect();
        let mut items = run_worker();
        workers.into_iter().for_each(|join_worker| items.append(&mut join_worker()));
        items
    });
    items.sort_by_key(|&(index, _)| index);
    items.into_iter().map(|(_, item)| item)
}

/// Runs `first` on the calling thread and `second` concurrently, or after it if `jobs` is 1.
pub fn run_pair<T: Send>(
    jobs: usize,
    first: impl FnOnce(),
    second: impl FnOnce() -> T + Copy + Send,
) -> T {
    std::thread::scope(|scope| {
        let thread = (jobs > 1).then(|| spawn_or_defer(scope, second));
        first();
        thread.map_or_else(second, |join_thread| join_thread())
    })
}

/// Starts `action` on a new thread, and returns a function that waits for its result. If the system
/// refuses the thread, that function runs `action`.
pub fn spawn_or_defer<'scope, T: Send + 'scope>(
    scope: &'scope std::thread::Scope<'scope, '_>,
    action: impl FnOnce() -> T + Copy + Send + 'scope,
) -> impl FnOnce() -> T {
    let thread = std::thread::Builder::new().spawn_scoped(scope, action);
    move || match thread {
        Ok(thread) => thread.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload)),
        Err(_) => action(),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn map_indices_keeps_the_order_and_uses_exactly_jobs_threads() {
        let barrier = Barrier::new(3);
        let results = map_indices(3, 300, |index| {
            barrier.wait();
            (index, std::thread::current().id())
        });
        let (indices, threads): (Vec<_>, HashSet<_>) = results.into_iter().unzip();
        assert_eq!((indices, threads.len()), (Vec::from_iter(0..300), 3));
    }
}
