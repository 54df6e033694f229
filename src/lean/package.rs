//! The embedded Lean package, built once in the cache.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

use super::command::{print_progress, run_command};
use super::error::{LeanError, add_path_context};
use super::integrity::{record_artifacts, verify_artifacts};
use super::toolchain::{
    PINNED_TOOLCHAIN, Toolchain, get_cache_directory, lock_directory, query_lean_path,
};
use crate::process::output_file::write_atomically;

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/lean");

const CONFIG_FILES: [(&str, &str); 3] = [
    ("lakefile.lean", include_str!("../../lakefile.lean")),
    ("lake-manifest.json", include_str!("../../lake-manifest.json")),
    ("lean-toolchain", PINNED_TOOLCHAIN),
];

/// A build target. Each has its own directory, keyed by the digest of the sources that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Reference,
    Kernel,
    Proofs,
}

impl Target {
    /// Its target name in the lakefile.
    pub fn get_lake_name(self) -> &'static str {
        match self {
            Target::Reference => "ReferenceChecker",
            Target::Kernel => "KernelChecker",
            Target::Proofs => "Verum.Sound",
        }
    }

    /// Whether it needs the source file at `path`, relative to `lean/`.
    fn needs_source(self, path: &str) -> bool {
        let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| path.starts_with(prefix));
        let (is_proof, is_kernel) = (
            has_prefix(&["Verum/Spec", "Verum/Sound", "Roster"]),
            has_prefix(&["Verum/Kernel", "Kernel"]),
        );
        path.ends_with(".lean")
            && match self {
                Target::Reference => !is_proof && !is_kernel,
                Target::Kernel => !is_proof && !has_prefix(&["Verum/Check", "Reference"]),
                Target::Proofs => !is_kernel,
            }
    }
}

/// The sources of one target, by their paths from the package's root.
pub struct Package {
    pub target: Target,
    pub files: Vec<(String, Cow<'static, [u8]>)>,
}

/// A directory in which the target is built.
pub struct Build {
    pub directory: PathBuf,
    pub toolchain: Toolchain,
    target: Target,
}

impl Package {
    pub fn from_embedded(target: Target) -> Package {
        let mut files: Vec<_> = CONFIG_FILES
            .iter()
            .map(|(path, text)| (path.to_string(), text.as_bytes().into()))
            .collect();
        let mut directories = vec![&SOURCES];
        while let Some(directory) = directories.pop() {
            directories.extend(directory.dirs());
            for file in directory.files() {
                let path = file.path().to_string_lossy();
                if target.needs_source(&path) {
                    files.push((format!("lean/{path}"), file.contents().into()));
                }
            }
        }
        files.sort();
        Package { target, files }
    }

    /// The sources of `target` in the checkout at `root`.
    pub fn from_checkout(target: Target, root: &Path) -> Result<Package, LeanError> {
        let mut paths: Vec<_> = CONFIG_FILES.iter().map(|(path, _)| path.to_string()).collect();
        let mut directories = vec!["lean".to_owned()];
        while let Some(directory) = directories.pop() {
            let full_path = root.join(&directory);
            for entry in full_path.read_dir().map_err(add_path_context(&full_path))? {
                let entry = entry.map_err(add_path_context(&full_path))?;
                let path = format!("{directory}/{}", entry.file_name().display());
                if entry.path().is_dir() {
                    directories.push(path);
                } else if target.needs_source(&path["lean/".len()..]) {
                    paths.push(path);
                }
            }
        }
        paths.sort();
        let read_source = |path: String| {
            let full_path = root.join(&path);
            Ok((path, std::fs::read(&full_path).map_err(add_path_context(&full_path))?.into()))
        };
        Ok(Package {
            target,
            files: paths.into_iter().map(read_source).collect::<Result<_, LeanError>>()?,
        })
    }

    /// The SHA-256 digest of the sources and the Lean release, in hexadecimal.
    pub fn compute_digest(&self) -> String {
        let mut hasher = Sha256::new();
        for (path, contents) in &self.files {
            hasher.update(format!("{path}\0{}\0", contents.len()));
            hasher.update(contents);
        }
        hex::encode(hasher.finalize())
    }

    /// The cached build, which is created if it is missing or invalid.
    pub fn build(&self) -> Result<Build, LeanError> {
        let name = format!("{}-{}", self.target.get_lake_name(), &self.compute_digest()[..16]);
        let directory = get_cache_directory()?.join("build").join(name);
        if let Some(build) = self.find_cached_build(&directory) {
            return Ok(build);
        }
        let toolchain = Toolchain::find()?;
        let _lock = lock_directory(&directory)?;
        if let Some(build) = self.find_cached_build(&directory) {
            return Ok(build);
        }
        print_progress(format_args!(
            "building {} in {}; this is done once",
            self.target.get_lake_name(),
            directory.display()
        ));
        // An existing build is incomplete or damaged, or its toolchain was removed.
        if directory.exists() {
            std::fs::remove_dir_all(&directory).map_err(add_path_context(&directory))?;
        }
        for (path, contents) in &self.files {
            let path = directory.join(path);
            write_atomically(&path, |out| out.write_all(contents))
                .map_err(add_path_context(&path))?;
        }
        let build = Build::compile_in_place(self.target, &directory, toolchain)?;
        let artifact = if self.target == Target::Proofs {
            build.get_library_directory()
        } else {
            build.get_executable_path()
        };
        record_artifacts(&directory, &artifact).map_err(add_path_context(&artifact))?;
        build.write_cache_entry("lake", &build.toolchain.lake.to_string_lossy())?;
        Ok(build)
    }

    /// A build is complete once it records the path of its `lake`. It is valid while its artifacts
    /// match their recorded digests and that toolchain, whose libraries it links, exists.
    fn find_cached_build(&self, directory: &Path) -> Option<Build> {
        let lake = PathBuf::from(std::fs::read_to_string(directory.join("lake")).ok()?);
        let build = Build {
            directory: directory.to_owned(),
            toolchain: Toolchain { lake },
            target: self.target,
        };
        (build.toolchain.lake.exists() && verify_artifacts(directory).ok()?).then_some(build)
    }
}

impl Build {
    /// Runs `lake build` for `target` in the package at `directory`.
    pub fn compile_in_place(
        target: Target,
        directory: &Path,
        toolchain: Toolchain,
    ) -> Result<Build, LeanError> {
        let build = Build {
            directory: std::path::absolute(directory).map_err(add_path_context(directory))?,
            toolchain,
            target,
        };
        build.run_lake(&["build", "--quiet", target.get_lake_name()])?;
        Ok(build)
    }

    /// The directories of its compiled modules and of the toolchain's.
    pub fn query_search_path(&self) -> Result<Vec<PathBuf>, LeanError> {
        query_lean_path(self.toolchain.create_command("lake", ["env"]), &self.directory)
    }

    pub fn get_executable_path(&self) -> PathBuf {
        self.directory.join(".lake/build/bin").join(self.target.get_lake_name())
    }

    /// The directory of its compiled modules.
    fn get_library_directory(&self) -> PathBuf {
        self.directory.join(".lake/build/lib/lean")
    }

    /// Runs `lake` in the build's directory, and returns its standard output.
    pub fn run_lake(&self, arguments: &[&str]) -> Result<String, LeanError> {
        let description = format!("lake {}", arguments[..arguments.len().min(4)].join(" "));
        run_command(
            self.toolchain.create_command("lake", arguments).dir(&self.directory),
            description,
        )
        .map_err(LeanError::classify_failure)
    }

    /// Writes `text` to the file `key` of the build, atomically, for [`Build::read_cache_entry`].
    pub fn write_cache_entry(&self, key: &str, text: &str) -> Result<(), LeanError> {
        let path = self.directory.join(key);
        write_atomically(&path, |out| out.write_all(text.as_bytes()))
            .map_err(add_path_context(&path))
    }

    pub fn read_cache_entry(&self, key: &str) -> Option<String> {
        std::fs::read_to_string(self.directory.join(key)).ok()
    }
}
