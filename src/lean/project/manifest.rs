//! The packages of a workspace, as `lake-manifest.json` lists them.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::format::module::ModuleName;
use crate::lean::error::{LeanError, ProjectError, add_path_context};

const MANIFEST_FILE: &str = "lake-manifest.json";

/// Its entries replace those of the manifest.
const OVERRIDES_FILE: &str = ".lake/package-overrides.json";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ManifestFile {
    name: String,
    packages_dir: Option<PathBuf>,
    packages: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    #[serde(flatten)]
    location: Location,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Location {
    Path { dir: PathBuf },
    Git { rev: String, sub_dir: Option<PathBuf> },
}

impl ManifestFile {
    fn read(path: &Path) -> Result<Option<ManifestFile>, LeanError> {
        match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => {
                serde_json::from_slice(&bytes.map_err(add_path_context(path))?).map_err(|error| {
                    ProjectError::InvalidFile { path: path.to_owned(), cause: error.to_string() }
                        .into()
                })
            }
        }
    }
}

/// A package's name as Lake prints it, without `«»`.
pub(super) fn unescape_name(text: &str) -> String {
    ModuleName::parse(text).0.join(".")
}

pub(super) struct Package {
    pub name: String,
    /// Canonical if it exists, like the directories that Lake prints.
    pub directory: PathBuf,
}

pub(super) struct Manifest {
    pub root: Package,
    pub dependencies: Vec<Package>,
    /// A file or a checkout that Lake would create or update when it loads the workspace.
    pub pending_path: Option<PathBuf>,
}

impl Manifest {
    /// `directory` is canonical.
    pub fn read(directory: &Path) -> Result<Manifest, LeanError> {
        let path = directory.join(MANIFEST_FILE);
        let file = ManifestFile::read(&path)?;
        let mut pending_path = file.is_none().then_some(path);
        let file = file.unwrap_or_default();
        let overrides = ManifestFile::read(&directory.join(OVERRIDES_FILE))?.unwrap_or_default();
        let entries = file.packages.into_iter().chain(overrides.packages);
        let entries = entries.map(|entry| (unescape_name(&entry.name), entry.location));
        let checkouts = directory.join(file.packages_dir.unwrap_or(".lake/packages".into()));
        let mut dependencies = Vec::new();
        for (name, location) in BTreeMap::from_iter(entries) {
            let path = match location {
                Location::Path { dir } => directory.join(dir),
                Location::Git { rev, sub_dir } => {
                    let checkout = checkouts.join(&name);
                    if needs_fetch(&checkout, &rev) {
                        pending_path.get_or_insert_with(|| checkout.clone());
                    }
                    checkout.join(sub_dir.unwrap_or_default())
                }
            };
            dependencies.push(Package { name, directory: path.canonicalize().unwrap_or(path) });
        }
        let root = Package { name: unescape_name(&file.name), directory: directory.to_owned() };
        Ok(Manifest { root, dependencies, pending_path })
    }

    /// The innermost package that contains `path`.
    pub fn find_package(&self, path: &Path) -> Option<&Package> {
        let packages = self.dependencies.iter().chain([&self.root]);
        let containers = packages.filter(|package| path.starts_with(&package.directory));
        containers.max_by_key(|package| package.directory.components().count())
    }
}

/// Whether `checkout` is missing, or is detached, as Lake leaves it, at a commit but `revision`.
fn needs_fetch(checkout: &Path, revision: &str) -> bool {
    let head = std::fs::read_to_string(checkout.join(".git/HEAD"));
    !checkout.is_dir()
        || head.is_ok_and(|head| !head.starts_with("ref:") && head.trim() != revision)
}
