//! The sizes of terms and levels as trees, computed on the shared graph.

use rustc_hash::FxHashMap;

use crate::syntax::natural::count_bits;
use crate::syntax::{Level, LevelId, Store, Term, TermId, TermMap, descend};

/// The node count assigned to a replay, which is high enough that it is always shared.
const REPLAY_NODE_COUNT: u64 = 250;
/// No format shares levels, so their text can be exponentially large. Levels of more than
/// `LARGE_LEVEL_THRESHOLD` nodes may have `MAX_LEVEL_NODES` in total.
const LARGE_LEVEL_THRESHOLD: u64 = 1000;
pub const MAX_LEVEL_NODES: u64 = 4_000_000;

/// The node count and the height of a tree.
#[derive(Clone, Copy, Default)]
pub struct TreeSize {
    pub size: u64,
    pub height: u32,
}

impl TreeSize {
    const NODE: TreeSize = TreeSize { size: 1, height: 1 };

    fn add_child(self, child: TreeSize) -> TreeSize {
        let height = self.height.max(child.height.saturating_add(1));
        TreeSize { size: self.size.saturating_add(child.size), height }
    }
}

/// The size of `roots` with no abbreviations.
pub fn measure_unshared(store: &Store, roots: impl Iterator<Item = TermId>) -> TreeSize {
    measure_terms(store, roots, &mut |_, _| false, |_, _, _| false)
}

/// Whether the levels under `roots` can be written out, once for each distinct term.
pub fn are_levels_writable(store: &Store, roots: impl Iterator<Item = TermId>) -> bool {
    let mut levels =
        LevelMeasurer { store, cache: FxHashMap::default(), is_shared: &mut |_, _| false };
    let mut node_count = 0u64;
    store.walk(roots, |id| {
        if let term @ (Term::Sort(_) | Term::Const(..)) = store.term(id) {
            let size = levels.measure_node(term).size;
            node_count =
                node_count.saturating_add(if size > LARGE_LEVEL_THRESHOLD { size } else { 0 });
        }
    });
    node_count <= MAX_LEVEL_NODES
}

/// `is_shared` is called on each subterm, children first, with its size and use count, and
/// `is_level_shared` on each level. One for which they return true counts as one node in its parents.
pub fn measure_terms(
    store: &Store,
    roots: impl Iterator<Item = TermId>,
    is_level_shared: &mut dyn FnMut(LevelId, TreeSize) -> bool,
    mut is_shared: impl FnMut(TermId, TreeSize, usize) -> bool,
) -> TreeSize {
    let roots: Vec<_> = roots.collect();
    let (mut use_counts, mut reachable) = (TermMap::<usize>::default(), Vec::new());
    roots.iter().for_each(|&root| *use_counts.get_mut(root) += 1);
    store.walk(roots.iter().copied(), |id| {
        reachable.push(id);
        store.children(store.term(id), |child, _| *use_counts.get_mut(child) += 1);
    });
    reachable.sort_unstable();
    let mut sizes = TermMap::default();
    let mut levels =
        LevelMeasurer { store, cache: FxHashMap::default(), is_shared: is_level_shared };
    for id in reachable {
        let mut tree_size = levels.measure_node(store.term(id));
        store
            .children(store.term(id), |child, _| tree_size = tree_size.add_child(sizes.get(child)));
        *sizes.get_mut(id) =
            if is_shared(id, tree_size, use_counts.get(id)) { TreeSize::NODE } else { tree_size };
    }
    roots.iter().fold(TreeSize::default(), |total, &root| total.add_child(sizes.get(root)))
}

struct LevelMeasurer<'a> {
    store: &'a Store,
    cache: FxHashMap<LevelId, TreeSize>,
    is_shared: &'a mut dyn FnMut(LevelId, TreeSize) -> bool,
}

impl LevelMeasurer<'_> {
    /// The size of a node with its levels, excluding its children. A literal's size is its length.
    fn measure_node(&mut self, term: Term) -> TreeSize {
        let (store, leaf) = (self.store, |size: u64| TreeSize { size: 1 + size, height: 1 });
        match term {
            Term::Sort(level) => self.measure_level(level),
            Term::Const(_, levels) => store
                .levels(levels)
                .iter()
                .fold(TreeSize::NODE, |total, &level| total.add_child(self.measure_level(level))),
            Term::Nat(nat) => leaf(count_bits(store.nat(nat)) / 16),
            Term::Str(text) => leaf(store.text(text).len() as u64 / 4),
            Term::Bytes(bytes) => leaf(store.bytes(bytes).len() as u64 / 2),
            Term::Replay(_) => leaf(REPLAY_NODE_COUNT),
            _ => TreeSize::NODE,
        }
    }

    fn measure_level(&mut self, id: LevelId) -> TreeSize {
        if let Some(&tree_size) = self.cache.get(&id) {
            return tree_size;
        }
        let unshared_size = descend(|| match self.store.level(id) {
            Level::Concrete(_) | Level::Var(_) => TreeSize::NODE,
            Level::Succ(level) => TreeSize::NODE.add_child(self.measure_level(level)),
            Level::Max(a, b) | Level::IMax(a, b) => {
                TreeSize::NODE.add_child(self.measure_level(a)).add_child(self.measure_level(b))
            }
        });
        let tree_size =
            if (self.is_shared)(id, unshared_size) { TreeSize::NODE } else { unshared_size };
        self.cache.insert(id, tree_size);
        tree_size
    }
}
