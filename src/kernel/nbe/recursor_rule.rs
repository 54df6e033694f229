//! K-Recursor: the reduction rules that a recursor declares.

use super::block::{Case, MotiveApp, Prefix, Schema};
use super::checker::{NbeChecker, Result};
use super::error::CheckError;
use super::value::{Args, Tag, Value};
use crate::kernel::Rule;
use crate::syntax::Kind;

impl NbeChecker<'_> {
    /// Each rule of the recursor of `member` is well typed, and is the derived rule of its case.
    pub fn check_rules(
        &mut self,
        schema: &Schema,
        member: usize,
        prefix: &Prefix,
        first_case: usize,
    ) -> Result<()> {
        let constant = self.get_constant(schema.positions[member]);
        let Kind::Recursor(recursor) = &constant.kind else { return Ok(()) };
        self.task_levels = self.levels.mk_identity_subst(&constant.level_params);
        for (case_index, rule) in (first_case..).zip(&recursor.rules) {
            let rhs = self.eval_subject(rule.rhs)?;
            self.infer_checked(rhs)?;
            if !self.match_rule(rhs.1, schema, prefix, case_index)? {
                let [name, constructor] =
                    [constant.name, rule.constructor].map(|name| self.store.label(name));
                let error = CheckError::RecursorRuleMismatch { name, constructor };
                return self.reject_at(rhs, Rule::Recursor, error);
            }
        }
        Ok(())
    }

    /// The head and the arguments of the body, if `value` is written `λ binders. body`.
    fn strip_lambdas<'l>(
        &mut self,
        mut value: Value,
        binders: impl IntoIterator<Item = &'l Value>,
    ) -> Result<Option<(Value, Args)>> {
        for &local in binders {
            if self.heap[value].tag != Tag::Lam || !self.match_binder(&mut value, local)? {
                return Ok(None);
            }
        }
        let mut arguments = Args::new();
        Ok(Some((self.split_spine(value, &mut arguments)?, arguments)))
    }

    /// `rhs` is `λ params motives minors fields. minor fields calls`.
    fn match_rule(
        &mut self,
        rhs: Value,
        schema: &Schema,
        prefix: &Prefix,
        case_index: usize,
    ) -> Result<bool> {
        let Case { conclusion: MotiveApp { binders: fields, .. }, hypotheses } =
            &schema.cases[case_index];
        let minor = prefix.locals[prefix.locals.len() - schema.cases.len() + case_index];
        let Some((head, arguments)) =
            self.strip_lambdas(rhs, prefix.locals.iter().chain(fields))?
        else {
            return Ok(false);
        };
        let calls = arguments.strip_prefix(&fields[..]);
        let Some(calls) = calls.filter(|calls| head == minor && calls.len() == hypotheses.len())
        else {
            return Ok(false);
        };
        for (&call, hypothesis) in calls.iter().zip(hypotheses) {
            if !self.match_recursive_call(
                call,
                hypothesis,
                schema.positions[hypothesis.member],
                prefix,
            )? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `call` is `λ xs. rec' params motives minors is (f xs)`, where `rec'` is at `position`.
    fn match_recursive_call(
        &mut self,
        call: Value,
        expected: &MotiveApp,
        position: u32,
        prefix: &Prefix,
    ) -> Result<bool> {
        let Some((head, arguments)) = self.strip_lambdas(call, &expected.binders)? else {
            return Ok(false);
        };
        let Some([indices @ .., target]) = arguments.strip_prefix(&prefix.locals[..]) else {
            return Ok(false);
        };
        let head = self.heap[head];
        let mut is_match = (head.tag, head.a) == (Tag::Const, position)
            && (*target, indices.len()) == (expected.target, expected.indices.len())
            && self.are_level_lists_eq(head.b, prefix.level_list)?;
        for (&found, &index) in indices.iter().zip(&expected.indices) {
            is_match = is_match && self.is_def_eq(found, index)?;
        }
        Ok(is_match)
    }
}
