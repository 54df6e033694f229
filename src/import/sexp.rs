//! S-expressions with SMT-LIB's tokens, stored in a flat table so that parsing needs no recursion.

use std::ops::Range;

use super::error::{ErrorKind, Offset, Result, ValidationError, describe_unexpected};
use super::text::check_line_endings;
use crate::format::Bounds;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sexp(u32);

#[derive(Clone, Copy)]
pub enum SexpKind<'a> {
    /// A symbol, without its bars if it was quoted.
    Symbol(&'a str),
    /// A reserved word, keyword, number or string, as written.
    Other(&'a str),
    List(&'a [Sexp]),
}

enum Item<'a> {
    Symbol(&'a str),
    Other(&'a str),
    List(Range<u32>),
}

pub struct Document<'a> {
    pub bounds: Bounds,
    /// Each item with the offset at which it starts.
    items: Vec<(Item<'a>, u32)>,
    children: Vec<Sexp>,
    pub roots: Vec<Sexp>,
}

const RESERVED: [&str; 8] = ["!", "_", "as", "let", "exists", "forall", "match", "par"];

fn is_symbol_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"~!@$%^&*_-+=<>.?/".contains(&byte)
}

/// Whether the symbol can be written without bars.
pub fn is_simple(name: &str) -> bool {
    name.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && name.bytes().all(is_symbol_byte)
        && !RESERVED.contains(&name)
}

/// The length of the token or comment that starts `rest`, or `None` if it is unterminated.
fn measure_token(rest: &[u8]) -> Option<usize> {
    let find_end = |byte, start_index: usize| {
        Some(start_index + memchr::memchr(byte, &rest[start_index..])? + 1)
    };
    match rest[0] {
        b';' => Some(memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
        b'|' => find_end(b'|', 1),
        b'"' => {
            let mut end = find_end(b'"', 1)?;
            while rest.get(end) == Some(&b'"') {
                end = find_end(b'"', end + 1)?;
            }
            Some(end)
        }
        byte if byte.is_ascii_whitespace() || b"()".contains(&byte) => Some(1),
        _ => {
            let is_delimiter = |byte: &u8| byte.is_ascii_whitespace() || b"()|\";".contains(byte);
            Some(rest.iter().position(is_delimiter).unwrap_or(rest.len()))
        }
    }
}

fn classify_token(token: &[u8]) -> Item<'_> {
    match std::str::from_utf8(token) {
        Ok(token) if token.starts_with('|') => Item::Symbol(&token[1..token.len() - 1]),
        Ok(token) if is_simple(token) => Item::Symbol(token),
        Ok(token) => Item::Other(token),
        // Valid inside `set-info`, and an error wherever a symbol is expected.
        Err(_) => Item::Other("text that is not UTF-8"),
    }
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a [u8], bounds: Bounds) -> Result<Self> {
        if text.len() > i32::MAX as usize {
            return Err(ErrorKind::LimitExceeded {
                quantity: "the file size in bytes",
                limit: i32::MAX as u64,
            }
            .into());
        }
        let mut document = Document { bounds, items: vec![], children: vec![], roots: vec![] };
        // For each open list: its offset, and where its children start in `roots`.
        let mut open_lists = Vec::new();
        let mut next_offset = 0;
        while next_offset < text.len() {
            let offset = next_offset;
            let create_error = |kind| ValidationError::new(kind, Offset::Text(offset));
            let length = measure_token(&text[offset..]);
            next_offset += length
                .ok_or_else(|| create_error(ErrorKind::Truncated("the end of this quotation")))?;
            match text[offset] {
                b'(' if open_lists.len() >= bounds.nesting as usize => {
                    return Err(create_error(ErrorKind::NestingLimit(bounds)));
                }
                b'(' => open_lists.push((offset, document.roots.len())),
                b')' => {
                    let report_unmatched =
                        || create_error(describe_unexpected("an expression", b")"));
                    let (start, first) = open_lists.pop().ok_or_else(report_unmatched)?;
                    let start_index = document.children.len() as u32;
                    document.children.extend(document.roots.drain(first..));
                    document
                        .push_item(Item::List(start_index..document.children.len() as u32), start);
                }
                b';' => check_line_endings(text, offset..next_offset)?,
                byte if byte.is_ascii_whitespace() => {}
                _ => document.push_item(classify_token(&text[offset..next_offset]), offset),
            }
        }
        match open_lists.pop() {
            Some((offset, _)) => Err(ValidationError::new(
                ErrorKind::Truncated("a `)` for this `(`"),
                Offset::Text(offset),
            )),
            None => Ok(document),
        }
    }

    fn push_item(&mut self, item: Item<'a>, offset: usize) {
        self.roots.push(Sexp(self.items.len() as u32));
        self.items.push((item, offset as u32));
    }

    pub fn get_kind(&self, sexp: Sexp) -> SexpKind<'_> {
        match &self.items[sexp.0 as usize].0 {
            Item::Symbol(name) => SexpKind::Symbol(name),
            Item::Other(token) => SexpKind::Other(token),
            Item::List(range) => {
                SexpKind::List(&self.children[range.start as usize..range.end as usize])
            }
        }
    }

    /// Every expression, at any depth.
    pub fn iter_sexps(&self) -> impl Iterator<Item = Sexp> {
        (0..self.items.len() as u32).map(Sexp)
    }

    /// The head token of a list, and the remaining elements.
    pub fn as_application(&self, sexp: Sexp) -> Option<(&str, &[Sexp])> {
        let SexpKind::List([head, rest @ ..]) = self.get_kind(sexp) else { return None };
        Some((self.get_token(*head)?, rest))
    }

    /// The text of any token.
    pub fn get_token(&self, sexp: Sexp) -> Option<&str> {
        match self.get_kind(sexp) {
            SexpKind::Symbol(token) | SexpKind::Other(token) => Some(token),
            SexpKind::List(_) => None,
        }
    }

    pub fn expect_symbol(&self, sexp: Sexp) -> Result<&str> {
        match self.get_kind(sexp) {
            SexpKind::Symbol(name) => Ok(name),
            _ => Err(self.report_unexpected(sexp, "a symbol")),
        }
    }

    pub fn expect_list(&self, sexp: Sexp) -> Result<&[Sexp]> {
        match self.get_kind(sexp) {
            SexpKind::List(items) => Ok(items),
            _ => Err(self.report_unexpected(sexp, "a list")),
        }
    }

    /// A list such as `((x a) (y b))`.
    pub fn parse_bindings(&self, sexp: Sexp) -> Result<Vec<(&str, Sexp)>> {
        let parse_binding = |&pair: &Sexp| match *self.expect_list(pair)? {
            [name, value] => Ok((self.expect_symbol(name)?, value)),
            _ => Err(self.report_unexpected(pair, "a binding `(name value)`")),
        };
        self.expect_list(sexp)?.iter().map(parse_binding).collect()
    }

    /// The value of each attribute `keyword` in `attributes`.
    pub fn find_attributes(
        &self,
        attributes: &[Sexp],
        keyword: &str,
    ) -> impl Iterator<Item = Sexp> {
        let is_key =
            move |key| matches!(self.get_kind(key), SexpKind::Other(token) if token == keyword);
        attributes.windows(2).filter(move |pair| is_key(pair[0])).map(|pair| pair[1])
    }

    /// The text of a token, or the head of a list with the rest elided.
    pub fn abbreviate_sexp(&self, sexp: Sexp) -> String {
        match (self.get_token(sexp), self.as_application(sexp)) {
            (Some(token), _) => token.to_owned(),
            (_, Some((head, []))) => format!("({head})"),
            (_, Some((head, _))) => format!("({head} …)"),
            _ => "(…)".to_owned(),
        }
    }

    pub fn report_unexpected(&self, sexp: Sexp, expected: &'static str) -> ValidationError {
        self.create_error(
            sexp,
            describe_unexpected(expected, self.abbreviate_sexp(sexp).as_bytes()),
        )
    }

    pub fn create_error(&self, sexp: Sexp, kind: ErrorKind) -> ValidationError {
        ValidationError::new(kind, Offset::Text(self.items[sexp.0 as usize].1 as usize))
    }

    pub fn fail_at<T>(&self, sexp: Sexp, kind: ErrorKind) -> Result<T> {
        Err(self.create_error(sexp, kind))
    }
}
