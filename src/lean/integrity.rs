//! Detecting corruption of the artifacts of a cached build.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::format::StreamHasher;
use crate::process::output_file::write_atomically;

const RECORD_FILE: &str = "products.json";

/// One artifact, as it was built.
#[derive(Serialize, Deserialize)]
struct Artifact {
    /// Relative to the build's directory.
    path: PathBuf,
    sha256: Option<String>,
    is_executable: bool,
    /// While this is unchanged, the file is not hashed again.
    stamp: String,
}

impl Artifact {
    fn read(directory: &Path, path: &Path) -> io::Result<Artifact> {
        let file = File::open(directory.join(path))?;
        let (metadata, mut hashing) = (file.metadata()?, StreamHasher::new(true));
        io::copy(&mut hashing.wrap_stream(file), &mut io::sink())?;
        Ok(Artifact {
            path: path.to_owned(),
            sha256: hashing.finish(),
            is_executable: metadata.mode() & 0o100 != 0,
            stamp: format_stamp(&metadata),
        })
    }
}

/// Every write and every change of mode updates the ctime, which no program can set.
fn format_stamp(metadata: &Metadata) -> String {
    format!("{} {} {}.{}", metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec())
}

/// Records the digest of the file `root`, or of each file under it, in the build's `directory`.
pub fn record_artifacts(directory: &Path, root: &Path) -> io::Result<()> {
    let (mut artifacts, mut pending) = (Vec::new(), vec![root.to_owned()]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            for entry in path.read_dir()? {
                pending.push(entry?.path());
            }
        } else {
            artifacts
                .push(Artifact::read(directory, path.strip_prefix(directory).unwrap_or(&path))?);
        }
    }
    write_record(directory, &artifacts)
}

/// Whether each artifact in `directory` matches its record. A missing file is an error.
pub fn verify_artifacts(directory: &Path) -> io::Result<bool> {
    let mut artifacts: Vec<Artifact> =
        serde_json::from_slice(&std::fs::read(directory.join(RECORD_FILE))?)?;
    let mut has_new_stamps = false;
    for recorded in &mut artifacts {
        if format_stamp(&directory.join(&recorded.path).metadata()?) != recorded.stamp {
            let actual = Artifact::read(directory, &recorded.path)?;
            if actual.sha256 != recorded.sha256 || actual.is_executable != recorded.is_executable {
                return Ok(false);
            }
            (*recorded, has_new_stamps) = (actual, true);
        }
    }
    if has_new_stamps {
        // The cache was copied or restored. If it is read-only, the next run hashes again.
        let _ = write_record(directory, &artifacts);
    }
    Ok(true)
}

fn write_record(directory: &Path, artifacts: &[Artifact]) -> io::Result<()> {
    write_atomically(&directory.join(RECORD_FILE), |out| Ok(serde_json::to_writer(out, artifacts)?))
}
