//! Escaping untrusted text for display.

use std::borrow::Cow;

/// Whether `character` is a control character, a line separator, a bidirectional formatting
/// character, or invalid in XML.
pub fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` on one line, with control characters written as escapes.
pub fn escape_line(text: &str) -> Cow<'_, str> {
    if !text.contains(needs_escape) {
        return text.into();
    }
    let escape_char =
        |c: char| if needs_escape(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape_char).collect::<String>().into()
}

/// `text` with every line after the first indented, by `indent` spaces, so that none can be
/// mistaken for a line of the report. Each line is escaped.
pub fn escape_multiline(text: &str, indent: usize) -> String {
    let lines: Vec<_> = text.trim_end_matches('\n').split('\n').map(escape_line).collect();
    lines.join(&format!("\n{:indent$}", ""))
}
