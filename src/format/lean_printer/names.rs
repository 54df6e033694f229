//! Printing names. Distinct ones never have the same text.

use crate::format::notation::erase_macro_scopes;
use crate::syntax::{Name, NameId, Store};

/// A longer name of a binder is replaced, since each use of the variable repeats it.
const MAX_VARIABLE_BYTES: usize = 64;

/// The words that have another meaning in printed terms.
const KEYWORDS: [&str; 12] =
    ["_", "_root_", "Prop", "Sort", "Type", "else", "false", "fun", "if", "let", "then", "true"];

/// Characters that Lean allows in identifiers, but that look like an ASCII or a Greek letter.
const HOMOGLYPHS: &str = "\u{391}\u{392}\u{395}\u{396}\u{397}\u{399}\u{39a}\u{39c}\u{39d}\u{39f}\
    \u{3a1}\u{3a4}\u{3a5}\u{3a7}\u{3bf}\u{3dc}\u{3f2}\u{3f3}\u{3f9}\u{3fa}\u{2126}\u{212a}\u{212b}";

/// Lean's `isIdFirst`, without [`HOMOGLYPHS`].
fn is_identifier_start(character: char) -> bool {
    match character {
        'λ' | 'Π' | 'Σ' | '×' | '÷' => false,
        'a'..='z' | 'A'..='Z' | '_' => true,
        'À'..='ſ' | '\u{391}'..='\u{3a9}' | 'α'..='ϻ' | '\u{1f00}'..='\u{1ffe}' => {
            !HOMOGLYPHS.contains(character)
        }
        '\u{2100}'..='\u{214f}' | '\u{1d49c}'..='\u{1d59f}' => !HOMOGLYPHS.contains(character),
        _ => false,
    }
}

fn is_identifier_part(character: char) -> bool {
    is_identifier_start(character)
        || matches!(character, '0'..='9' | '\'' | '!' | '?' | '₀'..='₉' | 'ₐ'..='ₜ' | 'ᵢ'..='ᵪ' | 'ⱼ')
}

fn format_component(text: &str, is_root: bool) -> String {
    let is_identifier =
        text.starts_with(is_identifier_start) && text.chars().all(is_identifier_part);
    if is_identifier && !(is_root && KEYWORDS.contains(&text)) {
        return text.to_owned();
    }
    let mut quoted = String::from('«');
    for character in text.chars() {
        match character {
            '\\' => quoted += "\\\\",
            _ if matches!(character, ' '..='~') || is_identifier_part(character) => {
                quoted.push(character)
            }
            _ => quoted.extend(character.escape_unicode()),
        }
    }
    quoted + "»"
}

/// The text of each component of `name`, outermost first.
pub fn list_components(store: &Store, name: NameId) -> Vec<String> {
    let prefixes = std::iter::successors(Some(name), |&name| store.name(name).get_prefix());
    let format_last = |name| match store.name(name) {
        Name::Anonymous => "[anonymous]".to_owned(),
        Name::Scope(text) => format_component(store.text(text), true),
        Name::Str(prefix, text) => format_component(store.text(text), prefix.is_none()),
        Name::Num(None, number) => format!("[anonymous].{number}"),
        Name::Num(_, number) => number.to_string(),
    };
    let mut components: Vec<_> = prefixes.map(format_last).collect();
    components.reverse();
    components
}

pub fn format_name(store: &Store, name: NameId) -> String {
    list_components(store, name).join(".")
}

/// Whether the source code could not refer to a variable with this `name`.
pub fn is_inaccessible(store: &Store, name: Option<NameId>) -> bool {
    name.is_none_or(|name| !matches!(store.name(name), Name::Str(None, _)))
}

/// `name` without macro scopes, or `x` if that is not one short component.
pub fn format_variable(store: &Store, name: Option<NameId>) -> String {
    match name.map(|name| store.name(erase_macro_scopes(store, name))) {
        Some(Name::Str(None, text))
            if store.text(text).len() <= MAX_VARIABLE_BYTES && store.text(text) != "_" =>
        {
            format_component(store.text(text), true)
        }
        _ => "x".to_owned(),
    }
}
