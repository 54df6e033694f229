//! Rendering a [`Report`].

mod details;
pub mod findings;
mod github;
mod html;
mod junit;
mod markdown;
mod plain;
mod provenance;
mod root_causes;
mod selection;
mod statements;
mod summary;
pub mod text;

use std::io::{self, Write};

use crate::report::model::Report;
pub use details::format_finding;
pub use plain::{PlainOptions, write_plain};

/// The output format of a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Text for a terminal
    #[default]
    Plain,
    /// The whole report, for programs
    Json,
    /// One self-contained page
    Html,
    /// JUnit XML, with a test case for each row
    Junit,
    /// A summary for a CI job
    Markdown,
    /// Annotations for a pull request, in GitHub Actions
    Github,
}

/// Writes `report` in `format` to `out`, without colour.
pub fn render(report: &Report, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Plain => write_plain(report, PlainOptions::default(), out),
        Format::Html => html::write_html(report, out),
        Format::Junit => junit::write_junit(report, out),
        Format::Markdown => markdown::write_markdown(report, out),
        Format::Github => github::write_github(report, out),
        Format::Json => {
            let mut out = io::BufWriter::with_capacity(1 << 16, out);
            serde_json::to_writer(&mut out, report)?;
            writeln!(out)?;
            out.flush()
        }
    }
}
