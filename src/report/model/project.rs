//! What a report says about compiled modules and their packages.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::row::Counts;

/// The declarations of one Lake package.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct PackageSummary {
    /// It is null for the modules that belong to no known package.
    pub name: Option<Arc<str>>,
    pub is_root: bool,
    pub module_count: usize,
    /// The modules whose typing results all come from the cache.
    pub cached_module_count: usize,
    /// It counts every declaration, whether or not it has a row.
    pub outcome: Counts,
    /// The number of unsafe and partial constants, which are outside the logic.
    pub skipped_count: usize,
    /// Their names, for the root package.
    pub skipped: Vec<String>,
    /// For the root package, the Lean files in its directory that are in no library or executable.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked_files: Vec<String>,
}
