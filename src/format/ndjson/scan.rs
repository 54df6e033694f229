//! The fast path for the most frequent kinds of line, in the exporters' exact layout.
//! Any other line, and any other layout, is left to the JSON parser.

mod other;

pub use other::scan_other_line;

use crate::format::binders::BinderInfo;

/// A line read by the fast path. It is small, since millions pass from one thread to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScannedLine {
    pub tag: TermTag,
    pub id: u32,
    /// A function and its argument, or a binder's type and body.
    pub children: [u32; 2],
    /// A binder's name.
    pub name: u32,
    pub info: BinderInfo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermTag {
    App,
    Lam,
    Pi,
}

/// The bytes from the start of a line on. A longer line is left to the JSON parser. The size is a
/// constant, so that a line of bounded length needs no bounds check.
pub type Window = [u8; 256];

/// An `app`, `lam` or `forallE` line, and its length.
#[inline(always)]
pub fn scan_binary_term(window: &Window) -> Option<(ScannedLine, usize)> {
    let mut text = Scanner { window, offset: 0 };
    let line = if text.skip_prefix(br#"{"app":{"arg":"#).is_some() {
        let argument = text.scan_number(b"")?;
        let children = [text.scan_number(br#","fn":"#)?, argument];
        let id = text.scan_number(br#"},"ie":"#)?;
        ScannedLine { tag: TermTag::App, id, children, name: 0, info: BinderInfo::Explicit }
    } else if text.skip_prefix(br#"{"forallE":"#).is_some() {
        let (name, info, children) = text.scan_binder()?;
        ScannedLine { tag: TermTag::Pi, id: text.scan_number(br#"},"ie":"#)?, children, name, info }
    } else {
        let id = text.scan_number(br#"{"ie":"#)?;
        text.skip_prefix(br#","lam":"#)?;
        let (name, info, children) = text.scan_binder()?;
        text.skip_prefix(b"}")?;
        ScannedLine { tag: TermTag::Lam, id, children, name, info }
    };
    Some((line, text.finish_line()?))
}

/// The number whose decimal digits are the bytes of `digits`, with the lowest byte first.
#[inline(always)]
fn combine_digits(digits: u64) -> u32 {
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let quadruples = pairs.wrapping_mul(100 << 16 | 1);
    (quadruples as u32 >> 16) * 10_000 + (quadruples >> 48) as u32
}

/// Whether the first `N` bytes are equal, and the last `N` too.
#[inline(always)]
fn has_equal_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
    left.first_chunk::<N>() == right.first_chunk() && left.last_chunk::<N>() == right.last_chunk()
}

struct Scanner<'a> {
    window: &'a Window,
    offset: usize,
}

impl Scanner<'_> {
    #[inline(always)]
    fn peek_bytes<const N: usize>(&self) -> Option<&[u8; N]> {
        self.window.get(self.offset..)?.first_chunk()
    }

    /// If it fails, it consumes nothing.
    #[inline(always)]
    fn skip_prefix<const N: usize>(&mut self, expected: &[u8; N]) -> Option<()> {
        let bytes = self.peek_bytes::<N>()?;
        // Overlapping words take fewer instructions than a comparison of an odd length.
        let is_match = match N {
            4..8 => has_equal_ends::<4>(bytes, expected),
            8..16 => has_equal_ends::<8>(bytes, expected),
            _ => bytes == expected,
        };
        is_match.then(|| self.offset += N)
    }

    /// The length of the line, which must end here.
    #[inline(always)]
    fn finish_line(mut self) -> Option<usize> {
        if self.skip_prefix(b"}\n").is_none() {
            std::hint::cold_path();
            self.skip_prefix(b"}\r\n")?;
        }
        Some(self.offset)
    }

    /// A number of up to nine digits after `prefix`. A tenth digit, or one after a leading zero,
    /// fails the next step.
    #[inline(always)]
    fn scan_number<const N: usize>(&mut self, prefix: &[u8; N]) -> Option<u32> {
        const ONES: u64 = 0x0101_0101_0101_0101;
        self.skip_prefix(prefix)?;
        let [bytes @ .., ninth] = *self.peek_bytes::<9>()?;
        // Eight bytes at once, since the lengths of numbers defeat branch prediction.
        let word = u64::from_le_bytes(bytes);
        let digits = word.wrapping_sub(ONES * u64::from(b'0'));
        let non_digits =
            (digits | word.wrapping_add(ONES * u64::from(0x7f - b'9'))) & (ONES * 0x80);
        let (number, digit_count) = if !matches!(bytes[0], b'1'..=b'9') {
            std::hint::cold_path();
            (bytes[0] == b'0').then_some((0, 1))?
        } else if non_digits != 0 {
            // The highest bit of the first byte that is not a digit.
            let end_bit = non_digits.trailing_zeros();
            (combine_digits(digits.wrapping_shl(71 - end_bit)), end_bit as usize / 8)
        } else if ninth.is_ascii_digit() {
            (combine_digits(digits).wrapping_mul(10).wrapping_add(u32::from(ninth & 0xf)), 9)
        } else {
            (combine_digits(digits), 8)
        };
        self.offset += digit_count;
        Some(number)
    }

    #[inline(always)]
    fn scan_binder(&mut self) -> Option<(u32, BinderInfo, [u32; 2])> {
        self.skip_prefix(br#"{"binderInfo":""#)?;
        let info = (self.skip_prefix(b"default").map(|()| BinderInfo::Explicit))
            .or_else(|| self.skip_prefix(b"implicit").map(|()| BinderInfo::Implicit))
            .or_else(|| self.skip_prefix(b"instImplicit").map(|()| BinderInfo::Instance))?;
        let body = self.scan_number(br#"","body":"#)?;
        let name = self.scan_number(br#","name":"#)?;
        Some((name, info, [self.scan_number(br#","type":"#)?, body]))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::format::ndjson::header::FormatVersion;
    use crate::format::ndjson::line::{App, Binder, Line, TermLine};

    fn scan_line(window: &Window, version: FormatVersion) -> Option<(Line, usize)> {
        let Some((ScannedLine { tag, id, children, name, info }, length)) =
            scan_binary_term(window)
        else {
            return scan_other_line(window, version);
        };
        let [a, b] = children.map(u64::from);
        let binder = Binder { info, name: name.into(), r#type: a, body: b };
        let term = match tag {
            TermTag::App => TermLine::App(App { r#fn: a, arg: b }),
            TermTag::Lam => TermLine::Lam(binder),
            TermTag::Pi => TermLine::Pi(binder),
        };
        Some((Line::Term(id.into(), term), length))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn scanner_agrees_with_json_parser(
            numbers in prop::array::uniform4((any::<u64>(), 1..11u32)),
            shape in 0..11usize,
            version in prop::sample::select(&[FormatVersion::V3_0, FormatVersion::V3_2][..]),
            (level_count, text) in (0..30usize, "[aα._]{0,140}"),
            variant in 0..3usize,
            corruption in prop::option::of((any::<prop::sample::Index>(), prop::sample::select(&b"019/:{}\", \\\t]\xb5\xfa\xff"[..]))),
        ) {
            let numbers @ [id, a, b, c] = numbers.map(|(n, digits)| n % 10u64.pow(digits));
            let info = ["default", "implicit", "instImplicit"][variant];
            let binder = format!(r#"{{"binderInfo":"{info}","body":{a},"name":{b},"type":{c}}}"#);
            let hints = [r#""abbrev""#, r#""opaque""#, &format!(r#"{{"regular":{c}}}"#)][variant].to_owned();
            let (levels, flag) = (vec![b.to_string(); level_count].join(","), variant == 0);
            let mut line = [
                format!(r#"{{"thm":{{"all":[{c}],"levelParams":[{levels}],"name":{id},"type":{a},"value":{b}}}}}"#),
                format!(r#"{{"def":{{"all":[{a}],"hints":{hints},"levelParams":[{levels}],"name":{id},"safety":"safe","type":{a},"value":{b}}}}}"#),
                format!(r#"{{"app":{{"arg":{a},"fn":{b}}},"ie":{id}}}"#),
                format!(r#"{{"ie":{id},"lam":{binder}}}"#),
                format!(r#"{{"forallE":{binder},"ie":{id}}}"#),
                format!(r#"{{"const":{{"name":{a},"us":[{levels}]}},"ie":{id}}}"#),
                format!(r#"{{"ie":{id},"letE":{{"body":{a},"name":{b},"nondep":{flag},"type":{c},"value":{level_count}}}}}"#),
                format!(r#"{{"ie":{id},"proj":{{"idx":{a},"struct":{b},"typeName":{c}}}}}"#),
                format!(r#"{{"in":{id},"num":{{"i":{a},"pre":{b}}}}}"#),
                format!(r#"{{"in":{id},"num":{{"i":{a}{c},"pre":{b}}}}}"#),
                format!(r#"{{"in":{id},"str":{{"pre":{a},"str":"{text}"}}}}"#),
            ][shape].clone().into_bytes();
            if let Some((index, byte)) = corruption {
                let index = index.index(line.len());
                line[index] = byte;
            }
            let parsed = str::from_utf8(&line).ok().and_then(|line| Line::parse(line, version).ok());
            let is_long = line.len() + 9 > size_of::<Window>() || numbers.iter().any(|&n| n > 999_999_999);
            let padded = [&line[..], b"\n", &[b'x'; size_of::<Window>()]].concat();
            match scan_line(padded.first_chunk().unwrap(), version) {
                Some((scanned, length)) => prop_assert_eq!((Some(scanned), length), (parsed, line.len() + 1)),
                None => prop_assert!(corruption.is_some() || is_long || parsed.is_none()),
            }
        }
    }
}
