//! The options that set the axiom policy.

use std::path::PathBuf;

use clap::Args;

use super::output::Error;
use crate::policy::baseline::SorryBaseline;
use crate::process::output_file::save_file;
use crate::report::model::{InputDigest, Report, Role, Status};
use crate::runner::{Panel, is_accepted_quickly};

#[derive(Args)]
#[command(next_help_heading = "Axioms")]
pub struct AxiomOptions {
    /// Permit this axiom with any type, unless a registry has its name; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_axiom: Vec<String>,
    /// Permit every axiom whose name no registry has
    #[arg(long)]
    allow_all_axioms: bool,
    /// Permit the axioms that native_decide and bv_decide add, which trust Lean's compiler
    #[arg(long)]
    allow_native_axioms: bool,
    /// Permit sorry in the declarations that this file lists, and in no other
    #[arg(long, value_name = "FILE")]
    sorry_baseline: Option<PathBuf>,
    /// Also permit the axioms of this registry; may be repeated
    #[arg(long, value_name = "FILE")]
    axiom_registry: Vec<PathBuf>,
}

impl AxiomOptions {
    /// The files that these options read.
    pub fn iter_inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.axiom_registry.iter().chain(&self.sorry_baseline)
    }

    pub fn set_policy(&self, panel: &mut Panel) -> Result<(), Error> {
        for path in &self.axiom_registry {
            let digest = panel.policy.add_registry(path)?;
            panel.registries.push(InputDigest::new(Role::Registry, path.display(), digest));
        }
        if let Some(path) = &self.sorry_baseline {
            let (baseline, digest) = SorryBaseline::read_file(path)?;
            panel.policy.sorry_baseline = Some(baseline);
            panel.registries.push(InputDigest::new(Role::Baseline, path.display(), digest));
        }
        panel.policy.native_checker = self.allow_native_axioms.then_some(is_accepted_quickly);
        panel.policy.allowed.clone_from(&self.allow_axiom);
        panel.policy.allow_all = self.allow_all_axioms;
        Ok(())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Axioms")]
pub struct BaselineOutput {
    /// Permit every sorry, and list the declarations that have one in this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["sorry_baseline", "only", "shard"])]
    pub write_sorry_baseline: Option<PathBuf>,
}

impl BaselineOutput {
    /// Calls `run_check` on `panel`, and writes the baseline if that was requested.
    pub fn run_with_baseline(
        &self,
        mut panel: Panel,
        run_check: impl FnOnce(&Panel) -> Report,
    ) -> Result<Report, Error> {
        let Some(path) = &self.write_sorry_baseline else { return Ok(run_check(&panel)) };
        if path.is_file() && !SorryBaseline::may_replace(&std::fs::read(path)?) {
            let path = path.display();
            return Err(
                format!("{path} lacks the header of a baseline, so it is not replaced").into()
            );
        }
        panel.policy.sorry_baseline =
            Some(SorryBaseline { excuses_all: true, ..Default::default() });
        let mut report = run_check(&panel);
        let is_complete = report.problems.iter().all(|problem| problem.status != Status::NoVerdict);
        let note = match report.axiom_flags.sorry_baseline.as_ref().filter(|_| is_complete) {
            Some(outcome) => {
                let text = SorryBaseline::format_text(&outcome.used);
                save_file(path, |out| out.write_all(text.as_bytes()))?;
                format!(
                    "Every sorry was permitted, and written to the baseline {}.",
                    path.display()
                )
            }
            None => format!("The run is incomplete, so {} was not written.", path.display()),
        };
        report.notes.push(note);
        Ok(report)
    }
}
