//! The interface of a gate.

use std::time::Instant;

use crate::report::model::Report;
use crate::runner::provenance::hash_kernel_files;
use crate::runner::{CheckerSpec, Panel, ReportBuilder};

/// A check that produces a report.
pub trait Gate {
    /// The value of `gate` in its report.
    fn get_name(&self) -> &'static str;

    /// Fails if the gate cannot run with the columns of `panel`.
    fn validate_panel(&self, panel: &Panel) -> Result<(), GateError> {
        require_two_columns(self.get_name(), panel)
    }

    fn fill_report(&self, report: &mut ReportBuilder);

    /// Runs the gate as part of a run that began at `start`.
    fn run(&self, panel: &Panel, start: Instant) -> Report {
        let mut report = ReportBuilder::new(self.get_name(), panel, start);
        for (origin, column) in report.columns.iter_mut().zip(&panel.columns) {
            origin.files = hash_kernel_files(column);
        }
        self.fill_report(&mut report);
        report.finish()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum GateError {
    #[error("--{gate} needs a Lean column, and --kernel names none")]
    NoLeanColumn { gate: &'static str },
    #[error(
        "--{gate} compares columns, so it needs at least two, not {count}; for one, use check-proof"
    )]
    TooFewColumns { gate: &'static str, count: usize },
    #[error("--{gate} takes no battery, and only in-process kernels")]
    InProcessOnly { gate: &'static str },
    #[error("compare needs a built-in column, and --kernel names none")]
    NoBuiltinColumn,
    #[error("--only needs a Lean export or module")]
    OnlyOnBattery,
    #[error("{input_name}: no seed is both small enough and within --fragment")]
    NoSeeds { input_name: String },
}

pub(super) fn require_two_columns(gate: &'static str, panel: &Panel) -> Result<(), GateError> {
    match panel.columns.len() {
        count @ ..2 => Err(GateError::TooFewColumns { gate, count }),
        _ => Ok(()),
    }
}

pub(super) fn require_lean_column(gate: &'static str, panel: &Panel) -> Result<(), GateError> {
    if !panel.columns.iter().any(CheckerSpec::is_lean) {
        return Err(GateError::NoLeanColumn { gate });
    }
    require_two_columns(gate, panel)
}
