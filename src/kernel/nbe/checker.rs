//! The state of one thread's checker, its limits, and how it stops.

use std::rc::Rc;

use super::Tuning;
use super::code::Codes;
use super::error::CheckError;
use super::form::Form;
use super::frame::Frame;
use super::heap::Heap;
use super::level::{LevelSubst, Levels};
use super::literal::Literals;
use super::memo::Memo;
use super::native::{Natives, Operation};
use super::program::{CHUNK_LENGTH, PROGRAM_BYTES, Program};
use super::strategy::Strategy;
use super::suspension::{Schedule, Suspension};
use super::table::Interner;
use super::value::{Args, Value};
use crate::kernel::{Dependant, Limit, Limits, Problem, Stop};
use crate::syntax::{Constant, Environment, Store, Theory};

/// The task was aborted, for the reason in [`NbeChecker::stop`], or else for a collection.
#[derive(Debug)]
pub struct Aborted;

pub type Result<T, E = Aborted> = std::result::Result<T, E>;

/// Steps between two checks of the fuel and memory limits.
const FUEL_BATCH_SIZE: u64 = 4096;
/// Nested calls between two checks of the stack, and the bytes that so many may need.
const STACK_CHECK_INTERVAL: u32 = 64;
const RED_ZONE: usize = 512 << 10;
const STACK_SEGMENT_BYTES: usize = 32 << 20;
/// An estimate of the stack that one nested call takes.
const CALL_BYTES: usize = 256;
/// A call's buffer with at most this many entries is covered by its step and its [`CALL_BYTES`].
const SMALL_BUFFER_LENGTH: usize = 32;

/// Which constants a task sees, as bounds on their positions.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// Those below belong to earlier declarations, and have their full meaning.
    pub declared_end: usize,
    /// Those below may be mentioned. Above `declared_end` they are the block being checked.
    pub visible_end: usize,
    /// Those below, if they are inductive types, are known with their constructors.
    pub inductive_end: usize,
}

impl Scope {
    pub fn from_position(position: usize) -> Scope {
        Scope { declared_end: position, visible_end: position, inductive_end: position }
    }
}

pub struct NbeChecker<'a> {
    pub store: &'a Store,
    pub environment: &'a Environment,
    pub limits: Limits,
    pub explain: bool,
    pub tuning: Tuning,
    pub scope: Scope,
    /// Maps each level parameter of the task to itself.
    pub task_levels: LevelSubst,
    pub levels: Levels,
    pub codes: Codes,
    pub programs: Vec<Program>,
    pub heap: Heap,
    pub frame: Frame,
    /// The pending arguments of the reductions in progress: see [`super::machine`]. Below them
    /// are [`CHUNK_LENGTH`] unused entries.
    pub stack: Vec<Value>,
    pub memo: Memo,
    pub literals: Literals,
    pub natives: Rc<Natives>,
    /// `Some` in the checker of a worker, which computes on forms and does not unfold theorems.
    pub forms: Option<Box<Interner<Form>>>,
    /// The variables of the binders around the term being checked. Only for a mismatch.
    pub binders: Vec<Value>,
    /// The number of `let`s around the term being checked. It only selects a [`Strategy`].
    pub let_depth: u32,
    pub strategy: Strategy,
    pub schedule: Schedule,
    pub suspension: Suspension,
    /// Set when a value was made for a constant out of scope, which a later task may see.
    /// A certificate ends at its first error, so the regression test is the unit test
    /// `out_of_scope_constant_unfolds_in_a_later_scope`.
    pub saw_out_of_scope: bool,
    /// The first operation that the task unfolded on a large literal because it is not validated.
    pub unvalidated_operation: Option<Operation>,
    pub stop: Option<Stop>,
    /// The error of the latest rejection, whose message is in `stop`.
    pub last_error: Option<CheckError>,
    /// The fuel left in the current batch, and the fuel outside it.
    fuel_batch: i64,
    fuel: u64,
    depth: u32,
    /// The depth at which the depth limit and the stack are next checked.
    checkpoint_depth: u32,
    /// For each call with a large buffer, outermost first: its depth, and the bytes in its buffer
    /// and in those before it. An entry deeper than `depth` belongs to a call that has returned.
    buffers: Vec<(u32, usize)>,
}

impl<'a> NbeChecker<'a> {
    pub fn new(problem: Problem<'a>, natives: Rc<Natives>) -> Self {
        NbeChecker {
            store: problem.store,
            environment: problem.environment,
            limits: problem.limits,
            explain: problem.explain,
            tuning: Tuning::DEFAULT,
            scope: Scope::default(),
            task_levels: LevelSubst::FREE,
            levels: Levels::new(),
            codes: Codes::new(),
            programs: Vec::new(),
            heap: Heap::new(),
            frame: Frame::new(),
            stack: vec![Value::NONE; CHUNK_LENGTH],
            memo: Memo::default(),
            literals: Literals::default(),
            natives,
            forms: None,
            binders: Vec::new(),
            let_depth: 0,
            strategy: Strategy::Alternate,
            schedule: Schedule::NEVER,
            suspension: Suspension::default(),
            saw_out_of_scope: false,
            unvalidated_operation: None,
            stop: None,
            last_error: None,
            fuel_batch: 0,
            fuel: problem.limits.fuel,
            depth: 0,
            checkpoint_depth: problem.limits.depth.min(STACK_CHECK_INTERVAL),
            buffers: Vec::new(),
        }
    }

    pub fn to_problem(&self) -> Problem<'a> {
        let NbeChecker { store, environment, limits, explain, .. } = *self;
        Problem { store, environment, limits, explain }
    }

    /// A checker for the same problem, with nothing cached and full fuel.
    pub fn new_empty(&self) -> Self {
        NbeChecker {
            tuning: self.tuning,
            ..NbeChecker::new(self.to_problem(), self.natives.clone())
        }
    }

    /// Drops every value, but keeps capacity for about `bytes` of them.
    pub fn clear_caches(&mut self, bytes: usize) {
        let mut old = std::mem::replace(self, self.new_empty());
        old.heap.clear(bytes);
        old.codes.clear();
        (self.heap, self.codes) = (old.heap, old.codes);
    }

    /// Runs one task on full fuel.
    pub fn run_task<T>(&mut self, task: impl FnOnce(&mut Self) -> Result<T>) -> Result<T, Stop> {
        (self.fuel_batch, self.fuel, self.stop) = (0, self.limits.fuel, None);
        self.buffers.clear();
        task(self).map_err(|Aborted| self.stop.take().expect("an aborted task has a stop"))
    }

    #[inline]
    pub fn is_lean_438(&self) -> bool {
        self.environment.theory() == Theory::Lean438
    }

    /// Whether the edition has K-Major-Eta and K-Partial-Eta, as all do from `lean-4.37` on.
    #[inline]
    pub fn has_extended_eta(&self) -> bool {
        self.environment.theory() != Theory::Lean426
    }

    #[inline]
    pub fn get_constant(&self, position: u32) -> &'a Constant {
        &self.environment.constants()[position as usize]
    }

    /// The position of the constant named `path`, if it is in scope and a dependency of
    /// `dependant`.
    pub fn find_dependency(&mut self, dependant: Dependant, path: &str) -> Option<u32> {
        let position = self.to_problem().find_dependency(dependant, path)?;
        let is_in_scope = position < self.scope.declared_end;
        self.saw_out_of_scope |= !is_in_scope;
        is_in_scope.then_some(position as u32)
    }

    #[inline(always)]
    pub fn consume_step(&mut self) -> Result<()> {
        self.fuel_batch = self.fuel_batch.wrapping_sub(1);
        if self.fuel_batch < 0 { self.refill_fuel() } else { Ok(()) }
    }

    #[inline]
    pub fn consume_fuel(&mut self, steps: usize) -> Result<()> {
        self.fuel_batch = self.fuel_batch.saturating_sub_unsigned(steps as u64);
        if self.fuel_batch < 0 { self.refill_fuel() } else { Ok(()) }
    }

    #[cold]
    fn refill_fuel(&mut self) -> Result<()> {
        let Some(remaining) = self.fuel.checked_sub(self.fuel_batch.unsigned_abs()) else {
            return self.give_up(Limit::Fuel);
        };
        let batch = remaining.min(FUEL_BATCH_SIZE);
        (self.fuel_batch, self.fuel) = (batch as i64, remaining - batch);
        self.require_memory(0)
    }

    /// Gives up unless `extra_bytes` fit in the memory limit beside those in use.
    pub fn require_memory(&mut self, extra_bytes: u64) -> Result<()> {
        let used_bytes = self.count_bytes();
        self.schedule.is_due |= used_bytes > self.schedule.threshold_bytes;
        // Handles are 32 bits wide, and this bound keeps every table short of that.
        if extra_bytes.saturating_add(used_bytes as u64) > self.limits.memory.min(15 << 30) {
            return self.give_up(Limit::Memory);
        }
        Ok(())
    }

    pub fn get_depth(&self) -> u32 {
        self.depth
    }

    pub fn get_remaining_fuel(&self) -> u64 {
        self.fuel + self.fuel_batch.max(0) as u64
    }

    /// Runs `body` on at most `fuel_limit` of the task's fuel. The inner error is a limit that
    /// stopped `body` and leaves the task able to continue.
    #[inline]
    pub fn try_with_fuel<T>(
        &mut self,
        fuel_limit: u64,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Result<T, Limit>> {
        let fuel_batch = self.fuel_batch.max(0) as u64;
        let available = self.get_remaining_fuel();
        let granted = available.min(fuel_limit);
        (self.fuel_batch, self.fuel) =
            (fuel_batch.min(granted) as i64, granted.saturating_sub(fuel_batch));
        let result = body(self);
        self.fuel += available - granted;
        let limit = match (result, &self.stop) {
            (Ok(value), _) => return Ok(Ok(value)),
            (_, &Some(Stop::GaveUp(limit @ (Limit::Depth | Limit::Literal)))) => limit,
            (_, Some(Stop::GaveUp(Limit::Fuel))) if granted < available => Limit::Fuel,
            _ => return Err(Aborted),
        };
        (self.fuel_batch, self.stop) = (self.fuel_batch.max(0), None);
        Ok(Err(limit))
    }

    /// Counts `buffer`, which the current call owns, against the memory limit.
    #[inline(always)]
    pub fn track_buffer<T>(&mut self, buffer: &[T]) {
        if buffer.len() > SMALL_BUFFER_LENGTH {
            self.track_bytes(size_of_val(buffer));
        }
    }

    /// Counts `bytes` of local tables against the memory limit, until the current call returns.
    #[cold]
    pub fn track_bytes(&mut self, bytes: usize) {
        let mut previous = 0;
        while let Some((depth, total)) = self.buffers.pop_if(|entry| entry.0 >= self.depth) {
            previous = if depth == self.depth { total } else { 0 };
        }
        let outer = self.buffers.last().map_or(0, |&(_, total)| total);
        self.buffers.push((self.depth, previous.max(outer + bytes)));
    }

    /// The head of `value`. Its arguments go to `arguments`, at a cost in fuel and memory.
    #[inline(always)]
    pub fn split_spine(&mut self, value: Value, arguments: &mut Args) -> Result<Value> {
        let head = self.heap.collect_spine(value, arguments);
        if arguments.len() > SMALL_BUFFER_LENGTH {
            self.track_buffer(arguments);
            self.consume_fuel(arguments.len() / 8)?;
        }
        Ok(head)
    }

    /// An estimate of the memory in use.
    pub fn count_bytes(&self) -> usize {
        let live_count = self.buffers.partition_point(|&(depth, _)| depth <= self.depth);
        self.heap.count_bytes()
            + self.buffers[..live_count].last().map_or(0, |&(_, total)| total)
            + self.codes.count_bytes()
            + self.programs.len() * PROGRAM_BYTES
            + self.levels.count_bytes()
            + self.frame.count_bytes()
            + self.literals.count_bytes()
            + self.memo.count_bytes()
            + self.stack.len() * 4
            + self.depth as usize * CALL_BYTES
    }

    /// Runs `body` one call deeper, for one step of fuel. Every recursion goes through here.
    #[inline(always)]
    pub fn call_nested<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.consume_step()?;
        if self.depth >= self.checkpoint_depth {
            return self.call_at_checkpoint(body);
        }
        // The depth is below its checkpoint, so neither operation wraps.
        self.depth = self.depth.wrapping_add(1);
        let result = body(self);
        self.depth = self.depth.wrapping_sub(1);
        result
    }

    #[cold]
    #[inline(never)]
    fn call_at_checkpoint<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        if depth >= self.limits.depth {
            return self.give_up(Limit::Depth);
        }
        let next_checkpoint = depth.saturating_add(STACK_CHECK_INTERVAL).min(self.limits.depth);
        (self.depth, self.checkpoint_depth) = (depth + 1, next_checkpoint);
        let result = self.ensure_stack(body);
        (self.depth, self.checkpoint_depth) = (depth, depth);
        result
    }

    /// Runs `body` with enough stack for the next [`STACK_CHECK_INTERVAL`] calls.
    pub fn ensure_stack<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if stacker::remaining_stack().is_some_and(|remaining_bytes| remaining_bytes >= RED_ZONE) {
            return body(self);
        }
        // Mapping a segment takes as long as many steps.
        self.consume_fuel(64)?;
        stacker::grow(STACK_SEGMENT_BYTES, || body(self))
    }

    /// Whether `test` holds, on full fuel and a new stack segment, so that the fuel that it spends
    /// does not depend on the caller's stack. A rejection or a limit counts as false.
    pub fn run_test(&mut self, test: impl FnOnce(&mut Self) -> Result<bool>) -> bool {
        stacker::grow(STACK_SEGMENT_BYTES, || self.run_task(test).unwrap_or(false))
    }

    #[cold]
    pub fn give_up<T>(&mut self, limit: Limit) -> Result<T> {
        self.stop = Some(Stop::GaveUp(limit));
        Err(Aborted)
    }
}
