//! Generating a program of a given type, or of any type.
//!
//! A `size` is about the number of constructs in the result. It decreases on every recursive path
//! that does not make the type smaller.

use super::productions::{COMBINATORS, CONTAINERS, DEPENDENT_FUNCTIONS};
use super::typing::DataType;
use super::{Attempt, Discarded, ProgramBuilder, Typed};
use crate::fuzz::generate::builder::Binder;
use crate::syntax::{Kind, LevelId, QuotientPart, Term, TermId, Theory, descend};

/// The greatest size of a term that is used again.
const MAX_REUSED_NODES: u32 = 150;

impl ProgramBuilder<'_> {
    pub(super) fn generate_term(&mut self, ty: TermId, size: usize) -> Attempt<TermId> {
        for _ in 0..size.min(2) {
            let attempt = self.run_scoped(|this| {
                let term = descend(|| this.generate_compound(ty, size - 1))?;
                this.limit_size(term, 200 + 100 * size as u32)
            });
            if let Ok(term) = attempt {
                self.record_term(Typed { term, ty });
                return Ok(term);
            }
        }
        self.generate_leaf(ty)
    }

    fn record_term(&mut self, value: Typed) {
        if (4..=MAX_REUSED_NODES).contains(&self.count_nodes(value.term)) {
            self.history.push((value, self.scope.len()));
        }
    }

    fn get_target_term(&self, ty: TermId) -> Option<TermId> {
        self.target.filter(|target| target.value.ty == ty).map(|target| target.value.term)
    }

    /// A variable in scope whose type satisfies `is_suitable`. Inner ones are more likely.
    fn draw_variable(&mut self, is_suitable: impl Fn(&Self, TermId) -> bool) -> Option<Typed> {
        let visible = &self.scope[self.target.map_or(0, |target| target.scope_length)..];
        let typed =
            visible.iter().rev().map(|&term| Typed { term, ty: self.builder.get_local_type(term) });
        let candidates = Vec::from_iter(typed.filter(|variable| is_suitable(self, variable.ty)));
        let count = candidates.len().clamp(1, self.builder.rng.choose(&[2, usize::MAX]));
        candidates.get(self.builder.rng.draw_index(count)).copied()
    }

    pub(super) fn generate_leaf(&mut self, ty: TermId) -> Attempt<TermId> {
        if !self.builder.rng.draw_one_in(4)
            && let Some(variable) = self.draw_variable(|_, other| other == ty)
        {
            return Ok(variable.term);
        }
        if let Some(term) = self.get_target_term(ty) {
            return Ok(term);
        }
        let odds = if matches!(self.builder.get_term(ty), Term::Pi(..)) { 2 } else { 5 };
        if self.target.is_none() && self.builder.rng.draw_one_in(odds) {
            return Ok(self.draw_hypothesis(ty));
        }
        self.run_scoped(|this| this.introduce_type(ty, 0)).or_else(|_| Ok(self.draw_hypothesis(ty)))
    }

    fn generate_compound(&mut self, ty: TermId, size: usize) -> Attempt<TermId> {
        let is_free = self.get_target_term(ty).is_none();
        let is_function = matches!(self.builder.get_term(ty), Term::Pi(..));
        if is_free && is_function && !self.builder.rng.draw_one_in(4) {
            return self.introduce_type(ty, size + 1);
        }
        let is_number = self.is_constant(ty, "Nat") || self.is_constant(ty, "Bool");
        let is_data = self.split_data_type(ty).is_some();
        match self.builder.rng.draw_below(24) {
            0..4 if is_free && is_number => self.apply_operation(ty, size),
            0..3 | 4
                if is_free && (is_data || matches!(self.builder.get_term(ty), Term::Sort(_))) =>
            {
                self.introduce_type(ty, size)
            }
            0..5 if self.target.is_none() => self.apply_hypothesis(ty, size),
            5..10
                if let Some(variable) =
                    self.draw_variable(|this, other| this.can_yield(other, ty)) =>
            {
                self.eliminate_value(variable, ty, size)
            }
            5..7 | 10 | 11 if let Some(variable) = self.draw_variable(|_, _| true) => {
                self.eliminate_value(variable, ty, size)
            }
            12..15 => self.generate_elimination(ty, size),
            15..18 => {
                let body =
                    |this: &mut Self, size| Ok(Typed { term: this.generate_term(ty, size)?, ty });
                Ok(self.bind_values(size, body)?.term)
            }
            18 | 19 => {
                let term = self.generate_term(ty, size)?;
                self.extract_constant(Typed { term, ty }, size)
            }
            20 if is_free && let Some(value) = self.draw_from_history(Some(ty)) => {
                let value = self.vary_term(value, size)?;
                self.eliminate_value(value, ty, 0)
            }
            21 if is_free => {
                let value = self.synthesize_term(size)?;
                self.eliminate_value(value, ty, size / 3)
            }
            _ => Ok(self.apply_production(COMBINATORS, ty, size)?.term),
        }
    }

    /// A term of type `ty` that eliminates a program. Sometimes it also passes that program on
    /// whole, so a kernel meets it before or after it has reduced it.
    fn generate_elimination(&mut self, ty: TermId, size: usize) -> Attempt<TermId> {
        let operand_type = match self.builder.rng.draw_one_in(2) {
            true => self.build_type(CONTAINERS, ty, size.min(1))?,
            false => self.generate_type(size.min(2))?,
        };
        let operand =
            Typed { term: self.generate_term(operand_type, size.div_ceil(2))?, ty: operand_type };
        let result = Typed { term: self.eliminate_value(operand, ty, size / 2)?, ty };
        if self.target.is_some() || !self.builder.rng.draw_one_in(3) {
            return Ok(result.term);
        }
        let (first, second) = self.builder.rng.shuffle_pair(result, operand);
        Ok(self.consume_values(&[first, second], ty))
    }

    /// Whether `goal` occurs in `ty` as a result or as an argument, so that eliminations may reach it.
    fn can_yield(&self, ty: TermId, goal: TermId) -> bool {
        ty == goal
            || match self.builder.get_term(ty) {
                Term::Pi(_, body) | Term::Lam(_, body) => self.can_yield(body, goal),
                Term::App(head, argument) => {
                    self.can_yield(head, goal) || self.can_yield(argument, goal)
                }
                _ => false,
            }
    }

    fn draw_from_history(&mut self, ty: Option<TermId>) -> Option<Typed> {
        let recent = self.history.iter().rev().map(|entry| entry.0);
        let candidates = recent.filter(|value| ty.is_none_or(|ty| ty == value.ty)).take(8);
        self.builder.rng.choose_from_iter(candidates)
    }

    /// A hypothesis applied to terms of any type, which keeps them all in the normal form.
    pub(super) fn apply_hypothesis(&mut self, ty: TermId, size: usize) -> Attempt<TermId> {
        let count = self.builder.rng.choose(&[1, 2, 2, 3]);
        let arguments: Attempt<Vec<_>> =
            (0..count).map(|_| self.synthesize_term(size / count)).collect();
        Ok(self.consume_values(&arguments?, ty))
    }

    /// A term of type `ty` that is a hypothesis applied to `values`.
    pub(super) fn consume_values(&mut self, values: &[Typed], ty: TermId) -> TermId {
        let function_type = values.iter().rfold(ty, |ty, value| self.builder.make_pi(value.ty, ty));
        let function = self.draw_hypothesis(function_type);
        self.builder.make_app(function, &Vec::from_iter(values.iter().map(|value| value.term)))
    }

    /// `binder (x : domain), body`, and the Π of the type of `body`.
    fn generate_binder(
        &mut self,
        binder: Binder,
        domain: TermId,
        size: usize,
        generate_body: impl FnOnce(&mut Self, TermId) -> Attempt<Typed>,
    ) -> Attempt<Typed> {
        let annotation = self.write_type(domain, size);
        self.run_scoped(|this| {
            let local = this.push_local(domain);
            let body = generate_body(this, local)?;
            let term = this.builder.bind_annotated(binder, &[(local, annotation)], body.term);
            Ok(Typed { term, ty: this.builder.bind_locals(Term::Pi, &[local], body.ty) })
        })
    }

    /// A λ, a type, a literal or a constructor application of type `ty`.
    fn introduce_type(&mut self, ty: TermId, size: usize) -> Attempt<TermId> {
        match self.builder.get_term(ty) {
            Term::Pi(domain, _) => {
                let generate_body = |this: &mut Self, local| {
                    let ty = this.apply_type(ty, &[local])?;
                    Ok(Typed { term: this.generate_term(ty, size)?, ty })
                };
                Ok(self.generate_binder(Term::Lam, domain, size, generate_body)?.term)
            }
            Term::Sort(level) => self.introduce_sort(level, size),
            _ if self.is_constant(ty, "Nat") && size == 0 => Ok(self.generate_number()),
            // Lean 4.38 defines a string by its bytes, which needs more than this prelude.
            _ if self.is_constant(ty, "String")
                && size < 2
                && self.builder.theory < Theory::Lean438 =>
            {
                self.builder.build_term("(String.ofList, Char.ofNat)", &[]);
                let text = self.builder.rng.choose(&["", "\u{1}", "\u{2}", "\u{2}\0"]);
                let text = self.builder.store.add_text(text);
                Ok(self.builder.add_term(Term::Str(text)))
            }
            _ => self.apply_constructor(ty, &self.split_data_type(ty).ok_or(Discarded)?, size),
        }
    }

    fn generate_number(&mut self) -> TermId {
        let number = self.builder.rng.choose(&[0, 0, 1, 1, 2, 2, 3, 5]);
        if !self.builder.rng.draw_one_in(16) {
            return self.builder.generate_nat_term(number);
        }
        let operands = [(1 << 64) + number, 1 << 64].map(|n| self.builder.make_nat_literal(n));
        // Lean computes a major premise natively, but unfolds a call that it compares with an open term.
        let template =
            "Nat.rec.{1} (λ (_ : Nat), Nat) 0 (λ (i _ : Nat), Nat.succ i) (Nat.sub $0 $1)";
        self.builder.build_term(template, &operands)
    }

    fn introduce_sort(&mut self, level: LevelId, size: usize) -> Attempt<TermId> {
        let (sort, ty) = (self.builder.make_sort(level), self.generate_type(size.min(2))?);
        let type_level = self.infer_level(ty)?;
        if size > 0
            && let Ok(pi_level) = self.simplify_imax(type_level, level)
            && self.builder.is_level_equal(pi_level, level)
            && !self.builder.rng.draw_one_in(3)
        {
            let generate_body =
                |this: &mut Self, _| Ok(Typed { term: this.generate_term(sort, size)?, ty: sort });
            return Ok(self.generate_binder(Term::Pi, ty, size, generate_body)?.term);
        }
        if self.builder.is_level_equal(type_level, level) {
            return Ok(ty);
        }
        let predecessor = self.builder.get_predecessor(level).ok_or(Discarded)?;
        Ok(self.builder.make_sort(predecessor))
    }

    fn apply_constructor(&mut self, ty: TermId, data: &DataType, size: usize) -> Attempt<TermId> {
        let mut prefix = data.arguments.to_vec();
        let (constructors, param_count) = match &self.builder.get_constant(data.name).kind {
            Kind::Inductive(info) => (info.constructors.to_vec(), info.params as usize),
            Kind::Quotient(QuotientPart::Type) => (vec![self.builder.store.add_path("Quot.mk")], 2),
            _ => return Err(Discarded),
        };
        let indices = prefix.split_off(param_count);
        // The first constructor of a type is the one that ends a recursion.
        let is_recursive = self.find_inductive(data.name).is_some_and(|info| info.recursive);
        let index = match is_recursive {
            true if size == 0 => 0,
            true => self.builder.rng.draw_index(constructors.len() + 2).min(constructors.len() - 1),
            false => self.builder.rng.draw_index(constructors.len()),
        };
        let mut constructor = constructors[index];
        // The length of a `Vec` gives its constructor, and that constructor's first field.
        if let (&[length], &[nil, cons]) = (&indices[..], &constructors[..]) {
            let length = self.limit_size(length, 5).map(|length| self.expand_number(length))?;
            let (_, predecessor) = self.builder.split_constructor(length).ok_or(Discarded)?;
            constructor = if predecessor.is_empty() { nil } else { cons };
            prefix.extend(predecessor);
        }
        let count = param_count + self.count_fields(constructor) as usize - prefix.len();
        prefix.iter_mut().for_each(|argument| *argument = self.write_type(*argument, size));
        let head = self.make_constant(constructor, data.levels);
        let result = self.apply_head(head, &prefix, count, size)?;
        if result.ty == ty { Ok(result.term) } else { Err(Discarded) }
    }

    /// A program of any type. A kernel must infer that type, and often evaluate it.
    pub(super) fn synthesize_term(&mut self, size: usize) -> Attempt<Typed> {
        let Some(size) = size.checked_sub(1) else {
            if !self.builder.rng.draw_one_in(3)
                && let Some(variable) = self.draw_variable(|_, _| true)
            {
                return Ok(variable);
            }
            let ty = self.generate_type(0)?;
            return Ok(Typed { term: self.generate_leaf(ty)?, ty });
        };
        let ty = self.generate_type(size.min(2))?;
        let mut value = match self.builder.rng.draw_below(16) {
            6 | 7 => {
                self.generate_binder(Term::Lam, ty, size, |this, _| this.synthesize_term(size))?
            }
            8 | 9 => self.bind_values(size, Self::synthesize_term)?,
            10 | 11 => self.apply_production(DEPENDENT_FUNCTIONS, ty, size)?,
            12 | 13 if !self.definitions.is_empty() => self.call_definition(size)?,
            14 if let Some(value) = self.draw_from_history(None) => self.vary_term(value, size)?,
            15 => {
                let major = Typed { term: self.generate_term(ty, size / 2)?, ty };
                self.apply_recursor(major, None, size / 2).unwrap_or(major)
            }
            _ => return Ok(Typed { term: self.generate_term(ty, size + 1)?, ty }),
        };
        while self.builder.rng.draw_one_in(2)
            && let Ok(next) = self.select_component(value, size / 3)
        {
            value = next;
        }
        self.limit_size(value.ty, 100)?;
        self.record_term(value);
        Ok(value)
    }
}
