//! Passing axioms from declarations to their dependants, module by module.

use crate::format::olean::SymbolId;
use crate::policy::axiom_sets::{EMPTY_SET, SetId, SetTable};

/// The axioms that each declaration depends on.
pub struct AxiomSets {
    pub table: SetTable,
    /// By symbol. The set of an axiom includes it.
    sets: Vec<SetId>,
}

impl AxiomSets {
    pub fn new(symbol_count: SymbolId) -> AxiomSets {
        AxiomSets { table: SetTable::default(), sets: vec![EMPTY_SET; symbol_count as usize] }
    }

    pub fn get_set(&self, declaration: SymbolId) -> SetId {
        self.sets[declaration as usize]
    }

    /// Returns the axioms of `dependencies`. `singleton` is that of `declaration`, if it is an axiom.
    pub fn add_declaration(
        &mut self,
        declaration: SymbolId,
        dependencies: &[SymbolId],
        singleton: Option<SetId>,
    ) -> SetId {
        let sets = dependencies.iter().map(|&dependency| self.sets[dependency as usize]);
        let inherited = sets.fold(EMPTY_SET, |left, right| self.table.compute_union(left, right));
        self.sets[declaration as usize] =
            self.table.compute_union(inherited, singleton.unwrap_or(EMPTY_SET));
        inherited
    }
}
