//! `verum audit --differential-kernel-fuzz`, and the campaign in the bundle.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use crate::audit::FuzzGate;
use crate::cli::options::{ColumnOptions, parse_seconds};
use crate::fuzz::Campaign;
use crate::report::model::{Fragment, Shard};
use crate::syntax::Layer;

#[derive(Args)]
#[command(next_help_heading = "Fuzzing")]
#[group(id = "campaign", multiple = true, conflicts_with_all = OTHER_GATES)]
pub struct FuzzOptions {
    /// Cases to run, over all shards [default: 500, or no limit with --duration]
    #[arg(long, value_name = "N", value_parser = parse_iterations)]
    iterations: Option<NonZeroU64>,
    /// The seed, in decimal or as 0x… [default: 1]
    #[arg(long, value_name = "S", value_parser = parse_seed)]
    seed: Option<u64>,
    /// `core` uses only the twelve core term constructors, and `lean` only what a Lean export can
    /// express [default: lean with --external-ndjson, else full]
    #[arg(long, value_name = "core|lean|full", value_parser = parse_fragment)]
    fragment: Option<Fragment>,
    /// Run the Kth of N interleaved parts of the campaign, from 1/N to N/N
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    shard: Option<Shard>,
    /// Stop after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    duration: Option<Duration>,
    /// Reduce at most this many groups of failing cases [default: 32]
    #[arg(long, value_name = "N")]
    max_findings: Option<NonZeroUsize>,
}

const FINDINGS_DIRECTORY: &str = "fuzz-findings";

const OTHER_GATES: [&str; 4] =
    ["differential_kernel", "differential_lean_checker", "framework_axioms", "kernel_v0_roster"];

fn parse_iterations(text: &str) -> Result<NonZeroU64, &'static str> {
    text.parse().map_err(|_| "expected a whole number of cases, 1 or more")
}

fn parse_fragment(text: &str) -> Result<Fragment, &'static str> {
    let found = Fragment::ALL.into_iter().find(|fragment| fragment.name() == text);
    found.ok_or("expected core, lean or full")
}

fn parse_seed(text: &str) -> Result<u64, std::num::ParseIntError> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16))
}

pub(in crate::cli) fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let parse_numbers = |(number, count): (&str, &str)| {
        Some(Shard { number: number.parse().ok()?, count: count.parse().ok()? })
    };
    let shard = text.split_once('/').and_then(parse_numbers);
    shard
        .filter(|shard| (1..=shard.count).contains(&shard.number))
        .ok_or("expected K/N, with K from 1 to N")
}

impl FuzzOptions {
    /// The earlier findings in the report `directory` that have this campaign's seed.
    pub fn list_replaceable_findings(&self, directory: &Path) -> Vec<PathBuf> {
        let prefix = format!("fuzz-{}-", self.seed.unwrap_or(Campaign::default().seed));
        let entries = directory.join(FINDINGS_DIRECTORY).read_dir().into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
            .map(|entry| entry.path())
            .collect()
    }

    /// The gate with seeds from `corpus`, if any, that saves its findings under `report_directory`.
    pub fn create_gate<'a>(
        &self,
        corpus: Option<&'a Path>,
        columns: &ColumnOptions,
        report_directory: &Path,
    ) -> FuzzGate<'a> {
        let default = Campaign::default();
        let default_iterations =
            if self.duration.is_some() { u64::MAX } else { default.iterations };
        let default_fragment =
            if columns.ndjson_externals.is_empty() { default.fragment } else { Fragment::Lean };
        let campaign = Campaign {
            seed: self.seed.unwrap_or(default.seed),
            iterations: self.iterations.map_or(default_iterations, u64::from),
            duration: self.duration,
            fragment: self.fragment.unwrap_or(default_fragment),
            shard: self.shard.unwrap_or(default.shard),
            seeds: None,
            max_findings: self.max_findings.map_or(default.max_findings, usize::from),
        };
        FuzzGate {
            campaign,
            corpus,
            external_layer: columns
                .external_layer
                .or(self.fragment.map(Fragment::get_layer))
                .unwrap_or(Layer::Core),
            findings_directory: report_directory.join(FINDINGS_DIRECTORY),
            format_reproduction,
        }
    }
}

/// The current command line, with its columns, axioms and limits, changed to check the finding `file`.
fn format_reproduction(file: &str) -> String {
    const REMOVED_OPTIONS: [&str; 10] = [
        "--iterations",
        "--seed",
        "--fragment",
        "--shard",
        "--duration",
        "--max-findings",
        "--battery",
        "--format",
        "--jobs",
        "-j",
    ];
    let mut arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let mut new_arguments = Vec::new();
    while let Some(argument) = arguments.next() {
        match argument.split_once('=').map_or(&*argument, |(flag, _)| flag) {
            "--differential-kernel-fuzz" => new_arguments.push("--differential-kernel".into()),
            "--bundle" => new_arguments.push("--differential-lean-checker".into()),
            flag if REMOVED_OPTIONS.contains(&flag) => {
                drop((flag == argument).then(|| arguments.next()))
            }
            flag if flag.starts_with("-j") => {}
            _ => new_arguments.push(argument),
        }
    }
    shell_words::join(new_arguments.iter().map(String::as_str).chain(["--battery", file]))
}
