//! The search for workers, by which kernels validate `Nat.div` and similar operations.
//!
//! The search is untrusted. A kernel checks every proposal by the rules of the calculus, so a
//! fault here can only leave an operation unvalidated.

mod evaluator;

use super::Problem;
use crate::syntax::{Kind, LevelsId, NameId, Store, Term, TermId};
use evaluator::{
    Evaluator, SAMPLES, build_application, is_accessibility_recursor, split_application,
};

/// The most workers that are proposed for one operation.
const MAX_WORKER_COUNT: usize = 24;
/// The largest constant term of an initial fuel.
const MAX_FUEL_OFFSET: u64 = 3;

/// Workers for one operation, the most likely first.
pub struct WorkerProposals {
    /// A clone of the problem's store, with the workers' terms added. It is not frozen.
    pub store: Store,
    pub workers: Vec<Worker>,
}

/// A constant and the arguments to apply it to. It may be ill typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worker {
    /// The operation or one of its dependencies.
    pub name: NameId,
    pub levels: LevelsId,
    /// At most one is [`WorkerArgument::Fuel`].
    pub arguments: Vec<WorkerArgument>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkerArgument {
    /// A closed term `λ (x y : Nat). argument`. An operation with one operand has no use for `y`.
    /// The kernel ignores it where the parameter is a proof.
    Function(TermId),
    Fuel(InitialFuel),
}

/// The form `x_coefficient·x + y_coefficient·y + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InitialFuel {
    pub x_coefficient: u64,
    pub y_coefficient: u64,
    pub offset: u64,
}

impl Problem<'_> {
    /// Proposes workers for the definition at `position`, which has `arity` operands, 1 or 2. It
    /// takes bounded time, and its result is a function of that definition and its dependencies.
    pub fn propose_workers(&self, position: usize, arity: usize) -> WorkerProposals {
        let mut store = self.store.clone();
        let workers = Evaluator::new(&mut store, self.environment, position)
            .map(|evaluator| search_workers(evaluator, arity))
            .unwrap_or_default();
        WorkerProposals { store, workers }
    }
}

/// Reduces the operation at [`SAMPLES`], and generalises each application that comes to the head.
fn search_workers(mut evaluator: Evaluator, arity: usize) -> Vec<Worker> {
    let mut workers = Vec::new();
    let mut next = Some(evaluator.build_sample_call(arity));
    while let Some(term) = next.filter(|_| workers.len() < MAX_WORKER_COUNT) {
        workers.extend(generalize_call(&mut evaluator, term).unwrap_or_default());
        next = evaluator.reduce_head(term).filter(|_| !workers.iter().any(is_likely));
    }
    workers.sort_by_key(|worker| !is_likely(worker));
    workers.truncate(MAX_WORKER_COUNT);
    workers
}

/// Whether `worker` recurses on a proof, or has more fuel than an operand. Any other may be a mere
/// pattern match on that operand.
fn is_likely(worker: &Worker) -> bool {
    let is_operand = |argument: &WorkerArgument| {
        matches!(argument, WorkerArgument::Fuel(InitialFuel { offset: 0, .. }))
    };
    !worker.arguments.iter().any(is_operand)
}

/// The workers of which `term` is a call.
fn generalize_call(evaluator: &mut Evaluator, term: TermId) -> Option<Vec<Worker>> {
    let (head, arguments) = split_application(evaluator.store, term);
    let Term::Const(name, levels) = evaluator.store.term(head) else { return None };
    let recurses_on_proof = match &evaluator.find_constant(head)?.kind {
        Kind::Definition(..) => false,
        Kind::Recursor(recursor) => is_accessibility_recursor(recursor),
        _ => return None,
    };
    let fit_argument =
        |(index, &argument)| Some((index, fit_initial_fuel(evaluator.evaluate_number(argument)?)?));
    let fuels: Vec<_> = arguments.iter().enumerate().filter_map(fit_argument).collect();
    if fuels.is_empty() && !recurses_on_proof {
        return None;
    }
    let generalize = |&argument| {
        let body = generalize_argument(evaluator, argument, 2);
        evaluator.abstract_samples(body).map(WorkerArgument::Function)
    };
    let arguments = arguments.iter().map(generalize).collect::<Option<_>>()?;
    let worker = Worker { name, levels, arguments };
    if recurses_on_proof {
        return Some(vec![worker]);
    }
    let insert_fuel = |(index, fuel): (usize, InitialFuel)| {
        let mut variant = worker.clone();
        variant.arguments[index] = WorkerArgument::Fuel(fuel);
        variant
    };
    // In the operation's own call, each operand occurs once, so none is left beside the fuel.
    let is_operation = evaluator.is_operation(name);
    Some(fuels.into_iter().filter(|_| !is_operation).map(insert_fuel).collect())
}

/// `term`, with a sample's variable for its value, also in `depth` levels of constructor fields.
fn generalize_argument(evaluator: &mut Evaluator, term: TermId, depth: u32) -> TermId {
    if let Some(value) = evaluator.evaluate_number(term) {
        let index = SAMPLES.iter().position(|&sample| sample == value);
        return index.map_or(term, |index| evaluator.store.add(Term::Local(index as u32)));
    }
    let (head, arguments) = split_application(evaluator.store, term);
    if depth == 0 || evaluator.find_constructor(head).is_none() {
        return term;
    }
    let arguments: Vec<_> =
        arguments.iter().map(|&term| generalize_argument(evaluator, term, depth - 1)).collect();
    build_application(evaluator.store, head, &arguments)
}

/// The form in the operands that has `value` at [`SAMPLES`].
fn fit_initial_fuel(value: u64) -> Option<InitialFuel> {
    let [x, y] = SAMPLES;
    [(1, 0), (0, 1), (1, 1), (2, 0), (0, 2)].into_iter().find_map(
        |(x_coefficient, y_coefficient)| {
            let offset = value.checked_sub(x_coefficient * x + y_coefficient * y)?;
            (offset <= MAX_FUEL_OFFSET).then_some(InitialFuel {
                x_coefficient,
                y_coefficient,
                offset,
            })
        },
    )
}
