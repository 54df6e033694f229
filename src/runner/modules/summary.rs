//! Building the rows, the packages and the axioms of a report from the results of modules.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::axioms::classify_axioms;
use super::check::{Checker, SelectedDeclarations};
use super::job::{ModuleJob, RowFilter};
use super::propagate::AxiomSets;
use super::results::{Links, ModuleResult};
use super::timings::Timings;
use super::verdicts::{Subject, VerdictBuilder};
use crate::format::InputError;
use crate::format::module::{ModuleSummary, TOOLCHAIN_PACKAGE};
use crate::format::olean::{Description, Library, SymbolId};
use crate::policy::axiom_sets::{EMPTY_SET, InverseIndex, SetId};
use crate::policy::baseline::SorryUse;
use crate::report::model::{
    Agreement, AxiomUse, DependantSegment, ExportDependants, PackageSummary, Row, Source,
};

/// The parts of a report that come from modules.
#[derive(Default)]
pub struct ModuleReport {
    pub rows: Vec<Row>,
    pub modules: Vec<ModuleSummary>,
    pub packages: IndexMap<Option<Arc<str>>, PackageSummary>,
    /// The reasons for a rejection that belong to no declaration.
    pub violations: Vec<String>,
    /// The axioms that a row depends on or, with `--only`, that a named declaration does.
    pub axioms: Vec<(AxiomUse, DependantSegment)>,
    /// Empty without a baseline.
    pub sorry_uses: Vec<SorryUse>,
    /// Of the declarations that `--only` names.
    pub statements: Vec<String>,
    pub phases: Vec<(String, Duration)>,
    /// By id, slowest first.
    pub slowest_declarations: Vec<(String, Duration)>,
}

pub struct Summarizer<'a> {
    checker: &'a Checker<'a>,
    job: ModuleJob<'a>,
    selection: Option<SelectedDeclarations>,
    slowest: &'a [(Duration, SymbolId)],
    /// The first symbol of each module, by its label.
    offsets: FxHashMap<&'a str, SymbolId>,
    verdicts: VerdictBuilder<'a>,
    unaffected_row: Row,
    axiom_sets: AxiomSets,
    /// Each with its singleton.
    axioms: IndexMap<SymbolId, (AxiomUse, SetId)>,
    /// The index of each row whose axioms are listed, with those axioms.
    dependants: Vec<(usize, SetId)>,
    report: ModuleReport,
}

/// The module whose declarations are being added.
struct ModuleContext<'a> {
    library: &'a Library,
    index: usize,
    source: Source,
    /// Whether each declaration has a row, and not only one that fails.
    has_all_rows: bool,
    /// Whether an axiom counts as used even if nothing mentions it, as in a Lake project's root package.
    uses_own_axioms: bool,
    /// By position, and empty until one is needed.
    descriptions: Vec<Description>,
}

impl ModuleContext<'_> {
    fn get_description(&mut self, position: u32) -> Result<&Description, InputError> {
        if self.descriptions.is_empty() {
            self.descriptions = self.library.describe_constants(self.index)?;
        }
        Ok(&self.descriptions[position as usize])
    }
}

impl<'a> Summarizer<'a> {
    pub fn new(
        checker: &'a Checker<'a>,
        job: ModuleJob<'a>,
        selection: Option<SelectedDeclarations>,
        timings: &'a Timings,
    ) -> Self {
        let (library, verdicts) = (checker.library, VerdictBuilder::new(checker));
        let modules = library.modules().iter().enumerate();
        let offsets =
            modules.map(|(index, module)| (&*module.label, library.get_symbols(index).start));
        Summarizer {
            checker,
            job,
            selection,
            slowest: &timings.slowest,
            offsets: offsets.collect(),
            unaffected_row: verdicts.build_unaffected_row(),
            verdicts,
            axiom_sets: AxiomSets::new(library.count_symbols()),
            axioms: IndexMap::new(),
            dependants: Vec::new(),
            report: ModuleReport::default(),
        }
    }

    /// Call this on each module in order. One that was not checked has no `result`.
    pub fn add_module(
        &mut self,
        index: usize,
        result: Option<ModuleResult>,
    ) -> Result<(), InputError> {
        let library = self.checker.library;
        let origin = self.job.locator.describe_module(&library.modules()[index].files);
        let links = result.as_ref().map_or_default(|result| Links::decode(&result.encoded_links));
        let declaration_count = match &result {
            Some(_) if self.selection.is_none() => links.count_declarations(),
            _ if self.job.describes_modules => library.count_declarations(index)?,
            _ => 0,
        };
        let summary = ModuleSummary {
            package: origin.package.clone(),
            cached: result.as_ref().is_some_and(|result| result.is_cached),
            ..library.summarize_module(index, declaration_count)
        };
        let file = origin.source_file.map(|path| path.to_string_lossy().into());
        let source = Source { module: (&*summary.name).into(), file, line: None };
        self.report.modules.push(summary);
        let Some(result) = result else { return Ok(()) };
        let is_root = self.job.row_filter == RowFilter::Package(origin.package.as_deref());
        let has_all_rows =
            is_root || self.job.row_filter == RowFilter::All || self.selection.is_some();
        // Lake's library has axioms of its own, which matter only to the declarations that use them.
        let is_exempt = !has_all_rows
            && origin.package.as_deref() == Some(TOOLCHAIN_PACKAGE)
            && !library.graph.roots.contains(&index);
        let uses_own_axioms = is_root && origin.package.is_some();
        let mut context = ModuleContext {
            library,
            index,
            source,
            has_all_rows,
            uses_own_axioms,
            descriptions: Vec::new(),
        };
        let name = origin.package.map(Arc::from);
        let mut package = std::mem::take(self.report.packages.entry(name.clone()).or_default());
        self.add_axioms(index, &links)?;
        let (start, edges) = (library.get_symbols(index).start, links.resolve_edges(&self.offsets));
        for (position, dependencies) in links.iter_declarations(&edges) {
            let (declaration, failures) = (start + position, &result.failures[..]);
            let subject = Subject { declaration, position, dependencies, failures, is_exempt };
            package.outcome.add_agreement(self.add_declaration(&mut context, subject)?);
        }
        for &(duration, declaration) in self.slowest {
            if library.get_symbols(index).contains(&declaration) {
                let name = context.get_description(declaration - start)?.name.clone();
                self.report
                    .slowest_declarations
                    .push((library.format_label(declaration, name), duration));
            }
        }
        package.module_count += 1;
        package.cached_module_count += usize::from(result.is_cached);
        package.skipped_count += links.skipped.len();
        package.skipped.extend(links.skipped.into_iter().filter(|_| is_root));
        self.report.packages.insert(name.clone(), PackageSummary { name, is_root, ..package });
        self.report.violations.extend(links.violations);
        Ok(())
    }

    fn add_axioms(&mut self, module: usize, links: &Links) -> Result<(), InputError> {
        let Checker { library, panel, .. } = *self.checker;
        let positions = links.axioms.iter().filter(|_| self.job.shard.is_none());
        let ids: Vec<_> =
            positions.map(|position| library.get_symbols(module).start + position).collect();
        for (&id, axiom) in ids.iter().zip(classify_axioms(library, panel, &ids)?) {
            self.verdicts.forbidden_axioms.extend(axiom.error.map(|error| (id, error)));
            self.axioms.insert(id, (axiom.description, self.axiom_sets.table.add_singleton()));
        }
        Ok(())
    }

    fn add_declaration(
        &mut self,
        context: &mut ModuleContext,
        subject: Subject,
    ) -> Result<Agreement, InputError> {
        let Subject { declaration, position, dependencies, .. } = subject;
        let singleton = self.axioms.get(&declaration).map(|&(_, singleton)| singleton);
        let inherited_axioms =
            self.axiom_sets.add_declaration(declaration, dependencies, singleton);
        let affected_row = match self.verdicts.find_effects(subject)? {
            Some(effects) => {
                let name = &context.get_description(position)?.name;
                Some(self.verdicts.build_affected_row(subject, name, &effects))
            }
            None => None,
        };
        let agreement = affected_row.as_ref().unwrap_or(&self.unaffected_row).agreement;
        if !context.has_all_rows && agreement == Agreement::UnanimousAccept {
            return Ok(agreement);
        }
        let listed_axioms = match &self.selection {
            Some(selection) if selection.roots.contains(&declaration) => {
                self.axiom_sets.get_set(declaration)
            }
            Some(_) => EMPTY_SET,
            None if context.uses_own_axioms => self.axiom_sets.get_set(declaration),
            None => inherited_axioms,
        };
        if listed_axioms != EMPTY_SET {
            self.dependants.push((self.report.rows.len(), listed_axioms));
        }
        let Description { name, line, .. } = context.get_description(position)?.clone();
        self.report.rows.push(Row {
            id: context.library.format_label(declaration, name),
            source: Some(Source { line, ..context.source.clone() }),
            ..affected_row.unwrap_or_else(|| self.unaffected_row.clone())
        });
        Ok(agreement)
    }

    pub fn finish(self) -> ModuleReport {
        let Summarizer { mut report, dependants, axiom_sets, .. } = self;
        let dependants = Arc::new(ExportDependants {
            names: dependants.iter().map(|&(row, _)| report.rows[row].id.clone()).collect(),
            index: InverseIndex::new(&axiom_sets.table, dependants.iter().map(|&(_, set)| set)),
        });
        for (axiom, singleton) in self.axioms.into_values() {
            if dependants.index.count_dependants(singleton) > 0 {
                report
                    .axioms
                    .push((axiom, DependantSegment::Export(dependants.clone(), singleton)));
            }
        }
        report.statements = self.selection.map_or_default(|selection| selection.statements);
        report.sorry_uses = self.verdicts.into_sorry_uses();
        report.slowest_declarations.sort_by_key(|&(_, duration)| std::cmp::Reverse(duration));
        report
    }
}
