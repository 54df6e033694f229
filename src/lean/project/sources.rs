//! The source files of a package's libraries and executables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::config::{Glob, LibraryConfig, PackageConfig};
use super::manifest::Manifest;
use super::names::{format_name, format_spec, validate_name};
use crate::format::module::ModuleName;
use crate::lean::error::{LeanError, ProjectError, add_path_context};

/// In Lake's order of precedence.
const LAKEFILE_NAMES: [&str; 2] = ["lakefile.lean", "lakefile.toml"];

pub(super) fn find_lakefile(directory: &Path) -> Option<PathBuf> {
    LAKEFILE_NAMES.iter().map(|name| directory.join(name)).find(|path| path.exists())
}

/// The file of the module `name` under `directory`.
pub(super) fn join_module_path(directory: &Path, name: &ModuleName, extension: &str) -> PathBuf {
    directory.join(PathBuf::from_iter(&name.0)).with_added_extension(extension)
}

/// The modules that have a file with `extension` under the directory of `prefix` in `directory`.
/// Symbolic links are followed, as in Lake. A subdirectory is entered if `should_enter` accepts it.
pub(super) fn list_submodules(
    directory: &Path,
    prefix: &[String],
    extension: &str,
    mut should_enter: impl FnMut(&Path) -> bool,
) -> Result<Vec<ModuleName>, LeanError> {
    let root = directory.join(PathBuf::from_iter(prefix));
    let entries = WalkDir::new(&root).follow_links(true).min_depth(1).into_iter();
    let mut names = Vec::new();
    for entry in
        entries.filter_entry(|entry| !entry.file_type().is_dir() || should_enter(entry.path()))
    {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.path().is_some_and(is_editor_lock) => continue,
            Err(error) => return Err(add_path_context(&root)(error.into())),
        };
        if !entry.file_type().is_dir() && entry.path().extension() == Some(extension.as_ref()) {
            let stem = entry.relative_path().with_extension("");
            let components = stem.iter().map(|component| component.to_str().map(str::to_owned));
            let components = components.collect::<Option<Vec<_>>>();
            let components =
                components.ok_or_else(|| ProjectError::NonUnicodePath(entry.into_path()))?;
            names.push(ModuleName([prefix, &components].concat()));
        }
    }
    Ok(names)
}

/// Emacs marks a modified `A.lean` with the dangling symbolic link `.#A.lean`.
fn is_editor_lock(path: &Path) -> bool {
    path.is_symlink()
        && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".#"))
}

/// A library with its defaults applied.
struct Library<'a> {
    name: &'a str,
    directory: PathBuf,
    roots: Vec<ModuleName>,
    globs: Vec<Glob>,
}

impl<'a> Library<'a> {
    fn new(config: &'a LibraryConfig, package_directory: &Path) -> Library<'a> {
        let directory = package_directory.join(&config.source_directory);
        let (roots, globs) = (config.parse_roots(), config.parse_globs());
        Library { name: &config.name, directory, roots, globs }
    }

    fn has_matching_glob(&self, name: &ModuleName) -> bool {
        self.globs.iter().any(|glob| glob.is_match(name))
    }

    /// Whether `lake build +NAME` finds the module in this library.
    fn is_buildable(&self, name: &ModuleName) -> bool {
        let is_buildable_root =
            |root: &ModuleName| name.0.starts_with(&root.0) && self.has_matching_glob(root);
        self.has_matching_glob(name) || self.roots.iter().any(is_buildable_root)
    }

    /// `lake build LIBRARY` fails if a glob names a file or a directory that does not exist.
    fn has_valid_globs(&self) -> bool {
        self.globs.iter().all(|glob| {
            let path = join_module_path(&self.directory, &glob.prefix, "lean");
            (!glob.matches_prefix || path.is_file())
                && (!glob.matches_submodules || path.with_extension("").is_dir())
        })
    }

    /// The modules that have a source file and are under a root or match a glob. The directory of
    /// another package is skipped, unless a glob makes Lake build it.
    fn list_modules(&self, has_skipped_package: &mut bool) -> Result<Vec<ModuleName>, LeanError> {
        let mut names = Vec::new();
        let roots = self.roots.iter().map(|root| (root, true, true, false));
        let globs = self.globs.iter();
        let globs =
            globs.map(|glob| (&glob.prefix, glob.matches_prefix, glob.matches_submodules, true));
        for (prefix, lists_prefix, lists_submodules, enters_packages) in roots.chain(globs) {
            validate_name(prefix)?;
            let path = join_module_path(&self.directory, prefix, "lean");
            if lists_prefix && has_directory_entry(&path)? {
                names.push(prefix.clone());
            }
            let mut should_enter = |directory: &Path| {
                let is_skipped = !enters_packages && find_lakefile(directory).is_some();
                *has_skipped_package |= is_skipped;
                !is_skipped
            };
            let directory = path.with_extension("");
            // A file of that name, such as a script, contains no module.
            if lists_submodules
                && has_directory_entry(&directory)?
                && !directory.is_file()
                && should_enter(&directory)
            {
                names.extend(list_submodules(&self.directory, &prefix.0, "lean", should_enter)?);
            }
        }
        Ok(names)
    }
}

/// A dangling symbolic link counts, so that it is reported and not skipped.
fn has_directory_entry(path: &Path) -> Result<bool, LeanError> {
    Ok(path.is_symlink() || path.try_exists().map_err(add_path_context(path))?)
}

/// A module of the root package.
pub(super) struct Source {
    pub path: PathBuf,
    /// False for the root of an executable that is in no library.
    pub is_importable: bool,
    /// The library whose `lake build` target lists the module.
    library: Option<String>,
}

/// Every module of a package.
#[derive(Default)]
pub(super) struct Sources {
    pub modules: BTreeMap<ModuleName, Source>,
    /// Whether another package is under a library's root. Its files may still be imported.
    pub has_skipped_package: bool,
    /// The libraries that contain the root of an executable.
    pub libraries_with_executables: BTreeSet<ModuleName>,
}

impl Sources {
    /// Fails if a source file of the package in `directory` is one that Lake cannot build.
    pub fn from_config(config: &PackageConfig, directory: &Path) -> Result<Sources, LeanError> {
        let directory = directory.join(&config.source_directory);
        let mut sources = Sources::default();
        let libraries = config.libraries.iter().map(|library| Library::new(library, &directory));
        let libraries = Vec::from_iter(libraries);
        // Lake prefers an executable to a library, and a later target to an earlier one.
        for executable in config.executables.iter().rev() {
            let name = executable.parse_root();
            validate_name(&name)?;
            let path =
                join_module_path(&directory.join(&executable.source_directory), &name, "lean");
            if has_directory_entry(&path)? {
                sources.add_module(name, path, None)?;
            }
        }
        let executable_roots = BTreeSet::from_iter(sources.modules.keys().cloned());
        let mut unbuildable = Vec::new();
        for library in libraries.iter().rev() {
            let has_valid_globs = library.has_valid_globs();
            for name in library.list_modules(&mut sources.has_skipped_package)? {
                let path = join_module_path(&library.directory, &name, "lean");
                if library.is_buildable(&name) {
                    if has_valid_globs && executable_roots.contains(&name) {
                        sources.libraries_with_executables.insert(ModuleName::parse(library.name));
                    }
                    let is_listed = has_valid_globs && library.has_matching_glob(&name);
                    let target = is_listed.then_some(library.name);
                    sources.add_module(name, path, target)?.is_importable = true;
                } else {
                    unbuildable.push((library.name, path));
                }
            }
        }
        let paths = BTreeSet::from_iter(sources.modules.values().map(|source| &source.path));
        match unbuildable.into_iter().filter(|(_, path)| !paths.contains(path)).min() {
            Some((library, path)) => {
                Err(ProjectError::UnbuildableSource { path, library: library.to_owned() }.into())
            }
            None => Ok(sources),
        }
    }

    fn add_module(
        &mut self,
        name: ModuleName,
        path: PathBuf,
        library: Option<&str>,
    ) -> Result<&mut Source, LeanError> {
        let path = std::path::absolute(&path).map_err(add_path_context(&path))?;
        let library = library.map(str::to_owned);
        let create_source = || Source { path: path.clone(), is_importable: false, library };
        let source = self.modules.entry(name.clone()).or_insert_with(create_source);
        let resolve_path = |path: &Path| path.canonicalize().map_err(add_path_context(path));
        if source.path != path && resolve_path(&source.path)? != resolve_path(&path)? {
            let paths = [source.path.clone(), path];
            return Err(ProjectError::DuplicateModule { name, paths }.into());
        }
        Ok(source)
    }

    /// The Lean files under the project's `directory` that are none of these modules, relative to it.
    /// Lakefiles, hidden or unreadable directories and the directories of dependencies are omitted.
    pub fn list_other_files(&self, directory: &Path, manifest: &Manifest) -> Vec<String> {
        let paths: BTreeSet<&Path> = self.modules.values().map(|source| &*source.path).collect();
        let is_own = |entry: &walkdir::DirEntry| {
            !entry.file_name().as_encoded_bytes().starts_with(b".")
                && manifest.dependencies.iter().all(|package| package.directory != entry.path())
        };
        let entries = WalkDir::new(directory).min_depth(1).sort_by_file_name().into_iter();
        let is_other_file = |entry: &walkdir::DirEntry| {
            entry.path().extension() == Some("lean".as_ref())
                && entry.file_name() != "lakefile.lean"
                && !paths.contains(entry.path())
        };
        let entries = entries.filter_entry(is_own).flatten().filter(is_other_file);
        entries.map(|entry| entry.relative_path().display().to_string()).collect()
    }

    /// The shell command that builds every module. It names libraries where it can, and omits the
    /// modules for which `is_imported` holds, since they are built for their importers.
    pub fn format_build_command(&self, is_imported: impl Fn(&ModuleName) -> bool) -> String {
        let (mut libraries, mut modules) = (BTreeSet::new(), Vec::new());
        for (name, source) in &self.modules {
            match &source.library {
                Some(library) => _ = libraries.insert(library),
                None if source.is_importable && is_imported(name) => {}
                None => modules.push(format_spec(name)),
            }
        }
        let libraries = libraries.into_iter().map(|name| format_name(&ModuleName::parse(name)));
        format!("lake build {}", shell_words::join(libraries.chain(modules)))
    }
}
