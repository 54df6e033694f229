//! Collecting what a report records about its run.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use jiff::Timestamp;

use super::input::{InputSource, ModuleSource};
use super::panel::CheckerSpec;
use crate::format::StreamHasher;
use crate::lean::toolchain;
use crate::report::model::{ColumnOrigin, FileDigest, Invocation, Phase, Selection};

/// It has no `files`: see [`hash_kernel_files`].
pub(super) fn describe_origin(column: &CheckerSpec) -> ColumnOrigin {
    let tool = concat!("verum ", env!("CARGO_PKG_VERSION"));
    let version = match column.is_lean() {
        true => Some(format!("{tool}, Lean {}", toolchain::get_pinned_version())),
        false => column.is_builtin().then(|| tool.to_owned()),
    };
    let command = column.as_child().filter(|_| column.is_external()).map(|checker| {
        let words = [&checker.program].into_iter().chain(&checker.arguments);
        words.map(|word| word.to_string_lossy().into_owned()).collect()
    });
    ColumnOrigin {
        name: column.name.clone(),
        layer: column.layer,
        version,
        command,
        files: Vec::new(),
    }
}

/// The digests of the executable of `column` and of the files that its arguments name, if it is an
/// external kernel.
pub fn hash_kernel_files(column: &CheckerSpec) -> Vec<FileDigest> {
    let Some(checker) = column.as_child().filter(|_| column.is_external()) else {
        return Vec::new();
    };
    let executable = which::which(&checker.program).ok();
    let argument_files = checker.arguments.iter().filter_map(|argument| find_named_file(argument));
    let describe_file =
        |path: PathBuf| FileDigest { sha256: hash_file(&path), path: path.display().to_string() };
    executable.into_iter().chain(argument_files).map(describe_file).collect()
}

/// The regular file that `argument` names, as a whole or as the value in `--option=value`.
fn find_named_file(argument: &OsStr) -> Option<PathBuf> {
    let value = argument.as_bytes().splitn(2, |&byte| byte == b'=').nth(1).map(OsStr::from_bytes);
    [argument].into_iter().chain(value).map(PathBuf::from).find(|path| path.is_file())
}

fn hash_file(path: &Path) -> Option<String> {
    let mut hasher = StreamHasher::new(true);
    io::copy(&mut File::open(path).ok()?, &mut hasher.wrap_stream(io::sink())).ok()?;
    hasher.finish()
}

/// The entry of `timings` for a run that began at `start`.
pub(super) fn describe_start(start: Instant) -> Phase {
    let date = format!("{:.0}", Timestamp::now() - start.elapsed());
    let invocation = Some(Invocation { date, command_line: None, working_directory: None });
    Phase { phase: "start".to_owned(), invocation, ..Phase::default() }
}

pub fn describe_selection(sources: &[InputSource], only: &[String]) -> Selection {
    let mut selection = Selection { only: only.to_vec(), ..Selection::default() };
    let format_path = |path: &Path| path.display().to_string();
    for source in sources {
        match source {
            InputSource::File(path) => selection.files.push(format_path(path)),
            InputSource::Modules { source, .. } => {
                selection.modules.extend_from_slice(source.list_names());
                match source {
                    ModuleSource::Named(_) => {}
                    ModuleSource::Project(path) => selection.projects.push(format_path(path)),
                    ModuleSource::LeanPath { directories, .. } => {
                        selection
                            .lean_path
                            .extend(directories.iter().map(|path| format_path(path)));
                    }
                }
            }
        }
    }
    selection
}
