//! Reports each step of a task to an observer. An observer returns nothing, and reporting adds no
//! term and spends no fuel, so no verdict depends on this file.

use super::Result;
use super::checker::{Checker, Terms};
use crate::kernel::{Problem, Rule, Task};
use crate::syntax::{Kind, NameId, Store, Term, TermId};

/// A reduction is reported with at most this many arguments, which is more than fit on a line.
const MAX_REPORTED_ARGUMENTS: usize = 64;

pub type Observer<'a> = &'a mut dyn FnMut(Event<'_>);

/// The relation between the two sides of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// `t ⇒ A` or `t ⇐ A`
    Typing,
    /// `a ≡ b`
    Conversion,
    /// `a` reduces to `b`.
    Reduction,
}

/// The premises of a step lie between its `Begin` and its `End`.
pub enum Event<'a> {
    /// Starts a step. The last field is the number of open binders.
    Begin(Relation, Option<Rule>, usize),
    /// The current conversion continues by this equation.
    ApplyRule(Rule),
    End(Conclusion<'a>),
}

pub struct Conclusion<'a> {
    /// `None` if the task stops here.
    pub holds: Option<bool>,
    /// Each side is a head followed by its arguments, in the kernel's scratch store. The second
    /// side of a failed typing is empty.
    pub sides: [&'a [TermId]; 2],
    /// The number of open binders.
    pub binder_count: usize,
    /// Copies terms into a clone of the problem's store, as for a `Mismatch`.
    pub copy_terms: &'a dyn Fn(&mut Store, &[TermId]) -> Vec<TermId>,
    /// The name of the variable at a de Bruijn index, if a conversion opened its binder.
    pub get_variable_name: &'a dyn Fn(u32) -> Option<NameId>,
}

/// Runs `task` and reports its steps to `observer`. The events are deterministic.
pub fn observe_task(problem: Problem<'_>, task: Task, observer: Observer<'_>) -> Result<()> {
    let mut checker = Checker::new(problem);
    checker.observer = Some(observer);
    checker.run_task(task)
}

/// `head` and the arguments on `stack`, in order.
pub fn collect_spine(head: TermId, stack: &[TermId]) -> Terms {
    std::iter::once(head).chain(stack.iter().rev().take(MAX_REPORTED_ARGUMENTS).copied()).collect()
}

impl Checker<'_> {
    #[inline]
    pub fn emit_event(&mut self, event: Event<'_>) {
        if let Some(observer) = &mut self.observer {
            observer(event);
        }
    }

    /// Reports that the current conversion continues by `rule`.
    #[inline]
    pub fn emit_rule(&mut self, rule: Rule) -> &mut Self {
        self.emit_event(Event::ApplyRule(rule));
        self
    }

    #[inline]
    pub fn emit_conversion(&mut self, (a, b): (TermId, TermId), holds: Option<bool>) {
        if self.observer.is_some() {
            self.emit_end(holds, [&[a], &[b]]);
        }
    }

    #[cold]
    fn emit_end(&mut self, holds: Option<bool>, sides: [&[TermId]; 2]) {
        let Some(observer) = self.observer.take() else { return };
        let copy_terms = &|to: &mut Store, terms: &[TermId]| {
            let mut copier = self.create_copier(to);
            terms.iter().map(|&term| copier.copy_truncated(term)).collect()
        };
        let get_variable_name =
            &|index| self.get_name(self.context.variables.get_value(index).ok()?);
        observer(Event::End(Conclusion {
            holds,
            sides,
            binder_count: self.context.len(),
            copy_terms,
            get_variable_name,
        }));
        self.observer = Some(observer);
    }

    /// Runs `infer`, which derives a type for `term` by `rule`, and reports it as one step.
    #[inline(always)]
    pub fn observe_typing(
        &mut self,
        rule: Rule,
        term: TermId,
        infer: impl FnOnce(&mut Self) -> Result<TermId>,
    ) -> Result<TermId> {
        self.emit_event(Event::Begin(Relation::Typing, Some(rule), self.context.len()));
        let result = infer(self);
        if self.observer.is_some() {
            let ty = result.as_ref().ok().copied();
            self.emit_end(ty.map(|_| true), [&[term], ty.as_slice()]);
        }
        result
    }

    /// `rule` is `None` for a cached reduction.
    #[inline(always)]
    pub fn emit_reduction(&mut self, rule: Option<Rule>, from: &[TermId], to: &[TermId]) {
        if self.observer.is_some() {
            self.emit_proper_reduction(rule, from, to);
        }
    }

    #[cold]
    fn emit_proper_reduction(&mut self, rule: Option<Rule>, from: &[TermId], to: &[TermId]) {
        if from != to {
            self.emit_event(Event::Begin(Relation::Reduction, rule, self.context.len()));
            self.emit_end(Some(true), [from, to]);
        }
    }

    /// Reports one head reduction step. δ-reduction keeps the arguments, and arithmetic consumes
    /// them.
    #[cold]
    pub fn emit_head_step(&mut self, from: &[TermId], to: &[TermId]) {
        let rule = match (self.get_term(from[0]), self.get_kind(from[0])) {
            (Term::Lam(..), _) => Rule::Beta,
            (Term::Fst(_) | Term::Snd(_), _) => Rule::PairBeta,
            (Term::J { .. }, _) => Rule::JBeta,
            (Term::Proj { .. }, _) | (_, Some(Kind::Recursor(_) | Kind::Quotient(_))) => Rule::Iota,
            (Term::Const(..), _) if to.len() < from.len() => Rule::Arithmetic,
            _ => Rule::Delta,
        };
        self.emit_reduction(Some(rule), from, to);
    }

    /// The name of a binder or a local.
    pub fn get_name(&self, term: TermId) -> Option<NameId> {
        self.context.names.get(&term).copied().or_else(|| self.store.binder_name(term))
    }

    /// Gives `target` the name of `origin`, and returns `target`.
    #[inline(always)]
    pub fn inherit_name(&mut self, origin: TermId, target: TermId) -> TermId {
        if self.observer.is_some() {
            self.copy_name(origin, target);
        }
        target
    }

    #[cold]
    fn copy_name(&mut self, origin: TermId, target: TermId) {
        self.context.names.extend(self.get_name(origin).map(|name| (target, name)));
    }
}
