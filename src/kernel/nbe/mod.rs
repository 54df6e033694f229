//! Kernel B: normalisation by evaluation.
//!
//! Terms are compiled to `code`, which `eval` turns into hash-consed `value`s. A binder is a
//! closure, and going under it evaluates its body in a longer `frame`. One that is
//! entered often gets a `program`. `machine` reduces applications on a stack. `reduce`, `def_eq`
//! and `infer` work on values and cache their results there; `check` has the judgements.
//! A long task is interrupted (`suspension`) so that the `collector` can free its dead values.
//!
//! The comment on each cache names its regression tests: the certificates under `battery/`
//! whose verdicts an incorrect key changes.

mod application;
mod arithmetic;
mod assembler;
mod block;
mod case_split;
mod cases;
mod check;
mod checker;
mod code;
mod collector;
mod compile;
mod declaration;
mod def_eq;
mod error;
mod eta;
mod eval;
mod features;
mod form;
mod frame;
mod heap;
mod inductive;
mod infer;
mod iota;
mod lambda;
mod level;
mod level_bound;
mod level_order;
mod literal;
mod machine;
mod memo;
mod native;
mod nested;
mod program;
mod projection;
mod propagator;
mod quote;
mod quotient;
mod recursor;
mod recursor_rule;
mod reduce;
mod reject;
mod replay;
mod sequence;
mod strategy;
mod suspension;
mod table;
#[cfg(test)]
mod tests;
mod traverse;
mod value;
mod worker;

use checker::{NbeChecker, Scope};

use super::{Agenda, Kernel, Problem, Task};

/// Values outlive their task until they take this many bytes. More would save evaluating the
/// common constants again, but the misses in the processor's caches would outweigh that.
const MAX_RETAINED_BYTES: u64 = 64 << 20;

/// The `proof_checker_nbe` column.
pub struct ProofCheckerNbe;

impl Kernel for ProofCheckerNbe {
    fn check(&self, problem: Problem<'_>, agenda: &mut dyn Agenda) {
        Tuning::DEFAULT.check(problem, agenda);
    }
}

/// Kernel B with these parameters, on which no verdict depends. Tests give them extreme values.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The bytes that a task allocates before a collection, at least. With 0, a collection follows
    /// each step of a reduction.
    pub collection_interval_bytes: usize,
    /// How often the code of a closure is entered before it gets programs.
    pub interpreted_entry_count: u8,
}

impl Tuning {
    pub const DEFAULT: Tuning =
        Tuning { collection_interval_bytes: 96 << 20, interpreted_entry_count: 16 };
}

impl Kernel for Tuning {
    fn check(&self, problem: Problem<'_>, agenda: &mut dyn Agenda) {
        let environment = problem.environment;
        let retained_bytes = MAX_RETAINED_BYTES.min(problem.limits.memory / 16);
        let mut checker = NbeChecker::new(problem, Default::default());
        checker.tuning = *self;
        while let Some(task) = agenda.next() {
            let declared_end = match task {
                Task::Declaration(index) => environment.positions(index).start,
                Task::Claim { .. } => environment.constants().len(),
            };
            // Cached results stay valid while the scope only grows. A certificate's scope never
            // shrinks, so the regression test is the unit test `a_narrower_scope_hides_a_constant`.
            // They would also hide an unvalidated operation from the next task that unfolds it.
            if checker.saw_out_of_scope
                || checker.unvalidated_operation.is_some()
                || declared_end < checker.scope.declared_end
                || checker.count_bytes() as u64 > retained_bytes
            {
                checker.clear_caches(retained_bytes as usize);
            }
            checker.scope = Scope::from_position(declared_end);
            let result = checker.run_collected_task(|checker| match task {
                Task::Declaration(index) => checker.check_declaration(environment.positions(index)),
                Task::Claim { term, claimed_type } => checker.check_claim(term, claimed_type),
            });
            if let Some(operation) = checker.unvalidated_operation {
                agenda.report_unvalidated(operation.get_path());
            }
            agenda.finish(result);
        }
    }
}
