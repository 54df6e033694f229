//! The state in which a certificate is built.
//!
//! A variable is a `Local` until its binder is built. Hereditary substitution keeps terms in
//! β-normal form, so a type's head constructor is known without reduction. The builder infers the
//! types of the terms that it generates, but never compares or rejects them.

use smallvec::SmallVec;

use super::rng::RecordingRng;
use super::transform::{lift_term, make_universe, map_children};
use crate::syntax::{Constant, LevelId, NameId, Store, Term, TermId, Theory};

/// `Term::Pi`, `Term::Lam`, `Term::Sigma` or `Term::Refine`.
pub type Binder = fn(TermId, TermId) -> Term;

pub type Locals = SmallVec<TermId, 8>;

pub struct Builder {
    pub store: Store,
    pub rng: RecordingRng,
    /// Whether the full layer may be used.
    pub is_full: bool,
    /// Whether to avoid the term constructors that Lean lacks: Σ, `Id`, `Refine` and theirs.
    pub is_lean: bool,
    /// The edition of the case. It must not change once a block is declared.
    pub theory: Theory,
    /// Whether level variables may be used.
    pub is_polymorphic: bool,
    /// Whether the case may need an equation for `imax` that Lean misses before `lean-4.38`.
    pub needs_imax_equation: bool,
    /// How often [`Self::expand_term`] inserts redexes, from 0 (never) to 2.
    pub expansion_rate: u32,
    pub level_names: [NameId; 2],
    /// Level names that a prefix or case-insensitive comparison confuses.
    pub similar_names: [NameId; 6],
    /// `U 0` to `U 3`, which stay valid when the store is reset.
    universes: [TermId; 4],
    /// The type of each local.
    local_types: Vec<TermId>,
    /// The locals to bind around the whole term, each with its type annotation.
    pub hypotheses: Vec<(TermId, TermId)>,
    /// The hypotheses whose types are normal, and which later terms may therefore use.
    pub normal_hypotheses: Vec<TermId>,
    /// The locals whose binders are open, outermost first.
    pub scope: Vec<TermId>,
    pub declarations: Vec<Vec<Constant>>,
    /// The prelude names that must not be declared again.
    pub reserved_names: Vec<&'static str>,
}

impl Default for Builder {
    fn default() -> Builder {
        let mut store = Store::default();
        let level_names = ["u", "v"].map(|name| store.add_path(name));
        let similar_names = ["u", "U", "u1", "u2", "u10", "v1"].map(|name| store.add_path(name));
        let universes = [0, 1, 2, 3].map(|n| make_universe(&mut store, n));
        store.freeze();
        Builder {
            store,
            rng: RecordingRng::default(),
            is_full: false,
            is_lean: false,
            theory: Theory::default(),
            is_polymorphic: false,
            needs_imax_equation: false,
            expansion_rate: 0,
            level_names,
            similar_names,
            universes,
            local_types: Vec::new(),
            hypotheses: Vec::new(),
            normal_hypotheses: Vec::new(),
            scope: Vec::new(),
            declarations: Vec::new(),
            reserved_names: Vec::new(),
        }
    }
}

impl Builder {
    /// Clears the state of the last case, and draws the parameters of the next.
    pub fn begin_case(&mut self, is_full: bool) {
        self.store.reset();
        self.local_types.clear();
        self.hypotheses.clear();
        self.normal_hypotheses.clear();
        self.scope.clear();
        self.declarations.clear();
        self.reserved_names.clear();
        self.is_full = is_full;
        self.is_lean = false;
        self.needs_imax_equation = false;
        self.theory = Theory::default();
        self.is_polymorphic = self.rng.draw_one_in(if is_full { 2 } else { 4 });
        self.expansion_rate = self.rng.choose(&[0, 0, 1, 2]);
    }

    #[inline]
    pub fn add_term(&mut self, term: Term) -> TermId {
        self.store.add(term)
    }

    #[inline]
    pub fn get_term(&self, id: TermId) -> Term {
        self.store.term(id)
    }

    pub fn get_universe(&self, n: usize) -> TermId {
        self.universes[n]
    }

    /// The level of `U n`, if `n` is at most 3.
    pub fn get_small_level(&self, n: u64) -> Option<LevelId> {
        match self.get_term(*self.universes.get(usize::try_from(n).ok()?)?) {
            Term::Sort(level) => Some(level),
            _ => None,
        }
    }

    /// The head of an application, and its arguments.
    pub fn split_app(&self, mut id: TermId) -> (TermId, Locals) {
        let mut arguments = Locals::new();
        while let Term::App(head, argument) = self.get_term(id) {
            arguments.push(argument);
            id = head;
        }
        arguments.reverse();
        (id, arguments)
    }

    /// A new local of type `ty`. Locals are ordered by creation, so each follows those in its type.
    pub fn make_local(&mut self, ty: TermId) -> TermId {
        self.local_types.push(ty);
        self.add_term(Term::Local(self.local_types.len() as u32 - 1))
    }

    /// Runs `body` with a new local in scope.
    pub fn with_local<T>(&mut self, ty: TermId, body: impl FnOnce(&mut Self, TermId) -> T) -> T {
        let local = self.make_local(ty);
        self.scope.push(local);
        let result = body(self, local);
        self.scope.pop();
        result
    }

    /// `binder ty. body`, where `body` runs with the bound variable in scope.
    pub fn make_binder(
        &mut self,
        binder: Binder,
        ty: TermId,
        body: impl FnOnce(&mut Self, TermId) -> TermId,
    ) -> TermId {
        self.with_local(ty, |this, local| {
            let body = body(this, local);
            this.bind_locals(binder, &[local], body)
        })
    }

    /// Binds `locals` around `body`, outermost first.
    pub fn bind_locals(&mut self, binder: Binder, locals: &[TermId], body: TermId) -> TermId {
        let typed: SmallVec<_, 8> = locals.iter().map(|&x| (x, self.get_local_type(x))).collect();
        self.bind_annotated(binder, &typed, body)
    }

    /// Binds `locals` around `body`, each with the annotation that it is paired with.
    pub fn bind_annotated(
        &mut self,
        binder: Binder,
        locals: &[(TermId, TermId)],
        body: TermId,
    ) -> TermId {
        let Some(oldest) = locals.iter().map(|&(local, _)| local).min() else { return body };
        let mut term = abstract_locals(&mut self.store, body, locals, oldest, 0);
        for (count, &(_, ty)) in locals.iter().enumerate().rev() {
            let ty = abstract_locals(&mut self.store, ty, &locals[..count], oldest, 0);
            term = self.add_term(binder(ty, term));
        }
        term
    }

    /// Binds `locals` by λs around `term`, and by Πs around its type `ty`.
    pub fn bind_typed(&mut self, locals: &[TermId], term: TermId, ty: TermId) -> (TermId, TermId) {
        (self.bind_locals(Term::Lam, locals, term), self.bind_locals(Term::Pi, locals, ty))
    }

    pub fn bind_hypotheses(&mut self, binder: Binder, body: TermId) -> TermId {
        self.bind_annotated(binder, &self.hypotheses.clone(), body)
    }

    /// Replaces `local` in `term` by de Bruijn index 0.
    pub fn abstract_local(&mut self, term: TermId, local: TermId) -> TermId {
        abstract_locals(&mut self.store, term, &[(local, local)], local, 0)
    }

    /// The normal form of a binder's body with `value` for its variable.
    pub fn instantiate_body(&mut self, body: TermId, value: TermId) -> TermId {
        self.instantiate_at_depth(body, value, 0)
    }

    fn instantiate_at_depth(&mut self, id: TermId, value: TermId, depth: u32) -> TermId {
        match self.get_term(id) {
            _ if self.store.loose_range(id) <= depth => id,
            Term::Var(index) if index == depth => lift_term(&mut self.store, value, depth, 0),
            Term::Var(index) => self.make_var(index - 1),
            term => {
                let term = term.map(|child, n| self.instantiate_at_depth(child, value, depth + n));
                self.reduce_node(term)
            }
        }
    }

    /// The normal form of a node whose children are normal.
    pub fn reduce_node(&mut self, term: Term) -> TermId {
        match term {
            Term::App(f, a) if let Term::Lam(_, body) = self.get_term(f) => {
                self.instantiate_body(body, a)
            }
            Term::Fst(p) if let Term::Pair(a, _) = self.get_term(p) => a,
            Term::Snd(p) if let Term::Pair(_, b) = self.get_term(p) => b,
            Term::J { base, scrutinee, .. } if let Term::Refl(_) = self.get_term(scrutinee) => base,
            _ => self.add_term(term),
        }
    }

    /// The type that `local` was created with.
    pub fn get_local_type(&self, local: TermId) -> TermId {
        let Term::Local(index) = self.get_term(local) else { unreachable!("`local` is a `Local`") };
        self.local_types[index as usize]
    }

    /// The domain and codomain of a Π, Σ or `Refine`.
    pub fn split_binder(&self, ty: TermId) -> (TermId, TermId) {
        match self.get_term(ty) {
            Term::Pi(a, b) | Term::Sigma(a, b) | Term::Refine(a, b) => (a, b),
            _ => unreachable!("`ty` is a Π, Σ or `Refine`"),
        }
    }

    /// Instantiates the codomain of the Π or Σ type `ty` with each of `values` in turn.
    pub fn apply_type(&mut self, ty: TermId, values: &[TermId]) -> TermId {
        values.iter().fold(ty, |ty, &value| {
            let ty = self.reduce_head(ty);
            self.instantiate_body(self.split_binder(ty).1, value)
        })
    }

    /// The type of a normal term that is not a pair.
    pub fn infer_type(&mut self, id: TermId) -> TermId {
        match self.get_term(id) {
            Term::Local(_) => self.get_local_type(id),
            Term::Sort(_) | Term::Pi(..) | Term::Sigma(..) | Term::Refine(..) | Term::Id { .. } => {
                let level = self.infer_level(id);
                self.make_sort(level)
            }
            Term::Lam(a, body) => self.make_binder(Term::Pi, a, |this, x| {
                let body = this.instantiate_body(body, x);
                this.infer_type(body)
            }),
            Term::App(f, a) => {
                let ty = self.infer_type(f);
                self.apply_type(ty, &[a])
            }
            Term::Fst(p) => {
                let ty = self.infer_type(p);
                self.split_binder(ty).0
            }
            Term::Snd(p) => {
                let (ty, first) = (self.infer_type(p), self.add_term(Term::Fst(p)));
                self.apply_type(ty, &[first])
            }
            Term::J { motive, scrutinee, .. } => {
                let (_, rhs) = self.get_endpoints(scrutinee);
                self.reduce_node(Term::App(motive, rhs))
            }
            term => self.infer_declared_type(term),
        }
    }

    /// The endpoints of a path.
    pub fn get_endpoints(&mut self, path: TermId) -> (TermId, TermId) {
        let ty = self.infer_type(path);
        let Term::Id { lhs, rhs, .. } = self.get_term(ty) else {
            unreachable!("`path` has an `Id` type")
        };
        (lhs, rhs)
    }

    /// The level of the sort of a normal type.
    pub fn infer_level(&mut self, ty: TermId) -> LevelId {
        match self.get_term(ty) {
            Term::Sort(level) => self.make_succ(level),
            term @ (Term::Pi(a, b) | Term::Sigma(a, b) | Term::Refine(a, b)) => {
                let local = if self.store.loose_range(b) == 0 { a } else { self.make_local(a) };
                let b = self.instantiate_body(b, local);
                let (a, b) = (self.infer_level(a), self.infer_level(b));
                self.make_binder_level(term, a, b)
            }
            Term::Id { ty, .. } => {
                let level = self.infer_level(ty);
                self.make_positive(level)
            }
            _ => {
                let sort = self.infer_type(ty);
                let sort = self.reduce_head(sort);
                let Term::Sort(level) = self.get_term(sort) else { unreachable!("`ty` is a type") };
                level
            }
        }
    }

    /// The level of a Π, Σ or `Refine` whose domain is at level `a` and whose body is at `b`.
    pub fn make_binder_level(&mut self, constructor: Term, a: LevelId, b: LevelId) -> LevelId {
        if let Term::Pi(..) = constructor {
            return self.make_imax(a, b);
        }
        let level = self.make_max(a, b);
        self.make_positive(level)
    }

    /// The sorted locals that `terms` transitively depend on, except those created before `first`.
    pub fn collect_locals(&self, terms: &[TermId], first: Option<TermId>) -> Locals {
        let mut found = Locals::new();
        terms.iter().for_each(|&term| self.collect_locals_into(term, first, &mut found));
        found.sort_unstable();
        found
    }

    fn collect_locals_into(&self, id: TermId, first: Option<TermId>, found: &mut Locals) {
        match self.get_term(id) {
            _ if Some(id) < first || !self.store.has_local(id) => {}
            Term::Local(_) if found.contains(&id) => {}
            Term::Local(_) => {
                found.push(id);
                self.collect_locals_into(self.get_local_type(id), first, found);
            }
            term => {
                self.store.children(term, |child, _| self.collect_locals_into(child, first, found))
            }
        }
    }
}

fn abstract_locals(
    store: &mut Store,
    id: TermId,
    locals: &[(TermId, TermId)],
    oldest: TermId,
    depth: u32,
) -> TermId {
    // Children precede parents in the store, so a term before `oldest` contains none of `locals`.
    if id < oldest || !store.has_local(id) {
        return id;
    }
    match store.term(id) {
        Term::Local(_) => match locals.iter().rev().position(|&(local, _)| local == id) {
            Some(index) => store.add(Term::Var(depth + index as u32)),
            None => id,
        },
        term => map_children(store, term, |store, child, n| {
            abstract_locals(store, child, locals, oldest, depth + n)
        }),
    }
}
