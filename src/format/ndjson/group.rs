//! The declaration lines of format 3.0, which groups mutual definitions and theorems in arrays.

use serde::Deserialize;
use serde::de::{Error, MapAccess};

use super::record::{
    Block, ConstantRecord, Ctor, Declaration, Definition, Rec, Reflexivity, Type, ValueField,
};
use crate::format::error::NdjsonError;
use crate::syntax::Hint;

/// A definition, or an opaque constant if it has no `hints`.
#[derive(Clone, Copy, Deserialize)]
struct DefinitionOrOpaque {
    value: u64,
    hints: Option<Hint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BlockFields {
    inductive_vals: Vec<ConstantRecord<Type<Reflexivity>>>,
    constructor_vals: Vec<ConstantRecord<Ctor>>,
    recursor_vals: Vec<ConstantRecord<Rec>>,
}

/// Parses the value of the tag `key`. The members of an array are declared in their order.
pub fn parse_group<'de, M: MapAccess<'de>>(
    key: &str,
    map: &mut M,
) -> Result<Vec<Declaration>, M::Error> {
    let declarations = match key {
        "axiomInfo" => vec![Declaration::Axiom(map.next_value()?)],
        "quotInfo" => vec![Declaration::Quotient(map.next_value()?)],
        "def" => map.next_value::<Vec<_>>()?.into_iter().map(classify_definition).collect(),
        "thm" => map.next_value::<Vec<_>>()?.into_iter().map(Declaration::Theorem).collect(),
        "inductive" => {
            let BlockFields { inductive_vals: types, constructor_vals: ctors, recursor_vals: recs } =
                map.next_value()?;
            vec![Declaration::Inductive(Block { types, ctors, recs })]
        }
        _ => return Err(Error::custom(NdjsonError::UnknownKey(key.into()))),
    };
    if declarations.is_empty() {
        return Err(Error::custom(NdjsonError::EmptyGroup(key.into())));
    }
    Ok(declarations)
}

fn classify_definition(record: ConstantRecord<DefinitionOrOpaque>) -> Declaration {
    let DefinitionOrOpaque { value, hints } = record.rest;
    match hints {
        Some(hints) => Declaration::Definition(record.with_rest(Definition { value, hints })),
        None => Declaration::Opaque(record.with_rest(ValueField { value })),
    }
}
