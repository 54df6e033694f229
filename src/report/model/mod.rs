//! The report as data. The runner and the gates build it, and `render` prints it.

mod axioms;
mod baseline;
mod document;
mod fuzz;
mod interned;
mod project;
mod provenance;
mod roster;
mod row;
mod statements;

pub use crate::syntax::Fragment;
pub use axioms::{AxiomUse, DependantSegment, Dependants, ExportDependants, Permission};
pub use baseline::BaselineOutcome;
pub use document::{Phase, Problem, Report};
pub use fuzz::{
    CampaignSummary, CaseFiles, ColumnCount, Diagnosis, EitherVerdict, Finding, InconclusiveCase,
    Independence, IndependenceViolation, Liveness, LivenessCounts, OmittedFindings, RecipeCount,
    RuleAtStake, RuleCount, Shard, Variation,
};
pub use project::PackageSummary;
pub use provenance::{
    AxiomFlags, ColumnOrigin, FileDigest, InputDigest, Invocation, Role, RunLimits, Selection,
};
pub use roster::{Roster, RosterEntry};
pub use row::{Agreement, Cause, CauseKind, Cell, Counts, Row, RuleRow, Source, Status};
pub use statements::{StatementOutcome, StatementVerdict};
