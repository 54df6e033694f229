//! Detecting that a file has changed without reading it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// More than the resolution of any common file system's timestamps.
const RACY_SECONDS: i64 = 3;

/// The metadata that a change to a file changes. No program can set `ctime`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp {
    device: u64,
    inode: u64,
    pub size: u64,
    /// Both are seconds and nanoseconds.
    mtime: (i64, i64),
    ctime: (i64, i64),
}

impl FileStamp {
    pub fn new(metadata: &Metadata) -> FileStamp {
        FileStamp {
            device: metadata.dev(),
            inode: metadata.ino(),
            size: metadata.size(),
            mtime: (metadata.mtime(), metadata.mtime_nsec()),
            ctime: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    /// Whether a write after `time` could have the same timestamps, as in git's "racy" entries.
    pub fn is_racy(&self, time: SystemTime) -> bool {
        let seconds = time.duration_since(UNIX_EPOCH).map_or(0, |age| age.as_secs().cast_signed());
        self.mtime.0.max(self.ctime.0) >= seconds - RACY_SECONDS
    }
}
