//! Rewriting the subterms of a term: abstraction, and substitution for locals. No traversal visits
//! a shared subterm once for each path to it.

use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::FxHashMap;

use super::Result;
use super::checker::Checker;
use crate::syntax::{Replay, ReplayId, Term, TermId};

/// The first nodes that are rebuilt are not memoised. Most traversals rebuild no more than this
/// many, and are faster without a table.
const MEMO_THRESHOLD: usize = 24;

/// The memo table of one traversal. It is not valid for any other.
#[derive(Default)]
struct Memo {
    /// `(t, n) ↦` the image of `t` under `n` binders.
    images: FxHashMap<(TermId, u32), TermId>,
    rebuilt_count: usize,
    dependency: DepthDependency,
}

/// Whether an image depends on the binder depth. One that does not is stored once, with `ANY_DEPTH`
/// for `n`.
#[derive(Clone, Copy, Default, PartialEq)]
enum DepthDependency {
    #[default]
    Always,
    /// An unchanged term is unchanged at any depth.
    /// Regression test: `caches-subst-bound-at-two-depths`.
    IfChanged,
    Never,
}

const ANY_DEPTH: u32 = u32::MAX;

impl Memo {
    #[inline]
    fn get(&self, term: TermId, depth: u32) -> Option<TermId> {
        let lookup = |depth| self.images.get(&(term, depth)).copied();
        lookup(depth)
            .or_else(|| (self.dependency != DepthDependency::Always).then(|| lookup(ANY_DEPTH))?)
    }

    fn insert(&mut self, term: TermId, depth: u32, image: TermId) {
        let is_depth_independent = match self.dependency {
            DepthDependency::Always => false,
            DepthDependency::IfChanged => image == term,
            DepthDependency::Never => true,
        };
        self.images.reserve(2 * MEMO_THRESHOLD);
        self.images.insert((term, if is_depth_independent { ANY_DEPTH } else { depth }), image);
    }
}

/// `Break(t)`: the subterm becomes `t`. `Continue(t)`: it becomes `t` with its children rewritten.
pub type VisitResult = Result<ControlFlow<TermId, TermId>>;

/// A substitution of closed terms for locals that were in Γ together. A value may contain the outer
/// locals.
pub type LocalSubstitution = FxHashMap<TermId, TermId>;

impl Checker<'_> {
    /// Rewrites from the outside in. `visit` gets each subterm and the number of binders over it.
    pub fn map_subterms(
        &mut self,
        term: TermId,
        visit: impl FnMut(&mut Self, TermId, u32) -> VisitResult,
    ) -> Result<TermId> {
        self.map_subterms_with(DepthDependency::Always, term, visit)
    }

    fn map_subterms_with(
        &mut self,
        dependency: DepthDependency,
        term: TermId,
        mut visit: impl FnMut(&mut Self, TermId, u32) -> VisitResult,
    ) -> Result<TermId> {
        let mut memo = Memo { dependency, ..Memo::default() };
        let result = self.map_at_depth(term, 0, &mut memo, &mut visit);
        self.budget.entry_count -= memo.images.len();
        result
    }

    #[inline(always)]
    fn map_at_depth(
        &mut self,
        term: TermId,
        depth: u32,
        memo: &mut Memo,
        visit: &mut impl FnMut(&mut Self, TermId, u32) -> VisitResult,
    ) -> Result<TermId> {
        match visit(self, term, depth)? {
            Break(result) => Ok(result),
            Continue(term) => self.map_children(term, depth, memo, visit),
        }
    }

    fn map_children(
        &mut self,
        term: TermId,
        depth: u32,
        memo: &mut Memo,
        visit: &mut impl FnMut(&mut Self, TermId, u32) -> VisitResult,
    ) -> Result<TermId> {
        if let Some(cached) = memo.get(term, depth) {
            return Ok(cached);
        }
        let result = self.run_nested(|this| {
            this.map_node(term, |this, child, n| this.map_at_depth(child, depth + n, memo, visit))
        })?;
        memo.rebuilt_count += 1;
        if memo.rebuilt_count > MEMO_THRESHOLD {
            memo.insert(term, depth, result);
            self.budget.entry_count += 1;
        }
        Ok(result)
    }

    /// The term constructor of `term` over other children. `replace` gets each child with the
    /// number of binders that `term` puts it under.
    #[inline(always)]
    pub fn map_node(
        &mut self,
        term: TermId,
        mut replace: impl FnMut(&mut Self, TermId, u32) -> Result<TermId>,
    ) -> Result<TermId> {
        let node = match self.get_term(term) {
            Term::Replay(id) => self.map_replay(id, |this, child| replace(this, child, 0))?,
            node => node.try_map(
                #[inline(always)]
                |child, binders| replace(self, child, binders),
            )?,
        };
        let image = self.add_term(node);
        Ok(self.inherit_name(term, image))
    }

    #[cold]
    fn map_replay(
        &mut self,
        id: ReplayId,
        mut replace: impl FnMut(&mut Self, TermId) -> Result<TermId>,
    ) -> Result<Term> {
        let mut replay: Replay = self.store.replay(id).clone();
        for child in replay.atoms.iter_mut().chain(&mut replay.proofs) {
            self.spend_step()?;
            self.budget.charge_bytes(size_of::<TermId>());
            *child = replace(self, *child)?;
        }
        Ok(Term::Replay(self.store.add_replay(&replay)))
    }

    /// Abstracts the locals `variables` in `body` and binds them, outermost first. `make_binder` is
    /// `Term::Pi` or `Term::Lam`.
    pub fn abstract_locals(
        &mut self,
        make_binder: fn(TermId, TermId) -> Term,
        variables: &[TermId],
        body: TermId,
    ) -> Result<TermId> {
        let binders = self.mk_binders(make_binder, variables, body)?;
        self.abstract_binders(variables, binders)
    }

    /// `body` under a binder with the type of each of `variables`. No local is abstracted yet.
    pub fn mk_binders(
        &mut self,
        make_binder: fn(TermId, TermId) -> Term,
        variables: &[TermId],
        body: TermId,
    ) -> Result<TermId> {
        self.spend_steps(variables.len())?;
        variables.iter().try_rfold(body, |body, &variable| {
            let binder = self.add_term(make_binder(self.get_local_decl(variable)?.ty, body));
            Ok(self.inherit_name(variable, binder))
        })
    }

    /// Replaces each of the locals `variables` in `term` by the index of its binder, where the
    /// leading binders of `term` are theirs. A local occurs only under its binder.
    pub fn abstract_binders(&mut self, variables: &[TermId], term: TermId) -> Result<TermId> {
        let positions: FxHashMap<TermId, u32> = variables.iter().copied().zip(0..).collect();
        self.map_subterms_with(DepthDependency::IfChanged, term, |this, term, depth| {
            Ok(match this.get_term(term) {
                _ if !this.store.has_local(term) => Break(term),
                Term::Local(_) => match positions.get(&term) {
                    Some(&position) if position < depth => {
                        Break(this.add_term(Term::Var(depth - 1 - position)))
                    }
                    _ => Break(term),
                },
                _ => Continue(term),
            })
        })
    }

    /// `term` with `values` for their locals. A value may mention another's local.
    pub fn replace_locals(&mut self, term: TermId, values: &LocalSubstitution) -> Result<TermId> {
        self.map_subterms_with(DepthDependency::Never, term, |this, mut term, _| {
            while let Some(&value) = values.get(&term) {
                this.spend_step()?;
                term = value;
            }
            Ok(if this.store.has_local(term) { Continue(term) } else { Break(term) })
        })
    }
}
