//! Reading declarations.

use std::fmt;

use serde::de::{Error, MapAccess, Visitor};

use super::reader::{
    Key, Read, Reader, Seed, build_unknown_tag_error, define_record, impl_read_by_visitor,
};
use crate::format::error::ErrorKind;
use crate::format::saturate_to_u32;
use crate::syntax::{
    Constant, Constructor, Features, Hint, Inductive, Kind, NameId, QuotientPart, Recursor,
    RecursorRule, TermId,
};

/// A record with the keys that every constant has, and the expression that builds its [`Kind`].
macro_rules! define_constant_record {
    ($name:ident { $($field:ident $key:literal: $ty:ty),*; $($optional:ident $optional_key:literal: $optional_ty:ty),* } => $kind:expr) => {
        define_record!($name {
            name "name": NameId, ty "type": TermId $(, $field $key: $ty)*;
            levels "levels": Vec<NameId> $(, $optional $optional_key: $optional_ty)*
        });

        impl From<$name> for Constant {
            fn from($name { name, ty, levels, $($field,)* $($optional,)* }: $name) -> Constant {
                Constant { name, level_params: levels.unwrap_or_default().into(), ty, kind: $kind }
            }
        }
    };
}

fn convert_count(count: Option<u64>) -> u32 {
    count.map_or(0, saturate_to_u32)
}

define_constant_record!(AxiomFields { ; } => Kind::Axiom);
define_constant_record!(DefinitionFields { value "value": TermId; hint "hint": Hint }
    => Kind::Definition(value, hint.unwrap_or(Hint::Regular(0))));
define_constant_record!(TheoremFields { value "value": TermId; } => Kind::Theorem(value));
define_constant_record!(OpaqueFields { value "value": TermId; } => Kind::Opaque(value));
define_constant_record!(QuotientFields { part "part": QuotientPart; } => Kind::Quotient(part));
define_constant_record!(TypeFields {
    all "all": Vec<NameId>;
    constructors "constructors": Vec<NameId>,
    params "params": u64, indices "indices": u64, nested "nested": u64,
    recursive "recursive": bool, reflexive "reflexive": bool,
    impredicative "impredicative": bool, k "k": bool, projections "projections": bool,
    eta "eta": bool, large_elimination "large_elimination": bool
} => Kind::Inductive(Box::new(Inductive {
    params: convert_count(params),
    indices: convert_count(indices),
    all: all.into(),
    constructors: constructors.unwrap_or_default().into(),
    nested: convert_count(nested),
    recursive: recursive.unwrap_or(false),
    reflexive: reflexive.unwrap_or(false),
    features: Features::from_array(
        [impredicative, k, projections, eta, large_elimination].map(|flag| flag.unwrap_or(false)),
    ),
})));
define_constant_record!(ConstructorFields {
    inductive "inductive": NameId; index "index": u64, params "params": u64, fields "fields": u64
} => Kind::Constructor(Constructor {
    inductive, index: convert_count(index), params: convert_count(params), fields: convert_count(fields),
}));
define_constant_record!(RecursorFields {
    all "all": Vec<NameId>;
    rules "rules": Vec<RuleFields>,
    params "params": u64, indices "indices": u64, motives "motives": u64, minors "minors": u64,
    k "k": bool
} => Kind::Recursor(Box::new(Recursor {
    all: all.into(),
    params: convert_count(params),
    indices: convert_count(indices),
    motives: convert_count(motives),
    minors: convert_count(minors),
    k: k.unwrap_or(false),
    rules: rules.into_iter().flatten().map(RecursorRule::from).collect(),
})));
define_record!(RuleFields { constructor "constructor": NameId, rhs "rhs": TermId; fields "fields": u64 });
define_record!(Block {
    types "types": Vec<TypeFields>;
    constructors "constructors": Vec<ConstructorFields>,
    recursors "recursors": Vec<RecursorFields>
});

impl From<RuleFields> for RecursorRule {
    fn from(RuleFields { constructor, rhs, fields }: RuleFields) -> RecursorRule {
        RecursorRule { constructor, fields: convert_count(fields), rhs }
    }
}

/// The constants of one declaration.
pub struct Declaration(pub Vec<Constant>);

impl_read_by_visitor!(Declaration, deserialize_map);

impl<'de> Visitor<'de> for Seed<'_, '_, Declaration> {
    type Value = Declaration;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a declaration")
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Declaration, M::Error> {
        self.0.read_tagged(map, "a declaration", |reader, key, map| {
            Ok(Declaration(match key {
                "Axiom" => vec![reader.read_value::<AxiomFields, _>(map)?.into()],
                "Definition" => vec![reader.read_value::<DefinitionFields, _>(map)?.into()],
                "Theorem" => vec![reader.read_value::<TheoremFields, _>(map)?.into()],
                "Opaque" => vec![reader.read_value::<OpaqueFields, _>(map)?.into()],
                "Quotient" => vec![reader.read_value::<QuotientFields, _>(map)?.into()],
                "Inductive" => {
                    let Block { types, constructors, recursors } = reader.read_value(map)?;
                    if types.is_empty() {
                        return Err(Error::custom(ErrorKind::EmptyInductiveBlock));
                    }
                    (types.into_iter().map(Constant::from))
                        .chain(constructors.into_iter().flatten().map(Constant::from))
                        .chain(recursors.into_iter().flatten().map(Constant::from))
                        .collect()
                }
                _ => return Err(build_unknown_tag_error("kind of declaration", key)),
            }))
        })
    }
}
