//! K-Quotient. The prescribed types are patterns, matched against the terms as written.

use super::checker::{NbeChecker, Result};
use super::error::CheckError;
use crate::kernel::{Dependant, Rule};
use crate::syntax::{Constant, Kind, Level, LevelId, NameId, QuotientPart, Term, TermId};

enum Pattern {
    /// A de Bruijn level: 0 is the outermost binder.
    Var(u32),
    Prop,
    /// The sort at the level parameter with this index.
    Sort(usize),
    /// `Sort (max 1 u)`, for the first level parameter.
    DataSort,
    /// A constant at the level parameter with this index.
    Const(&'static str, usize),
    Pi(&'static [Pattern], &'static Pattern),
    App(&'static Pattern, &'static [Pattern]),
}

use Pattern::{App, Const, DataSort, Pi, Prop, Sort, Var};

/// A constant's name, number of level parameters and type.
struct Signature(&'static str, usize, Pattern);

const ALPHA: Pattern = Var(0);
/// `α → α → Prop`
const RELATION: Pattern = Pi(&[ALPHA, ALPHA], &Prop);
/// `Quot α r`
const QUOTIENT: Pattern = App(&Const("Quot", 0), &[ALPHA, Var(1)]);
/// `Π (a b : α). r a b → Eq β (f a) (f b)`, under `α r β f`.
const RESPECTS_RELATION: Pattern = Pi(
    &[ALPHA, ALPHA, App(&Var(1), &[Var(4), Var(5)])],
    &App(&Const("Eq", 1), &[Var(2), App(&Var(3), &[Var(4)]), App(&Var(3), &[Var(5)])]),
);
/// `Π (a : α). β (Quot.mk α r a)`, under `α r β`.
const MK_CASE: Pattern =
    Pi(&[ALPHA], &App(&Var(2), &[App(&Const("Quot.mk", 0), &[ALPHA, Var(1), Var(3)])]));

const QUOT: Signature = Signature("Quot", 1, Pi(&[Sort(0), RELATION], &Sort(0)));
const QUOT_438: Signature = Signature("Quot", 1, Pi(&[Sort(0), RELATION], &DataSort));
const QUOT_MK: Signature = Signature("Quot.mk", 1, Pi(&[Sort(0), RELATION, ALPHA], &QUOTIENT));
const QUOT_LIFT: Signature = Signature(
    "Quot.lift",
    2,
    Pi(&[Sort(0), RELATION, Sort(1), Pi(&[ALPHA], &Var(2)), RESPECTS_RELATION, QUOTIENT], &Var(2)),
);
const QUOT_IND: Signature = Signature(
    "Quot.ind",
    1,
    Pi(&[Sort(0), RELATION, Pi(&[QUOTIENT], &Prop), MK_CASE, QUOTIENT], &App(&Var(2), &[Var(4)])),
);
const EQ: Signature = Signature("Eq", 1, Pi(&[Sort(0), ALPHA, ALPHA], &Prop));
const EQ_REFL: Signature =
    Signature("Eq.refl", 1, Pi(&[Sort(0), ALPHA], &App(&Const("Eq", 0), &[ALPHA, Var(1), Var(1)])));

impl NbeChecker<'_> {
    /// K-Quotient: the constant at `position` has the name and type of `part`, and the constants
    /// that this type mentions are the standard ones.
    pub fn check_quotient(&mut self, position: usize, part: QuotientPart) -> Result<()> {
        let (signature, dependencies): (_, &[&'static str]) = match part {
            QuotientPart::Type if self.is_lean_438() => (QUOT_438, &[]),
            QuotientPart::Type => (QUOT, &[]),
            QuotientPart::Ctor => (QUOT_MK, &["Quot"]),
            QuotientPart::Lift => (QUOT_LIFT, &["Quot", "Eq"]),
            QuotientPart::Ind => (QUOT_IND, &["Quot", "Quot.mk"]),
        };
        let constant = self.get_constant(position as u32);
        let get_name = |this: &Self| this.store.label(constant.name);
        let has_name = self.to_problem().is_spelled(constant.name, signature.0);
        self.require_premise(has_name, Rule::Quotient, |this| CheckError::MetadataMismatch {
            name: get_name(this),
            field: "name",
            declared: get_name(this),
            expected: signature.0.into(),
        })?;
        self.require_premise(self.has_signature(constant, &signature), Rule::Quotient, |this| {
            CheckError::QuotientTypeMismatch { name: get_name(this) }
        })?;
        for &dependency in dependencies {
            let is_standard = self.is_standard_dependency(position, dependency);
            self.require_premise(is_standard, Rule::Quotient, |this| {
                CheckError::QuotientDependency { name: get_name(this), dependency }
            })?;
        }
        Ok(())
    }

    /// Whether `path` names a dependency of the constant at `position` that is the standard `Eq`,
    /// or otherwise was declared by K-Quotient.
    fn is_standard_dependency(&mut self, position: usize, path: &str) -> bool {
        let mut find_constant = |path| {
            let found = self.find_dependency(Dependant::Constant(position), path)?;
            Some(self.get_constant(found))
        };
        let Some(constant) = find_constant(path) else { return false };
        if path != EQ.0 {
            return matches!(constant.kind, Kind::Quotient(_));
        }
        let (Kind::Inductive(inductive), Some(refl)) = (&constant.kind, find_constant(EQ_REFL.0))
        else {
            return false;
        };
        inductive.params == 2
            && *inductive.all == [constant.name]
            && *inductive.constructors == [refl.name]
            && self.has_signature(constant, &EQ)
            && self.has_signature(refl, &EQ_REFL)
    }

    fn has_signature(
        &self,
        constant: &Constant,
        Signature(_, level_count, ty): &Signature,
    ) -> bool {
        constant.level_params.len() == *level_count
            && self.match_pattern(constant.ty, ty, 0, &constant.level_params)
    }

    /// Whether `level` is written `1` or `succ 0`.
    fn is_written_one(&self, level: LevelId) -> bool {
        match self.store.level(level) {
            Level::Succ(zero) => self.store.level(zero) == Level::Concrete(0),
            level => level == Level::Concrete(1),
        }
    }

    /// Whether `term`, which is under `depth` binders, is `pattern` at the level parameters
    /// `params`. The size of the pattern bounds the recursion.
    fn match_pattern(
        &self,
        term: TermId,
        pattern: &Pattern,
        depth: u32,
        params: &[NameId],
    ) -> bool {
        let matches =
            |term, pattern: &Pattern, depth| self.match_pattern(term, pattern, depth, params);
        let is_param =
            |level: LevelId, index: usize| self.store.level(level) == Level::Var(params[index]);
        match (pattern, self.store.term(term)) {
            (&Pi([], rest) | &App(rest, []), _) => matches(term, rest, depth),
            (&Pi([first, others @ ..], result), Term::Pi(domain, codomain)) => {
                matches(domain, first, depth) && matches(codomain, &Pi(others, result), depth + 1)
            }
            (&App(head, [others @ .., last]), Term::App(function, argument)) => {
                matches(function, &App(head, others), depth) && matches(argument, last, depth)
            }
            (&Var(level), Term::Var(index)) => index == depth - 1 - level,
            (Prop, Term::Sort(level)) => self.store.level(level) == Level::Concrete(0),
            (&Sort(index), Term::Sort(level)) => is_param(level, index),
            (DataSort, Term::Sort(level)) => {
                matches!(self.store.level(level), Level::Max(one, u) if self.is_written_one(one) && is_param(u, 0))
            }
            (&Const(path, index), Term::Const(name, levels)) => {
                self.to_problem().is_spelled(name, path)
                    && matches!(self.store.levels(levels), &[level] if is_param(level, index))
            }
            _ => false,
        }
    }
}
