//! Declarations as parsed from a file. Nothing here has been checked.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{NameId, TermId};

/// The claim that `term : claimed_type`, after the declarations of `environment`.
#[derive(Clone, Debug)]
pub struct Certificate {
    pub environment: Environment,
    pub term: TermId,
    pub claimed_type: TermId,
}

impl Certificate {
    /// The terms of its declarations, then `term` and `claimed_type`.
    pub fn terms(&self) -> impl Iterator<Item = TermId> {
        let declared_terms = self.environment.constants().iter().flat_map(Constant::terms);
        declared_terms.chain([self.term, self.claimed_type])
    }
}

/// An edition of the full layer, named after the first supported Lean release that has it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
pub enum Theory {
    #[default]
    #[serde(rename = "lean-4.26")]
    Lean426,
    #[serde(rename = "lean-4.37")]
    Lean437,
    #[serde(rename = "lean-4.38")]
    Lean438,
}

impl Theory {
    pub const ALL: [Theory; 3] = [Theory::Lean426, Theory::Lean437, Theory::Lean438];

    pub fn from_name(name: &str) -> Option<Theory> {
        Theory::ALL.into_iter().find(|theory| theory.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Theory::Lean426 => "lean-4.26",
            Theory::Lean437 => "lean-4.37",
            Theory::Lean438 => "lean-4.38",
        }
    }
}

/// A sequence of declarations. Each is one constant, or the types, constructors and
/// recursors of an inductive block, in that order.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    theory: Theory,
    constants: Vec<Constant>,
    /// For each constant, the index of its declaration.
    declaration_indices: Vec<u32>,
    declarations: Vec<Range<usize>>,
    first_position_by_name: FxHashMap<NameId, u32>,
}

impl Environment {
    pub fn new(theory: Theory) -> Self {
        Environment { theory, ..Environment::default() }
    }

    /// The edition in which the declarations, and any claim after them, are checked.
    #[inline]
    pub fn theory(&self) -> Theory {
        self.theory
    }

    pub fn set_theory(&mut self, theory: Theory) {
        self.theory = theory;
    }

    pub fn declare(&mut self, constants: impl IntoIterator<Item = Constant>) {
        let to_u32 = |n: usize| u32::try_from(n).expect("fewer than 2^32 constants");
        let start = self.constants.len();
        for constant in constants {
            self.first_position_by_name
                .entry(constant.name)
                .or_insert(to_u32(self.constants.len()));
            self.declaration_indices.push(to_u32(self.declarations.len()));
            self.constants.push(constant);
        }
        self.declarations.push(start..self.constants.len());
    }

    /// The number of declarations.
    pub fn len(&self) -> usize {
        self.declarations.len()
    }

    pub fn is_empty(&self) -> bool {
        self.declarations.is_empty()
    }

    /// Every constant, in order. A constant's position is its index here.
    #[inline]
    pub fn constants(&self) -> &[Constant] {
        &self.constants
    }

    /// The positions of one declaration's constants.
    pub fn positions(&self, declaration: usize) -> Range<usize> {
        self.declarations[declaration].clone()
    }

    pub fn declaration(&self, declaration: usize) -> &[Constant] {
        &self.constants[self.positions(declaration)]
    }

    pub fn declarations(&self) -> impl Iterator<Item = &[Constant]> {
        (0..self.len()).map(|index| self.declaration(index))
    }

    /// The position of the first constant with this name.
    #[inline]
    pub fn position(&self, name: NameId) -> Option<usize> {
        self.first_position_by_name.get(&name).map(|&position| position as usize)
    }

    /// The first constant with this name.
    #[inline]
    pub fn get(&self, name: NameId) -> Option<&Constant> {
        self.position(name).map(|position| &self.constants[position])
    }

    /// The index of the declaration that contains the constant at `position`.
    #[inline]
    pub fn owner(&self, position: usize) -> usize {
        self.declaration_indices[position] as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    pub name: NameId,
    pub level_params: Box<[NameId]>,
    pub ty: TermId,
    pub kind: Kind,
}

impl Constant {
    /// The constant's type, then its value or the right-hand sides of its rules.
    pub fn terms(&self) -> impl Iterator<Item = TermId> {
        let rules = match &self.kind {
            Kind::Recursor(recursor) => &*recursor.rules,
            _ => &[],
        };
        std::iter::once(self.ty).chain(self.value()).chain(rules.iter().map(|rule| rule.rhs))
    }

    pub fn value(&self) -> Option<TermId> {
        match self.kind {
            Kind::Definition(value, _) | Kind::Theorem(value) | Kind::Opaque(value) => Some(value),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Axiom,
    Definition(TermId, Hint),
    Theorem(TermId),
    Opaque(TermId),
    Quotient(QuotientPart),
    Inductive(Box<Inductive>),
    Constructor(Constructor),
    Recursor(Box<Recursor>),
}

/// Which of two definitions to unfold first: the greater. It never changes a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hint {
    Opaque,
    Regular(u32),
    Abbrev,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum QuotientPart {
    Type,
    Ctor,
    Lift,
    Ind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inductive {
    pub params: u32,
    pub indices: u32,
    /// The types of its block.
    pub all: Box<[NameId]>,
    pub constructors: Box<[NameId]>,
    /// The number of auxiliary types that replace nested occurrences.
    pub nested: u32,
    pub recursive: bool,
    /// Not read in [`Theory::Lean438`].
    pub reflexive: bool,
    /// Read only in [`Theory::Lean438`].
    pub features: Features,
}

/// The flags of K-Feature-Flags, as stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features {
    pub impredicative: bool,
    pub k: bool,
    pub projections: bool,
    pub eta: bool,
    pub large_elimination: bool,
}

impl Features {
    /// The flags' keys in JSON and notation, in the order of the fields.
    pub const KEYS: [&str; 5] = ["impredicative", "k", "projections", "eta", "large_elimination"];

    pub fn from_array(flags: [bool; 5]) -> Self {
        let [impredicative, k, projections, eta, large_elimination] = flags;
        Features { impredicative, k, projections, eta, large_elimination }
    }

    pub fn to_array(self) -> [bool; 5] {
        [self.impredicative, self.k, self.projections, self.eta, self.large_elimination]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constructor {
    pub inductive: NameId,
    pub index: u32,
    pub params: u32,
    pub fields: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recursor {
    /// The types of its block.
    pub all: Box<[NameId]>,
    pub params: u32,
    pub indices: u32,
    pub motives: u32,
    pub minors: u32,
    pub k: bool,
    pub rules: Box<[RecursorRule]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecursorRule {
    pub constructor: NameId,
    pub fields: u32,
    /// `λ parameters motives minors fields. …`
    pub rhs: TermId,
}
