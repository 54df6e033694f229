//! K-Level: the complete test of `a ≤ b` under every assignment.
//!
//! Levels are monotone in their variables, and an `imax` only asks whether its right side is
//! zero. So it is enough to look at regions "these variables are positive", each at its least
//! point and along each axis. A guarded part of `a` opens one region for each variable that
//! can make its guard positive.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{NbeChecker, Result};
use super::level::{IsZero, LevelNode, LevelValue};
use super::level_bound::{Bound, PendingParts, Region, VariableSets};

/// A level in a region: `max(least, variable + offset, …)` if no more variables are positive,
/// and at least that otherwise.
#[derive(Default)]
struct FlatLevel {
    /// The value at the region's least point.
    least: u128,
    offsets: FxHashMap<LevelValue, u128>,
    /// Each `imax a b` at an offset, where `b` is zero at the least point.
    guarded: Vec<(LevelValue, LevelValue, u128)>,
}

/// For a part and a variable, an offset: wherever the variable is positive, the bound is at
/// least the part plus the offset. Such a goal needs no region of its own.
/// Regression tests: `caches-nbe-level-grant-part`, `caches-nbe-level-grant-variable` and
/// `caches-nbe-level-grant-offset`.
type ImpliedBounds = FxHashMap<(LevelValue, LevelValue), u128>;

/// `part + offset` must be at most the bound wherever the `variables` are positive.
struct Goal {
    part: LevelValue,
    offset: u128,
    /// A handle in [`VariableSets`].
    variables: u32,
    /// The last of them, and how many changes the bound had without it.
    extension: Option<(LevelValue, usize)>,
}

/// An estimate of the memory of one entry in the tables of [`NbeChecker::decide_level_le`].
const ENTRY_BYTES: usize = 64;

impl NbeChecker<'_> {
    #[inline]
    pub fn is_level_eq(&mut self, a: LevelValue, b: LevelValue) -> Result<bool> {
        Ok(a == b || (self.is_level_le(a, b)? && self.is_level_le(b, a)?))
    }

    pub fn are_level_lists_eq(&mut self, a: u32, b: u32) -> Result<bool> {
        if a == b {
            return Ok(true);
        }
        let (a, b) = (self.levels.get_list(a).clone(), self.levels.get_list(b).clone());
        self.consume_fuel(a.len())?;
        for (&a, &b) in a.iter().zip(b.iter()) {
            if !self.is_level_eq(a, b)? {
                return Ok(false);
            }
        }
        Ok(a.len() == b.len())
    }

    pub fn is_level_le(&mut self, a: LevelValue, b: LevelValue) -> Result<bool> {
        if let (LevelNode::Numeral(a), LevelNode::Numeral(b)) =
            (self.levels.get_node(a), self.levels.get_node(b))
        {
            return Ok(a <= b);
        }
        if let Some(&entry) = self.levels.order.get(&(a, b)) {
            return Ok(entry);
        }
        let holds = a == b || self.is_left_nested_le(a, b)? || self.decide_level_le(a, b)?;
        self.levels.order.insert((a, b), holds);
        Ok(holds)
    }

    /// Two sufficient conditions for `a ≤ b`, if `a` has `imax` nested to the left. The complete test
    /// can open exponentially many regions, if the guards have several variables.
    /// Regression tests: the unit test `left_nested_guards_are_compared_in_linear_fuel`.
    fn is_left_nested_le(&mut self, mut a: LevelValue, mut b: LevelValue) -> Result<bool> {
        let LevelNode::IMax(part, _) = self.levels.get_node(a) else { return Ok(false) };
        if !matches!(self.levels.get_node(part), LevelNode::IMax(..)) {
            return Ok(false);
        }
        // `imax` is at most `max`.
        let upper = self.flatten_level(a, 0, None)?;
        let lower = self.flatten_level(b, 0, Some(&Region::default()))?;
        let is_covered = |(variable, offset)| lower.offsets.get(variable) >= Some(offset);
        if upper.least <= lower.least && upper.offsets.iter().all(is_covered) {
            return Ok(true);
        }
        // `imax` is monotone in both operands.
        let whole = a;
        while let (LevelNode::IMax(x, guard), LevelNode::IMax(y, other_guard)) =
            (self.levels.get_node(a), self.levels.get_node(b))
            && (guard == other_guard || self.decide_level_le(guard, other_guard)?)
        {
            self.consume_step()?;
            (a, b) = (x, y);
        }
        Ok(a != whole && self.decide_level_le(a, b)?)
    }

    /// Visits the regions depth first, so that the bound follows by single variables.
    fn decide_level_le(&mut self, a: LevelValue, b: LevelValue) -> Result<bool> {
        let mut bound = self.mk_bound(b)?;
        // The goals that were compared with this `b`, each in full.
        // Regression tests: `caches-nbe-level-goal-part`, `caches-nbe-level-goal-offset` and
        // `caches-nbe-level-goal-region`.
        let mut seen = FxHashSet::default();
        let (mut implied, mut sets) = (ImpliedBounds::default(), VariableSets::default());
        let mut goals = vec![Goal { part: a, offset: 0, variables: 0, extension: None }];
        while let Some(goal) = goals.pop() {
            if let Some((variable, change_count)) = goal.extension {
                bound.undo_changes(change_count);
                self.assume_positive(&mut bound, variable)?;
            }
            let flat = self.flatten_level(goal.part, goal.offset, Some(&bound.region))?;
            if !self.is_unguarded_part_le(&flat, &mut bound)? {
                return Ok(false);
            } else if goal.extension.is_none() && !flat.guarded.is_empty() {
                let flat_bound = self.flatten_level(b, 0, Some(&bound.region))?;
                implied = self.collect_implied_bounds(&flat_bound, &flat)?;
            }
            for &(part, guard, offset) in &flat.guarded {
                for variable in self.collect_guard_variables(guard)? {
                    if implied.get(&(part, variable)) >= Some(&offset) {
                        continue;
                    }
                    self.consume_fuel(128)?;
                    // A part of `a` has a smaller handle than `a`.
                    let variables = sets.add_variable(goal.variables, variable.0, a.0.bit_width());
                    if seen.insert((part, offset, variables)) {
                        let extension = Some((variable, bound.count_changes()));
                        goals.push(Goal { part, offset, variables, extension });
                        let entry_count =
                            2 * seen.len() + implied.len() + sets.len() + bound.count_changes();
                        self.require_memory((entry_count * ENTRY_BYTES) as u64)?;
                    }
                }
            }
        }
        Ok(true)
    }

    /// Whether `flat` is at most `bound` at the least point of its region, and along each axis.
    fn is_unguarded_part_le(&mut self, flat: &FlatLevel, bound: &mut Bound) -> Result<bool> {
        let change_count = bound.count_changes();
        for (&variable, &offset) in &flat.offsets {
            if !bound.covers_variable(variable, offset) {
                self.assume_positive(bound, variable)?;
                if !bound.covers_variable(variable, offset) {
                    return Ok(false);
                }
                bound.undo_changes(change_count);
            }
        }
        Ok(flat.least <= bound.least)
    }

    /// The bounds that `bound` implies for the guarded parts of `flat`. Both are for the empty
    /// region.
    fn collect_implied_bounds(
        &mut self,
        bound: &FlatLevel,
        flat: &FlatLevel,
    ) -> Result<ImpliedBounds> {
        let guarded_parts: FxHashSet<LevelValue> =
            flat.guarded.iter().map(|&(part, ..)| part).collect();
        let mut implied = ImpliedBounds::default();
        for &(part, guard, offset) in
            bound.guarded.iter().filter(|(part, ..)| guarded_parts.contains(part))
        {
            for variable in self.collect_guard_variables(guard)? {
                self.consume_fuel(64)?;
                self.require_memory((implied.len() * ENTRY_BYTES) as u64)?;
                let entry = implied.entry((part, variable)).or_insert(offset);
                *entry = offset.max(*entry);
            }
        }
        Ok(implied)
    }

    /// Parents come before their parts, so each is visited once, at its greatest offset. Without
    /// a `region`, each `imax` is read as `max`.
    fn flatten_level(
        &mut self,
        level: LevelValue,
        offset: u128,
        region: Option<&Region>,
    ) -> Result<FlatLevel> {
        let mut flat = FlatLevel::default();
        // Whether a level is positive at the least point of this one region.
        // Regression tests: `caches-nbe-level-signs-by-region` and
        // `caches-nbe-level-signs-by-level`.
        let mut signs = FxHashMap::default();
        let mut pending = PendingParts::default();
        pending.push_part(level, offset);
        while let Some((level, offset)) = pending.pop_part() {
            self.consume_fuel(16)?;
            let is_positive = match (self.levels.get_node(level), region) {
                (LevelNode::Var(_), _) => {
                    flat.offsets.insert(level, offset);
                    region.is_some_and(|region| region.contains(&level))
                }
                (LevelNode::IMax(a, b), Some(region))
                    if !self.is_positive(b, region, &mut signs)? =>
                {
                    flat.guarded.push((a, b, offset));
                    false
                }
                _ => true,
            };
            let least = self.expand_level(level, offset, is_positive, &mut pending)?;
            flat.least = flat.least.max(least);
        }
        Ok(flat)
    }

    /// Whether the level is positive at the region's least point. `signs` is for this region.
    fn is_positive(
        &mut self,
        level: LevelValue,
        region: &Region,
        signs: &mut FxHashMap<LevelValue, bool>,
    ) -> Result<bool> {
        let zero = self.levels.is_zero(level);
        if zero != IsZero::Sometimes || region.is_empty() {
            return Ok(zero == IsZero::Never);
        }
        if let Some(&entry) = signs.get(&level) {
            return Ok(entry);
        }
        let positive = self.call_nested(|this| match this.levels.get_node(level) {
            LevelNode::Max(a, b) => {
                Ok(this.is_positive(a, region, signs)? || this.is_positive(b, region, signs)?)
            }
            LevelNode::IMax(_, b) => this.is_positive(b, region, signs),
            _ => Ok(region.contains(&level)),
        })?;
        signs.insert(level, positive);
        Ok(positive)
    }

    /// A level that can be zero is positive exactly when one of these variables is.
    fn collect_guard_variables(&mut self, guard: LevelValue) -> Result<Vec<LevelValue>> {
        let (mut variables, mut pending) = (Vec::new(), BTreeSet::from([guard]));
        while let Some(level) = pending.pop_last() {
            self.consume_fuel(4)?;
            match self.levels.get_node(level) {
                LevelNode::Var(_) => variables.push(level),
                LevelNode::Max(a, b) => pending.extend([a, b]),
                LevelNode::IMax(..) => pending.extend([self.levels.get_guard(level)]),
                LevelNode::Numeral(_) | LevelNode::Plus(..) => {}
            }
        }
        Ok(variables)
    }
}
