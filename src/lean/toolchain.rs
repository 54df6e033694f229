//! Finding and installing the pinned Lean toolchain.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

use signal_hook::consts::SIGKILL;

use super::command::{capture_output, print_progress, run_command};
use super::error::{LeanError, add_path_context};
pub use super::version::{PINNED_TOOLCHAIN, get_pinned_version};
use crate::process::child::find_resource_error_line;

/// What the dynamic loader prints for a library that is missing or truncated. `verum setup` repairs
/// that, unlike a library that cannot be mapped.
const INCOMPLETE_INSTALL_ERRORS: [&str; 2] = ["No such file or directory", "file too short"];

/// The directory of cached builds and of an installed Lean.
pub fn get_cache_directory() -> Result<PathBuf, LeanError> {
    let configured = std::env::var_os("VERUM_CACHE_DIR")
        .filter(|directory| !directory.is_empty())
        .map(PathBuf::from);
    let directory = configured
        .or_else(|| Some(dirs::cache_dir()?.join("verum")))
        .ok_or(LeanError::NoCacheDirectory)?;
    std::path::absolute(&directory).map_err(add_path_context(&directory))
}

/// Acquires an exclusive lock on `directory`, which is released when the result is dropped.
pub(super) fn lock_directory(directory: &Path) -> Result<File, LeanError> {
    let path = directory.with_added_extension("lock");
    let parent = directory.parent().unwrap_or(directory);
    std::fs::create_dir_all(parent).map_err(add_path_context(parent))?;
    File::create(&path).and_then(|file| file.lock().map(|()| file)).map_err(add_path_context(&path))
}

/// A `lake` of the pinned release.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub lake: PathBuf,
}

impl Toolchain {
    /// Searches PATH, elan's toolchains, and the directory of [`Toolchain::install`]. It downloads
    /// nothing.
    pub fn find() -> Result<Toolchain, LeanError> {
        let mut error = LeanError::ToolchainNotFound;
        for lake in Self::list_candidates() {
            let toolchain = Toolchain { lake };
            match toolchain.has_pinned_version() {
                Ok(true) => return Ok(toolchain),
                Ok(false) => {}
                Err(resource_error) => error = resource_error,
            }
        }
        Err(error)
    }

    /// The paths that [`Toolchain::find`] tries, in order. No `lake` is run.
    pub(super) fn list_candidates() -> impl Iterator<Item = PathBuf> {
        // Running elan's proxy for lake could start a download.
        let find_on_path =
            || which::which("lake").ok().filter(|lake| !lake.with_file_name("elan").exists());
        let find_installed = || Some(Self::get_install_directory().ok()?.join("bin/lake"));
        let finders: [fn() -> Option<PathBuf>; 3] =
            [find_on_path, Self::find_in_elan, find_installed];
        finders.into_iter().filter_map(|find_lake| find_lake())
    }

    fn find_in_elan() -> Option<PathBuf> {
        let elan = which::which("elan").ok()?;
        let toolchain_list = run_command(duct::cmd!(&elan, "toolchain", "list"), "elan").ok()?;
        toolchain_list.split_whitespace().find(|&name| name == PINNED_TOOLCHAIN.trim())?;
        let lake = run_command(
            duct::cmd!(&elan, "which", "lake").env("ELAN_TOOLCHAIN", PINNED_TOOLCHAIN.trim()),
            "elan",
        );
        Some(lake.ok()?.trim().into())
    }

    /// Fails only if `lake --version` is denied a system resource, so that its release is unknown.
    fn has_pinned_version(&self) -> Result<bool, LeanError> {
        let command = format!("{} --version", self.lake.display());
        let result = capture_output(self.create_command("lake", ["--version"]), &command);
        let diagnostics = match result {
            Ok(output) if output.status.success() => {
                let expected = format!("(Lean version {})", get_pinned_version());
                return Ok(String::from_utf8_lossy(&output.stdout).contains(&expected));
            }
            Ok(output) if output.status.signal() == Some(SIGKILL) => {
                let cause = "it was killed by SIGKILL, probably for lack of memory".into();
                return Err(LeanError::ResourceDenied { command, cause });
            }
            Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
            Err(error) => error.to_string(),
        };
        match find_resource_error_line(&diagnostics) {
            Some(cause) if !INCOMPLETE_INSTALL_ERRORS.iter().any(|text| cause.contains(text)) => {
                Err(LeanError::ResourceDenied { command, cause: cause.into() })
            }
            _ => Ok(false),
        }
    }

    fn get_install_directory() -> Result<PathBuf, LeanError> {
        Ok(get_cache_directory()?.join(format!("lean-{}", get_pinned_version())))
    }

    /// The pinned Lean, installed first if necessary, by the first installer on PATH.
    pub fn install() -> Result<Toolchain, LeanError> {
        let install_directory = Self::get_install_directory()?;
        let _lock = lock_directory(&install_directory)?;
        match Self::find() {
            Err(LeanError::ToolchainNotFound) => {}
            // After any other error, an installation may exist that must not be replaced.
            result => {
                let (toolchain, version) = (result?, get_pinned_version());
                print_progress(format_args!(
                    "using Lean {version} at {}",
                    toolchain.lake.display()
                ));
                return Ok(toolchain);
            }
        }
        let find_installer = |name| Some((name, which::which(name).ok()?));
        let (name, installer) = ["elan", "micromamba", "mamba", "conda"]
            .into_iter()
            .find_map(find_installer)
            .ok_or(LeanError::NoInstaller)?;
        let arguments: Vec<OsString> = if name == "elan" {
            print_progress(format_args!("installing Lean {} with elan", get_pinned_version()));
            vec!["toolchain".into(), "install".into(), PINNED_TOOLCHAIN.trim().into()]
        } else {
            print_progress(format_args!(
                "installing Lean {} (about 4 GB) with {name} in {}",
                get_pinned_version(),
                install_directory.display()
            ));
            // An existing directory is from an interrupted installation.
            if install_directory.exists() {
                std::fs::remove_dir_all(&install_directory)
                    .map_err(add_path_context(&install_directory))?;
            }
            let package = format!("lean4={}", get_pinned_version());
            let options =
                ["create", "-y", "-q", "--override-channels", "-c", "conda-forge", &package, "-p"];
            options.into_iter().map(OsString::from).chain([install_directory.into()]).collect()
        };
        run_command(duct::cmd(installer, arguments), name)?;
        Self::find()
    }

    /// A command for the toolchain's `program`, without the variables of any other Lean.
    pub fn create_command(
        &self,
        program: &str,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> duct::Expression {
        let inherited_path = std::env::var_os("PATH").unwrap_or_default();
        let directories = self
            .lake
            .parent()
            .map(Path::to_owned)
            .into_iter()
            .chain(std::env::split_paths(&inherited_path));
        let path = std::env::join_paths(directories).unwrap_or(inherited_path.clone());
        let arguments = arguments.into_iter().map(|argument| argument.as_ref().to_owned());
        let command = duct::cmd(self.lake.with_file_name(program), arguments).env("PATH", path);
        let lean_variables = [
            "LAKE",
            "LAKE_HOME",
            "LEAN",
            "LEAN_GITHASH",
            "LEAN_PATH",
            "LEAN_SRC_PATH",
            "LEAN_SYSROOT",
        ];
        lean_variables.into_iter().fold(command, |command, name| command.env_remove(name))
    }
}

/// The entries of `LEAN_PATH`, as the command `lake env` prints it in `directory`.
pub(super) fn query_lean_path(
    lake_env: duct::Expression,
    directory: &Path,
) -> Result<Vec<PathBuf>, LeanError> {
    let environment = run_command(lake_env.dir(directory), "lake env")?;
    let lists = environment.lines().filter_map(|line| line.strip_prefix("LEAN_PATH="));
    Ok(lists.flat_map(std::env::split_paths).map(|entry| directory.join(entry)).collect())
}
