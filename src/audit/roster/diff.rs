//! The differences between two manifests.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use crate::manifest::Manifest;

/// A rule's or a theorem's entry, as it is written in the manifest.
pub struct EntryChange {
    name: String,
    old: Option<Value>,
    new: Option<Value>,
}

/// Each entry that is added, deleted or different in any field. A repeated name is matched once.
pub fn diff_entries(old: &Manifest, new: &Manifest) -> Vec<EntryChange> {
    let mut unmatched = list_entries(old);
    let mut changes = Vec::new();
    for (name, entry) in list_entries(new) {
        let index = unmatched.iter().position(|(old_name, _)| *old_name == name);
        let old = index.map(|index| unmatched.remove(index).1);
        changes.push(EntryChange { name, old, new: Some(entry) });
    }
    let deleted = unmatched.into_iter();
    changes.extend(deleted.map(|(name, entry)| EntryChange { name, old: Some(entry), new: None }));
    changes.retain(|change| change.old != change.new);
    changes
}

fn list_entries(manifest: &Manifest) -> Vec<(String, Value)> {
    fn name_entry(name: impl ToString, entry: impl Serialize) -> (String, Value) {
        (name.to_string(), json!(entry))
    }
    let rules = manifest.rules.iter().map(|entry| name_entry(entry.rule, entry));
    rules.chain(manifest.theorems.iter().map(|entry| name_entry(&entry.theorem, entry))).collect()
}

/// One line. It holds the manifest's text unescaped.
impl fmt::Display for EntryChange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let EntryChange { name, old, new } = self;
        match (old, new) {
            (Some(old), Some(new)) => write!(out, "changed ({}): ", describe_fields(old, new))?,
            (None, _) => write!(out, "added: ")?,
            (_, None) => write!(out, "deleted: ")?,
        }
        let get_text = |key| new.as_ref().or(old.as_ref())?.get(key)?.as_str();
        write!(out, "{}", get_text("theorem").unwrap_or(name))?;
        get_text("statement").map_or(Ok(()), |statement| write!(out, " : {statement}"))
    }
}

/// The keys whose values differ, with both values of `status`.
fn describe_fields(old: &Value, new: &Value) -> String {
    let objects = [old, new].into_iter().filter_map(Value::as_object);
    let keys: BTreeSet<_> = objects.flat_map(|object| object.keys()).collect();
    let describe_field = |key: &String| match (old[key].as_str(), new[key].as_str()) {
        (Some(old), Some(new)) if key == "status" => format!("status from {old} to {new}"),
        _ => key.clone(),
    };
    let different = keys.into_iter().filter(|&key| old[key] != new[key]);
    different.map(describe_field).collect::<Vec<_>>().join(", ")
}
