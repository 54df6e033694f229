//! Interned sets of axioms, and the inverse index from an axiom to the sets that contain it.
//!
//! A set is a hash-consed binary trie over axiom numbers. Sets that differ in one axiom share all
//! but a logarithmic number of nodes, so a chain of `n` axioms takes `O(n log n)` time and memory
//! although it has `n²/2` pairs of an axiom and a dependant.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

/// The index of a trie node. A node's children have lower indices.
pub type SetId = u32;

pub const EMPTY_SET: SetId = 0;

#[derive(Clone, Copy, Default)]
struct Node {
    /// Any member. All members agree in the bits from `height` up.
    member: u32,
    /// 0 for a singleton.
    height: u32,
    /// The members whose bit `height - 1` is 0, and those in which it is 1.
    children: [SetId; 2],
}

pub struct SetTable {
    nodes: Vec<Node>,
    axiom_count: u32,
    branches: FxHashMap<[SetId; 2], SetId>,
    unions: FxHashMap<[SetId; 2], SetId>,
}

impl Default for SetTable {
    fn default() -> SetTable {
        let (branches, unions) = Default::default();
        SetTable { nodes: vec![Node::default()], axiom_count: 0, branches, unions }
    }
}

impl SetTable {
    /// The singleton of a new axiom.
    pub fn add_singleton(&mut self) -> SetId {
        self.axiom_count += 1;
        self.add_node(Node { member: self.axiom_count - 1, ..Node::default() })
    }

    #[inline]
    pub fn compute_union(&mut self, left: SetId, right: SetId) -> SetId {
        match [left.min(right), left.max(right)] {
            [low, high] if low == EMPTY_SET || low == high => high,
            operands => self.merge_tries(operands),
        }
    }

    /// The union of two distinct sets that are not empty.
    fn merge_tries(&mut self, operands: [SetId; 2]) -> SetId {
        if let Some(&union) = self.unions.get(&operands) {
            return union;
        }
        let [left, right] = operands.map(|id| self.nodes[id as usize]);
        let height = (left.member ^ right.member).bit_width().max(left.height).max(right.height);
        let [left_halves, right_halves] = operands.map(|id| self.split_set(id, height));
        let children = [0, 1].map(|bit| self.compute_union(left_halves[bit], right_halves[bit]));
        let existing = self.branches.get(&children).copied();
        let union = existing.unwrap_or_else(|| self.add_node(Node { height, children, ..left }));
        self.branches.insert(children, union);
        self.unions.insert(operands, union);
        union
    }

    /// The members of `id` by their bit `height - 1`, where `height` is at least that of `id`.
    fn split_set(&self, id: SetId, height: u32) -> [SetId; 2] {
        match self.nodes[id as usize] {
            node if node.height == height => node.children,
            node if node.member >> (height - 1) & 1 == 0 => [id, EMPTY_SET],
            _ => [EMPTY_SET, id],
        }
    }

    fn add_node(&mut self, node: Node) -> SetId {
        self.nodes.push(node);
        SetId::try_from(self.nodes.len() - 1).expect("fewer than 2^32 trie nodes")
    }
}

/// An edge into a trie node: from a parent, or else from the dependant whose set the node is.
#[derive(Clone, Copy, Debug)]
struct Edge {
    /// The lowest index of a dependant that reaches the node by this edge.
    first_dependant: usize,
    parent: Option<SetId>,
}

/// For each axiom, the dependants whose sets contain it.
#[derive(Debug)]
pub struct InverseIndex {
    /// By node, in order of `first_dependant`.
    incoming_edges: Vec<Vec<Edge>>,
    dependant_counts: Vec<usize>,
}

impl InverseIndex {
    /// `sets` has the set of each dependant.
    pub fn new(table: &SetTable, sets: impl IntoIterator<Item = SetId>) -> InverseIndex {
        let mut incoming_edges = vec![Vec::new(); table.nodes.len()];
        let mut dependant_counts = vec![0; table.nodes.len()];
        let mut pending = Vec::new();
        for (first_dependant, set) in sets.into_iter().enumerate() {
            dependant_counts[set as usize] += 1;
            pending.push((set, None));
            while let Some((id, parent)) = pending.pop() {
                let (node, edges) = (table.nodes[id as usize], &mut incoming_edges[id as usize]);
                if edges.is_empty() && node.height > 0 {
                    pending.extend(node.children.map(|child| (child, Some(id))));
                }
                edges.push(Edge { first_dependant, parent });
            }
        }
        // A set reaches each of its members by exactly one path, so path counts are exact.
        for (id, node) in table.nodes.iter().enumerate().rev().filter(|(_, node)| node.height > 0) {
            for child in node.children {
                dependant_counts[child as usize] += dependant_counts[id];
            }
        }
        InverseIndex { incoming_edges, dependant_counts }
    }

    pub fn count_dependants(&self, singleton: SetId) -> usize {
        self.dependant_counts[singleton as usize]
    }

    /// The indices of the axiom's dependants in increasing order, by best-first search. Its time
    /// depends on the number of items taken, not on the number that remain.
    pub fn iter_dependants(&self, singleton: SetId) -> impl Iterator<Item = usize> {
        let get_entry = |id: SetId, position: usize| {
            let edge = self.incoming_edges[id as usize].get(position)?;
            Some(Reverse((edge.first_dependant, id, position)))
        };
        let mut frontier = BinaryHeap::from_iter(get_entry(singleton, 0));
        std::iter::from_fn(move || {
            let Reverse((dependant, mut id, mut position)) = frontier.pop()?;
            loop {
                frontier.extend(get_entry(id, position + 1));
                match self.incoming_edges[id as usize][position].parent {
                    Some(parent) => (id, position) = (parent, 0),
                    None => return Some(dependant),
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_takes_a_logarithmic_number_of_nodes_for_each_axiom() {
        let (mut table, mut set) = (SetTable::default(), EMPTY_SET);
        let mut add_link = |_| {
            let singleton = table.add_singleton();
            set = table.compute_union(set, singleton);
            (singleton, set)
        };
        let (singletons, sets): (Vec<_>, Vec<_>) = (0..1 << 14).map(&mut add_link).unzip();
        assert!(table.nodes.len() < 14 << 14 && table.unions.len() < 14 << 14);
        let index = InverseIndex::new(&table, sets);
        for (number, &singleton) in singletons.iter().enumerate() {
            assert_eq!(index.count_dependants(singleton), (1 << 14) - number);
            assert!(index.iter_dependants(singleton).take(3).eq((number..1 << 14).take(3)));
        }
    }
}
