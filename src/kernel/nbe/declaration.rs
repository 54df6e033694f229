//! K-Claim and K-Declaration.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::check::Premise;
use super::checker::{NbeChecker, Result};
use super::error::CheckError;
use super::level::{IsZero, LevelSubst, LevelValue};
use super::value::{Tag, Value};
use crate::kernel::{Rule, Stop};
use crate::syntax::{Constant, Kind, Level, LevelId, NameId, Term, TermId};

impl NbeChecker<'_> {
    /// K-Claim: `T` is written as a sort or `T ⇒↠ Sort l`, and then `t ⇐ T`.
    pub fn check_claim(&mut self, term: TermId, claimed_type: TermId) -> Result<()> {
        self.task_levels = LevelSubst::FREE;
        let ty = self.eval_subject(claimed_type)?;
        if self.codes[ty.0].tag != Tag::Sort {
            self.check_is_type(ty, Rule::Claim)?;
        }
        let term = self.eval_subject(term)?;
        self.check_type(term, ty.1, Premise::Claim)
    }

    /// K-Declaration, for the constants at `positions`.
    pub fn check_declaration(&mut self, positions: Range<usize>) -> Result<()> {
        for position in positions.clone() {
            self.check_names(position)?;
        }
        let constants = &self.environment.constants()[positions.clone()];
        let result = match constants {
            [constant] if !is_block_constant(constant) => self.check_constant(positions.start),
            _ => self.check_block_in_isolation(positions),
        };
        // Evaluation detects an undeclared level variable only once it reaches it. That premise
        // precedes typing, so it overrides any other rejection.
        if result.is_err() && matches!(self.stop, Some(Stop::Reject(_))) {
            constants.iter().try_for_each(|constant| self.check_level_variables(constant))?;
        }
        result
    }

    /// The name of the constant at `position` is new, and its level parameters are distinct.
    fn check_names(&mut self, position: usize) -> Result<()> {
        let Constant { name, level_params, .. } = self.get_constant(position as u32);
        let is_new = self.environment.position(*name) == Some(position);
        self.require_premise(is_new, Rule::Declaration, |this| CheckError::DuplicateName {
            name: this.store.label(*name),
        })?;
        self.consume_fuel(1 + level_params.len())?;
        let mut seen = FxHashSet::default();
        for &parameter in level_params {
            let is_distinct = level_params.len() == 1 || seen.insert(parameter);
            self.require_premise(is_distinct, Rule::Declaration, |this| {
                CheckError::DuplicateLevelParam {
                    name: this.store.label(*name),
                    parameter: this.store.label(parameter),
                }
            })?;
        }
        Ok(())
    }

    /// The type of `constant` `⇒↠ Sort l`, under its level parameters. Returns the type and `l`.
    pub fn check_signature(&mut self, constant: &Constant) -> Result<(Value, LevelValue)> {
        self.task_levels = self.levels.mk_identity_subst(&constant.level_params);
        let ty = self.eval_subject(constant.ty)?;
        Ok((ty.1, self.check_is_type(ty, Rule::Declaration)?))
    }

    /// A declaration of one constant: its value `⇐` its type, which for a theorem is a proposition.
    fn check_constant(&mut self, position: usize) -> Result<()> {
        let constant = self.get_constant(position as u32);
        let (ty, level) = self.check_signature(constant)?;
        if let Some(value) = constant.value() {
            let value = self.eval_subject(value)?;
            self.check_type(value, ty, Premise::Value(Rule::Declaration))?;
        }
        match constant.kind {
            Kind::Theorem(_) if self.levels.is_zero(level) != IsZero::Always => {
                let error = CheckError::TheoremNotProp { name: self.store.label(constant.name) };
                self.reject_task(Rule::Declaration, error, Some(constant.ty))
            }
            Kind::Quotient(part) => self.check_quotient(position, part),
            _ => Ok(()),
        }
    }

    /// A block gets a checker of its own, because the meaning of its constants changes while it
    /// is checked, and K-Nested compares levels as written.
    /// Regression tests: `caches-nbe-block-then-reduced`.
    fn check_block_in_isolation(&mut self, positions: Range<usize>) -> Result<()> {
        let mut checker = self.new_empty();
        (checker.scope, checker.levels.verbatim) = (self.scope, true);
        let result = checker.check_block(positions);
        (self.stop, self.last_error) = (checker.stop, checker.last_error);
        self.unvalidated_operation = checker.unvalidated_operation;
        result
    }

    /// The level parameters of `constant` include every level variable in its terms.
    #[cold]
    fn check_level_variables(&mut self, constant: &Constant) -> Result<()> {
        let store = self.store;
        let mut pending: Vec<(LevelId, TermId)> = Vec::new();
        store.walk(constant.terms(), |term| match store.term(term) {
            Term::Sort(level) => pending.push((level, term)),
            Term::Const(_, list) => pending.extend(store.levels(list).iter().map(|&l| (l, term))),
            _ => {}
        });
        let declared: FxHashSet<NameId> = constant.level_params.iter().copied().collect();
        let mut visited = FxHashSet::default();
        while let Some((level, term)) = pending.pop() {
            self.consume_step()?;
            match store.level(level) {
                _ if !visited.insert(level) => {}
                Level::Var(name) if !declared.contains(&name) => {
                    let error = CheckError::UndeclaredLevel { variable: store.label(name) };
                    return self.reject_task(Rule::Declaration, error, Some(term));
                }
                Level::Var(_) | Level::Concrete(_) => {}
                Level::Succ(a) => pending.push((a, term)),
                Level::Max(a, b) | Level::IMax(a, b) => pending.extend([(a, term), (b, term)]),
            }
        }
        Ok(())
    }
}

fn is_block_constant(constant: &Constant) -> bool {
    matches!(constant.kind, Kind::Inductive(_) | Kind::Constructor(_) | Kind::Recursor(_))
}
