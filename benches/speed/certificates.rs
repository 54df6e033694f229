//! Expensive core certificates, on one thread.

use std::path::{Path, PathBuf};

use super::inputs::{FAMILIES, Family};
use super::measure::Benchmark;
use super::table::{RowId, RowKind, Table};
use super::{BenchResult, KERNELS, Peer, build_verum_command, create_baseline_table};

pub fn run_suite(bench: &mut Benchmark, batteries: &[PathBuf], peers: &[Peer]) -> BenchResult {
    for file in batteries {
        compare_with_peers(bench, &std::path::absolute(file)?, peers)?;
    }
    FAMILIES.iter().try_for_each(|family| measure_growth(bench, family))
}

fn compare_with_peers(bench: &mut Benchmark, file: &Path, peers: &[Peer]) -> BenchResult {
    let mut table = create_baseline_table();
    let peers: Vec<_> = peers.iter().map(|peer| peer.add_to_table(&mut table, file)).collect();
    let kernel_rows = add_kernel_rows(&mut table, file, "");
    bench.measure_table(&file.file_name().unwrap_or_default().to_string_lossy(), &mut table)?;
    let get_median =
        |&peer: &RowId| Some((peer, table.summarize(peer, |sample| sample.wall)?.median));
    if let Some((peer, _)) = peers.iter().filter_map(get_median).min_by(|a, b| a.1.total_cmp(&b.1))
    {
        let title = format!("speed-up over the fastest peer, {}", table.get_label(peer));
        // A peer is timed as a whole process, so it is compared only with whole processes.
        let process_rows =
            kernel_rows.into_iter().filter(|&row| table.rows[row].kind == RowKind::Process);
        table.print_speed_ups(&title, process_rows.map(|row| [peer, row]));
    }
    Ok(())
}

fn measure_growth(bench: &mut Benchmark, family: &Family) -> BenchResult {
    let (mut table, mut rows) = (create_baseline_table(), Vec::new());
    for &size in family.sizes {
        let file =
            bench.write_file(&format!("core-{size}.json"), &family.generate_battery(size))?;
        rows.push(add_kernel_rows(&mut table, &file, &format!(", {size}")));
    }
    bench.measure_table(family.name, &mut table)?;
    let pairs = rows.windows(2).flat_map(|sizes| sizes[0].iter().zip(&sizes[1]));
    table.print_growth(pairs.map(|(&small, &large)| [small, large]));
    Ok(())
}

/// Adds two rows for each kernel: the whole process, and the timings in its report.
fn add_kernel_rows(table: &mut Table, file: &Path, suffix: &str) -> Vec<RowId> {
    let modes =
        [(RowKind::Process, "plain", ""), (RowKind::InProcess, "json", ", inside the process")];
    let rows = modes.map(|(kind, format, mode)| {
        KERNELS.map(|(name, kernel)| {
            let command = build_verum_command(
                &format!("check-proof --jobs 1 --format {format} {kernel}"),
                &[file],
            );
            table.add_row(kind, &format!("{name}{suffix}{mode}"), command)
        })
    });
    rows.concat()
}
