//! The flags of K-Feature-Flags: which are allowed on a block, and random choices of them.

use super::random_block::BlockShape;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::editable::EditableCertificate;
use crate::syntax::Features;

/// In the order of `Features::to_array`, in which no flag needs a later one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    Impredicative,
    K,
    Projections,
    Eta,
    LargeElimination,
}

impl Flag {
    const ALL: [Flag; 5] =
        [Flag::Impredicative, Flag::K, Flag::Projections, Flag::Eta, Flag::LargeElimination];

    /// Whether the types of a block must agree on it.
    fn is_uniform(self) -> bool {
        matches!(self, Flag::Impredicative | Flag::LargeElimination)
    }
}

/// The flags that a block gets in `lean-4.38`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FlagChoice {
    /// `impredicative` if a field needs it, and each other flag that is then allowed.
    All,
    /// Like `All`, with this flag off.
    Without(Flag),
    /// Any flags with which the block is valid.
    Random,
    /// Like `Random`, and then one flag is inverted so that K-Feature-Flags fails.
    Forbidden,
    /// These flags, allowed or not: those of the first type, and those of each other type.
    Stated([Features; 2]),
}

pub struct FamilyProperties {
    pub constructor_count: usize,
    pub has_fields: bool,
    pub has_indices: bool,
}

/// What the conditions on flags read.
pub struct BlockProperties {
    /// The stated types.
    pub families: Vec<FamilyProperties>,
    /// Auxiliary types count.
    pub has_one_type: bool,
    pub is_recursive: bool,
    pub is_always_zero: bool,
    pub is_never_zero: bool,
    /// Whether it is a proposition with a field that is not a proof.
    pub needs_impredicative: bool,
}

impl BlockProperties {
    pub fn allows_k(&self) -> bool {
        let FamilyProperties { constructor_count, has_fields, .. } = self.families[0];
        self.has_one_type && self.is_always_zero && constructor_count == 1 && !has_fields
    }

    /// Whether K-Feature-Flags holds when the stated types have `features`.
    fn allows_features(&self, features: &[Features]) -> bool {
        let is_allowed = |(family, flags): (&FamilyProperties, &Features)| {
            let is_subsingleton = family.constructor_count == 0 || flags.k || flags.eta;
            let conditions = [
                self.is_always_zero && features.iter().all(|other| other.impredicative),
                self.allows_k(),
                family.constructor_count == 1 && !family.has_indices && !flags.impredicative,
                flags.projections && !self.is_recursive,
                features.iter().all(|other| other.large_elimination && !other.impredicative)
                    && (self.is_never_zero || self.has_one_type && is_subsingleton),
            ];
            flags.to_array().into_iter().zip(conditions).all(|(is_set, holds)| holds || !is_set)
        };
        self.families.iter().zip(features).all(is_allowed)
    }
}

/// `features` with `flag` inverted for the type at `index`, or for every type if that is `None`.
fn invert_flag(features: &[Features], flag: Flag, index: Option<usize>) -> Vec<Features> {
    let invert = |(position, features): (usize, &Features)| {
        let mut flags = features.to_array();
        flags[flag as usize] ^= index.is_none_or(|index| index == position);
        Features::from_array(flags)
    };
    features.iter().enumerate().map(invert).collect()
}

impl Builder {
    /// The flags of each stated type of `block`.
    pub fn choose_features(
        &mut self,
        block: &BlockProperties,
        choice: FlagChoice,
    ) -> Vec<Features> {
        let type_count = block.families.len();
        if let FlagChoice::Stated(features) = choice {
            return (0..type_count).map(|index| features[index.min(1)]).collect();
        }
        let mut features = vec![Features::default(); type_count];
        for flag in Flag::ALL {
            for index in 0..if flag.is_uniform() { 1 } else { type_count } {
                let is_requested = match (choice, flag) {
                    _ if choice == FlagChoice::Without(flag) => false,
                    (_, Flag::Impredicative) if block.needs_impredicative => true,
                    (FlagChoice::All | FlagChoice::Without(_), _) => flag != Flag::Impredicative,
                    (_, Flag::Impredicative) => self.rng.draw_one_in(3),
                    _ => self.rng.draw_below(3) > 0,
                };
                let extended = invert_flag(&features, flag, (!flag.is_uniform()).then_some(index));
                if is_requested && block.allows_features(&extended) {
                    features = extended;
                }
            }
        }
        if choice != FlagChoice::Forbidden {
            return features;
        }
        let indices = (0..type_count).map(Some).chain([None]);
        let variants =
            indices.flat_map(|index| Flag::ALL.map(|flag| invert_flag(&features, flag, index)));
        let forbidden =
            self.rng.choose_from_iter(variants.filter(|flags| !block.allows_features(flags)));
        forbidden.expect("`eta` is forbidden without `projections`, and `impredicative` with it")
    }

    /// A valid block with random flags, of which one is forbidden unless `is_valid`. Its recursors
    /// obey the flags in either case.
    pub fn generate_flags_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        use BlockShape::*;
        let shape =
            self.rng.choose(&[ProofUnit, Unit, ProofStructure, Structure, Nested, Any, Any, Any]);
        let flags = if is_valid { FlagChoice::Random } else { FlagChoice::Forbidden };
        self.generate_block(shape, flags, None, fuel);
        self.make_trivial_certificate()
    }
}
