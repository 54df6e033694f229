//! Reading terms, levels and names.

use std::fmt;
use std::sync::Arc;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};

use super::reader::{
    Key, Read, Reader, Seed, build_unknown_tag_error, define_record, impl_read_by_visitor,
};
use crate::format::error::JsonError;
use crate::format::{parse_bytes, saturate_to_u32};
use crate::syntax::{
    Candidate, Layer, Level, LevelId, Name, NameId, RatStep, Refutation, Replay, Step, Term, TermId,
};

define_record!(IdFields { ty "ty": TermId, lhs "lhs": TermId, rhs "rhs": TermId; });
define_record!(JFields { motive "motive": TermId, base "base": TermId, scrutinee "scrutinee": TermId; });
define_record!(LetFields { ty "ty": TermId, value "value": TermId, body "body": TermId; });
define_record!(ProjFields { structure "structure": NameId, field "field": u64, value "value": TermId; });
define_record!(ConstFields { name "name": NameId; levels "levels": Vec<LevelId> });
define_record!(ReplayFields {
    atoms "atoms": Vec<TermId>, clauses "clauses": Vec<Clause>, steps "steps": Vec<Step>;
});
define_record!(Clause { literals "literals": Box<[i32]>, proof "proof": TermId; });
define_record!(StepFields {
    ; clause "clause": Box<[i32]>, hints "hints": Box<[u32]>,
    candidates "candidates": Vec<CandidateFields>, delete "delete": Box<[u32]>
});
define_record!(CandidateFields { clause "clause": u32, hints "hints": Box<[u32]>; });

impl_read_by_visitor!(TermId, deserialize_map);

impl<'de> Visitor<'de> for Seed<'_, '_, TermId> {
    type Value = TermId;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"a term, such as {"Var": 0}"#)
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<TermId, M::Error> {
        self.0.read_tagged(map, "a term", Reader::read_core_term)
    }
}

impl Reader<'_> {
    fn read_core_term<'de, M: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut M,
    ) -> Result<TermId, M::Error> {
        let binary =
            |construct: fn(TermId, TermId) -> Term| move |[a, b]: [TermId; 2]| construct(a, b);
        let term = match key {
            "Var" => Term::Var(saturate_to_u32(self.read_value(map)?)),
            "Universe" => {
                let level = self.read_value(map)?;
                Term::Sort(self.store.add_level(Level::Succ(level)))
            }
            "Pi" => self.read_value(map).map(binary(Term::Pi))?,
            "Lam" => self.read_value(map).map(binary(Term::Lam))?,
            "App" => self.read_value(map).map(binary(Term::App))?,
            "Sigma" => self.read_value(map).map(binary(Term::Sigma))?,
            "Pair" => self.read_value(map).map(binary(Term::Pair))?,
            "Fst" => Term::Fst(self.read_value(map)?),
            "Snd" => Term::Snd(self.read_value(map)?),
            "Refl" => Term::Refl(self.read_value(map)?),
            "Id" => {
                self.read_value(map).map(|IdFields { ty, lhs, rhs }| Term::Id { ty, lhs, rhs })?
            }
            "J" => {
                let JFields { motive, base, scrutinee } = self.read_value(map)?;
                Term::J { motive, base, scrutinee }
            }
            _ => return self.read_full_term(key, map),
        };
        Ok(self.store.add(term))
    }

    /// Separate from `read_core_term`, so that its stack frame stays small in deep terms.
    #[inline(never)]
    fn read_full_term<'de, M: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut M,
    ) -> Result<TermId, M::Error> {
        self.layer = Layer::Full;
        let term = match key {
            "Shared" => return self.read_value(map).and_then(|index| self.get_shared_term(index)),
            "Sort" => Term::Sort(self.read_value(map)?),
            "Refine" => {
                self.read_value(map).map(|[ty, claim]: [TermId; 2]| Term::Refine(ty, claim))?
            }
            "Let" => self.read_value(map).map(|LetFields { ty, value, body }| Term::Let {
                ty,
                value,
                body,
            })?,
            "Const" => {
                let Reference(name, levels) = self.read_value(map)?;
                Term::Const(name, self.store.add_levels(&levels))
            }
            "Proj" => {
                let ProjFields { structure, field, value } = self.read_value(map)?;
                Term::Proj { structure, field: saturate_to_u32(field), value }
            }
            "Nat" => {
                let Key(digits) = self.read_value(map)?;
                Term::Nat(
                    self.store.add_nat(&self.bounds.parse_natural(&digits).map_err(Error::custom)?),
                )
            }
            "Str" => self.read_value(map).map(|Key(text)| Term::Str(self.store.add_text(&text)))?,
            "Bytes" => {
                let Key(digits) = self.read_value(map)?;
                Term::Bytes(self.store.add_bytes(&parse_bytes(&digits).map_err(Error::custom)?))
            }
            "Replay" => {
                let ReplayFields { atoms, clauses, steps } = self.read_value(map)?;
                let (inputs, proofs): (_, Vec<_>) =
                    clauses.into_iter().map(|clause| (clause.literals, clause.proof)).unzip();
                let refutation = Arc::new(Refutation { inputs, steps });
                let replay = Replay { atoms: atoms.into(), proofs: proofs.into(), refutation };
                Term::Replay(self.store.add_replay(&replay))
            }
            _ => return Err(build_unknown_tag_error("term constructor", key)),
        };
        Ok(self.store.add(term))
    }

    fn get_shared_term<E: Error>(&mut self, index: u64) -> Result<TermId, E> {
        let Some(table) = &self.shared else {
            self.has_forward_reference = true;
            return Ok(self.store.add(Term::Var(0)));
        };
        let entry = usize::try_from(index).ok().and_then(|index| table.get(index).copied());
        entry.ok_or_else(|| E::custom(JsonError::UndefinedSharedTerm(index)))
    }
}

impl<'de> Read<'de> for Step {
    fn read<D: serde::Deserializer<'de>>(reader: &mut Reader, input: D) -> Result<Step, D::Error> {
        let StepFields { clause, hints, candidates, delete } = Read::read(reader, input)?;
        match (clause, hints, candidates, delete) {
            (Some(clause), Some(hints), None, None) => Ok(Step::Derive { clause, hints }),
            (Some(clause), Some(hints), Some(candidates), None) => {
                let convert = |CandidateFields { clause, hints }| Candidate { clause, hints };
                let candidates = candidates.into_iter().map(convert).collect();
                Ok(Step::Rat(Box::new(RatStep { clause, hints, candidates })))
            }
            (None, None, None, Some(clauses)) => Ok(Step::Delete(clauses)),
            _ => Err(Error::custom(JsonError::InvalidStep)),
        }
    }
}

impl_read_by_visitor!(LevelId, deserialize_any);

impl<'de> Visitor<'de> for Seed<'_, '_, LevelId> {
    type Value = LevelId;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"a level: a natural number below 2^64, or an object such as {"Var": "u"}"#)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<LevelId, E> {
        Ok(self.0.store.add_level(Level::Concrete(number)))
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<LevelId, M::Error> {
        let level = self.0.read_tagged(map, "a level", |reader, key, map| match key {
            "Concrete" => reader.read_value(map).map(Level::Concrete),
            "Var" => reader.read_value(map).map(Level::Var),
            "Succ" => reader.read_value(map).map(Level::Succ),
            "Max" => reader.read_value(map).map(|[a, b]: [LevelId; 2]| Level::Max(a, b)),
            "IMax" => {
                reader.layer = Layer::Full;
                reader.read_value(map).map(|[a, b]: [LevelId; 2]| Level::IMax(a, b))
            }
            _ => Err(build_unknown_tag_error("level constructor", key)),
        })?;
        Ok(self.0.store.add_level(level))
    }
}

#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "a name's component must be a string or a natural number")]
enum Component {
    Text(String),
    Number(u64),
}

impl_read_by_visitor!(NameId, deserialize_any);

impl<'de> Visitor<'de> for Seed<'_, '_, NameId> {
    type Value = NameId;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name: a string, or an array of components")
    }

    fn visit_str<E: Error>(self, path: &str) -> Result<NameId, E> {
        Ok(self.0.store.add_path(path))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut components: S) -> Result<NameId, S::Error> {
        self.0.layer = Layer::Full;
        let store = &mut *self.0.store;
        let mut name = None;
        while let Some(component) = components.next_element()? {
            name = Some(match component {
                Component::Text(text) => store.add_component(name, &text),
                Component::Number(number) => store.add_name(Name::Num(name, number)),
            });
        }
        Ok(name.unwrap_or_else(|| store.add_name(Name::Anonymous)))
    }
}

/// The value of the key `Const`.
struct Reference(NameId, Vec<LevelId>);

impl_read_by_visitor!(Reference, deserialize_any);

impl<'de> Visitor<'de> for Seed<'_, '_, Reference> {
    type Value = Reference;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name, or an object with `name` and `levels`")
    }

    fn visit_str<E: Error>(self, path: &str) -> Result<Reference, E> {
        Ok(Reference(self.0.store.add_path(path), Vec::new()))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, components: S) -> Result<Reference, S::Error> {
        Ok(Reference(self.0.as_seed::<NameId>().visit_seq(components)?, Vec::new()))
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Reference, M::Error> {
        let ConstFields { name, levels } = Read::read(self.0, MapAccessDeserializer::new(map))?;
        Ok(Reference(name, levels.unwrap_or_default()))
    }
}
