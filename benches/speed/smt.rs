//! A generated Alethe proof: two chains of applications that start equal also end equal.

use super::measure::Benchmark;
use super::table::{RowKind, Table};
use super::{BenchResult, KERNELS, build_verum_command};

const CHAIN_LENGTHS: [usize; 2] = [1000, 10_000];

pub fn run_suite(bench: &mut Benchmark) -> BenchResult {
    for length in CHAIN_LENGTHS {
        bench.write_file(&format!("{length}.smt2"), &generate_problem(length))?;
        bench.write_file(&format!("{length}.alethe"), &generate_proof(length))?;
    }
    let mut table = Table::default();
    let mut pairs = vec![CHAIN_LENGTHS.map(|length| {
        let command = build_verum_command(
            &format!("import {length}.smt2 {length}.alethe -o {length}.vproof"),
            &[],
        );
        table.add_row(RowKind::Process, &format!("import, {length}"), command)
    })];
    pairs.extend(KERNELS.map(|(name, kernel)| {
        CHAIN_LENGTHS.map(|length| {
            let command =
                build_verum_command(&format!("check-proof --jobs 1 {kernel} {length}.vproof"), &[]);
            table.add_row(RowKind::Process, &format!("{name}, {length}"), command)
        })
    }));
    bench.measure_table("an SMT proof, by links of two assertions and three steps", &mut table)?;
    table.print_growth(pairs);
    Ok(())
}

/// Each assertion, with the name that the proof gives it.
fn generate_assertions(length: usize) -> impl Iterator<Item = (String, String)> {
    let chains = (1..=length).flat_map(|index| {
        ["x", "y"].map(|variable| {
            (
                format!("a{variable}{index}"),
                format!("(= {variable}{index} (f {variable}{}))", index - 1),
            )
        })
    });
    let start = ("t0".to_owned(), "(= x0 y0)".to_owned());
    let end = ("end".to_owned(), format!("(not (= x{length} y{length}))"));
    [start].into_iter().chain(chains).chain([end])
}

fn generate_problem(length: usize) -> String {
    let mut text = "(set-logic QF_UF)\n(declare-sort U 0)\n(declare-fun f (U) U)\n".to_owned();
    text.extend(
        (0..=length)
            .map(|index| format!("(declare-const x{index} U)\n(declare-const y{index} U)\n")),
    );
    text.extend(generate_assertions(length).map(|(_, formula)| format!("(assert {formula})\n")));
    text + "(check-sat)\n"
}

fn generate_proof(length: usize) -> String {
    let format_assume = |(name, formula)| format!("(assume {name} {formula})\n");
    let mut text: String = generate_assertions(length).map(format_assume).collect();
    text.extend((0..length).zip(1..).map(|(previous, index)| {
        format!(
            "(step c{index} (cl (= (f x{previous}) (f y{previous}))) :rule cong :premises (t{previous}))\n\
             (step s{index} (cl (= (f y{previous}) y{index})) :rule symm :premises (ay{index}))\n\
             (step t{index} (cl (= x{index} y{index})) :rule trans :premises (ax{index} c{index} s{index}))\n"
        )
    }));
    text + &format!("(step done (cl) :rule resolution :premises (t{length} end))\n")
}
