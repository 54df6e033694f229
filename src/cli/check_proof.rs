//! `verum check-proof`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;

use super::audit::fuzz::parse_shard;
use super::axiom_options::BaselineOutput;
use super::files::{FileSet, get_check_proof_report};
use super::lock::read_lock;
use super::options::ColumnOptions;
use super::output::{Error, OutputOptions};
use crate::audit::{CheckProof, Gate};
use crate::format::lean_printer::PrintMode;
use crate::lean::toolchain::get_cache_directory;
use crate::report::model::{Shard, Status};
use crate::runner::cache::ResultCache;
use crate::runner::input::{InputSource, ModuleSource};
use crate::runner::panel::list_rust_names;
use crate::syntax::Layer;

#[derive(Args)]
pub struct Arguments {
    /// Certificates, batteries, Lean exports or the directories of Lake projects; - is standard
    /// input [default: the Lake project in the current directory]
    #[arg(value_name = "FILE|DIRECTORY")]
    files: Vec<PathBuf>,
    /// Read compiled modules from this directory, and never run lake; may be repeated
    #[arg(long, value_name = "DIRECTORY")]
    lean_path: Vec<PathBuf>,
    /// Check a compiled module and all that it imports, found as lake finds it; may be repeated
    #[arg(long, value_name = "NAME")]
    lean_module: Vec<String>,
    /// Check just this declaration and its dependencies, and show its statement and axioms
    #[arg(long, value_name = "DECL")]
    only: Vec<String>,
    /// Also fail if a statement of this lock is missing or has changed its meaning
    #[arg(long, value_name = "FILE", conflicts_with_all = ["only", "shard"])]
    statements: Option<PathBuf>,
    /// Neither read nor write the cached results of modules
    #[arg(long)]
    no_cache: bool,
    /// Check one of N parts of the modules, into the cache; a run without this gives the verdict
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    #[arg(conflicts_with_all = ["no_cache", "only", "externals", "ndjson_externals"])]
    shard: Option<Shard>,
    #[command(flatten)]
    output: OutputOptions,
    /// For compiled modules, list the slowest declarations
    #[arg(long, help_heading = "Output")]
    verbose: bool,
    /// Print Lean statements with all arguments and universe levels, and without operators
    #[arg(long, help_heading = "Output")]
    explicit: bool,
    #[command(flatten)]
    columns: ColumnOptions,
    #[command(flatten)]
    baseline: BaselineOutput,
}

impl Arguments {
    fn list_sources(&self) -> Vec<InputSource<'_>> {
        let Arguments { files, lean_path: directories, lean_module: names, only, .. } = self;
        let wrap_modules = |source| InputSource::Modules { source, only };
        let modules = match (&files[..], &directories[..], &names[..]) {
            ([], [], []) => Some(ModuleSource::Project(Path::new("."))),
            (_, [], []) => None,
            (_, [], _) => Some(ModuleSource::Named(names)),
            _ => Some(ModuleSource::LeanPath { directories, names }),
        };
        let files = files.iter().map(|path| match path.is_dir() {
            true => wrap_modules(ModuleSource::Project(path)),
            false => InputSource::File(path),
        });
        files.chain(modules.map(wrap_modules)).collect()
    }

    pub fn list_files(&self) -> FileSet {
        FileSet {
            inputs: [
                self.files.clone(),
                Vec::from_iter(self.statements.clone()),
                self.columns.list_inputs(),
            ]
            .concat(),
            reports: Vec::from_iter(get_check_proof_report(self.output.report_dir.as_deref())),
            artifacts: Vec::from_iter(self.baseline.write_sorry_baseline.clone()),
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let start = Instant::now();
    let Arguments { only, no_cache, shard, output, columns, .. } = arguments;
    let sources = arguments.list_sources();
    let is_file = |source: &InputSource| matches!(source, InputSource::File(_));
    if shard.is_some() && (sources.len() > 1 || sources.iter().any(is_file)) {
        return Err("--shard needs one Lake project or compiled modules, and no other input".into());
    }
    let mut panel = columns.build_panel(&Vec::from_iter(list_rust_names()), Layer::Full)?;
    panel.print_mode = PrintMode::from_flag(arguments.explicit);
    let uses_cache = !no_cache && !sources.iter().all(is_file);
    let cache_directory = uses_cache.then(get_cache_directory).transpose()?;
    let cache = cache_directory.as_deref().map(ResultCache::new);
    let (cache, computes_digests) = (cache.as_ref(), output.includes_digests());
    let lock = arguments.statements.as_deref().map(read_lock).transpose()?;
    let lock = lock.as_ref().map(|(lock, digest)| (lock, digest));
    let check = CheckProof { sources, only, computes_digests, cache, shard: *shard, lock };
    let report_path = get_check_proof_report(output.report_dir.as_deref());
    let report = arguments.baseline.run_with_baseline(panel, |panel| check.run(panel, start))?;
    Ok(output.write_report(report, report_path.as_deref(), arguments.verbose))
}
