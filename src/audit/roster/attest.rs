//! Rewrites a manifest to state what the Lean proofs establish.

use super::evidence::{AdmissibilityError, Evidence, Proofs, can_be_discharged, get_theorem_name};
use super::recheck::recheck_proofs;
use crate::kernel::REGISTRY;
use crate::lean::LeanError;
use crate::lean::package::Build;
use crate::manifest::{
    self, Attestation, DeclaredFootprint, Manifest, Theorem, list_main_theorems,
};
use crate::report::model::Status;
use crate::runner::{CheckerSpec, Panel};

#[derive(Debug, thiserror::Error)]
pub enum AttestError {
    #[error(transparent)]
    Lean(#[from] LeanError),
    #[error("there is no theorem {0}")]
    MissingTheorem(String),
    #[error("{theorem} cannot be attested: {cause}")]
    InadmissibleTheorem { theorem: String, cause: AdmissibilityError },
    #[error(
        "the proofs cannot be attested, since kernels A and B did not accept them: {}",
        messages.join("\n")
    )]
    NotAccepted { status: Status, messages: Vec<String> },
}

impl AttestError {
    pub fn get_status(&self) -> Status {
        match self {
            AttestError::Lean(_) => Status::NoVerdict,
            AttestError::NotAccepted { status, .. } => *status,
            _ => Status::Failed,
        }
    }
}

/// The manifest that the proofs support, and the number of declarations that A and B accepted.
pub fn attest_manifest(old: &Manifest, proofs: &Proofs) -> Result<(Manifest, usize), AttestError> {
    let (build, evidence) = proofs.collect_evidence()?;
    let rules = old.rules.iter().map(|entry| attest_rule(entry, &evidence));
    let theorems = list_main_theorems().map(|name| attest_theorem(name, &evidence));
    let manifest = Manifest {
        schema_version: old.schema_version,
        proof_digest: Some(proofs.package.compute_digest()),
        wrapper_digest: Some(proofs.compute_wrapper_digest()),
        rules: rules.collect::<Result<_, _>>()?,
        theorems: theorems.collect::<Result<_, _>>()?,
    };
    Ok((manifest, check_proofs(&build, &evidence)?))
}

fn attest_rule(old: &Attestation, evidence: &Evidence) -> Result<Attestation, AttestError> {
    let (mut entry, name) = (old.clone(), get_theorem_name(old.rule));
    let is_discharged = old.status == manifest::Status::Discharged;
    if can_be_discharged(old.rule) && (is_discharged || evidence.find_theorem(&name).is_some()) {
        let Theorem { theorem, statement, meaning, footprint } = attest_theorem(name, evidence)?;
        (entry.status, entry.theorem) = (manifest::Status::Discharged, Some(theorem));
        (entry.statement, entry.meaning) = (Some(statement), Some(meaning));
        entry.footprint = footprint.into();
    } else if is_discharged {
        entry.status = if old.has_citation() {
            manifest::Status::DischargedByFramework
        } else {
            manifest::Status::NotYetAttested
        };
        (entry.theorem, entry.statement, entry.meaning) = (None, None, None);
        entry.footprint = DeclaredFootprint::default();
    }
    Ok(entry)
}

fn attest_theorem(name: String, evidence: &Evidence) -> Result<Theorem, AttestError> {
    let Some(theorem_evidence) = evidence.find_theorem(&name) else {
        return Err(AttestError::MissingTheorem(name));
    };
    let footprint = theorem_evidence.compute_footprint();
    let result = footprint.check_ceiling().map_err(Into::into);
    if let Err(cause) = result.and_then(|()| theorem_evidence.check_relevance()) {
        return Err(AttestError::InadmissibleTheorem { theorem: name, cause });
    }
    let (statement, meaning) =
        (theorem_evidence.statement.clone(), evidence.compute_meaning_digest(theorem_evidence));
    Ok(Theorem { theorem: name, statement, meaning, footprint })
}

/// Kernel C is omitted: its built-in manifest is stale whenever the proofs have changed.
fn check_proofs(build: &Build, evidence: &Evidence) -> Result<usize, AttestError> {
    let columns = REGISTRY.iter().copied().map(CheckerSpec::from_kernel).collect();
    let result = recheck_proofs(&Panel { columns, ..Panel::default() }, build, evidence);
    let Some(status) = result.problems.iter().map(|problem| problem.status).max() else {
        return Ok(result.declaration_count);
    };
    let messages = result.problems.into_iter().map(|problem| problem.message).collect();
    Err(AttestError::NotAccepted { status, messages })
}
