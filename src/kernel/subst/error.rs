//! The premises that can fail, each with its rule and its message. No verdict depends on a message.

use super::Result;
use super::sequence_literal::SequenceKind;
use crate::kernel::{Rejection, Rule, Stop};

/// The subterm that a typing premise is about. Arguments, atoms and clauses are numbered from 1.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Subject {
    #[error("the claimed type")]
    ClaimedType,
    #[error("the certificate's term")]
    ClaimedTerm,
    #[error("the domain of the Π type")]
    PiDomain,
    #[error("the codomain of the Π type")]
    PiCodomain,
    #[error("the binder type of the λ")]
    BinderType,
    #[error("the body of the λ")]
    LambdaBody,
    #[error("argument {0} of the application")]
    Argument(u32),
    #[error("the first component of the Σ type")]
    SigmaFirst,
    #[error("the second component of the Σ type")]
    SigmaSecond,
    #[error("the component of the pair")]
    PairComponent,
    #[error("the type argument of Id")]
    IdType,
    #[error("the endpoint of Id")]
    IdEndpoint,
    #[error("the argument of refl")]
    ReflArgument,
    #[error("the base case of J")]
    JBase,
    #[error("the base type of the refinement")]
    RefineType,
    #[error("the predicate of the refinement")]
    RefinePredicate,
    #[error("the refined value")]
    RefineValue,
    #[error("the proof of the refinement's predicate")]
    RefineProof,
    #[error("the type annotation of the let")]
    LetType,
    #[error("the value of the let")]
    LetValue,
    #[error("the value of the declaration")]
    DeclaredValue,
    #[error("a constant that a {0} expands to")]
    LiteralConstant(SequenceKind),
    #[error("the unrolled proof of a worker")]
    WorkerProof,
    #[error("atom {0}")]
    Atom(u32),
    #[error("the proof of input clause {0}")]
    ClauseProof(u32),
    #[error("the type of a constructor field")]
    FieldType,
    #[error("a constructor type, with auxiliary types for its nested occurrences,")]
    NestedConstructorType,
}

impl Subject {
    fn get_rule(self) -> Rule {
        use Subject::*;
        match self {
            ClaimedType => Rule::Claim,
            ClaimedTerm => Rule::NormalForm,
            PiDomain | PiCodomain => Rule::PiForm,
            BinderType | LambdaBody => Rule::PiIntro,
            Argument(_) | WorkerProof => Rule::App,
            SigmaFirst | SigmaSecond => Rule::SigmaForm,
            PairComponent => Rule::Pair,
            IdType | IdEndpoint => Rule::PathForm,
            ReflArgument => Rule::Refl,
            JBase => Rule::J,
            RefineType | RefinePredicate | RefineValue | RefineProof => Rule::Refine,
            LetType | LetValue => Rule::Let,
            DeclaredValue => Rule::Declaration,
            LiteralConstant(kind) => kind.get_rule(),
            Atom(_) | ClauseProof(_) => Rule::SmtReplay,
            FieldType => Rule::Inductive,
            NestedConstructorType => Rule::Nested,
        }
    }
}

/// A failed premise. Fields and parameters are indexed from 0, as in projections.
#[derive(Debug, thiserror::Error)]
pub enum TypeError {
    #[error("{0} is not a type")]
    NotAType(Subject),
    #[error("{0} does not have the expected type")]
    TypeMismatch(Subject),
    #[error("variable #{index} is not bound")]
    UnboundVariable { index: u32 },
    #[error("the term contains a local variable that is not bound")]
    UnboundLocal,
    #[error("UniverseOverflow: Sort {level} has no type, since levels must be below 2^32")]
    UniverseOverflow { level: u128 },
    #[error("the binder type of the λ is not the expected domain")]
    BinderTypeMismatch,
    #[error("argument {argument} is applied to a term whose type is not a Π type")]
    FunctionExpected { argument: u32 },
    #[error("the argument of fst does not have a Σ type")]
    FstOfNonPair,
    #[error("the argument of snd does not have a Σ type")]
    SndOfNonPair,
    #[error("the argument of refl is not convertible with the left endpoint")]
    LeftEndpointMismatch,
    #[error("the argument of refl is not convertible with the right endpoint")]
    RightEndpointMismatch,
    #[error("the scrutinee of J does not have an Id type")]
    PathExpected,
    #[error("the motive of J does not have a Π type")]
    MotiveNotAFunction,
    #[error("the domain of the motive of J is not the type of the path's endpoints")]
    MotiveDomainMismatch,
    #[error("the codomain of the motive of J is not a sort")]
    MotiveCodomainNotASort,
    #[error("the predicate of the refinement is not a proposition")]
    PredicateNotAProposition,
    #[error("constant {name} is not declared earlier")]
    UnknownConstant { name: String },
    #[error("constant {name} has level count {found}, expected {expected}")]
    LevelCountMismatch { name: String, found: usize, expected: usize },
    #[error("the declaration of {name} has a free variable")]
    OpenDeclaration { name: String },
    #[error("the type of the projected value is not a structure named {name}")]
    StructureExpected { name: String },
    #[error("{name} does not have the flag `projections`")]
    NoProjections { name: String },
    #[error("structure {name} has no field {field}")]
    NoSuchField { name: String, field: u32 },
    #[error("field {field} of {name} is not a proof, but the projected value may be one")]
    DataFromProof { name: String, field: u32 },
    #[error(
        "field {field} of {name} follows field {earlier}, which is data that later types \
         depend on, but the projected value may be a proof"
    )]
    DependentDataInProof { name: String, field: u32, earlier: u32 },
    #[error("Nat is not declared as the inductive type of Nat.zero and Nat.succ")]
    InvalidNat,
    #[error("a {kind} needs {name}, which is not declared earlier")]
    MissingLiteralConstant { kind: SequenceKind, name: &'static str },
    #[error("the constants that a {0} expands to are not declared with the types that it needs")]
    InvalidLiteralConstants(SequenceKind),
    #[error("a byte literal needs the edition lean-4.38")]
    ByteLiteralInOlderEdition,
    #[error("literal {literal} names no atom: the atom count is {atom_count}")]
    UnknownAtom { literal: i32, atom_count: usize },
    #[error("the replay has proof count {found}, expected {expected}: one for each input clause")]
    ProofCountMismatch { found: usize, expected: usize },
    #[error("a deletion names clause {clause}, which does not exist or is already deleted")]
    UnknownDeletedClause { clause: u32 },
    #[error(
        "the derivation of clause {clause} uses clause {hint}, which does not exist or is \
         deleted"
    )]
    UnknownHint { clause: usize, hint: u32 },
    #[error(
        "the derivation of clause {clause} uses clause {hint}, which is not a unit clause \
         there"
    )]
    HintNotUnit { clause: usize, hint: u32 },
    #[error("the hints for clause {clause} end before a conflict")]
    NoConflict { clause: usize },
    #[error("the RAT step for clause {clause} has no pivot, since that clause is empty")]
    NoPivot { clause: usize },
    #[error(
        "candidate {candidate} of the RAT step for clause {clause} is out of order, is deleted, or \
         is not a clause with the negation of the pivot {pivot}"
    )]
    InvalidCandidate { clause: usize, candidate: u32, pivot: i32 },
    #[error("the hints for candidate {candidate} of clause {clause} end before a conflict")]
    NoCandidateConflict { clause: usize, candidate: u32 },
    #[error("the RAT step for clause {clause} has candidate count {found}, expected {expected}")]
    CandidateCountMismatch { clause: usize, found: usize, expected: usize },
    #[error("the last derived clause is not the empty clause")]
    NoEmptyClause,
    #[error("{name} is already declared")]
    DuplicateName { name: String },
    #[error("{name} has a duplicate level parameter")]
    DuplicateLevelParameter { name: String },
    #[error("level variable {level} is not a level parameter of {name}")]
    UndeclaredLevel { name: String, level: String },
    #[error("the declared type of {name} is not a type")]
    DeclaredTypeNotAType { name: String },
    #[error("the type of theorem {name} is not a proposition")]
    TheoremNotAProposition { name: String },
    #[error("the block declares no inductive type")]
    EmptyBlock,
    #[error("{name} is out of order: a block has types, then their constructors, then recursors")]
    MisplacedConstant { name: String },
    #[error("{name} does not have the level parameters of the block's first type")]
    LevelParametersDiffer { name: String },
    #[error("{name} declares {key} = {declared}, expected {expected}")]
    InductiveCountMismatch { name: String, key: &'static str, declared: u32, expected: usize },
    #[error("{name} declares {key} = {declared}, expected {}", !declared)]
    InductiveFlagMismatch { name: String, key: &'static str, declared: bool },
    #[error("the list `{key}` of {name} does not match the block")]
    InductiveListMismatch { name: String, key: &'static str },
    #[error("the type of {name} has no binder for parameter {index}")]
    MissingParameter { name: String, index: usize },
    #[error("parameter {index} of {name} does not have the type that it has in the block")]
    ParameterTypeMismatch { name: String, index: usize },
    #[error("the type of {name} does not end in a sort")]
    ResultNotASort { name: String },
    #[error("{name} is not in the same sort as the block's first type")]
    ResultSortMismatch { name: String },
    #[error(
        "constructor {name} does not return its inductive type, applied to the block's \
         parameters and to indices free of the block"
    )]
    InvalidConstructorResult { name: String },
    #[error("field {field} of {name} is in a larger sort than its inductive type")]
    FieldSortTooLarge { name: String, field: usize },
    #[error("the index types of the nested type {name} mention the block")]
    BlockInNestedIndices { name: String },
    #[error("field {field} of {name} has a type of the block to the left of an arrow")]
    NegativeOccurrence { name: String, field: usize },
    #[error("field {field} of {name} has an invalid occurrence of a type of the block")]
    InvalidOccurrence { name: String, field: usize },
    #[error("{name}, which a nested occurrence uses, is not well formed")]
    MalformedNestedType { name: String },
    #[error(
        "a parameter of the nested type {name} mentions a variable other than the block's \
         parameters"
    )]
    OpenNestedParameter { name: String },
    #[error(
        "with the nested type {name}, the block's type count exceeds its recursor count, \
         {recursor_count}"
    )]
    TooManyAuxiliaryTypes { name: String, recursor_count: usize },
    #[error("{name} states the flag `{flag}`, which is not allowed for it")]
    FeatureNotAllowed { name: String, flag: &'static str },
    #[error("the block has recursor count {declared}, expected {expected}: one for each type")]
    RecursorsMissingOrExtra { declared: usize, expected: usize },
    #[error("the block declares no recursor {name}")]
    MissingRecursor { name: String },
    #[error(
        "the level parameters of recursor {name} are not those of elimination into \
         {eliminates_into}"
    )]
    RecursorLevelsMismatch { name: String, eliminates_into: &'static str },
    #[error("recursor {name} declares {key} = {declared}, expected {expected}")]
    RecursorCountMismatch { name: String, key: &'static str, declared: u32, expected: usize },
    #[error("recursor {name} declares k = {declared}, expected {}", !declared)]
    KFlagMismatch { name: String, declared: bool },
    #[error("the list `{key}` of recursor {name} does not match the block")]
    RecursorListMismatch { name: String, key: &'static str },
    #[error("the declared type of recursor {name} is not the derived type")]
    RecursorTypeMismatch { name: String },
    #[error("the rule of recursor {name} for {constructor} is not the derived rule")]
    RuleMismatch { name: String, constructor: String },
    #[error("quotient constant {name} must be named {expected}")]
    QuotientNameMismatch { name: String, expected: &'static str },
    #[error("{name} has level parameter count {declared}, expected {expected}")]
    QuotientLevelCountMismatch { name: &'static str, declared: usize, expected: usize },
    #[error("the declared type of {name} is not the required type")]
    QuotientTypeMismatch { name: &'static str },
    #[error("{name} is not declared earlier as a quotient constant")]
    MissingQuotientConstant { name: &'static str },
    #[error("Eq is not declared as the inductive type of Eq.refl")]
    InvalidEq,
}

impl TypeError {
    fn get_rule(&self) -> Rule {
        use TypeError::*;
        match self {
            NotAType(subject) | TypeMismatch(subject) => subject.get_rule(),
            UnboundVariable { .. } | UnboundLocal => Rule::Var,
            UniverseOverflow { .. } => Rule::Universe,
            BinderTypeMismatch => Rule::PiIntro,
            FunctionExpected { .. } => Rule::App,
            FstOfNonPair => Rule::Fst,
            SndOfNonPair => Rule::Snd,
            LeftEndpointMismatch | RightEndpointMismatch => Rule::Refl,
            PathExpected | MotiveNotAFunction | MotiveDomainMismatch | MotiveCodomainNotASort => {
                Rule::J
            }
            PredicateNotAProposition => Rule::Refine,
            UnknownConstant { .. } | LevelCountMismatch { .. } | OpenDeclaration { .. } => {
                Rule::UniverseAscent
            }
            StructureExpected { .. }
            | NoProjections { .. }
            | NoSuchField { .. }
            | DataFromProof { .. }
            | DependentDataInProof { .. } => Rule::Projection,
            InvalidNat => Rule::NatLiteral,
            MissingLiteralConstant { kind, .. } | InvalidLiteralConstants(kind) => kind.get_rule(),
            ByteLiteralInOlderEdition => Rule::ByteLiteral,
            UnknownAtom { .. }
            | ProofCountMismatch { .. }
            | UnknownDeletedClause { .. }
            | UnknownHint { .. }
            | HintNotUnit { .. }
            | NoConflict { .. }
            | NoPivot { .. }
            | InvalidCandidate { .. }
            | NoCandidateConflict { .. }
            | CandidateCountMismatch { .. }
            | NoEmptyClause => Rule::SmtReplay,
            DuplicateName { .. }
            | DuplicateLevelParameter { .. }
            | UndeclaredLevel { .. }
            | DeclaredTypeNotAType { .. }
            | TheoremNotAProposition { .. } => Rule::Declaration,
            EmptyBlock
            | MisplacedConstant { .. }
            | LevelParametersDiffer { .. }
            | InductiveCountMismatch { .. }
            | InductiveFlagMismatch { .. }
            | InductiveListMismatch { .. }
            | MissingParameter { .. }
            | ParameterTypeMismatch { .. }
            | ResultNotASort { .. }
            | ResultSortMismatch { .. }
            | InvalidConstructorResult { .. }
            | FieldSortTooLarge { .. }
            | BlockInNestedIndices { .. } => Rule::Inductive,
            NegativeOccurrence { .. } | InvalidOccurrence { .. } => Rule::Positivity,
            MalformedNestedType { .. }
            | OpenNestedParameter { .. }
            | TooManyAuxiliaryTypes { .. } => Rule::Nested,
            FeatureNotAllowed { .. } => Rule::FeatureFlags,
            RecursorsMissingOrExtra { .. }
            | MissingRecursor { .. }
            | RecursorLevelsMismatch { .. }
            | RecursorCountMismatch { .. }
            | KFlagMismatch { .. }
            | RecursorListMismatch { .. }
            | RecursorTypeMismatch { .. }
            | RuleMismatch { .. } => Rule::Recursor,
            QuotientNameMismatch { .. }
            | QuotientLevelCountMismatch { .. }
            | QuotientTypeMismatch { .. }
            | MissingQuotientConstant { .. }
            | InvalidEq => Rule::Quotient,
        }
    }
}

impl From<TypeError> for Stop {
    #[cold]
    #[inline(never)]
    fn from(error: TypeError) -> Stop {
        let (rule, reason) = (Some(error.get_rule()), error.to_string().into());
        Stop::Reject(Box::new(Rejection { rule, reason, place: None, mismatch: None }))
    }
}

/// Rejects unless `condition` holds. `build_error` runs only on failure.
#[inline]
pub fn check_premise(condition: bool, build_error: impl FnOnce() -> TypeError) -> Result<()> {
    if condition { Ok(()) } else { Err(build_error().into()) }
}

/// Out of line, so that a variable lookup stays small enough to inline.
#[cold]
#[inline(never)]
pub fn reject_unbound(index: u32) -> Stop {
    TypeError::UnboundVariable { index }.into()
}
