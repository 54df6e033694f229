//! `verum compare`.

use std::path::{Path, PathBuf};
use std::slice;
use std::time::Instant;

use clap::Args;

use super::files::FileSet;
use super::options::ColumnOptions;
use super::output::{Error, OutputOptions};
use crate::audit::Gate;
use crate::audit::compare::nanoda::{NanodaConfig, is_nanoda};
use crate::audit::compare::{Challenge, Compare, Solution};
use crate::audit::statement_input::{StatementReader, StatementSource};
use crate::format::lean_printer::PrintMode;
use crate::format::read_text;
use crate::lean::toolchain::get_cache_directory;
use crate::policy::statements::Config;
use crate::report::model::{InputDigest, Role, Status};
use crate::runner::Panel;
use crate::runner::cache::ResultCache;
use crate::runner::input::ModuleSource;
use crate::runner::panel::{list_builtin_names, list_rust_names};
use crate::syntax::Layer;

#[derive(Args)]
#[command(mut_arg("sorry_baseline", |argument| argument.hide(true)))]
pub struct Arguments {
    /// The challenge's configuration, in the format of leanprover/comparator
    #[arg(value_name = "CONFIG.json", conflicts_with = "externals")]
    config: PathBuf,
    /// Read compiled modules from this directory, and never run lake; may be repeated
    #[arg(long, value_name = "DIRECTORY")]
    lean_path: Vec<PathBuf>,
    /// Read the challenge from this export, instead of challenge_module
    #[arg(long, value_name = "FILE")]
    challenge_export: Option<PathBuf>,
    /// A solution: this export; may be repeated
    #[arg(long, value_name = "FILE")]
    solution_export: Vec<PathBuf>,
    /// A solution: this module, instead of solution_module; may be repeated
    #[arg(long, value_name = "NAME")]
    solution_module: Vec<String>,
    /// A solution: solution_module in this directory of compiled modules, which may have no links.
    /// It is searched before --lean-path for imports, and never for the challenge; may be repeated
    #[arg(long, value_name = "DIRECTORY")]
    solution_path: Vec<PathBuf>,
    /// Neither read nor write the cached outlines of modules
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    output: OutputOptions,
    /// Print Lean statements with all arguments and universe levels, and without operators
    #[arg(long, help_heading = "Output")]
    explicit: bool,
    #[command(flatten)]
    columns: ColumnOptions,
}

pub fn get_report_path(directory: Option<&Path>) -> Option<PathBuf> {
    directory.map(|directory| directory.join("compare.json"))
}

/// The modules `names`, in `directories` or, if there are none, as lake finds them.
pub fn select_modules<'a>(directories: &'a [PathBuf], names: &'a [String]) -> StatementSource<'a> {
    StatementSource::Modules(match directories {
        [] => ModuleSource::Named(names),
        _ => ModuleSource::LeanPath { directories, names },
    })
}

impl Arguments {
    pub fn list_files(&self) -> FileSet {
        let files = [&self.config].into_iter().chain(&self.challenge_export);
        let files = files.chain(&self.solution_export).cloned();
        FileSet {
            inputs: files.chain(self.columns.list_inputs()).collect(),
            reports: Vec::from_iter(get_report_path(self.output.report_dir.as_deref())),
            ..FileSet::default()
        }
    }

    /// `search_paths` has the directories for each `--solution-path`.
    fn list_solutions<'a>(
        &'a self,
        module: &'a String,
        search_paths: &'a [Vec<PathBuf>],
    ) -> Vec<Solution<'a>> {
        let create_solution = |source: StatementSource<'a>| Solution {
            name: source.format_name(),
            source,
            directory: None,
        };
        let find_module =
            |name| create_solution(select_modules(&self.lean_path, slice::from_ref(name)));
        let mut solutions = Vec::from_iter(self.solution_module.iter().map(find_module));
        solutions.extend(search_paths.iter().map(|directories| Solution {
            name: directories[0].display().to_string(),
            source: select_modules(directories, slice::from_ref(module)),
            directory: Some(&directories[0]),
        }));
        let exports = self.solution_export.iter().map(|path| StatementSource::Export(path));
        solutions.extend(exports.map(create_solution));
        if solutions.is_empty() { vec![find_module(module)] } else { solutions }
    }

    /// The cache, unless a project or a solution could have brought its entries.
    fn open_cache(&self) -> Result<Option<ResultCache>, Error> {
        if self.no_cache {
            return Ok(None);
        }
        let cache = ResultCache::new(&get_cache_directory()?);
        Ok(cache.find_enclosing_project(Path::new(".")).is_none().then_some(cache))
    }
}

/// Adds a column for each external kernel of `config`. The result must outlive their runs.
fn add_external_kernels(
    config: &Config,
    options: &ColumnOptions,
    panel: &mut Panel,
) -> Result<Option<NanodaConfig>, Error> {
    let kernels = config.list_external_kernels();
    let has_nanoda = kernels.keys().any(|name| is_nanoda(name));
    let nanoda = has_nanoda.then(|| NanodaConfig::new(&panel.policy)).transpose()?;
    for (name, mut command) in kernels {
        if list_builtin_names().any(|other| other == name)
            || panel.columns.iter().any(|column| column.name == name)
        {
            return Err(format!("the name `{name}` in external_kernels is taken").into());
        }
        if let Some(nanoda) = nanoda.as_ref().filter(|_| is_nanoda(&name)) {
            command = nanoda.wrap_command(&command);
        }
        panel.columns.push(options.build_ndjson_column(&name, (&command[0], &command[1..])));
    }
    Ok(nanoda)
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let start = Instant::now();
    let Arguments { config: path, lean_path, output, columns, .. } = arguments;
    let (text, digest) = read_text(path)?;
    let config = Config::parse(&text).map_err(|error| error.in_file(path.display()))?;
    let base_panel = columns.build_panel(&Vec::from_iter(list_rust_names()), Layer::Full)?;
    if base_panel.policy.sorry_baseline.is_some() {
        return Err("compare does not take --sorry-baseline, since a solution chooses the names \
            of its declarations and could use sorry under a listed one"
            .into());
    }
    let (cache, computes_digests) = (arguments.open_cache()?, output.includes_digests());
    let reader = StatementReader { panel: &base_panel, cache: cache.as_ref(), computes_digests };
    let source = match &arguments.challenge_export {
        Some(path) => StatementSource::Export(path),
        None => select_modules(lean_path, slice::from_ref(&config.challenge_module)),
    };
    let challenge = &Challenge::from_config(config.clone(), reader, source)?;
    let (policy, print_mode) = (challenge.policy.clone(), PrintMode::from_flag(arguments.explicit));
    let mut panel = Panel { policy, print_mode, ..base_panel.clone() };
    let _nanoda_config = add_external_kernels(&config, columns, &mut panel)
        .map_err(|error| format!("{}: {error}", path.display()))?;
    let prepend_directory = |directory| [slice::from_ref(directory), lean_path].concat();
    let search_paths: Vec<_> = arguments.solution_path.iter().map(prepend_directory).collect();
    let solutions = arguments.list_solutions(&config.solution_module, &search_paths);
    let config_digest = InputDigest::new(Role::Statements, path.display(), digest);
    let compare = Compare { challenge, solutions, reader, config_digest };
    compare.validate_panel(&panel)?;
    let report_path = get_report_path(output.report_dir.as_deref());
    Ok(output.write_report(compare.run(&panel, start), report_path.as_deref(), false))
}
