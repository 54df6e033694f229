//! Loading what is to be checked.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::cache::{ResultCache, create_file_hasher};
use super::panel::Panel;
use super::workload::Selection;
use crate::format::module::ModuleName;
use crate::format::ndjson::write_export;
use crate::format::olean::{ModuleRequest, read_modules};
use crate::format::{self, Export, Input, InputError, ParseError, ReadOptions, StreamHasher};
use crate::lean::project::{Project, create_locator, load_lean_path, load_project};
use crate::process::cleanup::TempFile;
use crate::report::model::{InputDigest, Role};

#[derive(Clone, Copy)]
pub enum InputSource<'a> {
    /// A file, or standard input for `-`.
    File(&'a Path),
    /// Compiled modules with their imports or, if `only` has names, just those constants with
    /// their dependencies.
    Modules { source: ModuleSource<'a>, only: &'a [String] },
}

/// Where compiled modules are found.
#[derive(Clone, Copy)]
pub enum ModuleSource<'a> {
    /// These modules, as lake finds them from the current directory.
    Named(&'a [String]),
    /// The root package of the Lake project in this directory.
    Project(&'a Path),
    /// The modules `names` in `directories` or, if there are no names, all of them.
    LeanPath { directories: &'a [PathBuf], names: &'a [String] },
}

impl ModuleSource<'_> {
    /// The modules that the user named. If there are none, the source is a whole project.
    pub fn list_names(&self) -> &[String] {
        match self {
            ModuleSource::Named(names) | ModuleSource::LeanPath { names, .. } => names,
            ModuleSource::Project(_) => &[],
        }
    }

    /// Its name in messages.
    pub fn format_name(&self) -> String {
        match *self {
            ModuleSource::Project(directory) => directory.display().to_string(),
            ModuleSource::LeanPath { directories, names: [] } => {
                Vec::from_iter(directories.iter().map(|path| path.to_string_lossy())).join(", ")
            }
            _ => self.list_names().join(", "),
        }
    }

    pub fn locate_modules(&self, cache: Option<&ResultCache>) -> Result<Project, LoadError> {
        let modules: Vec<_> =
            self.list_names().iter().map(|name| ModuleName::parse(name)).collect();
        Ok(match *self {
            ModuleSource::Named(_) => {
                let locator = create_locator(&modules, create_file_hasher(cache))?;
                Project::from_modules(modules, locator)
            }
            ModuleSource::Project(directory) => load_project(directory, create_file_hasher(cache))?,
            ModuleSource::LeanPath { directories, names: [] } => load_lean_path(directories)?,
            ModuleSource::LeanPath { directories, .. } => {
                Project { modules, ..load_lean_path(directories)? }
            }
        })
    }
}

pub type LoadError = Box<dyn std::error::Error>;

pub struct LoadedInput {
    pub name: String,
    pub input: Input,
    /// `None` unless it was requested.
    pub digest: Option<InputDigest>,
    /// An export as UTF-8 text, if the panel has child processes.
    copy: Option<TempFile>,
}

impl LoadedInput {
    pub fn load_source(
        source: InputSource,
        panel: &Panel,
        computes_digest: bool,
    ) -> Result<LoadedInput, LoadError> {
        let copy = panel.has_children().then(|| TempFile::new(".ndjson")).transpose();
        let copy = copy.map_err(|error| ParseError::from(error).in_file("a temporary file"))?;
        let copy_file = copy.as_ref().map(TempFile::file);
        let mut hasher = StreamHasher::new(computes_digest);
        let (name, input) = match source {
            InputSource::File(path) => {
                let (name, reader) = open_path(path)?;
                let size_hint = path.metadata().map_or(0, |metadata| metadata.len());
                let Panel { bounds, jobs, .. } = *panel;
                let options = ReadOptions { bounds, copy: copy_file, jobs, size_hint };
                let input = format::read_stored_input(&name, hasher.wrap_stream(reader), options)?;
                (name, input)
            }
            InputSource::Modules { source, only } => {
                let export = load_modules(source, only, panel, computes_digest, copy_file)?;
                for digest in export.modules.iter().flat_map(|module| &module.sha256) {
                    writeln!(hasher.wrap_stream(io::sink()), "{digest}")?;
                }
                (source.format_name(), Input::Export(export))
            }
        };
        let digest = hasher.finish().map(|sha256| InputDigest::new(Role::Proofs, &name, sha256));
        Ok(LoadedInput { name, input, digest, copy })
    }

    /// The declarations `indices` of `export`, which is this input's.
    pub fn select_declarations<'a>(
        &'a self,
        export: &'a Export,
        indices: &'a [usize],
    ) -> Selection<'a> {
        Selection { export, file: self.copy.as_ref().map(TempFile::path), indices }
    }
}

fn load_modules(
    source: ModuleSource,
    only: &[String],
    panel: &Panel,
    computes_digests: bool,
    copy_file: Option<&File>,
) -> Result<Export, LoadError> {
    let Project { modules, locator, .. } = source.locate_modules(None)?;
    let request = ModuleRequest { roots: &modules, only, bounds: panel.bounds, computes_digests };
    let export = read_modules(&*locator, request)?;
    if let (Some(file), Some(module)) = (copy_file, export.modules.last()) {
        write_export(&export.store, &export.environment, &module.lean_version, file)
            .map_err(|error| ParseError::new(error).in_file("a temporary file"))?;
    }
    Ok(export)
}

/// A file, or standard input for `-`, with its name for messages.
pub fn open_path(path: &Path) -> Result<(String, Box<dyn Read>), InputError> {
    if path == Path::new("-") {
        return Ok(("standard input".to_owned(), Box::new(io::stdin().lock())));
    }
    let file = File::open(path).map_err(|error| ParseError::from(error).in_file(path.display()))?;
    Ok((path.display().to_string(), Box::new(file)))
}
