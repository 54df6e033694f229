//! Child processes and temporary files that must not outlive the process, however it ends.
//!
//! No handler runs after SIGKILL or an abort, so each resource has a [`Watchdog`] process.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::NamedTempFile;

/// Kills the watchdog's process group, and the group whose id is the last line that it has read.
const KILL_GROUPS: &str = r#"while read -r line; do pid=$line; done
[ -z "$pid" ] || kill -s KILL -- "-$pid"; kill -s KILL 0"#;
const REMOVE_FILE: &str = r#"read -r _; command -p rm -f -- "$1""#;

/// A shell, the leader of a new process group, whose script blocks on a pipe from this process.
/// The operating system closes the pipe when this process ends, and the script then cleans up.
/// Dropping the watchdog cancels the script.
struct Watchdog(Child);

impl Watchdog {
    fn spawn(script: &str, argument: Option<&Path>) -> io::Result<Watchdog> {
        let _lock = lock_spawning();
        let script = format!("trap '' HUP INT QUIT TERM; {script}");
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &script, "verum-watchdog"]).args(argument).env_clear().process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().map(Watchdog).map_err(|error| {
            io::Error::new(error.kind(), format!("the watchdog /bin/sh cannot be started: {error}"))
        })
    }

    fn get_group_id(&self) -> i32 {
        Pid::from_child(&self.0).as_raw_pid()
    }

    /// Reports the current member of its group: a command such as `timeout` moves to a group whose
    /// id is its own process id. The write fails only if the command has killed the watchdog.
    fn set_member(&self, pid: Option<u32>) -> io::Result<()> {
        let line = pid.map_or_else(|| "\n".to_owned(), |pid| format!("{pid}\n"));
        self.0.stdin.as_ref().map_or(Ok(()), |mut pipe| pipe.write_all(line.as_bytes()))
    }

    /// Kills its own group, and any that one of `members` leads.
    fn kill_groups(self, members: impl IntoIterator<Item = u32>) {
        let leaders = members.into_iter().chain([self.0.id()]);
        for group_id in leaders.filter_map(|pid| Pid::from_raw(pid.try_into().ok()?)) {
            // An error means that the group does not exist.
            let _ = kill_process_group(group_id, Signal::KILL);
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// macOS sets close-on-exec after it creates a pipe. A process spawned in between would inherit
/// a watchdog's pipe and keep it open.
fn lock_spawning() -> Option<MutexGuard<'static, ()>> {
    static LOCK: Mutex<()> = Mutex::new(());
    cfg!(target_os = "macos").then(|| LOCK.lock().unwrap_or_else(PoisonError::into_inner))
}

/// A running command in a new process group, all of which is killed on drop.
pub struct ProcessGroup {
    pub handle: duct::Handle,
    watchdog: Option<Watchdog>,
}

impl ProcessGroup {
    pub fn spawn(command: duct::Expression) -> io::Result<ProcessGroup> {
        // The watchdog starts first, so the command never runs without one.
        let watchdog = Watchdog::spawn(KILL_GROUPS, None)?;
        let group_id = watchdog.get_group_id();
        let join_group = move |command: &mut Command| {
            command.process_group(group_id);
            Ok(())
        };
        let handle = {
            let _lock = lock_spawning();
            command.stdin_null().unchecked().before_spawn(join_group).start()?
        };
        let _ = watchdog.set_member(handle.pids().first().copied());
        Ok(ProcessGroup { handle, watchdog: Some(watchdog) })
    }

    pub fn kill(&mut self) {
        if let Some(watchdog) = self.watchdog.take() {
            watchdog.kill_groups(self.handle.pids());
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A process group that commands join one after another. All of it is killed on drop.
#[derive(Default)]
pub struct SharedGroup(Option<Watchdog>);

impl SharedGroup {
    pub fn spawn_member(&mut self, command: &mut Command) -> io::Result<Child> {
        let watchdog = self.0.take().map_or_else(|| Watchdog::spawn(KILL_GROUPS, None), Ok)?;
        let watchdog = self.0.insert(watchdog);
        let child = {
            let _lock = lock_spawning();
            command.process_group(watchdog.get_group_id()).spawn()?
        };
        let _ = watchdog.set_member(Some(child.id()));
        Ok(child)
    }

    /// Records that the current member has exited, after which its process id may be reused.
    pub fn release_member(&mut self) {
        self.0.take_if(|watchdog| watchdog.set_member(None).is_err());
    }

    /// Kills `child` and its descendants. The next member starts a new group.
    pub fn kill_members(&mut self, child: &mut Child) {
        if let Some(watchdog) = self.0.take() {
            watchdog.kill_groups([child.id()]);
        }
        let _ = child.kill().and_then(|()| child.wait());
    }
}

impl Drop for SharedGroup {
    fn drop(&mut self) {
        if let Some(watchdog) = self.0.take() {
            watchdog.kill_groups([]);
        }
    }
}

/// A temporary file, removed on drop.
pub struct TempFile {
    file: NamedTempFile,
    _watchdog: Option<Watchdog>,
}

impl TempFile {
    pub fn new(suffix: &str) -> io::Result<TempFile> {
        TempFile::create(&std::env::temp_dir(), ["verum-", suffix], 0o600)
    }

    /// A temporary file that can be renamed to a file in `directory`.
    pub fn new_in(directory: &Path) -> io::Result<TempFile> {
        TempFile::create(directory, [".verum-", ".tmp"], 0o666)
    }

    fn create(directory: &Path, [prefix, suffix]: [&str; 2], mode: u32) -> io::Result<TempFile> {
        let mut watchdog = None;
        let open_file = |path: &Path| {
            // Writing a report must not need a shell, which a container may lack.
            watchdog = Watchdog::spawn(REMOVE_FILE, Some(path)).ok();
            File::options().read(true).write(true).create_new(true).mode(mode).open(path)
        };
        let file =
            tempfile::Builder::new().prefix(prefix).suffix(suffix).make_in(directory, open_file);
        let add_directory = |error: io::Error| {
            io::Error::new(error.kind(), format!("{}: {error}", directory.display()))
        };
        Ok(TempFile { file: file.map_err(add_directory)?, _watchdog: watchdog })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn persist(self, path: &Path) -> io::Result<()> {
        Ok(self.file.persist(path).map(drop)?)
    }
}
