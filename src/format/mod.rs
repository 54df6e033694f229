//! Readers and writers. `docs/formats.md` describes each format.

pub mod binders;
mod compression;
mod edition;
mod error;
pub mod exact_name;
mod hashing;
pub mod json;
mod lean_file;
pub mod lean_printer;
pub mod module;
pub mod name_query;
pub mod ndjson;
pub mod notation;
pub mod olean;
pub mod schema;
mod tree_size;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use crate::syntax::Natural;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub(crate) use compression::Decompressor;
use edition::{check_features, parse_bytes, parse_theory};
use error::ErrorKind;
pub use error::{AmbiguousLineBreak, InputError, LimitError, ParseError};
pub use hashing::StreamHasher;
pub use json::{Battery, Entry};
pub use ndjson::Export;

/// The contents of a file that holds proofs.
pub enum Input {
    Battery(Battery),
    Export(Export),
}

/// The options of [`read_input`].
#[derive(Clone, Copy, Default)]
pub struct ReadOptions<'a> {
    pub bounds: Bounds,
    /// A file that receives a copy of an export's text.
    pub copy: Option<&'a File>,
    /// With more than one, an export is decoded on one thread and interned on another.
    pub jobs: usize,
    /// The size of the file in bytes, or 0 if it is unknown. It affects only what is preallocated.
    pub size_hint: u64,
}

/// Bounds on what a reader takes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
pub struct Bounds {
    /// Terms inside terms, as written.
    pub nesting: u32,
    /// Bytes in a document of JSON or notation, or in one line of an export.
    pub bytes: u64,
    /// Digits in a literal.
    pub digits: usize,
}

impl Default for Bounds {
    fn default() -> Self {
        Bounds { nesting: 250_000, bytes: 2 << 30, digits: 1_000_000 }
    }
}

impl Bounds {
    fn parse_natural(&self, digits: &str) -> Result<Natural, ErrorKind> {
        if digits.len() > self.digits {
            return Err(LimitError::Digits(self.digits).into());
        }
        let is_decimal = digits.bytes().all(|byte| byte.is_ascii_digit());
        let number = is_decimal.then(|| Natural::from_str_radix(digits, 10).ok()).flatten();
        number.ok_or_else(|| ErrorKind::NonDecimalLiteral(digits.chars().take(40).collect()))
    }

    pub(crate) fn build_nesting_error(&self) -> LimitError {
        LimitError::Nesting(self.nesting)
    }

    pub(crate) fn build_size_error(&self) -> ParseError {
        ParseError::from_kind(LimitError::Bytes(self.bytes))
    }
}

/// Converts an index or count to `u32`. No valid index or count reaches `u32::MAX`, so saturation
/// does not change a verdict.
fn saturate_to_u32(number: u64) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

/// The bytes of `source` as UTF-8, without a byte-order mark.
pub fn decode_text(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// Encodes `text` as the byte-order mark of `file` specifies, without a mark of its own.
fn encode_as_file(file: &[u8], text: &str) -> Vec<u8> {
    let to_bytes = match Encoding::for_bom(file) {
        Some((encoding, _)) if encoding == UTF_16LE => u16::to_le_bytes,
        Some((encoding, _)) if encoding == UTF_16BE => u16::to_be_bytes,
        _ => return text.into(),
    };
    // `encoding_rs` decodes UTF-16, but has no encoder for it.
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// Reads a small file, such as a manifest, and returns its text and digest.
pub fn read_text(path: &Path) -> Result<(String, String), InputError> {
    let mut hasher = StreamHasher::new(true);
    let text = File::open(path)
        .and_then(|file| Decompressor::new(hasher.wrap_stream(file), Bounds::default()))
        .and_then(|contents| io::read_to_string(decode_text(contents)));
    let text = text.map_err(|error| ParseError::from(error).in_file(path.display()))?;
    Ok((text, hasher.finish().unwrap_or_default()))
}

/// Reads a manifest or a registry of a supported `schema_version`, and returns it with its digest.
pub fn read_settings<T: serde::de::DeserializeOwned>(
    path: &Path,
) -> Result<(T, String), InputError> {
    let (text, digest) = read_text(path)?;
    Ok((parse_versioned(&text).map_err(|error| error.in_file(path.display()))?, digest))
}

/// Parses a JSON document. An unsupported `schema_version` is reported before any other key.
pub fn parse_versioned<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, ParseError> {
    #[derive(serde::Deserialize)]
    #[serde(expecting = "an object with the key `schema_version`")]
    struct Versioned {
        schema_version: u64,
    }
    let Versioned { schema_version } = serde_json::from_str(text)?;
    json::check_version(schema_version).map_err(ParseError::from_kind)?;
    Ok(serde_json::from_str(text)?)
}

/// As [`read_input`], from the bytes of a file: compressed or not, and in any supported encoding.
pub fn read_stored_input(
    name: &str,
    stored: impl Read,
    options: ReadOptions,
) -> Result<Input, InputError> {
    let locate_error =
        |error| lean_file::add_lean_file_hint(name, ParseError::from(error)).in_file(name);
    let mut contents = Decompressor::new(stored, options.bounds).map_err(locate_error)?;
    let input = read_input(name, decode_text(&mut contents), options);
    // Corruption produces malformed text before the checksum fails, and is the error to report.
    contents.verify_remainder().map_err(locate_error)?;
    input
}

/// Reads a certificate, a battery or a Lean export, whichever the UTF-8 text of `source` is.
pub fn read_input(
    name: &str,
    source: impl Read,
    options: ReadOptions,
) -> Result<Input, InputError> {
    let input = detect_and_read(name, source, options);
    input.map_err(|error| lean_file::add_lean_file_hint(name, error).in_file(name))
}

fn detect_and_read(
    name: &str,
    source: impl Read,
    options: ReadOptions,
) -> Result<Input, ParseError> {
    let bounds = options.bounds;
    let mut source = BufReader::with_capacity(1 << 16, source);
    let mut head = Vec::new();
    // Reads through the first non-blank line, or the longest prefix that a `meta` line needs.
    let mut blank_length = 0;
    while blank_length as u64 <= bounds.bytes
        && (&mut source).take(1 << 16).read_until(b'\n', &mut head)? > 0
        && head[blank_length..].trim_ascii().is_empty()
    {
        blank_length = head.len();
    }
    lean_file::check_magic(&head)?;
    if ndjson::is_header(head.trim_ascii())? {
        return ndjson::read(&mut Cursor::new(head).chain(source), options).map(Input::Export);
    }
    // If the allocation fails, the buffer grows on demand.
    let _ = head.try_reserve(options.size_hint.min(bounds.bytes).try_into().unwrap_or(0));
    source.take(bounds.bytes.saturating_add(1)).read_to_end(&mut head)?;
    if head.len() as u64 > bounds.bytes {
        return Err(bounds.build_size_error());
    }
    let text = String::from_utf8(head).map_err(|error| {
        let valid_prefix = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        ParseError::from_kind(ErrorKind::InvalidUtf8).after_text(valid_prefix)
    })?;
    let mut battery = Battery::default();
    battery.add_document(name, text.into(), bounds)?;
    battery.store.freeze();
    Ok(Input::Battery(battery))
}
