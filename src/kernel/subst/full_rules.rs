//! The judgements of the full layer, apart from `let`, projections, literals and replays.

use super::Result;
use super::checker::{Checker, Terms};
use super::error::{Subject, TypeError, check_premise};
use super::explain::Locate;
use super::infer::InferMode;
use super::instantiate::Telescope;
use crate::syntax::{Inductive, Kind, NameId, Term, TermId};

/// A type `S params indices`, where `S` is an inductive type with one constructor.
pub struct StructureInfo<'a> {
    pub name: NameId,
    pub inductive: &'a Inductive,
    /// The constructor, at the levels of the type.
    pub constructor: TermId,
    pub params: Terms,
    pub fields: u32,
}

impl<'a> Checker<'a> {
    /// K-Refine: from `A ⇒↠ Sort k` and `Γ, A ⊢ P ⇒↠ Prop`, `Refine A. P ⇒ Sort (max 1 k)`.
    pub fn infer_refine(&mut self, a: TermId, p: TermId, mode: InferMode) -> Result<TermId> {
        let k = self.infer_sort_level(a, mode, Subject::RefineType)?;
        if mode == InferMode::Check {
            let l = self.infer_sort_level_under(a, p, mode, Subject::RefinePredicate)?;
            check_premise(self.is_always_zero(l)?, || TypeError::PredicateNotAProposition)
                .locate_at(p)?;
        }
        let level = self.mk_max_one(k)?;
        Ok(self.add_term(Term::Sort(level)))
    }

    /// K-Refine: from `a ⇐ A` and `h ⇐ P[a]`, `(a, h) ⇐ Refine A. P`.
    pub fn check_refinement(&mut self, a: TermId, h: TermId, ty: TermId, p: TermId) -> Result<()> {
        self.check_term(a, ty, Subject::RefineValue)?;
        let predicate = self.instantiate(p, &mut [a].into())?;
        self.check_term(h, predicate, Subject::RefineProof)
    }

    /// K-Universe-Ascent: if `c` is declared earlier, `c.{l…} ⇒` its type at those levels.
    pub fn infer_constant(&mut self, term: TermId, name: NameId) -> Result<TermId> {
        let Some(constant) = self.get_constant(name) else {
            return Err(TypeError::UnknownConstant { name: self.store.label(name) }.into());
        };
        self.instantiate_constant(term, constant, constant.ty)
    }

    /// The type of `function` applied to `args`, which are not checked. `None` if the type has too
    /// few binders.
    pub fn consume_arguments(
        &mut self,
        function: TermId,
        args: &[TermId],
    ) -> Result<Option<Telescope>> {
        let mut ty = Telescope::new(self.infer_type(function)?);
        for &arg in args {
            if self.consume_binder(&mut ty)?.is_none() {
                return Ok(None);
            }
            ty.values.push(arg);
        }
        Ok(Some(ty))
    }

    /// Whether the type of `ty` reduces to a sort that is always `Prop`. `None` if it reduces to
    /// no sort: `ty` is then neither a proposition nor known not to be one.
    pub fn classify_proposition(&mut self, ty: TermId) -> Result<Option<bool>> {
        let Some(sort) = self.try_infer_type(ty)? else { return Ok(None) };
        let sort = self.whnf(sort)?;
        let Term::Sort(level) = self.get_term(sort) else { return Ok(None) };
        self.is_always_zero(level).map(Some)
    }

    /// `ty ↠ S params indices`, for an inductive type `S` with one constructor.
    pub fn as_structure_like(&mut self, ty: TermId) -> Result<Option<StructureInfo<'a>>> {
        let ty = self.whnf(ty)?;
        let (head, mut params) = self.get_app_spine(ty);
        if let Term::Const(name, levels) = self.get_term(head)
            && let Some(Kind::Inductive(inductive)) = self.get_kind(head)
            && let [constructor_name] = *inductive.constructors
            && let Some(Kind::Constructor(declared)) =
                self.get_reducible_constant(constructor_name).map(|c| &c.kind)
            && params.len() == inductive.params as usize + inductive.indices as usize
        {
            params.truncate(inductive.params as usize);
            self.budget.add_steps(self.store.levels(levels).len());
            let constructor = self.add_term(Term::Const(constructor_name, levels));
            return Ok(Some(StructureInfo {
                name,
                inductive,
                constructor,
                params,
                fields: declared.fields,
            }));
        }
        Ok(None)
    }
}
