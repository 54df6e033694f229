//! A CDCL solver for one step, which records the RUP hints of every learned clause.
//!
//! The negated goal is assumed at level 0. Learned clauses keep their level-0 literals, so they do
//! not depend on the assumptions.

use std::collections::BinaryHeap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::clause_database::{ClauseDatabase, ClauseId, Justification};
use super::term_pool::{Literal, Node};

pub enum SolveResult {
    /// The goal follows by unit propagation over these.
    Unsat(Vec<ClauseId>),
    /// Every variable has a value, and every clause is true.
    Sat,
    WorkLimit,
}

/// Twice the index of a variable, plus 1 for its negation.
type PackedLiteral = usize;

#[derive(Default)]
struct Variable {
    /// Its literal that is true.
    value: Option<PackedLiteral>,
    saved_phase: PackedLiteral,
    level: usize,
    /// Its index in the trail.
    trail_index: usize,
    /// The antecedent clause, if it was propagated.
    reason: Option<usize>,
    /// The greatest is decided first.
    activity: i64,
}

#[derive(Default)]
pub struct CdclSolver {
    variables: IndexMap<Node, Variable, FxBuildHasher>,
    /// The first two literals of each are watched.
    clauses: Vec<(Vec<PackedLiteral>, ClauseId)>,
    added_clauses: FxHashSet<ClauseId>,
    watches: Vec<Vec<usize>>,
    trail: Vec<PackedLiteral>,
    propagation_head: usize,
    /// Where each level above 0 starts on the trail.
    level_starts: Vec<usize>,
    decision_heap: BinaryHeap<(i64, usize)>,
    activity_counter: i64,
    /// A clause that is false at level 0.
    root_conflict: Option<usize>,
    /// The count of operations, each of roughly constant time.
    pub work: usize,
}

impl CdclSolver {
    /// `goal` has no repeated or complementary literals.
    pub fn new(goal: &[Literal]) -> Self {
        let mut solver = CdclSolver::default();
        for &literal in goal {
            let packed = solver.intern_literal(-literal);
            solver.assign_literal(packed, None);
        }
        solver
    }

    /// Packs `literal`, and creates its variable if it is new.
    pub fn intern_literal(&mut self, literal: Literal) -> PackedLiteral {
        let entry = self.variables.entry(Node::from_literal(literal));
        let index = entry.index();
        entry.or_insert_with(|| {
            let activity = -(index as i64);
            self.watches.extend([Vec::new(), Vec::new()]);
            self.decision_heap.push((activity, index));
            Variable { saved_phase: 2 * index + 1, activity, ..Variable::default() }
        });
        2 * index + usize::from(literal < 0)
    }

    pub fn iter_nodes(&self) -> impl Iterator<Item = Node> {
        self.variables.keys().copied()
    }

    pub fn is_true(&self, node: Node) -> bool {
        self.variables.get_index_of(&node).is_some_and(|index| self.is_satisfied(2 * index))
    }

    fn is_satisfied(&self, packed: PackedLiteral) -> bool {
        self.variables[packed / 2].value == Some(packed)
    }

    fn assign_literal(&mut self, packed: PackedLiteral, reason: Option<usize>) {
        let variable = &mut self.variables[packed / 2];
        (variable.value, variable.reason) = (Some(packed), reason);
        (variable.level, variable.trail_index) = (self.level_starts.len(), self.trail.len());
        self.trail.push(packed);
    }

    fn backtrack(&mut self, level: usize) {
        let Some(&start) = self.level_starts.get(level) else { return };
        for packed in self.trail.drain(start..) {
            let variable = &mut self.variables[packed / 2];
            (variable.value, variable.saved_phase) = (None, packed);
            self.decision_heap.push((variable.activity, packed / 2));
        }
        self.level_starts.truncate(level);
        self.propagation_head = start;
    }

    /// Adds clause `id`, and backtracks to level 0.
    pub fn add_clause(&mut self, database: &ClauseDatabase, id: ClauseId) {
        if !self.added_clauses.insert(id) {
            return;
        }
        self.backtrack(0);
        let mut literals: Vec<_> =
            database.literals(id).iter().map(|&literal| self.intern_literal(literal)).collect();
        self.work += literals.len();
        literals.sort_unstable_by_key(|&packed| (self.is_satisfied(packed ^ 1), packed));
        literals.dedup();
        if !literals.iter().any(|&packed| self.is_satisfied(packed)) {
            self.attach_clause(literals, id);
        }
    }

    /// None of `literals` is true. The false ones come last, the most recently assigned first
    /// unless all are of level 0.
    fn attach_clause(&mut self, literals: Vec<PackedLiteral>, id: ClauseId) {
        let index = self.clauses.len();
        match literals.iter().take(2).filter(|&&packed| !self.is_satisfied(packed ^ 1)).count() {
            0 => self.root_conflict = self.root_conflict.or(Some(index)),
            1 => self.assign_literal(literals[0], Some(index)),
            _ => {}
        }
        if let [first, second, ..] = literals[..] {
            self.watches[first].push(index);
            self.watches[second].push(index);
        }
        self.clauses.push((literals, id));
    }

    /// Unit propagation. Returns the index of a conflicting clause, if there is one.
    fn propagate_units(&mut self) -> Option<usize> {
        let mut conflict = None;
        while let (None, Some(&packed)) = (conflict, self.trail.get(self.propagation_head)) {
            self.propagation_head += 1;
            let mut watch_list = std::mem::take(&mut self.watches[packed ^ 1]);
            watch_list.retain(|&index| {
                conflict.is_some() || self.update_watch(index, packed ^ 1, &mut conflict)
            });
            self.watches[packed ^ 1] = watch_list;
        }
        conflict
    }

    /// Returns whether clause `index` still watches `falsified`.
    fn update_watch(
        &mut self,
        index: usize,
        falsified: PackedLiteral,
        conflict: &mut Option<usize>,
    ) -> bool {
        self.work += 1;
        if self.clauses[index].0[0] == falsified {
            self.clauses[index].0.swap(0, 1);
        }
        let literals = &self.clauses[index].0;
        let other = literals[0];
        if self.is_satisfied(other) {
            return true;
        }
        if let Some(found) =
            (2..literals.len()).find(|&candidate| !self.is_satisfied(literals[candidate] ^ 1))
        {
            self.watches[literals[found]].push(index);
            self.clauses[index].0.swap(1, found);
            return false;
        }
        if self.is_satisfied(other ^ 1) {
            *conflict = Some(index);
        } else {
            self.assign_literal(other, Some(index));
        }
        true
    }

    /// Resolves `conflict` back to the first UIP, or at level 0 to the assumptions. Returns the
    /// learned clause in reverse trail order, and its hints.
    fn analyze_conflict(&mut self, conflict: usize) -> (Vec<PackedLiteral>, Vec<ClauseId>) {
        let start = self.level_starts.last().copied();
        let (mut seen, mut pending) = (FxHashSet::default(), BinaryHeap::new());
        let (mut hints, mut next) = (Vec::new(), Some(conflict));
        loop {
            if let Some(index) = next {
                let (literals, id) = &self.clauses[index];
                let unseen = literals.iter().filter(|&packed| seen.insert(packed / 2));
                pending.extend(unseen.map(|packed| self.variables[packed / 2].trail_index));
                self.work += literals.len();
                hints.push(*id);
            }
            let Some(trail_index) = pending.pop() else { break };
            if start.is_some_and(|start| pending.peek().is_none_or(|&other| other < start)) {
                pending.push(trail_index);
                break;
            }
            next = self.variables[self.trail[trail_index] / 2].reason;
        }
        let mut involved: Vec<_> = seen.into_iter().collect();
        involved.sort_unstable_by_key(|&index| self.variables[index].activity);
        for index in involved {
            self.activity_counter += 1;
            self.variables[index].activity = self.activity_counter;
        }
        hints.reverse();
        (
            pending.into_sorted_vec().iter().rev().map(|&index| self.trail[index] ^ 1).collect(),
            hints,
        )
    }

    fn learn_clause(
        &mut self,
        database: &mut ClauseDatabase,
        literals: Vec<PackedLiteral>,
        hints: Vec<ClauseId>,
    ) {
        let literal = |&packed: &PackedLiteral| {
            self.variables.keys()[packed / 2].literal() * if packed % 2 == 0 { 1 } else { -1 }
        };
        let id =
            database.add(literals.iter().map(literal).collect(), Justification::Derived(hints));
        self.backtrack(literals.get(1).map_or(0, |packed| self.variables[packed / 2].level));
        self.attach_clause(literals, id);
    }

    pub fn solve(&mut self, database: &mut ClauseDatabase, max_work: usize) -> SolveResult {
        while self.work <= max_work {
            if let Some(conflict) = self.root_conflict.or_else(|| self.propagate_units()) {
                let (literals, hints) = self.analyze_conflict(conflict);
                if self.level_starts.is_empty() {
                    return SolveResult::Unsat(hints);
                }
                self.learn_clause(database, literals, hints);
                continue;
            }
            let mut candidates = std::iter::from_fn(|| self.decision_heap.pop());
            let Some((_, index)) =
                candidates.find(|&(_, index)| self.variables[index].value.is_none())
            else {
                return SolveResult::Sat;
            };
            self.work += 1;
            self.level_starts.push(self.trail.len());
            self.assign_literal(self.variables[index].saved_phase, None);
        }
        SolveResult::WorkLimit
    }
}
