//! Inferring the implicit arguments of Σ, `Refine`, pairs, `Id`, `refl` and `J`, by the calculus's
//! bidirectional rules.
//!
//! No premise is checked. Where a type lacks the form that a rule needs, `Prop` and the level 0 stand
//! for the missing arguments, so the result is ill typed at the same subterm.

use rustc_hash::FxHashMap;

use super::copy::{add_with_name, needs_prelude};
use super::prelude::{Prelude, TypeNames};
use super::{Result, TranslationError};
use crate::syntax::{Constant, Kind, Level, LevelId, NameId, Store, Term, TermId, descend};

/// Each step takes roughly constant time and memory.
pub const MAX_STEPS: u32 = 1 << 20;

pub struct LocalDeclaration {
    pub ty: TermId,
    pub value: Option<TermId>,
}

/// Terms are locally nameless. A local is never reused, so no cache key needs a context.
pub struct Elaborator<'a> {
    pub store: &'a mut Store,
    prelude: &'a Prelude,
    /// The first elaborated constant of each name.
    pub constants: FxHashMap<NameId, Constant>,
    pub locals: Vec<LocalDeclaration>,
    pub inferred_types: FxHashMap<TermId, TermId>,
    pub normal_forms: FxHashMap<TermId, TermId>,
    /// By term and expected type.
    elaborated: FxHashMap<(TermId, Option<TermId>), TermId>,
    uses_prelude: FxHashMap<TermId, bool>,
    step_count: u32,
    pub zero: LevelId,
    pub prop: TermId,
}

/// An inductive type of the prelude, applied to all its arguments.
struct TypeInstance {
    names: TypeNames,
    levels: Vec<LevelId>,
    arguments: Vec<TermId>,
}

impl<'a> Elaborator<'a> {
    pub fn new(store: &'a mut Store, prelude: &'a Prelude) -> Self {
        let constants = prelude.environment.constants().iter();
        let zero = store.add_level(Level::Concrete(0));
        Elaborator {
            prop: store.add(Term::Sort(zero)),
            zero,
            store,
            prelude,
            constants: constants.map(|constant| (constant.name, constant.clone())).collect(),
            locals: Vec::new(),
            inferred_types: FxHashMap::default(),
            normal_forms: FxHashMap::default(),
            elaborated: FxHashMap::default(),
            uses_prelude: FxHashMap::default(),
            step_count: 0,
        }
    }

    /// Runs `action` as one step, on a stack that grows as needed.
    pub fn run_step<T>(&mut self, action: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.step_count += 1;
        if self.step_count > MAX_STEPS {
            return Err(TranslationError::StepLimit);
        }
        descend(|| action(self))
    }

    /// The types come first, since a rule may mention any recursor of its block.
    pub fn elaborate_declaration(&mut self, constants: &[Constant]) -> Result<Vec<Constant>> {
        let mut constants = constants.to_vec();
        let mut is_new = Vec::new();
        for constant in &mut constants {
            constant.ty = self.elaborate_term(constant.ty, None)?;
            is_new.push(!self.constants.contains_key(&constant.name));
            let header = || Constant { kind: Kind::Axiom, ..constant.clone() };
            self.constants.entry(constant.name).or_insert_with(header);
        }
        for (constant, is_new) in constants.iter_mut().zip(is_new) {
            match &mut constant.kind {
                Kind::Definition(value, _) | Kind::Theorem(value) | Kind::Opaque(value) => {
                    *value = self.elaborate_term(*value, Some(constant.ty))?
                }
                Kind::Recursor(info) => {
                    for rule in &mut info.rules {
                        rule.rhs = self.elaborate_term(rule.rhs, None)?;
                    }
                }
                _ => {}
            }
            self.constants.extend(is_new.then(|| (constant.name, constant.clone())));
        }
        self.normal_forms.clear();
        Ok(constants)
    }

    /// Whether a subterm of `term` [needs the prelude](needs_prelude).
    fn uses_prelude(&mut self, term: TermId) -> bool {
        if let Some(&result) = self.uses_prelude.get(&term) {
            return result;
        }
        let node = self.store.term(term);
        let mut result = needs_prelude(node);
        node.map(|child, _| {
            result = result || descend(|| self.uses_prelude(child));
            child
        });
        self.uses_prelude.insert(term, result);
        result
    }

    /// Whether a `⇐` rule can change the translation of `term`.
    fn needs_expected_type(&self, mut term: TermId) -> bool {
        while let Term::Lam(_, body) = self.store.term(term) {
            term = body;
        }
        matches!(self.store.term(term), Term::Pair(..) | Term::Refl(_))
    }

    /// The translation of `term ⇐ expected`, or of `term ⇒ A`. `expected` is translated.
    fn elaborate_term(&mut self, term: TermId, expected: Option<TermId>) -> Result<TermId> {
        if !self.uses_prelude(term) {
            return Ok(term);
        }
        let expected = expected.filter(|_| self.needs_expected_type(term));
        if let Some(&result) = self.elaborated.get(&(term, expected)) {
            return Ok(result);
        }
        let result = self.run_step(|this| this.elaborate_by_rule(term, expected))?;
        self.elaborated.insert((term, expected), result);
        Ok(result)
    }

    fn elaborate_by_rule(&mut self, term: TermId, expected: Option<TermId>) -> Result<TermId> {
        let result = match self.store.term(term) {
            Term::Pi(domain, body) => {
                let domain = self.elaborate_term(domain, None)?;
                Term::Pi(domain, self.elaborate_body(body, domain, None, None)?)
            }
            Term::Lam(domain, body) => {
                let domain = self.elaborate_term(domain, None)?;
                let pi = expected.map(|ty| self.match_pi(ty)).transpose()?.flatten();
                Term::Lam(domain, self.elaborate_body(body, domain, None, pi.map(|pi| pi.1))?)
            }
            Term::Let { ty, value, body } => {
                let ty = self.elaborate_term(ty, None)?;
                let value = self.elaborate_term(value, Some(ty))?;
                Term::Let { ty, value, body: self.elaborate_body(body, ty, Some(value), None)? }
            }
            Term::App(function, argument) => {
                let function = self.elaborate_term(function, None)?;
                let needs_domain = self.needs_expected_type(argument);
                let pi = needs_domain.then(|| self.infer_pi(function)).transpose()?.flatten();
                Term::App(function, self.elaborate_term(argument, pi.map(|pi| pi.0))?)
            }
            Term::Sigma(..) | Term::Refine(..) => return self.elaborate_pair_type(term),
            Term::Pair(first, second) => return self.elaborate_pair(first, second, expected),
            Term::Fst(pair) => self.elaborate_projection(pair, 0)?,
            Term::Snd(pair) => self.elaborate_projection(pair, 1)?,
            Term::Id { ty, lhs, rhs } => {
                let ty = self.elaborate_term(ty, None)?;
                let lhs = self.elaborate_term(lhs, Some(ty))?;
                let arguments = [ty, lhs, self.elaborate_term(rhs, Some(ty))?];
                let levels = [self.infer_level(ty)?];
                return Ok(self.apply_constant(self.prelude.identity.alias, &levels, &arguments));
            }
            Term::Refl(value) => return self.elaborate_refl(value, expected),
            Term::J { motive, base, scrutinee } => {
                return self.elaborate_j(motive, base, scrutinee);
            }
            node => node.try_map(|child, _| self.elaborate_term(child, None))?,
        };
        let name = self.store.binder_name(term);
        Ok(add_with_name(self.store, result, name))
    }

    /// `body` and `expected` are under a binder of type `ty`, and so is the result.
    fn elaborate_body(
        &mut self,
        body: TermId,
        ty: TermId,
        value: Option<TermId>,
        expected: Option<TermId>,
    ) -> Result<TermId> {
        if !self.uses_prelude(body) {
            return Ok(body);
        }
        let local = self.push_local(ty, value);
        let expected = expected.map(|expected| self.instantiate(expected, local)).transpose()?;
        let body = self.instantiate(body, local)?;
        let body = self.elaborate_term(body, expected)?;
        self.abstract_local(body, local)
    }

    fn elaborate_pair_type(&mut self, term: TermId) -> Result<TermId> {
        let node = self.store.term(term);
        let (Term::Sigma(domain, body) | Term::Refine(domain, body)) = node else {
            return Ok(term);
        };
        let domain = self.elaborate_term(domain, None)?;
        let body = self.elaborate_body(body, domain, None, None)?;
        let name = self.store.binder_name(term);
        let arguments = [domain, add_with_name(self.store, Term::Lam(domain, body), name)];
        let level = self.infer_level(domain)?;
        Ok(match node {
            Term::Refine(..) => {
                self.apply_constant(self.prelude.refine.alias, &[level], &arguments)
            }
            _ => {
                let levels = [level, self.infer_body_level(domain, body)?];
                self.apply_constant(self.prelude.sigma.alias, &levels, &arguments)
            }
        })
    }

    /// `ty ↠` one of `candidates`, with `argument_count` arguments.
    fn match_type(
        &mut self,
        ty: Option<TermId>,
        candidates: &[TypeNames],
        argument_count: usize,
    ) -> Result<Option<TypeInstance>> {
        let Some(ty) = ty else { return Ok(None) };
        let (head, arguments) = self.reduce_to_spine(ty)?;
        let Term::Const(name, levels) = self.store.term(head) else { return Ok(None) };
        let names = candidates.iter().find(|names| names.inductive == name);
        let levels = self.store.levels(levels).to_vec();
        let names = names.filter(|_| arguments.len() == argument_count);
        Ok(names.map(|&names| TypeInstance { names, levels, arguments }))
    }

    fn match_pair_type(&mut self, ty: Option<TermId>) -> Result<Option<TypeInstance>> {
        self.match_type(ty, &[self.prelude.sigma, self.prelude.refine], 2)
    }

    fn match_identity_type(&mut self, ty: Option<TermId>) -> Result<Option<TypeInstance>> {
        self.match_type(ty, &[self.prelude.identity], 3)
    }

    fn elaborate_pair(&mut self, a: TermId, b: TermId, expected: Option<TermId>) -> Result<TermId> {
        if let Some(TypeInstance { names, levels, arguments }) = self.match_pair_type(expected)? {
            let a = self.elaborate_term(a, Some(arguments[0]))?;
            let second_type = self.store.add(Term::App(arguments[1], a));
            let arguments =
                [arguments[0], arguments[1], a, self.elaborate_term(b, Some(second_type))?];
            return Ok(self.apply_constant(names.constructor, &levels, &arguments));
        }
        let (a, b) = (self.elaborate_term(a, None)?, self.elaborate_term(b, None)?);
        let (first_type, second_type) = (self.infer_type(a)?, self.infer_type(b)?);
        let levels = [self.infer_level(first_type)?, self.infer_level(second_type)?];
        let arguments = [first_type, self.store.add(Term::Lam(first_type, second_type)), a, b];
        Ok(self.apply_constant(self.prelude.sigma.constructor, &levels, &arguments))
    }

    fn elaborate_projection(&mut self, pair: TermId, field: u32) -> Result<Term> {
        let value = self.elaborate_term(pair, None)?;
        let ty = self.infer_type(value)?;
        let names = self.match_pair_type(Some(ty))?.map_or(self.prelude.sigma, |ty| ty.names);
        Ok(Term::Proj { structure: names.inductive, field, value })
    }

    fn elaborate_refl(&mut self, value: TermId, expected: Option<TermId>) -> Result<TermId> {
        let carrier = self.match_identity_type(expected)?.map(|ty| ty.arguments[0]);
        let value = self.elaborate_term(value, carrier)?;
        let carrier = carrier.map_or_else(|| self.infer_type(value), Ok)?;
        let levels = [self.infer_level(carrier)?];
        Ok(self.apply_constant(self.prelude.identity.constructor, &levels, &[carrier, value]))
    }

    fn elaborate_j(&mut self, motive: TermId, base: TermId, path: TermId) -> Result<TermId> {
        let (motive, path) = (self.elaborate_term(motive, None)?, self.elaborate_term(path, None)?);
        let path_type = self.infer_type(path)?;
        let (carrier_level, indices) = match self.match_identity_type(Some(path_type))? {
            Some(ty) => (ty.levels[0], ty.arguments),
            None => (self.zero, vec![self.prop; 3]),
        };
        let base_type = self.store.add(Term::App(motive, indices[1]));
        let base = self.elaborate_term(base, Some(base_type))?;
        let levels = [carrier_level, self.infer_level(base_type)?];
        let arguments = [indices[0], motive, indices[1], indices[2], base, path];
        Ok(self.apply_constant(self.prelude.transport, &levels, &arguments))
    }
}
