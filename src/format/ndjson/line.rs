//! One line of an export, with its references not yet resolved.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::group::parse_group;
use super::header::FormatVersion;
use super::record::Declaration;
use crate::format::binders::BinderInfo;
use crate::format::error::NdjsonError;
use crate::format::json::Key;

#[derive(Debug, PartialEq)]
pub enum Line {
    Name(u64, NameLine),
    Level(u64, LevelLine),
    Term(u64, TermLine),
    /// Only format 3.0 has more than one.
    Declarations(Vec<Declaration>),
}

#[derive(Debug, PartialEq)]
pub enum NameLine {
    Str(StrName),
    Num(NumName),
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct StrName {
    pub pre: u64,
    pub str: String,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct NumName {
    pub pre: u64,
    pub i: u64,
}

#[derive(Debug, PartialEq)]
pub enum LevelLine {
    Succ(u64),
    Max([u64; 2]),
    IMax([u64; 2]),
    Param(u64),
}

#[derive(Debug, PartialEq)]
pub enum TermLine {
    Var(u64),
    Sort(u64),
    Const(Const),
    App(App),
    Lam(Binder),
    Pi(Binder),
    Let(Let),
    Proj(Proj),
    Nat(String),
    Str(String),
    Bytes(String),
    Annotated(Annotated),
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Const {
    pub name: u64,
    pub us: Vec<u64>,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct App {
    pub r#fn: u64,
    pub arg: u64,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Binder {
    #[serde(default, rename = "binderInfo", deserialize_with = "parse_binder_info")]
    pub info: BinderInfo,
    pub name: u64,
    pub r#type: u64,
    pub body: u64,
}

/// No verdict depends on it, so an unknown value is no error.
fn parse_binder_info<'de, D: Deserializer<'de>>(input: D) -> Result<BinderInfo, D::Error> {
    Ok(match <&RawValue>::deserialize(input)?.get() {
        r#""implicit""# => BinderInfo::Implicit,
        r#""strictImplicit""# => BinderInfo::StrictImplicit,
        r#""instImplicit""# => BinderInfo::Instance,
        _ => BinderInfo::Explicit,
    })
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Let {
    #[serde(default)]
    pub name: u64,
    pub r#type: u64,
    pub value: u64,
    pub body: u64,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Proj {
    pub type_name: u64,
    pub idx: u64,
    pub r#struct: u64,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Annotated {
    pub expr: u64,
}

impl Line {
    pub fn parse(text: &str, version: FormatVersion) -> serde_json::Result<Line> {
        let mut input = serde_json::Deserializer::from_str(text);
        let line = input.deserialize_map(LineVisitor(version))?;
        input.end().map(|()| line)
    }
}

struct LineVisitor(FormatVersion);

#[derive(Clone, Copy)]
enum Table {
    Names,
    Levels,
    Terms,
}

impl<'de> Visitor<'de> for LineVisitor {
    type Value = Line;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object that defines a name, a level, a term or a declaration")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Line, M::Error> {
        let (mut id, mut line) = (None, None);
        while let Some(Key(key)) = map.next_key()? {
            let is_repeated = match &*key {
                "ie" => id.replace((Table::Terms, map.next_value()?)).is_some(),
                "in" => id.replace((Table::Names, map.next_value()?)).is_some(),
                "il" => id.replace((Table::Levels, map.next_value()?)).is_some(),
                _ => line.replace(parse_tagged_value(&key, &mut map, self.0)?).is_some(),
            };
            if is_repeated {
                return Err(Error::custom(NdjsonError::RepeatedTagOrId(key.into())));
            }
        }
        match (line, id) {
            (Some(Line::Term(_, term)), Some((Table::Terms, id))) => Ok(Line::Term(id, term)),
            (Some(Line::Name(_, name)), Some((Table::Names, id))) => Ok(Line::Name(id, name)),
            (Some(Line::Level(_, level)), Some((Table::Levels, id))) => Ok(Line::Level(id, level)),
            (Some(declarations @ Line::Declarations(_)), None) => Ok(declarations),
            _ => Err(Error::custom(NdjsonError::MissingTagOrId)),
        }
    }
}

/// Parses the value of the tag `key` as a line, with 0 as a placeholder id.
fn parse_tagged_value<'de, M: MapAccess<'de>>(
    key: &str,
    map: &mut M,
    version: FormatVersion,
) -> Result<Line, M::Error> {
    let term = |term| Line::Term(0, term);
    let level = |level| Line::Level(0, level);
    Ok(match key {
        "app" => term(TermLine::App(map.next_value()?)),
        "lam" => term(TermLine::Lam(map.next_value()?)),
        "forallE" => term(TermLine::Pi(map.next_value()?)),
        "const" => term(TermLine::Const(map.next_value()?)),
        "bvar" => term(TermLine::Var(map.next_value()?)),
        "sort" => term(TermLine::Sort(map.next_value()?)),
        "letE" => term(TermLine::Let(map.next_value()?)),
        "proj" => term(TermLine::Proj(map.next_value()?)),
        "natVal" => term(TermLine::Nat(map.next_value()?)),
        "strVal" => term(TermLine::Str(map.next_value()?)),
        "byteArrayVal" if version == FormatVersion::V3_2 => {
            term(TermLine::Bytes(map.next_value()?))
        }
        "mdata" => term(TermLine::Annotated(map.next_value()?)),
        "str" => Line::Name(0, NameLine::Str(map.next_value()?)),
        "num" => Line::Name(0, NameLine::Num(map.next_value()?)),
        "succ" => level(LevelLine::Succ(map.next_value()?)),
        "max" => level(LevelLine::Max(map.next_value()?)),
        "imax" => level(LevelLine::IMax(map.next_value()?)),
        "param" => level(LevelLine::Param(map.next_value()?)),
        _ if version == FormatVersion::V3_0 => Line::Declarations(parse_group(key, map)?),
        _ => Line::Declarations(vec![parse_declaration(key, map, version)?]),
    })
}

fn parse_declaration<'de, M: MapAccess<'de>>(
    key: &str,
    map: &mut M,
    version: FormatVersion,
) -> Result<Declaration, M::Error> {
    Ok(match key {
        "axiom" => Declaration::Axiom(map.next_value()?),
        "def" => Declaration::Definition(map.next_value()?),
        "thm" => Declaration::Theorem(map.next_value()?),
        "opaque" => Declaration::Opaque(map.next_value()?),
        "quot" => Declaration::Quotient(map.next_value()?),
        "inductive" if version == FormatVersion::V3_2 => {
            Declaration::InductiveWithFlags(map.next_value()?)
        }
        "inductive" => Declaration::Inductive(map.next_value()?),
        _ => return Err(Error::custom(NdjsonError::UnknownKey(key.into()))),
    })
}
