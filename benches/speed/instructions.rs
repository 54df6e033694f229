//! The instructions that each kernel executes on the export of `Init`, against recorded counts.

use std::collections::BTreeMap;

use super::library::write_export;
use super::measure::Benchmark;
use super::table::print_line;
use super::{BenchResult, KERNELS, build_verum_command};

/// By the label of a kernel, in billions, on x86-64 Linux.
const RECORDED_COUNTS: &str = include_str!("instructions.json");
const MAX_RATIO: f64 = 1.05;
const OUTPUT_FILE: &str = "cachegrind.out";

/// In billions.
fn count_instructions(bench: &Benchmark, command: &[String]) -> BenchResult<f64> {
    let output_option = format!("--cachegrind-out-file={OUTPUT_FILE}");
    let prefix = ["valgrind", "--quiet", "--tool=cachegrind", "--cache-sim=no", &output_option];
    let status = bench
        .run_setup(&[&prefix.map(String::from), command].concat())
        .map_err(|error| format!("valgrind cannot be started: {error}"))?;
    if !status.success() {
        return Err(format!("{command:?} did not accept its input under valgrind: {status}").into());
    }
    let path = bench.directory.join(OUTPUT_FILE);
    let output = std::fs::read_to_string(&path)?;
    // The next command must not get this count if it writes none.
    std::fs::remove_file(path)?;
    let summary = output.lines().find_map(|line| line.strip_prefix("summary: "));
    Ok(summary.ok_or("cachegrind wrote no summary")?.parse::<f64>()? / 1e9)
}

pub fn run(bench: &mut Benchmark) -> BenchResult {
    let recorded_counts: BTreeMap<&str, f64> = serde_json::from_str(RECORDED_COUNTS)?;
    let (file, mut regressions) = (write_export(bench, "Init")?, Vec::new());
    println!("\nInstructions on Init, on one thread, reading included");
    for (label, option) in KERNELS {
        let command = build_verum_command(&format!("check-proof --jobs 1 {option}"), &[&file]);
        let (count, recorded) = (count_instructions(bench, &command)?, recorded_counts[label]);
        // A count that is recorded too high would hide a later regression.
        let advice =
            if count * MAX_RATIO < recorded { "; lower it in instructions.json" } else { "" };
        print_line(label, &format!("{count:.2} G, where {recorded} G is recorded{advice}"));
        if count > recorded * MAX_RATIO {
            regressions.push(label);
        }
    }
    std::fs::remove_file(file)?;
    match &regressions[..] {
        [] => Ok(()),
        labels => Err(format!(
            "the count of {} is over {MAX_RATIO} times the recorded one",
            labels.join(" and of ")
        )
        .into()),
    }
}
