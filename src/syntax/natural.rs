//! Natural numbers of any size, with division and gcd in less than quadratic time.

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivRem, DivRemEuclid, Gcd, UnsignedAbs};

/// The value of a `Nat` literal.
pub type Natural = dashu_int::UBig;

/// Below these sizes in bits, the library's own algorithms are the faster. The unit tests use small
/// thresholds, so that they reach every level of the recursions.
const NEWTON_THRESHOLD: usize = if cfg!(test) { 200 } else { 200_000 };
const HALF_GCD_THRESHOLD: usize = if cfg!(test) { 200 } else { 200_000 };

/// Extra bits of precision in an approximation.
const GUARD_BITS: usize = 32;

/// The number of binary digits, which is 0 for 0.
#[inline]
pub fn count_bits(number: &Natural) -> u64 {
    number.bit_len() as u64
}

/// `(dividend / divisor, dividend % divisor)`. `divisor` must not be 0.
///
/// A long quotient is estimated block by block from a reciprocal. The remainder is kept exact and
/// the library divides it last, so the estimates affect only the time taken.
pub fn compute_div_rem(dividend: &Natural, divisor: &Natural) -> (Natural, Natural) {
    let divisor_bits = divisor.bit_len();
    let quotient_bits = dividend.bit_len().saturating_sub(divisor_bits);
    if divisor_bits.min(quotient_bits) < NEWTON_THRESHOLD {
        return dividend.div_rem(divisor);
    }
    let block_bits = quotient_bits.div_ceil(quotient_bits.div_ceil(divisor_bits * 3 / 4).max(2));
    let precision = block_bits + GUARD_BITS;
    let reciprocal = estimate_reciprocal(&(divisor >> (divisor_bits - precision)));
    let (mut quotient, mut remainder) = (IBig::ZERO, IBig::from(dividend.clone()));
    for shift in (0..quotient_bits).step_by(block_bits).rev() {
        let leading = &remainder >> (shift + divisor_bits - GUARD_BITS);
        let block = (leading * &reciprocal) >> (precision + GUARD_BITS);
        remainder -= (&block * divisor) << shift;
        quotient += block << shift;
    }
    let (correction, remainder) = remainder.div_rem_euclid(IBig::from(divisor.clone()));
    ((quotient + correction).unsigned_abs(), remainder)
}

/// `4ⁿ / divisor` to within a few units, where `divisor` has `n` bits, by Newton's iteration.
fn estimate_reciprocal(divisor: &Natural) -> IBig {
    let bits = divisor.bit_len();
    if bits < NEWTON_THRESHOLD / 2 {
        return (IBig::ONE << (2 * bits)) / divisor;
    }
    let half = bits / 2 + GUARD_BITS;
    let estimate = estimate_reciprocal(&(divisor >> (bits - half)));
    let error = ((IBig::ONE << (bits + half)) - &estimate * divisor) >> (half - GUARD_BITS);
    (&estimate << (bits - half)) + ((error * &estimate) >> (half + GUARD_BITS))
}

/// The greatest common divisor, with `gcd(0, 0) = 0`.
pub fn compute_gcd(a: &Natural, b: &Natural) -> Natural {
    let (larger, smaller) = (a.max(b), a.min(b));
    if smaller.is_zero() {
        return larger.clone();
    }
    let mut pair = [smaller.clone(), compute_div_rem(larger, smaller).1];
    while pair[1].bit_len() >= HALF_GCD_THRESHOLD {
        let leading_bits = pair[0].bit_len() / 2;
        reduce_by_leading_bits(&mut pair, leading_bits);
    }
    (&pair[0]).gcd(&pair[1])
}

/// Two numbers, the larger first.
type Pair = [Natural; 2];

/// An integer matrix of determinant ±1, by rows. Applying any such matrix to a pair keeps its gcd,
/// so the choice of matrix affects only the time taken.
type Matrix = [[IBig; 2]; 2];

const IDENTITY: Matrix = [[IBig::ONE, IBig::ZERO], [IBig::ZERO, IBig::ONE]];

/// Reduces `pair[1]` to about half the bits of `pair[0]`, and returns the matrix that was applied.
fn reduce_by_half(pair: &mut Pair) -> Matrix {
    let bits = pair[0].bit_len();
    if let [Ok(a), Ok(b)] = pair.each_ref().map(u128::try_from) {
        let (reduced, matrix) = reduce_words_by_half(a, b);
        *pair = reduced.map(Natural::from);
        return matrix.map(|row| row.map(IBig::from));
    }
    let mut product = IDENTITY;
    while pair[1].bit_len() > bits / 2 + GUARD_BITS {
        let leading_bits = (2 * (pair[0].bit_len() - bits / 2)).min(bits / 2 + GUARD_BITS);
        let step = reduce_by_leading_bits(pair, leading_bits);
        product = step.map(|[x, y]| [0, 1].map(|j| &x * &product[0][j] + &y * &product[1][j]));
    }
    product
}

/// [`reduce_by_half`] by Euclid's algorithm. The matrix's entries stay below 2⁶⁴.
fn reduce_words_by_half(mut a: u128, mut b: u128) -> ([u128; 2], [[i128; 2]; 2]) {
    let bound = 1 << (u128::BITS - a.leading_zeros()).div_ceil(2);
    let mut rows = [[1, 0], [0, 1]];
    while b >= bound {
        let quotient = a / b;
        (a, b) = (b, a - quotient * b);
        rows = [rows[1], [0, 1].map(|j| rows[0][j] - quotient as i128 * rows[1][j])];
    }
    ([a, b], rows)
}

/// Applies to `pair` the matrix that halves its `leading_bits` leading bits, and returns it. If
/// they give no matrix, it takes one step of Euclid's algorithm. `pair[1]` must not be 0.
fn reduce_by_leading_bits(pair: &mut Pair, leading_bits: usize) -> Matrix {
    let shift = pair[0].bit_len() - leading_bits;
    let [(low_a, high_a), (low_b, high_b)] = pair.clone().map(|number| number.split_bits(shift));
    let mut high = [high_a, high_b];
    let mut matrix = reduce_by_half(&mut high);
    if matrix == IDENTITY {
        let (quotient, remainder) = compute_div_rem(&pair[0], &pair[1]);
        *pair = [std::mem::take(&mut pair[1]), remainder];
        return [[IBig::ZERO, IBig::ONE], [IBig::ONE, -IBig::from(quotient)]];
    }
    for ((number, row), high) in pair.iter_mut().zip(&mut matrix).zip(high) {
        let value = (high << shift) + &row[0] * &low_a + &row[1] * &low_b;
        if value < IBig::ZERO {
            *row = row.each_ref().map(|entry| -entry);
        }
        *number = value.unsigned_abs();
    }
    if pair[0] < pair[1] {
        pair.swap(0, 1);
        matrix.swap(0, 1);
    }
    matrix
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;
    use num_integer::Integer;
    use proptest::prelude::*;
    use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

    use super::*;

    /// Runs of equal bytes, so that long carries and large partial quotients occur.
    fn generate_number() -> impl Strategy<Value = BigUint> {
        let byte = prop_oneof![Just(0), Just(255), any::<u8>(), any::<u8>()];
        let length = prop_oneof![8 => Just(1), 1 => 1..80usize];
        prop::collection::vec((byte, length), 0..120).prop_map(|runs| {
            let bytes = runs.into_iter().flat_map(|(byte, length)| vec![byte; length]);
            BigUint::from_bytes_le(&bytes.collect::<Vec<_>>())
        })
    }

    fn to_natural(number: &BigUint) -> Natural {
        Natural::from_le_bytes(&number.to_bytes_le())
    }

    #[test]
    fn division_and_gcd_agree_with_another_library() {
        let config =
            ProptestConfig { cases: 1000, failure_persistence: None, ..Default::default() };
        let rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
        let property = |[factor, x, y]: [BigUint; 3]| {
            let (a, b) = (&x * &factor, &y * &factor);
            for (a, b) in [(&x, &y), (&a, &b), (&a, &factor), (&(&a + &y), &x), (&a, &a)] {
                prop_assert_eq!(compute_gcd(&to_natural(a), &to_natural(b)), to_natural(&a.gcd(b)));
                if *b != BigUint::ZERO {
                    let expected = (to_natural(&(a / b)), to_natural(&(a % b)));
                    prop_assert_eq!(compute_div_rem(&to_natural(a), &to_natural(b)), expected);
                }
            }
            Ok(())
        };
        let numbers = [(); 3].map(|()| generate_number());
        TestRunner::new_with_rng(config, rng).run(&numbers, property).unwrap();
    }

    /// Both kernels use one library, whose multiplication changes algorithm with the size.
    #[test]
    fn long_products_agree_with_another_library() {
        for (m, n) in [(900, 700), (9_000, 200), (30_000, 25_000), (400_000, 300_000)] {
            let expected = BigUint::from(3u8).pow(m) * BigUint::from(7u8).pow(n);
            let [a, b] = [(3u8, m), (7, n)].map(|(base, n)| Natural::from(base).pow(n as usize));
            assert!(a * b == to_natural(&expected), "3^{m} * 7^{n}");
        }
    }
}
