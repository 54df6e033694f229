//! One type for each gate of `verum audit`.

use std::path::{Path, PathBuf};

use super::axioms::{self, Enforcement};
use super::gate::{Gate, GateError, require_lean_column, require_two_columns};
use super::{battery, battery_findings, declarations, roster};
use crate::format::json::write_battery;
use crate::format::{Battery, Input};
use crate::fuzz::{self, Campaign};
use crate::process::output_file::{SaveError, save_file};
use crate::report::model::{CampaignSummary, CaseFiles, Status};
use crate::runner::builtin::Part;
use crate::runner::input::{InputSource, LoadError, LoadedInput};
use crate::runner::{Comparison, Panel, ReportBuilder};
use crate::syntax::Layer;

const ALL_PARTS: &[Part] = &[Part::Canonical, Part::Rules, Part::Regressions];

/// Checks the file `path`, or else `parts` of the built-in battery, and returns the batteries that
/// were checked. A file's axioms are always listed, and the built-in battery's only if enforced.
fn check_battery_option(
    path: Option<&Path>,
    parts: &[Part],
    enforcement: Enforcement,
    report: &mut ReportBuilder,
) -> Vec<Battery> {
    let Some(path) = path else {
        let batteries = battery::check_builtin_battery(parts, report);
        if enforcement == Enforcement::Fail {
            batteries
                .iter()
                .for_each(|battery| axioms::list_battery_axioms(battery, enforcement, report));
        }
        return batteries;
    };
    let loaded = match load_file(path, report) {
        Ok(loaded) => loaded,
        Err(error) => {
            report.add_problem(Status::NoVerdict, error);
            return Vec::new();
        }
    };
    match loaded.input {
        Input::Battery(battery) => {
            battery::check_battery(&battery, report);
            report.rules =
                battery::tabulate_rules(battery.entries.iter().zip(report.rows.iter().cloned()));
            axioms::list_battery_axioms(&battery, enforcement, report);
            vec![battery]
        }
        Input::Export(ref export) => {
            let indices: Vec<_> = (0..export.environment.len()).collect();
            let selection = loaded.select_declarations(export, &indices);
            declarations::check_with_axioms(&loaded.name, selection, None, enforcement, report);
            Vec::new()
        }
    }
}

fn load_file(path: &Path, report: &mut ReportBuilder) -> Result<LoadedInput, LoadError> {
    let source = InputSource::File(path);
    let loaded =
        report.time_phase("read", |report| LoadedInput::load_source(source, report.panel, true))?;
    report.inputs.extend(loaded.digest.clone());
    Ok(loaded)
}

/// Compares the columns on `battery`, or else on the built-in one.
#[derive(Default)]
pub struct KernelGate<'a> {
    pub battery: Option<&'a Path>,
    /// Whether the built-in battery includes the regressions.
    pub includes_regressions: bool,
    /// Where to save the exports of the built-in certificates on which a Lean kernel fails.
    pub findings_directory: Option<PathBuf>,
}

impl Gate for KernelGate<'_> {
    fn get_name(&self) -> &'static str {
        "differential-kernel"
    }

    fn fill_report(&self, report: &mut ReportBuilder) {
        let parts = if self.includes_regressions { ALL_PARTS } else { &ALL_PARTS[..2] };
        let batteries = check_battery_option(self.battery, parts, Enforcement::ListOnly, report);
        if let (None, Some(directory)) = (self.battery, &self.findings_directory) {
            battery_findings::report_findings(&batteries, directory, report);
        }
    }
}

/// Compares the columns, with a Lean one among them, and saves the certificates that they checked.
pub struct LeanGate<'a> {
    pub battery: Option<&'a Path>,
    pub saved_battery_path: PathBuf,
}

impl Gate for LeanGate<'_> {
    fn get_name(&self) -> &'static str {
        "differential-lean-checker"
    }

    fn validate_panel(&self, panel: &Panel) -> Result<(), GateError> {
        require_lean_column(self.get_name(), panel)
    }

    fn fill_report(&self, report: &mut ReportBuilder) {
        let batteries =
            check_battery_option(self.battery, ALL_PARTS, Enforcement::ListOnly, report);
        let texts = batteries.iter().flat_map(Battery::format_entries);
        if !batteries.is_empty()
            && let Err(error) = save_file(&self.saved_battery_path, |out| write_battery(out, texts))
        {
            report.add_problem(Status::NoVerdict, error);
        }
    }
}

/// Lists the axioms in use, and fails if one is not permitted.
pub struct AxiomGate<'a> {
    pub battery: Option<&'a Path>,
}

impl Gate for AxiomGate<'_> {
    fn get_name(&self) -> &'static str {
        "framework-axioms"
    }

    fn validate_panel(&self, _panel: &Panel) -> Result<(), GateError> {
        Ok(())
    }

    fn fill_report(&self, report: &mut ReportBuilder) {
        report.comparison = Comparison::NotRequired;
        check_battery_option(self.battery, ALL_PARTS, Enforcement::Fail, report);
    }
}

/// Validates the manifest against the docs, the battery and the Lean proofs. Its rows are the
/// theorems.
pub struct RosterGate<'a> {
    /// The checkout whose proofs replace the embedded ones.
    pub checkout: Option<&'a Path>,
}

impl Gate for RosterGate<'_> {
    fn get_name(&self) -> &'static str {
        "kernel-v0-roster"
    }

    fn validate_panel(&self, panel: &Panel) -> Result<(), GateError> {
        require_two_columns(self.get_name(), panel)?;
        let gate = self.get_name();
        if panel.has_children() { Err(GateError::InProcessOnly { gate }) } else { Ok(()) }
    }

    fn fill_report(&self, report: &mut ReportBuilder) {
        let Panel { columns, limits, jobs, .. } = report.panel.clone();
        let proof_panel = Panel { columns, limits, jobs, ..Panel::default() };
        report.rows = roster::check_roster(self.checkout, &proof_panel, false, report);
    }
}

/// A fuzz campaign. Its rows are the findings.
pub struct FuzzGate<'a> {
    /// Its `seeds` are replaced by those of `corpus`.
    pub campaign: Campaign<'static>,
    pub corpus: Option<&'a Path>,
    /// The layer that external kernels cover in the campaign.
    pub external_layer: Layer,
    pub findings_directory: PathBuf,
    /// The command that checks a saved finding, given its path.
    pub format_reproduction: fn(&str) -> String,
}

impl Gate for FuzzGate<'_> {
    fn get_name(&self) -> &'static str {
        "differential-kernel-fuzz"
    }

    fn fill_report(&self, report: &mut ReportBuilder) {
        report.comparison = Comparison::Campaign;
        self.add_campaign(report);
        let findings = report.fuzz.iter().flat_map(|summary| &summary.findings);
        report.rows = findings.map(|finding| finding.row.clone()).collect();
    }
}

impl FuzzGate<'_> {
    fn add_campaign(&self, report: &mut ReportBuilder) {
        let mut panel = report.panel.clone();
        for column in panel.columns.iter_mut().filter(|column| column.checks_whole_export()) {
            column.layer = self.external_layer;
        }
        let seeds = self.corpus.map(|path| -> Result<_, LoadError> {
            let LoadedInput { name, input, .. } = load_file(path, report)?;
            let seeds = fuzz::collect_seeds(&panel, &input, &self.campaign);
            Ok(seeds.ok_or(GateError::NoSeeds { input_name: name })?)
        });
        match seeds.transpose() {
            Ok(seeds) => fuzz::run_campaign(
                &panel,
                Campaign { seeds: seeds.as_ref(), ..self.campaign },
                report,
            ),
            Err(error) => report.add_problem(Status::NoVerdict, error),
        }
        self.save_findings(report);
    }

    fn save_findings(&self, report: &mut ReportBuilder) {
        let Some(CampaignSummary { findings, gave_up, .. }) = &mut report.fuzz else { return };
        let findings = findings.iter_mut().map(|finding| (&finding.row, &mut finding.files));
        let inconclusive = gave_up.iter_mut().map(|case| (&case.row, &mut case.files));
        let errors =
            findings.chain(inconclusive).map(|(row, files)| self.save_case(&row.id, files));
        let errors = Vec::from_iter(errors.filter_map(Result::err));
        errors.into_iter().for_each(|error| report.add_problem(Status::NoVerdict, error));
    }

    fn save_case(&self, id: &str, files: &mut CaseFiles) -> Result<(), SaveError> {
        let path = self.findings_directory.join(format!("{id}.json"));
        save_file(&path, |out| write_battery(out, [&files.entry]))?;
        files.file = Some(path.display().to_string());
        files.reproduce = files.file.as_deref().map(self.format_reproduction);
        let (Some(text), path) = (&files.export, path.with_extension("ndjson")) else {
            return Ok(());
        };
        save_file(&path, |out| out.write_all(text))?;
        files.export_file = Some(path.display().to_string());
        Ok(())
    }
}

/// Every gate in one report.
pub struct Bundle<'a> {
    pub battery: Option<&'a Path>,
    /// The checkout whose proofs replace the embedded ones.
    pub checkout: Option<&'a Path>,
    pub fuzz: FuzzGate<'a>,
}

impl Gate for Bundle<'_> {
    fn get_name(&self) -> &'static str {
        "bundle"
    }

    fn validate_panel(&self, panel: &Panel) -> Result<(), GateError> {
        require_lean_column(self.get_name(), panel)
    }

    fn fill_report(&self, report: &mut ReportBuilder) {
        report.merges_gates = true;
        let proof_panel = Panel { jobs: report.panel.jobs, ..Panel::default() };
        roster::check_roster(self.checkout, &proof_panel, true, report);
        check_battery_option(self.battery, ALL_PARTS, Enforcement::Fail, report);
        self.fuzz.add_campaign(report);
    }
}
