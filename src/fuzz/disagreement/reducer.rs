//! From an input on which columns disagree to a small one.

use super::column::Column;
use super::effort::{Effort, ReductionLimits, StopReason};
use super::error::ReduceError;
use super::locate::{Location, is_decided, locate_declaration, locate_entry};
use super::oracle::{Document, Form, Oracle, create_certificate_sample};
use super::search::Search;
use crate::format::{Entry, Export};
use crate::fuzz::generate::shrink::Sample;
use crate::kernel::Outcome;
use crate::policy::Policy;
use crate::runner::{Panel, export_certificate};
use crate::syntax::Store;
use crate::syntax::dependencies::compute_closure;

pub struct Reduction {
    /// The declaration or certificate of the input on which the columns disagree.
    pub id: String,
    pub document: Document,
    pub effort: Effort,
    pub stop_reason: Option<StopReason>,
}

pub struct Reducer<'a> {
    panel: &'a Panel,
    columns: Vec<Column>,
    /// The axioms that a result may use.
    policy: Policy,
    limits: ReductionLimits,
    effort: Effort,
}

impl<'a> Reducer<'a> {
    pub fn new(panel: &'a Panel, limits: ReductionLimits) -> Self {
        Reducer {
            panel,
            columns: Column::list_from_panel(panel),
            policy: Policy { allow_all: true, sorry_baseline: None, ..panel.policy.clone() },
            limits,
            effort: Effort::default(),
        }
    }

    /// Reduces the first disagreement on the declarations `indices`, which include their dependencies.
    pub fn reduce_export(
        mut self,
        export: &Export,
        indices: &[usize],
    ) -> Result<Reduction, ReduceError> {
        let location = locate_declaration(&self.columns, export, indices, &mut self.effort)?;
        let id = export.format_label(location.index);
        let start = self.isolate_declaration(export, &location);
        self.minimize_sample(id, start)
    }

    /// Reduces the first of `entries` that has a disagreement: to an export, if its export has the
    /// disagreement too, and else to a certificate.
    pub fn reduce_entries<'e>(
        mut self,
        store: &Store,
        entries: impl IntoIterator<Item = &'e Entry>,
    ) -> Result<Reduction, ReduceError> {
        let (entry, outcomes) = locate_entry(&self.columns, store, entries, &mut self.effort)?;
        let start = self
            .isolate_translation(store, entry, &outcomes)
            .or_else(|| self.isolate_certificate(store, entry, &outcomes));
        self.minimize_sample(entry.id.clone(), start)
    }

    /// Reduces `entry` to a certificate whose axioms the panel's own policy permits.
    pub fn reduce_certificate(
        mut self,
        store: &Store,
        entry: &Entry,
    ) -> Result<Reduction, ReduceError> {
        self.policy = self.panel.policy.clone();
        let (_, outcomes) = locate_entry(&self.columns, store, [entry], &mut self.effort)?;
        let start = self.isolate_certificate(store, entry, &outcomes);
        self.minimize_sample(entry.id.clone(), start)
    }

    fn isolate_certificate(
        &mut self,
        store: &Store,
        entry: &Entry,
        outcomes: &[Outcome],
    ) -> Option<(Oracle, Sample)> {
        let sample = create_certificate_sample(store, &entry.certificate);
        self.create_oracle(outcomes, Form::Certificate, &sample)
    }

    fn isolate_translation(
        &mut self,
        store: &Store,
        entry: &Entry,
        outcomes: &[Outcome],
    ) -> Option<(Oracle, Sample)> {
        let export = export_certificate(store, &entry.certificate).ok()?;
        let indices = Vec::from_iter(0..export.environment.len());
        let location =
            locate_declaration(&self.columns, &export, &indices, &mut self.effort).ok()?;
        let mut cells = location.outcomes.iter().zip(outcomes);
        let is_same =
            cells.all(|(&outcome, &original)| outcome == original || !is_decided(outcome));
        is_same.then(|| self.isolate_declaration(&export, &location))?
    }

    /// The declaration at `location` with its dependencies or, if a faulty kernel needs more, with
    /// all that was accepted before it.
    fn isolate_declaration(
        &mut self,
        export: &Export,
        location: &Location,
    ) -> Option<(Oracle, Sample)> {
        let Export { store, environment, .. } = export;
        let closure = compute_closure(store, environment, &[location.index]);
        let prefix = [&location.accepted_indices[..], &[location.index]].concat();
        [closure, prefix].into_iter().find_map(|indices| {
            let declarations = indices.iter().map(|&index| environment.declaration(index).to_vec());
            let sample = Sample {
                store: store.clone(),
                theory: environment.theory(),
                declarations: declarations.collect(),
            };
            self.create_oracle(&location.outcomes, Form::Export, &sample)
        })
    }

    fn create_oracle(
        &mut self,
        outcomes: &[Outcome],
        form: Form,
        sample: &Sample,
    ) -> Option<(Oracle, Sample)> {
        let settings = (&self.policy, self.panel.bounds);
        Oracle::from_sample(settings, (&self.columns, outcomes), (form, sample), &mut self.effort)
    }

    fn minimize_sample(
        mut self,
        id: String,
        start: Option<(Oracle, Sample)>,
    ) -> Result<Reduction, ReduceError> {
        let create_error = || ReduceError::NotReproducible { id: id.clone() };
        let (oracle, sample) = start.ok_or_else(create_error)?;
        let (limits, jobs, effort) = (self.limits, self.panel.jobs.max(1), &mut self.effort);
        let mut search =
            Search { oracle: &oracle, limits, jobs, effort, failed_hashes: Default::default() };
        let (smallest, stop_reason) = search.minimize_sample(sample);
        let document = oracle
            .form
            .write_sample(&smallest.sample, self.panel.bounds)
            .ok_or_else(create_error)?;
        Ok(Reduction { id, document, effort: self.effort, stop_reason })
    }
}
