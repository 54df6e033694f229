//! Lean's report on the soundness proofs.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::kernel::Rule;
use crate::lean::LeanError;
use crate::lean::package::{Build, Package, Target};
use crate::lean::toolchain::Toolchain;
use crate::manifest::{CeilingError, Footprint, NAMESPACE, list_main_theorems};
use crate::syntax::Layer;

/// The sources between the checker's proved entry point and its executable's input and output.
const WRAPPER_SOURCES: [&str; 2] = ["lean/ReferenceChecker.lean", "lean/Verum/Wire/"];

/// The namespace of the functions that `lean_reference` runs.
const CHECKER_NAMESPACE: &str = "Verum.Check.";

/// Whether a theorem can discharge `rule`. `lean_reference` is the one column that theorems are
/// about, and it implements only the core rules: a theorem for any other is about a model.
pub fn can_be_discharged(rule: Rule) -> bool {
    rule.layer() == Layer::Core
}

/// The last component of the name of a rule's theorem.
pub fn get_theorem_suffix(rule: Rule) -> String {
    rule.name().replace('-', "_")
}

pub fn get_theorem_name(rule: Rule) -> String {
    format!("{NAMESPACE}{}", get_theorem_suffix(rule))
}

pub fn is_rule_theorem(name: &str) -> bool {
    Rule::ALL.iter().any(|&rule| get_theorem_name(rule) == name)
}

/// The proofs embedded in this binary, or those of a checkout.
pub struct Proofs<'a> {
    pub package: Package,
    checkout: Option<&'a Path>,
}

/// The output of `lean/Roster.lean`.
#[derive(Deserialize)]
pub struct Evidence {
    pub theorems: Vec<TheoremEvidence>,
    /// Every theorem that is named like a rule's.
    pub rule_theorems: Vec<String>,
    /// The printed definition of each constant that a statement depends on.
    definitions: HashMap<String, String>,
}

#[derive(Deserialize)]
pub struct TheoremEvidence {
    pub name: String,
    pub statement: String,
    #[serde(rename = "rests_on")]
    dependencies: Vec<String>,
    #[serde(rename = "replaced")]
    replaced_definitions: Vec<String>,
    axioms: Vec<String>,
    highest_universe: u32,
}

/// Why a theorem cannot support an entry of the manifest.
#[derive(Debug, thiserror::Error)]
pub enum AdmissibilityError {
    #[error("its statement mentions nothing of the reference checker, {CHECKER_NAMESPACE}*")]
    UnrelatedToChecker,
    #[error("its statement depends on what is compiled as something else: {}", names.join(", "))]
    ReplacedDefinitions { names: Vec<String> },
    #[error(transparent)]
    Ceiling(#[from] CeilingError),
}

impl TheoremEvidence {
    /// Fails if the theorem may not be about the code that runs.
    pub fn check_relevance(&self) -> Result<(), AdmissibilityError> {
        let is_checker_name = |name: &String| name.starts_with(CHECKER_NAMESPACE);
        if is_rule_theorem(&self.name) && !self.dependencies.iter().any(is_checker_name) {
            return Err(AdmissibilityError::UnrelatedToChecker);
        }
        match &self.replaced_definitions[..] {
            [] => Ok(()),
            names => Err(AdmissibilityError::ReplacedDefinitions { names: names.to_vec() }),
        }
    }

    /// A model of `Type 0` to `Type n` needs an inaccessible for each.
    pub fn compute_footprint(&self) -> Footprint {
        Footprint {
            axioms: self.axioms.clone(),
            inaccessibles: self.highest_universe.saturating_add(1),
        }
    }
}

impl<'a> Proofs<'a> {
    pub fn load(checkout: Option<&'a Path>) -> Result<Proofs<'a>, LeanError> {
        let package = match checkout {
            Some(root) => Package::from_checkout(Target::Proofs, root)?,
            None => Package::from_embedded(Target::Proofs),
        };
        Ok(Proofs { package, checkout })
    }

    /// Whether the sources declare a theorem under the rule's name. This needs no build.
    pub fn declares_theorem(&self, rule: Rule) -> bool {
        let suffix = get_theorem_suffix(rule);
        self.package.files.iter().any(|(_, contents)| {
            let text = String::from_utf8_lossy(contents);
            let mut declarations = text.lines().filter_map(|line| line.strip_prefix("theorem "));
            declarations.any(|rest| {
                rest.split(' ').next().and_then(|name| name.rsplit('.').next()) == Some(&suffix)
            })
        })
    }

    pub fn compute_wrapper_digest(&self) -> String {
        let mut files = self.package.files.clone();
        files.retain(|(path, _)| WRAPPER_SOURCES.iter().any(|prefix| path.starts_with(prefix)));
        Package { target: self.package.target, files }.compute_digest()
    }

    /// Whether results may be cached with the build: its directory is keyed by the sources' digest.
    pub fn is_cached(&self) -> bool {
        self.checkout.is_none()
    }

    /// Builds the proofs and runs `lean/Roster.lean` on them.
    pub fn collect_evidence(&self) -> Result<(Build, Evidence), LeanError> {
        let build = match self.checkout {
            Some(root) => Build::compile_in_place(Target::Proofs, root, Toolchain::find()?)?,
            None => self.package.build()?,
        };
        let rules = Rule::ALL.iter().copied().filter(|&rule| can_be_discharged(rule));
        let names: Vec<_> = rules.map(get_theorem_name).chain(list_main_theorems()).collect();
        let key = format!("evidence-{}.json", names.len());
        let cached_text = self.is_cached().then(|| build.read_cache_entry(&key)).flatten();
        if let Some(evidence) = cached_text.and_then(|text| serde_json::from_str(&text).ok()) {
            return Ok((build, evidence));
        }
        let arguments = ["env", "lean", "--run", "lean/Roster.lean"].into_iter();
        let text = build
            .run_lake(&arguments.chain(names.iter().map(String::as_str)).collect::<Vec<_>>())?;
        let to_lean_error = |error| LeanError::CommandFailed {
            command: "Roster.lean".into(),
            output: format!("{error}"),
        };
        let evidence = serde_json::from_str(&text).map_err(to_lean_error)?;
        if self.is_cached() {
            build.write_cache_entry(&key, &text)?;
        }
        Ok((build, evidence))
    }
}

impl Evidence {
    pub fn find_theorem(&self, name: &str) -> Option<&TheoremEvidence> {
        self.theorems.iter().find(|theorem| theorem.name == name)
    }

    /// The SHA-256 digest of the theorem's statement and of the definitions that it depends on.
    pub fn compute_meaning_digest(&self, theorem: &TheoremEvidence) -> String {
        let mut hasher = Sha256::new();
        for name in &theorem.dependencies {
            let text = self.definitions.get(name).map_or("", String::as_str);
            hasher.update(format!("{name}\0{}\0{text}", text.len()));
        }
        hex::encode(hasher.finalize())
    }
}
