//! `verum render`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::output::{Error, print_report};
use crate::format::read_text;
use crate::report::model::Status;
use crate::report::render::Format;
use crate::report::stored::parse_report;

#[derive(Args)]
pub struct Arguments {
    /// A JSON report of audit or check-proof; - is standard input
    #[arg(value_name = "REPORT")]
    file: PathBuf,
    /// What to print on standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// In plain text, print what the run prints with --verbose
    #[arg(long)]
    verbose: bool,
}

/// The status is that of the conversion, not the one that the report records.
pub fn run(Arguments { file, format, verbose }: &Arguments) -> Result<Status, Error> {
    let path = if file == "-" { Path::new("/dev/stdin") } else { file };
    let report =
        parse_report(&read_text(path)?.0).map_err(|error| error.in_file(path.display()))?;
    print_report(&report, *format, *verbose)?;
    Ok(Status::Passed)
}
