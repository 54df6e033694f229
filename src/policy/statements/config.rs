//! The configuration of a challenge, in the format of leanprover/comparator.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::negation::format_disproof_name;
use crate::format::ParseError;
use crate::format::exact_name::normalize_name;

/// The column that `enable_nanoda` adds, and its program.
const NANODA: (&str, &str) = ("nanoda", "nanoda_bin");

/// What a solution must prove, and what it may use.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub challenge_module: String,
    pub solution_module: String,
    #[schemars(length(min = 1))]
    pub theorem_names: Vec<String>,
    /// The definitions whose values the solution chooses.
    definition_names: Option<Vec<String>>,
    /// Those of `theorem_names` for which `NAME.disproof` may prove the negation instead.
    disprovable_names: Option<Vec<String>>,
    pub permitted_axioms: Vec<String>,
    /// For each kernel's name, its program and arguments.
    #[schemars(with = "Option<BTreeMap<String, Vec<String>>>")]
    external_kernels: Option<UniqueMap<Vec<String>>>,
    /// Short for `"external_kernels": {"nanoda": ["nanoda_bin"]}`.
    enable_nanoda: Option<bool>,
}

/// A JSON object in which no key is repeated.
#[derive(Clone, Debug)]
struct UniqueMap<V>(BTreeMap<String, V>);

struct UniqueMapVisitor<V>(PhantomData<V>);

impl<'de, V: Deserialize<'de>> Deserialize<'de> for UniqueMap<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(UniqueMapVisitor(PhantomData))
    }
}

impl<'de, V: Deserialize<'de>> Visitor<'de> for UniqueMapVisitor<V> {
    type Value = UniqueMap<V>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        let mut entries = BTreeMap::new();
        while let Some(key) = access.next_key::<String>()? {
            if entries.contains_key(&key) {
                return Err(de::Error::custom(format_args!("duplicate key `{key}`")));
            }
            entries.insert(key, access.next_value()?);
        }
        Ok(UniqueMap(entries))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("theorem_names is empty, so every solution would pass")]
    NoTheorems,
    #[error("`{name}` occurs twice among theorem_names, definition_names and the disproofs")]
    DuplicateName { name: String },
    #[error("`{name}` is in disprovable_names, but not in theorem_names")]
    UnknownDisprovable { name: String },
    #[error("enable_nanoda cannot be combined with external_kernels; add nanoda to the latter")]
    NanodaWithKernels,
    #[error("the external kernel `{name}` needs a name and a command, neither empty")]
    EmptyKernel { name: String },
}

impl Config {
    /// The names of declarations in the result are normalized.
    pub fn parse(text: &str) -> Result<Config, ParseError> {
        // A derived `Deserialize` also accepts an array of the fields.
        serde_json::from_str::<UniqueMap<IgnoredAny>>(text)?;
        let mut config: Config = serde_json::from_str(text)?;
        let optional_lists = [&mut config.definition_names, &mut config.disprovable_names];
        let lists = [&mut config.theorem_names, &mut config.permitted_axioms];
        for name in optional_lists.into_iter().flatten().chain(lists).flatten() {
            *name = normalize_name(name);
        }
        config.validate_keys().map_err(ParseError::new)?;
        Ok(config)
    }

    fn validate_keys(&self) -> Result<(), ConfigError> {
        if self.theorem_names.is_empty() {
            return Err(ConfigError::NoTheorems);
        }
        let theorems = BTreeSet::from_iter(&self.theorem_names);
        if let Some(name) = self.disprovable_names().iter().find(|name| !theorems.contains(name)) {
            return Err(ConfigError::UnknownDisprovable { name: name.clone() });
        }
        let disproofs = self.disprovable_names().iter().map(|name| format_disproof_name(name));
        let (mut names, mut seen) =
            (self.iter_targets().cloned().chain(disproofs), BTreeSet::new());
        if let Some(name) = names.find(|name| !seen.insert(name.clone())) {
            return Err(ConfigError::DuplicateName { name });
        }
        let mut kernels = self.external_kernels.iter().flat_map(|map| &map.0).peekable();
        if self.enable_nanoda == Some(true) && kernels.peek().is_some() {
            return Err(ConfigError::NanodaWithKernels);
        }
        match kernels.find(|(name, command)| name.is_empty() || command.is_empty()) {
            Some((name, _)) => Err(ConfigError::EmptyKernel { name: name.clone() }),
            None => Ok(()),
        }
    }

    pub fn definition_names(&self) -> &[String] {
        self.definition_names.as_deref().unwrap_or_default()
    }

    pub fn disprovable_names(&self) -> &[String] {
        self.disprovable_names.as_deref().unwrap_or_default()
    }

    /// The definition holes, then the theorems.
    pub fn iter_targets(&self) -> impl Iterator<Item = &String> {
        self.definition_names().iter().chain(&self.theorem_names)
    }

    /// The name of each external kernel, with its program and arguments.
    pub fn list_external_kernels(&self) -> BTreeMap<String, Vec<String>> {
        match self.enable_nanoda {
            Some(true) => BTreeMap::from([(NANODA.0.to_owned(), vec![NANODA.1.to_owned()])]),
            _ => self.external_kernels.clone().map_or_default(|map| map.0),
        }
    }
}
