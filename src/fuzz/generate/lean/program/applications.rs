//! Applications, eliminations, local bindings and definitions.

use super::typing::Telescope;
use super::{Attempt, Discarded, ProgramBuilder, Typed};
use crate::fuzz::generate::builder::Locals;
use crate::syntax::{Kind, Term, TermId};

/// The distribution of the number of consecutive binders. The long ones pass the sizes at which a
/// bit mask or a small buffer ends.
const BINDER_COUNTS: [usize; 20] = [1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 5, 9, 0];
const LONG_BINDER_COUNTS: [usize; 4] = [17, 33, 63, 67];

impl ProgramBuilder<'_> {
    /// `prefix`, and then `count` random arguments for a function of type `ty`.
    pub(super) fn generate_arguments(
        &mut self,
        ty: TermId,
        prefix: &[TermId],
        count: usize,
        size: usize,
    ) -> Attempt<Vec<TermId>> {
        let (mut telescope, mut arguments) = (Telescope::new(ty), prefix.to_vec());
        telescope.push_arguments(self, prefix)?;
        for _ in 0..count {
            let domain = telescope.compute_domain(self)?;
            let share = (size + self.builder.rng.draw_index(2 * size + count)) / (2 * count);
            let argument = *arguments.push_mut(self.generate_term(domain, share.min(size))?);
            telescope.push_arguments(self, &[argument])?;
        }
        Ok(arguments)
    }

    /// `head` applied to `prefix` and to `count` random arguments.
    pub(super) fn apply_head(
        &mut self,
        head: Typed,
        prefix: &[TermId],
        count: usize,
        size: usize,
    ) -> Attempt<Typed> {
        let arguments = self.generate_arguments(head.ty, prefix, count, size)?;
        self.write_application(head, &arguments, size)
    }

    /// `head` applied to `arguments`. Sometimes a partial application is the result of a program.
    pub(super) fn write_application(
        &mut self,
        head: Typed,
        arguments: &[TermId],
        size: usize,
    ) -> Attempt<Typed> {
        let ty = self.apply_type(head.ty, arguments)?;
        if size == 0 || arguments.is_empty() || !self.builder.rng.draw_one_in(6) {
            return Ok(Typed { term: self.write_redex(head.term, arguments)?, ty });
        }
        let missing_count = self.builder.rng.choose(&[1, 1, 2, 3, arguments.len()]);
        let (first, rest) = arguments.split_at(arguments.len().saturating_sub(missing_count));
        let partial = Typed {
            term: self.write_redex(head.term, first)?,
            ty: self.apply_type(head.ty, first)?,
        };
        let function = self.generate_alias(partial, size.min(2)).unwrap_or(partial.term);
        Ok(Typed { term: self.builder.make_app(function, rest), ty })
    }

    /// `function` applied to `arguments`. If it is a λ, the first of them may be substituted, and
    /// the next may be bound by `let`.
    pub(super) fn write_redex(
        &mut self,
        function: TermId,
        arguments: &[TermId],
    ) -> Attempt<TermId> {
        let (lambda_count, _) = self.strip_lambdas(function, arguments.len());
        let mut draw_count = || match self.builder.rng.draw_below(3) {
            0 => lambda_count,
            _ => self.builder.rng.draw_index(lambda_count + 1),
        };
        let (first, second) = (draw_count(), draw_count());
        let (substituted_count, bound_count) = (first, first.max(second));
        let (_, body) = self.strip_lambdas(function, substituted_count);
        let function = self.substitute_values(body, &arguments[..substituted_count])?;
        let function = self.replace_by_lets(function, &arguments[substituted_count..bound_count]);
        Ok(self.builder.make_app(function, &arguments[bound_count..]))
    }

    /// `function` with a `let` for each of `values` in place of a leading λ.
    fn replace_by_lets(&mut self, function: TermId, values: &[TermId]) -> TermId {
        let (Term::Lam(ty, body), [value, rest @ ..]) = (self.builder.get_term(function), values)
        else {
            return function;
        };
        let body = self.replace_by_lets(body, rest);
        self.builder.make_let(ty, *value, body)
    }

    /// `value` applied to a random argument, or a random projection of it.
    pub(super) fn select_component(&mut self, value: Typed, size: usize) -> Attempt<Typed> {
        if let Term::Pi(..) = self.builder.get_term(value.ty) {
            let arguments = self.generate_arguments(value.ty, &[], 1, size)?;
            let term = self.builder.make_app(value.term, &arguments);
            return Ok(Typed { term, ty: self.apply_type(value.ty, &arguments)? });
        }
        let data = self.split_data_type(value.ty).filter(|data| self.has_projections(data.name));
        let (_, projections) = self.list_projections(value.term, &data.ok_or(Discarded)?);
        let field = self.builder.rng.choose_from_iter(0..projections.len()).ok_or(Discarded)?;
        self.project_field(value, field)
    }

    /// A term of type `ty` that is computed from `value`.
    pub(super) fn eliminate_value(
        &mut self,
        mut value: Typed,
        ty: TermId,
        mut size: usize,
    ) -> Attempt<TermId> {
        for _ in 0..6 {
            if value.ty == ty {
                return Ok(value.term);
            }
            let is_function = matches!(self.builder.get_term(value.ty), Term::Pi(..));
            if (is_function || !self.builder.rng.draw_one_in(3))
                && let Ok(component) = self.select_component(value, size.div_ceil(2))
            {
                (value, size) = (component, size / 2);
            } else if let Ok(result) = self.apply_recursor(value, Some(ty), size) {
                return Ok(result.term);
            } else {
                break;
            }
        }
        if self.target.is_some() { Err(Discarded) } else { Ok(self.consume_values(&[value], ty)) }
    }

    /// The recursor of the type of `major`, with random minor premises. Its motives are constant
    /// if there is a `result_type`, and otherwise hypotheses.
    pub(super) fn apply_recursor(
        &mut self,
        major: Typed,
        result_type: Option<TermId>,
        size: usize,
    ) -> Attempt<Typed> {
        let data = self.split_data_type(major.ty).ok_or(Discarded)?;
        let name = self.builder.store.find_component(Some(data.name), "rec").ok_or(Discarded)?;
        let Kind::Recursor(info) = self.builder.get_constant(name).kind.clone() else {
            return Err(Discarded);
        };
        let level = match result_type {
            Some(ty) => self.infer_level(ty)?,
            None => self.draw_level(),
        };
        let levels = [&[level], self.builder.store.levels(data.levels)].concat();
        let levels = self.builder.store.add_levels(&levels);
        let head = self.make_constant(name, levels);
        let (params, indices) = data.arguments.split_at(info.params as usize);
        let mut prefix = Vec::from_iter(params.iter().map(|&param| self.write_type(param, size)));
        let mut telescope = Telescope::new(head.ty);
        telescope.push_arguments(self, params)?;
        for _ in 0..info.motives {
            let motive_type = telescope.compute_domain(self)?;
            let motive = match result_type {
                Some(ty) => self.make_constant_motive(motive_type, ty, size),
                None => self.draw_hypothesis(motive_type),
            };
            telescope.push_arguments(self, &[*prefix.push_mut(motive)])?;
        }
        let mut arguments =
            self.generate_arguments(head.ty, &prefix, info.minors as usize, size)?;
        arguments.extend(indices.iter().map(|&index| self.write_type(index, size)));
        arguments.push(major.term);
        self.write_application(head, &arguments, size)
    }

    fn make_constant_motive(&mut self, motive_type: TermId, ty: TermId, size: usize) -> TermId {
        let Term::Pi(domain, rest) = self.builder.get_term(motive_type) else {
            return self.write_type(ty, size);
        };
        let body = self.make_constant_motive(rest, ty, size);
        self.builder.make_lambda(domain, body)
    }

    /// The result of `generate_body` under some `let`s and applied λs, which bind random programs.
    pub(super) fn bind_values(
        &mut self,
        size: usize,
        generate_body: impl FnOnce(&mut Self, usize) -> Attempt<Typed>,
    ) -> Attempt<Typed> {
        let count = match self.builder.rng.choose(&BINDER_COUNTS) {
            0 if size > 3 => self.builder.rng.choose(&LONG_BINDER_COUNTS),
            count => count.max(1),
        };
        let share = size.div_ceil(2) / count;
        let values: Attempt<Vec<_>> = (0..count).map(|_| self.synthesize_term(share)).collect();
        let (values, let_share) = (values?, self.builder.rng.draw_below(3));
        self.run_scoped(|this| {
            let (mut binders, mut parameters, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
            for value in values {
                let annotation = this.write_type(value.ty, size / count);
                let local = binders.push_mut((this.push_local(value.ty), annotation)).0;
                if this.builder.rng.draw_below(2) < let_share {
                    this.let_values.insert(local, value.term);
                } else {
                    parameters.push(local);
                    arguments.push(value.term);
                }
            }
            let body = generate_body(this, size - size / 3)?;
            let term = binders.into_iter().rfold(body.term, |term, (local, annotation)| {
                let body = this.builder.abstract_local(term, local);
                match this.let_values.get(&local) {
                    Some(&value) => this.builder.make_let(annotation, value, body),
                    None => this.builder.make_lambda(annotation, body),
                }
            });
            let function_type = this.builder.bind_locals(Term::Pi, &parameters, body.ty);
            let ty = this.apply_type(function_type, &arguments)?;
            Ok(Typed { term: this.builder.make_app(term, &arguments), ty })
        })
    }

    /// `term` under its own copy of each `let` in scope that it needs.
    fn copy_lets(&mut self, mut term: TermId) -> Attempt<TermId> {
        for local in self.scope.clone().into_iter().rev() {
            if let Some(&value) = self.let_values.get(&local)
                && let body = self.builder.abstract_local(term, local)
                && body != term
            {
                term = self.builder.make_let(self.builder.get_local_type(local), value, body);
            }
        }
        self.limit_size(term, 3000)
    }

    /// A new constant applied to the variables of `value`. It is mostly a definition.
    pub(super) fn extract_constant(&mut self, value: Typed, size: usize) -> Attempt<TermId> {
        let ty = self.write_type(value.ty, size);
        let (term, ty) = (self.copy_lets(value.term)?, self.copy_lets(ty)?);
        let call = match self.builder.rng.draw_below(12) {
            0..6 if self.is_proposition(value.ty)? => {
                self.builder.extract_constant(term, ty, Kind::Theorem)
            }
            11 if self.target.is_none() => self.builder.extract_constant(term, ty, Kind::Opaque),
            _ => self.builder.extract_definition(term, ty),
        };
        self.definitions.extend(self.split_data_type(call).map(|call| call.name));
        Ok(call)
    }

    /// An earlier definition at random levels and arguments.
    pub(super) fn call_definition(&mut self, size: usize) -> Attempt<Typed> {
        let name = self.builder.rng.choose(&self.definitions);
        let levels = [(); 2].map(|()| self.draw_level());
        let levels = self.builder.store.add_levels(&levels);
        let head = self.make_constant(name, levels);
        let count = self.builder.count_pis(head.ty) as usize;
        self.apply_head(head, &[], count, size)
    }

    /// The variables of `term` that none of `fixed`, and no type of another variable, needs.
    pub(super) fn list_replaceable_locals(&self, term: TermId, fixed: &[TermId]) -> Locals {
        let mut locals = self.builder.collect_locals(&[term], None);
        let types = locals.iter().map(|&local| self.builder.get_local_type(local));
        let needed =
            self.builder.collect_locals(&Vec::from_iter(types.chain(fixed.iter().copied())), None);
        locals.retain(|local| !needed.contains(local));
        locals
    }

    /// `value` itself, or with another term for one of its variables.
    pub(super) fn vary_term(&mut self, value: Typed, size: usize) -> Attempt<Typed> {
        let term = self.copy_lets(value.term)?;
        let locals = self.list_replaceable_locals(term, &[]);
        let index = self.builder.rng.draw_index(locals.len() + 1);
        let Some(&local) = locals.get(index) else { return Ok(value) };
        let (term, ty) = self.builder.bind_typed(&[local], term, value.ty);
        self.apply_head(Typed { term, ty }, &[], 1, size)
    }
}
