//! `reduce`: a small input with the same disagreement, and the facts for a bug report.

use std::path::Path;
use std::time::Duration;

use super::export_text::select_closure;
use crate::format::Input;
use crate::format::json::SelectionError;
use crate::format::name_query::UnknownName;
use crate::fuzz::disagreement::{
    Column, InputSize, ReduceError, Reducer, Reduction, ReductionLimits, check_reduced,
    diagnose_input, measure_input,
};
use crate::process::output_file::{SaveError, save_file};
use crate::report::model::{Agreement, Diagnosis, Row};
use crate::runner::{Backend, Panel};

#[derive(Debug, thiserror::Error)]
pub enum ReduceCommandError {
    #[error("{0}")]
    UnavailableColumn(String),
    #[error(transparent)]
    UnknownId(#[from] SelectionError),
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    #[error(transparent)]
    Reduce(#[from] ReduceError),
    #[error(transparent)]
    Save(#[from] SaveError),
}

pub struct BugReport {
    pub reduction: Reduction,
    pub original_size: InputSize,
    pub size: InputSize,
    /// The verdicts on the result, and the result in notation unless it is too large.
    pub row: Row,
    pub diagnosis: Diagnosis,
}

pub struct ReduceCommand<'a> {
    pub panel: &'a Panel,
    /// The certificates or declarations to search, or all if it is empty.
    pub names: &'a [String],
    pub limits: ReductionLimits,
    pub lean_timeout: Duration,
    pub output_path: &'a Path,
}

impl ReduceCommand<'_> {
    /// Reduces the first disagreement in `input`, and saves the result.
    pub fn run(&self, input: &Input) -> Result<BugReport, ReduceCommandError> {
        let panel = self.panel;
        self.require_columns()?;
        let reduction = self.reduce_input(input)?;
        save_file(self.output_path, |out| out.write_all(&reduction.document.text))?;
        let reduced = &reduction.document.input;
        let (id, columns) = (&reduction.id, Column::list_from_panel(panel));
        let row = check_reduced(id, &columns, reduced);
        if row.agreement != Agreement::Disagreement {
            return Err(ReduceError::NotReproducible { id: id.clone() }.into());
        }
        let lean_column = Column::from_lean_kernel(panel, self.lean_timeout);
        let diagnosis = diagnose_input(panel, &lean_column, reduced);
        let (original_size, size) = (measure_input(input, Some(id)), measure_input(reduced, None));
        Ok(BugReport { reduction, original_size, size, row, diagnosis })
    }

    fn require_columns(&self) -> Result<(), ReduceCommandError> {
        self.panel.columns.iter().try_for_each(|column| match &column.backend {
            Backend::Unavailable(cause) => {
                Err(ReduceCommandError::UnavailableColumn(cause.clone()))
            }
            _ => Ok(()),
        })
    }

    fn reduce_input(&self, input: &Input) -> Result<Reduction, ReduceCommandError> {
        let reducer = Reducer::new(self.panel, self.limits);
        Ok(match input {
            Input::Battery(battery) if self.names.is_empty() => {
                reducer.reduce_entries(&battery.store, &battery.entries)?
            }
            Input::Battery(battery) => {
                let indices = self.names.iter().map(|id| battery.select_entry(Some(id)));
                let indices = indices.collect::<Result<Vec<_>, _>>()?;
                reducer.reduce_entries(
                    &battery.store,
                    indices.iter().map(|&index| &battery.entries[index]),
                )?
            }
            Input::Export(export) => {
                let names = Vec::from_iter(self.names.iter().map(String::as_str));
                let indices = select_closure(export, &names)?;
                reducer.reduce_export(export, &indices)?
            }
        })
    }
}
