//! Lean exports: lean4export's NDJSON.

mod batches;
mod build;
mod group;
mod header;
mod id_table;
mod line;
mod parse;
mod quotients;
mod record;
mod scan;
mod translate;
mod write;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek};

pub(super) use header::is_header;
pub use quotients::has_partial_quotients;
pub use translate::{Translation, TranslationError, translate_certificate};
pub use write::{
    WriteError, format_declarations, format_first_release, write_declarations, write_export,
};

use super::binders::BinderSource;
use super::error::NdjsonError;
use super::module::ModuleSummary;
use super::name_query::{UnknownName, find_matches};
use super::{ParseError, ReadOptions};
use crate::syntax::{Environment, Store};
use build::Builder;
use header::{FormatVersion, Header};

/// The declarations of an export, or of compiled modules.
#[derive(Default)]
pub struct Export {
    /// Frozen.
    pub store: Store,
    pub environment: Environment,
    /// Only for printing.
    pub binders: Box<dyn BinderSource>,
    /// The number of unsafe and partial declarations, which are outside the logic.
    pub skipped_count: usize,
    pub violations: Vec<Violation>,
    /// The module of each declaration whose name another module declares too.
    pub qualifiers: BTreeMap<usize, String>,
    /// The compiled modules that were read, each after its imports.
    pub modules: Vec<ModuleSummary>,
}

/// A reason to reject compiled modules that belongs to no declaration.
#[derive(Debug, thiserror::Error)]
pub enum Violation {
    #[error(
        "K-Inductive: {name:?} is stated as a constructor or recursor in module {module}, but no \
         inductive type has it"
    )]
    Orphan { name: String, module: String },
    #[error("K-Declaration: module {module} exports {name:?}, but its private part does not match")]
    PublicMismatch { name: String, module: String },
}

impl Export {
    pub fn new(store: Store, environment: Environment) -> Export {
        Export { store, environment, ..Export::default() }
    }

    /// The name of a declaration, after that of its module if the name alone is ambiguous.
    pub fn format_label(&self, declaration: usize) -> String {
        let name = self.store.path(self.environment.declaration(declaration)[0].name);
        match self.qualifiers.get(&declaration) {
            Some(module) => format!("{module}: {name}"),
            None => name,
        }
    }
}

/// The positions of the constants that `query` names.
pub fn find_constants(
    store: &Store,
    environment: &Environment,
    query: &str,
) -> Result<Vec<usize>, UnknownName> {
    let names = environment.constants().iter().map(|constant| constant.name);
    find_matches(store, names.enumerate(), query)
}

/// Reads an export, whose first line that is not blank is its `meta` line.
pub(super) fn read(source: &mut dyn Read, options: ReadOptions) -> Result<Export, ParseError> {
    let mut builder = Builder::new(options.bounds);
    builder.reserve_for_text(options.size_hint);
    let header = if options.jobs > 1 {
        batches::run_pipeline(&mut builder, |sender| parse::parse_export(source, options, sender))?
    } else {
        parse::parse_export(source, options, &mut builder)?
    };
    let export = builder.finish(header.get_theory())?;
    if let (Some(copy), FormatVersion::V3_0) = (options.copy, header.version) {
        rewrite_copy(&export, &header, copy)
            .map_err(|error| ParseError::from_kind(NdjsonError::CopyFailed(error)))?;
    }
    Ok(export)
}

/// Replaces the text of `copy` with `export` in format 3.1, since no child process reads 3.0.
fn rewrite_copy(export: &Export, header: &Header, mut copy: &File) -> io::Result<()> {
    copy.set_len(0)?;
    copy.rewind()?;
    write_export(&export.store, &export.environment, &header.lean_version, copy)
        .map_err(io::Error::other)
}
