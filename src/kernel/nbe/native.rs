//! K-Arithmetic: validating that a definition is the operation that it is named after.

use std::cell::{Cell, OnceCell};

use super::checker::{NbeChecker, Result, Scope};
use super::sequence::ListConstants;
use super::value::{Tag, Value};
use crate::kernel::{Dependant, Limits, NameRecognizer, Problem};
use crate::syntax::{Kind, Store};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Never computed. It is validated because the equations of `Sub` mention it.
    Pred,
    Add,
    Sub,
    Mul,
    Pow,
    ShiftLeft,
    ShiftRight,
    Beq,
    Ble,
    Div,
    Mod,
    Gcd,
    And,
    Or,
    Xor,
    Log2,
    ByteCount,
    GetByte,
}

impl Operation {
    pub fn get_path(self) -> &'static str {
        OPERATIONS[self as usize].1
    }

    pub fn get_arity(self) -> usize {
        if matches!(self, Pred | Log2 | ByteCount) { 1 } else { 2 }
    }

    fn has_byte_operand(self) -> bool {
        matches!(self, ByteCount | GetByte)
    }
}

/// An operand or a right-hand side in a defining equation.
enum Expr {
    /// The variable `a` (0) or `b` (1).
    Var(u32),
    Numeral(u64),
    Bool(bool),
    Succ(&'static Expr),
    Call(Operation, &'static [Expr]),
    /// `⟨[]⟩`, `⟨l⟩` and `⟨x :: l⟩`.
    EmptyBytes,
    TailBytes,
    ConsBytes,
    /// The literal `n`, and `⟨UInt8.ofNat n :: l⟩`.
    Byte,
    ConsByteLiteral,
}

/// An equation of the definition at `position`, with `byte` for the literal `n`.
#[derive(Clone, Copy)]
struct Instance {
    position: u32,
    byte: u64,
}

/// The operands and the result.
type Equation = (&'static [Expr], Expr);

enum Specification {
    /// All of these must hold.
    Equations(&'static [Equation]),
    /// One of these must hold, or else a worker must pass the operation's cases.
    Workers(&'static [Equation]),
}

use Expr::*;
use Operation::*;
use Specification::{Equations, Workers};

const A: Expr = Var(0);
const B: Expr = Var(1);
const ZERO: Expr = Numeral(0);

/// Each operation with its name, in the order of [`Operation`].
#[rustfmt::skip]
static OPERATIONS: [(Operation, &str, Specification); 18] = [
    (Pred, "Nat.pred", Equations(&[(&[ZERO], ZERO), (&[Succ(&A)], A)])),
    (Add, "Nat.add", Equations(&[(&[A, ZERO], A), (&[A, Succ(&B)], Succ(&Call(Add, &[A, B])))])),
    (Sub, "Nat.sub", Equations(&[
        (&[A, ZERO], A),
        (&[A, Succ(&B)], Call(Pred, &[Call(Sub, &[A, B])])),
    ])),
    (Mul, "Nat.mul", Equations(&[
        (&[A, ZERO], ZERO),
        (&[A, Succ(&B)], Call(Add, &[Call(Mul, &[A, B]), A])),
    ])),
    (Pow, "Nat.pow", Equations(&[
        (&[A, ZERO], Numeral(1)),
        (&[A, Succ(&B)], Call(Mul, &[Call(Pow, &[A, B]), A])),
    ])),
    (ShiftLeft, "Nat.shiftLeft", Equations(&[
        (&[A, ZERO], A),
        (&[A, Succ(&B)], Call(ShiftLeft, &[Call(Mul, &[Numeral(2), A]), B])),
    ])),
    (ShiftRight, "Nat.shiftRight", Equations(&[
        (&[A, ZERO], A),
        (&[A, Succ(&B)], Call(Div, &[Call(ShiftRight, &[A, B]), Numeral(2)])),
    ])),
    (Beq, "Nat.beq", Equations(&[
        (&[ZERO, ZERO], Bool(true)),
        (&[ZERO, Succ(&B)], Bool(false)),
        (&[Succ(&A), ZERO], Bool(false)),
        (&[Succ(&A), Succ(&B)], Call(Beq, &[A, B])),
    ])),
    (Ble, "Nat.ble", Equations(&[
        (&[ZERO, ZERO], Bool(true)),
        (&[ZERO, Succ(&B)], Bool(true)),
        (&[Succ(&A), ZERO], Bool(false)),
        (&[Succ(&A), Succ(&B)], Call(Ble, &[A, B])),
    ])),
    (Div, "Nat.div", Workers(&[])),
    (Mod, "Nat.mod", Workers(&[
        (&[A, B], Call(Sub, &[A, Call(Mul, &[B, Call(Div, &[A, B])])])),
        (&[A, B], Call(Sub, &[A, Call(Mul, &[Call(Div, &[A, B]), B])])),
    ])),
    (Gcd, "Nat.gcd", Workers(&[])),
    (And, "Nat.land", Workers(&[])),
    (Or, "Nat.lor", Workers(&[])),
    (Xor, "Nat.xor", Workers(&[])),
    (Log2, "Nat.log2", Workers(&[])),
    (ByteCount, "ByteArray.size", Equations(&[
        (&[EmptyBytes], ZERO),
        (&[ConsBytes], Succ(&Call(ByteCount, &[TailBytes]))),
    ])),
    (GetByte, "ByteArray.getAsNat!", Equations(&[
        (&[EmptyBytes, A], ZERO),
        (&[ConsBytes, Succ(&A)], Call(GetByte, &[TailBytes, A])),
        (&[ConsByteLiteral, ZERO], Byte),
    ])),
];

/// Fixed, so that the outcome of a validation does not depend on the task that triggers it.
const VALIDATION_LIMITS: Limits =
    Limits { fuel: 1 << 20, depth: 1 << 16, memory: 1 << 28, literal_bits: 1 << 16 };

/// Results that depend only on a definition and its dependencies, and so outlive every task.
#[derive(Default)]
pub struct Natives {
    recognizer: OnceCell<NameRecognizer<Operation>>,
    /// For each operation, whether the first constant with its name is validated.
    /// Regression tests: `caches-nbe-validated-operation`.
    pub is_validated: [Cell<Option<bool>>; OPERATIONS.len()],
    /// The positions of `Bool.false` and `Bool.true`, set while `Beq` or `Ble` is validated.
    /// Regression tests: `trust-by-name-bool-reordered`.
    bool_positions: Cell<Option<[u32; 2]>>,
}

impl<'a> NbeChecker<'a> {
    /// The operation that the constant at `position` is named after, validated or not.
    pub fn get_operation(&self, position: u32) -> Option<Operation> {
        let recognizer = self.natives.recognizer.get_or_init(|| {
            let entries = OPERATIONS.iter().map(|entry| (entry.1, entry.0));
            let is_in_edition =
                |entry: &(_, Operation)| self.is_lean_438() || !entry.1.has_byte_operand();
            NameRecognizer::new(self.store, entries.filter(is_in_edition))
        });
        recognizer.get(self.get_constant(position).name).copied()
    }

    pub fn mk_bool(&mut self, value: bool) -> Option<Value> {
        let position = self.natives.bool_positions.get()?[usize::from(value)];
        let no_levels = self.levels.intern_list(&[]);
        Some(self.mk_const(position, no_levels))
    }

    /// Whether the constant at `position`, the first with the name of `operation`, computes it.
    pub fn is_validated_operation(&self, operation: Operation, position: u32) -> bool {
        let state = &self.natives.is_validated[operation as usize];
        state.get().unwrap_or_else(|| {
            // The definition must unfold while its own equations are checked.
            state.set(Some(false));
            let is_valid = self.validate_operation(operation, position);
            state.set(Some(is_valid));
            is_valid
        })
    }

    /// A checker with limits of its own, over `store` and the constants before `scope_end`. It shares
    /// only the outcomes of validations with this one.
    pub fn new_validator<'s>(&self, store: &'s Store, scope_end: usize) -> NbeChecker<'s>
    where
        'a: 's,
    {
        let (environment, limits) = (self.environment, VALIDATION_LIMITS);
        let problem = Problem { store, environment, limits, explain: false };
        let mut checker = NbeChecker::new(problem, self.natives.clone());
        checker.scope = Scope::from_position(scope_end);
        checker
    }

    #[cold]
    fn validate_operation(&self, operation: Operation, position: u32) -> bool {
        let constant = self.get_constant(position);
        if !matches!(constant.kind, Kind::Definition(..)) || !constant.level_params.is_empty() {
            return false;
        }
        // The constants of a byte literal may be declared after the operation.
        let scope_end = if operation.has_byte_operand() {
            self.scope.declared_end
        } else {
            position as usize + 1
        };
        let check_equations = |equations| {
            self.new_validator(self.store, scope_end)
                .run_test(|this| this.check_equations(operation, position, equations))
        };
        let check_workers = || {
            let proposals =
                self.to_problem().propose_workers(position as usize, operation.get_arity());
            self.check_proposals(operation, position, &proposals)
        };
        match OPERATIONS[operation as usize].2 {
            Equations(equations) => check_equations(equations),
            Workers(equations) => {
                check_equations(&[])
                    && (equations.chunks(1).any(check_equations) || check_workers())
            }
        }
    }

    /// Whether the definition at `position` has the type of `operation` and satisfies `equations`.
    fn check_equations(
        &mut self,
        operation: Operation,
        position: u32,
        equations: &[Equation],
    ) -> Result<bool> {
        let Some(ty) = self.mk_operation_type(operation, position)? else { return Ok(false) };
        let no_levels = self.levels.intern_list(&[]);
        let function = self.mk_const(position, no_levels);
        if !self.has_type(function, ty)? {
            return Ok(false);
        }
        for byte in 0..if operation == GetByte { 256 } else { 1 } {
            let instance = Instance { position, byte };
            for (operands, result) in equations {
                let left = self.eval_call(instance, function, operands)?;
                let Some((left, right)) = left.zip(self.eval_expr(instance, result)?) else {
                    return Ok(false);
                };
                if !self.is_def_eq(left, right)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The type that `operation` must have, if the definition at `position` depends on its parts.
    fn mk_operation_type(&mut self, operation: Operation, position: u32) -> Result<Option<Value>> {
        let dependant = Dependant::Constant(position as usize);
        if self.find_dependency(dependant, "Nat").is_none() {
            return Ok(None);
        }
        let Some(nat) = self.get_nat_constants()? else { return Ok(None) };
        let result = match operation {
            Beq | Ble => self.validate_bool(dependant)?,
            _ => Some(nat.ty),
        };
        let first = if operation.has_byte_operand() {
            self.get_byte_constants()?.map(|bytes| bytes.ty)
        } else {
            Some(nat.ty)
        };
        let Some((first, result)) = first.zip(result) else { return Ok(None) };
        let add_operand = |ty, &operand| self.heap.mk_binary(Tag::Arrow, operand, ty);
        Ok(Some([first, nat.ty][..operation.get_arity()].iter().rfold(result, add_operand)))
    }

    /// `Bool`, if it is a dependency of `dependant` and the standard type of two elements.
    fn validate_bool(&mut self, dependant: Dependant) -> Result<Option<Value>> {
        let found =
            ["Bool", "Bool.false", "Bool.true"].map(|path| self.find_constant(dependant, path, 0));
        let [Some(ty), Some(false_value), Some(true_value)] = found else { return Ok(None) };
        let (sort, constructors) = (self.mk_sort_one(), [false_value, true_value]);
        let is_standard = self.has_constructors(ty, &constructors)
            && self.has_type(ty, sort)?
            && self.has_type(false_value, ty)?
            && self.has_type(true_value, ty)?;
        if is_standard {
            self.natives.bool_positions.set(Some(constructors.map(|value| self.heap[value].a)));
        }
        Ok(is_standard.then_some(ty))
    }

    /// The operation, if it is the definition at `position` or a validated dependency of that.
    pub fn find_operation(&mut self, operation: Operation, position: u32) -> Option<Value> {
        let dependant = Dependant::Constant(position as usize);
        let function = self.find_constant(dependant, operation.get_path(), 0)?;
        let callee = self.heap[function].a;
        (callee == position || self.is_validated_operation(operation, callee)).then_some(function)
    }

    /// The value of `expr`. It is `None` if another operation in it is not a validated dependency.
    fn eval_expr(&mut self, instance: Instance, expr: &Expr) -> Result<Option<Value>> {
        let Some(nat) = self.get_nat_constants()? else { return Ok(None) };
        match *expr {
            Var(number) => Ok(Some(self.heap.mk_var(nat.ty, number))),
            Numeral(number) => Ok(Some(self.mk_small_nat(number))),
            Byte => Ok(Some(self.mk_small_nat(instance.byte))),
            Bool(value) => Ok(self.mk_bool(value)),
            Succ(operand) => self.eval_call(instance, nat.succ, std::slice::from_ref(operand)),
            Call(operation, operands) => match self.find_operation(operation, instance.position) {
                Some(function) => self.eval_call(instance, function, operands),
                None => Ok(None),
            },
            EmptyBytes | TailBytes | ConsBytes | ConsByteLiteral => self.eval_bytes(instance, expr),
        }
    }

    /// The value of `expr`, which is a byte array. Its variables follow `a` and `b`.
    fn eval_bytes(&mut self, instance: Instance, expr: &Expr) -> Result<Option<Value>> {
        let Some(bytes) = self.get_byte_constants()? else { return Ok(None) };
        let ListConstants { element, of_nat, ty, nil, cons } = bytes.list;
        let (head, tail) = (self.heap.mk_var(element, 2), self.heap.mk_var(ty, 3));
        let number = self.mk_small_nat(instance.byte);
        let literal = self.heap.mk_app(of_nat, number);
        let list = match expr {
            EmptyBytes => nil,
            ConsBytes => self.heap.mk_apps(cons, &[head, tail]),
            ConsByteLiteral => self.heap.mk_apps(cons, &[literal, tail]),
            _ => tail,
        };
        Ok(Some(self.mk_byte_array(bytes, list)))
    }

    fn eval_call(
        &mut self,
        instance: Instance,
        function: Value,
        operands: &[Expr],
    ) -> Result<Option<Value>> {
        let mut application = function;
        for operand in operands {
            let Some(argument) = self.eval_expr(instance, operand)? else { return Ok(None) };
            application = self.heap.mk_app(application, argument);
        }
        Ok(Some(application))
    }
}
