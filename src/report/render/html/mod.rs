//! The report as one self-contained HTML page.

mod components;
mod matrix;
mod project;
mod sections;
mod statements;

use std::io::{self, Write};

use maud::{DOCTYPE, Html, html};

use self::components::{
    MAX_FINDINGS, OPEN_FINDING_COUNT, get_status_class, render_fields, render_finding,
};
use super::{provenance, selection, summary, text};
use crate::report::escape::{escape_line, escape_multiline};
use crate::report::model::{Report, Row};

/// Forbids every external resource.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
/// In bytes. The provenance has the whole selection.
const MAX_INPUT_BYTES: usize = 300;

pub fn write_html(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let sections = [
        ("Verdicts", statements::render_verdicts(report)),
        ("Errors", project::render_root_causes(report)),
        ("Packages", project::render_packages(&report.packages)),
        ("Matrix", matrix::render_matrix(report)),
        ("Findings", render_findings(report)),
        ("Statements", sections::render_statements(report)),
        ("Axioms", report.axioms.as_deref().map(sections::render_axioms)),
        ("Provenance", Some(render_provenance(report))),
        ("Rules", sections::render_rules(report)),
        ("Manifest", report.manifest.as_ref().map(sections::render_manifest)),
        ("Roster", report.roster.as_ref().map(sections::render_roster)),
        ("Fuzzing", report.fuzz.as_ref().map(sections::render_campaign)),
    ];
    let sections: Vec<_> =
        sections.into_iter().filter_map(|(title, body)| Some((title, body?))).collect();
    let input = provenance::describe_input(report)
        .map(|input| text::truncate_text(&escape_line(&input), MAX_INPUT_BYTES).into_owned());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "verum " (report.gate) ": " (text::format_verdict(report)) @if let Some(input) = &input { " · " (input) } }
                style { (Html::from_already_escaped_const(include_str!("page.css"))) }
            }
            body {
                (render_header(report, input.as_deref()))
                nav { @for (title, _) in &sections { a href={ "#" (title.to_lowercase()) } { (title) } } }
                @for (title, body) in &sections {
                    section id=(title.to_lowercase()) { h2 { (title) } (body) }
                }
                script type="module" { (Html::from_already_escaped_const(include_str!("filter.js"))) }
            }
        }
    };
    writeln!(out, "{}", page.into_string())
}

fn render_header(report: &Report, input: Option<&str>) -> Html {
    html! {
        header class=(get_status_class(report.status)) {
            p.gate {
                "verum " (report.gate) " · exit status " (report.status.exit_code())
                @if let Some(invocation) = report.find_invocation() { " · " time { (escape_line(&invocation.date)) } }
            }
            h1 { (text::format_verdict(report)) }
            @if let Some(input) = input { p.input { (input) } }
            p { (text::describe_verdict(report)) }
            ul { @for line in summary::list_totals(report) { li { (line) } } }
            @if !report.problems.is_empty() {
                div.problems { @for problem in &report.problems {
                    pre class=(get_status_class(problem.status)) { (escape_multiline(&problem.message, 0)) }
                } }
            }
            @for note in &report.notes { p.muted { (escape_line(note)) } }
        }
    }
}

fn render_provenance(report: &Report) -> Html {
    html! {
        (render_fields(provenance::list_provenance_fields(report)))
        @if !report.modules.is_empty() { (project::render_modules(&report.modules)) }
    }
}

/// Explains the failing rows that are not from compiled modules.
fn render_findings(report: &Report) -> Option<Html> {
    let mut failing_rows = selection::list_failing_rows(report);
    failing_rows.retain(|row| row.source.is_none());
    let find_origin =
        |row: &Row| selection::iter_fuzz_findings(report).find(|finding| finding.row.id == row.id);
    (!failing_rows.is_empty()).then(|| {
        html! {
            @for (index, row) in failing_rows.iter().take(MAX_FINDINGS).enumerate() {
                @let footer = html! { @if let Some(origin) = find_origin(row) { (render_fields(super::findings::list_finding_fields(origin))) } };
                (render_finding(row, report.get_row_status(row), None, footer, index < OPEN_FINDING_COUNT))
            }
            @if let Some(line) = text::describe_truncation(failing_rows.len(), MAX_FINDINGS, "finding") { p { (line) } }
        }
    })
}
