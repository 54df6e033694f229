//! Where the time of a run over modules goes.

use std::cmp::Reverse;
use std::time::Duration;

use crate::format::olean::SymbolId;
use crate::runner::panel::Panel;

const MAX_SLOWEST_DECLARATIONS: usize = 10;

pub struct Timings {
    pub read: Duration,
    /// For each column of the panel.
    pub columns: Vec<Duration>,
    /// The time of all in-process kernels on each of the slowest declarations, slowest first.
    pub slowest: Vec<(Duration, SymbolId)>,
}

impl Timings {
    pub fn new(panel: &Panel) -> Timings {
        let columns = vec![Duration::ZERO; panel.columns.len()];
        Timings { read: Duration::ZERO, columns, slowest: Vec::new() }
    }

    pub fn add_declarations(&mut self, durations: impl Iterator<Item = (Duration, SymbolId)>) {
        self.slowest.extend(durations.filter(|(duration, _)| !duration.is_zero()));
        self.slowest.sort_unstable_by_key(|&entry| Reverse(entry));
        self.slowest.truncate(MAX_SLOWEST_DECLARATIONS);
    }

    /// Adds the timings of one of `worker_count` concurrent workers, as its share of the wall time.
    pub fn add_worker(&mut self, worker: Timings, worker_count: u32) {
        self.read += worker.read / worker_count;
        for (total, duration) in self.columns.iter_mut().zip(worker.columns) {
            *total += duration / worker_count;
        }
        self.add_declarations(worker.slowest.into_iter());
    }

    pub fn list_phases(&self, panel: &Panel, merge: Duration) -> Vec<(String, Duration)> {
        let names = panel.columns.iter().map(|column| column.name.to_string());
        let phases = [("read".into(), self.read)].into_iter();
        phases.chain(names.zip(self.columns.clone())).chain([("merge".into(), merge)]).collect()
    }
}
