//! Fuzz campaigns: generated cases are checked by every column, and the verdicts are compared with
//! each other and with the oracles.

mod batch;
mod campaign;
mod cause;
pub mod disagreement;
mod findings;
pub mod generate;
mod in_process;
mod independence;
mod liveness;
mod message;
mod reduce;
mod schedule;
mod statistics;
mod summary;

pub use campaign::{collect_seeds, run_campaign};
pub use schedule::Campaign;
