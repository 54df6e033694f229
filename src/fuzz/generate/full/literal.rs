//! Literals, and arithmetic on them.

use super::flags::FlagChoice;
use super::prelude::InductiveTemplate;
use super::template::Template;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::contexts::TermPair;
use crate::fuzz::generate::editable::EditableCertificate;
use crate::fuzz::generate::premises::Goal;
use crate::syntax::natural::{Natural, compute_gcd, count_bits};
use crate::syntax::{Term, TermId};

type Operation = fn(u128, u128) -> u128;

/// The binary operations. Unfolding the first seven needs no worker.
#[rustfmt::skip]
const OPERATIONS: [Template; 14] = [
    "Nat.add", "Nat.sub", "Nat.mul", "Nat.pow", "Nat.beq", "Nat.ble", "Nat.shiftLeft",
    "Nat.div", "Nat.mod", "Nat.gcd", "Nat.land", "Nat.lor", "Nat.xor", "Nat.shiftRight",
];

pub fn is_native_operation(name: &str) -> bool {
    OPERATIONS.contains(&name) || name == "Nat.log2"
}

/// Whether the native operation `name` returns a `Bool`.
pub fn is_predicate(name: &str) -> bool {
    matches!(name, "Nat.beq" | "Nat.ble")
}

/// The value of the native operation `name`, with 1 for true. `Nat.log2` ignores `b`.
pub fn compute_operation(name: &str, a: &Natural, b: &Natural) -> Natural {
    let get_exponent = || usize::try_from(b).expect("the exponent `b` is small");
    match name {
        "Nat.add" => a + b,
        "Nat.sub" => a - a.min(b),
        "Nat.mul" => a * b,
        "Nat.pow" => a.pow(get_exponent()),
        "Nat.beq" => (a == b).into(),
        "Nat.ble" => (a <= b).into(),
        "Nat.shiftLeft" => a << get_exponent(),
        "Nat.shiftRight" => a >> get_exponent(),
        "Nat.div" if b.is_zero() => Natural::ZERO,
        "Nat.div" => a / b,
        "Nat.mod" if b.is_zero() => a.clone(),
        "Nat.mod" => a % b,
        "Nat.gcd" => compute_gcd(a, b),
        "Nat.land" => a & b,
        "Nat.lor" => a | b,
        "Nat.xor" => a ^ b,
        "Nat.log2" => count_bits(a).saturating_sub(1).into(),
        _ => unreachable!("`{name}` is not a native operation"),
    }
}

/// Nonstandard definitions for those names. Most satisfy some of an operation's defining equations.
#[rustfmt::skip]
const NONSTANDARD_OPERATIONS: [(Template, Operation); 5] = [
    ("λ (a _ : Nat), a", |a, _| a),
    ("λ (_ _ : Nat), Nat.zero", |_, _| 0),
    ("λ (_ _ : Nat), Nat.succ Nat.zero", |_, _| 1),
    ("λ (a : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) (Nat.succ a) (λ (_ : Nat), Nat.succ)", |a, b| a + b + 1),
    ("λ (a : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) a (λ (_ r : Nat), Nat.succ (Nat.succ r))", |a, b| a + 2 * b),
];

/// Nonstandard `Nat.sub` and `Nat.mul`. Each inlines the operation of its step equation with a
/// wrong minor premise, so it does not depend on that operation.
#[rustfmt::skip]
const INLINED_OPERATIONS: [(Template, Operation); 2] = [
    ("λ (a : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) a \
        (λ (_ r : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) Nat.zero (λ (m _ : Nat), Nat.succ m) r)", |a, _| a),
    ("λ (a : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) Nat.zero \
        (λ (_ r : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) r (λ (_ s : Nat), s) a)", |_, _| 0),
];

#[rustfmt::skip]
const NONSTANDARD_PREDICATES: [(Template, Operation); 2] = [
    ("λ (_ _ : Nat), Bool.true", |_, _| 1),
    ("λ (a _ : Nat), Nat.rec.{1} (λ (_ : Nat), Bool) Bool.true (λ (_ : Nat) (_ : Bool), Bool.false) a", |a, _| (a == 0).into()),
];

#[rustfmt::skip]
const NONSTANDARD_NATS: [InductiveTemplate; 5] = [
    ("Nat", "Universe 0", &[("Nat.succ", "Nat → Nat"), ("Nat.zero", "Nat")]),
    ("Nat", "Universe 0", &[("Nat.zero", "Nat"), ("Nat.succ", "Nat")]),
    ("Nat", "Universe 0", &[("Nat.zero", "Nat"), ("Nat.next", "Nat → Nat")]),
    ("Nat", "Universe 0", &[("Nat.zero", "Nat"), ("Nat.succ", "Nat → Nat"), ("Nat.top", "Nat")]),
    ("Nat", "Prop", &[("Nat.zero", "Nat"), ("Nat.succ", "Nat → Nat")]),
];

/// The value `defined` that a definition computes if `is_equal`, and otherwise a different one:
/// where possible the value `native` of the operation that it is named after.
pub fn select_result(is_equal: bool, defined: u128, native: u128) -> u128 {
    match is_equal {
        true => defined,
        false if native == defined => defined ^ 1,
        false => native,
    }
}

impl Builder {
    pub fn make_nat_literal(&mut self, n: u128) -> TermId {
        let nat = self.store.add_nat(&Natural::from(n));
        self.add_term(Term::Nat(nat))
    }

    /// `n` as a literal, possibly under some constructors.
    pub fn generate_nat_term(&mut self, n: u128) -> TermId {
        match (self.rng.draw_one_in(3), n) {
            (false, _) => self.make_nat_literal(n),
            (true, 0) => self.build_term("Nat.zero", &[]),
            (true, _) => {
                let predecessor = self.generate_nat_term(n - 1);
                self.build_term("Nat.succ $0", &[predecessor])
            }
        }
    }

    /// A small number, or one near 2³¹, 2³² or 2⁶⁴.
    fn generate_number(&mut self) -> u128 {
        let base = self.rng.choose(&[0, 0, 0, (1 << 31) - 2, (1 << 32) - 2, (1 << 64) - 2]);
        base + u128::from(self.rng.draw_below(5))
    }

    pub fn generate_nat_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        let n = self.generate_number();
        if !is_valid && self.rng.draw_below(5) < 4 {
            if let Some(nat) = NONSTANDARD_NATS.get(self.rng.draw_index(NONSTANDARD_NATS.len() + 1))
            {
                self.declare_block_from_templates(0, 0, std::slice::from_ref(nat), FlagChoice::All);
            }
            let goal = Goal(self.make_nat_literal(n), None);
            return self.close_goal(goal);
        }
        let (ty, offset) = (self.build_term("Nat", &[]), u128::from(!is_valid));
        let (literal, left) = (self.make_nat_literal(n + 1), self.make_nat_literal(n));
        let left =
            if self.rng.draw_one_in(3) { self.build_term("Nat.pred $0", &[literal]) } else { left };
        let pair = TermPair::new(left, self.generate_nat_term(n + offset), ty);
        self.compare_in_context(pair, fuel)
    }

    pub fn generate_arithmetic_pair(&mut self, is_equal: bool) -> TermPair {
        let is_standard = self.rng.draw_below(2) == 0;
        let is_inlined = !is_standard && self.rng.draw_one_in(3);
        let index = match is_inlined {
            true => 1 + self.rng.draw_index(INLINED_OPERATIONS.len()),
            false => self.rng.draw_index(if is_standard { 7 } else { OPERATIONS.len() }),
        };
        let (name, is_predicate) = (OPERATIONS[index], index == 4 || index == 5);
        let mut defined = None;
        if !is_standard {
            let (value, operation) = match is_inlined {
                true => INLINED_OPERATIONS[index - 1],
                false if is_predicate => self.rng.choose(&NONSTANDARD_PREDICATES),
                false => self.rng.choose(&NONSTANDARD_OPERATIONS),
            };
            let ty = if is_predicate { "Nat → Nat → Bool" } else { "Nat → Nat → Nat" };
            self.define_from_templates(name, ty, value);
            defined = Some(operation);
        }
        // Operands stay small, because a kernel may unfold the definition.
        let a = if index < 2 { self.generate_number() } else { self.rng.draw_below(5).into() };
        let b: u128 = self.rng.draw_below(4).into();
        let native = compute_operation(name, &a.into(), &b.into());
        let native = u128::try_from(native).expect("the operands are small");
        let result = select_result(is_equal, defined.map_or(native, |model| model(a, b)), native);
        let (operation, operands) =
            (self.build_term(name, &[]), [a, b].map(|n| self.generate_nat_term(n)));
        let result = match is_predicate {
            true => self.build_term(if result == 0 { "Bool.false" } else { "Bool.true" }, &[]),
            false => self.generate_nat_term(result),
        };
        let ty = self.build_term(if is_predicate { "Bool" } else { "Nat" }, &[]);
        TermPair::new(self.make_app(operation, &operands), result, ty)
    }

    pub fn make_char_list(&mut self, code_points: &[u32]) -> TermId {
        let empty = self.build_term("List.nil.{0} Char", &[]);
        code_points.iter().rfold(empty, |rest, &code_point| {
            let code_point = self.make_nat_literal(code_point.into());
            self.build_term("List.cons.{0} Char (Char.ofNat $0) $1", &[code_point, rest])
        })
    }

    pub fn generate_string_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        let length = self.rng.draw_below(4);
        let choose_char = |_| self.rng.choose(&['a', 'b', '\0', '"', 'é', '∀', '𝔸']);
        let text: String = (0..length).map(choose_char).collect();
        let literal = self.store.add_text(&text);
        let literal = self.add_term(Term::Str(literal));
        let error_kind = if is_valid { 5 } else { self.rng.draw_below(5) };
        match error_kind {
            0 => self.define_from_templates("Char.ofNat", "Char → Char", "λ (c : Char), c"),
            1 => {
                self.define_from_templates("String.ofList", "String → String", "λ (s : String), s")
            }
            2 => self.reserved_names.push("Char.ofNat"),
            3 => self.reserved_names.push("String.ofList"),
            _ => {}
        }
        self.declare_from_prelude("String.ofList");
        self.declare_from_prelude("Char.ofNat");
        if error_kind < 4 {
            return self.close_goal(Goal(literal, None));
        }
        let code_points: Vec<u32> = match is_valid {
            true => text.chars().map(u32::from).collect(),
            false if text.is_ascii() => text.chars().map(u32::from).chain([0]).collect(),
            false => text.bytes().map(u32::from).collect(),
        };
        let list = self.make_char_list(&code_points);
        let pair = match self.rng.draw_below(4) {
            0 | 1 => TermPair::new(
                literal,
                self.build_term("String.ofList $0", &[list]),
                self.build_term("String", &[]),
            ),
            choice => {
                let structure = self.store.add_path("String");
                let template =
                    "String.rec.{1} (λ (_ : String), List.{0} Char) (λ (l : List.{0} Char), l) $0";
                let left = match choice {
                    2 => self.make_proj(structure, 0, literal),
                    _ => self.build_term(template, &[literal]),
                };
                TermPair::new(left, list, self.build_term("List.{0} Char", &[]))
            }
        };
        self.compare_in_context(pair, fuel)
    }
}
