//! DIMACS CNF. Clauses may span lines or share one, and the header's counts are validated.

use super::tokenizer::Tokenizer;
use crate::import::error::{ErrorKind, Result, describe_unexpected};
use crate::import::text::check_line_endings;

pub type Clause = Box<[i32]>;

const HEADER: &str = "the header `p cnf VARIABLES CLAUSES` alone on a line";

pub fn parse_clauses(text: &[u8]) -> Result<Vec<Clause>> {
    check_line_endings(text, 0..text.len())?;
    let mut tokenizer = Tokenizer::new(text);
    let (variable_count, declared) = parse_header(text, &mut tokenizer)?;
    let (mut clauses, mut literals) = (Vec::new(), Vec::new());
    while let Some(token) = tokenizer.next_token() {
        if token == b"%" {
            return Err(tokenizer.create_error(ErrorKind::EndMarker));
        }
        let first = tokenizer.parse_current()?;
        if clauses.len() == declared {
            return Err(tokenizer.create_error(ErrorKind::TooManyClauses { declared }));
        }
        literals.clear();
        tokenizer.read_list(first, &mut literals)?;
        let clause = narrow_literals(&literals, variable_count);
        clauses.push(clause.map_err(|kind| tokenizer.create_error(kind))?);
    }
    if clauses.len() < declared {
        let found = clauses.len();
        return Err(tokenizer.create_error(ErrorKind::TooFewClauses { declared, found }));
    }
    Ok(clauses)
}

/// `max_variable` is at most `i32::MAX`.
pub fn narrow_literals(literals: &[i64], max_variable: usize) -> Result<Clause, ErrorKind> {
    match literals.iter().find(|literal| literal.unsigned_abs() > max_variable as u64) {
        Some(&literal) => Err(ErrorKind::LiteralOutOfRange { literal, max_variable }),
        None => Ok(literals.iter().map(|&literal| literal as i32).collect()),
    }
}

/// Returns the variable count and the clause count.
fn parse_header(text: &[u8], tokenizer: &mut Tokenizer) -> Result<(usize, usize)> {
    let (first_token, start) = (tokenizer.next_token(), tokenizer.start);
    let first_line = text[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
    let malformed = describe_unexpected(HEADER, first_line.trim_ascii_end());
    if first_token != Some(b"p") || tokenizer.next_token() != Some(b"cnf") {
        return Err(tokenizer.create_error(malformed));
    }
    let mut read_count = || -> Result<usize> {
        let count = i32::try_from(tokenizer.read_number()?).ok();
        let count = count.and_then(|count| usize::try_from(count).ok());
        count.ok_or_else(|| tokenizer.report_unexpected("a count from 0 to 2147483647"))
    };
    let counts = (read_count()?, read_count()?);
    let last_line = text[tokenizer.start..].iter().take_while(|&&byte| byte != b'\n');
    let header = &text[start..tokenizer.start + last_line.count()];
    let fields = header.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    match fields.collect::<Vec<_>>()[..] {
        [_, _, variables, clauses] if variables.iter().chain(clauses).all(u8::is_ascii_digit) => {
            Ok(counts)
        }
        _ => Err(tokenizer.create_error(malformed)),
    }
}
