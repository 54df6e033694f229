//! The error for a Lean source file or compiled module that is given instead of a certificate.
//!
//! A path does not determine a module name, and a wrong guess could name a module that passes.

use std::path::Path;

use super::ParseError;

const COMMAND: &str = "`verum check-proof --lean-module NAME`, where NAME is the module's name as \
                       an `import` writes it";

#[derive(Debug, thiserror::Error)]
enum LeanFileError {
    #[error(
        "this is Lean source, which must be compiled first: in its Lake project, run \
         `lake build`, then {COMMAND}"
    )]
    Source,
    #[error(
        "this is a compiled Lean module, which is checked by name, with its imports: in its Lake \
         project, or with LEAN_PATH set, run {COMMAND}"
    )]
    Compiled,
}

/// Fails for a file whose first bytes, `head`, are the `.olean` magic and a format version.
pub fn check_magic(head: &[u8]) -> Result<(), ParseError> {
    match head.strip_prefix(b"olean") {
        Some([0..b'\t', ..]) => Err(ParseError::new(LeanFileError::Compiled)),
        _ => Ok(()),
    }
}

/// What to report for a file that could not be read. A valid input may have any extension.
pub fn add_lean_file_hint(file_name: &str, error: ParseError) -> ParseError {
    match Path::new(file_name).extension().and_then(|extension| extension.to_str()) {
        Some("lean") => ParseError::new(LeanFileError::Source),
        Some("olean") => ParseError::new(LeanFileError::Compiled),
        _ => error,
    }
}
