//! Running a child process with a timeout and a limit on its output.

use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGXCPU, SIGXFSZ};

use crate::process::cleanup::ProcessGroup;

/// The resource limits of a child process.
#[derive(Clone, Copy)]
pub struct ProcessLimits {
    /// The maximum time between two lines of output.
    pub timeout: Duration,
    /// The number of lines that reset the timeout.
    pub max_timer_resets: usize,
    pub max_output_bytes: usize,
}

pub enum Termination {
    Exited(ExitStatus),
    TimedOut,
    OutputLimitExceeded { max_bytes: usize },
    MemoryLimitExceeded { max_bytes: u64 },
}

pub struct ChildOutput {
    pub termination: Termination,
    pub stdout: Vec<u8>,
    /// The end of its standard error.
    pub stderr_tail: String,
}

/// What runtimes print, in lower case, when the system denies them a resource.
const RESOURCE_ERRORS: [&str; 12] = [
    "out of memory",
    "cannot allocate memory",
    "memory allocation of",
    "std::bad_alloc",
    "failed to create thread",
    "resource temporarily unavailable",
    "no space left on device",
    "disk quota exceeded",
    "file too large",
    "too many open files",
    // Lake's message for a compiler that SIGKILL ended.
    "exited with code 137",
    "error while loading shared libraries",
];

/// The first line of a failed command's `output` that says that a resource was denied.
pub fn find_resource_error_line(output: &str) -> Option<&str> {
    output.lines().map(str::trim).find(|line| {
        let line = line.to_lowercase();
        RESOURCE_ERRORS.iter().any(|error| line.contains(error))
    })
}

impl ChildOutput {
    /// The last line of its standard error.
    pub fn get_last_error_line(&self) -> &str {
        self.stderr_tail.trim().lines().last().unwrap_or_default()
    }

    /// The cause, if the child failed because the system denied it a resource.
    pub fn find_resource_error(&self) -> Option<&str> {
        let Termination::Exited(status) = self.termination else { return None };
        match status.signal() {
            Some(SIGXCPU) => Some("CPU time limit exceeded"),
            Some(SIGXFSZ) => Some("file size limit exceeded"),
            _ if status.success() => None,
            _ => find_resource_error_line(&self.stderr_tail),
        }
    }
}

const STDERR_TAIL_BYTES: usize = 400;
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Output accumulates in the pipe for this long, to avoid two context switches for each line.
const READ_DELAY: Duration = Duration::from_millis(1);

pub fn run_child(command: duct::Expression, mut limits: ProcessLimits) -> io::Result<ChildOutput> {
    let ((mut output_pipe, stdout), (error_pipe, stderr)) = (io::pipe()?, io::pipe()?);
    let mut group = ProcessGroup::spawn(command.stdout_file(stdout).stderr_file(stderr))?;
    // The readers are never joined: a child that leaves its group could keep the pipes open.
    let (chunk_sender, chunk_receiver) = sync_channel(64);
    spawn_reader(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(size @ 1..) = output_pipe.read(&mut buffer)
            && chunk_sender.send(buffer[..size].to_vec()).is_ok()
        {
            if size < buffer.len() / 2 {
                std::thread::sleep(READ_DELAY);
            }
        }
    })?;
    let (tail_sender, tail_receiver) = sync_channel(1);
    spawn_reader(move || drop(tail_sender.send(read_tail(error_pipe))))?;

    let mut output = Vec::new();
    let mut timer_start = Instant::now();
    let termination = loop {
        match chunk_receiver.recv_timeout(POLL_INTERVAL) {
            Ok(chunk) => {
                if chunk.contains(&b'\n') && limits.max_timer_resets > 0 {
                    limits.max_timer_resets -= 1;
                    timer_start = Instant::now();
                }
                output.extend(chunk);
            }
            Err(RecvTimeoutError::Disconnected) => {
                if let Some(result) = group.handle.wait_timeout(POLL_INTERVAL)? {
                    break Termination::Exited(result.status);
                }
            }
            // Once the child has exited, only its descendants keep the pipe open.
            Err(RecvTimeoutError::Timeout) if group.handle.try_wait()?.is_some() => group.kill(),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if output.len() > limits.max_output_bytes {
            break Termination::OutputLimitExceeded { max_bytes: limits.max_output_bytes };
        }
        if timer_start.elapsed() > limits.timeout {
            break Termination::TimedOut;
        }
    };
    group.kill();
    group.handle.wait()?;
    let stderr_tail = tail_receiver.recv_timeout(10 * POLL_INTERVAL).unwrap_or_default();
    Ok(ChildOutput { termination, stdout: output, stderr_tail })
}

fn spawn_reader(read: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().spawn(read).map(drop).map_err(|error| {
        io::Error::new(error.kind(), format!("a thread cannot be created: {error}"))
    })
}

fn read_tail(mut pipe: impl Read) -> String {
    let (mut tail, mut buffer) = (Vec::new(), [0; 4096]);
    while let Ok(size @ 1..) = pipe.read(&mut buffer) {
        tail.extend(&buffer[..size]);
        tail.drain(..tail.len().saturating_sub(STDERR_TAIL_BYTES));
    }
    String::from_utf8_lossy(&tail).into_owned()
}
