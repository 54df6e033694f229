//! `Lean.ConstTrie`, in which Lean 4.37 and later look up the constants of an imported module.
//!
//! The kernels check `ModuleData.constants`, so a trie with other values would let Lean import a
//! constant that was never checked. Cached hashes and the order of children are not validated: a
//! wrong one can hide a constant from Lean, but cannot substitute another.

use rustc_hash::FxHashMap;

use super::error::{FormatError, Result};
use super::region::{Field, Object};
use super::value::ValueDecoder;
use crate::syntax::{Name, NameId};

const TRIE: &str = "a ConstTrie";

/// The key, the value and the children of a node.
fn read_node(object: Object) -> Result<(Field, Option<Field>, Option<Field>)> {
    match object.get_tag() {
        0 => object.get_layout(TRIE).map(|([key, value], [])| (key, Some(value), None)),
        1 => object.get_layout(TRIE).map(|([key, children], [])| (key, None, Some(children))),
        2 => object
            .get_layout(TRIE)
            .map(|([key, value, children], [])| (key, Some(value), Some(children))),
        _ => Err(object.report_mismatch(TRIE)),
    }
}

/// Checks that `field`, an `Option (ConstTrie ConstantInfo)`, has exactly the entries `constants`.
pub fn check_trie(
    values: &mut ValueDecoder,
    field: Field,
    mut constants: FxHashMap<NameId, Field>,
) -> Result<()> {
    let region = values.region;
    let ([root], []) = region.get_object(field)?.expect_tag(1, TRIE)?.get_layout(TRIE)?;
    let anonymous = values.store.add_name(Name::Anonymous);
    let mut pending = vec![(root, None)];
    while let Some((node, parent_key)) = pending.pop() {
        let object = region.get_object(node)?;
        let (key, value, children) = read_node(object)?;
        let key = values.decode_name(key)?;
        // Lean follows the last component of each key, so the path must spell the key.
        let prefix = match values.store.name(key) {
            Name::Str(prefix, _) | Name::Num(prefix, _) => Some(prefix.unwrap_or(anonymous)),
            _ => None,
        };
        let mut is_listed =
            |value| constants.remove(&key).is_some_and(|it| it.is_same_value(value));
        if prefix != parent_key || !value.is_none_or(&mut is_listed) {
            let error = FormatError::TrieMismatch(values.store.label(key));
            return Err(error.at_position(object.position));
        }
        if let Some(children) = children {
            let children = region.get_object(children)?.get_elements()?;
            values.spend_budget(children.len(), object.position)?;
            pending.extend(children.map(|child| (child, Some(key))));
        }
    }
    match constants.into_keys().min() {
        Some(name) => {
            Err(FormatError::TrieMismatch(values.store.label(name)).at_position(root.owner))
        }
        None => Ok(()),
    }
}
