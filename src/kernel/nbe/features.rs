//! What a block may do. The edition `lean-4.38` checks and obeys the flags of K-Feature-Flags, and
//! the earlier ones derive it.

use super::block::{Block, Member};
use super::checker::{NbeChecker, Result};
use super::error::CheckError;
use super::level::IsZero;
use crate::kernel::Rule;
use crate::syntax::{Features, Kind};

/// For each flag, in the order of [`Features::KEYS`], its premise as a message states it.
const REQUIREMENTS: [&str; 5] = [
    "the result sort Prop, and the same flag on every type of the block",
    "the result sort Prop, one type in the block, and one constructor without fields",
    "one constructor, no indices, and no flag impredicative",
    "the flag projections, and a block that is not recursive",
    "the same flag and no flag impredicative on every type of the block, and either a result \
     sort that is never Prop or one type with no constructor, the flag k or the flag eta",
];

impl NbeChecker<'_> {
    /// The flags that the constant at `position` states.
    pub fn get_features(&self, position: u32) -> Features {
        match &self.get_constant(position).kind {
            Kind::Inductive(inductive) => inductive.features,
            _ => Features::default(),
        }
    }

    /// K-Feature-Flags: each flag of each stated type is allowed.
    pub fn check_feature_flags(&mut self, block: &Block) -> Result<()> {
        let stated = &block.members[..block.types.len()];
        let mut all_features = stated.iter().map(|member| self.get_features(member.position));
        let are_all_impredicative = all_features.clone().all(|features| features.impredicative);
        let are_all_large =
            all_features.all(|features| features.large_elimination && !features.impredicative);
        let is_zero = self.levels.is_zero(block.level);
        for Member { position, constructors, indices, .. } in stated {
            let features = self.get_features(*position);
            let is_subsingleton =
                block.members.len() == 1 && (constructors.is_empty() || features.k || features.eta);
            let allowed = Features {
                impredicative: are_all_impredicative && is_zero == IsZero::Always,
                k: self.is_k_allowed(block),
                projections: constructors.len() == 1
                    && indices.is_empty()
                    && !features.impredicative,
                eta: features.projections && !block.is_recursive,
                large_elimination: are_all_large && (is_zero == IsZero::Never || is_subsingleton),
            };
            for (index, flag) in Features::KEYS.into_iter().enumerate() {
                let is_allowed = allowed.to_array()[index] || !features.to_array()[index];
                self.require_premise(is_allowed, Rule::FeatureFlags, |this| {
                    CheckError::FlagNotAllowed {
                        name: this.get_label(*position),
                        flag,
                        requirement: REQUIREMENTS[index],
                    }
                })?;
            }
        }
        Ok(())
    }

    fn is_k_allowed(&self, block: &Block) -> bool {
        let [member] = &block.members[..] else { return false };
        self.levels.is_zero(block.level) == IsZero::Always
            && matches!(&member.constructors[..], [only] if only.fields.is_empty())
    }

    /// The flags of the first type of `block`, in the edition that reads them.
    fn get_block_features(&self, block: &Block) -> Option<Features> {
        self.is_lean_438().then(|| self.get_features(block.types.start as u32))
    }

    /// K-Inductive 4: whether the sort of a field of `block` is free.
    pub fn is_impredicative(&self, block: &Block) -> bool {
        self.levels.is_zero(block.level) == IsZero::Always
            && self.get_block_features(block).is_none_or(|features| features.impredicative)
    }

    /// K-Recursor: whether the recursors of `block` have the K flag.
    pub fn has_k_flag(&self, block: &Block) -> bool {
        self.is_k_allowed(block) && self.get_block_features(block).is_none_or(|features| features.k)
    }

    /// K-Recursor: whether `block` eliminates into any sort.
    pub fn has_large_elimination(&self, block: &Block) -> bool {
        if let Some(features) = self.get_block_features(block) {
            return features.large_elimination;
        }
        self.levels.is_zero(block.level) == IsZero::Never
            || matches!(&block.members[..], [only] if only.constructors.len() <= 1 && !block.has_hidden_data)
    }
}
