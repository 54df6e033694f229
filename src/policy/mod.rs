//! K-Framework-Axiom: which axioms may be used.

pub mod axiom_sets;
pub mod baseline;
pub mod native;
pub mod statements;

use std::cell::LazyCell;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::format::{self, InputError, ParseError};
use crate::syntax::dependencies::find_used_axioms;
use crate::syntax::{Certificate, Environment, Fingerprinter, NameId, Store};
use baseline::{SORRY_FINGERPRINT, SorryBaseline};
use native::{ClaimChecker, NativeAxiomError, check_native_axiom};

/// A file of permitted axioms.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Registry {
    pub schema_version: u64,
    pub axioms: Vec<RegistryEntry>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Registered")]
pub struct RegistryEntry {
    pub name: String,
    /// Its type, for readers. Only the fingerprint identifies it.
    #[serde(default)]
    pub statement: String,
    /// In hexadecimal. It covers the type and the meaning of every name in it.
    pub fingerprint: String,
    pub framework: String,
    pub citation: String,
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub registry_entries: Vec<RegistryEntry>,
    /// Permitted by name alone, unless a registry has the name.
    pub allowed: Vec<String>,
    /// Permits every name that no registry has.
    pub allow_all: bool,
    /// Permits the axioms that `native_decide` and `bv_decide` add, unless this refutes them.
    pub native_checker: Option<ClaimChecker>,
    /// If present, it alone decides on `sorryAx`.
    pub sorry_baseline: Option<SorryBaseline>,
    /// Whether `registry_entries` are those of a challenge. It changes only messages.
    pub is_for_challenge: bool,
}

impl Policy {
    /// Adds the axioms of the registry at `path`, and returns the file's digest.
    pub fn add_registry(&mut self, path: &Path) -> Result<String, InputError> {
        let (Registry { axioms, .. }, digest) = format::read_settings(path)?;
        let is_incomplete = |axiom: &&RegistryEntry| {
            axiom.framework.trim().is_empty() || axiom.citation.trim().is_empty()
        };
        if let Some(RegistryEntry { name, .. }) = axioms.iter().find(is_incomplete) {
            let error = ParseError::new(IncompleteEntry { name: name.clone() });
            return Err(error.in_file(path.display()));
        }
        self.registry_entries.extend(axioms);
        Ok(digest)
    }

    /// Fails if any part of `certificate` uses a forbidden axiom.
    pub fn check_certificate(
        &self,
        store: &Store,
        certificate: &Certificate,
    ) -> Result<(), ForbiddenAxiom> {
        let mut classifier =
            LazyCell::new(|| Classifier::new(self, store, &certificate.environment));
        let axioms = find_used_axioms(store, certificate);
        axioms.into_iter().try_for_each(|axiom| classifier.check_axiom(axiom.name))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{name}` needs a framework and a citation")]
struct IncompleteEntry {
    name: String,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ForbiddenAxiom {
    #[error("it depends on the axiom {name}, whose type is not the registered one")]
    WrongType { name: String },
    #[error(
        "it depends on the axiom {name}, which is not in the registry (to permit it: --allow-axiom {}{})",
        shell_words::quote(name),
        if name == "sorryAx" { "; to permit only known uses: --sorry-baseline" } else { "" }
    )]
    Unregistered { name: String },
    #[error("it depends on the axiom {name}, which is not in permitted_axioms")]
    Unlisted { name: String },
    #[error(
        "it depends on the axiom {name}, which trusts compiled code (to permit such axioms: --allow-native-axioms)"
    )]
    Native { name: String },
    #[error("it depends on the axiom {name}, which --allow-native-axioms does not permit: {cause}")]
    InvalidNative { name: String, cause: NativeAxiomError },
    /// Only the declarations that mention it can be excused.
    #[error("it depends on a use of the axiom sorryAx that is not in the sorry baseline")]
    Sorry,
}

/// How a policy treats an axiom.
pub enum AxiomClass<'a> {
    Registered(&'a RegistryEntry),
    Allowed,
    /// Registered, but with another type.
    Altered,
    /// Permitted as an axiom of `native_decide` or `bv_decide`.
    Native,
    /// Named like a native axiom, and not permitted. It has the cause if it is not a native axiom.
    ForbiddenNative(Option<NativeAxiomError>),
    /// Lean's `sorryAx`, under a policy that has a baseline.
    Sorry,
    Unknown,
}

/// A policy applied to the axioms of one environment.
pub struct Classifier<'a> {
    policy: &'a Policy,
    store: &'a Store,
    environment: &'a Environment,
    entries_by_name: FxHashMap<&'a str, Vec<&'a RegistryEntry>>,
    fingerprinter: Fingerprinter<'a>,
    /// A check runs a kernel, so it is not repeated.
    native_checks: FxHashMap<NameId, Option<Result<(), NativeAxiomError>>>,
}

impl<'a> Classifier<'a> {
    pub fn new(policy: &'a Policy, store: &'a Store, environment: &'a Environment) -> Self {
        let mut entries_by_name = FxHashMap::<_, Vec<_>>::default();
        for entry in &policy.registry_entries {
            entries_by_name.entry(&*entry.name).or_default().push(entry);
        }
        let fingerprinter = Fingerprinter::new(store, environment);
        let native_checks = FxHashMap::default();
        Classifier { policy, store, environment, entries_by_name, fingerprinter, native_checks }
    }

    /// In hexadecimal. `None` if `axiom` mentions a constant that is not declared before it.
    pub fn get_fingerprint(&mut self, axiom: NameId) -> Option<String> {
        self.fingerprinter.get_fingerprint(axiom).map(hex::encode)
    }

    /// A fingerprint covers the components of the name, so a different name that prints like a
    /// registered one is [`AxiomClass::Altered`].
    pub fn classify_axiom(&mut self, axiom: NameId) -> AxiomClass<'a> {
        let path = self.store.path(axiom);
        if path == "sorryAx" && self.policy.sorry_baseline.is_some() {
            return if self.is_sorry(axiom) { AxiomClass::Sorry } else { AxiomClass::Altered };
        }
        if !self.entries_by_name.contains_key(&*path) {
            let is_allowed = self.policy.allow_all || self.policy.allowed.contains(&path);
            return if is_allowed { AxiomClass::Allowed } else { self.classify_unlisted(axiom) };
        }
        let actual = self.get_fingerprint(axiom);
        let mut entries = self.entries_by_name[&*path].iter();
        let matching = entries.find(|entry| Some(&entry.fingerprint) == actual.as_ref());
        matching.map_or(AxiomClass::Altered, |entry| AxiomClass::Registered(entry))
    }

    /// The class of an axiom whose name neither a registry nor a flag has.
    fn classify_unlisted(&mut self, axiom: NameId) -> AxiomClass<'a> {
        let check = self.native_checks.entry(axiom).or_insert_with(|| {
            check_native_axiom(
                self.store,
                self.environment,
                &mut self.fingerprinter,
                axiom,
                self.policy.native_checker,
            )
        });
        match check.clone() {
            Some(Ok(())) if self.policy.native_checker.is_some() => AxiomClass::Native,
            Some(result) => AxiomClass::ForbiddenNative(result.err()),
            None => AxiomClass::Unknown,
        }
    }

    /// Whether `axiom` is Lean's `sorryAx`, with its type.
    pub fn is_sorry(&mut self, axiom: NameId) -> bool {
        self.store.path(axiom) == "sorryAx"
            && self.get_fingerprint(axiom).as_deref() == Some(SORRY_FINGERPRINT)
    }

    pub fn check_axiom(&mut self, axiom: NameId) -> Result<(), ForbiddenAxiom> {
        let name = self.store.label(axiom);
        match self.classify_axiom(axiom) {
            AxiomClass::Registered(_) | AxiomClass::Allowed | AxiomClass::Native => Ok(()),
            AxiomClass::ForbiddenNative(None) => Err(ForbiddenAxiom::Native { name }),
            AxiomClass::ForbiddenNative(Some(cause)) => {
                Err(ForbiddenAxiom::InvalidNative { name, cause })
            }
            AxiomClass::Sorry => Err(ForbiddenAxiom::Sorry),
            AxiomClass::Altered => Err(ForbiddenAxiom::WrongType { name }),
            AxiomClass::Unknown if self.policy.is_for_challenge => {
                Err(ForbiddenAxiom::Unlisted { name })
            }
            AxiomClass::Unknown => Err(ForbiddenAxiom::Unregistered { name }),
        }
    }
}

/// Whether `component` is `stem` followed by indices, as in `ax_1_2`.
fn is_numbered(component: &str, stem: &str) -> bool {
    let is_index = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let indices = component.strip_prefix(stem).and_then(|rest| rest.strip_prefix('_'));
    indices.is_some_and(|indices| indices.split('_').all(is_index))
}
