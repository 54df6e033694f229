//! Lean's own rule for finding a module in a list of directories.

use std::path::{Path, PathBuf};

use super::artifacts::list_parts;
use super::names::validate_name;
use super::origin::{find_external_origin, get_toolchain_library};
use super::sources::join_module_path;
use crate::format::ParseError;
use crate::format::module::{ModuleFiles, ModuleLocator, ModuleName, ModuleOrigin};
use crate::lean::error::{LeanError, ModuleError, add_path_context};
use crate::lean::toolchain::{Toolchain, query_lean_path};

/// Directories of compiled modules, in order of precedence.
pub struct SearchPath(pub Vec<PathBuf>);

/// The entries of `LEAN_PATH`, made absolute. An empty entry is not the current directory for Lean.
pub(super) fn read_lean_path() -> Result<Vec<PathBuf>, LeanError> {
    let variable = std::env::var_os("LEAN_PATH").unwrap_or_default();
    let entries = std::env::split_paths(&variable).filter(|entry| !entry.as_os_str().is_empty());
    entries.map(|entry| std::path::absolute(&entry).map_err(add_path_context(&entry))).collect()
}

/// The library of the toolchain at `LEAN_SYSROOT`.
fn read_sysroot_library() -> Result<Option<PathBuf>, LeanError> {
    let sysroot = std::env::var_os("LEAN_SYSROOT").filter(|sysroot| !sysroot.is_empty());
    let library = sysroot.map(|sysroot| get_toolchain_library(sysroot.as_ref()));
    library.map(|path| std::path::absolute(&path).map_err(add_path_context(&path))).transpose()
}

impl SearchPath {
    /// `directories`, then `LEAN_PATH`, then the library of the toolchain at `LEAN_SYSROOT` or of
    /// the first that is installed. It does not run `lake`.
    pub(super) fn from_directories(directories: &[PathBuf]) -> Result<SearchPath, LeanError> {
        let find_library = |lake: PathBuf| {
            let library = get_toolchain_library(lake.canonicalize().ok()?.ancestors().nth(2)?);
            library.is_dir().then_some(library)
        };
        let toolchain =
            read_sysroot_library()?.or_else(|| Toolchain::list_candidates().find_map(find_library));
        Ok(SearchPath([directories, &read_lean_path()?, toolchain.as_slice()].concat()))
    }

    /// `LEAN_PATH`, then the library of the toolchain at `LEAN_SYSROOT` or of the pinned one.
    /// `directory` is in no Lake project.
    pub(super) fn from_environment(directory: &Path) -> Result<SearchPath, LeanError> {
        let mut directories = read_lean_path()?;
        match read_sysroot_library()? {
            Some(library) => directories.push(library),
            None => match Toolchain::find() {
                Ok(pinned) => directories
                    .extend(query_lean_path(pinned.create_command("lake", ["env"]), directory)?),
                Err(LeanError::ToolchainNotFound) if !directories.is_empty() => {}
                Err(error) => return Err(error),
            },
        }
        Ok(SearchPath(directories))
    }

    /// The files of `name`, and the index of their directory. As in Lean, the first directory that
    /// has the first component of `name` decides, whether or not it has the module.
    pub(super) fn find_module(
        &self,
        name: &ModuleName,
    ) -> Result<(usize, ModuleFiles), ModuleError> {
        validate_name(name)?;
        let has_prefix = |directory: &PathBuf| {
            let prefix = directory.join(&name.0[0]);
            prefix.is_dir() || prefix.with_added_extension("olean").exists()
        };
        let Some(index) = self.0.iter().position(has_prefix) else {
            return Err(ModuleError::NotFound { name: name.clone(), directories: self.0.clone() });
        };
        let path = join_module_path(&self.0[index], name, "olean");
        if !path.is_file() {
            return Err(ModuleError::MissingFile { name: name.clone(), path });
        }
        Ok((index, ModuleFiles { name: name.clone(), parts: list_parts(path) }))
    }
}

impl ModuleLocator for SearchPath {
    fn locate_module(
        &self,
        name: &ModuleName,
        _importer: Option<&ModuleFiles>,
    ) -> Result<ModuleFiles, ParseError> {
        self.find_module(name).map(|(_, files)| files).map_err(ParseError::new)
    }

    fn describe_module(&self, module: &ModuleFiles) -> ModuleOrigin {
        find_external_origin(module)
    }
}
