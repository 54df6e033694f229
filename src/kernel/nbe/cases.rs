//! The cases by which an operation that recurses on a smaller number is validated.

use super::native::Operation::{self, *};

/// The coefficients of `a`, of `b` and of 1.
pub type Linear = [u64; 3];

/// A result that is true of the operation, where `r` stands for the operation itself.
#[derive(Clone, Copy)]
pub enum Alternative {
    Base(Linear),
    /// `factor·r(operands) + offset`
    Recursive {
        factor: u64,
        operands: [Linear; 2],
        offset: u64,
    },
    /// `r(Nat.mod y x, x)`
    Euclidean,
}

use Alternative::{Base, Euclidean, Recursive};

pub struct Case {
    /// The measure `x`, then `y`.
    pub operands: [Linear; 2],
    /// No `r` of any case has these operands, so the worker need not be right at them.
    pub is_entry_only: bool,
    pub alternatives: Vec<Alternative>,
}

const ZERO: Linear = [0, 0, 0];
const A: Linear = [1, 0, 0];
const B: Linear = [0, 1, 0];

impl Case {
    fn new(operands: [Linear; 2], alternatives: impl Into<Vec<Alternative>>) -> Case {
        Case { operands, is_entry_only: false, alternatives: alternatives.into() }
    }
}

/// The cases of `operation`, which cover all operands. `None` if it is validated by equations only.
pub fn list_cases(operation: Operation) -> Option<Vec<Case>> {
    Some(match operation {
        Div => list_division_cases(ZERO, 1),
        Mod => list_division_cases(A, 0),
        Gcd => vec![Case::new([ZERO, B], [Base(B)]), Case::new([[1, 0, 1], B], [Euclidean])],
        And => list_bitwise_cases(|i, j| i & j),
        Or => list_bitwise_cases(|i, j| i | j),
        Xor => list_bitwise_cases(|i, j| i ^ j),
        Log2 => {
            let half = Recursive { factor: 1, operands: [[1, 0, 1], ZERO], offset: 1 };
            let cases =
                [(ZERO, Base(ZERO)), ([0, 0, 1], Base(ZERO)), ([2, 0, 2], half), ([2, 0, 3], half)];
            cases.map(|(x, result)| Case::new([x, ZERO], [result])).into()
        }
        _ => return None,
    })
}

/// `base` is the result for the dividend `a` if the divisor is 0 or larger. Each subtraction of the
/// divisor adds `offset`.
fn list_division_cases(base: Linear, offset: u64) -> Vec<Case> {
    let (sum, divisor) = ([1, 1, 1], [0, 1, 1]);
    vec![
        Case { is_entry_only: true, ..Case::new([A, ZERO], [Base(base)]) },
        Case::new([A, sum], [Base(base)]),
        Case::new([sum, divisor], [Recursive { factor: 1, operands: [A, divisor], offset }]),
    ]
}

/// `combine_bits` is commutative, and is 0 on two zeros.
fn list_bitwise_cases(combine_bits: fn(u64, u64) -> u64) -> Vec<Case> {
    let combine_with_zero = |operand| Base(if combine_bits(1, 0) == 1 { operand } else { ZERO });
    let mut cases = vec![Case::new([ZERO, B], [combine_with_zero(B)])];
    for i in [1, 2] {
        let x = [2, 0, i];
        let halve_operands = |half_y, j: u64| Recursive {
            factor: 2,
            operands: [[1, 0, i / 2], half_y],
            offset: combine_bits(i % 2, j % 2),
        };
        cases.push(Case::new([x, ZERO], [combine_with_zero(x), halve_operands(ZERO, 0)]));
        cases.extend([1, 2].map(|j| Case::new([x, [0, 2, j]], [halve_operands([0, 1, j / 2], j)])));
    }
    cases
}
