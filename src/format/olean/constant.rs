//! Decoding `Lean.ConstantInfo`.

use super::error::{FormatError, Result};
use super::header::Layout;
use super::region::{Field, Object, Region};
use super::term::TermDecoder;
use super::value::ValueDecoder;
use crate::syntax::{
    Constant, Constructor, Features, Hint, Inductive, Kind, NameId, QuotientPart, Recursor,
    RecursorRule,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    Unsafe,
    Safe,
    Partial,
}

/// A `ConstantInfo` whose names, terms and lists are not decoded yet.
#[derive(Clone, Copy, Debug)]
pub struct RawConstant {
    pub name: Field,
    level_params: Field,
    ty: Field,
    pub safety: Safety,
    pub kind: RawKind,
}

#[derive(Clone, Copy, Debug)]
pub enum RawKind {
    Axiom,
    Definition {
        value: Field,
        hint: Field,
    },
    Theorem(Field),
    Opaque(Field),
    Quotient(QuotientPart),
    Inductive {
        counts: [Field; 3],
        all: Field,
        constructors: Field,
        recursive: bool,
        reflexive: bool,
        features: Features,
    },
    Constructor {
        inductive: Field,
        counts: [Field; 3],
    },
    Recursor {
        all: Field,
        counts: [Field; 4],
        rules: Field,
        k: bool,
    },
}

impl RawConstant {
    pub fn read(region: &Region, field: Field) -> Result<RawConstant> {
        let info = region.get_object(field)?;
        let ([payload], []) = info.get_layout("a ConstantInfo")?;
        let (header, safety, kind) = match info.get_tag() {
            tag @ 0..=4 => read_plain_payload(region, tag, payload)?,
            tag @ 5..=7 => read_inductive_payload(region, tag, payload)?,
            _ => return Err(info.report_mismatch("a ConstantInfo")),
        };
        let ([name, level_params, ty], []) =
            region.get_object(header)?.get_structure("a ConstantVal")?;
        Ok(RawConstant { name, level_params, ty, safety, kind })
    }

    /// In the order of [`Constant::terms`].
    pub fn list_terms(&self, values: &mut ValueDecoder) -> Result<Vec<Field>> {
        let mut terms = vec![self.ty];
        match self.kind {
            RawKind::Definition { value, .. }
            | RawKind::Theorem(value)
            | RawKind::Opaque(value) => terms.push(value),
            RawKind::Recursor { rules, .. } => {
                for rule in values.decode_list(rules)? {
                    let [_constructor, _field_count, rhs] = read_rule(values.region, rule)?;
                    terms.push(rhs);
                }
            }
            _ => {}
        }
        Ok(terms)
    }

    /// Just the statement.
    pub fn into_axiom(self) -> RawConstant {
        RawConstant { kind: RawKind::Axiom, ..self }
    }
}

fn read_rule(region: &Region, field: Field) -> Result<[Field; 3]> {
    region.get_object(field)?.get_structure("a RecursorRule").map(|(fields, [])| fields)
}

fn get_safety(is_unsafe: bool) -> Safety {
    if is_unsafe { Safety::Unsafe } else { Safety::Safe }
}

/// The pointer to the `ConstantVal`, and the other fields, of a constant outside inductive blocks.
fn read_plain_payload(region: &Region, tag: u8, field: Field) -> Result<(Field, Safety, RawKind)> {
    let object = region.get_object(field)?;
    let decode_safety = |flag| object.decode_flags(flag).map(|[is_unsafe]| get_safety(is_unsafe));
    Ok(match tag {
        0 => {
            let ([header], is_unsafe) = object.get_structure("an AxiomVal")?;
            (header, decode_safety(is_unsafe)?, RawKind::Axiom)
        }
        1 => {
            let ([header, value, hint, _all], [index]) = object.get_structure("a DefinitionVal")?;
            let safety = [Safety::Unsafe, Safety::Safe, Safety::Partial].get(usize::from(index));
            let safety =
                safety.ok_or_else(|| object.report_scalar("a DefinitionSafety", index.into()))?;
            (header, *safety, RawKind::Definition { value, hint })
        }
        2 => {
            let ([header, value, _all], []) = object.get_structure("a TheoremVal")?;
            (header, Safety::Safe, RawKind::Theorem(value))
        }
        3 => {
            let ([header, value, _all], is_unsafe) = object.get_structure("an OpaqueVal")?;
            (header, decode_safety(is_unsafe)?, RawKind::Opaque(value))
        }
        _ => {
            use QuotientPart::{Ctor, Ind, Lift, Type};
            let ([header], [index]) = object.get_structure("a QuotVal")?;
            let part = [Type, Ctor, Lift, Ind].get(usize::from(index));
            let part = part.ok_or_else(|| object.report_scalar("a QuotKind", index.into()))?;
            (header, Safety::Safe, RawKind::Quotient(*part))
        }
    })
}

/// The same for an inductive type, a constructor or a recursor.
fn read_inductive_payload(
    region: &Region,
    tag: u8,
    field: Field,
) -> Result<(Field, Safety, RawKind)> {
    let object = region.get_object(field)?;
    let (header, is_unsafe, kind) = match tag {
        5 => read_inductive_type(object, region.get_header().layout)?,
        6 => {
            let ([header, inductive, index, params, fields], flags) =
                object.get_structure("a ConstructorVal")?;
            let [is_unsafe] = object.decode_flags(flags)?;
            (header, is_unsafe, RawKind::Constructor { inductive, counts: [index, params, fields] })
        }
        _ => {
            let ([header, all, params, indices, motives, minors, rules], flags) =
                object.get_structure("a RecursorVal")?;
            let [k, is_unsafe] = object.decode_flags(flags)?;
            let counts = [params, indices, motives, minors];
            (header, is_unsafe, RawKind::Recursor { all, counts, rules, k })
        }
    };
    Ok((header, get_safety(is_unsafe), kind))
}

/// An `InductiveVal`. It has one size in every layout, so only `layout` identifies its flags.
fn read_inductive_type(object: Object, layout: Layout) -> Result<(Field, bool, RawKind)> {
    let expected = "an InductiveVal";
    let (fields, [recursive, is_unsafe, reflexive], features) = if layout >= Layout::Lean438 {
        let (fields, flags) = object.get_structure::<6, 7>(expected)?;
        let [recursive, is_unsafe, features @ ..] = object.decode_flags(flags)?;
        (fields, [recursive, is_unsafe, false], Features::from_array(features))
    } else {
        let (fields, flags) = object.get_structure(expected)?;
        (fields, object.decode_flags(flags)?, Features::default())
    };
    let [header, params, indices, all, constructors, nested] = fields;
    let counts = [params, indices, nested];
    let kind = RawKind::Inductive { counts, all, constructors, recursive, reflexive, features };
    Ok((header, is_unsafe, kind))
}

impl TermDecoder<'_> {
    pub fn decode_constant(&mut self, raw: &RawConstant) -> Result<Constant> {
        if let RawKind::Quotient(_) = raw.kind {
            self.check_quotient_names(raw.name)?;
        }
        Ok(Constant {
            name: self.decode_reference(raw.name)?,
            level_params: self.values.decode_names(raw.level_params)?,
            ty: self.decode_term(raw.ty, 0)?,
            kind: self.decode_kind(raw.kind)?,
        })
    }

    /// K-Quotient prescribes the name of the constant, and the names in its type.
    fn check_quotient_names(&mut self, field: Field) -> Result<()> {
        let own_name = self.values.decode_name(field)?;
        let Some(linker) = &mut self.linker else { return Ok(()) };
        let store = &mut *self.values.store;
        let names = ["Eq", "Quot", "Quot.mk"].map(|path| store.add_path(path));
        let mut names = names.into_iter().chain([own_name]);
        let result = names.try_for_each(|name| linker.check_builtin(store, name));
        result.map_err(|error| error.at_position(field.owner))
    }

    fn decode_kind(&mut self, kind: RawKind) -> Result<Kind> {
        Ok(match kind {
            RawKind::Axiom => Kind::Axiom,
            RawKind::Definition { value, hint } => {
                Kind::Definition(self.decode_term(value, 0)?, self.decode_hint(hint)?)
            }
            RawKind::Theorem(value) => Kind::Theorem(self.decode_term(value, 0)?),
            RawKind::Opaque(value) => Kind::Opaque(self.decode_term(value, 0)?),
            RawKind::Quotient(part) => Kind::Quotient(part),
            RawKind::Inductive { counts, all, constructors, recursive, reflexive, features } => {
                let [params, indices, nested] = self.decode_counts(counts)?;
                let all = self.decode_references(all)?;
                let constructors = self.decode_references(constructors)?;
                let inductive = Inductive {
                    params,
                    indices,
                    all,
                    constructors,
                    nested,
                    recursive,
                    reflexive,
                    features,
                };
                Kind::Inductive(Box::new(inductive))
            }
            RawKind::Constructor { inductive, counts } => {
                let [index, params, fields] = self.decode_counts(counts)?;
                let inductive = self.decode_reference(inductive)?;
                Kind::Constructor(Constructor { inductive, index, params, fields })
            }
            RawKind::Recursor { all, counts, rules, k } => {
                let [params, indices, motives, minors] = self.decode_counts(counts)?;
                let all = self.decode_references(all)?;
                let rules = self.values.decode_list(rules)?.into_iter();
                let rules = rules.map(|rule| self.decode_rule(rule)).collect::<Result<_>>()?;
                let recursor = Recursor { all, params, indices, motives, minors, k, rules };
                Kind::Recursor(Box::new(recursor))
            }
        })
    }

    fn decode_counts<const COUNT: usize>(
        &mut self,
        fields: [Field; COUNT],
    ) -> Result<[u32; COUNT]> {
        let mut counts = [0; COUNT];
        for (count, field) in counts.iter_mut().zip(fields) {
            *count = self.values.decode_count(field)?;
        }
        Ok(counts)
    }

    fn decode_references(&mut self, list: Field) -> Result<Box<[NameId]>> {
        self.values.decode_list(list)?.into_iter().map(|name| self.decode_reference(name)).collect()
    }

    fn decode_hint(&self, field: Field) -> Result<Hint> {
        let expected = "a ReducibilityHints";
        match field.as_scalar() {
            Some(0) => Ok(Hint::Opaque),
            Some(1) => Ok(Hint::Abbrev),
            Some(value) => {
                Err(FormatError::UnexpectedScalar { expected, value }.at_position(field.owner))
            }
            None => {
                let object = self.values.region.get_object(field)?.expect_tag(2, expected)?;
                let ([], height) = object.get_layout(expected)?;
                Ok(Hint::Regular(u32::from_le_bytes(height)))
            }
        }
    }

    fn decode_rule(&mut self, field: Field) -> Result<RecursorRule> {
        let [constructor, field_count, rhs] = read_rule(self.values.region, field)?;
        Ok(RecursorRule {
            constructor: self.decode_reference(constructor)?,
            fields: self.values.decode_count(field_count)?,
            rhs: self.decode_term(rhs, 0)?,
        })
    }
}
