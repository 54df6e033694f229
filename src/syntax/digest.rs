//! Fingerprints: the identity of a constant together with its transitive dependencies.

use rustc_hash::FxHashMap;
use sha2::{Digest as _, Sha256};

use super::dependencies::BYTE_LITERAL_DEPENDENCIES;
use super::{
    Constant, Environment, Kind, Level, LevelId, Name, NameId, Store, Term, TermId, descend,
};

/// A SHA-256 digest.
pub type Digest = [u8; 32];

/// The digest of the constant `name`: of its declaration and, in turn, of each declaration
/// that this mentions. `None` if one of them is missing or comes later than its use.
///
/// It omits what cannot change the meaning of a checked constant: the names of binders
/// and of level parameters, scopes, hints, the proofs of theorems, and what is derived from an
/// inductive block (its recursors' types and rules, and all counts but that of parameters).
/// Feature flags are omitted too: one that is off only withholds a rule.
pub fn fingerprint(store: &Store, environment: &Environment, name: NameId) -> Option<Digest> {
    Fingerprinter::new(store, environment).get_fingerprint(name)
}

/// Hashes each declaration once, however many of the requested constants depend on it.
pub struct Fingerprinter<'a>(Traversal<'a>);

impl<'a> Fingerprinter<'a> {
    pub fn new(store: &'a Store, environment: &'a Environment) -> Self {
        let declarations = FxHashMap::default();
        Fingerprinter(Traversal { store, environment, declarations, omits_theorem_names: false })
    }

    /// Identifies a reference to a theorem by its statement and levels, without its name. By proof
    /// irrelevance, two such references are definitionally equal. A registry does not use this.
    pub fn without_theorem_names(store: &'a Store, environment: &'a Environment) -> Self {
        Fingerprinter(Traversal { omits_theorem_names: true, ..Self::new(store, environment).0 })
    }

    /// The [`fingerprint`] of the constant `name`.
    pub fn get_fingerprint(&mut self, name: NameId) -> Option<Digest> {
        let environment = self.0.environment;
        let declaration =
            self.0.hash_declaration(environment.owner(environment.position(name)?))?;
        Some(hash_parts("constant", &[&self.0.hash_name(name), &declaration]))
    }
}

/// An injective encoding of a tagged sequence, hashed.
fn hash_parts(tag: &str, parts: &[&[u8]]) -> Digest {
    let mut hasher = Sha256::new();
    for part in std::iter::once(&tag.as_bytes()).chain(parts) {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

struct Traversal<'a> {
    store: &'a Store,
    environment: &'a Environment,
    declarations: FxHashMap<usize, Option<Digest>>,
    omits_theorem_names: bool,
}

/// The constant being hashed. Digests of terms and levels are valid only for its level parameters.
struct Scope<'a> {
    declaration: usize,
    params: &'a [NameId],
    terms: FxHashMap<TermId, Digest>,
    levels: FxHashMap<LevelId, Digest>,
}

impl Traversal<'_> {
    fn hash_declaration(&mut self, index: usize) -> Option<Digest> {
        if let Some(&cached) = self.declarations.get(&index) {
            return cached;
        }
        let constants = self.environment.declaration(index).iter();
        let parts: Option<Vec<_>> =
            constants.map(|constant| self.hash_constant(index, constant)).collect();
        let digest = parts.map(|parts| hash_parts("declaration", &[parts.as_flattened()]));
        self.declarations.insert(index, digest);
        digest
    }

    fn hash_constant(&mut self, declaration: usize, constant: &Constant) -> Option<Digest> {
        let name = self.hash_constant_name(declaration, constant.name);
        let (tag, number, value) = match &constant.kind {
            Kind::Recursor(_) => return Some(hash_parts("recursor", &[])),
            Kind::Axiom => ("axiom", 0, None),
            Kind::Theorem(_) => ("theorem", 0, None),
            Kind::Definition(value, _) => ("definition", 0, Some(*value)),
            Kind::Opaque(value) => ("opaque", 0, Some(*value)),
            Kind::Quotient(part) => ("quotient", *part as u32, None),
            Kind::Inductive(inductive) => ("inductive", inductive.params, None),
            Kind::Constructor(_) => ("constructor", 0, None),
        };
        let params = &constant.level_params;
        let mut scope = Scope {
            declaration,
            params,
            terms: FxHashMap::default(),
            levels: FxHashMap::default(),
        };
        let mut terms = Vec::new();
        for term in std::iter::once(constant.ty).chain(value) {
            terms.extend(self.hash_term(&mut scope, term)?);
        }
        let arity = (params.len() as u64).to_le_bytes();
        Some(hash_parts(tag, &[&name, &arity, &number.to_le_bytes(), &terms]))
    }

    fn hash_term(&mut self, scope: &mut Scope, id: TermId) -> Option<Digest> {
        if let Some(&cached) = scope.terms.get(&id) {
            return Some(cached);
        }
        let term = self.store.term(id);
        let (tag, mut parts) = descend(|| self.encode_node(scope, term))?;
        let mut children = Vec::new();
        self.store.children(term, |child, _| children.push(child));
        for child in children {
            parts.extend(descend(|| self.hash_term(scope, child))?);
        }
        let digest = hash_parts(tag, &[&parts]);
        scope.terms.insert(id, digest);
        Some(digest)
    }

    /// The tag of a node and the encoding of its fields other than subterms.
    fn encode_node(&mut self, scope: &mut Scope, term: Term) -> Option<(&'static str, Vec<u8>)> {
        let store = self.store;
        Some(match term {
            Term::Var(index) => ("Var", index.to_le_bytes().into()),
            Term::Sort(level) => ("Sort", self.hash_level(scope, level)?.into()),
            Term::Const(name, levels) => {
                let mut parts = self.hash_reference(scope, name)?.to_vec();
                for &level in store.levels(levels) {
                    parts.extend(self.hash_level(scope, level)?);
                }
                ("Const", parts)
            }
            Term::Proj { structure, field, .. } => (
                "Proj",
                [&self.hash_reference(scope, structure)?[..], &field.to_le_bytes()].concat(),
            ),
            Term::Nat(nat) => {
                let nat_type = self.hash_reference(scope, store.find_path("Nat")?)?;
                // Stored fingerprints encode 0 as one byte.
                let bytes = store.nat(nat).to_le_bytes();
                ("Nat", [&nat_type[..], if bytes.is_empty() { &[0] } else { &bytes }].concat())
            }
            Term::Str(text) => {
                let mut parts = Vec::new();
                for path in ["Char.ofNat", "String.ofList"] {
                    parts.extend(self.hash_reference(scope, store.find_path(path)?)?);
                }
                ("Str", [&parts, store.text(text).as_bytes()].concat())
            }
            Term::Bytes(bytes) => {
                let mut parts = Vec::new();
                for path in BYTE_LITERAL_DEPENDENCIES {
                    parts.extend(self.hash_reference(scope, store.find_path(path)?)?);
                }
                ("Bytes", [&parts, store.bytes(bytes)].concat())
            }
            Term::Pi(..) => ("Pi", Vec::new()),
            Term::Lam(..) => ("Lam", Vec::new()),
            Term::App(..) => ("App", Vec::new()),
            Term::Sigma(..) => ("Sigma", Vec::new()),
            Term::Pair(..) => ("Pair", Vec::new()),
            Term::Fst(_) => ("Fst", Vec::new()),
            Term::Snd(_) => ("Snd", Vec::new()),
            Term::Id { .. } => ("Id", Vec::new()),
            Term::Refl(_) => ("Refl", Vec::new()),
            Term::J { .. } => ("J", Vec::new()),
            Term::Refine(..) => ("Refine", Vec::new()),
            Term::Let { .. } => ("Let", Vec::new()),
            Term::Replay(_) => ("Replay", Vec::new()),
            Term::Local(_) => return None,
        })
    }

    fn hash_reference(&mut self, scope: &Scope, name: NameId) -> Option<Digest> {
        let owner = self.environment.owner(self.environment.position(name)?);
        let name = self.hash_constant_name(owner, name);
        match owner.cmp(&scope.declaration) {
            std::cmp::Ordering::Less => {
                Some(hash_parts("earlier", &[&name, &self.hash_declaration(owner)?]))
            }
            std::cmp::Ordering::Equal => Some(hash_parts("sibling", &[&name])),
            std::cmp::Ordering::Greater => None,
        }
    }

    fn hash_level(&self, scope: &mut Scope, id: LevelId) -> Option<Digest> {
        if let Some(&cached) = scope.levels.get(&id) {
            return Some(cached);
        }
        let digest = match self.store.level(id) {
            // Lean writes a numeral as successors of 0, and a certificate may do either.
            Level::Concrete(n @ 1..=64) => (0..n)
                .fold(hash_parts("Concrete", &[&[0; 8]]), |predecessor, _| {
                    hash_parts("Succ", &[&predecessor])
                }),
            Level::Concrete(n) => hash_parts("Concrete", &[&n.to_le_bytes()]),
            Level::Var(name) => {
                let position = scope.params.iter().position(|&param| param == name)?;
                hash_parts("Param", &[&(position as u64).to_le_bytes()])
            }
            Level::Succ(l) => hash_parts("Succ", &[&descend(|| self.hash_level(scope, l))?]),
            level @ (Level::Max(a, b) | Level::IMax(a, b)) => {
                let tag = if matches!(level, Level::Max(..)) { "Max" } else { "IMax" };
                let (a, b) = descend(|| self.hash_level(scope, a).zip(self.hash_level(scope, b)))?;
                hash_parts(tag, &[&a, &b])
            }
        };
        scope.levels.insert(id, digest);
        Some(digest)
    }

    /// The digest of `name`, which is that of a constant of `declaration`, unless it is omitted.
    fn hash_constant_name(&self, declaration: usize, name: NameId) -> Digest {
        match self.environment.declaration(declaration) {
            [Constant { kind: Kind::Theorem(_), .. }] if self.omits_theorem_names => [0; 32],
            _ => self.hash_name(name),
        }
    }

    fn hash_name(&self, id: NameId) -> Digest {
        let hash_prefix = |prefix: Option<NameId>| {
            let prefix =
                prefix.filter(|&prefix| !matches!(self.store.name(prefix), Name::Scope(_)));
            prefix.map_or([0; 32], |prefix| descend(|| self.hash_name(prefix)))
        };
        match self.store.name(id) {
            Name::Anonymous | Name::Scope(_) => hash_parts("Anonymous", &[]),
            Name::Str(prefix, text) => {
                hash_parts("Str", &[&hash_prefix(prefix), self.store.text(text).as_bytes()])
            }
            Name::Num(prefix, number) => {
                hash_parts("Num", &[&hash_prefix(prefix), &number.to_le_bytes()])
            }
        }
    }
}
