//! The type of a translated term, if it is well typed. Any other gets some type, by default `Prop`.

use super::Result;
use super::elaborate::Elaborator;
use crate::syntax::{Kind, Level, LevelId, NameId, Term, TermId};

impl Elaborator<'_> {
    pub fn infer_type(&mut self, term: TermId) -> Result<TermId> {
        if let Some(&ty) = self.inferred_types.get(&term) {
            return Ok(ty);
        }
        let ty = self.run_step(|this| this.infer_by_rule(term))?.unwrap_or(self.prop);
        self.inferred_types.insert(term, ty);
        Ok(ty)
    }

    fn infer_by_rule(&mut self, term: TermId) -> Result<Option<TermId>> {
        Ok(Some(match self.store.term(term) {
            Term::Local(index) => self.locals[index as usize].ty,
            Term::Sort(level) => self.add_sort(Level::Succ(level))?,
            Term::Pi(domain, body) => {
                let level =
                    Level::IMax(self.infer_level(domain)?, self.infer_body_level(domain, body)?);
                self.add_sort(level)?
            }
            Term::Lam(domain, body) => {
                let local = self.push_local(domain, None);
                let body = self.instantiate(body, local)?;
                let ty = self.infer_type(body)?;
                let codomain = self.abstract_local(ty, local)?;
                self.store.add(Term::Pi(domain, codomain))
            }
            Term::App(function, argument)
                if let Some((_, codomain)) = self.infer_pi(function)? =>
            {
                self.instantiate(codomain, argument)?
            }
            Term::Let { value, body, .. } => {
                let body = self.instantiate(body, value)?;
                self.infer_type(body)?
            }
            Term::Const(name, levels) => {
                return self.instantiate_constant((name, levels), |constant| Some(constant.ty));
            }
            Term::Proj { structure, field, value } => {
                return self.infer_projection(structure, field, value);
            }
            Term::Nat(_) => self.apply_named("Nat", &[]),
            Term::Str(_) => self.apply_named("String", &[]),
            Term::Bytes(_) => self.apply_named("ByteArray", &[]),
            _ => return Ok(None),
        }))
    }

    /// The constant `path`, without levels, applied to `arguments`.
    pub fn apply_named(&mut self, path: &str, arguments: &[TermId]) -> TermId {
        let name = self.store.add_path(path);
        self.apply_constant(name, &[], arguments)
    }

    fn add_sort(&mut self, level: Level) -> Result<TermId> {
        let level = self.simplify_level(level)?;
        Ok(self.store.add(Term::Sort(level)))
    }

    fn infer_projection(
        &mut self,
        structure: NameId,
        field: u32,
        value: TermId,
    ) -> Result<Option<TermId>> {
        let value_type = self.infer_type(value)?;
        let (head, mut arguments) = self.reduce_to_spine(value_type)?;
        let (Term::Const(_, levels), Some(Kind::Inductive(info))) =
            (self.store.term(head), self.get_kind(head))
        else {
            return Ok(None);
        };
        let Some(&constructor) = info.constructors.first() else { return Ok(None) };
        arguments.truncate(info.params as usize);
        let head = self.store.add(Term::Const(constructor, levels));
        let mut partial = self.apply_arguments(head, &arguments);
        for field in 0..field {
            let previous = self.store.add(Term::Proj { structure, field, value });
            if self.run_step(|this| this.infer_pi(partial))?.is_none() {
                return Ok(None);
            }
            partial = self.store.add(Term::App(partial, previous));
        }
        Ok(self.infer_pi(partial)?.map(|(domain, _)| domain))
    }

    /// `ty ↠ Π A. B`
    pub fn match_pi(&mut self, ty: TermId) -> Result<Option<(TermId, TermId)>> {
        let normal_form = self.whnf(ty)?;
        let Term::Pi(domain, codomain) = self.store.term(normal_form) else { return Ok(None) };
        Ok(Some((domain, codomain)))
    }

    /// `function ⇒↠ Π A. B`
    pub fn infer_pi(&mut self, function: TermId) -> Result<Option<(TermId, TermId)>> {
        let ty = self.infer_type(function)?;
        self.match_pi(ty)
    }

    /// `ty ⇒↠ Sort l`, or else 0.
    pub fn infer_level(&mut self, ty: TermId) -> Result<LevelId> {
        let sort = self.infer_type(ty)?;
        let sort = self.whnf(sort)?;
        Ok(if let Term::Sort(level) = self.store.term(sort) { level } else { self.zero })
    }

    /// `Γ, domain ⊢ body ⇒↠ Sort l`, or else 0.
    pub fn infer_body_level(&mut self, domain: TermId, body: TermId) -> Result<LevelId> {
        let local = self.push_local(domain, None);
        let body = self.instantiate(body, local)?;
        self.infer_level(body)
    }
}
