//! Running many short child processes, each on a scratch file, under limits on time and memory.
//!
//! Successive children share one file and one watchdog, and their pipes are read without threads.
//! So a run costs little more than the child's own start.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::child::{ChildOutput, Termination};
use super::cleanup::{SharedGroup, TempFile};

/// The end of each output stream that is kept.
const TAIL_BYTES: usize = 2000;
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub struct RunLimits {
    pub timeout: Duration,
    /// The resident memory of the child and its descendants. A limit on address space would stop
    /// runtimes that reserve much more than they use.
    pub max_resident_bytes: u64,
}

/// The resources for one child at a time.
pub struct ProcessSlot {
    pub file: TempFile,
    group: SharedGroup,
}

/// An output stream of the child.
struct Stream {
    /// `None` at the end of the stream.
    pipe: Option<File>,
    tail: Vec<u8>,
}

impl Stream {
    fn new(pipe: Option<impl Into<OwnedFd>>) -> Stream {
        Stream { pipe: pipe.map(|pipe| File::from(pipe.into())), tail: Vec::new() }
    }

    fn read_chunk(&mut self) {
        let mut buffer = [0; 1 << 14];
        match self.pipe.as_ref().map(|mut pipe| pipe.read(&mut buffer)) {
            Some(Ok(size @ 1..)) => self.tail.extend(&buffer[..size]),
            _ => self.pipe = None,
        }
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
    }
}

/// Waits for up to `timeout`, and reads once from each stream that is ready. Returns whether any was.
fn read_streams(streams: &mut [Stream; 2], timeout: Duration) -> io::Result<bool> {
    let pipes = streams.iter().flat_map(|stream| &stream.pipe);
    let mut descriptors: Vec<_> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| poll(&mut descriptors, Some(&timeout)))?;
    let ready: Vec<_> =
        descriptors.iter().map(|descriptor| !descriptor.revents().is_empty()).collect();
    let open_streams = streams.iter_mut().filter(|stream| stream.pipe.is_some());
    open_streams.zip(&ready).filter(|pair| *pair.1).for_each(|(stream, _)| stream.read_chunk());
    Ok(ready.contains(&true))
}

fn is_open(streams: &[Stream; 2]) -> bool {
    streams.iter().any(|stream| stream.pipe.is_some())
}

/// The resident memory of the process `root` and its descendants.
fn measure_resident_bytes(root: u32) -> io::Result<u64> {
    let mut system = System::new().map_err(io::Error::other)?;
    let kind = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, kind.with_memory());
    let is_descendant = |&pid: &Pid| {
        let ancestors = std::iter::successors(Some(pid), |&pid| system.process(pid)?.parent());
        ancestors.take(system.processes().len()).any(|pid| pid.as_u32() == root)
    };
    Ok(system
        .processes()
        .iter()
        .filter(|(pid, _)| is_descendant(pid))
        .map(|pair| pair.1.memory())
        .sum())
}

fn wait_for_child(
    child: &mut Child,
    streams: &mut [Stream; 2],
    limits: RunLimits,
) -> io::Result<Termination> {
    let start = Instant::now();
    let (mut last_check, mut exit_delay) = (start, Duration::from_micros(20));
    loop {
        if is_open(streams) {
            read_streams(streams, CHECK_INTERVAL)?;
        } else {
            // A process closes its pipes shortly before its status is available.
            std::thread::sleep(exit_delay);
            exit_delay = CHECK_INTERVAL.min(exit_delay * 3 / 2);
        }
        if let Some(status) = child.try_wait()? {
            return Ok(Termination::Exited(status));
        }
        if start.elapsed() > limits.timeout {
            return Ok(Termination::TimedOut);
        }
        if last_check.elapsed() >= CHECK_INTERVAL {
            if measure_resident_bytes(child.id())? > limits.max_resident_bytes {
                return Ok(Termination::MemoryLimitExceeded {
                    max_bytes: limits.max_resident_bytes,
                });
            }
            last_check = Instant::now();
        }
    }
}

impl ProcessSlot {
    pub fn new(suffix: &str) -> io::Result<ProcessSlot> {
        Ok(ProcessSlot { file: TempFile::new(suffix)?, group: SharedGroup::default() })
    }

    /// Runs `command`. The result has only the end of its standard output.
    pub fn run_command(
        &mut self,
        mut command: Command,
        limits: RunLimits,
    ) -> io::Result<ChildOutput> {
        /// Enough to empty a pipe, and a bound on what a surviving descendant can add.
        const MAX_FINAL_READS: usize = 128;
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.group.spawn_member(&mut command)?;
        let mut streams = [Stream::new(child.stdout.take()), Stream::new(child.stderr.take())];
        let termination = wait_for_child(&mut child, &mut streams, limits);
        for _ in 0..MAX_FINAL_READS {
            if !is_open(&streams) || !read_streams(&mut streams, Duration::ZERO).unwrap_or(false) {
                break;
            }
        }
        // After its exit, only a descendant can keep a pipe open.
        match termination {
            Ok(Termination::Exited(_)) if !is_open(&streams) => self.group.release_member(),
            _ => self.group.kill_members(&mut child),
        }
        let [stdout, stderr] = streams.map(|stream| stream.tail);
        let stderr_tail = String::from_utf8_lossy(&stderr).into_owned();
        Ok(ChildOutput { termination: termination?, stdout, stderr_tail })
    }
}
