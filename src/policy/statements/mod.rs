//! Whether a declaration means what a challenge or a lock says: see `docs/statements.md`.
//!
//! A `lock` is a stored challenge. `meaning` computes the fingerprints that decide the comparison,
//! and the per-declaration digests that only locate a mismatch. `comparison` uses both.

mod comparison;
mod config;
mod lock;
mod meaning;
mod negation;
mod text;

pub use comparison::{Comparator, Difference, Mismatch};
pub use config::{Config, ConfigError};
pub use lock::{Lock, LockError, LockedDeclaration, LockedStatement};
pub use meaning::Meanings;
pub use negation::{add_negated_statement, format_disproof_name};
pub use text::{DeclarationPrinter, describe_kind};
