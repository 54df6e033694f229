//! The names and source lines of constants, for queries and reports. No term is decoded here.

use rustc_hash::FxHashMap;

use super::constant::Safety;
use super::error;
use super::index::Symbol;
use super::library::{Library, SymbolId};
use super::outline::{COMPONENT_MASK, ModuleData, hash_component};
use super::region::Field;
use super::value::ValueDecoder;
use crate::format::InputError;
use crate::format::name_query::{find_matches, split_name};
use crate::syntax::{NameId, Store};

/// The environment extension with the `DeclarationRanges` of a module's declarations.
const RANGE_EXTENSION: &str = "Lean.declRangeExt";

/// A constant, as a report shows it.
#[derive(Clone, Default)]
pub struct Description {
    pub name: String,
    pub line: Option<u32>,
    /// Whether it has a source range of its own, which a generated declaration lacks.
    pub is_written: bool,
}

impl Library {
    /// Adds the names of `symbols`, which are in increasing order, to `store`.
    fn decode_names(
        &self,
        store: &mut Store,
        symbols: &[SymbolId],
    ) -> Result<Vec<NameId>, InputError> {
        let mut names = Vec::new();
        for chunk in symbols.chunk_by(|&a, &b| self.find_module(a) == self.find_module(b)) {
            let module = self.find_module(chunk[0]);
            let (mapped, start) = (self.map_module(module)?, self.get_symbols(module).start);
            mapped.decode_values(store, self.bounds, |mut values| {
                for symbol in chunk {
                    names.push(mapped.private.decode_name(&mut values, symbol - start)?);
                }
                Ok(())
            })?;
        }
        Ok(names)
    }

    /// The name of `symbol`, on one line.
    pub(super) fn read_name(&self, symbol: SymbolId) -> Result<String, InputError> {
        let mut store = Store::default();
        let names = self.decode_names(&mut store, &[symbol])?;
        Ok(store.label(names[0]))
    }

    /// The safe constants that `query` names, in full or without their private prefix.
    pub fn find_symbols(&self, query: &str) -> Result<Vec<SymbolId>, InputError> {
        let hash = hash_component(split_name(query).last().map_or("", |component| component.text));
        let may_match = |&id: &SymbolId| self.name_hashes[id as usize] & COMPONENT_MASK == hash;
        let all_symbols = 0..self.count_symbols();
        let (mut store, symbols) = (Store::default(), all_symbols.clone().filter(may_match));
        let symbols: Vec<_> = symbols.collect();
        let names = self.decode_names(&mut store, &symbols)?;
        let matches = find_matches(&store, names.into_iter().enumerate(), query);
        let matches = matches.unwrap_or_default().into_iter().map(|index| symbols[index]);
        let mut symbols =
            self.filter_symbols(matches, |symbol| symbol.private.safety == Safety::Safe)?;
        let is_declared = |symbol: Symbol| symbol.declaration.is_some();
        if self.filter_symbols(symbols.iter().copied(), is_declared)?.is_empty() {
            // The error suggests similar names, so it needs all of them.
            let candidates = self.filter_symbols(all_symbols, is_declared)?;
            let names = self.decode_names(&mut store, &candidates)?;
            let matches = find_matches(&store, names.into_iter().enumerate(), query);
            let matches = matches.map_err(|error| self.describe_error(error))?;
            symbols.extend(matches.into_iter().map(|index| candidates[index]));
        }
        Ok(symbols)
    }

    fn filter_symbols(
        &self,
        ids: impl Iterator<Item = SymbolId>,
        is_kept: fn(Symbol) -> bool,
    ) -> Result<Vec<SymbolId>, InputError> {
        let mut kept = Vec::new();
        for id in ids {
            if is_kept(self.get_symbol(self.find_module(id), id)?) {
                kept.push(id);
            }
        }
        Ok(kept)
    }

    /// Each constant of `module`, by position.
    pub fn describe_constants(&self, module: usize) -> Result<Vec<Description>, InputError> {
        let mapped = self.map_module(module)?;
        mapped.decode_values(&mut Store::default(), self.bounds, |mut values| {
            let names = mapped.private.decode_names(&mut values)?;
            // No verdict depends on the ranges, so a module whose ranges are unreadable has none.
            let lines = decode_lines(&mut values, mapped.private).unwrap_or_default();
            let get_entry = |(&name, &line)| (values.store.path(name), line);
            let entries: Vec<_> = lines.iter().map(get_entry).collect();
            let table = LineTable::new(&entries);
            let describe = |id| {
                let (name, is_written) = (values.store.path(id), lines.contains_key(&id));
                Description { line: table.find_line(&name), name, is_written }
            };
            Ok(names.into_iter().map(describe).collect())
        })
    }
}

/// The line of the name of each declaration that is written in the source.
fn decode_lines(
    values: &mut ValueDecoder,
    data: ModuleData,
) -> error::Result<FxHashMap<NameId, u32>> {
    let (region, mut lines) = (values.region, FxHashMap::default());
    let read_pair = |field| -> error::Result<[Field; 2]> {
        region.get_object(field)?.get_structure("a pair").map(|(fields, [])| fields)
    };
    let extension = values.store.add_path(RANGE_EXTENSION);
    for state in region.get_object(data.entries)?.get_elements()? {
        let [name, entries] = read_pair(state)?;
        if values.decode_name(name)? != extension {
            continue;
        }
        for entry in region.get_object(entries)?.get_elements()? {
            let [name, ranges] = read_pair(entry)?;
            let [_range, selection_range] = read_pair(ranges)?;
            let ([position, _, _, _], []) =
                region.get_object(selection_range)?.get_structure("a DeclarationRange")?;
            let [line, _column] = read_pair(position)?;
            lines.insert(values.decode_name(name)?, values.decode_count(line)?);
        }
        break;
    }
    Ok(lines)
}

/// Lines by name, and by name without a private prefix.
struct LineTable<'a>(FxHashMap<&'a str, u32>);

fn strip_private_prefix(name: &str) -> &str {
    let rest = name.strip_prefix("_private.").and_then(|rest| rest.split_once(".0."));
    rest.map_or(name, |(_module, user_name)| user_name)
}

impl<'a> LineTable<'a> {
    fn new(lines: &'a [(String, u32)]) -> Self {
        let user_names = lines.iter().map(|(name, line)| (strip_private_prefix(name), *line));
        LineTable(user_names.chain(lines.iter().map(|(name, line)| (&**name, *line))).collect())
    }

    /// The line of `name`, or else of its longest prefix that has one.
    fn find_line(&self, name: &str) -> Option<u32> {
        let user_name = strip_private_prefix(name);
        let prefixes = user_name.rmatch_indices('.').map(|(end, _)| &user_name[..end]);
        [name, user_name].into_iter().chain(prefixes).find_map(|name| self.0.get(name).copied())
    }
}
