//! The command line.

use std::fs::{self, File};

use serde_json::json;
use sha2::{Digest, Sha256};
use verum::lean::toolchain::Toolchain;

use crate::common::{RunOutput, Sandbox, read_json};
use crate::pigeonhole::generate_problem;
use crate::{ALETHE, CNF, LRAT, SMT};

const TRIVIAL_PROOF: &str = "(assume h false) (step t (cl) :premises (h))";

fn create_sandbox(problem: &str, proof: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file("problem", problem).write_file("proof", proof);
    sandbox
}

#[test]
fn cadical_proofs_are_accepted_by_every_kernel() {
    let (sandbox, toolchain) =
        (create_sandbox(&generate_problem(4), ""), Toolchain::find().unwrap());
    let solve_and_import = |options: &[&str]| {
        let cadical =
            toolchain.create_command("cadical", [options, &["-q", "problem", "proof"]].concat());
        let solved = cadical.dir(sandbox.get_path("")).stdout_null().unchecked().run().unwrap();
        assert_eq!(solved.status.code(), Some(20));
        sandbox.run_verum("import problem proof -o out.vproof")
    };
    for format in ["--binary", "--no-binary"] {
        solve_and_import(&[format])
            .assert_exit_code(2)
            .assert_contains("a DRAT proof")
            .assert_contains("--lrat");
        solve_and_import(&[format, "--lrat"]).assert_exit_code(0);
        sandbox.run_verum("check-proof --kernel all out.vproof").assert_exit_code(0);
    }
}

#[test]
fn a_cvc5_proof_is_accepted_by_every_kernel() {
    let sandbox = create_sandbox(SMT, ALETHE);
    let text = sandbox.run_verum("import problem proof -o out.vproof").assert_exit_code(0).stdout;
    insta::assert_snapshot!(text, @"
    for all
      U : a non-empty type
      a : U
      |b c| : U
      d : U
      p : Bool
      q : Bool
      r : Bool
      f : U → Bool → U
      P : U → Bool
    these are contradictory:
      (a = |b c|) ∧ (|b c| = d)
      ((a = |b c|) ∧ (|b c| = d)) ⇒ (P a ⇒ ((p ⊕ q) ⊕ true))
      P d ∧ (r = (¬(P a)))
      r ∨ ¬(f (f a p) p = f (f (ite r a d) q) q)

    wrote out.vproof, which `verum check-proof` checks
    ");
    sandbox.run_verum("check-proof --kernel all out.vproof").assert_exit_code(0);
    assert!(!fs::read_to_string(sandbox.get_path("out.vproof")).unwrap().contains("Axiom"));
}

#[test]
fn an_error_names_its_file_and_writes_nothing() {
    let sandbox = create_sandbox(CNF, LRAT);
    sandbox.write_file("short", &LRAT[..20]).write_file("out", "old");
    for (arguments, status, expected_text) in [
        ("problem short -o out", 1, "short: the proof ends before"),
        ("proof problem -o out", 2, "proof: this is neither"),
        ("problem missing -o out", 2, "missing: "),
        ("problem proof -o ./problem", 2, "would replace an input"),
        ("- - -o out", 2, "only one of the two inputs"),
        ("- proof -o out", 2, "standard input: the file is empty"),
        ("problem -o out", 2, "<PROOF>"),
        ("problem proof", 2, "--output"),
        ("problem proof -o out --confirm out", 2, "cannot be used with"),
    ] {
        sandbox
            .run_verum(&format!("import {arguments}"))
            .assert_exit_code(status)
            .assert_contains(expected_text);
    }
    assert_eq!(fs::read_to_string(sandbox.get_path("out")).unwrap(), "old");
}

#[test]
fn control_characters_in_names_are_escaped() {
    let sandbox = create_sandbox("(declare-const |\x1b[2J\nx| Bool) (assert false)", TRIVIAL_PROOF);
    for style in ["brief", "full", "exact"] {
        let output = sandbox.run_verum(&format!("import problem proof -o out --claim {style}"));
        let text = output.assert_exit_code(0).assert_contains(r"\u{1b}[2J\nx").stdout;
        assert_eq!(text.starts_with("def False : Prop\n  := "), style == "exact");
    }
}

#[test]
fn a_dash_is_a_standard_stream() {
    let sandbox = create_sandbox(CNF, LRAT);
    let run_with_stdin = |arguments: &str, input: &str| {
        let input = File::open(sandbox.get_path(input)).unwrap();
        RunOutput::from(sandbox.create_command(arguments).stdin(input)).assert_exit_code(0)
    };
    sandbox.run_verum("import problem proof -o out").assert_exit_code(0);
    let output = run_with_stdin("import problem - -o -", "proof");
    assert_eq!(output.stdout, fs::read_to_string(sandbox.get_path("out")).unwrap());
    assert!(output.stderr.contains("x1 ∨ x2") && !sandbox.get_path("-").exists());
    let certificate = run_with_stdin("import - proof -o -", "problem").parse_json();
    assert_eq!(certificate["metadata"]["problem"]["name"], "standard input");
    assert_eq!(certificate["term"], output.parse_json()["term"]);
    run_with_stdin("import problem --confirm -", "out");
}

#[test]
fn limit_errors_have_a_position() {
    let nest_assertion =
        |depth| format!("(assert\n{}false{})", "(and ".repeat(depth), ")".repeat(depth));
    let run_import = |problem: &str, proof: &str, options: &str| {
        create_sandbox(problem, proof).run_verum(&format!("import problem proof -o out {options}"))
    };
    run_import(&nest_assertion(300_000), TRIVIAL_PROOF, "")
        .assert_exit_code(2)
        .assert_contains("problem:2:1249996: nested more than 250000");
    run_import(&nest_assertion(8), TRIVIAL_PROOF, "--max-nesting 9").assert_exit_code(0);
    run_import(&nest_assertion(8), TRIVIAL_PROOF, "--max-nesting 8")
        .assert_exit_code(2)
        .assert_contains("problem:2:36: nested more than 8");
    run_import("(assert false)", &nest_assertion(8), "--max-nesting 8")
        .assert_exit_code(2)
        .assert_contains("proof:2:36: nested");
    // Both are deeper than their parentheses.
    let wide = format!("(assert (xor {}))", "false ".repeat(10));
    run_import(&wide, TRIVIAL_PROOF, "--max-nesting 8")
        .assert_exit_code(2)
        .assert_contains("problem:1:9: once expanded");
    let format_label = |n| format!("(anchor :step t :args (! n{} :named n{n}))", n + 1);
    let chain: String = (0..10).map(format_label).collect();
    let proof = format!("(assume h n0) {chain}");
    run_import("(assert false)", &proof, "--max-nesting 8")
        .assert_exit_code(2)
        .assert_contains("once expanded");
    let pad_text = |text: &str| text.to_owned() + &"\n".repeat(1 << 20);
    run_import(&pad_text(CNF), LRAT, "--max-input 1")
        .assert_exit_code(2)
        .assert_contains("problem: more than 1048576 bytes");
    run_import(CNF, &pad_text(LRAT), "--max-input 1")
        .assert_exit_code(2)
        .assert_contains("proof: more than 1048576 bytes");
    run_import(&pad_text(CNF), &pad_text(LRAT), "--max-input 2").assert_exit_code(0);
}

#[test]
fn a_certificate_records_its_problem() {
    let sandbox = create_sandbox(SMT, ALETHE);
    sandbox.run_verum("import ./problem proof -o out").assert_exit_code(0);
    let problem = json!({"name": "problem", "sha256": hex::encode(Sha256::digest(SMT))});
    assert_eq!(read_json(sandbox.get_path("out"))["metadata"], json!({"problem": problem}));
}

#[test]
fn a_claim_is_confirmed_only_for_its_own_problem() {
    for (problem, proof, other) in
        [(CNF, LRAT, CNF.replace("-4 -6", "-4 6")), (SMT, ALETHE, SMT.replace("q true", "q false"))]
    {
        let sandbox = create_sandbox(problem, proof);
        let printed = sandbox
            .write_file("other", other)
            .run_verum("import problem proof -o out")
            .assert_exit_code(0)
            .stdout;
        let claim = printed.split_once("\nwrote").unwrap().0;
        sandbox
            .run_verum("import problem --confirm out")
            .assert_exit_code(0)
            .assert_contains(claim);
        sandbox
            .run_verum("import other --confirm out")
            .assert_exit_code(1)
            .assert_contains("its claim is not that of other");
        // The same claimed type, over a different definition of `False`.
        let shown = sandbox.run_verum("show out").assert_exit_code(0).stdout;
        sandbox
            .write_file("shown", &shown)
            .run_verum("import problem --confirm shown")
            .assert_exit_code(0);
        let forged = shown.replacen("def False : Prop\n  := ", "def False : Prop := Prop → ", 1);
        sandbox
            .write_file("forged", forged)
            .run_verum("import problem --confirm forged")
            .assert_exit_code(1);
    }
    let sandbox = create_sandbox(CNF, LRAT);
    sandbox.write_json("two", &crate::common::create_sample_battery());
    sandbox
        .run_verum("import problem --confirm two")
        .assert_exit_code(2)
        .assert_contains("needs one certificate");
}
