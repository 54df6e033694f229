//! The `arithmetic` statement: equations for a native operation at its edge operands.

use super::interpreter::Interpreter;
use super::text::split_word;
use crate::fuzz::generate::full::literal::{compute_operation, is_predicate};
use crate::fuzz::generate::rng::RecordingRng;
use crate::syntax::natural::Natural;

/// A number near a power of two at which a representation may change.
fn generate_large(rng: &mut RecordingRng) -> Natural {
    let power = Natural::ONE << rng.choose(&[64, 8, 16, 31, 32, 63, 64, 65, 127, 128, 192]);
    power * rng.choose(&[1u8, 1, 3, 6]) + rng.draw_below(8) - 3u8
}

/// Pairs of operands: zero, one, equal, adjacent, small and multi-limb, in both orders. If
/// `is_exponent`, the second operands are small.
fn list_operands(rng: &mut RecordingRng, is_exponent: bool) -> Vec<[Natural; 2]> {
    let [zero, one, six, ten] = [0u8, 1, 6, 10].map(Natural::from);
    let small = Natural::from(2 + rng.draw_below(30));
    let [first, second] = [(); 2].map(|()| generate_large(rng));
    let (huge, successor) = ((&first << 64) + &small, &first + 1u8);
    let mut pairs = vec![[&zero, &zero], [&zero, &small], [&one, &small], [&small, &small]];
    pairs.extend([[&six, &ten], [&huge, &zero], [&huge, &one], [&huge, &small]]);
    let shifts = [32u8, 63, 64, 65, 130].map(Natural::from);
    let multiple = &huge * &second;
    match is_exponent {
        true => pairs.extend(shifts.iter().flat_map(|shift| [[&small, shift], [&huge, shift]])),
        // `huge` and `small` are equal modulo 2⁶⁴, so a truncating comparison confuses them.
        false => pairs.extend([
            [&huge, &huge],
            [&first, &successor],
            [&first, &second],
            [&multiple, &huge],
        ]),
    }
    let swapped = pairs.iter().filter(|[a, b]| a != b && (!is_exponent || **a < shifts[0]));
    let swapped: Vec<_> = swapped.map(|&[a, b]| [b, a]).collect();
    pairs.into_iter().chain(swapped).map(|pair| pair.map(Natural::clone)).collect()
}

/// Pairs of operands on either side of the limits of machine words, for fast paths that overflow.
fn list_word_operands(is_exponent: bool) -> Vec<[Natural; 2]> {
    let numbers = [0u128, 1, (1 << 32) - 1, 1 << 32, 1 << 63, (1 << 64) - 1, 1 << 64, u128::MAX];
    let seconds: &[u128] = if is_exponent { &[0, 1, 2, 31, 32, 63, 64] } else { &numbers };
    let list_pairs = |first| seconds.iter().map(move |&second| [first, second].map(Natural::from));
    numbers.into_iter().flat_map(list_pairs).collect()
}

/// A closed term whose value is `n`.
fn format_operand(rng: &mut RecordingRng, n: &Natural) -> String {
    match rng.draw_below(8) {
        4 => format!("⟪{n}⟫"),
        5 | 6 if n.is_zero() => "Nat.zero".into(),
        5 => format!("(Nat.succ {})", n - 1u8),
        6 => format!("(Nat.add {} 1)", n - 1u8),
        _ => n.to_string(),
    }
}

/// A result other than `right`: one that a wrong implementation of `name` could give.
fn choose_wrong_result(
    rng: &mut RecordingRng,
    name: &str,
    [a, b]: &[Natural; 2],
    right: &Natural,
) -> Natural {
    let truncated = right & Natural::from(u64::MAX);
    let candidates = [right ^ Natural::ONE, truncated, Natural::ZERO, a.clone(), b.clone()];
    let count = if is_predicate(name) { 1 } else { candidates.len() };
    let wrong = candidates[..count].iter().filter(|&candidate| candidate != right);
    rng.choose_from_iter(wrong).expect("the first candidate differs").clone()
}

fn format_equation(
    rng: &mut RecordingRng,
    name: &str,
    operands: &[Natural; 2],
    is_equal: bool,
) -> String {
    let right = compute_operation(name, &operands[0], &operands[1]);
    let result = if is_equal { right } else { choose_wrong_result(rng, name, operands, &right) };
    let [a, b] = operands.each_ref().map(|n| format_operand(rng, n));
    let call = format!("{name} {a} {}", if name == "Nat.log2" { "" } else { &b });
    // As a major premise, the call is reduced by `whnf`, and not by the test for conversion.
    match (is_predicate(name), rng.draw_one_in(4)) {
        (true, false) => format!("{call} ≡ Bool.{}", result.is_one()),
        (true, true) => format!("Bool.rec.{{1}} (λ (_ : Bool), Nat) 0 1 ({call}) ≡ {result}"),
        (false, false) => format!("{call} ≡ {result}"),
        (false, true) => format!(
            "Nat.rec.{{1}} (λ (_ : Nat), Nat) 0 (λ (n _ : Nat), Nat.succ n) ({call}) ≡ {result}"
        ),
    }
}

impl Interpreter<'_> {
    /// Runs `arithmetic NAME equal`, which declares a true equation for each pair of operands, or
    /// `arithmetic NAME unequal`, which declares one false equation.
    pub fn declare_arithmetic(&mut self, text: &str) {
        let (name, mode) = split_word(text);
        let (rng, is_equal) = (&mut self.builder.rng, mode == "equal");
        let is_exponent = matches!(name, "Nat.pow" | "Nat.shiftLeft" | "Nat.shiftRight");
        let mut pairs = list_operands(rng, is_exponent);
        pairs.extend(list_word_operands(is_exponent));
        if !is_equal {
            pairs = vec![pairs.swap_remove(rng.draw_index(pairs.len()))];
        }
        for operands in pairs {
            let equation = format_equation(&mut self.builder.rng, name, &operands, is_equal);
            self.run_statement(&equation);
        }
    }
}
