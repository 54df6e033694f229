//! The header of a `.olean` file, and the layout that it selects.
//!
//! Neither the format version nor the Lean version determines the layout alone. Lean has changed
//! the meaning of stored bytes without incrementing the former, and a development build has the
//! version of the next release. So the pair must be one that a release writes.

use std::ops::{Range, RangeInclusive};

use super::error::FormatError;
use super::region::{WORD_SIZE, read_word};
use crate::syntax::Theory;

/// The releases of Lean 4 whose object layout and type theory are supported.
pub const MINOR_VERSIONS: RangeInclusive<u32> = 26..=38;

const MAGIC: &[u8] = b"olean";
const VERSION_OFFSET: usize = 5;
const FLAGS_OFFSET: usize = 6;
const LEAN_VERSION_RANGE: Range<usize> = 7..40;
/// The bytes before this offset identify the build of Lean.
pub const BASE_ADDRESS_OFFSET: usize = 80;
pub const HEADER_SIZE: usize = 88;
const GMP_FLAG: u8 = 1;

/// The representation of Lean's data structures, named after the first release that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layout {
    Lean426,
    /// `ModuleData` has tries of its constants (lean4 14362).
    Lean437,
    /// `InductiveVal` has feature flags (lean4 16595), `Literal` has `byteArrayVal` (16917), and a
    /// big number is a byte array (16240, 17053).
    Lean438,
}

#[derive(Clone, Debug)]
pub struct Header {
    pub lean_version: String,
    pub layout: Layout,
    pub uses_gmp: bool,
    pub base_address: u64,
    /// The offset of the pointer to the root object.
    pub root_offset: usize,
}

/// An error, after its offset in the file.
type Result<T> = std::result::Result<T, (usize, FormatError)>;

fn parse_number(text: &str) -> Option<u32> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

/// The minor version of `4.MINOR.PATCH[-SUFFIX]`. The suffix does not identify a development
/// build: conda-forge's builds of releases have `-pre` too.
fn parse_minor_version(text: &str) -> Option<u32> {
    let triple = text.split_once('-').map_or(text, |(triple, _suffix)| triple);
    let (minor, patch) = triple.strip_prefix("4.")?.split_once('.')?;
    parse_number(patch).and(parse_number(minor))
}

impl Layout {
    fn from_lean_version(text: &str) -> Option<Layout> {
        Some(match parse_minor_version(text).filter(|minor| MINOR_VERSIONS.contains(minor))? {
            ..=36 => Layout::Lean426,
            37 => Layout::Lean437,
            38.. => Layout::Lean438,
        })
    }

    pub fn get_theory(self) -> Theory {
        match self {
            Layout::Lean426 => Theory::Lean426,
            Layout::Lean437 => Theory::Lean437,
            Layout::Lean438 => Theory::Lean438,
        }
    }

    /// The format versions that these releases write, and the values of their flags. Version 3 is
    /// written only on request (lean4 13891). Version 4 came after the tries, and version 5 after
    /// the feature flags, so a development build that lacks either has another version.
    pub fn get_formats(self) -> (&'static [u8], &'static [u8]) {
        match self {
            Layout::Lean426 => (&[2, 3], &[0, GMP_FLAG]),
            Layout::Lean437 => (&[4], &[0, GMP_FLAG]),
            Layout::Lean438 => (&[5], &[0]),
        }
    }
}

/// From format version 3 on, the data follows its size, and precedes a table of closures and a
/// table of libraries. Each table has a 32-bit length, which is 0 in a module. Returns the offset
/// of the data.
fn check_sections(bytes: &[u8]) -> Result<usize> {
    let start = HEADER_SIZE + WORD_SIZE;
    let data_size = read_word(bytes, HEADER_SIZE).unwrap_or_default();
    match usize::try_from(data_size).ok().and_then(|size| bytes.get(start..)?.get(size..)) {
        Some([0, 0, 0, 0, 0, 0, 0, 0]) => Ok(start),
        _ => Err((HEADER_SIZE, FormatError::InvalidSections { data_size, file_size: bytes.len() })),
    }
}

impl Header {
    /// Reads the header of the file `bytes`, and checks the extent of its sections.
    pub fn read(bytes: &[u8]) -> Result<Header> {
        if !bytes.starts_with(MAGIC) {
            return Err((0, FormatError::BadMagic));
        }
        let base_address = read_word(bytes, BASE_ADDRESS_OFFSET)
            .filter(|_| bytes.len() >= HEADER_SIZE + WORD_SIZE)
            .ok_or((0, FormatError::Truncated))?;
        let (version, flags) = (bytes[VERSION_OFFSET], bytes[FLAGS_OFFSET]);
        let unpadded = bytes[LEAN_VERSION_RANGE].split(|&byte| byte == 0).next();
        let lean_version = String::from_utf8_lossy(unpadded.unwrap_or_default()).into_owned();
        let Some(layout) = Layout::from_lean_version(&lean_version) else {
            let error = FormatError::UnsupportedLean { version, lean_version };
            return Err((LEAN_VERSION_RANGE.start, error));
        };
        let (versions, flag_values) = layout.get_formats();
        if !versions.contains(&version) || !flag_values.contains(&flags) {
            let error = FormatError::UnknownHeader { version, flags, lean_version, layout };
            return Err((VERSION_OFFSET, error));
        }
        let root_offset = if version == 2 { HEADER_SIZE } else { check_sections(bytes)? };
        Ok(Header { lean_version, layout, uses_gmp: flags == GMP_FLAG, base_address, root_offset })
    }
}
