//! Module name resolution in a Lake project.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::artifacts::{FileHasher, verify_hashes};
use super::lake::{BuiltModules, Lake, LakeEnvironment, collect_names};
use super::manifest::Manifest;
use super::names::validate_name;
use super::origin::{find_external_origin, find_workspace_origin};
use super::search::{SearchPath, read_lean_path};
use super::sources::Sources;
use crate::format::ParseError;
use crate::format::module::{ModuleFiles, ModuleLocator, ModuleName, ModuleOrigin};
use crate::lean::error::{LeanError, ModuleError};

/// A Lake project with its dependencies.
pub(super) struct Workspace {
    lake: Lake,
    manifest: Manifest,
    hasher: FileHasher,
    source_directories: Vec<PathBuf>,
    /// What Lake gives Lean: the packages' build directories, the toolchain, then `LEAN_PATH`.
    search_path: SearchPath,
    /// The index of the toolchain in `search_path`.
    toolchain_index: usize,
    modules: Mutex<VerifiedModules>,
}

/// The modules of the workspace that are known to be up to date.
#[derive(Default)]
struct VerifiedModules {
    /// What each name that was queried resolves to as a target. `None` if it is not one.
    targets: HashMap<ModuleName, Option<ModuleFiles>>,
    /// The transitive imports of `targets`. An import means one file throughout a workspace.
    imports: HashMap<ModuleName, ModuleFiles>,
    /// The origin of each of `targets`.
    origins: HashMap<ModuleName, ModuleOrigin>,
    /// The modules that the toolchain's own modules import.
    toolchain_imports: HashMap<ModuleName, ModuleFiles>,
}

impl VerifiedModules {
    fn contains(&self, module: &ModuleFiles) -> bool {
        self.imports.get(&module.name) == Some(module) || self.is_target(module)
    }

    fn is_target(&self, module: &ModuleFiles) -> bool {
        self.targets.get(&module.name).and_then(Option::as_ref) == Some(module)
    }

    fn add_import(&mut self, module: ModuleFiles, hasher: &FileHasher) -> Result<(), LeanError> {
        self.verify_module(&module, hasher)?;
        self.imports.insert(module.name.clone(), module);
        Ok(())
    }

    fn add_target(
        &mut self,
        module: ModuleFiles,
        origin: ModuleOrigin,
        hasher: &FileHasher,
    ) -> Result<(), LeanError> {
        self.verify_module(&module, hasher)?;
        self.origins.insert(module.name.clone(), origin);
        self.targets.insert(module.name.clone(), Some(module));
        Ok(())
    }

    fn verify_module(&self, module: &ModuleFiles, hasher: &FileHasher) -> Result<(), LeanError> {
        if self.contains(module) { Ok(()) } else { verify_hashes(module, hasher) }
    }
}

impl Workspace {
    pub fn new(
        lake: Lake,
        environment: LakeEnvironment,
        manifest: Manifest,
        hasher: FileHasher,
    ) -> Result<Workspace, LeanError> {
        let LakeEnvironment { package_libraries, toolchain_library, source_directories } =
            environment;
        let toolchain_index = package_libraries.len();
        let directories = [package_libraries, vec![toolchain_library], read_lean_path()?];
        let (search_path, modules) = (SearchPath(directories.concat()), Mutex::default());
        Ok(Workspace {
            lake,
            manifest,
            hasher,
            source_directories,
            search_path,
            toolchain_index,
            modules,
        })
    }

    fn lock_modules(&self) -> MutexGuard<'_, VerifiedModules> {
        self.modules.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds the modules of `sources`, whose files are `built.targets`, with their imports.
    pub fn add_root_package(&self, sources: Sources, built: BuiltModules) -> Result<(), LeanError> {
        let mut modules = self.lock_modules();
        for (source, module) in sources.modules.into_values().zip(built.targets) {
            if source.is_importable {
                modules.add_import(module.clone(), &self.hasher)?;
            }
            let package = Some(self.manifest.root.name.clone());
            modules.add_target(
                module,
                ModuleOrigin { package, source_file: Some(source.path) },
                &self.hasher,
            )?;
        }
        built.imports.into_iter().try_for_each(|module| modules.add_import(module, &self.hasher))
    }

    /// Fails unless those of `names` that belong to the workspace are up to date.
    pub fn add_targets(&self, names: &[ModuleName]) -> Result<(), LeanError> {
        self.query_targets(&mut self.lock_modules(), names)
    }

    /// Queries Lake for `names`, and adds them to `modules` with their imports.
    fn query_targets(
        &self,
        modules: &mut VerifiedModules,
        names: &[ModuleName],
    ) -> Result<(), LeanError> {
        names.iter().try_for_each(validate_name)?;
        let targets = self.lake.query_targets(names)?;
        let built = self.lake.query_modules(&collect_names(&targets), || Ok(targets.clone()))?;
        built
            .imports
            .into_iter()
            .try_for_each(|module| modules.add_import(module, &self.hasher))?;
        for (target, module) in targets.into_iter().zip(built.targets) {
            let package = self.manifest.find_package(&target.source);
            let package = package.map(|package| package.name.clone());
            let source_file = std::path::absolute(target.source).ok();
            modules.add_target(module, ModuleOrigin { package, source_file }, &self.hasher)?;
        }
        for name in names {
            modules.targets.entry(name.clone()).or_default();
        }
        Ok(())
    }

    fn resolve_target(
        &self,
        modules: &mut VerifiedModules,
        name: &ModuleName,
    ) -> Result<Option<ModuleFiles>, LeanError> {
        if !modules.targets.contains_key(name) {
            self.query_targets(modules, std::slice::from_ref(name))?;
        }
        Ok(modules.targets[name].clone())
    }

    fn resolve_module(
        &self,
        name: &ModuleName,
        importer: Option<&ModuleFiles>,
    ) -> Result<ModuleFiles, LeanError> {
        let mut modules = self.lock_modules();
        let toolchain = &self.search_path.0[self.toolchain_index];
        let is_toolchain_module =
            |module: &ModuleFiles| module.parts.iter().any(|part| part.starts_with(toolchain));
        let verified = match importer {
            None => self.resolve_target(&mut modules, name)?,
            Some(importer) if modules.contains(importer) => modules.imports.get(name).cloned(),
            // The toolchain was compiled against nothing but itself.
            Some(importer) if is_toolchain_module(importer) => {
                if !modules.toolchain_imports.contains_key(name) {
                    let (_, module) = SearchPath(vec![toolchain.clone()]).find_module(name)?;
                    modules.toolchain_imports.insert(name.clone(), module);
                }
                modules.toolchain_imports.get(name).cloned()
            }
            // A module on `LEAN_PATH` may import one of the workspace, which Lake has not listed.
            Some(_) => match modules.imports.get(name) {
                Some(module) => Some(module.clone()),
                None if self.find_external_module(name).is_ok() => None,
                None => self.resolve_target(&mut modules, name)?,
            },
        };
        Ok(verified.map_or_else(|| self.find_external_module(name), Ok)?)
    }

    /// A module of the toolchain or of `LEAN_PATH`. Lean prefers a file in a build directory, even
    /// one that Lake no longer builds, so neither that file nor the one that it shadows is valid.
    fn find_external_module(&self, name: &ModuleName) -> Result<ModuleFiles, ModuleError> {
        let (index, mut module) = self.search_path.find_module(name)?;
        if index < self.toolchain_index {
            let path = module.parts.swap_remove(0);
            return Err(ModuleError::OrphanFile { name: module.name, path });
        }
        Ok(module)
    }
}

impl ModuleLocator for Workspace {
    fn locate_module(
        &self,
        name: &ModuleName,
        importer: Option<&ModuleFiles>,
    ) -> Result<ModuleFiles, ParseError> {
        self.resolve_module(name, importer).map_err(ParseError::new)
    }

    fn describe_module(&self, module: &ModuleFiles) -> ModuleOrigin {
        let modules = self.lock_modules();
        let origin = if modules.is_target(module) {
            modules.origins[&module.name].clone()
        } else if modules.contains(module) {
            find_workspace_origin(module, &self.source_directories, &self.manifest)
        } else {
            find_external_origin(module)
        };
        let source_file = origin.source_file.map(|path| {
            path.strip_prefix(&self.manifest.root.directory).unwrap_or(&path).to_owned()
        });
        ModuleOrigin { source_file, ..origin }
    }
}
