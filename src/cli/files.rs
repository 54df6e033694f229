//! The files of a run: no output replaces an input, and no earlier run's report remains.

use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::process::output_file::{remove_file, resolve_output_path};

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{}: this output would replace an input, {}", output.display(), input.display())]
    OutputIsInput { output: PathBuf, input: PathBuf },
    #[error("{}: the earlier report cannot be removed: {source}", path.display())]
    StaleReport { path: PathBuf, source: io::Error },
}

/// The paths that a command reads and writes.
#[derive(Default)]
pub struct FileSet {
    /// `-` is standard input.
    pub inputs: Vec<PathBuf>,
    /// Outputs that describe one run, and are removed when the next starts.
    pub reports: Vec<PathBuf>,
    /// Outputs that remain until they are replaced.
    pub artifacts: Vec<PathBuf>,
}

impl FileSet {
    /// Removes the earlier reports, unless an output is an input: then it changes nothing.
    pub fn prepare_outputs(&self) -> Result<(), FileError> {
        for output in self.reports.iter().chain(&self.artifacts) {
            let Some(output_id) = get_file_id(resolve_output_path(output).metadata()) else {
                continue;
            };
            if let Some(input) = self.inputs.iter().find(|input| is_input_file(input, output_id)) {
                let (output, input) = (output.clone(), input.clone());
                return Err(FileError::OutputIsInput { output, input });
            }
        }
        self.reports.iter().try_for_each(|path| {
            remove_file(path)
                .map_err(|source| FileError::StaleReport { path: path.clone(), source })
        })
    }
}

pub fn get_check_proof_report(directory: Option<&Path>) -> Option<PathBuf> {
    directory.map(|directory| directory.join("check-proof.json"))
}

/// The device and inode of a regular file. Writing to a pipe or a device replaces nothing.
fn get_file_id(metadata: io::Result<Metadata>) -> Option<(u64, u64)> {
    metadata.ok().filter(Metadata::is_file).map(|metadata| (metadata.dev(), metadata.ino()))
}

fn is_input_file(input: &Path, file_id: (u64, u64)) -> bool {
    let stat_stdin = || File::from(io::stdin().as_fd().try_clone_to_owned()?).metadata();
    get_file_id(input.metadata()) == Some(file_id)
        || input == "-" && get_file_id(stat_stdin()) == Some(file_id)
}
