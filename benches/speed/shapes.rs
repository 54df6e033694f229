//! The growth of each kernel's time over a tenfold step, on shapes that are easily quadratic.

use super::measure::Benchmark;
use super::shape_inputs::{SHAPES, Shape};
use super::table::{RowKind, Table};
use super::{BenchResult, KERNELS, build_verum_command};

pub fn run_suite(bench: &mut Benchmark) -> BenchResult {
    SHAPES.iter().try_for_each(|shape| measure_growth(bench, shape))
}

fn measure_growth(bench: &mut Benchmark, shape: &Shape) -> BenchResult {
    let (mut table, mut rows) = (Table::default(), Vec::new());
    for size in [shape.size / 10, shape.size] {
        let file = bench.write_file(&format!("shape-{size}.txt"), &(shape.generate)(size))?;
        rows.push(KERNELS.map(|(name, kernel)| {
            let options = format!("check-proof --jobs 1 --allow-all-axioms {kernel}");
            let command = build_verum_command(&options, &[&file]);
            let row = table.add_row(RowKind::Process, &format!("{name}, {size}"), command);
            table.rows[row].expected_exit_code = i32::from(!shape.is_accepted);
            row
        }));
    }
    bench.measure_table(shape.name, &mut table)?;
    table.print_growth(rows[0].iter().zip(&rows[1]).map(|(&small, &large)| [small, large]));
    Ok(())
}
