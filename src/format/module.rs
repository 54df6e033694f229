//! The names of Lean modules, and the interface that resolves them to compiled files.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::ParseError;
use super::name_query::split_name;

/// The components of a module name. `Book.«Ex1.A»` has two.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ModuleName(pub Vec<String>);

impl ModuleName {
    /// Parses a name as an `import` writes it. A locator rejects a name that no file can have.
    pub fn parse(text: &str) -> ModuleName {
        ModuleName(split_name(text).iter().map(|component| component.text.to_owned()).collect())
    }
}

impl fmt::Display for ModuleName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let escape = |component: &String| match component.contains('.') {
            true => format!("«{component}»"),
            false => component.clone(),
        };
        out.write_str(&self.0.iter().map(escape).collect::<Vec<_>>().join("."))
    }
}

/// The files of one compiled module. Two modules are the same when their `parts` are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModuleFiles {
    pub name: ModuleName,
    /// The `.olean` file, then, for a file with a `module` header, its `.olean.server` and
    /// `.olean.private` parts. Files in Lake's artifact cache have other names.
    pub parts: Vec<PathBuf>,
}

/// The package name of the toolchain's modules.
pub const TOOLCHAIN_PACKAGE: &str = "lean4";

/// Where a module comes from, as far as that is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModuleOrigin {
    /// The name of its Lake package, or [`TOOLCHAIN_PACKAGE`].
    pub package: Option<String>,
    /// Its `.lean` file, relative to the project's directory if it is inside that.
    pub source_file: Option<PathBuf>,
}

/// A compiled module that was read.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ModuleSummary {
    pub name: String,
    /// Its Lake package. It is null if that is not known.
    pub package: Option<String>,
    /// Its `.olean` file.
    pub path: String,
    /// Of that file, followed by its `.olean.server` and `.olean.private` parts if it has them.
    #[schemars(pattern("^[0-9a-f]{64}$"))]
    pub sha256: Option<String>,
    /// The release of Lean that compiled it.
    pub lean_version: String,
    /// Its safe declarations, whether or not they were selected.
    pub declaration_count: usize,
    /// Whether all its typing results come from the cache.
    pub cached: bool,
    /// Whether it was named, and not only imported.
    #[serde(skip)]
    pub is_requested: bool,
}

/// Resolves module names to files.
pub trait ModuleLocator: Sync {
    /// The module that `name` means in an `import` of `importer`, or on the command line if
    /// `importer` is `None`.
    fn locate_module(
        &self,
        name: &ModuleName,
        importer: Option<&ModuleFiles>,
    ) -> Result<ModuleFiles, ParseError>;

    /// The origin of a module that this locator has located.
    fn describe_module(&self, _files: &ModuleFiles) -> ModuleOrigin {
        ModuleOrigin::default()
    }
}
