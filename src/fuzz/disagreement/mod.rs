//! Reducing an export or a certificate while the same columns disagree in the same way.
//! `docs/investigating.md` describes the method.

mod column;
mod diagnosis;
mod effort;
mod error;
mod locate;
mod oracle;
mod reducer;
mod search;

pub use column::Column;
pub use diagnosis::{InputSize, check_reduced, diagnose_input, measure_input};
pub use effort::{Effort, ReductionLimits, StopReason};
pub use error::ReduceError;
pub use oracle::Document;
pub use reducer::{Reducer, Reduction};
