//! Reading named declarations with their dependencies, from an export or from compiled modules.

use std::path::Path;
use std::sync::Arc;

use crate::format::exact_name::format_exact_name;
use crate::format::name_query::split_name;
use crate::format::olean::{DeclarationOrigin, Extract, Library, Proofs, SymbolId};
use crate::format::{Export, Input, InputError, ParseError, StreamHasher};
use crate::report::model::{InputDigest, Role};
use crate::runner::Panel;
use crate::runner::cache::ResultCache;
use crate::runner::input::{InputSource, LoadError, LoadedInput, ModuleSource};
use crate::runner::modules::{ModuleJob, RowFilter, open_library};

/// The most names that [`StatementInput::list_similar_names`] returns.
const MAX_SIMILAR_NAMES: usize = 5;

/// A challenge, a solution, or the input of `verum lock`.
#[derive(Clone, Copy)]
pub enum StatementSource<'a> {
    /// A file, or standard input for `-`.
    Export(&'a Path),
    Modules(ModuleSource<'a>),
}

impl StatementSource<'_> {
    /// Its name in messages.
    pub fn format_name(&self) -> String {
        match self {
            StatementSource::Export(path) => path.display().to_string(),
            StatementSource::Modules(source) => source.format_name(),
        }
    }
}

#[derive(Default)]
pub struct StatementInput {
    pub export: Export,
    /// By declaration. It is empty for an export file.
    pub origins: Vec<DeclarationOrigin>,
    /// The [`Library::format_file_identity`] of each module that is imported.
    pub module_identities: Vec<String>,
    /// The release of Lean that compiled the modules.
    pub lean_version: String,
    /// `None` unless it was requested.
    pub digest: Option<InputDigest>,
    /// The modules that `export` was extracted from.
    pub library: Option<Arc<Library>>,
}

impl StatementInput {
    /// The names of some constants whose last component is that of `name`, latest first.
    pub fn list_similar_names(&self, name: &str) -> Vec<String> {
        let Export { store, environment, .. } = &self.export;
        let component = split_name(name).last().map_or("", |component| component.text);
        let names: Box<dyn Iterator<Item = String>> = match &self.library {
            Some(library) => Box::new(library.iter_names_ending_in(component)),
            None => {
                let constants = environment.constants().iter().rev();
                Box::new(constants.map(|constant| format_exact_name(store, constant.name)))
            }
        };
        let is_similar =
            |other: &String| split_name(other).last().is_some_and(|last| last.text == component);
        names.filter(is_similar).take(MAX_SIMILAR_NAMES).collect()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("statements are read from a Lean export or from modules, but this is a certificate")]
struct CertificateError;

#[derive(Clone, Copy)]
pub struct StatementReader<'a> {
    pub panel: &'a Panel,
    /// For the outlines of modules.
    pub cache: Option<&'a ResultCache>,
    pub computes_digests: bool,
}

/// Selects the constants of a library that are to be decoded.
pub type SymbolSelector<'a> = &'a dyn Fn(&Library) -> Result<Vec<SymbolId>, InputError>;

/// Every constant of `library` that may have one of `names`.
pub fn select_names<'a>(
    library: &Library,
    names: impl IntoIterator<Item = &'a String>,
) -> Vec<SymbolId> {
    names.into_iter().flat_map(|name| library.find_namesakes(name)).collect()
}

impl StatementReader<'_> {
    /// An export file is read in full, whatever `select_symbols` and `proofs` say.
    pub fn read_source(
        &self,
        source: StatementSource,
        select_symbols: SymbolSelector,
        proofs: Proofs,
    ) -> Result<StatementInput, LoadError> {
        let source = match source {
            StatementSource::Export(path) => return self.read_export(path),
            StatementSource::Modules(source) => source,
        };
        let (cache, project) = (self.cache, source.locate_modules(self.cache)?);
        let job = ModuleJob {
            locator: &*project.locator,
            roots: &project.modules,
            row_filter: RowFilter::All,
            only: &[],
            cache,
            shard: None,
            describes_modules: self.computes_digests,
        };
        let library = Arc::new(open_library(self.panel, job, cache)?);
        let Extract { export, origins } =
            library.extract_symbols(&select_symbols(&library)?, proofs)?;
        let modules = library.modules();
        let mut hasher = StreamHasher::new(self.computes_digests);
        hasher.add_lines(modules.iter().flat_map(|module| &module.outline.sha256));
        let digest =
            hasher.finish().map(|sum| InputDigest::new(Role::Proofs, source.format_name(), sum));
        let module_identities =
            (0..modules.len()).map(|module| library.format_file_identity(module)).collect();
        let lean_version = modules.last().map_or_default(|last| last.outline.lean_version.clone());
        let library = Some(library);
        Ok(StatementInput { export, origins, module_identities, lean_version, digest, library })
    }

    fn read_export(&self, path: &Path) -> Result<StatementInput, LoadError> {
        // Without columns, no copy is made for a child process.
        let panel = Panel { columns: Vec::new(), ..self.panel.clone() };
        let loaded =
            LoadedInput::load_source(InputSource::File(path), &panel, self.computes_digests)?;
        let Input::Export(export) = loaded.input else {
            return Err(ParseError::new(CertificateError).in_file(loaded.name).into());
        };
        Ok(StatementInput { export, digest: loaded.digest, ..StatementInput::default() })
    }
}
