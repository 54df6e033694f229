//! The lines of an export as text, with the byte ranges of their ids. Parsing a hundred million
//! lines into JSON trees would take longer than checking the export.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::ops::Range;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The name that the line defines.
    NewName,
    /// That name's prefix.
    Parent,
    /// The name of a constant, unlike that of a binder or a level.
    Constant,
    /// The term that the line defines.
    NewTerm,
    Term,
}

/// The role of the ids under `key`.
fn classify_key(key: &[u8]) -> Option<Role> {
    match key {
        b"in" => Some(Role::NewName),
        b"pre" => Some(Role::Parent),
        b"name" | b"typeName" | b"all" | b"ctors" | b"ctor" | b"induct" => Some(Role::Constant),
        b"ie" => Some(Role::NewTerm),
        b"fn" | b"arg" | b"type" | b"body" | b"value" | b"struct" | b"expr" | b"rhs" => {
            Some(Role::Term)
        }
        _ => None,
    }
}

#[derive(Default)]
pub struct Line {
    pub text: Vec<u8>,
    ids: Vec<(Role, usize, Range<usize>)>,
}

impl Line {
    pub fn iter_ids(&self, expected_role: Role) -> impl Iterator<Item = usize> {
        self.ids.iter().filter(move |(role, ..)| *role == expected_role).map(|&(_, id, _)| id)
    }

    pub fn is_declaration(&self) -> bool {
        self.iter_ids(Role::NewTerm).next().is_none()
            && self.iter_ids(Role::Constant).next().is_some()
    }

    /// Writes this line to `text`, with each id mapped by `map_id`.
    pub fn renumber_ids(
        &self,
        text: &mut Vec<u8>,
        map_id: impl Fn(Role, usize) -> usize,
    ) -> io::Result<()> {
        text.clear();
        let mut copied_until = 0;
        for (role, id, range) in &self.ids {
            text.extend(&self.text[copied_until..range.start]);
            write!(text, "{}", map_id(*role, *id))?;
            copied_until = range.end;
        }
        text.write_all(&self.text[copied_until..])
    }

    /// In the exporter's compact JSON, the last string before a number is its key.
    fn find_ids(&mut self) {
        let Line { text, ids } = self;
        ids.clear();
        let (mut offset, mut key, mut is_binder) = (0, None, false);
        while offset < text.len() {
            let start = offset;
            offset += 1;
            if text[start] == b'"' {
                while text[offset] != b'"' {
                    offset += if text[offset] == b'\\' { 2 } else { 1 };
                }
                key = classify_key(&text[start + 1..offset]);
                is_binder |= &text[start + 1..offset] == b"body";
                offset += 1;
            } else if let (Some(role), b'0'..=b'9') = (key, text[start]) {
                let digits = text[start..].iter().take_while(|byte| byte.is_ascii_digit());
                offset = start + digits.clone().count();
                let id = digits.fold(0, |id, digit| id * 10 + usize::from(digit - b'0'));
                ids.push((role, id, start..offset));
            }
        }
        if is_binder {
            ids.retain(|(role, ..)| *role != Role::Constant);
        }
    }
}

pub struct LineReader {
    file: BufReader<File>,
    line: Line,
}

impl LineReader {
    pub fn open(export: &Path) -> io::Result<LineReader> {
        let file = BufReader::with_capacity(1 << 20, File::open(export)?);
        Ok(LineReader { file, line: Line::default() })
    }

    pub fn read_line(&mut self) -> io::Result<Option<&Line>> {
        self.line.text.clear();
        let length = self.file.read_until(b'\n', &mut self.line.text)?;
        self.line.find_ids();
        Ok((length > 0).then_some(&self.line))
    }
}
