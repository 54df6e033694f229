//! Refutations of the pigeonhole principle, against Lean's verified LRAT checker: CaDiCaL's, and a
//! generated one with RAT steps.

use std::path::Path;

use verum::lean::toolchain::Toolchain;

use super::measure::Benchmark;
use super::pigeonhole::{generate_problem, generate_rat_refutation};
use super::table::{RowKind, Table};
use super::{BenchResult, KERNELS, build_verum_command};

const LAKEFILE: &str = "name = \"peer\"\n[[lean_exe]]\nname = \"LratCheck\"\n";
const PROOFS: [(&str, &str); 2] = [("text", "php.lrat"), ("binary", "php.blrat")];
const RAT_HOLE_COUNT: usize = 16;
const UNSATISFIABLE: i32 = 20;

pub fn run_suite(bench: &mut Benchmark) -> BenchResult {
    let (toolchain, directory) = (Toolchain::find()?, bench.directory);
    bench.write_file("LratCheck.lean", include_str!("LratCheck.lean"))?;
    bench.write_file("lakefile.toml", LAKEFILE)?;
    toolchain.create_command("lake", ["build", "--quiet", "LratCheck"]).dir(directory).run()?;
    let peer = directory.join(".lake/build/bin/LratCheck").display().to_string();
    for hole_count in [8, 9] {
        bench.write_file("php.cnf", &generate_problem(hole_count))?;
        run_cadical(&toolchain, directory, "--no-binary", "php.lrat")?;
        run_cadical(&toolchain, directory, "--binary", "php.blrat")?;
        compare_checkers(bench, &peer, &format!("php{hole_count}"), &PROOFS)?;
    }
    let (problem, proof) = generate_rat_refutation(RAT_HOLE_COUNT);
    bench.write_file("php.cnf", &problem)?;
    bench.write_file("php.lrat", &proof)?;
    compare_checkers(bench, &peer, &format!("php{RAT_HOLE_COUNT}, by RAT steps"), &PROOFS[..1])
}

/// Times `peer`, the importer and each kernel on `php.cnf`. The baseline is `peer` on the last of
/// `proofs`, each of which is an encoding and a file name.
fn compare_checkers(
    bench: &mut Benchmark,
    peer: &str,
    title: &str,
    proofs: &[(&str, &str)],
) -> BenchResult {
    let hint_count = count_hints(&std::fs::read_to_string(bench.directory.join("php.lrat"))?);
    let mut table = Table::default();
    let (mut baseline, mut rows) = (None, Vec::new());
    for &(encoding, proof) in proofs {
        let command = [peer, "php.cnf", proof].map(String::from).into();
        let label = format!("Lean's LRAT.check, {encoding}");
        baseline = Some(table.add_row(RowKind::Process, &label, command));
    }
    let baseline = baseline.ok_or("`proofs` is empty")?;
    for (encoding, proof) in proofs {
        let command = build_verum_command(&format!("import php.cnf {proof} -o php.vproof"), &[]);
        rows.push(table.add_row(RowKind::Process, &format!("import, {encoding}"), command));
    }
    for (name, kernel) in KERNELS {
        let command =
            build_verum_command(&format!("check-proof --jobs 1 {kernel} php.vproof"), &[]);
        rows.push(table.add_row(RowKind::Process, name, command));
    }
    bench.measure_table(&format!("{title}: {hint_count} hints"), &mut table)?;
    let pairs = rows.into_iter().map(|row| [baseline, row]);
    table.print_speed_ups(&format!("speed-up over {}", table.get_label(baseline)), pairs);
    Ok(())
}

fn run_cadical(
    toolchain: &Toolchain,
    directory: &Path,
    encoding: &str,
    proof: &str,
) -> BenchResult {
    let cadical = toolchain.create_command("cadical", ["-q", "--lrat", encoding, "php.cnf", proof]);
    match cadical.dir(directory).stdout_null().unchecked().run()?.status {
        status if status.code() == Some(UNSATISFIABLE) => Ok(()),
        status => Err(format!("cadical found no refutation: {status}").into()),
    }
}

/// An addition is `id literals 0 hints 0`, and a deletion has only one 0.
fn count_hints(lrat: &str) -> usize {
    let count_tokens_after_clause =
        |line: &str| line.split(' ').skip_while(|&token| token != "0").count();
    lrat.lines().map(|line| count_tokens_after_clause(line).saturating_sub(2)).sum()
}
