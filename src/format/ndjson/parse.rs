//! Splitting the text of an export into parsed lines.

use std::io::{self, Read, Write};

use super::header::{Header, parse_header};
use super::line::Line;
use super::scan::{self, ScannedLine, Window};
use crate::format::error::{ErrorKind, NdjsonError};
use crate::format::{ParseError, ReadOptions};

/// The most bytes that are read at once.
const CHUNK_SIZE: usize = 1 << 17;
/// The bytes after complete lines that the fast path may look at. They contain no line feed.
const PADDING_SIZE: usize = size_of::<Window>() - 1;

/// A consumer of the lines that define something, in order. Its errors have their line numbers.
pub trait LineSink {
    /// Consumes all of `lines`, which are consecutive, and returns their number.
    fn add_scanned_lines(
        &mut self,
        first_line_number: usize,
        lines: impl Iterator<Item = ScannedLine>,
    ) -> Result<usize, ParseError>;

    fn add_parsed_line(&mut self, line_number: usize, line: Line) -> Result<(), ParseError>;

    /// Called after each chunk of text, before the next read, which may block.
    fn flush_lines(&mut self) -> Result<(), ParseError> {
        Ok(())
    }
}

/// Passes the lines of `source` to `sink`.
pub fn parse_export(
    mut source: impl Read,
    options: ReadOptions,
    sink: &mut impl LineSink,
) -> Result<Header, ParseError> {
    let ReadOptions { bounds, copy, .. } = options;
    // Between chunks, the buffer begins with the start of a line whose end has not been read.
    let (mut buffer, mut carried_length) = (Vec::new(), 0);
    let (mut line_count, mut header) = (0, None);
    loop {
        buffer.resize(buffer.len().max(carried_length + CHUNK_SIZE + PADDING_SIZE), 0);
        let length = match source.read(&mut buffer[carried_length..][..CHUNK_SIZE]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            result => carried_length + result?,
        };
        let chunk = &buffer[carried_length..length];
        copy.into_iter()
            .try_for_each(|mut copy| copy.write_all(chunk))
            .map_err(|error| ParseError::from_kind(NdjsonError::CopyFailed(error)))?;
        let complete_length = match memchr::memrchr(b'\n', chunk) {
            Some(newline_index) => carried_length + newline_index + 1,
            None if chunk.is_empty() => length,
            None if length as u64 > bounds.bytes => {
                return Err(bounds.build_size_error().at_line(line_count + 1));
            }
            None => {
                carried_length = length;
                continue;
            }
        };
        let is_last = chunk.is_empty();
        buffer[length..][..PADDING_SIZE].fill(0);
        let text = &buffer[..complete_length + PADDING_SIZE];
        let result = parse_lines(text, line_count, &mut header, sink);
        // An error in the lines before the malformed one takes precedence.
        line_count = sink.flush_lines().and(result)?;
        if is_last {
            return header.ok_or_else(|| ParseError::from_kind(ErrorKind::EmptyFile));
        }
        buffer.copy_within(complete_length..length, 0);
        carried_length = length - complete_length;
    }
}

/// Parses `text`, which follows `line_count` lines and ends with padding. Returns the new count.
fn parse_lines(
    mut text: &[u8],
    mut line_count: usize,
    header: &mut Option<Header>,
    sink: &mut impl LineSink,
) -> Result<usize, ParseError> {
    loop {
        if let Some(Header { version, .. }) = *header {
            while let Some(window) = text.first_chunk()
                && let Some((line, length)) = scan::scan_other_line(window, version)
            {
                (text, line_count) = (&text[length..], line_count + 1);
                sink.add_parsed_line(line_count, line)?;
            }
            let (rest, scanned_count) = scan_binary_terms(text, line_count + 1, sink)?;
            if scanned_count > 0 {
                (text, line_count) = (rest, line_count + scanned_count);
                continue;
            }
        }
        let lines @ [_, ..] = &text[..text.len().saturating_sub(PADDING_SIZE)] else {
            return Ok(line_count);
        };
        let end = memchr::memchr(b'\n', lines).unwrap_or(lines.len());
        (text, line_count) = (&text[end + 1..], line_count + 1);
        let line = parse_line(&lines[..end], header).map_err(|error| error.at_line(line_count))?;
        line.map_or(Ok(()), |line| sink.add_parsed_line(line_count, line))?;
    }
}

/// Passes the leading `app`, `lam` and `forallE` lines that the fast path reads to `sink`. Returns
/// the rest of `text`, and their number.
#[inline(never)]
fn scan_binary_terms<'a>(
    mut text: &'a [u8],
    first_line_number: usize,
    sink: &mut impl LineSink,
) -> Result<(&'a [u8], usize), ParseError> {
    let lines = std::iter::from_fn(
        #[inline(always)]
        || {
            let (line, length) = scan::scan_binary_term(text.first_chunk()?)?;
            text = &text[length..];
            Some(line)
        },
    );
    let line_count = sink.add_scanned_lines(first_line_number, lines)?;
    Ok((text, line_count))
}

/// The first line that is not blank is the `meta` line, which sets `header`.
fn parse_line(text: &[u8], header: &mut Option<Header>) -> Result<Option<Line>, ParseError> {
    let text = str::from_utf8(text).map_err(|_| ParseError::from_kind(ErrorKind::InvalidUtf8))?;
    if text.trim_ascii().is_empty() {
        return Ok(None);
    }
    if let Some(Header { version, .. }) = header {
        return Ok(Some(Line::parse(text, *version)?));
    }
    *header = Some(parse_header(text)?);
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = r#"{"meta":{"format":{"version":"3.1.0"}}}"#;

    /// A source that yields at most this many bytes for each read.
    struct ShortReader<'a>(&'a [u8], usize);

    impl Read for ShortReader<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let length = self.1.min(buffer.len());
            self.0.read(&mut buffer[..length])
        }
    }

    fn format_app(id: usize, function: usize) -> String {
        format!(r#"{{"app":{{"arg":0,"fn":{function}}},"ie":{id}}}"#)
    }

    /// Lines 5 to 24 are applications, and line 25 is a declaration.
    fn list_lines() -> Vec<String> {
        let start = [HEADER, r#"{"in":1,"str":{"pre":0,"str":"a"}}"#, "", r#"{"ie":0,"sort":0}"#];
        let end = r#"{"thm":{"all":[1],"levelParams":[],"name":1,"type":0,"value":20}}"#;
        let applications = (0..20).map(|id| format_app(id + 1, id));
        start.map(String::from).into_iter().chain(applications).chain([end.into()]).collect()
    }

    /// The term count or the error, which must not depend on line ends, read sizes or threads.
    fn read_lines(lines: &[String]) -> Result<usize, String> {
        let mut results = Vec::new();
        for text in [lines.join("\n"), lines.join("\r\n")] {
            for (read_size, jobs) in [(1, 1), (67, 1), (67, 2), (9999, 1), (9999, 2)] {
                let options = ReadOptions { jobs, ..ReadOptions::default() };
                let result =
                    super::super::read(&mut ShortReader(text.as_bytes(), read_size), options);
                let result = result.map_err(|error| error.in_file("x").to_string());
                results.push(result.map(|export| export.store.term_count()));
            }
        }
        results.dedup();
        assert_eq!(results.len(), 1, "{results:?}");
        results.remove(0)
    }

    fn assert_error(lines: &[String], expected: &[&str]) {
        let message = read_lines(lines).unwrap_err();
        assert!(expected.iter().all(|part| message.contains(part)), "{message}");
    }

    #[test]
    fn the_first_error_has_its_line_wherever_a_chunk_ends() {
        assert_eq!(read_lines(&list_lines()), Ok(21));
        for line_number in [5, 6, 17, 23] {
            let mut lines = list_lines();
            lines[line_number - 1] = format_app(line_number - 4, 99);
            lines[23] = "{".into();
            assert_error(&lines, &[&format!("x:{line_number}:"), "99"]);
        }
    }

    /// The buffer still has the end of an earlier line after the truncated one.
    #[test]
    fn a_truncated_export_is_not_completed_by_earlier_text() {
        let mut lines = list_lines();
        let mut last_line = lines[24].clone();
        last_line.pop();
        assert_error(&[&lines[..], &[last_line]].concat(), &["x:26:", "EOF"]);
        lines.extend([String::new(), format_app(21, 20), format_app(22, 21)]);
        assert_error(&lines, &["x:27:"]);
    }
}
