//! Finding every module of a Lake project's root package, with few invocations of `lake`.
//!
//! With a `lakefile.toml` and no dependencies, there are two, and they run concurrently.

use std::collections::HashSet;
use std::path::Path;

use super::Project;
use super::artifacts::FileHasher;
use super::config::PackageConfig;
use super::lake::{BuiltModules, Lake};
use super::manifest::{Manifest, unescape_name};
use super::sources::{Sources, find_lakefile};
use super::workspace::Workspace;
use crate::format::module::ModuleName;
use crate::lean::error::{LeanError, ModuleError, ProjectError, add_path_context};
use crate::parallel::spawn_or_defer;

/// The Lake project in `directory`. Fails unless it has a module, and all are built and up to date.
pub fn load_project(directory: &Path, hasher: FileHasher) -> Result<Project, LeanError> {
    let directory = directory.canonicalize().map_err(add_path_context(directory))?;
    let lakefile =
        find_lakefile(&directory).ok_or_else(|| ProjectError::NoLakefile(directory.clone()))?;
    let mut manifest = Manifest::read(&directory)?;
    if let Some(path) = manifest.pending_path.take() {
        return Err(ProjectError::NotConfigured(path).into());
    }
    let lake = Lake::find(&directory)?;
    let has_dependencies = !manifest.dependencies.is_empty();
    let (environment, package) = std::thread::scope(|scope| {
        let join_environment = spawn_or_defer(scope, || lake.query_environment());
        let package = RootPackage::load(&lake, &directory, &lakefile, has_dependencies);
        (join_environment(), package)
    });
    let RootPackage { name, sources, built } = package?;
    manifest.root.name = name.clone();
    let modules = sources.modules.keys().cloned().collect();
    let unchecked_files = sources.list_other_files(&directory, &manifest);
    let workspace = Workspace::new(lake, environment?, manifest, hasher)?;
    workspace.add_root_package(sources, built)?;
    Ok(Project { root_package: Some(name), modules, locator: Box::new(workspace), unchecked_files })
}

struct RootPackage {
    name: String,
    sources: Sources,
    built: BuiltModules,
}

impl RootPackage {
    fn load(
        lake: &Lake,
        directory: &Path,
        lakefile: &Path,
        has_dependencies: bool,
    ) -> Result<RootPackage, LeanError> {
        let config = read_config(lake, lakefile)?;
        let (name, sources) =
            (unescape_name(&config.name), Sources::from_config(&config, directory)?);
        let names = Vec::from_iter(sources.modules.keys().cloned());
        if names.is_empty() {
            return Err(ProjectError::NoModules(lakefile.to_owned()).into());
        }
        // Without other packages, every module that can be imported is among `names`.
        let list_importers = || {
            if !has_dependencies && !sources.has_skipped_package {
                return Ok(Vec::new());
            }
            let is_listed = |name: &ModuleName| {
                sources.modules.get(name).is_some_and(|source| source.is_importable)
            };
            lake.query_importers(&sources, is_listed)
        };
        // The root of an executable may have been built with either configuration.
        let libraries = &sources.libraries_with_executables;
        let built = match lake.prefer_libraries(libraries).query_modules(&names, list_importers) {
            Err(error) if !libraries.is_empty() => {
                lake.query_modules(&names, list_importers).or(Err(error))
            }
            result => result,
        };
        let built = built.map_err(|error| replace_build_command(error, lake, &sources))?;
        Ok(RootPackage { name, sources, built })
    }
}

/// Only Lake can evaluate a `lakefile.lean`.
fn read_config(lake: &Lake, lakefile: &Path) -> Result<PackageConfig, LeanError> {
    if lakefile.extension() == Some("toml".as_ref()) {
        return PackageConfig::read(lakefile);
    }
    let directory = tempfile::tempdir().map_err(add_path_context(&std::env::temp_dir()))?;
    let path = directory.path().join("lakefile.toml");
    lake.translate_config(&path)?;
    PackageConfig::read(&path)
}

/// Gives `error` the short command that builds the whole package, for one that lists its modules.
fn replace_build_command(mut error: LeanError, lake: &Lake, sources: &Sources) -> LeanError {
    if let LeanError::Module(
        ModuleError::OutOfDate { build_command, .. }
        | ModuleError::LakeFailed { build_command, .. },
    ) = &mut error
    {
        let importers = lake.query_importers(sources, |_| false).unwrap_or_default();
        let imported: HashSet<_> =
            importers.iter().flat_map(|target| target.parse_imports()).collect();
        *build_command = sources.format_build_command(|name| imported.contains(name));
    }
    error
}
