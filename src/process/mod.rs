//! Child processes, timeouts, and files that must be complete or absent however the process ends.

pub mod child;
pub mod cleanup;
pub mod output_file;
pub mod slot;
