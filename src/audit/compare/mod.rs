//! `compare`: each solution must prove the theorems of a challenge. See `docs/statements.md`.
//!
//! `matching` compares a solution's statements with those of the `challenge`, and `typing` runs the
//! columns on those that match. Each solution is read alone, so none can affect another's verdict.

mod accepted;
mod challenge;
mod conflicts;
mod directory;
mod matching;
pub mod nanoda;
mod typing;

use std::collections::BTreeSet;
use std::path::Path;

pub use challenge::Challenge;

use self::accepted::AcceptedSet;
use self::directory::validate_directory;
use self::matching::{Target, match_targets};
use self::typing::{Typing, check_declarations};
use super::axioms::{Enforcement, ExportAxioms};
use super::gate::{Gate, GateError};
use super::statement_input::{StatementReader, StatementSource, select_names};
use crate::format::Export;
use crate::format::olean::{Library, Proofs, is_invalid_literal};
use crate::kernel::{Outcome, Rule};
use crate::policy::statements::format_disproof_name;
use crate::report::model::{Agreement, InputDigest, Row, StatementOutcome, StatementVerdict};
use crate::runner::input::LoadError;
use crate::runner::trace::build_declaration_row;
use crate::runner::{CheckerSpec, Panel, ReportBuilder, Selection};

pub struct Solution<'a> {
    /// Its name in the report.
    pub name: String,
    pub source: StatementSource<'a>,
    /// The untrusted directory that must contain `solution_module`, if `source` searches one.
    pub directory: Option<&'a Path>,
}

/// It must be run on a panel that has [`Challenge::policy`].
pub struct Compare<'a> {
    pub challenge: &'a Challenge,
    pub solutions: Vec<Solution<'a>>,
    pub reader: StatementReader<'a>,
    /// Of the configuration.
    pub config_digest: InputDigest,
}

impl Gate for Compare<'_> {
    fn get_name(&self) -> &'static str {
        "compare"
    }

    fn validate_panel(&self, panel: &Panel) -> Result<(), GateError> {
        match panel.columns.iter().any(CheckerSpec::is_builtin) {
            true => Ok(()),
            false => Err(GateError::NoBuiltinColumn),
        }
    }

    fn fill_report(&self, report: &mut ReportBuilder) {
        report.require_acceptance();
        report.inputs.push(self.config_digest.clone());
        report.inputs.extend(self.challenge.digest.clone());
        let (mut accepted, mut reused_total) = (AcceptedSet::default(), 0);
        for solution in &self.solutions {
            match self.check_solution(solution, &mut accepted, report) {
                Ok(reused_count) => reused_total += reused_count,
                Err(error) => self.add_unread_solution(solution, &error, report),
            }
        }
        if reused_total > 0 {
            let description = "Dependencies that were already checked for an earlier solution";
            report.notes.push(format!("{description}: {reused_total}."));
        }
    }
}

impl Compare<'_> {
    /// Returns the number of declarations whose verdicts come from an earlier solution.
    fn check_solution(
        &self,
        solution: &Solution,
        accepted: &mut AcceptedSet,
        report: &mut ReportBuilder,
    ) -> Result<usize, LoadError> {
        let config = &self.challenge.config;
        if let Some(directory) = solution.directory {
            validate_directory(directory, &config.solution_module)?;
        }
        let disproofs = Vec::from_iter(
            config.disprovable_names().iter().map(|name| format_disproof_name(name)),
        );
        let select_symbols =
            |library: &Library| Ok(select_names(library, config.iter_targets().chain(&disproofs)));
        let input = report.time_phase("read", |_| {
            self.reader.read_source(solution.source, &select_symbols, Proofs::Included)
        })?;
        let (export, challenge) = (&input.export, self.challenge);
        let targets = report.time_phase("compare", |report| {
            match_targets(challenge, &solution.name, &input, report.panel.print_mode)
        });
        let roots = targets.iter().flat_map(|target| target.declarations.iter().copied());
        let roots = Vec::from_iter(BTreeSet::from_iter(roots));
        let typing = check_declarations(&input, &roots, accepted, report)?;
        let rename_digest = |digest| InputDigest { name: solution.name.clone(), ..digest };
        report.inputs.extend(input.digest.clone().map(rename_digest));
        let prefix =
            if self.solutions.len() > 1 { format!("{}: ", solution.name) } else { String::new() };
        for target in targets {
            let verdict = decide_target(target, export, &typing, report.panel);
            report.statement_verdicts.push(verdict);
        }
        let is_listed = |&&index: &&usize| {
            roots.binary_search(&index).is_ok()
                || typing.get_agreement(index) != Agreement::UnanimousAccept
        };
        for &index in typing.closure.iter().filter(is_listed) {
            let mut row = build_typed_row(export, index, &typing, report.panel);
            row.id.insert_str(0, &prefix);
            report.rows.push(row);
        }
        let selection = Selection { export, file: None, indices: &typing.closure };
        ExportAxioms::new(selection, Some(&roots), &prefix)
            .add_to_report(Enforcement::ListOnly, report);
        Ok(typing.reused_count)
    }

    fn add_unread_solution(
        &self,
        solution: &Solution,
        error: &LoadError,
        report: &mut ReportBuilder,
    ) {
        let outcome = match error.downcast_ref().is_some_and(is_invalid_literal) {
            true => StatementOutcome::Rejected,
            false => StatementOutcome::NoVerdict,
        };
        report.add_problem(outcome.status(), error);
        for name in self.challenge.config.iter_targets() {
            let mut verdict = StatementVerdict::new(&solution.name, name, outcome);
            verdict.set_failure(outcome, error);
            report.statement_verdicts.push(verdict);
        }
    }
}

fn build_typed_row(export: &Export, declaration: usize, typing: &Typing, panel: &Panel) -> Row {
    let verdicts: Vec<_> = typing.iter_verdicts(declaration).collect();
    let row = build_declaration_row(&panel.columns, export, declaration, &verdicts, panel.limits);
    Row { theory: export.environment.theory(), ..row }
}

/// The verdict of `target`, or else the most severe failure among its declarations.
fn decide_target(
    target: Target,
    export: &Export,
    typing: &Typing,
    panel: &Panel,
) -> StatementVerdict {
    let Target { mut verdict, declarations } = target;
    let rows = declarations.iter().map(|&index| build_typed_row(export, index, typing, panel));
    let violations = export.violations.first().filter(|_| !declarations.is_empty());
    let failures = rows
        .filter_map(|row| find_failure(&row, panel))
        .chain(violations.map(|violation| (StatementOutcome::Rejected, violation.to_string())));
    if let Some((outcome, reason)) = failures.max_by_key(|(outcome, _)| outcome.status()) {
        verdict.set_failure(outcome, reason);
    }
    verdict
}

/// The outcome and the reason, unless `row` passes. An external kernel must accept it, not decline.
fn find_failure(row: &Row, panel: &Panel) -> Option<(StatementOutcome, String)> {
    let mut cells = panel.columns.iter().zip(&row.verdicts);
    let (_, cell) = match row.agreement {
        Agreement::UnanimousAccept => {
            cells.find(|(column, cell)| !column.is_builtin() && cell.outcome != Outcome::Accept)?
        }
        _ => cells.min_by_key(|(_, cell)| match cell.outcome {
            Outcome::Crashed => 0,
            Outcome::Reject if row.agreement != Agreement::Inconclusive => 1,
            Outcome::GaveUp => 2,
            _ => 3,
        })?,
    };
    let error = cell.error.as_deref().unwrap_or_default();
    Some(match row.agreement {
        Agreement::UnanimousReject if cell.rule == Some(Rule::FrameworkAxiom) => {
            (StatementOutcome::ForbiddenAxiom, error.to_owned())
        }
        Agreement::UnanimousReject => (StatementOutcome::Rejected, error.to_owned()),
        Agreement::Disagreement => {
            (StatementOutcome::Disagreement, format!("{}: {error}", cell.kernel))
        }
        _ => (StatementOutcome::NoVerdict, format!("{}: {error}", cell.kernel)),
    })
}
