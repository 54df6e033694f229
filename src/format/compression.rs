//! Streams in gzip, Zstandard or xz, which are recognised by their magic numbers.

use std::cell::Cell;
use std::io::{self, BufReader, Cursor, Read};
use std::rc::Rc;

use liblzma::stream::{CONCATENATED, Stream};

use super::Bounds;

/// A stream may expand to [`FREE_EXPANSION_BYTES`], plus this multiple of its stored bytes so far.
/// [`Bounds::bytes`] limits one line of an export, so it does not limit the whole stream.
const MAX_EXPANSION_RATIO: u64 = 256;
const FREE_EXPANSION_BYTES: u64 = 32 << 20;
/// A decoder may have this much memory for its window, or [`Bounds::bytes`] if that is greater.
const MIN_WINDOW_LIMIT: u64 = 128 << 20;
const MAX_ZSTD_WINDOW_LOG: u32 = 31;
const MAX_MAGIC_LENGTH: u64 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
}

impl Compression {
    /// The compression of a stream that begins with `head`. No text begins with these bytes.
    pub fn from_magic(head: &[u8]) -> Option<Compression> {
        match head {
            [0x1f, 0x8b, ..] => Some(Compression::Gzip),
            // `pzstd` begins with a skippable frame.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some(Compression::Zstd)
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Compression::Xz),
            _ => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Compression::Gzip => "gzip",
            Compression::Zstd => "Zstandard",
            Compression::Xz => "xz",
        }
    }

    /// Each decoder reads every member, frame or stream, and fails on any other trailing bytes.
    /// One that stopped after the first would leave declarations unchecked.
    fn create_decoder<'a>(
        self,
        stored: impl Read + 'a,
        bounds: Bounds,
    ) -> io::Result<Box<dyn Read + 'a>> {
        let stored = BufReader::with_capacity(1 << 15, stored);
        let window_limit = bounds.bytes.max(MIN_WINDOW_LIMIT);
        Ok(match self {
            Compression::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(stored)),
            Compression::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(stored)?;
                decoder.window_log_max(window_limit.ilog2().min(MAX_ZSTD_WINDOW_LOG))?;
                Box::new(decoder)
            }
            Compression::Xz => {
                let stream = Stream::new_stream_decoder(window_limit, CONCATENATED)?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(stored, stream))
            }
        })
    }
}

#[derive(Debug, thiserror::Error)]
enum DecompressionError {
    #[error("the {} stream is truncated, or other bytes follow it", .0.as_str())]
    Truncated(Compression),
    #[error("the {} stream cannot be decompressed: {}", .0.as_str(), .1)]
    Invalid(Compression, io::Error),
    #[error(
        "the {} stream expands {stored_count} bytes to {output_count}, over the limit of \
         {FREE_EXPANSION_BYTES} plus {MAX_EXPANSION_RATIO} for each byte (decompress it first)",
        compression.as_str()
    )]
    Expansion { compression: Compression, stored_count: u64, output_count: u64 },
}

/// The contents of a stream that may be compressed.
pub struct Decompressor<'a> {
    output: Box<dyn Read + 'a>,
    compression: Option<Compression>,
    stored_count: Rc<Cell<u64>>,
    output_count: u64,
    has_failed: bool,
}

impl<'a> Decompressor<'a> {
    pub fn new(mut stored: impl Read + 'a, bounds: Bounds) -> io::Result<Self> {
        let mut head = Vec::new();
        (&mut stored).take(MAX_MAGIC_LENGTH).read_to_end(&mut head)?;
        let compression = Compression::from_magic(&head);
        let (stored, stored_count) = (Cursor::new(head).chain(stored), Rc::default());
        let output = match compression {
            Some(compression) => compression
                .create_decoder(CountingReader(stored, Rc::clone(&stored_count)), bounds)?,
            None => Box::new(stored),
        };
        Ok(Decompressor { output, compression, stored_count, output_count: 0, has_failed: false })
    }

    /// Reads the rest of a compressed stream, whose checksum is at its end.
    pub fn verify_remainder(&mut self) -> io::Result<()> {
        if self.compression.is_some() && !self.has_failed {
            io::copy(self, &mut io::sink())?;
        }
        Ok(())
    }

    fn read_compressed(
        &mut self,
        compression: Compression,
        buffer: &mut [u8],
    ) -> Result<usize, DecompressionError> {
        let count = self.output.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => DecompressionError::Truncated(compression),
            _ => DecompressionError::Invalid(compression, error),
        })?;
        self.output_count += count as u64;
        let (stored_count, output_count) = (self.stored_count.get(), self.output_count);
        if output_count > FREE_EXPANSION_BYTES + stored_count * MAX_EXPANSION_RATIO {
            return Err(DecompressionError::Expansion { compression, stored_count, output_count });
        }
        Ok(count)
    }
}

impl Read for Decompressor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(compression) = self.compression else { return self.output.read(buffer) };
        let result = self.read_compressed(compression, buffer);
        self.has_failed |= result.is_err();
        result.map_err(io::Error::other)
    }
}

/// Adds the length of each read to a shared count.
struct CountingReader<R>(R, Rc<Cell<u64>>);

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.update(|total| total + count as u64))
    }
}
