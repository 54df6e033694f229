//! Generating levels, and comparing them by evaluation.

use super::Oracle;
use super::builder::Builder;
use crate::syntax::{Level, LevelId, NameId, Store, Theory};

/// The greatest level that a core certificate can write as a 32-bit numeral. `U TOP` has no type.
pub const MAX_LEVEL: u64 = u32::MAX as u64;

/// Once the set of zero variables is fixed, a level is `max(c, u + a, v + b)`. So it is determined
/// by its values where each of the two variables is 0, 1 or very large.
const SAMPLE_POINTS: [u64; 3] = [0, 1, 1 << 40];

pub type LevelValues = [u64; 9];

/// The value of level `id` at each assignment of `SAMPLE_POINTS` to `u` and `v`.
pub fn evaluate_level(store: &Store, id: LevelId) -> LevelValues {
    let combine = |a, b, operation: fn(u64, u64) -> u64| {
        let (a, b) = (evaluate_level(store, a), evaluate_level(store, b));
        std::array::from_fn(|index| operation(a[index], b[index]))
    };
    match store.level(id) {
        Level::Concrete(n) => [n; 9],
        Level::Var(name) => {
            // The builder interns `u` before any other name.
            std::array::from_fn(|index| {
                SAMPLE_POINTS[if name.index() == 0 { index % 3 } else { index / 3 }]
            })
        }
        Level::Succ(a) => evaluate_level(store, a).map(|n| n + 1),
        Level::Max(a, b) => combine(a, b, u64::max),
        Level::IMax(a, b) => combine(a, b, |a, b| if b == 0 { 0 } else { a.max(b) }),
    }
}

impl Builder {
    pub fn add_level(&mut self, level: Level) -> LevelId {
        self.store.add_level(level)
    }

    /// The level `n`, with `succ` outermost as in the core layer.
    pub fn make_numeral(&mut self, n: u64) -> LevelId {
        if let Some(level) = n.checked_sub(1).and_then(|n| self.get_small_level(n)) {
            return level;
        }
        let inner = self.add_level(Level::Concrete(n.saturating_sub(1)));
        if n == 0 { inner } else { self.add_level(Level::Succ(inner)) }
    }

    pub fn is_level_equal(&self, a: LevelId, b: LevelId) -> bool {
        a == b || evaluate_level(&self.store, a) == evaluate_level(&self.store, b)
    }

    pub fn is_level_leq(&self, a: LevelId, b: LevelId) -> bool {
        a == b
            || evaluate_level(&self.store, a)
                .into_iter()
                .zip(evaluate_level(&self.store, b))
                .all(|(a, b)| a <= b)
    }

    pub fn is_always_zero(&self, level: LevelId) -> bool {
        evaluate_level(&self.store, level)[8] == 0
    }

    pub fn is_never_zero(&self, level: LevelId) -> bool {
        matches!(self.store.level(level), Level::Succ(_))
            || evaluate_level(&self.store, level)[0] > 0
    }

    pub fn make_succ(&mut self, level: LevelId) -> LevelId {
        match self.store.level(level) {
            Level::Succ(inner) if let Level::Concrete(n) = self.store.level(inner) => {
                self.make_numeral(n + 2)
            }
            _ => self.add_level(Level::Succ(level)),
        }
    }

    /// The predecessor of `level`, if the current layer can express it.
    pub fn get_predecessor(&mut self, level: LevelId) -> Option<LevelId> {
        let Level::Succ(inner) = self.store.level(level) else { return None };
        match self.store.level(inner) {
            Level::Concrete(n) if n > 0 => Some(self.make_numeral(n)),
            Level::Succ(_) => Some(inner),
            _ => self.is_full.then_some(inner),
        }
    }

    /// `max a b`, with `succ` kept outermost as the core layer requires.
    pub fn make_max(&mut self, a: LevelId, b: LevelId) -> LevelId {
        match (self.store.level(a), self.store.level(b)) {
            _ if self.is_level_leq(b, a) => a,
            _ if self.is_level_leq(a, b) => b,
            (Level::Succ(a), Level::Succ(b)) => {
                let inner = self.make_max(a, b);
                self.add_level(Level::Succ(inner))
            }
            _ => self.add_level(Level::Max(a, b)),
        }
    }

    /// Whether Lean's kernel in this edition finds `imax a b` equal to its simplest form, at every
    /// instance. Before `lean-4.38` it finds even `imax u 1` and `max u 1` unequal.
    pub fn is_imax_decided(&self, a: LevelId, b: LevelId) -> bool {
        let is_constant = |level| {
            let values = evaluate_level(&self.store, level);
            values[0] == values[8]
        };
        self.theory >= Theory::Lean438
            || self.is_always_zero(a)
            || self.is_always_zero(b)
            || self.is_level_equal(a, b)
            || is_constant(a) && is_constant(b)
    }

    /// The oracle of a valid case whose levels are random.
    pub fn get_valid_oracle(&self) -> Oracle {
        if self.needs_imax_equation { Oracle::Either { is_valid: true } } else { Oracle::Accept }
    }

    pub fn make_imax(&mut self, a: LevelId, b: LevelId) -> LevelId {
        self.needs_imax_equation |= self.is_lean && !self.is_imax_decided(a, b);
        if self.is_never_zero(b) {
            self.make_max(a, b)
        } else if self.is_always_zero(b) || self.is_level_leq(a, b) {
            b
        } else {
            self.add_level(Level::IMax(a, b))
        }
    }

    /// `max 1 level`.
    pub fn make_positive(&mut self, level: LevelId) -> LevelId {
        let one = self.make_numeral(1);
        self.make_max(level, one)
    }

    /// The level of a random sort.
    pub fn generate_level(&mut self) -> LevelId {
        if self.is_full && self.rng.draw_one_in(4) {
            self.make_numeral(0)
        } else if self.is_polymorphic && self.rng.draw_one_in(2) {
            let depth = self.rng.choose(&[0, 0, 0, 1]);
            self.generate_level_expression(depth)
        } else {
            let n = self.rng.choose(&[1, 1, 1, 2, 2, 3]);
            self.make_numeral(n)
        }
    }

    /// An arbitrary level of this layer.
    pub fn generate_level_expression(&mut self, depth: u32) -> LevelId {
        let level = self.generate_level_tree(depth);
        if self.is_full && self.rng.draw_one_in(2) {
            level
        } else {
            self.add_level(Level::Succ(level))
        }
    }

    /// Two core levels `max(c, u + a, v + b, …)`, each with its operands in random order and with
    /// redundant ones. Unless `is_equal`, one operand of the second is changed minimally.
    pub fn generate_level_pair(&mut self, names: &[NameId], is_equal: bool) -> (LevelId, LevelId) {
        // The constant, then each variable's offset. `None` omits the operand.
        let draw_offset =
            |index| Some(self.rng.draw_below(if index == 2 { 5 } else { 4 })).filter(|&n| n < 3);
        let mut offsets: Vec<_> = (0..=names.len()).map(draw_offset).collect();
        if self.rng.draw_one_in(8) {
            // This constant dominates every variable for a kernel that tests only small
            // assignments.
            offsets[0] = Some(9);
        }
        let left = self.generate_max_expression(names, &offsets);
        if is_equal {
            return (left, self.generate_max_expression(names, &offsets));
        }
        let minimum = offsets.iter().copied().flatten().max().unwrap_or(0);
        let swap_index = 1 + self.rng.draw_index(names.len() - 1);
        if offsets[swap_index] != offsets[swap_index + 1] && self.rng.draw_one_in(4) {
            offsets.swap(swap_index, swap_index + 1);
            return (left, self.generate_max_expression(names, &offsets));
        }
        let index = self.rng.draw_index(offsets.len());
        offsets[index] = match offsets[index] {
            _ if index == 0 => Some(minimum + 1),
            Some(_) if self.rng.draw_one_in(3) => None,
            Some(offset) => Some(offset + 1),
            None => Some(0),
        };
        // The minimum values are equal, so only the variables distinguish the two levels.
        offsets[0] = offsets[0].max(Some(minimum));
        (left, self.generate_max_expression(names, &offsets))
    }

    fn generate_max_expression(&mut self, names: &[NameId], offsets: &[Option<u32>]) -> LevelId {
        let minimum = offsets.iter().copied().flatten().max().unwrap_or(0);
        let mut operands: Vec<_> =
            (0..offsets.len()).filter_map(|index| Some((index, offsets[index]?))).collect();
        if operands.is_empty() || self.rng.draw_one_in(2) {
            let (index, max_offset) = self
                .rng
                .choose_from_iter(operands.iter().copied().chain([(0, minimum)]))
                .unwrap_or((0, 0));
            operands.push((index, self.rng.draw_below(max_offset + 1)));
        }
        let common_offset =
            operands.iter().map(|operand| operand.1).min().unwrap_or(0).min(self.rng.draw_below(3));
        let mut result = None;
        while !operands.is_empty() {
            let (index, offset) = operands.swap_remove(self.rng.draw_index(operands.len()));
            let (leaf, successor_count) = match index {
                0 => (Level::Concrete((offset - common_offset).into()), 0),
                _ => (Level::Var(names[index - 1]), offset - common_offset),
            };
            let operand = self.add_successors(leaf, successor_count);
            result = Some(result.map_or(operand, |result| {
                let (a, b) = self.rng.shuffle_pair(result, operand);
                self.add_level(Level::Max(a, b))
            }));
        }
        let result = result.map_or(Level::Concrete(0), |result| self.store.level(result));
        self.add_successors(result, common_offset + 1)
    }

    pub fn add_successors(&mut self, level: Level, count: u32) -> LevelId {
        let level = self.add_level(level);
        (0..count).fold(level, |level, _| self.add_level(Level::Succ(level)))
    }

    fn generate_level_tree(&mut self, depth: u32) -> LevelId {
        let level =
            match if depth == 0 { 0 } else { self.rng.draw_below(4 + u32::from(self.is_full)) } {
                0 if self.is_polymorphic && !self.rng.draw_one_in(4) => {
                    Level::Var(self.rng.choose(&self.level_names))
                }
                0 => Level::Concrete(self.rng.draw_below(3).into()),
                1 => Level::Succ(self.generate_level_tree(depth - 1)),
                2 | 3 => Level::Max(
                    self.generate_level_tree(depth - 1),
                    self.generate_level_tree(depth - 1),
                ),
                _ => {
                    let [a, b] = [(); 2].map(|()| self.generate_level_tree(depth - 1));
                    self.needs_imax_equation |= !self.is_imax_decided(a, b);
                    Level::IMax(a, b)
                }
            };
        self.add_level(level)
    }

    /// Applies `edit` to level `id`, below the outermost `succ` that the core layer requires.
    fn edit_level(&mut self, id: LevelId, edit: fn(&mut Self, LevelId) -> LevelId) -> LevelId {
        match self.store.level(id) {
            Level::Succ(inner) if !self.is_full => {
                let inner = edit(self, inner);
                self.add_level(Level::Succ(inner))
            }
            _ => edit(self, id),
        }
    }

    /// A level that is equal to `id`, and usually syntactically different.
    pub fn rewrite_level(&mut self, id: LevelId) -> LevelId {
        self.edit_level(id, Self::rewrite_level_tree)
    }

    fn rewrite_level_tree(&mut self, id: LevelId) -> LevelId {
        use Level::*;
        if self.rng.draw_one_in(4) {
            let depth = self.rng.draw_below(2);
            let other = self.generate_level_tree(depth);
            let lesser = if self.is_level_leq(other, id) { other } else { id };
            let (a, b) = self.rng.shuffle_pair(id, lesser);
            return self.add_level(Max(a, b));
        }
        let level = match self.store.level(id) {
            Concrete(n) if n > 0 => Succ(self.add_level(Concrete(n - 1))),
            Concrete(_) | Var(_) => return id,
            Succ(a) => match self.store.level(a) {
                Concrete(n) => Concrete(n + 1),
                Max(a, b) if self.rng.draw_one_in(2) => {
                    Max(self.add_level(Succ(a)), self.add_level(Succ(b)))
                }
                _ => Succ(self.rewrite_level_tree(a)),
            },
            Max(a, b) => match self.store.level(a) {
                Max(a, c) if self.rng.draw_one_in(2) => Max(a, self.add_level(Max(c, b))),
                _ => Max(self.rewrite_level_tree(b), self.rewrite_level_tree(a)),
            },
            IMax(a, b) => match self.store.level(b) {
                _ if self.is_never_zero(b) => Max(a, b),
                Max(b, c) => Max(self.add_level(IMax(a, b)), self.add_level(IMax(a, c))),
                IMax(b, c) => IMax(self.add_level(Max(a, b)), c),
                _ => IMax(self.add_level(Max(a, b)), b),
            },
        };
        self.add_level(level)
    }

    /// A level that is syntactically close to `id`, and equal to it if and only if `is_equal`.
    pub fn generate_similar_level(&mut self, id: LevelId, is_equal: bool) -> LevelId {
        if is_equal { self.rewrite_level(id) } else { self.generate_unequal_level(id) }
    }

    /// A level that is syntactically close to `id`, but not equal to it.
    pub fn generate_unequal_level(&mut self, id: LevelId) -> LevelId {
        for _ in 0..4 {
            let other = self.edit_level(id, Self::perturb_level);
            if !self.is_level_equal(id, other) {
                return other;
            }
        }
        self.make_succ(id)
    }

    fn perturb_level(&mut self, id: LevelId) -> LevelId {
        use Level::*;
        let level = match (self.rng.draw_below(6), self.store.level(id)) {
            (0, _) => Succ(id),
            (1, _) => Max(id, self.generate_level_tree(0)),
            (_, Concrete(_) | Var(_)) => return self.generate_level_tree(0),
            (2, Succ(a)) => return a,
            (2, Max(a, b) | IMax(a, b)) => return self.rng.shuffle_pair(a, b).0,
            (3, Max(a, b)) if self.is_full => IMax(a, b),
            (3, IMax(a, b)) => Max(a, b),
            (_, Succ(a)) => Succ(self.perturb_level(a)),
            (4, Max(a, b)) => Max(self.perturb_level(a), b),
            (4, IMax(a, b)) => IMax(self.perturb_level(a), b),
            (_, Max(a, b)) => Max(a, self.perturb_level(b)),
            (_, IMax(a, b)) => IMax(a, self.perturb_level(b)),
        };
        self.add_level(level)
    }
}
