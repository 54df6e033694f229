//! Kernel A's derivation, mapped to the source of the input.
//!
//! A rejection names a term, which may occur many times. The steps that led to it identify the
//! occurrence, and so its line and the names of its variables.

use std::mem::discriminant;
use std::ops::Range;

use super::derivation::{Derivation, Step, TraceOptions};
use super::execute;
use super::panel::CheckerSpec;
use super::rows::{append_terms, build_row, create_excerpt_printer};
use crate::format::Export;
use crate::format::notation::{Occurrence, OccurrenceFinder, Printer, SourceMap};
use crate::kernel::subst::{Relation, is_chain_link, starts_redex_chain};
use crate::kernel::{Limits, Mismatch, Problem, Rejection, Stop, Task, Verdict};
use crate::report::model::Row;
use crate::syntax::{Certificate, Constant, Environment, Store, Term, TermId};

/// The steps that are recorded to locate a rejection. Beyond `max_steps`, equal premises of one
/// step, or the occurrences of a deeper term, are not distinguished.
const LOCATION_OPTIONS: TraceOptions = TraceOptions { max_steps: 2000, includes_equations: false };
/// The bytes of notation by which two terms are compared, far more than a report shows.
const MAX_COMPARED_BYTES: usize = 10_000;

/// Declarations, and an optional claim.
#[derive(Clone, Copy)]
pub struct TraceSubject<'a> {
    pub store: &'a Store,
    pub environment: &'a Environment,
    pub claim: Option<Task>,
    pub source: Option<&'a SourceMap>,
}

impl<'a> TraceSubject<'a> {
    pub fn from_certificate(
        store: &'a Store,
        certificate: &'a Certificate,
        source: Option<&'a SourceMap>,
    ) -> Self {
        let Certificate { ref environment, term, claimed_type } = *certificate;
        TraceSubject { store, environment, claim: Some(Task::Claim { term, claimed_type }), source }
    }

    fn create_problem(&self, limits: Limits) -> Problem<'a> {
        Problem { store: self.store, environment: self.environment, limits, explain: true }
    }

    /// The first of these declarations, and then the claim, that kernel A does not accept, or
    /// else the last. `None` if the kernel crashes.
    pub fn find_deciding_task(
        &self,
        declarations: impl IntoIterator<Item = usize>,
        limits: Limits,
    ) -> Option<Task> {
        let tasks = declarations.into_iter().map(Task::Declaration).chain(self.claim);
        execute::find_deciding_task(self.create_problem(limits), tasks)
    }

    /// The root terms of `task`, in the order in which they are checked.
    fn list_roots(&self, task: Task, finder: &OccurrenceFinder) -> Vec<Occurrence> {
        let constants = self.environment.constants();
        // Only a source map needs the index of a root, and counting is linear in the environment.
        let count_terms_before = |end: usize| match self.source {
            Some(_) => constants[..end].iter().flat_map(Constant::terms).count(),
            None => 0,
        };
        match task {
            Task::Declaration(index) => {
                let terms = self.environment.declaration(index).iter().flat_map(Constant::terms);
                let root_indices = count_terms_before(self.environment.positions(index).start)..;
                root_indices
                    .zip(terms)
                    .map(|(root_index, term)| finder.get_root(root_index, term))
                    .collect()
            }
            Task::Claim { term, claimed_type } => {
                let first = count_terms_before(constants.len());
                vec![finder.get_root(first + 1, claimed_type), finder.get_root(first, term)]
            }
        }
    }
}

/// A derivation, with the occurrence that each step is about.
pub struct DerivationTrace<'a> {
    pub derivation: Derivation,
    subject: TraceSubject<'a>,
    task: Task,
    finder: OccurrenceFinder<'a>,
    /// `None` for a typing of a generated term. An equation has one that binds its variables.
    occurrences: Vec<Option<Occurrence>>,
}

impl<'a> DerivationTrace<'a> {
    pub fn new(
        subject: TraceSubject<'a>,
        task: Task,
        limits: Limits,
        options: TraceOptions,
    ) -> Self {
        let derivation = Derivation::record(subject.create_problem(limits), task, options);
        let mut finder = OccurrenceFinder::new(subject.store, subject.source);
        let (roots, store) = (subject.list_roots(task, &finder), &derivation.store);
        // For each step that is open, its depth and the occurrences that its premises may be about.
        let mut open_steps: Vec<(usize, PremiseCursor)> = Vec::new();
        let mut outermost = PremiseCursor::new(roots.clone());
        let mut occurrences = Vec::new();
        for step in &derivation.steps {
            while open_steps.pop_if(|(depth, _)| *depth >= step.depth).is_some() {}
            if step.relation != Relation::Typing {
                let candidates =
                    open_steps.last().map_or(&roots, |(_, premises)| &premises.occurrences);
                occurrences.push(
                    candidates
                        .iter()
                        .copied()
                        .find(|occurrence| occurrence.binders == step.binders),
                );
                continue;
            }
            let occurrence = match open_steps.last_mut() {
                Some((_, premises)) => premises.take_match(store, step),
                None if step.depth == 0 => outermost.take_match(store, step),
                None => finder
                    .find_occurrence(roots.clone(), step.left)
                    .filter(|occurrence| occurrence.binders == step.binders),
            };
            let children = occurrence
                .map(|occurrence| list_premise_occurrences(&mut finder, store, occurrence));
            open_steps.push((step.depth, PremiseCursor::new(children.unwrap_or_default())));
            occurrences.push(occurrence);
        }
        DerivationTrace { derivation, subject, task, finder, occurrences }
    }

    /// The name of the declaration that is derived, or "the claim".
    pub fn describe_task(&self) -> String {
        let TraceSubject { store, environment, .. } = self.subject;
        match self.task {
            Task::Declaration(index) => store.path(environment.declaration(index)[0].name),
            Task::Claim { .. } => "the claim".to_owned(),
        }
    }

    /// A printer for the terms of step `step_index`.
    pub fn create_printer(&self, step_index: usize, max_bytes: usize) -> Printer<'_> {
        let (step, occurrence) = (&self.derivation.steps[step_index], self.occurrences[step_index]);
        let mut printer =
            self.finder.enter_scope(Printer::new(&self.derivation.store, max_bytes), occurrence);
        if occurrence.is_some() || step.binders == 0 {
            step.variables.iter().for_each(|&name| printer.push_local(name));
        }
        printer
    }

    /// The occurrence of `subterm` that the derivation failed at, or else its first in the task.
    fn find_failed_occurrence(&mut self, subterm: TermId) -> Option<Occurrence> {
        let Derivation { ref steps, innermost_failure_index: failure_index, .. } = self.derivation;
        // The failed step or one of its own premises, the latest first.
        let (first, max_depth) =
            failure_index.map_or((0, 0), |index| (index, steps[index].depth + 1));
        let candidates =
            (first..steps.len()).rev().filter(|&index| steps[index].depth <= max_depth);
        let exact = candidates
            .filter_map(|index| self.occurrences[index])
            .find(|occurrence| occurrence.term == subterm);
        let result = &self.derivation.result;
        let is_same_subterm =
            matches!(result, Err(Stop::Reject(traced)) if traced.place == Some(subterm));
        exact.filter(|_| is_same_subterm).or_else(|| {
            let mut search_roots: Vec<_> =
                failure_index.and_then(|index| self.occurrences[index]).into_iter().collect();
            search_roots.extend(self.subject.list_roots(self.task, &self.finder));
            self.finder.find_occurrence(search_roots, subterm)
        })
    }

    /// The message for a rejection by any kernel, if it can be located in this task.
    fn format_rejection(&mut self, rejection: &Rejection) -> Option<String> {
        let TraceSubject { store, environment, source, .. } = self.subject;
        let occurrence = rejection.place.and_then(|subterm| self.find_failed_occurrence(subterm));
        let traced = self.derivation.result.as_ref().err();
        let is_same_rule =
            matches!(traced, Some(Stop::Reject(traced)) if traced.rule == rejection.rule);
        let heading = match (source, occurrence, self.task) {
            (None, Some(_), _) => rejection.reason.to_string(),
            (Some(source), Some(occurrence), _) => {
                source.format_at_occurrence(occurrence, &rejection.reason)
            }
            (Some(source), None, Task::Declaration(index))
                if is_same_rule && rejection.place.is_none() =>
            {
                source.format_at_constant(environment.positions(index).start, &rejection.reason)
            }
            _ => return None,
        };
        // Only an observed kernel keeps the names of the binders that it copies.
        let mut named_rejection = rejection.clone();
        if let Some(Stop::Reject(traced)) = traced
            && format_mismatch(traced) == format_mismatch(rejection)
        {
            named_rejection.mismatch.clone_from(&traced.mismatch);
        }
        Some(append_terms(
            heading,
            &named_rejection,
            self.finder.enter_scope(create_excerpt_printer(store, &named_rejection), occurrence),
        ))
    }
}

/// The mismatch of a rejection, without the names of binders.
fn format_mismatch(rejection: &Rejection) -> Option<[String; 2]> {
    let Mismatch { store, expected, found } = rejection.mismatch.as_ref()?;
    let mut printer = Printer::new(store, MAX_COMPARED_BYTES).without_names();
    Some([printer.print_term(*expected), printer.print_term(*found)])
}

/// The row of the declaration `index` of `export`, with its rejections located.
pub fn build_declaration_row(
    columns: &[CheckerSpec],
    export: &Export,
    index: usize,
    verdicts: &[&Verdict],
    limits: Limits,
) -> Row {
    let Export { store, environment, .. } = export;
    let id = export.format_label(index);
    if !verdicts.iter().any(|verdict| matches!(verdict, Verdict::Reject(_))) {
        return build_row(id, columns, verdicts.iter().copied(), None);
    }
    let roots: Vec<_> = environment.declaration(index).iter().flat_map(Constant::terms).collect();
    let mut row = build_row(id, columns, verdicts.iter().copied(), Some((store, &roots)));
    let subject = TraceSubject { store, environment, claim: None, source: None };
    locate_rejections(&mut row, verdicts, subject, index..index + 1, limits);
    row
}

/// Gives each rejection in `row` the variable names of the occurrence that failed and, if `subject`
/// has a source map, its file, line and column. `declarations` are those that the row is about.
pub fn locate_rejections(
    row: &mut Row,
    verdicts: &[&Verdict],
    subject: TraceSubject,
    declarations: Range<usize>,
    limits: Limits,
) {
    let is_locatable = |verdict: &&Verdict| match verdict {
        Verdict::Reject(rejection) if subject.source.is_some() => rejection.rule.is_some(),
        Verdict::Reject(rejection) => rejection.place.is_some(),
        _ => false,
    };
    if !verdicts.iter().any(is_locatable) {
        return;
    }
    let Some(task) = subject.find_deciding_task(declarations, limits) else { return };
    let mut trace = DerivationTrace::new(subject, task, limits, LOCATION_OPTIONS);
    for (cell, verdict) in row.verdicts.iter_mut().zip(verdicts) {
        if let Verdict::Reject(rejection) = verdict
            && let Some(text) = trace.format_rejection(rejection)
        {
            cell.error = Some(text.into());
        }
    }
}

/// `occurrence` and its children. A run of λs, arguments or components is one step, and so is a
/// chain of `let`s and redexes, so the children of each of its nodes are included.
fn list_premise_occurrences(
    finder: &mut OccurrenceFinder,
    store: &Store,
    occurrence: Occurrence,
) -> Vec<Occurrence> {
    let is_chain = matches!(store.term(occurrence.term), Term::Let { .. })
        || starts_redex_chain(store, occurrence.term);
    let (mut occurrences, mut arguments, mut link) = (Vec::new(), Vec::new(), occurrence);
    let mut previous_term = store.term(occurrence.term);
    loop {
        occurrences.push(link);
        let term = store.term(link.term);
        let continues_step = match (previous_term, term) {
            _ if discriminant(&previous_term) == discriminant(&term) => true,
            (Term::App(..), Term::Lam(..)) => is_chain,
            _ => is_chain && is_chain_link(store, link.term),
        };
        if !continues_step {
            break;
        }
        let mut children = finder.list_children(link);
        let next = match term {
            Term::App(..) => {
                arguments.extend(children.pop());
                children.pop()
            }
            Term::Lam(..) | Term::Let { .. } | Term::Pair(..) => children.pop(),
            _ => None,
        };
        occurrences.extend(children);
        let Some(next) = next else { break };
        (link, previous_term) = (next, term);
    }
    occurrences.extend(arguments.into_iter().rev());
    occurrences
}

/// Occurrences in the order in which they are checked.
struct PremiseCursor {
    occurrences: Vec<Occurrence>,
    /// The index at which the search starts: after the last match.
    next: usize,
}

impl PremiseCursor {
    fn new(occurrences: Vec<Occurrence>) -> Self {
        PremiseCursor { occurrences, next: 0 }
    }

    fn take_match(&mut self, store: &Store, step: &Step) -> Option<Occurrence> {
        let is_match = |&index: &usize| {
            let Occurrence { term, binders, .. } = self.occurrences[index];
            binders == step.binders && matches_source(store, step.left, term, binders)
        };
        let index = (self.next..self.occurrences.len()).chain(0..self.next).find(is_match)?;
        self.next = index + 1;
        Some(self.occurrences[index])
    }
}

/// Whether `recorded` is `source_term`, which is under `binders`, with locals for some of its
/// indices and with subterms elided. Only the small terms that a derivation copied have locals.
fn matches_source(store: &Store, recorded: TermId, source_term: TermId, binders: usize) -> bool {
    match (store.term(recorded), store.term(source_term)) {
        _ if recorded == source_term => true,
        (Term::ELIDED, _) => true,
        (Term::Local(level), Term::Var(index)) => level as usize + index as usize + 1 == binders,
        (copy, original)
            if store.has_local(recorded)
                && copy.map(|_, _| recorded) == original.map(|_, _| recorded) =>
        {
            let mut originals = Vec::new();
            store.children(original, |child, _| originals.push(child));
            let (mut originals, mut all_match) = (originals.into_iter(), true);
            store.children(copy, |child, bound| {
                all_match = all_match
                    && originals.next().is_some_and(|original| {
                        matches_source(store, child, original, binders + bound as usize)
                    });
            });
            all_match
        }
        _ => false,
    }
}
