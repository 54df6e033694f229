//! A λ that only passes its arguments on to a recursor, as `casesOn` does.
//!
//! Its body is `rec … minors … x`, where each minor premise is `λ fields hypotheses. y fields`, and
//! `x` and each `y` are variables of the λ. If `x` takes the rule of a constructor, K-Iota and K-Beta
//! lead to that `y` at the fields. The shortcut goes there at once, and constructs no closure.
//!
//! Invariant: the shape is read from the code of the λ and of the rules, never from a name.
//! Regression tests: the unit test `only_a_case_split_skips_its_minor_premises`.

use super::checker::{NbeChecker, Result};
use super::code::CodeId;
use super::iota::get_major_index;
use super::level::LevelSubst;
use super::value::{HeadKind, Tag, Value};
use crate::syntax::{Kind, Recursor, RecursorRule};

/// Larger inductive types take the general way.
const MAX_RULE_COUNT: usize = 30;
const MAX_BINDER_COUNT: usize = 64;

/// Each variable is a de Bruijn index in the body of the λ.
pub struct CaseSplit {
    major: usize,
    /// For each rule, the variable that receives its fields.
    alternatives: Vec<usize>,
}

/// `λ … λ. #head arguments`
struct Forwarder {
    binder_count: usize,
    head: usize,
    /// The index of each argument that is a variable, first to last.
    arguments: Vec<Option<usize>>,
}

impl Forwarder {
    /// Whether the first `count` arguments are the variables from `end - 1` downward.
    fn passes_variables(&self, end: usize, count: usize) -> bool {
        self.arguments.iter().copied().take(count).eq((0..end).rev().take(count).map(Some))
            && count <= end
    }
}

impl<'a> NbeChecker<'a> {
    /// The case split that `body` is, under `binder_count` binders.
    pub fn analyze_case_split(
        &mut self,
        body: CodeId,
        binder_count: usize,
    ) -> Result<Option<CaseSplit>> {
        let (head, arguments) = self.split_code_spine(body);
        let as_bound = |index: usize| Some(index).filter(|&index| index < binder_count);
        if self.codes[head].tag == Tag::Const
            && let Some(recursor) = self.get_recursor(self.codes[head].a)
            && recursor.rules.len() <= MAX_RULE_COUNT
            && arguments.len() == get_major_index(recursor) + 1
            && let Some(&last) = arguments.last()
            && let Some(major) = self.as_variable(last).and_then(as_bound)
        {
            let mut alternatives = Vec::new();
            for rule in &recursor.rules {
                let rhs = self.compile_term(rule.rhs)?;
                self.consume_fuel(MAX_BINDER_COUNT)?;
                alternatives.push(self.find_alternative((recursor, rule), rhs, &arguments));
            }
            let alternatives: Option<_> =
                alternatives.into_iter().map(|index| as_bound(index?)).collect();
            return Ok(alternatives.map(|alternatives| CaseSplit { major, alternatives }));
        }
        Ok(None)
    }

    /// The variable that receives just the fields of `rule`, whose code is `rhs`, when its
    /// recursor has these `arguments`.
    fn find_alternative(
        &self,
        (recursor, rule): (&Recursor, &RecursorRule),
        rhs: CodeId,
        arguments: &[CodeId],
    ) -> Option<usize> {
        let field_count = rule.fields as usize;
        let prefix_length = get_major_index(recursor) - recursor.indices as usize;
        let rhs = self.as_forwarder(rhs)?;
        let position = prefix_length.checked_sub(1 + rhs.head.checked_sub(field_count)?)?;
        let minor = self.as_forwarder(arguments[position])?;
        let is_forwarded = rhs.binder_count == prefix_length + field_count
            && rhs.passes_variables(field_count, field_count)
            && minor.binder_count == rhs.arguments.len()
            && minor.arguments.len() == field_count
            && minor.passes_variables(minor.binder_count, field_count);
        minor.head.checked_sub(minor.binder_count).filter(|_| is_forwarded)
    }

    fn as_forwarder(&self, mut id: CodeId) -> Option<Forwarder> {
        let mut binder_count = 0;
        while self.codes[id].tag == Tag::Lam && binder_count < MAX_BINDER_COUNT {
            (id, binder_count) = (self.codes[id].right(), binder_count + 1);
        }
        let (head, arguments) = self.split_code_spine(id);
        let arguments = arguments.into_iter().map(|id| self.as_variable(id)).collect();
        Some(Forwarder { binder_count, head: self.as_variable(head)?, arguments })
    }

    fn as_variable(&self, id: CodeId) -> Option<usize> {
        (self.codes[id].tag == Tag::Var).then(|| self.codes[id].a as usize)
    }

    /// The function of `id` and its arguments, first to last, up to a bound on their number.
    fn split_code_spine(&self, mut id: CodeId) -> (CodeId, Vec<CodeId>) {
        let mut arguments = Vec::new();
        while self.codes[id].tag == Tag::App && arguments.len() < MAX_BINDER_COUNT {
            arguments.push(self.codes[id].right());
            id = self.codes[id].left();
        }
        arguments.reverse();
        (id, arguments)
    }

    fn get_recursor(&self, position: u32) -> Option<&'a Recursor> {
        match &self.environment.constants().get(position as usize)?.kind {
            Kind::Recursor(recursor) => Some(recursor),
            _ => None,
        }
    }

    /// [`NbeChecker::try_run_program`] for the program at `index`, which has a case split and the
    /// levels of `lambda`. If it is suspended, the stack is unchanged.
    #[inline(never)]
    pub fn run_case_split(&mut self, index: usize, lambda: Value) -> Result<Value> {
        let (program, height) = (&self.programs[index], self.stack.len());
        let (count, base) = (program.argument_count, height - program.argument_count);
        let head = self.heap.get_head(Value(program.registers[usize::from(program.result)]));
        if self.heap[head].head_kind == HeadKind::Recursor
            && let Some(recursor) = self.get_recursor(self.heap[head].a)
            && let Some(split) = &program.case_split
        {
            let rule = self.match_major(head, recursor, self.stack[base + split.major]);
            if let (Ok(Some(rule)), Some(split)) = (&rule, &self.programs[index].case_split) {
                let alternative = self.stack[base + split.alternatives[*rule as usize]];
                self.stack.drain(base..height);
                return Ok(alternative);
            }
            self.stack.truncate(height);
            rule?;
        }
        // Reducing the major premise may have run the program at other levels.
        let words_start = self.heap[lambda].b as usize;
        let subst = LevelSubst(self.heap.captures[words_start]);
        if self.programs[index].subst != subst {
            self.load_polymorphic_constants(index, subst)?;
        }
        let program = &mut self.programs[index];
        program.load_inputs(&self.heap.captures[words_start..], &mut self.stack, count);
        Ok(program.execute_instructions((&self.codes, &mut self.heap), &mut self.stack))
    }
}
