//! Levels in the naive kernel, compared in the form `max(c, u + a, v + b, …)`.

use std::collections::BTreeMap;

use crate::bugs::Bug::*;
use crate::term::Level;
use crate::typing::NaiveKernel;

const MAX_LEVEL: u64 = u32::MAX as u64;

#[derive(Default)]
struct NormalLevel {
    constant: u64,
    offsets: BTreeMap<String, u64>,
}

impl NormalLevel {
    fn evaluate(&self, value: impl Fn(&str) -> u64) -> u64 {
        self.offsets.iter().map(|(name, offset)| value(name) + offset).fold(self.constant, u64::max)
    }

    fn has_offset_subset(&self, other: &NormalLevel) -> bool {
        self.offsets.iter().all(|(name, offset)| other.offsets.get(name) == Some(offset))
    }

    fn is_leq(&self, other: &NormalLevel) -> bool {
        self.constant <= other.evaluate(|_| 0)
            && self.offsets.iter().all(|(name, offset)| other.offsets.get(name) >= Some(offset))
    }
}

impl NaiveKernel {
    fn normalize_level(&self, level: &Level) -> NormalLevel {
        match level {
            Level::Numeral(n) => NormalLevel { constant: *n, ..NormalLevel::default() },
            Level::Var(_) if self.has_bug(VariableIsZero) => NormalLevel::default(),
            Level::Var(name) => {
                let name = match self.bug {
                    Some(VariablesConflated) => String::new(),
                    Some(NamesByInitial) => name.chars().take(1).collect(),
                    Some(NamesIgnoreCase) => name.to_lowercase(),
                    _ => name.to_string(),
                };
                NormalLevel { constant: 0, offsets: [(name, 0)].into() }
            }
            Level::Succ(inner) => {
                let mut normal = self.normalize_level(inner);
                let step = u64::from(!self.has_bug(SuccIgnored));
                normal.constant = match normal.constant {
                    n if self.has_bug(SuccSkipsConstant) && !normal.offsets.is_empty() => n,
                    0 if self.has_bug(LevelsKeepLowConstant) && !normal.offsets.is_empty() => 0,
                    MAX_LEVEL if self.has_bug(LevelWraps) => 0,
                    MAX_LEVEL if self.has_bug(LevelSaturates) => MAX_LEVEL,
                    n => n + step,
                };
                if !self.has_bug(SuccSkipsVariables) {
                    normal.offsets.values_mut().for_each(|offset| *offset += step);
                }
                normal
            }
            Level::Max(a, _) if self.has_bug(MaxLeft) => self.normalize_level(a),
            Level::Max(_, b) if self.has_bug(MaxRight) => self.normalize_level(b),
            Level::Max(a, b) => self.compute_max(self.normalize_level(a), self.normalize_level(b)),
        }
    }

    fn compute_max(&self, mut a: NormalLevel, mut b: NormalLevel) -> NormalLevel {
        a.constant = match self.bug {
            Some(MaxLesserConstant) => a.constant.min(b.constant),
            Some(MaxAddsConstants) => a.constant + b.constant,
            _ => a.constant.max(b.constant),
        };
        a.offsets.retain(|_, _| !self.has_bug(MaxDropsLeftVariables));
        b.offsets.retain(|_, _| !self.has_bug(MaxDropsRightVariables));
        for (name, new) in b.offsets {
            let old = a.offsets.entry(name).or_insert(new);
            *old = match self.bug {
                Some(MaxFirstOffset) => *old,
                Some(MaxLastOffset) => new,
                Some(MaxLesserOffset) => new.min(*old),
                _ => new.max(*old),
            };
        }
        a
    }

    pub fn is_level_equal(&self, left: &Level, right: &Level) -> bool {
        let (a, b) = (self.normalize_level(left), self.normalize_level(right));
        let get_constant = |normal: &NormalLevel| match (self.bug, normal.offsets.values().max()) {
            (Some(LevelsKeepLowConstant), _) | (_, None) => normal.constant,
            (Some(LevelsDropConstantWhenOpen), _) => 0,
            (Some(LevelsDropConstantOffByOne), Some(max_offset))
                if normal.constant <= max_offset + 1 =>
            {
                0
            }
            (_, Some(&max_offset)) if normal.constant <= max_offset => 0,
            _ => normal.constant,
        };
        let same_minimum = a.evaluate(|_| 0) == b.evaluate(|_| 0);
        let is_equal_at = |value: &dyn Fn(&str) -> u64| a.evaluate(value) == b.evaluate(value);
        match self.bug {
            Some(LevelsSyntactic) if !a.offsets.is_empty() => left == right,
            Some(LevelsIgnoreConstant) if !a.offsets.is_empty() => a.offsets == b.offsets,
            Some(LevelsIgnoreVariables) => same_minimum,
            Some(LevelsIgnoreOffsets) => same_minimum && a.offsets.keys().eq(b.offsets.keys()),
            Some(LevelsIgnoreNames) => same_minimum && a.offsets.values().eq(b.offsets.values()),
            Some(LevelsLeftSubset) => same_minimum && a.has_offset_subset(&b),
            Some(LevelsRightSubset) => same_minimum && b.has_offset_subset(&a),
            Some(LevelsFirstVariable) => {
                same_minimum && a.offsets.iter().next() == b.offsets.iter().next()
            }
            Some(LevelsFirstTwoVariables) => {
                let same_prefix = a.offsets.iter().zip(&b.offsets).take(2).all(|(x, y)| x == y);
                get_constant(&a) == get_constant(&b)
                    && a.offsets.len() == b.offsets.len()
                    && same_prefix
            }
            Some(LevelsSampledSmall) => {
                (0..9).all(|n| is_equal_at(&|name| [n % 3, n / 3][usize::from(name != "u")]))
            }
            Some(LevelsSampledTogether) => (0..20).all(|n| is_equal_at(&|_| n)),
            Some(LevelsCumulative) => a.is_leq(&b),
            Some(LevelsCumulativeDown) => b.is_leq(&a),
            Some(LevelsAllEqual) => true,
            _ => get_constant(&a) == get_constant(&b) && a.offsets == b.offsets,
        }
    }

    /// The value of `level` where each variable is 0.
    pub fn compute_minimum(&self, level: &Level) -> u64 {
        self.normalize_level(level).evaluate(|_| 0)
    }

    pub fn is_overflow(&self, level: &Level) -> bool {
        let NormalLevel { constant, offsets } = self.normalize_level(level);
        offsets.is_empty()
            && match self.bug {
                Some(OverflowUnchecked) => false,
                Some(OverflowLate) => constant > MAX_LEVEL,
                Some(OverflowEarly) => constant >= MAX_LEVEL - 1,
                Some(OverflowOnlyAtMax) => constant == MAX_LEVEL,
                Some(OverflowOnlyNumerals) => matches!(level, Level::Numeral(MAX_LEVEL..)),
                _ => constant >= MAX_LEVEL,
            }
    }
}
