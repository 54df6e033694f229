//! Lean's kernel computes some operations by name, whatever their definitions. An edit that changed
//! one and kept its name would make a disagreement of its own, which would replace the original.

use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::{Declarations, Editor};
use crate::fuzz::generate::full::is_native_operation;
use crate::syntax::{Constant, Kind, NameId, Term};

impl Editor {
    /// Renames each native operation of `edited` whose meaning differs from that in `original`.
    pub fn rename_changed_operations(
        &mut self,
        original: &Declarations,
        edited: &mut Declarations,
    ) {
        let names = edited.iter().map(|constants| constants[0].name);
        let mut operations =
            Vec::from_iter(names.filter(|&name| is_native_operation(&self.store.path(name))));
        if operations.is_empty() {
            return;
        }
        let changed_names = self.find_changed_names(original, edited);
        operations.retain(|name| changed_names.contains(name));
        for name in operations {
            let new_name = self.store.add_path(&format!("{}'", self.store.path(name)));
            self.rewrite_constants(edited.iter_mut().flatten(), |editor, _, id| {
                match editor.store.term(id) {
                    Term::Const(other, levels) if other == name => {
                        editor.store.add(Term::Const(new_name, levels))
                    }
                    _ => id,
                }
            });
            let constants = edited.iter_mut().flatten();
            constants.filter(|c| c.name == name).for_each(|constant| constant.name = new_name);
        }
    }

    /// The constants of `edited` that differ from `original`, or mention one that does. The proof of
    /// a theorem does not count.
    fn find_changed_names(
        &self,
        original: &Declarations,
        edited: &Declarations,
    ) -> FxHashSet<NameId> {
        let originals = FxHashMap::from_iter(original.iter().flatten().map(|c| (c.name, c)));
        let (mut changed_names, mut unchanged_terms) = (FxHashSet::default(), FxHashSet::default());
        for constant in edited.iter().flatten() {
            let mut pending = match originals.get(&constant.name) {
                Some(&&Constant { kind: Kind::Theorem(_), ty, .. }) if ty == constant.ty => {
                    vec![ty]
                }
                Some(&other) if other == constant => constant.terms().collect(),
                _ => {
                    changed_names.insert(constant.name);
                    continue;
                }
            };
            let (mut visited, mut is_changed) = (Vec::new(), false);
            while !is_changed && let Some(id) = pending.pop() {
                if unchanged_terms.insert(id) {
                    visited.push(id);
                    let term = self.store.term(id);
                    is_changed =
                        matches!(term, Term::Const(name, _) if changed_names.contains(&name));
                    self.store.children(term, |child, _| pending.push(child));
                }
            }
            if is_changed {
                changed_names.insert(constant.name);
                visited.iter().for_each(|id| _ = unchanged_terms.remove(id));
            }
        }
        changed_names
    }
}
