//! Kernel C, `kernel_v0`: the rule manifest, and the anchors that validate it.

mod anchors;
mod document;

pub use anchors::{Anchors, KERNEL_NAME, Probe};
pub use document::{
    Attestation, CeilingError, DeclaredFootprint, Footprint, LookupError, Manifest, NAMESPACE,
    Status, Theorem, list_main_theorems,
};
