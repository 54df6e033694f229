//! Resolving module names as the enclosing Lake project does, or else as Lean does.

mod artifacts;
mod config;
mod discovery;
mod invocation;
mod lake;
mod manifest;
mod names;
mod origin;
mod search;
mod sources;
mod workspace;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use artifacts::{FileHasher, compute_file_hash};
pub use discovery::load_project;
pub use search::SearchPath;

use self::lake::Lake;
use self::manifest::Manifest;
use self::sources::{find_lakefile, list_submodules};
use self::workspace::Workspace;
use super::error::{LeanError, ProjectError, add_path_context};
use crate::format::module::{ModuleLocator, ModuleName};

/// The modules to check, with a locator for them and their imports.
pub struct Project {
    /// `None` for directories of compiled modules.
    pub root_package: Option<String>,
    /// Sorted, and not empty.
    pub modules: Vec<ModuleName>,
    pub locator: Box<dyn ModuleLocator>,
    /// The Lean files in the project's directory that are no module of the root package.
    pub unchecked_files: Vec<String>,
}

impl Project {
    /// Modules that belong to no root package.
    pub fn from_modules(modules: Vec<ModuleName>, locator: Box<dyn ModuleLocator>) -> Project {
        Project { root_package: None, modules, locator, unchecked_files: Vec::new() }
    }
}

/// The compiled modules under `directories`. It does not run `lake`. An import that is in none of
/// them is searched in `LEAN_PATH`, then in the toolchain.
pub fn load_lean_path(directories: &[PathBuf]) -> Result<Project, LeanError> {
    let resolve_path = |path: &PathBuf| path.canonicalize().map_err(add_path_context(path));
    let directories = directories.iter().map(resolve_path).collect::<Result<Vec<_>, _>>()?;
    let mut modules = BTreeSet::new();
    for directory in &directories {
        modules.extend(list_submodules(directory, &[], "olean", |_| true)?);
    }
    if modules.is_empty() {
        return Err(ProjectError::NoCompiledModules(directories).into());
    }
    let locator = Box::new(SearchPath::from_directories(&directories)?);
    Ok(Project::from_modules(Vec::from_iter(modules), locator))
}

/// The locator for the modules `roots` and their imports, from the current directory. In a Lake
/// project, it fails unless those of `roots` that belong to the workspace are up to date.
pub fn create_locator(
    roots: &[ModuleName],
    hasher: FileHasher,
) -> Result<Box<dyn ModuleLocator>, LeanError> {
    let current_directory = std::env::current_dir().map_err(add_path_context(Path::new(".")))?;
    let Some(directory) = current_directory.ancestors().find(|path| find_lakefile(path).is_some())
    else {
        return Ok(Box::new(SearchPath::from_environment(&current_directory)?));
    };
    let lake = Lake::find(directory)?;
    // Lake creates the manifest if there is none.
    let environment = lake.query_environment()?;
    let workspace = Workspace::new(lake, environment, Manifest::read(directory)?, hasher)?;
    workspace.add_targets(roots)?;
    Ok(Box::new(workspace))
}
