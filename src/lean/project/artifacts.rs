//! The files that Lake reports for a module, and whether they still contain what it built.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::names::format_build_command;
use crate::format::module::{ModuleFiles, ModuleName};
use crate::lean::error::{LeanError, ModuleError, add_path_context};

/// The `.olean` parts of a module, in order, among its other outputs.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum ImportArtifacts {
    /// One list for each kind of file, as in Lean 4.33.
    Grouped(Vec<Vec<PathBuf>>),
    /// One list, as in earlier releases.
    Flat(Vec<PathBuf>),
}

impl ImportArtifacts {
    /// Relative paths start at `project_directory`.
    pub fn into_module_files(self, name: ModuleName, project_directory: &Path) -> ModuleFiles {
        let paths = match self {
            ImportArtifacts::Grouped(groups) => groups.concat(),
            ImportArtifacts::Flat(paths) => paths,
        };
        let is_part = |path: &PathBuf| {
            let extension = path.extension().and_then(|extension| extension.to_str());
            matches!(extension, Some("olean" | "server" | "private"))
        };
        let parts = paths.into_iter().filter(is_part).map(|path| project_directory.join(path));
        ModuleFiles { name, parts: parts.collect() }
    }
}

/// [`compute_file_hash`], or a function that remembers its results for unchanged files.
pub type FileHasher = Box<dyn Fn(&Path) -> io::Result<u64> + Sync>;

/// Lean's `ByteArray.hash` of the contents of the file at `path`.
pub fn compute_file_hash(path: &Path) -> io::Result<u64> {
    const SEED: u64 = 11;
    Ok(murmur2::murmur64a(&std::fs::read(path)?, SEED))
}

/// The `.olean` file at `path`, and the other parts that exist beside it.
pub(super) fn list_parts(path: PathBuf) -> Vec<PathBuf> {
    let extra_parts = ["server", "private"].map(|part| path.with_added_extension(part));
    [path].into_iter().chain(extra_parts.into_iter().take_while(|part| part.is_file())).collect()
}

/// Whether the `.olean` file of `name` at `path` is in Lake's artifact cache, which names each file
/// after its hash.
pub(super) fn is_in_artifact_cache(name: &ModuleName, path: &Path) -> bool {
    path.file_stem() != name.0.last().map(AsRef::as_ref)
}

/// Fails if a part of `module` does not have the hash that Lake recorded when it built the module.
/// Lake itself compares only a module's inputs, so it does not notice a replaced output.
pub(super) fn verify_hashes(module: &ModuleFiles, hasher: &FileHasher) -> Result<(), LeanError> {
    for (path, artifact_name) in module.parts.iter().zip(read_artifact_names(module)?) {
        let expected = artifact_name.split('.').next().unwrap_or_default().to_owned();
        let hashes = derive_lake_hashes(hasher(path).map_err(add_path_context(path))?);
        if !hashes.iter().any(|hash| format!("{hash:016x}") == expected) {
            let (name, path) = (module.name.clone(), path.clone());
            let build_command = format_build_command(std::slice::from_ref(&name));
            return Err(ModuleError::HashMismatch { name, path, expected, build_command }.into());
        }
    }
    Ok(())
}

/// `HASH.EXTENSION` for each part: its name in the artifact cache, which the trace in a build
/// directory records too. A trace that an archive restored may record none.
fn read_artifact_names(module: &ModuleFiles) -> Result<Vec<String>, LeanError> {
    let is_in_build_directory = |path: &&PathBuf| !is_in_artifact_cache(&module.name, path);
    let Some(olean_path) = module.parts.first().filter(is_in_build_directory) else {
        let file_names = module.parts.iter().filter_map(|path| path.file_name());
        return Ok(file_names.map(|name| name.to_string_lossy().into_owned()).collect());
    };
    let trace_path = olean_path.with_extension("trace");
    let read_trace = || Ok(serde_json::from_slice(&std::fs::read(&trace_path)?)?);
    let trace: Value = read_trace().map_err(add_path_context(&trace_path))?;
    Ok(Vec::deserialize(&trace["outputs"]["o"]).unwrap_or_default())
}

/// Lake's hash of a file whose `ByteArray.hash` is `hash`: that value in earlier releases, and in
/// Lean 4.33 the `mixHash` of the empty trace with it.
fn derive_lake_hashes(hash: u64) -> [u64; 2] {
    const EMPTY_TRACE: u64 = 1723;
    const MULTIPLIER: u64 = 0xc6a4_a793_5bd1_e995;
    let product = hash.wrapping_mul(MULTIPLIER);
    [hash, (EMPTY_TRACE ^ product ^ (product >> 47) ^ MULTIPLIER).wrapping_mul(MULTIPLIER)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flat_list_of_earlier_releases_gives_the_parts_in_order() {
        let text = r#"["A.olean", "A.ir", "A.olean.server", "A.olean.private"]"#;
        let artifacts: ImportArtifacts = serde_json::from_str(text).unwrap();
        let module = artifacts.into_module_files(ModuleName::parse("A"), Path::new("/p"));
        let expected = ["/p/A.olean", "/p/A.olean.server", "/p/A.olean.private"];
        assert_eq!(module.parts, expected.map(PathBuf::from));
    }
}
