//! The directory of `--solution-path`, whose contents are untrusted.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::format::module::ModuleName;

#[derive(Debug, thiserror::Error)]
pub enum DirectoryError {
    #[error(transparent)]
    Unreadable(#[from] walkdir::Error),
    #[error(
        "{} is a symbolic link or a special file; --solution-path allows only directories and \
         regular files",
        path.display()
    )]
    IrregularFile { path: PathBuf },
    #[error("the module {module} is not in --solution-path: {} is not a file", path.display())]
    MissingModule { module: ModuleName, path: PathBuf },
}

/// Fails unless `directory` has the compiled `module`, and only directories and regular files.
/// Otherwise the search path or a link could supply another solution. It opens no file.
pub fn validate_directory(directory: &Path, module: &str) -> Result<(), DirectoryError> {
    for entry in WalkDir::new(directory).min_depth(1) {
        let entry = entry?;
        if !entry.file_type().is_dir() && !entry.file_type().is_file() {
            return Err(DirectoryError::IrregularFile { path: entry.into_path() });
        }
    }
    let module = ModuleName::parse(module);
    let path = directory.join(PathBuf::from_iter(&module.0)).with_added_extension("olean");
    if path.is_file() { Ok(()) } else { Err(DirectoryError::MissingModule { module, path }) }
}
