//! `verum reduce`, with shell scripts as the faulty kernels.

use super::EXPORT;
use crate::common::{RunOutput, Sandbox, as_array, get_crate_root};

const KERNEL: &str = "--external-ndjson 'k=sh kernel'";
const REJECT_PROJECTIONS: &str = r#"! grep -q '"proj"' "$1""#;

const PAIR: &str = "
inductive Two.{u} : Π (A : Sort u). Sort (max 1 u) with all [Two], constructors [Two.mk], params 1
constructor Two.mk.{u} : Π (A : Sort u) (a b : A). Two.{u} A with inductive Two, params 1, fields 2
recursor Two.rec.{u_1, u} : Π (A : Sort u) (C : Two.{u} A → Sort u_1)
    (c : Π (a b : A). C (Two.mk.{u} A a b)) (p : Two.{u} A). C p
  with all [Two], params 1, motives 1, minors 1
  | Two.mk 2 := λ (A : Sort u) (C : Two.{u} A → Sort u_1) (c : Π (a b : A). C (Two.mk.{u} A a b))
    (a b : A). c a b
def second : Two.{1} Prop → Prop := λ (p : Two.{1} Prop). d200 (d3 (d7 PROJECTION)) → d5 d0
";

const LIST: &str = "
inductive Bits : Sort 1 with all [Bits], constructors [Bits.nil, Bits.cons, Bits.marked], recursive
constructor Bits.nil : Bits with inductive Bits
constructor Bits.cons : Bits → Bits with inductive Bits, index 1, fields 1
constructor Bits.marked : Prop → Bits with inductive Bits, index 2, fields 1
recursor Bits.rec.{u} : Π (C : Bits → Sort u) (n : C Bits.nil) (c : Π (b : Bits). C b → C (Bits.cons b))
    (m : Π (p : Prop). C (Bits.marked p)) (b : Bits). C b
  with all [Bits], motives 1, minors 3
  | Bits.nil 0 := λ MINORS. n
  | Bits.cons 1 := λ MINORS (b : Bits). c b (Bits.rec.{u} C n c m b)
  | Bits.marked 1 := λ MINORS (p : Prop). m p
";
const MINORS: &str = "(C : Bits → Sort u) (n : C Bits.nil) (c : Π (b : Bits). C b → C (Bits.cons b)) \
    (m : Π (p : Prop). C (Bits.marked p))";

/// A sandbox in which `sh kernel` logs each run and exits as `script` does. The export `large` has
/// a chain of 200 definitions, `Bits`, and `second`, which has the only projection.
fn create_sandbox(script: &str) -> Sandbox {
    let mut text =
        "def d0 : Prop := Π (p : Prop). p\ndef d1 : Prop → Prop := λ (p : Prop). p\n".to_owned();
    for index in 2..=200 {
        text += &format!("def d{index} : Prop → Prop := λ (p : Prop). d{} p → d0\n", index - 1);
    }
    text += &LIST.replace("MINORS", MINORS);
    text += &PAIR.replace("PROJECTION", "(proj Two 1 p)");
    let sandbox = Sandbox::new();
    sandbox.write_file("large.vproof", text + "claim Prop : Sort 1");
    sandbox.write_file(
        "large",
        sandbox.run_verum("show large.vproof --format ndjson").assert_exit_code(0).stdout,
    );
    sandbox.write_file(
        "kernel",
        format!("grep -q handshake \"$1\" && exit 0\necho >> runs\n{script}"),
    );
    sandbox
}

#[track_caller]
fn run_reduce(sandbox: &Sandbox, arguments: &str, exit_code: i32) -> RunOutput {
    sandbox.run_verum(&format!("reduce {arguments} {KERNEL} -o small")).assert_exit_code(exit_code)
}

/// The notation of the export `file`, after checking that the kernels still disagree on it.
#[track_caller]
fn show_disagreement(sandbox: &Sandbox, file: &str) -> String {
    sandbox
        .run_verum(&format!("check-proof {file} --allow-all-axioms {KERNEL}"))
        .assert_exit_code(3);
    sandbox.run_verum(&format!("show {file} --format notation")).assert_exit_code(0).stdout
}

#[test]
fn a_wrong_rejection_ends_as_one_structure_and_one_declaration_at_any_job_count() {
    let sandbox = create_sandbox(REJECT_PROJECTIONS);
    let output = run_reduce(&sandbox, "large --jobs 1", 0);
    let (text, run_count) = (sandbox.read_file("small"), sandbox.read_file("runs").lines().count());
    // The last run checks the result, and is not part of the search.
    let run_count = run_count - 1;
    assert!(run_count < 100, "{run_count} runs");
    let output = output
        .assert_contains("second: the kernels disagree")
        .assert_contains(&format!("{run_count} runs of child processes"))
        .assert_contains("from 205 declarations")
        .assert_contains("to 2 declarations")
        .assert_contains("lean_kernel  accept, with proof_checker, proof_checker_nbe");
    let notation = show_disagreement(&sandbox, "small");
    assert!(notation.contains("constructor Two.mk : Prop → Two\n"), "{notation}");
    assert_eq!(run_reduce(&sandbox, "large --jobs 4", 0).stdout, output.stdout);
    assert_eq!(sandbox.read_file("small"), text);
}

#[test]
fn a_wrong_accept_keeps_the_violated_rule() {
    let sandbox = create_sandbox("exit 0");
    sandbox.write_file("e", EXPORT);
    run_reduce(&sandbox, "e", 0)
        .assert_contains("bad: the kernels disagree")
        .assert_contains("rule         K-Pi-Intro, which kernel A finds violated")
        .assert_contains("to 1 declaration ");
    show_disagreement(&sandbox, "small");
    // The columns agree on this declaration and its dependencies.
    run_reduce(&sandbox, "e good", 1);
}

#[test]
fn a_block_loses_the_constructors_and_fields_that_do_not_matter() {
    let sandbox = create_sandbox(r#"! grep -q '"marked"' "$1""#);
    run_reduce(&sandbox, "large", 0).assert_contains("K-Inductive, K-Recursor");
    let notation = show_disagreement(&sandbox, "small");
    assert!(
        notation.contains("constructors [Bits.marked]\nconstructor Bits.marked : Bits\n"),
        "{notation}"
    );
}

#[test]
fn a_block_loses_its_other_types_and_its_recursive_and_nested_fields() {
    for (file, id, constructor, expected) in [
        (
            "inductive-families",
            "mutual",
            "z",
            "all [Ev], constructors [Ev.z]\nconstructor Ev.z : Ev\n",
        ),
        ("inductive-families", "mutual", "Od", "with all [Od]\n"),
        ("nested-inductives", "twice", "c", "all [T], constructors [T.c]\nconstructor T.c : T\n"),
    ] {
        let sandbox = Sandbox::new();
        let battery = get_crate_root().join(format!("battery/regressions/{file}.json"));
        sandbox.write_file("battery", std::fs::read(battery).unwrap());
        sandbox.write_file("kernel", format!(r#"! grep -q '"{constructor}"' "$1""#));
        run_reduce(&sandbox, &format!("battery {file}-{id}"), 0)
            .assert_contains("to 1 declaration ");
        let notation = show_disagreement(&sandbox, "small");
        assert!(notation.contains(expected), "{notation}");
        assert_eq!(notation.matches("recursor ").count(), 1, "{notation}");
    }
}

#[test]
fn the_result_is_not_another_rejection_or_a_decline() {
    let has_projection = r#"grep -q '"proj"' "$1" && { echo at a.rs:1:5 >&2; exit 1; }"#;
    for other_failure in [
        r#"grep -q '"second"' "$1" && { echo at a.rs:2:5 >&2; exit 1; }"#,
        r#"grep -q '"second"' "$1" && exit 2"#,
        r#"grep -q '"axiom"' "$1" && { echo at a.rs:1:5 >&2; exit 1; }"#,
    ] {
        let sandbox = create_sandbox(&format!("{has_projection}\n{other_failure}\nexit 0"));
        run_reduce(&sandbox, "large --max-runs 60", 0);
        assert!(sandbox.read_file("small").contains(r#""proj""#), "{other_failure}");
    }
}

#[test]
fn a_declaration_that_matters_without_being_a_dependency_is_kept() {
    let sandbox = create_sandbox(r#"! { grep -q '"Bits"' "$1" && grep -q '"second"' "$1"; }"#);
    run_reduce(&sandbox, "large", 0).assert_contains("to 2 declarations");
    assert!(show_disagreement(&sandbox, "small").starts_with("axiom Bits : "));
}

#[test]
fn a_rejection_on_which_the_columns_agree_is_skipped() {
    let sandbox = create_sandbox(r#"! grep -q '"bad"\|"magic"' "$1""#);
    sandbox.write_file("e", EXPORT);
    run_reduce(&sandbox, "e", 0).assert_contains("magic: the kernels disagree");
}

#[test]
fn each_limit_still_writes_a_result() {
    let sandbox = create_sandbox(REJECT_PROJECTIONS);
    for option in ["--max-runs", "--max-candidates"] {
        run_reduce(&sandbox, &format!("large {option} 1"), 0)
            .assert_contains(&format!("(raise {option})"));
        assert!(!show_disagreement(&sandbox, "small").contains("Bits"));
    }
}

#[test]
fn nothing_is_written_without_a_disagreement_or_over_an_input() {
    let sandbox = create_sandbox("exit 0");
    run_reduce(&sandbox, "large", 1).assert_contains("large: the columns agree");
    run_reduce(&sandbox, "large missing", 2).assert_contains("missing");
    let original = sandbox.read_file("large");
    for output in ["./large", "kernel"] {
        let run = sandbox.run_verum(&format!("reduce large {KERNEL} -o {output}"));
        run.assert_exit_code(2).assert_contains("would replace an input");
    }
    assert_eq!(sandbox.read_file("large"), original);
    sandbox.write_file("kernel", "grep -q handshake \"$1\" || exit 2");
    run_reduce(&sandbox, "large d0", 2).assert_contains("k lacks a verdict: it declined");
    assert!(!sandbox.get_path("small").exists());
}

#[test]
fn a_certificate_becomes_an_export_if_that_has_the_disagreement() {
    let sandbox = create_sandbox("exit 0");
    let read_example = |name| std::fs::read(get_crate_root().join("examples").join(name)).unwrap();
    sandbox.write_file("proof", read_example("mix-up.vproof"));
    run_reduce(&sandbox, "proof", 0)
        .assert_contains("K-App, which")
        .assert_contains("an export of");
    show_disagreement(&sandbox, "small");
    sandbox.write_file("credulous", read_example("credulous.sh"));
    sandbox
        .write_file("batteries", "grep -q '\"meta\"' \"$1\" && exit 1; exec sh credulous \"$1\"");
    let column = "--external 'k=sh batteries'";
    let output = sandbox.run_verum(&format!("reduce proof {column} -o small")).assert_exit_code(0);
    output.assert_contains("K-App, which").assert_contains("a certificate, since");
    sandbox.run_verum(&format!("check-proof small {column}")).assert_exit_code(3);
}

#[test]
fn fuzz_findings_are_saved_as_exports_and_grouped_by_source_location() {
    let sandbox = create_sandbox(r#"echo a.rs:$(($(wc -l < "$1") % 2 + 1)) >&2; exit 1"#);
    let report = sandbox
        .run_report(&format!("audit --differential-kernel-fuzz --iterations 30 {KERNEL}"), 3);
    let findings = as_array(&report["fuzz"]["findings"]);
    let errors = Vec::from_iter(
        findings.iter().map(|finding| finding["verdicts"][3]["error"].as_str().unwrap()),
    );
    assert!(errors.contains(&"a.rs:1") && errors.contains(&"a.rs:2"), "{errors:?}");
    for finding in findings {
        show_disagreement(&sandbox, finding["export_file"].as_str().unwrap());
        assert!(finding["diagnosis"]["rule"]["satisfied"][0].is_string(), "{finding}");
        let battery = finding["file"].as_str().unwrap();
        sandbox
            .run_verum(&format!("audit --differential-kernel --battery {battery} {KERNEL}"))
            .assert_exit_code(3);
    }
}

#[test]
fn a_finding_keeps_its_message_and_the_limit_on_findings_is_an_option() {
    let sandbox = create_sandbox(
        r#"grep -q '"inductive"' "$1" && echo "line $$: bad block" && exit 1; echo other; exit 1"#,
    );
    let command = format!("audit --differential-kernel-fuzz --iterations 12 {KERNEL}");
    let limited = &sandbox.run_report(&format!("{command} --max-findings 1"), 3)["fuzz"];
    assert_eq!(as_array(&limited["findings"]).len(), 1);
    assert!(limited["left_out"]["groups"].as_u64().unwrap() > 0);
    let report = sandbox.run_report(&format!("{command} --max-findings 12"), 3);
    let findings = as_array(&report["fuzz"]["findings"]);
    assert!(findings.len() >= 2);
    for finding in findings {
        let has_block = finding["verdicts"][3]["error"].as_str().unwrap().contains("bad block");
        let notation = show_disagreement(&sandbox, finding["export_file"].as_str().unwrap());
        assert_eq!(notation.contains("inductive"), has_block, "{notation}");
        assert!(!finding["reproduce"].as_str().unwrap().contains("--max-findings"));
    }
}

#[test]
fn crashes_that_reduce_to_one_case_are_one_finding() {
    let sandbox = create_sandbox("kill -SEGV $$");
    let report =
        sandbox.run_report(&format!("audit --differential-kernel-fuzz --iterations 8 {KERNEL}"), 3);
    let findings = as_array(&report["fuzz"]["findings"]);
    let ids = std::collections::BTreeSet::from_iter(
        findings.iter().map(|finding| finding["id"].as_str().unwrap()),
    );
    assert_eq!(ids.len(), findings.len());
    assert_eq!(
        findings.iter().map(|finding| finding["occurrences"].as_u64().unwrap()).sum::<u64>(),
        8
    );
}

#[test]
fn rejections_at_one_source_line_with_the_same_rules_are_one_finding() {
    // It declines format 3.2, since `lean_kernel` has no verdict in the later editions.
    let sandbox = Sandbox::new();
    let handshake = r#"grep -qF '"3.2.0"' "$1" && exit 2; grep -q handshake "$1" && exit 0"#;
    sandbox.write_file("kernel", format!("{handshake}\necho a.rs:1 >&2; exit 1"));
    let command = format!("audit --differential-kernel-fuzz --iterations 30 {KERNEL}");
    let report = sandbox.run_report(&command, 3);
    let findings = as_array(&report["fuzz"]["findings"]);
    let rules = findings.iter().map(|finding| finding["diagnosis"]["rule"].to_string());
    assert_eq!(std::collections::BTreeSet::from_iter(rules).len(), findings.len());
    let occurrences = findings.iter().map(|finding| finding["occurrences"].as_u64().unwrap());
    assert_eq!(occurrences.sum::<u64>(), report["fuzz"]["outcome"]["disagreements"]);
    assert!(findings.iter().any(|finding| finding["diagnosis"]["lean_kernel"]["accepted"] == true));
    sandbox
        .write_json("report", &report)
        .run_verum("render report --format plain")
        .assert_contains("by which kernel A accepts it\n  lean_kernel  accept, with proof_checker");
}

#[test]
fn a_kernel_that_always_hangs_is_run_three_times_and_gets_an_export() {
    let sandbox = create_sandbox("exec sleep 600");
    let options = format!("--iterations 20 --jobs 1 --timeout 1 {KERNEL}");
    let report = sandbox.run_report(&format!("audit --differential-kernel-fuzz {options}"), 2);
    assert_eq!(sandbox.read_file("runs").lines().count(), 3);
    let [case] = as_array(&report["fuzz"]["gave_up"]) else { panic!("{report}") };
    assert!(!case["verdicts"][3]["error"].as_str().unwrap().contains("not run"), "{case}");
    assert!(sandbox.read_file(case["export_file"].as_str().unwrap()).contains(r#""claim""#));
    assert!(case["reproduce"].as_str().unwrap().contains("--battery"));
}

#[test]
fn a_kernel_that_has_timed_out_is_not_run_after_the_duration() {
    let sandbox = create_sandbox("exec sleep 600");
    let options = format!("--duration 1 --jobs 1 --timeout 1 {KERNEL}");
    let report = sandbox.run_report(&format!("audit --differential-kernel-fuzz {options}"), 2);
    assert_eq!(sandbox.read_file("runs").lines().count(), 1);
    // The other cases of the batch would dilute the timeout.
    assert_eq!(report["fuzz"]["cases"], 1);
}

#[test]
fn a_container_loses_the_constructors_that_do_not_matter() {
    let sandbox = Sandbox::new();
    let battery = get_crate_root().join("battery/regressions/nested-inductives.json");
    sandbox.write_file("battery", std::fs::read(battery).unwrap());
    sandbox.write_file("kernel", r#"! grep -q '"numNested":[1-9]' "$1""#);
    run_reduce(&sandbox, "battery nested-inductives-twice", 0);
    let notation = show_disagreement(&sandbox, "small");
    assert_eq!(notation.matches("\nconstructor ").count(), 1, "{notation}");
}

#[test]
fn a_native_operation_keeps_its_definition_or_loses_its_name() {
    let nat = std::fs::read_to_string(get_crate_root().join("tests/data/kernel/nat.txt")).unwrap();
    let value = "λ (a : Nat). Nat.rec.{1} (λ (_ : Nat). Nat) a (λ (_ : Nat). Nat.succ)";
    let text = format!("{nat}\ndef Nat.add : Nat → Nat → Nat := {value}\nclaim Nat.add 1 2 : Nat");
    for (pattern, is_kept) in [(r#""add""#, true), (r#""add"#, false)] {
        let sandbox = Sandbox::new();
        let script = format!(r#"! {{ grep -q '{pattern}' "$1" && grep -q '"claim"' "$1"; }}"#);
        sandbox.write_file("proof", &text).write_file("kernel", script);
        let output = run_reduce(&sandbox, "proof", 0);
        let notation = show_disagreement(&sandbox, "small");
        assert_eq!(output.stdout.contains("Lean itself computes Nat.add by name"), is_kept);
        assert_eq!(notation.contains("Nat.add : "), is_kept, "{notation}");
        assert_eq!(notation.contains("λ (a : Nat). Nat.rec"), is_kept, "{notation}");
    }
}

#[test]
fn a_projection_becomes_a_declaration_of_its_own_and_no_pair_is_added() {
    let sandbox = create_sandbox("exit 0");
    let wrapped =
        "λ (p : Two.{1} Prop). (λ (q r : Prop). q → r) (Π (s : Prop). s) (proj Other 0 p)";
    let block = PAIR.split("def second").next().unwrap();
    let text = format!("{block}axiom Other : Prop\nclaim {wrapped} : Two.{{1}} Prop → Prop");
    sandbox.write_file("proof", text);
    let command =
        format!("audit --differential-kernel-fuzz --battery proof --iterations 6 {KERNEL}");
    for finding in as_array(&sandbox.run_report(&command, 3)["fuzz"]["findings"]) {
        let text = sandbox.read_file(finding["export_file"].as_str().unwrap());
        assert!(!text.contains("Sigma"), "{text}");
    }
    run_reduce(&sandbox, "proof", 0).assert_contains("K-Projection, which");
    assert!(!show_disagreement(&sandbox, "small").contains("q → r"));
}
