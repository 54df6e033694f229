//! Assembling a report, and deciding its status.

use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use indexmap::{IndexMap, IndexSet};

use super::builtin::BUILD_ID;
use super::panel::{Backend, CheckerSpec, Panel};
use super::participation::Participation;
use super::pipeline::get_anchors;
use super::provenance::{describe_origin, describe_start};
use crate::format::json::SCHEMA_VERSION;
use crate::kernel::Outcome;
use crate::lean::toolchain;
use crate::report::model::{
    AxiomFlags, AxiomUse, Counts, Phase, Problem, Report, RunLimits, Status,
};
use crate::syntax::Theory;

/// How a run shows that it compared kernels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    /// One column is enough.
    NotRequired,
    /// The rows show which columns covered the input.
    Rows,
    /// The run is a fuzz campaign. Every column covers some cases, and the cases are counted
    /// instead of the rows.
    Campaign,
}

/// A report in progress. It dereferences to the report, so that sections are filled directly.
pub struct ReportBuilder<'a> {
    pub panel: &'a Panel,
    pub comparison: Comparison,
    /// The axioms in use, by name and by fingerprint or statement. `None` if they are not listed.
    pub axiom_uses: Option<IndexMap<(String, String), AxiomUse>>,
    distinct_problems: IndexSet<Problem>,
    report: Report,
    start: Instant,
}

impl Deref for ReportBuilder<'_> {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.report
    }
}

impl DerefMut for ReportBuilder<'_> {
    fn deref_mut(&mut self) -> &mut Report {
        &mut self.report
    }
}

fn to_milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

impl<'a> ReportBuilder<'a> {
    /// An empty report of a run that began at `start`.
    pub fn new(gate: &'static str, panel: &'a Panel, start: Instant) -> Self {
        let child = panel.columns.iter().find_map(CheckerSpec::as_child);
        let timeout_seconds = child.map(|checker| checker.timeout.as_secs_f64());
        let report = Report {
            schema_version: SCHEMA_VERSION,
            gate,
            version: env!("CARGO_PKG_VERSION"),
            build_id: Some(BUILD_ID.to_owned()),
            lean_version: panel
                .columns
                .iter()
                .any(CheckerSpec::is_lean)
                .then(toolchain::get_pinned_version),
            theories: Vec::new(),
            status: Status::NoVerdict,
            load_bearing: false,
            kernels: panel.columns.iter().map(|column| column.name.clone()).collect(),
            battery_size: 0,
            outcome: Counts::default(),
            problems: Vec::new(),
            notes: Vec::new(),
            columns: panel.columns.iter().map(describe_origin).collect(),
            selection: None,
            inputs: panel.manifest.sources.iter().chain(&panel.registries).cloned().collect(),
            modules: Vec::new(),
            packages: Vec::new(),
            shard: None,
            axiom_flags: AxiomFlags {
                allow_axiom: panel.policy.allowed.clone(),
                allow_all_axioms: panel.policy.allow_all,
                allow_native_axioms: panel.policy.native_checker.is_some(),
                sorry_baseline: panel.policy.sorry_baseline.as_ref().map(|_| Default::default()),
            },
            limits: RunLimits { kernel: panel.limits, reader: panel.bounds, timeout_seconds },
            rows: Vec::new(),
            rules: Vec::new(),
            regressions: Vec::new(),
            axioms: None,
            roster: None,
            fuzz: None,
            statements: Vec::new(),
            statement_verdicts: Vec::new(),
            timings: Vec::new(),
            duration_ms: 0.0,
            requires_acceptance: false,
            merges_gates: false,
            manifest: panel.find_manifest_column().map(|_| panel.manifest.manifest.clone()),
        };
        let (comparison, distinct_problems) = (Comparison::Rows, IndexSet::new());
        ReportBuilder { panel, comparison, axiom_uses: None, distinct_problems, report, start }
    }

    /// Makes this a check of proofs: a unanimous rejection fails it, and one column is enough.
    pub fn require_acceptance(&mut self) {
        self.requires_acceptance = true;
        self.comparison = Comparison::NotRequired;
    }

    pub fn add_problem(&mut self, status: Status, message: impl ToString) {
        self.distinct_problems.insert(Problem { status, message: message.to_string() });
    }

    pub fn add_duration(&mut self, phase: &str, duration: Duration) {
        let ms = to_milliseconds(duration);
        match self.timings.iter_mut().find(|timing| timing.phase == phase) {
            Some(timing) => timing.ms += ms,
            None => self.timings.push(Phase { phase: phase.to_owned(), ms, ..Phase::default() }),
        }
    }

    /// Records the time of one of the slowest declarations.
    pub fn add_declaration_duration(&mut self, id: String, duration: Duration) {
        let (phase, ms) = ("declaration".to_owned(), to_milliseconds(duration));
        self.timings.push(Phase { phase, declaration: Some(id), invocation: None, ms });
    }

    /// Runs `action`, and adds its duration to `phase`.
    pub fn time_phase<T>(&mut self, phase: &str, action: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let result = action(self);
        self.add_duration(phase, start.elapsed());
        result
    }

    /// Counts the rows and decides the status.
    pub fn finish(mut self) -> Report {
        self.add_panel_problems();
        (self.battery_size, self.outcome) = match (&self.fuzz, self.comparison) {
            (Some(campaign), Comparison::Campaign) => (campaign.cases, campaign.outcome),
            _ => (self.rows.len(), self.rows.iter().collect()),
        };
        // A shard of a library may have only modules without rows, or none.
        if self.battery_size == 0
            && self.distinct_problems.is_empty()
            && self.shard.is_none()
            && self.statement_verdicts.is_empty()
        {
            self.add_problem(Status::NoVerdict, "nothing was checked");
        } else if self.battery_size > 0
            && let Err(error) = self.check_comparison()
        {
            // A problem may state the same, with its cause.
            let message = error.to_string();
            if !self.distinct_problems.iter().any(|problem| problem.message.starts_with(&message)) {
                self.add_problem(Status::NoVerdict, message);
            }
        }
        let mut report = self.report;
        report.problems = self.distinct_problems.into_iter().collect();
        report.axioms = self.axiom_uses.map(|uses| uses.into_values().collect());
        report.notes.extend(report.axiom_flags.sorry_baseline.iter().flat_map(|b| b.list_notes()));
        report.theories = list_theories(&report);
        report.status = report.compute_status();
        report.load_bearing = report.compute_load_bearing();
        report.timings.push(describe_start(self.start));
        report.duration_ms = to_milliseconds(self.start.elapsed());
        report
    }

    fn add_panel_problems(&mut self) {
        let panel = self.panel;
        for column in &panel.columns {
            if let Backend::Unavailable(cause) = &column.backend {
                self.add_problem(Status::NoVerdict, cause);
            }
        }
        for (index, column) in panel.columns.iter().enumerate().filter(|pair| pair.1.is_external())
        {
            let participation = Participation::new(&self.report, index, column);
            let (note, problem) = (participation.format_note(), participation.format_problem());
            self.notes.extend(note);
            problem.into_iter().for_each(|problem| self.add_problem(Status::NoVerdict, problem));
        }
        if panel.find_manifest_column().is_some() {
            let note = "kernel_v0 is not a separate type checker: it is proof_checker's verdict, \
                        validated against the rule manifest.";
            self.notes.push(note.into());
            for violation in &get_anchors(panel).violations {
                self.add_problem(Status::Failed, format_args!("kernel_v0: {violation}"));
            }
        }
    }

    /// Fails if the run would pass without having compared its columns. One Lean column may cover
    /// nothing if the other covers something.
    fn check_comparison(&self) -> Result<(), ComparisonError> {
        let is_active = |&(index, _): &(usize, &CheckerSpec)| {
            self.comparison == Comparison::Campaign
                || self
                    .iter_all_rows()
                    .any(|row| row.verdicts[index].outcome != Outcome::Unsupported)
        };
        if self.comparison == Comparison::NotRequired {
            return Ok(());
        }
        let (active, inactive): (Vec<_>, Vec<_>) =
            self.panel.columns.iter().enumerate().partition(is_active);
        let is_lean_active = active.iter().any(|(_, column)| column.is_lean());
        if let Some((_, column)) =
            inactive.iter().find(|(_, spec)| !(spec.is_lean() && is_lean_active))
        {
            return Err(ComparisonError::InactiveColumn { name: column.name.to_string() });
        }
        let independent_columns = active.iter().filter(|(_, spec)| !self.panel.is_derived(spec));
        if independent_columns.count() < 2 { Err(ComparisonError::TooFewKernels) } else { Ok(()) }
    }
}

#[derive(Debug, thiserror::Error)]
enum ComparisonError {
    #[error("{name} covers nothing of this input")]
    InactiveColumn { name: String },
    #[error("nothing was compared: a gate needs two independent kernels")]
    TooFewKernels,
}

/// The editions of the rows, and those that a campaign's fragment has.
fn list_theories(report: &Report) -> Vec<Theory> {
    let is_used = |&theory: &Theory| {
        report.fuzz.as_ref().is_some_and(|campaign| theory <= campaign.latest_theory)
            || report.iter_all_rows().any(|row| row.theory == theory)
    };
    Theory::ALL.into_iter().filter(is_used).collect()
}
