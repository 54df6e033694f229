//! Building terms, and substituting for variables and level variables.

use rustc_hash::FxHashMap;

use super::Result;
use super::copy::{add_canonical_level, add_with_name};
use super::elaborate::{Elaborator, LocalDeclaration};
use crate::syntax::{Constant, Level, LevelId, LevelsId, NameId, Term, TermId};

/// Gets a subterm and the number of binders above it. `None` continues with its children.
type Replacer<'a, 'e> =
    &'a mut dyn FnMut(&mut Elaborator<'e>, TermId, u32) -> Result<Option<TermId>>;

impl<'e> Elaborator<'e> {
    pub fn push_local(&mut self, ty: TermId, value: Option<TermId>) -> TermId {
        self.locals.push(LocalDeclaration { ty, value });
        self.store.add(Term::Local(self.locals.len() as u32 - 1))
    }

    pub fn apply_arguments(&mut self, head: TermId, arguments: &[TermId]) -> TermId {
        arguments
            .iter()
            .fold(head, |function, &argument| self.store.add(Term::App(function, argument)))
    }

    pub fn apply_constant(
        &mut self,
        name: NameId,
        levels: &[LevelId],
        arguments: &[TermId],
    ) -> TermId {
        let levels = self.store.add_levels(levels);
        let head = self.store.add(Term::Const(name, levels));
        self.apply_arguments(head, arguments)
    }

    fn replace_subterms(
        &mut self,
        (term, depth): (TermId, u32),
        memo: &mut FxHashMap<(TermId, u32), TermId>,
        replace: Replacer<'_, 'e>,
    ) -> Result<TermId> {
        if let Some(result) = memo.get(&(term, depth)).copied() {
            return Ok(result);
        }
        if let Some(result) = replace(self, term, depth)? {
            return Ok(result);
        }
        let node = self.store.term(term).try_map(|child, binders| {
            self.run_step(|this| this.replace_subterms((child, depth + binders), memo, replace))
        })?;
        let name = self.store.binder_name(term);
        let result = add_with_name(self.store, node, name);
        memo.insert((term, depth), result);
        Ok(result)
    }

    /// `body[value]`. An index beyond the binder is unbound, and stays as it is written.
    pub fn instantiate(&mut self, body: TermId, value: TermId) -> Result<TermId> {
        self.replace_subterms((body, 0), &mut FxHashMap::default(), &mut |this, term, depth| {
            Ok(match this.store.term(term) {
                Term::Var(index) if index == depth => Some(value),
                _ => (this.store.loose_range(term) <= depth).then_some(term),
            })
        })
    }

    /// The inverse of instantiating with `local`.
    pub fn abstract_local(&mut self, body: TermId, local: TermId) -> Result<TermId> {
        self.replace_subterms((body, 0), &mut FxHashMap::default(), &mut |this, term, depth| {
            // Children precede parents, so a term that is older than `local` does not contain it.
            let is_unchanged = term < local || !this.store.has_local(term);
            Ok(if term == local {
                Some(this.store.add(Term::Var(depth)))
            } else {
                is_unchanged.then_some(term)
            })
        })
    }

    /// The term of the constant `name` that `select_term` returns, at `levels`.
    pub fn instantiate_constant(
        &mut self,
        (name, levels): (NameId, LevelsId),
        select_term: impl FnOnce(&Constant) -> Option<TermId>,
    ) -> Result<Option<TermId>> {
        let Some(constant) = self.constants.get(&name) else { return Ok(None) };
        let Some(term) = select_term(constant) else { return Ok(None) };
        let arguments = constant.level_params.iter().zip(self.store.levels(levels).to_vec());
        let mut substitution = arguments
            .map(|(&name, level)| (self.store.add_level(Level::Var(name)), level))
            .collect();
        let result =
            self.replace_subterms((term, 0), &mut FxHashMap::default(), &mut |this, term, _| {
                let node = match this.store.term(term) {
                    _ if !this.store.may_have_level_var(term) => return Ok(Some(term)),
                    Term::Sort(level) => {
                        Term::Sort(this.substitute_level(level, &mut substitution)?)
                    }
                    Term::Const(name, levels) => {
                        let mut levels = this.store.levels(levels).to_vec();
                        for level in &mut levels {
                            *level = this.substitute_level(*level, &mut substitution)?;
                        }
                        Term::Const(name, this.store.add_levels(&levels))
                    }
                    _ => return Ok(None),
                };
                Ok(Some(this.store.add(node)))
            });
        result.map(Some)
    }

    /// `substitution` has the value of each variable, and serves as the memo table.
    fn substitute_level(
        &mut self,
        id: LevelId,
        substitution: &mut FxHashMap<LevelId, LevelId>,
    ) -> Result<LevelId> {
        if let Some(&result) = substitution.get(&id) {
            return Ok(result);
        }
        let level = self.store.level(id);
        let mut substitute =
            |child| self.run_step(|this| this.substitute_level(child, substitution));
        let level = match level {
            Level::Concrete(_) | Level::Var(_) => level,
            Level::Succ(operand) => Level::Succ(substitute(operand)?),
            Level::Max(a, b) => Level::Max(substitute(a)?, substitute(b)?),
            Level::IMax(a, b) => Level::IMax(substitute(a)?, substitute(b)?),
        };
        let result = self.simplify_level(level)?;
        substitution.insert(id, result);
        Ok(result)
    }

    /// Adds `level`, or a smaller one with the same value, so that inferred levels stay readable.
    pub fn simplify_level(&mut self, level: Level) -> Result<LevelId> {
        let (Level::Max(a, b) | Level::IMax(a, b)) = level else {
            return add_canonical_level(self.store, level);
        };
        Ok(match (level, self.store.level(a), self.store.level(b)) {
            (Level::IMax(..), _, Level::Concrete(0)) | (_, Level::Concrete(0), _) => b,
            (_, Level::Concrete(left), Level::Concrete(right)) => {
                if left < right {
                    b
                } else {
                    a
                }
            }
            _ if a == b || b == self.zero => a,
            (_, _, Level::Concrete(_) | Level::Succ(_)) => self.store.add_level(Level::Max(a, b)),
            _ => self.store.add_level(level),
        })
    }
}
