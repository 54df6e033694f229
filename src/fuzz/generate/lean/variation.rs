//! Other ways to write a case of any recipe, which keep its verdict, and errors to inject into one.

use super::steps::STEP_COUNT;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::editable::{EditableCertificate, get_claim_occurrences};
use crate::fuzz::generate::transform::lift_term;
use crate::syntax::{Hint, Kind, LevelId, Term, TermId};

/// Ill-typed terms that would reduce to `$0`, which is under one more binder in each. `$1` is an
/// unbound variable.
pub const DISCARDED_ERRORS: [&str; 14] = [
    "(λ (_ : Prop), $0) Prop",
    "(λ (_ : Prop), $0) (Prop Prop)",
    "(λ (_ : Prop), $0) $1",
    "(λ (_ : Prop), $0) @undeclared",
    "(λ (_ : Prop), $0) (Π (x : Prop) (h : x), h)",
    "(λ (_ : Prop), $0) (Π (x : Prop) (h : x) (_ : h), x)",
    "(λ (_ : Prop → Prop), $0) (λ (x : Prop), (λ (_ : Prop), x) Prop)",
    "(λ (_ : (λ (_ : Prop), Universe 0) Prop), $0) Prop",
    "let _ : Prop := Prop; $0",
    "let _ : Prop := Prop Prop; $0",
    "let _ : Prop := $1; $0",
    "let _ : (λ (_ : Prop), Universe 0) Prop := Prop; $0",
    "let _ : Universe 0 := (λ (_ : Prop), Prop) Prop; $0",
    "let _ : Universe 0 := (let _ : Prop := Prop; Prop); $0",
];

impl Builder {
    /// A β-redex or `let` that reduces to `term`, which may have loose indices.
    pub fn wrap_in_untyped_redex(&mut self, term: TermId) -> TermId {
        let (body, prop, universe) =
            (lift_term(&mut self.store, term, 1, 0), self.make_prop(), self.get_universe(0));
        if self.rng.draw_one_in(2) {
            return self.make_let(universe, prop, body);
        }
        let function = self.make_lambda(universe, body);
        self.make_app(function, &[prop])
    }

    /// A constant that unfolds to `Sort level`. Its definition is declared on first use.
    pub fn make_sort_alias(&mut self, level: LevelId) -> TermId {
        let name = self.store.add_path("SortAlias");
        if self.find_constant(name).is_none() {
            let [ty, value] = ["Sort (succ u)", "Sort u"].map(|text| self.build_term(text, &[]));
            self.declare_constant("SortAlias", 1, ty, Kind::Definition(value, Hint::Regular(1)));
        }
        self.build_term_at(level, "SortAlias.{l}", &[])
    }

    /// Two terms and their type, which are convertible if and only if `sides` of type `ty` are.
    pub(super) fn vary_equation(
        &mut self,
        mut sides: [TermId; 2],
        mut ty: TermId,
    ) -> ([TermId; 2], TermId) {
        for _ in 0..self.rng.choose(&[0, 1, 1, 2, 2, 3]) {
            match self.rng.draw_below(6) {
                0 | 1 => {
                    let side = self.rng.draw_index(2);
                    sides[side] = self.wrap_in_typed_redex(sides[side], ty);
                }
                // No other hypothesis depends on the last one.
                2 if let Some(hypothesis) = self.hypotheses.pop() => {
                    self.normal_hypotheses.retain(|&local| local != hypothesis.0);
                    sides = sides.map(|side| self.bind_annotated(Term::Lam, &[hypothesis], side));
                    ty = self.bind_annotated(Term::Pi, &[hypothesis], ty);
                }
                _ => (sides, ty) = self.embed_in_lean_context(sides, ty),
            }
        }
        (sides, ty)
    }

    /// A term of type `ty` that reduces to `term`, by one step.
    fn wrap_in_typed_redex(&mut self, term: TermId, ty: TermId) -> TermId {
        if let Term::Sort(level) = self.get_term(ty) {
            let (step, level) = (self.rng.draw_index(STEP_COUNT), self.make_succ(level));
            return self.add_reduction_step(step, term, ty, level);
        }
        match self.rng.draw_below(6) {
            0 => self.ascribe_type(term, ty),
            1 => self.build_term("let x : $1 := $0; x", &[term, ty]),
            2 => self.wrap_in_untyped_redex(term),
            _ => self.extract_definition(term, ty),
        }
    }

    /// A term and a type that it has if and only if `term` has the type `ty`.
    pub(super) fn vary_typing(&mut self, term: TermId, ty: TermId) -> (TermId, TermId) {
        let template = match self.rng.draw_below(12) {
            0 => "let _ : $1 := $0; Prop",
            1 => "(λ (_ : $1), Prop) $0",
            2 => "(λ (_ : Universe 0) (_ : $1), Prop) Prop $0",
            3 => "(λ (_ : $1) (_ : Universe 0), Prop) $0 Prop",
            4 => "((λ (_ : $1), Prop) $0) → Prop",
            5 => "Prop → (λ (_ : $1), Prop) $0",
            _ => return (term, ty),
        };
        (self.build_term(template, &[term, ty]), self.get_universe(0))
    }

    /// Writes some subterms of the claim as terms that only reduce to them.
    pub(super) fn vary_subterms(&mut self, certificate: &mut EditableCertificate) {
        let occurrences = certificate.list_occurrences(&self.store);
        self.declarations = std::mem::take(&mut certificate.declarations);
        let mut edits = Vec::new();
        for _ in 0..self.rng.choose(&[0, 0, 1, 2, 4]) {
            let occurrence = self.rng.choose(get_claim_occurrences(&occurrences));
            let replacement = match self.get_term(occurrence.term) {
                Term::Sort(level) if self.rng.draw_below(3) > 0 => self.make_sort_alias(level),
                _ => self.wrap_in_untyped_redex(occurrence.term),
            };
            edits.push((occurrence.index, replacement));
        }
        certificate.apply_edits(&mut self.store, &occurrences, &edits);
        certificate.declarations = std::mem::take(&mut self.declarations);
    }

    /// Puts one subterm of `certificate` into entry `error_index` of [`DISCARDED_ERRORS`].
    pub(super) fn inject_discarded_error(
        &mut self,
        certificate: &mut EditableCertificate,
        error_index: usize,
    ) {
        let occurrences = certificate.list_occurrences(&self.store);
        let mut roots = occurrences.iter().filter(|node| node.parent.is_none());
        let mut ranges: Vec<_> = roots.by_ref().take(2).map(|root| root.index..root.end).collect();
        // A kernel may derive recursors and only compare the stated ones, so they are left intact.
        for constant in certificate.declarations.iter().flatten() {
            let own_roots = roots.by_ref().take(constant.terms().count());
            let own_ranges = Vec::from_iter(own_roots.map(|root| root.index..root.end));
            if !matches!(constant.kind, Kind::Recursor(_)) {
                ranges.extend(own_ranges);
            }
        }
        let index = self.rng.choose_from_iter(ranges.into_iter().flatten());
        let occurrence = occurrences[index.expect("a certificate has a claim")];
        let holes =
            [lift_term(&mut self.store, occurrence.term, 1, 0), self.make_var(occurrence.depth)];
        let replacement = self.build_term(DISCARDED_ERRORS[error_index], &holes);
        certificate.apply_edits(&mut self.store, &occurrences, &[(occurrence.index, replacement)]);
    }
}
