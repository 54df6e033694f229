//! `t ⇒ A` and `t ⇐ A`: dispatch to the rules, and caching.

use std::collections::hash_map::Entry;

use super::Result;
use super::checker::Checker;
use super::error::{Subject, TypeError};
use super::explain::Locate;
use super::sequence_literal::SequenceKind;
use crate::kernel::{Rule, Stop};
use crate::syntax::{LevelId, Term, TermId};

/// Under at most this many binders an application is closed on its first visit, since its closed
/// form is often cached. Doing so under any number would copy a subterm once for each enclosing
/// binder.
const MAX_EAGER_BINDERS: usize = 32;

/// Whether a rule's premises are checked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InferMode {
    /// The term is known to be well typed, so only its type is computed.
    InferOnly,
    Check,
}

impl Checker<'_> {
    /// The type of a term that is known to be well typed.
    pub fn infer_type(&mut self, term: TermId) -> Result<TermId> {
        self.infer_type_core(term, InferMode::InferOnly)
    }

    /// The type of a term that conversion has produced. A reduct of a well-typed term may have
    /// none, because the test for conversion is not transitive. That fails no premise by itself.
    #[inline]
    pub fn try_infer_type(&mut self, term: TermId) -> Result<Option<TermId>> {
        match self.infer_type(term) {
            Err(Stop::Reject(_)) => Ok(None),
            result => result.map(Some),
        }
    }

    /// `term ⇒ A`
    pub fn infer_type_core(&mut self, term: TermId, mode: InferMode) -> Result<TermId> {
        if self.observer.is_some() && mode == InferMode::Check {
            return self.infer_observed(term);
        }
        self.infer_cached(term, mode)
    }

    #[cold]
    fn infer_observed(&mut self, term: TermId) -> Result<TermId> {
        let rule = Rule::of(self.get_term(term));
        self.observe_typing(rule, term, |this| this.infer_cached(term, InferMode::Check))
    }

    #[inline(always)]
    fn infer_cached(&mut self, term: TermId, mode: InferMode) -> Result<TermId> {
        match self.get_term(term) {
            Term::Var(index) => return self.infer_variable(index).locate_at(term),
            Term::Local(number) => return self.infer_local(number).locate_at(term),
            _ => {}
        }
        let key = self.find_cache_key(term)?;
        if let Some(key) = key
            && let Some(&(ty, cached_mode)) = self.cache.inferred_types.get(&key)
            && cached_mode >= mode
        {
            return Ok(ty);
        }
        self.infer_uncached(term, key, mode)
    }

    #[inline(never)]
    fn infer_uncached(
        &mut self,
        term: TermId,
        key: Option<TermId>,
        mode: InferMode,
    ) -> Result<TermId> {
        let subject = key.unwrap_or(term);
        let ty = self.run_nested(move |this| this.infer_by_rule(subject, mode));
        let ty = ty.map_err(|stop| self.relocate_rejection(stop, subject, term, mode))?;
        if let Some(key) = key {
            self.cache.inferred_types.insert(key, (ty, mode));
        }
        Ok(ty)
    }

    /// `term` or its closed form, which has the same judgements; `None` if an index is unbound. An
    /// open term is its own key in one context only, and is closed in any other. So it is not
    /// checked once for each path to it.
    #[inline(always)]
    pub fn find_cache_key(&mut self, term: TermId) -> Result<Option<TermId>> {
        if self.is_closed(term) { Ok(Some(term)) } else { self.find_open_cache_key(term) }
    }

    fn find_open_cache_key(&mut self, term: TermId) -> Result<Option<TermId>> {
        if self.store.loose_range(term) as usize > self.context.len() {
            return Ok(None);
        }
        if self.context.len() > MAX_EAGER_BINDERS || !matches!(self.get_term(term), Term::App(..)) {
            let context = self.identify_context()?;
            if *self.cache.first_contexts.entry(term).or_insert(context) == context {
                return Ok(Some(term));
            }
        }
        self.close_term(term).map(Some)
    }

    /// Whether the open `term` was not visited before. It then counts as visited.
    pub fn record_first_visit(&mut self, term: TermId) -> Result<bool> {
        let context = self.identify_context()?;
        let Entry::Vacant(entry) = self.cache.first_contexts.entry(term) else { return Ok(false) };
        entry.insert(context);
        Ok(true)
    }

    fn infer_by_rule(&mut self, term: TermId, mode: InferMode) -> Result<TermId> {
        match self.get_term(term) {
            Term::Var(index) => self.infer_variable(index),
            Term::Local(number) => self.infer_local(number),
            Term::Sort(level) => self.infer_sort(level, mode),
            Term::Pi(a, b) => self.infer_pi(a, b, mode),
            Term::Lam(..) => self.infer_lambda(term, mode),
            Term::App(..) => self.infer_app(term, mode),
            Term::Sigma(a, b) => self.infer_sigma(a, b, mode),
            Term::Pair(a, b) => self.infer_pair(a, b, mode),
            Term::Fst(p) => self.infer_fst(p, mode),
            Term::Snd(p) => self.infer_snd(p, mode),
            Term::Id { ty, lhs, rhs } => self.infer_path(ty, lhs, rhs, mode),
            Term::Refl(a) => self.infer_refl(a, mode),
            Term::J { motive, base, scrutinee } => self.infer_j(motive, base, scrutinee, mode),
            Term::Refine(a, p) => self.infer_refine(a, p, mode),
            Term::Let { .. } => self.infer_chain(term, mode),
            Term::Const(name, _) => self.infer_constant(term, name),
            Term::Proj { structure, field, value } => {
                self.infer_projection(structure, field, value, mode)
            }
            Term::Nat(_) => self.infer_nat_literal(),
            Term::Bytes(_) => Ok(self.expect_sequence_constants(SequenceKind::Bytes)?.ty),
            Term::Str(_) => Ok(self.expect_sequence_constants(SequenceKind::String)?.ty),
            Term::Replay(replay) => self.infer_replay(replay, mode),
        }
    }

    /// `term ⇐ expected`. `subject` is the role of `term` in the calling rule.
    #[inline(always)]
    pub fn check_term(&mut self, term: TermId, expected: TermId, subject: Subject) -> Result<()> {
        match self.get_term(term) {
            Term::Lam(..) | Term::Pair(..) | Term::Refl(_) => {
                self.check_cached(term, expected, subject)
            }
            _ => self.check_by_conversion(term, expected, subject),
        }
    }

    fn check_cached(&mut self, term: TermId, expected: TermId, subject: Subject) -> Result<()> {
        let key = self.find_cache_key(term)?;
        if key.is_some_and(|key| self.cache.checked.contains(&(key, expected))) {
            return Ok(());
        }
        let checked = key.unwrap_or(term);
        let result = self.run_nested(|this| this.check_by_rule(checked, expected, subject));
        result.map_err(|stop| self.relocate_rejection(stop, checked, term, InferMode::Check))?;
        if let Some(key) = key {
            self.cache.checked.insert((key, expected));
        }
        Ok(())
    }

    fn check_by_rule(&mut self, term: TermId, expected: TermId, subject: Subject) -> Result<()> {
        let normal_form = self.whnf(expected)?;
        match (self.get_term(term), self.get_term(normal_form)) {
            (Term::Lam(..), Term::Pi(..)) => {
                self.check_with_rule(Rule::PiIntro, term, expected, |this| {
                    this.check_lambda(term, normal_form)
                })
            }
            (Term::Pair(..), Term::Sigma(..)) => {
                self.check_with_rule(Rule::Pair, term, expected, |this| {
                    this.check_pair(term, normal_form)
                })
            }
            (Term::Pair(a, h), Term::Refine(ty, p)) => {
                self.check_with_rule(Rule::Refine, term, expected, |this| {
                    this.check_refinement(a, h, ty, p)
                })
            }
            (Term::Refl(a), Term::Id { ty, lhs, rhs }) => {
                self.check_with_rule(Rule::Refl, term, expected, |this| {
                    this.check_refl(a, ty, lhs, rhs)
                })
            }
            _ => self.check_by_conversion(term, expected, subject),
        }
    }

    /// `term ⇐ ty` by `rule`, if `check_premises` succeeds.
    #[inline]
    fn check_with_rule(
        &mut self,
        rule: Rule,
        term: TermId,
        ty: TermId,
        check_premises: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.observe_typing(
            rule,
            term,
            #[inline(always)]
            |this| check_premises(this).map(|()| ty),
        )
        .map(drop)
    }

    /// K-NormalForm: from `t ⇒ A` and `A ≡ T`, conclude `t ⇐ T`.
    #[inline]
    pub fn check_by_conversion(
        &mut self,
        term: TermId,
        expected: TermId,
        subject: Subject,
    ) -> Result<()> {
        self.check_with_rule(
            Rule::NormalForm,
            term,
            expected,
            #[inline(always)]
            move |this| {
                let found = this.infer_type_core(term, InferMode::Check)?;
                this.ensure_def_eq(found, expected, || TypeError::TypeMismatch(subject))
                    .locate_at(term)
            },
        )
    }

    #[inline]
    pub fn ensure_def_eq(
        &mut self,
        found: TermId,
        expected: TermId,
        build_error: impl FnOnce() -> TypeError,
    ) -> Result<()> {
        if self.is_def_eq(found, expected)? {
            return Ok(());
        }
        Err(self.build_mismatch(found, expected, build_error()))
    }

    /// `term ⇒↠ A`
    pub fn infer_whnf(&mut self, term: TermId, mode: InferMode) -> Result<Term> {
        let ty = self.infer_type_core(term, mode)?;
        let normal_form = self.whnf(ty)?;
        Ok(self.get_term(normal_form))
    }

    /// `ty ⇒↠ Sort l`. `subject` is the role of `ty` in the calling rule.
    pub fn infer_sort_level(
        &mut self,
        ty: TermId,
        mode: InferMode,
        subject: Subject,
    ) -> Result<LevelId> {
        match self.infer_whnf(ty, mode)? {
            Term::Sort(level) => Ok(level),
            _ => Err(TypeError::NotAType(subject).into()).locate_at(ty),
        }
    }

    /// `Γ, domain ⊢ body ⇒↠ Sort l`. `subject` is the role of `body` in the calling rule.
    pub fn infer_sort_level_under(
        &mut self,
        domain: TermId,
        body: TermId,
        mode: InferMode,
        subject: Subject,
    ) -> Result<LevelId> {
        let domain = self.close_term(domain)?;
        self.with_scope(|this| {
            this.push_local(domain)?;
            this.infer_sort_level(body, mode, subject)
        })
    }
}
