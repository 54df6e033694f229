//! The runner: the library and the command share it, and its axiom policy hides no failure.

mod common;

use common::{Sandbox, create_sample_battery};
use serde_json::Value;
use verum::Outcome::{Accept, Crashed, GaveUp, Reject};
use verum::{
    Agenda, Agreement, Kernel, Limit, Outcome, Panel, Problem, Report, Rule, Status, Stop, Task,
};

const EXPORT: &str = include_str!("data/export.ndjson");

#[test]
fn the_library_and_check_proof_give_the_same_report() {
    let battery = create_sample_battery().to_string();
    for (input, exit_code, axiom_count) in [
        ("λ (p : Prop) (h : p). h : Π (p : Prop). p → p", 0, 0),
        ("axiom magic : Prop\nclaim magic : Prop", 1, 1),
        (&battery, 1, 0),
        (EXPORT, 1, 1),
    ] {
        let sandbox = Sandbox::new();
        let path = sandbox.write_file("input", input).get_path("input");
        let command = format!("check-proof {}", shell_words::quote(path.to_str().unwrap()));
        let mut expected = sandbox.run_report(&command, exit_code);
        let mut actual = serde_json::to_value(verum::check(&Panel::default(), path)).unwrap();
        for report in [&mut expected, &mut actual] {
            report["duration_ms"] = Value::Null;
            for phase in report["timings"].as_array_mut().unwrap() {
                phase["ms"] = Value::Null;
                phase["invocation"] = Value::Null;
            }
        }
        assert_eq!(actual, expected);
        assert_eq!(actual["axioms"].as_array().map_or(0, Vec::len), axiom_count);
    }
}

/// The rows of `EXPORT` without `bad` and `usesBad`. `usesThat` depends on `usesMagic`, which
/// depends on the forbidden axiom `magic`.
const ROW_IDS: [&str; 5] = ["P", "good", "magic", "usesMagic", "usesThat"];
const USES_MAGIC: usize = 3;

/// Accepts every declaration but `usesMagic`, on which its result is that of the function.
struct MockKernel(fn() -> Result<(), Stop>);

impl Kernel for MockKernel {
    fn check(&self, _: Problem<'_>, agenda: &mut dyn Agenda) {
        while let Some(task) = agenda.next() {
            let is_target = matches!(task, Task::Declaration(USES_MAGIC));
            agenda.finish(if is_target { self.0() } else { Ok(()) });
        }
    }
}

/// Checks the well-typed declarations with `kernel` as a fourth column, and asserts that its
/// outcomes on `usesMagic` and `usesThat` are `expected`.
#[track_caller]
fn check_with_kernel(kernel: &'static MockKernel, expected: [Outcome; 2]) -> Report {
    let is_well_typed =
        |line: &&str| !line.contains(r#""all":[3]"#) && !line.contains(r#""all":[4]"#);
    let export: Vec<_> = EXPORT.lines().filter(is_well_typed).collect();
    let sandbox = Sandbox::new();
    let path = sandbox.write_file("export", export.join("\n")).get_path("export");
    let report = verum::check(&Panel::default().with_kernel("mock", kernel), path);
    assert_eq!(Vec::from_iter(report.rows.iter().map(|row| &row.id)), ROW_IDS);
    let (independent_rows, dependant_rows) = report.rows.split_at(USES_MAGIC);
    for row in independent_rows {
        assert!(row.verdicts.iter().all(|cell| cell.outcome == Accept), "{row:?}");
    }
    for (row, outcome) in dependant_rows.iter().zip(expected) {
        let outcomes: Vec<_> = row.verdicts.iter().map(|cell| cell.outcome).collect();
        assert_eq!(outcomes, [Reject, Reject, Reject, outcome], "{row:?}");
        for cell in row.verdicts.iter().filter(|cell| cell.outcome == Reject) {
            assert_eq!(cell.rule, Some(Rule::FrameworkAxiom), "{row:?}");
        }
    }
    report
}

#[test]
fn an_accept_that_depends_on_a_forbidden_axiom_becomes_a_rejection() {
    let report = check_with_kernel(&MockKernel(|| Ok(())), [Reject, Reject]);
    assert_eq!(report.rows[USES_MAGIC].agreement, Agreement::UnanimousReject);
    assert_eq!(report.status, Status::Failed);
}

#[test]
fn a_forbidden_axiom_does_not_hide_a_kernel_that_gives_up() {
    let report =
        check_with_kernel(&MockKernel(|| Err(Stop::GaveUp(Limit::Fuel))), [GaveUp, GaveUp]);
    assert_eq!(report.rows[USES_MAGIC].agreement, Agreement::Inconclusive);
    assert_eq!(report.outcome.inconclusive, 2);
}

#[test]
fn a_forbidden_axiom_does_not_hide_a_crash() {
    let report = check_with_kernel(&MockKernel(|| panic!("injected panic")), [Crashed, GaveUp]);
    assert!(report.rows[USES_MAGIC].verdicts[3].error.as_ref().unwrap().contains("injected panic"));
    assert_eq!(report.status, Status::Disagreement);
}
