//! Workflow commands, which GitHub Actions shows as annotations on a pull request.

use std::io::{self, Write};

use super::root_causes::list_root_causes;
use super::selection::list_failing_rows;
use super::statements;
use super::summary::{list_package_lines, list_totals};
use super::text::{describe_failure, format_verdict};
use crate::report::escape::{escape_line, escape_multiline};
use crate::report::model::{AxiomUse, Permission, Report, Source};

pub fn write_github(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for cause in list_root_causes(report) {
        let message = [vec![cause.format_reason()], cause.describe_dependants()].concat();
        write_command("error", list_location(cause.source), &message.join("\n"), out)?;
    }
    for row in list_failing_rows(report).into_iter().filter(|row| row.source.is_none()) {
        write_command("error", [], &format!("{}: {}", row.id, describe_failure(row)), out)?;
    }
    for verdict in statements::list_statement_verdicts(report) {
        let command = if statements::is_failure(verdict) { "error" } else { "notice" };
        let location = verdict.source.iter().flat_map(list_location);
        write_command(command, location, &statements::format_statement_verdict(verdict), out)?;
    }
    for problem in &report.problems {
        write_command("error", [], &problem.message, out)?;
    }
    for note in report.axiom_flags.sorry_baseline.iter().flat_map(|outcome| outcome.list_notes()) {
        write_command("warning", [], &note, out)?;
    }
    let is_trusted =
        |axiom: &&AxiomUse| matches!(axiom.permitted_by, Permission::Flag | Permission::Native);
    for AxiomUse { axiom, .. } in report.axioms.iter().flatten().filter(is_trusted) {
        let message = format!("an option permits the axiom {} : {}", axiom.name, axiom.statement);
        write_command("warning", [], &message, out)?;
    }
    let verdict = format!("verdict: {}", format_verdict(report));
    let lines = [list_package_lines(report), list_totals(report), vec![verdict]].concat();
    write_command("notice", [], &lines.join("\n"), out)
}

/// The properties that attach a command to `source`.
fn list_location(source: &Source) -> Vec<(&'static str, String)> {
    let file = source.file.iter().map(|file| ("file", file.to_string()));
    let line = source.line.filter(|_| source.file.is_some());
    file.chain(line.map(|line| ("line", line.to_string()))).collect()
}

/// Every line of output is one command, so that no text from the input can begin another.
fn write_command(
    command: &str,
    properties: impl IntoIterator<Item = (&'static str, String)>,
    message: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, "::{command} title=verum")?;
    for (key, value) in properties {
        let value = escape_line(&value).replace('%', "%25").replace(':', "%3A").replace(',', "%2C");
        write!(out, ",{key}={value}")?;
    }
    writeln!(out, "::{}", escape_multiline(message, 0).replace('%', "%25").replace('\n', "%0A"))
}
