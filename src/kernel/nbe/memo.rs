//! The cached results that do not fit in a value's node.

use rustc_hash::FxHashMap;

use super::code::CodeId;
use super::level::LevelSubst;
use super::native::Operation;
use super::table::PairMap;
use super::value::Value;

/// Every table here is a function of its key alone, for as long as the scope only grows:
/// a variable carries its type, a closure its levels, and no result depends on a context.
#[derive(Default)]
pub struct Memo {
    /// The value of a sort or a constant under a level substitution.
    /// Regression tests: `caches-nbe-closed-levels`.
    pub leaves: FxHashMap<(CodeId, LevelSubst), Value>,
    /// The outcome of converting the first value with the second, in that order. Nothing is
    /// inferred from two entries, since conversion is not transitive.
    /// Regression tests: `caches-nbe-conversion-left`, `caches-nbe-conversion-right` and
    /// `caches-pair-transitive`.
    pub conversions: PairMap<bool>,
    /// Whether the two values are the same term, up to ascriptions and equal levels.
    /// Regression tests: `caches-nbe-likeness-left` and `caches-nbe-likeness-right`.
    pub structural_equalities: PairMap<bool>,
    /// The first value has been checked against the second, by pushing the type inward.
    /// Regression tests: `caches-nbe-checked-term` and `caches-nbe-checked-type`.
    pub checks: PairMap<()>,
    /// The weak head normal form of a value that took many steps, or arithmetic, to reach it.
    /// Regression tests: `caches-nbe-long-unfolding-again`.
    pub normal_forms: FxHashMap<Value, Value>,
    /// The rule with this index of this recursor, whose value includes its levels.
    /// Regression tests: `caches-nbe-rule-index` and `caches-nbe-rule-levels`.
    pub rules: FxHashMap<(Value, u32), Value>,
    /// Whether the major premise of this recursor, whose value includes its levels, is a proof that
    /// K-Major-Eta does not reduce.
    pub unreduced_majors: FxHashMap<Value, bool>,
    /// The arguments of this application of a constructor with many fields.
    /// Regression tests: `caches-nbe-wide-fields` and `caches-nbe-wide-fields-reused`.
    pub spines: FxHashMap<Value, Box<[Value]>>,
    /// How many arguments those are in all.
    pub spine_words: usize,
    /// The result of an operation on two literals, where that is expensive to compute.
    pub big_results: FxHashMap<(Operation, Value, Value), Value>,
}

impl Memo {
    pub fn count_bytes(&self) -> usize {
        let entry_count = self.conversions.len()
            + self.structural_equalities.len()
            + self.checks.len()
            + self.normal_forms.len()
            + self.rules.len()
            + self.leaves.len()
            + self.unreduced_majors.len()
            + self.big_results.len()
            + 2 * self.spines.len();
        entry_count * 24 + self.spine_words * 4
    }
}
