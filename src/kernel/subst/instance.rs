//! The terms of a declaration, at the levels of a constant that names it.

use std::ops::ControlFlow::{Break, Continue};

use super::Result;
use super::checker::Checker;
use super::error::{TypeError, check_premise};
use super::level::Levels;
use crate::syntax::{Constant, Level, LevelId, NameId, Term, TermId};

impl Checker<'_> {
    /// `declared`, which is the type, the value or a rule of `constant`, at the levels of `head`.
    #[inline]
    pub fn instantiate_constant(
        &mut self,
        head: TermId,
        constant: &Constant,
        declared: TermId,
    ) -> Result<TermId> {
        if let Some(&cached) = self.cache.instances.get(&(head, declared)) {
            return Ok(cached);
        }
        self.build_instance(head, constant, declared)
    }

    #[inline(never)]
    fn build_instance(
        &mut self,
        head: TermId,
        constant: &Constant,
        declared: TermId,
    ) -> Result<TermId> {
        let levels = self.get_const_levels(head);
        let arity = constant.level_params.len();
        check_premise(levels.len() == arity, || TypeError::LevelCountMismatch {
            name: self.store.label(constant.name),
            found: levels.len(),
            expected: arity,
        })?;
        let closed = self.is_closed(declared) && !self.store.has_local(declared);
        check_premise(closed, || TypeError::OpenDeclaration {
            name: self.store.label(constant.name),
        })?;
        let result = self.instantiate_level_params(declared, &constant.level_params, &levels)?;
        self.cache.instances.insert((head, declared), result);
        Ok(result)
    }

    /// The level arguments of the constant `head`.
    pub fn get_const_levels(&self, head: TermId) -> Levels {
        let Term::Const(_, levels) = self.get_term(head) else { return Levels::new() };
        self.store.levels(levels).iter().copied().collect()
    }

    /// `term` with `levels` for the level variables `params`.
    fn instantiate_level_params(
        &mut self,
        term: TermId,
        params: &[NameId],
        levels: &[LevelId],
    ) -> Result<TermId> {
        self.spend_steps(params.len())?;
        let variables = self.mk_level_params(params);
        if variables == levels {
            return Ok(term);
        }
        let mut images = variables.into_iter().zip(levels.iter().copied()).collect();
        self.map_subterms(term, |this, term, _| {
            let node = match this.get_term(term) {
                _ if !this.store.may_have_level_var(term) => return Ok(Break(term)),
                Term::Sort(level) => Term::Sort(this.instantiate_level(level, &mut images)?),
                Term::Const(name, _) => {
                    let mut levels = this.get_const_levels(term);
                    for level in &mut levels {
                        this.budget.charge_bytes(size_of::<Level>());
                        *level = this.instantiate_level(*level, &mut images)?;
                    }
                    Term::Const(name, this.store.add_levels(&levels))
                }
                _ => return Ok(Continue(term)),
            };
            Ok(Break(this.add_term(node)))
        })
    }
}
