//! The facts about a reduced input that a bug report needs.

use std::collections::BTreeSet;
use std::time::Duration;

use super::column::Column;
use crate::format::Input;
use crate::format::notation::{self, into_text};
use crate::fuzz::generate::is_native_operation;
use crate::kernel::{Form, Problem, Rule, TRUSTED_BASE, Task, Verdict};
use crate::report::model::{Diagnosis, Row, RuleAtStake};
use crate::runner::derivation::{Derivation, TraceOptions};
use crate::runner::panel::LEAN_KERNEL;
use crate::runner::rows::build_row;
use crate::runner::{Backend, CheckerSpec, Panel};
use crate::syntax::{Constant, Environment, Kind, Store, TermId};

/// The steps of a derivation that are searched for equations.
const TRACE_OPTIONS: TraceOptions = TraceOptions { max_steps: 10_000, includes_equations: true };
/// The most distinct terms in a result that is printed.
const MAX_PRINTED_TERMS: usize = 5000;

#[derive(Clone, Copy)]
pub struct InputSize {
    pub declaration_count: usize,
    /// A shared term counts once.
    pub term_count: usize,
}

/// The store, declarations and claim of an export, or of a battery's certificate `id` or first.
fn get_contents<'a>(
    input: &'a Input,
    id: Option<&str>,
) -> (&'a Store, &'a Environment, Option<Task>, Vec<TermId>) {
    match input {
        Input::Export(export) => {
            let roots = export.environment.constants().iter().flat_map(Constant::terms);
            (&export.store, &export.environment, None, roots.collect())
        }
        Input::Battery(battery) => {
            let certificate = &battery.entries[battery.select_entry(id).unwrap_or(0)].certificate;
            (
                &battery.store,
                &certificate.environment,
                Some(Task::from_claim(certificate)),
                certificate.terms().collect(),
            )
        }
    }
}

pub fn measure_input(input: &Input, id: Option<&str>) -> InputSize {
    let ((store, environment, _, roots), mut term_count) = (get_contents(input, id), 0);
    store.walk(roots, |_| term_count += 1);
    InputSize { declaration_count: environment.len(), term_count }
}

/// The verdicts of `columns` on `input`, and `input` in notation unless it is too large.
pub fn check_reduced(id: &str, columns: &[Column], input: &Input) -> Row {
    let check = |column: &Column| match &column.get_spec().backend {
        Backend::Unavailable(cause) => Verdict::GaveUp(cause.as_str().into()),
        _ => column.check_input(input, true),
    };
    let verdicts = Vec::from_iter(columns.iter().map(check));
    let specs = Vec::from_iter(columns.iter().map(|column| column.get_spec().clone()));
    let (store, _, _, roots) = get_contents(input, None);
    let is_printed = measure_input(input, None).term_count <= MAX_PRINTED_TERMS;
    let certificate = is_printed.then(|| format_notation(input));
    Row { certificate, ..build_row(id.to_owned(), &specs, &verdicts, Some((store, &roots))) }
}

impl Column {
    /// The column `lean_kernel`, which is built if necessary.
    pub fn from_lean_kernel(panel: &Panel, timeout: Duration) -> Column {
        let spec = CheckerSpec::from_builtin_name(LEAN_KERNEL, timeout);
        Column::new(&spec.expect("LEAN_KERNEL is a built-in name"), panel)
    }
}

/// The diagnosis of `input`, where `lean_column` is [`Column::from_lean_kernel`].
pub fn diagnose_input(panel: &Panel, lean_column: &Column, input: &Input) -> Diagnosis {
    let (store, environment, ..) = get_contents(input, None);
    let paths = environment.constants().iter().map(|constant| store.path(constant.name));
    Diagnosis {
        rule: find_rule_at_stake(panel, input),
        lean_kernel: check_reduced("", std::slice::from_ref(lean_column), input).verdicts.remove(0),
        native_operations: paths.filter(|path| is_native_operation(path)).collect(),
    }
}

fn format_notation(input: &Input) -> String {
    let texts = match input {
        Input::Battery(battery) => {
            vec![notation::format_certificate(&battery.store, &battery.entries[0].certificate)]
        }
        Input::Export(export) => {
            let declarations = export.environment.declarations();
            declarations
                .map(|constants| notation::format_declaration(&export.store, constants))
                .collect()
        }
    };
    texts.into_iter().map(into_text).collect()
}

fn find_rule_at_stake(panel: &Panel, input: &Input) -> RuleAtStake {
    let verdict =
        Column::new(&CheckerSpec::from_kernel(TRUSTED_BASE), panel).check_input(input, false);
    if !matches!(verdict, Verdict::Accept) {
        return verdict.rule().map_or(RuleAtStake::Unknown, RuleAtStake::Violated);
    }
    let (store, environment, claim, _) = get_contents(input, None);
    let Some(task) = claim.or(environment.len().checked_sub(1).map(Task::Declaration)) else {
        return RuleAtStake::Unknown;
    };
    let mut rules = match task {
        Task::Claim { .. } => vec![Rule::Claim],
        Task::Declaration(index) => match &environment.declaration(index)[0].kind {
            Kind::Inductive(info) if info.nested > 0 => {
                vec![Rule::Inductive, Rule::Nested, Rule::Recursor]
            }
            Kind::Inductive(_) => vec![Rule::Inductive, Rule::Recursor],
            Kind::Quotient(_) => vec![Rule::Quotient],
            _ => vec![Rule::Declaration],
        },
    };
    let problem = Problem { store, environment, limits: panel.limits, explain: true };
    let steps = Derivation::record(problem, task, TRACE_OPTIONS).steps.into_iter();
    let used = steps.filter(|step| step.holds != Some(false)).filter_map(|step| step.rule);
    rules.extend(BTreeSet::from_iter(used.filter(|rule| rule.form() == Form::Equation)));
    RuleAtStake::Satisfied(rules)
}
