//! The Lean toolchain, Lake projects, and the build of the Lean checkers.

mod command;
mod error;
mod integrity;
pub mod package;
pub mod project;
pub mod toolchain;
mod version;

pub use error::{LeanError, ModuleError, ProjectError};
