//! The local context Γ: the open binders, and the locals that represent their variables.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Result;
use super::checker::Checker;
use super::error::TypeError;
use super::instantiate::Substitution;
use crate::kernel::{Limit, Stop};
use crate::syntax::{NameId, Term, TermId};

/// The declaration of a local. Both terms are closed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LocalDecl {
    pub ty: TermId,
    pub value: Option<TermId>,
}

/// Locals are reused, so that cache entries made under one binder are valid under the next binder
/// of the same type. A local is still fresh: it is allocated only while it is not in Γ, and no term
/// is used after one of its locals is popped.
/// Regression test: `caches-subst-local-reopened`.
#[derive(Default)]
pub struct Context {
    /// The locals of the open binders, innermost last.
    pub variables: Substitution,
    /// The index in `pools` of each of `variables`.
    open_pools: Vec<usize>,
    /// `Term::LOCAL(n)` has declaration `n`, which never changes.
    locals: Vec<LocalDecl>,
    pools: Vec<Pool>,
    /// The index in `pools` of the locals with exactly this declaration.
    /// Regression tests: `caches-subst-many-binders`, `caches-subst-local-value`.
    pool_indices: FxHashMap<LocalDecl, usize>,
    /// The input names of computed binders and of locals. Recorded only under an observer.
    pub names: FxHashMap<TermId, NameId>,
}

/// The locals of one declaration. The first `open_count` of them are in Γ.
#[derive(Default)]
struct Pool {
    variables: SmallVec<TermId, 4>,
    open_count: usize,
}

impl Context {
    pub fn len(&self) -> usize {
        self.open_pools.len()
    }

    pub fn count_locals(&self) -> usize {
        self.locals.len()
    }

    #[inline]
    pub fn get_local(&self, number: u32) -> Result<LocalDecl> {
        self.locals.get(number as usize).copied().ok_or_else(|| TypeError::UnboundLocal.into())
    }
}

impl Checker<'_> {
    /// Extends Γ with a variable of the closed type `ty`, until the enclosing `with_scope` returns.
    pub fn push_local(&mut self, ty: TermId) -> Result<TermId> {
        self.push_local_decl(LocalDecl { ty, value: None })
    }

    pub fn push_local_decl(&mut self, local: LocalDecl) -> Result<TermId> {
        self.spend_step()?;
        let Context { variables, open_pools, locals, pools, pool_indices, .. } = &mut self.context;
        let pool_index = *pool_indices.entry(local).or_insert_with(|| {
            pools.push(Pool::default());
            pools.len() - 1
        });
        let pool = &mut pools[pool_index];
        if pool.open_count == pool.variables.len() {
            let number = u32::try_from(locals.len()).or(Err(Stop::GaveUp(Limit::Memory)))?;
            locals.push(local);
            pool.variables.push(self.store.add(Term::Local(number)));
        }
        let variable = pool.variables[pool.open_count];
        pool.open_count += 1;
        variables.push(variable);
        open_pools.push(pool_index);
        Ok(variable)
    }

    /// Runs `body`, and then pops the locals that it pushed.
    #[inline]
    pub fn with_scope<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer_len = self.context.len();
        let result = body(self);
        self.truncate_context(outer_len);
        result
    }

    fn truncate_context(&mut self, len: usize) {
        for pool in self.context.open_pools.drain(len..) {
            self.context.pools[pool].open_count -= 1;
        }
        self.context.variables.truncate(len);
    }

    /// The declaration of the local `variable`.
    pub fn get_local_decl(&self, variable: TermId) -> Result<LocalDecl> {
        let Term::Local(number) = self.get_term(variable) else {
            return Err(TypeError::UnboundLocal.into());
        };
        self.context.get_local(number)
    }
}
