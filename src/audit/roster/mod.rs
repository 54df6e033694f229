//! The roster: the manifest, the docs, the battery and the Lean proofs must agree.

mod attest;
mod check;
mod consistency;
mod diff;
mod evidence;
mod recheck;

pub use attest::attest_manifest;
pub use check::check_roster;
pub use diff::diff_entries;
pub use evidence::Proofs;
