//! The elements that several sections of the page use.

use maud::{Html, html};

use crate::report::escape::{escape_line, escape_multiline};
use crate::report::model::{Cell, Row, Status};
use crate::report::render::selection::find_duplicate_error;
use crate::report::render::summary::Fields;
use crate::report::render::text::{describe_failure, format_cell};

pub const MAX_FINDINGS: usize = 1000;
/// The number of findings that are initially expanded.
pub const OPEN_FINDING_COUNT: usize = 5;

/// The CSS class that sets the colour of `status`.
pub fn get_status_class(status: Status) -> &'static str {
    match status {
        Status::Passed => "success",
        Status::NoVerdict => "warning",
        Status::Failed | Status::Disagreement => "failure",
    }
}

/// The CSS class of the agreement of a row that has `status` in a gate. Unanimity has no colour,
/// since the kernels may be unanimous in rejecting.
pub fn get_agreement_class(status: Status) -> &'static str {
    if status == Status::Passed { "muted" } else { get_status_class(status) }
}

pub fn render_table(header: &[&str], rows: Html) -> Html {
    html! { div.table-container { table { tr { @for name in header { th { (name) } } } (rows) } } }
}

pub fn render_fields(fields: Fields) -> Html {
    html! { dl { @for (label, value) in fields { dt { (label) } dd { (escape_line(&value)) } } } }
}

/// Each kernel's verdict in `row`, and the certificate. `location` precedes the id.
pub fn render_finding(
    row: &Row,
    status: Status,
    location: Option<&str>,
    footer: Html,
    is_open: bool,
) -> Html {
    let render_error = |index, cell: &Cell| match find_duplicate_error(row, index) {
        Some(earlier) => html! { span.muted { "as " (escape_line(&earlier.kernel)) } },
        None => {
            html! { @if let Some(error) = &cell.error { pre { (escape_multiline(error, 0)) } } }
        }
    };
    html! {
        details.finding.(get_status_class(status)) open[is_open] {
            summary {
                @if let Some(location) = location { code.location { (escape_line(location)) } " " }
                code { (escape_line(&row.id)) } " " b { (escape_line(describe_failure(row))) }
            }
            table { @for (index, cell) in row.verdicts.iter().enumerate() { tr {
                th { (escape_line(&cell.kernel)) }
                td.nowrap.reject[cell.accepted == Some(false)] { (format_cell(cell)) }
                td { (render_error(index, cell)) }
            } } }
            @if let Some(certificate) = &row.certificate { pre.block { (escape_multiline(certificate, 0)) } }
            (footer)
        }
    }
}
