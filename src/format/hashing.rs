//! The digest of a text, taken as it is read or written.

use std::io::{self, Read, Write};

use sha2::{Digest, Sha256};

/// An incremental SHA-256. The default value is disabled and hashes nothing.
#[derive(Default)]
pub struct StreamHasher(Option<Sha256>);

pub struct HashingStream<'a, S>(S, &'a mut StreamHasher);

impl StreamHasher {
    pub fn new(is_enabled: bool) -> StreamHasher {
        StreamHasher(is_enabled.then(Sha256::new))
    }

    /// Wraps `stream`, so that every byte read or written is hashed.
    pub fn wrap_stream<S>(&mut self, stream: S) -> HashingStream<'_, S> {
        HashingStream(stream, self)
    }

    /// Hashes each of `lines`, followed by a line feed.
    pub fn add_lines<'a>(&mut self, lines: impl IntoIterator<Item = &'a String>) {
        for part in lines.into_iter().flat_map(|line| [line.as_bytes(), b"\n"]) {
            self.hash_prefix(part, part.len());
        }
    }

    /// Hashes the first `count` of `bytes`, and returns `count`.
    fn hash_prefix(&mut self, bytes: &[u8], count: usize) -> usize {
        self.0.iter_mut().for_each(|hasher| hasher.update(&bytes[..count]));
        count
    }

    /// The digest in hexadecimal, if hashing is enabled.
    pub fn finish(self) -> Option<String> {
        self.0.map(|hasher| hex::encode(hasher.finalize()))
    }
}

impl<R: Read> Read for HashingStream<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map(|count| self.1.hash_prefix(buffer, count))
    }
}

impl<W: Write> Write for HashingStream<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map(|count| self.1.hash_prefix(bytes, count))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
