//! Replacing and removing output files.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufWriter, Seek, Write};
use std::os::fd::AsRawFd;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::fs::{AtFlags, CWD, linkat};

use super::cleanup::TempFile;

#[derive(Debug, thiserror::Error)]
#[error("{} cannot be written: {source}", path.display())]
pub struct SaveError {
    path: PathBuf,
    source: io::Error,
}

/// [`write_atomically`] for a file that the user named, which may be a dangling link or one that
/// [`remove_file`] removed.
pub fn save_file(
    path: &Path,
    write_contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), SaveError> {
    write_atomically(&resolve_output_path(path), write_contents)
        .map_err(|source| SaveError { path: path.to_owned(), source })?;
    if let Some(permissions) = lock_removed_permissions().remove(path) {
        // Some file systems have no permissions to set.
        let _ = fs::set_permissions(path, permissions);
    }
    Ok(())
}

/// Replaces the file that `path` resolves to, completely or not at all, and creates its directory
/// if necessary. A pipe or a device is written to instead.
pub fn write_atomically(
    path: &Path,
    write_contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let write_file = |file: &File| {
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        write_contents(&mut writer).and_then(|()| writer.flush())
    };
    let (path, permissions) = match path.metadata() {
        Ok(metadata) if metadata.is_file() => (path.canonicalize()?, Some(metadata.permissions())),
        Ok(_) => return write_file(&File::options().write(true).open(path)?),
        Err(_) => (std::path::absolute(path)?, None),
    };
    let directory = path.parent().unwrap_or(&path);
    fs::create_dir_all(directory)?;
    let is_new = permissions.is_none();
    let Some(mut file) = is_new.then(|| create_unnamed_file(directory)).flatten() else {
        return replace_file(&path, permissions, write_file);
    };
    write_file(&file)?;
    link_unnamed_file(&file, &path).or_else(|_| {
        file.rewind()?;
        replace_file(&path, None, |mut copy| io::copy(&mut file, &mut copy).map(drop))
    })
}

fn replace_file(
    path: &Path,
    permissions: Option<Permissions>,
    write_file: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let temp_file = TempFile::new_in(path.parent().unwrap_or(path))?;
    permissions.map_or(Ok(()), |permissions| temp_file.file().set_permissions(permissions))?;
    write_file(temp_file.file())?;
    temp_file.persist(path)
}

/// A file that the system removes when this process ends, so no watchdog process must start.
/// `None` if the system or the file system has no `O_TMPFILE`.
fn create_unnamed_file(_directory: &Path) -> Option<File> {
    cfg_select! {
        target_os = "linux" => {
            use rustix::fs::{Mode, OFlags};
            let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
            rustix::fs::open(_directory, flags, Mode::from_raw_mode(0o666)).ok().map(File::from)
        }
        _ => { None }
    }
}

/// Fails if `path` exists, or if `/proc` is not mounted.
fn link_unnamed_file(file: &File, path: &Path) -> io::Result<()> {
    let source = format!("/proc/self/fd/{}", file.as_raw_fd());
    Ok(linkat(CWD, source, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

/// The file that [`save_file`] writes for `path`. It follows dangling symbolic links, and cancels
/// each `..` against a directory that does not exist yet. A cycle of links is not dangling.
pub fn resolve_output_path(path: &Path) -> PathBuf {
    // The operating system's own limit, which cancelling `..` could otherwise evade.
    const MAX_LINKS: usize = 40;
    let mut resolved = cancel_missing_directories(path);
    for _ in 0..MAX_LINKS {
        let (Ok(false), Ok(target)) = (resolved.try_exists(), resolved.read_link()) else { break };
        resolved = cancel_missing_directories(&resolved.with_file_name("").join(target));
    }
    resolved
}

fn cancel_missing_directories(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        let is_missing = result.file_name().is_some() && result.symlink_metadata().is_err();
        match component {
            Component::ParentDir if is_missing => _ = result.pop(),
            _ => result.push(component),
        }
    }
    result
}

/// Removes the regular file that `path` resolves to, if any, or truncates it if its directory is
/// read-only. [`save_file`] gives its successor the same permissions.
pub fn remove_file(path: &Path) -> io::Result<()> {
    let resolved = resolve_output_path(path);
    let Some(metadata) = resolved.metadata().ok().filter(Metadata::is_file) else { return Ok(()) };
    lock_removed_permissions().insert(path.to_owned(), metadata.permissions());
    match resolved.canonicalize().and_then(fs::remove_file) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => File::create(resolved).map(drop),
        _ => Ok(()),
    }
}

fn lock_removed_permissions() -> MutexGuard<'static, BTreeMap<PathBuf, Permissions>> {
    static PERMISSIONS: Mutex<BTreeMap<PathBuf, Permissions>> = Mutex::new(BTreeMap::new());
    PERMISSIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_created_during_the_write_is_replaced() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("report");
        write_atomically(&path, |out| fs::write(&path, "other").and(out.write_all(b"new")))
            .unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(directory.path().read_dir().unwrap().count(), 1);
    }
}
