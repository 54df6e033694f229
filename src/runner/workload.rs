//! The input and the output of the runner.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use crate::format::ndjson::has_partial_quotients;
use crate::format::{Entry, Export};
use crate::kernel::Verdict;
use crate::report::model::Cause;
use crate::syntax::Store;

#[derive(Clone, Copy)]
pub enum Workload<'a> {
    /// One row for each certificate.
    Certificates(&'a CertificateBatch<'a>),
    /// One row for each selected declaration. If a column is an external kernel, a last row has
    /// the verdicts on the whole export.
    Declarations(Selection<'a>),
}

#[derive(Default)]
pub struct CertificateBatch<'a> {
    pub jobs: Vec<CertificateJob<'a>>,
    /// Whether one kernel instance checks consecutive certificates that have no declarations,
    /// which saves its initialisation.
    pub shares_instances: bool,
    /// The jobs that are all the built-in probes of the manifest, under the default policy.
    /// Kernel C reuses their verdicts.
    pub probe_range: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct CertificateJob<'a> {
    /// Frozen.
    pub store: &'a Store,
    pub entry: &'a Entry,
    /// The entry as JSON. Only child processes read it.
    pub json: &'a str,
    /// Whether a rejection includes the terms that differ.
    pub explain: bool,
}

/// Declarations of an export.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub export: &'a Export,
    /// The export as NDJSON. Only child processes read it.
    pub file: Option<&'a Path>,
    /// In increasing order, and closed under dependencies.
    pub indices: &'a [usize],
}

impl Selection<'_> {
    /// Whether an external kernel can be given the export's own file. Modules that were read only
    /// in part may lack some of the quotient package.
    pub(super) fn is_whole_export(&self) -> bool {
        let Export { environment, modules, .. } = self.export;
        self.indices.len() == environment.len()
            && (modules.is_empty() || !has_partial_quotients(environment.constants()))
    }
}

#[derive(Default)]
pub struct Matrix {
    /// For each column of the panel, a verdict for each row.
    pub columns: Vec<Vec<Verdict>>,
    /// For declarations, the time that each column took.
    pub durations: Vec<Duration>,
    /// For declarations, the rows that fail because of a dependency.
    pub causes: Vec<(usize, Cause)>,
}

impl Matrix {
    pub fn iter_row(&self, row: usize) -> impl Iterator<Item = &Verdict> + Clone {
        self.columns.iter().map(move |column| &column[row])
    }
}
