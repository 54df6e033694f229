//! The failures of compiled modules, grouped by the declaration that has to be fixed.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::details::format_finding;
use super::text::{describe_failure, format_cell, format_count};
use crate::report::escape::escape_line;
use crate::report::model::{CauseKind, Report, Row, Source, Status};

/// The number of dependants whose path to a root cause is shown.
const MAX_PATHS: usize = 3;
/// A longer path is shown without its middle.
const MAX_PATH_LENGTH: usize = 12;

/// A declaration that a kernel does not accept, or that mentions a forbidden axiom.
pub struct RootCause<'a> {
    pub row: &'a Row,
    pub source: &'a Source,
    /// The rows that fail only because they depend on `row`, each after its dependencies.
    dependants: Vec<&'a Row>,
}

/// The root causes of the failing rows that have a source, in descending order of status, and
/// then by module and line.
pub fn list_root_causes(report: &Report) -> Vec<RootCause<'_>> {
    let mut causes: IndexMap<&str, RootCause> = IndexMap::new();
    let mut root_ids: FxHashMap<&str, &str> = FxHashMap::default();
    let rows = report.rows.iter().filter(|row| report.get_row_status(row) != Status::Passed);
    for (row, source) in rows.filter_map(|row| Some((row, row.source.as_ref()?))) {
        let inherited = row.cause.as_ref().and_then(|cause| root_ids.get(&*cause.via)).copied();
        root_ids.insert(&row.id, inherited.unwrap_or(&row.id));
        match inherited {
            Some(root_id) => causes[root_id].dependants.push(row),
            None => drop(causes.insert(&row.id, RootCause { row, source, dependants: Vec::new() })),
        }
    }
    let mut causes = Vec::from_iter(causes.into_values());
    causes.sort_by_key(|cause| {
        (Reverse(report.get_row_status(cause.row)), &cause.source.module, cause.source.line)
    });
    causes
}

impl RootCause<'_> {
    /// The source file with the line, as far as they are known, or else the module.
    pub fn format_location(&self) -> String {
        match (&self.source.file, self.source.line) {
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (file, _) => file.as_ref().unwrap_or(&self.source.module).to_string(),
        }
    }

    /// The finding and its dependants, escaped, in the form of a compiler's error.
    pub fn format_diagnostic(&self) -> String {
        let location = self.format_location();
        let mut text = format!("{}: error: {}", escape_line(&location), format_finding(self.row));
        for line in self.describe_dependants() {
            text += &format!("\n  {}", escape_line(&line));
        }
        text
    }

    /// Why the declaration fails, by the first column that gives a reason. It is not escaped.
    pub fn format_reason(&self) -> String {
        let cell =
            self.row.verdicts.iter().find(|cell| cell.error.is_some() && cell.accepted.is_some());
        let cell = cell.or(self.row.verdicts.iter().find(|cell| cell.error.is_some()));
        let detail = cell
            .and_then(|cell| Some(format!(": {}: {}", format_cell(cell), cell.error.as_ref()?)));
        format!("{}: {}{}", self.row.id, describe_failure(self.row), detail.unwrap_or_default())
    }

    /// The number of dependants, then the paths from the last of them. They are not escaped.
    pub fn describe_dependants(&self) -> Vec<String> {
        if self.dependants.is_empty() {
            return Vec::new();
        }
        let count = format_count(self.dependants.len(), "other declaration");
        let rows: FxHashMap<_, _> = self.dependants.iter().map(|&row| (&*row.id, row)).collect();
        let axiom = self.row.cause.as_ref().filter(|cause| cause.kind == CauseKind::Axiom);
        // A declaration of the toolchain that passes an axiom on has no row.
        let axiom_path = axiom.map_or_default(|axiom| match axiom.via == axiom.root {
            true => vec![&*axiom.root],
            false => vec![&*axiom.via, "…", &*axiom.root],
        });
        let format_path = |start: &&Row| {
            let find_next = |id: &&str| Some(&*rows.get(id)?.cause.as_ref()?.via);
            let path = std::iter::successors(Some(&*start.id), find_next);
            let mut path =
                Vec::from_iter(path.take(rows.len() + 1).chain(axiom_path.iter().copied()));
            if path.len() > MAX_PATH_LENGTH {
                path.splice(MAX_PATH_LENGTH / 2..path.len() - MAX_PATH_LENGTH / 2, ["…"]);
            }
            path.join(" → ")
        };
        let paths = self.dependants.iter().rev().take(MAX_PATHS).map(format_path);
        std::iter::once(format!("used by {count}")).chain(paths).collect()
    }
}
