//! Lean's own libraries, against leanchecker and the peers.

use std::path::PathBuf;

use verum::lean::toolchain::Toolchain;

use super::measure::Benchmark;
use super::table::{RowKind, Table};
use super::{BenchResult, KERNELS, Peer, build_verum_command};

pub const CHECK: &str = "check-proof";

/// Writes the export of `module`. Building it in this process would raise each child's peak RSS.
pub fn write_export(bench: &Benchmark, module: &str) -> BenchResult<PathBuf> {
    // An external kernel receives the export as its argument.
    let mut command = build_verum_command(
        &format!("check-proof --lean-module {module} --kernel keep --external"),
        &[],
    );
    command.push("keep=sh -c 'cp \"$0\" export.ndjson'".to_owned());
    bench.run_setup(&command)?;
    let file = bench.directory.join(format!("{module}.ndjson"));
    std::fs::rename(bench.directory.join("export.ndjson"), &file)
        .map_err(|error| format!("{module} was not exported: {error}"))?;
    Ok(file)
}

pub fn run_suite(bench: &mut Benchmark, module: &str, peers: &[Peer]) -> BenchResult {
    let (file, mut table) = (write_export(bench, module)?, Table::default());
    let lake = Toolchain::find()?.lake.display().to_string();
    let leanchecker = [&lake, "env", "leanchecker", "--fresh", module].map(String::from);
    let mut peer_rows = vec![table.add_row(RowKind::Process, "leanchecker", leanchecker.into())];
    peer_rows.extend(peers.iter().map(|peer| peer.add_to_table(&mut table, &file)));

    let [a, b] = KERNELS;
    let default = ("the default", "");
    let threads = [a, b, default].map(|(name, kernel)| {
        [(1, "one thread"), (2, "two threads")].map(|(jobs, threads)| {
            let command = build_verum_command(&format!("{CHECK} --jobs {jobs} {kernel}"), &[&file]);
            table.add_row(RowKind::Process, &format!("{name}, {threads}"), command)
        })
    });
    for (name, kernel) in [b, default] {
        let check =
            |input: &str| build_verum_command(&format!("{CHECK} --jobs 2 {kernel} {input}"), &[]);
        let compiled = check(&format!("--no-cache --lean-module {module}"));
        table.add_row(RowKind::Process, &format!("{name}, two threads, .olean files"), compiled);
        let pipe = ["sh", "-c", "cat \"$0\" | \"$@\"", &file.to_string_lossy()].map(String::from);
        let piped = [&pipe[..], &check("-")].concat();
        table.add_row(RowKind::Process, &format!("{name}, two threads, standard input"), piped);
    }

    bench.measure_table(
        &format!("{module}: {} MB", file.metadata()?.len() / 1_000_000),
        &mut table,
    )?;
    table.print_speed_ups("speed-up over one thread", threads);
    for &peer_row in &peer_rows {
        let verum_rows = (peer_rows.len()..table.rows.len()).map(|row| [peer_row, row]);
        table.print_speed_ups(&format!("speed-up over {}", table.get_label(peer_row)), verum_rows);
    }
    Ok(std::fs::remove_file(file)?)
}
