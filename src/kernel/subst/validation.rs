//! K-Arithmetic's premise: which definitions are validated to be native operations.

use rustc_hash::FxHashMap;

use super::Result;
use super::checker::{Checker, Scope};
use super::literal::NatConstants;
use crate::kernel::{Dependant, Limits, NameRecognizer, Problem};
use crate::syntax::{Kind, NameId, Store, Term, TermId, Theory};

/// The budget of one attempt at validation, whatever the limits of the task.
const VALIDATION_LIMITS: Limits =
    Limits { fuel: 1 << 21, depth: 1 << 14, memory: 128 << 20, literal_bits: 1 << 10 };

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    Pred,
    Add,
    Sub,
    Mul,
    Pow,
    Div,
    Mod,
    Gcd,
    Beq,
    Ble,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Log2,
    ByteSize,
    ByteAt,
}

use Operation::*;

const NAT_OPERATIONS: [Operation; 16] =
    [Pred, Add, Sub, Mul, Pow, Div, Mod, Gcd, Beq, Ble, And, Or, Xor, ShiftLeft, ShiftRight, Log2];

impl Operation {
    pub fn get_arity(self) -> usize {
        if matches!(self, Pred | Log2 | ByteSize) { 1 } else { 2 }
    }

    pub fn get_path(self) -> &'static str {
        match self {
            Pred => "Nat.pred",
            Add => "Nat.add",
            Sub => "Nat.sub",
            Mul => "Nat.mul",
            Pow => "Nat.pow",
            Div => "Nat.div",
            Mod => "Nat.mod",
            Gcd => "Nat.gcd",
            Beq => "Nat.beq",
            Ble => "Nat.ble",
            And => "Nat.land",
            Or => "Nat.lor",
            Xor => "Nat.xor",
            ShiftLeft => "Nat.shiftLeft",
            ShiftRight => "Nat.shiftRight",
            Log2 => "Nat.log2",
            ByteSize => "ByteArray.size",
            ByteAt => "ByteArray.getAsNat!",
        }
    }
}

/// A definition that is validated to be `operation`.
#[derive(Clone, Copy)]
pub struct Validated {
    pub operation: Operation,
    /// For a comparison, the constructors for false and true that it was validated against.
    pub booleans: Option<[NameId; 2]>,
}

#[derive(Default)]
pub struct Operations {
    /// A name only selects the validation to run.
    /// Regression tests: `caches-subst-one-operation-validated`.
    recognizer: NameRecognizer<Operation>,
    /// `c ↦` the result of validating `c`, a function of `c` and its dependencies, and for an
    /// operation on bytes those of a byte literal.
    validated: FxHashMap<NameId, Option<Validated>>,
}

impl Operations {
    pub fn new(problem: Problem<'_>) -> Self {
        if problem.environment.is_empty() {
            return Operations::default();
        }
        let has_bytes = problem.environment.theory() == Theory::Lean438;
        let byte_operations = [ByteSize, ByteAt].into_iter().filter(|_| has_bytes);
        let operations = NAT_OPERATIONS.into_iter().chain(byte_operations);
        let entries = operations.map(|operation| (operation.get_path(), operation));
        let recognizer = NameRecognizer::new(problem.store, entries);
        Operations { recognizer, validated: FxHashMap::default() }
    }

    /// The operation that `head` is named after. It may not be validated.
    #[inline]
    pub fn recognize_operation(&self, head: Term) -> Option<Operation> {
        let Term::Const(name, _) = head else { return None };
        self.recognizer.get(name).copied()
    }
}

impl Checker<'_> {
    /// The operation that the constant `head` is validated to be.
    #[inline]
    pub fn find_operation(&mut self, head: TermId) -> Option<Validated> {
        let node @ Term::Const(name, _) = self.get_term(head) else { return None };
        let operation = self.operations.recognize_operation(node)?;
        let constant = self.get_reducible_constant(name)?;
        if let Some(&cached) = self.operations.validated.get(&name) {
            return cached;
        }
        // While it is validated, the definition unfolds like any other.
        self.operations.validated.insert(name, None);
        if !matches!(constant.kind, Kind::Definition(..)) || !constant.level_params.is_empty() {
            return None;
        }
        let position = self.problem.environment.position(name)?;
        let validated = self.with_stack(|this| this.validate_operation(position, operation));
        self.operations.validated.insert(name, validated);
        validated
    }

    #[cold]
    fn validate_operation(&mut self, position: usize, operation: Operation) -> Option<Validated> {
        // The dependencies of a byte literal may be declared after the operation.
        let is_on_bytes = matches!(operation, ByteSize | ByteAt);
        let scope_end = if is_on_bytes { self.scope.earlier } else { position + 1 };
        self.run_isolated(self.problem.store, scope_end, |this| {
            this.validate_by_equations(position, operation)
        })
        .or_else(|| {
            let is_valid = self.validate_by_workers(position, operation);
            is_valid.then_some(Validated { operation, booleans: None })
        })
    }

    /// Runs `body` in a new checker over `store`, with the constants below `scope_end` and a fixed
    /// budget. The two checkers share only results of validation, which cost neither any fuel.
    /// `None` if `body` rejects or reaches a limit.
    pub fn run_isolated<T>(
        &mut self,
        store: &Store,
        scope_end: usize,
        body: impl FnOnce(&mut Checker<'_>) -> Result<Option<T>>,
    ) -> Option<T> {
        let environment = self.problem.environment;
        let problem = Problem { store, environment, limits: VALIDATION_LIMITS, explain: false };
        let mut checker = Checker::with_operations(problem, std::mem::take(&mut self.operations));
        checker.scope = Scope::from_position(scope_end);
        let result = body(&mut checker);
        self.operations = checker.operations;
        result.ok().flatten()
    }

    /// K-Nat-Literal's constants, if the constant at `position` depends on them.
    pub fn find_own_nat(&mut self, position: usize) -> Result<Option<NatConstants>> {
        match self.find_dependency(Dependant::Constant(position), "Nat") {
            Some(_) => self.find_nat_constants(),
            None => Ok(None),
        }
    }

    /// The constant for `helper`, if it is validated and the one at `position` depends on it.
    pub fn find_helper(&mut self, position: usize, helper: Operation) -> Option<TermId> {
        let constant = self.find_dependency(Dependant::Constant(position), helper.get_path())?;
        let term = self.mk_const(constant.name, &[]);
        self.find_operation(term).map(|_| term)
    }
}
