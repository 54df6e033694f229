//! Byte literals, and the operations on them.

use super::literal::select_result;
use super::template::Template;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::contexts::TermPair;
use crate::fuzz::generate::editable::EditableCertificate;
use crate::fuzz::generate::premises::Goal;
use crate::syntax::{Term, TermId, Theory};

/// `ByteArray.size`, with the value `$0` for no bytes and the step `$1`.
const SIZE: Template = "λ (b : ByteArray), List.rec.{1, 0} UInt8 (λ (_ : List.{0} UInt8), Nat) $0 \
    (λ (_ : UInt8) (_ : List.{0} UInt8), $1) (proj Array 0 (proj ByteArray 0 b))";

/// `ByteArray.getAsNat!`, with the value `$0` out of bounds, and `$1` applied to the next index.
const GET: Template = "λ (b : ByteArray), List.rec.{1, 0} UInt8 (λ (_ : List.{0} UInt8), Nat → Nat) \
    (λ (_ : Nat), $0) \
    (λ (x : UInt8) (_ : List.{0} UInt8) (r : Nat → Nat), \
        Nat.rec.{1} (λ (_ : Nat), Nat) (proj UInt8 0 x) (λ (i _ : Nat), r ($1 i))) \
    (proj Array 0 (proj ByteArray 0 b))";

/// A `UInt8.ofNat` that maps only `$0` to another number, its successor.
const WRONG_OF_NAT: Template =
    "λ (n : Nat), UInt8.mk (Bool.rec.{1} (λ (_ : Bool), Nat) n (Nat.succ n) (Nat.beq n $0))";

impl Builder {
    fn generate_bytes(&mut self) -> Vec<u8> {
        let length = self.rng.draw_below(5);
        (0..length).map(|_| self.rng.choose(&[0, 1, 0x61, 0x7f, 0x80, 0xfe, 0xff])).collect()
    }

    /// Declares the constants that the literal needs, unless their names are reserved.
    fn make_byte_literal(&mut self, bytes: &[u8]) -> TermId {
        self.declare_from_prelude("UInt8.ofNat");
        self.declare_from_prelude("ByteArray");
        let bytes = self.store.add_bytes(bytes);
        self.add_term(Term::Bytes(bytes))
    }

    pub fn generate_bytes_case(&mut self, is_valid: bool, fuel: u32) -> EditableCertificate {
        let mut bytes = self.generate_bytes();
        let error_kind = if is_valid { u32::MAX } else { self.rng.draw_below(8) };
        match error_kind {
            0 => self.choose_theory(|theory| theory != Theory::Lean438),
            1 => self.reserved_names.push("UInt8.ofNat"),
            2 => self.reserved_names.push("ByteArray"),
            3 => self.define_from_templates("UInt8.ofNat", "UInt8 → UInt8", "λ (x : UInt8), x"),
            4 => {
                self.define_from_templates("ByteArray", "Universe 0", "Array.{0} UInt8");
                self.define_from_templates("ByteArray.mk", "Nat → Nat", "Nat.succ");
            }
            _ => {}
        }
        let literal = self.make_byte_literal(&bytes);
        if error_kind < 5 {
            return self.close_goal(Goal(literal, None));
        }
        match self.rng.choose_from_iter(0..bytes.len()) {
            _ if is_valid => {}
            Some(index) if error_kind > 5 => bytes[index] ^= self.rng.choose(&[1, 0x80]),
            _ => bytes.push(0),
        }
        let pair = self.generate_expansion_pair(literal, &bytes);
        self.compare_in_context(pair, fuel)
    }

    /// Two terms that are convertible if and only if `literal` has `bytes`.
    fn generate_expansion_pair(&mut self, literal: TermId, bytes: &[u8]) -> TermPair {
        let empty = self.build_term("List.nil.{0} UInt8", &[]);
        let list = bytes.iter().rfold(empty, |rest, &byte| {
            let byte = self.make_nat_literal(byte.into());
            self.build_term("List.cons.{0} UInt8 (UInt8.ofNat $0) $1", &[byte, rest])
        });
        let array = self.build_term("Array.mk.{0} UInt8 $0", &[list]);
        let templates = self.rng.choose(&[
            ["$0", "ByteArray.mk $1", "ByteArray"],
            ["$0", "$2", "ByteArray"],
            ["proj ByteArray 0 $0", "$1", "Array.{0} UInt8"],
            [
                "ByteArray.rec.{1} (λ (_ : ByteArray), Array.{0} UInt8) (λ (a : Array.{0} UInt8), a) $0",
                "$1",
                "Array.{0} UInt8",
            ],
        ]);
        let holes = [literal, array, self.make_byte_literal(bytes)];
        let [left, right, ty] = templates.map(|template| self.build_term(template, &holes));
        TermPair::new(left, right, ty)
    }

    /// A right or wrong `ByteArray.size` or `ByteArray.getAsNat!` on a literal, and a number.
    pub fn generate_byte_operation_pair(&mut self, is_equal: bool) -> TermPair {
        self.theory = Theory::Lean438;
        let bytes = self.generate_bytes();
        let (function, defined, native) = match self.rng.draw_one_in(3) {
            true => self.generate_size_call(&bytes),
            false => self.generate_get_call(&bytes),
        };
        let result = self.generate_nat_term(select_result(is_equal, defined, native));
        TermPair::new(function, result, self.build_term("Nat", &[]))
    }

    /// The call, its value, and that of the native operation.
    fn generate_size_call(&mut self, bytes: &[u8]) -> (TermId, u128, u128) {
        let (base, increment) = self.rng.choose(&[(0, 1), (0, 1), (1, 1), (0, 2)]);
        let step = if increment == 1 { "Nat.succ" } else { "λ (r : Nat), Nat.succ (Nat.succ r)" };
        let holes = [self.make_nat_literal(base), self.build_term(step, &[])];
        let value = self.build_term(SIZE, &holes);
        self.declare_definition("ByteArray.size", "ByteArray → Nat", value);
        let (literal, length) = (self.make_byte_literal(bytes), bytes.len() as u128);
        (self.build_term("ByteArray.size $0", &[literal]), base + increment * length, length)
    }

    /// The call, its value, and that of the native operation.
    fn generate_get_call(&mut self, bytes: &[u8]) -> (TermId, u128, u128) {
        let index = self.rng.draw_index(bytes.len() + 2);
        let get_byte = |index: usize| bytes.get(index).copied().map(u128::from);
        let (mut default, mut next_index) = (0, "λ (i : Nat), i");
        let mut defined = get_byte(index);
        match (self.rng.draw_below(6), defined) {
            (3, _) => default = 7,
            (4, _) => (next_index, defined) = ("λ (_ : Nat), Nat.zero", get_byte(index.min(1))),
            (5, Some(byte)) => {
                let literal = self.make_nat_literal(byte);
                let value = self.build_term(WRONG_OF_NAT, &[literal]);
                self.declare_definition("UInt8.ofNat", "Nat → UInt8", value);
                defined = Some(byte + 1);
            }
            _ => {}
        }
        let holes = [self.make_nat_literal(default), self.build_term(next_index, &[])];
        let value = self.build_term(GET, &holes);
        self.declare_definition("ByteArray.getAsNat!", "ByteArray → Nat → Nat", value);
        let operands = [self.make_byte_literal(bytes), self.generate_nat_term(index as u128)];
        let call = self.build_term("ByteArray.getAsNat! $0 $1", &operands);
        (call, defined.unwrap_or(default), get_byte(index).unwrap_or(0))
    }
}
