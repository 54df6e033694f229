//! The files that a manifest refers to, which no output of a run may replace.

use std::path::{Path, PathBuf};

use crate::format::read_settings;
use crate::manifest::Manifest;

/// The probe batteries that the manifest at `path` names, or none if it is unreadable.
pub fn list_probe_files(path: &Path) -> Vec<PathBuf> {
    // A pipe can be read only once, and the run needs it.
    let Some(Ok((Manifest { rules, .. }, _))) = path.is_file().then(|| read_settings(path)) else {
        return Vec::new();
    };
    let directory = path.with_file_name("");
    rules.into_iter().filter_map(|entry| Some(directory.join(entry.probes?))).collect()
}
