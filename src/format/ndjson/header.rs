//! The first line of an export, whose versions select the layout and the edition.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::format::ParseError;
use crate::format::error::NdjsonError;
use crate::syntax::Theory;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatVersion {
    /// Has arrays of mutual definitions and theorems, and other keys for some declarations.
    V3_0,
    V3_1,
    /// Has feature flags and byte literals.
    V3_2,
}

impl FormatVersion {
    /// The latest version for `theory`, in which an export is written.
    pub fn from_theory(theory: Theory) -> FormatVersion {
        match theory {
            Theory::Lean426 | Theory::Lean437 => FormatVersion::V3_1,
            Theory::Lean438 => FormatVersion::V3_2,
        }
    }

    /// The major and minor version.
    pub fn as_str(self) -> &'static str {
        match self {
            FormatVersion::V3_0 => "3.0",
            FormatVersion::V3_1 => "3.1",
            FormatVersion::V3_2 => "3.2",
        }
    }

    fn parse_version(text: &str) -> Result<FormatVersion, ParseError> {
        [FormatVersion::V3_0, FormatVersion::V3_1, FormatVersion::V3_2]
            .into_iter()
            .find(|version| text.split('.').take(2).eq(version.as_str().split('.')))
            .ok_or_else(|| build_version_error(text))
    }
}

fn build_version_error(version: &str) -> ParseError {
    ParseError::from_kind(NdjsonError::UnsupportedVersion(version.into()))
}

#[derive(Clone, Debug)]
pub struct Header {
    pub version: FormatVersion,
    /// Empty if the export does not state it.
    pub lean_version: String,
}

impl Header {
    pub fn get_theory(&self) -> Theory {
        match self.version {
            FormatVersion::V3_1 if self.lean_version.starts_with("4.37.") => Theory::Lean437,
            FormatVersion::V3_0 | FormatVersion::V3_1 => Theory::Lean426,
            FormatVersion::V3_2 => Theory::Lean438,
        }
    }
}

#[derive(Deserialize)]
struct MetaLine {
    meta: Meta,
}

#[derive(Deserialize)]
struct Meta {
    format: Versioned,
    #[serde(default)]
    lean: Value,
}

#[derive(Deserialize)]
struct Versioned {
    version: String,
}

pub fn parse_header(line: &str) -> Result<Header, ParseError> {
    let Meta { format, lean } = serde_json::from_str::<MetaLine>(line)?.meta;
    let lean_version = lean["version"].as_str().unwrap_or_default().into();
    Ok(Header { version: FormatVersion::parse_version(&format.version)?, lean_version })
}

/// Whether a file with this first line is an export.
pub fn is_header(line: &[u8]) -> Result<bool, ParseError> {
    // The line-based formats before NDJSON begin with their bare version.
    if line
        .split(|&byte| byte == b'.')
        .map(|part| part.iter().all(u8::is_ascii_digit))
        .eq([true; 3])
    {
        return Err(build_version_error(&String::from_utf8_lossy(line)).at_line(1));
    }
    let keys = serde_json::from_slice::<BTreeMap<String, IgnoredAny>>(line);
    Ok(keys.is_ok_and(|keys| {
        keys.contains_key("meta")
            && !keys.contains_key("term")
            && !keys.contains_key("certificates")
    }))
}
