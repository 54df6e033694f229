//! `verum reduce`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::files::FileSet;
use super::input_options::InputOptions;
use super::options::ColumnOptions;
use super::output::{Error, print_error, write_stdout};
use crate::audit::reduce::{BugReport, ReduceCommand, ReduceCommandError};
use crate::format::Input;
use crate::fuzz::disagreement::{InputSize, ReduceError, ReductionLimits};
use crate::report::escape::escape_line;
use crate::report::model::Status;
use crate::report::render::findings::list_diagnosis_fields;
use crate::report::render::format_finding;
use crate::report::render::text::format_count;
use crate::runner::Panel;
use crate::runner::panel::list_rust_names;
use crate::syntax::Layer;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: InputOptions,
    /// Where to write the result: an export or, if no export has the disagreement, a certificate
    #[arg(long, short, value_name = "SMALL")]
    output: PathBuf,
    /// Runs of child processes, after which the smallest result so far is written
    #[arg(long, value_name = "N", help_heading = "Limits")]
    #[arg(default_value_t = ReductionLimits::default().max_runs)]
    max_runs: usize,
    /// Candidates to try, after which the smallest result so far is written
    #[arg(long, value_name = "N", help_heading = "Limits")]
    #[arg(default_value_t = ReductionLimits::default().max_candidates)]
    max_candidates: usize,
    #[command(flatten)]
    columns: ColumnOptions,
}

impl Arguments {
    pub fn list_files(&self) -> FileSet {
        let inputs = self.selection.get_file().map(Path::to_owned).into_iter();
        let inputs = inputs.chain(self.columns.list_inputs()).collect();
        FileSet { inputs, artifacts: vec![self.output.clone()], ..FileSet::default() }
    }
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let &Arguments { ref selection, ref output, max_runs, max_candidates, ref columns } = arguments;
    let panel = &columns.build_panel(&Vec::from_iter(list_rust_names()), Layer::Full)?;
    // Child processes get only what the reducer writes, so they need no copy of the input.
    let loaded = selection.load_input(&Panel { columns: Vec::new(), ..panel.clone() })?;
    let command = ReduceCommand {
        panel,
        names: &selection.list_names(),
        limits: ReductionLimits { max_runs, max_candidates },
        lean_timeout: columns.limits.timeout,
        output_path: output,
    };
    match command.run(&loaded.input) {
        Ok(report) => write_stdout(|out| write_bug_report(&report, output, out))?,
        Err(error @ ReduceCommandError::Reduce(ReduceError::NoDisagreement)) => {
            print_error(&format_args!("{}: {error}", loaded.name));
            return Ok(Status::Failed);
        }
        Err(error) => return Err(error.into()),
    }
    Ok(Status::Passed)
}

fn write_bug_report(report: &BugReport, path: &Path, out: &mut dyn Write) -> io::Result<()> {
    let BugReport { reduction, original_size, size, row, diagnosis } = report;
    let line_count = reduction.document.text.iter().filter(|&&byte| byte == b'\n').count();
    let form = match reduction.document.input {
        Input::Export(_) => format!("an export of {}", format_count(line_count, "line")),
        Input::Battery(_) => "a certificate, since no export has the disagreement".to_owned(),
    };
    let runs = format_count(reduction.effort.run_count, "run");
    let candidates = format_count(reduction.effort.candidate_count, "candidate");
    let mut fields = list_diagnosis_fields(diagnosis, row);
    fields.push((
        "reduced",
        format!("from {} to {}", format_size(*original_size), format_size(*size)),
    ));
    fields.push(("effort", format!("{candidates}, {runs} of child processes")));
    fields.extend(reduction.stop_reason.map(|reason| ("stopped", reason.to_string())));
    fields.push(("saved as", format!("{}, {form}", path.display())));
    writeln!(out, "{}", format_finding(row))?;
    fields
        .iter()
        .try_for_each(|(label, value)| writeln!(out, "  {label:11}  {}", escape_line(value)))
}

fn format_size(InputSize { declaration_count, term_count }: InputSize) -> String {
    format!(
        "{} and {}",
        format_count(declaration_count, "declaration"),
        format_count(term_count, "term")
    )
}
