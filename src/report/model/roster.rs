//! The `roster` section of a report.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::manifest::{self, Footprint};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Roster {
    pub proof_digest: String,
    /// Whether Lean built the proofs and reported on them. If not, an entry without faults is not
    /// confirmed.
    pub examined: bool,
    /// Each rule, then each theorem about the checker as a whole.
    pub entries: Vec<RosterEntry>,
    /// The number of declarations that the in-process kernels accepted in the compiled proofs.
    pub declarations_checked: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RosterEntry {
    pub id: String,
    pub status: Option<manifest::Status>,
    pub theorem: Option<String>,
    pub statement: Option<String>,
    pub citation: Option<String>,
    /// Computed from the proof. A cited rule has none, nor has a theorem that Lean did not report.
    pub footprint: Option<Footprint>,
    pub faults: Vec<String>,
}
