//! The fast path for names, the less frequent terms, theorems and definitions.

use super::{Scanner, Window};
use crate::format::ndjson::header::FormatVersion;
use crate::format::ndjson::line::{Const, Let, Line, NameLine, NumName, Proj, StrName, TermLine};
use crate::format::ndjson::record::{ConstantRecord, Declaration, Definition, ValueField};
use crate::syntax::Hint;

/// A line that [`super::scan_binary_term`] does not read, and its length.
#[inline(always)]
pub fn scan_other_line(window: &Window, version: FormatVersion) -> Option<(Line, usize)> {
    let mut text = Scanner { window, offset: 0 };
    let line = match &window[2..4] {
        b"in" => text.scan_name()?,
        b"co" => text.scan_constant()?,
        b"ie" => text.scan_let_or_projection()?,
        _ if version == FormatVersion::V3_0 => return None,
        b"th" => Line::Declarations(vec![text.scan_theorem()?]),
        b"de" => Line::Declarations(vec![text.scan_definition()?]),
        _ => return None,
    };
    Some((line, text.finish_line()?))
}

impl Scanner<'_> {
    #[inline(always)]
    fn scan_id<const N: usize>(&mut self, prefix: &[u8; N]) -> Option<u64> {
        self.scan_number(prefix).map(u64::from)
    }

    /// Passes each element of the array that `prefix` opens to `visit`.
    #[inline(always)]
    fn scan_array<const N: usize>(
        &mut self,
        prefix: &[u8; N],
        mut visit: impl FnMut(u64),
    ) -> Option<()> {
        self.skip_prefix(prefix)?;
        if self.skip_prefix(b"]").is_some() {
            return Some(());
        }
        loop {
            visit(self.scan_id(b"")?);
            if self.skip_prefix(b",").is_none() {
                return self.skip_prefix(b"]");
            }
        }
    }

    #[inline(always)]
    fn scan_ids<const N: usize>(&mut self, prefix: &[u8; N]) -> Option<Vec<u64>> {
        let mut ids = Vec::new();
        self.scan_array(prefix, |id| ids.push(id)).map(|()| ids)
    }

    /// Any `u64`, since the numeric components of names are often hashes.
    #[inline(always)]
    fn scan_long_number(&mut self) -> Option<u64> {
        let mut number = self.scan_id(b"")?;
        while number > 0
            && let &[digit @ b'0'..=b'9'] = self.peek_bytes()?
        {
            number = number.checked_mul(10)?.checked_add((digit - b'0').into())?;
            self.offset += 1;
        }
        Some(number)
    }

    #[inline(always)]
    fn scan_name(&mut self) -> Option<Line> {
        let id = self.scan_id(br#"{"in":"#)?;
        let name = if self.skip_prefix(br#","num":{"i":"#).is_some() {
            NameLine::Num(NumName {
                i: self.scan_long_number()?,
                pre: self.scan_id(br#","pre":"#)?,
            })
        } else {
            let pre = self.scan_id(br#","str":{"pre":"#)?;
            self.skip_prefix(br#","str":""#)?;
            NameLine::Str(StrName { pre, str: self.scan_text()? })
        };
        self.skip_prefix(b"}")?;
        Some(Line::Name(id, name))
    }

    /// The rest of a string that has no escape.
    #[inline(always)]
    fn scan_text(&mut self) -> Option<String> {
        let bytes = self.window.get(self.offset..)?;
        let length = bytes.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
        self.offset += length;
        self.skip_prefix(b"\"")?;
        Some(str::from_utf8(&bytes[..length]).ok()?.to_owned())
    }

    #[inline(always)]
    fn scan_constant(&mut self) -> Option<Line> {
        let name = self.scan_id(br#"{"const":{"name":"#)?;
        let us = self.scan_ids(br#","us":["#)?;
        Some(Line::Term(self.scan_id(br#"},"ie":"#)?, TermLine::Const(Const { name, us })))
    }

    fn scan_let_or_projection(&mut self) -> Option<Line> {
        let id = self.scan_id(br#"{"ie":"#)?;
        let term = if self.skip_prefix(br#","letE":"#).is_some() {
            let (body, name) = (self.scan_id(br#"{"body":"#)?, self.scan_id(br#","name":"#)?);
            self.skip_prefix(br#","nondep":"#)?;
            self.skip_prefix(b"false").or_else(|| self.skip_prefix(b"true"))?;
            let (r#type, value) = self.scan_type_and_value()?;
            TermLine::Let(Let { name, r#type, value, body })
        } else {
            let idx = self.scan_id(br#","proj":{"idx":"#)?;
            let r#struct = self.scan_id(br#","struct":"#)?;
            let type_name = self.scan_id(br#","typeName":"#)?;
            self.skip_prefix(b"}")?;
            TermLine::Proj(Proj { type_name, idx, r#struct })
        };
        Some(Line::Term(id, term))
    }

    /// The last two fields of an object.
    fn scan_type_and_value(&mut self) -> Option<(u64, u64)> {
        let ids = (self.scan_id(br#","type":"#)?, self.scan_id(br#","value":"#)?);
        self.skip_prefix(b"}").map(|()| ids)
    }

    fn scan_parameters_and_name(&mut self) -> Option<(Vec<u64>, u64)> {
        Some((self.scan_ids(br#","levelParams":["#)?, self.scan_id(br#","name":"#)?))
    }

    fn scan_theorem(&mut self) -> Option<Declaration> {
        self.scan_array(br#"{"thm":{"all":["#, drop)?;
        let (level_params, name) = self.scan_parameters_and_name()?;
        let (ty, value) = self.scan_type_and_value()?;
        Some(Declaration::Theorem(ConstantRecord::new(
            name,
            level_params,
            ty,
            ValueField { value },
        )))
    }

    fn scan_definition(&mut self) -> Option<Declaration> {
        self.scan_array(br#"{"def":{"all":["#, drop)?;
        self.skip_prefix(br#","hints":"#)?;
        let hints = self.scan_hints()?;
        let (level_params, name) = self.scan_parameters_and_name()?;
        self.skip_prefix(br#","safety":"safe""#)?;
        let (ty, value) = self.scan_type_and_value()?;
        let definition = Definition { value, hints };
        Some(Declaration::Definition(ConstantRecord::new(name, level_params, ty, definition)))
    }

    fn scan_hints(&mut self) -> Option<Hint> {
        if self.skip_prefix(br#"{"regular":"#).is_some() {
            let height = self.scan_number(b"")?;
            return self.skip_prefix(b"}").map(|()| Hint::Regular(height));
        }
        (self.skip_prefix(br#""abbrev""#).map(|()| Hint::Abbrev))
            .or_else(|| self.skip_prefix(br#""opaque""#).map(|()| Hint::Opaque))
    }
}
