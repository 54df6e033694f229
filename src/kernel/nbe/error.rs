//! The premises that can fail, with the values that a message names. Indices count from 0. A
//! message counts arguments from 1, as it does the atoms, clauses and steps of a replay.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CheckError {
    #[error("no enclosing binder binds this variable")]
    UnboundVariable,
    #[error("UniverseOverflow: a written sort must have a level below 2^32")]
    UniverseOverflow,
    #[error("constant {name} is not in scope")]
    UnknownConstant { name: String },
    #[error("constant {name} is applied to {found} levels, expected {expected}")]
    LevelCountMismatch { name: String, found: usize, expected: usize },
    #[error("the inferred type does not reduce to {expected}")]
    UnexpectedTypeHead { expected: &'static str },
    #[error("a value produced by reduction has no inferable type")]
    UntypedValue,
    #[error("{literal} literal needs the standard declarations of {constants}")]
    LiteralUnsupported { literal: &'static str, constants: &'static str },
    #[error("a byte literal needs the edition lean-4.38")]
    ByteLiteralEdition,

    #[error("the inferred type of the term differs from claimed_type")]
    ClaimMismatch,
    #[error("the inferred type of the value differs from the declared type")]
    ValueMismatch,
    #[error("the type of argument {} differs from the one that {function} expects", .index + 1)]
    ArgumentMismatch { function: String, index: usize },
    #[error("the binder type of the λ differs from the domain of the expected Π")]
    BinderMismatch,
    #[error("the type of the λ's body differs from the codomain of the expected Π")]
    BodyMismatch,
    #[error("the type of the {} component of the pair differs from the expected one", if *.index == 0 { "first" } else { "second" })]
    ComponentMismatch { index: u32 },
    #[error("the type of the {} endpoint differs from the carrier of Id", name_endpoint(*.index))]
    EndpointTypeMismatch { index: u32 },
    #[error("the type of the argument of refl differs from the carrier of the expected Id")]
    ReflCarrierMismatch,
    #[error("the argument of refl differs from the {} endpoint of the expected Id", name_endpoint(*.index))]
    ReflEndpointMismatch { index: u32 },
    #[error("the domain of J's motive differs from the carrier of its scrutinee")]
    MotiveDomainMismatch,
    #[error("the type of J's base case differs from the motive at the left endpoint")]
    BaseCaseMismatch,
    #[error("the type of the operand is not a structure {structure} with a field {field}")]
    InvalidProjection { structure: String, field: u32 },
    #[error("projecting field {field} from a proof of {structure} exposes data field {data_field}")]
    DataProjection { structure: String, field: u32, data_field: u32 },
    #[error("{structure} does not have the flag projections")]
    ProjectionsDisabled { structure: String },

    #[error("an earlier constant already has the name {name}")]
    DuplicateName { name: String },
    #[error("level_params of {name} lists {parameter} twice")]
    DuplicateLevelParam { name: String, parameter: String },
    #[error("level variable {variable} is missing from level_params")]
    UndeclaredLevel { variable: String },
    #[error("theorem {name} has a type whose sort is not Prop")]
    TheoremNotProp { name: String },
    #[error("{name} declares {field} = {declared}, expected {expected}")]
    MetadataMismatch { name: String, field: &'static str, declared: String, expected: String },

    #[error("constant {index} of the block breaks the order types, constructors, recursors")]
    MalformedBlock { index: usize },
    #[error("binder {index} in the type of {name} is not parameter {index} of the block")]
    ParameterMismatch { name: String, index: usize },
    #[error("the type of {name} does not reduce to a telescope that ends in a sort")]
    InvalidArity { name: String },
    #[error("the result sort of {name} differs from that of {first}")]
    ResultSortMismatch { name: String, first: String },
    #[error("the type of auxiliary type {name} mentions the block")]
    RecursiveArity { name: String },
    #[error("{constructor} must return {inductive} at the parameters, with non-recursive indices")]
    InvalidConstructorResult { constructor: String, inductive: String },
    #[error("the sort of field {field} of {constructor} is not bounded by the result sort")]
    FieldSortTooLarge { constructor: String, field: usize },
    #[error("field {field} of {constructor} mentions the block in the domain of a Π")]
    NegativeOccurrence { constructor: String, field: usize },
    #[error("field {field} of {constructor} mentions the block but does not return a type of it")]
    InvalidOccurrence { constructor: String, field: usize },
    #[error("parameter {index} of a nested {inductive} depends on a bound variable")]
    OpenNestedParameter { inductive: String, index: usize },
    #[error("nesting {inductive} needs more recursors than the {recursor_count} declared")]
    TooManyAuxiliaryTypes { inductive: String, recursor_count: usize },
    #[error("the block of nested type {inductive} is malformed")]
    MalformedNestedType { inductive: String },
    #[error("{name} has the flag {flag}, which requires {requirement}")]
    FlagNotAllowed { name: String, flag: &'static str, requirement: &'static str },

    #[error("the block declares no recursor {name}")]
    MissingRecursor { name: String },
    #[error("{name} must have one level parameter for its motives before those of the block")]
    MissingMotiveLevel { name: String },
    #[error("the type of {name} differs from the derived one at {part} {index}")]
    RecursorTypeMismatch { name: String, part: &'static str, index: usize },
    #[error("the rule of {name} for {constructor} differs from the derived one")]
    RecursorRuleMismatch { name: String, constructor: String },

    #[error("the type of {name} is not the one that K-Quotient prescribes")]
    QuotientTypeMismatch { name: String },
    #[error("{name} needs the standard declaration of {dependency}")]
    QuotientDependency { name: String, dependency: &'static str },

    #[error("the type of atom {atom} is not Prop")]
    AtomNotProp { atom: u32 },
    #[error("literal {literal} is out of range for {atom_count} atoms")]
    LiteralOutOfRange { literal: i32, atom_count: usize },
    #[error("the proof of input clause {clause} has a type other than that clause")]
    ClauseProofMismatch { clause: u32 },
    #[error("step {step} refers to clause {clause}, which is undefined or deleted")]
    MissingClause { step: usize, clause: u32 },
    #[error("in step {step}, hinted clause {clause} has two literals that are not false")]
    HintNotUnit { step: usize, clause: u32 },
    #[error("the hints of step {step} end without a conflict")]
    NoConflict { step: usize },
    #[error("RAT step {step} has an empty clause, and so no pivot")]
    MissingPivot { step: usize },
    #[error("RAT step {step} lists {found} candidates, but {expected} clauses contain {literal}")]
    CandidateCountMismatch { step: usize, literal: i32, found: usize, expected: usize },
    #[error("in RAT step {step}, candidate {clause} is out of order or does not contain {literal}")]
    InvalidCandidate { step: usize, clause: u32, literal: i32 },
    #[error("in RAT step {step}, the hints of candidate {clause} end without a conflict")]
    NoCandidateConflict { step: usize, clause: u32 },
    #[error("the refutation does not end by deriving the empty clause")]
    NoEmptyClause,
}

fn name_endpoint(index: u32) -> &'static str {
    if index == 0 { "left" } else { "right" }
}
