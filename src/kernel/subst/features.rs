//! K-Feature-Flags, and what a type's flags permit in each edition.

use super::Result;
use super::block::Block;
use super::checker::Checker;
use super::error::{TypeError, check_premise};
use super::inductive::as_inductive;
use crate::syntax::{Features, Inductive, Theory};

impl Checker<'_> {
    #[inline]
    pub fn is_lean_438(&self) -> bool {
        self.problem.environment.theory() == Theory::Lean438
    }

    /// Whether the edition has K-Major-Eta and K-Partial-Eta in some form.
    #[inline]
    pub fn is_after_lean_426(&self) -> bool {
        self.problem.environment.theory() != Theory::Lean426
    }

    /// Whether `inductive`, which has one constructor, is a structure.
    pub fn has_eta(&self, inductive: &Inductive) -> bool {
        match self.is_lean_438() {
            true => inductive.features.eta,
            false => inductive.indices == 0 && !inductive.recursive,
        }
    }

    /// K-Feature-Flags: each flag that a type states is allowed. Its metadata is already checked.
    pub fn check_feature_flags(&mut self, block: &Block) -> Result<()> {
        let stated = || block.types.iter().map_while(as_inductive);
        let are_all_impredicative = stated().all(|ty| ty.features.impredicative);
        let are_all_large =
            stated().all(|ty| ty.features.large_elimination && !ty.features.impredicative);
        let (is_prop, is_never_prop) =
            (self.is_always_zero(block.sort)?, self.is_never_zero(block.sort)?);
        let is_alone = block.members.len() == 1;
        for (constant, ty) in block.types.iter().zip(stated()) {
            let Features { impredicative, k, projections, eta, .. } = ty.features;
            let is_subsingleton = is_alone && (ty.constructors.is_empty() || k || eta);
            let allowed = Features {
                impredicative: are_all_impredicative && is_prop,
                k: is_prop && block.has_single_constant_constructor(),
                projections: ty.constructors.len() == 1 && ty.indices == 0 && !impredicative,
                eta: projections && !ty.recursive,
                large_elimination: are_all_large && (is_never_prop || is_subsingleton),
            };
            let flags = ty.features.to_array().into_iter().zip(allowed.to_array());
            for (flag, (is_stated, is_allowed)) in Features::KEYS.into_iter().zip(flags) {
                check_premise(!is_stated || is_allowed, || TypeError::FeatureNotAllowed {
                    name: self.store.label(constant.name),
                    flag,
                })?;
            }
        }
        Ok(())
    }
}
