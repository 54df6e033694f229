//! A Lean kernel that gets one export for each run, and answers by its exit status: the protocol of
//! the Lean Kernel Arena. See `docs/formats.md`.

use std::io::{self, Seek};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use signal_hook::consts::SIGKILL;

use super::bisect::locate_failures;
use super::external::{Checker, ChildError};
use super::workload::Selection;
use crate::format::Export;
use crate::format::ndjson::{WriteError, write_declarations};
use crate::kernel::Verdict;
use crate::process::child::{ChildOutput, Termination};
use crate::process::slot::{ProcessSlot, RunLimits};

/// How the message of a declined input begins.
pub const DECLINED: &str = "it declined";
/// The reason of an `unsupported` in place of a run after [`NdjsonChecker::deadline`].
pub const PAST_DEADLINE: &str = "the campaign's duration has ended";
/// How the message of a `gave_up` in place of a run begins.
pub const NOT_RUN: &str = "it was not run";
pub const DEFAULT_MAX_RESIDENT_BYTES: u64 = 8 << 30;
/// A command is not run again if this many runs timed out, and no other has ended.
const MAX_INITIAL_TIMEOUTS: usize = 3;

#[derive(Clone)]
pub struct NdjsonChecker {
    pub command: Checker,
    /// After this time, a command that has ever timed out is not run.
    pub deadline: Option<Instant>,
    max_resident_bytes: u64,
    /// Shared between clones. There are as many slots as there were concurrent runs.
    idle_slots: Arc<Mutex<Vec<ProcessSlot>>>,
    run_counts: Arc<Mutex<RunCounts>>,
}

/// The runs of a checker and its clones, by their result.
#[derive(Clone, Copy, Default)]
pub struct RunCounts {
    pub total: usize,
    pub accepted: usize,
    pub rejected: usize,
    pub declined: usize,
    pub timed_out: usize,
}

impl NdjsonChecker {
    pub fn new(command: Checker, max_resident_bytes: u64) -> NdjsonChecker {
        let (idle_slots, run_counts) = Default::default();
        NdjsonChecker { command, deadline: None, max_resident_bytes, idle_slots, run_counts }
    }

    pub fn get_run_counts(&self) -> RunCounts {
        *self.run_counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A verdict for each declaration. The first run gets the input's own text, if all is selected.
    pub(super) fn check_selection(&self, selection: Selection) -> Vec<Verdict> {
        let check = |indices: &[usize]| self.check_declarations(selection.export, indices);
        let row_count = selection.indices.len();
        let file = selection.file.filter(|_| selection.is_whole_export());
        let failure = match file.map(|file| self.check_file(file)) {
            Some(verdict @ (Verdict::Accept | Verdict::GaveUp(_))) => {
                return vec![verdict; row_count];
            }
            Some(Verdict::Reject(rejection)) => {
                Some(format!("it rejected it: {}", rejection.reason))
            }
            Some(Verdict::Unsupported(message) | Verdict::Crashed(message)) => Some(message.into()),
            None => None,
        };
        match (check(selection.indices), failure) {
            (Verdict::Accept, Some(failure)) => {
                let cause = "it accepts a copy of the declarations, but not the file itself";
                vec![Verdict::GaveUp(format!("{cause}: {failure}").into()); row_count]
            }
            (verdict, _) => locate_failures(selection, verdict, check),
        }
    }

    /// The verdict of one run on all of `export`.
    pub fn check_export(&self, export: &Export) -> Verdict {
        self.check_declarations(export, &Vec::from_iter(0..export.environment.len()))
    }

    /// The verdict of one run on the declarations `indices` of `export`.
    pub fn check_declarations(&self, export: &Export, indices: &[usize]) -> Verdict {
        self.with_slot(|slot| {
            let mut file = slot.file.file();
            file.rewind()?;
            write_declarations(&export.store, &export.environment, indices, file)?;
            // Truncating to 0 first would make ext4 write the file to disk when it is closed.
            file.stream_position().and_then(|end| file.set_len(end))?;
            let path = slot.file.path().to_owned();
            Ok(self.run_in_slot(slot, &path)?)
        })
    }

    /// The verdict of one run on the export at `path`.
    pub fn check_file(&self, path: &Path) -> Verdict {
        self.with_slot(|slot| Ok(self.run_in_slot(slot, path)?))
    }

    /// The verdict in place of a run that would probably take another timeout.
    fn find_reason_to_skip(&self) -> Option<Verdict> {
        let RunCounts { total, timed_out, .. } = self.get_run_counts();
        if timed_out > 0 && self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Some(Verdict::Unsupported(PAST_DEADLINE.into()));
        }
        (timed_out == total && total >= MAX_INITIAL_TIMEOUTS).then(|| {
            let cause = format!("its first {MAX_INITIAL_TIMEOUTS} runs to end timed out");
            Verdict::GaveUp(format!("{NOT_RUN}, since {cause} (raise --timeout)").into())
        })
    }

    fn with_slot(
        &self,
        run: impl FnOnce(&mut ProcessSlot) -> Result<Verdict, WriteError>,
    ) -> Verdict {
        if let Some(verdict) = self.find_reason_to_skip() {
            return verdict;
        }
        let lock_slots = || self.idle_slots.lock().unwrap_or_else(PoisonError::into_inner);
        let idle_slot = lock_slots().pop();
        let result =
            idle_slot.map_or_else(|| ProcessSlot::new(".ndjson"), Ok).map_err(WriteError::Io);
        let result = result.and_then(|mut slot| {
            let verdict = run(&mut slot)?;
            lock_slots().push(slot);
            Ok(verdict)
        });
        result.unwrap_or_else(|error| match error {
            WriteError::Io(cause) => {
                ChildError::SpawnFailed { program: &self.command.program, cause }.into()
            }
            _ => Verdict::Unsupported(error.to_string().into()),
        })
    }

    fn run_in_slot(&self, slot: &mut ProcessSlot, path: &Path) -> io::Result<Verdict> {
        let timeout = self.command.compute_timeout(path)?;
        let mut command = Command::new(&self.command.program);
        command.args(&self.command.arguments).arg(path);
        let limits = RunLimits { timeout, max_resident_bytes: self.max_resident_bytes };
        let run = slot.run_command(command, limits)?;
        let verdict = self.classify_run(&run);
        let mut counts = self.run_counts.lock().unwrap_or_else(PoisonError::into_inner);
        counts.total += 1;
        counts.timed_out += usize::from(matches!(run.termination, Termination::TimedOut));
        match verdict {
            Verdict::Accept => counts.accepted += 1,
            Verdict::Reject(_) => counts.rejected += 1,
            Verdict::Unsupported(_) => counts.declined += 1,
            Verdict::GaveUp(_) | Verdict::Crashed(_) => {}
        }
        Ok(verdict)
    }

    fn classify_run(&self, run: &ChildOutput) -> Verdict {
        let stdout = String::from_utf8_lossy(&run.stdout);
        let message =
            Some(run.stderr_tail.trim()).filter(|text| !text.is_empty()).unwrap_or(stdout.trim());
        let Termination::Exited(status) = run.termination else {
            return self.command.classify_failure(run, "");
        };
        match (status.code(), run.find_resource_error()) {
            (Some(0), _) if stdout.contains("\"verdicts\"") => ChildError::PrintedVerdicts.into(),
            (Some(0), _) => Verdict::Accept,
            // Lean's runtime exits with status 1 when it is out of memory.
            (_, Some(cause)) => ChildError::ResourceDenied { cause }.into(),
            (Some(1), _) if message.is_empty() => Verdict::reject(None, "no reason given"),
            (Some(1), _) => Verdict::reject(None, message.to_owned()),
            (Some(2), _) if message.is_empty() => Verdict::Unsupported(DECLINED.into()),
            (Some(2), _) => Verdict::Unsupported(format!("{DECLINED}: {message}").into()),
            _ if status.signal() == Some(SIGKILL) => ChildError::Killed.into(),
            _ => ChildError::Failed { status, stderr_line: message }.into(),
        }
    }
}
