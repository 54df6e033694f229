//! K-Quotient: each of the four constants has exactly its required name and type.

use super::Result;
use super::checker::Checker;
use super::error::{TypeError, check_premise};
use crate::kernel::Dependant;
use crate::syntax::{Constant, Kind, Level, LevelId, QuotientPart, Term, TermId};

fn get_quotient_name(part: QuotientPart) -> &'static str {
    match part {
        QuotientPart::Type => "Quot",
        QuotientPart::Ctor => "Quot.mk",
        QuotientPart::Lift => "Quot.lift",
        QuotientPart::Ind => "Quot.ind",
    }
}

impl<'a> Checker<'a> {
    pub fn check_quotient(&mut self, constant: &Constant, part: QuotientPart) -> Result<()> {
        let has_required_name = self.problem.is_spelled(constant.name, get_quotient_name(part));
        check_premise(has_required_name, || TypeError::QuotientNameMismatch {
            name: self.store.label(constant.name),
            expected: get_quotient_name(part),
        })?;
        let levels = self.mk_level_params(&constant.level_params);
        let level_count = if part == QuotientPart::Lift { 2 } else { 1 };
        check_premise(levels.len() == level_count, || TypeError::QuotientLevelCountMismatch {
            name: get_quotient_name(part),
            declared: levels.len(),
            expected: level_count,
        })?;
        let (u, v) = (levels[0], levels[level_count - 1]);
        for sort in self.list_quotient_sorts(u) {
            if constant.ty == self.build_quotient_type(part, [u, v, sort])? {
                return Ok(());
            }
        }
        Err(TypeError::QuotientTypeMismatch { name: get_quotient_name(part) }.into())
    }

    /// The ways to write the level of the sort of `Quot.{u} α r`.
    fn list_quotient_sorts(&mut self, u: LevelId) -> Vec<LevelId> {
        if !self.is_lean_438() {
            return vec![u];
        }
        let zero = self.add_level(Level::Concrete(0));
        let ones = [Level::Succ(zero), Level::Concrete(1)].map(|one| self.add_level(one));
        ones.map(|one| self.add_level(Level::Max(one, u))).into()
    }

    fn build_quotient_type(
        &mut self,
        part: QuotientPart,
        [u, v, quotient_sort]: [LevelId; 3],
    ) -> Result<TermId> {
        let (sort, prop) = (self.add_term(Term::Sort(u)), self.mk_prop());
        let alpha = self.push_local(sort)?;
        let relation = self.mk_arrows(&[alpha, alpha], prop);
        let r = self.push_local(relation)?;
        let rest = match part {
            QuotientPart::Type => self.add_term(Term::Sort(quotient_sort)),
            QuotientPart::Ctor => {
                let quot = self.apply_quotient_constant(QuotientPart::Type, u, [alpha, r])?;
                self.mk_arrows(&[alpha], quot)
            }
            QuotientPart::Lift => self.build_lift_type(u, v, [alpha, r])?,
            QuotientPart::Ind => self.build_ind_type(u, [alpha, r])?,
        };
        self.abstract_locals(Term::Pi, &[alpha, r], rest)
    }

    /// `Π (β : Sort v) (f : α → β). (Π a b. r a b → Eq β (f a) (f b)) → Quot α r → β`
    fn build_lift_type(
        &mut self,
        u: LevelId,
        v: LevelId,
        [alpha, r]: [TermId; 2],
    ) -> Result<TermId> {
        let quot = self.apply_quotient_constant(QuotientPart::Type, u, [alpha, r])?;
        let (eq, sort) = (self.resolve_eq(v)?, self.add_term(Term::Sort(v)));
        let beta = self.push_local(sort)?;
        let function = self.mk_arrows(&[alpha], beta);
        let (f, a, b) =
            (self.push_local(function)?, self.push_local(alpha)?, self.push_local(alpha)?);
        let (related, fa, fb) =
            (self.mk_app(r, &[a, b]), self.mk_app(f, &[a]), self.mk_app(f, &[b]));
        let equal = self.mk_app(eq, &[beta, fa, fb]);
        let respects = self.mk_arrows(&[related], equal);
        let respects = self.abstract_locals(Term::Pi, &[a, b], respects)?;
        let rest = self.mk_arrows(&[respects, quot], beta);
        self.abstract_locals(Term::Pi, &[beta, f], rest)
    }

    /// `Π (β : Quot α r → Prop). (Π a. β (Quot.mk α r a)) → Π q. β q`
    fn build_ind_type(&mut self, u: LevelId, [alpha, r]: [TermId; 2]) -> Result<TermId> {
        let quot = self.apply_quotient_constant(QuotientPart::Type, u, [alpha, r])?;
        let (mk, prop) =
            (self.apply_quotient_constant(QuotientPart::Ctor, u, [alpha, r])?, self.mk_prop());
        let motive_type = self.mk_arrows(&[quot], prop);
        let (beta, a, q) =
            (self.push_local(motive_type)?, self.push_local(alpha)?, self.push_local(quot)?);
        let class = self.mk_app(mk, &[a]);
        let (motive_of_mk, conclusion) = (self.mk_app(beta, &[class]), self.mk_app(beta, &[q]));
        let minor_type = self.abstract_locals(Term::Pi, &[a], motive_of_mk)?;
        let hypothesis = self.push_local(minor_type)?;
        self.abstract_locals(Term::Pi, &[beta, hypothesis, q], conclusion)
    }

    /// The constant named `path`, if the quotient constant being checked depends on it.
    fn find_own_dependency(&self, path: &str) -> Option<&'a Constant> {
        self.find_dependency(Dependant::Constant(self.scope.earlier), path)
    }

    /// `part.{u} α r`, if that part was declared by this rule.
    fn apply_quotient_constant(
        &mut self,
        part: QuotientPart,
        u: LevelId,
        args: [TermId; 2],
    ) -> Result<TermId> {
        let is_part =
            |c: &&Constant| matches!(c.kind, Kind::Quotient(declared) if declared == part);

        let constant = self
            .find_own_dependency(get_quotient_name(part))
            .filter(is_part)
            .ok_or_else(|| TypeError::MissingQuotientConstant { name: get_quotient_name(part) })?;
        let head = self.mk_const(constant.name, &[u]);
        Ok(self.mk_app(head, &args))
    }

    /// `Eq.{v}`, if it is the inductive `Eq.{u} : Π (α : Sort u). α → α → Prop`, alone in its
    /// block, with two parameters and the one constructor `Eq.refl : Π α a. Eq α a a`.
    fn resolve_eq(&mut self, v: LevelId) -> Result<TermId> {
        if let [Some(eq), Some(refl)] = ["Eq", "Eq.refl"].map(|path| self.find_own_dependency(path))
            && let (Kind::Inductive(inductive), &[u]) = (&eq.kind, &*eq.level_params)
            && *inductive.all == [eq.name]
            && *inductive.constructors == [refl.name]
            && inductive.params == 2
        {
            let u = self.add_level(Level::Var(u));
            let (sort, prop) = (self.add_term(Term::Sort(u)), self.mk_prop());
            let alpha = self.push_local(sort)?;
            let a = self.push_local(alpha)?;
            let (relation, head) =
                (self.mk_arrows(&[alpha, alpha], prop), self.mk_const(eq.name, &[u]));
            let reflexive = self.mk_app(head, &[alpha, a, a]);
            if eq.ty == self.abstract_locals(Term::Pi, &[alpha], relation)?
                && refl.ty == self.abstract_locals(Term::Pi, &[alpha, a], reflexive)?
            {
                return Ok(self.mk_const(eq.name, &[v]));
            }
        }
        Err(TypeError::InvalidEq.into())
    }
}
