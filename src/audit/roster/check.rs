//! The `roster` section of a report.

use std::path::Path;

use super::consistency::RosterSources;
use super::evidence::{Evidence, Proofs};
use super::recheck::recheck_proofs;
use crate::kernel::Rule;
use crate::lean::LeanError;
use crate::lean::package::Build;
use crate::manifest::list_main_theorems;
use crate::report::model::{Roster, Row, Status};
use crate::runner::builtin::{self, Part};
use crate::runner::{Panel, ReportBuilder};

/// Validates the manifest of the report's panel against the embedded proofs or those of `checkout`,
/// and returns the rows of the theorems under `proof_panel`. With `uses_cache`, the embedded proofs
/// are checked once for each build of this program, and a later call returns no rows.
pub fn check_roster(
    checkout: Option<&Path>,
    proof_panel: &Panel,
    uses_cache: bool,
    report: &mut ReportBuilder,
) -> Vec<Row> {
    report.time_phase("roster", |report| {
        let proofs = Proofs::load(checkout)
            .inspect_err(|error| report.add_problem(Status::NoVerdict, error));
        let Ok(proofs) = proofs else { return Vec::new() };
        let evidence_result = proofs.collect_evidence();
        let mut roster = compare_sources(&proofs, &evidence_result, report);
        let mut rows = Vec::new();
        match &evidence_result {
            Err(error @ LeanError::CommandFailed { .. }) => {
                report.add_problem(Status::Failed, format_args!("roster: {error}"))
            }
            Err(error) => report.add_problem(Status::NoVerdict, error),
            Ok((build, evidence)) => {
                let key = compute_cache_key().filter(|_| uses_cache && proofs.is_cached());
                (rows, roster.declarations_checked) =
                    recheck_unless_cached(proof_panel, build, evidence, key, report);
            }
        }
        report.roster = Some(roster);
        rows
    })
}

/// Adds a problem for each difference between the manifest, the docs, the battery and the proofs.
fn compare_sources(
    proofs: &Proofs,
    evidence_result: &Result<(Build, Evidence), LeanError>,
    report: &mut ReportBuilder,
) -> Roster {
    let manifest = &report.panel.manifest.manifest;
    let certificates = &builtin::load_battery(&[Part::Rules]).entries;
    let sources = RosterSources { manifest, proofs, evidence_result, certificates };
    let rules = Rule::ALL.iter().map(|&rule| sources.check_rule(rule));
    let entries: Vec<_> =
        rules.chain(list_main_theorems().map(|name| sources.check_main_theorem(name))).collect();
    let mut messages = Vec::new();
    for entry in &entries {
        messages.extend(entry.faults.iter().map(|message| format!("{}: {message}", entry.id)));
    }
    messages.extend(sources.find_unknown_items().iter().map(ToString::to_string));
    let proof_digest = proofs.package.compute_digest();
    for (kind, recorded, actual) in [
        ("proof", &manifest.proof_digest, &proof_digest),
        ("wrapper", &manifest.wrapper_digest, &proofs.compute_wrapper_digest()),
    ] {
        if recorded.as_ref() != Some(actual) {
            messages.push(format!("the manifest's {kind} digest is not that of the sources"));
        }
    }
    for message in messages {
        report.add_problem(Status::Failed, format_args!("roster: {message}"));
    }
    Roster { proof_digest, examined: evidence_result.is_ok(), entries, declarations_checked: None }
}

/// The rows of the theorems, and the number of declarations if all are accepted.
fn recheck_unless_cached(
    panel: &Panel,
    build: &Build,
    evidence: &Evidence,
    cache_key: Option<String>,
    report: &mut ReportBuilder,
) -> (Vec<Row>, Option<usize>) {
    if let Some(count) =
        cache_key.as_ref().and_then(|key| build.read_cache_entry(key)?.parse().ok())
    {
        return (Vec::new(), Some(count));
    }
    let result = recheck_proofs(panel, build, evidence);
    result.problems.iter().for_each(|problem| report.add_problem(problem.status, &problem.message));
    let count = result.problems.is_empty().then_some(result.declaration_count);
    if let Some((key, count)) = cache_key.zip(count) {
        // If the cache cannot be written, the next run checks again.
        let _ = build.write_cache_entry(&key, &count.to_string());
    }
    (result.theorem_rows, count)
}

/// Identifies this build of the program, and so of its kernels.
fn compute_cache_key() -> Option<String> {
    let metadata = std::env::current_exe().and_then(std::fs::metadata).ok()?;
    let modified = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("checked-by-{}-{}", metadata.len(), modified.as_nanos()))
}
