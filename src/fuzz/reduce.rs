//! Reducing the smallest case of a group of failures.

use std::time::Instant;

use rustc_hash::FxHashSet;

use super::batch::{BatchMode, FuzzBatch};
use super::cause::Failure;
use super::disagreement::{self, ReductionLimits};
use super::generate::{Case, Generator, Oracle, Recipe, shrink};
use super::in_process::{InProcessPanel, create_entry};
use super::schedule::Schedule;
use super::statistics::FailureGroup;
use crate::format::Input;
use crate::kernel::Outcome;
use crate::runner::{CheckerSpec, Panel};
use crate::syntax::Store;

/// The number of candidates in one batch, smallest first.
const CANDIDATE_BATCH_SIZE: usize = 250;
/// The same, if a column takes a process for each candidate.
const NDJSON_BATCH_SIZE: usize = 4;
/// The maximum number of batches for one finding, with and without child processes.
const MAX_CHILD_BATCHES: usize = 80;
const MAX_IN_PROCESS_BATCHES: usize = 2000;
/// For the passes of `reduce`, on a finding's certificate and again on its export.
pub const PASS_LIMITS: ReductionLimits = ReductionLimits { max_runs: 300, max_candidates: 5000 };

pub fn has_ndjson_column(panel: &Panel) -> bool {
    panel.columns.iter().any(|column| column.as_ndjson().is_some())
}

fn get_size(case: &Case) -> (u64, u64) {
    (case.metrics.nodes, case.metrics.complexity)
}

pub struct ReducedCase {
    /// Frozen.
    pub store: Store,
    /// The number of the original case.
    pub number: u64,
    pub case: Case,
    pub original_nodes: u64,
}

pub struct Reducer<'a> {
    schedule: &'a Schedule<'a>,
    panel: &'a Panel,
    /// Eliminates most candidates before a child process sees them.
    prefilter: InProcessPanel,
    group: &'a FailureGroup,
    failure: &'a Failure,
    generator: Generator,
    /// The store of `smallest`. Frozen.
    store: Store,
    /// The smallest case so far that has the failure, with the number of its original.
    smallest: (u64, Case),
    tried_hashes: FxHashSet<u64>,
    remaining_batches: usize,
}

impl<'a> Reducer<'a> {
    pub fn new(
        schedule: &'a Schedule,
        panel: &'a Panel,
        failure: &'a Failure,
        group: &'a FailureGroup,
    ) -> Self {
        let (mut generator, mut store) = (Generator::default(), Store::default());
        let number = group.smallest_case.number;
        let smallest = (number, generator.generate_case(&schedule.plan, number, &mut store));
        store.freeze();
        let has_children = panel.has_children();
        Reducer {
            schedule,
            panel,
            prefilter: InProcessPanel::new(panel),
            group,
            failure,
            generator,
            store,
            smallest,
            tried_hashes: FxHashSet::default(),
            remaining_batches: if has_children {
                MAX_CHILD_BATCHES
            } else {
                MAX_IN_PROCESS_BATCHES
            },
        }
    }

    pub fn reduce_case(mut self) -> ReducedCase {
        if let Failure::Crashed(_) = self.failure {
            // A child process that dies may lose rows that it could have checked.
            let (store, mut cases) = self.schedule.generate_batch(self.group.batch_index);
            cases.sort_by_key(|(_, case)| get_size(case));
            if let Some(index) = self.find_first_failing(&store, &cases) {
                (self.store, self.smallest) = (store, cases.swap_remove(index));
            }
        }
        let original_nodes = self.smallest.1.metrics.nodes;
        match self.failure {
            Failure::GaveUp(_) => {}
            // An arbitrary edit would invalidate the oracle, but other choices in a recipe do not.
            Failure::OracleMismatch(_) => self.simplify_choices(40),
            _ => {
                self.simplify_choices(8);
                if !self.simplify_declarations() {
                    while self.simplify_syntax() {}
                }
            }
        }
        let (number, case) = self.smallest;
        ReducedCase { store: self.store, number, case, original_nodes }
    }

    fn simplify_choices(&mut self, max_rounds: usize) {
        let (plan, number) = (&self.schedule.plan, self.smallest.0);
        self.generator.generate_case(plan, number, &mut Store::default());
        let mut choices = self.generator.choice_sequence().to_vec();
        for _ in 0..max_rounds {
            let mut store = Store::default();
            let generate_variant = |choices| {
                let case = self.generator.generate_variant(plan, number, choices, &mut store);
                (case, self.generator.choice_sequence().to_vec())
            };
            let variants =
                shrink::shrink_choices(&choices).into_iter().map(generate_variant).collect();
            let Some(simpler_choices) = self.adopt_candidate(store, variants) else { return };
            choices = simpler_choices;
        }
    }

    /// Applies the passes of `reduce`, which can edit a block together with its recursors, to a case
    /// of the Lean fragment or for a Lean kernel. Returns whether they applied.
    fn simplify_declarations(&mut self) -> bool {
        let smallest = &self.smallest.1;
        let is_for_lean =
            matches!(smallest.recipe, Recipe::Lean(_)) || has_ndjson_column(self.panel);
        if !is_for_lean || self.remaining_batches == 0 {
            return false;
        }
        let entry = create_entry("case".into(), smallest.certificate.clone(), smallest.layer);
        let reducer = disagreement::Reducer::new(self.panel, PASS_LIMITS);
        let result = reducer.reduce_certificate(&self.store, &entry);
        let Ok(Input::Battery(reduced)) = result.map(|reduction| reduction.document.input) else {
            return false;
        };
        let mut store = Store::default();
        let (certificate, metrics) =
            shrink::copy_certificate(&reduced.store, &reduced.entries[0].certificate, &mut store);
        let case = Case { certificate, metrics, oracle: Oracle::Agree, ..*smallest };
        self.adopt_candidate(store, vec![(case, ())]);
        true
    }

    fn simplify_syntax(&mut self) -> bool {
        let (mut store, smallest) = (Store::default(), &self.smallest.1);
        let candidates = shrink::shrink_certificate(&self.store, &smallest.certificate, &mut store);
        let create_case = |(certificate, metrics)| {
            (Case { certificate, metrics, oracle: Oracle::Agree, ..*smallest }, ())
        };
        let cases = candidates.into_iter().map(create_case).collect();
        self.adopt_candidate(store, cases).is_some()
    }

    /// Adopts the smallest of `candidates` that is smaller and still fails, and returns its tag.
    fn adopt_candidate<T>(
        &mut self,
        mut store: Store,
        mut candidates: Vec<(Case, T)>,
    ) -> Option<T> {
        store.freeze();
        let (mut hashes, current_size) = (FxHashSet::default(), get_size(&self.smallest.1));
        candidates
            .retain(|(case, _)| get_size(case) < current_size && hashes.insert(case.metrics.hash));
        candidates.sort_by_key(|(case, _)| get_size(case));
        let mut candidates = candidates.into_iter();
        let batch_size =
            if has_ndjson_column(self.panel) { NDJSON_BATCH_SIZE } else { CANDIDATE_BATCH_SIZE };
        while self.remaining_batches > 0 {
            let may_fail = |(case, _): &(Case, T)| {
                !self.tried_hashes.contains(&case.metrics.hash)
                    && (self.prefilter.check_certificate(&store, &case.certificate))
                        .all(|cell| self.failure.is_consistent_with(cell))
            };
            let batch = candidates.by_ref().filter(may_fail).take(batch_size);
            let (mut cases, mut tags): (Vec<_>, Vec<_>) =
                batch.map(|(case, tag)| ((self.smallest.0, case), tag)).unzip();
            if cases.is_empty() {
                break;
            }
            let first_failing = self.find_first_failing(&store, &cases);
            let passing = &cases[..first_failing.unwrap_or(cases.len())];
            self.tried_hashes.extend(passing.iter().map(|(_, case)| case.metrics.hash));
            if let Some(index) = first_failing {
                (self.store, self.smallest) = (store, cases.swap_remove(index));
                return Some(tags.swap_remove(index));
            }
        }
        None
    }

    /// Bisects `cases` if a crash loses the whole batch.
    fn find_first_failing(&mut self, store: &Store, cases: &[(u64, Case)]) -> Option<usize> {
        self.remaining_batches = self.remaining_batches.checked_sub(1)?;
        let (panel, start) = (self.panel, Instant::now());
        let batch = FuzzBatch::new(panel, store.clone(), cases.to_vec(), BatchMode::Isolated);
        let mut children = panel.columns.iter().filter_map(CheckerSpec::as_child);
        if children.any(|child| start.elapsed() >= child.timeout) {
            self.remaining_batches = 0;
        }
        let is_failing = |&row: &usize| {
            self.group.cause.is_preserved_by(&batch.find_cause(row, self.failure))
                && batch.has_failure(row, self.failure)
        };
        let first_failing = (0..cases.len()).find(is_failing)?;
        let has_crash = |row| batch.iter_outcomes(row).any(|outcome| outcome == Outcome::Crashed);
        if cases.len() == 1 || !(0..cases.len()).all(has_crash) {
            return Some(first_failing);
        }
        let (left, right) = cases.split_at(cases.len() / 2);
        self.find_first_failing(store, left)
            .or_else(|| Some(left.len() + self.find_first_failing(store, right)?))
    }
}
