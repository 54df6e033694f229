//! The errors of an import, with their values and positions.

use crate::format::{AmbiguousLineBreak, Bounds, ParseError};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ErrorKind {
    #[error("the file is empty")]
    EmptyProblem,
    #[error("this is neither a DIMACS problem, which starts with `p cnf`, nor an SMT-LIB script")]
    UnknownFormat,
    #[error("{}", AmbiguousLineBreak('\r'))]
    CarriageReturn,
    #[error("truncated: expected {0}")]
    Truncated(&'static str),
    #[error("expected {expected}, found `{found}`")]
    UnexpectedToken { expected: &'static str, found: String },
    #[error("{quantity} exceeds the limit of {limit}")]
    LimitExceeded { quantity: &'static str, limit: u64 },
    #[error("the proof ends before the empty clause")]
    MissingEmptyClause,

    #[error("CaDiCaL does not read `%` as the end of a problem; delete it and the text after it")]
    EndMarker,
    #[error("there are more clauses than the header's {declared}")]
    TooManyClauses { declared: usize },
    #[error("truncated: {found} of the header's {declared} clauses")]
    TooFewClauses { declared: usize, found: usize },
    #[error("literal {literal} is out of range: the maximum variable is {max_variable}")]
    LiteralOutOfRange { literal: i64, max_variable: usize },
    #[error("the proof has no steps, and the problem does not have the empty clause")]
    EmptyProof,
    #[error("this is a DRAT proof, which has no hints: run CaDiCaL with --lrat")]
    DratProof,
    #[error("clause {0} does not exist, or is deleted")]
    UnknownClause(i64),
    #[error("clause id {0} is in use or not positive: is this a proof of another problem?")]
    InvalidClauseId(i64),
    #[error("clause {clause} does not follow: hint {hint} is not a unit")]
    NonUnitHint { clause: i64, hint: i64 },
    #[error("clause {0} does not follow: its hints end without a conflict")]
    MissingConflict(i64),
    #[error(
        "clause {clause} is not a valid RAT step: \
         candidate {candidate} does not contain the negated pivot"
    )]
    UnexpectedCandidate { clause: i64, candidate: i64 },
    #[error(
        "clause {clause} is not a valid RAT step: \
         clause {candidate} contains the negated pivot, and is neither listed nor satisfied"
    )]
    MissingCandidate { clause: i64, candidate: i64 },
    #[error(
        "clause {clause} is not a valid RAT step: hint {hint} of candidate {candidate} is not a unit"
    )]
    NonUnitCandidateHint { clause: i64, candidate: i64, hint: i64 },
    #[error(
        "clause {clause} is not a valid RAT step: \
         the hints of candidate {candidate} end without a conflict"
    )]
    MissingCandidateConflict { clause: i64, candidate: i64 },

    #[error("{}", .0.build_nesting_error())]
    NestingLimit(Bounds),
    #[error("once expanded, this term is {}", .0.build_nesting_error())]
    ExpandedNestingLimit(Bounds),
    #[error("the logic `{0}` is not supported, only QF_UF")]
    UnsupportedLogic(String),
    #[error("`{name}` with {argument_count} arguments is not a supported command")]
    UnsupportedCommand { name: String, argument_count: usize },
    #[error("`{0}` after `check-sat` is not supported")]
    CommandAfterCheckSat(String),
    #[error("`{0}` is not supported here in QF_UF")]
    UnsupportedToken(String),
    #[error("`{0}` is already declared")]
    DuplicateDeclaration(String),
    #[error("`{0}` cannot be bound again in this scope")]
    DuplicateBinding(String),
    #[error("the sort `{0}` is not declared, nor is it part of QF_UF")]
    UnknownSort(String),
    #[error("`{0}` is not declared, nor is it part of QF_UF")]
    UnknownSymbol(String),
    #[error("`{name}` takes {expected} arguments, not {found}")]
    ArityMismatch { name: String, expected: usize, found: usize },
    #[error("the operator `{name}` cannot take {found} arguments")]
    OperatorArity { name: String, found: usize },
    #[error("`{0}` is a variable, and takes no arguments")]
    AppliedVariable(String),
    #[error("this term has the sort {found}, expected {expected}")]
    SortMismatch { expected: String, found: String },
    /// Not an error in a proof, where the steps that unfold a `define-fun` are higher-order.
    #[error("`{0}` is a function, not a term")]
    HigherOrderTerm(String),
    #[error("the term named `{0}` cannot contain a parameter")]
    OpenNamedTerm(String),
    #[error("the term `{0}` depends on its own label")]
    CyclicLabel(String),

    #[error(
        "there is no Alethe proof here: have cvc5 answer `(get-proof)`, \
         with --produce-proofs and --proof-format-mode=alethe"
    )]
    MissingProof,
    #[error("{0}")]
    SolverError(String),
    #[error("the solver answered `{0}`")]
    NotUnsat(String),
    #[error("no earlier step has the id `{0}`")]
    UnknownPremise(String),
    #[error("`{0}` assumes what the problem does not assert")]
    InvalidAssumption(String),
    #[error("step `{0}` does not follow from its premises")]
    InvalidStep(String),
    #[error(
        "step `{0}` does not follow from its premises, since it relies on cvc5's symmetry breaking: \
         run cvc5 with --no-symmetry-breaker, or set its option `symmetry-breaker` to `false`"
    )]
    SymmetryBreaking(String),
    #[error("the elaboration of step `{0}` exceeds the work limit")]
    WorkLimit(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputRole {
    Problem,
    Proof,
}

/// Why there is no certificate.
#[derive(Debug)]
pub struct ImportError {
    pub role: InputRole,
    pub kind: Box<ErrorKind>,
    /// The message of `kind`, with its position.
    pub error: ParseError,
}

impl ImportError {
    /// Whether the proof is well formed and supported, but does not refute the problem.
    pub fn is_rejection(&self) -> bool {
        use ErrorKind::*;
        let is_invalid = matches!(
            *self.kind,
            UnknownClause(_)
                | InvalidClauseId(_)
                | NonUnitHint { .. }
                | MissingConflict(_)
                | UnexpectedCandidate { .. }
                | MissingCandidate { .. }
                | NonUnitCandidateHint { .. }
                | MissingCandidateConflict { .. }
                | UnknownSymbol(_)
                | ArityMismatch { .. }
                | SortMismatch { .. }
                | UnknownPremise(_)
                | InvalidAssumption(_)
                | InvalidStep(_)
                | SymmetryBreaking(_)
                | MissingEmptyClause
                | NotUnsat(_)
        );
        is_invalid && self.role == InputRole::Proof
    }
}

/// A byte offset in an input.
#[derive(Clone, Copy)]
pub enum Offset {
    Text(usize),
    Binary(usize),
}

/// An error whose line and column are not computed yet, since that takes linear time.
pub struct ValidationError {
    pub kind: Box<ErrorKind>,
    offset: Option<Offset>,
    /// Another error in the same input, which the message refers to.
    related: Option<Box<ValidationError>>,
}

pub type Result<T, E = ValidationError> = std::result::Result<T, E>;

impl From<ErrorKind> for ValidationError {
    fn from(kind: ErrorKind) -> Self {
        ValidationError { kind: Box::new(kind), offset: None, related: None }
    }
}

impl ValidationError {
    pub fn new(kind: ErrorKind, offset: Offset) -> Self {
        ValidationError { offset: Some(offset), ..kind.into() }
    }

    pub fn with_related(self, related: Option<ValidationError>) -> Self {
        ValidationError { related: related.map(Box::new), ..self }
    }

    /// Resolves the offset against `input`, the decoded contents of the file with this `role`.
    pub fn into_import_error(self, role: InputRole, input: &[u8]) -> ImportError {
        let kind = ErrorKind::clone(&self.kind);
        let mut error = match self.offset {
            None => ParseError::new(kind),
            Some(Offset::Text(offset)) => ParseError::new(kind).after_text(&input[..offset]),
            Some(Offset::Binary(offset)) => ParseError::new(format!("at byte {offset}: {kind}")),
        };
        if let Some(related) = self.related {
            error = error.with_reference(related.into_import_error(role, input).error);
        }
        ImportError { role, kind: self.kind, error }
    }
}

/// An [`ErrorKind::UnexpectedToken`] that shows at most 40 bytes of `found`.
pub fn describe_unexpected(expected: &'static str, found: &[u8]) -> ErrorKind {
    let found = String::from_utf8_lossy(&found[..found.len().min(40)]).into_owned();
    ErrorKind::UnexpectedToken { expected, found }
}
