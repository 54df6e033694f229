//! K-Declaration.

use rustc_hash::FxHashSet;

use super::Result;
use super::checker::{Cache, Checker};
use super::error::{Subject, TypeError, check_premise};
use super::explain::Locate;
use super::infer::InferMode;
use crate::syntax::{Constant, Kind, Level, LevelId, LevelsId, NameId, Term, TermId};

/// The level parameters of the constant `name`.
struct LevelScope {
    name: NameId,
    params: FxHashSet<NameId>,
    /// `params`, as a list of level variables.
    list: LevelsId,
    /// The levels that are already validated against `params`.
    seen: FxHashSet<LevelId>,
}

impl<'a> Checker<'a> {
    pub fn check_declaration(&mut self, constants: &'a [Constant]) -> Result<()> {
        for (constant, position) in constants.iter().zip(self.scope.earlier..) {
            let first_position = self.problem.environment.position(constant.name);
            check_premise(first_position == Some(position), || TypeError::DuplicateName {
                name: self.store.label(constant.name),
            })?;
            self.check_level_parameters(constant)?;
        }
        match constants {
            [constant @ Constant { kind: Kind::Quotient(part), .. }] => {
                self.check_declared_type(constant)?;
                self.check_quotient(constant, *part)
            }
            [constant] if matches!(constant.kind, Kind::Axiom) || constant.value().is_some() => {
                self.check_constant(constant)
            }
            _ => {
                let result = self.check_block(constants);
                self.cache = Cache::default();
                result
            }
        }
    }

    /// The value, if any, `⇐` the type. A theorem's type is a proposition.
    fn check_constant(&mut self, constant: &Constant) -> Result<()> {
        let level = self.check_declared_type(constant)?;
        if let Some(value) = constant.value() {
            self.check_term(value, constant.ty, Subject::DeclaredValue)?;
        }
        let is_valid = !matches!(constant.kind, Kind::Theorem(_)) || self.is_always_zero(level)?;
        check_premise(is_valid, || TypeError::TheoremNotAProposition {
            name: self.store.label(constant.name),
        })
        .locate_at(constant.ty)
    }

    /// The type `⇒↠ Sort l`.
    pub fn check_declared_type(&mut self, constant: &Constant) -> Result<LevelId> {
        match self.infer_whnf(constant.ty, InferMode::Check)? {
            Term::Sort(level) => Ok(level),
            _ => {
                Err(TypeError::DeclaredTypeNotAType { name: self.store.label(constant.name) }
                    .into())
                .locate_at(constant.ty)
            }
        }
    }

    /// The level parameters are distinct, and include every level variable that is mentioned.
    fn check_level_parameters(&mut self, constant: &Constant) -> Result<()> {
        let params: FxHashSet<NameId> = constant.level_params.iter().copied().collect();
        let are_distinct = params.len() == constant.level_params.len();
        check_premise(are_distinct, || TypeError::DuplicateLevelParameter {
            name: self.store.label(constant.name),
        })?;
        let terms: Vec<_> = constant.terms().collect();
        terms.iter().try_for_each(|&term| self.ensure_no_local(term))?;
        let variables = self.mk_level_params(&constant.level_params);
        let list = self.store.add_levels(&variables);
        let mut scope =
            LevelScope { name: constant.name, params, list, seen: FxHashSet::default() };
        terms.into_iter().rev().try_for_each(|term| self.check_level_scope(term, &mut scope))
    }

    /// Each level variable of `term` is in `scope`.
    #[inline(always)]
    fn check_level_scope(&mut self, term: TermId, scope: &mut LevelScope) -> Result<()> {
        if self.store.may_have_level_var(term)
            && self.cache.level_scopes.get(term.index(), term) != Some(scope.list)
        {
            self.run_nested(|this| this.check_node_level_scope(term, scope))?;
            self.cache.level_scopes.insert(term.index(), term, scope.list);
        }
        Ok(())
    }

    fn check_node_level_scope(&mut self, term: TermId, scope: &mut LevelScope) -> Result<()> {
        match self.get_term(term) {
            Term::App(a, b) | Term::Lam(a, b) | Term::Pi(a, b) => {
                self.check_level_scope(b, scope)?;
                self.check_level_scope(a, scope)
            }
            Term::Sort(level) => self.check_levels_declared(&[level], scope).locate_at(term),
            Term::Const(..) => {
                self.check_levels_declared(&self.get_const_levels(term), scope).locate_at(term)
            }
            node => {
                let mut children = Vec::new();
                self.store.children(node, |child, _| children.push(child));
                self.spend_steps(children.len())?;
                children
                    .into_iter()
                    .rev()
                    .try_for_each(|child| self.check_level_scope(child, scope))
            }
        }
    }

    fn check_levels_declared(&mut self, levels: &[LevelId], scope: &mut LevelScope) -> Result<()> {
        for part in self.collect_sublevels(levels.to_vec(), &mut scope.seen, true)? {
            if let Level::Var(name) = self.store.level(part) {
                check_premise(scope.params.contains(&name), || TypeError::UndeclaredLevel {
                    name: self.store.label(scope.name),
                    level: self.store.label(name),
                })?;
            }
        }
        Ok(())
    }
}
