//! What a sorry baseline did in a run.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct BaselineOutcome {
    /// The entries that excused a use of `sorryAx`.
    pub used: BTreeSet<String>,
    /// The entries that the other uses need.
    pub missing: BTreeSet<String>,
    /// The entries that excused nothing. It is empty with `--only` and `--shard`.
    pub unused: BTreeSet<String>,
}

impl BaselineOutcome {
    /// A sentence for the used entries and one for the unused, if there are any. They are not escaped.
    pub fn list_notes(&self) -> impl Iterator<Item = String> {
        let notes = [
            ("The run depends on sorryAx. These entries of the baseline excused it", &self.used),
            ("This run did not need these entries of the sorry baseline", &self.unused),
        ];
        let notes = notes.into_iter().filter(|(_, entries)| !entries.is_empty());
        notes.map(|(text, entries)| {
            format!("{text}: {}", Vec::from_iter(entries.iter().map(String::as_str)).join(", "))
        })
    }
}
