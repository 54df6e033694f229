//! The tokenizer of DIMACS and of text LRAT. A comment runs from a `c` to the next line feed.

use crate::import::error::{ErrorKind, Offset, Result, ValidationError, describe_unexpected};

/// CaDiCaL's white space, which excludes the form feed.
fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

pub struct Tokenizer<'a> {
    text: &'a [u8],
    /// The offset of the current token.
    pub start: usize,
    end: usize,
}

impl<'a> Tokenizer<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Tokenizer { text, start: 0, end: 0 }
    }

    pub fn next_token(&mut self) -> Option<&'a [u8]> {
        let in_header = &self.text[self.start..self.end] == b"p";
        loop {
            let rest = &self.text[self.end..];
            self.end += match *rest.first()? {
                b'c' if !in_header => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                byte if is_separator(byte) => 1,
                first => {
                    let is_delimiter = |&byte: &u8| {
                        is_separator(byte) || (byte == b'c' && !first.is_ascii_alphabetic())
                    };
                    let length = rest.iter().position(is_delimiter);
                    self.start = self.end;
                    self.end += length.unwrap_or(rest.len());
                    return Some(&self.text[self.start..self.end]);
                }
            };
        }
    }

    /// Parses the current token as an integer.
    pub fn parse_current(&self) -> Result<i64> {
        let token = &self.text[self.start..self.end];
        let digits = std::str::from_utf8(token).ok().filter(|token| !token.starts_with('+'));
        let number = digits.and_then(|digits| digits.parse().ok());
        number.ok_or_else(|| self.report_unexpected("a number"))
    }

    pub fn read_number(&mut self) -> Result<i64> {
        self.next_token().ok_or_else(|| self.create_error(ErrorKind::Truncated("a number")))?;
        self.parse_current()
    }

    /// Appends `first` and the integers after it to `list`, up to the terminating 0.
    pub fn read_list(&mut self, mut first: i64, list: &mut Vec<i64>) -> Result<()> {
        while first != 0 {
            list.push(first);
            first = self.read_number()?;
        }
        Ok(())
    }

    pub fn report_unexpected(&self, expected: &'static str) -> ValidationError {
        self.create_error(describe_unexpected(expected, &self.text[self.start..self.end]))
    }

    pub fn create_error(&self, kind: ErrorKind) -> ValidationError {
        ValidationError::new(kind, Offset::Text(self.start))
    }
}
