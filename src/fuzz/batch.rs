//! A batch of cases with every column's verdicts.

use super::cause::{Cause, Failure};
use super::generate::{Case, Metrics, Oracle, Recipe, widen_index};
use super::in_process::create_entry;
use super::schedule::reads_batches;
use crate::format::Entry;
use crate::format::json::{Labels, compute_layer, format_in_layer};
use crate::kernel::{Outcome, Rule, Verdict};
use crate::report::model::Agreement;
use crate::runner::ndjson_checker::{NOT_RUN, PAST_DEADLINE};
use crate::runner::{CertificateBatch, CertificateJob, Matrix, Panel, Workload, run_checkers};
use crate::syntax::{Certificate, Store};

/// What the generator knows about a case. No column sees it.
#[derive(Clone, Copy)]
pub struct CaseInfo {
    pub number: u64,
    pub recipe: Recipe,
    pub oracle: Oracle,
    pub metrics: Metrics,
}

pub struct FuzzBatch {
    pub store: Store,
    pub entries: Vec<Entry>,
    pub infos: Vec<CaseInfo>,
    pub matrix: Matrix,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BatchMode {
    /// The fastest: cases share kernel instances, and the rows may be reordered.
    Bulk,
    /// Each case as `check-proof` would check it.
    Isolated,
    /// The same, with the terms that differ in each rejection.
    Explained,
}

/// `certificate` as a line of a battery.
pub fn format_entry(store: &Store, certificate: &Certificate, labels: &Labels) -> String {
    format_in_layer(store, certificate, labels, compute_layer(store, certificate), widen_index)
        .expect("cases and seeds are bounded in size")
}

impl FuzzBatch {
    /// Checks the numbered `cases`, whose `store` is frozen.
    pub fn new(panel: &Panel, store: Store, mut cases: Vec<(u64, Case)>, mode: BatchMode) -> Self {
        let children = panel.columns.iter().filter(|column| column.as_child().is_some());
        let child_layer = children.map(|column| column.layer).max();
        let shares_instances = mode == BatchMode::Bulk && child_layer.is_none();
        if shares_instances {
            cases.sort_by_key(|(_, case)| !case.certificate.environment.is_empty());
        }
        // The oracle knows only the default registry.
        let has_axiom_flags = panel.policy.allow_all || !panel.policy.allowed.is_empty();
        let split_case = |(row, (number, case)): (usize, (u64, Case))| {
            let Case { certificate, recipe, mut oracle, metrics, .. } = case;
            if has_axiom_flags && recipe == Recipe::NearMiss(Rule::FrameworkAxiom) {
                oracle = Oracle::Agree;
            }
            // Only a child process needs an id, or covers less than the full layer.
            let (id, layer) = match child_layer {
                Some(_) => (format!("case-{row}"), compute_layer(&store, &certificate)),
                None => (String::new(), case.layer),
            };
            (create_entry(id, certificate, layer), CaseInfo { number, recipe, oracle, metrics })
        };
        let (entries, infos): (Vec<_>, _) = cases.into_iter().enumerate().map(split_case).unzip();
        let batch_readers = panel.columns.iter().filter(|column| reads_batches(column));
        let json_layer = batch_readers.map(|column| column.layer).max();
        let format_json = |entry: &Entry| {
            let labels = Labels { id: Some(&entry.id), ..Labels::default() };
            let is_covered = Some(entry.layer) <= json_layer;
            if is_covered {
                format_entry(&store, &entry.certificate, &labels)
            } else {
                String::new()
            }
        };
        let texts: Vec<_> = entries.iter().map(format_json).collect();
        let explain = mode == BatchMode::Explained;
        let jobs = entries.iter().zip(&texts);
        let jobs = jobs.map(|(entry, json)| CertificateJob { store: &store, entry, json, explain });
        let batch = CertificateBatch { jobs: jobs.collect(), shares_instances, probe_range: 0..0 };
        let matrix = run_checkers(panel, Workload::Certificates(&batch));
        FuzzBatch { store, entries, infos, matrix }
    }

    /// Removes the cases on which a column was not run because the campaign had ended. They would
    /// count as unanimous.
    pub fn remove_expired_rows(&mut self) {
        let is_expired = |verdict: &Verdict| matches!(verdict, Verdict::Unsupported(reason) if **reason == *PAST_DEADLINE);
        for row in (0..self.infos.len()).rev() {
            if self.matrix.iter_row(row).any(is_expired) {
                self.entries.remove(row);
                self.infos.remove(row);
                self.matrix.columns.iter_mut().for_each(|column| _ = column.remove(row));
            }
        }
    }

    /// Whether a column gave up on `row` without being run, so that the case is no example of it.
    pub fn is_skipped(&self, row: usize) -> bool {
        self.matrix
            .iter_row(row)
            .any(|verdict| matches!(verdict, Verdict::GaveUp(cause) if cause.starts_with(NOT_RUN)))
    }

    pub fn iter_outcomes(&self, row: usize) -> impl Iterator<Item = Outcome> + Clone {
        self.matrix.iter_row(row).map(Verdict::outcome)
    }

    pub fn get_agreement(&self, row: usize) -> Agreement {
        self.iter_outcomes(row).collect()
    }

    /// The first rule that a rejection in `row` names.
    pub fn find_rejecting_rule(&self, row: usize) -> Option<Rule> {
        self.matrix.iter_row(row).find_map(Verdict::rule)
    }

    pub fn find_cause(&self, row: usize, failure: &Failure) -> Cause {
        let constants = self.entries[row].certificate.environment.constants();
        let is_name = |word: &str| {
            let name = self.store.find_path(word);
            constants.iter().any(|constant| Some(constant.name) == name)
        };
        Cause::from_verdicts(self.matrix.iter_row(row), (failure, self.infos[row].recipe), is_name)
    }

    /// Whether some columns accept `row` and some reject it, where its oracle allows either.
    pub fn is_allowed_split(&self, row: usize) -> bool {
        matches!(self.infos[row].oracle, Oracle::Either { .. })
            && self.get_agreement(row) == Agreement::Disagreement
            && self.iter_outcomes(row).all(|outcome| outcome != Outcome::Crashed)
    }

    pub fn find_failure(&self, row: usize) -> Option<Failure> {
        let list_columns = |expected| -> Vec<_> {
            let outcomes = self.iter_outcomes(row).enumerate();
            outcomes
                .filter_map(|(column, outcome)| (outcome == expected).then_some(column))
                .collect()
        };
        match (self.get_agreement(row), self.infos[row].oracle) {
            (Agreement::UnanimousAccept, oracle @ Oracle::Reject)
            | (Agreement::UnanimousReject, oracle @ Oracle::Accept) => {
                Some(Failure::OracleMismatch(oracle))
            }
            (Agreement::UnanimousAccept | Agreement::UnanimousReject, _) => None,
            _ if self.is_allowed_split(row) => None,
            (Agreement::Disagreement, _) => Some(match list_columns(Outcome::Crashed) {
                crashed if crashed.is_empty() => Failure::Disagreement {
                    accepting: list_columns(Outcome::Accept),
                    rejecting: list_columns(Outcome::Reject),
                },
                crashed => Failure::Crashed(crashed),
            }),
            _ => Some(Failure::GaveUp(list_columns(Outcome::GaveUp))),
        }
    }

    /// Whether `row` has `failure` too. A column that did not cover the original case is ignored.
    pub fn has_failure(&self, row: usize, failure: &Failure) -> bool {
        match failure {
            Failure::OracleMismatch(_) => self.find_failure(row).as_ref() == Some(failure),
            _ => self.iter_outcomes(row).enumerate().all(|cell| failure.is_consistent_with(cell)),
        }
    }
}
