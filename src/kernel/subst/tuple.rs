//! K-Fst and K-Snd.
//!
//! The substitution that K-Snd makes in a Σ is deferred while that Σ is itself projected. So the
//! type of a long dependent tuple is not traversed once for each of its components.

use super::Result;
use super::checker::Checker;
use super::error::TypeError;
use super::infer::InferMode;
use crate::syntax::{Term, TermId};

/// The type `Σ first. second` of `sndⁿ tuple`, where `n` is `depth`. It is under `depth` binders,
/// and the variable at position `i` from the outermost stands for `fst (sndⁱ tuple)`.
#[derive(Clone, Copy)]
pub struct PairType {
    first: TermId,
    second: TermId,
    tuple: TermId,
    depth: usize,
}

impl Checker<'_> {
    /// K-Fst: from `p ⇒↠ Σ A. B`, `fst p ⇒ A`.
    pub fn infer_fst(&mut self, pair: TermId, mode: InferMode) -> Result<TermId> {
        let ty = self.infer_pair_type(pair, mode)?.ok_or(TypeError::FstOfNonPair)?;
        self.instantiate_components(ty.first, ty.depth, ty.tuple)
    }

    /// K-Snd: from `p ⇒↠ Σ A. B`, `snd p ⇒ B[fst p]`.
    pub fn infer_snd(&mut self, pair: TermId, mode: InferMode) -> Result<TermId> {
        let ty = self.infer_pair_type(pair, mode)?.ok_or(TypeError::SndOfNonPair)?;
        self.instantiate_components(ty.second, ty.depth + 1, ty.tuple)
    }

    /// `pair ⇒↠ Σ A. B`. A derivation shows every type, so nothing is deferred under an observer.
    fn infer_pair_type(&mut self, pair: TermId, mode: InferMode) -> Result<Option<PairType>> {
        if self.observer.is_none()
            && let Term::Snd(_) = self.get_term(pair)
            && let Some(key) = self.find_cache_key(pair)?
            && let Some(ty) = self
                .find_deferred_type(key, mode)
                .map_err(|stop| self.relocate_rejection(stop, key, pair, mode))?
        {
            return Ok(Some(ty));
        }
        let (Term::Sigma(first, second) | Term::Refine(first, second)) =
            self.infer_whnf(pair, mode)?
        else {
            return Ok(None);
        };
        Ok(Some(PairType { first, second, tuple: pair, depth: 0 }))
    }

    /// The type of `key`, if it is `snd p` and `p ⇒↠ Σ A. B` where `B` is written as a Σ.
    fn find_deferred_type(&mut self, key: TermId, mode: InferMode) -> Result<Option<PairType>> {
        let Term::Snd(pair) = self.get_term(key) else { return Ok(None) };
        if let Some(&cached) = self.cache.pair_types.get(&(key, mode)) {
            return Ok(cached);
        }
        let outer = self.run_nested(|this| this.infer_pair_type(pair, mode))?;
        let ty = outer.and_then(|outer| {
            let Term::Sigma(first, second) = self.get_term(outer.second) else { return None };
            Some(PairType { first, second, tuple: outer.tuple, depth: outer.depth + 1 })
        });
        self.cache.pair_types.insert((key, mode), ty);
        Ok(ty)
    }

    /// `ty`, which is under `count` binders, with the first `count` components of `tuple` for them.
    fn instantiate_components(
        &mut self,
        ty: TermId,
        count: usize,
        tuple: TermId,
    ) -> Result<TermId> {
        self.replace_binders(ty, count, |this, position| {
            let suffix = this.mk_suffix(tuple, position)?;
            let component = this.add_term(Term::Fst(suffix));
            this.close_term(component)
        })
    }

    /// `sndⁿ tuple`, where `n` is `depth`.
    fn mk_suffix(&mut self, tuple: TermId, depth: usize) -> Result<TermId> {
        let Some(previous) = depth.checked_sub(1) else { return Ok(tuple) };
        if let Some(&cached) = self.cache.tuple_suffixes.get(&(tuple, depth)) {
            return Ok(cached);
        }
        let pair = self.run_nested(|this| this.mk_suffix(tuple, previous))?;
        let suffix = self.add_term(Term::Snd(pair));
        self.cache.tuple_suffixes.insert((tuple, depth), suffix);
        Ok(suffix)
    }
}
