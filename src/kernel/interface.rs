//! The interface of an in-process kernel.

use super::Stop;
use crate::syntax::{Certificate, Environment, Store, TermId};

/// An in-process type checker.
pub trait Kernel: Send + Sync {
    /// Takes tasks from `agenda` until there are none, and finishes each before the next.
    ///
    /// The kernel runs the loop so that its arenas and caches can outlive a task. Several
    /// threads may call this at once on one problem, each with its own agenda.
    fn check(&self, problem: Problem<'_>, agenda: &mut dyn Agenda);
}

/// The syntax that tasks refer to.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// Frozen, so a clone is a cheap private overlay. It may contain many other certificates.
    pub store: &'a Store,
    pub environment: &'a Environment,
    pub limits: Limits,
    /// Whether to spend time on a rejection's [`super::Mismatch`].
    pub explain: bool,
}

/// One unit of checking.
///
/// A task may assume that each declaration before it is well formed, since its verdict is
/// discarded if it depends on one that is not. It must still terminate, and not panic.
#[derive(Clone, Copy, Debug)]
pub enum Task {
    /// The declaration with this index, in the scope of those before it.
    Declaration(usize),
    /// K-Claim, in the scope of every declaration.
    Claim { term: TermId, claimed_type: TermId },
}

impl Task {
    pub(crate) fn from_claim(certificate: &Certificate) -> Task {
        Task::Claim { term: certificate.term, claimed_type: certificate.claimed_type }
    }
}

/// Yields declarations in increasing order, possibly with gaps, and then any claims.
pub trait Agenda {
    fn next(&mut self) -> Option<Task>;

    /// Records the result of the task that `next` last returned.
    fn finish(&mut self, result: Result<(), Stop>);

    /// Records that the current task unfolded `operation`, such as `Nat.mod`, on a large literal
    /// because it is not validated. If the task gives up, its message names the operation.
    fn report_unvalidated(&mut self, _operation: &'static str) {}
}

/// Bounds on each task. A kernel that reaches one gives up.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
pub struct Limits {
    /// Steps of work, each of roughly constant time. Each kernel counts its own.
    pub fuel: u64,
    /// Nested calls.
    pub depth: u32,
    /// Bytes of terms, values, caches and stack on one thread, as the kernel estimates them.
    pub memory: u64,
    /// The size of a number that arithmetic may produce.
    pub literal_bits: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { fuel: 1 << 30, depth: 4_000_000, memory: 4 << 30, literal_bits: 1 << 25 }
    }
}
