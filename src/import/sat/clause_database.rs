//! The clauses of an LRAT proof. The proof refers to each by an *id* of its choice, and the replay
//! by a *number*, which counts from 1.

use rustc_hash::FxHashMap;

use super::dimacs::Clause;
use crate::import::error::ErrorKind;

#[derive(Default)]
pub struct ClauseDatabase {
    /// Clause `number` has the index `number - 1`, here and in `ids`.
    pub clauses: Vec<Clause>,
    /// `None` for a deleted clause.
    ids: Vec<Option<i64>>,
    /// The number for each id that is not deleted.
    numbers: FxHashMap<i64, u32>,
    /// For each literal, the increasing numbers of the first `indexed_count` clauses that contain
    /// it. A query extends and prunes these lists, so a proof without RAT steps builds none.
    occurrences: FxHashMap<i32, Vec<u32>>,
    indexed_count: usize,
}

impl ClauseDatabase {
    pub fn add_clause(&mut self, id: i64, clause: Clause) {
        self.clauses.push(clause);
        self.ids.push(Some(id));
        self.numbers.insert(id, self.clauses.len() as u32);
    }

    /// Returns the number of the deleted clause.
    pub fn delete_clause(&mut self, id: i64) -> Result<u32, ErrorKind> {
        let number = self.numbers.remove(&id).ok_or(ErrorKind::UnknownClause(id))?;
        self.ids[number as usize - 1] = None;
        Ok(number)
    }

    pub fn find_number(&self, id: i64) -> Option<u32> {
        self.numbers.get(&id).copied()
    }

    pub fn resolve_id(&self, id: i64) -> Result<u32, ErrorKind> {
        self.find_number(id).ok_or(ErrorKind::UnknownClause(id))
    }

    pub fn resolve_ids(&self, ids: &[i64]) -> Result<Box<[u32]>, ErrorKind> {
        ids.iter().map(|&id| self.resolve_id(id)).collect()
    }

    pub fn get_id(&self, number: u32) -> i64 {
        self.ids[number as usize - 1].expect("clause `number` is not deleted")
    }

    /// The increasing numbers of the clauses that contain `literal` and are not deleted.
    pub fn list_occurrences(&mut self, literal: i32) -> Vec<u32> {
        for index in self.indexed_count..self.clauses.len() {
            if self.ids[index].is_some() {
                for &other in &self.clauses[index] {
                    self.occurrences.entry(other).or_default().push(index as u32 + 1);
                }
            }
        }
        self.indexed_count = self.clauses.len();
        let Some(numbers) = self.occurrences.get_mut(&literal) else { return Vec::new() };
        numbers.retain(|&number| self.ids[number as usize - 1].is_some());
        numbers.dedup();
        numbers.clone()
    }
}
