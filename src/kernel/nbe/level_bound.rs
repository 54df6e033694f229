//! K-Level: the larger side of `a ≤ b`, flattened in a region that changes by one variable at a time.
//!
//! Flattening it anew for each region would take quadratic time for `imax` nested to the left.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{NbeChecker, Result};
use super::level::{IsZero, LevelNode, LevelValue};
use super::table::Interner;

/// The variables that are positive, and some levels that are positive because of them. The other
/// variables are at least 0.
pub type Region = FxHashSet<LevelValue>;

/// The parts of a level that are yet to be visited, each at its greatest offset. The last has no
/// parent among them.
#[derive(Default)]
pub struct PendingParts(BTreeMap<LevelValue, u128>);

impl PendingParts {
    pub fn push_part(&mut self, part: LevelValue, offset: u128) {
        let entry = self.0.entry(part).or_insert(offset);
        *entry = offset.max(*entry);
    }

    pub fn pop_part(&mut self) -> Option<(LevelValue, u128)> {
        self.0.pop_last()
    }
}

/// A field of a [`Bound`] that has changed, with its earlier value.
enum Change {
    Least(u128),
    Offset(LevelValue, Option<u128>),
    Positive(LevelValue),
}

/// Invariant: the fields depend only on `level` and on the variables in `region`, whatever was
/// assumed and undone before. Regression tests: `caches-nbe-level-bounds`,
/// `caches-nbe-level-bounds-lifted` and the unit test `level_order_agrees_with_evaluation`.
pub struct Bound {
    level: LevelValue,
    pub region: Region,
    /// The value at the region's least point.
    pub least: u128,
    /// In the region, `level` is at least each of these parts plus its offset.
    offsets: FxHashMap<LevelValue, u128>,
    /// For each part, the parts that are positive whenever it is. It is built on first use.
    dependants: Option<FxHashMap<LevelValue, Vec<LevelValue>>>,
    trail: Vec<Change>,
}

impl Bound {
    /// Whether the level is at least `variable + offset` in the region.
    pub fn covers_variable(&self, variable: LevelValue, offset: u128) -> bool {
        self.offsets.get(&variable) >= Some(&offset)
    }

    pub fn count_changes(&self) -> usize {
        self.trail.len()
    }

    /// Returns to the state that had `change_count` changes.
    pub fn undo_changes(&mut self, change_count: usize) {
        for change in self.trail.drain(change_count..).rev() {
            match change {
                Change::Least(least) => self.least = least,
                Change::Offset(part, Some(offset)) => _ = self.offsets.insert(part, offset),
                Change::Offset(part, None) => _ = self.offsets.remove(&part),
                Change::Positive(part) => _ = self.region.remove(&part),
            }
        }
    }

    fn raise_least(&mut self, least: u128) {
        if least > self.least {
            self.trail.push(Change::Least(std::mem::replace(&mut self.least, least)));
        }
    }
}

/// Sets of variables as binary tries, so that equal sets have equal handles. The empty set is 0.
#[derive(Default)]
pub struct VariableSets(Interner<[u32; 2]>);

impl VariableSets {
    /// The handle of `set` with `variable`. The path to an element is its `digit_count` binary
    /// digits, lowest first.
    pub fn add_variable(&mut self, set: u32, variable: u32, digit_count: u32) -> u32 {
        if digit_count == 0 {
            return u32::MAX;
        }
        let mut children = set.checked_sub(1).map_or([0; 2], |handle| *self.0.get(handle));
        let child = &mut children[variable as usize % 2];
        *child = self.add_variable(*child, variable / 2, digit_count - 1);
        self.0.intern_item(children) + 1
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

impl NbeChecker<'_> {
    /// `level` in the empty region.
    pub fn mk_bound(&mut self, level: LevelValue) -> Result<Bound> {
        let (region, offsets) = Default::default();
        let mut bound =
            Bound { level, region, least: 0, offsets, dependants: None, trail: Vec::new() };
        self.visit_parts(&mut bound, PendingParts(BTreeMap::from([(level, 0)])))?;
        Ok(bound)
    }

    /// Adds `variable` to the region of `bound`.
    pub fn assume_positive(&mut self, bound: &mut Bound, variable: LevelValue) -> Result<()> {
        if bound.dependants.is_none() {
            bound.dependants = Some(self.collect_dependants(bound.level)?);
        }
        let (mut positive, mut released) = (vec![variable], PendingParts::default());
        while let Some(level) = positive.pop() {
            self.consume_fuel(4)?;
            if !bound.region.insert(level) {
                continue;
            }
            bound.trail.push(Change::Positive(level));
            positive.extend(bound.dependants.iter().flat_map(|map| map.get(&level)).flatten());
            match (self.levels.get_node(level), bound.offsets.get(&level)) {
                (LevelNode::Var(_), Some(&offset)) => {
                    bound.raise_least(self.add_offsets(offset, 1)?)
                }
                (LevelNode::IMax(part, _), Some(&offset)) => released.push_part(part, offset),
                _ => {}
            }
        }
        self.visit_parts(bound, released)
    }

    fn visit_parts(&mut self, bound: &mut Bound, mut pending: PendingParts) -> Result<()> {
        while let Some((level, offset)) = pending.pop_part() {
            self.consume_fuel(16)?;
            if bound.covers_variable(level, offset) {
                continue;
            }
            bound.trail.push(Change::Offset(level, bound.offsets.insert(level, offset)));
            let is_positive =
                self.levels.is_zero(level) == IsZero::Never || bound.region.contains(&level);
            let least = self.expand_level(level, offset, is_positive, &mut pending)?;
            bound.raise_least(least);
        }
        Ok(())
    }

    /// Pushes the parts that `level + offset` is at least. Returns its least value apart from them.
    /// `is_positive` matters only for a variable and for an `imax`.
    pub fn expand_level(
        &mut self,
        level: LevelValue,
        offset: u128,
        is_positive: bool,
        pending: &mut PendingParts,
    ) -> Result<u128> {
        match self.levels.get_node(level) {
            LevelNode::Numeral(number) => return self.add_offsets(offset, number),
            LevelNode::Var(_) => return self.add_offsets(offset, is_positive.into()),
            LevelNode::Plus(base, more) => pending.push_part(base, self.add_offsets(offset, more)?),
            LevelNode::IMax(_, guard) if !is_positive => pending.push_part(guard, offset),
            LevelNode::Max(a, b) | LevelNode::IMax(a, b) => {
                pending.push_part(a, offset);
                pending.push_part(b, offset);
            }
        }
        Ok(offset)
    }

    fn collect_dependants(
        &mut self,
        level: LevelValue,
    ) -> Result<FxHashMap<LevelValue, Vec<LevelValue>>> {
        let mut dependants = FxHashMap::<_, Vec<_>>::default();
        let mut pending = BTreeSet::from([level]);
        while let Some(level) = pending.pop_last() {
            self.consume_fuel(16)?;
            match self.levels.get_node(level) {
                LevelNode::Numeral(_) | LevelNode::Var(_) => {}
                LevelNode::Plus(base, _) => pending.extend([base]),
                node @ (LevelNode::Max(a, b) | LevelNode::IMax(a, b)) => {
                    pending.extend([a, b]);
                    dependants.entry(b).or_default().push(level);
                    if matches!(node, LevelNode::Max(..)) {
                        dependants.entry(a).or_default().push(level);
                    }
                }
            }
        }
        Ok(dependants)
    }
}
