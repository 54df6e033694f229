//! The complete test for `k ≤ l` under every assignment.
//!
//! A *case* is a set of variables taken to be positive. A *goal* `(x, n)` of a case says that
//! `x + n ≤ l` under every assignment that makes them so. Levels are monotone, so the least
//! such assignment (1 on the set, 0 elsewhere) is the hardest for `l`. A goal splits into goals
//! on the parts of `x`. A part that counts only when another variable is positive goes to the
//! case with that variable added, and a case takes time linear in the two DAGs.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::checker::Checker;
use crate::syntax::{Level, LevelId};

type Case = BTreeSet<LevelId>;

/// A number for each of some levels.
type Values = FxHashMap<LevelId, u128>;

/// Levels, each with the greatest number added to it. Parents sort after their children.
/// Regression test: `level-arithmetic-imax-own-succ-floor`.
#[derive(Default)]
struct Offsets(BTreeMap<LevelId, u128>);

impl Offsets {
    fn insert_max(&mut self, level: LevelId, offset: u128) {
        let maximum = self.0.entry(level).or_insert(offset);
        *maximum = offset.max(*maximum);
    }
}

/// The pending cases, smallest first, so that each has all its goals when it is taken.
#[derive(Default)]
struct Cases(BTreeMap<(usize, Case), Offsets>);

impl Cases {
    fn get_goals(&mut self, case: Case) -> &mut Offsets {
        self.0.entry((case.len(), case)).or_default()
    }
}

impl Checker<'_> {
    /// Levels are monotone, so it suffices to compare the parts in which `k` and `l` differ.
    /// Regression test: `the_benchmark_shapes_take_linear_fuel`.
    pub fn decide_level_leq(&mut self, k: LevelId, l: LevelId) -> Result<bool> {
        let (left, right) = self.strip_common_context(k, l)?;
        Ok((left != k && self.decide_by_cases(left, right)?) || self.decide_by_cases(k, l)?)
    }

    /// Removes the term constructors and the operands that both levels have, from the outside in.
    fn strip_common_context(
        &mut self,
        mut k: LevelId,
        mut l: LevelId,
    ) -> Result<(LevelId, LevelId)> {
        use Level::*;
        loop {
            self.spend_step()?;
            (k, l) = match (self.store.level(k), self.store.level(l)) {
                (Succ(a), Succ(b)) => (a, b),
                (Max(a, c), Max(b, d)) | (IMax(a, c), IMax(b, d)) if c == d => (a, b),
                (Max(c, a), Max(d, b)) | (IMax(c, a), IMax(d, b)) if c == d => (a, b),
                _ => return Ok((k, l)),
            };
        }
    }

    fn decide_by_cases(&mut self, k: LevelId, l: LevelId) -> Result<bool> {
        let mut parts = self.collect_sublevels(vec![k, l], &mut FxHashSet::default(), true)?;
        parts.sort_unstable();
        let get_guard = |&part| match self.store.level(part) {
            Level::IMax(_, guard) => Some(guard),
            _ => None,
        };
        let guards: BTreeSet<_> = parts.iter().filter_map(get_guard).collect();
        let mut cases = Cases::default();
        cases.get_goals(Case::new()).insert_max(k, 0);
        while let Some(((size, case), mut goals)) = cases.0.pop_first() {
            self.spend_steps(8 * parts.len())?;
            self.ensure_memory(cases.0.len() * (512 + 16 * size))?;
            let least = self.evaluate_least(&parts, &case);
            let bounds = self.collect_lower_bounds(l, &least);
            while let Some((x, n)) = goals.0.pop_last() {
                if bounds.get(&x).is_some_and(|&bound| n <= bound) {
                    continue;
                }
                // A positive variable that is not among the bounds can exceed `l`.
                if least[&x] + n > least[&l] || case.contains(&x) {
                    return Ok(false);
                }
                self.push_children(x, n, &least, &mut goals);
                let (part, guard) = match self.store.level(x) {
                    Level::Var(_) => (x, x),
                    Level::IMax(left, right) if least[&right] == 0 => (left, right),
                    _ => continue,
                };
                let variables = self.collect_guard_variables(guard)?;
                for variable in self.drop_evident_cases(variables, (part, n), l, &guards, &least)? {
                    self.spend_steps(8 * (size + 1))?;
                    cases
                        .get_goals(case.iter().copied().chain([variable]).collect())
                        .insert_max(part, n);
                }
            }
        }
        Ok(true)
    }

    /// The variables that make `guard` positive when any one of them is.
    fn collect_guard_variables(&mut self, guard: LevelId) -> Result<Case> {
        let parts = self.collect_sublevels(vec![guard], &mut FxHashSet::default(), false)?;
        Ok(parts
            .into_iter()
            .filter(|&part| matches!(self.store.level(part), Level::Var(_)))
            .collect())
    }

    /// `variables`, without some in whose case `x + n ≤ l` is evident. A set of them is tested at
    /// once if it outnumbers `guards`, the right operands of `imax`, since that then takes less
    /// time than its cases. A set that fails is split by a guard that has only a part of it.
    /// Regression test: `a_wide_guard_is_not_split_into_cases`.
    fn drop_evident_cases(
        &mut self,
        variables: Case,
        goal: (LevelId, u128),
        l: LevelId,
        guards: &BTreeSet<LevelId>,
        least: &Values,
    ) -> Result<Vec<LevelId>> {
        let (mut pending, mut remaining) = (vec![variables], Vec::new());
        while let Some(variables) = pending.pop() {
            if variables.len() <= guards.len().max(1) {
                remaining.extend(variables);
                continue;
            }
            self.spend_steps(8 * least.len())?;
            let (mut least, mut subset) = (least.clone(), None);
            for &guard in guards {
                let common = &variables & &self.collect_guard_variables(guard)?;
                if common.len() == variables.len() {
                    least.insert(guard, least[&guard].max(1));
                } else if !common.is_empty() {
                    subset = Some(common);
                }
            }
            match subset {
                _ if self.is_evident_when_positive(&variables, goal, l, &least) => {}
                Some(subset) => pending.extend([&variables - &subset, subset]),
                None => remaining.extend(variables),
            }
        }
        Ok(remaining)
    }

    /// A sufficient test that `x + n ≤ l` whenever one of `variables` is positive. A guard is
    /// positive in `least` only if it is in each such case.
    fn is_evident_when_positive(
        &self,
        variables: &Case,
        (x, n): (LevelId, u128),
        l: LevelId,
        least: &Values,
    ) -> bool {
        let (bounds, mut goals) = (self.collect_lower_bounds(l, least), Offsets::default());
        let get_minimum = |variable| bounds.get(variable).map_or(0, |offset| offset + 1);
        let minimum = variables.iter().map(get_minimum).min().unwrap_or(0).max(least[&l]);
        goals.insert_max(x, n);
        while let Some((x, n)) = goals.0.pop_last() {
            match self.store.level(x) {
                _ if bounds.get(&x).is_some_and(|&bound| n <= bound) => {}
                Level::Concrete(value) if u128::from(value) + n <= minimum => {}
                Level::Succ(_) | Level::Max(..) => self.push_children(x, n, least, &mut goals),
                _ => return false,
            }
        }
        true
    }

    /// The parts of `pending` that are not yet `seen`. Without `left_of_imax`, only those that make
    /// the whole positive when they are. `seen` holds only parts that the caller was given before,
    /// for the same purpose.
    /// Regression test: `level-arithmetic-imax-commuted`.
    pub fn collect_sublevels(
        &mut self,
        mut pending: Vec<LevelId>,
        seen: &mut FxHashSet<LevelId>,
        left_of_imax: bool,
    ) -> Result<Vec<LevelId>> {
        let mut parts = Vec::new();
        while let Some(level) = pending.pop() {
            self.spend_step()?;
            if seen.insert(level) {
                parts.push(level);
                match self.store.level(level) {
                    Level::Concrete(_) | Level::Var(_) => {}
                    Level::Succ(l) => pending.push(l),
                    Level::IMax(_, l) if !left_of_imax => pending.push(l),
                    Level::Max(k, l) | Level::IMax(k, l) => pending.extend([k, l]),
                }
            }
        }
        Ok(parts)
    }

    /// The value of each of the sorted `parts` under the least assignment of the case.
    fn evaluate_least(&self, parts: &[LevelId], case: &Case) -> Values {
        let mut values = Values::default();
        for &part in parts {
            let value = match self.store.level(part) {
                Level::Concrete(n) => n.into(),
                Level::Var(_) => case.contains(&part).into(),
                Level::Succ(l) => values[&l] + 1,
                Level::IMax(_, l) if values[&l] == 0 => 0,
                Level::Max(k, l) | Level::IMax(k, l) => values[&k].max(values[&l]),
            };
            values.insert(part, value);
        }
        values
    }

    /// `x ↦ n`, for each part `x` of `l` such that the case makes `x + n ≤ l` evident.
    fn collect_lower_bounds(&self, l: LevelId, least: &Values) -> Values {
        let mut pending = Offsets::default();
        pending.insert_max(l, 0);
        let mut bounds = Values::default();
        while let Some((x, n)) = pending.0.pop_last() {
            bounds.insert(x, n);
            self.push_children(x, n, least, &mut pending);
        }
        bounds
    }

    /// Adds the children that `x + n` is the maximum of, under the least assignment.
    fn push_children(&self, x: LevelId, n: u128, least: &Values, into: &mut Offsets) {
        match self.store.level(x) {
            Level::Concrete(_) | Level::Var(_) => {}
            Level::Succ(l) => into.insert_max(l, n + 1),
            Level::IMax(_, l) if least[&l] == 0 => into.insert_max(l, n),
            Level::Max(k, l) | Level::IMax(k, l) => {
                into.insert_max(k, n);
                into.insert_max(l, n);
            }
        }
    }
}
