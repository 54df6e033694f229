//! `verum import`, from the command line and as a library.

mod alethe;

mod command;
#[path = "../common/mod.rs"]
mod common;
mod lrat;
#[path = "../../benches/speed/pigeonhole.rs"]
mod pigeonhole;
mod properties;
mod rat;
mod rat_properties;
mod smt_lib;
mod tampering;

use verum::format::Bounds;
use verum::import::{ErrorKind, ImportedProof, InputRole, import};
use verum::kernel::{Limits, REGISTRY, Verdict, driver};

const CNF: &str = include_str!("../data/import/pigeons.cnf");
const LRAT: &str = include_str!("../data/import/pigeons.lrat");
/// The same steps as `LRAT`.
const BINARY: &[u8] = include_bytes!("../data/import/pigeons.blrat");
/// A refutation of `CNF` that defines the variables 7 and 8 by RAT steps.
const RAT: &str = include_str!("../data/import/pigeons.rat.lrat");
/// The same steps as `RAT`.
const RAT_BINARY: &[u8] = include_bytes!("../data/import/pigeons.rat.blrat");
const SMT: &str = include_str!("../data/import/features.smt2");
/// What cvc5 1.5.0 prints for `SMT`.
const ALETHE: &str = include_str!("../data/import/features.alethe");
const SYMBOLS: &str = "(declare-sort U 0) (declare-fun f (U) U) (declare-fun g (Bool) U)
    (declare-const a U) (declare-const b U) (declare-const c U)
    (declare-const p Bool) (declare-const q Bool) (declare-const r Bool)\n";

fn check_with_all_kernels(
    ImportedProof { store, certificate, .. }: &mut ImportedProof,
) -> Vec<Verdict> {
    store.freeze();
    let check =
        |kernel| driver::check_certificate(kernel, store, certificate, Limits::default(), false);
    REGISTRY.iter().map(|&(_, kernel)| check(kernel)).collect()
}

/// An error's exit status, kind and message.
type Failure = (u8, ErrorKind, String);

/// Returns the printed claim, and asserts that every kernel accepts the certificate.
fn run_import(problem: impl AsRef<[u8]>, proof: impl AsRef<[u8]>) -> Result<String, Failure> {
    let mut imported =
        import(problem.as_ref(), proof.as_ref(), Bounds::default()).map_err(|error| {
            let status = if error.is_rejection() { 1 } else { 2 };
            let file = if error.role == InputRole::Problem { "problem" } else { "proof" };
            (status, *error.kind, error.error.in_file(file).to_string())
        })?;
    for verdict in check_with_all_kernels(&mut imported) {
        assert!(matches!(verdict, Verdict::Accept), "{verdict:?}");
    }
    Ok(imported.lines.join("\n"))
}

#[track_caller]
fn assert_claim(problem: impl AsRef<[u8]>, proof: impl AsRef<[u8]>, expected_text: &str) {
    let claim = run_import(problem, proof).unwrap();
    assert!(claim.contains(expected_text), "{claim}");
}

#[track_caller]
fn assert_error(
    problem: impl AsRef<[u8]>,
    proof: impl AsRef<[u8]>,
    expected_status: u8,
    expected_kind: ErrorKind,
    expected_text: &str,
) {
    let (status, kind, message) = run_import(problem, proof).unwrap_err();
    assert_eq!((status, kind), (expected_status, expected_kind), "{message}");
    assert!(message.contains(expected_text), "{message}");
}

fn create_unexpected(expected: &'static str, found: &str) -> ErrorKind {
    ErrorKind::UnexpectedToken { expected, found: found.into() }
}

/// Whether the importer refutes `formula`, given a proof that is a single hole.
fn is_refuted(declarations: &str, formula: &str) -> bool {
    let problem = format!("{SYMBOLS}{declarations}(assert {formula})");
    let proof = format!("(assume h {formula}) (step t (cl) :rule hole :premises (h))");
    let result = run_import(problem, proof);
    result.map_err(|(_, kind, _)| assert_eq!(kind, ErrorKind::InvalidStep("t".into()))).is_ok()
}
