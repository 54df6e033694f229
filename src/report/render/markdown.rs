//! The report as a CI job's summary, in GitHub's Markdown.

use std::io::{self, Write};

use super::details::format_finding;
use super::provenance::{self, MODULE_HEADER};
use super::root_causes::list_root_causes;
use super::selection;
use super::statements;
use super::summary::{self, Fields};
use super::text::{self, format_count, truncate_text};
use crate::report::escape::{escape_line, escape_multiline};
use crate::report::model::{AxiomUse, Permission, Report, Row, Status};

const MAX_PAGE_BYTES: usize = 256 << 10;
const MAX_BLOCK_BYTES: usize = 6000;
const MAX_NAME_BYTES: usize = 160;
const MAX_PATH_BYTES: usize = 400;
const MAX_TABLE_ROWS: usize = 50;
/// The maximum number of code blocks in one section.
const MAX_CODE_BLOCKS: usize = 20;

pub fn write_markdown(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let blocks = build_blocks(report);
    let mut byte_count = 0;
    for block in blocks.iter().map(|block| block.trim_end()).filter(|block| !block.is_empty()) {
        byte_count += block.len() + 2;
        if byte_count > MAX_PAGE_BYTES {
            return writeln!(out, "The rest is omitted; {}.", text::JSON_HINT);
        }
        writeln!(out, "{block}\n")?;
    }
    Ok(())
}

fn build_blocks(report: &Report) -> Vec<String> {
    let icon = match report.status {
        Status::Passed => "✅",
        Status::NoVerdict => "⚠️",
        Status::Failed | Status::Disagreement => "❌",
    };
    let mut blocks = vec![
        format!("## {icon} verum {}: {}", report.gate, text::format_verdict(report)),
        text::describe_verdict(report).to_owned(),
        provenance::describe_input(report).map_or_default(|input| {
            format!("Input: {}", format_code_span(&input, MAX_BLOCK_BYTES))
        }),
        summary::list_totals(report).iter().map(|line| format!("- {line}\n")).collect(),
    ];
    let problems = report.problems.iter().map(|problem| &problem.message);
    blocks.extend(build_section("Problems", problems));
    let verdicts = statements::list_statement_verdicts(report).into_iter();
    blocks.extend(build_section("Verdicts", verdicts.map(statements::format_statement_verdict)));
    let packages = summary::list_package_lines(report);
    if !packages.is_empty() {
        let lines = Vec::from_iter(packages.iter().map(|line| escape_line(line)));
        blocks.extend(["### Packages".to_owned(), format_code_block(&lines.join("\n"))]);
    }
    // Before the findings, which can fill the page.
    if let Some(uses) = &report.axioms {
        blocks.extend(["### Axioms".to_owned(), format_axioms(uses)]);
        blocks.extend(describe_truncation(uses.len(), MAX_TABLE_ROWS, "axiom"));
    }
    let causes = list_root_causes(report);
    blocks
        .extend(build_section("Root causes", causes.iter().map(|cause| cause.format_diagnostic())));
    let mut failing_rows = selection::list_failing_rows(report);
    if !failing_rows.is_empty() {
        blocks.extend(["### Findings".to_owned(), format_matrix(report, &failing_rows)]);
        blocks.extend(describe_truncation(failing_rows.len(), MAX_TABLE_ROWS, "row"));
        failing_rows.retain(|row| row.source.is_none());
        let sample = selection::sample_failures(&failing_rows, MAX_CODE_BLOCKS);
        blocks.extend(sample.into_iter().map(|row| format_code_block(&format_finding(row))));
    }
    blocks.extend(build_section("Statements", report.statements.iter()));
    if let Some(campaign) = &report.fuzz {
        let fields = format_fields(summary::list_campaign_fields(campaign));
        blocks.extend(["### Fuzzing".to_owned(), fields]);
    }
    blocks.extend(build_section("Notes", report.notes.iter()));
    blocks.push(format_provenance(report));
    blocks
}

fn format_provenance(report: &Report) -> String {
    let mut blocks = vec![format_fields(provenance::list_provenance_fields(report))];
    if !report.modules.is_empty() {
        // The table is truncated, so a module comes before its imports.
        let lines = report.modules.iter().rev().map(|module| {
            provenance::list_module_cells(module)
                .map(|cell| format_code_span(cell, MAX_PATH_BYTES))
                .into()
        });
        blocks.push(format_table(MODULE_HEADER.map(Into::into).into(), lines));
        blocks.extend(describe_truncation(report.modules.len(), MAX_TABLE_ROWS, "module"));
    }
    format!("<details><summary>Provenance</summary>\n\n{}\n\n</details>", blocks.join("\n"))
}

/// A heading and a code block for each of the first `items`, or nothing if `items` is empty.
fn build_section(
    title: &str,
    items: impl ExactSizeIterator<Item = impl AsRef<str>>,
) -> impl Iterator<Item = String> {
    let heading = (items.len() > 0).then(|| format!("### {title}"));
    let truncation = describe_truncation(items.len(), MAX_CODE_BLOCKS, "item");
    let blocks = items.take(MAX_CODE_BLOCKS).map(|item| format_code_block(item.as_ref()));
    heading.into_iter().chain(blocks).chain(truncation)
}

fn describe_truncation(count: usize, limit: usize, noun: &str) -> Option<String> {
    text::describe_truncation(count, limit, noun).map(|line| line + ".")
}

fn format_table(heading: Vec<String>, lines: impl Iterator<Item = Vec<String>>) -> String {
    let separator = vec!["---".to_owned(); heading.len()];
    let lines = [heading, separator].into_iter().chain(lines.take(MAX_TABLE_ROWS));
    lines.map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
}

fn format_matrix(report: &Report, rows: &[&Row]) -> String {
    let kernels = report.kernels.iter().map(|name| format_name(name));
    let format_line = |row: &&Row| {
        let outcomes =
            row.verdicts.iter().map(|cell| text::format_outcome(cell.outcome).to_owned());
        let agreement = text::format_row_agreement(row).to_owned();
        [format_name(&row.id)].into_iter().chain(outcomes).chain([agreement]).collect()
    };
    let heading = ["id".to_owned()].into_iter().chain(kernels).chain(["agreement".to_owned()]);
    format_table(heading.collect(), rows.iter().map(format_line))
}

fn format_axioms(uses: &[AxiomUse]) -> String {
    if uses.is_empty() {
        return text::NO_AXIOM.to_owned();
    }
    let format_line = |AxiomUse { axiom, permitted_by, dependants }: &AxiomUse| {
        vec![
            format_name(&axiom.name),
            format_code_span(&axiom.statement, MAX_BLOCK_BYTES),
            text::format_permission(*permitted_by).into(),
            format_name(&axiom.framework),
            format_count(dependants.len(), "dependant"),
        ]
    };
    let heading = ["axiom", "statement", "permission", "framework", "use"];
    // The table is truncated, so the axioms that no registry has come first.
    let (registered, unregistered): (Vec<_>, Vec<_>) =
        uses.iter().partition(|entry| entry.permitted_by == Permission::Registry);
    let rows = unregistered.into_iter().chain(registered).map(format_line);
    format_table(heading.map(Into::into).into(), rows)
}

fn format_fields(fields: Fields) -> String {
    let format_line = |(label, value): &(&str, String)| {
        format!("- {label}: {}\n", format_code_span(value, MAX_BLOCK_BYTES))
    };
    fields.iter().map(format_line).collect()
}

fn format_name(name: &str) -> String {
    format_code_span(name, MAX_NAME_BYTES)
}

/// `text` as inline code. Renderers differ on `|` in a code span in a table, so if `text` has
/// `|` or a backtick, its punctuation is written as character references.
fn format_code_span(text: &str, max_bytes: usize) -> String {
    let text = truncate_text(&escape_line(text), max_bytes).into_owned();
    if !text.is_empty() && !text.contains(['`', '|']) {
        return format!("`{text}`");
    }
    let escape_char = |c: char| match c.is_ascii_punctuation() {
        true => format!("&#{};", u32::from(c)),
        false => c.to_string(),
    };
    format!("<code>{}</code>", text.chars().map(escape_char).collect::<String>())
}

/// `text` in a fence that is longer than any inside it.
fn format_code_block(text: &str) -> String {
    let text = escape_multiline(text, 0);
    let text = truncate_text(&text, MAX_BLOCK_BYTES);
    let max_run_length = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(max_run_length.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}
