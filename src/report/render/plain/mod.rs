//! The report for a terminal.
//!
//! A report that merges gates is brief by default: it has the matrix, the failures, and one line
//! for each other section.

mod fuzz;
mod roster;
mod table;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use rustc_hash::FxHashSet;

use self::table::write_table;
use super::details::{format_axiom, format_finding};
use super::root_causes::list_root_causes;
use super::selection::{self, get_rule_status};
use super::summary::{list_package_lines, list_totals};
use super::text::{self, format_count, format_duration};
use crate::report::escape::{escape_line, escape_multiline};
use crate::report::model::{
    AxiomUse, Cell, Counts, Permission, Phase, Report, Row, RuleRow, Status,
};

/// A longer matrix has only its failing rows, and at most this many.
const MAX_ROWS: usize = 100;
/// The maximum number of failing rows that are explained.
const MAX_FINDINGS: usize = 20;

#[derive(Clone, Copy, Default)]
pub struct PlainOptions {
    pub uses_colour: bool,
    /// Whether a report that merges gates has every table and detail, and whether the slowest
    /// declarations are listed.
    pub is_verbose: bool,
}

impl PlainOptions {
    fn get_style(self, status: Status) -> Style {
        match status {
            _ if !self.uses_colour => Style::new(),
            Status::Passed => AnsiColor::Green.on_default(),
            Status::NoVerdict => AnsiColor::Yellow.on_default().bold(),
            Status::Failed | Status::Disagreement => AnsiColor::Red.on_default().bold(),
        }
    }

    fn is_brief(self, report: &Report) -> bool {
        report.merges_gates && !self.is_verbose
    }
}

pub fn write_plain(report: &Report, options: PlainOptions, out: &mut dyn Write) -> io::Result<()> {
    let is_brief = options.is_brief(report);
    write_matrix(report, options, out)?;
    write_rules(report, options, out)?;
    for statement in &report.statements {
        writeln!(out, "{}\n", escape_multiline(statement, 4))?;
    }
    if let Some(uses) = &report.axioms {
        write_axioms(uses, is_brief, out)?;
    }
    if let Some(roster) = &report.roster {
        roster::write_roster(roster, is_brief, out)?;
    }
    if let Some(campaign) = &report.fuzz {
        fuzz::write_campaign(campaign, is_brief, out)?;
    }
    write_root_causes(report, out)?;
    write_findings(report, out)?;
    super::statements::write_plain(report, out)?;
    if options.is_verbose {
        write_slowest_declarations(report, out)?;
    }
    write_summary(report, options, out)
}

fn build_header<'a>(leading_columns: &[&'a str], report: &'a Report) -> Vec<&'a str> {
    let kernels = report.kernels.iter().map(|name| &**name);
    leading_columns.iter().copied().chain(kernels).chain(["agreement"]).collect()
}

fn build_cells(leading_cells: &[&str], verdicts: &[Cell], agreement: &str) -> Vec<String> {
    let outcomes = verdicts.iter().map(|cell| text::format_outcome(cell.outcome));
    leading_cells.iter().copied().chain(outcomes).chain([agreement]).map(String::from).collect()
}

fn write_matrix(report: &Report, options: PlainOptions, out: &mut dyn Write) -> io::Result<()> {
    let is_listed =
        |row: &&Row| report.rows.len() <= MAX_ROWS || report.get_row_status(row) != Status::Passed;
    let rows = report.rows.iter().filter(is_listed);
    let build_row = |row: &Row| {
        let cells = build_cells(&[&row.id], &row.verdicts, text::format_row_agreement(row));
        (cells, options.get_style(report.get_row_status(row)))
    };
    write_table(&build_header(&["id"], report), rows.clone().take(MAX_ROWS).map(build_row), out)?;
    write_truncation(rows.count(), MAX_ROWS, "row", out)
}

fn write_truncation(count: usize, limit: usize, noun: &str, out: &mut dyn Write) -> io::Result<()> {
    text::describe_truncation(count, limit, noun).map_or(Ok(()), |line| writeln!(out, "{line}\n"))
}

fn write_rules(report: &Report, options: PlainOptions, out: &mut dyn Write) -> io::Result<()> {
    let rules = selection::iter_tested_rules(report)
        .filter(|rule| !options.is_brief(report) || get_rule_status(rule) != Status::Passed);
    let build_row = |rule: &RuleRow| {
        let counts = Counts::from_iter(&rule.certificates);
        let (accepts, rejects) = (counts.unanimous_accept, counts.unanimous_reject);
        let leading_cells = [rule.id.name(), &accepts.to_string(), &rejects.to_string()];
        let cells = build_cells(&leading_cells, &rule.verdicts, text::format_rule_agreement(rule));
        (cells, options.get_style(get_rule_status(rule)))
    };
    write_table(&build_header(&["rule", "accepts", "rejects"], report), rules.map(build_row), out)
}

/// The brief form has only the axioms that are in no registry, whose names do not fix their types.
fn write_axioms(uses: &[AxiomUse], is_brief: bool, out: &mut dyn Write) -> io::Result<()> {
    if uses.is_empty() && !is_brief {
        writeln!(out, "{}\n", text::NO_AXIOM)?;
    }
    uses.iter()
        .filter(|entry| !is_brief || entry.permitted_by != Permission::Registry)
        .try_for_each(|entry| writeln!(out, "{}\n", format_axiom(entry)))
}

fn summarize_axioms(uses: &[AxiomUse]) -> String {
    let format_name = |AxiomUse { axiom, permitted_by, .. }: &AxiomUse| match permitted_by {
        Permission::Registry => axiom.name.clone(),
        _ => format!("{} ({})", axiom.name, text::format_permission(*permitted_by)),
    };
    let names: Vec<_> = uses.iter().map(format_name).collect();
    let separator = if uses.is_empty() { "" } else { ": " };
    format!("{} in use{separator}{}", format_count(uses.len(), "axiom"), names.join(", "))
}

/// Explains each failure in compiled modules once, in the form of a compiler's error.
fn write_root_causes(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let causes = list_root_causes(report);
    for cause in causes.iter().take(MAX_ROWS) {
        writeln!(out, "{}\n", cause.format_diagnostic())?;
    }
    write_truncation(causes.len(), MAX_ROWS, "error", out)
}

fn write_slowest_declarations(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let build_row = |timing: &Phase| {
        Some((vec![timing.declaration.clone()?, format_duration(timing.ms)], Style::new()))
    };
    write_table(&["slowest declaration", "time"], report.timings.iter().filter_map(build_row), out)
}

/// Explains the other failing rows, except for the fuzz findings, which the campaign's section has.
fn write_findings(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut seen_ids: FxHashSet<_> =
        selection::iter_fuzz_findings(report).map(|finding| &finding.row.id).collect();
    let mut rows = selection::list_failing_rows(report);
    rows.retain(|row| row.source.is_none() && seen_ids.insert(&row.id));
    let sample = selection::sample_failures(&rows, MAX_FINDINGS);
    sample.iter().try_for_each(|row| writeln!(out, "{}\n", format_finding(row)))?;
    write_truncation(rows.len(), sample.len(), "finding", out)
}

fn write_summary(report: &Report, options: PlainOptions, out: &mut dyn Write) -> io::Result<()> {
    for note in &report.notes {
        writeln!(out, "note: {}", escape_multiline(note, 6))?;
    }
    for problem in &report.problems {
        writeln!(out, "problem: {}", escape_multiline(&problem.message, 9))?;
    }
    let mut lines = [list_package_lines(report), list_totals(report)].concat();
    if options.is_brief(report) {
        lines.extend(report.roster.as_ref().map(roster::summarize_roster));
        lines.extend(report.axioms.as_deref().map(summarize_axioms));
        lines.extend(report.fuzz.as_ref().map(fuzz::summarize_campaign));
    }
    lines.push(format_timings(report));
    lines.iter().try_for_each(|line| writeln!(out, "{}", escape_line(line)))?;
    let style = options.get_style(report.status);
    writeln!(out, "verdict: {style}{}{style:#}", text::format_verdict(report))
}

/// The run's duration and, if that is a second or more, each phase of 10 ms or more.
fn format_timings(report: &Report) -> String {
    let phases: Vec<_> = (report.timings.iter())
        .filter(|timing| timing.declaration.is_none())
        .filter(|timing| timing.ms >= 10.0 && report.duration_ms >= 1000.0)
        .map(|timing| format!("{} {}", timing.phase, format_duration(timing.ms)))
        .collect();
    let total = format!("duration: {}", format_duration(report.duration_ms));
    if phases.is_empty() { total } else { format!("{total} ({})", phases.join(", ")) }
}
