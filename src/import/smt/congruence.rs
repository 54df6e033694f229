//! Congruence closure over one assignment, and the lemmas by which propagation refutes it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::clause_database::Lemma;
use super::term_pool::{BOOL, FALSE, Head, Node, TRUE, TermPool};
use crate::syntax::descend;

/// Why two terms were merged.
#[derive(Clone, Copy)]
enum MergeReason {
    /// An equality with this left side is true. For Booleans that follows from their values.
    Asserted(Node),
    Congruent,
}

#[derive(Default)]
struct CongruenceClosure {
    /// The union-find forest, and for each root its size and its use list.
    parent: FxHashMap<Node, Node>,
    classes: FxHashMap<Node, (usize, Vec<Node>)>,
    signatures: FxHashMap<(Head, Vec<Node>), Node>,
    /// A forest with the same components, whose edges are the merges.
    proof_forest: FxHashMap<Node, (Node, MergeReason)>,
    pending: Vec<(Node, Node, MergeReason)>,
    explained: FxHashSet<(Node, Node)>,
    lemmas: Vec<Lemma>,
}

/// Lemmas that contradict the values of `equations` and of the Booleans in `applications`, which
/// are terms with a symbol at the head. There are none if those values are consistent.
pub fn explain_conflicts(
    pool: &mut TermPool,
    equations: &[(Node, (Node, Node))],
    applications: &[Node],
    is_true: impl Fn(Node) -> bool,
) -> Vec<Lemma> {
    let mut closure = CongruenceClosure::default();
    for &application in applications {
        let arguments = pool.arguments(application);
        for &argument in arguments.iter() {
            closure.classes.entry(argument).or_default().1.push(application);
        }
        for &term in arguments.iter().chain([&application]).filter(|&&x| pool.sort(x) == BOOL) {
            let value = if is_true(term) { TRUE } else { FALSE };
            closure.pending.push((term, value, MergeReason::Asserted(term)));
        }
    }
    let (equal, unequal): (Vec<_>, Vec<_>) = equations.iter().partition(|(node, _)| is_true(*node));
    closure.pending.extend(equal.iter().map(|&&(_, (x, y))| (x, y, MergeReason::Asserted(x))));
    applications.iter().for_each(|&application| closure.insert_signature(pool, application));
    while let Some((x, y, reason)) = closure.pending.pop() {
        closure.merge_classes(pool, x, y, reason);
    }
    // Explanations can overlap, so their total size is bounded linearly in the input.
    let max_lemma_count = 4 * (equations.len() + applications.len());
    for (x, y) in unequal.iter().map(|&&(_, sides)| sides).chain([(TRUE, FALSE)]) {
        if closure.lemmas.len() <= max_lemma_count && closure.find_root(x) == closure.find_root(y) {
            closure.explain_equality(pool, x, y);
        }
    }
    closure.lemmas
}

impl CongruenceClosure {
    fn find_root(&self, mut node: Node) -> Node {
        while let Some(&parent) = self.parent.get(&node) {
            node = parent;
        }
        node
    }

    fn insert_signature(&mut self, pool: &TermPool, application: Node) {
        let roots = pool.arguments(application).iter().map(|&x| self.find_root(x)).collect();
        let other = *self.signatures.entry((pool.head(application), roots)).or_insert(application);
        if other != application {
            self.pending.push((application, other, MergeReason::Congruent));
        }
    }

    fn merge_classes(&mut self, pool: &TermPool, x: Node, y: Node, reason: MergeReason) {
        let mut sides = [x, y].map(|node| (node, self.find_root(node)));
        if sides[0].1 == sides[1].1 {
            return;
        }
        sides.sort_by_key(|(_, root)| {
            self.classes.get(root).map_or(0, |(size, uses)| size + uses.len())
        });
        let [(from, small), (to, large)] = sides;
        // Reverse the path from `from` to its root, so that `from` can point at `to`.
        let mut edge = Some((from, to, reason));
        while let Some((from, to, reason)) = edge {
            edge = self
                .proof_forest
                .insert(from, (to, reason))
                .map(|(next, reason)| (next, from, reason));
        }
        self.parent.insert(small, large);
        let (size, uses) = self.classes.remove(&small).unwrap_or_default();
        uses.iter().for_each(|&application| self.insert_signature(pool, application));
        let class = self.classes.entry(large).or_default();
        class.0 += size + 1;
        class.1.extend(uses);
    }

    /// The merges that lead from `x` to `y`, each with the term that it reaches.
    fn find_proof_path(&self, x: Node, y: Node) -> Vec<(Node, MergeReason)> {
        // The two ends advance alternately, so the cost is linear in the path, not in the tree.
        let (mut ends, mut visited) = ([x, y], FxHashSet::from_iter([x, y]));
        let mut side = 0;
        let common_ancestor = loop {
            if let Some(&(next, _)) = self.proof_forest.get(&ends[side]) {
                if !visited.insert(next) {
                    break next;
                }
                ends[side] = next;
            }
            side = 1 - side;
        };
        let list_ancestors = |start| {
            let nodes =
                std::iter::successors(Some(start), |node| Some(self.proof_forest.get(node)?.0));
            nodes.take_while(|&node| node != common_ancestor).collect::<Vec<_>>()
        };
        let upward_edges = list_ancestors(x).into_iter().map(|node| self.proof_forest[&node]);
        upward_edges
            .chain(
                list_ancestors(y).into_iter().rev().map(|node| (node, self.proof_forest[&node].1)),
            )
            .collect()
    }

    /// Adds lemmas from which propagation makes `x = y` true.
    fn explain_equality(&mut self, pool: &mut TermPool, x: Node, y: Node) {
        if !self.explained.insert((x, y)) {
            return;
        }
        self.add_boolean_lemmas(pool, x, y);
        if x == y {
            return self.lemmas.push(Lemma::Reflexivity(x));
        }
        let mut from = x;
        for (to, reason) in self.find_proof_path(x, y) {
            match reason {
                MergeReason::Asserted(left) if left == from => {
                    self.add_boolean_lemmas(pool, from, to)
                }
                MergeReason::Asserted(_) => {
                    self.add_boolean_lemmas(pool, to, from);
                    self.lemmas.push(Lemma::Symmetry(to, from));
                }
                MergeReason::Congruent => {
                    let [xs, ys] = [from, to].map(|side| pool.arguments(side).clone());
                    for (&x, &y) in xs.iter().zip(&*ys) {
                        descend(|| self.explain_equality(pool, x, y));
                    }
                    self.lemmas.push(Lemma::Congruence(from, to));
                }
            }
            if from != x {
                self.lemmas.push(Lemma::Transitivity(x, from, to));
            }
            from = to;
        }
    }

    /// If `x` and `y` are Booleans, adds the Tseitin clauses of `x = y`.
    fn add_boolean_lemmas(&mut self, pool: &mut TermPool, x: Node, y: Node) {
        if pool.sort(x) == BOOL {
            for node in [pool.add_equality(x, y), TRUE, FALSE] {
                self.lemmas.extend(Lemma::list_definitions(pool, node));
            }
        }
    }
}
