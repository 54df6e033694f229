//! `explain`: the verdicts on one certificate or declaration, with kernel A's derivation.

use std::time::Instant;

use super::{battery, declarations};
use crate::format::ndjson::find_constants;
use crate::format::{Input, InputError, ParseError};
use crate::report::model::Report;
use crate::runner::derivation::TraceOptions;
use crate::runner::input::LoadedInput;
use crate::runner::trace::{DerivationTrace, TraceSubject};
use crate::runner::{Panel, ReportBuilder};
use crate::syntax::dependencies::compute_closure;

pub struct Explanation<'a> {
    pub report: Report,
    /// The derivation of the task that decides the verdict. `None` if kernel A crashes.
    pub trace: Option<DerivationTrace<'a>>,
}

/// Explains the certificate or declaration `name` of `loaded`, or else its only certificate or its
/// whole export, in at most `max_steps` steps.
pub fn explain_input<'a>(
    loaded: &'a LoadedInput,
    name: Option<&str>,
    max_steps: usize,
    panel: &Panel,
    start: Instant,
) -> Result<Explanation<'a>, InputError> {
    let mut report = ReportBuilder::new("explain", panel, start);
    report.require_acceptance();
    let result = check_subject(loaded, name, &mut report);
    let (subject, indices) = result.map_err(|error| error.in_file(&loaded.name))?;
    let detail = TraceOptions { max_steps, includes_equations: true };
    let task = subject.find_deciding_task(indices, panel.limits);
    let trace = task.map(|task| DerivationTrace::new(subject, task, panel.limits, detail));
    Ok(Explanation { report: report.finish(), trace })
}

/// Adds the rows, and returns what they are about with the indices of its declarations.
fn check_subject<'a>(
    loaded: &'a LoadedInput,
    name: Option<&str>,
    report: &mut ReportBuilder,
) -> Result<(TraceSubject<'a>, Vec<usize>), ParseError> {
    match &loaded.input {
        Input::Battery(battery) => {
            let index = battery.select_entry(name).map_err(ParseError::new)?;
            battery::check_entries(battery, index..index + 1, report);
            let certificate = &battery.entries[index].certificate;
            let subject = TraceSubject::from_certificate(
                &battery.store,
                certificate,
                battery.get_source_map(index),
            );
            Ok((subject, (0..certificate.environment.len()).collect()))
        }
        Input::Export(export) => {
            let (store, environment) = (&export.store, &export.environment);
            let indices = match name {
                None => (0..environment.len()).collect(),
                Some(name) => {
                    let positions =
                        find_constants(store, environment, name).map_err(ParseError::new)?;
                    let roots = positions.into_iter().map(|position| environment.owner(position));
                    compute_closure(store, environment, &roots.collect::<Vec<_>>())
                }
            };
            let selection = loaded.select_declarations(export, &indices);
            declarations::check_selection(&loaded.name, selection, report);
            Ok((TraceSubject { store, environment, claim: None, source: None }, indices))
        }
    }
}
