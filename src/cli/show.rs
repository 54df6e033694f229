//! `verum show`.

use std::io::{self, Write};

use clap::{Args, ValueEnum};

use super::input_options::InputOptions;
use super::options::ReaderOptions;
use super::output::{Error, write_stdout};
use crate::audit::show::{ShowFormat, format_selection};
use crate::format::lean_printer::PrintMode;
use crate::report::escape::needs_escape;
use crate::report::model::Status;
use crate::runner::Panel;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: InputOptions,
    /// How to print. A Lean declaration in JSON is always a whole certificate
    #[arg(long, value_enum, default_value_t)]
    format: FormatOption,
    /// Print Lean declarations as a certificate, with all their dependencies
    #[arg(long)]
    certificate: bool,
    /// Print Lean declarations with all arguments and universe levels, and without operators
    #[arg(long, conflicts_with_all = ["certificate", "format"])]
    explicit: bool,
    #[command(flatten)]
    reader: ReaderOptions,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum FormatOption {
    /// Lean declarations in Lean's syntax, and certificates in notation
    #[default]
    Plain,
    /// Lean declarations in notation too, with their stated data and at any size
    Notation,
    Json,
    /// A Lean export of one certificate, or of declarations with all their dependencies
    Ndjson,
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let Arguments { selection, format, certificate, explicit, reader } = arguments;
    let panel = Panel { bounds: reader.to_bounds(), ..Panel::default() };
    let loaded = selection.load_input(&panel)?;
    let format = match (format, certificate) {
        (FormatOption::Json, _) => ShowFormat::Json,
        (FormatOption::Ndjson, _) => ShowFormat::Ndjson,
        (_, true) => ShowFormat::NotationCertificate,
        (FormatOption::Notation, false) => ShowFormat::Notation,
        (FormatOption::Plain, false) => ShowFormat::Lean(PrintMode::from_flag(*explicit)),
    };
    let texts = format_selection(&loaded, &selection.list_names(), format)
        .map_err(|error| format!("{}: {error}", loaded.name))?;
    write_stdout(|out| {
        for (index, text) in texts.iter().enumerate() {
            out.write_all(if index == 0 { b"" } else { b"\n" })?;
            write_escaped(text, out)?;
        }
        Ok(())
    })?;
    Ok(Status::Passed)
}

/// Notation is already escaped. In JSON, a character that needs an escape is either white space or
/// inside a string, where `\uXXXX` is equivalent.
fn write_escaped(text: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut start = 0;
    for (offset, character) in text.match_indices(|c| needs_escape(c) && !matches!(c, '\n' | '\t'))
    {
        out.write_all(&text.as_bytes()[start..offset])?;
        if character != "\r" {
            character.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
        }
        start = offset + character.len();
    }
    out.write_all(&text.as_bytes()[start..])
}
