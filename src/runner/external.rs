//! The protocol of checkers that run as child processes: see `docs/formats.md`.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use signal_hook::consts::SIGKILL;

use super::workload::Selection;
use crate::format::Export;
use crate::format::json::{SCHEMA_VERSION, format_battery};
use crate::format::ndjson::write_declarations;
use crate::kernel::{Rule, Verdict};
use crate::parallel;
use crate::process::child::{self, ChildOutput, ProcessLimits, Termination};
use crate::process::cleanup::TempFile;

/// A command that checks the file given as its last argument.
#[derive(Clone, Debug)]
pub struct Checker {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// The maximum time between two lines of output.
    pub timeout: Duration,
    /// One of our Lean executables. Only these may report a certificate as unsupported, and they
    /// give a verdict for each declaration of an export. Only these run in parallel.
    pub is_builtin: bool,
}

const MAX_BATCH_ROWS: usize = 2000;
const MAX_BATCH_BYTES: usize = 16 << 20;
/// After this many consecutive runs without a verdict, the command is not restarted.
const MAX_STALLED_RUNS: usize = 3;
/// The timeout grows by one second for each multiple of this in the size of the input.
const BYTES_PER_EXTRA_SECOND: u64 = 1 << 20;
/// Fewer rows than this do not amortize the startup of another process.
const MIN_ROWS_PER_PROCESS: usize = 200;
/// Each process loads the whole export. This bounds its size times the number of processes.
const MAX_TOTAL_EXPORT_BYTES: u64 = 2 << 30;
/// Lean's kernel spends a third of its time in glibc's `malloc`, unless its build has another.
/// This caches more freed blocks, and grows the heap in larger steps and pages.
const MALLOC_TUNABLES: (&str, &str) = (
    "GLIBC_TUNABLES",
    "glibc.malloc.tcache_count=65535:glibc.malloc.mxfast=0:\
     glibc.malloc.top_pad=16777216:glibc.malloc.hugetlb=1",
);

#[derive(Deserialize)]
struct ResponseList {
    schema_version: u64,
    verdicts: Vec<Response>,
}

#[derive(Deserialize)]
struct Response {
    id: String,
    #[serde(deserialize_with = "Option::deserialize")]
    ok: Option<bool>,
    error: Option<String>,
    rule: Option<String>,
    outcome: Option<String>,
}

/// Why a child process gave no verdict for a row.
#[derive(Debug, thiserror::Error)]
pub(super) enum ChildError<'a> {
    #[error("{} could not be run: {cause}", program.display())]
    SpawnFailed { program: &'a OsStr, cause: io::Error },
    #[error("it was denied a system resource: {cause}")]
    ResourceDenied { cause: &'a str },
    #[error("no answer within the time limit of {} s (raise --timeout)", timeout.as_secs_f64())]
    TimedOut { timeout: Duration },
    #[error("it was killed by SIGKILL, probably for lack of memory")]
    Killed,
    #[error("its output exceeded the limit of {max_bytes} bytes")]
    OutputLimitExceeded { max_bytes: usize },
    #[error("it used more than {} MiB of memory (raise --external-memory)", max_bytes >> 20)]
    MemoryLimitExceeded { max_bytes: u64 },
    #[error("it printed a list of verdicts")]
    PrintedVerdicts,
    #[error("it ended with {status}{}", format_suffix(stderr_line))]
    Failed { status: ExitStatus, stderr_line: &'a str },
    #[error("its output is not a list of verdicts ({parse_error}){}", format_suffix(stderr_line))]
    MalformedOutput { parse_error: &'a str, stderr_line: &'a str },
    #[error("its output has schema_version {actual}, expected {SCHEMA_VERSION}")]
    WrongSchemaVersion { actual: u64 },
    #[error("its output has the unknown id `{id}`")]
    UnknownId { id: &'a str },
    #[error("it repeated this row")]
    DuplicateRow,
    #[error("it omitted this row")]
    MissingRow,
}

fn format_suffix(stderr_line: &str) -> String {
    if stderr_line.is_empty() { String::new() } else { format!(": {stderr_line}") }
}

impl From<ChildError<'_>> for Verdict {
    fn from(error: ChildError) -> Verdict {
        let message = error.to_string().into();
        match error {
            ChildError::SpawnFailed { .. }
            | ChildError::ResourceDenied { .. }
            | ChildError::TimedOut { .. }
            | ChildError::MemoryLimitExceeded { .. }
            | ChildError::Killed => Verdict::GaveUp(message),
            _ => Verdict::Crashed(message),
        }
    }
}

/// Every `shard_count`th item, from `shard_index`. Interleaving spreads clusters of expensive rows.
fn select_shard<T>(
    items: impl IntoIterator<Item = T>,
    shard_index: usize,
    shard_count: usize,
) -> Vec<T> {
    items.into_iter().skip(shard_index).step_by(shard_count).collect()
}

/// Runs `check_shard` on each [shard](select_shard) in parallel, and merges the verdicts in order.
fn run_shards(
    shard_count: usize,
    check_shard: impl Fn(usize) -> Vec<Verdict> + Sync,
) -> Vec<Verdict> {
    let mut shards = parallel::map_indices(shard_count, shard_count, |shard_index| {
        check_shard(shard_index).into_iter()
    });
    (0..shard_count).cycle().map_while(|shard_index| shards[shard_index].next()).collect()
}

impl Checker {
    /// The number of processes for `row_count` rows.
    fn count_processes(&self, row_count: usize, jobs: usize) -> usize {
        if self.is_builtin { jobs.min(row_count / MIN_ROWS_PER_PROCESS).max(1) } else { 1 }
    }

    /// One verdict for each certificate, given as its id and its JSON text.
    pub fn check_certificates(&self, ids: &[&str], texts: &[&str], jobs: usize) -> Vec<Verdict> {
        let shard_count = self.count_processes(ids.len(), jobs);
        run_shards(shard_count, |shard_index| {
            let [ids, texts] =
                [ids, texts].map(|all| select_shard(all.iter().copied(), shard_index, shard_count));
            self.check_batches(&ids, &texts)
        })
    }

    fn check_batches(&self, ids: &[&str], texts: &[&str]) -> Vec<Verdict> {
        self.run_with_restarts(ids, self.is_builtin, |start_index| {
            let mut byte_count = 0;
            let fits_batch = |text: &&&str| {
                let has_capacity = byte_count < MAX_BATCH_BYTES;
                byte_count += text.len();
                has_capacity
            };
            let batch: Vec<_> =
                texts[start_index..].iter().take(MAX_BATCH_ROWS).take_while(fits_batch).collect();
            let file = TempFile::new(".json")?;
            file.file().write_all(format_battery(&batch).as_bytes()).map_err(|error| {
                io::Error::other(format!("{} cannot be written: {error}", file.path().display()))
            })?;
            Ok((self.run_on_file(&[], file.path(), batch.len())?, batch.len()))
        })
    }

    /// One verdict for each of `rows`, which are the last declarations of an export. A child prints
    /// a line for the other children's rows too, so a failure is attributed to the row that caused it.
    pub fn check_declarations(
        &self,
        export: &Path,
        rows: Range<usize>,
        jobs: usize,
    ) -> Vec<Verdict> {
        let row_count = rows.len();
        let ids: Vec<_> = rows.clone().map(|index| index.to_string()).collect();
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        let max_processes =
            export.metadata().map_or(1, |file| MAX_TOTAL_EXPORT_BYTES / file.len().max(1));
        let shard_count = self
            .count_processes(row_count, jobs.min(max_processes.try_into().unwrap_or(usize::MAX)));
        run_shards(shard_count, |shard_index| {
            let shard = format!("{}/{shard_count}", (rows.start + shard_index) % shard_count + 1);
            let verdicts = self.run_with_restarts(&ids, false, |start_index| {
                let options = ["--from", ids[start_index], "--shard", &shard, "--export"];
                let remaining = row_count - start_index;
                Ok((self.run_on_file(&options.map(OsString::from), export, remaining)?, remaining))
            });
            select_shard(verdicts, shard_index, shard_count)
        })
    }

    /// The verdict on all of `selection`, whose export is the file `path`.
    pub(super) fn check_selection(&self, selection: Selection, path: &Path) -> Verdict {
        let Export { store, environment, .. } = selection.export;
        if selection.is_whole_export() {
            return self.check_export(path);
        }
        let check_copy = |file: TempFile| {
            write_declarations(store, environment, selection.indices, file.file())
                .map_err(io::Error::other)?;
            Ok(self.check_export(file.path()))
        };
        TempFile::new(".ndjson")
            .and_then(check_copy)
            .unwrap_or_else(|error| self.report_spawn_error(error))
    }

    /// The verdict on a whole export, by exit status.
    pub fn check_export(&self, export: &Path) -> Verdict {
        let run = match self.run_on_file(&[], export, 0) {
            Ok(run) => run,
            Err(error) => return self.report_spawn_error(error),
        };
        let reason = run.get_last_error_line().to_owned();
        match &run.termination {
            Termination::Exited(status) if status.success() => Verdict::Accept,
            // Lean's runtime exits with status 1 when it is out of memory.
            Termination::Exited(status)
                if status.code() == Some(1) && run.find_resource_error().is_none() =>
            {
                Verdict::reject(None, reason)
            }
            Termination::Exited(status) if status.code() == Some(2) => {
                Verdict::GaveUp(reason.into())
            }
            _ => self.classify_failure(&run, ""),
        }
    }

    /// The time for each line of output on the input `file`.
    pub(super) fn compute_timeout(&self, file: &Path) -> io::Result<Duration> {
        let extra_time = Duration::from_secs(file.metadata()?.len() / BYTES_PER_EXTRA_SECOND);
        Ok(self.timeout.saturating_add(extra_time))
    }

    fn run_on_file(
        &self,
        options: &[OsString],
        file: &Path,
        row_count: usize,
    ) -> io::Result<ChildOutput> {
        let arguments = [&self.arguments, options, &[file.into()]].concat();
        let limits = ProcessLimits {
            timeout: self.compute_timeout(file)?,
            max_timer_resets: row_count + 2,
            max_output_bytes: (64 << 20) + row_count * 4096,
        };
        let mut command = duct::cmd(&self.program, arguments);
        if self.is_builtin && std::env::var_os(MALLOC_TUNABLES.0).is_none() {
            command = command.env(MALLOC_TUNABLES.0, MALLOC_TUNABLES.1);
        }
        child::run_child(command, limits)
    }

    /// Calls `run_from` with the index of the first row without a verdict until all rows have one.
    /// It returns the child's output and the number of rows requested. With `starts_immediately`,
    /// the command checks the first row directly after its header line, so a failure is that row's.
    /// Such a run counts as progress, so no verdict depends on which rows are adjacent in a shard.
    fn run_with_restarts(
        &self,
        ids: &[&str],
        starts_immediately: bool,
        run_from: impl Fn(usize) -> io::Result<(ChildOutput, usize)>,
    ) -> Vec<Verdict> {
        let mut verdicts = Vec::with_capacity(ids.len());
        let mut stalled_run_count = 0;
        while verdicts.len() < ids.len() {
            let start_index = verdicts.len();
            let (run, requested_count) = match run_from(start_index) {
                Ok(result) => result,
                Err(error) => {
                    verdicts.resize(ids.len(), self.report_spawn_error(error));
                    break;
                }
            };
            let requested_ids = &ids[start_index..start_index + requested_count];
            match (&run.termination, serde_json::from_slice(&run.stdout)) {
                (Termination::Exited(status), Ok(responses)) if status.success() => {
                    verdicts.extend(self.match_responses(requested_ids, responses));
                    stalled_run_count = 0;
                }
                (_, parsed) => {
                    let parse_error = parsed.err().map(|error| error.to_string());
                    let failure = self.classify_failure(&run, &parse_error.unwrap_or_default());
                    let partial_verdicts = self.parse_partial_output(requested_ids, &run.stdout);
                    let failed_row_count =
                        if partial_verdicts.is_some() { 1 } else { requested_ids.len() };
                    let made_progress = partial_verdicts
                        .as_ref()
                        .is_some_and(|parsed| starts_immediately || !parsed.is_empty());
                    verdicts.extend(partial_verdicts.unwrap_or_default());
                    stalled_run_count = if made_progress { 0 } else { stalled_run_count + 1 };
                    let end_index = if stalled_run_count < MAX_STALLED_RUNS {
                        verdicts.len() + failed_row_count
                    } else {
                        ids.len()
                    };
                    verdicts.resize(end_index, failure);
                }
            }
        }
        verdicts
    }

    fn match_responses(&self, requested_ids: &[&str], responses: ResponseList) -> Vec<Verdict> {
        let fail_all = |error: ChildError| vec![error.into(); requested_ids.len()];
        if responses.schema_version != SCHEMA_VERSION {
            return fail_all(ChildError::WrongSchemaVersion { actual: responses.schema_version });
        }
        let row_indices: FxHashMap<_, _> = requested_ids.iter().copied().zip(0..).collect();
        let mut verdicts = vec![None; requested_ids.len()];
        for response in responses.verdicts {
            let Some(&row): Option<&usize> = row_indices.get(response.id.as_str()) else {
                return fail_all(ChildError::UnknownId { id: &response.id });
            };
            let is_first = verdicts[row].is_none();
            verdicts[row] = Some(if is_first {
                self.convert_response(response)
            } else {
                ChildError::DuplicateRow.into()
            });
        }
        verdicts
            .into_iter()
            .map(|verdict| verdict.unwrap_or_else(|| ChildError::MissingRow.into()))
            .collect()
    }

    /// The leading verdicts of a run that printed line by line and then failed. The last row is
    /// never among them, so the failure is always attributed to some row.
    fn parse_partial_output(&self, requested_ids: &[&str], output: &[u8]) -> Option<Vec<Verdict>> {
        let text = String::from_utf8_lossy(output);
        let mut lines = text.lines();
        let header: ResponseList = serde_json::from_str(&format!("{}]}}", lines.next()?)).ok()?;
        let parse_line = |(line, id): (&str, &&str)| {
            let response: Response = serde_json::from_str(line.trim().trim_matches(',')).ok()?;
            (response.id == *id).then(|| self.convert_response(response))
        };
        let is_valid_header = header.schema_version == SCHEMA_VERSION && header.verdicts.is_empty();
        is_valid_header.then(|| {
            lines.zip(&requested_ids[..requested_ids.len() - 1]).map_while(parse_line).collect()
        })
    }

    fn convert_response(&self, response: Response) -> Verdict {
        let reason = response.error.unwrap_or_else(|| "no reason given".to_owned());
        match (response.ok, response.outcome.as_deref().filter(|_| self.is_builtin)) {
            (Some(true), _) => Verdict::Accept,
            (Some(false), _) => {
                Verdict::reject(response.rule.as_deref().and_then(Rule::from_name), reason)
            }
            (None, Some("unsupported")) => Verdict::Unsupported(reason.into()),
            (None, Some("crashed")) => Verdict::Crashed(reason.into()),
            (None, _) => Verdict::GaveUp(reason.into()),
        }
    }

    pub(super) fn classify_failure(&self, run: &ChildOutput, parse_error: &str) -> Verdict {
        if let Some(cause) = run.find_resource_error() {
            return ChildError::ResourceDenied { cause }.into();
        }
        let stderr_line = run.get_last_error_line();
        Verdict::from(match run.termination {
            Termination::TimedOut => ChildError::TimedOut { timeout: self.timeout },
            Termination::OutputLimitExceeded { max_bytes } => {
                ChildError::OutputLimitExceeded { max_bytes }
            }
            Termination::MemoryLimitExceeded { max_bytes } => {
                ChildError::MemoryLimitExceeded { max_bytes }
            }
            // Our executables never raise SIGKILL, so it came from outside.
            Termination::Exited(status) if self.is_builtin && status.signal() == Some(SIGKILL) => {
                ChildError::Killed
            }
            Termination::Exited(status) if !status.success() => {
                ChildError::Failed { status, stderr_line }
            }
            Termination::Exited(_) => ChildError::MalformedOutput { parse_error, stderr_line },
        })
    }

    fn report_spawn_error(&self, cause: io::Error) -> Verdict {
        ChildError::SpawnFailed { program: &self.program, cause }.into()
    }
}
