//! Compiled Lean modules. `docs/formats.md` describes how they become one environment.
//!
//! `graph` opens the `outline` of each module, in the layout that `header` selects, and `library`
//! finds the modules that declare a name. `index` groups a module's constants into declarations. The
//! `loader` decodes those that are needed with `term` and `constant`, while `link` resolves their
//! names, and `order` sorts the result.

mod binders;
mod conflicts;
mod constant;
mod error;
mod graph;
mod header;
mod index;
mod library;
mod link;
mod loader;
mod lookup;
mod names;
mod order;
mod outline;
mod position_map;
mod region;
mod stamp;
mod term;
mod trie;
mod value;

use std::collections::BTreeMap;

pub use binders::ModuleBinders;
pub use error::is_invalid_literal;
pub use graph::{Module, ModuleGraph};
pub use library::{Library, SymbolId};
pub use loader::{Findings, Loader};
pub use lookup::{DeclarationOrigin, Extract, Proofs};
pub use names::Description;
pub use outline::Outline;
pub use stamp::FileStamp;

use super::module::{ModuleLocator, ModuleName};
use super::{Bounds, Export, InputError};

/// What to read.
#[derive(Clone, Copy)]
pub struct ModuleRequest<'a> {
    pub roots: &'a [ModuleName],
    /// The declarations to decode, with their dependencies. If empty, all of them.
    pub only: &'a [String],
    pub bounds: Bounds,
    pub computes_digests: bool,
}

/// Declarations with all their dependencies and proofs.
pub struct Closure<'a> {
    pub loader: Loader<'a>,
    /// The selected constants.
    pub symbols: Vec<SymbolId>,
    /// Their declarations.
    pub roots: Vec<SymbolId>,
    /// Those and their dependencies, as [`Loader::sort_closure`] orders them.
    pub order: Vec<SymbolId>,
    /// By module.
    pub findings: BTreeMap<usize, Findings>,
}

impl Library {
    /// Decodes the declarations that contain `symbols`, into a new store.
    pub fn load_closure(&self, symbols: &[SymbolId]) -> Result<Closure<'_>, InputError> {
        self.complete_closure(Loader::new(self), symbols)
    }

    /// Decodes the declarations that `queries` name or, if there are none, all of them.
    pub fn load_selection(&self, queries: &[String]) -> Result<Closure<'_>, InputError> {
        let mut loader = Loader::new(self);
        for (index, module) in self.modules().iter().enumerate() {
            if queries.is_empty() || module.outline.may_export_other_names {
                loader.request_module(index);
            }
        }
        self.graph.roots.iter().for_each(|&root| loader.request_module(root));
        let mut symbols =
            Vec::from_iter((0..self.count_symbols()).take_while(|_| queries.is_empty()));
        for query in queries {
            symbols.extend(self.find_symbols(query)?);
        }
        self.complete_closure(loader, &symbols)
    }

    fn complete_closure<'a>(
        &self,
        mut loader: Loader<'a>,
        symbols: &[SymbolId],
    ) -> Result<Closure<'a>, InputError> {
        loader.request_symbols(symbols.iter().copied());
        let findings = loader.load_requests(|_| true)?;
        let roots = loader.find_declarations(symbols.iter().copied())?;
        Ok(Closure {
            order: loader.sort_closure(&roots),
            symbols: symbols.into(),
            loader,
            roots,
            findings,
        })
    }
}

/// Reads the requested modules and their transitive imports as one environment.
pub fn read_modules(
    locator: &dyn ModuleLocator,
    request: ModuleRequest,
) -> Result<Export, InputError> {
    let ModuleRequest { roots, only, bounds, computes_digests } = request;
    let mut graph = ModuleGraph::open(locator, roots, &|files| Outline::read(files, bounds))?;
    for module in graph.modules.iter_mut().filter(|_| computes_digests) {
        module.outline.sha256 = Some(module.compute_digest(bounds)?);
    }
    let library = Library::new(graph, bounds);
    let Closure { mut loader, order, findings, .. } = library.load_selection(only)?;
    let mut export = loader.build_export(&order);
    for findings in findings.into_values() {
        export.skipped_count += findings.list_skipped().count();
        export.violations.extend(findings.violations);
    }
    for module in 0..library.modules().len() {
        export.modules.push(library.summarize_module(module, library.count_declarations(module)?));
    }
    export.binders = Box::new(ModuleBinders { library: Box::new(library), order: order.into() });
    Ok(export)
}
