//! The check of compiled modules: after an edit, of one theorem, and against reading an export.

use verum::lean::toolchain::{PINNED_TOOLCHAIN, Toolchain};

use super::library::write_export;
use super::measure::Benchmark;
use super::table::{RowKind, Table};
use super::{BenchResult, build_verum_command};

pub fn run_suite(bench: &mut Benchmark) -> BenchResult {
    run_edit(bench)?;
    run_selection(bench)?;
    run_reading(bench)
}

/// `command` in the directory `project`, with a cache of its own, after the shell command `setup`.
fn wrap_in_project(setup: &str, command: &[String]) -> BenchResult<Vec<String>> {
    let toolchain = Toolchain::find()?.lake.with_file_name("").display().to_string();
    let script = format!(
        r#"export PATH="$0:$PATH" VERUM_CACHE_DIR="$PWD/cache"; {setup} && cd project && exec "$@""#
    );
    Ok([&["sh".into(), "-c".into(), script, toolchain], command].concat())
}

fn run_edit(bench: &mut Benchmark) -> BenchResult {
    let split_words = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
    std::fs::create_dir(bench.directory.join("project"))?;
    bench
        .write_file("project/lakefile.toml", "name = \"demo\"\n[[lean_lib]]\nname = \"Demo\"\n")?;
    bench.write_file("project/lean-toolchain", PINNED_TOOLCHAIN)?;
    let build_project = |number: u32| -> BenchResult {
        let source = format!(
            "import Lean\ntheorem edited (a : Nat) (h : a < {number}) : a < 100 := by omega\n\
             def countGoals : Lean.Elab.Tactic.TacticM Nat := List.length <$> Lean.Elab.Tactic.getGoals\n"
        );
        bench.write_file("project/Demo.lean", &source)?;
        bench.run_setup(&wrap_in_project("true", &split_words("lake build Demo"))?)?;
        Ok(())
    };
    let check = build_verum_command("check-proof", &[]);
    build_project(1)?;
    bench.run_setup(&wrap_in_project("true", &check)?)?;
    bench.write_file("before-edit", "")?;
    build_project(2)?;
    let mut table = Table::default();
    let leanchecker = wrap_in_project("true", &split_words("lake env leanchecker Demo"))?;
    let peer = table.add_row(RowKind::Process, "leanchecker, one module", leanchecker);
    // Each sample finds the cache as it was before the edit.
    let check = wrap_in_project("find cache -type f -newer before-edit -delete", &check)?;
    let row = table.add_row(RowKind::Process, "verum, the whole project", check);
    bench.measure_table("After an edit to a module that imports Lean", &mut table)?;
    table.print_speed_ups("speed-up over leanchecker (the target is 2)", [[peer, row]]);
    Ok(())
}

/// The command that checks `Init` with no cache and without lake.
fn build_init_command(options: &str) -> BenchResult<Vec<String>> {
    let sysroot = Toolchain::find()?.lake.with_file_name("..");
    let environment = ["env".into(), format!("LEAN_SYSROOT={}", sysroot.display())];
    let options = format!("check-proof --no-cache --lean-module Init {options}");
    Ok([&environment[..], &build_verum_command(&options, &[])].concat())
}

fn run_selection(bench: &mut Benchmark) -> BenchResult {
    let mut table = Table::default();
    let all = table.add_row(RowKind::Process, "all of Init", build_init_command("")?);
    let only = "--only Nat.add_comm";
    let one = table.add_row(RowKind::Process, only, build_init_command(only)?);
    bench.measure_table("One theorem, with no cache", &mut table)?;
    table.print_speed_ups("speed-up over all of Init (the target is 20)", [[all, one]]);
    Ok(())
}

fn run_reading(bench: &mut Benchmark) -> BenchResult {
    let (file, mut table) = (write_export(bench, "Init")?, Table::default());
    let mut pairs = Vec::new();
    for jobs in [1, 2] {
        let options = format!("--jobs {jobs} --kernel proof_checker_nbe --format json");
        let export = build_verum_command(&format!("check-proof {options}"), &[&file]);
        let rows = [("the export", export), ("the modules", build_init_command(&options)?)];
        pairs.push(rows.map(|(label, command)| {
            table.add_row(RowKind::ReadPhase, &format!("{label}, --jobs {jobs}"), command)
        }));
    }
    bench.measure_table("Reading Init, with its digests and with no cache", &mut table)?;
    table.print_speed_ups("speed-up over the export (the target is 1)", pairs);
    Ok(std::fs::remove_file(file)?)
}
