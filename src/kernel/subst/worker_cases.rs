//! The cases on which a worker is checked. They cover all operands, and each result is true of the
//! operation.

use super::validation::Operation::{self, *};

/// The coefficients of `a`, of `b` and of 1.
pub type Linear = [u32; 3];

const ZERO: Linear = [0, 0, 0];
const A: Linear = [1, 0, 0];
const B: Linear = [0, 1, 0];

#[derive(Clone, Copy)]
pub struct Case {
    pub operands: [Linear; 2],
    /// No `r` has these operands, so the worker is not checked if `f` itself returns `value`.
    pub is_entry_only: bool,
    /// The result without `r`.
    pub value: Option<Linear>,
    /// The result with `r`.
    pub recurrence: Option<Recurrence>,
}

/// `factor·r(x', y') + offset`, for the `operands` `x'` and `y'`. For `gcd`, `r` takes
/// `Nat.mod x' y'` in place of `x'`.
#[derive(Clone, Copy)]
pub struct Recurrence {
    pub factor: u32,
    pub operands: [Linear; 2],
    pub offset: u32,
}

impl Case {
    fn from_value(operands: [Linear; 2], value: Linear) -> Case {
        Case { operands, is_entry_only: false, value: Some(value), recurrence: None }
    }

    fn from_recurrence(operands: [Linear; 2], factor: u32, next: [Linear; 2], offset: u32) -> Case {
        let recurrence = Some(Recurrence { factor, operands: next, offset });
        Case { operands, is_entry_only: false, value: None, recurrence }
    }
}

/// The cases of `operation`, if it is validated by a worker.
pub fn list_cases(operation: Operation) -> Option<Vec<Case>> {
    Some(match operation {
        Div => list_division_cases(ZERO, 1),
        Mod => list_division_cases(A, 0),
        Gcd => vec![
            Case::from_value([ZERO, B], B),
            Case::from_recurrence([[1, 0, 1], B], 1, [B, [1, 0, 1]], 0),
        ],
        And => list_bitwise_cases(|m, n| m & n),
        Or => list_bitwise_cases(|m, n| m | n),
        Xor => list_bitwise_cases(|m, n| m ^ n),
        Log2 => vec![
            Case::from_value([ZERO, ZERO], ZERO),
            Case::from_value([[0, 0, 1], ZERO], ZERO),
            Case::from_recurrence([[2, 0, 2], ZERO], 1, [[1, 0, 1], ZERO], 1),
            Case::from_recurrence([[2, 0, 3], ZERO], 1, [[1, 0, 1], ZERO], 1),
        ],
        _ => return None,
    })
}

fn list_division_cases(base: Linear, increment: u32) -> Vec<Case> {
    vec![
        Case { is_entry_only: true, ..Case::from_value([A, ZERO], base) },
        Case::from_value([A, [1, 1, 1]], base),
        Case::from_recurrence([[1, 1, 1], [0, 1, 1]], 1, [A, [0, 1, 1]], increment),
    ]
}

fn list_bitwise_cases(combine_bits: fn(u32, u32) -> u32) -> Vec<Case> {
    let combine_with_zero = |operand| if combine_bits(1, 0) == 1 { operand } else { ZERO };
    let mut cases = vec![Case::from_value([ZERO, B], combine_with_zero(B))];
    for (i, j) in [(1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2)] {
        let (x, b) = ([2, 0, i], u32::from(j > 0));
        let (halves, bit) = ([[1, 0, i / 2], [0, b, j / 2]], combine_bits(i % 2, j % 2));
        let value = (j == 0).then(|| combine_with_zero(x));
        cases.push(Case { value, ..Case::from_recurrence([x, [0, 2 * b, j]], 2, halves, bit) });
    }
    cases
}
