//! The invocations of `lake` that resolve modules. None of them builds anything.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::artifacts::{ImportArtifacts, is_in_artifact_cache, list_parts};
use super::invocation::{capture_lake_output, parse_result, run_check, split_arguments};
use super::names::{format_name, format_specs};
use super::origin::get_toolchain_library;
use super::sources::Sources;
use crate::format::module::{ModuleFiles, ModuleName};
use crate::lean::command::extract_stdout;
use crate::lean::error::{LeanError, ModuleError, add_path_context};
use crate::lean::toolchain::Toolchain;
use crate::parallel::spawn_or_defer;

/// Without a manifest, Lake resolves dependencies, and would otherwise update `lean-toolchain`.
const KEEP_TOOLCHAIN: &str = "--keep-toolchain";

/// `--no-cache` disables the download of dependencies' builds, not the local artifact cache.
const CHECK_OPTIONS: [&str; 6] =
    ["--no-build", "--no-cache", KEEP_TOOLCHAIN, "--quiet", "--log-level=error", "--no-ansi"];

/// The `lake` of one project.
#[derive(Clone)]
pub(super) struct Lake {
    executable: Executable,
    directory: PathBuf,
    /// The specifiers that start each query. Their results are ignored.
    leading_specs: Vec<String>,
}

#[derive(Clone)]
enum Executable {
    /// A project chooses its own Lean, through the `lake` that its user runs.
    OnPath(PathBuf),
    Pinned(Toolchain),
}

/// The directories that `lake env` prints.
pub(super) struct LakeEnvironment {
    /// The build outputs of each package, in Lake's order.
    pub package_libraries: Vec<PathBuf>,
    pub toolchain_library: PathBuf,
    /// The source directory of each library of each package.
    pub source_directories: Vec<PathBuf>,
}

/// Modules of the workspace that Lake reports as up to date.
pub(super) struct BuiltModules {
    /// The files of each name that was queried.
    pub targets: Vec<ModuleFiles>,
    /// An import can differ from the target of the same name: the root of an executable is a
    /// target, but is not importable.
    pub imports: Vec<ModuleFiles>,
}

/// A module of the workspace, as `lake build +NAME` means it.
#[derive(Clone)]
pub(super) struct Target {
    pub name: ModuleName,
    pub source: PathBuf,
    /// The direct imports that are modules of the workspace, in Lean's syntax.
    imports: Vec<String>,
}

#[derive(Deserialize)]
struct Header {
    #[serde(rename = "isModule")]
    is_module: bool,
}

impl Header {
    /// Lake fails on the facet of a part that the module lacks, and its `importAllArts` facet
    /// omits the private part.
    fn get_part_facets(&self) -> &'static [&'static str] {
        if self.is_module { &["olean.server", "olean.private"] } else { &[] }
    }
}

impl Target {
    pub fn parse_imports(&self) -> impl Iterator<Item = ModuleName> {
        self.imports.iter().map(|text| ModuleName::parse(text))
    }
}

pub(super) fn collect_names(targets: &[Target]) -> Vec<ModuleName> {
    targets.iter().map(|target| target.name.clone()).collect()
}

impl Lake {
    pub fn find(directory: &Path) -> Result<Lake, LeanError> {
        let executable = match which::which("lake") {
            Ok(path) => Executable::OnPath(path),
            Err(_) => Executable::Pinned(Toolchain::find()?),
        };
        Ok(Lake { executable, directory: directory.to_owned(), leading_specs: Vec::new() })
    }

    /// A module that is in a library and is the root of an executable has two configurations, and
    /// Lake uses the one that it meets first. For the result, that is the one in `libraries`.
    pub fn prefer_libraries(&self, libraries: &BTreeSet<ModuleName>) -> Lake {
        let specs = libraries.iter().map(|name| format!("@/{}:leanArts", format_name(name)));
        Lake { leading_specs: specs.collect(), ..self.clone() }
    }

    fn create_command<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> duct::Expression {
        let command = match &self.executable {
            Executable::OnPath(path) => duct::cmd(path, arguments),
            Executable::Pinned(toolchain) => toolchain.create_command("lake", arguments),
        };
        command.dir(&self.directory)
    }

    /// Runs a command that does not depend on the state of the build.
    fn run_command(&self, subcommand: &str, arguments: &[&str]) -> Result<String, LeanError> {
        let description = format!("lake {subcommand}");
        let command = self.create_command([&[KEEP_TOOLCHAIN, subcommand], arguments].concat());
        extract_stdout(capture_lake_output(command, &description)?, description)
    }

    /// Writes the root package's configuration as TOML to the new file `path`.
    pub fn translate_config(&self, path: &Path) -> Result<(), LeanError> {
        let path = std::path::absolute(path).map_err(add_path_context(path))?;
        self.run_command("translate-config", &["toml", &path.to_string_lossy()]).map(drop)
    }

    pub fn query_environment(&self) -> Result<LakeEnvironment, LeanError> {
        let environment = self.run_command("env", &[])?;
        let get_variable = |name: &str| {
            let value =
                environment.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
            let cause = format!("{name} is missing");
            value.ok_or(ModuleError::UnexpectedOutput { subcommand: "env", cause })
        };
        let toolchain_library = get_toolchain_library(get_variable("LEAN_SYSROOT")?.as_ref());
        let split_paths = |list| std::env::split_paths(list).map(|path| self.directory.join(path));
        // Lake lists the packages, then the toolchain, then the `LEAN_PATH` that it inherited.
        let libraries = split_paths(get_variable("LEAN_PATH")?);
        let package_libraries = libraries.take_while(|path| *path != toolchain_library).collect();
        let source_directories = split_paths(get_variable("LEAN_SRC_PATH")?).collect();
        Ok(LakeEnvironment { package_libraries, toolchain_library, source_directories })
    }

    /// The JSON result of each of `specs`, which are facets of the modules `names`.
    fn run_query(
        &self,
        specs: &[String],
        names: &[ModuleName],
    ) -> Result<impl Iterator<Item = String> + use<>, LeanError> {
        let mut results = Vec::new();
        // No batch is empty: without a specifier, Lake would query the default targets.
        for batch in split_arguments(specs) {
            let arguments = ["query", "--json"].into_iter().chain(CHECK_OPTIONS);
            let batch_specs = self.leading_specs.iter().chain(batch).map(String::as_str);
            let command = self.create_command(arguments.chain(batch_specs));
            let stdout = run_check(command, "lake query", names)?;
            let lines = Vec::from_iter(stdout.lines());
            // The results are last: a lakefile may print too.
            let first_index = lines.len().saturating_sub(batch.len());
            results.extend(lines[first_index..].iter().copied().map(str::to_owned));
        }
        if results.len() < specs.len() {
            let cause = format!("{} results for {} targets", results.len(), specs.len());
            return Err(ModuleError::UnexpectedOutput { subcommand: "query", cause }.into());
        }
        Ok(results.into_iter())
    }

    /// The value of `facet` for each of `names`.
    fn query_facet<T: DeserializeOwned>(
        &self,
        names: &[ModuleName],
        facet: &str,
    ) -> Result<Vec<T>, LeanError> {
        let specs = Vec::from_iter(names.iter().flat_map(|name| format_specs(name, &[facet])));
        self.run_query(&specs, names)?.map(|line| Ok(parse_result("query", Some(line))?)).collect()
    }

    /// The modules of `sources`, each with its imports for which `is_omitted` does not hold. One
    /// that has no such import is omitted. Lake reads only their headers.
    pub fn query_importers(
        &self,
        sources: &Sources,
        is_omitted: impl Fn(&ModuleName) -> bool,
    ) -> Result<Vec<Target>, LeanError> {
        let names = Vec::from_iter(sources.modules.keys().cloned());
        let import_lists: Vec<Vec<String>> = self.query_facet(&names, "imports")?;
        let targets =
            sources.modules.iter().zip(import_lists).map(|((name, source), mut imports)| {
                imports.retain(|text| !is_omitted(&ModuleName::parse(text)));
                Target { name: name.clone(), source: source.path.clone(), imports }
            });
        Ok(targets.filter(|target| !target.imports.is_empty()).collect())
    }

    /// Those of `names` that are modules of the workspace. Lake reads only their headers.
    pub fn query_targets(&self, names: &[ModuleName]) -> Result<Vec<Target>, LeanError> {
        let specs = names.iter().flat_map(|name| format_specs(name, &["lean", "imports"]));
        let mut results = match self.run_query(&Vec::from_iter(specs), names) {
            // Lake stops at the first unknown name, and prints it ambiguously, without `«»`.
            Err(LeanError::Module(ModuleError::LakeFailed { output, .. }))
                if output.lines().last().is_some_and(is_unknown_module_error) =>
            {
                let halves = split_batch(names).map(|half| self.query_targets(half));
                return Ok(halves.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect());
            }
            result => result?,
        };
        let parse_target = |name: &ModuleName| {
            Ok(Target {
                name: name.clone(),
                source: parse_result("query", results.next())?,
                imports: parse_result("query", results.next())?,
            })
        };
        names.iter().map(parse_target).collect()
    }

    /// The files of `names`, and of the transitive imports of those of them that `list_importers`
    /// returns. Fails unless `names` and all that they import are up to date.
    pub fn query_modules(
        &self,
        names: &[ModuleName],
        list_importers: impl Fn() -> Result<Vec<Target>, LeanError> + Sync,
    ) -> Result<BuiltModules, LeanError> {
        let query_setup = || -> Result<_, LeanError> {
            let importers = list_importers()?;
            Ok((self.run_setup_file(&importers), importers))
        };
        let (targets, setup) = std::thread::scope(|scope| {
            let join_setup = spawn_or_defer(scope, &query_setup);
            (self.query_files(names), join_setup())
        });
        let (targets, (imports, importers)) = (targets?, setup?);
        Ok(BuiltModules { targets, imports: self.retry_in_halves(imports, &importers)? })
    }

    fn query_files(&self, names: &[ModuleName]) -> Result<Vec<ModuleFiles>, LeanError> {
        let paths: Vec<PathBuf> = self.query_facet(names, "olean")?;
        let modules = names.iter().zip(paths).map(|(name, path)| ModuleFiles {
            name: name.clone(),
            parts: list_parts(self.directory.join(path)),
        });
        let mut modules = Vec::from_iter(modules);
        let cached = modules
            .iter_mut()
            .filter(|module| is_in_artifact_cache(&module.name, &module.parts[0]));
        self.add_cached_parts(cached.collect())?;
        Ok(modules)
    }

    /// In the artifact cache, the path of an `.olean` file does not determine the other parts.
    fn add_cached_parts(&self, modules: Vec<&mut ModuleFiles>) -> Result<(), LeanError> {
        let names = Vec::from_iter(modules.iter().map(|module| module.name.clone()));
        let headers: Vec<Header> = self.query_facet(&names, "header")?;
        let specs = names.iter().zip(&headers);
        let specs = specs.flat_map(|(name, header)| format_specs(name, header.get_part_facets()));
        let mut results = self.run_query(&Vec::from_iter(specs), &names)?;
        for (module, header) in modules.into_iter().zip(headers) {
            for _ in header.get_part_facets() {
                let path: PathBuf = parse_result("query", results.next())?;
                module.parts.push(self.directory.join(path));
            }
        }
        Ok(())
    }

    /// Repeats [`Lake::run_setup_file`] on each half of `targets` if its `result` is an error: the
    /// configuration of one target need not suit the imports of another.
    fn retry_in_halves(
        &self,
        result: Result<Vec<ModuleFiles>, LeanError>,
        targets: &[Target],
    ) -> Result<Vec<ModuleFiles>, LeanError> {
        if result.is_ok() || targets.len() <= 1 {
            return result;
        }
        let halves =
            split_batch(targets).map(|half| self.retry_in_halves(self.run_setup_file(half), half));
        Ok(halves.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Queries the setup of one of `targets` as if it had the imports of them all. For a file
    /// outside the workspace, Lake would demand shared libraries that `lake build` does not make.
    fn run_setup_file(&self, targets: &[Target]) -> Result<Vec<ModuleFiles>, LeanError> {
        #[derive(Deserialize)]
        struct Setup {
            #[serde(rename = "importArts")]
            import_artifacts: BTreeMap<String, ImportArtifacts>,
        }
        let imports = targets.iter().flat_map(|target| &target.imports);
        let imports = BTreeMap::from_iter(imports.map(|text| (ModuleName::parse(text), text)));
        // Lake refuses a file that imports itself.
        let host = targets.iter().min_by_key(|target| imports.contains_key(&target.name));
        let Some(host) = host.filter(|_| !imports.is_empty()) else { return Ok(Vec::new()) };
        let imports = Vec::from_iter(imports.values().map(
            |name| json!({"module": name, "importAll": false, "isExported": true, "isMeta": false}),
        ));
        // A file without a `module` header gets every part of every transitive import.
        let header = json!({"isModule": false, "imports": imports});
        let source = host.source.to_string_lossy();
        let arguments = ["setup-file"].into_iter().chain(CHECK_OPTIONS).chain([&*source, "-"]);
        let command = self.create_command(arguments).stdin_bytes(format!("{header}\n"));
        let stdout = run_check(command, "lake setup-file", &collect_names(targets))?;
        let setup: Setup = parse_result("setup-file", stdout.lines().last().map(str::to_owned))?;
        let modules = setup.import_artifacts.into_iter();
        Ok(Vec::from_iter(modules.map(|(name, artifacts)| {
            artifacts.into_module_files(ModuleName::parse(&name), &self.directory)
        })))
    }
}

/// The two halves of `batch`, or nothing if it has a single item.
fn split_batch<T>(batch: &[T]) -> impl Iterator<Item = &[T]> {
    batch.chunks(batch.len().div_ceil(2)).filter(|half| half.len() < batch.len())
}

fn is_unknown_module_error(line: &str) -> bool {
    line.starts_with("error: unknown module ")
}
