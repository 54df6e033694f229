//! The errors of the toolchain, of builds and of module resolution.

use std::path::{Path, PathBuf};

use super::version::get_pinned_version;
use crate::format::module::ModuleName;
use crate::process::child;

/// Why the Lean side cannot run.
#[derive(Debug, thiserror::Error)]
pub enum LeanError {
    #[error("Lean {} was not found; to install it, run: verum setup", get_pinned_version())]
    ToolchainNotFound,
    #[error(
        "Lean {} cannot be installed: there is no elan, micromamba, mamba or conda on PATH. \
         Install elan (https://github.com/leanprover/elan), then run: verum setup",
        get_pinned_version()
    )]
    NoInstaller,
    #[error("there is no cache directory: set VERUM_CACHE_DIR")]
    NoCacheDirectory,
    #[error("`{command}` failed:\n{output}")]
    CommandFailed { command: String, output: String },
    #[error(transparent)]
    Module(#[from] ModuleError),
    #[error(transparent)]
    Project(#[from] ProjectError),
    /// Unlike [`LeanError::CommandFailed`], this says nothing about the sources.
    #[error("`{command}` was denied a system resource: {cause}")]
    ResourceDenied { command: String, cause: String },
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
}

impl LeanError {
    /// Converts a failed command to [`LeanError::ResourceDenied`], if its output shows that.
    pub(super) fn classify_failure(self) -> LeanError {
        let LeanError::CommandFailed { command, output } = &self else { return self };
        let kill_cause = output.is_empty().then_some("it ended without output, as after SIGKILL");
        match kill_cause.or_else(|| child::find_resource_error_line(output)) {
            Some(cause) => {
                LeanError::ResourceDenied { command: command.clone(), cause: cause.into() }
            }
            None => self,
        }
    }
}

/// Converts an I/O error on `path` into a [`LeanError::Io`].
pub(super) fn add_path_context(path: &Path) -> impl FnOnce(std::io::Error) -> LeanError {
    move |source| LeanError::Io { path: path.to_owned(), source }
}

/// The most targets that an error lists.
const MAX_LISTED_TARGETS: usize = 20;

fn format_targets(targets: &[String]) -> String {
    match targets.split_at(targets.len().min(MAX_LISTED_TARGETS)) {
        (listed, []) => listed.join(", "),
        (listed, rest) => format!("{} and {} more", listed.join(", "), rest.len()),
    }
}

/// Why the modules of a project cannot be listed.
#[derive(Debug, thiserror::Error)]
pub enum ProjectError {
    #[error("{} is not a Lake project: it has no lakefile.lean or lakefile.toml", .0.display())]
    NoLakefile(PathBuf),
    #[error("{}: {cause}", path.display())]
    InvalidFile { path: PathBuf, cause: String },
    #[error("the project is not built: {} is missing or out of date; run `lake build`", .0.display())]
    NotConfigured(PathBuf),
    #[error("there is no module to check: no library or executable of {} has a source file", .0.display())]
    NoModules(PathBuf),
    #[error("there is no module to check: there is no .olean file under {0:?}")]
    NoCompiledModules(Vec<PathBuf>),
    #[error("{0:?} cannot name a module: the path is not UTF-8")]
    NonUnicodePath(PathBuf),
    #[error(
        "{} is under a root of the library {library}, but Lake cannot build it; \
         add it to the library's `globs`, or move it out of the library",
        path.display()
    )]
    UnbuildableSource { path: PathBuf, library: String },
    #[error(
        "module {name} has two source files, and Lake builds only one: {} and {}; rename one",
        paths[0].display(),
        paths[1].display()
    )]
    DuplicateModule { name: ModuleName, paths: [PathBuf; 2] },
}

/// Why a module name does not resolve to files that may be checked.
#[derive(Debug, thiserror::Error)]
pub enum ModuleError {
    #[error("module name {name} is invalid: the component {component:?} cannot name a source file")]
    InvalidName { name: ModuleName, component: String },
    #[error("module {name} was not found; the search path is {directories:?}")]
    NotFound { name: ModuleName, directories: Vec<PathBuf> },
    #[error("module {name} was not found: {} does not exist", path.display())]
    MissingFile { name: ModuleName, path: PathBuf },
    #[error(
        "module {name} resolves to {}, which no target of the Lake project builds; \
         delete that file, or run `lake clean`, then run `lake build`",
        path.display()
    )]
    OrphanFile { name: ModuleName, path: PathBuf },
    #[error("not built, or out of date: {}; run `{build_command}`", format_targets(targets))]
    OutOfDate { targets: Vec<String>, build_command: String },
    #[error("Lake cannot confirm that the build is up to date; run `{build_command}`\n{output}")]
    LakeFailed { build_command: String, output: String },
    #[error(
        "module {name} changed after it was built: {} does not have the hash {expected} that \
         Lake recorded; delete that file, then run `{build_command}`",
        path.display()
    )]
    HashMismatch { name: ModuleName, path: PathBuf, expected: String, build_command: String },
    #[error("`lake {subcommand}` printed unexpected output: {cause}")]
    UnexpectedOutput { subcommand: &'static str, cause: String },
}
