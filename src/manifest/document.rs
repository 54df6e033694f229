//! The rule manifest: the justification of each rule.

use serde::{Deserialize, Serialize};

use crate::kernel::Rule;

pub const NAMESPACE: &str = "Verum.Sound.";

/// The theorems about the reference checker as a whole. A rule's own theorem assumes that the
/// recursive calls are sound; these connect them to the function that runs.
const MAIN_THEOREMS: [&str; 10] = [
    "accepted_valid",
    "never_accepts_false",
    "accepts_identity",
    "consistent",
    "level_equality",
    "weakening",
    "substitution",
    "more_fuel",
    "universes_distinct",
    "no_type_in_type",
];

pub fn list_main_theorems() -> impl Iterator<Item = String> {
    MAIN_THEOREMS.iter().map(|name| format!("{NAMESPACE}{name}"))
}

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub schema_version: u64,
    /// The digest of the Lean proof sources when the theorems were last attested.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof_digest: Option<String>,
    /// The digest of those among them that the reference checker runs and no theorem covers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wrapper_digest: Option<String>,
    pub rules: Vec<Attestation>,
    /// The theorems about the reference checker as a whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub theorems: Vec<Theorem>,
}

/// Why a rule or a theorem does not have exactly one entry.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LookupError {
    #[error("it is not in the manifest")]
    Missing,
    #[error("the manifest has {count} entries for it")]
    Duplicate { count: usize },
}

impl Manifest {
    pub fn find_rule(&self, rule: Rule) -> Result<&Attestation, LookupError> {
        expect_single(self.rules.iter().filter(|entry| entry.rule == rule).collect())
    }

    pub fn find_main_theorem(&self, name: &str) -> Result<&Theorem, LookupError> {
        expect_single(self.theorems.iter().filter(|entry| entry.theorem == name).collect())
    }

    /// The names under `theorems` that [`list_main_theorems`] does not have.
    pub fn list_unknown_theorems(&self) -> impl Iterator<Item = &String> {
        let names = self.theorems.iter().map(|entry| &entry.theorem);
        names.filter(|&name| list_main_theorems().all(|known| known != *name))
    }
}

fn expect_single<T>(entries: Vec<&T>) -> Result<&T, LookupError> {
    match entries[..] {
        [entry] => Ok(entry),
        [] => Err(LookupError::Missing),
        _ => Err(LookupError::Duplicate { count: entries.len() }),
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Attestation {
    pub rule: Rule,
    pub status: Status,
    /// For `Discharged`: the name of the Lean theorem, and its statement.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub theorem: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statement: Option<String>,
    /// For `Discharged`: the digest of the statement and of the definitions that it depends on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<String>,
    /// For `DischargedByFramework`: the publication that covers the rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub citation: Option<String>,
    #[serde(default)]
    pub footprint: DeclaredFootprint,
    /// A battery to probe the rule with instead of its built-in certificates, as a path
    /// relative to the manifest's directory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probes: Option<String>,
}

impl Attestation {
    pub fn has_citation(&self) -> bool {
        !is_blank(self.citation.as_deref())
    }
}

pub(super) fn is_blank(text: Option<&str>) -> bool {
    text.is_none_or(|text| text.trim().is_empty())
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Theorem {
    pub theorem: String,
    pub statement: String,
    #[serde(default)]
    pub meaning: String,
    pub footprint: Footprint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[schemars(rename = "Discharge")]
pub enum Status {
    Discharged,
    DischargedByFramework,
    AdmittedWithIou,
    NotYetAttested,
}

/// The meta-theory that a soundness argument needs.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Footprint {
    pub axioms: Vec<String>,
    pub inaccessibles: u32,
}

/// A rule's footprint as the manifest gives it. A cited rule has no proof to compute one from, so
/// its parts are `null` unless the manifest's author states them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeclaredFootprint {
    pub axioms: Option<Vec<String>>,
    pub inaccessibles: Option<u32>,
}

impl From<Footprint> for DeclaredFootprint {
    fn from(Footprint { axioms, inaccessibles }: Footprint) -> DeclaredFootprint {
        DeclaredFootprint { axioms: Some(axioms), inaccessibles: Some(inaccessibles) }
    }
}

impl DeclaredFootprint {
    /// The footprint, if both parts are given.
    pub fn to_footprint(&self) -> Option<Footprint> {
        Some(Footprint { axioms: self.axioms.clone()?, inaccessibles: self.inaccessibles? })
    }

    /// Fails if the parts that are given exceed the ceiling.
    pub fn check_ceiling(&self) -> Result<(), CeilingError> {
        let axioms = self.axioms.clone().unwrap_or_default();
        Footprint { axioms, inaccessibles: self.inaccessibles.unwrap_or(0) }.check_ceiling()
    }
}

/// The ceiling is ZFC with this many inaccessible cardinals.
const MAX_INACCESSIBLES: u32 = 2;
/// Lean's axioms that hold in its model in ZFC.
const ZFC_AXIOMS: [&str; 3] = ["Classical.choice", "Quot.sound", "propext"];

/// What a footprint needs beyond the ceiling.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CeilingError {
    #[error(
        "it needs the axiom {name}, over the ceiling of ZFC + {MAX_INACCESSIBLES} inaccessibles"
    )]
    Axiom { name: String },
    #[error(
        "it needs {count} inaccessibles, over the ceiling of ZFC + {MAX_INACCESSIBLES} inaccessibles"
    )]
    Inaccessibles { count: u32 },
}

impl Footprint {
    pub fn check_ceiling(&self) -> Result<(), CeilingError> {
        match self.axioms.iter().find(|axiom| !ZFC_AXIOMS.contains(&axiom.as_str())) {
            Some(name) => Err(CeilingError::Axiom { name: name.clone() }),
            None if self.inaccessibles > MAX_INACCESSIBLES => {
                Err(CeilingError::Inaccessibles { count: self.inaccessibles })
            }
            None => Ok(()),
        }
    }
}
