//! The modules of a run, and the table from names to the modules that declare them.
//!
//! A library holds no terms and no mapped files, only a few words for each constant. Threads share
//! it, and each decodes what it needs with a [`Loader`](super::Loader).

use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::error::LinkError;
use super::graph::{AccessTable, Module, ModuleGraph};
use super::index::{Category, ModuleIndex, Symbol};
use super::outline::{MappedModule, hash_name};
use crate::format::module::{ModuleName, ModuleSummary};
use crate::format::{Bounds, InputError, ParseError};
use crate::syntax::Store;
use crate::syntax::dependencies::{BYTE_LITERAL_DEPENDENCIES, STRING_LITERAL_DEPENDENCIES};

/// The number of a constant, counted through all modules in order. A declaration is identified by
/// its first constant.
pub type SymbolId = u32;

/// The names that K-Quotient prescribes.
const QUOTIENT_NAMES: &[&str] = &["Eq", "Quot", "Quot.mk", "Quot.lift", "Quot.ind"];

pub struct Library {
    pub graph: ModuleGraph,
    pub(super) bounds: Bounds,
    /// The first symbol of each module, and then the number of symbols.
    offsets: Vec<SymbolId>,
    /// By symbol.
    pub(super) name_hashes: Vec<u64>,
    /// The first symbol with each hash.
    first_symbols: HashTable<SymbolId>,
    /// For each first symbol whose hash is repeated, all those symbols, each after its module.
    pub(super) namesakes: FxHashMap<SymbolId, Vec<(usize, SymbolId)>>,
    /// Both are by module, and computed on first use.
    indices: Vec<OnceLock<ModuleIndex>>,
    access_tables: Vec<OnceLock<AccessTable>>,
    /// The pairs of namesakes that are known to have the same statement.
    pub(super) restatements: Mutex<FxHashSet<[SymbolId; 2]>>,
}

impl Library {
    pub fn new(graph: ModuleGraph, bounds: Bounds) -> Library {
        let (mut offsets, mut name_hashes) = (vec![0], Vec::new());
        for module in &graph.modules {
            name_hashes.extend_from_slice(&module.outline.name_hashes);
            offsets.push(name_hashes.len().try_into().expect("fewer than 2^32 constants"));
        }
        let mut library = Library {
            indices: graph.modules.iter().map(|_| OnceLock::new()).collect(),
            access_tables: graph.modules.iter().map(|_| OnceLock::new()).collect(),
            first_symbols: HashTable::with_capacity(name_hashes.len()),
            namesakes: FxHashMap::default(),
            restatements: Mutex::default(),
            graph,
            bounds,
            offsets,
            name_hashes,
        };
        (0..library.count_symbols()).for_each(|symbol| library.add_symbol(symbol));
        library
    }

    fn add_symbol(&mut self, symbol: SymbolId) {
        let get_hash = |&symbol: &SymbolId| self.name_hashes[symbol as usize];
        let hash = get_hash(&symbol);
        let entry = self.first_symbols.entry(hash, |other| get_hash(other) == hash, get_hash);
        let first = *entry.or_insert(symbol).get();
        if first != symbol {
            let [head, next] = [first, symbol].map(|symbol| (self.find_module(symbol), symbol));
            self.namesakes.entry(first).or_insert_with(|| vec![head]).push(next);
        }
    }

    /// Each after its imports.
    pub fn modules(&self) -> &[Module] {
        &self.graph.modules
    }

    pub fn count_symbols(&self) -> SymbolId {
        self.name_hashes.len() as SymbolId
    }

    pub fn get_symbols(&self, module: usize) -> Range<SymbolId> {
        self.offsets[module]..self.offsets[module + 1]
    }

    pub fn find_module(&self, symbol: SymbolId) -> usize {
        self.offsets.partition_point(|&offset| offset <= symbol) - 1
    }

    /// The module of `symbol`, and its position among that module's constants.
    pub fn locate_symbol(&self, symbol: SymbolId) -> (usize, u32) {
        let module = self.find_module(symbol);
        (module, symbol - self.offsets[module])
    }

    pub(super) fn find_first_symbol(&self, hash: u64) -> Option<SymbolId> {
        self.first_symbols.find(hash, |&symbol| self.name_hashes[symbol as usize] == hash).copied()
    }

    /// The first symbol whose name has the same hash as that of `symbol`.
    pub(super) fn find_first_namesake(&self, symbol: SymbolId) -> SymbolId {
        self.find_first_symbol(self.name_hashes[symbol as usize]).unwrap_or(symbol)
    }

    /// The id of the row of `symbol`, whose name is `name`: after its module if that is ambiguous.
    pub fn format_label(&self, symbol: SymbolId, name: String) -> String {
        match self.find_qualifier(symbol) {
            Some(module) => format!("{module}: {name}"),
            None => name,
        }
    }

    /// The label of the module of `symbol`, if another module declares its name too.
    pub(super) fn find_qualifier(&self, symbol: SymbolId) -> Option<&str> {
        let is_repeated = self.namesakes.contains_key(&self.find_first_namesake(symbol));
        is_repeated.then(|| &*self.modules()[self.find_module(symbol)].label)
    }

    pub(super) fn map_module(&self, module: usize) -> Result<MappedModule, InputError> {
        self.modules()[module].map_files(self.bounds)
    }

    pub(super) fn get_index(&self, module: usize) -> Result<&ModuleIndex, InputError> {
        if let Some(index) = self.indices[module].get() {
            return Ok(index);
        }
        let mapped = self.map_module(module)?;
        let mut index =
            mapped.decode_values(&mut Store::default(), self.bounds, |mut values| {
                ModuleIndex::decode(&mapped, &mut values)
            })?;
        let symbols = self.get_symbols(module);
        for symbol in symbols.clone().filter(|&symbol| self.find_first_namesake(symbol) != symbol) {
            index.rename_declaration(symbol - symbols.start);
        }
        Ok(self.indices[module].get_or_init(|| index))
    }

    pub(super) fn get_symbol(&self, module: usize, id: SymbolId) -> Result<Symbol, InputError> {
        Ok(self.get_index(module)?.symbols[(id - self.offsets[module]) as usize])
    }

    pub(super) fn get_access_table(&self, importer: usize) -> &AccessTable {
        self.access_tables[importer].get_or_init(|| self.graph.compute_access_table(importer))
    }

    /// Each symbol whose name an earlier module has taken, as its module's label and its position.
    pub fn list_namesakes(&self) -> Vec<(&str, u32)> {
        let symbols = self.namesakes.values().flat_map(|symbols| &symbols[1..]);
        let describe_symbol = |&(module, symbol): &(usize, SymbolId)| {
            (&*self.modules()[module].label, symbol - self.offsets[module])
        };
        let mut namesakes: Vec<_> = symbols.map(describe_symbol).collect();
        namesakes.sort_unstable();
        namesakes
    }

    /// The symbols whose renaming can change a typing result, in increasing order. They depend on
    /// the modules that come earlier in the run, imported or not. A renamed theorem is among them
    /// only if a rule prescribes its name.
    pub fn list_renamed_symbols(&self) -> Result<Vec<SymbolId>, InputError> {
        let (mut store, mut memo) = (Store::default(), FxHashMap::default());
        let paths = [STRING_LITERAL_DEPENDENCIES, BYTE_LITERAL_DEPENDENCIES, QUOTIENT_NAMES];
        let names: Vec<_> = paths.concat().into_iter().map(|path| store.add_path(path)).collect();
        let hashes: Vec<_> = names.iter().map(|&name| hash_name(&store, name, &mut memo)).collect();
        let mut renamed = Vec::new();
        for &(module, symbol) in self.namesakes.values().flat_map(|symbols| &symbols[1..]) {
            if hashes.contains(&self.name_hashes[symbol as usize])
                || self.get_symbol(module, symbol)?.private.category != Category::Theorem
            {
                renamed.push(symbol);
            }
        }
        renamed.sort_unstable();
        Ok(renamed)
    }

    /// The number of safe declarations of `module`.
    pub fn count_declarations(&self, module: usize) -> Result<usize, InputError> {
        Ok(self.get_index(module)?.list_declarations().count())
    }

    pub fn summarize_module(&self, module: usize, declaration_count: usize) -> ModuleSummary {
        let Module { files, outline, .. } = &self.modules()[module];
        ModuleSummary {
            name: files.name.to_string(),
            path: files.parts[0].display().to_string(),
            package: None,
            cached: false,
            sha256: outline.sha256.clone(),
            lean_version: outline.lean_version.clone(),
            declaration_count,
            is_requested: self.graph.roots.contains(&module),
        }
    }

    /// An error that belongs to no single module.
    pub(super) fn describe_error(
        &self,
        error: impl std::error::Error + Send + Sync + 'static,
    ) -> InputError {
        let names = self.graph.roots.iter().map(|&root| &self.modules()[root].files.name);
        let names: Vec<_> = names.map(ModuleName::to_string).collect();
        ParseError::new(error).in_file(names.join(", "))
    }

    pub(super) fn describe_link_error(&self, module: usize, error: LinkError) -> InputError {
        ParseError::new(error).in_file(&self.modules()[module].label)
    }
}
