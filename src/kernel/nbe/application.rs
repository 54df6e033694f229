//! K-App, for several arguments at once.
//!
//! The type of a function is mostly a telescope as written. Its domains and its result are then
//! evaluated in one environment, and the partial applications get no type until one is asked for.

use super::check::{Premise, Subject};
use super::checker::{NbeChecker, Result};
use super::code::CodeId;
use super::program::Goal;
use super::value::{CHECKED, Tag, Value};
use crate::kernel::Rule;

/// A longer spine is checked in parts, so that a shared prefix costs each use a bounded time.
const MAX_SPINE_LENGTH: usize = 16;

impl NbeChecker<'_> {
    /// K-App: from `f ⇒↠ Π A. B` and `a ⇐ A`, conclude `f a ⇒ B[a]`.
    #[inline(always)]
    pub fn infer_app(&mut self, application: Subject) -> Result<Value> {
        // The applications whose types are unknown, outermost first.
        let (mut spine, mut length) = ([Subject(CodeId(0), Value::NONE); MAX_SPINE_LENGTH], 0);
        let mut function = application;
        let (mut code, mut node) = (&self.codes[function.0], &self.heap[function.1]);
        for entry in &mut spine {
            (*entry, length) = (function, length + 1);
            function = Subject(code.left(), node.left());
            (code, node) = (&self.codes[function.0], &self.heap[function.1]);
            if (node.ty != Value::NONE && node.has_flag(CHECKED)) || code.tag != Tag::App {
                break;
            }
        }
        let (mut pending, mut ty) = (&spine[..length], self.infer_checked(function)?);
        while let [rest @ .., next] = pending {
            let pi = self.expect_head(function, ty, Rule::App, "a Π", Tag::is_pi)?;
            let remaining_count;
            (remaining_count, ty) = if self.is_telescope(pi) {
                self.with_stack(
                    #[inline(always)]
                    |this, _| this.check_telescope(pi, pending),
                )?
            } else {
                (rest.len(), self.infer_single_app(pi, *next)?)
            };
            (function, pending) = (pending[remaining_count], &pending[..remaining_count]);
            self.mark_checked(function.1, ty);
        }
        Ok(ty)
    }

    /// `f ⇒↠ Π A. B` and `a ⇐ A`.
    pub fn check_app_premises(&mut self, application: Subject) -> Result<()> {
        let (function, _) = self.split_subject(application);
        let pi = self.infer_whnf(function, Rule::App, "a Π", Tag::is_pi)?;
        let domain = self.force_domain(pi)?;
        self.check_argument(application, domain)
    }

    /// The last argument of `application` `⇐ domain`, unless that is known.
    #[inline(always)]
    fn check_argument(&mut self, application: Subject, domain: Value) -> Result<()> {
        let node = &self.heap[application.1];
        let argument = &self.heap[node.right()];
        if node.has_flag(CHECKED)
            || (argument.ty == domain
                && argument.has_flag(CHECKED)
                && !argument.tag.is_introduction())
        {
            return Ok(());
        }
        let (_, argument) = self.split_subject(application);
        self.check_type(argument, domain, Premise::Argument(application.0))
    }

    /// The type of `application`, whose function has the type `pi`.
    #[inline(always)]
    fn infer_single_app(&mut self, pi: Value, application: Subject) -> Result<Value> {
        let domain = self.force_domain(pi)?;
        self.check_argument(application, domain)?;
        let node = &self.heap[application.1];
        match node.ty {
            Value::NONE => self.instantiate_codomain(pi, node.right()),
            cached => Ok(cached),
        }
    }

    #[inline(always)]
    fn is_telescope(&self, pi: Value) -> bool {
        let node = &self.heap[pi];
        node.tag == Tag::Pi && self.codes[CodeId(node.a)].binder_count > 1
    }

    /// Checks as many of the last applications of `spine` as the closure `pi` has binders for.
    /// Returns how many remain, and the type of the outermost one that is checked. Evaluation does
    /// not reduce, so it may precede the checks of the arguments.
    /// Regression tests: the unit test `a_shared_prefix_does_not_hide_a_later_argument`.
    #[inline(always)]
    fn check_telescope(&mut self, pi: Value, spine: &[Subject]) -> Result<(usize, Value)> {
        let binder_count = self.codes[CodeId(self.heap[pi].a)].binder_count;
        let (remaining, spine) = spine.split_at(spine.len().saturating_sub(binder_count.into()));
        let heap = &self.heap;
        self.stack.extend(spine.iter().map(|application| heap[application.1].right()));
        let ty = match self.try_run_program(pi, spine.len(), Goal::Telescope)? {
            Some(ty) => ty,
            None => self.interpret_telescope(pi, spine)?,
        };
        self.consume_fuel(spine.len())?;
        for &application in spine.iter().rev() {
            let domain = self.stack.pop().expect("each argument has a domain");
            self.check_argument(application, domain)?;
            self.heap[application.1].flags |= CHECKED;
        }
        Ok((remaining.len(), ty))
    }

    /// Replaces each argument of `spine` on the stack with its domain, unless it is checked.
    /// Returns the type of the outermost application.
    #[inline(never)]
    fn interpret_telescope(&mut self, pi: Value, spine: &[Subject]) -> Result<Value> {
        let mut id = CodeId(self.heap[pi].a);
        self.frame.enter_closure((&self.codes, &self.heap), pi, &[], id);
        for (application, index) in spine.iter().rev().zip((0..self.stack.len()).rev()) {
            let (argument, domain) = (self.stack[index], self.codes[id].left());
            id = self.codes[id].right();
            if !self.heap[application.1].has_flag(CHECKED) {
                self.stack[index] = self.eval_code(domain)?;
            }
            self.frame.push_binding(argument);
        }
        self.eval_code(id)
    }
}
