//! Running one `lake` command, and interpreting its status and output.

use std::process::Output;

use serde::de::DeserializeOwned;

use super::names::format_build_command;
use crate::format::module::ModuleName;
use crate::lean::command::capture_output;
use crate::lean::error::{LeanError, ModuleError};

/// Lake's exit status when `--no-build` prevents a build.
const OUT_OF_DATE_STATUS: i32 = 3;

/// What Lake prints when another Lake is about to elaborate the same `lakefile.lean`.
const CONFIG_LOCK_ERROR: &str = "could not acquire an exclusive configuration lock";

/// The most bytes of specifiers in one command line, with a terminator and a pointer for each.
/// macOS allows 1 MiB for the arguments and the environment together.
const MAX_ARGUMENT_BYTES: usize = 768 << 10;

/// Consecutive batches of `arguments`, each within [`MAX_ARGUMENT_BYTES`].
pub(super) fn split_arguments(mut arguments: &[String]) -> impl Iterator<Item = &[String]> {
    std::iter::from_fn(move || {
        let mut byte_count = 0;
        let batch = arguments.iter().take_while(|argument| {
            byte_count += argument.len() + 1 + size_of::<usize>();
            byte_count <= MAX_ARGUMENT_BYTES
        });
        arguments.split_off(..batch.count().max(1))
    })
}

/// If `command` loses the race to elaborate a changed `lakefile.lean`, it runs again, and then waits
/// for the winner.
pub(super) fn capture_lake_output(
    command: duct::Expression,
    description: &str,
) -> Result<Output, LeanError> {
    let result = capture_output(command.clone(), description)?;
    let has_lost_race = !result.status.success()
        && String::from_utf8_lossy(&result.stderr).contains(CONFIG_LOCK_ERROR);
    if has_lost_race { capture_output(command, description) } else { Ok(result) }
}

/// Runs a `--no-build` command about the modules `names`, and returns its standard output.
pub(super) fn run_check(
    command: duct::Expression,
    description: &str,
    names: &[ModuleName],
) -> Result<String, LeanError> {
    let result = capture_lake_output(command, description)?;
    if result.status.success() {
        return Ok(String::from_utf8_lossy(&result.stdout).into_owned());
    }
    let output = String::from_utf8_lossy(&result.stderr).trim_end().to_owned();
    let build_command = format_build_command(names);
    // Lake ends with a list of the jobs that failed.
    let failures = output.lines().rev().map_while(|line| line.strip_prefix("- "));
    let mut targets = Vec::from_iter(failures.map(str::to_owned));
    targets.sort();
    Err(if result.status.code() == Some(OUT_OF_DATE_STATUS) && !targets.is_empty() {
        ModuleError::OutOfDate { targets, build_command }.into()
    } else {
        ModuleError::LakeFailed { build_command, output }.into()
    })
}

pub(super) fn parse_result<T: DeserializeOwned>(
    subcommand: &'static str,
    line: Option<String>,
) -> Result<T, ModuleError> {
    serde_json::from_str(&line.unwrap_or_default())
        .map_err(|error| ModuleError::UnexpectedOutput { subcommand, cause: error.to_string() })
}
