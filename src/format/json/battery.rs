//! Reading `.vproof` files and batteries.

use std::borrow::Cow;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::declaration::Declaration;
use super::reader::{
    Key, Read, Reader, Seed, build_duplicate_key_error, catch_deep_error, impl_read_by_visitor,
};
use super::skipped_keys::check_skipped_value;
use super::write::{Labels, SizeLimitError, format_in_layer};
use crate::format::error::{ErrorKind, JsonError};
use crate::format::notation::{self, SourceMap};
use crate::format::{Bounds, ParseError};
use crate::format::{check_features, parse_theory};
use crate::syntax::{Certificate, Environment, Layer, Store, TermId, Theory};

/// The version of batteries, manifests, verdict lists and reports.
pub const SCHEMA_VERSION: u64 = 1;

pub fn check_version(found: u64) -> Result<(), JsonError> {
    if found != SCHEMA_VERSION {
        return Err(JsonError::UnsupportedVersion { found, expected: SCHEMA_VERSION });
    }
    Ok(())
}

/// Certificates with distinct ids, from one or more documents of JSON or notation.
#[derive(Default)]
pub struct Battery {
    pub store: Store,
    pub entries: Vec<Entry>,
    ids: FxHashSet<String>,
    documents: Vec<(Cow<'static, str>, DocumentKind)>,
    /// By entry number, for those in notation.
    sources: FxHashMap<usize, SourceMap>,
}

/// A certificate with its id and labels.
#[derive(Clone, Debug)]
pub struct Entry {
    pub id: String,
    pub certificate: Certificate,
    pub layer: Layer,
    /// Whether it is to be accepted.
    pub expected: Option<bool>,
    /// The rule that it tests.
    pub rule: Option<String>,
    /// The rule that a rejection must name.
    pub rejected_by: Option<String>,
}

enum DocumentKind {
    List,
    /// One certificate, with the id that it was given if it has none of its own.
    Single(Option<String>),
    /// This many certificates in notation.
    Notation(usize),
}

impl Battery {
    /// Adds the certificates of a document. A lone certificate without an id is called `name`.
    /// Freeze the store after the last document.
    pub fn add_document(
        &mut self,
        name: &str,
        text: Cow<'static, str>,
        bounds: Bounds,
    ) -> Result<(), ParseError> {
        if text.trim_ascii().is_empty() {
            return Err(ParseError::from_kind(ErrorKind::EmptyFile));
        }
        if notation::is_notation(&text) {
            let parsed =
                notation::parse_certificates(&mut self.store, &mut self.ids, name, &text, bounds)?;
            self.documents.push(("".into(), DocumentKind::Notation(parsed.len())));
            for (entry, source) in parsed {
                self.sources.insert(self.entries.len(), source);
                self.entries.push(entry);
            }
            return Ok(());
        }
        let first_index = self.entries.len();
        let mut pass = Pass { battery: self, name, bounds, tables: FxHashMap::default() };
        let mut kind = pass.parse_document(&text)?;
        // Keys come in any order, so a `shared` table may follow its uses. It is known now.
        if !pass.tables.is_empty() {
            for entry in pass.battery.entries.drain(first_index..) {
                pass.battery.ids.remove(&entry.id);
            }
            kind = pass.parse_document(&text)?;
        }
        self.documents.push((text, kind));
        Ok(())
    }

    /// The source positions of entry `index`, if it is in notation.
    pub fn get_source_map(&self, index: usize) -> Option<&SourceMap> {
        self.sources.get(&index)
    }

    /// An entry in notation as JSON.
    pub(super) fn format_entry(
        &self,
        entry: &Entry,
        layer: Layer,
    ) -> Result<String, SizeLimitError> {
        let labels = [("rule", &entry.rule), ("rejected_by", &entry.rejected_by)];
        let present = labels.into_iter().filter_map(|(key, rule)| Some((key, rule.as_deref()?)));
        let metadata =
            Some(present.collect()).filter(|metadata| *metadata != serde_json::json!({}));
        let labels = Labels { id: Some(&entry.id), expected: entry.expected, metadata };
        format_in_layer(&self.store, &entry.certificate, &labels, layer, u64::from)
    }

    fn format_entry_or_error(&self, entry: &Entry) -> String {
        // An entry that is too large to write becomes an object that no child process can decode.
        self.format_entry(entry, entry.layer).unwrap_or_else(|error| {
            serde_json::json!({"id": entry.id, "error": error.to_string()}).to_string()
        })
    }

    /// Each entry as a JSON object with its id. For JSON input that is its own text, not a re-print.
    pub fn format_entries(&self) -> Vec<Cow<'_, str>> {
        #[derive(Deserialize)]
        struct List<'a> {
            #[serde(borrow)]
            certificates: Vec<&'a RawValue>,
        }
        let mut texts = Vec::with_capacity(self.entries.len());
        for (text, kind) in &self.documents {
            match kind {
                DocumentKind::Single(None) => texts.push(text.trim_ascii().into()),
                DocumentKind::Single(Some(id)) => {
                    let id = serde_json::Value::from(id.as_str());
                    texts.push(format!("{{\"id\":{id},{}", &text.trim_ascii()[1..]).into());
                }
                DocumentKind::Notation(count) => {
                    let entries = &self.entries[texts.len()..][..*count];
                    texts.extend(
                        entries.iter().map(|entry| self.format_entry_or_error(entry).into()),
                    );
                }
                DocumentKind::List => {
                    let list: List = serde_json::from_str(text).expect("it was read as a battery");
                    texts.extend(list.certificates.iter().map(|raw| Cow::from(raw.get())));
                }
            }
        }
        texts
    }
}

/// One pass over a document.
struct Pass<'a> {
    battery: &'a mut Battery,
    name: &'a str,
    bounds: Bounds,
    /// By entry number, the `shared` tables that followed their uses in the previous pass.
    tables: FxHashMap<usize, Vec<TermId>>,
}

/// The keys of one object, which is a certificate or a whole battery.
#[derive(Default)]
struct Fields<'de> {
    id: Option<String>,
    term: Option<TermId>,
    claimed_type: Option<TermId>,
    declarations: Option<Vec<Declaration>>,
    shared: Option<SharedTable>,
    theory: Option<Theory>,
    expected: Option<Option<bool>>,
    metadata: Option<&'de RawValue>,
    version: Option<u64>,
    unknown_keys: FxHashSet<Cow<'de, str>>,
}

impl<'de> Fields<'de> {
    fn read_member<M: MapAccess<'de>>(
        &mut self,
        reader: &mut Reader,
        key: Cow<'de, str>,
        map: &mut M,
    ) -> Result<(), M::Error> {
        match &*key {
            "id" => reader.read_field(map, &key, &mut self.id),
            "term" => reader.read_field(map, &key, &mut self.term),
            "claimed_type" => reader.read_field(map, &key, &mut self.claimed_type),
            "declarations" => reader.read_field(map, &key, &mut self.declarations),
            "shared" => reader.read_field(map, &key, &mut self.shared),
            "expected_outcome" => reader.read_field(map, &key, &mut self.expected),
            "metadata" => reader.read_field(map, &key, &mut self.metadata),
            "schema_version" => {
                reader.read_field(map, &key, &mut self.version)?;
                self.version.map_or(Ok(()), check_version).map_err(Error::custom)
            }
            // Ignoring a misspelt expectation would let a gate pass that should fail.
            _ if key.starts_with("expect") => {
                Err(Error::custom(JsonError::MisspeltExpectation(key.into())))
            }
            _ if !self.unknown_keys.insert(key.clone()) => Err(build_duplicate_key_error(&key)),
            // An unknown key may have any value, and only an edition's name gives this one a meaning.
            "theory" => {
                let value: &RawValue = map.next_value()?;
                match serde_json::from_str::<String>(value.get()) {
                    Ok(name) if name.starts_with("lean-4.") => {
                        self.theory = Some(parse_theory(&name).map_err(Error::custom)?);
                        Ok(())
                    }
                    _ => check_skipped_value(&key, value).map_err(Error::custom),
                }
            }
            _ => check_skipped_value(&key, map.next_value()?).map_err(Error::custom),
        }
    }
}

impl Pass<'_> {
    fn parse_document(&mut self, text: &str) -> Result<DocumentKind, ParseError> {
        let mut input = serde_json::Deserializer::from_str(text);
        input.disable_recursion_limit();
        let kind = catch_deep_error(|| {
            ObjectSeed { pass: self, is_outermost: true }.deserialize(&mut input)
        })?;
        input.end()?;
        Ok(kind)
    }

    fn add_entry<E: Error>(&mut self, id: String, fields: Fields, layer: Layer) -> Result<(), E> {
        let term = fields.term.ok_or_else(|| E::missing_field("term"))?;
        let claimed_type = fields.claimed_type.ok_or_else(|| E::missing_field("claimed_type"))?;
        if !self.battery.ids.insert(id.clone()) {
            return Err(E::custom(ErrorKind::DuplicateCertificateId(id)));
        }
        let mut environment = Environment::new(fields.theory.unwrap_or_default());
        let needs_full_layer = fields.declarations.is_some()
            || fields.shared.is_some()
            || environment.theory() != Theory::default();
        for Declaration(constants) in fields.declarations.into_iter().flatten() {
            environment.declare(constants);
        }
        check_features(&self.battery.store, environment.theory(), environment.constants())
            .map_err(E::custom)?;
        // Metadata is any JSON, so one of another shape simply has no labels.
        let labels = match fields.metadata.map(|raw| serde_json::from_str(raw.get())) {
            Some(Err(error)) if error.to_string().starts_with("duplicate field") => {
                return Err(E::custom(JsonError::DuplicateRuleLabel));
            }
            labels => labels.and_then(Result::ok),
        };
        let RuleLabels { rule, rejected_by } = labels.unwrap_or_default();
        self.battery.entries.push(Entry {
            id,
            certificate: Certificate { environment, term, claimed_type },
            layer: if needs_full_layer { Layer::Full } else { layer },
            expected: fields.expected.flatten(),
            rule,
            rejected_by,
        });
        Ok(())
    }
}

#[derive(Default, Deserialize)]
struct RuleLabels {
    rule: Option<String>,
    rejected_by: Option<String>,
}

/// A certificate or, if it is the outermost object, perhaps a battery.
struct ObjectSeed<'p, 'a> {
    pass: &'p mut Pass<'a>,
    is_outermost: bool,
}

impl<'de> DeserializeSeed<'de> for ObjectSeed<'_, '_> {
    type Value = DocumentKind;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<DocumentKind, D::Error> {
        input.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for ObjectSeed<'_, '_> {
    type Value = DocumentKind;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.is_outermost { "a certificate or a battery" } else { "a certificate" })
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<DocumentKind, M::Error> {
        let ObjectSeed { pass, is_outermost } = self;
        let entry_index = pass.battery.entries.len();
        let mut fields = Fields::default();
        let mut reader = Reader::new(&mut pass.battery.store, pass.bounds);
        reader.shared = pass.tables.get(&entry_index).cloned();
        while let Some(Key(key)) = map.next_key()? {
            if is_outermost && key == "certificates" {
                map.next_value_seed(ListSeed(pass))?;
                return read_trailing_keys(pass, fields, map);
            }
            fields.read_member(&mut reader, key, &mut map)?;
        }
        let Reader { layer, shared, has_forward_reference, .. } = reader;
        if has_forward_reference {
            pass.tables.insert(entry_index, shared.unwrap_or_default());
        }
        if is_outermost && fields.term.is_none() && fields.claimed_type.is_none() {
            return Err(Error::custom(JsonError::NoCertificates));
        }
        let default_id = fields.id.is_none().then(|| pass.name.to_owned());
        let id = fields.id.take().or(default_id.clone().filter(|_| is_outermost));
        pass.add_entry(id.ok_or_else(|| Error::missing_field("id"))?, fields, layer)?;
        Ok(DocumentKind::Single(default_id))
    }
}

/// Reads the keys of a battery that follow its certificates.
fn read_trailing_keys<'de, M: MapAccess<'de>>(
    pass: &mut Pass,
    mut fields: Fields<'de>,
    mut map: M,
) -> Result<DocumentKind, M::Error> {
    let mut reader = Reader::new(&mut pass.battery.store, pass.bounds);
    fields.unknown_keys.insert("certificates".into());
    while let Some(Key(key)) = map.next_key()? {
        fields.read_member(&mut reader, key, &mut map)?;
    }
    let certificate_keys = [
        ("term", fields.term.is_some()),
        ("claimed_type", fields.claimed_type.is_some()),
        ("expected_outcome", fields.expected.is_some()),
        ("declarations", fields.declarations.is_some()),
        ("shared", fields.shared.is_some()),
        ("theory", fields.theory.is_some()),
    ];
    if let Some((key, _)) = certificate_keys.into_iter().find(|&(_, is_present)| is_present) {
        return Err(Error::custom(JsonError::CertificateKeyInBattery(key)));
    }
    fields.version.map(|_| DocumentKind::List).ok_or_else(|| Error::missing_field("schema_version"))
}

struct ListSeed<'p, 'a>(&'p mut Pass<'a>);

impl<'de> DeserializeSeed<'de> for ListSeed<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for ListSeed<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of certificates")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<(), S::Error> {
        let previous_count = self.0.battery.entries.len();
        while items.next_element_seed(ObjectSeed { pass: self.0, is_outermost: false })?.is_some() {
        }
        if self.0.battery.entries.len() == previous_count {
            return Err(Error::custom(JsonError::EmptyBattery));
        }
        Ok(())
    }
}

/// The `shared` array, whose entries are stored in the reader.
struct SharedTable;

impl_read_by_visitor!(SharedTable, deserialize_seq);

impl<'de> Visitor<'de> for Seed<'_, '_, SharedTable> {
    type Value = SharedTable;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of terms")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<SharedTable, S::Error> {
        self.0.shared = Some(Vec::new());
        while let Some(term) = items.next_element_seed(self.0.as_seed())? {
            self.0.shared.get_or_insert_default().push(term);
        }
        Ok(SharedTable)
    }
}
