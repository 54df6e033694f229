//! The gates and the other commands. None prints anything.

pub mod append;
pub mod axioms;
pub mod battery;
mod battery_findings;
mod check_proof;
pub mod compare;
mod declarations;
pub mod explain;
pub mod export_text;
mod gate;
mod gates;
pub mod lock;
pub mod modules;
pub mod probe_files;
pub mod reduce;
pub mod roster;
pub mod show;
pub mod statement_input;

pub use check_proof::CheckProof;
pub use gate::{Gate, GateError};
pub use gates::{AxiomGate, Bundle, FuzzGate, KernelGate, LeanGate, RosterGate};
