//! Definitions, level parameters, axioms and quotients.

use super::flags::FlagChoice;
use super::prelude::{QUOTIENT, QUOTIENT_TYPES};
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::contexts::TermPair;
use crate::fuzz::generate::editable::EditableCertificate;
use crate::fuzz::generate::premises::Goal;
use crate::fuzz::generate::transform::{map_level_leaves, map_levels};
use crate::kernel::Rule;
use crate::syntax::{Constant, Hint, Kind, Level, LevelId, NameId, Term, TermId};

impl Builder {
    pub fn apply_constant(&mut self, name: NameId, levels: &[LevelId], args: &[TermId]) -> TermId {
        let levels = self.store.add_levels(levels);
        let constant = self.add_term(Term::Const(name, levels));
        self.make_app(constant, args)
    }

    pub fn find_constant(&self, name: NameId) -> Option<&Constant> {
        self.declarations.iter().flatten().rfind(|constant| constant.name == name)
    }

    pub fn get_constant(&self, name: NameId) -> &Constant {
        self.find_constant(name).expect("`name` is declared")
    }

    pub fn instantiate_levels(
        &mut self,
        term: TermId,
        names: &[NameId],
        levels: &[LevelId],
    ) -> TermId {
        if names.is_empty() {
            return term;
        }
        map_levels(&mut self.store, term, &|store, level| {
            map_level_leaves(store, level, &|store, leaf| {
                let position = names.iter().position(|&name| store.level(leaf) == Level::Var(name));
                position.map_or(leaf, |index| levels[index])
            })
        })
    }

    /// The type of a constant, a projection, a `let` or a literal.
    pub fn infer_declared_type(&mut self, term: Term) -> TermId {
        match term {
            Term::Const(name, levels) => {
                let (Constant { ty, level_params, .. }, levels) =
                    (self.get_constant(name), self.store.levels(levels).to_vec());
                self.instantiate_levels(*ty, &level_params.clone(), &levels)
            }
            Term::Proj { structure, field, value } => {
                self.infer_field_type(structure, field, value)
            }
            Term::Let { value, body, .. } => {
                let body = self.instantiate_body(body, value);
                self.infer_type(body)
            }
            Term::Nat(_) => self.build_term("Nat", &[]),
            Term::Str(_) => self.build_term("String", &[]),
            Term::Bytes(_) => self.build_term("ByteArray", &[]),
            _ => unreachable!("pairs and replays are never inferred"),
        }
    }

    /// Declares `term : ty`, closed over its locals, under a new name, and returns the constant
    /// applied to them. If it swaps the level variables in the declaration, it swaps the constant's
    /// level arguments too.
    pub fn extract_constant(
        &mut self,
        term: TermId,
        ty: TermId,
        make_kind: impl FnOnce(TermId) -> Kind,
    ) -> TermId {
        let locals = self.collect_locals(&[term, ty], None);
        let (value, ty) = self.bind_typed(&locals, term, ty);
        let count = if self.is_polymorphic { 2 } else { 0 };
        let (names, mut levels) = (self.level_names, self.make_level_params(count));
        if self.rng.draw_one_in(2) {
            levels.reverse();
        }
        let [value, ty] =
            [value, ty].map(|term| self.instantiate_levels(term, &names[..count], &levels));
        let name = format!("d{}", self.declarations.len());
        self.declare_constant(&name, count, ty, make_kind(value));
        let name = self.store.add_path(&name);
        self.apply_constant(name, &levels, &locals)
    }

    /// A new definition applied to the locals of `term`, which unfolds to `term`.
    pub fn extract_definition(&mut self, term: TermId, ty: TermId) -> TermId {
        let hint =
            self.rng.choose(&[Hint::Abbrev, Hint::Opaque, Hint::Regular(1), Hint::Regular(2)]);
        self.extract_constant(term, ty, |value| Kind::Definition(value, hint))
    }

    pub fn generate_delta_pair(&mut self, is_equal: bool, fuel: u32) -> TermPair {
        let ty = self.generate_data_type(fuel);
        let (term, other) = self.generate_distinct(ty, fuel);
        let (left, right) = match (self.rng.draw_below(4), is_equal) {
            (0, true) => (self.extract_definition(term, ty), term),
            (0, false) => (self.extract_constant(term, ty, Kind::Opaque), term),
            (1, _) => (
                self.extract_definition(term, ty),
                self.extract_definition(if is_equal { term } else { other }, ty),
            ),
            (2, _) => {
                // One head on different arguments, which matter only if the definition uses them.
                let body = if is_equal { term } else { self.make_var(0) };
                let (function, arrow) = (self.make_lambda(ty, body), self.make_pi(ty, ty));
                let head = self.extract_definition(function, arrow);
                (self.make_app(head, &[term]), self.make_app(head, &[other]))
            }
            _ => {
                let (ty, value) = (self.get_universe(0), self.make_prop());
                self.declare_constant("o", 1, ty, Kind::Opaque(value));
                let level = self.generate_level_expression(2);
                let other = self.generate_similar_level(level, is_equal);
                let [left, right] = [level, other].map(|l| self.build_term_at(l, "o.{l}", &[]));
                return TermPair::new(left, right, ty);
            }
        };
        TermPair::new(left, right, ty)
    }

    /// An expanded term of type `ty`, and `ty`, both closed over the hypotheses, which it clears.
    fn generate_closed_term(&mut self, ty: TermId, fuel: u32) -> (TermId, TermId) {
        let term = self.generate_term(ty, fuel);
        let (expanded, locals) =
            (self.expand_term(term, ty), std::mem::take(&mut self.normal_hypotheses));
        self.hypotheses.clear();
        self.bind_typed(&locals, expanded, ty)
    }

    pub fn generate_ascent_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        self.is_polymorphic = true;
        let ty = self.generate_type(fuel + 1);
        let (value, ty) = self.generate_closed_term(ty, fuel);
        let mut levels = vec![self.generate_level_expression(1), self.generate_level_expression(1)];
        let name = self.store.add_path("c");
        let claim = self.instantiate_levels(ty, &self.level_names.clone(), &levels);
        let error_kind = if is_valid { 4 } else { self.rng.draw_below(4) };
        let value = if error_kind == 0 { self.build_term("c.{u, v}", &[]) } else { value };
        self.declare_constant("c", 2, ty, Kind::Definition(value, Hint::Abbrev));
        match error_kind {
            1 => levels.truncate(self.rng.draw_index(2)),
            2 => levels.push(levels[0]),
            3 => drop(self.declarations.pop()),
            _ => {}
        }
        let (term, claim) = (self.apply_constant(name, &levels, &[]), self.expand_type(claim));
        self.close_goal(Goal(term, Some(claim)))
    }

    pub fn generate_declaration_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        let (prop, is_theorem) = (self.make_prop(), self.rng.draw_one_in(3));
        let ty =
            if is_theorem { self.generate_term(prop, fuel) } else { self.generate_data_type(fuel) };
        let (value, mut ty) = self.generate_closed_term(ty, fuel);
        let error_kind = if is_valid { 6 } else { self.rng.draw_below(6) };
        let kinds = [Kind::Definition(value, Hint::Regular(0)), Kind::Opaque(value), Kind::Axiom];
        let mut kind =
            if is_theorem { Kind::Theorem(value) } else { kinds[self.rng.draw_index(3)].clone() };
        match error_kind {
            0 if !is_theorem => kind = Kind::Theorem(value),
            0 | 1 => (ty, kind) = (self.build_term("λ (p : Prop), p", &[]), Kind::Axiom),
            2 => kind = Kind::Opaque(self.build_term("Sort 9", &[])),
            3 => {
                let name = self.store.add_path("stray");
                let undeclared_level = self.add_level(Level::Var(name));
                let templates = ["Sort l → $0", "(λ (_ : Sort l → Sort (max l 1)), $0) Seq.{l}"];
                let template = self.rng.choose(&templates);
                (ty, kind) = (self.build_term_at(undeclared_level, template, &[ty]), Kind::Axiom);
            }
            _ => {}
        }
        self.declare_constant("c", 2, ty, kind);
        let mut last = self.declarations.pop().expect("`c` is declared");
        match error_kind {
            4 => self.declarations.push(last.clone()),
            5 => {
                last[0].level_params =
                    [0, 1, self.rng.draw_index(2)].map(|index| self.level_names[index]).into()
            }
            _ => {}
        }
        self.declarations.push(last);
        self.make_trivial_certificate()
    }

    /// A use of `propext` with its registered type if `is_valid`, or else of an unregistered axiom.
    pub fn generate_axiom_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        let registered_type = "Π (a b : Prop), Iff a b → Eq.{1} Prop a b";
        let (name, template) = match if is_valid { 2 } else { self.rng.draw_below(2) } {
            0 => ("unregistered", registered_type),
            1 => ("propext", "Π (a b : Prop), Iff a a → Eq.{1} Prop a b"),
            _ => ("propext", registered_type),
        };
        let ty = self.build_term(template, &[]);
        self.declare_constant(name, 0, ty, Kind::Axiom);
        let (axiom, count) = (self.build_term(name, &[]), self.rng.draw_index(4));
        let arguments = self.generate_arguments(ty, count);
        let (mut term, ty) = (self.make_app(axiom, &arguments), self.apply_type(ty, &arguments));
        if fuel > 0 {
            term = self.extract_definition(term, ty);
        }
        self.close_goal(Goal(term, Some(ty)))
    }

    pub fn declare_quotient(&mut self, error_index: Option<usize>) {
        // Lean declares the four constants together, after `Eq`.
        self.reserved_names.push("Quot");
        self.declare_from_prelude("Eq");
        for (index, (name, part, levels, template)) in QUOTIENT.into_iter().enumerate() {
            let edition = usize::from(self.has_flags());
            let template = if index == 0 { QUOTIENT_TYPES[edition] } else { template };
            let (mut ty, mut kind) = (self.build_term(template, &[]), Kind::Quotient(part));
            if error_index == Some(index) {
                match (self.rng.draw_below(4), index) {
                    (0, _) => kind = Kind::Quotient(QUOTIENT[(index + 1) % 4].1),
                    (1, 0 | 1) => kind = Kind::Axiom,
                    (_, 0) => ty = self.build_term(QUOTIENT_TYPES[1 - edition], &[]),
                    _ => ty = self.build_term("Prop → $0", &[ty]),
                }
            }
            self.declare_constant(name, levels, ty, kind);
        }
    }

    /// A case that depends on whether a quotient of a proposition is a proposition.
    fn generate_quotient_sort_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        self.declare_quotient(None);
        let prop = self.make_prop();
        let carrier = self.generate_term(prop, fuel);
        let relation = self.build_term("$0 → $0 → Prop", &[carrier]);
        let relation = self.generate_term(relation, 0);
        let ty = self.build_term("Quot.{0} $0 $1", &[carrier, relation]);
        if is_valid == self.has_flags() {
            return self.close_goal(Goal(ty, Some(self.get_universe(0))));
        }
        let (left, right) = self.generate_distinct(ty, 0);
        self.compare_in_context(TermPair::new(left, right, ty), fuel)
    }

    pub fn generate_quotient_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        if self.rng.draw_one_in(5) {
            return self.generate_quotient_sort_case(is_valid, fuel);
        }
        if !is_valid && self.rng.draw_below(6) < 5 {
            let error_index = self.rng.draw_index(5);
            if error_index == 4 {
                let constructors = &[("Eq.refl", "Π (α : Sort u) (a b : α), Eq.{u} α a b")];
                let family = ("Eq", "Π (α : Sort u), α → α → Prop", &constructors[..]);
                self.declare_block_from_templates(1, 2, &[family], FlagChoice::All);
            }
            self.declare_quotient(Some(error_index));
            return self.make_trivial_certificate();
        }
        self.declare_quotient(None);
        let carrier = self.generate_data_type(fuel);
        let (level, (a, b)) = (self.infer_level(carrier), self.generate_distinct(carrier, 0));
        let relation = self.build_term("$0 → $0 → Prop", &[carrier]);
        let relation = self.generate_term(relation, 0);
        let is_induction = is_valid && self.rng.draw_one_in(4);
        let head =
            if is_induction { "Quot.ind.{l} $0 $1" } else { "Quot.lift.{l, 2} $0 $1 (Universe 0)" };
        let head = self.build_term_at(level, head, &[carrier, relation]);
        let ty = self.infer_type(head);
        let (premises, ty) = self.build_arguments(ty, 2, Self::add_neutral_hypothesis);
        let class = self.build_term_at(level, "Quot.mk.{l} $0 $1 $2", &[carrier, relation, a]);
        let (expanded, result) =
            (self.expand_term(class, self.split_binder(ty).0), self.apply_type(ty, &[class]));
        let left = self.make_app(head, &[premises[0], premises[1], expanded]);
        let right =
            self.make_app(premises[usize::from(is_induction)], &[if is_valid { a } else { b }]);
        self.compare_in_context(TermPair::new(left, right, result), fuel)
    }

    /// A `let` whose body is well typed only because its variable unfolds.
    pub fn generate_let_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        if self.rng.draw_below(3) == 0 {
            let pair = self.generate_pair(Rule::Let, is_valid, fuel);
            return self.make_comparison_by_rule(Rule::Let, pair);
        }
        if !is_valid {
            let goal = self.generate_wrong_shape_goal(Rule::Let);
            return self.close_goal(goal);
        }
        let ty = self.generate_type(fuel);
        let value = self.generate_term(ty, fuel);
        let family = self.make_binder(Term::Lam, ty, |this, x| this.generate_family(x, fuel));
        let (Term::Lam(_, body), reduct) =
            (self.get_term(family), self.reduce_node(Term::App(family, value)))
        else {
            unreachable!("`family` is a λ")
        };
        let (point, variable) = (self.find_or_add_hypothesis(reduct), self.make_var(0));
        let identity = self.make_lambda(body, variable);
        let term = Term::Let {
            ty: self.expand_type(ty),
            value: self.expand_term(value, ty),
            body: self.make_app(identity, &[point]),
        };
        let goal = Goal(self.add_term(term), Some(reduct));
        self.close_goal(goal)
    }
}
