//! Chains of `let`s, β-redexes and λs, each nested in the body of the previous one.
//!
//! The premises are those of K-Let, K-App and K-Pi-Intro, in their order. Only the substitutions
//! and abstractions in the type are deferred, so that it is not traversed once for each link.
//! Regression tests: `closures-redex-chain`, `closures-redex-chain-argument`,
//! `closures-redex-chain-opaque`, `closures-chain-through-binders`.

use super::budget::Budget;
use super::checker::Checker;
use super::context::LocalDecl;

use super::Result;
use super::error::Subject;
use super::explain::Locate;
use super::infer::InferMode;
use super::traversal::LocalSubstitution;
use crate::syntax::{Store, Term, TermId};

/// In a shorter chain, a derivation has a separate step for each reduction and each run of λs. Each
/// of those traverses the rest of the chain.
const MIN_LONG_CHAIN_LINKS: usize = 8;

/// What remains to be done to the type of the innermost body of a chain. All of these locals were
/// in Γ together.
#[derive(Default)]
struct Deferred {
    /// The values of the variables of `let`s and of applied binders.
    values: LocalSubstitution,
    /// The variables of the other binders, innermost first. Each becomes a Π.
    variables: Vec<TermId>,
}

/// Whether `term` is a β-redex whose body is a `let` or a β-redex.
pub fn starts_redex_chain(store: &Store, term: TermId) -> bool {
    is_chain_start(store, term, &mut Budget::default())
}

/// Whether `term` is a `let`, a β-redex, or a λ over a long chain.
pub fn is_chain_link(store: &Store, term: TermId) -> bool {
    continues_chain(store, term, &mut Budget::default())
}

/// [`starts_redex_chain`], charging `budget` for each node visited.
pub fn is_chain_start(store: &Store, term: TermId, budget: &mut Budget) -> bool {
    get_redex_body(store, term, budget).is_some_and(|body| is_let_or_redex(store, body, budget))
}

fn continues_chain(store: &Store, term: TermId, budget: &mut Budget) -> bool {
    match store.term(term) {
        Term::Lam(..) => is_long_chain(store, term, budget),
        _ => is_let_or_redex(store, term, budget),
    }
}

/// Whether `term` starts with `MIN_LONG_CHAIN_LINKS` nested `let`s or redexes, perhaps between λs.
pub fn is_long_chain(store: &Store, mut term: TermId, budget: &mut Budget) -> bool {
    (0..MIN_LONG_CHAIN_LINKS).all(|_| {
        while let Term::Lam(_, body) = store.term(term) {
            budget.add_steps(1);
            term = body;
        }
        let body = match store.term(term) {
            Term::Let { body, .. } => Some(body),
            _ => get_redex_body(store, term, budget),
        };
        body.inspect(|&body| term = body).is_some()
    })
}

fn is_let_or_redex(store: &Store, term: TermId, budget: &mut Budget) -> bool {
    matches!(store.term(term), Term::Let { .. }) || get_redex_body(store, term, budget).is_some()
}

/// `b`, if `term` is `(λ A…. b) a…` with a binder for each argument, and perhaps more.
fn get_redex_body(store: &Store, mut term: TermId, budget: &mut Budget) -> Option<TermId> {
    let (mut argument_count, mut binder_count) = (0usize, 0usize);
    while let Term::App(function, _) = store.term(term) {
        (term, argument_count) = (function, argument_count + 1);
    }
    while let Term::Lam(_, body) = store.term(term) {
        (term, binder_count) = (body, binder_count + 1);
    }
    budget.add_steps(argument_count + binder_count);
    (1..=binder_count).contains(&argument_count).then_some(term)
}

impl Checker<'_> {
    /// The type of a `let`, or of a redex that starts a chain.
    pub fn infer_chain(&mut self, term: TermId, mode: InferMode) -> Result<TermId> {
        let mut deferred = Deferred::default();
        let ty = self.infer_link(term, mode, &mut deferred)?;
        let Deferred { values, mut variables } = deferred;
        variables.reverse();
        let ty = self.mk_binders(Term::Pi, &variables, ty)?;
        let ty = self.replace_locals(ty, &values)?;
        if variables.is_empty() { Ok(ty) } else { self.abstract_binders(&variables, ty) }
    }

    /// The type of `term` before the work that is added to `deferred`, which starts empty.
    fn infer_link(
        &mut self,
        term: TermId,
        mode: InferMode,
        deferred: &mut Deferred,
    ) -> Result<TermId> {
        match self.get_term(term) {
            Term::Let { .. } => self.infer_let(term, mode, deferred),
            _ => self.infer_redex(term, mode, deferred),
        }
    }

    /// Like `infer_link`, for the body of a link. A closed or already visited body uses the cache.
    fn infer_body(
        &mut self,
        body: TermId,
        mode: InferMode,
        deferred: &mut Deferred,
    ) -> Result<TermId> {
        if !self.is_closed(body)
            && continues_chain(&self.store, body, &mut self.budget)
            && self.record_first_visit(body)?
        {
            return self.run_nested(|this| this.infer_link(body, mode, deferred)).locate_at(body);
        }
        self.infer_type_core(body, mode)
    }

    /// K-Let: from `A ⇒↠ Sort l`, `v ⇐ A`, and `b ⇒ B` where the variable has type `A` and
    /// unfolds to `v`, `let A := v; b ⇒ B[v]`.
    fn infer_let(
        &mut self,
        mut term: TermId,
        mode: InferMode,
        deferred: &mut Deferred,
    ) -> Result<TermId> {
        self.with_scope(|this| {
            let mut bindings = Vec::new();
            while let Term::Let { ty, value, body } = this.get_term(term) {
                if mode == InferMode::Check {
                    this.infer_sort_level(ty, mode, Subject::LetType)?;
                    let ty = this.close_term(ty)?;
                    this.check_term(value, ty, Subject::LetValue)?;
                }
                let (ty, value) = (this.close_term(ty)?, this.close_term(value)?);
                bindings.push((this.push_local_decl(LocalDecl { ty, value: Some(value) })?, value));
                term = body;
            }
            this.infer_body(term, mode, deferred).inspect(|_| deferred.values.extend(bindings))
        })
    }

    /// K-App on K-Pi-Intro: from `A ⇒↠ Sort k`, `Γ, A ⊢ b ⇒ B` and `a ⇐ A`, `(λ A. b) a ⇒ B[a]`.
    /// The λ may have more binders than `term` has arguments, or `term` may have none.
    fn infer_redex(
        &mut self,
        term: TermId,
        mode: InferMode,
        deferred: &mut Deferred,
    ) -> Result<TermId> {
        let (function, args) = self.get_app_spine(term);
        let (variables, ty) = self.with_scope(|this| {
            let (variables, body) = this.open_lambdas(function, mode)?;
            let ty = this.infer_body(body, mode, deferred)?;
            deferred.variables.extend(variables.iter().skip(args.len()).rev());
            Result::Ok((variables, ty))
        })?;
        for ((variable, arg), number) in variables.into_iter().zip(args).zip(1..) {
            if mode == InferMode::Check {
                let domain =
                    self.replace_locals(self.get_local_decl(variable)?.ty, &deferred.values)?;
                self.check_term(arg, domain, Subject::Argument(number))?;
            }
            deferred.values.insert(variable, self.close_term(arg)?);
        }
        Ok(ty)
    }
}
