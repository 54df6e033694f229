//! Adding a certificate to a battery, with every other byte left as it is.

use std::collections::BTreeMap;
use std::io;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::write::{compute_layer, format_battery};
use super::{Battery, Entry};
use crate::format::compression::Compression;
use crate::format::error::JsonError;
use crate::format::{self, ParseError, tree_size};
use crate::syntax::Layer;

/// A core certificate in notation is added as a plain tree unless that has more nodes than both
/// this and `MAX_EXPANSION_FACTOR` times its number of distinct subterms.
const MAX_UNSHARED_NODES: u64 = 100_000;
const MAX_EXPANSION_FACTOR: u64 = 10;

const KEY_ORDER: [&str; 8] = [
    "id",
    "expected_outcome",
    "metadata",
    "theory",
    "shared",
    "declarations",
    "term",
    "claimed_type",
];

/// The values that replace a certificate's labels.
pub struct LabelOverrides<'a> {
    pub id: &'a str,
    pub expected: Option<bool>,
    /// Keys of `metadata`, with their values.
    pub notes: Vec<(&'a str, &'a str)>,
}

/// A certificate as a JSON object.
pub struct Addition {
    pub text: String,
    /// Whether only the sharing of its subterms takes it out of the core.
    pub needs_full_layer: bool,
}

impl Battery {
    /// Entry `index` with `overrides` applied. The other members keep their original text.
    pub fn build_addition(
        &self,
        index: usize,
        overrides: &LabelOverrides,
    ) -> Result<Addition, ParseError> {
        if self.get_source_map(index).is_none() {
            return Ok(Addition {
                text: apply_overrides(&self.format_entries()[index], overrides)?,
                needs_full_layer: false,
            });
        }
        let entry = &self.entries[index];
        let needs_full_layer = compute_layer(&self.store, &entry.certificate) == Layer::Core
            && (entry.layer == Layer::Full || self.is_too_large_unshared(entry));
        let text =
            self.format_entry(entry, if needs_full_layer { Layer::Full } else { entry.layer });
        Ok(Addition {
            text: apply_overrides(&text.map_err(ParseError::new)?, overrides)?,
            needs_full_layer,
        })
    }

    fn is_too_large_unshared(&self, entry: &Entry) -> bool {
        let mut distinct_count = 0;
        self.store.walk(entry.certificate.terms(), |_| distinct_count += 1);
        let tree = tree_size::measure_unshared(&self.store, entry.certificate.terms());
        tree.size > MAX_UNSHARED_NODES.max(distinct_count * MAX_EXPANSION_FACTOR)
    }
}

/// The members of an object. Their values stay text, so they may nest to any depth.
fn parse_members(object: &str) -> Result<BTreeMap<String, String>, ParseError> {
    let raw: BTreeMap<String, &RawValue> = serde_json::from_str(object)?;
    Ok(raw.into_iter().map(|(key, value)| (key, value.get().to_owned())).collect())
}

fn format_object(members: impl Iterator<Item = (String, String)>) -> String {
    let members: Vec<_> =
        members.map(|(key, value)| format!("{}:{value}", Value::from(key))).collect();
    format!("{{{}}}", members.join(","))
}

fn apply_overrides(certificate: &str, overrides: &LabelOverrides) -> Result<String, ParseError> {
    let build_member = |key: &str, text: &str| (key.to_owned(), Value::from(text).to_string());
    let mut fields = parse_members(certificate)?;
    fields.remove("schema_version");
    fields.extend([build_member("id", overrides.id)]);
    fields.extend(overrides.expected.map(|accept| ("expected_outcome".into(), accept.to_string())));
    if !overrides.notes.is_empty() {
        let mut metadata = match fields.get("metadata").filter(|text| *text != "null") {
            None => BTreeMap::new(),
            Some(text) if text.starts_with('{') => parse_members(text)?,
            Some(_) => return Err(ParseError::from_kind(JsonError::NonObjectMetadata)),
        };
        metadata.extend(overrides.notes.iter().map(|(key, text)| build_member(key, text)));
        fields.insert("metadata".into(), format_object(metadata.into_iter()));
    }
    let ordered_fields: Vec<_> =
        KEY_ORDER.into_iter().filter_map(|key| fields.remove_entry(key)).collect();
    Ok(format_object(ordered_fields.into_iter().chain(fields)))
}

/// `file_bytes` with `entry`, whose id is `id`, after its last certificate, in the file's own
/// encoding and line endings. A blank file is a battery with none.
pub fn append_entry(file_bytes: &[u8], id: &str, entry: &str) -> Result<Vec<u8>, ParseError> {
    #[derive(Deserialize)]
    struct BatteryFields<T> {
        certificates: T,
    }
    #[derive(Deserialize)]
    struct EntryId {
        id: String,
    }
    if file_bytes.trim_ascii().is_empty() {
        return Ok(format_battery([entry]).into());
    }
    if let Some(compression) = Compression::from_magic(file_bytes) {
        return Err(ParseError::from_kind(JsonError::CompressedBattery(compression.as_str())));
    }
    let text = io::read_to_string(format::decode_text(file_bytes))?;
    let parsed = serde_json::from_str::<BatteryFields<Vec<EntryId>>>(&text);
    let entries = parsed
        .map_err(|error| {
            ParseError::from(error)
                .with_note("a certificate can be added only to a battery in JSON")
        })?
        .certificates;
    if entries.iter().any(|other| other.id == id) {
        return Err(ParseError::from_kind(JsonError::ExistingId(id.into())));
    }
    let array = serde_json::from_str::<BatteryFields<&RawValue>>(&text)?.certificates.get();
    let end = array.as_ptr().addr() - text.as_ptr().addr()
        + array[..array.len() - 1].trim_ascii_end().len();
    let comma = if entries.is_empty() { "" } else { "," };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (before, after) = file_bytes
        .split_at(file_bytes.len() - format::encode_as_file(file_bytes, &text[end..]).len());
    Ok([before, &format::encode_as_file(file_bytes, &format!("{comma}{newline}{entry}")), after]
        .concat())
}
