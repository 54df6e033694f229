//! Running a kernel over tasks, so that a panic fails only the current task.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Agenda, Kernel, Limits, Problem, Stop, Task, Verdict};
use crate::syntax::{Certificate, Store};

struct Supervisor<T, F> {
    tasks: T,
    current_task: Option<Task>,
    unvalidated_operation: Option<&'static str>,
    record_verdict: F,
    is_stopped: bool,
}

impl<T: Iterator<Item = Task>, F: FnMut(Task, Verdict) -> bool> Supervisor<T, F> {
    fn finish_task(&mut self, verdict: Verdict) {
        if let Some(task) = self.current_task.take() {
            self.is_stopped = !(self.record_verdict)(task, verdict);
        }
    }
}

impl<T: Iterator<Item = Task>, F: FnMut(Task, Verdict) -> bool> Agenda for Supervisor<T, F> {
    fn next(&mut self) -> Option<Task> {
        if self.current_task.is_some() {
            self.finish_task(Verdict::Crashed("it skipped a task".into()));
        }
        self.unvalidated_operation = None;
        self.current_task = if self.is_stopped { None } else { self.tasks.next() };
        self.current_task
    }

    fn finish(&mut self, result: Result<(), Stop>) {
        let verdict = match (result, self.unvalidated_operation) {
            (Err(Stop::GaveUp(limit)), Some(operation)) => Verdict::GaveUp(
                format!(
                    "{operation} could not be validated for native arithmetic, so it was unfolded: {limit}"
                )
                .into(),
            ),
            (result, _) => result.into(),
        };
        self.finish_task(verdict);
    }

    fn report_unvalidated(&mut self, operation: &'static str) {
        self.unvalidated_operation.get_or_insert(operation);
    }
}

/// Calls `record_verdict` with the verdict on each task in order, until it returns false.
pub fn run_tasks(
    kernel: &dyn Kernel,
    problem: Problem,
    tasks: impl Iterator<Item = Task>,
    record_verdict: impl FnMut(Task, Verdict) -> bool,
) {
    let mut supervisor = Supervisor {
        tasks,
        current_task: None,
        unvalidated_operation: None,
        record_verdict,
        is_stopped: false,
    };
    loop {
        let result = catch_unwind(AssertUnwindSafe(|| kernel.check(problem, &mut supervisor)));
        // An exit of the kernel while tasks remain is attributed to one, so the loop advances.
        if supervisor.current_task.is_none() && supervisor.next().is_none() {
            return;
        }
        supervisor.finish_task(
            match result.as_ref().map_err(|payload| get_panic_message(&**payload)) {
                Ok(()) => Verdict::Crashed("it returned without a verdict".into()),
                Err(message) if is_allocation_failure(message) => {
                    Verdict::GaveUp("memory allocation failed: out of memory".into())
                }
                Err(message) => Verdict::Crashed(format!("it panicked: {message}").into()),
            },
        );
    }
}

pub fn get_panic_message(payload: &(dyn Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or(payload.downcast_ref().copied()).unwrap_or("?")
}

/// Whether a panic `message` reports a failed allocation: of a number by `dashu`, or of a stack
/// segment by `stacker`. Neither has a fallible interface or a typed payload.
pub fn is_allocation_failure(message: &str) -> bool {
    let stack_failures = ["mmap failed to allocate stack", "mprotect/mmap failed"];
    message == "out of memory" || stack_failures.iter().any(|text| message.contains(text))
}

/// The first of `tasks` that is not accepted, or else the last, with its verdict.
pub fn run_until_failure(
    kernel: &dyn Kernel,
    problem: Problem,
    tasks: impl Iterator<Item = Task>,
) -> Option<(Task, Verdict)> {
    let mut last = None;
    run_tasks(kernel, problem, tasks, |task, verdict| {
        matches!(last.insert((task, verdict)), (_, Verdict::Accept))
    });
    last
}

/// The verdict on the first of a certificate's declarations, or its claim, that is not accepted.
/// The axiom policy is not applied.
pub fn check_certificate(
    kernel: &dyn Kernel,
    store: &Store,
    certificate: &Certificate,
    limits: Limits,
    explain: bool,
) -> Verdict {
    let environment = &certificate.environment;
    let tasks =
        (0..environment.len()).map(Task::Declaration).chain([Task::from_claim(certificate)]);
    match run_until_failure(kernel, Problem { store, environment, limits, explain }, tasks) {
        Some((Task::Declaration(index), Verdict::Reject(mut rejection))) => {
            let name = store.label(environment.declaration(index)[0].name);
            rejection.reason = format!("in {name}, {}", rejection.reason).into();
            Verdict::Reject(rejection)
        }
        Some((_, verdict)) => verdict,
        None => Verdict::Crashed("it gave no verdict".into()),
    }
}
