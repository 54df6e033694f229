//! The parameters of a campaign, and its division into batches.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::generate::{ALL_EDITIONS, Case, Generator, Plan, SeedCorpus};
use crate::parallel::map_indices;
use crate::report::model::{Fragment, Shard};
use crate::runner::{Backend, CheckerSpec, Panel};
use crate::syntax::{Store, Theory};

#[derive(Clone, Copy)]
pub struct Campaign<'a> {
    pub seed: u64,
    /// The number of cases in all shards together.
    pub iterations: u64,
    /// The time after which no batch is started.
    pub duration: Option<Duration>,
    pub fragment: Fragment,
    pub shard: Shard,
    pub seeds: Option<&'a SeedCorpus>,
    /// The maximum number of groups of failing cases that are reduced. The rest are only counted.
    pub max_findings: usize,
}

impl Default for Campaign<'_> {
    fn default() -> Self {
        Campaign {
            seed: 1,
            iterations: 500,
            duration: None,
            fragment: Fragment::Full,
            shard: Shard { number: 1, count: 1 },
            seeds: None,
            max_findings: 32,
        }
    }
}

pub struct Schedule<'a> {
    /// The columns, with one job: the batches run in parallel instead.
    pub panel: Panel,
    pub thread_count: usize,
    pub campaign: Campaign<'a>,
    pub plan: Plan<'a>,
    /// The latest edition of a generated case.
    pub latest_edition: Theory,
    /// Independent of `thread_count`, since a child process that dies may lose its whole batch.
    batch_size: u64,
}

impl<'a> Schedule<'a> {
    pub fn new(panel: &Panel, campaign: Campaign<'a>) -> Self {
        let Campaign { seed, fragment, seeds, .. } = campaign;
        let editions = match fragment {
            Fragment::Core => Theory::default()..=Theory::default(),
            Fragment::Lean => find_external_editions(panel).unwrap_or(ALL_EDITIONS),
            Fragment::Full => ALL_EDITIONS,
        };
        Schedule {
            latest_edition: *editions.end(),
            panel: Panel { jobs: 1, progress: &(), ..panel.clone() },
            thread_count: panel.jobs,
            campaign,
            plan: Plan::with_editions(seed, fragment, seeds, editions),
            batch_size: choose_batch_size(panel),
        }
    }

    /// `run` for each index below `count`, in parallel. If there are fewer indices than threads,
    /// the panels that it gets share the remaining jobs.
    pub fn map_with_panels<T: Send>(
        &self,
        count: usize,
        run: impl Fn(usize, &Panel) -> T + Sync,
    ) -> Vec<T> {
        map_indices(self.thread_count, count, |index| {
            match self.thread_count.saturating_sub(index).div_ceil(count) {
                ..=1 => run(index, &self.panel),
                jobs => run(index, &Panel { jobs, ..self.panel.clone() }),
            }
        })
    }

    /// The numbers of the cases in one batch of this shard.
    pub fn list_case_numbers(&self, batch_index: u64) -> impl Iterator<Item = u64> + use<> {
        let Campaign { shard, iterations, .. } = self.campaign;
        let get_number = move |i: u64| i.checked_mul(shard.count)?.checked_add(shard.number - 1);
        (batch_index * self.batch_size..(batch_index + 1) * self.batch_size)
            .map_while(move |index| get_number(index).filter(|&number| number < iterations))
    }

    /// The cases of one batch with their numbers, and their frozen store.
    pub fn generate_batch(&self, batch_index: u64) -> (Store, Vec<(u64, Case)>) {
        let (mut generator, mut store) = (Generator::default(), Store::default());
        let generate = |number| (number, generator.generate_case(&self.plan, number, &mut store));
        let cases = self.list_case_numbers(batch_index).map(generate).collect();
        store.freeze();
        (store, cases)
    }
}

/// A column that takes a process for each case gets small batches, so that a slow one ends soon
/// after the campaign's duration.
fn choose_batch_size(panel: &Panel) -> u64 {
    match panel.has_children() {
        true if panel.columns.iter().any(reads_batches) => 1000,
        true => 16,
        false => 128,
    }
}

/// Whether `column` is a child process that gets a whole batch of certificates as JSON.
pub fn reads_batches(column: &CheckerSpec) -> bool {
    column.as_child().is_some() && column.as_ndjson().is_none()
}

/// The editions that some external column of `panel` covers, if it has one.
fn find_external_editions(panel: &Panel) -> Option<RangeInclusive<Theory>> {
    let columns = panel.columns.iter().filter(|column| column.is_external());
    let earliest_editions = columns.clone().map(|column| match column.backend {
        Backend::Ndjson { earliest, .. } => earliest,
        _ => Theory::default(),
    });
    Some(earliest_editions.min()?..=columns.map(|column| column.editions.certificates).max()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fewer_batches_than_jobs_share_all_jobs() {
        let schedule = Schedule::new(&Panel { jobs: 8, ..Panel::default() }, Campaign::default());
        let list_jobs = |count| schedule.map_with_panels(count, |_, panel| panel.jobs);
        assert_eq!(list_jobs(1), [8]);
        assert_eq!(list_jobs(3), [3, 3, 2]);
        assert_eq!(list_jobs(9), [1; 9]);
    }
}
