//! Writing certificates and batteries.

use std::fmt::{Display, Write};
use std::io;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::SCHEMA_VERSION;
use crate::format::tree_size::{self, MAX_LEVEL_NODES};
use crate::syntax::{
    Certificate, Layer, Level, LevelId, Name, NameId, Replay, Step, Store, Term, TermId, TermMap,
    Theory, descend,
};

/// The optional keys of a written certificate.
#[derive(Default)]
pub struct Labels<'a> {
    pub id: Option<&'a str>,
    pub expected: Option<bool>,
    pub metadata: Option<serde_json::Value>,
}

/// The format cannot share core terms or levels, so their text can be exponentially large.
#[derive(Debug, thiserror::Error)]
pub enum SizeLimitError {
    #[error(
        "the core's JSON cannot share subterms, and these have over {MAX_CORE_NODES} nodes without"
    )]
    Terms,
    #[error(
        "JSON cannot share levels, and these have over {MAX_LEVEL_NODES} nodes when written out \
         (no option raises that; `verum show` prints them with `--format notation`)"
    )]
    Levels,
}

const MAX_CORE_NODES: u64 = 100_000_000;
/// A taller subterm becomes a shared entry, so that the output is within a reader's nesting limit.
const MAX_ENTRY_HEIGHT: u32 = 1000;

/// Writes a battery of certificates that are already JSON, one to a line.
pub fn write_battery<T: AsRef<str>>(
    out: &mut dyn io::Write,
    certificates: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    write!(out, "{{\"schema_version\":{SCHEMA_VERSION},\"certificates\":[")?;
    for (index, certificate) in certificates.into_iter().enumerate() {
        write!(out, "{}\n{}", if index == 0 { "" } else { "," }, certificate.as_ref())?;
    }
    out.write_all(b"\n]}\n")
}

/// The output of [`write_battery`] as a string.
pub fn format_battery<T: AsRef<str>>(certificates: impl IntoIterator<Item = T>) -> String {
    let mut text = Vec::new();
    write_battery(&mut text, certificates).expect("writing to a Vec cannot fail");
    String::from_utf8(text).expect("every part is UTF-8")
}

/// The layer in which [`format_certificate`] writes a certificate.
pub fn compute_layer(store: &Store, certificate: &Certificate) -> Layer {
    if !certificate.environment.is_empty() || certificate.environment.theory() != Theory::default()
    {
        return Layer::Full;
    }
    let (mut levels, mut is_core) = (Vec::new(), true);
    store.walk([certificate.term, certificate.claimed_type], |id| match store.term(id) {
        Term::Sort(level) if matches!(store.level(level), Level::Succ(_)) => levels.push(level),
        Term::Sort(_)
        | Term::Refine(..)
        | Term::Let { .. }
        | Term::Const(..)
        | Term::Proj { .. } => is_core = false,
        Term::Nat(_) | Term::Str(_) | Term::Bytes(_) | Term::Replay(_) => is_core = false,
        _ => {}
    });
    let mut seen = FxHashSet::default();
    while let Some(id) = levels.pop() {
        match store.level(id) {
            Level::IMax(..) => is_core = false,
            Level::Var(name) => is_core &= has_dotted_form(store, name),
            Level::Succ(level) if seen.insert(id) => levels.push(level),
            Level::Max(a, b) if seen.insert(id) => levels.extend([a, b]),
            _ => {}
        }
    }
    if is_core { Layer::Core } else { Layer::Full }
}

fn list_components(store: &Store, name: NameId) -> Vec<serde_json::Value> {
    let mut parts = Vec::new();
    let mut next = Some(name);
    while let Some(name) = next.take() {
        let (prefix, part) = match store.name(name) {
            Name::Anonymous => break,
            Name::Scope(text) => (None, store.text(text).into()),
            Name::Str(prefix, text) => (prefix, store.text(text).into()),
            Name::Num(prefix, number) => (prefix, number.into()),
        };
        parts.push(part);
        next = prefix;
    }
    parts.reverse();
    parts
}

/// Whether the name reads back from its dotted form.
fn has_dotted_form(store: &Store, name: NameId) -> bool {
    store.find_path(&store.path(name)) == Some(name)
}

/// One certificate as a line of JSON. A core one is a plain tree; a full one shares subterms.
pub fn format_certificate(
    store: &Store,
    certificate: &Certificate,
    labels: &Labels,
) -> Result<String, SizeLimitError> {
    format_in_layer(store, certificate, labels, compute_layer(store, certificate), u64::from)
}

/// Like [`format_certificate`], in a `layer` that may be above the certificate's own, and with each
/// de Bruijn index written as `map_index` of it.
pub fn format_in_layer(
    store: &Store,
    certificate: &Certificate,
    labels: &Labels,
    layer: Layer,
    map_index: fn(u32) -> u64,
) -> Result<String, SizeLimitError> {
    match layer {
        Layer::Core
            if tree_size::measure_unshared(store, certificate.terms()).size > MAX_CORE_NODES =>
        {
            return Err(SizeLimitError::Terms);
        }
        Layer::Full if !tree_size::are_levels_writable(store, certificate.terms()) => {
            return Err(SizeLimitError::Levels);
        }
        _ => {}
    }
    let mut writer =
        Writer { store, map_index, out: String::from("{"), shared: TermMap::default() };
    writer.write_optional("id", labels.id);
    writer.write_optional("expected_outcome", labels.expected);
    writer.write_optional("metadata", labels.metadata.as_ref());
    let Certificate { environment, term, claimed_type } = certificate;
    writer.write_non_default(&[("theory", environment.theory())]);
    if layer == Layer::Full {
        writer.write_shared_table(certificate.terms());
    }
    if !environment.is_empty() {
        writer
            .write_key("declarations")
            .write_array(environment.declarations(), Writer::write_declaration);
    }
    writer.write_key("term").write_term(*term);
    writer.write_key("claimed_type").write_term(*claimed_type);
    Ok(writer.out + "}")
}

pub struct Writer<'a> {
    store: &'a Store,
    map_index: fn(u32) -> u64,
    out: String,
    shared: TermMap<Option<u32>>,
}

impl Writer<'_> {
    fn write_text(&mut self, text: impl Display) {
        write!(self.out, "{text}").expect("writing to a String cannot fail");
    }

    pub fn write_json(&mut self, value: impl Serialize) {
        self.out += &serde_json::to_string(&value).expect("these values serialize infallibly");
    }

    pub fn write_key(&mut self, key: &str) -> &mut Self {
        if !self.out.ends_with('{') {
            self.out.push(',');
        }
        self.out.extend(["\"", key, "\":"]);
        self
    }

    fn write_optional(&mut self, key: &str, value: Option<impl Serialize>) {
        if let Some(value) = value {
            self.write_key(key).write_json(value);
        }
    }

    /// Writes the fields that differ from their default.
    pub fn write_non_default<T: Serialize + Default + PartialEq>(&mut self, fields: &[(&str, T)]) {
        for (key, value) in fields {
            self.write_optional(key, Some(value).filter(|&value| *value != T::default()));
        }
    }

    pub fn write_object(&mut self, write_members: impl FnOnce(&mut Self)) {
        self.out.push('{');
        write_members(self);
        self.out.push('}');
    }

    pub fn write_array<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.out.push('[');
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            write(self, item);
        }
        self.out.push(']');
    }

    /// Writes one node, as an object of one key.
    fn write_node(&mut self, write_member: impl FnOnce(&mut Self)) {
        descend(|| self.write_object(write_member));
    }

    /// Writes the `shared` table: each node with children that has two parents or is too tall.
    fn write_shared_table(&mut self, roots: impl Iterator<Item = TermId>) {
        let (store, mut entries) = (self.store, Vec::new());
        tree_size::measure_terms(store, roots, &mut |_, _| false, |id, tree_size, use_count| {
            let shared = tree_size.height > MAX_ENTRY_HEIGHT
                || (use_count > 1 && !matches!(store.term(id), Term::Var(_)));
            entries.extend(shared.then_some(id));
            shared
        });
        if !entries.is_empty() {
            self.write_key("shared").write_array(
                entries.into_iter().zip(0..),
                |writer, (id, entry)| {
                    writer.write_term(id);
                    *writer.shared.get_mut(id) = Some(entry);
                },
            );
        }
    }

    pub fn write_term(&mut self, id: TermId) {
        let Writer { store, map_index, .. } = *self;
        let entry = self.shared.get(id);
        self.write_node(|writer| match (entry, store.term(id)) {
            (Some(entry), _) => writer.write_key("Shared").write_text(entry),
            (_, Term::Var(index)) => writer.write_key("Var").write_text(map_index(index)),
            (_, Term::Local(_)) => writer.write_key("Var").write_text(u32::MAX),
            (_, Term::Sort(level)) => match store.level(level) {
                Level::Succ(predecessor) => writer.write_key("Universe").write_level(predecessor),
                _ => writer.write_key("Sort").write_level(level),
            },
            (_, Term::Pi(a, b)) => writer.write_key("Pi").write_array([a, b], Self::write_term),
            (_, Term::Lam(a, b)) => writer.write_key("Lam").write_array([a, b], Self::write_term),
            (_, Term::App(a, b)) => writer.write_key("App").write_array([a, b], Self::write_term),
            (_, Term::Sigma(a, b)) => {
                writer.write_key("Sigma").write_array([a, b], Self::write_term)
            }
            (_, Term::Pair(a, b)) => writer.write_key("Pair").write_array([a, b], Self::write_term),
            (_, Term::Refine(a, b)) => {
                writer.write_key("Refine").write_array([a, b], Self::write_term)
            }
            (_, Term::Fst(p)) => writer.write_key("Fst").write_term(p),
            (_, Term::Snd(p)) => writer.write_key("Snd").write_term(p),
            (_, Term::Refl(a)) => writer.write_key("Refl").write_term(a),
            (_, Term::Id { ty, lhs, rhs }) => {
                writer.write_key("Id").write_fields([("ty", ty), ("lhs", lhs), ("rhs", rhs)])
            }
            (_, Term::J { motive, base, scrutinee }) => {
                writer.write_key("J").write_fields([
                    ("motive", motive),
                    ("base", base),
                    ("scrutinee", scrutinee),
                ]);
            }
            (_, Term::Let { ty, value, body }) => {
                writer.write_key("Let").write_fields([
                    ("ty", ty),
                    ("value", value),
                    ("body", body),
                ]);
            }
            (_, Term::Const(name, levels)) if store.levels(levels).is_empty() => {
                writer.write_key("Const").write_name(name)
            }
            (_, Term::Const(name, levels)) => writer.write_key("Const").write_object(|writer| {
                writer.write_key("name").write_name(name);
                writer
                    .write_key("levels")
                    .write_array(store.levels(levels).iter().copied(), Self::write_level);
            }),
            (_, Term::Proj { structure, field, value }) => {
                writer.write_key("Proj").write_object(|writer| {
                    writer.write_key("structure").write_name(structure);
                    writer.write_key("field").write_text(field);
                    writer.write_key("value").write_term(value);
                })
            }
            (_, Term::Nat(nat)) => writer.write_key("Nat").write_json(store.nat(nat).to_string()),
            (_, Term::Str(text)) => writer.write_key("Str").write_json(store.text(text)),
            (_, Term::Bytes(bytes)) => {
                writer.write_key("Bytes").write_json(hex::encode(store.bytes(bytes)))
            }
            (_, Term::Replay(replay)) => writer
                .write_key("Replay")
                .write_object(|writer| writer.write_replay(store.replay(replay))),
        });
    }

    fn write_fields(&mut self, fields: [(&str, TermId); 3]) {
        self.write_object(|writer| {
            fields.into_iter().for_each(|(key, term)| writer.write_key(key).write_term(term))
        });
    }

    fn write_replay(&mut self, Replay { atoms, proofs, refutation }: &Replay) {
        self.write_key("atoms").write_array(atoms.iter().copied(), Self::write_term);
        self.write_key("clauses").write_array(
            refutation.inputs.iter().zip(proofs),
            |writer, (literals, &proof)| {
                writer.write_object(|writer| {
                    writer.write_key("literals").write_json(literals);
                    writer.write_key("proof").write_term(proof);
                });
            },
        );
        self.write_key("steps").write_array(&refutation.steps, |writer, step| {
            writer.write_object(|writer| match step {
                Step::Derive { clause, hints } => {
                    writer.write_key("clause").write_json(clause);
                    writer.write_key("hints").write_json(hints);
                }
                Step::Rat(step) => {
                    writer.write_key("clause").write_json(&step.clause);
                    writer.write_key("hints").write_json(&step.hints);
                    writer.write_key("candidates").write_json(&step.candidates);
                }
                Step::Delete(clauses) => writer.write_key("delete").write_json(clauses),
            });
        });
    }

    fn write_level(&mut self, id: LevelId) {
        self.write_node(|writer| match writer.store.level(id) {
            Level::Concrete(number) => writer.write_key("Concrete").write_text(number),
            Level::Var(name) => writer.write_key("Var").write_name(name),
            Level::Succ(level) => writer.write_key("Succ").write_level(level),
            Level::Max(a, b) => writer.write_key("Max").write_array([a, b], Self::write_level),
            Level::IMax(a, b) => writer.write_key("IMax").write_array([a, b], Self::write_level),
        });
    }

    pub fn write_name(&mut self, name: NameId) {
        if has_dotted_form(self.store, name) {
            self.write_json(self.store.path(name));
        } else {
            self.write_json(list_components(self.store, name));
        }
    }
}
