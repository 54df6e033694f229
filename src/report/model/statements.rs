//! The verdicts of `compare` and of `check-proof --statements`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::row::{Source, Status};
use crate::policy::statements::{Difference, Mismatch};

/// The verdict on one theorem or definition hole in one input.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct StatementVerdict {
    /// The solution, or the input that was compared with a lock.
    pub input: String,
    pub name: String,
    pub outcome: StatementOutcome,
    /// Why it does not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
    /// A theorem's statement. For a hole, the solution's definition, and then those of the
    /// solution's own declarations that it uses, each followed by its explicit text if that differs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub text: Vec<String>,
    /// For a mismatch between compiled modules and a lock, the last declaration on the path of the
    /// difference that is in the statement's package.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StatementOutcome {
    Proved,
    /// The solution proves the negation, which the configuration permits.
    Disproved,
    /// A hole has an accepted value of the right type.
    Defined,
    /// A locked statement has its locked meaning.
    Unchanged,
    Missing,
    /// The declaration, or one that its statement depends on, is not the expected one.
    Mismatch,
    /// It depends on an axiom that is not permitted.
    ForbiddenAxiom,
    /// Every kernel rejects it, or one of its dependencies.
    Rejected,
    /// It could not be read or checked.
    NoVerdict,
    Disagreement,
}

impl StatementOutcome {
    pub fn status(self) -> Status {
        match self {
            Self::Proved | Self::Disproved | Self::Defined | Self::Unchanged => Status::Passed,
            Self::Missing | Self::Mismatch | Self::ForbiddenAxiom | Self::Rejected => {
                Status::Failed
            }
            Self::NoVerdict => Status::NoVerdict,
            Self::Disagreement => Status::Disagreement,
        }
    }
}

impl StatementVerdict {
    pub fn new(input: &str, name: &str, outcome: StatementOutcome) -> Self {
        let (input, name) = (input.to_owned(), name.to_owned());
        StatementVerdict {
            input,
            name,
            outcome,
            reason: None,
            difference: None,
            text: Vec::new(),
            source: None,
        }
    }

    pub fn set_failure(&mut self, outcome: StatementOutcome, reason: impl ToString) {
        (self.outcome, self.reason) = (outcome, Some(reason.to_string()));
    }

    pub fn set_mismatch(&mut self, mismatch: Mismatch) {
        match mismatch {
            Mismatch::Missing { .. } => self.set_failure(StatementOutcome::Missing, &mismatch),
            _ => self.set_failure(StatementOutcome::Mismatch, &mismatch),
        }
        if let Mismatch::Declaration(difference) = mismatch {
            self.difference = Some(difference);
        }
    }
}
