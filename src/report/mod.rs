//! Reports: their data, their JSON Schema, their reader, and their output formats.

pub mod escape;
pub mod model;
pub mod render;
pub mod schema;
pub mod stored;
