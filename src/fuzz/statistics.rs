//! Counts over any number of cases, in bounded memory. The order of merging does not matter.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::{CaseInfo, FuzzBatch};
use super::cause::{Cause, Failure};
use super::generate::Oracle;
use super::{independence, liveness};
use crate::kernel::{Form, Outcome, Rule, Verdict};
use crate::report::model::{Agreement, Counts, Independence, Liveness};
use crate::runner::Panel;

const MAX_SAMPLE_SIZE: usize = 1 << 17;

/// Estimates a number of distinct hashes from those with at least `min_leading_zeros`.
#[derive(Default)]
pub struct DistinctCounter {
    sample: FxHashSet<u64>,
    min_leading_zeros: u32,
}

impl DistinctCounter {
    fn insert(&mut self, hash: u64) {
        if hash.leading_zeros() >= self.min_leading_zeros {
            self.sample.insert(hash);
        }
        while self.sample.len() > MAX_SAMPLE_SIZE {
            self.min_leading_zeros += 1;
            self.sample.retain(|hash| hash.leading_zeros() >= self.min_leading_zeros);
        }
    }

    pub fn estimate_count(&self) -> usize {
        self.sample.len() << self.min_leading_zeros
    }

    pub fn is_exact(&self) -> bool {
        self.min_leading_zeros == 0
    }
}

/// A failure, and the result of [`Cause::to_group_cause`].
pub type GroupKey = (Failure, Cause);

/// The rows with one [`GroupKey`].
pub struct FailureGroup {
    pub row_count: usize,
    pub smallest_case: CaseInfo,
    /// The batch of `smallest_case`.
    pub batch_index: u64,
    /// The cause of `smallest_case`. Keeping it prevents a reduction's drift to another bug.
    pub cause: Cause,
    /// The verdicts on `smallest_case`, without terms.
    pub verdicts: Vec<Verdict>,
}

impl FailureGroup {
    pub fn get_rank(&self) -> (u64, u64) {
        (self.smallest_case.metrics.nodes, self.smallest_case.number)
    }
}

#[derive(Default)]
pub struct Statistics {
    pub case_count: usize,
    /// For each column, the number of cases that it covers.
    pub covered_counts: Vec<usize>,
    pub outcome: Counts,
    /// The rows on which the columns differ as their oracle allows. `outcome` omits them.
    pub allowed_split_count: usize,
    pub liveness: Liveness,
    pub independence: Independence,
    pub distinct_cases: DistinctCounter,
    counts_by_size: FxHashMap<u64, usize>,
    /// For each recipe and oracle, the numbers of all cases and of accepted cases.
    pub recipe_counts: FxHashMap<(&'static str, Oracle), [usize; 2]>,
    /// For each rule, the numbers of accepts and of rejections.
    pub rule_counts: Vec<[usize; 2]>,
    pub groups: BTreeMap<GroupKey, FailureGroup>,
}

/// `verdict` without the terms of a rejection, which are valid only in the store of its batch.
fn detach_verdict(verdict: &Verdict) -> Verdict {
    match verdict {
        Verdict::Reject(rejection) => Verdict::reject(rejection.rule, rejection.reason.clone()),
        _ => verdict.clone(),
    }
}

fn add_counts(totals: &mut [usize], counts: &[usize]) {
    totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
}

impl Statistics {
    pub fn from_batch(panel: &Panel, batch: &FuzzBatch, batch_index: u64) -> Statistics {
        let count_covered = |column: &Vec<Verdict>| {
            column.iter().filter(|verdict| verdict.outcome() != Outcome::Unsupported).count()
        };
        let mut statistics = Statistics {
            case_count: batch.infos.len(),
            covered_counts: batch.matrix.columns.iter().map(count_covered).collect(),
            liveness: liveness::check_liveness(panel, batch),
            independence: independence::check_independence(panel, batch),
            rule_counts: vec![[0; 2]; Rule::ALL.len()],
            ..Statistics::default()
        };
        (0..batch.infos.len()).for_each(|row| statistics.add_row(batch, row, batch_index));
        statistics
    }

    fn add_row(&mut self, batch: &FuzzBatch, row: usize, batch_index: u64) {
        let (info, agreement) = (batch.infos[row], batch.get_agreement(row));
        let rule = batch.find_rejecting_rule(row);
        if batch.is_allowed_split(row) {
            self.allowed_split_count += 1;
        } else {
            self.outcome.add_agreement(agreement);
        }
        self.distinct_cases.insert(info.metrics.hash);
        *self.counts_by_size.entry(info.metrics.nodes).or_default() += 1;
        let counts = self.recipe_counts.entry((info.recipe.name(), info.oracle)).or_default();
        add_counts(counts, &[1, usize::from(agreement == Agreement::UnanimousAccept)]);
        match agreement {
            Agreement::UnanimousAccept => self.count_accept(info),
            Agreement::UnanimousReject => self.count_rejection(info, rule),
            _ => {}
        }
        if let Some(failure) = batch.find_failure(row)
            && !(matches!(failure, Failure::GaveUp(_)) && batch.is_skipped(row))
        {
            self.outcome.unexpected += usize::from(matches!(failure, Failure::OracleMismatch(_)));
            let cause = batch.find_cause(row, &failure);
            let key = match failure {
                Failure::GaveUp(_) => (failure, cause.clone()),
                _ => (failure, cause.to_group_cause(info.recipe)),
            };
            let verdicts = batch.matrix.iter_row(row).map(detach_verdict).collect();
            let group =
                FailureGroup { row_count: 1, smallest_case: info, batch_index, cause, verdicts };
            self.merge_group(key, group);
        }
    }

    /// A rule accepts a case that has its term constructor or was generated to need it.
    fn count_accept(&mut self, CaseInfo { metrics, recipe, .. }: CaseInfo) {
        for (&rule, [accepts, _]) in Rule::ALL.iter().zip(&mut self.rule_counts) {
            *accepts +=
                usize::from(metrics.uses_rule(rule) || recipe.get_target_rule() == Some(rule));
        }
    }

    /// A judgement rejects when the kernels name it. They never name an equation, which rejects
    /// when its near miss is rejected.
    fn count_rejection(&mut self, info: CaseInfo, named_rule: Option<Rule>) {
        let equation = info.recipe.get_target_rule().filter(|rule| rule.form() == Form::Equation);
        named_rule
            .into_iter()
            .chain(equation)
            .for_each(|rule| self.rule_counts[rule as usize][1] += 1);
    }

    fn merge_group(&mut self, key: GroupKey, group: FailureGroup) {
        let merged = match self.groups.remove(&key) {
            Some(other) => FailureGroup {
                row_count: other.row_count + group.row_count,
                ..std::cmp::min_by_key(other, group, FailureGroup::get_rank)
            },
            None => group,
        };
        self.groups.insert(key, merged);
    }

    /// Adds the statistics of one batch, whose sample of hashes is complete.
    pub fn merge_batch(&mut self, batch: Statistics) {
        self.case_count += batch.case_count;
        self.covered_counts.resize(batch.covered_counts.len(), 0);
        add_counts(&mut self.covered_counts, &batch.covered_counts);
        self.outcome += batch.outcome;
        self.allowed_split_count += batch.allowed_split_count;
        self.liveness.always_accept += batch.liveness.always_accept;
        self.liveness.always_reject += batch.liveness.always_reject;
        independence::merge_results(&mut self.independence, batch.independence);
        batch.distinct_cases.sample.into_iter().for_each(|hash| self.distinct_cases.insert(hash));
        for (size, count) in batch.counts_by_size {
            *self.counts_by_size.entry(size).or_default() += count;
        }
        for (key, counts) in batch.recipe_counts {
            add_counts(self.recipe_counts.entry(key).or_default(), &counts);
        }
        self.rule_counts.resize(Rule::ALL.len(), [0; 2]);
        add_counts(self.rule_counts.as_flattened_mut(), batch.rule_counts.as_flattened());
        batch.groups.into_iter().for_each(|(key, group)| self.merge_group(key, group));
    }

    pub fn compute_median_size(&self) -> u64 {
        let mut cumulative_count = 0;
        let median = BTreeMap::from_iter(&self.counts_by_size).into_iter().find(|&(_, count)| {
            cumulative_count += count;
            2 * cumulative_count >= self.case_count
        });
        median.map_or(0, |(&size, _)| size)
    }
}
