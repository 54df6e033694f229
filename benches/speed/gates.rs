//! The gates, the fuzzer and the writing of reports.

use std::io;
use std::path::PathBuf;

use clap::ValueEnum;
use verum::Format;

use super::measure::Benchmark;
use super::table::{RowKind, Table, print_line};
use super::{BenchResult, build_verum_command, create_baseline_table, inputs};

/// The certificates in a battery, or the cases in a campaign.
const COUNTS: [usize; 2] = [10_000, 100_000];

pub fn run(bench: &mut Benchmark) -> BenchResult {
    bench.run_setup(&build_verum_command("audit --bundle", &[]))?;
    let mut table = create_baseline_table();
    for gate in [
        "differential-kernel",
        "differential-kernel-fuzz",
        "differential-lean-checker",
        "kernel-v0-roster",
        "bundle",
    ] {
        table.add_row(RowKind::Process, gate, build_verum_command(&format!("audit --{gate}"), &[]));
    }
    bench.measure_table("gates, with a warm cache", &mut table)?;

    let (mut table, batteries) = (Table::default(), write_batteries(bench)?);
    let pairs = ["differential-kernel", "differential-lean-checker"].map(|gate| {
        batteries.each_ref().map(|(count, file)| {
            let command = build_verum_command(&format!("audit --{gate} --battery"), &[file]);
            table.add_row(RowKind::Process, &format!("{gate}, {count}"), command)
        })
    });
    bench.measure_table("gates, by the certificates in the battery", &mut table)?;
    table.print_growth(pairs);
    Ok(())
}

pub fn run_fuzz(bench: &mut Benchmark) -> BenchResult {
    let mut table = Table::default();
    let pairs = ["core", "full"].map(|fragment| {
        COUNTS.map(|count| {
            let options = format!("--jobs 1 --fragment {fragment} --iterations {count}");
            let command =
                build_verum_command(&format!("audit --differential-kernel-fuzz {options}"), &[]);
            table.add_row(RowKind::Process, &format!("{fragment}, {count}"), command)
        })
    });
    bench.measure_table("fuzzing on one thread, by fragment and cases", &mut table)?;
    table.print_growth(pairs);
    println!("  cases a second");
    for (row, count) in pairs.into_iter().flat_map(|pair| pair.into_iter().zip(COUNTS)) {
        if let Some(rate) = table.summarize(row, |sample| count as f64 / sample.wall) {
            print_line(table.get_label(row), &rate.format_range(1.0, ""));
        }
    }
    Ok(())
}

/// `check-proof` writes nothing but the format asked for, while a gate also saves its JSON.
pub fn run_reports(bench: &mut Benchmark) -> BenchResult {
    let (mut table, batteries) = (Table::default(), write_batteries(bench)?);
    let mut add_rows = |kind, label: &str, format: &str| {
        batteries.each_ref().map(|(count, file)| {
            let command = build_verum_command(&format!("check-proof --format {format}"), &[file]);
            table.add_row(kind, &format!("{label}, {count}"), command)
        })
    };
    let mut pairs = vec![add_rows(RowKind::InProcess, "reading and checking alone", "json")];
    for format in Format::value_variants().iter().filter_map(Format::to_possible_value) {
        pairs.push(add_rows(RowKind::Process, format.get_name(), format.get_name()));
    }
    bench.measure_table("check-proof with its report, by format and rows", &mut table)?;
    table.print_growth(pairs.iter().copied());
    println!("  bytes written");
    for &row in pairs[1..].as_flattened() {
        print_line(table.get_label(row), &bench.get_output_path(row).metadata()?.len().to_string());
    }
    Ok(())
}

fn write_batteries(bench: &Benchmark) -> io::Result<[(usize, PathBuf); 2]> {
    let [small, large] = COUNTS.map(|count| {
        bench
            .write_file(&format!("many-{count}.json"), &inputs::generate_small_certificates(count))
            .map(|file| (count, file))
    });
    Ok([small?, large?])
}
