//! Whether conversion evaluates one side in full, or unfolds it step by step.
//!
//! Evaluation computes an operation natively, so it needs the value of each operand. Unfolding may
//! decide without them, as in `n * 2 ≡ Nat.mul n 2`, but takes time unary in a number otherwise.
//! Either can be exponentially slower than the other, and both give the same answer. So they
//! alternate under a growing fuel limit, and each attempt reuses what the earlier ones cached.

use super::checker::{NbeChecker, Result};
use super::def_eq::Progress;
use super::value::{HeadKind, Value};
use crate::kernel::Limit;

/// The fuel of the first evaluation, and the factor between that of one and the next.
const INITIAL_FUEL: u64 = 1 << 15;
const GROWTH_FACTOR: u64 = 8;
/// The least fuel for unfolding after evaluation has reached a limit that more fuel cannot lift.
const FALLBACK_FUEL: u64 = 1 << 20;
/// Enough to evaluate an operation on numerals as Lean elaborates them.
const MIN_PROBE_FUEL: u64 = 256;

#[derive(Clone, Copy)]
pub enum Strategy {
    /// No attempt is in progress.
    Alternate,
    Evaluate,
    /// Evaluates only what takes at most `probe_fuel`, which halves whenever it is exceeded.
    Unfold {
        probe_fuel: u64,
    },
}

/// One strategy's turn at a comparison.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub sides: [Value; 2],
    /// The fuel for evaluation in this round.
    round_fuel: u64,
    /// What stopped evaluation in this round, if this is the turn of unfolding.
    evaluation_limit: Option<Limit>,
    /// What this turn had spent when the task was suspended.
    spent_fuel: u64,
}

#[derive(Clone, Copy)]
pub enum Side {
    Left,
    Right,
}

impl NbeChecker<'_> {
    /// Advances the comparison of `a` with `b` by applying `evaluate` to one `side`. `None` means
    /// that the caller must unfold instead.
    #[inline]
    pub fn evaluate_side(
        &mut self,
        (a, b): (Value, Value),
        side: Side,
        evaluate: fn(&mut Self, Value) -> Result<Option<Value>>,
    ) -> Result<Option<Progress>> {
        let advance = |this: &mut Self| {
            Ok(match side {
                Side::Left => evaluate(this, a)?.map(|a| Progress::Pending(a, b)),
                Side::Right => evaluate(this, b)?.map(|b| Progress::Pending(a, b)),
            })
        };
        match self.strategy {
            Strategy::Alternate if !self.is_closed_computation(a, b) => {
                self.alternate_strategies(a, b, advance)
            }
            Strategy::Alternate | Strategy::Evaluate => advance(self),
            Strategy::Unfold { probe_fuel } => {
                let probe_fuel = probe_fuel.max(MIN_PROBE_FUEL);
                Ok(self.try_with_fuel(probe_fuel, advance)?.unwrap_or_else(|_| {
                    self.strategy = Strategy::Unfold { probe_fuel: probe_fuel / 2 };
                    None
                }))
            }
        }
    }

    /// Whether one side is a result, and neither has a variable, even one that a `let` defines.
    /// Lean evaluates these too, so no proof that it checks relies on unfolding them.
    fn is_closed_computation(&self, a: Value, b: Value) -> bool {
        let (left, right) = (&self.heap[a], &self.heap[b]);
        self.let_depth == 0
            && left.depth.max(right.depth) == 0
            && left.head_kind.min(right.head_kind) <= HeadKind::Constructor
    }

    fn alternate_strategies(
        &mut self,
        a: Value,
        b: Value,
        advance: impl Fn(&mut Self) -> Result<Option<Progress>>,
    ) -> Result<Option<Progress>> {
        let sides = [a, b];
        let first =
            Attempt { sides, round_fuel: INITIAL_FUEL, evaluation_limit: None, spent_fuel: 0 };
        let suspended = self.suspension.attempt.take_if(|attempt| attempt.sides == sides);
        let mut attempt = suspended.unwrap_or(first);
        loop {
            let round_fuel = attempt.round_fuel;
            let Some(limit) = attempt.evaluation_limit else {
                match self.try_strategy(attempt, Strategy::Evaluate, round_fuel, &advance)? {
                    Ok(progress) => return Ok(progress),
                    Err(limit) => {
                        attempt = Attempt { round_fuel, evaluation_limit: Some(limit), ..first };
                        continue;
                    }
                }
            };
            let fuel =
                if limit == Limit::Fuel { round_fuel / 4 } else { round_fuel.max(FALLBACK_FUEL) };
            let strategy = Strategy::Unfold { probe_fuel: fuel / 4 };
            if let Ok(equal) =
                self.try_strategy(attempt, strategy, fuel, |this| this.is_def_eq(a, b))?
            {
                return Ok(Some(Progress::Decided(equal)));
            } else if limit != Limit::Fuel {
                return self.give_up(limit);
            }
            attempt = Attempt { round_fuel: round_fuel.saturating_mul(GROWTH_FACTOR), ..first };
        }
    }

    fn try_strategy<T>(
        &mut self,
        mut attempt: Attempt,
        strategy: Strategy,
        fuel_limit: u64,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Result<T, Limit>> {
        let initial_fuel = self.get_remaining_fuel();
        self.strategy = strategy;
        let result = self.try_with_fuel(fuel_limit.saturating_sub(attempt.spent_fuel), body);
        self.strategy = Strategy::Alternate;
        if self.is_suspending() {
            attempt.spent_fuel += initial_fuel.saturating_sub(self.get_remaining_fuel());
            self.suspension.attempt = Some(attempt);
        }
        result
    }
}
