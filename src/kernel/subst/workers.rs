//! Validation of an operation that recurses on a smaller number, by induction on a worker.

use super::Result;
use super::checker::Checker;
use super::error::Subject;
use super::forms::Form;
use super::infer::InferMode;
use super::instantiate::Telescope;
use super::validation::Operation::{self, *};
use super::worker_cases::{Case, Linear, Recurrence, list_cases};
use crate::kernel::{Dependant, InitialFuel, Worker, WorkerArgument, WorkerProposals};
use crate::syntax::dependencies::{
    BYTE_LITERAL_DEPENDENCIES, STRING_LITERAL_DEPENDENCIES, compute_closure,
};
use crate::syntax::{Natural, Term, TermId};

/// One attempt to validate the operation `f`.
struct Induction<'w> {
    operation: Operation,
    f: TermId,
    worker: &'w Worker,
    initial_fuel: Option<InitialFuel>,
    /// The measure is the second operand of `f` and of the worker.
    is_exchanged: bool,
    /// `Nat.mod`, for `gcd`.
    modulo: Option<TermId>,
    /// The fresh fuel.
    k: TermId,
}

impl Induction<'_> {
    /// Converts between the order of a case, with the measure first, and that of the arguments.
    fn permute_operands<T>(&self, [x, y]: [T; 2]) -> [T; 2] {
        if self.is_exchanged { [y, x] } else { [x, y] }
    }

    /// Whether the worker has fuel, and can be entered with no more of it than the measure.
    fn can_exhaust_fuel(&self) -> bool {
        self.initial_fuel.is_some_and(|fuel| {
            fuel.offset == 0
                || self.permute_operands([fuel.x_coefficient, fuel.y_coefficient])[0] == 0
        })
    }
}

impl Checker<'_> {
    /// Whether one of the proposed workers validates the definition at `position`.
    pub fn validate_by_workers(&mut self, position: usize, operation: Operation) -> bool {
        let Some(cases) = list_cases(operation) else { return false };
        let (store, environment) = (self.problem.store, self.problem.environment);
        let dependencies = compute_closure(store, environment, &[environment.owner(position)]);
        let WorkerProposals { store, workers } =
            self.problem.propose_workers(position, operation.get_arity());
        let is_commutative = matches!(operation, Gcd | And | Or | Xor);
        let orders: &[bool] = if is_commutative { &[false, true] } else { &[false] };
        workers.iter().any(|worker| {
            orders.iter().any(|&is_exchanged| {
                let result = self.run_isolated(&store, position + 1, |this| {
                    let is_valid = this.is_worker_in_scope(worker, position, &dependencies)
                        && this.check_worker(position, operation, worker, is_exchanged, &cases)?;
                    Ok(is_valid.then_some(()))
                });
                result.is_some()
            })
        })
    }

    /// Whether the terms of `worker` are closed, and mention only `dependencies`: the sorted
    /// declarations that the operation at `position` depends on, and its own.
    pub fn is_worker_in_scope(
        &mut self,
        worker: &Worker,
        position: usize,
        dependencies: &[usize],
    ) -> bool {
        let mut roots = vec![self.add_term(Term::Const(worker.name, worker.levels))];
        for argument in &worker.arguments {
            if let WorkerArgument::Function(function) = *argument {
                roots.push(function);
            }
        }
        let environment = self.problem.environment;
        let is_dependency = |found: Option<usize>| {
            found.is_some_and(|found| dependencies.binary_search(&environment.owner(found)).is_ok())
        };
        let are_dependencies = |paths: &[&str]| {
            let subject = Dependant::Constant(position);
            paths.iter().all(|path| self.problem.find_dependency(subject, path).is_some())
        };
        let mut is_in_scope = roots.iter().all(|&root| self.is_closed(root));
        self.store.walk(roots, |term| {
            is_in_scope &= match self.get_term(term) {
                Term::Const(name, _) | Term::Proj { structure: name, .. } => {
                    is_dependency(environment.position(name))
                }
                Term::Str(_) => are_dependencies(STRING_LITERAL_DEPENDENCIES),
                Term::Bytes(_) => are_dependencies(BYTE_LITERAL_DEPENDENCIES),
                Term::Local(_) => false,
                _ => true,
            }
        });
        is_in_scope
    }

    /// Whether `worker` passes each of `cases`, with `a` and `b` each as 0 and as a successor.
    pub fn check_worker(
        &mut self,
        position: usize,
        operation: Operation,
        worker: &Worker,
        is_exchanged: bool,
        cases: &[Case],
    ) -> Result<bool> {
        let Some(nat) = self.find_own_nat(position)?.map(|constants| constants.nat) else {
            return Ok(false);
        };
        self.enable_forms(nat)?;
        let f = self.mk_const(self.problem.environment.constants()[position].name, &[]);
        let ty = self.mk_arrows(&[nat; 2][..operation.get_arity()], nat);
        let mut fuels = worker.arguments.iter().filter_map(|argument| match *argument {
            WorkerArgument::Fuel(fuel) => Some(fuel),
            WorkerArgument::Function(_) => None,
        });
        let initial_fuel = fuels.next();
        if fuels.next().is_some() || !self.has_type(f, ty)? {
            return Ok(false);
        }
        let modulo = if operation == Gcd { self.find_helper(position, Mod) } else { None };
        let k = self.push_local(nat)?;
        let induction = Induction { operation, f, worker, initial_fuel, is_exchanged, modulo, k };
        let (zero, a, b) = (Form::default(), self.push_successor(nat)?, self.push_successor(nat)?);
        for variables in [[&a, &b], [&a, &zero], [&zero, &b], [&zero, &zero]] {
            for case in cases {
                if !self.with_scope(|this| this.check_case(&induction, case, variables))? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The successor of a fresh variable.
    fn push_successor(&mut self, nat: TermId) -> Result<Form> {
        let variable = self.push_local(nat)?;
        let mut form = self.evaluate_form(variable)?;
        form.constant += 1u32;
        Ok(form)
    }

    /// `c·p + d·q + offset`
    fn combine_forms<N: Into<Natural>>(
        &mut self,
        [c, d, offset]: [N; 3],
        [p, q]: [&Form; 2],
    ) -> Result<Form> {
        let partial = self.add_multiple(Form::from_number(offset), &c.into(), p)?;
        self.add_multiple(partial, &d.into(), q)
    }

    fn mk_operands(&mut self, [x, y]: [Linear; 2], variables: [&Form; 2]) -> Result<[TermId; 2]> {
        let (x, y) = (self.combine_forms(x, variables)?, self.combine_forms(y, variables)?);
        Ok([self.mk_form(&x)?, self.mk_form(&y)?])
    }

    /// Entry, step and exhaustion, for `case` with `variables` for `a` and `b`.
    fn check_case(
        &mut self,
        induction: &Induction,
        case: &Case,
        variables: [&Form; 2],
    ) -> Result<bool> {
        let operands = self.mk_operands(case.operands, variables)?;
        let value = case.value.map(|value| self.combine_forms(value, variables)).transpose()?;
        let has_value = |this: &mut Self, term| match (term, &value) {
            (Some(term), Some(value)) => this.has_form(term, value),
            _ => Ok(false),
        };
        let arguments = &induction.permute_operands(operands)[..induction.operation.get_arity()];
        let call = self.mk_app(induction.f, arguments);
        let returns_value = has_value(self, Some(call))?;
        if returns_value && case.is_entry_only {
            return Ok(true);
        }
        if !returns_value && !self.enters_worker(induction, call, operands)? {
            return Ok(false);
        }
        let succ = self.expect_nat_constants()?.succ;
        let more_fuel = self.add_term(Term::App(succ, induction.k));
        let unrolls_proofs = induction.initial_fuel.is_none();
        let unrolled = self.apply_worker(induction, more_fuel, operands, unrolls_proofs)?;
        let is_step_valid = has_value(self, unrolled)?
            || match (unrolled, case.recurrence) {
                (Some(term), Some(result)) => {
                    self.satisfies_recurrence(induction, term, result, variables)?
                }
                _ => false,
            };
        if is_step_valid
            && induction.can_exhaust_fuel()
            && self.has_form(operands[0], &Form::default())?
        {
            let no_fuel = self.mk_form(&Form::default())?;
            let exhausted = self.apply_worker(induction, no_fuel, operands, false)?;
            return has_value(self, exhausted);
        }
        Ok(is_step_valid)
    }

    /// Entry: `call ≡ G(F, x, y)`, and with fuel, the measure is `≤ F`.
    fn enters_worker(
        &mut self,
        induction: &Induction,
        call: TermId,
        operands: [TermId; 2],
    ) -> Result<bool> {
        let mut fuel = induction.k;
        if let Some(InitialFuel { x_coefficient, y_coefficient, offset }) = induction.initial_fuel {
            let (measure, other) =
                (self.evaluate_form(operands[0])?, self.evaluate_form(operands[1])?);
            let arguments = induction.permute_operands([&measure, &other]);
            let initial = self.combine_forms([x_coefficient, y_coefficient, offset], arguments)?;
            if self.subtract_forms(&initial, &measure)?.is_none() {
                return Ok(false);
            }
            fuel = self.mk_form(&initial)?;
        }
        let Some(entered) = self.apply_worker(induction, fuel, operands, false)? else {
            return Ok(false);
        };
        self.is_def_eq(call, entered)
    }

    /// Step: `term ≡ factor·G(k, x', y') + offset`.
    fn satisfies_recurrence(
        &mut self,
        induction: &Induction,
        term: TermId,
        Recurrence { factor, operands, offset }: Recurrence,
        variables: [&Form; 2],
    ) -> Result<bool> {
        let mut operands = self.mk_operands(operands, variables)?;
        if induction.operation == Gcd {
            let Some(modulo) = induction.modulo else { return Ok(false) };
            operands[0] = self.mk_app(modulo, &operands);
        }
        let Some(call) = self.apply_worker(induction, induction.k, operands, false)? else {
            return Ok(false);
        };
        let call = self.evaluate_form(call)?;
        let expected = self.add_multiple(Form::from_number(offset), &factor.into(), &call)?;
        self.has_form(term, &expected)
    }

    /// `G(fuel, x, y)`, if it is well typed and of type `Nat`. Its fresh proofs stay in Γ.
    fn apply_worker(
        &mut self,
        induction: &Induction,
        fuel: TermId,
        operands: [TermId; 2],
        unrolls_proofs: bool,
    ) -> Result<Option<TermId>> {
        let nat = self.expect_nat_constants()?.nat;
        let mut term = self.add_term(Term::Const(induction.worker.name, induction.worker.levels));
        let mut ty = Telescope::new(self.infer_type_core(term, InferMode::Check)?);
        for &proposed in &induction.worker.arguments {
            let Some(domain) = self.consume_domain(&mut ty)? else { return Ok(None) };
            let argument = match (self.classify_proposition(domain)?, proposed) {
                (None, _) => None,
                (Some(true), _) => Some(self.assume_proof(domain, unrolls_proofs)?),
                (_, WorkerArgument::Fuel(_)) => self.is_def_eq(nat, domain)?.then_some(fuel),
                (_, WorkerArgument::Function(function)) => self.apply_proposed_function(
                    function,
                    induction.permute_operands(operands),
                    domain,
                )?,
            };
            let Some(argument) = argument else { return Ok(None) };
            ty.values.push(argument);
            term = self.add_term(Term::App(term, argument));
        }
        let result_type = self.instantiate_rest(&mut ty)?;
        Ok(self.is_def_eq(result_type, nat)?.then_some(term))
    }

    /// `body[x, y]`, if `function` is a well-typed `λ (x y : Nat). body` and that has the type
    /// `expected`.
    fn apply_proposed_function(
        &mut self,
        function: TermId,
        operands: [TermId; 2],
        expected: TermId,
    ) -> Result<Option<TermId>> {
        let nat = self.expect_nat_constants()?.nat;
        self.infer_type_core(function, InferMode::Check)?;
        if let Term::Lam(first, inner) = self.get_term(function)
            && let Term::Lam(second, body) = self.get_term(inner)
            && [first, second] == [nat; 2]
            && let Some(mut ty) = self.consume_arguments(function, &operands)?
            && let ty = self.instantiate_rest(&mut ty)?
            && self.is_def_eq(ty, expected)?
        {
            return self.instantiate(body, &mut operands.into()).map(Some);
        }
        Ok(None)
    }

    /// A fresh proof of `proposition`. If `unrolls` and that is `I params t`, with one index and
    /// one constructor `c` of two fields, it is `c params t g` for a fresh `g`.
    fn assume_proof(&mut self, proposition: TermId, unrolls: bool) -> Result<TermId> {
        if unrolls
            && let Some(mut info) = self.as_structure_like(proposition)?
            && (info.inductive.indices, info.fields) == (1, 2)
            && let normal_form = self.whnf(proposition)?
            && let Term::App(_, index) = self.get_term(normal_form)
        {
            info.params.push(index);
            if let Some(mut rest) = self.consume_arguments(info.constructor, &info.params)?
                && let Some(field) = self.consume_domain(&mut rest)?
            {
                info.params.push(self.push_local(field)?);
                let proof = self.mk_app(info.constructor, &info.params);
                return self.check_term(proof, proposition, Subject::WorkerProof).map(|()| proof);
            }
        }
        self.push_local(proposition)
    }
}
