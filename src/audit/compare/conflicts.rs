//! The declarations of a solution that Lean's kernel would refuse or replace because of their names.

use rustc_hash::FxHashMap;

use crate::policy::statements::{Meanings, Mismatch, describe_kind};
use crate::syntax::Kind;
use crate::syntax::dependencies::compute_closure;

/// Lean's kernel declares these itself, over any constant of the same name, and reduces them by name.
const QUOTIENT_NAMES: [&str; 4] = ["Quot", "Quot.mk", "Quot.lift", "Quot.ind"];

pub struct NameConflicts<'a> {
    meanings: &'a Meanings<'a>,
    /// By the index of the declaration that a mention of the name means.
    mismatches: FxHashMap<usize, Mismatch>,
}

impl<'a> NameConflicts<'a> {
    pub fn new(meanings: &'a Meanings) -> Self {
        let (environment, mut mismatches) = (&meanings.export.environment, FxHashMap::default());
        for (position, constant) in environment.constants().iter().enumerate() {
            if let Some(first) = environment.position(constant.name).filter(|&i| i != position) {
                let name = meanings.format_name(constant.name);
                let count = meanings.find_positions(&name).len();
                mismatches.insert(environment.owner(first), Mismatch::Repeated { name, count });
            }
        }
        for name in QUOTIENT_NAMES {
            for &position in meanings.find_positions(name) {
                let constant = meanings.get_constant(position);
                if !matches!(constant.kind, Kind::Quotient(_)) {
                    let reserved =
                        Mismatch::Reserved { name: name.into(), found: describe_kind(constant) };
                    mismatches.insert(environment.owner(position), reserved);
                }
            }
        }
        NameConflicts { meanings, mismatches }
    }

    /// Fails if one of the declarations `roots`, or of their dependencies, has a conflict.
    pub fn check_closure(&self, roots: &[usize]) -> Result<(), Mismatch> {
        if self.mismatches.is_empty() {
            return Ok(());
        }
        let export = self.meanings.export;
        let closure = compute_closure(&export.store, &export.environment, roots);
        closure.iter().find_map(|index| self.mismatches.get(index)).cloned().map_or(Ok(()), Err)
    }
}
