//! The declarations that were accepted for an earlier solution of the same run.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::audit::statement_input::StatementInput;
use crate::format::Export;
use crate::syntax::{Name, NameId, Store};

/// All that a verdict depends on, given the run's columns, limits and policy.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The index of its module's identity in [`AcceptedSet::modules`].
    module: usize,
    position: u32,
    /// Whether an earlier module has taken its name, so that no rule recognizes it by that name.
    is_renamed: bool,
    /// The [`DeclarationId`]s of its direct dependencies, in increasing order.
    dependencies: Vec<DeclarationId>,
}

/// The index of a key. Equal ids mean equal declarations with equal transitive dependencies.
pub type DeclarationId = usize;

#[derive(Default)]
pub struct AcceptedSet {
    modules: IndexSet<String>,
    /// Whether each is accepted.
    declarations: IndexMap<Key, bool, FxBuildHasher>,
}

impl AcceptedSet {
    /// The id of each declaration of `input`. One has none if it is from an export file, or if it
    /// is on or above a cycle.
    pub fn assign_ids(&mut self, input: &StatementInput) -> Vec<Option<DeclarationId>> {
        let Export { store, environment, .. } = &input.export;
        let mut ids = vec![None; environment.len()];
        for (index, origin) in input.origins.iter().enumerate() {
            let others = origin.dependencies.iter().filter(|&&other| other != index);
            let Some(mut dependencies) =
                others.map(|&other| ids[other]).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            dependencies.sort_unstable();
            let (module, _) =
                self.modules.insert_full(input.module_identities[origin.module].clone());
            let is_renamed = has_scope(store, environment.declaration(index)[0].name);
            let key = Key { module, position: origin.position, is_renamed, dependencies };
            let entry = self.declarations.entry(key);
            ids[index] = Some(entry.index());
            entry.or_insert(false);
        }
        ids
    }

    pub fn contains(&self, id: DeclarationId) -> bool {
        self.declarations[id]
    }

    pub fn insert(&mut self, id: DeclarationId) {
        self.declarations[id] = true;
    }
}

fn has_scope(store: &Store, name: NameId) -> bool {
    let root = std::iter::successors(Some(name), |&id| store.name(id).get_prefix()).last();
    root.is_some_and(|root| matches!(store.name(root), Name::Scope(_)))
}
