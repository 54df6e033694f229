//! The steps of an LRAT proof, as text or in binary.

use super::tokenizer::Tokenizer;
use crate::import::error::{ErrorKind, Offset, Result, ValidationError, describe_unexpected};

/// An addition, or with no `id` the deletion of the clauses in `hints`.
#[derive(Default)]
pub struct LratStep {
    pub id: Option<i64>,
    pub literals: Vec<i64>,
    /// A negative id starts the hints of a RAT candidate.
    pub hints: Vec<i64>,
    offset: usize,
}

pub struct LratReader<'a> {
    bytes: &'a [u8],
    /// `None` for a binary proof, which is read from `offset`.
    tokenizer: Option<Tokenizer<'a>>,
    offset: usize,
}

/// A binary step starts with a letter, and a text one with a number.
pub fn is_binary(proof: &[u8]) -> bool {
    matches!(proof.first(), Some(b'a' | b'd'))
}

/// Whether each step is one list of numbers, as in DRAT, where an LRAT addition has two.
pub fn is_drat(proof: &[u8]) -> bool {
    // An LRAT proof that is truncated in its first step has a single list too.
    let is_conclusive = |lengths: Vec<usize>| lengths.len() > 1 || lengths == [0];
    measure_binary_drat_clauses(proof)
        .or_else(|| measure_text_drat_clauses(proof))
        .is_some_and(is_conclusive)
}

/// The length of each added clause, if the proof is binary DRAT.
fn measure_binary_drat_clauses(proof: &[u8]) -> Option<Vec<usize>> {
    let mut lengths = Vec::new();
    for step in proof.strip_suffix(&[0])?.split(|&byte| byte == 0) {
        match step {
            [b'a', literals @ ..] => lengths.push(literals.len()),
            [b'd', ..] => {}
            _ => return None,
        }
    }
    Some(lengths)
}

/// The length of each added clause, if the proof is text DRAT, which has one step per line.
fn measure_text_drat_clauses(proof: &[u8]) -> Option<Vec<usize>> {
    let (mut lengths, mut literals) = (Vec::new(), Vec::new());
    for line in proof.split(|&byte| byte == b'\n') {
        let mut tokenizer = Tokenizer::new(line);
        if tokenizer.next_token().is_some_and(|first| first != b"d") {
            literals.clear();
            tokenizer.read_list(tokenizer.parse_current().ok()?, &mut literals).ok()?;
            lengths.push(tokenizer.next_token().is_none().then_some(literals.len())?);
        }
    }
    Some(lengths)
}

impl<'a> LratReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        LratReader {
            bytes,
            tokenizer: (!is_binary(bytes)).then(|| Tokenizer::new(bytes)),
            offset: 0,
        }
    }

    /// Reads the next step into `step`. Returns `false` at the end of the proof.
    pub fn read_step(&mut self, step: &mut LratStep) -> Result<bool> {
        step.literals.clear();
        step.hints.clear();
        let Some(tokenizer) = &mut self.tokenizer else { return self.read_binary_step(step) };
        if tokenizer.next_token().is_none() {
            return Ok(false);
        }
        step.offset = tokenizer.start;
        step.id = Some(tokenizer.parse_current()?);
        match tokenizer.next_token() {
            None => return Err(tokenizer.create_error(ErrorKind::Truncated("a clause"))),
            Some(b"d") => step.id = None,
            Some(_) => tokenizer.read_list(tokenizer.parse_current()?, &mut step.literals)?,
        }
        let first = tokenizer.read_number()?;
        tokenizer.read_list(first, &mut step.hints)?;
        Ok(true)
    }

    fn read_binary_step(&mut self, step: &mut LratStep) -> Result<bool> {
        let Some(&kind) = self.bytes.get(self.offset) else { return Ok(false) };
        step.offset = self.offset;
        self.offset += 1;
        let result = match kind {
            b'a' => self.read_number().and_then(|id| {
                step.id = Some(id);
                self.read_list(&mut step.literals)
            }),
            b'd' => {
                step.id = None;
                Ok(())
            }
            _ => Err(describe_unexpected("a binary step's `a` or `d`", &[kind])),
        };
        let result = result.and_then(|()| self.read_list(&mut step.hints));
        result.map(|()| true).map_err(|kind| self.create_error(step, kind))
    }

    fn read_list(&mut self, list: &mut Vec<i64>) -> Result<(), ErrorKind> {
        loop {
            match self.read_number()? {
                0 => return Ok(()),
                number => list.push(number),
            }
        }
    }

    /// An unsigned LEB128 integer, whose least significant bit is the sign.
    fn read_number(&mut self) -> Result<i64, ErrorKind> {
        let mut bits = 0;
        for shift in (0..63).step_by(7) {
            let byte =
                *self.bytes.get(self.offset).ok_or(ErrorKind::Truncated("the end of the step"))?;
            self.offset += 1;
            bits |= i64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(if bits & 1 == 0 { bits >> 1 } else { -(bits >> 1) });
            }
        }
        Err(ErrorKind::LimitExceeded { quantity: "the length of a number in bytes", limit: 9 })
    }

    pub fn create_error(&self, step: &LratStep, kind: ErrorKind) -> ValidationError {
        let variant = if self.tokenizer.is_some() { Offset::Text } else { Offset::Binary };
        ValidationError::new(kind, variant(step.offset))
    }
}
