//! Running the columns on the declarations of modules.
//!
//! In the first pass no theorem unfolds, so no imported proof is decoded, and a verdict does not
//! depend on which other modules are in the batch. A declaration that a column does not accept is
//! checked again in a new store, with the proofs of all its dependencies. That verdict is final.

use std::collections::BTreeSet;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::results::{Failure, Failures, Links, ModuleResult};
use super::statements::DecodedDeclarations;
use super::timings::Timings;
use crate::format::ndjson::write_export;
use crate::format::olean::{Closure, Library, Loader, SymbolId};
use crate::format::{Export, InputError, ParseError};
use crate::kernel::{Outcome, Verdict};
use crate::process::cleanup::TempFile;
use crate::runner::execute::{self, ColumnResult};
use crate::runner::panel::{CheckerSpec, Panel};
use crate::runner::trace::build_declaration_row;
use crate::runner::workload::Selection;
use crate::syntax::{Constant, Kind};

#[derive(Clone)]
pub struct Checker<'a> {
    pub panel: &'a Panel,
    pub library: &'a Library,
    /// For each column of the panel, its verdict on every declaration, unless it checks them. That
    /// of a derived column is replaced later.
    pub fixed_verdicts: Vec<Option<Verdict>>,
    /// `panel` with the threads and the progress observer for one batch.
    batch_panel: Panel,
}

/// The declarations that `--only` names.
pub struct SelectedDeclarations {
    pub roots: Vec<SymbolId>,
    pub statements: Vec<String>,
}

impl<'a> Checker<'a> {
    pub fn new(panel: &'a Panel, library: &'a Library) -> Self {
        let theory = library.graph.theory;
        let find_verdict = |column: &CheckerSpec| match column {
            _ if panel.is_derived(column) => Some(Verdict::Accept),
            _ => column
                .exclude_modules(theory)
                .or_else(|| execute::find_fixed_verdict(panel, column, theory)),
        };
        let fixed_verdicts = panel.columns.iter().map(find_verdict).collect();
        Checker { panel, library, fixed_verdicts, batch_panel: panel.clone() }
    }

    /// A checker for one of several workers, which has `jobs` threads.
    pub fn with_jobs(&self, jobs: usize) -> Self {
        Checker { batch_panel: Panel { jobs, progress: &(), ..self.panel.clone() }, ..self.clone() }
    }

    /// The indices of the columns that check declarations.
    pub fn list_checking_indices(&self) -> impl Iterator<Item = usize> {
        (0..self.panel.columns.len()).filter(|&index| self.fixed_verdicts[index].is_none())
    }

    pub fn iter_checking_columns(&self) -> impl Iterator<Item = &CheckerSpec> {
        self.list_checking_indices().map(|index| &self.panel.columns[index])
    }

    fn select_module<'b>(&self, order: &'b [SymbolId], module: usize) -> &'b [SymbolId] {
        let symbols = self.library.get_symbols(module);
        let find_start = |bound| order.partition_point(|&declaration| declaration < bound);
        &order[find_start(symbols.start)..find_start(symbols.end)]
    }

    /// Checks `modules`, which are in increasing order and follow all that `loader` has decoded.
    pub fn check_batch(
        &self,
        loader: &mut Loader,
        modules: &[usize],
        timings: &mut Timings,
    ) -> Result<Vec<(usize, ModuleResult)>, InputError> {
        let (start, library) = (Instant::now(), self.library);
        let symbols = modules.iter().flat_map(|&module| library.get_symbols(module));
        loader.request_symbols(symbols.clone());
        modules.iter().for_each(|&module| loader.request_module(module));
        let is_checked = |module| modules.binary_search(&module).is_ok();
        let findings = loader.load_requests(is_checked)?;
        let roots = Vec::from_iter(BTreeSet::from_iter(loader.find_declarations(symbols)?));
        let order = loader.sort_closure(&roots);
        let checked: Vec<_> =
            order.iter().copied().filter(|id| roots.binary_search(id).is_ok()).collect();
        timings.read += start.elapsed();
        let unaccepted = self.run_first_pass(loader, &order, &roots, &checked, timings)?;
        let (start, mut results) = (Instant::now(), Vec::new());
        for &module in modules {
            let declarations = self.select_module(&checked, module);
            let encoded_links = Links::encode(library, loader, declarations, &findings[&module]);
            results.push((
                module,
                ModuleResult { encoded_links, failures: Vec::new(), is_cached: false },
            ));
        }
        loader.omit_proofs(&checked);
        timings.read += start.elapsed();
        for (module, result) in &mut results {
            let unaccepted: Vec<_> =
                unaccepted.iter().map(|ids| self.select_module(ids, *module)).collect();
            let module_order = self.select_module(&checked, *module);
            result.failures = self.run_second_pass(module_order, &unaccepted, timings)?;
        }
        Ok(results)
    }

    /// For each checking column, those of `checked` that it does not accept.
    fn run_first_pass(
        &self,
        loader: &mut Loader,
        order: &[SymbolId],
        roots: &[SymbolId],
        checked: &[SymbolId],
        timings: &mut Timings,
    ) -> Result<Vec<Vec<SymbolId>>, InputError> {
        let (mut unaccepted, mut durations) = (Vec::new(), vec![Default::default(); checked.len()]);
        let start = Instant::now();
        let (export, indices) = build_first_pass(loader, order, roots);
        timings.read += start.elapsed();
        for column in self.list_checking_indices() {
            let result = self.run_column(column, &export, &indices, timings)?;
            result.add_durations(&mut durations);
            let verdicts = checked.iter().zip(&result.verdicts);
            let failures = verdicts.filter(|(_, verdict)| verdict.outcome() != Outcome::Accept);
            unaccepted.push(failures.map(|(&declaration, _)| declaration).collect());
        }
        timings.add_declarations(durations.into_iter().zip(checked.iter().copied()));
        Ok(unaccepted)
    }

    /// The failures of each checking column in one module, whose declarations are `module_order`.
    fn run_second_pass(
        &self,
        module_order: &[SymbolId],
        unaccepted: &[&[SymbolId]],
        timings: &mut Timings,
    ) -> Result<Vec<Failures>, InputError> {
        if unaccepted.iter().all(|declarations| declarations.is_empty()) {
            return Ok(vec![Failures::new(); unaccepted.len()]);
        }
        let start = Instant::now();
        let roots = Vec::from_iter(BTreeSet::from_iter(unaccepted.concat()));
        let Closure { mut loader, mut order, .. } = self.library.load_closure(&roots)?;
        // A cycle must be broken at the same declaration as in the first pass, which accepted the rest.
        let ranks: FxHashMap<_, _> = module_order.iter().zip(0..).collect();
        order.sort_by_key(|declaration| ranks.get(declaration));
        let export = loader.build_export(&order);
        let indices: FxHashMap<_, _> = order.iter().zip(0..).collect();
        timings.read += start.elapsed();
        let decoded = DecodedDeclarations { library: self.library, export: &export, order: &order };
        let check_column = |(column, declarations): (usize, &&[SymbolId])| {
            let indices: Vec<_> = declarations.iter().map(|id| indices[id]).collect();
            let verdicts = self.run_column(column, &export, &indices, timings)?.verdicts;
            let failures = indices.iter().zip(&verdicts).filter_map(|(&index, verdict)| {
                self.describe_failure(column, decoded, index, verdict)
            });
            Ok(failures.collect())
        };
        self.list_checking_indices().zip(unaccepted).map(check_column).collect()
    }

    /// Checks the declarations that `queries` name and their dependencies, with all proofs. Returns
    /// a result for each module that was decoded.
    pub fn check_selection(
        &self,
        queries: &[String],
        timings: &mut Timings,
    ) -> Result<(Vec<Option<ModuleResult>>, SelectedDeclarations), InputError> {
        let (start, library) = (Instant::now(), self.library);
        let Closure { mut loader, symbols, roots, order, findings } =
            library.load_selection(queries)?;
        let export = loader.build_export(&order);
        let decoded = DecodedDeclarations { library, export: &export, order: &order };
        let mut results: Vec<_> = library.modules().iter().map(|_| None).collect();
        for (&module, findings) in &findings {
            let declarations = self.select_module(&order, module);
            let encoded_links = Links::encode(library, &loader, declarations, findings);
            let failures = vec![Failures::new(); self.list_checking_indices().count()];
            results[module] = Some(ModuleResult { encoded_links, failures, is_cached: false });
        }
        timings.read += start.elapsed();
        let (indices, mut durations) =
            (Vec::from_iter(0..order.len()), vec![Default::default(); order.len()]);
        for (number, column) in self.list_checking_indices().enumerate() {
            self.panel.progress.start_column(&self.panel.columns[column].name, order.len());
            let result = self.run_column(column, &export, &indices, timings)?;
            result.add_durations(&mut durations);
            for ((index, declaration), verdict) in
                order.iter().copied().enumerate().zip(&result.verdicts)
            {
                if let Some(module) = &mut results[library.find_module(declaration)] {
                    module.failures[number]
                        .extend(self.describe_failure(column, decoded, index, verdict));
                }
            }
        }
        self.panel.progress.finish_columns();
        let statements = decoded.print_statements(self.panel, &loader, &symbols)?;
        timings.add_declarations(durations.into_iter().zip(order));
        Ok((results, SelectedDeclarations { roots, statements }))
    }

    fn run_column(
        &self,
        column: usize,
        export: &Export,
        indices: &[usize],
        timings: &mut Timings,
    ) -> Result<ColumnResult, InputError> {
        let (start, spec) = (Instant::now(), &self.panel.columns[column]);
        if indices.is_empty() {
            return Ok(ColumnResult::default());
        }
        let file = spec.as_child().map(|_| self.write_temporary_export(export)).transpose();
        let file = file.map_err(|error| error.in_file("a temporary file"))?;
        let selection = Selection { export, file: file.as_ref().map(TempFile::path), indices };
        let result = execute::run_column(&self.batch_panel, spec, selection);
        timings.columns[column] += start.elapsed();
        Ok(result)
    }

    fn write_temporary_export(&self, export: &Export) -> Result<TempFile, ParseError> {
        let (file, modules) = (TempFile::new(".ndjson")?, self.library.modules());
        let lean_version = modules.last().map_or("", |module| &module.outline.lean_version);
        write_export(&export.store, &export.environment, lean_version, file.file())
            .map_err(ParseError::new)?;
        Ok(file)
    }

    /// The entry of [`Failures`] for `verdict` on the declaration at `index` in `decoded`.
    fn describe_failure(
        &self,
        column: usize,
        decoded @ DecodedDeclarations { library, export, order }: DecodedDeclarations,
        index: usize,
        verdict: &Verdict,
    ) -> Option<(u32, (Failure, String))> {
        if verdict.outcome() == Outcome::Accept {
            return None;
        }
        let columns = &self.panel.columns[column..=column];
        let mut row = build_declaration_row(columns, export, index, &[verdict], self.panel.limits);
        let failure = Failure::new(verdict, row.verdicts.pop()?.error.unwrap_or_default().into())?;
        let text = decoded.print_excerpt(index);
        Some((library.locate_symbol(order[index]).1, (failure, text)))
    }
}

/// Declares `order` with each theorem as an axiom. Before each theorem of `roots`, which are sorted,
/// comes a copy with the proof under another name. Also returns the index of what is to be checked
/// for each root.
fn build_first_pass(
    loader: &mut Loader,
    order: &[SymbolId],
    roots: &[SymbolId],
) -> (Export, Vec<usize>) {
    let (mut environment, mut indices) = (loader.create_environment(), Vec::new());
    for &declaration in order {
        let is_root = roots.binary_search(&declaration).is_ok();
        if is_root {
            indices.push(environment.len());
        }
        let mut constants = loader.get_constants(declaration).to_vec();
        if let [theorem @ Constant { kind: Kind::Theorem(_), .. }] = &mut constants[..] {
            if is_root {
                let name = loader.add_copy_name(declaration);
                environment.declare([Constant { name, ..theorem.clone() }]);
            }
            theorem.kind = Kind::Axiom;
        }
        environment.declare(constants);
    }
    (loader.share_store(environment), indices)
}
