//! Finding the first declaration or certificate on which columns disagree.

use std::cell::Cell;

use super::column::Column;
use super::effort::Effort;
use super::error::ReduceError;
use crate::format::{Entry, Export};
use crate::kernel::{Outcome, Verdict};
use crate::report::model::Agreement;
use crate::runner::Selection;
use crate::runner::bisect::{find_first_failure, locate_failures};
use crate::syntax::Store;

pub struct Location {
    /// The index of the declaration in its export.
    pub index: usize,
    /// One for each column.
    pub outcomes: Vec<Outcome>,
    /// The earlier declarations that each column with a verdict on it accepts.
    pub accepted_indices: Vec<usize>,
}

/// Whether a column with this outcome takes part in a disagreement.
pub fn is_decided(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::Accept | Outcome::Reject | Outcome::Crashed)
}

fn is_disagreement(outcomes: &[Outcome]) -> bool {
    Agreement::from_iter(outcomes.iter().copied()) == Agreement::Disagreement
}

/// The first of the declarations `indices` on which `columns` disagree. An external kernel's later
/// failures are located only if its first is no disagreement.
pub fn locate_declaration(
    columns: &[Column],
    export: &Export,
    indices: &[usize],
    effort: &mut Effort,
) -> Result<Location, ReduceError> {
    let run_count = Cell::new(0);
    let check = |column: &Column, indices: &[usize]| {
        run_count.update(|count| count + 1);
        column.check_selection(export, indices)
    };
    let mut unfinished = Vec::new();
    let list_verdicts = |(position, column): (usize, &Column)| {
        if !column.get_spec().is_external() {
            run_count.update(|count| count + usize::from(column.is_child()));
            return column.list_verdicts(export, indices);
        }
        let mut verdicts = vec![Verdict::Accept; indices.len()];
        let verdict = check(column, indices);
        if verdict.outcome() != Outcome::Accept && !indices.is_empty() {
            let (row, failure) =
                find_first_failure(indices, 0, verdict.clone(), |prefix| check(column, prefix));
            verdicts[row..].fill(Verdict::GaveUp("it was not checked".into()));
            verdicts[row] = failure;
            unfinished.push((position, verdict));
        }
        verdicts
    };
    let mut matrix = Vec::from_iter(columns.iter().enumerate().map(list_verdicts));
    let location = find_disagreement(&matrix, indices).or_else(|| {
        for (position, verdict) in unfinished {
            let selection = Selection { export, file: None, indices };
            matrix[position] =
                locate_failures(selection, verdict, |indices| check(&columns[position], indices));
        }
        find_disagreement(&matrix, indices)
    });
    effort.run_count += run_count.get();
    let list_cells = matrix
        .iter()
        .zip(columns)
        .flat_map(|(verdicts, column)| verdicts.iter().map(move |v| (column, v)));
    location.ok_or_else(|| explain_agreement(list_cells))
}

fn find_disagreement(matrix: &[Vec<Verdict>], indices: &[usize]) -> Option<Location> {
    let list_outcomes =
        |row: usize| Vec::from_iter(matrix.iter().map(|column| column[row].outcome()));
    let row = (0..indices.len()).find(|&row| is_disagreement(&list_outcomes(row)))?;
    let outcomes = list_outcomes(row);
    let is_accepted = |&earlier: &usize| {
        let mut cells = list_outcomes(earlier).into_iter().zip(&outcomes);
        cells.all(|(outcome, &later)| outcome == Outcome::Accept || !is_decided(later))
    };
    let accepted_indices = (0..row).filter(is_accepted).map(|row| indices[row]).collect();
    Some(Location { index: indices[row], outcomes, accepted_indices })
}

/// The first of `entries` on which `columns` disagree, and their outcomes.
pub fn locate_entry<'a>(
    columns: &[Column],
    store: &Store,
    entries: impl IntoIterator<Item = &'a Entry>,
    effort: &mut Effort,
) -> Result<(&'a Entry, Vec<Outcome>), ReduceError> {
    let mut cells = Vec::new();
    for entry in entries {
        let verdicts =
            Vec::from_iter(columns.iter().map(|column| column.check_entry(store, entry, false)));
        effort.run_count += columns.iter().filter(|column| column.is_child()).count();
        let outcomes = Vec::from_iter(verdicts.iter().map(Verdict::outcome));
        if is_disagreement(&outcomes) {
            return Ok((entry, outcomes));
        }
        cells.extend(columns.iter().zip(verdicts));
    }
    Err(explain_agreement(cells.iter().map(|(column, verdict)| (*column, verdict))))
}

/// The error for verdicts without a disagreement. A missing verdict may hide one.
fn explain_agreement<'a>(
    cells: impl IntoIterator<Item = (&'a Column, &'a Verdict)>,
) -> ReduceError {
    let describe_gap = |(column, verdict): (&Column, &Verdict)| {
        let cause = match verdict {
            Verdict::GaveUp(cause) => cause,
            Verdict::Unsupported(cause) if column.get_spec().is_external() => cause,
            _ => return None,
        };
        Some(ReduceError::Inconclusive {
            column: column.get_spec().name.to_string(),
            cause: cause.to_string(),
        })
    };
    cells.into_iter().find_map(describe_gap).unwrap_or(ReduceError::NoDisagreement)
}
