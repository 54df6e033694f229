//! Validation of an operation by equations. By induction they determine it on all literals.

use super::Result;
use super::checker::Checker;
use super::literal::NatConstants;
use super::sequence_literal::SequenceKind;
use super::validation::Operation::{self, *};
use super::validation::Validated;
use crate::kernel::Dependant;
use crate::syntax::{Kind, NameId, Term, TermId};

/// Arguments of `f`, of which a unary operation ignores the second, with its value there.
type Equation = ([TermId; 2], TermId);

impl Checker<'_> {
    /// Whether the definition at `position` has the type of `operation`, and its equations hold.
    pub fn validate_by_equations(
        &mut self,
        position: usize,
        operation: Operation,
    ) -> Result<Option<Validated>> {
        let Some(constants) = self.find_own_nat(position)? else { return Ok(None) };
        let f = self.mk_const(self.problem.environment.constants()[position].name, &[]);
        let ([mut first, mut result], mut booleans) = ([constants.nat; 2], None);
        let alternatives = match operation {
            Beq | Ble => {
                let Some((bool, names)) = self.find_booleans(position) else { return Ok(None) };
                (result, booleans) = (bool, Some(names));
                vec![self.build_comparison_equations(f, operation, names, constants)?]
            }
            ByteSize | ByteAt => {
                first = self.expect_sequence_constants(SequenceKind::Bytes)?.ty;
                vec![self.build_byte_equations(f, operation, constants)?]
            }
            Mod => self.build_remainder_equations(position, constants.nat)?,
            _ => Vec::from_iter(self.build_recursion_equations(f, position, operation, constants)?),
        };
        let ty = self.mk_arrows(&[first, constants.nat][..operation.get_arity()], result);
        for equations in alternatives {
            if self.has_type(f, ty)? && self.satisfies_equations(f, operation, &equations)? {
                return Ok(Some(Validated { operation, booleans }));
            }
        }
        Ok(None)
    }

    fn satisfies_equations(
        &mut self,
        f: TermId,
        operation: Operation,
        equations: &[Equation],
    ) -> Result<bool> {
        for (args, value) in equations {
            let applied = self.mk_app(f, &args[..operation.get_arity()]);
            if !self.is_def_eq(applied, *value)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The inductive type `Bool`, with its constructors for false and true, if the constant at
    /// `position` depends on them.
    fn find_booleans(&mut self, position: usize) -> Option<(TermId, [NameId; 2])> {
        let [bool, bool_false, bool_true] = ["Bool", "Bool.false", "Bool.true"].map(|path| {
            let found = self.find_dependency(Dependant::Constant(position), path);
            found.filter(|constant| constant.level_params.is_empty())
        });
        let bool = bool.filter(|constant| matches!(constant.kind, Kind::Inductive(_)))?;
        let (ty, constructors) = (self.mk_const(bool.name, &[]), [bool_false?, bool_true?]);
        let are_valid =
            constructors.iter().all(|c| matches!(c.kind, Kind::Constructor(_)) && c.ty == ty);
        are_valid.then(|| (ty, constructors.map(|constructor| constructor.name)))
    }

    /// The equations of an operation that recurses on its last operand, if it is one and has the
    /// helper that they mention.
    fn build_recursion_equations(
        &mut self,
        f: TermId,
        position: usize,
        operation: Operation,
        NatConstants { nat, zero, succ }: NatConstants,
    ) -> Result<Option<Vec<Equation>>> {
        let (a, b) = (self.push_local(nat)?, self.push_local(nat)?);
        let [one, next_a, next_b] = [zero, a, b].map(|n| self.add_term(Term::App(succ, n)));
        let (two, fab) = (self.mk_nat_literal(&2u32.into()), self.mk_app(f, &[a, b]));
        let mut apply = |helper, args: &[TermId]| {
            self.find_helper(position, helper).map(|helper| self.mk_app(helper, args))
        };
        let (base, step) = match operation {
            Pred => return Ok(Some(vec![([zero, zero], zero), ([next_a, zero], a)])),
            Add => (a, Some(self.mk_app(succ, &[fab]))),
            Sub => (a, apply(Pred, &[fab])),
            Mul => (zero, apply(Add, &[fab, a])),
            Pow => (one, apply(Mul, &[fab, a])),
            ShiftRight => (a, apply(Div, &[fab, two])),
            ShiftLeft => (a, apply(Mul, &[two, a]).map(|doubled| self.mk_app(f, &[doubled, b]))),
            _ => return Ok(None),
        };
        Ok(step.map(|step| vec![([a, zero], base), ([a, next_b], step)]))
    }

    fn build_comparison_equations(
        &mut self,
        f: TermId,
        operation: Operation,
        booleans: [NameId; 2],
        NatConstants { nat, zero, succ }: NatConstants,
    ) -> Result<Vec<Equation>> {
        let (a, b) = (self.push_local(nat)?, self.push_local(nat)?);
        let [next_a, next_b] = [a, b].map(|n| self.add_term(Term::App(succ, n)));
        let [bool_false, bool_true] = booleans.map(|name| self.mk_const(name, &[]));
        Ok(vec![
            ([zero, zero], bool_true),
            ([zero, next_b], if operation == Ble { bool_true } else { bool_false }),
            ([next_a, zero], bool_false),
            ([next_a, next_b], self.mk_app(f, &[a, b])),
        ])
    }

    /// Two alternatives: `f a b ≡ a − b·(a / b)`, and the same with the factors swapped.
    fn build_remainder_equations(
        &mut self,
        position: usize,
        nat: TermId,
    ) -> Result<Vec<Vec<Equation>>> {
        if let Some(div) = self.find_helper(position, Div)
            && let Some(mul) = self.find_helper(position, Mul)
            && let Some(sub) = self.find_helper(position, Sub)
        {
            let (a, b) = (self.push_local(nat)?, self.push_local(nat)?);
            let quotient = self.mk_app(div, &[a, b]);
            let products = [[b, quotient], [quotient, b]].map(|factors| self.mk_app(mul, &factors));
            return Ok(products.map(|p| vec![([a, b], self.mk_app(sub, &[a, p]))]).into());
        }
        Ok(Vec::new())
    }

    fn build_byte_equations(
        &mut self,
        f: TermId,
        operation: Operation,
        NatConstants { nat, zero, succ }: NatConstants,
    ) -> Result<Vec<Equation>> {
        let bytes = self.expect_sequence_constants(SequenceKind::Bytes)?;
        let (a, x, l) =
            (self.push_local(nat)?, self.push_local(bytes.element)?, self.push_local(bytes.list)?);
        let prepend = |this: &mut Self, element| {
            let list = this.mk_app(bytes.cons, &[element, l]);
            this.wrap_list(bytes, list)
        };
        let (longer, shorter) = (prepend(self, x), self.wrap_list(bytes, l));
        let mut equations = vec![([self.wrap_list(bytes, bytes.nil), a], zero)];
        if operation == ByteSize {
            let size = self.mk_app(f, &[shorter]);
            equations.push(([longer, a], self.mk_app(succ, &[size])));
            return Ok(equations);
        }
        equations.push(([longer, self.mk_app(succ, &[a])], self.mk_app(f, &[shorter, a])));
        for byte in 0..=u8::MAX {
            let number = self.mk_nat_literal(&byte.into());
            let element = self.mk_app(bytes.of_nat, &[number]);
            equations.push(([prepend(self, element), zero], number));
        }
        Ok(equations)
    }
}
