//! The columns of a panel that are cheap to run again.

use crate::format::Entry;
use crate::kernel::Outcome;
use crate::runner::{
    Backend, CertificateBatch, CertificateJob, CheckerSpec, Panel, Workload, run_checkers,
};
use crate::syntax::{Certificate, Layer, Store};

pub struct InProcessPanel {
    /// The columns that run a kernel in this process, with one job.
    pub panel: Panel,
    /// The index of each in the original panel.
    original_indices: Vec<usize>,
}

impl InProcessPanel {
    pub fn new(original: &Panel) -> InProcessPanel {
        let select_column = |(index, column): (usize, &CheckerSpec)| {
            let backend = Backend::InProcess(original.get_kernel(column)?);
            Some((index, CheckerSpec { backend, ..column.clone() }))
        };
        let (original_indices, columns) =
            original.columns.iter().enumerate().filter_map(select_column).unzip();
        let panel = Panel { columns, jobs: 1, progress: &(), ..original.clone() };
        InProcessPanel { panel, original_indices }
    }

    /// The outcome of each column, with its index in the original panel.
    pub fn check_certificate(
        &self,
        store: &Store,
        certificate: &Certificate,
    ) -> impl Iterator<Item = (usize, Outcome)> {
        let entry = &create_entry(String::new(), certificate.clone(), Layer::Full);
        let jobs = vec![CertificateJob { store, entry, json: "", explain: false }];
        let batch = CertificateBatch { jobs, ..CertificateBatch::default() };
        let columns = run_checkers(&self.panel, Workload::Certificates(&batch)).columns;
        self.original_indices
            .iter()
            .zip(columns)
            .map(|(&index, column)| (index, column[0].outcome()))
    }
}

/// An entry without expectations.
pub fn create_entry(id: String, certificate: Certificate, layer: Layer) -> Entry {
    Entry { id, certificate, layer, expected: None, rule: None, rejected_by: None }
}
