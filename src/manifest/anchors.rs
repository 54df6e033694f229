//! Kernel C, `kernel_v0`. It is not a type checker. Its first anchor is kernel A's verdict; the
//! other three validate the rule manifest, and turn an accept into a reject if one fails.

use super::document::{
    Attestation, CeilingError, LookupError, Manifest, Status, is_blank, list_main_theorems,
};
use crate::kernel::{Rule, Verdict};

/// The name of its column.
pub const KERNEL_NAME: &str = "kernel_v0";

/// A certificate that tests a rule, with kernel A's verdict on it.
pub struct Probe {
    pub id: String,
    /// `None` if it must be accepted, or else the rule that must reject it.
    pub rejected_by: Option<Rule>,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, thiserror::Error)]
enum AnchorError {
    #[error("its proof digest is stale (to attest again: verum attest MANIFEST)")]
    StaleDigest,
    #[error(transparent)]
    Lookup(#[from] LookupError),
    #[error("its status is {0:?}")]
    Unattested(Status),
    #[error("it has no citation")]
    MissingCitation,
    #[error("it names no theorem")]
    MissingTheorem,
    #[error("its theorem's statement or meaning is missing")]
    MissingStatement,
    #[error("it has no footprint")]
    MissingFootprint,
    #[error("no such theorem is attested")]
    UnknownTheorem,
    #[error(transparent)]
    Ceiling(#[from] CeilingError),
    #[error("the probe {id} is not accepted")]
    ProbeNotAccepted { id: String },
    #[error("the probe {id} is not rejected by {rule}")]
    ProbeNotRejected { id: String, rule: Rule },
    #[error(
        "it needs a probe to accept and one to reject, but has {accept_count} and {reject_count}"
    )]
    MissingProbe { accept_count: usize, reject_count: usize },
}

impl AnchorError {
    fn get_anchor_name(&self) -> &'static str {
        match self {
            AnchorError::Ceiling(_) => "footprint",
            AnchorError::ProbeNotAccepted { .. }
            | AnchorError::ProbeNotRejected { .. }
            | AnchorError::MissingProbe { .. } => "strict-intrinsic",
            _ => "audit-clean",
        }
    }
}

/// An anchor that does not hold.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the {} anchor fails for {subject}: {cause}", cause.get_anchor_name())]
pub struct AnchorViolation {
    rule: Option<Rule>,
    /// The rule, a theorem, or the whole manifest.
    subject: String,
    cause: AnchorError,
}

/// The result of evaluating the three anchors over the manifest.
#[derive(Clone, Debug)]
pub struct Anchors {
    pub violations: Vec<AnchorViolation>,
}

impl Anchors {
    /// `proof_digest` is that of the Lean proofs in this build. `run_probes` runs a rule's probes.
    pub fn evaluate(
        manifest: &Manifest,
        proof_digest: &str,
        mut run_probes: impl FnMut(&Attestation) -> Vec<Probe>,
    ) -> Anchors {
        let mut anchors = Anchors { violations: Vec::new() };
        if manifest.proof_digest.as_deref() != Some(proof_digest) {
            anchors.add_violations(None, "the manifest", vec![Err(AnchorError::StaleDigest)]);
        }
        for &rule in Rule::ALL {
            let results = match manifest.find_rule(rule) {
                Err(error) => vec![Err(error.into())],
                Ok(entry) => vec![
                    check_attestation(entry),
                    entry.footprint.check_ceiling().map_err(Into::into),
                    check_probes(&run_probes(entry)),
                ],
            };
            anchors.add_violations(Some(rule), rule.name(), results);
        }
        for name in list_main_theorems() {
            let results = match manifest.find_main_theorem(&name) {
                Err(error) => vec![Err(error.into())],
                Ok(entry) => vec![
                    check_statement(Some(&entry.statement), Some(&entry.meaning)),
                    entry.footprint.check_ceiling().map_err(Into::into),
                ],
            };
            anchors.add_violations(None, &name, results);
        }
        for name in manifest.list_unknown_theorems() {
            anchors.add_violations(None, name, vec![Err(AnchorError::UnknownTheorem)]);
        }
        anchors
    }

    fn add_violations(
        &mut self,
        rule: Option<Rule>,
        subject: &str,
        results: Vec<Result<(), AnchorError>>,
    ) {
        for cause in results.into_iter().filter_map(Result::err) {
            self.violations.push(AnchorViolation { rule, subject: subject.into(), cause });
        }
    }

    /// Kernel C's verdict, given kernel A's.
    pub fn compute_verdict(&self, base_verdict: &Verdict) -> Verdict {
        match (base_verdict, self.violations.first()) {
            (Verdict::Accept, Some(violation)) => {
                Verdict::reject(violation.rule, violation.to_string())
            }
            _ => base_verdict.clone(),
        }
    }
}

fn check_statement(statement: Option<&str>, meaning: Option<&str>) -> Result<(), AnchorError> {
    if is_blank(statement) || is_blank(meaning) {
        Err(AnchorError::MissingStatement)
    } else {
        Ok(())
    }
}

/// Fails unless `entry` has the fields that its status requires.
fn check_attestation(entry: &Attestation) -> Result<(), AnchorError> {
    match entry.status {
        Status::AdmittedWithIou | Status::NotYetAttested => {
            Err(AnchorError::Unattested(entry.status))
        }
        Status::DischargedByFramework if entry.has_citation() => Ok(()),
        Status::DischargedByFramework => Err(AnchorError::MissingCitation),
        Status::Discharged if is_blank(entry.theorem.as_deref()) => {
            Err(AnchorError::MissingTheorem)
        }
        Status::Discharged => {
            check_statement(entry.statement.as_deref(), entry.meaning.as_deref())?;
            entry.footprint.to_footprint().map(drop).ok_or(AnchorError::MissingFootprint)
        }
    }
}

fn check_probes(probes: &[Probe]) -> Result<(), AnchorError> {
    for Probe { id, rejected_by, verdict } in probes {
        match *rejected_by {
            None if !matches!(verdict, Verdict::Accept) => {
                return Err(AnchorError::ProbeNotAccepted { id: id.clone() });
            }
            Some(rule) if verdict.rule() != Some(rule) => {
                return Err(AnchorError::ProbeNotRejected { id: id.clone(), rule });
            }
            _ => {}
        }
    }
    let accept_count = probes.iter().filter(|probe| probe.rejected_by.is_none()).count();
    let reject_count = probes.len() - accept_count;
    if accept_count == 0 || reject_count == 0 {
        return Err(AnchorError::MissingProbe { accept_count, reject_count });
    }
    Ok(())
}
