//! Cases for the rules of the full layer.

mod block;
mod bytes;
mod constants;
mod eta;
mod flags;
mod inductive;
mod literal;
mod prelude;
mod random_block;
mod rat;
mod recursor;
mod reduce;
mod replay;
mod scenario;
mod stated;
mod template;
mod unrelated;
mod worker;

pub use block::{Block, Derivation, Family};
pub use flags::FlagChoice;
pub use literal::{compute_operation, is_native_operation, is_predicate};
pub use scenario::RowGroup;
pub use template::Template;

use super::builder::Builder;
use super::contexts::TermPair;
use super::editable::EditableCertificate;
use super::premises::Goal;
use crate::kernel::Rule;
use crate::syntax::{Term, Theory};

impl Builder {
    /// A certificate that exercises the full-layer `rule`, and is valid if and only if `is_valid`.
    pub fn generate_full_case(
        &mut self,
        rule: Rule,
        is_valid: bool,
        fuel: u32,
    ) -> EditableCertificate {
        let needs_latest = matches!(rule, Rule::ByteLiteral | Rule::FeatureFlags);
        self.choose_theory(|theory| theory == Theory::Lean438 || !needs_latest);
        let pair = match rule {
            Rule::Let => return self.generate_let_case(is_valid, fuel),
            Rule::Refine => return self.generate_refinement_case(is_valid, fuel),
            Rule::UniverseAscent => return self.generate_ascent_case(is_valid, fuel),
            Rule::NatLiteral => return self.generate_nat_case(is_valid, fuel),
            Rule::StringLiteral => return self.generate_string_case(is_valid, fuel),
            Rule::ByteLiteral => return self.generate_bytes_case(is_valid, fuel),
            Rule::FeatureFlags => return self.generate_flags_case(is_valid, fuel),
            Rule::SmtReplay => return self.generate_replay_case(is_valid, fuel),
            Rule::Declaration => return self.generate_declaration_case(is_valid, fuel),
            Rule::FrameworkAxiom => return self.generate_axiom_case(is_valid, fuel),
            Rule::Quotient => return self.generate_quotient_case(is_valid, fuel),
            Rule::Prop => return self.generate_sort_case(is_valid, fuel),
            Rule::Projection => {
                let goal = self.generate_projection_goal(is_valid, fuel);
                return self.close_goal(goal);
            }
            Rule::Inductive | Rule::Positivity | Rule::Nested | Rule::Recursor => {
                return self.generate_block_case(rule, is_valid, fuel);
            }
            Rule::ProofIrrelevance => Some(self.generate_proof_pair(is_valid, fuel)),
            Rule::Delta => Some(self.generate_delta_pair(is_valid, fuel)),
            Rule::Iota => self.generate_iota_pair(is_valid, fuel),
            Rule::AxiomK => Some(self.generate_k_pair(is_valid, fuel)),
            Rule::StructEta => self.generate_struct_eta_pair(is_valid, fuel),
            Rule::UnitEta => Some(self.generate_unit_eta_pair(is_valid, fuel)),
            Rule::MajorEta => self.generate_major_eta_pair(is_valid, fuel),
            Rule::NestedUnitEta => Some(self.generate_nested_unit_pair(is_valid, fuel)),
            Rule::PartialEta => Some(self.generate_partial_eta_pair(is_valid, fuel)),
            _ => Some(match self.rng.draw_below(6) {
                0..3 => self.generate_arithmetic_pair(is_valid),
                3 => self.generate_byte_operation_pair(is_valid),
                _ => self.generate_worker_pair(is_valid),
            }),
        };
        // A random block may have no recursor rule, so fall back to `Eq`.
        let pair = pair.unwrap_or_else(|| self.generate_k_pair(is_valid, 0));
        self.compare_in_context(pair, fuel)
    }

    /// Sets the edition to a random one that satisfies `predicate`. Nothing may be declared yet.
    fn choose_theory(&mut self, predicate: impl Fn(Theory) -> bool) {
        let theories = Theory::ALL.into_iter().filter(|&theory| predicate(theory));
        self.theory = self.rng.choose_from_iter(theories).expect("some edition satisfies it");
    }

    /// Whether the edition has K-Feature-Flags.
    fn has_flags(&self) -> bool {
        self.theory == Theory::Lean438
    }

    /// A certificate that compares the terms of `pair` inside a random context.
    fn compare_in_context(&mut self, pair: TermPair, fuel: u32) -> EditableCertificate {
        let depth = self.rng.draw_below(fuel + 2);
        let pair = self.generate_in_context(depth, &mut |_| pair);
        let pair = self.shuffle_sides(pair);
        self.make_comparison(pair)
    }

    /// A certificate that is valid if and only if its declarations are.
    fn make_trivial_certificate(&mut self) -> EditableCertificate {
        let (term, claim) = (self.get_universe(0), self.get_universe(1));
        self.make_certificate(term, claim)
    }

    fn generate_proof_pair(&mut self, is_equal: bool, fuel: u32) -> TermPair {
        let level = match self.generate_level_expression(2) {
            _ if is_equal => self.make_numeral(0),
            level if self.is_always_zero(level) => self.make_succ(level),
            level => level,
        };
        let rewritten = self.rewrite_level(level);
        let sort = self.make_sort(rewritten);
        let ty = if is_equal {
            self.generate_term(sort, fuel)
        } else {
            self.generate_neutral(sort, fuel)
        };
        let (left, right) = self.generate_distinct(ty, fuel);
        TermPair::new(left, right, ty)
    }

    /// A Π, Σ or `Id` whose children may be propositions, checked against a sort.
    fn generate_sort_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        let [a, b] = [(); 2].map(|()| {
            let sort =
                if self.rng.draw_one_in(2) { self.make_prop() } else { self.generate_sort() };
            self.generate_term(sort, fuel)
        });
        let ty = match self.rng.draw_below(4) {
            0 | 1 => self.make_pi(a, b),
            2 => self.make_sigma(a, b),
            _ => self.generate_path_type_over(a, 0),
        };
        let (level, child_levels) =
            (self.infer_level(ty), [a, b].map(|child| self.infer_level(child)));
        let claimed = match self.make_max(child_levels[0], child_levels[1]) {
            _ if is_valid => self.rewrite_level(level),
            maximum if self.is_level_equal(maximum, level) => self.generate_unequal_level(level),
            maximum => maximum,
        };
        let goal = Goal(self.expand_type(ty), Some(self.make_sort(claimed)));
        self.close_goal(goal)
    }

    fn generate_refinement_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        let choice = self.rng.draw_below(6);
        if is_valid && choice < 3 {
            let goal = self.generate_valid_goal(Rule::Refine, fuel);
            return self.close_goal(goal);
        }
        let (carrier, prop) = (self.generate_data_type(fuel), self.make_prop());
        let predicate = self.make_pi(carrier, prop);
        let (predicate, variable) = (self.add_neutral_hypothesis(predicate), self.make_var(0));
        let (body, (a, b)) =
            (self.make_app(predicate, &[variable]), self.generate_distinct(carrier, 0));
        let ty = self.add_term(Term::Refine(carrier, body));
        let goal = match choice {
            _ if is_valid => {
                let value = self.generate_neutral(ty, fuel);
                let (term, ty) = self.apply_eliminator(value, ty, 0).unwrap_or((value, ty));
                Goal(self.expand_term(term, ty), Some(ty))
            }
            0 | 1 => Goal(self.add_term(Term::Refine(carrier, carrier)), None),
            2 => {
                let ((value, _), proposition) =
                    (self.generate_wrong_shape_term(Rule::Refine), self.make_app(predicate, &[a]));
                Goal(self.add_term(Term::Refine(value, proposition)), None)
            }
            3 | 4 => {
                let proposition = self.make_app(predicate, &[b]);
                let proof = self.add_neutral_hypothesis(proposition);
                Goal(self.make_pair(a, proof), Some(ty))
            }
            _ => {
                let pair = TermPair { left: ty, right: self.make_sigma(carrier, body), ty: None };
                return self.compare_in_context(pair, fuel);
            }
        };
        self.close_goal(goal)
    }
}
