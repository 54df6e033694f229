//! Deserialising the `&'static str` fields of the library's `Report`.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer};

/// An alias, because serde's derive borrows a field that is spelled `&str` from the input.
pub type InternedStr = &'static str;

fn intern_string(text: String) -> InternedStr {
    static STRINGS: Mutex<BTreeSet<InternedStr>> = Mutex::new(BTreeSet::new());
    let mut strings = STRINGS.lock().unwrap_or_else(PoisonError::into_inner);
    let interned = strings.get(&*text).copied().unwrap_or_else(|| text.leak());
    strings.insert(interned);
    interned
}

pub fn deserialize_string<'de, D: Deserializer<'de>>(input: D) -> Result<InternedStr, D::Error> {
    String::deserialize(input).map(intern_string)
}

pub fn deserialize_option<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<InternedStr>, D::Error> {
    Ok(Option::deserialize(input)?.map(intern_string))
}
