//! The built-in certificates on which Lean's own kernel, or Lean's theory, allows another verdict
//! than the calculus. `lean_kernel` corrects these in its translation, but an `--external-ndjson`
//! column gets them as they are.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::builtin;
use super::panel::Panel;
use super::workload::{CertificateJob, Matrix};
use crate::kernel::{Outcome, Verdict};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LeanDifference {
    /// A clause that says how Lean differs.
    pub reason: String,
    pub certificates: Vec<String>,
}

pub fn load_lean_differences() -> Vec<LeanDifference> {
    builtin::parse_json("lean-differences.json")
}

/// Makes each unexpected accept or rejection of an `--external-ndjson` column `unsupported`, if it
/// is on a listed certificate. `jobs` must be built in, since any input could take a listed id.
/// Returns a note for each column that changed.
pub fn mask_lean_differences(
    panel: &Panel,
    jobs: &[CertificateJob],
    matrix: &mut Matrix,
) -> Vec<String> {
    let columns = panel.columns.iter().zip(&mut matrix.columns);
    let mask_column = |name: &str, verdicts: &mut [Verdict]| {
        let (differences, mut counts) = (load_lean_differences(), BTreeMap::<_, usize>::new());
        for (CertificateJob { entry, .. }, verdict) in jobs.iter().zip(verdicts) {
            let verb = match (verdict.outcome(), entry.expected) {
                (Outcome::Accept, Some(false)) => "accepts",
                (Outcome::Reject, Some(true)) => "rejects",
                _ => continue,
            };
            let is_listed = |other: &&LeanDifference| other.certificates.contains(&entry.id);
            if let Some(LeanDifference { reason, .. }) = differences.iter().find(is_listed) {
                *verdict = Verdict::Unsupported(format!("it {verb} it, but {reason}").into());
                *counts.entry(reason).or_default() += 1;
            }
        }
        let reasons = counts.iter().map(|(reason, count)| format!("{reason} ({count})"));
        let reasons = Vec::from_iter(reasons).join("; ");
        (!counts.is_empty())
            .then(|| format!("{name} differs from the calculus without failing where {reasons}."))
    };
    columns
        .filter(|(column, _)| column.as_ndjson().is_some())
        .filter_map(|(column, verdicts)| mask_column(&column.name, verdicts))
        .collect()
}
