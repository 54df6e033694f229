//! The default `check-proof` on a very large export, and on its first tenth.

use super::enlarge::SourceExport;
use super::library::{CHECK, write_export};
use super::measure::Benchmark;
use super::table::{RowKind, Table, print_line};
use super::{BenchResult, build_verum_command};

/// This module's constants are not copied, since the kernels recognise some of their names.
const BASE: &str = "Init";
const MODULE: &str = "Lean";

pub fn run_suite(bench: &mut Benchmark, gigabytes: f64) -> BenchResult {
    let source = SourceExport::new(&write_export(bench, BASE)?, write_export(bench, MODULE)?)?;
    let (mut table, mut files) = (Table::default(), Vec::new());
    for (label, fraction) in [("a tenth", 0.1), ("the whole", 1.0)] {
        let file = bench.directory.join(format!("scale-{fraction}.ndjson"));
        source.write_enlarged(&file, (gigabytes * fraction * 1e9) as usize)?;
        files.push((
            table.add_row(RowKind::Process, label, build_verum_command(CHECK, &[&file])),
            file,
        ));
    }
    drop(source);
    bench.measure_table(
        &format!("{MODULE}, with all but {BASE} repeated under new names"),
        &mut table,
    )?;
    table.print_growth([[files[0].0, files[1].0]]);
    println!("  sizes, and the verdicts on the declarations");
    for (row, file) in files {
        let report = std::fs::read_to_string(bench.get_output_path(row))?;
        let verdicts = report.lines().find(|line| line.contains(" rows: ")).unwrap_or("no rows");
        print_line(table.get_label(row), &format!("{} bytes, {verdicts}", file.metadata()?.len()));
        std::fs::remove_file(file)?;
    }
    Ok(())
}
