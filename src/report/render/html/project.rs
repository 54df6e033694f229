//! The page's sections for compiled modules: root causes, packages and digests.

use maud::{Html, html};

use super::components::{MAX_FINDINGS, OPEN_FINDING_COUNT, render_finding, render_table};
use crate::format::module::ModuleSummary;
use crate::report::escape::escape_line;
use crate::report::model::{PackageSummary, Report};
use crate::report::render::provenance::{MODULE_HEADER, list_module_cells};
use crate::report::render::root_causes::list_root_causes;
use crate::report::render::summary::describe_unchecked_files;
use crate::report::render::text::{describe_truncation, format_count};

const PACKAGE_HEADER: [&str; 8] = [
    "package",
    "modules",
    "cached",
    "accepted",
    "rejected",
    "disagreements",
    "inconclusive",
    "unsafe or partial",
];

pub fn render_root_causes(report: &Report) -> Option<Html> {
    let causes = list_root_causes(report);
    (!causes.is_empty()).then(|| {
        html! {
            @for (index, cause) in causes.iter().take(MAX_FINDINGS).enumerate() {
                @let footer = html! { @for line in cause.describe_dependants() { pre.dependants { (escape_line(&line)) } } };
                @let (status, location) = (report.get_row_status(cause.row), cause.format_location());
                (render_finding(cause.row, status, Some(&location), footer, index < OPEN_FINDING_COUNT))
            }
            @if let Some(line) = describe_truncation(causes.len(), MAX_FINDINGS, "error") { p { (line) } }
        }
    })
}

pub fn render_packages(packages: &[PackageSummary]) -> Option<Html> {
    let rows = html! { @for package in packages { (render_package(package)) } };
    (!packages.is_empty()).then(|| html! {
        (render_table(&PACKAGE_HEADER, rows))
        @for line in packages.iter().filter_map(describe_unchecked_files) { p { "Files " (escape_line(&line)) } }
    })
}

fn render_package(package: &PackageSummary) -> Html {
    let counts = package.outcome;
    html! { tr {
        th {
            (escape_line(package.name.as_deref().unwrap_or("(none)")))
            @if package.is_root { " " small.muted { "root" } }
        }
        td { (package.module_count) }
        td { (package.cached_module_count) }
        td { (counts.unanimous_accept) }
        td.failure[counts.unanimous_reject > 0] { (counts.unanimous_reject) }
        td.failure[counts.disagreements > 0] { (counts.disagreements) }
        td.warning[counts.inconclusive > 0] { (counts.inconclusive) }
        td { @if package.skipped.is_empty() { (package.skipped_count) } @else { details {
            summary { (package.skipped_count) }
            code { (escape_line(&package.skipped.join(", "))) }
        } } }
    } }
}

/// Each module comes before its imports, so that the project's own are first.
pub fn render_modules(modules: &[ModuleSummary]) -> Html {
    let rows = html! { @for module in modules.iter().rev() {
        tr { @for cell in list_module_cells(module) { td { (escape_line(cell)) } } }
    } };
    html! { details.modules {
        summary { "The digests of " (format_count(modules.len(), "module")) }
        (render_table(&MODULE_HEADER, rows))
    } }
}
