//! Operations that recurse on a smaller number, defined by a worker with fuel.
//!
//! Each definition has a model in Rust, so the value of a wrong one is known too.

use super::literal::select_result;
use super::template::Template;
use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::contexts::TermPair;
use crate::syntax::{Term, TermId};

/// A term in `$0` for `x`, `$1` for `y` and `$2` for the recursive result, and its model.
type Expression = (Template, fn(u128, u128, u128) -> u128);

/// `f x y = if bound ≤ x then result (f next[0] next[1]) else base`.
struct Operation {
    name: Template,
    worker_name: Template,
    /// The value for `y = 0`, if the worker is not called for it.
    zero_case: Option<Expression>,
    is_unary: bool,
    bound: Expression,
    base: Expression,
    next: [Expression; 2],
    result: Expression,
}

const X: Expression = ("$0", |x, _, _| x);
const Y: Expression = ("$1", |_, y, _| y);
const ZERO: Expression = ("0", |_, _, _| 0);
const HALF_X: Expression = ("Nat.div $0 2", |x, _, _| x / 2);

const DIV: Operation = Operation {
    name: "Nat.div",
    worker_name: "Nat.div.go",
    zero_case: Some(ZERO),
    is_unary: false,
    bound: Y,
    base: ZERO,
    next: [("Nat.sub $0 $1", |x, y, _| x.saturating_sub(y)), Y],
    result: ("Nat.succ $2", |_, _, r| r + 1),
};

const MOD: Operation = Operation {
    name: "Nat.mod",
    worker_name: "Nat.mod.go",
    zero_case: Some(X),
    base: X,
    result: ("$2", |_, _, r| r),
    ..DIV
};

const GCD: Operation = Operation {
    name: "Nat.gcd",
    worker_name: "Nat.gcd.go",
    zero_case: None,
    bound: ("1", |_, _, _| 1),
    base: Y,
    next: [("Nat.mod $1 $0", |x, y, _| y.checked_rem(x).unwrap_or(y)), X],
    ..MOD
};

const XOR: Operation = Operation {
    name: "Nat.xor",
    worker_name: "Nat.xor.go",
    next: [HALF_X, ("Nat.div $1 2", |_, y, _| y / 2)],
    result: ("Nat.add (Nat.mul 2 $2) (Nat.mod (Nat.add $0 $1) 2)", |x, y, r| 2 * r + (x ^ y) % 2),
    ..GCD
};

const LAND: Operation = Operation {
    name: "Nat.land",
    worker_name: "Nat.land.go",
    base: ZERO,
    result: ("Nat.add (Nat.mul 2 $2) (Nat.mul (Nat.mod $0 2) (Nat.mod $1 2))", |x, y, r| {
        2 * r + (x & y) % 2
    }),
    ..XOR
};

const LOR: Operation = Operation {
    name: "Nat.lor",
    worker_name: "Nat.lor.go",
    result: (
        "Nat.add (Nat.mul 2 $2) (Nat.div (Nat.succ (Nat.add (Nat.mod $0 2) (Nat.mod $1 2))) 2)",
        |x, y, r| 2 * r + (x | y) % 2,
    ),
    ..XOR
};

const LOG2: Operation = Operation {
    name: "Nat.log2",
    worker_name: "Nat.log2.go",
    zero_case: None,
    is_unary: true,
    bound: ("2", |_, _, _| 2),
    next: [HALF_X, Y],
    ..DIV
};

const OPERATIONS: [&Operation; 7] = [&DIV, &MOD, &GCD, &LOG2, &LAND, &LOR, &XOR];

const CONDITIONAL: Template = "Bool.rec.{1} (λ (_ : Bool), Nat) $2 $1 $0";

/// The parts of a definition that vary. Most variants are wrong.
#[derive(Clone, Copy)]
struct Variant {
    fuel: Expression,
    /// The worker's value without fuel.
    exhausted: Expression,
    /// Replacements for the operation's own parts.
    base: Expression,
    zero_case: Option<Expression>,
    /// An `x` at which the worker returns `x + 1` at once.
    wrong_operand: Option<u128>,
}

impl Operation {
    fn get_standard_variant(&self) -> Variant {
        let fuel: Expression = ("Nat.succ $0", |x, _, _| x + 1);
        let Operation { base, zero_case, .. } = *self;
        Variant { fuel, exhausted: ZERO, base, zero_case, wrong_operand: None }
    }

    fn evaluate_call(&self, variant: &Variant, x: u128, y: u128) -> u128 {
        match variant.zero_case {
            Some((_, model)) if y == 0 => model(x, y, 0),
            _ => self.evaluate_worker(variant, variant.fuel.1(x, y, 0), x, y),
        }
    }

    fn evaluate_worker(&self, variant: &Variant, fuel: u128, x: u128, y: u128) -> u128 {
        let evaluate = |(_, model): Expression| model(x, y, 0);
        match fuel {
            0 => evaluate(variant.exhausted),
            _ if variant.wrong_operand == Some(x) => x + 1,
            _ if x < evaluate(self.bound) => evaluate(variant.base),
            _ => {
                let [next_x, next_y] = self.next.map(evaluate);
                self.result.1(x, y, self.evaluate_worker(variant, fuel - 1, next_x, next_y))
            }
        }
    }
}

impl Builder {
    /// Declares the right definition of `name`. Returns whether `name` is an operation of this file.
    pub fn declare_standard_operation(&mut self, name: &str) -> bool {
        let operation = OPERATIONS.into_iter().find(|operation| operation.name == name);
        operation
            .inspect(|found| self.declare_operation(found, &found.get_standard_variant()))
            .is_some()
    }

    /// An operation with a right or subtly wrong worker on two literals, and a number.
    pub fn generate_worker_pair(&mut self, is_equal: bool) -> TermPair {
        let operation = self.rng.choose(&OPERATIONS);
        // A kernel may unfold the definition, so the operands and their quotient stay small.
        let offset = self.rng.choose(&[0, 0, 0, 256]);
        let [x, y] = [12, 6].map(|bound| u128::from(offset + self.rng.draw_below(bound)));
        let y = if operation.is_unary { 0 } else { y };
        let variant = self.generate_variant(operation, x, y);
        self.declare_operation(operation, &variant);
        let [defined, native] = [variant, operation.get_standard_variant()]
            .map(|variant| operation.evaluate_call(&variant, x, y));
        let (function, operands) =
            (self.build_term(operation.name, &[]), [x, y].map(|n| self.generate_nat_term(n)));
        let call = self.make_app(function, &operands[..if operation.is_unary { 1 } else { 2 }]);
        let result = self.generate_nat_term(select_result(is_equal, defined, native));
        TermPair::new(call, result, self.build_term("Nat", &[]))
    }

    fn generate_variant(&mut self, operation: &Operation, x: u128, y: u128) -> Variant {
        let mut variant = operation.get_standard_variant();
        let value = self.rng.choose(&[ZERO, X, Y, ("1", |_, _, _| 1)]);
        match self.rng.draw_below(8) {
            0..3 => {}
            3 => (variant.fuel, variant.exhausted) = (X, value),
            4 => {
                variant.fuel = self.rng.choose(&[
                    ("2", |_, _, _| 2),
                    ("Nat.succ $1", |_, y, _| y + 1),
                    ("Nat.pred $0", |x, _, _| x.saturating_sub(1)),
                ])
            }
            5 if variant.zero_case.is_some() => variant.zero_case = Some(value),
            5 | 6 => variant.base = value,
            _ => variant.wrong_operand = Some(self.rng.choose(&[x, operation.next[0].1(x, y, 0)])),
        }
        variant
    }

    /// The body of the worker at a positive fuel. `recurse` is the worker at one less.
    fn build_step(
        &mut self,
        operation: &Operation,
        variant: &Variant,
        [recurse, x, y]: [TermId; 3],
    ) -> TermId {
        let next = operation.next.map(|(template, _)| self.build_term(template, &[x, y]));
        let holes = [x, y, self.make_app(recurse, &next)];
        let [bound, result, base] = [operation.bound, operation.result, variant.base]
            .map(|(template, _)| self.build_term(template, &holes));
        let is_recursive = self.build_term("Nat.ble $0 $1", &[bound, x]);
        let step = self.build_term(CONDITIONAL, &[is_recursive, result, base]);
        let Some(operand) = variant.wrong_operand else { return step };
        let operand = self.make_nat_literal(operand);
        let [is_wrong, successor] = ["Nat.beq $0 $1", "Nat.succ $0"]
            .map(|template| self.build_term(template, &[x, operand]));
        self.build_term(CONDITIONAL, &[is_wrong, successor, step])
    }

    fn declare_operation(&mut self, operation: &Operation, variant: &Variant) {
        let binary = "Nat → Nat → Nat";
        let (nat, binary_type) = (self.build_term("Nat", &[]), self.build_term(binary, &[]));
        let [recurse, x, y] = [binary_type, nat, nat].map(|ty| self.make_local(ty));
        let exhausted = self.build_term(variant.exhausted.0, &[x, y]);
        let step = self.build_step(operation, variant, [recurse, x, y]);
        let minors = [
            self.bind_locals(Term::Lam, &[x, y], exhausted),
            self.bind_locals(Term::Lam, &[recurse, x, y], step),
        ];
        let template = "Nat.rec.{1} (λ (_ : Nat), Nat → Nat → Nat) $0 (λ (_ : Nat), $1)";
        let worker = self.build_term(template, &minors);
        self.declare_definition(operation.worker_name, "Nat → Nat → Nat → Nat", worker);

        let (parameters, y, ty) = match operation.is_unary {
            true => (&[x][..], self.make_nat_literal(0), "Nat → Nat"),
            false => (&[x, y][..], y, binary),
        };
        let [worker, fuel] = [operation.worker_name, variant.fuel.0]
            .map(|template| self.build_term(template, &[x, y]));
        let mut body = self.make_app(worker, &[fuel, x, y]);
        if let Some((template, _)) = variant.zero_case {
            let [is_positive, value] =
                ["Nat.ble 1 $1", template].map(|template| self.build_term(template, &[x, y]));
            body = self.build_term(CONDITIONAL, &[is_positive, body, value]);
        }
        let value = self.bind_locals(Term::Lam, parameters, body);
        self.declare_definition(operation.name, ty, value);
    }
}
