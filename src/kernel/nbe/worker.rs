//! K-Arithmetic: validating an operation by induction on a worker. Nothing in a proposal is trusted.

use super::cases::{Alternative, Case, Linear, list_cases};
use super::checker::{NbeChecker, Result};
use super::form::Form;
use super::native::Operation::{self, *};
use super::strategy::Strategy;
use super::value::{Args, Tag, Value};
use crate::kernel::{Dependant, InitialFuel, Worker, WorkerArgument, WorkerProposals};
use crate::syntax::dependencies::{
    BYTE_LITERAL_DEPENDENCIES, STRING_LITERAL_DEPENDENCIES, compute_closure,
};
use crate::syntax::{Term, TermId};

/// The check of one worker, with one operand as the measure.
struct Induction<'c, 'a> {
    checker: &'c mut NbeChecker<'a>,
    operation: Operation,
    position: u32,
    /// The declaration of the operation and those of its dependencies, in increasing order.
    dependencies: &'c [usize],
    worker: &'c Worker,
    /// Whether the operation and the worker take the measure as their second operand.
    is_exchanged: bool,
    /// The value of each proposed function that has been checked, by the index of its argument.
    functions: Vec<Option<Value>>,
}

/// A case at one choice of its variables.
struct Instance<'c> {
    case: &'c Case,
    /// `a` and `b`.
    variables: [Form; 2],
    /// The measure, then the other operand.
    operands: [Value; 2],
}

impl NbeChecker<'_> {
    /// Whether one of `proposals` validates the definition at `position`, whose type is checked.
    /// The caller has marked `operation` as not validated, so that it unfolds.
    pub fn check_proposals(
        &self,
        operation: Operation,
        position: u32,
        proposals: &WorkerProposals,
    ) -> bool {
        let owner = self.environment.owner(position as usize);
        let dependencies = &compute_closure(self.store, self.environment, &[owner]);
        let is_commutative = matches!(operation, Gcd | And | Or | Xor);
        let check_worker = |worker: &Worker, is_exchanged| {
            let mut checker = self.new_validator(&proposals.store, position as usize + 1);
            (checker.forms, checker.strategy) = (Some(Box::default()), Strategy::Evaluate);
            checker.task_levels = checker.levels.mk_identity_subst(&[]);
            let functions = vec![None; worker.arguments.len()];
            checker.run_test(|checker| {
                Induction {
                    checker,
                    operation,
                    position,
                    dependencies,
                    worker,
                    is_exchanged,
                    functions,
                }
                .check_cases()
            })
        };
        proposals.workers.iter().any(|worker| {
            check_worker(worker, false) || is_commutative && check_worker(worker, true)
        })
    }

    /// `c params t g` for a fresh `g`, if `proposition` is `I params t`, and `I` has one index and
    /// one constructor `c`, with two fields. Otherwise a fresh variable. `None` if it is ill typed.
    fn mk_unrolled_proof(&mut self, proposition: Value) -> Result<Option<Value>> {
        let (ty, mut arguments) = (self.whnf(proposition)?, Args::new());
        let family = self.split_spine(ty, &mut arguments)?;
        let family = self.heap[family];
        let has_one_index = family.tag == Tag::Const
            && self.get_inductive(family.a).is_some_and(|inductive| inductive.indices == 1);
        let found = self.get_only_constructor(family.a);
        let Some((position, _)) = found.filter(|found| has_one_index && found.1.fields == 2) else {
            return Ok(Some(self.heap.mk_local(proposition)));
        };
        let constructor = self.mk_const(position, family.b);
        let Some(prefix) = self.mk_checked_apps(constructor, &arguments)? else { return Ok(None) };
        let Some(field_type) = self.infer_domain(prefix)? else { return Ok(None) };
        let field = self.heap.mk_local(field_type);
        let proof = self.heap.mk_app(prefix, field);
        Ok(self.has_type(proof, proposition)?.then_some(proof))
    }
}

impl Induction<'_, '_> {
    fn check_cases(&mut self) -> Result<bool> {
        let naturals = self.checker.get_nat_constants()?;
        let Some((nat, cases)) = naturals.zip(list_cases(self.operation)) else { return Ok(false) };
        let [k, a, b] = [(); 3].map(|()| self.checker.heap.mk_local(nat.ty));
        let list_choices = |variable| {
            [Form::default(), Form { constant: 1u8.into(), ..Form::from_atom(variable) }]
        };
        let successor = self.checker.heap.mk_app(nat.succ, k);
        for case in &cases {
            for a in list_choices(a) {
                for b in list_choices(b) {
                    let variables = [a.clone(), b];
                    let operands = self.eval_operands(case.operands, &variables)?;
                    if !self.check_instance(
                        &Instance { case, variables, operands },
                        k,
                        successor,
                    )? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    /// The three premises. An entry-only case needs no worker if `f x y` is its result as it stands.
    fn check_instance(&mut self, instance: &Instance, k: Value, successor: Value) -> Result<bool> {
        let Some(function) = self.checker.find_operation(self.operation, self.position) else {
            return Ok(false);
        };
        let operands = self.order_operands(instance.operands);
        let call = self.checker.heap.mk_apps(function, &operands[..self.operation.get_arity()]);
        let is_direct = self.is_result(call, instance, None)?;
        if is_direct && instance.case.is_entry_only {
            return Ok(true);
        }
        Ok((is_direct || self.check_entry(instance, call)?)
            && self.check_step(instance, k, successor)?
            && self.check_exhaustion(instance)?)
    }

    /// Premise 1: `call`, which is `f x y`, is `G(F, x, y)` with enough fuel `F`.
    fn check_entry(&mut self, instance: &Instance, call: Value) -> Result<bool> {
        let mut fuel = self.checker.mk_small_nat(0);
        if let Some(linear) = self.get_initial_fuel() {
            let [x, y] = instance.operands;
            let variables = [self.checker.reduce_to_form(x)?, self.checker.reduce_to_form(y)?];
            fuel = self.eval_linear(linear, &variables)?;
            if !self.checker.is_form_le(x, fuel)? {
                return Ok(false);
            }
        }
        let worker = self.apply_worker(fuel, instance.operands, false)?;
        worker.map_or(Ok(false), |worker| self.checker.is_def_eq(call, worker))
    }

    /// Premise 2: `G⁺(k, x, y)` is a result. `successor` is `k + 1`.
    fn check_step(&mut self, instance: &Instance, k: Value, successor: Value) -> Result<bool> {
        let unrolls_proofs = self.get_initial_fuel().is_none();
        let unrolled = self.apply_worker(successor, instance.operands, unrolls_proofs)?;
        unrolled.map_or(Ok(false), |unrolled| self.is_result(unrolled, instance, Some(k)))
    }

    /// Premise 3: if the fuel can be 0, `G(0, x, y)` is a result without `r` at the measure 0.
    fn check_exhaustion(&mut self, instance: &Instance) -> Result<bool> {
        let zero = self.checker.mk_small_nat(0);
        let can_exhaust =
            self.get_initial_fuel().is_some_and(|[measure, _, offset]| measure == 0 || offset == 0);
        if !can_exhaust || instance.operands[0] != zero {
            return Ok(true);
        }
        let exhausted = self.apply_worker(zero, instance.operands, false)?;
        exhausted.map_or(Ok(false), |exhausted| self.is_result(exhausted, instance, None))
    }

    /// The coefficients of the measure, of the other operand and of 1 in the initial fuel.
    fn get_initial_fuel(&self) -> Option<Linear> {
        self.worker.arguments.iter().find_map(|argument| {
            let WorkerArgument::Fuel(InitialFuel { x_coefficient, y_coefficient, offset }) =
                *argument
            else {
                return None;
            };
            let [measure, other] = self.order_operands([x_coefficient, y_coefficient]);
            Some([measure, other, offset])
        })
    }

    /// Converts between the operation's order of operands and the one with the measure first.
    fn order_operands<T>(&self, [first, second]: [T; 2]) -> [T; 2] {
        if self.is_exchanged { [second, first] } else { [first, second] }
    }

    /// Whether `value` is convertible with an alternative of the case. One with `r` needs `fuel`.
    fn is_result(
        &mut self,
        value: Value,
        instance: &Instance,
        fuel: Option<Value>,
    ) -> Result<bool> {
        for &alternative in &instance.case.alternatives {
            if let Some(result) = self.eval_alternative(alternative, instance, fuel)?
                && self.checker.is_def_eq(value, result)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn eval_alternative(
        &mut self,
        alternative: Alternative,
        instance: &Instance,
        fuel: Option<Value>,
    ) -> Result<Option<Value>> {
        match (alternative, fuel) {
            (Alternative::Base(linear), _) => {
                self.eval_linear(linear, &instance.variables).map(Some)
            }
            (_, None) => Ok(None),
            (Alternative::Euclidean, Some(fuel)) => {
                let Some(modulo) = self.checker.find_operation(Mod, self.position) else {
                    return Ok(None);
                };
                let [x, y] = instance.operands;
                let remainder = self.checker.heap.mk_apps(modulo, &[y, x]);
                self.apply_worker(fuel, [remainder, x], false)
            }
            (Alternative::Recursive { factor, operands, offset }, Some(fuel)) => {
                let operands = self.eval_operands(operands, &instance.variables)?;
                let Some(call) = self.apply_worker(fuel, operands, false)? else { return Ok(None) };
                let variables = [self.checker.reduce_to_form(call)?, Form::default()];
                self.eval_linear([factor, 0, offset], &variables).map(Some)
            }
        }
    }

    fn eval_operands(&mut self, [x, y]: [Linear; 2], variables: &[Form; 2]) -> Result<[Value; 2]> {
        Ok([self.eval_linear(x, variables)?, self.eval_linear(y, variables)?])
    }

    fn eval_linear(&mut self, [m, n, constant]: Linear, [a, b]: &[Form; 2]) -> Result<Value> {
        let mut sum =
            self.checker.add_forms(&a.multiply_by(&m.into()), &b.multiply_by(&n.into()))?;
        sum.constant += constant;
        self.checker.mk_form(sum)
    }

    /// The worker at `fuel` and `operands`, the measure first. `None` unless that has the type `Nat`
    /// and mentions only dependencies.
    fn apply_worker(
        &mut self,
        fuel: Value,
        operands: [Value; 2],
        unrolls_proofs: bool,
    ) -> Result<Option<Value>> {
        let Some(mut application) = self.eval_worker_constant()? else { return Ok(None) };
        for (index, &argument) in self.worker.arguments.iter().enumerate() {
            let Some(domain) = self.checker.infer_domain(application)? else { return Ok(None) };
            let value = match (self.checker.classify_proposition(domain)?, argument) {
                (None, _) => None,
                (Some(true), _) if unrolls_proofs => self.checker.mk_unrolled_proof(domain)?,
                (Some(true), _) => Some(self.checker.heap.mk_local(domain)),
                (Some(false), WorkerArgument::Fuel(_)) => {
                    self.checker.has_type(fuel, domain)?.then_some(fuel)
                }
                (Some(false), WorkerArgument::Function(term)) => {
                    self.apply_function((index, term), operands, domain)?
                }
            };
            let Some(value) = value else { return Ok(None) };
            application = self.checker.heap.mk_app(application, value);
        }
        let nat = self.checker.infer_type(fuel)?;
        Ok(self.checker.has_type(application, nat)?.then_some(application))
    }

    fn eval_worker_constant(&mut self) -> Result<Option<Value>> {
        let position = self.checker.environment.position(self.worker.name);
        let Some(position) = position.filter(|_| self.is_dependency(position)) else {
            return Ok(None);
        };
        let levels = self.checker.eval_levels(self.worker.levels, self.checker.task_levels)?;
        // Inferring its type fails unless it has the right number of levels.
        Ok(Some(self.checker.mk_const(position as u32, levels)))
    }

    /// The function `term`, which is proposed for argument `index`, at `operands`, if that has the
    /// type `domain`.
    fn apply_function(
        &mut self,
        (index, term): (usize, TermId),
        operands: [Value; 2],
        domain: Value,
    ) -> Result<Option<Value>> {
        if self.functions[index].is_none() && self.mentions_only_dependencies(term) {
            let subject = self.checker.eval_subject(term)?;
            self.checker.infer_checked(subject)?;
            self.functions[index] = Some(subject.1);
        }
        let Some(function) = self.functions[index] else { return Ok(None) };
        let operands = self.order_operands(operands);
        match self.checker.mk_checked_apps(function, &operands)? {
            Some(redex) if self.checker.has_type(redex, domain)? => {
                self.checker.apply_beta(function, &operands).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn is_dependency(&self, position: Option<usize>) -> bool {
        let owner = position.map(|position| self.checker.environment.owner(position));
        owner.is_some_and(|owner| self.dependencies.binary_search(&owner).is_ok())
    }

    /// Whether each constant that `term` mentions is the operation or a dependency, as `Nat` is.
    fn mentions_only_dependencies(&self, term: TermId) -> bool {
        let problem = self.checker.to_problem();
        let are_dependencies = |literal, paths: &[&str]| {
            paths.iter().all(|path| self.is_dependency(problem.find_dependency(literal, path)))
        };
        let mut holds = true;
        problem.store.walk([term], |subterm| {
            holds &= match problem.store.term(subterm) {
                Term::Const(name, _) | Term::Proj { structure: name, .. } => {
                    self.is_dependency(problem.environment.position(name))
                }
                Term::Str(_) => {
                    are_dependencies(Dependant::StringLiteral, STRING_LITERAL_DEPENDENCIES)
                }
                Term::Bytes(_) => {
                    are_dependencies(Dependant::ByteLiteral, BYTE_LITERAL_DEPENDENCIES)
                }
                _ => true,
            }
        });
        holds
    }
}
