//! One column, which gives one verdict on a whole export or certificate.

use crate::format::json::{self, Labels};
use crate::format::ndjson::{WriteError, format_first_release, write_export};
use crate::format::{Entry, Export, Input};
use crate::fuzz::in_process::create_entry;
use crate::kernel::{Outcome, Verdict};
use crate::policy::Policy;
use crate::process::cleanup::TempFile;
use crate::runner::{
    CertificateBatch, CertificateJob, CheckerSpec, Panel, Selection, Workload, run_checkers,
};
use crate::syntax::{Certificate, Environment, Layer, Level, Store, Term};

/// It applies no axiom policy, since a reduction replaces declarations by axioms.
#[derive(Clone)]
pub struct Column {
    panel: Panel,
}

impl Column {
    /// The column `spec`, with the limits of `panel`.
    pub fn new(spec: &CheckerSpec, panel: &Panel) -> Column {
        let policy = Policy { allow_all: true, ..Policy::default() };
        let columns = vec![spec.clone()];
        Column { panel: Panel { columns, policy, progress: &(), ..panel.clone() } }
    }

    /// The columns of `panel`, except one that only copies kernel A's verdicts.
    pub fn list_from_panel(panel: &Panel) -> Vec<Column> {
        let specs = panel.columns.iter().filter(|spec| !panel.is_derived(spec));
        specs.map(|spec| Column::new(spec, panel)).collect()
    }

    pub fn get_spec(&self) -> &CheckerSpec {
        &self.panel.columns[0]
    }

    pub fn is_child(&self) -> bool {
        self.get_spec().as_child().is_some()
    }

    /// The verdict on the export, or on the first certificate, of `input`.
    pub fn check_input(&self, input: &Input, explain: bool) -> Verdict {
        match input {
            Input::Battery(battery) => {
                self.check_entry(&battery.store, &battery.entries[0], explain)
            }
            Input::Export(export) if self.is_child() => {
                self.check_selection(export, &Vec::from_iter(0..export.environment.len()))
            }
            Input::Export(export) => {
                let (store, certificate) =
                    add_trivial_claim(&export.store, export.environment.clone());
                self.check_entry(
                    &store,
                    &create_entry(String::new(), certificate, Layer::Full),
                    explain,
                )
            }
        }
    }

    pub fn check_entry(&self, store: &Store, entry: &Entry, explain: bool) -> Verdict {
        let labels = Labels { id: Some(&entry.id), ..Labels::default() };
        let text =
            self.is_child().then(|| json::format_certificate(store, &entry.certificate, &labels));
        let json = &match text.transpose() {
            Ok(text) => text.unwrap_or_default(),
            Err(error) => return Verdict::GaveUp(error.to_string().into()),
        };
        let jobs = vec![CertificateJob { store, entry, json, explain }];
        let batch = CertificateBatch { jobs, ..CertificateBatch::default() };
        run_checkers(&self.panel, Workload::Certificates(&batch)).columns.remove(0).remove(0)
    }

    /// The first verdict that is not an accept, from one run on the declarations `indices`.
    pub fn check_selection(&self, export: &Export, indices: &[usize]) -> Verdict {
        let exclusion = self.get_spec().exclude_export(export.environment.theory());
        exclusion.unwrap_or_else(|| match self.get_spec().as_ndjson() {
            Some(checker) => checker.check_declarations(export, indices),
            None => {
                // A column that checks only whole exports has one more row, which is its verdict.
                let row_count =
                    if self.get_spec().checks_whole_export() { indices.len() } else { 0 };
                let mut verdicts = self.list_verdicts(export, indices).into_iter().skip(row_count);
                let failure = verdicts.find(|verdict| verdict.outcome() != Outcome::Accept);
                failure.unwrap_or(Verdict::Accept)
            }
        })
    }

    /// The runner's rows for the declarations `indices`.
    pub fn list_verdicts(&self, export: &Export, indices: &[usize]) -> Vec<Verdict> {
        let file = match self.is_child().then(|| write_temporary_export(export)).transpose() {
            Ok(file) => file,
            Err(error) => {
                let row_count = indices.len() + usize::from(self.get_spec().checks_whole_export());
                return vec![Verdict::GaveUp(error.to_string().into()); row_count];
            }
        };
        let selection = Selection { export, file: file.as_ref().map(TempFile::path), indices };
        run_checkers(&self.panel, Workload::Declarations(selection)).columns.remove(0)
    }
}

fn write_temporary_export(export: &Export) -> Result<TempFile, WriteError> {
    let file = TempFile::new(".ndjson")?;
    // Rows are matched by index, so the quotient package must not be completed.
    let lean_version = format_first_release(export.environment.theory());
    write_export(&export.store, &export.environment, &lean_version, file.file())?;
    Ok(file)
}

/// A certificate that is valid exactly if `environment` is, and its frozen store.
pub fn add_trivial_claim(store: &Store, environment: Environment) -> (Store, Certificate) {
    let mut store = store.clone();
    let [term, claimed_type] = [0, 1].map(|numeral| {
        let level = store.add_level(Level::Concrete(numeral));
        store.add(Term::Sort(level))
    });
    store.freeze();
    (store, Certificate { environment, term, claimed_type })
}
