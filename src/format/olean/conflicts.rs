//! Names that several modules in one scope declare.

use std::sync::PoisonError;

use super::constant::RawConstant;
use super::error::LinkError;
use super::graph::Access;
use super::index::Category;
use super::library::{Library, SymbolId};
use super::link::Candidate;
use super::term::TermDecoder;
use crate::format::InputError;
use crate::syntax::{Constant, Store};

impl Library {
    /// Checks that only theorems and axioms with equal statements are repeated in the scope of
    /// `importer`.
    pub(super) fn check_repeated_names(&self, importer: usize) -> Result<(), InputError> {
        let table = self.get_access_table(importer);
        for symbols in self.namesakes.values() {
            let is_imported = |&&(module, _): &&_| table.get_access(module) != Access::Hidden;
            if symbols.iter().filter(is_imported).nth(1).is_some()
                && let Some((&last, others)) = self.find_visible(importer, symbols)?.split_last()
            {
                others.iter().try_for_each(|&other| self.check_pair(importer, [other, last]))?;
            }
        }
        Ok(())
    }

    fn check_pair(&self, importer: usize, pair: [Candidate; 2]) -> Result<(), InputError> {
        let lock_restatements = || self.restatements.lock().unwrap_or_else(PoisonError::into_inner);
        let symbols = pair.map(|candidate| candidate.symbol);
        let may_repeat = pair.iter().all(|candidate| candidate.view.category != Category::Other);
        if may_repeat && lock_restatements().contains(&symbols) {
            return Ok(());
        }
        let mut store = Store::default();
        let first = self.read_statement(&mut store, symbols[0])?;
        let second = self.read_statement(&mut store, symbols[1])?;
        if first == second && may_repeat {
            lock_restatements().insert(symbols);
        } else if first.name == second.name {
            let get_label = |module: usize| self.modules()[module].label.clone();
            let error = LinkError::Conflict {
                name: store.label(first.name),
                importer: get_label(importer),
                first: get_label(pair[0].module),
                second: get_label(pair[1].module),
            };
            return Err(self.describe_link_error(importer, error));
        }
        Ok(())
    }

    /// The constant `symbol` as an axiom, with names as its module writes them.
    fn read_statement(&self, store: &mut Store, symbol: SymbolId) -> Result<Constant, InputError> {
        let (module, position) = self.locate_symbol(symbol);
        let mapped = self.map_module(module)?;
        mapped.decode_values(store, self.bounds, |values| {
            let info = mapped.private.get_constant(&mapped.region, position)?;
            let raw = RawConstant::read(&mapped.region, info)?.into_axiom();
            TermDecoder::new(values, None).decode_constant(&raw)
        })
    }
}
