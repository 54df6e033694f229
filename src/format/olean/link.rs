//! Resolving the names that one module mentions, in the scope of its imports.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::error::{FormatError, NOT_VISIBLE_SCOPE, RENAMED_SCOPE};
use super::graph::{Access, Visibility};
use super::index::{Symbol, View};
use super::library::{Library, SymbolId};
use super::outline::hash_name;
use crate::format::InputError;
use crate::syntax::{NameId, Store};

/// The symbols that are to be decoded.
#[derive(Default)]
pub struct Worklist {
    /// By module. A symbol that was found by the hash of a name comes with that name.
    pub pending: BTreeMap<usize, Vec<(SymbolId, Option<NameId>)>>,
    name_hashes: FxHashMap<NameId, u64>,
    /// By the index of a name in the store.
    names: Vec<NameState>,
}

#[derive(Clone, Copy, Default)]
struct NameState {
    namesakes: Option<Namesakes>,
    /// The symbol that was last requested under this name.
    requested_symbol: Option<SymbolId>,
    /// For an internal name, the declaration that has the constant.
    declaration: Option<SymbolId>,
}

/// The symbols of the library whose names have one hash.
#[derive(Clone, Copy)]
enum Namesakes {
    One { module: u32, symbol: SymbolId },
    Several { first: SymbolId },
}

impl Worklist {
    fn get_state(&mut self, name: NameId) -> &mut NameState {
        if self.names.len() <= name.index() {
            self.names.resize(name.index() + 1, NameState::default());
        }
        &mut self.names[name.index()]
    }

    fn find_namesakes(
        &mut self,
        library: &Library,
        store: &Store,
        name: NameId,
    ) -> Option<Namesakes> {
        if let known @ Some(_) = self.get_state(name).namesakes {
            return known;
        }
        let first = library.find_first_symbol(hash_name(store, name, &mut self.name_hashes))?;
        let namesakes = match library.namesakes.contains_key(&first) {
            true => Namesakes::Several { first },
            false => Namesakes::One { module: library.find_module(first) as u32, symbol: first },
        };
        Some(*self.get_state(name).namesakes.insert(namesakes))
    }

    /// The declaration of a name that [`Linker::resolve_name`] has returned.
    #[inline]
    pub fn find_declaration(&self, internal_name: NameId) -> Option<SymbolId> {
        self.names.get(internal_name.index())?.declaration
    }
}

/// A symbol in scope, as the importing module sees it.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub module: usize,
    pub symbol: SymbolId,
    pub view: View,
    is_renamed: bool,
    /// As in [`Symbol`].
    declaration: Option<u32>,
}

impl Library {
    /// Those of `symbols`, each after its module, that `importer` sees.
    pub(super) fn find_visible(
        &self,
        importer: usize,
        symbols: &[(usize, SymbolId)],
    ) -> Result<SmallVec<Candidate, 2>, InputError> {
        let (table, mut candidates) = (self.get_access_table(importer), SmallVec::new());
        for &(module, symbol) in symbols {
            let access = table.get_access(module);
            if access != Access::Hidden {
                let Symbol { private, public, declaration, is_renamed } =
                    self.get_symbol(module, symbol)?;
                let view = if access == Access::Public { public } else { Some(private) };
                candidates.extend(view.map(|view| Candidate {
                    module,
                    symbol,
                    view,
                    is_renamed,
                    declaration,
                }));
            }
        }
        Ok(candidates)
    }
}

pub struct Linker<'a> {
    library: &'a Library,
    pub worklist: &'a mut Worklist,
    module: usize,
    /// Needed only where several symbols in scope have one name.
    scope: OnceCell<Vec<Visibility>>,
}

impl<'a> Linker<'a> {
    pub fn new(library: &'a Library, worklist: &'a mut Worklist, module: usize) -> Self {
        Linker { library, worklist, module, scope: OnceCell::new() }
    }

    /// The next symbol of this module that is to be decoded.
    pub fn pop_pending(&mut self) -> Option<(SymbolId, Option<NameId>)> {
        self.worklist.pending.get_mut(&self.module)?.pop()
    }

    /// The module's own constant. Failing that, as in `Lean.finalizeImport`, a theorem in
    /// preference to an axiom, and then the one that is imported last.
    fn find_symbol(
        &mut self,
        store: &Store,
        name: NameId,
    ) -> Result<Option<Candidate>, InputError> {
        let (library, importer) = (self.library, self.module);
        let candidates = match self.worklist.find_namesakes(library, store, name) {
            None => return Ok(None),
            Some(Namesakes::One { module, symbol }) => {
                library.find_visible(importer, &[(module as usize, symbol)])?
            }
            Some(Namesakes::Several { first }) => {
                library.find_visible(importer, &library.namesakes[&first])?
            }
        };
        if let [candidate] = candidates[..] {
            return Ok(Some(candidate));
        }
        Ok(candidates.into_iter().max_by_key(|&Candidate { module, view, .. }| {
            let scope = self.scope.get_or_init(|| library.graph.compute_scope(importer));
            (module == importer, view.category, scope[module].rank)
        }))
    }

    /// The internal name of the constant that `name` means here, which is then to be decoded. If
    /// none is in scope, the result is a name that nothing declares, so every kernel rejects it.
    pub fn resolve_name(&mut self, store: &mut Store, name: NameId) -> Result<NameId, FormatError> {
        let modules = self.library.modules();
        let Some(Candidate { module, symbol, is_renamed, declaration, .. }) =
            self.find_symbol(store, name)?
        else {
            let scope = format!("{NOT_VISIBLE_SCOPE}{}", modules[self.module].label);
            return Ok(store.add_scoped_name(&scope, name));
        };
        if self.worklist.get_state(name).requested_symbol.replace(symbol) != Some(symbol) {
            self.worklist.pending.entry(module).or_default().push((symbol, Some(name)));
        }
        let internal_name = match is_renamed {
            true => {
                store.add_scoped_name(&format!("{RENAMED_SCOPE}{}", modules[module].label), name)
            }
            false => name,
        };
        let start = self.library.get_symbols(module).start;
        self.worklist.get_state(internal_name).declaration = declaration.map(|head| start + head);
        Ok(internal_name)
    }

    /// Fails if the constant that `name` means here was renamed, since a rule that prescribes
    /// `name` would then use another module's constant.
    pub fn check_builtin(&mut self, store: &Store, name: NameId) -> Result<(), FormatError> {
        let library = self.library;
        let candidate = self.find_symbol(store, name)?;
        let Some(Candidate { module, symbol, .. }) = candidate.filter(|found| found.is_renamed)
        else {
            return Ok(());
        };
        // Some member of the symbol's declaration has a namesake in an earlier module.
        let start = library.get_symbols(module).start;
        let members = library.get_index(module)?.list_members(symbol - start);
        let namesakes = members.iter().map(|member| library.find_first_namesake(start + member));
        let first = namesakes.min().unwrap_or(symbol);
        let get_label = |module: usize| library.modules()[module].label.clone();
        Err(FormatError::AmbiguousBuiltin {
            builtin: store.label(name),
            module: get_label(module),
            name: library.read_name(first)?,
            first_module: get_label(library.find_module(first)),
        })
    }
}
