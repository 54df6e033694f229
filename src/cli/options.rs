//! The options that choose columns and limits.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::axiom_options::AxiomOptions;
use super::output::Error;
use super::progress::TerminalProgress;
use crate::audit::probe_files::list_probe_files;
use crate::format::Bounds;
use crate::kernel::Limits;
use crate::runner::ndjson_checker::DEFAULT_MAX_RESIDENT_BYTES;
use crate::runner::panel::list_builtin_names;
use crate::runner::{CheckerSpec, Editions, LoadedManifest, Panel};
use crate::syntax::{Layer, Theory};

#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub struct ColumnOptions {
    /// Run just this column; may be repeated: proof_checker, proof_checker_nbe, kernel_v0,
    /// lean_reference, lean_kernel, all, or the name of an external kernel
    #[arg(long = "kernel", value_name = "NAME")]
    pub kernels: Vec<String>,
    /// Add a column that runs COMMAND on a file; may be repeated
    #[arg(long = "external", value_name = "NAME=COMMAND", value_parser = parse_external)]
    pub externals: Vec<ExternalOption>,
    /// Add a column that runs the Lean kernel COMMAND on an export, and reads its exit status: 0
    /// accept, 1 reject, 2 decline; may be repeated
    #[arg(long = "external-ndjson", value_name = "NAME=COMMAND", value_parser = parse_external)]
    pub ndjson_externals: Vec<ExternalOption>,
    /// The layer that external kernels cover [default: full for your own input, else core]
    #[arg(long, value_name = "LAYER", value_parser = parse_layer)]
    pub external_layer: Option<Layer>,
    /// The latest edition that external kernels cover [default: lean-4.26 for certificates, lean-4.38
    /// for exports]
    #[arg(long, value_name = "EDITION", value_parser = parse_theory)]
    external_theory: Option<Theory>,
    /// Validate kernel_v0 against this manifest instead of the built-in one
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
    /// Threads, and processes of each Lean column [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    axioms: AxiomOptions,
    #[command(flatten)]
    pub limits: LimitOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// Steps for each certificate or declaration, in each in-process kernel
    #[arg(long, value_name = "STEPS", default_value_t = Limits::default().fuel)]
    fuel: u64,
    /// Nested calls in an in-process kernel
    #[arg(long, value_name = "CALLS", default_value_t = Limits::default().depth)]
    max_depth: u32,
    /// Working memory of each thread of an in-process kernel
    #[arg(long, value_name = "MIB", default_value_t = Limits::default().memory >> 20)]
    max_memory: u64,
    /// Size of a number that arithmetic may produce
    #[arg(long, value_name = "BITS", default_value_t = Limits::default().literal_bits)]
    max_literal_bits: u64,
    /// Time that a child process has for each line of output, plus a second per MiB of input
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_seconds)]
    pub timeout: Duration,
    /// Resident memory of each run of an --external-ndjson command
    #[arg(long, value_name = "MIB", default_value_t = DEFAULT_MAX_RESIDENT_BYTES >> 20)]
    external_memory: u64,
    #[command(flatten)]
    pub reader: ReaderOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct ReaderOptions {
    /// Terms inside terms, as written
    #[arg(long, value_name = "DEPTH", default_value_t = Bounds::default().nesting)]
    max_nesting: u32,
    /// Size of a document, or of one line of an export
    #[arg(long, value_name = "MIB", default_value_t = Bounds::default().bytes >> 20)]
    max_input: u64,
    /// Digits in a literal
    #[arg(long, value_name = "DIGITS", default_value_t = Bounds::default().digits)]
    max_digits: usize,
}

impl ReaderOptions {
    pub fn to_bounds(&self) -> Bounds {
        Bounds {
            nesting: self.max_nesting,
            bytes: self.max_input.saturating_mul(1 << 20),
            digits: self.max_digits,
        }
    }
}

#[derive(Clone)]
pub struct ExternalOption {
    pub name: String,
    /// The program and its arguments.
    pub command: Vec<String>,
}

fn parse_external(text: &str) -> Result<ExternalOption, String> {
    let (name, command_line) = text.split_once('=').ok_or("expected NAME=COMMAND")?;
    let command = shell_words::split(command_line).map_err(|error| error.to_string())?;
    if name.is_empty() || command.is_empty() {
        return Err("expected NAME=COMMAND, with neither empty".into());
    }
    if list_builtin_names().chain(["all"]).any(|reserved| reserved == name) {
        return Err(format!("the name `{name}` is taken"));
    }
    Ok(ExternalOption { name: name.to_owned(), command })
}

pub fn parse_layer(text: &str) -> Result<Layer, &'static str> {
    match text {
        "core" => Ok(Layer::Core),
        "full" => Ok(Layer::Full),
        _ => Err("expected `core` or `full`"),
    }
}

fn parse_theory(text: &str) -> Result<Theory, &'static str> {
    Theory::from_name(text).ok_or("expected `lean-4.26`, `lean-4.37` or `lean-4.38`")
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

impl ColumnOptions {
    fn iter_externals(&self) -> impl Iterator<Item = &ExternalOption> {
        self.externals.iter().chain(&self.ndjson_externals)
    }

    /// The files that these options read. Any argument of an external command may name one.
    pub fn list_inputs(&self) -> Vec<PathBuf> {
        let arguments =
            self.iter_externals().flat_map(|external| &external.command).map(PathBuf::from);
        let probes = self.manifest.iter().flat_map(|path| list_probe_files(path));
        let settings = self.manifest.iter().chain(self.axioms.iter_inputs()).cloned();
        settings.chain(probes).chain(arguments).collect()
    }

    /// The panel of the columns that `--kernel` names, or else of `default_names`, with any external
    /// kernels. Those cover `default_layer` unless `--external-layer` is given.
    pub fn build_panel(
        &self,
        default_names: &[&str],
        default_layer: Layer,
    ) -> Result<Panel, Error> {
        let LimitOptions { fuel, max_depth, max_memory, max_literal_bits, .. } = self.limits;
        let mut panel = Panel { progress: &TerminalProgress, ..Panel::default() };
        if let Some(path) = &self.manifest {
            panel.manifest = LoadedManifest::from_file(path)?.into();
        }
        self.axioms.set_policy(&mut panel)?;
        panel.columns = self.build_columns(default_names, default_layer)?;
        let memory = max_memory.saturating_mul(1 << 20);
        panel.limits = Limits { fuel, depth: max_depth, memory, literal_bits: max_literal_bits };
        panel.bounds = self.limits.reader.to_bounds();
        panel.jobs = self.jobs.map_or(panel.jobs, usize::from);
        Ok(panel)
    }

    fn build_columns(
        &self,
        default_names: &[&str],
        default_layer: Layer,
    ) -> Result<Vec<CheckerSpec>, ColumnError> {
        let mut known_names: Vec<_> = list_builtin_names().chain(["all"]).collect();
        known_names.extend(self.iter_externals().map(|external| &*external.name));
        if let Some(name) = self.kernels.iter().find(|name| !known_names.contains(&name.as_str())) {
            return Err(ColumnError::Unknown {
                name: name.clone(),
                known_names: known_names.join(", "),
            });
        }
        let is_selected = |name: &&str| match &self.kernels[..] {
            [] => default_names.contains(name),
            selected => selected.iter().any(|selected| selected == name || selected == "all"),
        };
        let (layer, timeout) = (self.external_layer.unwrap_or(default_layer), self.limits.timeout);
        let editions =
            self.external_theory.map_or(Editions::EXTERNAL_DEFAULT, Editions::from_latest);
        let names = list_builtin_names().filter(is_selected);
        let mut columns: Vec<_> =
            names.filter_map(|name| CheckerSpec::from_builtin_name(name, timeout)).collect();
        for (index, ExternalOption { name, command }) in self.iter_externals().enumerate() {
            if columns.iter().any(|column| column.name == *name) {
                return Err(ColumnError::Duplicate { name: name.clone() });
            }
            let command = (&*command[0], &command[1..]);
            columns.push(match index < self.externals.len() {
                true => CheckerSpec::from_command(name, command, layer, editions, timeout),
                false => self.build_ndjson_column(name, command),
            });
        }
        Ok(columns)
    }

    pub fn build_ndjson_column(&self, name: &str, command: (&str, &[String])) -> CheckerSpec {
        let max_resident_bytes = self.limits.external_memory.saturating_mul(1 << 20);
        let mut column = CheckerSpec::from_ndjson_command(
            name,
            command,
            self.limits.timeout,
            max_resident_bytes,
        );
        column.layer = self.external_layer.unwrap_or(column.layer);
        column.editions = self.external_theory.map_or(column.editions, Editions::from_latest);
        column
    }
}

#[derive(Debug, thiserror::Error)]
enum ColumnError {
    #[error("no kernel is called `{name}`; try {known_names}")]
    Unknown { name: String, known_names: String },
    #[error("two external kernels are called `{name}`")]
    Duplicate { name: String },
}
