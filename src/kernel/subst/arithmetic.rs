//! K-Arithmetic: native operations on literals, for definitions that are validated first.

use num_traits::ToPrimitive;

use super::Result;
use super::checker::Checker;
use super::literal::NatConstants;
use super::sequence_literal::SequenceKind;
use super::validation::Operation::{self, *};
use super::validation::Validated;

use crate::kernel::{Limit, Stop};
use crate::syntax::natural::{compute_div_rem, compute_gcd, count_bits};
use crate::syntax::{NatId, Natural, Term, TermId};

/// An operation that is not validated is reported if it unfolds on a literal of at least this size.
const MIN_REPORTED_LITERAL: usize = 256;

/// A result that took at least this many steps is cached.
const MIN_CACHED_STEPS: u64 = 256;

/// Working memory for each word of the largest operand or result, scratch space included.
const WORKING_BYTES_PER_WORD: u64 = 96;

impl Checker<'_> {
    /// K-Arithmetic: the value of `head` on the arguments in `stack`, in reverse order, if it
    /// is a validated operation and they reduce to literals. `Nat.pred` only serves to validate.
    #[inline]
    pub fn reduce_nat(&mut self, head: TermId, stack: &[TermId]) -> Result<Option<TermId>> {
        let Some(operation) = self.recognize_call(head, stack) else { return Ok(None) };
        let operands = [stack[stack.len() - 1], stack[0]];
        if matches!(operation, ByteSize | ByteAt) {
            return self.reduce_bytes(head, operation, operands);
        }
        if self.sum_local.is_some() {
            return self.reduce_forms(head, operands);
        }
        let Some([m, n]) = self.evaluate_operands(operands)? else { return Ok(None) };
        if let Some(validated) = self.find_operation(head) {
            return self.apply_operation(validated, m, n).map(Some);
        }
        let larger = self.store.nat(m).max(self.store.nat(n));
        self.note_unvalidated(operation, larger.to_usize().unwrap_or(usize::MAX));
        Ok(None)
    }

    /// The operation that the definition `head` is named after, if `stack` has its operands.
    #[inline]
    fn recognize_call(&self, head: TermId, stack: &[TermId]) -> Option<Operation> {
        self.operations.recognize_operation(self.get_term(head)).filter(|&operation| {
            operation != Pred
                && operation.get_arity() == stack.len()
                && self.get_hint(head).is_some()
        })
    }

    fn note_unvalidated(&mut self, operation: Operation, literal_size: usize) {
        if literal_size >= MIN_REPORTED_LITERAL {
            self.unvalidated_operation.get_or_insert(operation);
        }
    }

    /// K-Arithmetic: the size of a byte literal, or its byte at an index, which is 0 past the end.
    fn reduce_bytes(
        &mut self,
        head: TermId,
        operation: Operation,
        [array, index]: [TermId; 2],
    ) -> Result<Option<TermId>> {
        let array = self.whnf(array)?;
        let Term::Bytes(bytes) = self.get_term(array) else { return Ok(None) };
        // The validation assumes that the literal's dependencies are in scope.
        self.expect_sequence_constants(SequenceKind::Bytes)?;
        let bytes = self.problem.store.bytes(bytes);
        let value = match operation {
            ByteSize => bytes.len(),
            _ if let Some(index) = self.evaluate_nat(index)? => {
                let byte = self.store.nat(index).to_usize().and_then(|index| bytes.get(index));
                byte.map_or(0, |&byte| byte.into())
            }
            _ => return Ok(None),
        };
        if self.find_operation(head).is_none() {
            self.note_unvalidated(operation, bytes.len());
            return Ok(None);
        }
        Ok(Some(self.mk_nat_literal(&value.into())))
    }

    fn evaluate_operands(&mut self, [first, last]: [TermId; 2]) -> Result<Option<[NatId; 2]>> {
        let Some(m) = self.evaluate_nat(first)? else { return Ok(None) };
        Ok(self.evaluate_nat(last)?.map(|n| [m, n]))
    }

    /// The literal that `term` reduces to. An operation with a non-literal argument is not
    /// unfolded to find out, since `x + 2⁶⁴` would take that many steps.
    fn evaluate_nat(&mut self, term: TermId) -> Result<Option<NatId>> {
        if let Term::Nat(number) = self.get_term(term) {
            return Ok(Some(number));
        }
        if let Some(&cached) = self.cache.nat_values.get(&term) {
            return Ok(cached);
        }
        let number = self.run_nested(|this| this.evaluate_by_reduction(term))?;
        self.cache.nat_values.insert(term, number);
        Ok(number)
    }

    fn evaluate_by_reduction(&mut self, mut term: TermId) -> Result<Option<NatId>> {
        let Some(NatConstants { zero, succ, .. }) = self.find_nat_constants()? else {
            return Ok(None);
        };
        loop {
            self.spend_step()?;
            term = self.whnf_core(term)?;
            let (head, mut args) = self.get_app_spine(term);
            args.reverse();
            term = match (self.get_term(term), &*args) {
                (Term::Nat(number), _) => return Ok(Some(number)),
                _ if term == zero => return Ok(Some(self.intern_nat(&Natural::ZERO))),
                (_, &[predecessor]) if head == succ => {
                    let value = self.evaluate_nat(predecessor)?;
                    return Ok(value.map(|n| self.intern_nat(&(self.store.nat(n) + 1u32))));
                }
                _ if let Some(value) = self.reduce_nat(head, &args)? => value,
                _ if let Some(operation) = self.recognize_call(head, &args)
                    && !matches!(operation, ByteSize | ByteAt)
                    && self.evaluate_operands([args[args.len() - 1], args[0]])?.is_none() =>
                {
                    return Ok(None);
                }
                _ if self.get_hint(head).is_some() => self.unfold_definition(term)?,
                _ => return Ok(None),
            };
        }
    }

    pub fn apply_operation(&mut self, validated: Validated, m: NatId, n: NatId) -> Result<TermId> {
        let Validated { operation, booleans } = validated;
        if let Some(&cached) = self.cache.arithmetic.get(&(operation, m, n)) {
            return Ok(cached);
        }
        let cost = estimate_cost(operation, self.store.nat(m), self.store.nat(n));
        self.check_literal_bits(cost.result_bits)?;
        self.ensure_memory(usize::try_from(cost.bytes).unwrap_or(usize::MAX))?;
        self.spend_steps(usize::try_from(cost.steps).unwrap_or(usize::MAX))?;
        if let Some(booleans) = booleans {
            // Numbers are interned, so equal numbers have equal handles.
            let holds = m == n || (operation == Ble && self.store.nat(m) < self.store.nat(n));
            return Ok(self.mk_const(booleans[usize::from(holds)], &[]));
        }
        let (value, by_product) =
            compute_operation(operation, self.store.nat(m), self.store.nat(n))?;
        self.check_literal_bits(count_bits(&value))?;
        let result = self.mk_nat_literal(&value);
        if cost.steps >= MIN_CACHED_STEPS {
            self.cache.arithmetic.insert((operation, m, n), result);
            if let Some((other, value)) = by_product
                && self.check_literal_bits(count_bits(&value)).is_ok()
            {
                let other_result = self.mk_nat_literal(&value);
                self.cache.arithmetic.insert((other, m, n), other_result);
            }
        }
        Ok(result)
    }

    pub fn check_literal_bits(&self, bit_count: u64) -> Result<()> {
        let fits = bit_count <= self.problem.limits.literal_bits;
        if fits { Ok(()) } else { Err(Stop::GaveUp(Limit::Literal)) }
    }
}

/// Another operation on the same operands, with the result that was computed for it as well.
type ByProduct = Option<(Operation, Natural)>;

/// The guards exclude what `Natural` panics on: a negative difference and a divisor of 0. The
/// caller has bounded the size of the result.
fn compute_operation(
    operation: Operation,
    m: &Natural,
    n: &Natural,
) -> Result<(Natural, ByProduct)> {
    let amount = n.to_usize().ok_or(Stop::GaveUp(Limit::Literal));
    let value = match operation {
        Pred | Beq | Ble | ByteSize | ByteAt => {
            unreachable!("`reduce_nat` and `apply_operation` handle these")
        }
        Add => m + n,
        Sub if m < n => Natural::ZERO,
        Sub => m - n,
        Mul => m * n,
        Pow if count_bits(m) <= 1 && !n.is_zero() => m.clone(),
        Pow => m.pow(amount?),
        Div if n.is_zero() => Natural::ZERO,
        Mod if n.is_zero() => m.clone(),
        Div | Mod => {
            let (quotient, remainder) = compute_div_rem(m, n);
            return Ok(match operation {
                Div => (quotient, Some((Mod, remainder))),
                _ => (remainder, Some((Div, quotient))),
            });
        }
        Gcd => compute_gcd(m, n),
        And => m & n,
        Or => m | n,
        Xor => m ^ n,
        ShiftLeft if m.is_zero() => Natural::ZERO,
        ShiftLeft => m << amount?,
        ShiftRight => amount.map_or(Natural::ZERO, |amount| m >> amount),
        Log2 => count_bits(m).saturating_sub(1).into(),
    };
    Ok((value, None))
}

struct Cost {
    /// A lower bound on the bits of the result, within a factor of two where it can outgrow the
    /// operands.
    result_bits: u64,
    bytes: u64,
    steps: u64,
}

/// Division costs a few multiplications, and a gcd a logarithmic number of them. Under the default
/// limits the most expensive operation, the gcd of two maximal numbers, takes 80% of the fuel.
fn estimate_cost(operation: Operation, m: &Natural, n: &Natural) -> Cost {
    let amount = n.to_u64().unwrap_or(u64::MAX);
    let result_bits = match operation {
        Mul if !m.is_zero() && !n.is_zero() => count_bits(m) + count_bits(n) - 1,
        Pow => count_bits(m).saturating_sub(1).saturating_mul(amount),
        ShiftLeft if !m.is_zero() => count_bits(m).saturating_add(amount),
        _ => 0,
    };
    let [x, y, z] =
        [count_bits(m), count_bits(n), result_bits].map(|bits| u128::from(bits / 64 + 1));
    let (long, short) = (x.max(y), x.min(y));
    let estimate_division =
        |x: u128, y: u128| x / 8 + 3 * estimate_multiplication(x.saturating_sub(y) + 1, y);
    let steps = match operation {
        Beq | Log2 => 0,
        Mul => estimate_multiplication(x, y),
        Pow => estimate_multiplication(z, z),
        Div | Mod => estimate_division(x, y),
        Gcd => {
            let rounds = 2 * u128::from(short.ilog2() + 1);
            estimate_division(long, short) + rounds * (1 + estimate_multiplication(short, short))
        }
        _ => (x + y + z) / 8,
    };
    let saturate = |count| u64::try_from(count).unwrap_or(u64::MAX);
    let bytes = saturate(long.max(z)).saturating_mul(WORKING_BYTES_PER_WORD);
    Cost { result_bits, bytes, steps: saturate(steps) }
}

/// The steps to multiply numbers of `x` and `y` words: by Toom-Cook, or by a number-theoretic
/// transform where that is cheaper.
fn estimate_multiplication(x: u128, y: u128) -> u128 {
    let (long, short) = (x.max(y), x.min(y));
    long * short.isqrt().min(8 * u128::from(short.ilog2() + 1)) / 4
}
