//! `verum explain`.

use std::time::Instant;

use clap::Args;

use super::input_options::InputOptions;
use super::options::ColumnOptions;
use super::output::{Error, OutputOptions, write_stdout};
use crate::audit::explain::{Explanation, explain_input};
use crate::report::model::Status;
use crate::runner::panel::list_rust_names;
use crate::syntax::Layer;

mod derivation;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: InputOptions,
    /// The most steps to print. Those on the path to a failure are kept first
    #[arg(long, value_name = "N", default_value_t = 200)]
    steps: usize,
    #[command(flatten)]
    columns: ColumnOptions,
}

#[derive(Debug, thiserror::Error)]
#[error("explain takes one id or declaration, not {count}")]
struct TooManyNames {
    count: usize,
}

pub fn run(arguments: &Arguments) -> Result<Status, Error> {
    let start = Instant::now();
    let Arguments { selection, steps, columns } = arguments;
    let names = selection.list_names();
    if names.len() > 1 {
        return Err(TooManyNames { count: names.len() }.into());
    }
    let panel = columns.build_panel(&Vec::from_iter(list_rust_names()), Layer::Full)?;
    let loaded = selection.load_input(&panel)?;
    let name = names.first().map(String::as_str);
    let Explanation { report, trace } = explain_input(&loaded, name, *steps, &panel, start)?;
    if let Some(trace) = trace {
        write_stdout(|out| derivation::write_derivation(&trace, &panel, out))?;
    }
    Ok(OutputOptions::default().write_report(report, None, false))
}
