//! The errors of the readers, with their positions.

mod json;
mod ndjson;
mod notation;

use std::fmt::{self, Display};

pub use json::JsonError;
pub use ndjson::NdjsonError;
pub use notation::{AmbiguousLineBreak, NotationError};

/// A [`ParseError`] in a named input.
#[derive(Debug, thiserror::Error)]
#[error("{file}{error}")]
pub struct InputError {
    file: String,
    error: ParseError,
}

/// An error and its position. It is boxed, so that a successful result stays in registers.
#[derive(Debug)]
pub struct ParseError(Box<LocatedError>);

#[derive(Debug)]
struct LocatedError {
    kind: ErrorKind,
    line: Option<usize>,
    column: Option<usize>,
}

/// The errors that the readers have in common, and those of each reader.
#[derive(Debug, thiserror::Error)]
pub(super) enum ErrorKind {
    #[error("the file is empty")]
    EmptyFile,
    #[error("the text is not UTF-8")]
    InvalidUtf8,
    #[error("a natural number must be written in decimal digits, found {0:?}")]
    NonDecimalLiteral(String),
    #[error("duplicate id `{0}`")]
    DuplicateCertificateId(String),
    #[error("an inductive block needs a type")]
    EmptyInductiveBlock,
    #[error("unknown theory `{0:.40}`; the editions are `lean-4.26`, `lean-4.37` and `lean-4.38`")]
    UnknownTheory(String),
    #[error("a byte literal needs two lowercase hexadecimal digits for each byte, found `{0:.40}`")]
    InvalidByteLiteral(String),
    #[error("the type {0} has feature flags, which need the theory `lean-4.38`")]
    FlagsWithoutTheory(String),
    #[error(transparent)]
    Limit(#[from] LimitError),
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error(transparent)]
    Notation(#[from] NotationError),
    #[error(transparent)]
    Ndjson(#[from] NdjsonError),
    #[error(transparent)]
    Foreign(Box<dyn std::error::Error + Send + Sync>),
    #[error("{0} ({1})")]
    WithNote(Box<ErrorKind>, String),
    #[error("{}; see{}: {}", .0, .1.map_or(String::new(), |line| format!(" line {line}")), .2)]
    WithReference(Box<ErrorKind>, Option<usize>, Box<ErrorKind>),
}

/// An input exceeds a field of [`Bounds`](super::Bounds), whose value the variant holds.
#[derive(Debug, thiserror::Error)]
pub enum LimitError {
    #[error("nested more than {0} deep (raise --max-nesting)")]
    Nesting(u32),
    #[error("more than {0} bytes in one document or line (raise --max-input)")]
    Bytes(u64),
    #[error("a literal has more than {0} digits (raise --max-digits)")]
    Digits(usize),
}

#[derive(Clone, Copy)]
struct Position {
    line: usize,
    /// In characters.
    column: usize,
}

impl Position {
    const START: Position = Position { line: 1, column: 1 };

    /// The position after `bytes` of UTF-8, which may begin or end within a character.
    fn advance_over(self, bytes: &[u8]) -> Position {
        let (column, last_line) = match memchr::memrchr(b'\n', bytes) {
            Some(index) => (1, &bytes[index + 1..]),
            None => (self.column, bytes),
        };
        let character_count = last_line.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        let line = self.line + memchr::memchr_iter(b'\n', bytes).count();
        Position { line, column: column + character_count }
    }
}

const BLOCK_SIZE: usize = 512;

/// The position at each multiple of [`BLOCK_SIZE`] bytes in a text.
pub(super) struct PositionIndex(Vec<Position>);

impl PositionIndex {
    pub fn new(text: &str) -> PositionIndex {
        let mut positions = vec![Position::START];
        for block in text.as_bytes().chunks(BLOCK_SIZE) {
            positions.push(positions[positions.len() - 1].advance_over(block));
        }
        PositionIndex(positions)
    }
}

impl InputError {
    /// The error that [`ParseError::new`] wrapped, if it has the type `T`.
    pub(super) fn downcast_ref<T: std::error::Error + 'static>(&self) -> Option<&T> {
        let ErrorKind::Foreign(error) = &self.error.0.kind else { return None };
        error.downcast_ref()
    }
}

impl ParseError {
    /// Wraps an error that is defined outside the readers.
    pub fn new(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> ParseError {
        ParseError::from_kind(ErrorKind::Foreign(error.into()))
    }

    #[cold]
    pub(super) fn from_kind(kind: impl Into<ErrorKind>) -> ParseError {
        ParseError(Box::new(LocatedError { kind: kind.into(), line: None, column: None }))
    }

    /// Sets the line, counted from 1.
    pub fn at_line(mut self, line: usize) -> ParseError {
        self.0.line = Some(line);
        self
    }

    /// Sets the position to the end of `text`, which is the input before the error.
    pub fn after_text(self, text: &[u8]) -> ParseError {
        self.at_position(Position::START.advance_over(text))
    }

    /// Sets the position to byte `offset` of `text`, in time independent of `offset`.
    pub(super) fn at_offset(self, text: &str, index: &PositionIndex, offset: usize) -> ParseError {
        let block = offset / BLOCK_SIZE;
        let position = index.0[block].advance_over(&text.as_bytes()[block * BLOCK_SIZE..offset]);
        self.at_position(position)
    }

    fn at_position(mut self, Position { line, column }: Position) -> ParseError {
        self.0.column = Some(column);
        self.at_line(line)
    }

    /// Appends `note` to the message, in parentheses.
    pub fn with_note(mut self, note: impl Display) -> ParseError {
        self.0.kind = ErrorKind::WithNote(self.0.kind.into(), note.to_string());
        self
    }

    /// Appends the line and message of `other`, an error in the same file.
    pub fn with_reference(mut self, other: ParseError) -> ParseError {
        let LocatedError { kind, line, .. } = *other.0;
        self.0.kind = ErrorKind::WithReference(self.0.kind.into(), line, kind.into());
        self
    }

    pub fn in_file(self, file: impl Display) -> InputError {
        InputError { file: file.to_string(), error: self }
    }
}

impl Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for number in self.0.line.into_iter().chain(self.0.column) {
            write!(f, ":{number}")?;
        }
        write!(f, ": {}", self.0.kind)
    }
}

impl From<std::io::Error> for ParseError {
    fn from(error: std::io::Error) -> ParseError {
        ParseError::new(error)
    }
}

impl From<serde_json::Error> for ParseError {
    fn from(error: serde_json::Error) -> ParseError {
        let (line, column) = (error.line(), error.column());
        let message = error.to_string();
        let suffix = format!(" at line {line} column {column}");
        let message = message.strip_suffix(&suffix).unwrap_or(&message).to_owned();
        let error = ParseError::from_kind(match message.starts_with("EOF while parsing") {
            true => JsonError::Truncated(message),
            false => JsonError::Deserialization(message),
        });
        if line == 0 { error } else { error.at_position(Position { line, column: column.max(1) }) }
    }
}
