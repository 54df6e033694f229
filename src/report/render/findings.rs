//! The labelled fields under a reduced disagreement or a fuzz case.

use super::summary::Fields;
use super::text::{format_cell, format_count};
use crate::report::model::{CaseFiles, Cell, Diagnosis, Finding, Row, RuleAtStake};

/// The diagnosis of `finding`, the case that it was reduced from, and its files.
pub fn list_finding_fields(finding: &Finding) -> Fields {
    let Finding { row, case, recipe, original_nodes, nodes, diagnosis, .. } = finding;
    let mut fields =
        diagnosis.as_ref().map_or_default(|diagnosis| list_diagnosis_fields(diagnosis, row));
    fields.extend([
        ("seen in", format_count(finding.occurrences, "case")),
        ("reduced", format!("from case {case} ({recipe}), {original_nodes} nodes to {nodes}")),
    ]);
    fields.extend(list_file_fields(&finding.files));
    fields
}

pub fn list_file_fields(CaseFiles { file, export_file, reproduce, .. }: &CaseFiles) -> Fields {
    let fields = [("saved as", file), ("export", export_file), ("reproduce", reproduce)];
    fields.into_iter().filter_map(|(label, value)| Some((label, value.clone()?))).collect()
}

/// The rule at stake in `row`, and the side that `lean_kernel` takes.
pub fn list_diagnosis_fields(diagnosis: &Diagnosis, row: &Row) -> Fields {
    let mut fields = vec![
        ("rule", format_rule(&diagnosis.rule)),
        ("lean_kernel", describe_side(&diagnosis.lean_kernel, row)),
    ];
    if !diagnosis.native_operations.is_empty() {
        let names = diagnosis.native_operations.join(", ");
        let caveat = "lean_kernel unfolds a definition that it cannot validate";
        fields.push(("note", format!("Lean itself computes {names} by name, but {caveat}")));
    }
    fields
}

fn format_rule(rule: &RuleAtStake) -> String {
    match rule {
        RuleAtStake::Violated(rule) => format!("{rule}, which kernel A finds violated"),
        RuleAtStake::Satisfied(rules) => {
            let names = Vec::from_iter(rules.iter().map(|rule| rule.name()));
            format!("{}, by which kernel A accepts it", names.join(", "))
        }
        RuleAtStake::Unknown => "unknown, since kernel A has no verdict".to_owned(),
    }
}

/// The verdict of `cell`, and the other columns of `row` that share it.
fn describe_side(cell: &Cell, row: &Row) -> String {
    let allies = row
        .verdicts
        .iter()
        .filter(|other| other.outcome == cell.outcome && other.kernel != cell.kernel);
    let names = Vec::from_iter(allies.map(|other| &*other.kernel));
    match cell.accepted {
        None => format!("no verdict: {}", cell.error.as_deref().unwrap_or_default()),
        Some(_) if names.is_empty() => format!("{}, with no other column", format_cell(cell)),
        Some(_) => format!("{}, with {}", format_cell(cell), names.join(", ")),
    }
}
