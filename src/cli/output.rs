//! Writing to standard output and standard error, and writing a report.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use clap::Args;

use crate::process::output_file::{remove_file, save_file};
use crate::report::escape::escape_multiline;
use crate::report::model::{Problem, Report, Status};
use crate::report::render::{self, Format, PlainOptions};

/// Anything that stops a command before a verdict.
pub type Error = Box<dyn std::error::Error>;

#[derive(Debug, thiserror::Error)]
#[error("standard output: {0}")]
pub struct StdoutError(io::Error);

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// What to print on standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Where to write the JSON report [default: target/audit-reports for audit, else nowhere]
    #[arg(long, value_name = "DIR")]
    pub report_dir: Option<PathBuf>,
}

pub fn print_error(error: &dyn std::fmt::Display) {
    // If standard error is closed, only the exit status reports the error.
    let _ = writeln!(io::stderr(), "verum: {}", escape_multiline(&error.to_string(), 2));
}

/// A closed pipe is not an error.
pub fn write_stdout(
    write_contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), StdoutError> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write_contents(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(StdoutError(error)),
        _ => Ok(()),
    }
}

/// Whether standard output is a terminal with colour, and `NO_COLOR` is not set.
fn is_colour_enabled() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

impl OutputOptions {
    /// Whether any output has the digests of the inputs, which take time to compute.
    pub fn includes_digests(&self) -> bool {
        self.report_dir.is_some()
            || !matches!(self.format, Format::Plain | Format::Junit | Format::Github)
    }

    /// Saves `report` at `path`, if any, and prints it. A failed write is among its problems.
    pub fn write_report(
        &self,
        mut report: Report,
        path: Option<&Path>,
        is_verbose: bool,
    ) -> Status {
        record_command(&mut report);
        save_report(&mut report, path);
        if let Err(error) = print_report(&report, self.format, is_verbose) {
            add_output_error(&mut report, &error);
            // The saved report must have the run's exit status. A pipe has already been read.
            save_report(&mut report, path.filter(|path| path.is_file()));
        }
        let errors = report.problems.iter().filter(|problem| problem.status == Status::NoVerdict);
        errors.for_each(|problem| print_error(&problem.message));
        let status = report.status;
        // The process is about to end, and freeing a large report takes time.
        std::mem::forget(report);
        status
    }
}

pub fn print_report(report: &Report, format: Format, is_verbose: bool) -> Result<(), StdoutError> {
    let options = PlainOptions { uses_colour: is_colour_enabled(), is_verbose };
    write_stdout(|out| match format {
        Format::Plain => render::write_plain(report, options, out),
        format => render::render(report, format, out),
    })
}

/// Adds the command line and the working directory of this process to `report`.
fn record_command(report: &mut Report) {
    for invocation in report.timings.iter_mut().flat_map(|timing| &mut timing.invocation) {
        let words = std::env::args_os().map(|word| word.display().to_string());
        invocation.command_line = Some(words.collect());
        invocation.working_directory =
            std::env::current_dir().ok().map(|path| path.display().to_string());
    }
}

fn save_report(report: &mut Report, path: Option<&Path>) {
    let Some(path) = path else { return };
    if let Err(error) = save_file(path, |out| render::render(report, Format::Json, out)) {
        add_output_error(report, &error);
        // If this is the second attempt, the first one's report has the wrong status.
        let _ = remove_file(path);
    }
}

/// Adds `error` to a report that is already finished.
fn add_output_error(report: &mut Report, error: &dyn std::error::Error) {
    report.problems.push(Problem { status: Status::NoVerdict, message: error.to_string() });
    (report.status, report.load_bearing) = (report.status.max(Status::NoVerdict), false);
}
