//! The top level of a report.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::axioms::AxiomUse;
use super::fuzz::{CampaignSummary, Shard};
use super::interned::{self, InternedStr};
use super::project::PackageSummary;
use super::provenance::{AxiomFlags, ColumnOrigin, InputDigest, Invocation, RunLimits, Selection};
use super::roster::Roster;
use super::row::{Agreement, Counts, Row, RuleRow, Status};
use super::statements::{StatementOutcome, StatementVerdict};
use crate::format::json::SCHEMA_VERSION;
use crate::format::module::ModuleSummary;
use crate::manifest::Manifest;
use crate::syntax::Theory;

/// A failure that belongs to no row.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    pub status: Status,
    pub message: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Phase {
    pub phase: String,
    /// For the phase `declaration`, the id of one of the slowest declarations. Its time is
    /// included in that of the columns too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declaration: Option<String>,
    /// For the phase `start`, whose `ms` is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invocation: Option<Invocation>,
    pub ms: f64,
}

// Every field that a renderer reads is serialised, and a field that 0.1.0 lacks has a default.
/// The inputs of a run, each kernel's verdicts, and the resulting status.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    #[schemars(extend("const" = SCHEMA_VERSION))]
    pub schema_version: u64,
    /// The name of the gate, or `check-proof`.
    #[serde(deserialize_with = "interned::deserialize_string")]
    pub gate: InternedStr,
    /// The release of the tool, and so of its kernels.
    #[serde(deserialize_with = "interned::deserialize_string")]
    pub version: InternedStr,
    /// The SHA-256 of the tool's sources, its dependencies' versions and its compiler.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_id: Option<String>,
    /// The Lean release of the Lean columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(default, deserialize_with = "interned::deserialize_option")]
    pub lean_version: Option<InternedStr>,
    /// The editions of the calculus in which the rows and the fuzz cases were checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub theories: Vec<Theory>,
    pub status: Status,
    pub load_bearing: bool,
    pub kernels: Vec<Cow<'static, str>>,
    /// `battery_size` and `outcome` count `rows` or, for the fuzz gate, all of its cases.
    pub battery_size: usize,
    pub outcome: Counts,
    pub problems: Vec<Problem>,
    pub notes: Vec<String>,
    pub columns: Vec<ColumnOrigin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
    pub inputs: Vec<InputDigest>,
    /// The compiled modules that were read, each after its imports.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<ModuleSummary>,
    /// The packages of a Lake project, in the order of their first modules.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<PackageSummary>,
    /// The part of the modules that was checked, if it is not all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    pub axiom_flags: AxiomFlags,
    pub limits: RunLimits,
    pub rows: Vec<Row>,
    pub rules: Vec<RuleRow>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub regressions: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axioms: Option<Vec<AxiomUse>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roster: Option<Roster>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fuzz: Option<CampaignSummary>,
    /// The declarations selected by name, and the claim of each file with one certificate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub statements: Vec<String>,
    /// The verdict on each theorem of a challenge in each solution, or on each locked statement.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub statement_verdicts: Vec<StatementVerdict>,
    pub timings: Vec<Phase>,
    pub duration_ms: f64,
    /// Whether a unanimous rejection fails the run, as it does in `check-proof`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub requires_acceptance: bool,
    /// Whether the report merges several gates, so that a terminal shows a summary of each.
    /// The reader derives it from `gate`.
    #[serde(skip)]
    pub merges_gates: bool,
    /// The manifest of kernel C, if that is a column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest: Option<Manifest>,
}

impl Report {
    /// Every row. A row of a user's battery that tests a rule occurs twice.
    pub fn iter_all_rows(&self) -> impl Iterator<Item = &Row> {
        let rule_rows = self.rules.iter().flat_map(|rule| &rule.certificates);
        self.rows.iter().chain(rule_rows).chain(&self.regressions)
    }

    pub fn find_invocation(&self) -> Option<&Invocation> {
        self.timings.iter().find_map(|timing| timing.invocation.as_ref())
    }

    /// The greatest status among the rows, the problems and the verdicts on statements.
    pub fn compute_status(&self) -> Status {
        let row_statuses = self.iter_all_rows().map(|row| self.get_row_status(row));
        let statuses = row_statuses.chain(self.problems.iter().map(|problem| problem.status));
        let outcomes = self.statement_verdicts.iter().map(|verdict| verdict.outcome);
        statuses.chain(outcomes.map(StatementOutcome::status)).max().unwrap_or(Status::Passed)
    }

    /// Whether there is no problem, and every row is unanimous and as expected.
    pub fn compute_load_bearing(&self) -> bool {
        self.problems.is_empty()
            && self
                .statement_verdicts
                .iter()
                .all(|verdict| verdict.outcome.status() == Status::Passed)
            && self.iter_all_rows().all(|row| row.status() == Status::Passed)
    }

    /// The status that `row` contributes to this run.
    pub fn get_row_status(&self, row: &Row) -> Status {
        let is_failure = self.requires_acceptance && row.agreement == Agreement::UnanimousReject;
        if is_failure { Status::Failed } else { row.status() }
    }
}
