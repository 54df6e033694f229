//! `show --format ndjson`: a certificate, or declarations with their dependencies, as an export.

use crate::format::json::SelectionError;
use crate::format::name_query::UnknownName;
use crate::format::ndjson::{WriteError, find_constants, write_declarations};
use crate::format::{Export, Input};
use crate::runner::{Gap, export_certificate};
use crate::syntax::dependencies::compute_closure;

#[derive(Debug, thiserror::Error)]
pub enum ExportTextError {
    #[error(transparent)]
    UnknownId(#[from] SelectionError),
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    #[error("an export holds one certificate, but {0} ids are given")]
    SeveralIds(usize),
    #[error(transparent)]
    Inexpressible(#[from] Gap),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// The export of the items `names` of `input`, or of all of it if `names` is empty.
pub fn format_export(input: &Input, names: &[&str]) -> Result<String, ExportTextError> {
    match input {
        Input::Export(export) => format_closure(export, names),
        Input::Battery(_) if names.len() > 1 => Err(ExportTextError::SeveralIds(names.len())),
        Input::Battery(battery) => {
            let entry = &battery.entries[battery.select_entry(names.first().copied())?];
            format_closure(&export_certificate(&battery.store, &entry.certificate)?, &[])
        }
    }
}

/// The declarations of `names` and their dependencies, or all if `names` is empty.
pub(super) fn select_closure(export: &Export, names: &[&str]) -> Result<Vec<usize>, UnknownName> {
    let Export { store, environment, .. } = export;
    let mut roots = Vec::from_iter((0..environment.len()).filter(|_| names.is_empty()));
    for name in names {
        let positions = find_constants(store, environment, name)?;
        roots.extend(positions.into_iter().map(|position| environment.owner(position)));
    }
    Ok(compute_closure(store, environment, &roots))
}

fn format_closure(export: &Export, names: &[&str]) -> Result<String, ExportTextError> {
    let (mut text, indices) = (Vec::new(), select_closure(export, names)?);
    write_declarations(&export.store, &export.environment, &indices, &mut text)?;
    Ok(String::from_utf8_lossy_owned(text))
}
