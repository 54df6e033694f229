//! K-Arithmetic: computing a validated operation on numerals.

use num_traits::ToPrimitive;

use super::checker::{NbeChecker, Result};
use super::native::Operation::{self, *};
use super::value::{Args, NOT_NUMERAL, Tag, Value, WHNF_CACHED};
use crate::kernel::Limit;
use crate::syntax::Natural;
use crate::syntax::natural::{compute_div_rem, compute_gcd, count_bits};

/// An estimate of the working memory of multiplication, division and gcd, in bytes for each word.
const WORKING_BYTES_PER_WORD: u64 = 64;
/// From this divisor size on, `Div` and `Mod` of the same operands share one division.
const LONG_DIVISOR_WORDS: u64 = 16;
/// How many successors to look through in an open term, which rarely ends in a numeral.
const MAX_OPEN_SUCCESSORS: u64 = 64;
/// The least literal on which an unvalidated operation is reported as a possible cause of a limit.
const MIN_REPORTED_LITERAL: u64 = 256;

impl NbeChecker<'_> {
    /// The result of `value`, whose head is named like an operation, if that can be computed.
    pub fn reduce_nat(&mut self, value: Value) -> Result<Option<Value>> {
        let node = self.heap[value];
        if node.has_flag(NOT_NUMERAL) || node.tag != Tag::App {
            return Ok(None);
        } else if node.has_flag(WHNF_CACHED) {
            return Ok(Some(self.memo.normal_forms[&value]));
        }
        let result = self.call_nested(|this| this.compute_uncached(value))?;
        match result {
            Some(result) => self.cache_whnf(value, result),
            None => self.heap[value].flags |= NOT_NUMERAL,
        }
        Ok(result)
    }

    fn compute_uncached(&mut self, value: Value) -> Result<Option<Value>> {
        let mut arguments = Args::new();
        let head = self.split_spine(value, &mut arguments)?;
        let position = self.heap[head].a;
        let Some(operation) = self.get_operation(position) else { return Ok(None) };
        let (a, b) = match (operation, &arguments[..]) {
            (ByteCount | GetByte, _) => {
                return self.compute_on_bytes(operation, position, &arguments);
            }
            (Log2, &[a]) => (a, a),
            (Pred | Log2, _) => return Ok(None),
            (_, &[a, b]) => (a, b),
            _ => return Ok(None),
        };
        if self.forms.is_some()
            && let Some(result) = self.compute_on_forms((operation, position), a, b)?
        {
            return Ok(Some(result));
        }
        // Most operations recurse on the second, so unfolding would reduce that one anyway.
        let Some(b) = self.as_numeral(b)? else { return Ok(None) };
        let Some(a) = self.as_numeral(a)? else { return Ok(None) };
        if !self.is_validated_operation(operation, position) {
            let size = [a, b].map(|literal| self.as_word(literal).unwrap_or(u64::MAX));
            self.record_unvalidated(operation, size[0].max(size[1]));
            return Ok(None);
        }
        let words = self.as_word(a).zip(self.as_word(b));
        match operation {
            Beq => return Ok(self.mk_bool(a == b)),
            Ble => {
                let holds = words
                    .map_or_else(|| self.get_natural(a) <= self.get_natural(b), |(a, b)| a <= b);
                return Ok(self.mk_bool(holds));
            }
            _ => {}
        }
        if let Some(word) = words.and_then(|(a, b)| compute_on_words(operation, a, b)) {
            self.require_bit_limit((u64::BITS - word.leading_zeros()).into())?;
            return Ok(Some(self.mk_small_nat(word)));
        }
        if let Some(&cached) = self.memo.big_results.get(&(operation, a, b)) {
            return Ok(Some(cached));
        }
        let result = self.compute_big(operation, a, b)?;
        if words.is_none() || operation == Pow {
            self.memo.big_results.insert((operation, a, b), result);
        }
        Ok(Some(result))
    }

    /// `ByteArray.size` and `ByteArray.getAsNat!`, which is at `position`, on a byte literal.
    fn compute_on_bytes(
        &mut self,
        operation: Operation,
        position: u32,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        if arguments.len() != operation.get_arity() {
            return Ok(None);
        }
        let Some(bytes) = self.as_byte_literal(arguments[0])? else { return Ok(None) };
        let mut result = bytes.len() as u64;
        if let &[_, index] = arguments {
            let Some(index) = self.as_numeral(index)? else { return Ok(None) };
            let index = self.as_word(index).and_then(|word| usize::try_from(word).ok());
            result = index.and_then(|index| bytes.get(index)).map_or(0, |&byte| byte.into());
        }
        // The constants of the literal must be in scope, since the equations mention them.
        if self.get_byte_constants()?.is_some() && self.is_validated_operation(operation, position)
        {
            return Ok(Some(self.mk_small_nat(result)));
        }
        self.record_unvalidated(operation, bytes.len() as u64);
        Ok(None)
    }

    /// Records that `operation` is about to unfold on a literal of this `size`.
    fn record_unvalidated(&mut self, operation: Operation, size: u64) {
        if size >= MIN_REPORTED_LITERAL {
            self.unvalidated_operation.get_or_insert(operation);
        }
    }

    /// The literal that `value` is convertible with.
    fn as_numeral(&mut self, mut value: Value) -> Result<Option<Value>> {
        let Some(naturals) = self.get_nat_constants()? else { return Ok(None) };
        let mut successors = 0;
        let base = loop {
            value = self.whnf(value)?;
            let node = self.heap[value];
            match node.tag {
                Tag::Nat | Tag::BigNat => break value,
                _ if value == naturals.zero => break self.mk_small_nat(0),
                _ if node.depth > 0 && successors == MAX_OPEN_SUCCESSORS => return Ok(None),
                Tag::App if node.left() == naturals.succ => value = node.right(),
                _ => return Ok(None),
            }
            successors += 1;
            self.consume_step()?;
        };
        if successors == 0 {
            return Ok(Some(base));
        }
        self.mk_nat(&*self.get_natural(base) + successors).map(Some)
    }

    pub fn require_bit_limit(&mut self, bits: u64) -> Result<()> {
        if bits > self.limits.literal_bits { self.give_up(Limit::Literal) } else { Ok(()) }
    }

    /// Checks every limit before `operation` runs, so that no result is discarded for lack of fuel.
    fn compute_big(&mut self, operation: Operation, left: Value, right: Value) -> Result<Value> {
        let (a, b) = (self.get_natural(left), self.get_natural(right));
        let result_bits = estimate_result_bits(operation, &a, &b);
        self.require_bit_limit(result_bits)?;
        let sizes = [count_bits(&a), count_bits(&b), result_bits].map(|bits| bits / 64);
        let (fuel, bytes) = estimate_cost(operation, &a, sizes);
        if bytes > 0 {
            self.require_memory(bytes)?;
        }
        self.consume_fuel(fuel.try_into().unwrap_or(usize::MAX))?;
        if !matches!(operation, Div | Mod) || b.is_zero() {
            let result = compute_on_naturals(operation, &a, &b);
            self.require_bit_limit(count_bits(&result))?;
            return Ok(self.intern_number(result));
        }
        let (quotient, remainder) = compute_div_rem(&a, &b);
        let (result, other, other_operation) =
            if operation == Div { (quotient, remainder, Mod) } else { (remainder, quotient, Div) };
        self.require_bit_limit(count_bits(&result))?;
        // Keeping the other half costs memory, which only a long division is worth.
        if sizes[1] >= LONG_DIVISOR_WORDS && count_bits(&other) <= self.limits.literal_bits {
            let other = self.intern_number(other);
            self.memo.big_results.insert((other_operation, left, right), other);
        }
        Ok(self.intern_number(result))
    }
}

/// For an operation whose result can be much longer than its operands, a lower bound on the bits
/// of the result, which has at most twice as many. Otherwise 0.
fn estimate_result_bits(operation: Operation, a: &Natural, b: &Natural) -> u64 {
    let count = b.to_u64().unwrap_or(u64::MAX);
    match operation {
        _ if a.is_zero() || b.is_zero() => 0,
        Mul => count_bits(a) + count_bits(b) - 1,
        Pow => (count_bits(a) - 1).saturating_mul(count),
        ShiftLeft => count_bits(a).saturating_add(count),
        _ => 0,
    }
}

/// The fuel and the bytes for `operation`, from the sizes in words of `a`, of the second operand
/// and of the result. A product of `n` words takes `n log n`, a division a few products, and a gcd
/// `log n` products.
fn estimate_cost(operation: Operation, a: &Natural, [m, n, result]: [u64; 3]) -> (u64, u64) {
    let log = |words: u64| u64::from(words.bit_width());
    let product = |m: u64, n: u64| (m + n).saturating_mul(log(m.min(n)));
    let division = |m: u64, n: u64| 4 * product(m.saturating_sub(n), n);
    let (shorter, longer, total) = (m.min(n), m.max(n), m + n + result);
    let fuel = match operation {
        Mul => product(m, n),
        Pow if a.count_ones() > 1 => product(result, result),
        Div | Mod => division(m, n),
        Gcd => division(longer, shorter) + (shorter + 1) * (16 + 2 * log(shorter).pow(2)),
        _ => 0,
    };
    let bytes_per_word = if fuel == 0 { 8 } else { WORKING_BYTES_PER_WORD };
    (fuel.saturating_add(total / 4), total.saturating_mul(bytes_per_word))
}

/// The result of an operation that is within the limits, other than a division by a positive `b`.
fn compute_on_naturals(operation: Operation, a: &Natural, b: &Natural) -> Natural {
    let count = b.to_usize().unwrap_or(usize::MAX);
    match operation {
        Add => a + b,
        Sub if a >= b => a - b,
        Mul => a * b,
        Pow if b.is_zero() => Natural::ONE,
        Pow if count_bits(a) <= 1 => a.clone(),
        Pow => a.pow(count),
        Mod => a.clone(),
        Gcd => compute_gcd(a, b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        ShiftLeft if !a.is_zero() => a << count,
        ShiftRight if (count as u64) < count_bits(a) => a >> count,
        Log2 => count_bits(a).saturating_sub(1).into(),
        // A difference below zero, a zero divisor, or a shift that leaves nothing.
        _ => Natural::ZERO,
    }
}

/// The result, if it is quickly seen to fit in a word.
fn compute_on_words(operation: Operation, a: u64, b: u64) -> Option<u64> {
    match operation {
        Add => a.checked_add(b),
        Sub => Some(a.saturating_sub(b)),
        Mul => a.checked_mul(b),
        Pow => a.checked_pow(b.try_into().ok()?),
        Div => a.checked_div(b),
        Mod => a.checked_rem(b),
        _ => None,
    }
}
