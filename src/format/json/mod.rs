//! Certificates and batteries as JSON.

mod append;
mod battery;
mod declaration;
mod reader;
mod select;
mod skipped_keys;
mod term;
mod write;
mod write_declaration;

pub use append::{Addition, LabelOverrides, append_entry};
pub(super) use battery::check_version;
pub use battery::{Battery, Entry, SCHEMA_VERSION};
pub(super) use reader::Key;
pub use select::SelectionError;
pub use write::{
    Labels, SizeLimitError, compute_layer, format_battery, format_certificate, format_in_layer,
    write_battery,
};
