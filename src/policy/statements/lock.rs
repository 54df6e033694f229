//! The stored form of statements.

use std::collections::BTreeSet;
use std::io::{self, Write};

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::meaning::Meanings;
use super::text::{DeclarationPrinter, DeclarationText};
use crate::format::exact_name::normalize_name;
use crate::format::json::SCHEMA_VERSION;
use crate::format::lean_printer::is_auxiliary_theorem;
use crate::format::{ParseError, parse_versioned};
use crate::syntax::{Fingerprinter, Kind, NameId, Theory};

/// Statements, with the meaning of every name in them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    #[schemars(extend("const" = SCHEMA_VERSION))]
    pub schema_version: u64,
    /// The edition of the calculus in which they are stated.
    pub theory: Theory,
    /// Sorted by name.
    #[schemars(length(min = 1))]
    pub statements: Vec<LockedStatement>,
    /// The statements and all that they depend on, sorted by name. These only explain a mismatch.
    pub declarations: Vec<LockedDeclaration>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LockedStatement {
    /// A string component that has a dot or only digits is in `«»`.
    pub name: String,
    /// It covers the declaration and the meaning of every name in it, and decides the comparison.
    #[schemars(pattern("^[0-9a-f]{64}$"))]
    pub fingerprint: String,
}

/// One constant, or an inductive block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LockedDeclaration {
    /// Of its constants.
    pub names: Vec<String>,
    /// It covers this declaration alone, with only the names of those that it mentions.
    pub digest: String,
    /// Each constant as it is usually written.
    pub text: Vec<String>,
    /// The same with every implicit argument and level, if that differs from `text`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explicit: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error("statements is empty, so every input would pass")]
    NoStatements,
    #[error("the fingerprint of `{name}` is not 64 lowercase hexadecimal digits")]
    InvalidFingerprint { name: String },
    #[error("no safe declaration is called `{name}`")]
    Missing { name: String },
    #[error(
        "the meaning of `{name}` depends on a constant or a level parameter that is unsafe, \
         partial or not declared earlier"
    )]
    Undefined { name: String },
    #[error("several declarations are called `{name}`, so a statement that uses it is ambiguous")]
    Ambiguous { name: String },
}

impl Lock {
    /// Locks the constants `names`, which are normalized.
    pub fn new(meanings: &Meanings, names: &BTreeSet<String>) -> Result<Lock, LockError> {
        let mut fingerprinter = meanings.create_fingerprinter();
        let lock_statement = |name: &String| lock_statement(meanings, &mut fingerprinter, name);
        let locked: Vec<_> = names.iter().map(lock_statement).collect::<Result<_, _>>()?;
        let (roots, statements): (Vec<_>, _) = locked.into_iter().unzip();
        let mut closure = meanings.list_closure(roots);
        // The text and the digest of a declaration include the statements of those that it mentions.
        closure.retain(|&index| {
            let constant = &meanings.environment.declaration(index)[0];
            !is_auxiliary_theorem(&meanings.store, constant)
                || names.contains(&meanings.format_name(constant.name))
        });
        check_unambiguous(meanings, &closure)?;
        let mut printer = DeclarationPrinter::new(meanings.export);
        let lock_declaration = |index| {
            let constants = meanings.environment.declaration(index).iter();
            let names = constants.map(|constant| meanings.format_name(constant.name)).collect();
            let DeclarationText { text, explicit } = meanings.format_text(index, &mut printer);
            LockedDeclaration { names, digest: meanings.compute_own_digest(index), text, explicit }
        };
        let mut declarations: Vec<_> = closure.into_iter().map(lock_declaration).collect();
        declarations.sort_by(|a, b| (&a.names, &a.digest).cmp(&(&b.names, &b.digest)));
        declarations.dedup_by(|a, b| a.digest == b.digest);
        let theory = meanings.environment.theory();
        Lock { schema_version: SCHEMA_VERSION, theory, statements, declarations }.validate_entries()
    }

    pub fn parse(text: &str) -> Result<Lock, ParseError> {
        parse_versioned::<Lock>(text)?.validate_entries().map_err(ParseError::new)
    }

    pub fn get_statement(&self, name: &str) -> Option<&LockedStatement> {
        let index = self.statements.binary_search_by_key(&name, |statement| &statement.name);
        index.ok().map(|index| &self.statements[index])
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }

    fn validate_entries(mut self) -> Result<Lock, LockError> {
        for LockedStatement { name, fingerprint } in &mut self.statements {
            let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
            if fingerprint.len() != 64 || !fingerprint.bytes().all(is_digit) {
                return Err(LockError::InvalidFingerprint { name: name.clone() });
            }
            *name = normalize_name(name);
        }
        self.statements.sort_by(|a, b| a.name.cmp(&b.name));
        if self.statements.is_empty() { Err(LockError::NoStatements) } else { Ok(self) }
    }
}

/// Also returns the internal name of the constant.
fn lock_statement(
    meanings: &Meanings,
    fingerprinter: &mut Fingerprinter,
    name: &str,
) -> Result<(NameId, LockedStatement), LockError> {
    let name = name.to_owned();
    let ids: Vec<_> = meanings.iter_constants(&name).map(|constant| constant.name).collect();
    let fingerprints = BTreeSet::from_iter(ids.iter().map(|&id| fingerprinter.get_fingerprint(id)));
    match Vec::from_iter(fingerprints)[..] {
        [] => Err(LockError::Missing { name }),
        [None, ..] => Err(LockError::Undefined { name }),
        [Some(digest)] if BTreeSet::from_iter(&ids).len() == ids.len() => {
            Ok((ids[0], LockedStatement { name, fingerprint: hex::encode(digest) }))
        }
        _ => Err(LockError::Ambiguous { name }),
    }
}

/// A fingerprint does not tell two modules' equal declarations of one name apart, so an input that
/// has just one of them would match. For theorems that is harmless, by proof irrelevance.
fn check_unambiguous(meanings: &Meanings, closure: &[usize]) -> Result<(), LockError> {
    let constants = closure.iter().flat_map(|&index| meanings.environment.declaration(index));
    let constants = constants.filter(|constant| !matches!(constant.kind, Kind::Theorem(_)));
    let mut names = constants.map(|constant| meanings.format_name(constant.name));
    let mut seen = FxHashSet::default();
    let repeated = names.find(|name| !seen.insert(name.clone()));
    repeated.map_or(Ok(()), |name| Err(LockError::Ambiguous { name }))
}
