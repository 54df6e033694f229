//! The command line: a file for each command, and the options that they share.

mod attest;
mod audit;
mod axiom_options;
mod battery;
mod check_proof;
mod compare;
mod describe;
mod explain;
mod files;
mod import;
mod input_options;
mod lock;
mod options;
mod output;
mod progress;
mod reduce;
mod render;
mod setup;
mod show;
mod signal_handlers;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::files::{FileSet, get_check_proof_report};
use self::output::{Error, print_error};
use crate::report::model::Status;
use crate::report::schema::Document;

/// Checks proofs with several independent kernels, and fails when they disagree.
///
/// Exit status: 0 accepted or passed, 1 rejected or failed, 2 no verdict, 3 the kernels disagree.
#[derive(Parser)]
#[command(name = "verum", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a gate
    Audit(Box<audit::Arguments>),
    /// Check certificates, batteries, Lean exports or compiled Lean modules
    CheckProof(Box<check_proof::Arguments>),
    /// Check that solutions prove the theorems of a challenge, as they are stated there
    Compare(Box<compare::Arguments>),
    /// Store statements, with the meaning of every name in them, for check-proof --statements
    Lock(lock::Arguments),
    /// Print a stored JSON report in another format; the exit status is 0 whatever its verdict
    Render(render::Arguments),
    /// Turn a SAT or SMT solver's proof into a certificate
    Import(import::Arguments),
    /// Install the pinned Lean if it is missing, and build the Lean checkers
    Setup,
    /// Record in a manifest the current statements of the Lean proofs, and their digest
    Attest(attest::Arguments),
    /// Print the JSON Schema of a kind of document
    Schema { document: Document },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print certificates or declarations, in readable notation or as JSON
    Show(Box<show::Arguments>),
    /// Print kernel A's derivation, rule by rule, up to the step that fails
    Explain(Box<explain::Arguments>),
    /// Shrink an input on which the columns disagree to a small export, for a bug report
    ///
    /// Exit status: 0 the result is written, 1 the columns agree, 2 no verdict.
    Reduce(Box<reduce::Arguments>),
    /// Edit a battery
    #[command(subcommand)]
    Battery(battery::Command),
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let outcome = signal_handlers::run_guarded(|| {
        let command = parse_command();
        list_files(&command).prepare_outputs()?;
        run_command(command)
    });
    outcome.inspect_err(|error| print_error(error)).unwrap_or(Status::NoVerdict).exit_code().into()
}

/// Exits on a usage error, which is a failed run too, so the earlier report is removed.
fn parse_command() -> Command {
    let error = match Cli::try_parse() {
        Ok(cli) => return cli.command,
        Err(error) => error,
    };
    let files = list_files_of_invalid_arguments(std::env::args_os().skip(1));
    if error.use_stderr()
        && let Err(file_error) = files.prepare_outputs()
    {
        print_error(&file_error);
    }
    error.exit()
}

/// `attest` and `battery add` have no output but the file that they edit.
fn list_files(command: &Command) -> FileSet {
    match command {
        Command::Audit(arguments) => arguments.list_files(),
        Command::CheckProof(arguments) => arguments.list_files(),
        Command::Compare(arguments) => arguments.list_files(),
        Command::Lock(arguments) => arguments.list_files(),
        Command::Import(arguments) => arguments.list_files(),
        Command::Reduce(arguments) => arguments.list_files(),
        _ => FileSet::default(),
    }
}

fn run_command(command: Command) -> Result<Status, Error> {
    match command {
        Command::Audit(arguments) => audit::run(&arguments),
        Command::CheckProof(arguments) => check_proof::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Lock(arguments) => lock::run(&arguments),
        Command::Import(arguments) => import::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Setup => setup::run(),
        Command::Attest(arguments) => attest::run(&arguments),
        Command::Schema { document } => describe::print_schema(document),
        Command::Completions { shell } => describe::print_completions(shell, Cli::command()),
        Command::Show(arguments) => show::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Reduce(arguments) => reduce::run(&arguments),
        Command::Battery(battery::Command::Add(arguments)) => battery::add_certificate(&arguments),
    }
}

/// The files of a command line that has a usage error. Any argument may be an input.
fn list_files_of_invalid_arguments(arguments: impl Iterator<Item = OsString>) -> FileSet {
    let arguments: Vec<_> = arguments.collect();
    let tokens: Vec<_> = arguments.iter().flat_map(|token| split_option(token)).collect();
    let options = tokens.split(|&token| token == "--").next().unwrap_or_default();
    let directories = options.array_windows().filter(|[option, _]| *option == "--report-dir");
    let directory = directories.map(|[_, value]| Path::new(value)).next_back();
    let reports = match tokens.first().and_then(|token| token.to_str()) {
        Some("audit") => audit::list_reports_of_flags(options, directory),
        Some("check-proof") => Vec::from_iter(get_check_proof_report(directory)),
        Some("compare") => Vec::from_iter(compare::get_report_path(directory)),
        _ => Vec::new(),
    };
    FileSet { inputs: tokens.iter().map(PathBuf::from).collect(), reports, ..FileSet::default() }
}

/// Splits `--option=value` in two, and keeps any other argument whole.
fn split_option(argument: &OsStr) -> impl Iterator<Item = &OsStr> {
    let bytes = argument.as_bytes();
    let part_count = if bytes.starts_with(b"--") { 2 } else { 1 };
    bytes.splitn(part_count, |&byte| byte == b'=').map(OsStr::from_bytes)
}
