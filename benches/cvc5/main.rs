//! Replays cvc5's proofs of 200 seeded random problems.
//!
//! `cargo bench --bench cvc5 -- COMMAND…` takes a solver that reads SMT-LIB on standard input and
//! answers `(get-proof)` in Alethe, such as `python3 benches/cvc5/solve.py`.

mod problem;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use problem::Problem;

const PROBLEM_COUNT: usize = 200;

type BenchResult<T> = Result<T, Box<dyn Error>>;

/// The solver's output for an unsatisfiable problem, and `None` for a satisfiable one.
fn run_solver(solver: &[String], problem: &Problem) -> BenchResult<Option<String>> {
    let (program, arguments) = solver.split_first().ok_or("usage: cvc5 SOLVER_COMMAND…")?;
    // `(get-proof)` after `sat` is an error.
    let output =
        duct::cmd(program, arguments).stdin_bytes(problem.render_script()).unchecked().read()?;
    match output.lines().next() {
        Some("unsat") => Ok(Some(output)),
        Some("sat") => Ok(None),
        _ => Err(format!("the solver answered {output:?} to\n{}", problem.render_script()).into()),
    }
}

fn find_satisfiable_variant(solver: &[String], problem: &Problem) -> BenchResult<Problem> {
    for variant in problem.list_variants() {
        if run_solver(solver, &variant)?.is_none() {
            return Ok(variant);
        }
    }
    Err(format!("the solver refutes every variant of\n{}", problem.render_script()).into())
}

/// Runs `verum` on the files in `directory`, and describes the first unexpected exit status.
fn find_failure(directory: &Path) -> BenchResult<Option<String>> {
    for (arguments, expected_status) in [
        ("import unsat.smt2 proof.alethe -o proof.vproof", 0),
        ("check-proof --jobs 1 proof.vproof", 0),
        ("import unsat.smt2 --confirm proof.vproof", 0),
        ("import sat.smt2 proof.alethe -o wrong.vproof", 1),
        ("import sat.smt2 --confirm proof.vproof", 1),
    ] {
        let verum = duct::cmd(env!("CARGO_BIN_EXE_verum"), arguments.split(' ')).dir(directory);
        let output = verum.stdout_null().stderr_capture().unchecked().run()?;
        if output.status.code() != Some(expected_status) {
            let stderr = String::from_utf8_lossy(&output.stderr);
            return Ok(Some(format!("`verum {arguments}`: {}\n{stderr}", output.status)));
        }
    }
    Ok(None)
}

fn main() -> ExitCode {
    run_benchmark()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run_benchmark() -> BenchResult<()> {
    let solver: Vec<_> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let (mut seed, mut proof_count, mut failure_count, mut step_count, mut hole_count) =
        (0, 0, 0, 0, 0);
    while proof_count < PROBLEM_COUNT {
        seed += 1;
        let problem = Problem::new(seed);
        let Some(proof) = run_solver(&solver, &problem)? else { continue };
        proof_count += 1;
        step_count += proof.matches("(step ").count();
        hole_count += usize::from(proof.contains(":rule hole"));
        let directory = tempfile::tempdir()?;
        fs::write(directory.path().join("unsat.smt2"), problem.render_script())?;
        fs::write(
            directory.path().join("sat.smt2"),
            find_satisfiable_variant(&solver, &problem)?.render_script(),
        )?;
        fs::write(directory.path().join("proof.alethe"), proof)?;
        if let Some(failure) = find_failure(directory.path())? {
            failure_count += 1;
            println!("seed {seed}, kept in {}: {failure}", directory.keep().display());
        }
    }
    println!(
        "seeds 1 to {seed}: {proof_count} proofs of {step_count} steps in all, {hole_count} with holes"
    );
    println!("{} accepted, and rejected for a satisfiable variant", proof_count - failure_count);
    if failure_count == 0 {
        Ok(())
    } else {
        Err(format!("{failure_count} of {proof_count} proofs failed").into())
    }
}
