//! Validates the manifest, the calculus, the battery and the Lean proofs against each other.

use std::collections::BTreeSet;

use super::evidence::{
    AdmissibilityError, Evidence, Proofs, can_be_discharged, get_theorem_name, get_theorem_suffix,
    is_rule_theorem,
};
use crate::format::Entry;
use crate::kernel::Rule;
use crate::lean::LeanError;
use crate::lean::package::Build;
use crate::manifest::{Attestation, CeilingError, Footprint, LookupError, Manifest, Status};
use crate::report::model::RosterEntry;
use crate::syntax::Layer;

const CALCULUS: &str = include_str!("../../../docs/calculus.md");

/// An inconsistency in the entry of one rule or theorem.
#[derive(Debug, thiserror::Error)]
enum EntryError {
    #[error(transparent)]
    Lookup(#[from] LookupError),
    #[error("it has neither a theorem nor a citation")]
    Unjustified,
    #[error("a core rule must be Discharged")]
    UndischargedCoreRule,
    #[error("the calculus does not define it")]
    Undocumented,
    #[error("the battery lacks a certificate to accept, or one to reject")]
    Untested,
    #[error(
        "it cannot be Discharged, since no proved checker implements it \
         (to correct the entry: verum attest MANIFEST)"
    )]
    NotDischargeable,
    #[error("the Lean sources have no theorem under its name")]
    UndeclaredTheorem,
    #[error("the Lean sources have a theorem that the manifest does not claim")]
    UnclaimedTheorem,
    #[error("the manifest names another theorem than {expected}")]
    WrongTheoremName { expected: String },
    #[error("the proofs do not build, and Lean's error names its theorem")]
    BuildFailed,
    #[error("Lean has no theorem {name}")]
    MissingTheorem { name: String },
    #[error("its theorem is not the manifest's; it now says: {actual}")]
    StatementMismatch { actual: String },
    #[error("its meaning is not the manifest's; a definition that it depends on has changed")]
    MeaningMismatch,
    #[error(
        "its footprint is not the manifest's; the proof uses [{}] and {} inaccessibles",
        actual.axioms.join(", "),
        actual.inaccessibles
    )]
    FootprintMismatch { actual: Footprint },
    #[error(transparent)]
    Inadmissible(#[from] AdmissibilityError),
    #[error(transparent)]
    Ceiling(#[from] CeilingError),
}

/// An item of one source that belongs to no rule.
#[derive(Debug, thiserror::Error)]
pub enum UnknownItem<'a> {
    #[error("{0}: only the calculus has this rule")]
    Rule(&'a str),
    #[error("the certificate {0} tests no known rule")]
    Certificate(&'a str),
    #[error("{0} is the theorem of no rule")]
    Theorem(&'a str),
}

/// The four sources that must agree. The calculus is [`CALCULUS`].
pub struct RosterSources<'a> {
    pub manifest: &'a Manifest,
    pub proofs: &'a Proofs<'a>,
    pub evidence_result: &'a Result<(Build, Evidence), LeanError>,
    pub certificates: &'a [Entry],
}

/// What the manifest records of a theorem, besides its statement.
struct RecordedTheorem<'a> {
    name: &'a str,
    /// The last component of `name`.
    suffix: &'a str,
    meaning: Option<&'a String>,
    footprint: Option<Footprint>,
}

/// The rules that the calculus defines: each starts a table row or a paragraph.
fn list_documented_rules() -> BTreeSet<&'static str> {
    let definitions =
        CALCULUS.lines().filter_map(|line| line.strip_prefix("| ").or(line.strip_prefix("**")));
    definitions
        .filter_map(|rest| rest.split([' ', '.']).next())
        .filter(|name| name.starts_with("K-"))
        .collect()
}

fn add_errors(entry: &mut RosterEntry, errors: impl IntoIterator<Item = impl Into<EntryError>>) {
    entry.faults.extend(errors.into_iter().map(|error| error.into().to_string()));
}

impl RosterSources<'_> {
    pub fn check_rule(&self, rule: Rule) -> RosterEntry {
        let lookup = self.manifest.find_rule(rule);
        let attestation = lookup.clone().ok();
        let mut entry = RosterEntry {
            id: rule.to_string(),
            status: attestation.map(|entry| entry.status),
            theorem: attestation.and_then(|entry| entry.theorem.clone()),
            statement: attestation.and_then(|entry| entry.statement.clone()),
            citation: attestation.and_then(|entry| entry.citation.clone()),
            footprint: None,
            faults: Vec::new(),
        };
        let is_declared = can_be_discharged(rule) && self.proofs.declares_theorem(rule);
        add_errors(&mut entry, lookup.err());
        add_errors(&mut entry, self.find_rule_errors(rule, attestation, is_declared));
        let Some(Attestation { status, meaning, footprint, .. }) = attestation else {
            return entry;
        };
        if *status == Status::Discharged && is_declared {
            let recorded = RecordedTheorem {
                name: &get_theorem_name(rule),
                suffix: &get_theorem_suffix(rule),
                meaning: meaning.as_ref(),
                footprint: footprint.to_footprint(),
            };
            self.compare_theorem(recorded, &mut entry);
        } else {
            add_errors(&mut entry, footprint.check_ceiling().err());
        }
        entry
    }

    /// The errors that need no build. `is_declared` is whether the Lean sources have its theorem.
    fn find_rule_errors(
        &self,
        rule: Rule,
        attestation: Option<&Attestation>,
        is_declared: bool,
    ) -> impl Iterator<Item = EntryError> {
        let status = attestation.map(|entry| entry.status);
        let is_discharged = status == Some(Status::Discharged);
        let is_undischarged = status.is_some() && !is_discharged;
        let is_cited = status == Some(Status::DischargedByFramework)
            && attestation.is_some_and(Attestation::has_citation);
        let has_certificate = |expected| {
            self.certificates.iter().any(|entry| {
                entry.expected == Some(expected) && entry.rule.as_deref() == Some(rule.name())
            })
        };
        let expected = get_theorem_name(rule);
        let has_expected_name =
            attestation.and_then(|entry| entry.theorem.as_ref()) == Some(&expected);
        let conditions = [
            (is_undischarged && !is_cited, EntryError::Unjustified),
            (is_undischarged && rule.layer() == Layer::Core, EntryError::UndischargedCoreRule),
            (!list_documented_rules().contains(rule.name()), EntryError::Undocumented),
            (!has_certificate(true) || !has_certificate(false), EntryError::Untested),
            (is_discharged && !can_be_discharged(rule), EntryError::NotDischargeable),
            (
                is_discharged && can_be_discharged(rule) && !is_declared,
                EntryError::UndeclaredTheorem,
            ),
            (is_undischarged && is_declared, EntryError::UnclaimedTheorem),
            (is_discharged && !has_expected_name, EntryError::WrongTheoremName { expected }),
        ];
        conditions.into_iter().filter_map(|(applies, error)| applies.then_some(error))
    }

    pub fn check_main_theorem(&self, name: String) -> RosterEntry {
        let lookup = self.manifest.find_main_theorem(&name);
        let suffix = name.rsplit('.').next().unwrap_or_default();
        let mut entry = RosterEntry {
            id: suffix.to_owned(),
            status: lookup.is_ok().then_some(Status::Discharged),
            theorem: Some(name.clone()),
            statement: lookup.as_ref().ok().map(|entry| entry.statement.clone()),
            citation: None,
            footprint: None,
            faults: Vec::new(),
        };
        match lookup {
            Ok(theorem) => {
                let (meaning, footprint) =
                    (Some(&theorem.meaning), Some(theorem.footprint.clone()));
                let recorded = RecordedTheorem { name: &name, suffix, meaning, footprint };
                self.compare_theorem(recorded, &mut entry)
            }
            Err(error) => add_errors(&mut entry, [error]),
        }
        entry
    }

    /// Adds to `entry` each difference from Lean's report, and the footprint that Lean computed.
    fn compare_theorem(&self, recorded: RecordedTheorem, entry: &mut RosterEntry) {
        let evidence = match self.evidence_result {
            Ok((_, evidence)) => evidence,
            Err(LeanError::CommandFailed { output, .. }) => {
                let mut identifiers = output.split(|c: char| !c.is_alphanumeric() && c != '_');
                let is_named = identifiers.any(|identifier| identifier == recorded.suffix);
                return add_errors(entry, is_named.then_some(EntryError::BuildFailed));
            }
            Err(_) => return,
        };
        let Some(theorem) = evidence.find_theorem(recorded.name) else {
            return add_errors(entry, [EntryError::MissingTheorem { name: recorded.name.into() }]);
        };
        if entry.statement.as_ref() != Some(&theorem.statement) {
            add_errors(
                entry,
                [EntryError::StatementMismatch { actual: theorem.statement.clone() }],
            );
        } else if recorded.meaning != Some(&evidence.compute_meaning_digest(theorem)) {
            add_errors(entry, [EntryError::MeaningMismatch]);
        }
        let footprint = theorem.compute_footprint();
        if recorded.footprint.as_ref() != Some(&footprint) {
            add_errors(entry, [EntryError::FootprintMismatch { actual: footprint.clone() }]);
        }
        add_errors(entry, theorem.check_relevance().err());
        add_errors(entry, footprint.check_ceiling().err());
        entry.footprint = Some(footprint);
    }

    pub fn find_unknown_items(&self) -> Vec<UnknownItem<'_>> {
        let is_unknown = |name: &str| Rule::from_name(name).is_none();
        let rules = list_documented_rules().into_iter().filter(|name| is_unknown(name));
        let certificates = self
            .certificates
            .iter()
            .filter(|entry| is_unknown(entry.rule.as_deref().unwrap_or_default()))
            .map(|entry| UnknownItem::Certificate(&entry.id));
        let theorems = self
            .evidence_result
            .iter()
            .flat_map(|(_, evidence)| &evidence.rule_theorems)
            .filter(|name| !is_rule_theorem(name))
            .chain(self.manifest.list_unknown_theorems())
            .map(|name| UnknownItem::Theorem(name));
        rules.map(UnknownItem::Rule).chain(certificates).chain(theorems).collect()
    }
}
