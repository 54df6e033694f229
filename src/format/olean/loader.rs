//! Decoding the declarations that a check needs into a store, which may be kept for the next check.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashMap;

use super::constant::{RawConstant, RawKind, Safety};
use super::error::{self, FormatError, RENAMED_SCOPE};
use super::index::{Category, ModuleIndex, Symbol};
use super::library::{Library, SymbolId};
use super::link::{Linker, Worklist};
use super::order::{DependencyFinder, sort_closure};
use super::outline::MappedModule;
use super::term::TermDecoder;
use crate::format::ndjson::Violation;
use crate::format::{Export, InputError};
use crate::syntax::{Constant, Environment, Kind, Name, NameId, Store, Term, TermId};

/// A fraction of the second-level cache of a core.
const MAX_PREFETCH_BYTES: usize = 256 << 10;

/// A declaration, with its names and its entries in the kernels, takes as much memory as these terms.
const TERMS_PER_DECLARATION: usize = 16;

struct Declaration {
    constants: Vec<Constant>,
    /// The declarations that `constants` mention.
    dependencies: Box<[SymbolId]>,
    /// For a theorem with its proof, those that its statement mentions.
    statement_dependencies: Option<Box<[SymbolId]>>,
}

/// What the reader itself finds in a module that it decodes in full.
#[derive(Default)]
pub struct Findings {
    pub violations: Vec<Violation>,
    /// The constants that are in no declaration, with the name of each unsafe or partial one.
    undeclared: BTreeMap<SymbolId, Option<String>>,
}

impl Findings {
    /// The names of the unsafe and partial constants that were requested or mentioned.
    pub fn list_skipped(&self) -> impl Iterator<Item = &String> {
        self.undeclared.values().flatten()
    }
}

pub struct Loader<'a> {
    library: &'a Library,
    store: Store,
    worklist: Worklist,
    declarations: FxHashMap<SymbolId, Declaration>,
    finder: DependencyFinder,
    /// The value of each theorem whose proof is omitted: a constant that nothing declares.
    omitted_proof: TermId,
}

/// A name that no module can declare or mention.
fn add_reserved_name(store: &mut Store, number: u64) -> NameId {
    let scope = Name::Scope(store.add_text(RENAMED_SCOPE));
    let scope = store.add_name(scope);
    store.add_name(Name::Num(Some(scope), number))
}

impl<'a> Loader<'a> {
    pub fn new(library: &'a Library) -> Self {
        let (mut store, worklist, declarations, finder) = <(Store, _, _, _)>::default();
        let placeholder = Term::Const(add_reserved_name(&mut store, 0), store.add_levels(&[]));
        let omitted_proof = store.add(placeholder);
        Loader { library, store, worklist, declarations, finder, omitted_proof }
    }

    /// The memory that it holds, in units of one term.
    pub fn estimate_size(&self) -> usize {
        self.store.term_count() + TERMS_PER_DECLARATION * self.declarations.len()
    }

    /// Makes the next [`Loader::load_requests`] decode the declarations of `symbols`.
    pub fn request_symbols(&mut self, symbols: impl DoubleEndedIterator<Item = SymbolId>) {
        for symbol in symbols.rev() {
            let module = self.library.find_module(symbol);
            self.worklist.pending.entry(module).or_default().push((symbol, None));
        }
    }

    /// Makes the next [`Loader::load_requests`] open `module`, even if it has no requested symbol.
    pub fn request_module(&mut self, module: usize) {
        self.worklist.pending.entry(module).or_default();
    }

    /// Decodes what is requested, with its dependencies. In the modules that satisfy `is_checked`,
    /// which no earlier call may have decoded, this includes proofs and the reader's own checks. In
    /// the others, proofs are omitted. Returns the findings in each checked module.
    pub fn load_requests(
        &mut self,
        is_checked: impl Fn(usize) -> bool,
    ) -> Result<BTreeMap<usize, Findings>, InputError> {
        let mut findings = BTreeMap::new();
        self.store.thaw();
        // A module requests symbols only of itself and of earlier modules.
        while let Some((&module, _)) = self.worklist.pending.last_key_value() {
            let findings = is_checked(module).then(|| findings.entry(module).or_default());
            self.decode_module(module, findings)?;
            self.worklist.pending.remove(&module);
        }
        Ok(findings)
    }

    fn decode_module(
        &mut self,
        module: usize,
        mut findings: Option<&mut Findings>,
    ) -> Result<(), InputError> {
        let library = self.library;
        let (index, mapped) = (library.get_index(module)?, &library.map_module(module)?);
        let (start, label) = (library.get_symbols(module).start, &library.modules()[module].label);
        if let Some(findings) = &mut findings {
            library.check_repeated_names(module)?;
            findings.violations.extend(index.undeclared_exports.iter().map(|name| {
                Violation::PublicMismatch { name: name.clone(), module: label.clone() }
            }));
        }
        let (linker, omitted_proof) =
            (Linker::new(library, &mut self.worklist, module), self.omitted_proof);
        mapped.decode_values(&mut self.store, library.bounds, |values| {
            let terms = TermDecoder::new(values, Some(linker));
            let mut decoder =
                ModuleDecoder { terms, mapped, index, label, findings, omitted_proof };
            while let Some((symbol, name)) = decoder.pop_pending() {
                let Some(head) = decoder.find_declaration(symbol, symbol - start, name)? else {
                    continue;
                };
                if !self.declarations.contains_key(&(start + head)) {
                    let declaration = decoder.decode_declaration(head, &mut self.finder)?;
                    self.declarations.insert(start + head, declaration);
                }
            }
            Ok(())
        })
    }

    /// Omits the proofs of the theorems among `declarations` from now on.
    pub fn omit_proofs(&mut self, declarations: &[SymbolId]) {
        for id in declarations {
            if let Some(theorem) = self.declarations.get_mut(id)
                && let Some(dependencies) = theorem.statement_dependencies.take()
            {
                theorem.constants[0].kind = Kind::Theorem(self.omitted_proof);
                theorem.dependencies = dependencies;
            }
        }
    }

    /// The decoded declarations that contain `symbols`.
    pub fn find_declarations(
        &self,
        symbols: impl IntoIterator<Item = SymbolId>,
    ) -> Result<Vec<SymbolId>, InputError> {
        let mut declarations = Vec::new();
        for symbol in symbols {
            let (module, position) = self.library.locate_symbol(symbol);
            let head = self.library.get_symbol(module, symbol)?.declaration;
            declarations.extend(head.map(|head| symbol - position + head));
        }
        Ok(declarations)
    }

    /// The constant `symbol`, if it is decoded.
    pub fn find_constant(&self, symbol: SymbolId) -> Result<Option<&Constant>, InputError> {
        let (module, position) = self.library.locate_symbol(symbol);
        let members = self.library.get_index(module)?.list_members(position);
        let declaration = self.declarations.get(&(symbol - position + members[0]));
        let constants = declaration.map_or_default(|declaration| &declaration.constants[..]);
        Ok(members
            .iter()
            .zip(constants)
            .find(|(member, _)| **member == position)
            .map(|(_, constant)| constant))
    }

    /// The constants of a decoded declaration.
    pub fn get_constants(&self, declaration: SymbolId) -> &[Constant] {
        &self.declarations[&declaration].constants
    }

    /// The direct dependencies of a decoded declaration, in increasing order.
    pub fn get_dependencies(&self, declaration: SymbolId) -> &[SymbolId] {
        &self.declarations[&declaration].dependencies
    }

    /// The declarations `roots` and their transitive dependencies, module by module, and each after
    /// its dependencies. If `roots` are in increasing order and include all of a module, the order
    /// within that module depends on nothing else.
    pub fn sort_closure(&self, roots: &[SymbolId]) -> Vec<SymbolId> {
        let mut order = sort_closure(roots, |declaration| self.get_dependencies(declaration));
        order.sort_by_cached_key(|&declaration| self.library.find_module(declaration));
        order
    }

    /// The name for a copy of the theorem `declaration`, which no module can declare or mention.
    pub fn add_copy_name(&mut self, declaration: SymbolId) -> NameId {
        add_reserved_name(&mut self.store, u64::from(declaration) + 1)
    }

    pub fn create_environment(&self) -> Environment {
        Environment::new(self.library.graph.theory)
    }

    /// An export of `environment`. Drop it before decoding more, or the store is copied.
    pub fn share_store(&mut self, environment: Environment) -> Export {
        self.store.freeze();
        Export::new(self.store.clone(), environment)
    }

    /// An export of the decoded declarations `order`.
    pub fn build_export(&mut self, order: &[SymbolId]) -> Export {
        let (mut environment, mut qualifiers) = (self.create_environment(), BTreeMap::new());
        for (index, &declaration) in order.iter().enumerate() {
            let qualifier = self.library.find_qualifier(declaration);
            qualifiers.extend(qualifier.map(|module| (index, module.to_owned())));
            environment.declare(self.get_constants(declaration).iter().cloned());
        }
        Export { qualifiers, ..self.share_store(environment) }
    }
}

struct ModuleDecoder<'a> {
    terms: TermDecoder<'a>,
    mapped: &'a MappedModule,
    index: &'a ModuleIndex,
    label: &'a str,
    /// Present if the module is checked.
    findings: Option<&'a mut Findings>,
    omitted_proof: TermId,
}

impl ModuleDecoder<'_> {
    fn pop_pending(&mut self) -> Option<(SymbolId, Option<NameId>)> {
        self.terms.linker.as_mut()?.pop_pending()
    }

    /// The position of the declaration that has the symbol `id`, which is at `position` and was
    /// requested as `expected_name`.
    fn find_declaration(
        &mut self,
        id: SymbolId,
        position: u32,
        expected_name: Option<NameId>,
    ) -> error::Result<Option<u32>> {
        let name = self.mapped.private.decode_name(&mut self.terms.values, position)?;
        let (store, symbol) = (&*self.terms.values.store, &self.index.symbols[position as usize]);
        if let Some(expected) = expected_name.filter(|&expected| expected != name) {
            let error = FormatError::HashCollision(store.label(name), store.label(expected));
            return Err(error.at_position(self.mapped.private.constant_names.owner));
        }
        if let (None, Some(findings)) = (symbol.declaration, &mut self.findings)
            && let Entry::Vacant(entry) = findings.undeclared.entry(id)
        {
            entry.insert((symbol.private.safety != Safety::Safe).then(|| store.path(name)));
            findings.violations.extend(check_skipped(store.path(name), symbol, self.label));
        }
        Ok(symbol.declaration)
    }

    /// Its dependencies are found at once, while its terms are in the CPU cache.
    fn decode_declaration(
        &mut self,
        head: u32,
        finder: &mut DependencyFinder,
    ) -> error::Result<Declaration> {
        let members = self.index.list_members(head);
        let constants = members.iter().map(|&position| self.decode_symbol(position));
        let constants = constants.collect::<error::Result<Vec<_>>>()?;
        let TermDecoder { values, linker, .. } = &self.terms;
        let (store, worklist) =
            (&*values.store, &*linker.as_ref().expect("a loader links").worklist);
        finder.start_declaration(store);
        let statement_dependencies = match constants[0] {
            Constant { ty, kind: Kind::Theorem(proof), .. } if proof != self.omitted_proof => {
                Some(finder.add_terms(store, worklist, [ty]))
            }
            _ => None,
        };
        let dependencies =
            finder.add_terms(store, worklist, constants.iter().flat_map(Constant::terms));
        Ok(Declaration { constants, dependencies, statement_dependencies })
    }

    /// Decodes a constant from the private part. In a checked module, the public part must agree:
    /// it has the same constant, or an axiom with the same statement.
    fn decode_symbol(&mut self, position: u32) -> error::Result<Constant> {
        let MappedModule { region, private: private_data, public: public_data } = self.mapped;
        let info = private_data.get_constant(region, position)?;
        let raw = RawConstant::read(region, info)?;
        let Some(findings) = &mut self.findings else {
            let RawKind::Theorem(_) = raw.kind else { return self.terms.decode_constant(&raw) };
            let statement = self.terms.decode_constant(&raw.into_axiom())?;
            return Ok(Constant { kind: Kind::Theorem(self.omitted_proof), ..statement });
        };
        // Lean writes the objects of a constant between the previous constant and itself.
        let previous =
            region.get_object(private_data.get_constant(region, position.saturating_sub(1))?)?;
        let length = region.get_object(info)?.position.saturating_sub(previous.position);
        previous.prefetch_bytes(length.min(MAX_PREFETCH_BYTES));
        let private = self.terms.decode_constant(&raw)?;
        if let Some((view, data)) = self.index.symbols[position as usize].public.zip(*public_data)
            && let public_info = data.get_constant(region, view.position)?
            && !public_info.is_same_value(info)
        {
            let public = self.terms.decode_constant(&RawConstant::read(region, public_info)?)?;
            if (public.ty, &public.level_params) != (private.ty, &private.level_params)
                || (public.kind != Kind::Axiom && public.kind != private.kind)
            {
                let (name, module) = (self.terms.values.store.path(private.name), self.label);
                findings.violations.push(Violation::PublicMismatch { name, module: module.into() });
            }
        }
        Ok(private)
    }
}

/// What is wrong with a symbol that is in no declaration, if anything is.
fn check_skipped(name: String, symbol: &Symbol, module: &str) -> Option<Violation> {
    let module = module.to_owned();
    let safe_export = symbol.public.filter(|view| view.safety == Safety::Safe);
    match (symbol.private.safety, safe_export) {
        (Safety::Safe, _) => Some(Violation::Orphan { name, module }),
        (_, None) => None,
        // An axiom cannot be marked partial. A mention of it is rejected all the same.
        (Safety::Partial, Some(view)) if view.category == Category::Axiom => None,
        (_, Some(_)) => Some(Violation::PublicMismatch { name, module }),
    }
}
