//! The page's matrix.
//!
//! Rows are split into small tables, which a browser lays out only when they scroll into view. All
//! but the first few are inside `<noscript>`: a browser that runs scripts reads that as one text
//! node, and `filter.js` parses it on demand. Without scripts, the style sheet filters by kind.

use maud::{Html, html};

use super::components::get_agreement_class;
use crate::kernel::Outcome;
use crate::report::escape::escape_line;
use crate::report::model::{Agreement, Report, Row, Status};
use crate::report::render::{selection, text};

const ROWS_PER_TABLE: usize = 100;
/// The number of tables that are parsed when the page loads.
const EAGER_TABLE_COUNT: usize = 10;

/// The values of the filter, each also a class in the style sheet.
const KINDS: [&str; 5] = ["disagreement", "unexpected", "inconclusive", "rejected", "accepted"];

fn get_kind(row: &Row) -> &'static str {
    match row.agreement {
        Agreement::Disagreement => "disagreement",
        _ if row.unexpected.is_some() => "unexpected",
        Agreement::Inconclusive | Agreement::NotYetSelfHosting => "inconclusive",
        Agreement::UnanimousReject => "rejected",
        Agreement::UnanimousAccept => "accepted",
    }
}

pub fn render_matrix(report: &Report) -> Option<Html> {
    let rows = selection::list_rows_by_status(report, Status::Passed);
    let count_rows = |rows: &[&Row], expected_kind: &str| {
        rows.iter().filter(|row| get_kind(row) == expected_kind).count()
    };
    let list_kinds = |rows: &[&Row]| {
        let kinds: Vec<_> = KINDS.into_iter().filter(|kind| count_rows(rows, kind) > 0).collect();
        kinds.join(" ")
    };
    (!rows.is_empty()).then(|| {
        html! {
            input #all type="radio" name="kind" checked;
            label for="all" { "all " b { (rows.len()) } }
            @for kind in KINDS {
                @let count = count_rows(&rows, kind);
                input id=(kind) type="radio" name="kind" disabled[count == 0];
                label for=(kind) { (kind) " " b { (count) } }
            }
            input #search type="search" placeholder="Filter by id or rule" aria-label="Filter by id or rule" hidden;
            output #matches for="search" {}
            div.rows tabindex="0" style={ "--kernels:" (report.kernels.len()) } {
                table.head { tr {
                    th { "id" }
                    @for kernel in &report.kernels { th { (escape_line(kernel)) } }
                    th { "agreement" }
                } }
                @for (index, chunk) in rows.chunks(ROWS_PER_TABLE).enumerate() {
                    @let table = html! { table { @for row in chunk { (render_row(row)) } } };
                    div class=(list_kinds(chunk)) {
                        @if index < EAGER_TABLE_COUNT { (table) } @else { noscript { (table) } }
                    }
                }
            }
        }
    })
}

fn render_row(row: &Row) -> Html {
    let agreement = text::format_row_agreement(row);
    html! {
        tr class=(get_kind(row)) {
            th { (escape_line(&row.id)) }
            @for cell in &row.verdicts {
                @if cell.outcome == Outcome::Accept {
                    td { (text::format_outcome(cell.outcome)) }
                } @else {
                    @let reason = cell.error.as_deref().and_then(|error| error.lines().next());
                    td class=(get_outcome_class(cell.outcome)) title=[reason.map(escape_line)] {
                        (text::format_outcome(cell.outcome))
                        @if let Some(rule) = cell.rule { " " small { (rule.name()) } }
                    }
                }
            }
            td class=(get_agreement_class(row.status())) { (agreement) }
        }
    }
}

fn get_outcome_class(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Accept | Outcome::Unsupported => "muted",
        Outcome::Reject => "reject",
        Outcome::GaveUp => "warning",
        Outcome::Crashed => "failure",
    }
}
