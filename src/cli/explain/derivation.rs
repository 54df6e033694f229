//! Printing kernel A's derivation.

use std::io::{self, Write};

use crate::kernel::subst::Relation;
use crate::kernel::{Stop, TRUSTED_BASE};
use crate::report::escape::escape_line;
use crate::report::render::text::format_count;
use crate::runner::Panel;
use crate::runner::derivation::Step;
use crate::runner::trace::DerivationTrace;

/// The maximum number of bytes of notation for each term of a step.
const MAX_TERM_BYTES: usize = 120;
/// Deeper steps are indented no further, and give their depth as a number.
const MAX_INDENT_DEPTH: usize = 20;

pub fn write_derivation(
    trace: &DerivationTrace,
    panel: &Panel,
    out: &mut dyn Write,
) -> io::Result<()> {
    let subject = escape_line(&trace.describe_task()).into_owned();
    let (kernel, derivation) = (TRUSTED_BASE.0, &trace.derivation);
    writeln!(out, "The derivation of {kernel} (kernel A) for {subject}, premises indented:")?;
    for (index, step) in derivation.steps.iter().enumerate() {
        let marker = if step.is_on_failure_path { '✗' } else { ' ' };
        let indent = 2 * step.depth.min(MAX_INDENT_DEPTH);
        let depth = (step.depth > MAX_INDENT_DEPTH).then(|| format!("[{}] ", step.depth));
        let (depth, statement) = (depth.unwrap_or_default(), format_statement(trace, index));
        writeln!(out, "{marker} {:indent$}{depth}{}  {statement}", "", get_label(step))?;
    }
    if let count @ 1.. = derivation.omitted_step_count {
        writeln!(out, "… {} omitted (raise --steps)", format_count(count, "step"))?;
    }
    if let Some(index) = derivation.innermost_failure_index
        && derivation.steps[index].holds == Some(false)
    {
        writeln!(out, "innermost mismatch: {}", format_statement(trace, index))?;
    }
    let result = match derivation.result {
        Ok(()) => "accepts",
        Err(Stop::Reject(_)) => "rejects",
        Err(Stop::GaveUp(_)) => "gives up on",
    };
    writeln!(out, "{kernel} {result} {subject}.")?;
    if panel.columns.iter().all(|column| column.name != kernel) {
        writeln!(out, "No other kernel records a derivation. Below is the verdict of --kernel.")?;
    }
    writeln!(out)
}

fn get_label(step: &Step) -> &'static str {
    match step.rule {
        Some(rule) => rule.name(),
        None if step.relation == Relation::Conversion && !step.is_cached => "compare",
        None => "as before",
    }
}

fn format_statement(trace: &DerivationTrace, index: usize) -> String {
    let (step, mut printer) =
        (&trace.derivation.steps[index], trace.create_printer(index, MAX_TERM_BYTES));
    let symbol = match (step.relation, step.holds) {
        (Relation::Typing, _) => ":",
        (Relation::Reduction, _) => "↦",
        (Relation::Conversion, Some(true)) => "≡",
        (Relation::Conversion, Some(false)) => "≢",
        (Relation::Conversion, None) => "≟",
    };
    let left = printer.print_term(step.left);
    let right = step.right.map(|right| format!("  {symbol}  {}", printer.print_term(right)));
    escape_line(&(left + &right.unwrap_or_default())).to_string()
}
