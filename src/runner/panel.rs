//! The columns of a run, and its settings.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use super::external::Checker;
use super::loaded_manifest::LoadedManifest;
use super::ndjson_checker::NdjsonChecker;
use super::{builtin, handshake};
use crate::format::Bounds;
use crate::format::lean_printer::PrintMode;
use crate::kernel::{self, Kernel, Limits};
use crate::lean::LeanError;
use crate::lean::package::{Package, Target};
use crate::manifest;
use crate::policy::Policy;
use crate::report::model::{InputDigest, Role};
use crate::syntax::{Layer, Theory};

pub const LEAN_REFERENCE: &str = "lean_reference";
pub const LEAN_KERNEL: &str = "lean_kernel";

/// The latest edition that a column is given, for each kind of input. A column that lacks
/// `lean-4.38` also lacks byte literals and RAT steps, which came with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Editions {
    pub certificates: Theory,
    pub exports: Theory,
}

impl Editions {
    pub const ALL: Editions = Editions::from_latest(Theory::Lean438);

    /// A command would skip a certificate's key `theory` as unknown. It can decline an export by
    /// the format version.
    pub const EXTERNAL_DEFAULT: Editions =
        Editions { certificates: Theory::Lean426, ..Editions::ALL };

    pub const fn from_latest(theory: Theory) -> Editions {
        Editions { certificates: theory, exports: theory }
    }
}

/// The checker of one column.
#[derive(Clone)]
pub struct CheckerSpec {
    pub name: Cow<'static, str>,
    /// It is given only certificates of this layer or below.
    pub layer: Layer,
    pub editions: Editions,
    pub backend: Backend,
}

#[derive(Clone)]
pub enum Backend {
    InProcess(&'static dyn Kernel),
    /// Kernel C: kernel A's verdicts, validated against the manifest.
    Manifest,
    Child(Checker),
    /// A Lean kernel that gets exports, of the edition `earliest` or a later one.
    Ndjson {
        checker: NdjsonChecker,
        earliest: Theory,
    },
    /// A child process that cannot run, and the cause.
    Unavailable(String),
}

impl CheckerSpec {
    pub fn from_kernel((name, kernel): (&'static str, &'static dyn Kernel)) -> CheckerSpec {
        let backend = Backend::InProcess(kernel);
        CheckerSpec { name: name.into(), layer: Layer::Full, editions: Editions::ALL, backend }
    }

    /// The built-in column called `name`. A Lean checker is built if this is its first use.
    pub fn from_builtin_name(name: &'static str, timeout: Duration) -> Option<CheckerSpec> {
        let (layer, backend) = match name {
            manifest::KERNEL_NAME => (Layer::Full, Backend::Manifest),
            LEAN_REFERENCE => (Layer::Core, build_lean_backend(Target::Reference, timeout)),
            LEAN_KERNEL => (Layer::Full, build_lean_backend(Target::Kernel, timeout)),
            _ => {
                let entry = kernel::REGISTRY.iter().find(|entry| entry.0 == name);
                return entry.copied().map(CheckerSpec::from_kernel);
            }
        };
        // A Lean column answers `unsupported` itself.
        Some(CheckerSpec { name: name.into(), layer, editions: Editions::ALL, backend })
    }

    /// The external kernel that runs `program` with `arguments`.
    pub fn from_command(
        name: &str,
        (program, arguments): (&str, &[String]),
        layer: Layer,
        editions: Editions,
        timeout: Duration,
    ) -> CheckerSpec {
        let backend = match which::which(program) {
            Ok(_) => Backend::Child(Checker {
                program: program.into(),
                arguments: arguments.iter().map(Into::into).collect(),
                timeout,
                is_builtin: false,
            }),
            Err(_) => {
                Backend::Unavailable(format!("{name}: `{program}` is missing or not executable"))
            }
        };
        CheckerSpec { name: name.to_owned().into(), layer, editions, backend }
    }

    /// The Lean kernel that runs `program` with `arguments` on an export. It is run on two trivial
    /// exports, to find the formats that it reads.
    pub fn from_ndjson_command(
        name: &str,
        command: (&str, &[String]),
        timeout: Duration,
        max_resident_bytes: u64,
    ) -> CheckerSpec {
        let mut column =
            CheckerSpec::from_command(name, command, Layer::Full, Editions::ALL, timeout);
        let Backend::Child(command) = column.backend else { return column };
        column.backend = match handshake::find_editions(&command) {
            Ok(editions) => {
                column.editions = Editions::from_latest(*editions.end());
                let checker = NdjsonChecker::new(command, max_resident_bytes);
                Backend::Ndjson { checker, earliest: *editions.start() }
            }
            Err(error) => Backend::Unavailable(format!("{name}: {error}")),
        };
        column
    }

    pub fn is_builtin(&self) -> bool {
        list_builtin_names().any(|name| name == self.name)
    }

    pub fn is_lean(&self) -> bool {
        self.name == LEAN_REFERENCE || self.name == LEAN_KERNEL
    }

    /// Whether it is written from the calculus, so that its rejections must name the right rule.
    pub fn is_rule_based(&self) -> bool {
        self.is_builtin() && self.name != LEAN_KERNEL
    }

    /// Whether it is a user's command, which may have an axiom policy of its own.
    pub fn is_external(&self) -> bool {
        self.as_child().is_some_and(|checker| !checker.is_builtin)
    }

    pub fn as_child(&self) -> Option<&Checker> {
        match &self.backend {
            Backend::Child(checker) => Some(checker),
            Backend::Ndjson { checker, .. } => Some(&checker.command),
            _ => None,
        }
    }

    pub fn as_ndjson(&self) -> Option<&NdjsonChecker> {
        match &self.backend {
            Backend::Ndjson { checker, .. } => Some(checker),
            _ => None,
        }
    }

    /// Whether it has one verdict on an export, and none on each declaration.
    pub fn checks_whole_export(&self) -> bool {
        self.is_external() && self.as_ndjson().is_none()
    }
}

fn build_lean_backend(target: Target, timeout: Duration) -> Backend {
    match Package::from_embedded(target).build() {
        Ok(build) => {
            let program = build.get_executable_path().into();
            Backend::Child(Checker { program, arguments: Vec::new(), timeout, is_builtin: true })
        }
        Err(error @ LeanError::ToolchainNotFound) => Backend::Unavailable(error.to_string()),
        Err(error) => {
            Backend::Unavailable(format!("{} cannot be built: {error}", target.get_lake_name()))
        }
    }
}

/// The names of the built-in columns that need no Lean, in order.
pub fn list_rust_names() -> impl Iterator<Item = &'static str> {
    kernel::REGISTRY.iter().map(|&(name, _)| name).chain([manifest::KERNEL_NAME])
}

/// The names of all built-in columns, in order.
pub fn list_builtin_names() -> impl Iterator<Item = &'static str> {
    list_rust_names().chain([LEAN_REFERENCE, LEAN_KERNEL])
}

/// Observes a column's progress through an export.
pub trait Progress: Sync {
    fn start_column(&self, _name: &str, _declaration_count: usize) {}
    fn finish_declaration(&self) {}
    fn finish_columns(&self) {}
}

impl Progress for () {}

/// The columns of a run, and its settings.
#[derive(Clone)]
pub struct Panel {
    pub columns: Vec<CheckerSpec>,
    pub manifest: Arc<LoadedManifest>,
    pub policy: Policy,
    /// The files that the policy's registered axioms come from.
    pub registries: Vec<InputDigest>,
    pub limits: Limits,
    pub bounds: Bounds,
    /// For the statements of Lean declarations.
    pub print_mode: PrintMode,
    /// The number of threads, and of processes for each Lean column.
    pub jobs: usize,
    pub progress: &'static dyn Progress,
}

impl Default for Panel {
    /// Kernels A, B and C with the built-in manifest and axiom registry, on every core.
    fn default() -> Panel {
        let create_column = |name| CheckerSpec::from_builtin_name(name, Duration::ZERO);
        Panel {
            columns: list_rust_names().filter_map(create_column).collect(),
            manifest: Arc::new(LoadedManifest::load_builtin()),
            policy: builtin::load_policy(),
            registries: vec![builtin::get_digest(Role::Registry, "axioms.json")],
            limits: Limits::default(),
            bounds: Bounds::default(),
            print_mode: PrintMode::default(),
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            progress: &(),
        }
    }
}

impl Panel {
    /// Adds an in-process kernel for the edition `lean-4.26`, without byte literals and RAT steps.
    /// On any other input it is not run, and its verdict is `unsupported`.
    pub fn with_kernel(self, name: &'static str, kernel: &'static dyn Kernel) -> Panel {
        self.with_kernel_for_theory(name, kernel, Theory::Lean426)
    }

    /// Adds an in-process kernel for `theory` and every earlier edition.
    pub fn with_kernel_for_theory(
        mut self,
        name: &'static str,
        kernel: &'static dyn Kernel,
        theory: Theory,
    ) -> Panel {
        let editions = Editions::from_latest(theory);
        self.columns.push(CheckerSpec { editions, ..CheckerSpec::from_kernel((name, kernel)) });
        self
    }

    pub fn has_children(&self) -> bool {
        self.columns.iter().any(|column| column.as_child().is_some())
    }

    /// The index of kernel C's column.
    pub(crate) fn find_manifest_column(&self) -> Option<usize> {
        self.columns.iter().position(|column| matches!(column.backend, Backend::Manifest))
    }

    /// The index of kernel A's column.
    pub(crate) fn find_base_column(&self) -> Option<usize> {
        self.columns.iter().position(|column| column.name == kernel::TRUSTED_BASE.0)
    }

    /// Whether `column` is kernel C and copies the verdicts of kernel A's column.
    pub(crate) fn is_derived(&self, column: &CheckerSpec) -> bool {
        matches!(column.backend, Backend::Manifest) && self.find_base_column().is_some()
    }

    /// The kernel that `column` runs in this process. Kernel C runs A only if no column does.
    pub(crate) fn get_kernel(&self, column: &CheckerSpec) -> Option<&'static dyn Kernel> {
        match column.backend {
            Backend::InProcess(kernel) => Some(kernel),
            Backend::Manifest if !self.is_derived(column) => Some(kernel::TRUSTED_BASE.1),
            _ => None,
        }
    }
}
