//! The part of an environment that gives statements their meaning: no proofs, and no values of holes.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::text::{DeclarationPrinter, DeclarationText};
use crate::format::Export;
use crate::format::exact_name::format_exact_name;
use crate::syntax::dependencies::{
    BYTE_LITERAL_DEPENDENCIES, NAT_LITERAL_DEPENDENCIES, STRING_LITERAL_DEPENDENCIES,
};
use crate::syntax::{
    Constant, Environment, Fingerprinter, Hint, Kind, Level, NameId, Store, Term, TermId,
};

/// A copy of an environment, with the same indices, in which each hole has a fixed value.
pub struct Meanings<'a> {
    pub export: &'a Export,
    pub store: Store,
    pub environment: Environment,
    /// For each statement that was added to `environment`, the declaration of its disproof.
    pub(super) disproofs: FxHashMap<usize, usize>,
    /// The positions of the constants, by [`format_exact_name`].
    positions: FxHashMap<String, Vec<usize>>,
    /// The value of each hole: a loose variable, which no accepted definition has.
    hole_value: TermId,
    /// The type of the axiom that replaces a dependency in [`Meanings::compute_own_digest`].
    stub_type: TermId,
    /// The names that a `Nat` literal, a string literal and a byte literal reference.
    literal_references: [Vec<NameId>; 3],
}

/// The names that a traversal reached, nearest first, each with the name whose declaration
/// mentions it.
pub(super) type Predecessors = IndexMap<NameId, Option<NameId>>;

impl<'a> Meanings<'a> {
    /// Each of `holes` that names exactly one constant, a definition, loses its value.
    pub fn new(export: &'a Export, holes: &[String]) -> Self {
        let (mut store, original) = (export.store.clone(), &export.environment);
        let mut positions = FxHashMap::<_, Vec<_>>::default();
        for (position, constant) in original.constants().iter().enumerate() {
            positions.entry(format_exact_name(&store, constant.name)).or_default().push(position);
        }
        let prop_level = store.add_level(Level::Concrete(0));
        let (hole_value, stub_type) = (store.add(Term::Var(0)), store.add(Term::Sort(prop_level)));
        let mut constants = original.constants().to_vec();
        for hole in holes.iter().filter_map(|name| positions.get(name)) {
            if let [position] = hole[..]
                && let kind @ Kind::Definition(..) = &mut constants[position].kind
            {
                *kind = Kind::Definition(hole_value, Hint::Opaque);
            }
        }
        let (mut environment, mut constants) =
            (Environment::new(original.theory()), constants.into_iter());
        for declaration in original.declarations() {
            environment.declare(constants.by_ref().take(declaration.len()));
        }
        let literal_references =
            [NAT_LITERAL_DEPENDENCIES, STRING_LITERAL_DEPENDENCIES, BYTE_LITERAL_DEPENDENCIES]
                .map(|paths| paths.iter().map(|path| store.add_path(path)).collect());
        let disproofs = FxHashMap::default();
        Meanings {
            export,
            store,
            environment,
            disproofs,
            positions,
            hole_value,
            stub_type,
            literal_references,
        }
    }

    /// The positions of all constants called `name`, which is normalized.
    pub fn find_positions(&self, name: &str) -> &[usize] {
        self.positions.get(name).map_or_default(Vec::as_slice)
    }

    pub fn iter_constants(&self, name: &str) -> impl Iterator<Item = &Constant> {
        self.find_positions(name).iter().map(|&position| self.get_constant(position))
    }

    pub fn get_constant(&self, position: usize) -> &Constant {
        &self.environment.constants()[position]
    }

    pub fn format_name(&self, name: NameId) -> String {
        format_exact_name(&self.store, name)
    }

    pub(crate) fn create_fingerprinter(&self) -> Fingerprinter<'_> {
        Fingerprinter::without_theorem_names(&self.store, &self.environment)
    }

    /// The index of the declaration that a mention of `name` means.
    pub fn find_declaration(&self, name: NameId) -> Option<usize> {
        self.environment.position(name).map(|position| self.environment.owner(position))
    }

    /// The terms of `constant` that a fingerprint covers.
    fn iter_terms(constant: &Constant) -> impl Iterator<Item = TermId> {
        let term_count = match constant.kind {
            Kind::Recursor(_) => 0,
            Kind::Theorem(_) => 1,
            _ => 2,
        };
        constant.terms().take(term_count)
    }

    /// The names that `terms` mention, from left to right.
    pub fn list_references(&self, terms: impl Iterator<Item = TermId>) -> IndexSet<NameId> {
        let (mut names, [nat, string, bytes]) = (IndexSet::new(), &self.literal_references);
        let (mut pending, mut visited) = (Vec::from_iter(terms), FxHashSet::default());
        pending.reverse();
        while let Some(id) = pending.pop() {
            if !visited.insert(id) {
                continue;
            }
            let (term, length) = (self.store.term(id), pending.len());
            match term {
                Term::Const(name, _) | Term::Proj { structure: name, .. } => names.extend([name]),
                Term::Nat(_) => names.extend(nat),
                Term::Str(_) => names.extend(string),
                Term::Bytes(_) => names.extend(bytes),
                _ => {}
            }
            self.store.children(term, |child, _| pending.push(child));
            pending[length..].reverse();
        }
        names
    }

    /// The names of other declarations' constants that `declaration` mentions.
    fn list_dependencies(&self, declaration: usize) -> IndexSet<NameId> {
        let constants = self.environment.declaration(declaration);
        let mut names = self.list_references(constants.iter().flat_map(Self::iter_terms));
        names.retain(|&name| self.find_declaration(name) != Some(declaration));
        names
    }

    /// `roots` and the names on which their meanings depend, in breadth-first order. Of a
    /// declaration with several constants, it has only the first name that is reached.
    pub(super) fn find_predecessors(
        &self,
        roots: impl IntoIterator<Item = NameId>,
    ) -> Predecessors {
        let mut pending = VecDeque::from_iter(roots.into_iter().map(|root| (root, None)));
        let (mut predecessors, mut visited) = (Predecessors::new(), FxHashSet::default());
        while let Some((name, predecessor)) = pending.pop_front() {
            let declaration = self.find_declaration(name);
            if visited.insert(declaration.ok_or(name)) {
                predecessors.insert(name, predecessor);
                let names = declaration.map_or_default(|index| self.list_dependencies(index));
                pending.extend(names.into_iter().map(|next| (next, Some(name))));
            }
        }
        predecessors
    }

    /// The declarations of `roots` and those on which their meanings depend, nearest first.
    pub fn list_closure(&self, roots: impl IntoIterator<Item = NameId>) -> Vec<usize> {
        self.find_predecessors(roots)
            .into_keys()
            .filter_map(|name| self.find_declaration(name))
            .collect()
    }

    /// The theorem that a mention of `name` means, if it means one.
    pub(super) fn find_theorem(&self, name: NameId) -> Option<&Constant> {
        self.environment.get(name).filter(|constant| matches!(constant.kind, Kind::Theorem(_)))
    }

    /// The names that `declaration` mentions, directly or through the statements of theorems,
    /// in the order of their declarations. Undeclared ones come first.
    pub(super) fn list_digest_dependencies(&self, declaration: usize) -> Vec<NameId> {
        let (mut names, mut index) = (self.list_dependencies(declaration), 0);
        while let Some(&name) = names.get_index(index) {
            names.extend(self.list_references(self.find_theorem(name).map(|t| t.ty).into_iter()));
            index += 1;
        }
        let mut names = Vec::from_iter(names);
        names.sort_by_key(|&name| self.environment.position(name));
        names
    }

    /// The digest of `declaration` alone, in hexadecimal: its fingerprint after each dependency but
    /// a theorem is replaced with an axiom of the same name. It is empty if a level parameter is
    /// undeclared.
    pub fn compute_own_digest(&self, declaration: usize) -> String {
        let (mut stubs, ty) = (Environment::default(), self.stub_type);
        for name in self.list_digest_dependencies(declaration) {
            let stub = Constant { name, level_params: Box::default(), ty, kind: Kind::Axiom };
            stubs.declare([self.find_theorem(name).cloned().unwrap_or(stub)]);
        }
        let constants = self.environment.declaration(declaration);
        stubs.declare(constants.iter().cloned());
        let mut fingerprinter = Fingerprinter::without_theorem_names(&self.store, &stubs);
        fingerprinter.get_fingerprint(constants[0].name).map_or_default(hex::encode)
    }

    /// What the digest of `declaration` covers, as text. `printer` is for [`Meanings::export`].
    pub fn format_text(
        &self,
        declaration: usize,
        printer: &mut DeclarationPrinter,
    ) -> DeclarationText {
        let is_hole = self.environment.declaration(declaration)[0].value() == Some(self.hole_value);
        let original = self.disproofs.get(&declaration).unwrap_or(&declaration);
        printer.print_declaration(*original, !is_hole)
    }
}
