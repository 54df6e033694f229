//! Suspending a task for a collection, and resuming it.
//!
//! No call is active during a collection, so no handle on the native stack can dangle. The task
//! is aborted, each loop records its state as the calls return, and the task then runs again from
//! its start. A loop that finds its state continues from there.
//!
//! Invariant: a state is one that its loop reaches from the [`Job`] alone. So using it or losing it
//! changes only the time. Regression tests: the unit tests in `tests::collection`.

use rustc_hash::FxHashMap;

use super::checker::{Aborted, NbeChecker, Result};
use super::machine::Delta;
use super::strategy::Attempt;
use super::value::{Args, SUSPENDED, Value};
use crate::kernel::Stop;

/// A loop, with the values at which it started.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Job {
    /// A step at the head of this value, or its unfolding if it is normal. The state is a stack of
    /// arguments, and then their function.
    Application(Value, Delta),
    /// The state of these two is the current value.
    WhnfCore(Value),
    Whnf(Value),
    /// The state is the current pair. The flag tells a loop inside an [`Attempt`] from the one
    /// around it, so that each takes its own state.
    LazyDelta(Value, Value, bool),
}

impl Job {
    /// The values at which the loop started. The first has the flag [`SUSPENDED`].
    #[inline(always)]
    pub fn get_values(self) -> [Value; 2] {
        match self {
            Job::Application(value, _) | Job::WhnfCore(value) | Job::Whnf(value) => [value; 2],
            Job::LazyDelta(a, b, _) => [a, b],
        }
    }

    pub fn map_values(self, map: impl Fn(Value) -> Value) -> Job {
        match self {
            Job::Application(value, delta) => Job::Application(map(value), delta),
            Job::WhnfCore(value) => Job::WhnfCore(map(value)),
            Job::Whnf(value) => Job::Whnf(map(value)),
            Job::LazyDelta(a, b, is_attempt) => Job::LazyDelta(map(a), map(b), is_attempt),
        }
    }
}

/// What the calls of a suspended task have left.
#[derive(Default)]
pub struct Suspension {
    pub states: FxHashMap<Job, Args>,
    /// The operands of the calls that have no state.
    pub roots: Vec<Value>,
    /// The loop that suspended the task, and the depth of its call, until it has continued there.
    pub innermost: Option<(Job, u32)>,
    pub attempt: Option<Attempt>,
}

/// When to collect.
pub struct Schedule {
    /// The bytes in use above which a collection is due.
    pub threshold_bytes: usize,
    pub is_due: bool,
    is_suspending: bool,
    pub collection_count: u64,
}

impl Schedule {
    pub const NEVER: Schedule = Schedule {
        threshold_bytes: usize::MAX,
        is_due: false,
        is_suspending: false,
        collection_count: 0,
    };
}

impl NbeChecker<'_> {
    /// Runs one task on full fuel, with collections. It must hold no value across its runs.
    pub fn run_collected_task(
        &mut self,
        task: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<(), Stop> {
        self.schedule_collection(self.count_bytes(), 0);
        let result = self.run_task(|this| {
            loop {
                let result = task(this);
                if !std::mem::take(&mut this.schedule.is_suspending) {
                    return result;
                }
                let used_bytes = this.count_bytes();
                this.collect_garbage()?;
                // If the task allocates this much again before it resumes, it keeps more next time.
                this.set_threshold(used_bytes.saturating_mul(2));
                this.schedule.is_due = false;
                this.schedule.collection_count += 1;
            }
        });
        if self.suspension.innermost.is_some() {
            self.suspension = Suspension::default();
        }
        result
    }

    /// `restart_bytes` measures the work of a collection and of resuming after it. At least a
    /// quarter as much new work precedes the next one, so the total time stays linear.
    fn schedule_collection(&mut self, used_bytes: usize, restart_bytes: usize) {
        let capacity_bytes = self.get_copy_capacity();
        let interval_bytes = self.tuning.collection_interval_bytes.max(restart_bytes);
        let threshold_bytes = used_bytes.saturating_add(interval_bytes).min(capacity_bytes);
        self.set_threshold(threshold_bytes.max(used_bytes + used_bytes / 4));
        self.schedule.is_due = self.tuning.collection_interval_bytes == 0;
    }

    /// The most bytes that a collection can copy within the memory limit.
    fn get_copy_capacity(&self) -> usize {
        (self.limits.memory / 2).try_into().unwrap_or(usize::MAX)
    }

    fn set_threshold(&mut self, bytes: usize) {
        self.schedule.threshold_bytes =
            if bytes <= self.get_copy_capacity() { bytes } else { usize::MAX };
    }

    /// Aborts the task for a collection. `job` is the caller's, which must then save its state.
    #[cold]
    pub fn suspend_task<T>(&mut self, job: Job) -> Result<T> {
        self.schedule.is_suspending = true;
        self.suspension.innermost = Some((job, self.get_depth()));
        Err(Aborted)
    }

    pub fn is_suspending(&self) -> bool {
        self.schedule.is_suspending
    }

    /// Records the `state` of `job`, if the task was aborted for a collection.
    #[cold]
    pub fn save_state(&mut self, job: Job, state: &[Value]) {
        if !self.is_suspending() {
            return;
        }
        let values = job.get_values();
        if matches!(job, Job::Application(..)) || !values.starts_with(state) {
            self.heap[values[0]].flags |= SUSPENDED;
            self.suspension.states.insert(job, state.into());
        } else {
            self.suspension.roots.extend(state);
        }
    }

    /// The state that `job` had when the task was suspended.
    #[inline(always)]
    pub fn take_state(&mut self, job: Job) -> Option<Args> {
        self.heap[job.get_values()[0]].has_flag(SUSPENDED).then(|| self.remove_state(job))?
    }

    #[cold]
    fn remove_state(&mut self, job: Job) -> Option<Args> {
        let state = self.suspension.states.remove(&job)?;
        if self.suspension.innermost == Some((job, self.get_depth())) {
            self.suspension = Suspension::default();
            let used_bytes = self.count_bytes();
            self.schedule_collection(used_bytes, used_bytes);
        }
        Some(state)
    }
}
