//! K-Arithmetic on forms. Only a checker that validates a worker has them, and none of its values
//! or cached results reaches another checker.

use super::checker::{NbeChecker, Result};
use super::native::Operation::{self, *};
use super::value::{HeadKind, Node, Tag, Value};
use crate::syntax::Natural;
use crate::syntax::natural::count_bits;

/// `shiftRight` is a division for a shift count below this.
const SHIFT_COUNT_BOUND: u8 = 8;

/// `constant + Σ coefficient·atom`. Each atom has the type `Nat` and is in weak head normal form.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Form {
    pub constant: Natural,
    pub terms: Vec<(Value, Natural)>,
}

impl Form {
    pub fn from_atom(atom: Value) -> Form {
        Form { constant: Natural::ZERO, terms: vec![(atom, Natural::ONE)] }
    }

    fn as_number(&self) -> Option<&Natural> {
        self.terms.is_empty().then_some(&self.constant)
    }

    fn map_coefficients(&self, map: impl Fn(&Natural) -> Natural) -> Form {
        let terms = self.terms.iter().map(|(atom, coefficient)| (*atom, map(coefficient)));
        Form { constant: map(&self.constant), terms: terms.collect() }
    }

    pub fn multiply_by(&self, factor: &Natural) -> Form {
        self.map_coefficients(|coefficient| coefficient * factor)
    }

    /// The quotient and the remainder, if `divisor` is positive and divides each atom's coefficient.
    fn divide_by(&self, divisor: &Natural) -> Option<(Form, Form)> {
        let is_divisible = |term: &(Value, Natural)| (&term.1 % divisor).is_zero();
        (!divisor.is_zero() && self.terms.iter().all(is_divisible)).then(|| {
            let remainder = Form { constant: &self.constant % divisor, terms: Vec::new() };
            (self.map_coefficients(|coefficient| coefficient / divisor), remainder)
        })
    }
}

/// The coefficients of two forms `p` and `q` over the same atoms.
struct AlignedForms {
    constants: [Natural; 2],
    terms: Vec<(Value, [Natural; 2])>,
}

impl AlignedForms {
    /// Whether form `index`, plus `offset`, is at most the other one in each coefficient.
    fn is_le(&self, index: usize, offset: u8) -> bool {
        &self.constants[index] + offset <= self.constants[1 - index]
            && self.terms.iter().all(|(_, pair)| pair[index] <= pair[1 - index])
    }

    fn is_equal(&self) -> bool {
        self.is_le(0, 0) && self.is_le(1, 0)
    }

    fn combine_coefficients(&self, combine: fn(&[Natural; 2]) -> Natural) -> Form {
        let terms = self.terms.iter().map(|(atom, pair)| (*atom, combine(pair)));
        Form { constant: combine(&self.constants), terms: terms.collect() }
    }

    fn compute_difference(&self) -> Option<Form> {
        if self.is_le(1, 0) {
            return Some(self.combine_coefficients(|[p, q]| p - q));
        }
        self.is_le(0, 0).then(Form::default)
    }

    /// `p ≤ q`, if it is the same for all values of the atoms by the coefficients alone.
    fn decide_le(&self) -> Option<bool> {
        if self.is_le(0, 0) { Some(true) } else { self.is_le(1, 1).then_some(false) }
    }

    /// Likewise for `p = q`.
    fn decide_eq(&self) -> Option<bool> {
        if self.is_equal() {
            Some(true)
        } else {
            (self.is_le(0, 1) || self.is_le(1, 1)).then_some(false)
        }
    }
}

impl NbeChecker<'_> {
    /// The result of `operation`, which is at `position`, if a line of the table applies.
    #[cold]
    pub fn compute_on_forms(
        &mut self,
        (operation, position): (Operation, u32),
        a: Value,
        b: Value,
    ) -> Result<Option<Value>> {
        if !matches!(operation, Add | Mul | Sub | Ble | Beq | Div | Mod | ShiftRight)
            || !self.is_validated_operation(operation, position)
        {
            return Ok(None);
        }
        let (p, q) = (self.reduce_to_form(a)?, self.reduce_to_form(b)?);
        let result = match (operation, q.as_number()) {
            (Ble | Beq, _) => {
                let aligned = self.align_forms(&p, &q)?;
                let answer =
                    if operation == Ble { aligned.decide_le() } else { aligned.decide_eq() };
                return Ok(answer.and_then(|answer| self.mk_bool(answer)));
            }
            (Add, _) => Some(self.add_forms(&p, &q)?),
            (Sub, _) => self.align_forms(&p, &q)?.compute_difference(),
            (Mul, Some(factor)) => Some(p.multiply_by(factor)),
            (Mul, None) => p.as_number().map(|factor| q.multiply_by(factor)),
            (Div, Some(divisor)) => p.divide_by(divisor).map(|(quotient, _)| quotient),
            (Mod, Some(divisor)) => p.divide_by(divisor).map(|(_, remainder)| remainder),
            (ShiftRight, Some(count)) => u8::try_from(count)
                .ok()
                .filter(|&count| count < SHIFT_COUNT_BOUND)
                .and_then(|count| p.divide_by(&(1u8 << count).into()))
                .map(|(quotient, _)| quotient),
            _ => None,
        };
        result.map(|form| self.mk_form(form)).transpose()
    }

    /// The form of `value`, which has the type `Nat`.
    pub fn reduce_to_form(&mut self, mut value: Value) -> Result<Form> {
        let naturals = self.get_nat_constants()?;
        let mut successor_count = 0u64;
        let mut form = loop {
            self.consume_step()?;
            value = self.whnf(value)?;
            let node = self.heap[value];
            match (node.tag, naturals) {
                (Tag::Form, _) => break self.get_form(value),
                (Tag::Nat | Tag::BigNat, _) => {
                    let constant = (*self.get_natural(value)).clone();
                    break Form { constant, terms: Vec::new() };
                }
                (_, Some(nat)) if value == nat.zero => break Form::default(),
                (Tag::App, Some(nat)) if node.left() == nat.succ => value = node.right(),
                _ => break Form::from_atom(value),
            }
            successor_count += 1;
        };
        form.constant += successor_count;
        self.consume_form_fuel(&form)?;
        Ok(form)
    }

    /// Spends fuel for the size of `form`, which bounds the memory of all forms too.
    fn consume_form_fuel(&mut self, form: &Form) -> Result<()> {
        for number in form.terms.iter().map(|term| &term.1).chain([&form.constant]) {
            self.require_bit_limit(count_bits(number))?;
            self.consume_fuel(1 + count_bits(number) as usize / 64)?;
        }
        Ok(())
    }

    fn get_form(&self, value: Value) -> Form {
        self.forms
            .as_ref()
            .expect("only a checker with forms makes one")
            .get(self.heap[value].a)
            .clone()
    }

    /// The weak head normal form that stands for `form`: a literal, an atom or a [`Tag::Form`].
    pub fn mk_form(&mut self, mut form: Form) -> Result<Value> {
        self.consume_form_fuel(&form)?;
        form.terms.retain(|(_, coefficient)| !coefficient.is_zero());
        form.terms.sort_unstable();
        match &form.terms[..] {
            [] => return self.mk_nat(form.constant),
            [(atom, coefficient)] if coefficient.is_one() && form.constant.is_zero() => {
                return Ok(*atom);
            }
            _ => {}
        }
        let depth = form.terms.iter().map(|&(atom, _)| self.heap[atom].depth).max().unwrap_or(0);
        let ty = self.get_nat_constants()?.map_or(Value::NONE, |naturals| naturals.ty);
        let handle =
            self.forms.as_mut().expect("only a checker with forms makes one").intern_item(form);
        Ok(self.heap.mk_leaf(Node {
            depth,
            ty,
            ..Node::new(Tag::Form, HeadKind::Rigid, handle, 0)
        }))
    }

    /// The form that is one less than the [`Tag::Form`] `value`, if its constant is positive.
    #[cold]
    pub fn mk_form_predecessor(&mut self, value: Value) -> Result<Option<Value>> {
        let mut form = self.get_form(value);
        if form.constant.is_zero() {
            return Ok(None);
        }
        form.constant -= 1u8;
        self.mk_form(form).map(Some)
    }

    /// Pairs each atom of `q` with a convertible one of `p`, if there is one.
    fn align_forms(&mut self, p: &Form, q: &Form) -> Result<AlignedForms> {
        let mut terms: Vec<_> = p
            .terms
            .iter()
            .map(|(atom, coefficient)| (*atom, [coefficient.clone(), Natural::ZERO]))
            .collect();
        'terms: for (atom, coefficient) in &q.terms {
            for (other, pair) in &mut terms[..p.terms.len()] {
                self.consume_step()?;
                if self.is_def_eq(*other, *atom)? {
                    pair[1] += coefficient;
                    continue 'terms;
                }
            }
            terms.push((*atom, [Natural::ZERO, coefficient.clone()]));
        }
        Ok(AlignedForms { constants: [p.constant.clone(), q.constant.clone()], terms })
    }

    pub fn add_forms(&mut self, p: &Form, q: &Form) -> Result<Form> {
        Ok(self.align_forms(p, q)?.combine_coefficients(|[p, q]| p + q))
    }

    /// `a ≤ b`, by the coefficients of their forms.
    pub fn is_form_le(&mut self, a: Value, b: Value) -> Result<bool> {
        let (p, q) = (self.reduce_to_form(a)?, self.reduce_to_form(b)?);
        Ok(self.align_forms(&p, &q)?.is_le(0, 0))
    }

    #[cold]
    pub fn are_forms_equal(&mut self, a: Value, b: Value) -> Result<bool> {
        Ok(self.align_forms(&self.get_form(a), &self.get_form(b))?.is_equal())
    }
}
