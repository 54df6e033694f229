//! Matching the declarations of modules that mention `sorryAx` with the baseline.

use rustc_hash::FxHashMap;

use crate::format::InputError;
use crate::format::olean::{Description, Library, SymbolId};
use crate::policy::baseline::{SorryBaseline, SorryUse};

pub struct SorryMatcher<'a> {
    library: &'a Library,
    baseline: &'a SorryBaseline,
    /// The module of the latest use.
    module: Option<usize>,
    /// That module's constants, by position.
    descriptions: Vec<Description>,
    symbols_by_name: FxHashMap<String, SymbolId>,
    pub uses: Vec<SorryUse>,
}

impl<'a> SorryMatcher<'a> {
    pub fn new(library: &'a Library, baseline: &'a SorryBaseline) -> Self {
        let (descriptions, symbols_by_name, uses) = Default::default();
        SorryMatcher { library, baseline, module: None, descriptions, symbols_by_name, uses }
    }

    /// Records that `declaration` mentions `sorryAx`, and returns whether the baseline excuses it.
    pub fn add_use(&mut self, declaration: SymbolId) -> Result<bool, InputError> {
        let library = self.library;
        let (module, position) = library.locate_symbol(declaration);
        if self.module.replace(module) != Some(module) {
            self.descriptions = library.describe_constants(module)?;
            let names = self.descriptions.iter().map(|description| description.name.clone());
            self.symbols_by_name = names.zip(library.get_symbols(module)).collect();
        }
        let find_label = |name: &str| {
            Some(library.format_label(*self.symbols_by_name.get(name)?, name.to_owned()))
        };
        let Description { name, is_written, .. } = &self.descriptions[position as usize];
        let label = Some(&*library.modules()[module].label);
        let sorry_use = self.baseline.match_use(name, *is_written, label, find_label);
        Ok(self.uses.push_mut(sorry_use).is_excused)
    }
}
