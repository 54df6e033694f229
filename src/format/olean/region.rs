//! The files of one module as a graph of Lean runtime objects, with every access checked.
//!
//! A file is a header, a pointer to the root object, and the objects. A pointer is the address
//! that its target has when each file is mapped at the base address in its header. Lean writes an
//! object after everything that it points to, and a pointer that does not lead backwards is an
//! error here, so every traversal terminates.

use std::fs::File;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use sha2::{Digest, Sha256};

use super::error::{DecodeError, FileError, FormatError, Result};
use super::header::{BASE_ADDRESS_OFFSET, HEADER_SIZE, Header, Layout};
use super::stamp::FileStamp;
use crate::format::{Bounds, InputError, ParseError};

/// The least offset of an object in any format.
const FIRST_OBJECT_OFFSET: usize = HEADER_SIZE + WORD_SIZE;

/// The size of a pointer, and the alignment of an object.
pub const WORD_SIZE: usize = 8;
const CACHE_LINE_SIZE: usize = 64;
const ARRAY_TAG: u8 = 246;
const SCALAR_ARRAY_TAG: u8 = 248;
const STRING_TAG: u8 = 249;
const BIG_NUMBER_TAG: u8 = 250;

const NATURAL: &str = "a natural number";

/// One file.
struct Part {
    path: PathBuf,
    bytes: Mmap,
    stamp: FileStamp,
    header: Header,
    /// The position of its first byte in the region.
    start: usize,
}

/// The files of a module, in order. A *position* is an offset into their concatenation.
#[derive(Default)]
pub struct Region {
    parts: Vec<Part>,
}

/// A tagged scalar or a pointer.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    word: u64,
    /// The position of the object that has this field.
    pub owner: usize,
}

/// An object whose header is in bounds.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    /// From its header to the end of its file.
    bytes: &'a [u8],
    pub position: usize,
}

impl Field {
    #[inline]
    pub fn as_scalar(self) -> Option<u64> {
        (self.word & 1 == 1).then_some(self.word >> 1)
    }

    pub fn is_same_value(self, other: Field) -> bool {
        self.word == other.word
    }
}

#[allow(unsafe_code)]
fn map_file(path: &Path) -> std::io::Result<(Mmap, FileStamp)> {
    let file = File::open(path)?;
    let stamp = FileStamp::new(&file.metadata()?);
    // SAFETY: the mapping is read-only, and valid unless the file is modified in place. Lean
    // replaces a compiled file by renaming a new one over it, since it maps these files too.
    Ok((unsafe { Mmap::map(&file) }?, stamp))
}

#[inline(always)]
pub fn read_word(bytes: &[u8], offset: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn describe_error(path: &Path, offset: usize, error: FormatError) -> InputError {
    ParseError::new(FileError { offset, error }).in_file(path.display())
}

impl Part {
    /// Whether both files come from one build of Lean, and no address is in both.
    fn is_compatible(&self, other: &Part) -> bool {
        let contains = |part: &Part, address: u64| {
            address.wrapping_sub(part.header.base_address) < part.bytes.len() as u64
        };
        self.bytes[..BASE_ADDRESS_OFFSET] == other.bytes[..BASE_ADDRESS_OFFSET]
            && !contains(self, other.header.base_address)
            && !contains(other, self.header.base_address)
    }
}

impl Region {
    /// Appends a file, and returns the pointer to its root object.
    pub fn add_part(
        &mut self,
        path: &Path,
        bounds: Bounds,
        expected_stamp: Option<&FileStamp>,
    ) -> std::result::Result<Field, InputError> {
        let (bytes, stamp) =
            map_file(path).map_err(|error| ParseError::from(error).in_file(path.display()))?;
        if expected_stamp.is_some_and(|expected| *expected != stamp) {
            return Err(ParseError::new(FormatError::FileChanged).in_file(path.display()));
        }
        if bytes.len() as u64 > bounds.bytes {
            return Err(bounds.build_size_error().in_file(path.display()));
        }
        let header =
            Header::read(&bytes).map_err(|(offset, error)| describe_error(path, offset, error))?;
        let part = Part { path: path.into(), bytes, stamp, header, start: self.get_size() };
        if !self.parts.iter().all(|earlier| earlier.is_compatible(&part)) {
            return Err(describe_error(path, 0, FormatError::ForeignPart));
        }
        let word = read_word(&part.bytes, part.header.root_offset).unwrap_or_default();
        // The root is the one pointer that leads forwards.
        let root = Field { word, owner: part.start + part.bytes.len() - 1 };
        let root_position = part.start + part.header.root_offset;
        self.parts.push(part);
        let invalid =
            |_| self.describe_error(FormatError::InvalidPointer(word).at_position(root_position));
        self.get_object(root).map_err(invalid)?;
        Ok(root)
    }

    pub fn list_stamps(&self) -> Vec<FileStamp> {
        self.parts.iter().map(|part| part.stamp).collect()
    }

    /// An upper bound on every position.
    pub fn get_size(&self) -> usize {
        let end = self.parts.last().map_or(0, |part| part.start + part.bytes.len());
        end.next_multiple_of(WORD_SIZE)
    }

    /// The header of the first file, which must have been added. The others differ from it only
    /// in their base addresses.
    #[inline]
    pub fn get_header(&self) -> &Header {
        &self.parts[0].header
    }

    /// The SHA-256 of the concatenated files, in hexadecimal.
    pub fn compute_digest(&self) -> String {
        let hasher =
            self.parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(&*part.bytes));
        hex::encode(hasher.finalize())
    }

    /// The error with its file and its offset in that file.
    pub fn describe_error(&self, DecodeError(error): DecodeError) -> InputError {
        let (position, error) = match *error {
            (_, FormatError::Import(error)) => return error,
            located => located,
        };
        let index = self.parts.iter().rposition(|part| part.start <= position);
        let part = &self.parts[index.expect("an error comes from a part")];
        describe_error(&part.path, position - part.start, error)
    }

    /// The target of a pointer. This does not read it.
    #[inline(always)]
    pub fn get_object(&self, field: Field) -> Result<Object<'_>> {
        for part in self.parts.iter().rev() {
            let offset = usize::try_from(field.word.wrapping_sub(part.header.base_address));
            if let Ok(offset @ FIRST_OBJECT_OFFSET..) = offset
                && let Some(bytes) = part.bytes.get(offset..)
                && bytes.len() >= WORD_SIZE
                && (field.word | offset as u64).is_multiple_of(WORD_SIZE as u64)
                && part.start + offset < field.owner
            {
                return Ok(Object { bytes, position: part.start + offset });
            }
        }
        Err(FormatError::InvalidPointer(field.word).at_position(field.owner))
    }

    /// The little-endian bytes of a big natural number.
    pub fn get_big_number(&self, field: Field) -> Result<&[u8]> {
        let (object, header) = (self.get_object(field)?, self.get_header());
        if header.layout >= Layout::Lean438 {
            return object.get_digits();
        }
        let object = object.expect_tag(BIG_NUMBER_TAG, NATURAL)?;
        let first_word = object.get_word(1)?;
        // GMP: 32-bit capacity, signed 32-bit count, pointer, 64-bit digits.
        // Lean's own encoding: sign byte, 64-bit count, pointer, 32-bit digits.
        let (is_negative, digit_count, digit_size, pointer_index) = match header.uses_gmp {
            true => (first_word >> 63 == 1, first_word >> 32, 8, 2),
            false => (first_word as u8 != 0, object.get_word(2)?, 4, 3),
        };
        let offset = (pointer_index + 1) * WORD_SIZE;
        if is_negative {
            return Err(FormatError::NegativeNumber.at_position(object.position));
        }
        if object.get_word(pointer_index)? != field.word.wrapping_add(offset as u64) {
            return Err(FormatError::InvalidNumber.at_position(object.position));
        }
        object.get_bytes(offset, digit_count.saturating_mul(digit_size))
    }
}

impl<'a> Object<'a> {
    #[inline(always)]
    pub fn get_tag(self) -> u8 {
        self.bytes[7]
    }

    #[inline(always)]
    fn get_field_count(self) -> u8 {
        self.bytes[6]
    }

    /// The size in bytes of a constructor object.
    #[inline(always)]
    fn get_size(self) -> u16 {
        u16::from_le_bytes([self.bytes[4], self.bytes[5]])
    }

    /// Reads up to `length` bytes from this object on. A sequential read brings them into the CPU
    /// cache faster than following their pointers does.
    pub fn prefetch_bytes(self, length: usize) {
        let lines = self.bytes[..length.min(self.bytes.len())].iter().step_by(CACHE_LINE_SIZE);
        std::hint::black_box(lines.fold(0, |parity, byte| parity ^ byte));
    }

    #[cold]
    pub fn report_mismatch(self, expected: &'static str) -> DecodeError {
        let (tag, field_count, size) = (self.get_tag(), self.get_field_count(), self.get_size());
        FormatError::UnexpectedObject { expected, tag, field_count, size }
            .at_position(self.position)
    }

    pub fn expect_tag(self, tag: u8, expected: &'static str) -> Result<Self> {
        if self.get_tag() == tag { Ok(self) } else { Err(self.report_mismatch(expected)) }
    }

    fn get_word(self, index: usize) -> Result<u64> {
        read_word(self.bytes, index * WORD_SIZE)
            .ok_or_else(|| FormatError::Truncated.at_position(self.position))
    }

    #[inline(always)]
    fn get_bytes(self, offset: usize, length: u64) -> Result<&'a [u8]> {
        let bytes = || self.bytes.get(offset..)?.get(..usize::try_from(length).ok()?);
        bytes().ok_or_else(|| FormatError::Truncated.at_position(self.position))
    }

    /// The `FIELDS` fields of a constructor object, and the first `SCALARS` bytes after them.
    #[inline(always)]
    pub fn get_layout<const FIELDS: usize, const SCALARS: usize>(
        self,
        expected: &'static str,
    ) -> Result<([Field; FIELDS], [u8; SCALARS])> {
        let scalar_offset = (1 + FIELDS) * WORD_SIZE;
        let size = (scalar_offset + SCALARS).next_multiple_of(WORD_SIZE);
        let declared_size = usize::from(self.get_size());
        if usize::from(self.get_field_count()) != FIELDS
            || !(scalar_offset + SCALARS..=size).contains(&declared_size)
        {
            return Err(self.report_mismatch(expected));
        }
        let bytes = self.get_bytes(0, size as u64)?;
        let words = bytes.as_chunks().0;
        let get_field = |index: usize| Field {
            word: u64::from_le_bytes(words[1 + index]),
            owner: self.position,
        };
        let get_scalar = |index: usize| bytes[scalar_offset + index];
        Ok((std::array::from_fn(get_field), std::array::from_fn(get_scalar)))
    }

    /// [`Object::get_layout`] for a structure, whose tag is 0.
    pub fn get_structure<const FIELDS: usize, const SCALARS: usize>(
        self,
        expected: &'static str,
    ) -> Result<([Field; FIELDS], [u8; SCALARS])> {
        self.expect_tag(0, expected)?.get_layout(expected)
    }

    /// The `Bool` values of scalar bytes of this object.
    pub fn decode_flags<const COUNT: usize>(self, bytes: [u8; COUNT]) -> Result<[bool; COUNT]> {
        match bytes.iter().find(|&&byte| byte > 1) {
            Some(&byte) => Err(self.report_scalar("a Bool", byte.into())),
            None => Ok(bytes.map(|byte| byte == 1)),
        }
    }

    pub fn report_scalar(self, expected: &'static str, value: u64) -> DecodeError {
        FormatError::UnexpectedScalar { expected, value }.at_position(self.position)
    }

    /// The elements of an array, which follow its length and capacity.
    pub fn get_elements(self) -> Result<impl ExactSizeIterator<Item = Field> + use<'a>> {
        let length = self.expect_tag(ARRAY_TAG, "an array")?.get_word(1)?;
        let bytes = self.get_bytes(3 * WORD_SIZE, length.saturating_mul(WORD_SIZE as u64))?;
        let owner = self.position;
        Ok(bytes
            .as_chunks()
            .0
            .iter()
            .map(move |&word| Field { word: u64::from_le_bytes(word), owner }))
    }

    /// The element `index` of an array whose length is known to exceed it.
    pub fn get_element(self, index: u32) -> Result<Field> {
        Ok(Field { word: self.get_word(3 + index as usize)?, owner: self.position })
    }

    /// The contents of a `ByteArray`, which follow its length and capacity. The size of an element
    /// is stored where a constructor object has its field count.
    pub fn get_byte_array(self, expected: &'static str) -> Result<&'a [u8]> {
        if self.expect_tag(SCALAR_ARRAY_TAG, expected)?.get_field_count() != 1 {
            return Err(self.report_mismatch(expected));
        }
        self.get_bytes(3 * WORD_SIZE, self.get_word(1)?)
    }

    /// The 64-bit digits of a big number that is a `ByteArray`. Lean computes wrongly with a partial
    /// digit, a leading zero, or a number that fits in a scalar.
    fn get_digits(self) -> Result<&'a [u8]> {
        let bytes = self.get_byte_array(NATURAL)?;
        match bytes.as_chunks::<WORD_SIZE>() {
            (&[digit], []) if u64::from_le_bytes(digit) >= 1 << 63 => Ok(bytes),
            (&[_, .., digit], []) if digit != [0; WORD_SIZE] => Ok(bytes),
            _ => Err(FormatError::UnnormalizedNumber(bytes.len()).at_position(self.position)),
        }
    }

    /// The text of a string, which follows its size, capacity and character count.
    pub fn get_text(self) -> Result<&'a str> {
        let size = self.expect_tag(STRING_TAG, "a string")?.get_word(1)?;
        let text = self.get_bytes(4 * WORD_SIZE, size)?.strip_suffix(&[0]);
        text.and_then(|text| str::from_utf8(text).ok())
            .ok_or_else(|| FormatError::InvalidString.at_position(self.position))
    }
}
