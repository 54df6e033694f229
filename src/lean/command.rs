//! Running the toolchain's commands and its installers.

use std::fmt::Display;
use std::io::Write;
use std::process::Output;

use super::error::LeanError;
use crate::process::cleanup::ProcessGroup;

/// Runs a command to completion and returns its exit status and both output streams.
pub(super) fn capture_output(
    command: duct::Expression,
    description: impl Display,
) -> Result<Output, LeanError> {
    let run =
        || ProcessGroup::spawn(command.stdout_capture().stderr_capture())?.handle.wait().cloned();
    run().map_err(|error| LeanError::CommandFailed {
        command: description.to_string(),
        output: error.to_string(),
    })
}

/// Runs a command to completion and returns its standard output.
pub(super) fn run_command(
    command: duct::Expression,
    description: impl Display,
) -> Result<String, LeanError> {
    extract_stdout(capture_output(command, &description)?, description)
}

/// The standard output of a command that succeeded.
pub(super) fn extract_stdout(
    result: Output,
    description: impl Display,
) -> Result<String, LeanError> {
    let text = String::from_utf8_lossy(&result.stdout).into_owned();
    if result.status.success() {
        return Ok(text);
    }
    let output = text + &String::from_utf8_lossy(&result.stderr);
    Err(LeanError::CommandFailed { command: description.to_string(), output })
}

/// Reports a slow `step` on standard error. A failed write is ignored.
pub(super) fn print_progress(step: std::fmt::Arguments) {
    let _ = writeln!(std::io::stderr(), "verum: {step}");
}
