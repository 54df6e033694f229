//! The judgements of the core, with the sorts that K-Prop gives them.

use super::Result;
use super::checker::{Checker, Terms};
use super::error::{Subject, TypeError, check_premise};
use super::explain::Locate;
use super::infer::InferMode;
use super::instantiate::Telescope;
use super::let_chain::is_chain_start;
use crate::syntax::{Level, LevelId, Term, TermId};

/// `Sort l` has no type if `l` has no variable and is at least this.
const LEVEL_LIMIT: u128 = 1 << 32;

impl Checker<'_> {
    /// K-Claim: `T` is written `U l`, or else `T ⇒↠ U l`; then `t ⇐ T`.
    pub fn check_claim(&mut self, term: TermId, claimed: TermId) -> Result<()> {
        self.ensure_no_local(claimed)?;
        if !matches!(self.get_term(claimed), Term::Sort(_)) {
            let subject = Subject::ClaimedType;
            self.infer_sort_level(claimed, InferMode::Check, subject)?;
        }
        self.ensure_no_local(term)?;
        let subject = Subject::ClaimedTerm;
        self.check_term(term, claimed, subject)
    }

    /// Locals are internal to the checker, so `input` must contain none.
    pub fn ensure_no_local(&self, input: TermId) -> Result<()> {
        check_premise(!self.store.has_local(input), || TypeError::UnboundLocal).locate_at(input)
    }

    /// K-Var: if entry `i` of Γ has type `A`, then `#i ⇒ A`.
    #[inline]
    pub fn infer_variable(&self, index: u32) -> Result<TermId> {
        Ok(self.get_local_decl(self.context.variables.get_value(index)?)?.ty)
    }

    /// K-Var, for the local that represents an entry of Γ.
    #[inline]
    pub fn infer_local(&self, number: u32) -> Result<TermId> {
        Ok(self.context.get_local(number)?.ty)
    }

    /// K-Universe: `Sort l ⇒ Sort (succ l)`, if `l` has a variable or is below `LEVEL_LIMIT`.
    pub fn infer_sort(&mut self, level: LevelId, mode: InferMode) -> Result<TermId> {
        if mode == InferMode::Check
            && let Some(level) = self.evaluate_level(level)?
        {
            check_premise(level < LEVEL_LIMIT, || TypeError::UniverseOverflow { level })?;
        }
        Ok(self.mk_sort(Level::Succ(level)))
    }

    /// K-Pi-Form: from `A ⇒↠ Sort k` and `Γ, A ⊢ B ⇒↠ Sort l`, `Π A. B ⇒ Sort (imax k l)`.
    pub fn infer_pi(&mut self, a: TermId, b: TermId, mode: InferMode) -> Result<TermId> {
        let k = self.infer_sort_level(a, mode, Subject::PiDomain)?;
        let l = self.infer_sort_level_under(a, b, mode, Subject::PiCodomain)?;
        let level = self.mk_imax(k, l)?;
        Ok(self.add_term(Term::Sort(level)))
    }

    /// K-Pi-Intro: from `A ⇒↠ Sort k` and `Γ, A ⊢ b ⇒ B`, `λ A. b ⇒ Π A. B`.
    pub fn infer_lambda(&mut self, term: TermId, mode: InferMode) -> Result<TermId> {
        self.with_scope(|this| {
            let (variables, body) = this.open_lambdas(term, mode)?;
            let body_type = this.infer_type_core(body, mode)?;
            this.abstract_locals(Term::Pi, &variables, body_type)
        })
    }

    /// Extends Γ with each leading binder of `term`, once `A ⇒↠ Sort k`. Returns the variables
    /// and the body.
    pub fn open_lambdas(&mut self, mut term: TermId, mode: InferMode) -> Result<(Terms, TermId)> {
        let mut variables = Terms::new();
        while let Term::Lam(annotation, body) = self.get_term(term) {
            if mode == InferMode::Check {
                self.infer_sort_level(annotation, mode, Subject::BinderType)?;
            }
            let annotation = self.close_term(annotation)?;
            let variable = self.push_local(annotation)?;
            variables.push(self.inherit_name(term, variable));
            term = body;
        }
        Ok((variables, term))
    }

    /// K-Pi-Intro: from `A ⇒↠ Sort k`, `A ≡ D` and `Γ, A ⊢ b ⇐ B`, `λ A. b ⇐ Π D. B`.
    pub fn check_lambda(&mut self, mut term: TermId, pi: TermId) -> Result<()> {
        self.with_scope(|this| {
            let mut expected = Telescope::new(pi);
            while let Term::Lam(annotation, body) = this.get_term(term)
                && let Some(domain) = this.consume_domain(&mut expected)?
            {
                this.infer_sort_level(annotation, InferMode::Check, Subject::BinderType)?;
                let closed = this.close_term(annotation)?;
                this.ensure_def_eq(closed, domain, || TypeError::BinderTypeMismatch)
                    .locate_at(annotation)?;
                expected.values.push(this.push_local(closed)?);
                term = body;
            }
            let codomain = this.instantiate_rest(&mut expected)?;
            this.check_term(term, codomain, Subject::LambdaBody)
        })
    }

    /// K-App: from `f ⇒↠ Π A. B` and `a ⇐ A`, `f a ⇒ B[a]`.
    pub fn infer_app(&mut self, term: TermId, mode: InferMode) -> Result<TermId> {
        let (function, args) = self.get_app_spine(term);
        if matches!(self.get_term(function), Term::Lam(..))
            && is_chain_start(&self.store, term, &mut self.budget)
        {
            return self.infer_chain(term, mode);
        }
        let mut ty = Telescope::new(self.infer_type_core(function, mode)?);
        for (&arg, number) in args.iter().zip(1..) {
            let Some(domain) = self.consume_binder(&mut ty)? else {
                return Err(TypeError::FunctionExpected { argument: number }.into());
            };
            if mode == InferMode::Check {
                let domain = self.instantiate(domain, &mut ty.values)?;
                self.check_term(arg, domain, Subject::Argument(number))?;
            }
            ty.values.push(arg);
        }
        self.instantiate_rest(&mut ty)
    }

    /// K-Sigma-Form: from `A ⇒↠ Sort k` and `Γ, A ⊢ B ⇒↠ Sort l`, `Σ A. B ⇒ Sort (max 1 k l)`.
    pub fn infer_sigma(&mut self, a: TermId, b: TermId, mode: InferMode) -> Result<TermId> {
        let k = self.infer_sort_level(a, mode, Subject::SigmaFirst)?;
        let l = self.infer_sort_level_under(a, b, mode, Subject::SigmaSecond)?;
        let level = self.mk_max(k, l)?;
        let level = self.mk_max_one(level)?;
        Ok(self.add_term(Term::Sort(level)))
    }

    /// K-Pair: from `a ⇒ A` and `b ⇒ B`, `(a, b) ⇒ Σ A. B`.
    pub fn infer_pair(&mut self, a: TermId, b: TermId, mode: InferMode) -> Result<TermId> {
        let sigma = Term::Sigma(self.infer_type_core(a, mode)?, self.infer_type_core(b, mode)?);
        Ok(self.add_term(sigma))
    }

    /// K-Pair: from `a ⇐ A` and `b ⇐ B[a]`, `(a, b) ⇐ Σ A. B`. The loop follows a dependent
    /// tuple, so that its type is traversed once.
    pub fn check_pair(&mut self, mut term: TermId, sigma: TermId) -> Result<()> {
        let subject = Subject::PairComponent;
        let mut expected = Telescope::new(sigma);
        while let (Term::Pair(a, b), Term::Sigma(first, second)) =
            (self.get_term(term), self.get_term(expected.rest))
            && (expected.values.is_empty() || !self.is_closed(expected.rest))
        {
            self.spend_step()?;
            let first = self.instantiate(first, &mut expected.values)?;
            self.check_term(a, first, subject)?;
            expected.values.push(a);
            (term, expected.rest) = (b, second);
        }
        let last = self.instantiate_rest(&mut expected)?;
        self.check_term(term, last, subject)
    }

    /// K-Path-Form: from `A ⇒↠ Sort l`, `a ⇐ A` and `b ⇐ A`, `Id A a b ⇒ Sort (max 1 l)`.
    pub fn infer_path(
        &mut self,
        ty: TermId,
        a: TermId,
        b: TermId,
        mode: InferMode,
    ) -> Result<TermId> {
        let level = self.infer_sort_level(ty, mode, Subject::IdType)?;
        if mode == InferMode::Check {
            let carrier = self.close_term(ty)?;
            let subject = Subject::IdEndpoint;
            self.check_term(a, carrier, subject)?;
            self.check_term(b, carrier, subject)?;
        }
        let level = self.mk_max_one(level)?;
        Ok(self.add_term(Term::Sort(level)))
    }

    /// K-Refl: from `a ⇒ A`, `refl a ⇒ Id A a a`.
    pub fn infer_refl(&mut self, a: TermId, mode: InferMode) -> Result<TermId> {
        let ty = self.infer_type_core(a, mode)?;
        let a = self.close_term(a)?;
        Ok(self.add_term(Term::Id { ty, lhs: a, rhs: a }))
    }

    /// K-Refl: from `a ⇐ A`, `a ≡ x` and `a ≡ y`, `refl a ⇐ Id A x y`.
    pub fn check_refl(&mut self, a: TermId, ty: TermId, x: TermId, y: TermId) -> Result<()> {
        self.check_term(a, ty, Subject::ReflArgument)?;
        let a = self.close_term(a)?;
        self.ensure_def_eq(a, x, || TypeError::LeftEndpointMismatch)?;
        self.ensure_def_eq(a, y, || TypeError::RightEndpointMismatch)
    }

    /// K-J: from `p ⇒↠ Id A a b`, `m` a family over `A`, and `d ⇐ m a`, `J m d p ⇒ m b`.
    pub fn infer_j(&mut self, m: TermId, d: TermId, p: TermId, mode: InferMode) -> Result<TermId> {
        let Term::Id { ty, lhs, rhs } = self.infer_whnf(p, mode)? else {
            return Err(TypeError::PathExpected.into()).locate_at(p);
        };
        if mode == InferMode::Check {
            self.check_motive(m, ty).locate_at(m)?;
        }
        let motive = self.close_term(m)?;
        if mode == InferMode::Check {
            let base_type = self.add_term(Term::App(motive, lhs));
            self.check_term(d, base_type, Subject::JBase)?;
        }
        Ok(self.add_term(Term::App(motive, rhs)))
    }

    /// K-J's premises on the motive: `m ⇒↠ Π D. C`, `D ≡ A`, and `C ↠ Sort l` under `D`.
    fn check_motive(&mut self, motive: TermId, carrier: TermId) -> Result<()> {
        let Term::Pi(domain, codomain) = self.infer_whnf(motive, InferMode::Check)? else {
            return Err(TypeError::MotiveNotAFunction.into());
        };
        self.ensure_def_eq(domain, carrier, || TypeError::MotiveDomainMismatch)?;
        self.with_scope(|this| {
            let variable = this.push_local(domain)?;
            let codomain = this.instantiate(codomain, &mut [variable].into())?;
            let normal_form = this.whnf(codomain)?;
            let is_sort = matches!(this.get_term(normal_form), Term::Sort(_));
            check_premise(is_sort, || TypeError::MotiveCodomainNotASort)
        })
    }
}
