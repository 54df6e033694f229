//! The kernels, the interface that they implement, and their verdicts.

pub mod driver;
mod interface;
mod lookup;
pub mod nbe;
mod rule;
pub mod subst;
mod verdict;
mod worker;

pub use interface::{Agenda, Kernel, Limits, Problem, Task};
pub use lookup::{Dependant, NameRecognizer};
pub use rule::{Form, Rule};
pub use verdict::{Limit, Mismatch, Outcome, Rejection, Stop, Verdict};
pub use worker::{InitialFuel, Worker, WorkerArgument, WorkerProposals};

/// Kernel A, whose verdicts are kernel C's input.
pub const TRUSTED_BASE: (&str, &dyn Kernel) = ("proof_checker", &subst::ProofChecker);

/// The in-process type checkers, by the names of their columns.
pub const REGISTRY: &[(&str, &dyn Kernel)] =
    &[TRUSTED_BASE, ("proof_checker_nbe", &nbe::ProofCheckerNbe)];
