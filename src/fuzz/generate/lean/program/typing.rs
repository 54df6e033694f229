//! The types of normal forms, and a test for two of them that are certainly not convertible.

use super::{Attempt, Discarded, ProgramBuilder, Typed};
use crate::fuzz::generate::builder::Locals;
use crate::syntax::{Kind, LevelId, LevelsId, NameId, Term, TermId};

/// A type that is a constant applied to arguments.
pub struct DataType {
    pub name: NameId,
    pub levels: LevelsId,
    pub arguments: Locals,
}

/// A function type with some of its arguments, which are substituted only on demand.
pub struct Telescope {
    rest: TermId,
    pending: Vec<TermId>,
}

impl Telescope {
    pub fn new(ty: TermId) -> Telescope {
        Telescope { rest: ty, pending: Vec::new() }
    }

    /// The normal form of the type that remains.
    pub fn compute_result(&self, program: &mut ProgramBuilder) -> Attempt<TermId> {
        let rest = program.substitute_values(self.rest, &self.pending)?;
        program.normalize_term(rest)
    }

    /// The next domain and codomain, without the pending arguments.
    fn split_pi(&mut self, program: &mut ProgramBuilder) -> Attempt<(TermId, TermId)> {
        if !matches!(program.builder.get_term(self.rest), Term::Pi(..)) {
            *self = Telescope::new(self.compute_result(program)?);
        }
        match program.builder.get_term(self.rest) {
            Term::Pi(domain, codomain) => Ok((domain, codomain)),
            _ => Err(Discarded),
        }
    }

    /// The normal form of the next parameter's type.
    pub fn compute_domain(&mut self, program: &mut ProgramBuilder) -> Attempt<TermId> {
        let (domain, _) = self.split_pi(program)?;
        let domain = program.substitute_values(domain, &self.pending)?;
        program.normalize_term(domain)
    }

    pub fn push_arguments(
        &mut self,
        program: &mut ProgramBuilder,
        arguments: &[TermId],
    ) -> Attempt<()> {
        for &argument in arguments {
            self.rest = self.split_pi(program)?.1;
            self.pending.push(argument);
        }
        Ok(())
    }
}

impl ProgramBuilder<'_> {
    /// The normal type of a function of type `ty` applied to `arguments`.
    pub(super) fn apply_type(&mut self, ty: TermId, arguments: &[TermId]) -> Attempt<TermId> {
        let mut telescope = Telescope::new(ty);
        telescope.push_arguments(self, arguments)?;
        telescope.compute_result(self)
    }

    pub(super) fn split_data_type(&self, ty: TermId) -> Option<DataType> {
        let (head, arguments) = self.builder.split_app(ty);
        let Term::Const(name, levels) = self.builder.get_term(head) else { return None };
        Some(DataType { name, levels, arguments })
    }

    /// The constant `name` at `levels`. Its type is not normalized.
    pub(super) fn make_constant(&mut self, name: NameId, levels: LevelsId) -> Typed {
        let ty = self.instantiate_constant(self.builder.get_constant(name).ty, name, levels);
        Typed { term: self.builder.add_term(Term::Const(name, levels)), ty }
    }

    pub(super) fn count_fields(&self, constructor: NameId) -> u32 {
        match self.builder.get_constant(constructor).kind {
            Kind::Constructor(info) => info.fields,
            _ => 1,
        }
    }

    /// The only constructor of `data`, and its projections of `term`.
    pub(super) fn list_projections(&mut self, term: TermId, data: &DataType) -> (Typed, Locals) {
        let info = self.find_inductive(data.name).expect("`data` has projections");
        let constructor = info.constructors[0];
        let fields = 0..self.count_fields(constructor);
        let projections =
            fields.map(|field| self.builder.make_proj(data.name, field, term)).collect();
        (self.make_constant(constructor, data.levels), projections)
    }

    pub(super) fn project_field(&mut self, value: Typed, field: usize) -> Attempt<Typed> {
        let data = self.split_data_type(value.ty).ok_or(Discarded)?;
        let (constructor, projections) = self.list_projections(value.term, &data);
        let mut telescope = Telescope::new(constructor.ty);
        telescope.push_arguments(self, &[&data.arguments, &projections[..field]].concat())?;
        Ok(Typed { term: projections[field], ty: telescope.compute_domain(self)? })
    }

    /// A new variable of type `domain`, which is not added to the scope, and `body` at it.
    pub(super) fn open_binder(&mut self, domain: TermId, body: TermId) -> Attempt<[TermId; 2]> {
        let local = self.builder.make_local(domain);
        Ok([local, self.substitute_values(body, &[local])?])
    }

    /// The normal type of the normal form `id`.
    pub(super) fn infer_type(&mut self, id: TermId) -> Attempt<TermId> {
        let (head, arguments) = self.builder.split_app(id);
        let head_type = match self.builder.get_term(head) {
            Term::Local(_) => self.builder.get_local_type(head),
            Term::Const(name, levels) => self.make_constant(name, levels).ty,
            Term::Nat(_) => self.builder.build_term("Nat", &[]),
            Term::Sort(level) => self.builder.build_term_at(level, "Sort (succ l)", &[]),
            Term::Pi(domain, body) => {
                let [_, body] = self.open_binder(domain, body)?;
                let (domain, body) = (self.infer_level(domain)?, self.infer_level(body)?);
                let level = self.simplify_imax(domain, body)?;
                self.builder.make_sort(level)
            }
            Term::Lam(domain, body) => {
                let [local, body] = self.open_binder(domain, body)?;
                let codomain = self.infer_type(body)?;
                self.builder.bind_locals(Term::Pi, &[local], codomain)
            }
            Term::Proj { field, value, .. } => {
                let ty = self.infer_type(value)?;
                self.project_field(Typed { term: value, ty }, field as usize)?.ty
            }
            _ => return Err(Discarded),
        };
        self.apply_type(head_type, &arguments)
    }

    /// The level of the sort of the normal type `ty`.
    pub(super) fn infer_level(&mut self, ty: TermId) -> Attempt<LevelId> {
        let sort = self.infer_type(ty)?;
        let Term::Sort(level) = self.builder.get_term(sort) else { return Err(Discarded) };
        Ok(level)
    }

    pub(super) fn is_proposition(&mut self, ty: TermId) -> Attempt<bool> {
        if let Term::Pi(domain, body) = self.builder.get_term(ty) {
            let [_, body] = self.open_binder(domain, body)?;
            return self.is_proposition(body);
        }
        let level = self.infer_level(ty)?;
        Ok(self.builder.is_always_zero(level))
    }

    /// Whether two terms of one type differ even after every η-expansion and outside proofs. If
    /// so, they are convertible in no edition.
    pub(super) fn are_distinct(&mut self, left: TermId, right: TermId) -> Attempt<bool> {
        let (left, right) = (self.normalize_term(left)?, self.normalize_term(right)?);
        if left == right {
            return Ok(false);
        }
        let ty = self.infer_type(left)?;
        if self.is_proposition(ty)? {
            return Ok(false);
        }
        if let Term::Pi(domain, _) = self.builder.get_term(ty) {
            let local = self.builder.make_local(domain);
            let [left, right] = [left, right].map(|side| self.builder.make_app(side, &[local]));
            return self.are_distinct(left, right);
        }
        let Some(data) = self.split_data_type(ty).filter(|data| self.is_structure(data.name))
        else {
            return self.are_heads_distinct(left, right);
        };
        let [left, right] = [left, right].map(|side| self.list_projections(side, &data).1);
        for (left, right) in left.into_iter().zip(right) {
            if self.are_distinct(left, right)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Like [`Self::are_distinct`], for normal forms to whose heads no η applies.
    fn are_heads_distinct(&mut self, left: TermId, right: TermId) -> Attempt<bool> {
        Ok(match (self.builder.get_term(left), self.builder.get_term(right)) {
            (Term::App(f, a), Term::App(g, b)) => {
                self.are_heads_distinct(f, g)? || self.are_distinct(a, b)?
            }
            (Term::Pi(domain, body), Term::Pi(other_domain, other_body)) => {
                let [local, body] = self.open_binder(domain, body)?;
                let other_body = self.substitute_values(other_body, &[local])?;
                self.are_distinct(domain, other_domain)? || self.are_distinct(body, other_body)?
            }
            (Term::Proj { field, value, .. }, Term::Proj { field: index, value: other, .. }) => {
                field != index || self.are_heads_distinct(value, other)?
            }
            _ => left != right,
        })
    }
}
