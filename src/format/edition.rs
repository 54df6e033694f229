//! The parts of a certificate that the edition `lean-4.38` adds, as every reader checks them.

use super::error::ErrorKind;
use crate::syntax::{Constant, Features, Kind, Store, Theory};

pub fn parse_theory(name: &str) -> Result<Theory, ErrorKind> {
    Theory::from_name(name).ok_or_else(|| ErrorKind::UnknownTheory(name.into()))
}

/// Decodes a byte literal, which has two lowercase hexadecimal digits for each byte.
pub fn parse_bytes(digits: &str) -> Result<Vec<u8>, ErrorKind> {
    let is_lowercase = !digits.bytes().any(|digit| digit.is_ascii_uppercase());
    let bytes = hex::decode(digits).ok().filter(|_| is_lowercase);
    bytes.ok_or_else(|| ErrorKind::InvalidByteLiteral(digits.into()))
}

/// Refuses feature flags in an edition whose kernels would not read them.
pub fn check_features(
    store: &Store,
    theory: Theory,
    constants: &[Constant],
) -> Result<(), ErrorKind> {
    let has_flags = |constant: &&Constant| matches!(&constant.kind, Kind::Inductive(info) if info.features != Features::default());
    match constants.iter().find(has_flags) {
        Some(constant) if theory != Theory::Lean438 => {
            Err(ErrorKind::FlagsWithoutTheory(store.label(constant.name)))
        }
        _ => Ok(()),
    }
}
