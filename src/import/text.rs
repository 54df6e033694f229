//! The encoding and line endings of text inputs.

use std::io::Read;
use std::ops::Range;

use super::error::{ErrorKind, Offset, Result, ValidationError};
use crate::format;

pub fn decode_bytes(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(bytes.len());
    format::decode_text(bytes).read_to_end(&mut text).expect("a slice has no I/O errors");
    text
}

/// Rejects a carriage return that has text after it on one line of `text[range]`. CaDiCaL and cvc5
/// end a comment only at a line feed, but an editor may display that text on a separate line.
pub fn check_line_endings(text: &[u8], range: Range<usize>) -> Result<()> {
    let mut offset = range.start;
    for line in text[range].split_inclusive(|&byte| byte == b'\n') {
        if let Some(index) = memchr::memchr(b'\r', line.trim_ascii_end()) {
            let offset = Offset::Text(offset + index);
            return Err(ValidationError::new(ErrorKind::CarriageReturn, offset));
        }
        offset += line.len();
    }
    Ok(())
}
