//! K-Arithmetic on forms `c₀ + c₁·t₁ + … + cₙ·tₙ`. Only a checker that validates a worker has it.
//!
//! As a term, a form is `c₀` times `Nat.succ` around `sum c₁ t₁ (sum c₂ t₂ … 0)`, where `sum` is a
//! local that denotes `λ c t rest. c·t + rest`. That term contains its atoms, so it keeps its
//! meaning under substitution.

use num_traits::ToPrimitive;

use super::Result;
use super::checker::Checker;
use super::literal::NatConstants;
use super::validation::Operation::*;
use super::validation::Validated;
use crate::syntax::natural::count_bits;
use crate::syntax::{Natural, Term, TermId};

/// `shiftRight` is computed on a form for amounts below this.
const SHIFT_LIMIT: usize = 8;

#[derive(Clone, Default)]
pub struct Form {
    pub constant: Natural,
    /// Each atom, with its coefficient, which is not 0.
    monomials: Vec<(TermId, Natural)>,
}

impl Form {
    pub fn from_number(constant: impl Into<Natural>) -> Form {
        Form { constant: constant.into(), monomials: Vec::new() }
    }

    fn as_number(&self) -> Option<&Natural> {
        self.monomials.is_empty().then_some(&self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_number().is_some_and(Natural::is_zero)
    }

    /// The quotient and the remainder, if `divisor` is positive and divides each atom's coefficient.
    fn compute_div_rem(mut self, divisor: &Natural) -> Option<(Form, Form)> {
        if divisor.is_zero() || self.monomials.iter().any(|(_, c)| !(c % divisor).is_zero()) {
            return None;
        }
        let remainder = Form::from_number(&self.constant % divisor);
        self.constant /= divisor;
        self.monomials.iter_mut().for_each(|(_, coefficient)| *coefficient /= divisor);
        Some((self, remainder))
    }
}

impl Checker<'_> {
    /// Extends K-Arithmetic to forms, and stops theorems from unfolding, for good.
    pub fn enable_forms(&mut self, nat: TermId) -> Result<()> {
        let ty = self.mk_arrows(&[nat; 3], nat);
        self.sum_local = Some(self.push_local(ty)?);
        Ok(())
    }

    /// The form that `term`, of type `Nat`, reduces to.
    pub fn evaluate_form(&mut self, mut term: TermId) -> Result<Form> {
        let NatConstants { zero, succ, .. } = self.expect_nat_constants()?;
        let mut form = Form::default();
        loop {
            self.spend_step()?;
            term = self.whnf(term)?;
            let (head, args) = self.get_app_spine(term);
            term = match (self.get_term(term), &*args) {
                _ if term == zero => return Ok(form),
                (Term::Nat(number), _) => {
                    self.check_literal_bits(count_bits(self.store.nat(number)))?;
                    form.constant += self.store.nat(number);
                    return Ok(form);
                }
                (_, &[predecessor]) if head == succ => {
                    form.constant += 1u32;
                    predecessor
                }
                (_, &[coefficient, atom, rest])
                    if Some(head) == self.sum_local
                        && let Term::Nat(coefficient) = self.get_term(coefficient) =>
                {
                    let coefficient = self.store.nat(coefficient).clone();
                    let atom = self.run_nested(|this| this.evaluate_form(atom))?;
                    form = self.add_multiple(form, &coefficient, &atom)?;
                    rest
                }
                _ => {
                    let atom = Form { monomials: vec![(term, Natural::ONE)], ..Form::default() };
                    return self.add_multiple(form, &Natural::ONE, &atom);
                }
            };
        }
    }

    /// A term that denotes `form`.
    pub fn mk_form(&mut self, form: &Form) -> Result<TermId> {
        let NatConstants { zero, succ, .. } = self.expect_nat_constants()?;
        let mut term = match (&*form.monomials, self.sum_local) {
            ([], _) => return Ok(self.mk_nat_literal(&form.constant)),
            ([(atom, coefficient)], _) if coefficient.is_one() => *atom,
            (monomials, sum) => monomials.iter().fold(zero, |rest, (atom, coefficient)| {
                let coefficient = self.mk_nat_literal(coefficient);
                self.mk_app(sum.expect("forms are enabled"), &[coefficient, *atom, rest])
            }),
        };
        for _ in 0..form.constant.to_u64().unwrap_or(u64::MAX) {
            self.spend_step()?;
            term = self.add_term(Term::App(succ, term));
        }
        Ok(term)
    }

    /// The index of an atom of `form` that is convertible with `atom`.
    fn find_atom(&mut self, form: &Form, atom: TermId) -> Result<Option<usize>> {
        for (index, &(other, _)) in form.monomials.iter().enumerate() {
            if self.run_nested(|this| this.is_def_eq(other, atom))? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// `p + factor·q`
    pub fn add_multiple(&mut self, mut p: Form, factor: &Natural, q: &Form) -> Result<Form> {
        p.constant += factor * &q.constant;
        for (atom, coefficient) in q.monomials.iter().filter(|_| !factor.is_zero()) {
            let product = factor * coefficient;
            self.check_literal_bits(count_bits(&product))?;
            match self.find_atom(&p, *atom)? {
                Some(index) => p.monomials[index].1 += product,
                None => p.monomials.push((*atom, product)),
            }
        }
        Ok(p)
    }

    /// `p − q`, if `q ≤ p`.
    pub fn subtract_forms(&mut self, p: &Form, q: &Form) -> Result<Option<Form>> {
        if q.constant > p.constant {
            return Ok(None);
        }
        let mut difference = Form { constant: &p.constant - &q.constant, ..p.clone() };
        for (atom, coefficient) in &q.monomials {
            match self.find_atom(&difference, *atom)? {
                Some(index) if *coefficient <= difference.monomials[index].1 => {
                    difference.monomials[index].1 -= coefficient;
                }
                _ => return Ok(None),
            }
        }
        difference.monomials.retain(|(_, coefficient)| !coefficient.is_zero());
        Ok(Some(difference))
    }

    /// Whether `term` reduces to a form that is equal to `expected`.
    pub fn has_form(&mut self, term: TermId, expected: &Form) -> Result<bool> {
        let form = self.evaluate_form(term)?;
        Ok(self.subtract_forms(&form, expected)?.is_some_and(|difference| difference.is_zero()))
    }

    /// Equal forms are convertible. `None` unless `a` or `b`, in weak head normal form, is a sum.
    #[inline]
    pub fn compare_sums(&mut self, a: TermId, b: TermId) -> Result<Option<bool>> {
        let Some(sum) = self.sum_local else { return Ok(None) };
        if self.get_app_head(a) != sum && self.get_app_head(b) != sum {
            return Ok(None);
        }
        let expected = self.evaluate_form(b)?;
        self.has_form(a, &expected).map(Some)
    }

    /// The value of the operation `head` on the forms of `operands`, if it is validated and they
    /// are numbers or a line of the table applies.
    #[cold]
    pub fn reduce_forms(&mut self, head: TermId, operands: [TermId; 2]) -> Result<Option<TermId>> {
        let Some(validated) = self.find_operation(head) else { return Ok(None) };
        let (p, q) = (self.evaluate_form(operands[0])?, self.evaluate_form(operands[1])?);
        if let (Some(m), Some(n)) = (p.as_number(), q.as_number()) {
            let (m, n) = (self.intern_nat(m), self.intern_nat(n));
            return self.apply_operation(validated, m, n).map(Some);
        }
        if let Some(booleans) = validated.booleans {
            let holds = self.decide_comparison(validated, &p, &q)?;
            return Ok(holds.map(|holds| self.mk_const(booleans[usize::from(holds)], &[])));
        }
        self.compute_form(validated, p, q)?.map(|result| self.mk_form(&result)).transpose()
    }

    fn compute_form(&mut self, validated: Validated, p: Form, q: Form) -> Result<Option<Form>> {
        Ok(match (validated.operation, p.as_number(), q.as_number()) {
            (Add, ..) => Some(self.add_multiple(p, &Natural::ONE, &q)?),
            (Mul, Some(m), _) => Some(self.add_multiple(Form::default(), m, &q)?),
            (Mul, _, Some(n)) => Some(self.add_multiple(Form::default(), n, &p)?),
            (Sub, ..) if self.subtract_forms(&q, &p)?.is_some() => Some(Form::default()),
            (Sub, ..) => self.subtract_forms(&p, &q)?,
            (Div, _, Some(n)) => p.compute_div_rem(n).map(|(quotient, _)| quotient),
            (Mod, _, Some(n)) => p.compute_div_rem(n).map(|(_, remainder)| remainder),
            (ShiftRight, _, Some(n)) if let Some(amount @ ..SHIFT_LIMIT) = n.to_usize() => {
                p.compute_div_rem(&(Natural::ONE << amount)).map(|(quotient, _)| quotient)
            }
            _ => None,
        })
    }

    /// `ble p q` or `beq p q`, if the coefficients decide it.
    fn decide_comparison(
        &mut self,
        validated: Validated,
        p: &Form,
        q: &Form,
    ) -> Result<Option<bool>> {
        let (excess, deficit) = (self.subtract_forms(p, q)?, self.subtract_forms(q, p)?);
        let is_positive =
            |form: &Option<Form>| form.as_ref().is_some_and(|f| !f.constant.is_zero());
        Ok(match validated.operation {
            _ if is_positive(&excess) => Some(false),
            Ble if deficit.is_some() => Some(true),
            Beq if is_positive(&deficit) => Some(false),
            Beq if deficit.is_some_and(|form| form.is_zero()) => Some(true),
            _ => None,
        })
    }
}
