//! The result cache: a directory of checksummed files, each named by the SHA-256 of its inputs.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use sha2::{Digest as _, Sha256};

use super::builtin::BUILD_ID;
use crate::format::olean::FileStamp;
use crate::lean::project::{FileHasher, compute_file_hash};
use crate::syntax::Digest;

const DAY: Duration = Duration::from_hours(24);

/// The file whose modification time is that of the last eviction.
const EVICTION_MARKER: &str = "last-eviction";

/// Which entries are kept. The least recently used go first.
#[derive(Clone, Copy)]
pub struct EvictionPolicy {
    pub max_age: Duration,
    pub max_bytes: u64,
}

impl Default for EvictionPolicy {
    fn default() -> Self {
        EvictionPolicy { max_age: 30 * DAY, max_bytes: 2 << 30 }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the result cache {} cannot be written: {source}", directory.display())]
pub struct CacheError {
    directory: PathBuf,
    source: io::Error,
}

#[derive(Clone)]
pub struct ResultCache {
    directory: PathBuf,
    /// Part of every key.
    pub build_id: &'static str,
    pub eviction_policy: EvictionPolicy,
    first_error: Arc<OnceLock<CacheError>>,
}

pub(super) fn encode_value(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).expect("plain data can be serialized")
}

fn compute_checksum(key: &Digest, payload: &[u8]) -> Digest {
    Sha256::new().chain_update(key).chain_update(payload).finalize().into()
}

/// A time in the future counts as now.
fn get_age(metadata: &fs::Metadata) -> Duration {
    metadata.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

/// Computes Lake's hash of a file. With a cache, that is remembered by the file's stamp.
pub(super) fn create_file_hasher(cache: Option<&ResultCache>) -> FileHasher {
    match cache.cloned() {
        Some(cache) => Box::new(move |path| cache.recall_file_hash(path)),
        None => Box::new(compute_file_hash),
    }
}

impl ResultCache {
    /// The cache in `results` under `cache_directory`. Nothing is created until an entry is written.
    pub fn new(cache_directory: &Path) -> ResultCache {
        ResultCache {
            directory: cache_directory.join("results"),
            build_id: BUILD_ID,
            eviction_policy: EvictionPolicy::default(),
            first_error: Arc::default(),
        }
    }

    /// The key of the entry of this `kind` that is a function of `inputs` and the build.
    pub(super) fn compute_key(&self, kind: &str, inputs: impl Serialize) -> Digest {
        Sha256::digest(encode_value(&(self.build_id, kind, inputs))).into()
    }

    fn get_entry_path(&self, key: &Digest) -> PathBuf {
        self.directory.join(hex::encode(&key[..1])).join(hex::encode(&key[1..]))
    }

    /// `None` if the entry is missing or damaged.
    pub(super) fn read_entry(&self, key: &Digest) -> Option<Vec<u8>> {
        let mut file = File::open(self.get_entry_path(key)).ok()?;
        let metadata = file.metadata().ok()?;
        let mut bytes = vec![0; metadata.len().try_into().ok()?];
        file.read_exact(&mut bytes).ok()?;
        let (payload, checksum) = bytes.split_last_chunk()?;
        if compute_checksum(key, payload) != *checksum {
            return None;
        }
        if get_age(&metadata) > DAY {
            // This postpones the entry's eviction. A read-only cache is still useful.
            let _ = file.set_modified(SystemTime::now());
        }
        bytes.truncate(payload.len());
        Some(bytes)
    }

    /// Replaces the entry atomically. A failure is kept for [`ResultCache::get_write_error`].
    pub(super) fn write_entry(&self, key: &Digest, payload: &[u8]) {
        let path = self.get_entry_path(key);
        let write_file = || {
            let directory = path.parent().unwrap_or(&path);
            fs::create_dir_all(directory)?;
            // Eviction removes a temporary file that a killed process leaves.
            let mut file =
                tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
            file.write_all(&[payload, &compute_checksum(key, payload)].concat())?;
            Ok(file.persist(&path).map(drop)?)
        };
        if let Err(source) = write_file() {
            self.first_error
                .get_or_init(|| CacheError { directory: self.directory.clone(), source });
        }
    }

    fn recall_file_hash(&self, path: &Path) -> io::Result<u64> {
        let (start_time, stamp) = (SystemTime::now(), FileStamp::new(&path.metadata()?));
        let key = self.compute_key("file hash", stamp);
        if let Some(bytes) = self.read_entry(&key).and_then(|bytes| bytes.try_into().ok()) {
            return Ok(u64::from_le_bytes(bytes));
        }
        let hash = compute_file_hash(path)?;
        if !stamp.is_racy(start_time) && FileStamp::new(&path.metadata()?) == stamp {
            self.write_entry(&key, &hash.to_le_bytes());
        }
        Ok(hash)
    }

    /// The Lake project around `directory`, if the cache is inside it too.
    pub fn find_enclosing_project(&self, directory: &Path) -> Option<PathBuf> {
        let has_lakefile = |directory: &&Path| {
            ["lakefile.lean", "lakefile.toml"].iter().any(|file| directory.join(file).exists())
        };
        let directory = directory.canonicalize().ok()?;
        let project = directory.ancestors().find(has_lakefile)?;
        // What precedes a `..` is only passed through.
        let mut is_passed_through = false;
        let ancestors = self
            .directory
            .ancestors()
            .take_while(|path| !std::mem::replace(&mut is_passed_through, path.ends_with("..")));
        let mut ancestors = ancestors.filter_map(|path| path.canonicalize().ok());
        ancestors.any(|path| path.starts_with(project)).then(|| project.to_owned())
    }

    pub fn get_write_error(&self) -> Option<&CacheError> {
        self.first_error.get()
    }

    /// Applies the eviction policy, at most once a day. A file that cannot be removed stays.
    pub(super) fn evict_entries(&self) {
        let marker = self.directory.join(EVICTION_MARKER);
        if marker.metadata().is_ok_and(|metadata| get_age(&metadata) < DAY)
            || fs::write(&marker, "\n").is_err()
        {
            return;
        }
        let list_children = |path: PathBuf| path.read_dir().into_iter().flatten().flatten();
        let files =
            list_children(self.directory.clone()).flat_map(|child| list_children(child.path()));
        let describe_file = |file: fs::DirEntry| {
            file.metadata().ok().map(|metadata| (get_age(&metadata), metadata.len(), file.path()))
        };
        let mut files: Vec<_> = files.filter_map(describe_file).collect();
        files.sort_unstable();
        let mut total_size = 0;
        for (age, size, path) in files {
            total_size += size;
            if age > self.eviction_policy.max_age || total_size > self.eviction_policy.max_bytes {
                let _ = fs::remove_file(path);
            }
        }
    }
}
