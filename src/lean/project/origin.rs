//! The package and the source file of a compiled module.

use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use super::sources::join_module_path;
use crate::format::module::{ModuleFiles, ModuleOrigin, TOOLCHAIN_PACKAGE};

/// The directories of a toolchain's sources, from its root.
const TOOLCHAIN_SOURCE_DIRECTORIES: [&str; 2] = ["src/lean", "src/lean/lake"];

/// The directory of the compiled modules of the toolchain at `sysroot`.
pub(super) fn get_toolchain_library(sysroot: &Path) -> PathBuf {
    sysroot.join("lib/lean")
}

/// The source files that `module` could have in `directories`.
fn list_sources(
    module: &ModuleFiles,
    directories: impl IntoIterator<Item = impl AsRef<Path>>,
) -> impl Iterator<Item = PathBuf> {
    let paths = directories.into_iter();
    let paths = paths.map(|directory| join_module_path(directory.as_ref(), &module.name, "lean"));
    paths.filter(|path| path.is_file())
}

/// The origin of a module outside every Lake package: in the toolchain, or on a search path.
pub(super) fn find_external_origin(module: &ModuleFiles) -> ModuleOrigin {
    let library = module.parts.first().and_then(|path| path.ancestors().nth(module.name.0.len()));
    let sysroot = library.and_then(|library| {
        let sysroot = library.ancestors().nth(2)?;
        (get_toolchain_library(sysroot) == library && sysroot.join("bin/lean").exists())
            .then_some(sysroot)
    });
    let directories = match sysroot {
        Some(sysroot) => TOOLCHAIN_SOURCE_DIRECTORIES.map(|path| sysroot.join(path)).to_vec(),
        None => std::env::split_paths(&std::env::var_os("LEAN_SRC_PATH").unwrap_or_default())
            .filter_map(|entry| std::path::absolute(entry).ok())
            .collect(),
    };
    let package = sysroot.map(|_| TOOLCHAIN_PACKAGE.to_owned());
    ModuleOrigin { package, source_file: list_sources(module, directories).next() }
}

/// The origin of a module that Lake built from one of `source_directories`. If several packages
/// have a file of its name, the one that contains its `.olean` file is chosen.
pub(super) fn find_workspace_origin(
    module: &ModuleFiles,
    source_directories: &[PathBuf],
    manifest: &Manifest,
) -> ModuleOrigin {
    let find_name = |path: &PathBuf| manifest.find_package(path).map(|package| &package.name);
    let builder = module.parts.first().and_then(find_name);
    let source =
        list_sources(module, source_directories).min_by_key(|path| find_name(path) != builder);
    ModuleOrigin {
        package: source.as_ref().and_then(find_name).or(builder).cloned(),
        source_file: source,
    }
}
