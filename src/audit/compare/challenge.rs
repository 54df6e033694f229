//! A challenge: the statements to be proved, and the axioms that a proof may use.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::audit::statement_input::{
    StatementInput, StatementReader, StatementSource, select_names,
};
use crate::format::ParseError;
use crate::format::olean::{Library, Proofs};
use crate::policy::statements::{Config, Lock, LockError, Meanings, describe_kind};
use crate::policy::{Classifier, Policy, RegistryEntry};
use crate::report::model::{InputDigest, Role};
use crate::runner::builtin;
use crate::runner::input::LoadError;
use crate::syntax::{Constant, Digest, Kind};

pub struct Challenge {
    pub config: Config,
    /// The theorems and the holes.
    pub(super) lock: Lock,
    /// The reader's policy, with just the axioms that the configuration or an option permits.
    pub policy: Policy,
    /// The identities of the modules that the challenge imports.
    pub(super) module_identities: FxHashSet<String>,
    pub(super) digest: Option<InputDigest>,
    input: StatementInput,
}

#[derive(Debug, thiserror::Error)]
enum ChallengeError {
    #[error(transparent)]
    Lock(#[from] LockError),
    #[error("`{name}` is in {key}, but it is {kind}")]
    WrongKind { name: String, key: &'static str, kind: &'static str },
    #[error("`{name}` is in permitted_axioms, but neither the challenge nor a registry has it")]
    UnknownAxiom { name: String },
    #[error(
        "the type of the permitted axiom `{name}` depends on a hole, so a solution could make it false"
    )]
    AxiomWithHole { name: String },
    #[error(
        "`{name}` is in disprovable_names, but its statement depends on the hole `{hole}`, so a \
         solution could disprove it by choosing a wrong value"
    )]
    DisprovableWithHole { name: String, hole: String },
}

impl Challenge {
    pub fn from_config(
        config: Config,
        reader: StatementReader,
        source: StatementSource,
    ) -> Result<Challenge, LoadError> {
        let select_symbols = |library: &Library| {
            Ok(select_names(library, config.iter_targets().chain(&config.permitted_axioms)))
        };
        let input = reader.read_source(source, &select_symbols, Proofs::Omitted)?;
        let challenge = Challenge::new(config, &reader.panel.policy, input);
        Ok(challenge.map_err(|error| ParseError::new(error).in_file(source.format_name()))?)
    }

    fn new(
        config: Config,
        base_policy: &Policy,
        input: StatementInput,
    ) -> Result<Challenge, ChallengeError> {
        let meanings = Meanings::new(&input.export, config.definition_names());
        check_kinds(&meanings, ("theorem_names", &config.theorem_names), is_theorem)?;
        check_kinds(&meanings, ("definition_names", config.definition_names()), is_definition)?;
        check_kinds(&meanings, ("permitted_axioms", &config.permitted_axioms), is_axiom)?;
        if let Some(name) =
            config.definition_names().iter().find(|name| meanings.find_positions(name).len() > 1)
        {
            return Err(LockError::Ambiguous { name: name.clone() }.into());
        }
        let lock = Lock::new(&meanings, &BTreeSet::from_iter(config.iter_targets().cloned()))?;
        check_disprovable(&meanings, &config)?;
        let mut policy = restrict_policy(base_policy, &config.permitted_axioms);
        for name in &config.permitted_axioms {
            permit_axiom(&mut policy, name, &meanings, &input)?;
        }
        let module_identities = input.module_identities.iter().cloned().collect();
        let digest =
            input.digest.clone().map(|digest| InputDigest { role: Role::Statements, ..digest });
        Ok(Challenge { config, lock, policy, module_identities, digest, input })
    }

    /// The fingerprints of the constants that have one of `names` in the challenge or its imports.
    /// It is empty if they cannot be decoded.
    pub(super) fn collect_fingerprints(&self, names: &[String]) -> FxHashSet<Digest> {
        let extract = (self.input.library.as_ref())
            .map(|library| library.extract_symbols(&select_names(library, names), Proofs::Omitted));
        let Ok(extract) = extract.transpose() else { return FxHashSet::default() };
        let export = extract.as_ref().map_or(&self.input.export, |extract| &extract.export);
        let meanings = Meanings::new(export, self.config.definition_names());
        let mut fingerprinter = meanings.create_fingerprinter();
        let constants = names.iter().flat_map(|name| meanings.iter_constants(name));
        constants.filter_map(|constant| fingerprinter.get_fingerprint(constant.name)).collect()
    }
}

/// Fails if the statement of a disprovable theorem depends on a hole.
fn check_disprovable(meanings: &Meanings, config: &Config) -> Result<(), ChallengeError> {
    for name in config.disprovable_names() {
        let closure = meanings.list_closure(meanings.iter_constants(name).map(|c| c.name));
        let is_dependency = |hole: &&String| {
            let mut positions = meanings.find_positions(hole).iter();
            positions.any(|&position| closure.contains(&meanings.environment.owner(position)))
        };
        if let Some(hole) = config.definition_names().iter().find(is_dependency) {
            let (name, hole) = (name.clone(), hole.clone());
            return Err(ChallengeError::DisprovableWithHole { name, hole });
        }
    }
    Ok(())
}

pub(super) fn is_theorem(constant: &Constant) -> bool {
    matches!(constant.kind, Kind::Theorem(_))
}

pub(super) fn is_definition(constant: &Constant) -> bool {
    matches!(constant.kind, Kind::Definition(..))
}

fn is_axiom(constant: &Constant) -> bool {
    constant.kind == Kind::Axiom
}

/// Fails if a constant that has one of `names`, the value of `key`, is not of the expected kind.
fn check_kinds(
    meanings: &Meanings,
    (key, names): (&'static str, &[String]),
    is_expected: fn(&Constant) -> bool,
) -> Result<(), ChallengeError> {
    for name in names {
        if let Some(constant) = meanings.iter_constants(name).find(|c| !is_expected(c)) {
            let (name, kind) = (name.clone(), describe_kind(constant));
            return Err(ChallengeError::WrongKind { name, key, kind });
        }
    }
    Ok(())
}

/// `policy` without the default registry's axioms, other than `permitted` and those that an option
/// permits. These keep their entries, since a name that no registry has may have any type.
fn restrict_policy(policy: &Policy, permitted: &[String]) -> Policy {
    let (mut restricted, default_entries) =
        (policy.clone(), builtin::load_policy().registry_entries);
    restricted.is_for_challenge = true;
    let mut remaining_defaults = default_entries.iter().peekable();
    restricted.registry_entries.retain(|entry| {
        let is_default =
            remaining_defaults.next_if(|other| other.fingerprint == entry.fingerprint).is_some();
        let is_listed = permitted.contains(&entry.name) || policy.allowed.contains(&entry.name);
        !is_default || is_listed || policy.allow_all
    });
    restricted
}

/// Registers each axiom of the challenge that is called `name`, with its type.
fn permit_axiom(
    policy: &mut Policy,
    name: &String,
    meanings: &Meanings,
    input: &StatementInput,
) -> Result<(), ChallengeError> {
    let (export, empty_policy) = (&input.export, Policy::default());
    let mut original = Classifier::new(&empty_policy, &export.store, &export.environment);
    let mut erased = Classifier::new(&empty_policy, &meanings.store, &meanings.environment);
    let mut is_known = policy.registry_entries.iter().any(|entry| entry.name == *name);
    for axiom in meanings.iter_constants(name) {
        let fingerprint = erased.get_fingerprint(axiom.name);
        let fingerprint = fingerprint.ok_or_else(|| LockError::Undefined { name: name.clone() })?;
        if original.get_fingerprint(axiom.name).as_ref() != Some(&fingerprint) {
            return Err(ChallengeError::AxiomWithHole { name: name.clone() });
        }
        policy.registry_entries.push(RegistryEntry {
            name: export.store.path(axiom.name),
            fingerprint,
            framework: "The challenge".into(),
            citation: "permitted_axioms".into(),
            ..RegistryEntry::default()
        });
        is_known = true;
    }
    if is_known { Ok(()) } else { Err(ChallengeError::UnknownAxiom { name: name.clone() }) }
}
