//! Splitting the text of a table, and resolving its choices.

use crate::fuzz::generate::rng::RecordingRng;

/// The text before and after the first `separator` that is outside all brackets.
pub fn split_once_outside(text: &str, separator: char) -> Option<(&str, &str)> {
    let mut depth = 0;
    for (index, symbol) in text.char_indices() {
        match symbol {
            _ if depth == 0 && symbol == separator => {
                return Some((text[..index].trim(), text[index + symbol.len_utf8()..].trim()));
            }
            '(' | '⟦' => depth += 1,
            ')' | '⟧' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The parts of `text` between the occurrences of `separator` that are outside all brackets.
pub fn split_outside(mut text: &str, separator: char) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some((part, rest)) = split_once_outside(text, separator) {
        parts.push(part);
        text = rest;
    }
    parts.push(text.trim());
    parts
}

/// The first word of `text`, and the rest.
pub fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    (word, rest.trim())
}

/// `text` with each `⟦a ¦ b⟧` replaced by one of its alternatives.
pub fn resolve_choices(rng: &mut RecordingRng, text: &str) -> String {
    let Some((before, rest)) = text.split_once('⟦') else { return text.to_owned() };
    let (choice, _) = split_once_outside(rest, '⟧').expect("each `⟦` is closed");
    // `choice` is trimmed, and the spaces after `⟧` are significant.
    let after = &rest.trim_start()[choice.len()..].trim_start()['⟧'.len_utf8()..];
    let alternative = rng.choose(&split_outside(choice, '¦'));
    [before, &resolve_choices(rng, alternative), &resolve_choices(rng, after)].concat()
}

/// One text for each alternative of each `[a | !b]` in `row`, and whether that is marked by `!` as
/// a near miss. The other brackets become random choices among their unmarked alternatives.
pub fn list_variants(row: &str) -> Vec<(bool, String)> {
    let segments: Vec<_> = row.split(['[', ']']).collect();
    let list_alternatives = |index: usize| segments[index].split('|').map(str::trim);
    let list_valid =
        |index| Vec::from_iter(list_alternatives(index).filter(|text| !text.starts_with('!')));
    let format_row = |chosen_index: usize, alternative: &str| -> String {
        let format_segment = |index: usize| match index % 2 {
            0 => segments[index].to_owned(),
            _ if index == chosen_index => alternative.trim_start_matches('!').to_owned(),
            _ => format!("⟦{}⟧", list_valid(index).join(" ¦ ")),
        };
        (0..segments.len()).map(format_segment).collect()
    };
    let mut variants = Vec::new();
    for index in (1..segments.len()).step_by(2) {
        // The variants of the first bracket use the only valid alternative of a later one anyway.
        let is_redundant = index > 1 && list_valid(index).len() == 1;
        let alternatives =
            list_alternatives(index).filter(|text| text.starts_with('!') || !is_redundant);
        variants.extend(alternatives.map(|text| (text.starts_with('!'), format_row(index, text))));
    }
    if variants.is_empty() { vec![(false, row.to_owned())] } else { variants }
}
