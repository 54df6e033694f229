//! The first stage of the runner: each column's own verdicts. Only this module drives kernels.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::coverage::Gap;
use super::handshake::checks_only_exports;
use super::panel::{CheckerSpec, Panel};
use super::workload::{CertificateBatch, CertificateJob, Matrix, Selection};
use crate::format::Export;
use crate::format::ndjson::{Translation, translate_certificate};
use crate::kernel::{Kernel, Limits, Outcome, Problem, TRUSTED_BASE, Task, Verdict, driver};
use crate::parallel::{map_indices, run_workers, spawn_or_defer};
use crate::syntax::{Certificate, Environment, Store, TermId, Theory};

/// The steps that kernel A spends on the refutation of one native axiom.
const REFUTATION_FUEL: u64 = 100_000;

fn create_unavailable_verdict() -> Verdict {
    Verdict::GaveUp("it could not be run".into())
}

/// Child processes run concurrently with the in-process kernels. A derived column stays empty.
pub fn check_certificates(panel: &Panel, batch: &CertificateBatch) -> Matrix {
    let is_child =
        |column: &&CheckerSpec| !panel.is_derived(column) && panel.get_kernel(column).is_none();
    let (mut kernel_results, mut child_results) = std::thread::scope(|scope| {
        let start_child =
            |spec| spawn_or_defer(scope, move || run_child(spec, &batch.jobs, panel.jobs));
        let children: Vec<_> = panel.columns.iter().filter(is_child).map(start_child).collect();
        let kernel_results = run_kernels(panel, batch);
        let child_results: Vec<_> = children.into_iter().map(|join_child| join_child()).collect();
        (kernel_results.into_iter(), child_results.into_iter())
    });
    let take_column = |column| match panel.get_kernel(column) {
        Some(_) => kernel_results.next(),
        None if panel.is_derived(column) => None,
        None => child_results.next(),
    };
    let columns = panel.columns.iter().map(take_column).map(Option::unwrap_or_default).collect();
    Matrix { columns, ..Matrix::default() }
}

/// The verdicts of each column that runs in this process.
fn run_kernels(panel: &Panel, batch: &CertificateBatch) -> Vec<Vec<Verdict>> {
    let can_share = |a: &CertificateJob, b: &CertificateJob| {
        batch.shares_instances
            && std::ptr::eq(a.store, b.store)
            && a.entry.certificate.environment.theory() == b.entry.certificate.environment.theory()
            && [a, b].iter().all(|job| job.entry.certificate.environment.is_empty())
    };
    let groups: Vec<_> = batch.jobs.chunk_by(can_share).collect();
    let kernels: Vec<_> =
        panel.columns.iter().filter_map(|spec| Some((spec, panel.get_kernel(spec)?))).collect();
    let results = map_indices(panel.jobs, kernels.len() * groups.len(), |index| {
        let (column, kernel) = kernels[index / groups.len()];
        check_covered(column, groups[index % groups.len()], |jobs| check_group(kernel, jobs, panel))
    });
    let mut verdicts = results.into_iter().flatten();
    kernels.iter().map(|_| verdicts.by_ref().take(batch.jobs.len()).collect()).collect()
}

/// The verdicts of `column` on `jobs`. `check` gets the jobs that it covers, if there are any.
fn check_covered(
    column: &CheckerSpec,
    jobs: &[CertificateJob],
    check: impl FnOnce(&[CertificateJob]) -> Vec<Verdict>,
) -> Vec<Verdict> {
    let exclusions: Vec<_> = jobs.iter().map(|job| column.exclude_certificate(job)).collect();
    let covered = jobs.iter().zip(&exclusions).filter(|(_, exclusion)| exclusion.is_none());
    let covered: Vec<_> = covered.map(|(&job, _)| job).collect();
    let mut verdicts = (!covered.is_empty()).then(|| check(&covered)).into_iter().flatten();
    let take_verdict = |exclusion: Option<_>| {
        exclusion.or_else(|| verdicts.next()).unwrap_or_else(create_unavailable_verdict)
    };
    exclusions.into_iter().map(take_verdict).collect()
}

/// Checks one certificate, or several without declarations, in one instance of `kernel`.
fn check_group(kernel: &dyn Kernel, group: &[CertificateJob], panel: &Panel) -> Vec<Verdict> {
    let CertificateJob { store, entry, explain, .. } = group[0];
    if group.len() == 1 {
        let certificate = &entry.certificate;
        return vec![driver::check_certificate(kernel, store, certificate, panel.limits, explain)];
    }
    let environment = &entry.certificate.environment;
    let problem = Problem { store, environment, limits: panel.limits, explain };
    let claims = group.iter().map(|job| Task::from_claim(&job.entry.certificate));
    let mut verdicts = Vec::with_capacity(group.len());
    driver::run_tasks(kernel, problem, claims, |_, verdict| {
        verdicts.push(verdict);
        true
    });
    verdicts
}

fn run_child(column: &CheckerSpec, jobs: &[CertificateJob], process_count: usize) -> Vec<Verdict> {
    check_covered(column, jobs, |jobs| {
        if let Some(checker) = column.as_ndjson() {
            return map_indices(process_count, jobs.len(), |index| {
                let export = export_certificate(jobs[index].store, &jobs[index].entry.certificate);
                export.map_or_else(
                    |gap| column.report_gap(gap),
                    |export| checker.check_export(&export),
                )
            });
        }
        let (ids, texts): (Vec<&str>, Vec<&str>) =
            jobs.iter().map(|job| (&*job.entry.id, job.json)).unzip();
        let checker = column.as_child();
        let verdicts = checker
            .map_or_default(|checker| checker.check_certificates(&ids, &texts, process_count));
        let has_only_crashes = verdicts.iter().all(|verdict| verdict.outcome() == Outcome::Crashed);
        match has_only_crashes && column.is_external() && checker.is_some_and(checks_only_exports) {
            true => vec![Verdict::Unsupported(Gap::ExportsOnly.to_string().into()); jobs.len()],
            false => verdicts,
        }
    })
}

/// `certificate`, whose `store` is frozen, as declarations that Lean can express. The last is its claim.
/// If others are added, kernel A must accept both or reject both.
pub fn export_certificate(store: &Store, certificate: &Certificate) -> Result<Export, Gap> {
    let Translation { export, is_extended } = translate_certificate(store, certificate)?;
    if is_extended {
        let (kernel, limits) = (TRUSTED_BASE.1, Limits { fuel: 1 << 26, ..Limits::default() });
        let expected =
            driver::check_certificate(kernel, store, certificate, limits, false).outcome();
        let Export { store, environment, .. } = &export;
        let problem = Problem { store, environment, limits, explain: false };
        let last = driver::run_until_failure(
            kernel,
            problem,
            (0..environment.len()).map(Task::Declaration),
        );
        let is_decided = matches!(expected, Outcome::Accept | Outcome::Reject);
        if !is_decided || last.is_none_or(|(_, verdict)| verdict.outcome() != expected) {
            return Err(Gap::UnfaithfulTranslation);
        }
    }
    Ok(export)
}

/// Each declaration is checked as if the earlier ones were accepted. A derived column stays empty.
pub fn check_declarations(panel: &Panel, selection: Selection) -> Matrix {
    let mut matrix = Matrix::default();
    for column in &panel.columns {
        let start = Instant::now();
        panel.progress.start_column(&column.name, selection.indices.len());
        matrix.columns.push(run_column(panel, column, selection).verdicts);
        matrix.durations.push(start.elapsed());
    }
    panel.progress.finish_columns();
    matrix
}

/// One column's own verdicts on declarations.
#[derive(Default)]
pub struct ColumnResult {
    pub verdicts: Vec<Verdict>,
    /// The time that each took. It is empty unless the column runs in this process.
    durations: Vec<Duration>,
}

impl ColumnResult {
    pub fn add_durations(&self, totals: &mut [Duration]) {
        totals.iter_mut().zip(&self.durations).for_each(|(total, duration)| *total += *duration);
    }
}

/// The verdict of `column`, which is not derived, on every declaration in `theory`, unless it
/// checks each.
pub fn find_fixed_verdict(panel: &Panel, column: &CheckerSpec, theory: Theory) -> Option<Verdict> {
    column.exclude_export(theory).or_else(|| match (panel.get_kernel(column), column.as_child()) {
        _ if column.checks_whole_export() => {
            Some(Verdict::Unsupported("it checks only the whole file".into()))
        }
        (None, None) => Some(create_unavailable_verdict()),
        _ => None,
    })
}

/// The selection need not be closed under dependencies.
pub fn run_column(panel: &Panel, column: &CheckerSpec, selection: Selection) -> ColumnResult {
    let (environment, indices) = (&selection.export.environment, selection.indices);
    let verdicts = match (panel.get_kernel(column), column.as_child().zip(selection.file)) {
        _ if panel.is_derived(column) => Vec::new(),
        _ if let Some(verdict) = find_fixed_verdict(panel, column, environment.theory()) => {
            vec![verdict; indices.len()]
        }
        (Some(kernel), _) => return run_kernel(panel, kernel, selection),
        _ if let Some(checker) = column.as_ndjson() => checker.check_selection(selection),
        (_, Some((checker, file))) => {
            let start = indices.first().copied().unwrap_or_default();
            let verdicts = checker.check_declarations(file, start..environment.len(), panel.jobs);
            indices.iter().map(|&index| verdicts[index - start].clone()).collect()
        }
        (_, None) => vec![create_unavailable_verdict(); indices.len()],
    };
    ColumnResult { verdicts, durations: Vec::new() }
}

fn run_kernel(panel: &Panel, kernel: &dyn Kernel, selection: Selection) -> ColumnResult {
    let Export { store, environment, .. } = selection.export;
    let problem = Problem { store, environment, limits: panel.limits, explain: true };
    let row_count = selection.indices.len();
    let worker_count = panel.jobs.clamp(1, row_count.max(1));
    let queue = RowQueue { next_row: AtomicUsize::new(0), row_count, worker_count };
    let run_worker = || {
        let (current_row, mut results) = (Cell::new(0), Vec::new());
        let rows = std::iter::from_fn(|| queue.take_range()).flatten();
        let rows = rows.inspect(|&row| current_row.set(row));
        let tasks = rows.map(|row| Task::Declaration(selection.indices[row]));
        let mut start = Instant::now();
        driver::run_tasks(kernel, problem, tasks, |_, verdict| {
            let previous = std::mem::replace(&mut start, Instant::now());
            results.push((current_row.get(), (verdict, start - previous)));
            panel.progress.finish_declaration();
            true
        });
        results
    };
    let results = run_workers(worker_count, run_worker);
    assert_eq!(results.len(), row_count, "each row has one verdict");
    let (verdicts, durations) = results.unzip();
    ColumnResult { verdicts, durations }
}

/// Distributes rows to workers. Each gets its rows in increasing order, as an `Agenda` requires.
struct RowQueue {
    next_row: AtomicUsize,
    row_count: usize,
    worker_count: usize,
}

impl RowQueue {
    fn take_range(&self) -> Option<Range<usize>> {
        // Adjacent declarations share terms, so long ranges keep a worker's caches warm. Ranges
        // shorten towards the end, so that the workers finish together.
        let remaining = self.row_count.saturating_sub(self.next_row.load(Ordering::Relaxed));
        let length = (remaining / (self.worker_count * 16)).clamp(1, 1024);
        let start = self.next_row.fetch_add(length, Ordering::Relaxed);
        (start < self.row_count).then(|| start..self.row_count.min(start + length))
    }
}

/// The verdict of `column` on the whole export, if it is an external kernel that covers exports.
pub fn check_whole_export(column: &CheckerSpec, selection: Selection) -> Option<Verdict> {
    let (checker, file) = column.as_child().zip(selection.file)?;
    let is_covered = column.exclude_export(selection.export.environment.theory()).is_none();
    (column.checks_whole_export() && is_covered).then(|| checker.check_selection(selection, file))
}

/// The first of `tasks` that kernel A does not accept, or else the last. `None` if A crashes.
pub fn find_deciding_task(problem: Problem, tasks: impl Iterator<Item = Task>) -> Option<Task> {
    let (task, verdict) = driver::run_until_failure(TRUSTED_BASE.1, problem, tasks)?;
    (verdict.outcome() != Outcome::Crashed).then_some(task)
}

/// The [`ClaimChecker`](crate::policy::native::ClaimChecker) of kernel A.
pub fn is_accepted_quickly(
    store: &Store,
    environment: &Environment,
    term: TermId,
    claimed_type: TermId,
) -> bool {
    let limits = Limits { fuel: REFUTATION_FUEL, ..Limits::default() };
    let problem = Problem { store, environment, limits, explain: false };
    let tasks = std::iter::once(Task::Claim { term, claimed_type });
    matches!(driver::run_until_failure(TRUSTED_BASE.1, problem, tasks), Some((_, Verdict::Accept)))
}
