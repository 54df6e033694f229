//! Evaluation: from code in an environment to a value.
//!
//! It is lazy. It makes closures and suspends every elimination, so the code outside binders
//! bounds its time, and it may safely come before checking. The value has the shape of the
//! code. A closure captures only the variables that its code uses.

use super::checker::{NbeChecker, Result};
use super::code::{CodeId, FRAME_KEY_SLOTS, FreeVarRepr, UNEVALUATED};
use super::frame::{GENERATION_SLOTS, LEVELS_SLOT, SHIFT_SLOT};
use super::level::{LevelSubst, LevelValue};
use super::program::Goal;
use super::value::{HeadKind, NON_CANONICAL, Node, Tag, Value};
use crate::syntax::{Hint, Kind, QuotientPart, Term, TermId};

impl NbeChecker<'_> {
    /// Evaluates a term under no binder.
    pub fn eval_term(&mut self, term: TermId, subst: LevelSubst) -> Result<(CodeId, Value)> {
        let code = self.compile_term(term)?;
        Ok((code, self.eval_closed(code, subst)?))
    }

    pub fn eval_closed(&mut self, code: CodeId, subst: LevelSubst) -> Result<Value> {
        self.frame.enter_chain(subst, 0, self.codes.get_loose_range(&self.codes[code]));
        self.eval_code(code)
    }

    /// The body of a closure, at `argument`.
    pub fn instantiate_closure(&mut self, closure: Value, argument: Value) -> Result<Value> {
        let code = &mut self.codes.all[self.heap[closure].a as usize];
        let body = code.right();
        if code.count_entry(self.tuning)
            && let Some(value) = self.try_instantiate_by_program(closure, argument)?
        {
            return Ok(value);
        }
        self.frame.enter_closure((&self.codes, &self.heap), closure, &[argument], body);
        self.eval_code(body)
    }

    #[inline(never)]
    fn try_instantiate_by_program(
        &mut self,
        closure: Value,
        argument: Value,
    ) -> Result<Option<Value>> {
        self.with_stack(|this, _| {
            this.stack.push(argument);
            this.try_run_program(closure, 1, Goal::Body)
        })
    }

    /// The domain of any binder.
    #[inline(always)]
    pub fn force_domain(&mut self, binder: Value) -> Result<Value> {
        let node = &self.heap[binder];
        let closure = match node.tag {
            Tag::Arrow | Tag::Product => return Ok(node.left()),
            Tag::TypeOfLam => node.left(),
            _ => binder,
        };
        match self.heap[closure].aux {
            Value::NONE => self.eval_domain(closure),
            cached => Ok(cached),
        }
    }

    #[inline(never)]
    fn eval_domain(&mut self, closure: Value) -> Result<Value> {
        let code = self.codes[CodeId(self.heap[closure].a)].left();
        self.frame.enter_closure((&self.codes, &self.heap), closure, &[], code);
        let domain = self.eval_code(code)?;
        self.heap[closure].aux = domain;
        Ok(domain)
    }

    /// The value of `id` in the frame.
    #[inline(always)]
    pub fn eval_code(&mut self, id: CodeId) -> Result<Value> {
        let code = &self.codes[id];
        let value = if code.tag == Tag::Var {
            Value(self.frame.get_slot(code.key_slots[0]))
        } else if self.frame.has_key(code) {
            code.value
        } else if code.tag == Tag::App && code.key[0] != self.frame.get_slot(GENERATION_SLOTS[0]) {
            self.eval_app(id)?
        } else {
            self.eval_other(id)?
        };
        Ok(value)
    }

    /// Records that `value` is that of `id` in the frame.
    #[inline(always)]
    fn cache_value(&mut self, id: CodeId, value: Value) -> Value {
        let code = &mut self.codes.all[id.0 as usize];
        (code.key, code.value) = (self.frame.compute_key(&code.key_slots), value);
        value
    }

    #[inline(never)]
    fn eval_app(&mut self, id: CodeId) -> Result<Value> {
        self.call_nested(
            #[inline(always)]
            |this| {
                let (function, argument) = (this.codes[id].left(), this.codes[id].right());
                let (function, argument) = (this.eval_code(function)?, this.eval_code(argument)?);
                let value = this.heap.mk_app(function, argument);
                Ok(this.cache_value(id, value))
            },
        )
    }

    #[inline(never)]
    fn eval_other(&mut self, id: CodeId) -> Result<Value> {
        let code = &self.codes[id];
        if code.key[..2] == self.frame.compute_key(&FRAME_KEY_SLOTS)[..2]
            && code.key_slots == FRAME_KEY_SLOTS
        {
            return self.eval_shifted(id);
        }
        let value = self.eval_node(id)?;
        Ok(self.cache_value(id, value))
    }

    /// Code that has a value in this generation already, at another shift.
    #[cold]
    fn eval_shifted(&mut self, id: CodeId) -> Result<Value> {
        let shift = self.frame.get_slot(SHIFT_SLOT);
        if let Some(&cached) = self.frame.shifted.get(&(id, shift)) {
            return Ok(cached);
        }
        let value = self.eval_node(id)?;
        self.frame.shifted.insert((id, shift), value);
        Ok(value)
    }

    #[inline(always)]
    fn eval_node(&mut self, id: CodeId) -> Result<Value> {
        self.consume_step()?;
        let code = &self.codes[id];
        let subst = if code.polymorphic {
            LevelSubst(self.frame.get_slot(LEVELS_SLOT))
        } else {
            LevelSubst::FREE
        };
        match code.tag {
            tag if tag.is_closure() => Ok(self.capture_closure(id, subst)),
            Tag::FarVar => Ok(self.frame.get_value(code.a)),
            tag if tag.child_count() == 0 => self.eval_leaf(id, subst),
            _ => self.call_nested(|this| this.eval_children(id)),
        }
    }

    #[inline(never)]
    fn eval_children(&mut self, id: CodeId) -> Result<Value> {
        let code = &self.codes[id];
        let (tag, right) = (code.tag, code.right());
        let a = self.eval_code(code.left())?;
        let b = match tag {
            Tag::Arrow | Tag::Product => {
                self.frame.push_binding(Value::NONE);
                let codomain = self.eval_code(right)?;
                self.frame.pop_binding();
                codomain.0
            }
            _ if tag.child_count() == 2 => self.eval_code(right)?.0,
            _ => right.0,
        };
        Ok(self.heap.mk_node(tag, a, b))
    }

    #[inline(always)]
    fn capture_closure(&mut self, id: CodeId, subst: LevelSubst) -> Value {
        let (code, frame) = (&self.codes[id], &self.frame);
        if code.span != FreeVarRepr::Mask {
            return self.capture_large_closure(id, subst);
        }
        let words = code.iter_near_indices().map(|index| frame.get_slot(index));
        self.heap.mk_closure((code.tag, id.0, subst.0), words, |heap, word| heap[Value(word)].depth)
    }

    #[cold]
    fn capture_large_closure(&mut self, id: CodeId, subst: LevelSubst) -> Value {
        let (code, frame) = (&self.codes[id], &self.frame);
        let header = (code.tag, id.0, subst.0);
        if code.span == FreeVarRepr::Wide {
            // Wide code is never under an arrow, and its frame is a chain.
            let words = std::iter::once(frame.chain.unwrap_or(0));
            return self.heap.mk_closure(header, words, |_, chain| frame.get_link(chain).depth);
        }
        let words = self.codes.iter_free_indices(code).map(|index| frame.get_value(index).0);
        self.heap.mk_closure(header, words, |heap, word| heap[Value(word)].depth)
    }

    #[inline(never)]
    fn eval_leaf(&mut self, id: CodeId, subst: LevelSubst) -> Result<Value> {
        let code = self.codes[id];
        // The first evaluation is kept in the code, and most code has no other.
        let is_cached = code.polymorphic && code.key != UNEVALUATED;
        if is_cached && let Some(&cached) = self.memo.leaves.get(&(id, subst)) {
            return Ok(cached);
        }
        let value = match (code.tag, self.store.term(code.term)) {
            (Tag::Sort, Term::Sort(level)) => {
                let is_overflow =
                    self.eval_level_numeral(level)?.is_some_and(|number| number >> 32 != 0);
                let level = self.eval_level(level, subst)?;
                self.mk_sort_node(level, is_overflow)
            }
            (Tag::Const, Term::Const(_, levels)) => {
                let levels = self.eval_levels(levels, subst)?;
                self.mk_const(code.a, levels)
            }
            (Tag::Nat, Term::Nat(number)) => self.mk_nat(self.store.nat(number).clone())?,
            (tag @ (Tag::Str | Tag::Bytes), _) => {
                self.heap.mk_leaf(Node::new(tag, HeadKind::Defined, id.0, 0))
            }
            (Tag::Embedded, _) => Value(code.a),
            _ => Value::NONE,
        };
        if is_cached {
            self.memo.leaves.insert((id, subst), value);
        }
        Ok(value)
    }

    pub fn mk_sort(&mut self, level: LevelValue) -> Value {
        self.mk_sort_node(level, false)
    }

    fn mk_sort_node(&mut self, level: LevelValue, is_overflow: bool) -> Value {
        let mut node = Node::new(Tag::Sort, HeadKind::Rigid, level.0, is_overflow.into());
        node.flags |= if self.levels.is_non_canonical(level) { NON_CANONICAL } else { 0 };
        self.heap.mk_leaf(node)
    }

    /// The constant at `position`. It is rigid unless it is in scope with all its levels.
    pub fn mk_const(&mut self, position: u32, list: u32) -> Value {
        let levels = self.levels.get_list(list);
        let is_non_canonical = levels.iter().any(|&level| self.levels.is_non_canonical(level));
        let class = if position as usize >= self.scope.visible_end {
            self.saw_out_of_scope = true;
            HeadKind::Rigid
        } else if self.get_constant(position).level_params.len() != levels.len() {
            HeadKind::Rigid
        } else {
            match self.get_constant(position).kind {
                Kind::Constructor(_) => HeadKind::Constructor,
                _ if position as usize >= self.scope.declared_end => HeadKind::Rigid,
                Kind::Definition(..)
                    if levels.is_empty() && self.get_operation(position).is_some() =>
                {
                    HeadKind::Arithmetic
                }
                Kind::Definition(_, Hint::Abbrev) => HeadKind::Abbreviation,
                Kind::Theorem(_) if self.forms.is_some() => HeadKind::Rigid,
                Kind::Definition(..) | Kind::Theorem(_) => HeadKind::Defined,
                Kind::Recursor(_) | Kind::Quotient(QuotientPart::Lift | QuotientPart::Ind) => {
                    HeadKind::Recursor
                }
                _ => HeadKind::Rigid,
            }
        };
        let mut node = Node::new(Tag::Const, class, position, list);
        node.flags |= if is_non_canonical { NON_CANONICAL } else { 0 };
        self.heap.mk_leaf(node)
    }

    /// A term that belongs to `constant`, at its levels.
    pub fn instantiate_levels(&mut self, constant: Value, term: TermId) -> Result<Value> {
        let Node { a: position, b: levels, .. } = self.heap[constant];
        let names = &self.get_constant(position).level_params;
        self.consume_fuel(names.len())?;
        let subst = self.levels.mk_subst(names, levels);
        Ok(self.eval_term(term, subst)?.1)
    }
}
