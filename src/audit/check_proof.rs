//! `check-proof`: every input must be accepted.

use std::path::Path;

use super::axioms::{self, Enforcement};
use super::gate::{Gate, GateError};
use super::{battery, declarations, lock, modules};
use crate::format::lean_printer::{LeanPrinter, PrintMode};
use crate::format::ndjson::find_constants;
use crate::format::notation::Printer;
use crate::format::{Battery, Entry, Export, Input, ParseError};
use crate::policy::statements::Lock;
use crate::report::escape::escape_line;
use crate::report::model::{InputDigest, Shard, Status};
use crate::runner::cache::ResultCache;
use crate::runner::input::{InputSource, LoadError, LoadedInput, ModuleSource};
use crate::runner::modules::{ModuleJob, RowFilter};
use crate::runner::provenance::describe_selection;
use crate::runner::rows::MAX_STATEMENT_BYTES;
use crate::runner::{CheckerSpec, Panel, ReportBuilder};
use crate::syntax::dependencies::compute_closure;

const MAX_CLAIM_BYTES: usize = 2000;

#[derive(Default)]
pub struct CheckProof<'a> {
    pub sources: Vec<InputSource<'a>>,
    /// If it has names, just these declarations and their dependencies are checked.
    pub only: &'a [String],
    /// Whether the report has the digests of the inputs, which take time to compute.
    pub computes_digests: bool,
    /// For the results of compiled modules.
    pub cache: Option<&'a ResultCache>,
    /// The part of the compiled modules that is checked.
    pub shard: Option<Shard>,
    /// Statements that the inputs must have, with the digest of their file.
    pub lock: Option<(&'a Lock, &'a InputDigest)>,
}

impl Gate for CheckProof<'_> {
    fn get_name(&self) -> &'static str {
        "check-proof"
    }

    fn validate_panel(&self, _panel: &Panel) -> Result<(), GateError> {
        Ok(())
    }

    fn fill_report(&self, report: &mut ReportBuilder) {
        report.require_acceptance();
        if !self.only.is_empty() && report.panel.print_mode != PrintMode::Explicit {
            report.notes.push(
                "Statements hide implicit and instance arguments; --explicit prints them.".into(),
            );
        }
        report.selection = Some(describe_selection(&self.sources, self.only));
        let mut is_complete = true;
        for &source in &self.sources {
            if let Err(error) = self.check_source(source, report) {
                report.add_problem(Status::NoVerdict, error);
                is_complete = false;
            }
        }
        if let Some((lock, digest)) = self.lock {
            report.inputs.push(digest.clone());
            lock::add_missing_statements(lock, is_complete, report);
        }
    }
}

impl CheckProof<'_> {
    fn check_source(
        &self,
        source: InputSource,
        report: &mut ReportBuilder,
    ) -> Result<(), LoadError> {
        let first_row = report.rows.len();
        // An external kernel takes all modules as one export.
        let has_external = report.panel.columns.iter().any(CheckerSpec::is_external);
        let name = match source {
            InputSource::Modules { source, .. } if !has_external => {
                self.check_modules(source, report)?
            }
            _ => self.check_whole_input(source, report)?,
        };
        if self.sources.len() > 1 {
            let add_prefix = |id: &mut String| *id = format!("{name}: {id}");
            for row in report.rows[first_row..].iter_mut().filter(|row| row.id != name) {
                add_prefix(&mut row.id);
                if let Some(cause) = &mut row.cause {
                    [&mut cause.root, &mut cause.via].into_iter().for_each(add_prefix);
                }
            }
        }
        Ok(())
    }

    /// Returns the name of the input.
    fn check_modules(
        &self,
        source: ModuleSource,
        report: &mut ReportBuilder,
    ) -> Result<String, LoadError> {
        let CheckProof { only, shard, computes_digests: describes_modules, .. } = *self;
        let (name, cache) = (source.format_name(), self.select_cache(source, report));
        let project = report.time_phase("locate", |_| source.locate_modules(cache))?;
        let row_filter = match source.list_names() {
            [] => RowFilter::Package(project.root_package.as_deref()),
            _ => RowFilter::All,
        };
        let (locator, roots) = (&*project.locator, &project.modules);
        let job = ModuleJob { locator, roots, row_filter, only, cache, shard, describes_modules };
        let first_package = report.packages.len();
        modules::check_job(&name, job, report)?;
        if let Some(root) =
            report.packages[first_package..].iter_mut().find(|package| package.is_root)
        {
            root.unchecked_files.clone_from(&project.unchecked_files);
        }
        if let Some((lock, _)) = self.lock {
            report.time_phase("compare", |report| {
                lock::compare_modules(lock, (&name, job), report)
            })?;
        }
        Ok(name)
    }

    /// The cache, unless the project that is checked could have brought its entries.
    fn select_cache(
        &self,
        source: ModuleSource,
        report: &mut ReportBuilder,
    ) -> Option<&ResultCache> {
        let directory =
            if let ModuleSource::Project(directory) = source { directory } else { Path::new(".") };
        let Some(project) = self.cache?.find_enclosing_project(directory) else {
            return self.cache;
        };
        let message = format!(
            "The result cache is inside the project {}, so it is not used; set VERUM_CACHE_DIR to \
             another directory.",
            project.display()
        );
        match self.shard {
            Some(_) => report.add_problem(Status::NoVerdict, message),
            None => report.notes.push(message),
        }
        None
    }

    /// Returns the name of the input.
    fn check_whole_input(
        &self,
        source: InputSource,
        report: &mut ReportBuilder,
    ) -> Result<String, LoadError> {
        let panel = report.panel;
        let load_input = |_: &mut _| LoadedInput::load_source(source, panel, self.computes_digests);
        let loaded = report.time_phase("read", load_input)?;
        let result = match &loaded.input {
            Input::Export(export) => self.check_export(&loaded, export, report),
            Input::Battery(battery) => self.check_battery(battery, report),
        };
        result.map_err(|error| error.in_file(&loaded.name))?;
        report.inputs.extend(loaded.digest.clone());
        Ok(loaded.name)
    }

    fn check_battery(
        &self,
        battery: &Battery,
        report: &mut ReportBuilder,
    ) -> Result<(), ParseError> {
        if !self.only.is_empty() {
            return Err(ParseError::new(GateError::OnlyOnBattery));
        }
        battery::check_battery(battery, report);
        if let [Entry { id, certificate, .. }] = &battery.entries[..] {
            let claim =
                Printer::new(&battery.store, MAX_CLAIM_BYTES).print_term(certificate.claimed_type);
            report.statements.push(format!("{} claims {claim}", escape_line(id)));
        }
        axioms::list_battery_axioms(battery, Enforcement::Fail, report);
        Ok(())
    }

    fn check_export(
        &self,
        loaded: &LoadedInput,
        export: &Export,
        report: &mut ReportBuilder,
    ) -> Result<(), ParseError> {
        let Export { store, environment, .. } = export;
        let mut roots = Vec::new();
        let mut printer = LeanPrinter::new(export, report.panel.print_mode, MAX_STATEMENT_BYTES);
        for name in self.only {
            // Every match is checked: the same name in another module, or a duplicate to be rejected.
            for position in find_constants(store, environment, name).map_err(ParseError::new)? {
                roots.push(environment.owner(position));
                report.statements.push(printer.print_signature(&environment.constants()[position]));
            }
        }
        let roots = (!self.only.is_empty()).then_some(&roots[..]);
        let indices = match roots {
            Some(roots) => compute_closure(store, environment, roots),
            None => (0..environment.len()).collect(),
        };
        let selection = loaded.select_declarations(export, &indices);
        declarations::check_with_axioms(&loaded.name, selection, roots, Enforcement::Fail, report);
        if let Some((lock, _)) = self.lock {
            lock::compare_export(lock, (&loaded.name, export), report);
        }
        Ok(())
    }
}
