//! The keys of a certificate or battery that the reader skips. None may hold a proof.

use serde::Deserialize;
use serde_json::Deserializer;
use serde_json::value::RawValue;

/// The keys that hold a proof when their value is an array, and when it is an object.
const ARRAY_KEYS: [&str; 3] = ["certificates", "declarations", "shared"];
const OBJECT_KEYS: [&str; 8] =
    ["term", "claimed_type", "Axiom", "Definition", "Theorem", "Opaque", "Quotient", "Inductive"];

#[derive(Debug, thiserror::Error)]
pub enum UncheckedProofError {
    #[error(
        "a certificate has the key `certificates`, which would not be checked; \
         move its entries to the battery's own `certificates`"
    )]
    NestedBattery,
    #[error(
        "`{proof_key}` would not be checked, since the key `{unknown_key}` is not read; \
         move it to a certificate, or to `metadata` to leave it unchecked"
    )]
    UnderUnknownKey { proof_key: String, unknown_key: String },
}

/// Checks that skipping `key` and its `value` skips no proof.
pub fn check_skipped_value(key: &str, value: &RawValue) -> Result<(), UncheckedProofError> {
    if key == "certificates" {
        return Err(UncheckedProofError::NestedBattery);
    }
    let own_key = is_proof_key(key, value.get()).then(|| key.to_owned());
    match own_key.or_else(|| find_proof_key(value.get())) {
        Some(proof_key) => {
            Err(UncheckedProofError::UnderUnknownKey { proof_key, unknown_key: key.to_owned() })
        }
        None => Ok(()),
    }
}

/// `value_text` starts with the value of `key`.
fn is_proof_key(key: &str, value_text: &str) -> bool {
    (value_text.starts_with('[') && ARRAY_KEYS.contains(&key))
        || (value_text.starts_with('{') && OBJECT_KEYS.contains(&key))
}

/// The first proof key at any depth of the valid JSON `text`. It does not recurse.
fn find_proof_key(mut text: &str) -> Option<String> {
    loop {
        text = &text[text.find('"')?..];
        let string = <&RawValue>::deserialize(&mut Deserializer::from_str(text)).ok()?.get();
        text = text[string.len()..].trim_ascii_start();
        if let Some(value_text) = text.strip_prefix(':')
            && let Ok(key) = serde_json::from_str::<String>(string)
            && is_proof_key(&key, value_text.trim_ascii_start())
        {
            return Some(key);
        }
    }
}
