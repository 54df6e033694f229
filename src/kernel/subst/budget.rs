//! Limits on fuel, depth, memory and stack. Every loop calls `spend_step`, and every recursion
//! `run_nested`.

use super::Result;
use super::checker::Checker;
use crate::kernel::{Limit, Stop};

/// Fuel and memory are checked once in this many steps.
const LIMIT_CHECK_PERIOD: u64 = 1024;

/// An upper bound on the stack that one level of recursion needs.
const STACK_PER_CALL: usize = 16 << 10;
const STACK_MARGIN: usize = 16 * STACK_PER_CALL;
const STACK_SEGMENT: usize = 16 << 20;

/// A speculative computation takes at most this many steps, and at most 1/16 of the fuel.
const MAX_SPECULATIVE_STEPS: u64 = 1 << 20;

/// In one task, at most this many comparisons of arguments start again after a speculative attempt.
/// So at most half of the fuel is spent on attempts that decide nothing.
const MAX_RETRIES: u32 = 4;

/// Size estimates, which include the spare capacity of a growing table.
const TERM_BYTES: usize = 48;
const ENTRY_BYTES: usize = 32;
const LOCAL_BYTES: usize = 160;
const CALL_BYTES: usize = 640;

#[derive(Default)]
pub struct Budget {
    spent_steps: u64,
    next_check: u64,
    depth: u32,
    /// Below this depth, a call is within the depth limit and fits on the stack.
    safe_depth: u32,
    /// Bytes in the scratch store outside its terms: numbers, levels and replays.
    stored_bytes: u64,
    /// Entries outside the cache: in the memo tables of traversals, and pending comparisons.
    pub entry_count: usize,
    pub remaining_retries: u32,
}

impl Budget {
    pub fn reset_fuel(&mut self) {
        (self.spent_steps, self.next_check, self.remaining_retries) = (0, 0, MAX_RETRIES);
    }

    /// Adds `steps` to the fuel spent. The next `spend_step` gives up if the limit is exceeded.
    #[inline]
    pub fn add_steps(&mut self, steps: usize) {
        self.spent_steps = self.spent_steps.saturating_add(steps as u64);
    }

    pub fn charge_bytes(&mut self, bytes: usize) {
        self.add_steps(bytes / 64);
        self.stored_bytes = self.stored_bytes.saturating_add(bytes as u64);
    }
}

impl Checker<'_> {
    #[inline(always)]
    pub fn spend_step(&mut self) -> Result<()> {
        self.spend_steps(1)
    }

    #[inline]
    pub fn spend_steps(&mut self, steps: usize) -> Result<()> {
        self.budget.add_steps(steps);
        if self.budget.spent_steps < self.budget.next_check { Ok(()) } else { self.check_limits() }
    }

    #[cold]
    fn check_limits(&mut self) -> Result<()> {
        let limits = self.problem.limits;
        if self.budget.spent_steps > limits.fuel {
            return Err(Stop::GaveUp(Limit::Fuel));
        }
        self.ensure_memory(0)?;
        self.budget.next_check =
            self.budget.spent_steps.saturating_add(LIMIT_CHECK_PERIOD).min(limits.fuel);
        Ok(())
    }

    /// Runs the optional computation `body` on a fraction of the fuel. `None` if it reaches a
    /// limit.
    pub fn run_speculatively<T>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let fuel = self.problem.limits.fuel;
        let bound = self.budget.spent_steps.saturating_add(MAX_SPECULATIVE_STEPS.min(fuel / 16));
        self.problem.limits.fuel = bound.min(fuel);
        self.budget.next_check = self.budget.next_check.min(bound);
        let result = body(self);
        self.problem.limits.fuel = fuel;
        if let Err(Stop::GaveUp(_)) = result {
            // An operation is charged in advance, so the steps above `bound` were not taken.
            self.budget.spent_steps = self.budget.spent_steps.min(bound);
            return self.check_limits().map(|()| None);
        }
        result
    }

    /// Gives up unless `bytes` more fit within the memory limit.
    pub fn ensure_memory(&self, bytes: usize) -> Result<()> {
        let fits =
            self.estimate_memory().saturating_add(bytes as u64) <= self.problem.limits.memory;
        if fits { Ok(()) } else { Err(Stop::GaveUp(Limit::Memory)) }
    }

    pub fn estimate_memory(&self) -> u64 {
        let terms = self.store.term_count() - self.problem.store.term_count();
        let bytes = terms * TERM_BYTES
            + (self.cache.count_entries() + self.budget.entry_count) * ENTRY_BYTES
            + self.memo.count_bytes()
            + self.cache.level_scopes.count_bytes()
            + self.context.count_locals() * LOCAL_BYTES
            + self.budget.depth as usize * CALL_BYTES;
        self.budget.stored_bytes.saturating_add(bytes as u64)
    }

    /// Runs `body` one recursion level deeper, at the cost of one step.
    #[inline(always)]
    pub fn run_nested<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend_step()?;
        let depth = self.budget.depth;
        if depth >= self.budget.safe_depth {
            return self.run_nested_with_checks(body);
        }
        self.budget.depth = depth + 1;
        let result = body(self);
        self.budget.depth = depth;
        result
    }

    /// `run_nested`, once the depth limit is checked and the stack has grown if it must.
    #[cold]
    #[inline(never)]
    fn run_nested_with_checks<T>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Budget { depth, safe_depth, .. } = self.budget;
        let limit = self.problem.limits.depth;
        if depth >= limit {
            return Err(Stop::GaveUp(Limit::Depth));
        }
        let result = self.with_stack(|this| {
            let spare_calls = stacker::remaining_stack().unwrap_or(0) / STACK_PER_CALL;
            this.budget.safe_depth = (depth as usize + spare_calls).min(limit as usize) as u32;
            this.budget.depth = depth + 1;
            body(this)
        });
        (self.budget.depth, self.budget.safe_depth) = (depth, safe_depth);
        result
    }

    #[inline(never)]
    pub fn with_stack<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        stacker::maybe_grow(STACK_MARGIN, STACK_SEGMENT, || body(self))
    }
}
