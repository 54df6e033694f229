//! `verum schema` and `verum completions`: the tool describes its formats and options.

use clap::{Arg, Command};
use clap_complete::Shell;

use super::output::{Error, write_stdout};
use crate::report::model::Status;
use crate::report::schema::{Document, generate_schema};
use crate::runner::panel::list_builtin_names;

pub fn print_schema(document: Document) -> Result<Status, Error> {
    write_stdout(|out| out.write_all(generate_schema(document).as_bytes()))?;
    Ok(Status::Passed)
}

pub fn print_completions(shell: Shell, command: Command) -> Result<Status, Error> {
    // The generator panics if a write fails, so it never writes to a pipe itself.
    let mut script = Vec::new();
    // `--kernel` also takes an external kernel's name, so only here are its values listed.
    let add_values = |option: Arg| match option.get_long() {
        Some("kernel") => {
            option.value_parser(list_builtin_names().chain(["all"]).collect::<Vec<_>>())
        }
        _ => option,
    };
    let mut command = command.mut_subcommands(|command| command.mut_args(add_values));
    clap_complete::generate(shell, &mut command, "verum", &mut script);
    write_stdout(|out| out.write_all(&script))?;
    Ok(Status::Passed)
}
