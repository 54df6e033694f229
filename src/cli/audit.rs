//! `verum audit`.

pub(super) mod fuzz;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;

use super::files::FileSet;
use super::options::ColumnOptions;
use super::output::{Error, OutputOptions};
use crate::audit::{AxiomGate, Bundle, Gate, GateError, KernelGate, LeanGate, RosterGate};
use crate::lean::toolchain::Toolchain;
use crate::report::model::Status;
use crate::runner::panel::{list_builtin_names, list_rust_names};
use crate::runner::{Panel, ReportBuilder};
use crate::syntax::Layer;

const DEFAULT_REPORT_DIRECTORY: &str = "target/audit-reports";
/// Where the Lean gate saves the battery that it checked, relative to the report directory.
const LEAN_BATTERY: &str = "differential-lean/battery.json";
/// Where the kernel gate saves failing certificates as exports, relative to the report directory.
const BATTERY_FINDINGS: &str = "battery-findings";

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    gate: GateFlags,
    /// Use this battery, certificate or Lean export instead of the built-in battery, or as the
    /// fuzzer's seeds
    #[arg(long, value_name = "PATH")]
    battery: Option<PathBuf>,
    /// For the roster: build and read the proofs of this checkout, not the embedded ones
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,
    /// First install the pinned Lean, if it is missing
    #[arg(long)]
    install_lean: bool,
    #[command(flatten)]
    fuzz: fuzz::FuzzOptions,
    #[command(flatten)]
    output: OutputOptions,
    /// With --bundle, print each gate's tables and details, not only its summary and failures
    #[arg(long, help_heading = "Output")]
    verbose: bool,
    #[command(flatten)]
    columns: ColumnOptions,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct GateFlags {
    /// Run the battery through the three in-process kernels
    #[arg(long)]
    differential_kernel: bool,
    /// Run the battery and the regressions through the Lean checkers as well
    #[arg(long)]
    differential_lean_checker: bool,
    /// Run generated and mutated certificates through the kernels
    #[arg(long)]
    differential_kernel_fuzz: bool,
    /// Validate the rule manifest against the docs, the battery and the Lean proofs
    #[arg(long)]
    kernel_v0_roster: bool,
    /// List each axiom in use, with its framework, citation and dependants
    #[arg(long)]
    framework_axioms: bool,
    /// Run every gate, and merge all columns into one matrix
    #[arg(long)]
    bundle: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum GateKind {
    Kernel,
    Lean,
    Fuzz,
    Roster,
    Axioms,
    Bundle,
}

/// Each gate with its flag and its files in the report directory, the report first.
const GATES: [(GateKind, &str, &[&str]); 6] = [
    (GateKind::Kernel, "--differential-kernel", &["differential-kernel.json"]),
    (
        GateKind::Lean,
        "--differential-lean-checker",
        &["differential-lean/agreement.json", LEAN_BATTERY],
    ),
    (GateKind::Fuzz, "--differential-kernel-fuzz", &["differential-kernel-fuzz.json"]),
    (GateKind::Roster, "--kernel-v0-roster", &["kernel-v0-roster.json"]),
    (GateKind::Axioms, "--framework-axioms", &["framework-axioms.json"]),
    (GateKind::Bundle, "--bundle", &["bundle.json"]),
];

impl GateFlags {
    fn get_kind(&self) -> GateKind {
        match self {
            GateFlags { differential_kernel: true, .. } => GateKind::Kernel,
            GateFlags { differential_lean_checker: true, .. } => GateKind::Lean,
            GateFlags { differential_kernel_fuzz: true, .. } => GateKind::Fuzz,
            GateFlags { kernel_v0_roster: true, .. } => GateKind::Roster,
            GateFlags { framework_axioms: true, .. } => GateKind::Axioms,
            _ => GateKind::Bundle,
        }
    }
}

/// The report files of the gates that `is_selected` accepts, given their kind and flag.
fn list_reports(
    directory: Option<&Path>,
    is_selected: impl Fn(GateKind, &str) -> bool,
) -> Vec<PathBuf> {
    let directory = directory.unwrap_or(Path::new(DEFAULT_REPORT_DIRECTORY));
    let gates = GATES.into_iter().filter(|&(kind, flag, _)| is_selected(kind, flag));
    gates.flat_map(|(_, _, files)| files).map(|file| directory.join(file)).collect()
}

/// The report files of each gate whose flag is among the unparsed `arguments`.
pub fn list_reports_of_flags(arguments: &[&OsStr], directory: Option<&Path>) -> Vec<PathBuf> {
    list_reports(directory, |_, flag| arguments.contains(&OsStr::new(flag)))
}

impl Arguments {
    fn get_report_directory(&self) -> &Path {
        self.output.report_dir.as_deref().unwrap_or(Path::new(DEFAULT_REPORT_DIRECTORY))
    }

    fn list_reports(&self) -> Vec<PathBuf> {
        list_reports(self.output.report_dir.as_deref(), |kind, _| kind == self.gate.get_kind())
    }

    pub fn list_files(&self) -> FileSet {
        FileSet {
            inputs: self.battery.iter().cloned().chain(self.columns.list_inputs()).collect(),
            reports: self.list_reports(),
            artifacts: match self.gate.get_kind() {
                GateKind::Fuzz | GateKind::Bundle => {
                    self.fuzz.list_replaceable_findings(self.get_report_directory())
                }
                _ => Vec::new(),
            },
        }
    }

    fn create_gate(&self) -> Result<Box<dyn Gate + '_>, GateError> {
        let (battery, checkout) = (self.battery.as_deref(), self.sources.as_deref());
        let directory = self.get_report_directory();
        let create_fuzz_gate = |corpus| self.fuzz.create_gate(corpus, &self.columns, directory);
        Ok(match self.gate.get_kind() {
            GateKind::Kernel => {
                let includes_regressions = !self.columns.ndjson_externals.is_empty();
                let findings_directory =
                    includes_regressions.then(|| directory.join(BATTERY_FINDINGS));
                Box::new(KernelGate { battery, includes_regressions, findings_directory })
            }
            GateKind::Lean => {
                Box::new(LeanGate { battery, saved_battery_path: directory.join(LEAN_BATTERY) })
            }
            GateKind::Fuzz => Box::new(create_fuzz_gate(battery)),
            GateKind::Roster => {
                let gate = RosterGate { checkout };
                if battery.is_some() {
                    return Err(GateError::InProcessOnly { gate: gate.get_name() });
                }
                Box::new(gate)
            }
            GateKind::Axioms => Box::new(AxiomGate { battery }),
            GateKind::Bundle => {
                Box::new(Bundle { battery, checkout, fuzz: create_fuzz_gate(None) })
            }
        })
    }

    fn build_panel(&self) -> Result<Panel, Error> {
        self.install_lean.then(Toolchain::install).transpose()?;
        let default_names: Vec<_> = match self.gate.get_kind() {
            GateKind::Lean | GateKind::Bundle => list_builtin_names().collect(),
            _ => list_rust_names().collect(),
        };
        let external_layer = if self.battery.is_some() { Layer::Full } else { Layer::Core };
        self.columns.build_panel(&default_names, external_layer)
    }
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let start = Instant::now();
    let gate = arguments.create_gate()?;
    let report = match arguments.build_panel() {
        Ok(panel) => {
            gate.validate_panel(&panel)?;
            gate.run(&panel, start)
        }
        Err(error) => {
            let panel = Panel { columns: Vec::new(), ..Panel::default() };
            let mut report = ReportBuilder::new(gate.get_name(), &panel, start);
            report.add_problem(Status::NoVerdict, error);
            report.finish()
        }
    };
    Ok(arguments.output.write_report(report, Some(&arguments.list_reports()[0]), arguments.verbose))
}
