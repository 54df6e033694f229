//! The declarations of an export, with their references not yet resolved.

use serde::Deserialize;

use crate::syntax::{Features, Hint, QuotientPart};

#[derive(Debug, PartialEq)]
pub enum Declaration {
    Axiom(ConstantRecord<NoFields>),
    Definition(ConstantRecord<Definition>),
    Theorem(ConstantRecord<ValueField>),
    Opaque(ConstantRecord<ValueField>),
    Quotient(ConstantRecord<Quotient>),
    Inductive(Block<Reflexivity>),
    InductiveWithFlags(Block<FeatureFlags>),
}

/// The fields of every constant, and `rest` for its kind.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct ConstantRecord<T> {
    pub name: u64,
    pub level_params: Vec<u64>,
    pub r#type: u64,
    #[serde(default)]
    is_unsafe: bool,
    #[serde(default)]
    safety: Safety,
    #[serde(flatten)]
    pub rest: T,
}

impl<T> ConstantRecord<T> {
    /// A constant that is neither unsafe nor partial.
    pub fn new(name: u64, level_params: Vec<u64>, r#type: u64, rest: T) -> Self {
        ConstantRecord { name, level_params, r#type, is_unsafe: false, safety: Safety::Safe, rest }
    }

    /// Replaces the fields of the constant's kind.
    pub fn with_rest<U>(self, rest: U) -> ConstantRecord<U> {
        let ConstantRecord { name, level_params, r#type, is_unsafe, safety, .. } = self;
        ConstantRecord { name, level_params, r#type, is_unsafe, safety, rest }
    }

    pub fn is_safe(&self) -> bool {
        !self.is_unsafe && self.safety == Safety::Safe
    }
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Safety {
    #[default]
    Safe,
    Partial,
    Unsafe,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct NoFields {}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Definition {
    pub value: u64,
    pub hints: Hint,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct ValueField {
    pub value: u64,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Quotient {
    pub kind: QuotientPart,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Block<F> {
    pub types: Vec<ConstantRecord<Type<F>>>,
    pub ctors: Vec<ConstantRecord<Ctor>>,
    pub recs: Vec<ConstantRecord<Rec>>,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Type<F> {
    pub num_params: u64,
    pub num_indices: u64,
    pub all: Vec<u64>,
    pub ctors: Vec<u64>,
    pub num_nested: u64,
    pub is_rec: bool,
    #[serde(flatten)]
    pub flags: F,
}

/// The keys of an inductive type that depend on the edition.
pub trait TypeFlags {
    fn is_reflexive(&self) -> bool {
        false
    }

    fn get_features(&self) -> Features {
        Features::default()
    }
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Reflexivity {
    is_reflexive: bool,
}

impl TypeFlags for Reflexivity {
    fn is_reflexive(&self) -> bool {
        self.is_reflexive
    }
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct FeatureFlags {
    is_impredicative: bool,
    is_k: bool,
    has_projections: bool,
    has_eta: bool,
    has_large_elim: bool,
}

impl TypeFlags for FeatureFlags {
    fn get_features(&self) -> Features {
        Features {
            impredicative: self.is_impredicative,
            k: self.is_k,
            projections: self.has_projections,
            eta: self.has_eta,
            large_elimination: self.has_large_elim,
        }
    }
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Ctor {
    pub induct: u64,
    pub cidx: u64,
    pub num_params: u64,
    pub num_fields: u64,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Rec {
    pub all: Vec<u64>,
    pub num_params: u64,
    pub num_indices: u64,
    pub num_motives: u64,
    pub num_minors: u64,
    pub rules: Vec<Rule>,
    pub k: bool,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Rule {
    pub ctor: u64,
    pub nfields: u64,
    pub rhs: u64,
}
