//! The `fuzz` section of a report.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::row::{Cell, Counts, Row};
use crate::kernel::{Outcome, Rule};
use crate::syntax::{Fragment, Theory};

/// The cases on which Lean's theory allows either verdict.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct EitherVerdict {
    pub cases: usize,
    /// The number that some columns accept and others reject. The campaign's `outcome` omits them.
    pub split: usize,
}

impl EitherVerdict {
    pub fn is_empty(&self) -> bool {
        self.cases == 0
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Summary")]
pub struct CampaignSummary {
    pub seed: u64,
    pub fragment: Fragment,
    /// The latest edition of a generated case. The report lists it among its `theories`.
    #[serde(skip)]
    pub latest_theory: Theory,
    pub shard: Shard,
    /// The number of seed certificates that were mutated.
    pub seeds: usize,
    pub cases: usize,
    /// The number of cases that each column covers.
    #[serde(rename = "judged")]
    pub covered: Vec<ColumnCount>,
    pub outcome: Counts,
    pub accept_share: f64,
    pub distinct_cases: usize,
    /// False if `distinct_cases` is estimated from a sample.
    pub distinct_exact: bool,
    pub median_nodes: u64,
    pub cases_per_second: u64,
    pub must_accept: usize,
    pub must_reject: usize,
    /// Absent if there is no such case.
    #[serde(default, skip_serializing_if = "EitherVerdict::is_empty")]
    pub either_verdict: EitherVerdict,
    pub liveness: Liveness,
    /// Absent if no case was tested.
    #[serde(default, skip_serializing_if = "Independence::is_empty")]
    pub independence: Independence,
    pub rules: Vec<RuleCount>,
    pub recipes: Vec<RecipeCount>,
    pub findings: Vec<Finding>,
    pub left_out: OmittedFindings,
    /// Examples of the cases on which a checker gave up.
    pub gave_up: Vec<InconclusiveCase>,
}

/// One of `count` interleaved parts of a campaign or of a library, numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    pub number: u64,
    pub count: u64,
}

/// A group of failing cases, represented by one reduced certificate.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    #[serde(flatten)]
    pub row: Row,
    /// The number of the case that was reduced.
    pub case: u64,
    pub recipe: Cow<'static, str>,
    pub original_nodes: u64,
    pub nodes: u64,
    /// The number of cases in the group.
    pub occurrences: usize,
    /// Present if a case of the Lean fragment has an export.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<Diagnosis>,
    #[serde(flatten)]
    pub files: CaseFiles,
}

/// The smallest case of a group on which a checker gave up. It is not reduced.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct InconclusiveCase {
    #[serde(flatten)]
    pub row: Row,
    #[serde(flatten)]
    pub files: CaseFiles,
}

/// The files in which a case is saved.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CaseFiles {
    /// The certificate as a line of a battery.
    #[serde(skip)]
    pub entry: String,
    /// The text of its Lean export, if it has one.
    #[serde(skip)]
    pub export: Option<Vec<u8>>,
    /// The path of the saved certificate.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The path of the saved Lean export, if the certificate has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub export_file: Option<String>,
    /// The command that checks `file` again.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub reproduce: Option<String>,
}

/// The facts that settle a reduced disagreement.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    pub rule: RuleAtStake,
    pub lean_kernel: Cell,
    /// The declared operations that Lean computes by name. `lean_kernel` unfolds a wrong one instead.
    pub native_operations: Vec<String>,
}

/// What kernel A makes of a reduced input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RuleAtStake {
    Violated(Rule),
    /// It accepts: the rules for the last declaration or the claim, and the equations that it used.
    Satisfied(Vec<Rule>),
    Unknown,
}

/// The number of groups beyond the maximum that is reduced, and of the cases in them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LeftOut")]
pub struct OmittedFindings {
    pub groups: usize,
    pub cases: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ColumnCount {
    pub kernel: String,
    pub cases: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RuleCount {
    pub id: Rule,
    pub accepted: usize,
    pub rejected: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct RecipeCount {
    pub id: Cow<'static, str>,
    pub cases: usize,
    pub accepted: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Liveness {
    pub always_accept: LivenessCounts,
    pub always_reject: LivenessCounts,
}

impl Liveness {
    pub fn list_counts(&self) -> [(&'static str, LivenessCounts); 2] {
        [("always-accept", self.always_accept), ("always-reject", self.always_reject)]
    }
}

/// The effect of one constant kernel on the rows on which the real columns are unanimous.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Pin")]
pub struct LivenessCounts {
    /// The number of rows that must become disagreements.
    pub expected: usize,
    /// The number of rows that became disagreements.
    pub disagreed: usize,
    /// The number of rows in just one of these sets, and of batches with a wrong exit status.
    pub mismatched: usize,
}

impl std::ops::AddAssign for LivenessCounts {
    fn add_assign(&mut self, other: LivenessCounts) {
        self.expected += other.expected;
        self.disagreed += other.disagreed;
        self.mismatched += other.mismatched;
    }
}

/// The results of the oracle that a verdict depends only on a declaration's dependencies.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Independence {
    /// The number of cases that were tested.
    pub cases: usize,
    /// The number of cases that failed.
    pub failed: usize,
    /// One for each of the first few cases that failed.
    pub violations: Vec<IndependenceViolation>,
}

impl Independence {
    pub fn is_empty(&self) -> bool {
        self.cases == 0
    }
}

/// A way to check an export that must not change a verdict.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Variation {
    /// Whether unrelated ill-typed declarations are inserted.
    pub unrelated: bool,
    /// Whether just the last declaration and its dependencies are checked, as by `--only`.
    pub only: bool,
    pub jobs: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct IndependenceViolation {
    pub case: u64,
    pub kernel: String,
    pub declaration: String,
    pub variation: Variation,
    /// The outcome in the whole export on one thread.
    pub expected: Outcome,
    /// The outcome under `variation`.
    pub actual: Outcome,
    /// The case in readable notation, with any inserted declarations.
    pub certificate: String,
}
