//! The names of the rules of `docs/calculus.md`.

use serde::{Deserialize, Serialize};

use crate::syntax::{Layer, Term};

macro_rules! rules {
    ($($variant:ident $name:literal $layer:ident $form:ident,)*) => {
        /// A rule of the calculus.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
        pub enum Rule {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Rule::$variant => $name,)* }
            }

            pub fn layer(self) -> Layer {
                match self { $(Rule::$variant => Layer::$layer,)* }
            }

            pub fn form(self) -> Form {
                match self { $(Rule::$variant => Form::$form,)* }
            }
        }
    };
}

/// The role of a rule in a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// It has premises, and a rejection names it when one fails.
    Judgement,
    /// It makes terms convertible. No rejection names it: where it does not apply, the
    /// judgement that required the conversion fails.
    Equation,
}

rules! {
    Claim "K-Claim" Core Judgement,
    Var "K-Var" Core Judgement,
    Universe "K-Universe" Core Judgement,
    PiForm "K-Pi-Form" Core Judgement,
    PiIntro "K-Pi-Intro" Core Judgement,
    App "K-App" Core Judgement,
    SigmaForm "K-Sigma-Form" Core Judgement,
    Pair "K-Pair" Core Judgement,
    Fst "K-Fst" Core Judgement,
    Snd "K-Snd" Core Judgement,
    PathForm "K-Path-Form" Core Judgement,
    Refl "K-Refl" Core Judgement,
    J "K-J" Core Judgement,
    NormalForm "K-NormalForm" Core Judgement,
    Level "K-Level" Core Equation,
    Beta "K-Beta" Core Equation,
    PairBeta "K-Pair-Beta" Core Equation,
    JBeta "K-J-Beta" Core Equation,
    Eta "K-Eta" Core Equation,
    PairEta "K-Pair-Eta" Core Equation,
    Let "K-Let" Full Judgement,
    Refine "K-Refine" Full Judgement,
    UniverseAscent "K-Universe-Ascent" Full Judgement,
    Projection "K-Projection" Full Judgement,
    NatLiteral "K-Nat-Literal" Full Judgement,
    StringLiteral "K-String-Literal" Full Judgement,
    ByteLiteral "K-Byte-Literal" Full Judgement,
    SmtReplay "K-SMT-Replay" Full Judgement,
    Declaration "K-Declaration" Full Judgement,
    FrameworkAxiom "K-Framework-Axiom" Full Judgement,
    Inductive "K-Inductive" Full Judgement,
    Positivity "K-Positivity" Full Judgement,
    Nested "K-Nested" Full Judgement,
    FeatureFlags "K-Feature-Flags" Full Judgement,
    Recursor "K-Recursor" Full Judgement,
    Quotient "K-Quotient" Full Judgement,
    Prop "K-Prop" Full Equation,
    ProofIrrelevance "K-Proof-Irrelevance" Full Equation,
    Delta "K-Delta" Full Equation,
    Iota "K-Iota" Full Equation,
    AxiomK "K-Axiom-K" Full Equation,
    StructEta "K-Struct-Eta" Full Equation,
    UnitEta "K-Unit-Eta" Full Equation,
    MajorEta "K-Major-Eta" Full Equation,
    NestedUnitEta "K-Nested-Unit-Eta" Full Equation,
    PartialEta "K-Partial-Eta" Full Equation,
    Arithmetic "K-Arithmetic" Full Equation,
}

impl Rule {
    /// The rule that infers a type for the constructor of `term`.
    pub fn of(term: Term) -> Rule {
        match term {
            Term::Var(_) | Term::Local(_) => Rule::Var,
            Term::Sort(_) => Rule::Universe,
            Term::Pi(..) => Rule::PiForm,
            Term::Lam(..) => Rule::PiIntro,
            Term::App(..) => Rule::App,
            Term::Sigma(..) => Rule::SigmaForm,
            Term::Pair(..) => Rule::Pair,
            Term::Fst(_) => Rule::Fst,
            Term::Snd(_) => Rule::Snd,
            Term::Id { .. } => Rule::PathForm,
            Term::Refl(_) => Rule::Refl,
            Term::J { .. } => Rule::J,
            Term::Refine(..) => Rule::Refine,
            Term::Let { .. } => Rule::Let,
            Term::Const(..) => Rule::UniverseAscent,
            Term::Proj { .. } => Rule::Projection,
            Term::Nat(_) => Rule::NatLiteral,
            Term::Str(_) => Rule::StringLiteral,
            Term::Bytes(_) => Rule::ByteLiteral,
            Term::Replay(_) => Rule::SmtReplay,
        }
    }

    pub fn from_name(name: &str) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.name() == name)
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}
