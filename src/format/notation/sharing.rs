//! Which subterms to abbreviate.

use crate::format::tree_size::{self, TreeSize};
use crate::syntax::{LevelId, Store, TermId};

/// A subterm that is used twice is abbreviated if it has more nodes than this. An open one
/// loses the names of its variables, so its threshold is higher.
const MAX_INLINE_CLOSED_NODES: u64 = 40;
const MAX_INLINE_OPEN_NODES: u64 = 250;
/// Any subterm is abbreviated at this height, so that the text stays within the nesting limit.
const MAX_INLINE_HEIGHT: u32 = 100_000;
/// Where levels are too large to write out, each with more nodes than this gets a name.
const MAX_INLINE_LEVEL_NODES: u64 = 12;

/// The levels and the subterms to abbreviate, each after those that it mentions. With them, the
/// text is linear in the number of distinct nodes. Levels are abbreviated only if they are too large.
pub fn select_abbreviations(store: &Store, roots: &[TermId]) -> (Vec<LevelId>, Vec<TermId>) {
    let (mut levels, mut terms) = (Vec::new(), Vec::new());
    let are_writable = tree_size::are_levels_writable(store, roots.iter().copied());
    let mut is_level_shared = |id, tree_size: TreeSize| {
        let is_shared = !are_writable && tree_size.size > MAX_INLINE_LEVEL_NODES;
        levels.extend(is_shared.then_some(id));
        is_shared
    };
    tree_size::measure_terms(
        store,
        roots.iter().copied(),
        &mut is_level_shared,
        |id, tree_size, use_count| {
            let max_node_count = if store.loose_range(id) == 0 {
                MAX_INLINE_CLOSED_NODES
            } else {
                MAX_INLINE_OPEN_NODES
            };
            let is_shared = (use_count > 1 && tree_size.size > max_node_count)
                || tree_size.height >= MAX_INLINE_HEIGHT;
            terms.extend(is_shared.then_some(id));
            is_shared
        },
    );
    (levels, terms)
}
