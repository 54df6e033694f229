//! The η rules that the editions after `lean-4.26` add.

use super::flags::{Flag, FlagChoice};
use super::random_block::BlockShape;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::contexts::TermPair;
use crate::syntax::{Term, TermId, Theory};

/// Why an equation fails.
#[derive(Clone, Copy, PartialEq, Eq)]
enum EtaError {
    /// The edition does not have the equation.
    Edition,
    /// A structure lacks the flag `eta`.
    MissingFlag,
    /// The terms differ in data.
    Mismatch,
}

fn select_flags(error: Option<EtaError>) -> FlagChoice {
    match error {
        Some(EtaError::MissingFlag) => FlagChoice::Without(Flag::Eta),
        _ => FlagChoice::All,
    }
}

impl Builder {
    /// `None` if `is_equal`. It chooses the edition too, for an equation that holds in the editions
    /// that satisfy `has_equation`.
    fn choose_eta_error(
        &mut self,
        is_equal: bool,
        has_equation: fn(Theory) -> bool,
    ) -> Option<EtaError> {
        let errors = [EtaError::Mismatch, EtaError::MissingFlag, EtaError::Edition];
        let error = (!is_equal).then(|| self.rng.choose(&errors));
        self.choose_theory(|theory| match error {
            None | Some(EtaError::Mismatch) => has_equation(theory),
            Some(EtaError::MissingFlag) => theory == Theory::Lean438,
            Some(EtaError::Edition) => !has_equation(theory),
        });
        if !is_equal {
            // An η-expansion of one side could make the equation hold by K-Eta or K-Pair-Eta.
            self.expansion_rate = 0;
        }
        error
    }

    /// A recursor applied to a variable that is a proof, and its minor premise at the projections.
    pub fn generate_major_eta_pair(&mut self, is_equal: bool, fuel: u32) -> Option<TermPair> {
        let error = self.choose_eta_error(is_equal, |theory| theory != Theory::Lean426);
        // A proposition with fields has no recursor rules without `eta`, so that case uses data.
        let shape = match error {
            Some(EtaError::MissingFlag) => BlockShape::Structure,
            _ => BlockShape::ProofStructure,
        };
        let head = self.generate_block(shape, select_flags(error), None, fuel);
        let major = self.add_neutral_hypothesis(head);
        self.generate_recursor_pair(head, Some(major), error != Some(EtaError::Mismatch))
    }

    /// A type in `Sort 1` that has `leaf` as a field or a codomain at each of `depth` levels, and
    /// is unit-like if and only if `leaf` is.
    fn generate_type_over(&mut self, leaf: TermId, depth: u32) -> TermId {
        if depth == 0 {
            return leaf;
        }
        let inner = self.generate_type_over(leaf, depth - 1);
        match self.rng.draw_below(5) {
            0 => self.build_term("Prop → $0", &[inner]),
            1 => self.build_term("Both.{1} $0 $0", &[inner]),
            2 => {
                let predicate = self.build_term("$0 → Prop", &[inner]);
                let predicate = self.find_or_add_hypothesis(predicate);
                self.build_term("Subtype $0 $1", &[inner, predicate])
            }
            _ => {
                let other = self.generate_unit_like_type(depth - 1);
                let (first, second) = self.rng.shuffle_pair(inner, other);
                self.build_term("Both.{1} $0 $1", &[first, second])
            }
        }
    }

    fn generate_unit_like_type(&mut self, depth: u32) -> TermId {
        let leaf = if self.rng.draw_one_in(3) {
            let prop = self.make_prop();
            let proposition = self.find_or_add_hypothesis(prop);
            self.build_term("Both.{0} $0 $0", &[proposition])
        } else {
            self.build_term("Unit", &[])
        };
        self.generate_type_over(leaf, depth)
    }

    /// A type in `Sort 1` that is not unit-like.
    fn generate_data_leaf(&mut self) -> TermId {
        let templates =
            ["Prop", "Unit → Prop", "Σ (_ : Unit), Unit", "Bool", "Loop", "Tagged Bool.true"];
        match templates.get(self.rng.draw_index(templates.len() + 1)) {
            Some(template) => self.build_term(template, &[]),
            None => self.add_neutral_hypothesis(self.get_universe(0)),
        }
    }

    /// Two stuck terms of a type that is unit-like, or that one leaf prevents from being so.
    pub fn generate_nested_unit_pair(&mut self, is_equal: bool, fuel: u32) -> TermPair {
        let leaf = match self.choose_eta_error(is_equal, |theory| theory == Theory::Lean438) {
            Some(EtaError::Mismatch) => self.generate_data_leaf(),
            error @ Some(EtaError::MissingFlag) => {
                self.declare_prelude_block("Token", select_flags(error));
                self.build_term("Token", &[])
            }
            _ => self.generate_unit_like_type(0),
        };
        let depth = 1 + self.rng.draw_below(2 + fuel.min(1));
        let ty = self.generate_type_over(leaf, depth);
        let left = self.generate_neutral(ty, fuel);
        TermPair::new(left, self.add_neutral_hypothesis(ty), ty)
    }

    /// A partial application, and a variable that is convertible with it at a fresh argument.
    pub fn generate_partial_eta_pair(&mut self, is_equal: bool, fuel: u32) -> TermPair {
        let is_constructor = self.rng.draw_one_in(3);
        let error = match is_constructor {
            true => self.choose_eta_error(is_equal, |theory| theory != Theory::Lean426),
            false => self.choose_eta_error(is_equal, |theory| theory == Theory::Lean438),
        };
        let (partial, function) = if is_constructor {
            self.generate_partial_constructor(select_flags(error))
        } else if error == Some(EtaError::MissingFlag) || self.rng.draw_one_in(2) {
            self.generate_partial_recursor(select_flags(error), fuel)
        } else {
            self.generate_partial_k_recursor(fuel)
        };
        let ty = self.get_local_type(function);
        let is_mismatch = error == Some(EtaError::Mismatch);
        let function = if is_mismatch { self.add_neutral_hypothesis(ty) } else { function };
        TermPair::new(partial, function, ty)
    }

    /// `Both.mk (f u).0` and `f`, where the missing field and `u` have a unit-like type.
    fn generate_partial_constructor(&mut self, flags: FlagChoice) -> (TermId, TermId) {
        self.declare_prelude_block("Both", flags);
        let unit = match self.has_flags() && self.rng.draw_one_in(2) {
            true => self.generate_unit_like_type(1),
            false => self.build_term("Unit", &[]),
        };
        let ty = self.build_term("$0 → Both.{1} Prop $0", &[unit]);
        let (point, function) =
            (self.find_or_add_hypothesis(unit), self.add_neutral_hypothesis(ty));
        let template = "Both.mk.{1} Prop $0 (proj Both 0 ($1 $2))";
        (self.build_term(template, &[unit, function, point]), function)
    }

    /// `S.rec (λ fields. f (S.mk fields))` and `f`, for a random structure `S`.
    fn generate_partial_recursor(&mut self, flags: FlagChoice, fuel: u32) -> (TermId, TermId) {
        let shapes = [BlockShape::Structure, BlockShape::Unit, BlockShape::ProofStructure];
        // A proposition with fields needs `eta` for large elimination.
        let shape = self.rng.choose(&shapes[..if flags == FlagChoice::All { 3 } else { 2 }]);
        let head = self.generate_block(shape, flags, None, fuel);
        let (structure, constructor, field_count) = self.get_constructor(head);
        let (_, mut levels, mut arguments) = self.find_inductive(head).expect("it is declared");
        let (result, constructor_type) = (self.get_universe(0), self.infer_type(constructor));
        let ty = self.make_pi(head, result);
        let function = self.add_neutral_hypothesis(ty);
        let fields =
            self.build_arguments(constructor_type, field_count as usize, Self::make_local).0;
        let value = self.make_app(constructor, &fields);
        let body = self.make_app(function, &[value]);
        arguments.push(self.make_lambda(head, result));
        arguments.push(self.bind_locals(Term::Lam, &fields, body));
        levels.insert(0, self.infer_level(result));
        let recursor = self.store.add_component(Some(structure), "rec");
        (self.apply_constant(recursor, &levels, &arguments), function)
    }

    /// `Eq.rec (f (Eq.refl a))`, without its proof of `Eq a a`, and `f`.
    fn generate_partial_k_recursor(&mut self, fuel: u32) -> (TermId, TermId) {
        let carrier = self.generate_data_type(fuel);
        let (level, point) = (self.infer_level(carrier), self.generate_term(carrier, 0));
        let ty = self.build_term_at(level, "Eq.{l} $0 $1 $1 → Universe 0", &[carrier, point]);
        let function = self.add_neutral_hypothesis(ty);
        let template = "Eq.rec.{2, l} $0 $1 (λ (b : $0) (_ : Eq.{l} $0 $1 b), Universe 0) \
            ($2 (Eq.refl.{l} $0 $1)) $1";
        (self.build_term_at(level, template, &[carrier, point, function]), function)
    }
}
