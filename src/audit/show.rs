//! `show`: selecting certificates or declarations, and formatting them.

use indexmap::IndexSet;

use super::export_text::{ExportTextError, format_export};
use crate::format::json::{self, SelectionError};
use crate::format::lean_printer::{LeanPrinter, PrintMode};
use crate::format::name_query::UnknownName;
use crate::format::ndjson::find_constants;
use crate::format::notation::{self, into_text};
use crate::format::{Battery, Export, Input};
use crate::runner::input::LoadedInput;
use crate::syntax::dependencies::compute_closure;
use crate::syntax::{Certificate, Environment, Kind, Level, Store, Term};

/// The maximum length of one declaration in Lean's syntax, which has no abbreviations.
const MAX_DECLARATION_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShowFormat {
    /// As `Notation`, but declarations of an export are in Lean's syntax.
    Lean(PrintMode),
    Notation,
    /// As `Notation`, but declarations of an export become one certificate.
    NotationCertificate,
    /// Declarations of an export become one certificate.
    Json,
    /// One export.
    Ndjson,
}

#[derive(Debug, thiserror::Error)]
pub enum ShowError {
    #[error(transparent)]
    UnknownId(#[from] SelectionError),
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    #[error("the export has no declarations, so there is nothing to show")]
    EmptyExport,
    #[error(transparent)]
    TooLarge(#[from] json::SizeLimitError),
    #[error(transparent)]
    Export(#[from] ExportTextError),
}

/// The text of each item of `loaded` that is in `names`, or of all if `names` is empty.
pub fn format_selection(
    loaded: &LoadedInput,
    names: &[String],
    format: ShowFormat,
) -> Result<Vec<String>, ShowError> {
    let names = Vec::from_iter(names.iter().map(String::as_str).collect::<IndexSet<_>>());
    match (&loaded.input, format) {
        (input, ShowFormat::Ndjson) => Ok(vec![format_export(input, &names)?]),
        (Input::Battery(battery), ShowFormat::Json) => {
            Ok(vec![format_json_entries(battery, &names)?])
        }
        (Input::Battery(battery), _) => format_entries(battery, &names, &loaded.name),
        (Input::Export(export), ShowFormat::Lean(mode)) => format_constants(export, &names, mode),
        (Input::Export(export), ShowFormat::Notation) => format_declarations(export, &names),
        (Input::Export(export), _) => {
            let (store, certificate) = extract_certificate(export, &names)?;
            Ok(vec![match format {
                ShowFormat::Json => {
                    json::format_certificate(&store, &certificate, &Default::default())? + "\n"
                }
                _ => into_text(notation::format_certificate(&store, &certificate)),
            }])
        }
    }
}

/// Text that cannot be parsed again already says so, and is printed too.
fn format_json_entries(battery: &Battery, ids: &[&str]) -> Result<String, SelectionError> {
    let texts = battery.format_entries();
    let find_text = |id: &&str| battery.select_entry(Some(id)).map(|index| &texts[index]);
    let selected: Vec<_> = match ids {
        [] => texts.iter().collect(),
        _ => ids.iter().map(find_text).collect::<Result<_, _>>()?,
    };
    Ok(if let [text] = selected[..] { format!("{text}\n") } else { json::format_battery(selected) })
}

/// A name that is not an id may be that of a declaration inside a certificate.
fn format_entries(battery: &Battery, names: &[&str], file: &str) -> Result<Vec<String>, ShowError> {
    let Battery { store, entries, .. } = battery;
    let format_entry = |entry| into_text(notation::format_entry(store, entry));
    let format_named = |name: &&str| match battery.select_entry(Some(name)) {
        Ok(index) => Ok(format_entry(&entries[index])),
        Err(error) => format_inner_declaration(battery, name).ok_or(error.into()),
    };
    match (names, &entries[..]) {
        ([], [entry]) if entry.id == file && entry.expected.is_none() && entry.rule.is_none() => {
            Ok(vec![into_text(notation::format_certificate(store, &entry.certificate))])
        }
        ([], _) => Ok(entries.iter().map(format_entry).collect()),
        _ => names.iter().map(format_named).collect(),
    }
}

/// The declaration of `name` in the first certificate of `battery` that has one.
fn format_inner_declaration(battery: &Battery, name: &str) -> Option<String> {
    battery.entries.iter().find_map(|entry| {
        let environment = &entry.certificate.environment;
        let position = *find_constants(&battery.store, environment, name).ok()?.first()?;
        let constants = environment.declaration(environment.owner(position));
        Some(into_text(notation::format_declaration(&battery.store, constants)))
    })
}

/// The positions of the constants with `names`, or of all if `names` is empty.
fn select_constants(export: &Export, names: &[&str]) -> Result<Vec<usize>, UnknownName> {
    if names.is_empty() {
        return Ok((0..export.environment.constants().len()).collect());
    }
    let matches = names.iter().map(|name| find_constants(&export.store, &export.environment, name));
    Ok(matches.collect::<Result<Vec<_>, _>>()?.concat())
}

fn format_constants(
    export: &Export,
    names: &[&str],
    mode: PrintMode,
) -> Result<Vec<String>, ShowError> {
    let mut printer = LeanPrinter::new(export, mode, MAX_DECLARATION_BYTES);
    let positions = select_constants(export, names)?.into_iter();
    let constants = positions.map(|position| &export.environment.constants()[position]);
    // A constructor is printed with its type.
    let constants = constants
        .filter(|constant| !names.is_empty() || !matches!(constant.kind, Kind::Constructor(_)));
    let format_constant = |constant| match printer.print_declaration(constant) {
        text if text.ends_with('…') => {
            text + "\n-- Truncated; --format notation prints all of it.\n"
        }
        text => text + "\n",
    };
    Ok(constants.map(format_constant).collect())
}

fn format_declarations(export: &Export, names: &[&str]) -> Result<Vec<String>, ShowError> {
    let Export { store, environment, .. } = export;
    let positions = select_constants(export, names)?;
    let mut indices: Vec<_> =
        positions.iter().map(|&position| environment.owner(position)).collect();
    indices.dedup();
    let declarations = indices.into_iter().map(|index| environment.declaration(index));
    Ok(declarations
        .map(|constants| into_text(notation::format_declaration(store, constants)))
        .collect())
}

/// A certificate with the declarations of `names` and their dependencies. It claims that the last
/// of `names` has its declared type.
fn extract_certificate(export: &Export, names: &[&str]) -> Result<(Store, Certificate), ShowError> {
    let (source, mut store) = (&export.environment, export.store.clone());
    let positions = select_constants(export, names)?;
    let roots: Vec<_> = positions.iter().map(|&position| source.owner(position)).collect();
    let mut environment = Environment::new(source.theory());
    for index in compute_closure(&store, source, &roots) {
        environment.declare(source.declaration(index).iter().cloned());
    }
    let constant = &source.constants()[*positions.last().ok_or(ShowError::EmptyExport)?];
    let levels: Vec<_> =
        constant.level_params.iter().map(|&name| store.add_level(Level::Var(name))).collect();
    let term = Term::Const(constant.name, store.add_levels(&levels));
    let certificate = Certificate { environment, term: store.add(term), claimed_type: constant.ty };
    Ok((store, certificate))
}
