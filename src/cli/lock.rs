//! `verum lock`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;

use super::compare::select_modules;
use super::files::FileSet;
use super::options::ReaderOptions;
use super::output::{Error, write_stdout};
use crate::audit::lock::create_lock;
use crate::audit::statement_input::{StatementReader, StatementSource};
use crate::format::read_text;
use crate::policy::statements::Lock;
use crate::process::output_file::save_file;
use crate::report::model::{InputDigest, Role, Status};
use crate::runner::Panel;

#[derive(Args)]
pub struct Arguments {
    /// A Lean export, unless --lean-module is given; then the declarations to lock
    #[arg(value_name = "[FILE] DECL", required = true)]
    operands: Vec<OsString>,
    /// Read a compiled module instead of FILE, found as lake finds it; may be repeated
    #[arg(long, value_name = "NAME")]
    lean_module: Vec<String>,
    /// Read compiled modules from this directory, and never run lake; may be repeated
    #[arg(long, value_name = "DIRECTORY", requires = "lean_module")]
    lean_path: Vec<PathBuf>,
    /// Where to write the lock [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    limits: ReaderOptions,
}

impl Arguments {
    /// The export, if there is one, and the other operands.
    fn split_operands(&self) -> (Option<&Path>, &[OsString]) {
        match self.operands.split_first().filter(|_| self.lean_module.is_empty()) {
            Some((file, names)) => (Some(Path::new(file)), names),
            None => (None, &self.operands),
        }
    }

    pub fn list_files(&self) -> FileSet {
        FileSet {
            inputs: Vec::from_iter(self.split_operands().0.map(Path::to_owned)),
            artifacts: Vec::from_iter(self.output.clone()),
            ..FileSet::default()
        }
    }
}

pub fn read_lock(path: &Path) -> Result<(Lock, InputDigest), Error> {
    let (text, digest) = read_text(path)?;
    let lock = Lock::parse(&text).map_err(|error| error.in_file(path.display()))?;
    Ok((lock, InputDigest::new(Role::Statements, path.display(), digest)))
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let (file, names) = arguments.split_operands();
    if names.is_empty() {
        return Err("lock needs the name of at least one declaration after FILE".into());
    }
    let queries: Vec<_> = names.iter().map(|name| name.to_string_lossy().into_owned()).collect();
    let modules = select_modules(&arguments.lean_path, &arguments.lean_module);
    let panel = &Panel { bounds: arguments.limits.to_bounds(), ..Panel::default() };
    let reader = StatementReader { panel, cache: None, computes_digests: false };
    let lock = create_lock(reader, file.map_or(modules, StatementSource::Export), &queries)?;
    match &arguments.output {
        Some(path) => save_file(path, |out| lock.write_json(out))?,
        None => write_stdout(|out| lock.write_json(out))?,
    }
    Ok(Status::Passed)
}
