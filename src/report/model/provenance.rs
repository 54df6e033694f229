//! What a report records so that its run can be repeated.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::baseline::BaselineOutcome;
use crate::format::Bounds;
use crate::kernel::Limits;
use crate::syntax::Layer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Proofs,
    Manifest,
    Probes,
    Registry,
    Baseline,
    /// A lock, a challenge or its configuration.
    Statements,
}

/// An input of the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct InputDigest {
    pub role: Role,
    pub name: String,
    /// Whether it is embedded in the tool.
    pub builtin: bool,
    /// Of a file's bytes, of a directory's files concatenated in order of name, or of the digests
    /// of modules, one on each line.
    #[schemars(pattern("^[0-9a-f]{64}$"))]
    pub sha256: String,
}

impl InputDigest {
    /// An input that the user provides.
    pub fn new(role: Role, name: impl ToString, sha256: String) -> InputDigest {
        InputDigest { role, name: name.to_string(), builtin: false, sha256 }
    }
}

/// The program of a column.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ColumnOrigin {
    pub name: Cow<'static, str>,
    pub layer: Layer,
    /// The releases that make up a built-in column.
    pub version: Option<String>,
    /// The program and arguments of an external kernel.
    pub command: Option<Vec<String>>,
    /// The executable that `command` resolves to, then each argument that names a regular file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileDigest>,
}

/// A file of an external kernel, as it was when the run began.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FileDigest {
    pub path: String,
    /// It is null if the file cannot be read.
    #[schemars(pattern("^[0-9a-f]{64}$"))]
    pub sha256: Option<String>,
}

/// What a run was asked to check, as the user wrote it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Selection {
    /// Certificates, batteries and exports.
    pub files: Vec<String>,
    /// The directories of Lake projects.
    pub projects: Vec<String>,
    /// The values of `--lean-path`.
    pub lean_path: Vec<String>,
    /// The values of `--lean-module`.
    pub modules: Vec<String>,
    /// The values of `--only`.
    pub only: Vec<String>,
}

/// When and how a run was started.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Invocation {
    /// The start of the run, in RFC 3339 and UTC.
    pub date: String,
    /// It is null for a run of the library.
    pub command_line: Option<Vec<String>>,
    /// It is null for a run of the library.
    pub working_directory: Option<String>,
}

/// The axioms that were permitted without a registry.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AxiomFlags {
    pub allow_axiom: Vec<String>,
    pub allow_all_axioms: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_native_axioms: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sorry_baseline: Option<BaselineOutcome>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunLimits {
    #[serde(flatten)]
    pub kernel: Limits,
    pub reader: Bounds,
    /// For each line that a child process prints, if any column is a child process.
    pub timeout_seconds: Option<f64>,
}
