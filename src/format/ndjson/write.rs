//! Writing declarations in lean4export's NDJSON format.

use std::io::{self, Write};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value, json};

use super::header::FormatVersion;
use super::quotients::complete_quotients;
use crate::syntax::{
    Constant, Environment, Inductive, Kind, Level, LevelId, Name, NameId, Store, Term, TermId,
    Theory, descend,
};

/// The largest numeral level that is written. Each successor takes a line.
pub(super) const MAX_LEVEL_NUMERAL: u64 = 1 << 16;

/// The keys of the feature flags, in the order of `Features::to_array`.
const FEATURE_KEYS: [&str; 5] =
    ["isImpredicative", "isK", "hasProjections", "hasEta", "hasLargeElim"];

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the term {0:?} has no counterpart in Lean")]
    UnsupportedTerm(Term),
    #[error("the level {0} exceeds {MAX_LEVEL_NUMERAL}, the largest numeral that is exported")]
    LevelTooLarge(u64),
}

type Result<T> = std::result::Result<T, WriteError>;

/// Writes every declaration of `environment`, in order, each after the names, levels and terms
/// that it is the first to use, in the latest format of its edition.
/// The store keeps no binder info, so every binder is explicit.
pub fn write_export(
    store: &Store,
    environment: &Environment,
    lean_version: &str,
    output: impl Write,
) -> Result<()> {
    write_selection(store, environment, 0..environment.len(), lean_version, output)
}

/// Like [`write_export`], for the declarations `indices`, and the rest of the quotient package if they
/// have a part of it. The first line names the first Lean release of the edition. `store` is frozen.
pub fn write_declarations(
    store: &Store,
    environment: &Environment,
    indices: &[usize],
    output: impl Write,
) -> Result<()> {
    let lean_version = format_first_release(environment.theory());
    let store = &mut store.clone();
    match complete_quotients(store, environment, indices) {
        Some(completed) => write_export(store, &completed, &lean_version, output),
        None => write_selection(store, environment, indices.iter().copied(), &lean_version, output),
    }
}

/// The text that [`write_declarations`] writes for all of `environment`.
pub fn format_declarations(store: &Store, environment: &Environment) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    write_declarations(store, environment, &Vec::from_iter(0..environment.len()), &mut text)?;
    Ok(text)
}

/// The version of the first Lean release that has the edition `theory`.
pub fn format_first_release(theory: Theory) -> String {
    format!("{}.0", theory.name().trim_start_matches("lean-"))
}

fn write_selection(
    store: &Store,
    environment: &Environment,
    mut indices: impl Iterator<Item = usize>,
    lean_version: &str,
    output: impl Write,
) -> Result<()> {
    let mut writer = ExportWriter {
        store,
        theory: environment.theory(),
        output: io::BufWriter::with_capacity(1 << 18, output),
        names: IndexSet::default(),
        level_ids: FxHashMap::default(),
        param_ids: FxHashMap::default(),
        numeral_ids: vec![0],
        level_count: 0,
        term_ids: vec![UNWRITTEN; store.term_count()],
        term_count: 0,
    };
    writer.write_line(&json!({"meta": {
        "exporter": {"name": "verum", "version": env!("CARGO_PKG_VERSION")},
        "format": {"version": format!("{}.0", FormatVersion::from_theory(environment.theory()).as_str())},
        "lean": {"githash": "", "version": lean_version},
    }}))?;
    indices.try_for_each(|index| writer.write_declaration(environment.declaration(index)))?;
    Ok(writer.output.flush()?)
}

const UNWRITTEN: u32 = u32::MAX;

/// Ids count up in the order of the lines. Name 0 is anonymous, and level 0 is zero.
struct ExportWriter<'a, W> {
    store: &'a Store,
    theory: Theory,
    output: W,
    names: IndexSet<NameId, FxBuildHasher>,
    level_ids: FxHashMap<LevelId, usize>,
    /// The id of each level parameter so far.
    param_ids: FxHashMap<NameId, usize>,
    /// The id of each numeral level so far.
    numeral_ids: Vec<usize>,
    level_count: usize,
    term_ids: Vec<u32>,
    term_count: u32,
}

impl<W: Write> ExportWriter<'_, W> {
    fn write_line(&mut self, line: &Value) -> Result<()> {
        serde_json::to_writer(&mut self.output, line).map_err(io::Error::from)?;
        Ok(self.output.write_all(b"\n")?)
    }

    fn write_name(&mut self, name: NameId) -> Result<usize> {
        if let Some(index) = self.names.get_index_of(&name) {
            return Ok(index + 1);
        }
        let store = self.store;
        let mut write_prefix = |prefix: Option<NameId>| {
            prefix.map_or(Ok(0), |prefix| descend(|| self.write_name(prefix)))
        };
        let mut line = match store.name(name) {
            Name::Anonymous => return Ok(0),
            Name::Scope(text) => json!({"str": {"pre": 0, "str": store.text(text)}}),
            Name::Str(prefix, text) => {
                json!({"str": {"pre": write_prefix(prefix)?, "str": store.text(text)}})
            }
            Name::Num(prefix, number) => {
                json!({"num": {"i": number, "pre": write_prefix(prefix)?}})
            }
        };
        let id = self.names.insert_full(name).0 + 1;
        line["in"] = id.into();
        self.write_line(&line).map(|()| id)
    }

    fn write_binder_name(&mut self, binder: TermId) -> Result<usize> {
        self.store.binder_name(binder).map_or(Ok(0), |name| self.write_name(name))
    }

    fn write_names(&mut self, names: &[NameId]) -> Result<Vec<usize>> {
        names.iter().map(|&name| self.write_name(name)).collect()
    }

    fn write_level_line(&mut self, mut line: Value) -> Result<usize> {
        self.level_count += 1;
        line["il"] = self.level_count.into();
        self.write_line(&line).map(|()| self.level_count)
    }

    fn write_numeral(&mut self, numeral: u64) -> Result<usize> {
        if numeral > MAX_LEVEL_NUMERAL {
            return Err(WriteError::LevelTooLarge(numeral));
        }
        for previous in self.numeral_ids.len() - 1..numeral as usize {
            let id = self.write_level_line(json!({"succ": self.numeral_ids[previous]}))?;
            self.numeral_ids.push(id);
        }
        Ok(self.numeral_ids[numeral as usize])
    }

    fn write_param(&mut self, name: NameId) -> Result<usize> {
        if let Some(&id) = self.param_ids.get(&name) {
            return Ok(id);
        }
        let line = json!({"param": self.write_name(name)?});
        let id = self.write_level_line(line)?;
        self.param_ids.insert(name, id);
        Ok(id)
    }

    fn write_level(&mut self, level: LevelId) -> Result<usize> {
        if let Some(&id) = self.level_ids.get(&level) {
            return Ok(id);
        }
        let store = self.store;
        let mut write_child = |child| descend(|| self.write_level(child));
        let line = match store.level(level) {
            Level::Concrete(numeral) => return self.write_numeral(numeral),
            Level::Succ(operand) => json!({"succ": write_child(operand)?}),
            Level::Max(a, b) => json!({"max": [write_child(a)?, write_child(b)?]}),
            Level::IMax(a, b) => json!({"imax": [write_child(a)?, write_child(b)?]}),
            Level::Var(name) => return self.write_param(name),
        };
        let id = self.write_level_line(line)?;
        self.level_ids.insert(level, id);
        Ok(id)
    }

    fn write_term(&mut self, root: TermId) -> Result<u32> {
        let mut stack = vec![root];
        while let Some(&term) = stack.last() {
            let previous_length = stack.len();
            if self.term_ids[term.index()] == UNWRITTEN {
                self.store.children(self.store.term(term), |child, _| {
                    stack.extend((self.term_ids[child.index()] == UNWRITTEN).then_some(child));
                });
                if stack.len() > previous_length {
                    continue;
                }
                self.write_term_line(term)?;
                self.term_ids[term.index()] = self.term_count;
                self.term_count += 1;
            }
            stack.pop();
        }
        Ok(self.term_ids[root.index()])
    }

    /// Writes a term whose children are written. Keys are in alphabetical order, as lean4export
    /// writes them and as the reader's fast path expects.
    fn write_term_line(&mut self, term: TermId) -> Result<()> {
        let id = self.term_count;
        match self.store.term(term) {
            Term::App(function, argument) => {
                let [function, argument] =
                    [function, argument].map(|child| self.term_ids[child.index()]);
                writeln!(
                    self.output,
                    r#"{{"app":{{"arg":{argument},"fn":{function}}},"ie":{id}}}"#
                )?
            }
            node @ (Term::Lam(domain, body) | Term::Pi(domain, body)) => {
                let name = self.write_binder_name(term)?;
                let [domain, body] = [domain, body].map(|child| self.term_ids[child.index()]);
                let binder = format_args!(
                    r#"{{"binderInfo":"default","body":{body},"name":{name},"type":{domain}}}"#
                );
                match node {
                    Term::Lam(..) => writeln!(self.output, r#"{{"ie":{id},"lam":{binder}}}"#)?,
                    _ => writeln!(self.output, r#"{{"forallE":{binder},"ie":{id}}}"#)?,
                }
            }
            _ => {
                let mut line = self.encode_rare_term(term)?;
                line["ie"] = id.into();
                self.write_line(&line)?
            }
        }
        Ok(())
    }

    fn encode_rare_term(&mut self, id: TermId) -> Result<Value> {
        let store = self.store;
        Ok(match store.term(id) {
            Term::Var(index) => json!({"bvar": index}),
            Term::Sort(level) => json!({"sort": self.write_level(level)?}),
            Term::Const(name, levels) => {
                let levels = store.levels(levels).iter().map(|&level| self.write_level(level));
                let levels = levels.collect::<Result<Vec<_>>>()?;
                json!({"const": {"name": self.write_name(name)?, "us": levels}})
            }
            Term::Let { ty, value, body } => {
                let [ty, value, body] = [ty, value, body].map(|child| self.term_ids[child.index()]);
                let name = self.write_binder_name(id)?;
                json!({"letE":
                    {"body": body, "name": name, "nondep": false, "type": ty, "value": value}})
            }
            Term::Proj { structure, field, value } => {
                let (name, value) = (self.write_name(structure)?, self.term_ids[value.index()]);
                json!({"proj": {"idx": field, "struct": value, "typeName": name}})
            }
            Term::Nat(number) => json!({"natVal": store.nat(number).to_string()}),
            Term::Str(text) => json!({"strVal": store.text(text)}),
            Term::Bytes(bytes) if self.theory == Theory::Lean438 => {
                json!({"byteArrayVal": hex::encode(store.bytes(bytes))})
            }
            term => return Err(WriteError::UnsupportedTerm(term)),
        })
    }

    fn write_declaration(&mut self, constants: &[Constant]) -> Result<()> {
        let mut block = json!({"ctors": [], "recs": [], "types": []});
        for constant in constants {
            let (key, mut record) = self.encode_kind(constant)?;
            record["name"] = self.write_name(constant.name)?.into();
            record["levelParams"] = self.write_names(&constant.level_params)?.into();
            // lean4export writes the level of an unused parameter too, and readers look it up.
            constant.level_params.iter().try_for_each(|&name| self.write_param(name).map(drop))?;
            record["type"] = self.write_term(constant.ty)?.into();
            if let Some(value) = constant.value() {
                record["value"] = self.write_term(value)?.into();
                record["all"] = json!([record["name"]]);
            }
            match block.get_mut(key).and_then(Value::as_array_mut) {
                Some(records) => records.push(record),
                None => return self.write_line(&json!({key: record})),
            }
        }
        self.write_line(&json!({"inductive": block}))
    }

    fn encode_inductive(&mut self, info: &Inductive) -> Result<Value> {
        let mut record = json!({
            "all": self.write_names(&info.all)?, "ctors": self.write_names(&info.constructors)?,
            "isRec": info.recursive, "isUnsafe": false,
            "numIndices": info.indices, "numNested": info.nested, "numParams": info.params,
        });
        match self.theory {
            Theory::Lean426 | Theory::Lean437 => record["isReflexive"] = info.reflexive.into(),
            Theory::Lean438 => {
                for (key, flag) in FEATURE_KEYS.into_iter().zip(info.features.to_array()) {
                    record[key] = flag.into();
                }
            }
        }
        Ok(record)
    }

    /// The key of a constant's record, and the fields that depend on its kind.
    fn encode_kind(&mut self, constant: &Constant) -> Result<(&'static str, Value)> {
        Ok(match &constant.kind {
            Kind::Axiom => ("axiom", json!({"isUnsafe": false})),
            Kind::Definition(_, hint) => ("def", json!({"hints": hint, "safety": "safe"})),
            Kind::Theorem(_) => ("thm", json!({})),
            Kind::Opaque(_) => ("opaque", json!({"isUnsafe": false})),
            Kind::Quotient(part) => ("quot", json!({"kind": part})),
            Kind::Inductive(info) => ("types", self.encode_inductive(info)?),
            Kind::Constructor(info) => {
                let record = json!({
                    "cidx": info.index, "induct": self.write_name(info.inductive)?, "isUnsafe": false,
                    "numFields": info.fields, "numParams": info.params,
                });
                ("ctors", record)
            }
            Kind::Recursor(info) => {
                let mut rules = Vec::new();
                for rule in &info.rules {
                    let (name, rhs) =
                        (self.write_name(rule.constructor)?, self.write_term(rule.rhs)?);
                    rules.push(json!({"ctor": name, "nfields": rule.fields, "rhs": rhs}));
                }
                let record = json!({
                    "all": self.write_names(&info.all)?, "isUnsafe": false, "k": info.k,
                    "numIndices": info.indices, "numMinors": info.minors, "numMotives": info.motives,
                    "numParams": info.params, "rules": rules,
                });
                ("recs", record)
            }
        })
    }
}
