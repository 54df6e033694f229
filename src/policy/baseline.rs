//! The sorry baseline: the declarations that may mention `sorryAx`.

use std::collections::BTreeSet;
use std::path::Path;

use super::is_numbered;
use crate::format::{self, InputError, ParseError};

/// Of `sorryAx.{u} (α : Sort u) (synthetic : Bool) : α`.
pub const SORRY_FINGERPRINT: &str =
    "438a00de9b614a9b5547d928be5dfdaab385e7100b0c6f9f29a6eee29c041586";

const HEADER: &str =
    "# The declarations that may use `sorry`, for `verum check-proof --sorry-baseline`.\n";

#[derive(Clone, Debug, Default)]
pub struct SorryBaseline {
    pub entries: BTreeSet<String>,
    /// Whether every use counts as listed, as in the run that writes a baseline.
    pub excuses_all: bool,
}

/// A declaration that mentions `sorryAx`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SorryUse {
    /// The entry that excuses it, or else the one that would.
    pub entry: String,
    pub is_excused: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("an entry that starts with a quotation mark must be one JSON string: {0}")]
struct InvalidEntry(String);

impl SorryBaseline {
    /// Returns the baseline at `path` with the file's digest.
    pub fn read_file(path: &Path) -> Result<(SorryBaseline, String), InputError> {
        let (text, digest) = format::read_text(path)?;
        Ok((Self::parse_text(&text).map_err(|error| error.in_file(path.display()))?, digest))
    }

    pub fn parse_text(text: &str) -> Result<SorryBaseline, ParseError> {
        let parse_entry = |(line, number): (&str, usize)| match line.starts_with('"') {
            true => serde_json::from_str(line)
                .map_err(|_| ParseError::new(InvalidEntry(line.to_owned())).at_line(number)),
            false => Ok(line.to_owned()),
        };
        let lines = text.lines().map(str::trim).zip(1..);
        let lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let entries = lines.map(parse_entry).collect::<Result<_, _>>()?;
        Ok(SorryBaseline { entries, excuses_all: false })
    }

    /// Whether a file with `contents` is empty or was written as a baseline.
    pub fn may_replace(contents: &[u8]) -> bool {
        contents.is_empty()
            || memchr::memmem::find(contents, HEADER.trim_end().as_bytes()).is_some()
    }

    /// The text of a baseline that has `entries`.
    pub fn format_text(entries: &BTreeSet<String>) -> String {
        let format_line = |entry: &String| {
            let needs_quotes = entry.is_empty()
                || entry.starts_with(['#', '"'])
                || entry.trim() != entry
                || entry.contains(char::is_control);
            match needs_quotes {
                true => format!("{}\n", serde_json::Value::from(&**entry)),
                false => format!("{entry}\n"),
            }
        };
        std::iter::once(HEADER.to_owned()).chain(entries.iter().map(format_line)).collect()
    }

    /// Looks up the declaration `name` of `module`, which mentions `sorryAx`. `find_label` returns the
    /// id in reports of the declaration with a given name, if its module has one. A declaration that
    /// `is_written` in the source has an entry of its own, whatever its name.
    pub fn match_use(
        &self,
        name: &str,
        is_written: bool,
        module: Option<&str>,
        find_label: impl Fn(&str) -> Option<String>,
    ) -> SorryUse {
        // Lean makes some auxiliary declarations of a public declaration private.
        let (private_prefix, owner) =
            if is_written { ("", name.to_owned()) } else { find_owner(name) };
        let label = find_label(&format!("{private_prefix}{owner}")).or_else(|| find_label(&owner));
        let label = label.unwrap_or(owner);
        // A name that is ambiguous in the whole project may not be in this run.
        let qualified = module.map(|module| format!("{module}: {label}"));
        match qualified.filter(|entry| self.entries.contains(entry)) {
            Some(entry) => SorryUse { entry, is_excused: true },
            None => {
                let is_excused = self.excuses_all || self.entries.contains(&label);
                SorryUse { entry: label, is_excused }
            }
        }
    }
}

/// The private prefix of `name`, and the rest without the components that Lean appends for an
/// auxiliary declaration. Macro scopes remain, since they tell two expansions of a macro apart.
fn find_owner(name: &str) -> (&str, String) {
    let private_end = name.find(".0.").filter(|_| name.starts_with("_private."));
    let (private_prefix, user_name) = name.split_at(private_end.map_or(0, |index| index + 3));
    let mut is_quoted = false;
    let is_separator = |character| {
        is_quoted = character == '«' || is_quoted && character != '»';
        character == '.' && !is_quoted
    };
    let mut components: Vec<_> = user_name.split(is_separator).collect();
    let end = components.iter().position(|&text| text == "_@").unwrap_or(components.len());
    if let Some(start) = (1..end).find(|&index| is_auxiliary(components[index])) {
        components.drain(start..end);
    }
    (private_prefix, components.join("."))
}

fn is_auxiliary(component: &str) -> bool {
    component.starts_with('_')
        || matches!(component, "eq_def" | "eq_unfold")
        || ["match", "eq"].iter().any(|stem| is_numbered(component, stem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_auxiliary_declaration_has_the_entry_of_its_owner() {
        let declared = ["f", "f.go", "f.eq_zero", "«f._x»", "_private.M.0.g", "h._@.M.7._hyg.3"];
        let find_label = |name: &str| declared.contains(&name).then(|| name.to_owned());
        let auxiliary = [
            ("f._proof_1_2", "f"),
            ("f.go.match_1.splitter", "f.go"),
            ("_private.M.0.f.eq_def", "f"),
            ("_private.M.0.g.eq_12", "_private.M.0.g"),
            ("_private.M.0.imported.eq_1", "imported"),
            ("h._proof_1._@.M.7._hyg.3", "h._@.M.7._hyg.3"),
        ];
        for (name, entry) in declared.map(|name| (name, name)).into_iter().chain(auxiliary) {
            assert_eq!(
                SorryBaseline::default().match_use(name, false, None, find_label).entry,
                entry
            );
        }
    }

    #[test]
    fn every_name_reads_back() {
        let names = ["", "#a", "\"a", " a", "a\nb", "a\r", "a # b", "M: «a.b»", "\u{feff}a"];
        let entries = BTreeSet::from(names.map(str::to_owned));
        let text = SorryBaseline::format_text(&entries);
        assert_eq!(SorryBaseline::parse_text(&text).unwrap().entries, entries);
    }
}
