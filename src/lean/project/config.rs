//! The part of a package's configuration that says which source files are modules.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::format::module::ModuleName;
use crate::lean::error::{LeanError, ProjectError, add_path_context};

/// A `lakefile.toml`, or Lake's translation of a `lakefile.lean`. Lake validates the other keys.
#[derive(Deserialize)]
pub(super) struct PackageConfig {
    pub name: String,
    #[serde(default, rename = "srcDir")]
    pub source_directory: PathBuf,
    #[serde(default, rename = "lean_lib")]
    pub libraries: Vec<LibraryConfig>,
    #[serde(default, rename = "lean_exe")]
    pub executables: Vec<ExecutableConfig>,
}

#[derive(Deserialize)]
pub(super) struct LibraryConfig {
    pub name: String,
    #[serde(default, rename = "srcDir")]
    pub source_directory: PathBuf,
    roots: Option<Vec<String>>,
    globs: Option<GlobList>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a glob or an array of globs")]
enum GlobList {
    Single(String),
    Array(Vec<String>),
}

#[derive(Deserialize)]
pub(super) struct ExecutableConfig {
    name: String,
    #[serde(default, rename = "srcDir")]
    pub source_directory: PathBuf,
    root: Option<String>,
}

/// A set of module names: `A`, `A.+` or `A.*`.
pub(super) struct Glob {
    pub prefix: ModuleName,
    pub matches_prefix: bool,
    pub matches_submodules: bool,
}

impl Glob {
    fn parse(text: &str) -> Glob {
        let (prefix, matches_prefix, matches_submodules) = match text.rsplit_once('.') {
            Some((prefix, "+")) => (prefix, false, true),
            Some((prefix, "*")) => (prefix, true, true),
            _ => (text, true, false),
        };
        Glob { prefix: ModuleName::parse(prefix), matches_prefix, matches_submodules }
    }

    pub fn is_match(&self, name: &ModuleName) -> bool {
        match name.0.strip_prefix(&self.prefix.0[..]) {
            Some([]) => self.matches_prefix,
            Some(_) => self.matches_submodules,
            None => false,
        }
    }
}

impl PackageConfig {
    pub fn read(path: &Path) -> Result<PackageConfig, LeanError> {
        let text = std::fs::read_to_string(path).map_err(add_path_context(path))?;
        toml::from_str(&text).map_err(|error| {
            ProjectError::InvalidFile { path: path.to_owned(), cause: error.to_string() }.into()
        })
    }
}

impl LibraryConfig {
    fn get_root_texts(&self) -> &[String] {
        self.roots.as_deref().unwrap_or(std::slice::from_ref(&self.name))
    }

    pub fn parse_roots(&self) -> Vec<ModuleName> {
        self.get_root_texts().iter().map(|text| ModuleName::parse(text)).collect()
    }

    pub fn parse_globs(&self) -> Vec<Glob> {
        let texts = match &self.globs {
            Some(GlobList::Single(text)) => std::slice::from_ref(text),
            Some(GlobList::Array(texts)) => texts,
            None => self.get_root_texts(),
        };
        texts.iter().map(|text| Glob::parse(text)).collect()
    }
}

impl ExecutableConfig {
    pub fn parse_root(&self) -> ModuleName {
        ModuleName::parse(self.root.as_ref().unwrap_or(&self.name))
    }
}
