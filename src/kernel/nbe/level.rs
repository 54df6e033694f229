//! Levels as values, and the substitutions that closures carry.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::checker::{NbeChecker, Result};
use super::error::CheckError;
use super::table::Interner;
use crate::kernel::{Limit, Rule};
use crate::syntax::{Level, LevelId, LevelsId, NameId};

/// A level. Its parts have smaller handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LevelValue(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LevelNode {
    Numeral(u128),
    Var(NameId),
    Plus(LevelValue, u128),
    Max(LevelValue, LevelValue),
    IMax(LevelValue, LevelValue),
}

/// Whether a level is zero: under every assignment, under some but not all, or under none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum IsZero {
    Always,
    Sometimes,
    Never,
}

/// A list of level parameters with a list of levels for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LevelSubst(pub u32);

impl LevelSubst {
    /// Leaves every variable as it is.
    pub const FREE: LevelSubst = LevelSubst(0);
    /// Differs from that of every closure.
    pub const INVALID: LevelSubst = LevelSubst(u32::MAX);
}

pub struct Levels {
    /// Equal handles mean equal nodes. Regression tests: `prop-max` and
    /// `level-arithmetic-wraps-64`.
    nodes: Interner<LevelNode>,
    /// For each node, when it is zero, and a level that is zero just then and is no `imax`.
    /// Regression tests: `large-elimination-imax-open`, `caches-nbe-level-guard` and
    /// `caches-nbe-level-guard-left`.
    zero: Vec<(IsZero, LevelValue)>,
    /// Equal handles mean the same levels in the same order. Regression tests:
    /// `caches-nbe-level-list`.
    lists: Interner<Rc<[LevelValue]>>,
    /// Pairs of lists. The handle of a substitution is one more than its number here.
    /// Regression tests: `closures-parameter-order` and `caches-nbe-closed-levels`.
    substs: Interner<(u32, u32)>,
    list_entry_count: usize,
    /// The value of a written level under a substitution. Regression tests:
    /// `caches-nbe-closed-levels`.
    values: FxHashMap<(LevelId, LevelSubst), LevelValue>,
    /// The number that a written level stands for, if it mentions no variable.
    /// Regression tests: `caches-nbe-level-numeral`.
    numerals: FxHashMap<LevelId, Option<u128>>,
    /// Whether the first is at most the second under every assignment.
    /// Regression tests: `caches-nbe-level-order` and `caches-nbe-level-order-pair`.
    pub order: FxHashMap<(LevelValue, LevelValue), bool>,
    /// Whether to leave the task's own levels as written. It is set before any is evaluated.
    pub verbatim: bool,
}

impl Levels {
    pub fn new() -> Levels {
        Levels {
            nodes: Interner::with_capacity(14),
            zero: Vec::new(),
            lists: Interner::default(),
            substs: Interner::default(),
            list_entry_count: 0,
            values: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            numerals: FxHashMap::default(),
            order: FxHashMap::default(),
            verbatim: false,
        }
    }

    pub fn count_bytes(&self) -> usize {
        (self.nodes.len() + self.lists.len() + self.numerals.len()) * 128
            + (self.values.len() + self.order.len() + self.substs.len()) * 24
            + self.list_entry_count * 4
    }

    pub fn get_node(&self, level: LevelValue) -> LevelNode {
        *self.nodes.get(level.0)
    }

    pub fn is_zero(&self, level: LevelValue) -> IsZero {
        self.zero[level.0 as usize].0
    }

    pub fn get_guard(&self, level: LevelValue) -> LevelValue {
        self.zero[level.0 as usize].1
    }

    pub fn intern_level(&mut self, node: LevelNode) -> LevelValue {
        let level = LevelValue(self.nodes.intern_item(node));
        if level.0 as usize == self.zero.len() {
            let zero = match node {
                LevelNode::Numeral(0) => IsZero::Always,
                LevelNode::Numeral(_) | LevelNode::Plus(..) => IsZero::Never,
                LevelNode::Var(_) => IsZero::Sometimes,
                LevelNode::Max(a, b) => self.is_zero(a).max(self.is_zero(b)),
                LevelNode::IMax(_, b) => self.is_zero(b),
            };
            let guard = if let LevelNode::IMax(_, b) = node { self.get_guard(b) } else { level };
            self.zero.push((zero, guard));
        }
        level
    }

    pub fn mk_numeral(&mut self, number: u128) -> LevelValue {
        self.intern_level(LevelNode::Numeral(number))
    }

    /// The level as a base, unless it is a numeral, and an offset.
    fn split_offset(&self, level: LevelValue) -> (Option<LevelValue>, u128) {
        match self.get_node(level) {
            LevelNode::Numeral(number) => (None, number),
            LevelNode::Plus(base, offset) => (Some(base), offset),
            _ => (Some(level), 0),
        }
    }

    /// Whether a constant-time test shows that `small` is at most `large`.
    fn is_trivially_le(&self, small: LevelValue, large: LevelValue) -> bool {
        let ((a, m), (b, n)) = (self.split_offset(small), self.split_offset(large));
        ((a.is_none() || a == b) && m <= n)
            || (a.is_none() && m == 1 && self.is_zero(large) == IsZero::Never)
            || matches!(self.get_node(large), LevelNode::Max(x, y) if x == small || y == small)
    }

    pub fn mk_max(&mut self, a: LevelValue, b: LevelValue) -> LevelValue {
        if self.is_trivially_le(a, b) {
            b
        } else if self.is_trivially_le(b, a) {
            a
        } else {
            self.intern_level(LevelNode::Max(a, b))
        }
    }

    pub fn mk_imax(&mut self, a: LevelValue, b: LevelValue) -> LevelValue {
        match self.is_zero(b) {
            IsZero::Always => b,
            IsZero::Never => self.mk_max(a, b),
            IsZero::Sometimes
                if a == b || matches!(self.get_node(a), LevelNode::Numeral(0 | 1)) =>
            {
                b
            }
            IsZero::Sometimes => self.intern_level(LevelNode::IMax(a, b)),
        }
    }

    pub fn intern_list(&mut self, levels: &[LevelValue]) -> u32 {
        self.lists.find_handle(levels).unwrap_or_else(|| {
            self.list_entry_count += levels.len();
            self.lists.intern_item(levels.into())
        })
    }

    pub fn get_list(&self, list: u32) -> &Rc<[LevelValue]> {
        self.lists.get(list)
    }

    /// The list of the variables with these names.
    pub fn intern_parameters(&mut self, names: &[NameId]) -> u32 {
        let variables: SmallVec<LevelValue, 8> =
            names.iter().map(|&name| self.intern_level(LevelNode::Var(name))).collect();
        self.intern_list(&variables)
    }

    pub fn mk_subst(&mut self, names: &[NameId], list: u32) -> LevelSubst {
        let parameters = self.intern_parameters(names);
        LevelSubst(self.substs.intern_item((parameters, list)) + 1)
    }

    /// Maps these parameters to themselves, and no other to anything.
    pub fn mk_identity_subst(&mut self, names: &[NameId]) -> LevelSubst {
        let parameters = self.intern_parameters(names);
        self.mk_subst(names, parameters)
    }

    /// Whether an equal level is likely to have another handle.
    pub fn is_non_canonical(&self, level: LevelValue) -> bool {
        self.split_offset(level)
            .0
            .is_some_and(|base| !matches!(self.get_node(base), LevelNode::Var(_)))
    }
}

impl NbeChecker<'_> {
    pub fn add_offsets(&mut self, a: u128, b: u128) -> Result<u128> {
        a.checked_add(b).map_or_else(|| self.give_up(Limit::Literal), Ok)
    }

    pub fn mk_level_succ(&mut self, level: LevelValue) -> Result<LevelValue> {
        let (base, offset) = self.levels.split_offset(level);
        let offset = self.add_offsets(offset, 1)?;
        Ok(self.levels.intern_level(
            base.map_or(LevelNode::Numeral(offset), |base| LevelNode::Plus(base, offset)),
        ))
    }

    pub fn eval_level(&mut self, level: LevelId, subst: LevelSubst) -> Result<LevelValue> {
        if let Some(&cached) = self.levels.values.get(&(level, subst)) {
            return Ok(cached);
        }
        let verbatim = self.levels.verbatim && subst == self.task_levels;
        let part = |this: &mut Self, part| this.call_nested(|this| this.eval_level(part, subst));
        let value = match self.store.level(level) {
            Level::Concrete(number) => self.levels.mk_numeral(number.into()),
            Level::Var(name) => self.eval_level_variable(name, subst)?,
            Level::Succ(below) => {
                let below = part(self, below)?;
                self.mk_level_succ(below)?
            }
            Level::Max(a, b) => {
                let (a, b) = (part(self, a)?, part(self, b)?);
                if verbatim {
                    self.levels.intern_level(LevelNode::Max(a, b))
                } else {
                    self.levels.mk_max(a, b)
                }
            }
            Level::IMax(a, b) => {
                let (a, b) = (part(self, a)?, part(self, b)?);
                if verbatim {
                    self.levels.intern_level(LevelNode::IMax(a, b))
                } else {
                    self.levels.mk_imax(a, b)
                }
            }
        };
        self.levels.values.insert((level, subst), value);
        Ok(value)
    }

    fn eval_level_variable(&mut self, name: NameId, subst: LevelSubst) -> Result<LevelValue> {
        let variable = self.levels.intern_level(LevelNode::Var(name));
        if subst == LevelSubst::FREE {
            return Ok(variable);
        }
        let (parameters, list) = *self.levels.substs.get(subst.0 - 1);
        self.consume_fuel(self.levels.get_list(list).len() / 16)?;
        let index = self.levels.get_list(parameters).iter().position(|&cached| cached == variable);
        match index.and_then(|index| self.levels.get_list(list).get(index)) {
            Some(&level) => Ok(level),
            None => {
                let error = CheckError::UndeclaredLevel { variable: self.store.label(name) };
                self.reject_task(Rule::Declaration, error, None)
            }
        }
    }

    pub fn eval_levels(&mut self, levels: LevelsId, subst: LevelSubst) -> Result<u32> {
        let mut values = SmallVec::<LevelValue, 8>::new();
        for &level in self.store.levels(levels) {
            self.consume_step()?;
            values.push(self.eval_level(level, subst)?);
        }
        Ok(self.levels.intern_list(&values))
    }

    /// The number that a level stands for, if as written it mentions no variable.
    pub fn eval_level_numeral(&mut self, level: LevelId) -> Result<Option<u128>> {
        let part = |this: &mut Self, part| this.call_nested(|this| this.eval_level_numeral(part));
        let (a, b, impredicative) = match self.store.level(level) {
            Level::Concrete(number) => return Ok(Some(number.into())),
            Level::Var(_) => return Ok(None),
            _ if self.levels.numerals.contains_key(&level) => {
                return Ok(self.levels.numerals[&level]);
            }
            // A store has fewer than 2³² successors, so this stays below 2⁶⁵.
            Level::Succ(below) => (Some(0), part(self, below)?.map(|number| number + 1), false),
            Level::Max(a, b) => (part(self, a)?, part(self, b)?, false),
            Level::IMax(a, b) => (part(self, a)?, part(self, b)?, true),
        };
        let number = a.zip(b).map(|(a, b)| if impredicative && b == 0 { 0 } else { a.max(b) });
        self.levels.numerals.insert(level, number);
        Ok(number)
    }
}
