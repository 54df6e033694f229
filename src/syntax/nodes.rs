//! The table of terms.
//!
//! Most terms are the only parent of their max child, the child with the greatest handle. So a
//! node links to the first term that has it as its max child, which is near it in memory, and only
//! leaves and later parents are hashed. A max child is usually a recent term, so the hash index is
//! sharded by that child's handle, and the active shard stays in the CPU cache.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::hash_index::HashIndex;
use super::{Term, TermId};

/// The number of max children for each shard. The unit test uses few, so that it creates many shards.
const CHILDREN_PER_SHARD: usize = if cfg!(test) { 4 } else { 1 << 14 };

static EMPTY_TABLE: NodeTable = NodeTable { items: Vec::new(), shards: Vec::new() };

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub term: Term,
    /// The flags and the loose range that the store computes for the term.
    pub metadata: u32,
    first_parent: Option<TermId>,
}

/// Nodes whose ids follow those of a `base` table, which has no base itself.
///
/// Each node is the `first_parent` of its max child, or else is in the element of `shards` for
/// that child. If the child is in the same table, it has a `first_parent` either way.
#[derive(Clone, Debug, Default)]
pub(super) struct NodeTable {
    items: Vec<Node>,
    shards: Vec<HashIndex<TermId>>,
}

/// The shard for the parents of the table's node at position `child`. The first shard also
/// has the leaves, and the terms whose children are all in the base.
#[inline(always)]
fn get_shard_index(child: Option<usize>) -> usize {
    child.unwrap_or(0) / CHILDREN_PER_SHARD
}

/// A term to intern. The common term constructors have key types that stay in registers.
pub(super) trait Key: Copy {
    fn to_term(self) -> Term;
    fn compute_metadata(self, get_metadata: impl Fn(TermId) -> u32) -> u32;

    #[inline(always)]
    fn find_max_child(self) -> Option<TermId> {
        let mut max_child = None;
        self.to_term().map(|child, _| {
            max_child = max_child.max(Some(child));
            child
        });
        max_child
    }

    /// Like `==`, but a known term constructor leaves just its own comparison.
    #[inline(always)]
    fn matches_term(self, existing: &Term) -> bool {
        match self.to_term() {
            Term::App(f, a) => matches!(*existing, Term::App(g, b) if (f, a) == (g, b)),
            Term::Lam(d, c) => matches!(*existing, Term::Lam(e, b) if (d, c) == (e, b)),
            Term::Pi(d, c) => matches!(*existing, Term::Pi(e, b) if (d, c) == (e, b)),
            term => term == *existing,
        }
    }
}

/// Any term, with its metadata.
impl Key for &(Term, u32) {
    #[inline(always)]
    fn to_term(self) -> Term {
        self.0
    }

    #[inline(always)]
    fn compute_metadata(self, _: impl Fn(TermId) -> u32) -> u32 {
        self.1
    }
}

#[inline(always)]
fn compute_hash(term: Term) -> u32 {
    match term {
        Term::App(a, b) | Term::Lam(a, b) | Term::Pi(a, b) => FxBuildHasher.hash_one((a, b)) as u32,
        _ => FxBuildHasher.hash_one(term) as u32,
    }
}

#[inline(always)]
fn get_node<'a>(base: &'a [Node], overlay: &'a [Node], id: TermId) -> &'a Node {
    match base.get(id.index()) {
        Some(node) => node,
        None => &overlay[id.index() - base.len()],
    }
}

impl NodeTable {
    #[inline]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    #[inline(always)]
    pub fn get<'a>(&'a self, base: &'a Self, id: TermId) -> &'a Node {
        get_node(&base.items, &self.items, id)
    }

    /// The handle of `key.to_term()`, which is added if it is new.
    #[inline(always)]
    pub fn intern_key(&mut self, base: &Self, key: impl Key) -> TermId {
        let Some(child) = key.find_max_child() else { return self.intern_hashed(base, key) };
        let is_match = |parent| key.matches_term(&self.get(base, parent).term);
        match self.get(base, child).first_parent {
            Some(parent) if is_match(parent) => parent,
            None if child.index() >= base.len() => self.push_first_parent(base, key, child),
            _ => self.intern_hashed(base, key),
        }
    }

    /// [`NodeTable::intern_key`] with an empty base. The case of a first parent is inlined.
    #[inline(always)]
    pub fn intern_without_base(&mut self, key: impl Key) -> TermId {
        match key.find_max_child() {
            Some(child) if self.items[child.index()].first_parent.is_none() => {
                self.link_and_push(&EMPTY_TABLE, key, child)
            }
            _ => self.intern_later_parent(key),
        }
    }

    #[inline(never)]
    fn intern_later_parent(&mut self, key: impl Key) -> TermId {
        let first_parent = key.find_max_child().and_then(|id| self.items[id.index()].first_parent);
        first_parent
            .filter(|parent| key.matches_term(&self.items[parent.index()].term))
            .unwrap_or_else(|| self.find_or_insert(&EMPTY_TABLE, key))
    }

    #[inline(never)]
    fn push_first_parent(&mut self, base: &Self, key: impl Key, child: TermId) -> TermId {
        self.link_and_push(base, key, child)
    }

    #[inline(always)]
    fn link_and_push(&mut self, base: &Self, key: impl Key, child: TermId) -> TermId {
        let id = TermId::from_index(base.len() + self.len());
        let node = self.create_node(base, key);
        self.items[child.index() - base.len()].first_parent = Some(id);
        self.items.push(node);
        id
    }

    #[inline(never)]
    fn intern_hashed(&mut self, base: &Self, key: impl Key) -> TermId {
        self.find_or_insert(base, key)
    }

    #[inline(always)]
    fn find_or_insert(&mut self, base: &Self, key: impl Key) -> TermId {
        let (hash, child) = (compute_hash(key.to_term()), key.find_max_child());
        let is_match = |id| key.matches_term(&self.get(base, id).term);
        let local_position = child.and_then(|child| child.index().checked_sub(base.len()));
        let shard_index = get_shard_index(local_position);
        if let Some(shard) = self.shards.get(shard_index)
            && let Some(id) = shard.find_id(hash, is_match)
        {
            return id;
        }
        let id = if local_position.is_none()
            && child.is_none_or(|child| self.get(base, child).first_parent.is_some())
            && let Some(shard) = base.shards.get(get_shard_index(child.map(TermId::index)))
            && let Some(id) = shard.find_id(hash, is_match)
        {
            // A node of the base is inserted too: this table's shard is smaller, and so faster.
            id
        } else {
            self.push_node(base, key)
        };
        if self.shards.len() <= shard_index {
            self.add_shards(shard_index + 1);
        }
        self.shards[shard_index].insert_id(hash, id);
        id
    }

    /// A table with a second shard is large, so those after the first start at a typical size.
    #[cold]
    fn add_shards(&mut self, shard_count: usize) {
        let get_slot_count = |index| if index == 0 { 0 } else { CHILDREN_PER_SHARD / 2 };
        let slot_counts = (self.shards.len()..shard_count).map(get_slot_count);
        self.shards.extend(slot_counts.map(HashIndex::with_slot_count));
    }

    /// If the allocation fails, the table grows on demand.
    pub fn reserve_nodes(&mut self, node_count: usize) {
        let _ = self.items.try_reserve(node_count);
    }

    /// The nodes of this table without those of its base.
    #[inline]
    pub fn as_slice(&self) -> &[Node] {
        &self.items
    }

    #[inline(always)]
    fn push_node(&mut self, base: &Self, key: impl Key) -> TermId {
        let id = TermId::from_index(base.len() + self.len());
        self.items.push(self.create_node(base, key));
        id
    }

    #[inline(always)]
    fn create_node(&self, base: &Self, key: impl Key) -> Node {
        let metadata = key.compute_metadata(|child| self.get(base, child).metadata);
        Node { term: key.to_term(), metadata, first_parent: None }
    }

    /// Appends the nodes of `other`, whose base is this table.
    pub fn append_nodes(&mut self, other: Self) {
        if self.items.is_empty() {
            *self = other;
        } else {
            for Node { term, metadata, .. } in other.items {
                self.intern_without_base(&(term, metadata));
            }
        }
    }

    pub fn clear(&mut self) {
        self.shards.truncate(1 + get_shard_index(Some(self.len())));
        self.shards.iter_mut().for_each(HashIndex::clear);
        self.items.clear();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

    use crate::syntax::{Store, Term, TermId};

    /// The model is a list with linear search.
    #[test]
    fn equal_terms_have_one_handle_across_freezes_and_resets() {
        let config = ProptestConfig { failure_persistence: None, ..Default::default() };
        let mut runner =
            TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
        let operation_lists = prop::collection::vec((0..40u8, 0..12usize, 0..12usize), 300);
        let property = |operations: Vec<_>| {
            let (mut store, mut model, mut frozen_count) = (Store::default(), Vec::new(), 0);
            for (opcode, left, right) in operations {
                let get_child = |n: usize| TermId::from_index(n * n % model.len());
                let term = match opcode {
                    0 => {
                        store.freeze();
                        frozen_count = model.len();
                        continue;
                    }
                    1 => {
                        store.reset();
                        model.truncate(frozen_count);
                        continue;
                    }
                    _ if opcode < 5 || model.is_empty() => Term::Var(left as u32),
                    5..15 => Term::App(get_child(left), get_child(right)),
                    15..20 => Term::Pi(get_child(left), get_child(right)),
                    20..25 => Term::Fst(get_child(left)),
                    _ => model[(12 * left + right) % model.len()],
                };
                if !model.contains(&term) {
                    model.push(term);
                }
                let id = if right % 2 == 0 { store.add(term) } else { store.add_inline(term) };
                prop_assert_eq!(
                    Some(id.index()),
                    model.iter().position(|&existing| existing == term)
                );
                prop_assert_eq!((store.term(id), store.term_count()), (term, model.len()));
            }
            Ok(())
        };
        runner.run(&operation_lists, property).unwrap();
    }
}
