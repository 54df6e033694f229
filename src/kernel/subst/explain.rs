//! The location and the mismatched terms of a rejection. No verdict depends on this file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::checker::Checker;
use super::error::TypeError;
use super::infer::InferMode;
use super::observer::Event;
use crate::kernel::{Mismatch, Stop, Task};
use crate::syntax::{Level, LevelId, NameId, Store, Term, TermId};

/// At most this many computed nodes of each term are shown, to this depth.
const MAX_SHOWN_NODES: usize = 2000;
const MAX_SHOWN_DEPTH: u32 = 64;

pub trait Locate {
    /// Sets the location of a rejection, unless it has one.
    fn locate_at(self, location: TermId) -> Self;
}

impl<T> Locate for Result<T> {
    #[inline]
    fn locate_at(mut self, location: TermId) -> Self {
        if let Err(Stop::Reject(rejection)) = &mut self {
            rejection.place.get_or_insert(location);
        }
        self
    }
}

impl Checker<'_> {
    /// Maps the location of a rejection in `subject`, which is `source` or its closed form, to the
    /// matching subterm of `source`. In `InferOnly` mode the term is not part of the input.
    #[cold]
    pub fn relocate_rejection(
        &self,
        mut stop: Stop,
        subject: TermId,
        source: TermId,
        mode: InferMode,
    ) -> Stop {
        if let Stop::Reject(rejection) = &mut stop {
            rejection.place = match rejection.place {
                _ if mode == InferMode::InferOnly => None,
                Some(location) if subject == source => Some(location),
                Some(location) => {
                    Some(self.find_source_subterm(location, subject, source).unwrap_or(source))
                }
                None => Some(source),
            };
        }
        stop
    }

    fn find_source_subterm(
        &self,
        location: TermId,
        subject: TermId,
        source: TermId,
    ) -> Option<TermId> {
        let list_children = |term| {
            let mut children = Vec::new();
            self.store.children(self.get_term(term), |child, _| children.push(child));
            children.into_iter().rev()
        };
        let (mut pending, mut seen) = (vec![(subject, source)], FxHashSet::default());
        while let Some((copy, original)) = pending.pop() {
            if copy == location {
                return Some(original);
            }
            if copy > location && seen.insert(copy) {
                pending.extend(list_children(copy).zip(list_children(original)));
            }
        }
        None
    }

    /// Removes a location that is a scratch term, and so is not in the problem's store.
    pub fn drop_scratch_location(&self, mut stop: Stop) -> Stop {
        if let Stop::Reject(rejection) = &mut stop {
            rejection.place.take_if(|location| location.index() >= self.problem.store.term_count());
        }
        stop
    }

    #[cold]
    pub fn build_mismatch(&self, found: TermId, expected: TermId, error: TypeError) -> Stop {
        let mut stop = Stop::from(error);
        if self.problem.explain
            && let Stop::Reject(rejection) = &mut stop
        {
            let mut store = self.problem.store.clone();
            let mut copier = self.create_copier(&mut store);
            let (expected, found) = (copier.copy_truncated(expected), copier.copy_truncated(found));
            rejection.mismatch = Some(Mismatch { store, expected, found });
        }
        stop
    }

    /// Substitution keeps binder names only under an observer, so that acceptance does not pay for
    /// them. If the mismatch of `stop` has a computed binder, `task` runs again under an observer.
    #[cold]
    pub fn recover_binder_names(&self, task: Task, stop: Stop) -> Stop {
        let Stop::Reject(rejection) = &stop else { return stop };
        let Some(Mismatch { store, .. }) = &rejection.mismatch else { return stop };
        let computed_count = store.term_count() - self.problem.store.term_count();
        let is_binder = |term| {
            use Term::*;
            matches!(store.term(term), Pi(..) | Lam(..) | Sigma(..) | Refine(..) | Let { .. })
        };
        if self.observer.is_some() || !store.terms().rev().take(computed_count).any(is_binder) {
            return stop;
        }
        let mut ignore_event = |_: Event<'_>| {};
        let mut checker = Checker::new(self.problem);
        checker.rejected.clone_from(&self.rejected);
        checker.observer = Some(&mut ignore_event);
        match checker.run_task(task) {
            Err(Stop::Reject(named))
                if (&named.reason, named.place) == (&rejection.reason, rejection.place) =>
            {
                Stop::Reject(named)
            }
            _ => stop,
        }
    }

    /// `target` is a clone of the problem's store.
    pub fn create_copier<'s>(&'s self, target: &'s mut Store) -> Copier<'s> {
        let (shared_count, binder_indices) =
            (self.problem.store.term_count(), self.context.variables.iter().zip(0..).collect());
        let names = &self.context.names;
        Copier {
            scratch: &self.store,
            names,
            target,
            shared_count,
            binder_indices,
            remaining_nodes: 0,
        }
    }
}

/// Copies a term out of the scratch store, truncated to a bounded size.
pub struct Copier<'a> {
    scratch: &'a Store,
    names: &'a FxHashMap<TermId, NameId>,
    target: &'a mut Store,
    /// The number of terms that the two stores have in common.
    shared_count: usize,
    binder_indices: FxHashMap<TermId, u32>,
    remaining_nodes: usize,
}

impl Copier<'_> {
    pub fn copy_truncated(&mut self, term: TermId) -> TermId {
        self.remaining_nodes = MAX_SHOWN_NODES;
        self.copy_term(term, 0)
    }

    fn reserve_node(&mut self, depth: u32) -> bool {
        self.remaining_nodes = self.remaining_nodes.saturating_sub(1);
        self.remaining_nodes > 0 && depth < MAX_SHOWN_DEPTH
    }

    fn copy_term(&mut self, term: TermId, depth: u32) -> TermId {
        if term.index() < self.shared_count && !self.scratch.has_local(term) {
            return term;
        }
        let node = self.reserve_node(depth).then(|| self.copy_node(term, depth)).flatten();
        match (node, self.names.get(&term)) {
            (Some(node), Some(&name)) => self.target.add_named(node, name),
            _ => self.target.add(node.unwrap_or(Term::ELIDED)),
        }
    }

    fn copy_node(&mut self, term: TermId, depth: u32) -> Option<Term> {
        let scratch = self.scratch;
        Some(match scratch.term(term) {
            Term::Local(_) => Term::Local(*self.binder_indices.get(&term)?),
            Term::Sort(level) => Term::Sort(self.copy_level(level, 0)?),
            Term::Const(name, levels) => {
                let levels = scratch.levels(levels).iter().map(|&level| self.copy_level(level, 0));
                let levels = levels.collect::<Option<Vec<_>>>()?;
                Term::Const(name, self.target.add_levels(&levels))
            }
            Term::Nat(number) => Term::Nat(self.target.add_nat(scratch.nat(number))),
            Term::Replay(_) => return None,
            node => node.map(|child, _| self.copy_term(child, depth + 1)),
        })
    }

    fn copy_level(&mut self, level: LevelId, depth: u32) -> Option<LevelId> {
        let scratch = self.scratch;
        let mut copy_child =
            |l| self.reserve_node(depth).then(|| self.copy_level(l, depth + 1)).flatten();
        let node = match scratch.level(level) {
            Level::Succ(l) => Level::Succ(copy_child(l)?),
            Level::Max(k, l) => Level::Max(copy_child(k)?, copy_child(l)?),
            Level::IMax(k, l) => Level::IMax(copy_child(k)?, copy_child(l)?),
            leaf => leaf,
        };
        Some(self.target.add_level(node))
    }
}
