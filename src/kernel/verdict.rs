//! A checker's result for one certificate or declaration.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Rule;
use crate::syntax::{Store, TermId};

/// Why a kernel did not accept. The two cases are separate so that `?` cannot turn one into
/// the other.
#[derive(Clone, Debug)]
pub enum Stop {
    Reject(Box<Rejection>),
    GaveUp(Limit),
}

/// The bound that a kernel reached: see [`super::Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("out of fuel (raise --fuel)")]
    Fuel,
    #[error("recursion too deep (raise --max-depth)")]
    Depth,
    #[error("out of working memory (raise --max-memory)")]
    Memory,
    #[error("a number is too large (raise --max-literal-bits)")]
    Literal,
}

/// A premise that failed.
#[derive(Clone, Debug)]
pub struct Rejection {
    /// The rule whose premise it is. Only a child-process checker may omit it.
    pub rule: Option<Rule>,
    /// A description, such as "argument 1 of the application does not have the expected type".
    pub reason: Cow<'static, str>,
    /// The subterm of the input, as written there, at which it failed. Released programs name this
    /// field.
    pub place: Option<TermId>,
    pub mismatch: Option<Mismatch>,
}

/// Two terms that should have been convertible, for display only.
///
/// `Term::Local(n)` is the variable of the `n`th binder around the subterm, counted from the
/// outermost at 0, and [`crate::syntax::Term::ELIDED`] replaces each omitted subterm.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// A clone of the problem's store, with the two terms added.
    pub store: Store,
    pub expected: TermId,
    pub found: TermId,
}

/// One cell of the matrix.
#[derive(Clone, Debug)]
pub enum Verdict {
    Accept,
    Reject(Box<Rejection>),
    /// A configured limit was reached.
    GaveUp(Box<str>),
    /// The input is outside what the column covers.
    Unsupported(Box<str>),
    Crashed(Box<str>),
}

/// A verdict without its reasons.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Accept,
    Reject,
    GaveUp,
    Unsupported,
    Crashed,
}

impl Verdict {
    /// A rejection without a subterm or a mismatch.
    pub fn reject(rule: Option<Rule>, reason: impl Into<Cow<'static, str>>) -> Verdict {
        let rejection = Rejection { rule, reason: reason.into(), place: None, mismatch: None };
        Verdict::Reject(Box::new(rejection))
    }

    pub fn outcome(&self) -> Outcome {
        match self {
            Verdict::Accept => Outcome::Accept,
            Verdict::Reject(_) => Outcome::Reject,
            Verdict::GaveUp(_) => Outcome::GaveUp,
            Verdict::Unsupported(_) => Outcome::Unsupported,
            Verdict::Crashed(_) => Outcome::Crashed,
        }
    }

    /// The rule that a rejection names.
    pub fn rule(&self) -> Option<Rule> {
        match self {
            Verdict::Reject(rejection) => rejection.rule,
            _ => None,
        }
    }
}

impl From<Result<(), Stop>> for Verdict {
    fn from(result: Result<(), Stop>) -> Verdict {
        match result {
            Ok(()) => Verdict::Accept,
            Err(Stop::Reject(rejection)) => Verdict::Reject(rejection),
            Err(Stop::GaveUp(limit)) => Verdict::GaveUp(limit.to_string().into()),
        }
    }
}
