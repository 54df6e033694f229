//! From a campaign's groups of failing cases to its findings.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use super::batch::{BatchMode, FuzzBatch, format_entry};
use super::cause::Failure;
use super::disagreement::{self, Column, Document, check_reduced, diagnose_input};
use super::generate::widen_index;
use super::in_process::create_entry;
use super::reduce::{PASS_LIMITS, ReducedCase, Reducer, has_ndjson_column};
use super::schedule::Schedule;
use super::statistics::{FailureGroup, GroupKey, Statistics};
use crate::format::json::Labels;
use crate::format::ndjson::format_declarations;
use crate::format::notation::Printer;
use crate::format::{Entry, Input};
use crate::kernel::{Rule, Verdict};
use crate::report::model::{
    Agreement, CaseFiles, Finding, Fragment, InconclusiveCase, OmittedFindings, Row, RuleAtStake,
};
use crate::runner::rows::{MAX_CERTIFICATE_BYTES, build_certificate_row};
use crate::runner::{Panel, export_certificate};
use crate::syntax::Store;

/// The time that `lean_kernel` has for a reduced finding.
const DIAGNOSIS_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Findings {
    /// One for each cause, smallest first.
    pub findings: Vec<Finding>,
    pub omitted: OmittedFindings,
    /// An example of each way in which a checker gave up.
    pub gave_up: Vec<InconclusiveCase>,
}

pub fn collect_findings(schedule: &Schedule, Statistics { groups, .. }: &Statistics) -> Findings {
    let (gave_up, mut failing): (Vec<_>, Vec<_>) =
        groups.iter().partition(|((failure, _), _)| matches!(failure, Failure::GaveUp(_)));
    failing.sort_by_cached_key(|&(key, group)| compute_priority(groups, key, group));
    let omitted = failing.split_off(failing.len().min(schedule.campaign.max_findings));
    let lean_column =
        LazyLock::new(|| Column::from_lean_kernel(&schedule.panel, DIAGNOSIS_TIMEOUT));
    let findings = schedule.map_with_panels(failing.len(), |index, panel| {
        let ((failure, _), group) = failing[index];
        let (mut finding, export) = build_finding(schedule, panel, failure, group);
        let export = export.filter(|_| schedule.campaign.fragment == Fragment::Lean);
        finding.diagnosis = export.map(|export| diagnose_input(panel, &lean_column, &export));
        ReducedGroup { failure, source_location: group.cause.source_location.as_deref(), finding }
    });
    let cases = omitted.iter().map(|(_, group)| group.row_count).sum();
    let describe_group = |(key, group): (&GroupKey, _)| build_inconclusive(schedule, &key.0, group);
    Findings {
        findings: merge_findings(findings),
        omitted: OmittedFindings { groups: omitted.len(), cases },
        gave_up: gave_up.into_iter().map(describe_group).collect(),
    }
}

/// Lower is reduced first. Each rule and source location has one group reduced before any has two,
/// and subject to that, so does each failure.
fn compute_priority(
    groups: &BTreeMap<GroupKey, FailureGroup>,
    (failure, _): &GroupKey,
    group: &FailureGroup,
) -> impl Ord + use<> {
    let smaller = groups
        .iter()
        .filter(|((other, _), sibling)| other == failure && sibling.get_rank() < group.get_rank());
    let similar = smaller.clone().filter(|(_, FailureGroup { cause, .. })| {
        cause.rule == group.cause.rule && cause.source_location == group.cause.source_location
    });
    (similar.count(), smaller.count(), group.get_rank())
}

struct ReducedGroup<'a> {
    failure: &'a Failure,
    source_location: Option<&'a str>,
    finding: Finding,
}

impl ReducedGroup<'_> {
    /// Whether both groups end at one case, whose number names the files, or at one export, or fail
    /// at one line of a kernel's source, or crash, with the same rules at stake.
    fn has_same_cause(&self, other: &ReducedGroup) -> bool {
        let (finding, export) = (&self.finding, &self.finding.files.export);
        let is_located =
            self.source_location.is_some() || matches!(self.failure, Failure::Crashed(_));
        let has_same_rules = is_located
            && self.source_location == other.source_location
            && self.get_rules().is_some_and(|rules| Some(rules) == other.get_rules());
        let has_same_export = export.is_some() && *export == other.finding.files.export;
        finding.case == other.finding.case
            || self.failure == other.failure && (has_same_rules || has_same_export)
    }

    /// The rule at stake. A reduction often keeps a nested occurrence that does not matter.
    fn get_rules(&self) -> Option<RuleAtStake> {
        let mut rule = self.finding.diagnosis.as_ref()?.rule.clone();
        if let RuleAtStake::Satisfied(rules) = &mut rule {
            rules.retain(|&rule| rule != Rule::Nested);
        }
        Some(rule)
    }
}

/// The smallest finding for each cause, with the occurrences of all.
fn merge_findings(mut groups: Vec<ReducedGroup>) -> Vec<Finding> {
    groups.sort_by_key(|group| (group.finding.nodes, group.finding.case));
    let mut merged: Vec<ReducedGroup> = Vec::new();
    for group in groups {
        match merged.iter_mut().find(|kept| kept.has_same_cause(&group)) {
            Some(kept) => kept.finding.occurrences += group.finding.occurrences,
            None => merged.push(group),
        }
    }
    merged.into_iter().map(|group| group.finding).collect()
}

/// It has the verdicts from the campaign, since checking it again could take another timeout.
fn build_inconclusive(
    schedule: &Schedule,
    failure: &Failure,
    group: &FailureGroup,
) -> InconclusiveCase {
    let reduced = Reducer::new(schedule, &schedule.panel, failure, group).reduce_case();
    let (entry, row, mut files) = describe_case(schedule, &reduced, &group.verdicts);
    files.export = write_export(&reduced.store, &entry).map(|document| document.text);
    InconclusiveCase { row, files }
}

/// The finding for `group`, and its export. If a column reads exports, the finding's row is that of
/// the export, which is reduced further.
fn build_finding(
    schedule: &Schedule,
    panel: &Panel,
    failure: &Failure,
    group: &FailureGroup,
) -> (Finding, Option<Input>) {
    let reduced = Reducer::new(schedule, panel, failure, group).reduce_case();
    let ReducedCase { ref store, number, ref case, original_nodes } = reduced;
    let cases = vec![(number, case.clone())];
    let batch = FuzzBatch::new(panel, store.clone(), cases, BatchMode::Explained);
    let verdicts = Vec::from_iter(batch.matrix.iter_row(0).cloned());
    let (entry, mut row, mut files) = describe_case(schedule, &reduced, &verdicts);
    if !batch.has_failure(0, failure) {
        row.unexpected =
            Some("it failed in the campaign, but not when it was run again alone".into());
    }
    let document = match reduce_export(panel, store, &entry) {
        Some(document) => {
            let columns = Vec::from_iter(panel.columns.iter().map(|spec| Column::new(spec, panel)));
            let export_row = check_reduced(&row.id, &columns, &document.input);
            if export_row.agreement == Agreement::Disagreement {
                (row.verdicts, row.certificate) = (export_row.verdicts, export_row.certificate);
            }
            Some(document)
        }
        None => write_export(store, &entry),
    };
    let (text, export) = document.map(|document| (document.text, document.input)).unzip();
    files.export = text;
    let finding = Finding {
        row,
        case: number,
        recipe: case.recipe.name().into(),
        original_nodes,
        nodes: case.metrics.nodes,
        occurrences: group.row_count,
        diagnosis: None,
        files,
    };
    (finding, export)
}

/// `reduced` as an entry of a battery, as a row with `verdicts`, and as the text of that entry.
fn describe_case(
    schedule: &Schedule,
    ReducedCase { store, number, case, .. }: &ReducedCase,
    verdicts: &[Verdict],
) -> (Entry, Row, CaseFiles) {
    let (columns, seed) = (&schedule.panel.columns, schedule.campaign.seed);
    // Where the built-in columns agree against an external one, theirs is the expected verdict.
    let builtin_cells = columns.iter().zip(verdicts).filter(|(column, _)| !column.is_external());
    let agreement = builtin_cells.map(|(_, verdict)| verdict.outcome()).collect();
    let expected = case.oracle.get_expected_verdict().or(match agreement {
        Agreement::UnanimousAccept => Some(true),
        Agreement::UnanimousReject => Some(false),
        _ => None,
    });
    let id = format!("fuzz-{seed}-{number}");
    let entry = Entry { expected, ..create_entry(id, case.certificate.clone(), case.layer) };
    let recipe = case.recipe.name();
    let description =
        format!("From case {number} ({recipe}) of the fuzz campaign with seed {seed}.");
    let metadata = Some(serde_json::json!({ "description": description }));
    let labels = Labels { id: Some(&entry.id), expected, metadata };
    let mut row = build_certificate_row(columns, store, &entry, &Vec::from_iter(verdicts), true);
    let mut printer = Printer::new(store, MAX_CERTIFICATE_BYTES).with_index_map(widen_index);
    row.certificate = row.certificate.map(|_| printer.print_certificate(&entry.certificate));
    let text = format_entry(store, &entry.certificate, &labels);
    (entry, row, CaseFiles { entry: text, ..CaseFiles::default() })
}

/// The export of `entry` as `reduce` leaves it, if a column reads exports and it has the disagreement.
fn reduce_export(panel: &Panel, store: &Store, entry: &Entry) -> Option<Document> {
    let reducer =
        has_ndjson_column(panel).then(|| disagreement::Reducer::new(panel, PASS_LIMITS))?;
    let document = reducer.reduce_entries(store, [entry]).ok()?.document;
    matches!(document.input, Input::Export(_)).then_some(document)
}

fn write_export(store: &Store, entry: &Entry) -> Option<Document> {
    let export = export_certificate(store, &entry.certificate).ok()?;
    let text = format_declarations(&export.store, &export.environment).ok()?;
    Some(Document { text, input: Input::Export(export) })
}
