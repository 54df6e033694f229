//! Recording a bounded number of kernel A's steps: the path to a failure first, then the earliest.
//!
//! Steps are numbered as they begin. Which of them lead to a failure is known only at the end, so
//! a task that fails late is run again to copy those.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::subst::{self, Conclusion, Event, Relation};
use crate::kernel::{Problem, Rule, Stop, Task};
use crate::syntax::{NameId, Store, Term, TermId};

/// For each step on the failure path, this many of the last premises are recorded with priority.
const MAX_RECENT_PREMISES: usize = 8;

/// The derivation of kernel A's result. The terms are for display only, as in a `Mismatch`.
pub struct Derivation {
    /// A clone of the problem's store, with the terms of the steps added.
    pub store: Store,
    /// Each step before its premises. A cached step has no premises.
    pub steps: Vec<Step>,
    pub omitted_step_count: usize,
    /// The index in `steps` of the innermost step on the failure path.
    pub innermost_failure_index: Option<usize>,
    pub result: Result<(), Stop>,
}

/// A run of λs, of arguments, or of `let`s and redexes is a single step.
pub struct Step {
    /// The number of steps that this one is a premise of.
    pub depth: usize,
    pub relation: Relation,
    /// `None` for a structural conversion, and for a cached step.
    pub rule: Option<Rule>,
    /// As written, or with `Term::Local(n)` for the variable of the `n`th open binder.
    pub left: TermId,
    /// `None` for a typing that failed.
    pub right: Option<TermId>,
    /// `None` if the task stopped here.
    pub holds: Option<bool>,
    /// Whether it is a conversion whose result was cached.
    pub is_cached: bool,
    /// Whether it is on the failure path. A speculative conversion may fail without being on it.
    pub is_on_failure_path: bool,
    /// The number of open binders, excluding `variables`.
    pub binders: usize,
    /// The binders that the conversions around it opened, outermost first.
    pub variables: Vec<Option<NameId>>,
}

/// Which steps to record.
#[derive(Clone, Copy)]
pub struct TraceOptions {
    pub max_steps: usize,
    /// Conversions and reductions, in addition to typings.
    pub includes_equations: bool,
}

impl Derivation {
    pub fn record(problem: Problem<'_>, task: Task, options: TraceOptions) -> Derivation {
        let max_steps = options.max_steps;
        let (mut recorder, result) =
            Recorder::run_task(problem, task, options, &|step_id| step_id < max_steps);
        let failure_path =
            if result.is_err() { recorder.compute_failure_path() } else { Vec::new() };
        let sibling_premises =
            failure_path.iter().flat_map(|step| recorder.failures[step].premises.iter().rev());
        // The typings name the variables, so up to half of `max_steps` is reserved for them.
        let typings = failure_path
            .iter()
            .filter(|step| recorder.failures[step].is_typing)
            .take(max_steps / 2);
        let mut selected = FxHashSet::default();
        for step_id in typings
            .chain(&failure_path)
            .chain(sibling_premises)
            .copied()
            .chain(0..recorder.step_count)
        {
            if selected.len() == max_steps {
                break;
            }
            selected.insert(step_id);
        }
        if selected.iter().any(|&step_id| step_id >= max_steps) {
            recorder =
                Recorder::run_task(problem, task, options, &|step_id| selected.contains(&step_id))
                    .0;
        }
        let Recorder { store, mut kept_steps, step_count, .. } = recorder;
        kept_steps.sort_by_key(|&(step_id, _)| step_id);
        let innermost_failure_index =
            kept_steps.iter().position(|(step_id, _)| Some(step_id) == failure_path.first());
        let failure_path: FxHashSet<_> = failure_path.into_iter().collect();
        let mark_step =
            |(step_id, step)| Step { is_on_failure_path: failure_path.contains(&step_id), ..step };
        let steps: Vec<_> = kept_steps.into_iter().map(mark_step).collect();
        Derivation {
            store,
            omitted_step_count: step_count - steps.len(),
            steps,
            innermost_failure_index,
            result,
        }
    }
}

/// A step that has begun and not ended.
struct OpenStep {
    step_id: usize,
    relation: Relation,
    rule: Option<Rule>,
    /// The binders that were open when the outermost conversion around it began.
    binders: usize,
    failure: Failure,
}

#[derive(Default)]
struct Failure {
    is_typing: bool,
    /// The step that made this one fail.
    cause: Option<usize>,
    premises: VecDeque<usize>,
}

/// Collects the steps of one run of a task.
#[derive(Default)]
struct Recorder {
    store: Store,
    kept_steps: Vec<(usize, Step)>,
    step_count: usize,
    open_steps: Vec<OpenStep>,
    failures: FxHashMap<usize, Failure>,
    /// The step that first computed the result of each conversion.
    first_conversion_steps: FxHashMap<(TermId, TermId, Option<bool>), usize>,
    /// The last outermost step, if it failed.
    last_failed_root: Option<usize>,
}

impl Recorder {
    fn run_task(
        problem: Problem<'_>,
        task: Task,
        options: TraceOptions,
        should_keep: &dyn Fn(usize) -> bool,
    ) -> (Recorder, Result<(), Stop>) {
        let mut recorder = Recorder { store: problem.store.clone(), ..Recorder::default() };
        // For each step that has begun, whether it is recorded.
        let mut recorded_flags = Vec::new();
        let result = subst::observe_task(problem, task, &mut |event| match event {
            Event::Begin(relation, rule, binders) => {
                let is_recorded = options.includes_equations || relation == Relation::Typing;
                recorded_flags.push(is_recorded);
                if is_recorded {
                    recorder.begin_step(relation, rule, binders);
                }
            }
            Event::ApplyRule(rule) => {
                if let Some(step) =
                    recorder.open_steps.last_mut().filter(|_| options.includes_equations)
                {
                    step.rule = Some(rule);
                }
            }
            Event::End(conclusion) => {
                if recorded_flags.pop() == Some(true) {
                    recorder.end_step(&conclusion, should_keep);
                }
            }
        });
        (recorder, result)
    }

    fn begin_step(&mut self, relation: Relation, rule: Option<Rule>, binders: usize) {
        let binders = match self.open_steps.last() {
            Some(parent) if parent.relation != Relation::Typing && relation != Relation::Typing => {
                parent.binders
            }
            _ => binders,
        };
        let failure = Failure { is_typing: relation == Relation::Typing, ..Failure::default() };
        self.open_steps.push(OpenStep {
            step_id: self.step_count,
            relation,
            rule,
            binders,
            failure,
        });
        self.step_count += 1;
    }

    fn end_step(&mut self, conclusion: &Conclusion, should_keep: &dyn Fn(usize) -> bool) {
        let Some(OpenStep { step_id, relation, rule, binders, mut failure }) =
            self.open_steps.pop()
        else {
            return;
        };
        let &Conclusion { holds, sides, copy_terms, get_variable_name, .. } = conclusion;
        let cached_step = match (relation, sides) {
            (Relation::Conversion, [&[a], &[b]]) if holds.is_some() => {
                let first = *self.first_conversion_steps.entry((a, b, holds)).or_insert(step_id);
                (first != step_id && failure.premises.is_empty()).then_some(first)
            }
            _ => None,
        };
        if should_keep(step_id)
            && let [Some(left), right] = sides.map(|side| {
                let terms = copy_terms(&mut self.store, side).into_iter();
                terms.reduce(|function, argument| self.store.add(Term::App(function, argument)))
            })
        {
            let opened_count = conclusion.binder_count.saturating_sub(binders) as u32;
            let step = Step {
                depth: self.open_steps.len(),
                relation,
                rule,
                left,
                right,
                holds,
                is_cached: cached_step.is_some(),
                is_on_failure_path: false,
                binders,
                variables: (0..opened_count).rev().map(get_variable_name).collect(),
            };
            self.kept_steps.push((step_id, step));
        }
        let failed_step = (holds != Some(true)).then_some(step_id);
        if failed_step.is_some() {
            failure.cause = failure.cause.or(cached_step);
            self.failures.insert(step_id, failure);
        }
        self.conclude_premise(step_id, failed_step);
    }

    /// A typing fails by its last premise. A conversion tries several rules, and fails by the last
    /// premise that failed.
    fn conclude_premise(&mut self, step_id: usize, failed_step: Option<usize>) {
        let Some(OpenStep { relation, failure: Failure { cause, premises, .. }, .. }) =
            self.open_steps.last_mut()
        else {
            self.last_failed_root = failed_step;
            return;
        };
        *cause = failed_step.or(cause.filter(|_| *relation == Relation::Conversion));
        if premises.len() == MAX_RECENT_PREMISES {
            premises.pop_front();
        }
        premises.push_back(step_id);
    }

    /// The steps that led to the failure, the innermost first.
    fn compute_failure_path(&self) -> Vec<usize> {
        let get_cause = |step: &usize| self.failures.get(step)?.cause;
        let mut failure_path: Vec<_> =
            std::iter::successors(self.last_failed_root, get_cause).collect();
        failure_path.reverse();
        failure_path
    }
}
