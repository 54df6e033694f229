//! Cases that are written as rows of tables. `tables/README.md` describes their language.

mod arithmetic;
mod block;
mod edit;
mod interpreter;
mod marker;
mod table;
mod text;

use std::ops::RangeInclusive;

use interpreter::Interpreter;
use table::{Row, Table, get_tables};

use crate::fuzz::generate::Oracle;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::lean::LeanGoal;
use crate::kernel::Rule;
use crate::syntax::Theory;

/// The greatest number of other valid rows that a valid row's case includes.
const MAX_COMPANION_COUNT: u32 = 3;

/// The rows of one table that test one rule in the same editions, and agree in `is_merged`.
pub struct RowGroup {
    table: &'static Table,
    rows: Vec<&'static Row>,
    pub rule: Rule,
    pub editions: RangeInclusive<Theory>,
    /// Whether the rows are valid lists of statements. One case then does the work of all passes.
    pub is_merged: bool,
}

impl RowGroup {
    pub fn list_all() -> Vec<RowGroup> {
        let mut groups: Vec<RowGroup> = Vec::new();
        for table in get_tables() {
            let first_index = groups.len();
            for row in &table.rows {
                let (rule, editions) = (row.rule, row.get_editions());
                let is_merged = !table.is_template
                    && row.oracles.iter().flatten().all(|&oracle| oracle == Oracle::Accept);
                let is_match = |group: &&mut RowGroup| {
                    (group.rule, &group.editions, group.is_merged) == (rule, &editions, is_merged)
                };
                match groups[first_index..].iter_mut().find(is_match) {
                    Some(group) => group.rows.push(row),
                    None => {
                        groups.push(RowGroup { table, rows: vec![row], rule, editions, is_merged })
                    }
                }
            }
        }
        groups
    }

    pub fn get_name(&self) -> &'static str {
        &self.table.name
    }

    pub fn get_pass_count(&self) -> u32 {
        if self.is_merged { 1 } else { self.table.pass_count }
    }

    pub fn count_rows(&self) -> usize {
        self.rows.len()
    }
}

impl Builder {
    /// Builds row `index` of `group`. The builder's edition must be one of the group's.
    pub fn build_row(&mut self, group: &RowGroup, index: usize) -> (LeanGoal, Oracle) {
        let (table, row, edition) = (group.table, group.rows[index], self.theory as usize);
        let is_valid = |row: &&Row| row.oracles[edition] == Some(Oracle::Accept);
        let mut rows = vec![row];
        if table.has_companions && !table.is_template && is_valid(&row) {
            for _ in 0..self.rng.draw_below(MAX_COMPANION_COUNT + 1) {
                let is_new = |other: &&Row| rows.iter().all(|row| !std::ptr::eq(*row, *other));
                let candidates = table.rows.iter().filter(is_valid).filter(is_new);
                let companion = self.rng.choose_from_iter(candidates);
                rows.extend(companion);
            }
        }
        // The last row gives the goal.
        rows.reverse();
        let goal = Interpreter::new(self).run_rows(table, &rows);
        (goal, row.oracles[edition].expect("a row's editions are consecutive"))
    }
}
