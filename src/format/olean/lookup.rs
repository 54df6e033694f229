//! Extracting constants by their exact names, with their dependencies.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::library::{Library, SymbolId};
use super::outline::{COMPONENT_MASK, hash_component, hash_name};
use super::{Description, Loader, ModuleBinders};
use crate::format::exact_name::parse_exact_name;
use crate::format::{Export, InputError};
use crate::syntax::Store;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proofs {
    Included,
    /// Each theorem has a placeholder as its value, which no kernel accepts.
    Omitted,
}

/// Some declarations of a library, closed under dependencies.
pub struct Extract {
    pub export: Export,
    /// By declaration of `export`.
    pub origins: Vec<DeclarationOrigin>,
}

pub struct DeclarationOrigin {
    pub module: usize,
    /// Of its first constant, among those of the module.
    pub position: u32,
    /// The indices in the export of its direct dependencies.
    pub dependencies: Vec<usize>,
}

impl Library {
    /// Every constant called `name`, in any module, and any other whose name has the same hash.
    pub fn find_namesakes(&self, name: &str) -> Vec<SymbolId> {
        let mut store = Store::default();
        let name = parse_exact_name(&mut store, name);
        let first = self.find_first_symbol(hash_name(&store, name, &mut FxHashMap::default()));
        match first.and_then(|first| self.namesakes.get(&first)) {
            Some(namesakes) => namesakes.iter().map(|&(_, symbol)| symbol).collect(),
            None => Vec::from_iter(first),
        }
    }

    /// The names, safe or not, whose last component may be `component`. The last module's come first.
    pub fn iter_names_ending_in(&self, component: &str) -> impl Iterator<Item = String> {
        let hash = hash_component(component);
        (0..self.count_symbols())
            .rev()
            .filter(move |&symbol| self.name_hashes[symbol as usize] & COMPONENT_MASK == hash)
            .filter_map(|symbol| self.read_name(symbol).ok())
    }

    /// The index of the last module that declares `name`, and the constant's description.
    pub fn describe_constant(&self, name: &str) -> Option<(usize, Description)> {
        let (module, position) = self.locate_symbol(self.find_namesakes(name).pop()?);
        Some((module, self.describe_constants(module).ok()?.into_iter().nth(position as usize)?))
    }

    /// Decodes the declarations that contain `symbols`, with their dependencies.
    pub fn extract_symbols(
        self: &Arc<Self>,
        symbols: &[SymbolId],
        proofs: Proofs,
    ) -> Result<Extract, InputError> {
        let mut loader = Loader::new(self);
        loader.request_symbols(symbols.iter().copied());
        self.graph.roots.iter().for_each(|&root| loader.request_module(root));
        let findings = loader.load_requests(|_| proofs == Proofs::Included)?;
        let order = loader.sort_closure(&loader.find_declarations(symbols.iter().copied())?);
        let indices: FxHashMap<_, _> = order.iter().zip(0..).collect();
        let describe_origin = |&declaration: &SymbolId| {
            let (module, position) = self.locate_symbol(declaration);
            let dependencies = loader.get_dependencies(declaration).iter().map(|id| indices[id]);
            DeclarationOrigin { module, position, dependencies: dependencies.collect() }
        };
        let origins = order.iter().map(describe_origin).collect();
        let mut export = loader.build_export(&order);
        export.violations.extend(findings.into_values().flat_map(|findings| findings.violations));
        export.binders = Box::new(ModuleBinders { library: self.clone(), order: order.into() });
        Ok(Extract { export, origins })
    }

    /// Text that is equal for two modules of one run only if their files have the same contents.
    pub fn format_file_identity(&self, module: usize) -> String {
        let outline = &self.modules()[module].outline;
        outline.sha256.clone().unwrap_or_else(|| format!("{:?}", outline.stamps))
    }
}
