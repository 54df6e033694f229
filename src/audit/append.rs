//! `battery add`: appending a certificate to a battery file.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::format::json::{Addition, LabelOverrides, append_entry};
use crate::format::{self, Battery, Bounds, Input, InputError, ParseError};
use crate::process::output_file::write_atomically;
use crate::runner::input::LoadedInput;

#[derive(Debug, thiserror::Error)]
pub enum AppendError {
    #[error(
        "{input}: this is a Lean export; `verum show --certificate` makes a certificate of a declaration"
    )]
    InputIsExport { input: String },
    #[error(
        "{input}: --id must name one of its certificates, and `{id}` does not: {available_ids}"
    )]
    UnknownId { input: String, id: String, available_ids: String },
    #[error("{}: this is not a file", path.display())]
    NotAFile { path: PathBuf },
    #[error("{}: the file is read-only", path.display())]
    ReadOnly { path: PathBuf },
    #[error("{}: the file is too large: {size} bytes, limit {limit} (raise --max-input)", path.display())]
    TooLarge { path: PathBuf, size: u64, limit: u64 },
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Parse(#[from] InputError),
}

/// The only certificate of `loaded`, or else the one with the id of `labels`, with those labels.
pub fn build_addition(
    loaded: &LoadedInput,
    labels: &LabelOverrides,
) -> Result<Addition, AppendError> {
    let (input, id) = (loaded.name.clone(), labels.id);
    let Input::Battery(battery) = &loaded.input else {
        return Err(AppendError::InputIsExport { input });
    };
    let Ok(index) = battery.select_entry((battery.entries.len() != 1).then_some(id)) else {
        let available_ids = battery.format_ids();
        return Err(AppendError::UnknownId { input, id: id.into(), available_ids });
    };
    Ok(battery.build_addition(index, labels).map_err(|error| error.in_file(input))?)
}

/// Appends the JSON `entry` to the battery at `path`, which is created if it is missing. Returns
/// the battery's new number of certificates.
pub fn append_to_battery(
    path: &Path,
    id: &str,
    entry: &str,
    bounds: Bounds,
) -> Result<usize, AppendError> {
    let to_io_error = |source| AppendError::Io { path: path.into(), source };
    let target =
        fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(to_io_error)?;
    // The file is replaced by a rename, so the lock must be on its directory.
    let directory = target.parent().ok_or_else(|| AppendError::NotAFile { path: path.into() })?;
    let _lock = lock_directory(directory).map_err(to_io_error)?;
    let (old_bytes, permissions) = read_battery_file(path, bounds.bytes)?;
    let (new_bytes, entry_count) = append_and_validate(&old_bytes, id, entry, bounds)
        .map_err(|error| error.in_file(path.display()))?;
    write_atomically(&target, |out| out.write_all(&new_bytes)).map_err(to_io_error)?;
    if let Some(permissions) = permissions {
        fs::set_permissions(&target, permissions).map_err(to_io_error)?;
    }
    Ok(entry_count)
}

fn lock_directory(directory: &Path) -> io::Result<File> {
    fs::create_dir_all(directory)?;
    let handle = File::open(directory)?;
    handle.lock()?;
    Ok(handle)
}

/// The bytes and permissions of the writable file at `path`. A missing file has neither.
fn read_battery_file(
    path: &Path,
    limit: u64,
) -> Result<(Vec<u8>, Option<Permissions>), AppendError> {
    let path = path.to_owned();
    match fs::metadata(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok((Vec::new(), None)),
        Err(source) => Err(AppendError::Io { path, source }),
        Ok(metadata) if !metadata.is_file() => Err(AppendError::NotAFile { path }),
        Ok(metadata) if metadata.permissions().readonly() => Err(AppendError::ReadOnly { path }),
        Ok(metadata) if metadata.len() > limit => {
            Err(AppendError::TooLarge { path, size: metadata.len(), limit })
        }
        Ok(metadata) => {
            let bytes = fs::read(&path).map_err(|source| AppendError::Io { path, source })?;
            Ok((bytes, Some(metadata.permissions())))
        }
    }
}

/// The bytes of the extended battery, and its number of certificates.
fn append_and_validate(
    old_bytes: &[u8],
    id: &str,
    entry: &str,
    bounds: Bounds,
) -> Result<(Vec<u8>, usize), ParseError> {
    let new_bytes = append_entry(old_bytes, id, entry)?;
    let mut battery = Battery::default();
    battery.add_document(
        "",
        io::read_to_string(format::decode_text(&*new_bytes))?.into(),
        bounds,
    )?;
    Ok((new_bytes, battery.entries.len()))
}
