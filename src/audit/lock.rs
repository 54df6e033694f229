//! `lock`, and the comparison of the inputs of `check-proof` with a lock.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::statement_input::{StatementReader, StatementSource, select_names};
use crate::format::exact_name::format_exact_name;
use crate::format::module::ModuleLocator;
use crate::format::ndjson::find_constants;
use crate::format::olean::{Library, Proofs};
use crate::format::{Export, InputError, ParseError};
use crate::policy::statements::{Comparator, Lock, Meanings, Mismatch};
use crate::report::model::{Source, StatementOutcome, StatementVerdict};
use crate::runner::ReportBuilder;
use crate::runner::input::LoadError;
use crate::runner::modules::{ModuleJob, open_library};

/// Locks every constant of `source` that one of `queries` names, in full or without its private
/// prefix. It checks no types.
pub fn create_lock(
    reader: StatementReader,
    source: StatementSource,
    queries: &[String],
) -> Result<Lock, LoadError> {
    let select_symbols = |library: &Library| {
        let symbols = queries.iter().map(|query| library.find_symbols(query));
        Ok(symbols.collect::<Result<Vec<_>, _>>()?.concat())
    };
    let export = reader.read_source(source, &select_symbols, Proofs::Omitted)?.export;
    Ok(lock_queries(&export, queries).map_err(|error| error.in_file(source.format_name()))?)
}

fn lock_queries(export: &Export, queries: &[String]) -> Result<Lock, ParseError> {
    let (Export { store, environment, .. }, mut names) = (export, BTreeSet::new());
    for query in queries {
        for position in find_constants(store, environment, query).map_err(ParseError::new)? {
            names.insert(format_exact_name(store, environment.constants()[position].name));
        }
    }
    Lock::new(&Meanings::new(export, &[]), &names).map_err(ParseError::new)
}

/// Adds a verdict for each statement of `lock` whose name the modules of `job` declare.
pub(super) fn compare_modules(
    lock: &Lock,
    (input_name, job): (&str, ModuleJob),
    report: &mut ReportBuilder,
) -> Result<(), InputError> {
    let library = Arc::new(open_library(report.panel, job, job.cache)?);
    let symbols = select_names(&library, lock.statements.iter().map(|statement| &statement.name));
    let export = library.extract_symbols(&symbols, Proofs::Omitted)?.export;
    let first_verdict = report.statement_verdicts.len();
    compare_export(lock, (input_name, &export), report);
    for verdict in &mut report.statement_verdicts[first_verdict..] {
        if verdict.outcome == StatementOutcome::Mismatch {
            verdict.source = locate_mismatch(&library, job.locator, verdict);
        }
    }
    Ok(())
}

/// The last declaration on the path of the difference that is in the statement's package.
fn locate_mismatch(
    library: &Library,
    locator: &dyn ModuleLocator,
    verdict: &StatementVerdict,
) -> Option<Source> {
    let locate_name = |name: &String| {
        let (index, description) = library.describe_constant(name)?;
        let files = &library.modules()[index].files;
        let (origin, module) = (locator.describe_module(files), files.name.to_string().into());
        let file = origin.source_file.map(|path| path.to_string_lossy().into());
        Some((origin.package, Source { module, file, line: description.line }))
    };
    let (package, statement) = locate_name(&verdict.name)?;
    let path = verdict.difference.iter().flat_map(|difference| &difference.path);
    let found = path.rev().filter_map(locate_name).find(|(other, _)| *other == package);
    Some(found.map_or(statement, |(_, source)| source))
}

/// Adds a verdict for each statement of `lock` whose name `export` declares.
pub(super) fn compare_export(
    lock: &Lock,
    (input_name, export): (&str, &Export),
    report: &mut ReportBuilder,
) {
    let meanings = Meanings::new(export, &[]);
    let mut comparator = Comparator::new(lock, &meanings);
    for statement in &lock.statements {
        let mut verdict =
            StatementVerdict::new(input_name, &statement.name, StatementOutcome::Unchanged);
        match comparator.compare_statement(statement) {
            Ok(()) => {}
            Err(Mismatch::Missing { .. }) => continue,
            Err(mismatch) => verdict.set_mismatch(mismatch),
        }
        report.statement_verdicts.push(verdict);
    }
}

/// Adds a verdict for each statement of `lock` that has none. `is_complete` says whether
/// all the inputs were read.
pub(super) fn add_missing_statements(lock: &Lock, is_complete: bool, report: &mut ReportBuilder) {
    let found = BTreeSet::from_iter(report.statement_verdicts.iter().map(|v| v.name.clone()));
    for name in lock.statements.iter().map(|statement| &statement.name) {
        if !found.contains(name) {
            let mut verdict = StatementVerdict::new("the inputs", name, StatementOutcome::Missing);
            match is_complete {
                true => verdict.set_mismatch(Mismatch::Missing {
                    name: name.clone(),
                    similar_names: Vec::new(),
                }),
                false => verdict.set_failure(StatementOutcome::NoVerdict, "an input was not read"),
            }
            report.statement_verdicts.push(verdict);
        }
    }
}
