//! The direct dependencies of declarations, and an order in which each follows those. A module
//! lists its constants in the order of a hash table.

use rustc_hash::FxHashSet;

use super::library::SymbolId;
use super::link::Worklist;
use crate::syntax::dependencies::{
    BYTE_LITERAL_DEPENDENCIES, NAT_LITERAL_DEPENDENCIES, STRING_LITERAL_DEPENDENCIES,
};
use crate::syntax::{Store, Term, TermId};

#[derive(Default)]
pub struct DependencyFinder {
    /// By term, the last traversal that visited it.
    visits: Vec<u32>,
    traversal_count: u32,
    pending: Vec<TermId>,
    dependencies: Vec<SymbolId>,
}

impl DependencyFinder {
    /// Starts the traversal of one declaration.
    pub fn start_declaration(&mut self, store: &Store) {
        self.visits.resize(store.term_count(), 0);
        self.traversal_count += 1;
        self.dependencies.clear();
    }

    #[inline(always)]
    fn push_unvisited(&mut self, id: TermId) {
        let last_visit = std::mem::replace(&mut self.visits[id.index()], self.traversal_count);
        if last_visit != self.traversal_count {
            self.pending.push(id);
        }
    }

    /// The declarations that `roots` or the earlier roots of this declaration reference, in
    /// increasing order.
    pub fn add_terms(
        &mut self,
        store: &Store,
        worklist: &Worklist,
        roots: impl IntoIterator<Item = TermId>,
    ) -> Box<[SymbolId]> {
        roots.into_iter().for_each(|id| self.push_unvisited(id));
        let find_path = |path: &&str| worklist.find_declaration(store.find_path(path)?);
        let mut literal_paths = [&[][..]; 3];
        while let Some(id) = self.pending.pop() {
            let term = store.term(id);
            if let Term::App(function, argument) = term {
                self.push_unvisited(argument);
                self.push_unvisited(function);
                continue;
            }
            match term {
                Term::Const(name, _) | Term::Proj { structure: name, .. } => {
                    self.dependencies.extend(worklist.find_declaration(name));
                }
                Term::Nat(_) => literal_paths[0] = NAT_LITERAL_DEPENDENCIES,
                Term::Str(_) => literal_paths[1] = STRING_LITERAL_DEPENDENCIES,
                Term::Bytes(_) => literal_paths[2] = BYTE_LITERAL_DEPENDENCIES,
                _ => {}
            }
            store.children(term, |child, _| self.push_unvisited(child));
        }
        self.dependencies.extend(literal_paths.into_iter().flatten().filter_map(find_path));
        self.dependencies.sort_unstable();
        self.dependencies.dedup();
        self.dependencies[..].into()
    }
}

/// `roots` and their transitive dependencies in depth-first postorder. On a cycle some declaration
/// precedes one that it mentions, so the kernels reject it.
pub fn sort_closure<'a>(
    roots: &[SymbolId],
    get_dependencies: impl Fn(SymbolId) -> &'a [SymbolId],
) -> Vec<SymbolId> {
    let (mut visited, mut order) = (FxHashSet::default(), Vec::new());
    let mut stack = vec![(None, roots.iter())];
    while let Some((declaration, dependencies)) = stack.last_mut() {
        if let Some(&next) = dependencies.find(|&&next| visited.insert(next)) {
            stack.push((Some(next), get_dependencies(next).iter()));
        } else {
            order.extend(*declaration);
            stack.pop();
        }
    }
    order
}
