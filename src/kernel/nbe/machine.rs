//! K-Beta on a stack of arguments, so that a redex which is reduced at once never becomes a value.
//!
//! The next argument is on top of [`NbeChecker::stack`]. Each reduction owns the entries above
//! the `base` at which it started.

use super::checker::{NbeChecker, Result};
use super::code::{Code, CodeId};
use super::program::Goal;
use super::suspension::Job;
use super::value::{HeadKind, NORMAL, Tag, Value};

/// What a reduction unfolds at the head.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Delta {
    Nothing,
    /// It may also unfold abbreviations, and what a head projects from, so that their applications
    /// never become values. Invariant: the caller would take just these steps next, so the result
    /// does not depend on how many of them are taken here.
    /// Regression tests: the unit test `abbreviations_that_unfold_together_are_compared_at_each_step`.
    Abbreviations,
}

impl Delta {
    /// Whether `body` is an application that is likely to reduce at once.
    #[inline(always)]
    pub fn is_call_site(self, body: &Code) -> bool {
        let least_kind = match self {
            Delta::Nothing => HeadKind::Recursor,
            Delta::Abbreviations => HeadKind::Abbreviation,
        };
        body.head_hint >= least_kind && body.tag == Tag::App
    }
}

impl NbeChecker<'_> {
    /// Runs `body` with the height of the stack as its base, and then drops what it has left there.
    #[inline(always)]
    pub fn with_stack<T>(&mut self, body: impl FnOnce(&mut Self, usize) -> T) -> T {
        let base = self.stack.len();
        let result = body(self, base);
        self.stack.truncate(base);
        result
    }

    /// Pushes the arguments of `value`, and returns its head.
    #[inline(always)]
    pub fn push_arguments(&mut self, mut value: Value) -> Result<Value> {
        let start = self.stack.len();
        while let node = &self.heap[value]
            && node.tag == Tag::App
        {
            self.stack.push(node.right());
            value = node.left();
        }
        self.consume_fuel((self.stack.len() - start) / 8)?;
        Ok(value)
    }

    /// The argument at `index`, if there are that many above `base`.
    #[inline(always)]
    pub fn get_argument(&self, base: usize, index: usize) -> Option<Value> {
        self.stack[base..].iter().nth_back(index).copied()
    }

    /// `function` applied to `arguments`, after K-Beta for as many of them as it applies to.
    pub fn apply_beta(&mut self, mut function: Value, arguments: &[Value]) -> Result<Value> {
        for &argument in arguments {
            function = match self.heap[function].tag {
                Tag::Lam => self.instantiate_closure(function, argument)?,
                _ => self.heap.mk_app(function, argument),
            };
        }
        Ok(function)
    }

    /// Reduces `function` applied to the arguments above `base`, until they are used up or the
    /// application is normal. That application is a reduct of `origin`.
    pub fn reduce_application(
        &mut self,
        origin: Value,
        mut function: Value,
        base: usize,
        delta: Delta,
    ) -> Result<Value> {
        let job = Job::Application(origin, delta);
        while self.stack.len() > base {
            match self.advance_application(function, base, delta) {
                Ok(next) => function = next,
                Err(aborted) => return self.save_application(job, function, base, Err(aborted)),
            }
            if self.schedule.is_due {
                let result = self.suspend_task(job);
                return self.save_application(job, function, base, result);
            }
        }
        Ok(function)
    }

    #[cold]
    fn save_application<T>(&mut self, job: Job, function: Value, base: usize, result: T) -> T {
        let mut state = self.stack.split_off(base);
        state.push(function);
        self.save_state(job, &state);
        result
    }

    /// Continues [`NbeChecker::reduce_application`] for `origin`, if that was suspended.
    #[cold]
    pub fn resume_application(&mut self, origin: Value, delta: Delta) -> Result<Option<Value>> {
        let state = self.take_state(Job::Application(origin, delta));
        let Some((&function, arguments)) = state.as_deref().and_then(<[_]>::split_last) else {
            return Ok(None);
        };
        self.with_stack(|this, base| {
            this.stack.extend(arguments);
            this.reduce_application(origin, function, base, delta).map(Some)
        })
    }

    /// One step of [`NbeChecker::reduce_application`]. If it is suspended, the stack is unchanged.
    /// A function that is not normal is reduced alone first, so that the work is shared with its
    /// other applications.
    #[inline(always)]
    fn advance_application(&mut self, function: Value, base: usize, delta: Delta) -> Result<Value> {
        self.consume_step()?;
        let node = &self.heap[function];
        if node.tag == Tag::Lam {
            return self.reduce_beta(function, base, delta);
        } else if !node.has_flag(NORMAL) {
            return self.whnf_core(function);
        } else if node.head_kind == HeadKind::Recursor {
            let (height, head) = (self.stack.len(), self.push_arguments(function)?);
            match self.reduce_eliminator(head, base) {
                Ok(Some(rule)) => return Ok(rule),
                result => {
                    self.stack.truncate(height);
                    result?;
                }
            }
        } else if delta == Delta::Abbreviations
            && matches!(node.head_kind, HeadKind::Abbreviation | HeadKind::Projection)
            && let Some(unfolded) = self.unfold_definition(function, delta)?
        {
            return Ok(unfolded);
        }
        self.consume_fuel(self.stack.len() - base)?;
        let arguments = self.stack[base..].iter().rev();
        let normal = arguments.fold(function, |normal, &next| self.heap.mk_app(normal, next));
        self.heap[normal].flags |= NORMAL;
        self.stack.truncate(base);
        Ok(normal)
    }

    /// Pops as many arguments as `lambda` has binders for. Returns the function that is then
    /// applied to the stack.
    #[inline(always)]
    fn reduce_beta(&mut self, lambda: Value, base: usize, delta: Delta) -> Result<Value> {
        let code = &self.codes[CodeId(self.heap[lambda].a)];
        let count = (self.stack.len() - base).min(code.binder_count.into());
        match self.try_run_program(lambda, count, Goal::Reduct(delta))? {
            Some(function) => Ok(function),
            None => self.interpret_beta(lambda, count, delta),
        }
    }

    #[inline(never)]
    fn interpret_beta(&mut self, lambda: Value, count: usize, delta: Delta) -> Result<Value> {
        let mut body = self.codes[CodeId(self.heap[lambda].a)].right();
        for _ in 1..count {
            body = self.codes[body].right();
        }
        let rest = self.stack.len() - count;
        self.frame.enter_closure((&self.codes, &self.heap), lambda, &self.stack[rest..], body);
        self.stack.truncate(rest);
        self.consume_fuel(count / 4)?;
        if delta.is_call_site(&self.codes[body]) {
            self.eval_call_site(body)
        } else {
            self.eval_code(body)
        }
    }

    /// Pushes the arguments of the application `id`, and returns its head or its closed prefix.
    /// If that is a λ, an argument that it never reads is not evaluated.
    /// Regression tests: the unit test `an_argument_is_skipped_only_if_no_binder_reads_it`.
    #[inline(always)]
    fn eval_call_site(&mut self, mut id: CodeId) -> Result<Value> {
        let start = self.stack.len();
        while let Some((function, argument)) = self.codes[id].as_open_application() {
            // The entry holds the code until the loop below replaces it.
            self.stack.push(Value(argument.0));
            id = function;
        }
        self.consume_fuel(self.stack.len() - start)?;
        let function = self.eval_code(id)?;
        let node = &self.heap[function];
        let mut unused =
            if node.tag == Tag::Lam { self.codes[CodeId(node.a)].unused_binders } else { 0 };
        for index in (start..self.stack.len()).rev() {
            let argument = CodeId(self.stack[index].0);
            self.stack[index] =
                if unused & 1 == 0 { self.eval_code(argument)? } else { Value::NONE };
            unused >>= 1;
        }
        Ok(function)
    }
}
