//! Times `verum` against its peers, as whole processes: `cargo bench --bench speed -- --help`.

mod certificates;
mod enlarge;
mod export_lines;
mod gates;
mod generated_project;
mod inputs;
mod instructions;
mod library;
mod measure;
#[allow(dead_code)] // Only the tests declare axioms and unsafe definitions.
mod olean_writer;
mod pigeonhole;
mod project;
mod scale;
mod shape_inputs;
mod shapes;
mod smt;
mod solvers;
mod table;

use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};

use measure::{Benchmark, Schedule};
use table::{RowId, RowKind, Table};

const VERUM: &str = env!("CARGO_BIN_EXE_verum");
/// Each type checker's label, and the option that runs it alone.
const KERNELS: [(&str, &str); 2] =
    [("A", "--kernel proof_checker"), ("B", "--kernel proof_checker_nbe")];

#[derive(Parser)]
struct Arguments {
    /// What to time [default: everything but `scale`, `project-scale` and `instructions`]
    #[arg(value_enum)]
    suites: Vec<Suite>,
    #[command(flatten)]
    schedule: Schedule,
    /// A checker of Lean exports, which gets the file as its last argument; may be repeated
    #[arg(long, value_name = "NAME=COMMAND", value_parser = parse_peer)]
    peer: Vec<Peer>,
    /// A checker of core batteries, which gets the file as its last argument; may be repeated
    #[arg(long, value_name = "NAME=COMMAND", value_parser = parse_peer)]
    core_peer: Vec<Peer>,
    /// The modules of the `library` suite
    #[arg(long, value_name = "NAME", default_values = ["Init", "Std"])]
    module: Vec<String>,
    /// Batteries for the `core` suite, in addition to the generated ones
    #[arg(long, value_name = "FILE", num_args = 1..)]
    battery: Vec<PathBuf>,
    /// The size of the `scale` suite's export, which is written to the temporary directory
    #[arg(long, value_name = "SIZE", default_value_t = 6.3)]
    gigabytes: f64,
    /// The number of modules in the `project-scale` suite, whose files take 0.6 MB each
    #[arg(long, value_name = "N", default_value_t = 8000)]
    module_count: usize,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Suite {
    /// Each gate, and a battery at two sizes
    Gates,
    /// Both fragments, at two lengths of campaign
    Fuzz,
    /// Every format of report, at two sizes
    Reports,
    /// Expensive core certificates, at sizes that grow tenfold
    Core,
    /// Certificates on which a checker easily takes quadratic time, at two sizes
    Shapes,
    /// Lean's own libraries, against leanchecker and the peers
    Library,
    /// SAT proofs, against Lean's verified LRAT checker
    Solvers,
    /// An SMT proof, at two sizes
    Smt,
    /// An export the size of Mathlib's, and a tenth of it
    Scale,
    /// Compiled modules: after an edit, with --only, and against reading their export
    Project,
    /// Generated modules the size of Mathlib's, and a tenth of them
    ProjectScale,
    /// The instructions of A and B on Init; it needs valgrind, and fails on a regression of 5%
    Instructions,
}

#[derive(Clone)]
struct Peer {
    name: String,
    command: Vec<String>,
}

impl Peer {
    fn add_to_table(&self, table: &mut Table, file: &Path) -> RowId {
        table.add_row(
            RowKind::Peer,
            &self.name,
            [&self.command[..], &[file.display().to_string()]].concat(),
        )
    }
}

fn parse_peer(text: &str) -> Result<Peer, String> {
    let (name, command) = text.split_once('=').ok_or("expected NAME=COMMAND")?;
    let mut command = shell_words::split(command).map_err(|error| error.to_string())?;
    // The command runs in another directory, so the program's path is resolved here.
    let program = command.first_mut().ok_or("the command is empty")?;
    *program = which::which(&program).map_err(|error| error.to_string())?.display().to_string();
    Ok(Peer { name: name.to_owned(), command })
}

type BenchResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> BenchResult {
    let Arguments {
        mut suites,
        schedule,
        peer,
        core_peer,
        module,
        battery,
        gigabytes,
        module_count,
        ..
    } = Arguments::parse();
    if suites.is_empty() {
        suites.extend(Suite::value_variants().iter().filter(|suite| {
            !matches!(suite, Suite::Scale | Suite::ProjectScale | Suite::Instructions)
        }));
    }
    let directory = tempfile::tempdir()?;
    let mut bench = Benchmark::new(directory.path(), schedule);
    for suite in suites {
        let bench = &mut bench;
        match suite {
            Suite::Gates => gates::run(bench),
            Suite::Fuzz => gates::run_fuzz(bench),
            Suite::Reports => gates::run_reports(bench),
            Suite::Core => certificates::run_suite(bench, &battery, &core_peer),
            Suite::Shapes => shapes::run_suite(bench),
            Suite::Library => {
                module.iter().try_for_each(|name| library::run_suite(bench, name, &peer))
            }
            Suite::Solvers => solvers::run_suite(bench),
            Suite::Smt => smt::run_suite(bench),
            Suite::Scale => scale::run_suite(bench, gigabytes),
            Suite::Instructions => instructions::run(bench),
            Suite::Project => project::run_suite(bench),
            Suite::ProjectScale => generated_project::run_suite(bench, module_count),
        }?;
    }
    bench.check_failures()
}

/// The command line that runs `verum` with `options` on `files`.
fn build_verum_command(options: &str, files: &[&Path]) -> Vec<String> {
    let files = files.iter().map(|file| file.display().to_string());
    [VERUM].into_iter().chain(options.split_whitespace()).map(String::from).chain(files).collect()
}

/// A table whose first row is the baseline: the cost of starting the process.
fn create_baseline_table() -> Table {
    let mut table = Table::default();
    table.add_row(RowKind::Process, "verum --version", build_verum_command("--version", &[]));
    table
}
