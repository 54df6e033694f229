//! `verum import`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::files::FileSet;
use super::options::ReaderOptions;
use super::output::{Error, print_error, write_stdout};
use crate::format::json::{Labels, format_certificate};
use crate::format::notation::Printer;
use crate::import::{ImportedProof, Source, SourceError};
use crate::process::output_file::save_file;
use crate::report::escape::{escape_line, escape_multiline};
use crate::report::model::Status;
use crate::report::render::text::format_count;
use crate::runner::input::open_path;

const MAX_BRIEF_LINES: usize = 100;
const MAX_BRIEF_WIDTH: usize = 2000;

#[derive(Args)]
pub struct Arguments {
    /// A DIMACS file, or an SMT-LIB script in QF_UF; - is standard input
    problem: PathBuf,
    /// Its refutation: LRAT as text or binary, or Alethe; - is standard input
    #[arg(required_unless_present = "confirm")]
    proof: Option<PathBuf>,
    /// Where to write the certificate; - is standard output
    #[arg(short, long, value_name = "CERT", required_unless_present = "confirm")]
    output: Option<PathBuf>,
    /// Import nothing, and confirm that this certificate's claim is the problem's
    #[arg(long, value_name = "CERT", conflicts_with_all = ["proof", "output"])]
    confirm: Option<PathBuf>,
    /// How to print what the certificate claims
    #[arg(long, value_enum, default_value_t)]
    claim: ClaimStyle,
    #[command(flatten)]
    reader: ReaderOptions,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum ClaimStyle {
    /// In the problem's own names, cut short if it is long
    #[default]
    Brief,
    /// The same, uncut
    Full,
    /// The claimed type itself, after the declarations that it is written with
    Exact,
}

fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

impl Arguments {
    pub fn list_files(&self) -> FileSet {
        FileSet {
            inputs: self.proof.iter().chain([&self.problem]).cloned().collect(),
            artifacts: self
                .output
                .iter()
                .filter(|path| !is_standard_stream(path))
                .cloned()
                .collect(),
            ..FileSet::default()
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let Arguments { problem, proof, output, confirm, claim, reader } = arguments;
    if is_standard_stream(problem)
        && proof.iter().chain(confirm).any(|path| is_standard_stream(path))
    {
        return Err("only one of the two inputs can be standard input".into());
    }
    let bounds = reader.to_bounds();
    let problem = Source::read(open_path(problem)?, bounds)?;
    let result = match (proof, output, confirm) {
        (Some(proof), Some(output), _) => {
            let proof = Source::read(open_path(proof)?, bounds)?;
            let result = problem.import_proof(proof, bounds);
            result.map(|(imported, labels)| write_certificate(&imported, &labels, output, *claim))
        }
        (.., Some(path)) => {
            let (name, reader) = open_path(path)?;
            let result = problem.confirm_certificate(&name, reader, bounds);
            result.map(|imported| print_confirmation(&imported, &name, *claim))
        }
        _ => unreachable!("clap requires PROOF and --output, or --confirm"),
    };
    match result {
        Ok(write_result) => write_result.map(|()| Status::Passed),
        Err(SourceError::Unreadable(error)) => Err(error.into()),
        Err(SourceError::Rejected(error)) => {
            print_error(&error);
            Ok(Status::Failed)
        }
    }
}

fn write_certificate(
    imported: &ImportedProof,
    labels: &Labels,
    output: &Path,
    style: ClaimStyle,
) -> Result<(), Error> {
    let text = format_certificate(&imported.store, &imported.certificate, labels)?;
    if is_standard_stream(output) {
        write_stdout(|out| writeln!(out, "{text}"))?;
        // The certificate is complete, so a failure to write standard error is ignored.
        let _ = write_claim(imported, style, &mut BufWriter::new(io::stderr()));
    } else {
        save_file(output, |out| writeln!(out, "{text}"))?;
        write_stdout(|out| {
            write_claim(imported, style, out)?;
            let path = output.display().to_string();
            writeln!(out, "\nwrote {}, which `verum check-proof` checks", escape_line(&path))
        })?;
    }
    Ok(())
}

fn print_confirmation(
    imported: &ImportedProof,
    name: &str,
    style: ClaimStyle,
) -> Result<(), Error> {
    write_stdout(|out| {
        write_claim(imported, style, out)?;
        let name = escape_line(name);
        writeln!(out, "\nthis is the claim of {name}; `verum check-proof` checks its proof")
    })?;
    Ok(())
}

fn write_claim(imported: &ImportedProof, style: ClaimStyle, out: &mut dyn Write) -> io::Result<()> {
    match style {
        ClaimStyle::Brief => write_brief(&imported.lines, out),
        ClaimStyle::Full => {
            imported.lines.iter().try_for_each(|line| writeln!(out, "{}", escape_line(line)))
        }
        ClaimStyle::Exact => write_exact(imported, out),
    }
}

fn write_brief(lines: &[String], out: &mut dyn Write) -> io::Result<()> {
    for line in lines.iter().take(MAX_BRIEF_LINES) {
        let (prefix, rest) = line.split_at(line.floor_char_boundary(MAX_BRIEF_WIDTH));
        let suffix = if rest.is_empty() { "" } else { "… (--claim full prints the rest)" };
        writeln!(out, "{}{suffix}", escape_line(prefix))?;
    }
    match lines.len().saturating_sub(MAX_BRIEF_LINES) {
        0 => Ok(()),
        omitted_count => writeln!(
            out,
            "… and {} (--claim full prints them)",
            format_count(omitted_count, "more line")
        ),
    }
}

fn write_exact(imported: &ImportedProof, out: &mut dyn Write) -> io::Result<()> {
    let ImportedProof { store, certificate, constant_count, .. } = imported;
    let mut printer = Printer::new(store, usize::MAX);
    for constant in &certificate.environment.constants()[..*constant_count] {
        writeln!(out, "{}", escape_multiline(&printer.print_constant(constant, true), 0))?;
    }
    writeln!(out, "claim : {}", escape_line(&printer.print_term(certificate.claimed_type)))
}
