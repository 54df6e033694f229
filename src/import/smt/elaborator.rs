//! Elaborates one proof step into RUP steps, by lazy DPLL(T).
//!
//! Most steps depend only on the top levels of their terms, which may be large. So terms are
//! expanded breadth first, until the step is derivable.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cdcl::{CdclSolver, SolveResult};
use super::clause_database::{ClauseDatabase, ClauseId, Justification, Lemma};
use super::congruence;
use super::term_pool::{BOOL, Head, Literal, Node, TermPool};

/// The work limit of one solver call, and its increment for each expanded term and premise.
const BASE_WORK_LIMIT: usize = 50_000_000;
const WORK_PER_TERM: usize = 200;

#[derive(PartialEq, Eq)]
pub enum ElaborationError {
    /// The premises hold in a model where the clause does not.
    Invalid,
    WorkLimit,
}

#[derive(Default)]
pub struct Elaborator {
    pub database: ClauseDatabase,
    /// For a wide conjunction or disjunction, the parent of each term in its tree.
    parent_maps: FxHashMap<Node, FxHashMap<Node, Node>>,
}

impl Elaborator {
    /// Derives `goal` from `premises`, or returns a premise that subsumes it.
    pub fn derive_clause(
        &mut self,
        pool: &mut TermPool,
        mut goal: Vec<Literal>,
        premises: &[ClauseId],
    ) -> Result<ClauseId, ElaborationError> {
        goal.sort_unstable();
        goal.dedup();
        let contains = |literal: &Literal| goal.binary_search(literal).is_ok();
        let subsumes_goal = |id: &&ClauseId| self.database.literals(**id).iter().all(contains);
        if let Some(&premise) = premises.iter().find(subsumes_goal) {
            return Ok(premise);
        }
        let is_tautology = goal.iter().any(|literal| contains(&-literal));
        let hints = if is_tautology { Vec::new() } else { self.find_hints(pool, &goal, premises)? };
        Ok(self.database.add(goal, Justification::Derived(hints)))
    }

    fn find_hints(
        &mut self,
        pool: &mut TermPool,
        goal: &[Literal],
        premises: &[ClauseId],
    ) -> Result<Vec<ClauseId>, ElaborationError> {
        let premise_literals = premises.iter().flat_map(|&premise| self.database.literals(premise));
        let mut visited = FxHashSet::default();
        let nodes = goal.iter().chain(premise_literals).map(|&literal| Node::from_literal(literal));
        let mut queue: Vec<_> = nodes.filter(|&node| visited.insert(node)).collect();
        let (root_count, mut expanded_count) = (queue.len(), 0);
        for round in 0.. {
            match self.solve_abstraction(pool, goal, premises, &queue[..expanded_count]) {
                Err(ElaborationError::Invalid) if expanded_count < queue.len() => {}
                result => return result,
            }
            if round == 2
                && let &[x, y] = &queue[..root_count]
                && let Some(path) = self
                    .find_operand_path(pool, x, y)
                    .or_else(|| self.find_operand_path(pool, y, x))
                && let Ok(hints) = self.solve_abstraction(pool, goal, premises, &path)
            {
                return Ok(hints);
            }
            let target_count = 3 * expanded_count + 2 * root_count + 2;
            while expanded_count < target_count.min(queue.len()) {
                let arguments = pool.arguments(queue[expanded_count]).iter();
                queue.extend(arguments.filter(|&&argument| visited.insert(argument)));
                expanded_count += 1;
            }
        }
        unreachable!("each round expands more terms")
    }

    /// The path from `operand` to `root`, a conjunction or disjunction. Expanding all of a wide
    /// `root` for each operand would be quadratic.
    fn find_operand_path(
        &mut self,
        pool: &TermPool,
        root: Node,
        operand: Node,
    ) -> Option<Vec<Node>> {
        let head = Some(pool.head(root)).filter(|head| matches!(head, Head::And | Head::Or))?;
        let parents = self.parent_maps.entry(root).or_insert_with(|| {
            let (mut parents, mut pending) = (FxHashMap::default(), vec![root]);
            while let Some(node) = pending.pop() {
                for &child in pool.arguments(node).iter() {
                    let is_inner = [head, Head::Not].contains(&pool.head(child));
                    if let Entry::Vacant(parent) = parents.entry(child) {
                        parent.insert(node);
                        pending.extend(is_inner.then_some(child));
                    }
                }
            }
            parents
        });
        let get_parent = |node: &Node| parents.get(node).copied();
        Some(std::iter::successors(Some(get_parent(&operand)?), get_parent).collect())
    }

    /// Decides the step, with every term that is not in `expanded` abstracted as a variable.
    fn solve_abstraction(
        &mut self,
        pool: &mut TermPool,
        goal: &[Literal],
        premises: &[ClauseId],
        expanded: &[Node],
    ) -> Result<Vec<ClauseId>, ElaborationError> {
        let database = &mut self.database;
        let mut solver = CdclSolver::new(goal);
        premises.iter().for_each(|&premise| solver.add_clause(database, premise));
        let (mut applications, mut lemmas) = (Vec::new(), Vec::new());
        for &node in expanded {
            let arguments = pool.arguments(node);
            if matches!(pool.head(node), Head::Symbol(_)) && !arguments.is_empty() {
                applications.push(node);
                for &term in arguments.iter().filter(|&&term| pool.sort(term) == BOOL) {
                    solver.intern_literal(term.literal());
                }
            }
            lemmas.extend(Lemma::list_definitions(pool, node));
        }
        let max_work = BASE_WORK_LIMIT + WORK_PER_TERM * (expanded.len() + premises.len());
        let mut equations = None;
        loop {
            for lemma in lemmas {
                let clause = database.add_lemma(pool, lemma);
                solver.add_clause(database, clause);
            }
            // Equalities that later lemmas introduce are auxiliary, and are not theory atoms.
            let equations: &Vec<_> = equations.get_or_insert_with(|| {
                let nodes = solver.iter_nodes();
                nodes.filter_map(|node| Some((node, pool.as_equation(node)?))).collect()
            });
            match solver.solve(database, max_work) {
                SolveResult::Unsat(hints) => return Ok(hints),
                SolveResult::WorkLimit => return Err(ElaborationError::WorkLimit),
                SolveResult::Sat => {}
            }
            let is_true = |node| solver.is_true(node);
            lemmas = congruence::explain_conflicts(pool, equations, &applications, is_true);
            if lemmas.is_empty() {
                return Err(ElaborationError::Invalid);
            }
            solver.work += 10 * (equations.len() + applications.len() + lemmas.len());
        }
    }
}
