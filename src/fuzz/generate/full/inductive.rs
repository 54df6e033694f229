//! Cases about inductive blocks, their recursors and their projections.

use std::ops::Range;

use super::flags::{Flag, FlagChoice};
use super::random_block::BlockError::{self, *};
use super::random_block::BlockShape;
use super::stated::{CONSTRUCTOR_KEYS, Change, INDUCTIVE_KEYS, RECURSOR_KEYS, RULE_KEYS};
use crate::fuzz::generate::Oracle;
use crate::fuzz::generate::builder::{Builder, Locals};
use crate::fuzz::generate::contexts::TermPair;
use crate::fuzz::generate::editable::{EditableCertificate, list_terms_mut};
use crate::fuzz::generate::lean::LeanGoal;
use crate::fuzz::generate::premises::Goal;
use crate::fuzz::generate::transform::lift_term;
use crate::kernel::Rule;
use crate::syntax::{Constant, Kind, Level, LevelId, NameId, Term, TermId};

fn find_first_recursor(block: &[Constant]) -> usize {
    block.partition_point(|constant| !matches!(constant.kind, Kind::Recursor(_)))
}

impl Builder {
    /// A random block for one of the four rules that govern blocks.
    pub fn generate_block_case(
        &mut self,
        rule: Rule,
        is_valid: bool,
        fuel: u32,
    ) -> EditableCertificate {
        let shape = match rule {
            Rule::Positivity => BlockShape::Recursive,
            Rule::Nested => BlockShape::Nested,
            _ => BlockShape::Any,
        };
        let errors: &[Option<BlockError>] = match rule {
            _ if is_valid => &[None],
            Rule::Positivity => &[Some(Negative), Some(Negative), Some(FieldParameter)],
            Rule::Nested => &[Some(OpenNesting)],
            Rule::Inductive if self.has_flags() && self.rng.draw_one_in(3) => &[Some(DataField)],
            Rule::Inductive => &[None, None, Some(LargeField), Some(ResultParameter)],
            _ => &[None, None, None, Some(LargeElimination)],
        };
        let error = self.rng.choose(errors);
        let flags = match error {
            Some(DataField) => FlagChoice::Without(Flag::Impredicative),
            _ => FlagChoice::Random,
        };
        let head = self.generate_block(shape, flags, error, fuel);
        let mut block = self.declarations.pop().expect("the block is declared");
        let (first_recursor, length) = (find_first_recursor(&block), block.len());
        match rule {
            _ if is_valid => self.expand_field(&mut block),
            Rule::Nested => {
                // The recursors cannot bind the field, so K-Var would reject them before K-Nested.
                let terms = block.iter_mut().flat_map(list_terms_mut);
                let prop = self.make_prop();
                terms.filter(|term| self.store.has_local(**term)).for_each(|term| *term = prop);
            }
            _ if error.is_some() => {}
            Rule::Inductive => self.corrupt_block(&mut block, 0..first_recursor),
            _ => self.corrupt_block(&mut block, first_recursor..length),
        }
        let tests_iota = is_valid && self.rng.draw_one_in(2);
        self.declarations.push(block);
        match tests_iota.then(|| self.generate_recursor_pair(head, None, true)).flatten() {
            Some(pair) => self.compare_in_context(pair, 0),
            None => self.make_trivial_certificate(),
        }
    }

    /// A valid random block for the Lean fragment, and an instance of one of its rules.
    pub fn build_random_block(&mut self, variant: usize) -> (LeanGoal, Oracle) {
        let shapes = [BlockShape::Any, BlockShape::Recursive, BlockShape::Nested];
        let head =
            self.generate_block(shapes[variant % 3], FlagChoice::Random, None, variant as u32 % 2);
        let goal = match self.generate_recursor_pair(head, None, true) {
            Some(TermPair { left, right, ty: Some(ty) }) => LeanGoal::Equation { left, right, ty },
            _ => LeanGoal::Declarations,
        };
        (goal, self.get_valid_oracle())
    }

    /// Sometimes expands a constructor's last field into a redex, which changes no derived data.
    fn expand_field(&mut self, block: &mut [Constant]) {
        let has_fields = |&index: &usize| match block[index].kind {
            Kind::Constructor(info) => info.fields > 0,
            _ => false,
        };
        if self.expansion_rate > 1
            && let Some(index) = self.rng.choose_from_iter((0..block.len()).filter(has_fields))
        {
            block[index].ty = self.expand_last_field(block[index].ty, None);
        }
    }

    /// The redex discards the preceding variable, of type `previous_type`, or else `Prop`.
    fn expand_last_field(&mut self, ty: TermId, previous_type: Option<TermId>) -> TermId {
        let (domain, rest) = self.split_binder(ty);
        let term = match (self.get_term(domain), self.get_term(rest)) {
            (_, Term::Pi(..)) => Term::Pi(domain, self.expand_last_field(rest, Some(domain))),
            (Term::Pi(..), _) => return ty,
            _ => {
                let (argument, annotation) = match previous_type {
                    Some(ty) => (self.make_var(0), lift_term(&mut self.store, ty, 1, 0)),
                    None => (self.make_prop(), self.get_universe(0)),
                };
                let lifted = lift_term(&mut self.store, domain, 1, 0);
                let function = self.make_lambda(annotation, lifted);
                Term::Pi(self.make_app(function, &[argument]), rest)
            }
        };
        self.add_term(term)
    }

    /// Makes one stated datum of a random constant of `block`, at an index in `range`, wrong.
    fn corrupt_block(&mut self, block: &mut Vec<Constant>, range: Range<usize>) {
        let index = range.start + self.rng.draw_index(range.len());
        let keys = match &block[index].kind {
            Kind::Inductive(_) => INDUCTIVE_KEYS,
            Kind::Constructor(_) => CONSTRUCTOR_KEYS,
            _ if self.rng.draw_one_in(14) => return drop(block.remove(index)),
            Kind::Recursor(info) if !info.rules.is_empty() && self.rng.draw_one_in(2) => RULE_KEYS,
            _ => RECURSOR_KEYS,
        };
        let (key, change) = (self.rng.choose(keys), self.rng.choose(&Change::ALL));
        self.corrupt_constant(&mut block[index], key, change);
    }

    /// A recursor of the block of `head` applied to a constructor, and its reduct. `struct_value`,
    /// a variable of a structure type, replaces the major premise. `None` if no recursor has rules.
    pub fn generate_recursor_pair(
        &mut self,
        head: TermId,
        struct_value: Option<TermId>,
        is_equal: bool,
    ) -> Option<TermPair> {
        let (inductive, mut levels, mut prefix) = self.find_inductive(head)?;
        let block = self.declarations.iter().rfind(|block| block[0].name == inductive.all[0])?;
        let has_rules = |constant: &&Constant| match &constant.kind {
            Kind::Recursor(info) => !info.rules.is_empty(),
            _ => false,
        };
        let constant = self.rng.choose_from_iter(block.iter().filter(has_rules))?.clone();
        let Kind::Recursor(recursor) = &constant.kind else { return None };
        if constant.level_params.len() > levels.len() {
            let level = self.generate_level();
            // At a proposition, proof irrelevance would make any two results convertible.
            let may_be_zero = is_equal && struct_value.is_none();
            levels.insert(0, if may_be_zero { level } else { self.make_positive(level) });
        }
        let function = self.apply_constant(constant.name, &levels, &[]);
        let ty = self.infer_type(function);
        let (ty, count) = (self.apply_type(ty, &prefix), recursor.motives + recursor.minors);
        prefix.extend(self.build_arguments(ty, count as usize, Self::add_neutral_hypothesis).0);
        let rule = self.rng.choose(&recursor.rules);
        let mut reduct = self.instantiate_levels(rule.rhs, &constant.level_params, &levels);
        reduct = prefix.iter().fold(reduct, |f, &a| self.reduce_node(Term::App(f, a)));
        for field in 0..rule.fields {
            let Term::Lam(domain, body) = self.get_term(reduct) else { return None };
            let value = match struct_value {
                Some(value) => self.make_proj(inductive.all[0], field, value),
                None => self.generate_term(domain, 0),
            };
            reduct = self.instantiate_body(body, value);
        }
        let result = self.infer_type(reduct);
        let mut arguments = self.split_app(result).1;
        let major = arguments.pop()?;
        let major_type = self.infer_type(major);
        arguments.push(struct_value.unwrap_or_else(|| self.expand_term(major, major_type)));
        if !is_equal {
            let (minor, arguments) = self.split_app(reduct);
            let other = self.add_neutral_hypothesis(self.get_local_type(minor));
            reduct = self.make_app(other, &arguments);
        }
        Some(TermPair::new(self.make_app(function, &[prefix, arguments].concat()), reduct, result))
    }

    /// The name, the constructor applied to the parameters, and the field count of structure
    /// `head`.
    pub fn get_constructor(&mut self, head: TermId) -> (NameId, TermId, u32) {
        let head = self.reduce_head(head);
        let (inductive, levels, mut params) =
            self.find_inductive(head).expect("the block is declared");
        params.truncate(inductive.params as usize);
        let constructor = self.apply_constant(inductive.constructors[0], &levels, &params);
        let ty = self.infer_type(constructor);
        (inductive.all[0], constructor, self.count_pis(ty))
    }

    /// Declares a random structure that is data, and returns it applied to its parameters.
    pub fn generate_structure(&mut self, flags: FlagChoice, fuel: u32) -> TermId {
        self.generate_block(BlockShape::Structure, flags, None, fuel)
    }

    /// Whether a near miss is to lack a flag, which only `lean-4.38` reads.
    fn draw_missing_flag(&mut self, is_valid: bool) -> bool {
        !is_valid && self.has_flags() && self.rng.draw_one_in(2)
    }

    pub fn generate_iota_pair(&mut self, is_equal: bool, fuel: u32) -> Option<TermPair> {
        if !is_equal || self.rng.draw_below(4) < 3 {
            let shape = if is_equal { BlockShape::Any } else { BlockShape::Data };
            let head = self.generate_block(shape, FlagChoice::All, None, fuel);
            return self.generate_recursor_pair(head, None, is_equal);
        }
        let head = self.generate_structure(FlagChoice::All, fuel);
        let (structure, constructor, count) = self.get_constructor(head);
        let ty = self.infer_type(constructor);
        let (fields, field) =
            (self.generate_arguments(ty, count as usize), self.rng.draw_below(count));
        let rest = self.apply_type(ty, &fields[..field as usize]);
        let constructed = self.make_app(constructor, &fields);
        let value = self.expand_term(constructed, head);
        let left = self.make_proj(structure, field, value);
        Some(TermPair::new(left, fields[field as usize], self.split_binder(rest).0))
    }

    pub fn generate_projection_goal(&mut self, is_valid: bool, fuel: u32) -> Goal {
        let lacks_flag = self.draw_missing_flag(is_valid);
        let choice = if is_valid || lacks_flag { 0 } else { self.rng.draw_below(5) };
        let (ty, mut structure, mut field) = if choice < 3 {
            let absent_flag = match lacks_flag {
                true => Flag::Projections,
                false => self.rng.choose(&[Flag::K, Flag::Eta, Flag::LargeElimination]),
            };
            let shape = self.rng.choose(&[
                BlockShape::Structure,
                BlockShape::Structure,
                BlockShape::ProofStructure,
            ]);
            let head = self.generate_block(shape, FlagChoice::Without(absent_flag), None, fuel);
            let (structure, _, count) = self.get_constructor(head);
            let is_in_range = is_valid || lacks_flag || choice > 0;
            let field = if is_in_range { self.rng.draw_below(count) } else { count };
            (head, structure, field)
        } else {
            let (domain, prop) = (self.get_universe(0), self.make_prop());
            let p = self.generate_term(prop, 0);
            let (name, template) = if choice == 3 {
                ("Or", "Or $1 $1")
            } else {
                ("Exists", "Exists.{2} $0 (λ (_ : $0), $1)")
            };
            (self.build_term(template, &[domain, p]), self.store.add_path(name), 0)
        };
        if choice == 1 {
            self.declare_from_prelude("Both");
            (structure, field) = (self.store.add_path("Both"), 0);
        }
        let value =
            if choice == 2 { self.get_universe(0) } else { self.generate_neutral(ty, fuel) };
        let projection = self.make_proj(structure, field, value);
        if !is_valid {
            return Goal(projection, None);
        }
        let (result, value) = (self.infer_type(projection), self.expand_term(value, ty));
        Goal(self.make_proj(structure, field, value), Some(self.expand_type(result)))
    }

    pub fn generate_struct_eta_pair(&mut self, is_equal: bool, fuel: u32) -> Option<TermPair> {
        let lacks_flag = self.draw_missing_flag(is_equal);
        let head = match (is_equal, self.rng.draw_below(3)) {
            _ if lacks_flag => self.generate_structure(FlagChoice::Without(Flag::Eta), fuel),
            (true, _) => self.generate_structure(FlagChoice::All, fuel),
            (false, 0) => self.build_term("Loop", &[]),
            (false, _) => self.build_term("Both.{2} (Universe 0) (Universe 0)", &[]),
        };
        let (struct_value, (structure, constructor, count)) =
            (self.add_neutral_hypothesis(head), self.get_constructor(head));
        if is_equal && self.rng.draw_one_in(3) {
            return self.generate_recursor_pair(head, Some(struct_value), true);
        }
        // A type with one field is recursive, so η fails. Otherwise one field is replaced.
        let mismatch = (!is_equal && !lacks_flag && count > 1)
            .then(|| (self.rng.draw_below(count), self.add_neutral_hypothesis(head)));
        let project = |field| match mismatch {
            Some((index, other)) if index == field => self.make_proj(structure, field, other),
            _ => self.make_proj(structure, field, struct_value),
        };
        let fields: Locals = (0..count).map(project).collect();
        Some(TermPair::new(self.make_app(constructor, &fields), struct_value, head))
    }

    pub fn generate_unit_eta_pair(&mut self, is_equal: bool, fuel: u32) -> TermPair {
        let lacks_flag = self.draw_missing_flag(is_equal);
        let ty = match is_equal || lacks_flag {
            true => {
                let flags =
                    if lacks_flag { FlagChoice::Without(Flag::Eta) } else { FlagChoice::All };
                self.generate_block(BlockShape::Unit, flags, None, fuel)
            }
            false => {
                let template = self.rng.choose(&["Bool", "Tagged Bool.true", "Char", "Loop"]);
                self.build_term(template, &[])
            }
        };
        let other = if (is_equal || lacks_flag) && self.rng.draw_one_in(3) {
            self.get_constructor(ty).1
        } else {
            self.generate_neutral(ty, fuel)
        };
        TermPair::new(self.add_neutral_hypothesis(ty), other, ty)
    }

    /// `Eq.rec` on a stuck proof, which reduces only if the endpoints are convertible.
    pub fn generate_k_pair(&mut self, is_equal: bool, fuel: u32) -> TermPair {
        let (carrier, ty) = (self.generate_data_type(fuel), self.get_universe(0));
        let (a, b) = self.generate_distinct(carrier, 0);
        let (level, end) = (self.infer_level(carrier), if is_equal { a } else { b });
        let base = self.generate_term(ty, fuel);
        let equation = self.build_term_at(level, "Eq.{l} $0 $1 $2", &[carrier, a, end]);
        let (proof, end) = (self.add_neutral_hypothesis(equation), self.expand_term(end, carrier));
        let template = "Eq.rec.{2, l} $0 $1 (λ (b : $0) (_ : Eq.{l} $0 $1 b), Universe 0) $2 $3 $4";
        let redex = self.build_term_at(level, template, &[carrier, a, base, end, proof]);
        TermPair::new(redex, base, ty)
    }

    /// The type of `value.field`.
    pub fn infer_field_type(&mut self, structure: NameId, field: u32, value: TermId) -> TermId {
        let head = self.infer_type(value);
        let constructor = self.get_constructor(head).1;
        let earlier: Locals =
            (0..field).map(|field| self.make_proj(structure, field, value)).collect();
        let ty = self.infer_type(constructor);
        let rest = self.apply_type(ty, &earlier);
        self.split_binder(rest).0
    }

    pub fn make_level_params(&mut self, count: usize) -> Vec<LevelId> {
        (0..count).map(|index| self.add_level(Level::Var(self.level_names[index]))).collect()
    }
}
