//! Findings and axioms as escaped plain text, which the JUnit and Markdown formats also embed.

use super::selection::find_duplicate_error;
use super::text::{describe_failure, format_cell, format_permission};
use crate::report::escape::{escape_line, escape_multiline};
use crate::report::model::{AxiomUse, Permission, Row};

const MAX_DEPENDANTS: usize = 5;
/// In characters. A longer name of a kernel is not aligned.
const MAX_KERNEL_WIDTH: usize = 60;

/// Each kernel's verdict and error in `row`, then the certificate.
pub fn format_finding(row: &Row) -> String {
    let mut text = format!("{}: {}", escape_line(&row.id), escape_line(describe_failure(row)));
    let width = row.verdicts.iter().map(|cell| cell.kernel.chars().count()).max().unwrap_or(0);
    let width = width.min(MAX_KERNEL_WIDTH);
    for (index, cell) in row.verdicts.iter().enumerate() {
        let reason = match (&cell.error, find_duplicate_error(row, index)) {
            (None, _) => String::new(),
            (Some(_), Some(earlier)) => format!(", as {}", escape_line(&earlier.kernel)),
            (Some(error), None) => format!(": {}", escape_multiline(error, width + 6)),
        };
        text += &format!("\n  {:width$}  {}{reason}", escape_line(&cell.kernel), format_cell(cell));
    }
    if let Some(certificate) = &row.certificate {
        text += &format!("\n  certificate\n    {}", escape_multiline(certificate, 4));
    }
    text
}

/// An axiom's statement, its registry entry or fingerprint, and its first dependants.
pub fn format_axiom(AxiomUse { axiom, permitted_by, dependants }: &AxiomUse) -> String {
    let (name, statement) = (escape_line(&axiom.name), escape_line(&axiom.statement));
    let framework = match permitted_by {
        Permission::Registry => {
            let citation = escape_line(&axiom.citation);
            format!("{}\n  citation     {citation}", escape_line(&axiom.framework))
        }
        _ => {
            let permission = format_permission(*permitted_by);
            format!("none; {permission}\n  fingerprint  {}", escape_line(&axiom.fingerprint))
        }
    };
    let names: Vec<_> =
        dependants.iter_names().take(MAX_DEPENDANTS).map(|name| escape_line(name)).collect();
    let ellipsis = if dependants.len() > names.len() { ", …" } else { "" };
    let dependants = format!("{}: {}{ellipsis}", dependants.len(), names.join(", "));
    format!("axiom {name} : {statement}\n  framework    {framework}\n  dependants   {dependants}")
}
