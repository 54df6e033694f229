//! Measures the core fuzz campaign against a naive external kernel with one injected bug at a time.
//!
//! `cargo bench --bench kernel_bugs -- [SEED_COUNT]` prints, for each bug, how many of 5,000 cases
//! detect it and the position of the first, at the worst seed. `-- shrink` runs each bug as an
//! external kernel, and prints the sizes of the findings.

mod bugs;
mod convert;
mod level;
mod term;
mod typing;

use std::error::Error;
use std::time::{Duration, Instant};

use serde_json::json;
use verum::format::{Battery, Bounds};
use verum::fuzz::generate::{Generator, Plan};
use verum::fuzz::{self, Campaign};
use verum::kernel::{TRUSTED_BASE, driver};
use verum::report::model::Fragment;
use verum::runner::external::Checker;
use verum::runner::{Backend, CheckerSpec, Editions, ReportBuilder};
use verum::syntax::{Certificate, Layer, Store};
use verum::{Limits, Outcome, Panel};

use bugs::Bug;
use term::Term;

const ITERATIONS: u64 = 5000;
/// Counting stops at this many detecting cases.
const MAX_HITS: usize = 20;

type BenchResult = Result<(), Box<dyn Error + Send + Sync>>;

fn convert_certificate(store: &Store, certificate: &Certificate) -> [Term; 2] {
    [certificate.term, certificate.claimed_type].map(|id| Term::from_store(store, id))
}

/// The cases of a campaign, each with kernel A's verdict.
fn generate_cases(seed: u64) -> Vec<([Term; 2], bool)> {
    let (plan, mut store) = (Plan::new(seed, Fragment::Core, None), Store::default());
    let mut generator = Generator::default();
    let certificates: Vec<_> = (0..ITERATIONS)
        .map(|n| generator.generate_case(&plan, n, &mut store).certificate)
        .collect();
    store.freeze();
    let check_case = |certificate| {
        let verdict = driver::check_certificate(
            TRUSTED_BASE.1,
            &store,
            certificate,
            Limits::default(),
            false,
        );
        (convert_certificate(&store, certificate), verdict.outcome() == Outcome::Accept)
    };
    certificates.iter().map(check_case).collect()
}

/// The indices of the cases on which the kernel with `bug` gives the wrong verdict. Running out of
/// fuel does not count.
fn find_hits(bug: Bug, cases: &[([Term; 2], bool)]) -> impl Iterator<Item = usize> {
    (0..cases.len()).filter(move |&index| {
        let ([term, claim], is_valid) = &cases[index];
        typing::run_kernel(Some(bug), term, claim).0 == Some(!is_valid)
    })
}

fn measure_detection(seed_count: u64) -> BenchResult {
    let mut rows: Vec<_> = bugs::list_bugs().into_iter().map(|bug| (MAX_HITS, 0, bug)).collect();
    let mut max_steps = 0;
    for seed in 1..=seed_count {
        let cases = generate_cases(seed);
        for (number, ([term, claim], is_valid)) in cases.iter().enumerate() {
            let (verdict, steps) = typing::run_kernel(None, term, claim);
            max_steps = max_steps.max(steps);
            if verdict != Some(*is_valid) {
                return Err(format!("false positive on case {number} of seed {seed}").into());
            }
        }
        for (min_hits, max_first_hit, bug) in &mut rows {
            let hits: Vec<_> = find_hits(*bug, &cases).take(MAX_HITS).collect();
            *min_hits = hits.len().min(*min_hits);
            *max_first_hit =
                hits.first().map_or(cases.len(), |index| index + 1).max(*max_first_hit);
        }
    }
    rows.sort_by_key(|&(min_hits, max_first_hit, _)| (std::cmp::Reverse(min_hits), max_first_hit));
    println!("hits  first  bug");
    rows.iter().for_each(|(min_hits, max_first_hit, bug)| {
        println!("{min_hits:4}  {max_first_hit:5}  {bug:?}")
    });
    let count_detected = |threshold| rows.iter().filter(|row| row.0 >= threshold).count();
    println!(
        "{} bugs: {} caught at every seed, {} by {MAX_HITS} cases or more",
        rows.len(),
        count_detected(1),
        count_detected(MAX_HITS)
    );
    println!(
        "with no bug there was no false positive, and no case took more than {max_steps} steps"
    );
    match rows.len() - count_detected(1) {
        0 => Ok(()),
        missed => Err(format!("{missed} bugs were not detected at every seed").into()),
    }
}

/// Each campaign has the default length, or continues to the first case that detects the bug.
fn measure_shrinking() -> BenchResult {
    let (cases, mut sizes) = (generate_cases(1), Vec::new());
    for (number, bug) in bugs::list_bugs().into_iter().enumerate() {
        let first =
            find_hits(bug, &cases).next().ok_or_else(|| format!("no case detects {bug:?}"))?;
        let checker = Checker {
            program: std::env::current_exe()?.into(),
            arguments: vec!["serve".into(), number.to_string().into()],
            timeout: Duration::from_secs(60),
            is_builtin: false,
        };
        let mut panel = Panel { jobs: 1, ..Panel::default() };
        panel.columns.push(CheckerSpec {
            name: "naive".into(),
            layer: Layer::Core,
            editions: Editions::ALL,
            backend: Backend::Child(checker),
        });
        let mut report = ReportBuilder::new("fuzz", &panel, Instant::now());
        let campaign = Campaign {
            iterations: Campaign::default().iterations.max(first as u64 + 1),
            fragment: Fragment::Core,
            ..Campaign::default()
        };
        fuzz::run_campaign(&panel, campaign, &mut report);
        let findings = report.fuzz.iter().flat_map(|summary| &summary.findings);
        let nodes: Vec<_> = findings.map(|finding| finding.nodes).collect();
        println!("{bug:?}: {nodes:?}");
        sizes.extend(nodes);
    }
    sizes.sort_unstable();
    let (count, small_count) = (sizes.len(), sizes.partition_point(|&nodes| nodes < 30));
    println!(
        "{count} findings: {small_count} under 30 nodes, median {}, largest {}",
        sizes[count / 2],
        sizes[count - 1]
    );
    Ok(())
}

/// Checks the battery at `path`, and prints the verdicts in the external kernel protocol.
fn check_battery(bug: Option<Bug>, path: &str) -> BenchResult {
    let mut battery = Battery::default();
    let result =
        battery.add_document(path, std::fs::read_to_string(path)?.into(), Bounds::default());
    result.map_err(|error| error.in_file(path))?;
    let check_entry = |entry: &verum::format::Entry| {
        let [term, claim] = convert_certificate(&battery.store, &entry.certificate);
        json!({"id": entry.id, "ok": typing::run_kernel(bug, &term, &claim).0})
    };
    let verdicts: Vec<_> = battery.entries.iter().map(check_entry).collect();
    println!("{}", json!({"schema_version": 1, "verdicts": verdicts}));
    Ok(())
}

fn run_command() -> BenchResult {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => measure_detection(10),
        ["shrink"] => measure_shrinking(),
        ["serve", number, path] => {
            check_battery(bugs::list_bugs().get(number.parse::<usize>()?).copied(), path)
        }
        [seed_count] => measure_detection(seed_count.parse()?),
        _ => Err("usage: kernel_bugs [SEED_COUNT | shrink]".into()),
    }
}

fn main() -> BenchResult {
    // A kernel with a bug may recurse until its fuel runs out.
    let worker = std::thread::Builder::new().stack_size(256 << 20).spawn(run_command)?;
    worker.join().map_err(|_| "the benchmark thread panicked")?
}
