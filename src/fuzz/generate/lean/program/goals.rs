//! The goals of a case. They share their hypotheses, their definitions and some subterms.

use super::{Attempt, Discarded, ProgramBuilder, Typed};
use crate::fuzz::generate::Oracle;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::full::{Block, Derivation, Family, FlagChoice, Template};
use crate::fuzz::generate::lean::LeanGoal;
use crate::fuzz::generate::lean::disjunction::{Equation, MAX_EQUATION_COUNT};
use crate::syntax::{Term, TermId};

const VALID_GOAL_COUNT: usize = 6;
const MAX_ATTEMPT_COUNT: usize = 40;

/// Types that differ whenever the level `l` does.
const LEVEL_MARKERS: [Template; 3] =
    ["Marker.{l}", "(Π (_ : Sort l) (p : Prop), p) → Prop", "Marker.{succ l} → Prop"];

/// Several valid goals, of which all but the last are definitions.
pub fn build_valid_case(builder: &mut Builder, variant: usize) -> (LeanGoal, Oracle) {
    let (mut program, mut last_goal) = (ProgramBuilder::new(builder), LeanGoal::Declarations);
    program.draw_common_types();
    for index in 0..VALID_GOAL_COUNT {
        let size = [6, 10, 16, 24][(variant + index) % 4];
        program.builder.declare_goal(last_goal);
        last_goal = program
            .draw_goal(|this| this.generate_valid_goal(size))
            .unwrap_or(LeanGoal::Declarations);
    }
    (last_goal, Oracle::Accept)
}

/// A goal that would hold if one variable or level of a program were not replaced.
pub fn build_near_miss(builder: &mut Builder, variant: usize) -> (LeanGoal, Oracle) {
    let (mut program, size) = (ProgramBuilder::new(builder), [2, 3, 5, 8, 12][variant % 5]);
    let goal = program.draw_goal(|this| {
        this.draw_common_types();
        match variant / 5 % 8 {
            0 => this.generate_ill_typed_copy(size),
            kind => this.generate_false_equation(size, kind == 1),
        }
    });
    (goal.unwrap_or(LeanGoal::Declarations), Oracle::from_validity(goal.is_none()))
}

/// A goal that holds if any of several false equations does.
pub fn build_near_misses(builder: &mut Builder, variant: usize) -> (LeanGoal, Oracle) {
    let (mut program, mut equations) = (ProgramBuilder::new(builder), Vec::new());
    for index in variant..variant + MAX_EQUATION_COUNT {
        let goal = program.draw_goal(|this| {
            this.draw_common_types();
            this.generate_false_equation([2, 3, 5, 8][index % 4], index % 5 == 0)
        });
        if let Some(LeanGoal::Equation { left, right, ty }) = goal {
            equations.push(Equation { sides: [left, right], ty });
        }
    }
    let roots =
        equations.iter().flat_map(|&Equation { sides: [left, right], ty }| [left, right, ty]);
    program.select_hypotheses_of(&Vec::from_iter(roots));
    (program.builder.join_equations(&equations), Oracle::Reject)
}

/// A block whose parameters are the hypotheses of a program. That program occurs in an index's
/// type, in fields, in indices and in the parameter of a nested occurrence.
pub fn build_block_case(builder: &mut Builder, variant: usize) -> (LeanGoal, Oracle) {
    const SIGNATURES: [(&str, Template); 3] = [
        ("T", "$0 → Prop → Universe 0"),
        ("T.limit", "Π (h : $0), (Π (k : $0), $1 k $0) → $1 h $0"),
        ("T.nest", "Π (h : $0), Box.{1} (Π (k : $0), $1 k True) → $1 h True"),
    ];
    let mut program = ProgramBuilder::new(builder);
    program.draw_common_types();
    let prop = program.builder.make_prop();
    let goal = program.draw_goal(|this| {
        let term = this.apply_hypothesis(prop, [6, 10, 16, 24][variant % 4])?;
        Ok(LeanGoal::Typing { term, ty: prop })
    });
    let Some(LeanGoal::Typing { term, .. }) = goal else {
        return (LeanGoal::Declarations, Oracle::Accept);
    };
    let params = Vec::from_iter(builder.hypotheses.drain(..).map(|(local, _)| local));
    let (name, levels) = (builder.store.add_path("T"), builder.make_level_params(2));
    let head = builder.apply_constant(name, &levels, &params);
    let [(_, ty), constructors @ ..] = SIGNATURES.map(|(path, template)| {
        let ty = builder.build_term(template, &[term, head]);
        (builder.store.add_path(path), builder.bind_locals(Term::Pi, &params, ty))
    });
    let constructors = constructors[..1 + variant / 4 % 2].to_vec();
    builder.declare_block(&Block {
        level_count: 2,
        param_count: params.len(),
        families: vec![Family { name, ty, constructors }],
        flags: FlagChoice::All,
        derivation: Derivation::Standard,
    });
    (LeanGoal::Declarations, Oracle::Accept)
}

impl ProgramBuilder<'_> {
    fn draw_common_types(&mut self) {
        self.common_types.clear();
        for _ in 0..3 {
            let ty = self.generate_base_type();
            self.common_types.extend(ty);
        }
    }

    /// The first goal that `generate` does not discard.
    fn draw_goal(&mut self, generate: impl Fn(&mut Self) -> Attempt<LeanGoal>) -> Option<LeanGoal> {
        let goal = (0..MAX_ATTEMPT_COUNT).find_map(|_| self.run_scoped(&generate).ok())?;
        Some(self.select_hypotheses(goal))
    }

    /// Sets the builder's hypotheses to those that `goal` needs, or sometimes to all.
    fn select_hypotheses(&mut self, goal: LeanGoal) -> LeanGoal {
        let roots = match goal {
            _ if self.builder.rng.draw_one_in(6) => self.hypotheses.clone(),
            LeanGoal::Declarations => Vec::new(),
            LeanGoal::Typing { term, ty } => vec![term, ty],
            LeanGoal::Equation { left, right, ty } => vec![left, right, ty],
        };
        self.select_hypotheses_of(&roots);
        goal
    }

    fn select_hypotheses_of(&mut self, roots: &[TermId]) {
        let locals = self.builder.collect_locals(roots, None);
        let annotate = |&local: &TermId| (local, self.builder.get_local_type(local));
        self.builder.hypotheses = locals.iter().map(annotate).collect();
    }

    /// Sometimes declares the valid `goal`, so that a kernel's caches have seen its terms.
    fn maybe_declare_goal(&mut self, goal: LeanGoal) {
        if self.builder.rng.draw_one_in(3) {
            let goal = self.select_hypotheses(goal);
            self.builder.declare_goal(goal);
        }
    }

    /// A program that is not a proof.
    fn generate_program(&mut self, size: usize) -> Attempt<Typed> {
        let ty = self.generate_type(1)?;
        if self.is_proposition(ty)? {
            return Err(Discarded);
        }
        // Under a hypothesis, the value of each operand stays in the normal form.
        let term = match self.builder.rng.draw_below(4) {
            0 => self.apply_hypothesis(ty, size)?,
            _ => self.generate_term(ty, size)?,
        };
        Ok(Typed { term, ty })
    }

    /// The normal form of `term`, sometimes restated.
    fn write_value(&mut self, term: TermId) -> Attempt<TermId> {
        let normal = self.normalize_term(term)?;
        match self.builder.rng.draw_below(4) {
            0 => Ok(normal),
            1 => Ok(self.restate_term(normal, 3)),
            _ => self.restate_leaves(normal),
        }
    }

    fn generate_valid_goal(&mut self, size: usize) -> Attempt<LeanGoal> {
        let kind = self.builder.rng.draw_below(8);
        if kind >= 6 {
            let Typed { term, ty } = self.synthesize_term(size)?;
            return Ok(LeanGoal::Typing { term, ty: self.write_value(ty)? });
        }
        let program = self.generate_program(size)?;
        let (left, right) = match kind {
            0..3 => (program.term, self.write_value(program.term)?),
            3 => self.replace_variable(program, true)?.into(),
            _ => {
                let terms = self.generate_siblings(program, kind == 4)?;
                let values = [self.write_value(terms[0])?, self.write_value(terms[1])?];
                return Ok(self.equate_lists(&terms, &values, program.ty));
            }
        };
        Ok(LeanGoal::Equation { left, right, ty: program.ty })
    }

    /// An equation that holds if and only if each of `left` is convertible with that of `right`.
    fn equate_lists(&mut self, left: &[TermId], right: &[TermId], ty: TermId) -> LeanGoal {
        let prop = self.builder.make_prop();
        let function_type = left.iter().fold(prop, |result, _| self.builder.make_pi(ty, result));
        let function = self.draw_hypothesis(function_type);
        let [left, right] = [left, right].map(|terms| self.builder.make_app(function, terms));
        LeanGoal::Equation { left, right, ty: prop }
    }

    /// Two programs of one type that differ in a variable, or if possible and `is_level` in a level.
    fn generate_siblings(&mut self, program: Typed, is_level: bool) -> Attempt<[TermId; 2]> {
        match is_level {
            true if let Ok(siblings) = self.replace_levels(program) => Ok(siblings),
            _ => self.replace_variable(program, false),
        }
    }

    /// `program` with each of two terms for one variable. They are convertible if `is_equal`.
    fn replace_variable(&mut self, program: Typed, is_equal: bool) -> Attempt<[TermId; 2]> {
        let local = self.draw_replaceable_local(program)?;
        let (ty, size) = (self.builder.get_local_type(local), self.builder.rng.draw_index(3));
        let first =
            if self.builder.rng.draw_one_in(2) { self.generate_term(ty, size)? } else { local };
        let second = match is_equal {
            true => self.normalize_term(first).map(|normal| self.restate_term(normal, 3))?,
            false => self.generate_term(ty, size)?,
        };
        let body = self.add_unused_binders(program.term);
        let (mut function, function_type) = self.builder.bind_typed(&[local], body, program.ty);
        if self.builder.rng.draw_one_in(3) {
            function = self.builder.extract_definition(function, function_type);
        }
        Ok([self.write_redex(function, &[first])?, self.write_redex(function, &[second])?])
    }

    /// Sometimes `term` under enough binders that its variables' indices pass a word's width.
    fn add_unused_binders(&mut self, term: TermId) -> TermId {
        if !self.builder.rng.draw_one_in(4) {
            return term;
        }
        let (count, is_let) = (
            self.builder.rng.choose(&[8, 16, 32, 62, 64, 64, 66, 128]),
            self.builder.rng.draw_one_in(2),
        );
        let (ty, value) = (self.builder.get_universe(0), self.builder.make_prop());
        if is_let {
            return (0..count).fold(term, |body, _| self.builder.make_let(ty, value, body));
        }
        let function = (0..count).fold(term, |body, _| self.builder.make_lambda(ty, body));
        self.builder.make_app(function, &vec![value; count])
    }

    /// A definition at two lists of levels. Its value is `program`, with a term that has a level in
    /// place of one variable. No type of the goal may depend on the levels.
    fn replace_levels(&mut self, program: Typed) -> Attempt<[TermId; 2]> {
        let local = self.draw_replaceable_local(program)?;
        let (level, sort) = (self.draw_level(), self.builder.get_universe(0));
        let template = self.builder.rng.choose(&LEVEL_MARKERS);
        let marker = Typed { term: self.builder.build_term_at(level, template, &[]), ty: sort };
        let value = self.consume_values(&[marker], self.builder.get_local_type(local));
        let function = self.builder.bind_locals(Term::Lam, &[local], program.term);
        let term = self.write_redex(function, &[value])?;
        let locals = self.builder.collect_locals(&[term, program.ty], None);
        let ty = self.builder.bind_locals(Term::Pi, &locals, program.ty);
        let (names, levels) = (self.builder.level_names, [(); 2].map(|()| self.draw_level()));
        if self.builder.instantiate_levels(ty, &names, &levels) != ty {
            return Err(Discarded);
        }
        let call = self.builder.extract_definition(term, program.ty);
        Ok([call, self.builder.instantiate_levels(call, &names, &levels)])
    }

    /// A variable of `program` that no type needs. One that its normal form has is preferred.
    fn draw_replaceable_local(&mut self, program: Typed) -> Attempt<TermId> {
        let mut locals = self.list_replaceable_locals(program.term, &[program.ty]);
        let normal = self.normalize_term(program.term)?;
        if !self.builder.rng.draw_one_in(4) {
            let live = self.builder.collect_locals(&[normal], None);
            locals.retain(|local| live.contains(local));
        }
        self.builder.rng.choose_from_iter(locals.iter().copied()).ok_or(Discarded)
    }

    fn generate_false_equation(&mut self, size: usize, is_level: bool) -> Attempt<LeanGoal> {
        let program = self.generate_program(size)?;
        let [first, second] = match is_level {
            true => self.replace_levels(program)?,
            false => self.replace_variable(program, false)?,
        };
        if !self.are_distinct(first, second)? {
            return Err(Discarded);
        }
        let (value, other_value) = (self.write_value(first)?, self.write_value(second)?);
        let ty = program.ty;
        self.maybe_declare_goal(LeanGoal::Equation { left: first, right: value, ty });
        let (left, right) = self.builder.rng.shuffle_pair(first, second);
        Ok(match self.builder.rng.draw_below(7) {
            0..3 => LeanGoal::Equation { left, right, ty },
            3 => {
                let (left, right) = self.builder.rng.shuffle_pair(second, value);
                LeanGoal::Equation { left, right, ty }
            }
            // A kernel may meet the true equation first, and confuse the false one with it.
            4 => self.equate_lists(&[left, right], &[value; 2], ty),
            // In either order of the arguments, both sides are reduced before they are compared.
            _ => self.equate_lists(
                &[first, second, left, first, second],
                &[value, other_value, right, value, other_value],
                ty,
            ),
        })
    }

    /// One body under a binder of the right type, and under one of a new type. Each use of the
    /// variable reaches a comparison with a type that does not mention the new one.
    fn generate_ill_typed_copy(&mut self, size: usize) -> Attempt<LeanGoal> {
        let program = self.generate_program(size)?;
        let local = self.draw_replaceable_local(program)?;
        let sort = self.infer_type(self.builder.get_local_type(local))?;
        let wrong_type = *self.hypotheses.push_mut(self.builder.make_local(sort));
        let [valid, invalid] =
            [self.builder.get_local_type(local), wrong_type].map(|domain| Typed {
                term: self.builder.bind_annotated(Term::Lam, &[(local, domain)], program.term),
                ty: self.builder.make_pi(domain, program.ty),
            });
        self.maybe_declare_goal(LeanGoal::Typing { term: valid.term, ty: valid.ty });
        let (values, ty) =
            (self.builder.rng.shuffle_pair(valid, invalid), self.builder.make_prop());
        Ok(LeanGoal::Typing { term: self.consume_values(&[values.0, values.1], ty), ty })
    }
}
