//! Kernel A, `proof_checker`: a type checker by substitution and weak head normalisation.
//!
//! Read it beside `docs/calculus.md`, in this order:
//!
//! | Files | Contents |
//! |---|---|
//! | `checker`, `direct_map`, `budget`, `context` | state, caches, limits, locals |
//! | `instantiate`, `traversal`, `instance` | substitution for indices, locals and levels |
//! | `level`, `level_order` | K-Level |
//! | `infer`, `core_rules`, `full_rules`, `let_chain`, `tuple`, `projection` | `t ⇒ A`, `t ⇐ A` |
//! | `literal`, `sequence_literal`, `replay`, `refutation` | literals and replays |
//! | `whnf`, `iota`, `arithmetic` | `A ↠ B` |
//! | `validation`, `equations`, `workers`, `worker_cases`, `forms` | K-Arithmetic's premise |
//! | `def_eq`, `unfolding`, `eta`, `unit_like` | `a ≡ b` |
//! | `declaration`, `quotient` | declarations |
//! | `block`, `inductive`, `positivity`, `nested`, `features`, `recursor` | inductive blocks |
//! | `error`, `explain`, `observer` | diagnostics; no verdict depends on them |
//!
//! Terms are locally nameless. A term is *closed* when it has no loose de Bruijn index; it may
//! contain locals (Lean's free variables). Only the subject of a typing judgement may be open, and
//! its indices then refer to the context. Types and all terms that are reduced or compared are
//! closed, so no term is ever shifted.
//!
//! Each cache and memo table states its invariant and its regression tests: certificates in
//! `battery/regressions/` that get a wrong verdict if the key is incomplete or an entry is stale.

mod arithmetic;
mod block;
mod budget;
#[cfg(test)]
mod cache_tests;
mod checker;
mod context;
mod core_rules;
mod declaration;
mod def_eq;
mod direct_map;
mod equations;
mod error;
mod eta;
mod explain;
mod features;
mod forms;
mod full_rules;
mod inductive;
mod infer;
mod instance;
mod instantiate;
mod iota;
mod let_chain;
mod level;
mod level_order;
#[cfg(test)]
mod level_tests;
mod literal;
mod nested;
mod observer;
mod positivity;
mod projection;
mod quotient;
mod recursor;
mod refutation;
mod replay;
#[cfg(test)]
mod scaling_tests;
mod sequence_literal;
#[cfg(test)]
mod tests;
mod traversal;
mod tuple;
mod unfolding;
mod unit_like;
mod validation;
#[cfg(test)]
mod validation_tests;
mod whnf;
mod worker_cases;
mod workers;

pub use let_chain::{is_chain_link, starts_redex_chain};
pub use observer::{Conclusion, Event, Relation, observe_task};

use crate::kernel::{Agenda, Kernel, Problem, Stop};

/// The trusted base.
pub struct ProofChecker;

impl Kernel for ProofChecker {
    fn check(&self, problem: Problem<'_>, agenda: &mut dyn Agenda) {
        let mut checker = checker::Checker::new(problem);
        while let Some(task) = agenda.next() {
            let result = checker.run_task(task);
            if let Some(operation) = checker.unvalidated_operation.take() {
                agenda.report_unvalidated(operation.get_path());
            }
            agenda.finish(result);
        }
    }
}

type Result<T> = std::result::Result<T, Stop>;
