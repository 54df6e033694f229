//! The verdicts on statements.

use maud::{Html, html};

use super::components::get_status_class;
use crate::report::escape::{escape_line, escape_multiline};
use crate::report::model::Report;
use crate::report::render::statements::{format_heading, iter_details, list_statement_verdicts};

pub fn render_verdicts(report: &Report) -> Option<Html> {
    let verdicts = html! {
        @for verdict in list_statement_verdicts(report) {
            details.finding.(get_status_class(verdict.outcome.status())) open {
                summary { (escape_line(&format_heading(verdict))) }
                @for detail in iter_details(verdict) { pre.block { (escape_multiline(&detail, 2)) } }
            }
        }
    };
    (!report.statement_verdicts.is_empty()).then_some(verdicts)
}
