#![doc = include_str!("../docs/library.md")]

// The binary and the tests use the hidden modules. They are not part of the library's interface.
#[doc(hidden)]
pub mod audit;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod fuzz;
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod kernel;
#[doc(hidden)]
pub mod lean;
#[doc(hidden)]
pub mod manifest;
#[doc(hidden)]
pub mod policy;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod runner;

mod parallel;
mod process;
pub mod syntax;

use std::path::Path;
use std::time::Instant;

use audit::{CheckProof, Gate, KernelGate};
#[doc(inline)]
pub use kernel::{Agenda, Kernel, Limit, Limits, Outcome, Problem, Rejection, Rule, Stop, Task};
#[doc(inline)]
pub use report::model::{Agreement, Cell, Report, Row, Status};
#[doc(inline)]
pub use report::render::{Format, render};
#[doc(inline)]
pub use runner::Panel;
use runner::input::InputSource;

/// Checks a certificate, a battery or a Lean export, as `verum check-proof` does.
///
/// A file that cannot be read is among the report's problems, with [`Status::NoVerdict`].
pub fn check(panel: &Panel, path: impl AsRef<Path>) -> Report {
    let sources = vec![InputSource::File(path.as_ref())];
    CheckProof { sources, computes_digests: true, ..CheckProof::default() }
        .run(panel, Instant::now())
}

/// Runs the whole built-in battery through the panel: the canonical certificates, those of each
/// rule, and the regressions.
pub fn gate(panel: &Panel) -> Report {
    KernelGate { includes_regressions: true, ..KernelGate::default() }.run(panel, Instant::now())
}
