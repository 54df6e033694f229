//! The rows of the matrix, and the status that each implies.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kernel::{Outcome, Rule};
use crate::syntax::{Layer, Theory};

/// The result of a run. Of several, the greatest takes precedence.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    NoVerdict,
    Failed,
    Disagreement,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Status::Passed => 0,
            Status::Failed => 1,
            Status::NoVerdict => 2,
            Status::Disagreement => 3,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    UnanimousAccept,
    UnanimousReject,
    Disagreement,
    Inconclusive,
    /// A rule with no certificate.
    NotYetSelfHosting,
}

impl FromIterator<Outcome> for Agreement {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Agreement {
        let bits = outcomes.into_iter().fold(0, |bits, outcome| bits | 1 << outcome as u8);
        let contains = |outcome: Outcome| bits & 1 << outcome as u8 != 0;
        match (contains(Outcome::Accept), contains(Outcome::Reject)) {
            _ if contains(Outcome::Crashed) => Agreement::Disagreement,
            (true, true) => Agreement::Disagreement,
            _ if contains(Outcome::GaveUp) => Agreement::Inconclusive,
            (false, false) => Agreement::Inconclusive,
            (true, false) => Agreement::UnanimousAccept,
            (false, true) => Agreement::UnanimousReject,
        }
    }
}

/// One kernel's verdict in a row.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Cell {
    pub kernel: Cow<'static, str>,
    /// `None` unless the outcome is to accept or to reject.
    pub accepted: Option<bool>,
    pub outcome: Outcome,
    pub rule: Option<Rule>,
    pub error: Option<Cow<'static, str>>,
}

/// The verdicts on one certificate or declaration.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    pub id: String,
    /// The edition in which it was checked, if that is not `lean-4.26`.
    #[serde(default, skip_serializing_if = "is_default_theory")]
    pub theory: Theory,
    pub agreement: Agreement,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_outcome: Option<bool>,
    /// How unanimous verdicts differ from what the battery expects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unexpected: Option<String>,
    pub verdicts: Vec<Cell>,
    /// In readable notation, if the row fails a gate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate: Option<String>,
    /// Where it is declared, if it comes from a compiled module.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// Why it fails, if it is a declaration that fails because of a dependency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Box<Cause>>,
}

/// The location of a declaration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    pub module: Arc<str>,
    /// The module's source file, if it is known.
    pub file: Option<Arc<str>>,
    /// From 1. A generated declaration has the line of the declaration that its name extends.
    pub line: Option<u32>,
}

/// The dependency that a row's failure is inherited from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Cause {
    pub kind: CauseKind,
    /// The id of the declaration or axiom.
    pub root: String,
    /// The next declaration on a shortest path to `root`: that itself, or a row with a `cause`.
    pub via: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CauseKind {
    /// A declaration that a kernel did not accept.
    Declaration,
    /// An axiom that the policy forbids.
    Axiom,
}

fn is_default_theory(theory: &Theory) -> bool {
    *theory == Theory::default()
}

impl Row {
    /// The row's status in a gate, where a unanimous rejection is not a failure.
    pub fn status(&self) -> Status {
        match self.agreement {
            Agreement::Disagreement => Status::Disagreement,
            Agreement::Inconclusive => Status::NoVerdict,
            _ if self.unexpected.is_some() => Status::Failed,
            _ => Status::Passed,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    pub unanimous_accept: usize,
    pub unanimous_reject: usize,
    pub disagreements: usize,
    pub inconclusive: usize,
    /// Unanimous, but not as the battery expects.
    pub unexpected: usize,
}

impl<'a> FromIterator<&'a Row> for Counts {
    fn from_iter<I: IntoIterator<Item = &'a Row>>(rows: I) -> Counts {
        let mut counts = Counts::default();
        for row in rows {
            counts.unexpected += usize::from(row.unexpected.is_some());
            counts.add_agreement(row.agreement);
        }
        counts
    }
}

impl Counts {
    pub fn add_agreement(&mut self, agreement: Agreement) {
        *match agreement {
            Agreement::UnanimousAccept => &mut self.unanimous_accept,
            Agreement::UnanimousReject => &mut self.unanimous_reject,
            Agreement::Disagreement => &mut self.disagreements,
            Agreement::Inconclusive | Agreement::NotYetSelfHosting => &mut self.inconclusive,
        } += 1;
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.unanimous_accept += other.unanimous_accept;
        self.unanimous_reject += other.unanimous_reject;
        self.disagreements += other.disagreements;
        self.inconclusive += other.inconclusive;
        self.unexpected += other.unexpected;
    }
}

/// A line of the per-rule table.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RuleRow {
    pub id: Rule,
    pub layer: Layer,
    /// `agreement` and `verdicts` are those of the certificate with the greatest status or, if all
    /// pass, of one that is accepted.
    pub agreement: Agreement,
    pub verdicts: Vec<Cell>,
    pub certificates: Vec<Row>,
}

impl RuleRow {
    pub fn new(id: Rule, certificates: Vec<Row>) -> RuleRow {
        let get_rank = |row: &&Row| (row.status(), row.agreement == Agreement::UnanimousAccept);
        let representative = certificates.iter().rev().max_by_key(get_rank);
        let agreement = representative.map_or(Agreement::NotYetSelfHosting, |row| row.agreement);
        let verdicts = representative.map(|row| row.verdicts.clone()).unwrap_or_default();
        RuleRow { id, layer: id.layer(), agreement, verdicts, certificates }
    }
}
