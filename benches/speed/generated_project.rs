//! The memory of a check of a generated library of Mathlib's size, and of its first tenth.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::Path;

use super::measure::Benchmark;
use super::olean_writer::{Body, Expr, ModuleWriter};
use super::table::{RowKind, Table, print_line};
use super::{BenchResult, build_verum_command};

/// With 8,000 modules, these give 640,000 declarations and about 100 million terms.
const DEFINITION_COUNT: usize = 20;
const THEOREM_COUNT: usize = 60;
const STEPS_PER_PROOF: usize = 50;
/// The number of earlier modules whose theorems one module uses.
const IMPORT_COUNT: usize = 24;
/// Definitions depend on those of this many first modules, like an algebraic hierarchy.
const HIERARCHY_SIZE: usize = 400;

/// A pseudorandom number below `bound`, determined by `key`.
fn choose_index(key: impl Hash, bound: usize) -> usize {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(key) as usize % bound
}

fn format_definition_name(module: usize, index: usize) -> String {
    format!("Library.Topic{module}.predicate_{}", index % DEFINITION_COUNT)
}

fn format_theorem_name(module: usize, index: usize) -> String {
    format!("Library.Topic{module}.predicate_of_predicate_{index}")
}

/// The proposition `P` and the statement `P → P` of a theorem.
fn add_statement(writer: &mut ModuleWriter, module: usize, index: usize) -> (Expr, Expr) {
    let predicate = writer.add_constant(&format_definition_name(module, index));
    (predicate, writer.add_pi(&[predicate], predicate))
}

fn write_module(directory: &Path, module: usize) -> std::io::Result<()> {
    let mut writer = ModuleWriter::default();
    let (prop, hypothesis) = (writer.add_prop(), writer.add_variable(0));
    let choose_import = |number| choose_index((module, number), module);
    let imports: Vec<_> = (0..IMPORT_COUNT.min(module)).map(choose_import).collect();
    if module == 0 {
        writer.declare_keep();
    }
    for index in 0..DEFINITION_COUNT {
        let mut add_part = |number: usize| {
            let other = choose_index((module, index, number), module.min(HIERARCHY_SIZE));
            writer.add_constant(&format_definition_name(other, index + number))
        };
        let (domain, body) =
            if module == 0 { (prop, hypothesis) } else { (add_part(0), add_part(1)) };
        let value = writer.add_pi(&[domain], body);
        writer.declare_constant(
            &format_definition_name(module, index),
            prop,
            Body::Definition(value),
        );
    }
    let keep = writer.add_constant("keep");
    for index in 0..THEOREM_COUNT {
        let (predicate, ty) = add_statement(&mut writer, module, index);
        let (head, mut proof) = (writer.add_application(keep, &[predicate]), hypothesis);
        for step in (0..STEPS_PER_PROOF).take_while(|_| module > 0) {
            let other = imports[choose_index((index, step, 0), imports.len())];
            let lemma_index = choose_index((index, step, 1), THEOREM_COUNT);
            let (_, statement) = add_statement(&mut writer, other, lemma_index);
            let lemma = writer.add_constant(&format_theorem_name(other, lemma_index));
            proof = writer.add_application(head, &[statement, lemma, proof]);
        }
        let value = writer.add_lambda(&[predicate], proof);
        writer.declare_constant(&format_theorem_name(module, index), ty, Body::Theorem(value));
    }
    let imports = module.checked_sub(1).into_iter().chain(imports.into_iter().take(2));
    let imports: Vec<_> = imports.map(|other| format!("M{other}")).collect();
    writer.save_module(directory, &format!("M{module}"), &imports)
}

pub fn run_suite(bench: &mut Benchmark, module_count: usize) -> BenchResult {
    let (directory, mut table) = (bench.directory.join("generated"), Table::default());
    std::fs::create_dir(&directory)?;
    (0..module_count).try_for_each(|module| write_module(&directory, module))?;
    let rows =
        [("a tenth", module_count / 10), ("the whole", module_count)].map(|(label, count)| {
            let options =
                format!("check-proof --no-cache --jobs 2 --lean-module M{}", count.max(1) - 1);
            let environment = ["env".into(), format!("LEAN_PATH={}", directory.display())];
            table.add_row(
                RowKind::Process,
                label,
                [&environment[..], &build_verum_command(&options, &[])].concat(),
            )
        });
    let title = format!("{module_count} generated modules: under 2 GB, and at most twice a tenth");
    bench.measure_table(&title, &mut table)?;
    table.print_growth([rows]);
    for row in rows {
        let report = std::fs::read_to_string(bench.get_output_path(row))?;
        let verdicts = report.lines().find(|line| line.contains(" rows: ")).unwrap_or("no rows");
        print_line(table.get_label(row), verdicts);
    }
    Ok(std::fs::remove_dir_all(directory)?)
}
