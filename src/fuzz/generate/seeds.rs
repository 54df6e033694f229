//! A corpus of certificates to mutate, taken from a battery or a Lean export.

use rustc_hash::FxHashSet;

use super::copy::Copier;
use super::editable::EditableCertificate;
use super::rng::mix_hash;
use super::transform::make_universe;
use crate::syntax::dependencies::{
    BYTE_LITERAL_DEPENDENCIES, NAT_LITERAL_DEPENDENCIES, STRING_LITERAL_DEPENDENCIES,
};
use crate::syntax::{Certificate, Constant, Environment, Kind, Level, Store, Term, TermId};

/// Mutations traverse a seed as a tree, and every kernel checks the whole seed in each case.
const MAX_NODES: u64 = 20_000;
const MAX_DEPTH: u32 = 200;
const MAX_SEEDS: usize = 2_000;

/// Lean declares these together, so a kernel may expect all of them in an export that has one.
const QUOTIENT_PACKAGE: &[&str] = &["Eq", "Quot", "Quot.mk", "Quot.lift", "Quot.ind"];

#[derive(Default)]
pub struct SeedCorpus {
    pub store: Store,
    pub certificates: Vec<Certificate>,
    /// Whether each certificate is known to be valid, in which case its rewrites must be valid too.
    pub is_valid: Vec<bool>,
}

impl SeedCorpus {
    /// The `certificates` that are within the size limits.
    pub fn from_battery<'a>(
        store: &Store,
        certificates: impl Iterator<Item = &'a Certificate>,
    ) -> SeedCorpus {
        let mut seeds = SeedCorpus::default();
        certificates
            .filter(|seed| is_within_limits(store, seed.terms()))
            .for_each(|seed| seeds.add_certificate(store, seed.into()));
        seeds.store.freeze();
        seeds
    }

    /// A sample of the declarations that are within the size limits together with their
    /// dependencies. A declaration with a value becomes the claim that the value has its type.
    pub fn from_export(store: &Store, environment: &Environment, seed: u64) -> SeedCorpus {
        let (mut seeds, mut store) = (SeedCorpus::default(), store.clone());
        let trivial_claim = (make_universe(&mut store, 0), make_universe(&mut store, 1));
        let mut order: Vec<_> = (0..environment.len()).collect();
        order.sort_by_key(|&index| mix_hash(seed, index as u64));
        for index in order.into_iter().take(10 * MAX_SEEDS) {
            if matches!(environment.declaration(index)[0].kind, Kind::Quotient(_)) {
                continue;
            }
            let Some(indices) = collect_dependencies(&store, environment, index) else { continue };
            let mut declarations: Vec<_> =
                indices.into_iter().map(|index| environment.declaration(index).to_vec()).collect();
            if !is_within_limits(&store, declarations.iter().flatten().flat_map(Constant::terms)) {
                continue;
            }
            let constant = &environment.declaration(index)[0];
            let value_and_type = constant.value().map(|value| (value, constant.ty));
            declarations.truncate(declarations.len() - usize::from(value_and_type.is_some()));
            let (term, claim) = value_and_type.unwrap_or(trivial_claim);
            let theory = environment.theory();
            seeds
                .add_certificate(&store, EditableCertificate { theory, declarations, term, claim });
            if seeds.certificates.len() == MAX_SEEDS {
                break;
            }
        }
        seeds.store.freeze();
        seeds
    }

    fn add_certificate(&mut self, source: &Store, certificate: EditableCertificate) {
        self.certificates
            .push(Copier::default().copy_certificate(source, certificate, &mut self.store).0);
        self.is_valid.push(false);
    }
}

/// The sorted indices of declaration `root` and its transitive dependencies, or `None` if they are
/// too large.
fn collect_dependencies(
    store: &Store,
    environment: &Environment,
    root: usize,
) -> Option<Vec<usize>> {
    let list_terms = |index| environment.declaration(index).iter().flat_map(Constant::terms);
    let (mut indices, mut seen) = (vec![root], FxHashSet::default());
    let mut pending: Vec<_> = list_terms(root).collect();
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        if seen.len() as u64 > MAX_NODES / 5 {
            return None;
        }
        let (name, paths) = match store.term(id) {
            Term::Const(name, _) | Term::Proj { structure: name, .. } => (Some(name), &[][..]),
            Term::Nat(_) => (None, NAT_LITERAL_DEPENDENCIES),
            Term::Str(_) => (None, STRING_LITERAL_DEPENDENCIES),
            Term::Bytes(_) => (None, BYTE_LITERAL_DEPENDENCIES),
            _ => (None, &[][..]),
        };
        let names = name.into_iter().chain(paths.iter().filter_map(|path| store.find_path(path)));
        let is_quotient = (name.and_then(|name| environment.get(name)))
            .is_some_and(|constant| matches!(constant.kind, Kind::Quotient(_)));
        let package = if is_quotient { QUOTIENT_PACKAGE } else { &[] };
        let names = names.chain(package.iter().filter_map(|path| store.find_path(path)));
        for position in names.filter_map(|name| environment.position(name)) {
            let index = environment.owner(position);
            if index < root && !indices.contains(&index) {
                indices.push(index);
                pending.extend(list_terms(index));
            }
        }
        store.children(store.term(id), |child, _| pending.push(child));
    }
    indices.sort_unstable();
    Some(indices)
}

/// Whether `roots` and their levels, counted as trees, are within `MAX_NODES` and `MAX_DEPTH`.
fn is_within_limits(store: &Store, roots: impl Iterator<Item = TermId>) -> bool {
    let mut terms: Vec<_> = roots.map(|root| (root, 0)).collect();
    let (mut levels, mut count) = (Vec::new(), 0);
    let mut count_node = |depth| {
        count += 1;
        count <= MAX_NODES && depth <= MAX_DEPTH
    };
    while let Some((id, depth)) = terms.pop() {
        match store.term(id) {
            _ if !count_node(depth) => return false,
            Term::Sort(level) => levels.push((level, 0)),
            Term::Const(_, list) => levels.extend(store.levels(list).iter().map(|&l| (l, 0))),
            term => store.children(term, |child, _| terms.push((child, depth + 1))),
        }
    }
    while let Some((id, depth)) = levels.pop() {
        match store.level(id) {
            _ if !count_node(depth) => return false,
            Level::Succ(a) => levels.push((a, depth + 1)),
            Level::Max(a, b) | Level::IMax(a, b) => levels.extend([(a, depth + 1), (b, depth + 1)]),
            _ => {}
        }
    }
    true
}
