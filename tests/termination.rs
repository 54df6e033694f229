//! Inputs on which a kernel could loop, or run out of fuel on a cheap proof. The tests
//! of compiled modules need the pinned Lean.

mod common;

use common::{BOTH_KERNELS, Sandbox, find_row, format_ndjson, get_crate_root, get_outcomes};
use serde_json::{Value, json};
use verum::format::{self, Input};
use verum::fuzz::generate::{Generator, Plan};
use verum::kernel::nbe::Tuning;
use verum::kernel::{Limits, Outcome, Problem, REGISTRY, Rule, Task, driver};
use verum::report::model::Fragment;
use verum::syntax::{Certificate, Store};

/// An export of the ill-formed `inductive Seq (A : Type) | step : Seq (A → A) → Seq A` and of
/// `inductive Tree | node : Seq Tree → Tree`, which has an auxiliary type for each `Seq (A → A)`.
fn build_growing_export() -> String {
    let name = |id, prefix, text| json!({"in": id, "str": {"pre": prefix, "str": text}});
    let constant = |id, name| json!({"ie": id, "const": {"name": name, "us": []}});
    let app = |id, function, argument| json!({"ie": id, "app": {"fn": function, "arg": argument}});
    let pi = |id, domain, body| json!({"ie": id, "forallE": {"name": 5, "type": domain, "body": body, "binderInfo": "default"}});
    let block = |name: u32, ty, constructor_type, parameter_count, nested_count| {
        json!({"inductive": {
            "types": [{"name": name, "levelParams": [], "type": ty, "numParams": parameter_count,
                "numIndices": 0, "all": [name], "ctors": [name + 1], "numNested": nested_count,
                "isRec": true, "isUnsafe": false, "isReflexive": false}],
            "ctors": [{"name": name + 1, "levelParams": [], "type": constructor_type, "induct": name,
                "cidx": 0, "numParams": parameter_count, "numFields": 1, "isUnsafe": false}],
            "recs": []}})
    };
    let lines = [
        json!({"meta": {"format": {"version": "3.1.0"}}}),
        name(1, 0, "Seq"),
        name(2, 1, "step"),
        name(3, 0, "Tree"),
        name(4, 3, "node"),
        name(5, 0, "a"),
        json!({"il": 1, "succ": 0}),
        json!({"ie": 0, "sort": 1}),
        json!({"ie": 1, "bvar": 0}),
        json!({"ie": 2, "bvar": 1}),
        pi(3, 0, 0),
        constant(4, 1),
        pi(5, 1, 2),
        app(6, 4, 5),
        app(7, 4, 2),
        pi(8, 6, 7),
        pi(9, 0, 8),
        block(1, 3, 9, 1, 0),
        constant(10, 3),
        app(11, 4, 10),
        pi(12, 11, 10),
        block(3, 0, 12, 0, 1),
    ];
    format_ndjson(&lines)
}

#[test]
fn a_type_nested_in_a_growing_container_is_rejected() {
    let sandbox = Sandbox::new();
    sandbox.write_file("growing.ndjson", build_growing_export());
    for job_count in [1, 2] {
        let options = format!("{BOTH_KERNELS} --jobs {job_count}");
        let report = sandbox.run_report(&format!("check-proof growing.ndjson {options}"), 1);
        for id in ["Seq", "Tree"] {
            assert_eq!(get_outcomes(find_row(&report, id)), ["reject", "reject"], "{id}");
        }
    }
}

/// In a report, the rejection of `Seq` replaces the verdict on `Tree`, and so hides a reached limit.
#[test]
fn the_search_for_nested_occurrences_ends_before_the_fuel_does() {
    let input =
        format::read_input("growing", build_growing_export().as_bytes(), Default::default());
    let Ok(Input::Export(export)) = input else { panic!("the export is not readable") };
    let (store, environment) = (&export.store, &export.environment);
    let limits = Limits { fuel: 10_000, ..Limits::default() };
    for &(name, kernel) in REGISTRY {
        let (problem, mut rules) = (Problem { store, environment, limits, explain: false }, vec![]);
        driver::run_tasks(kernel, problem, [Task::Declaration(1)].into_iter(), |_, verdict| {
            rules.push(verdict.rule());
            true
        });
        assert_eq!(rules, [Some(Rule::Nested)], "{name}");
    }
}

/// A sandbox with `source` compiled as the module `Subject`.
fn compile_module(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.compile_module("Subject", source);
    sandbox
}

/// The report on `theorem` and its dependencies, from a run that must end with `status`.
#[track_caller]
fn check_theorem(sandbox: &Sandbox, theorem: &str, options: &str, status: i32) -> Value {
    let arguments =
        format!("check-proof --lean-module Subject --only {theorem} {options} --format json");
    sandbox.run_with_modules(&arguments).assert_exit_code(status).parse_json()
}

#[track_caller]
fn assert_accepted(sandbox: &Sandbox, theorem: &str, limits: &str) {
    let report = check_theorem(sandbox, theorem, &format!("{BOTH_KERNELS} {limits}"), 0);
    assert_eq!(get_outcomes(find_row(&report, theorem)), ["accept", "accept"]);
}

/// Each `let` is inside a proof, so Lean's kernel sees its variable and not its value.
const LET_SOURCE: &str = "prelude
import Init.Prelude
import Init.Notation
noncomputable def leaves (depth : Nat) : Nat → Nat :=
  Nat.rec (fun s => s) (fun _ go s => Nat.add (go (2 * s)) (go (2 * s + 1))) depth
theorem ignore {a b : Nat} (_ : a = b) : True := True.intro
theorem left : True := let n := leaves 50 1; @ignore (Nat.mul n 3) (n * 3) (Eq.refl (Nat.mul n 3))
theorem right : True := let n := leaves 50 1; @ignore (3 * n) (Nat.mul 3 n) (Eq.refl (3 * n))
theorem nested : True :=
  let n := leaves 50 1
  let m := Nat.add n n
  @ignore ((m * n + m) * n) (Nat.mul (Nat.add (Nat.mul m n) m) n) (Eq.refl ((m * n + m) * n))
theorem dropped : True := let n := leaves 50 1; @ignore (n * 0) 0 (Eq.refl (n * 0))
theorem unevaluated : True :=
  let n := leaves 50 1
  let m := Nat.pow 3 1000000000000
  (fun _ _ => True.intro)
    (@ignore (Nat.pow n 0) 1 (Eq.refl 1))
    (@ignore (Nat.mul m 0) 0 (Eq.refl 0))
theorem oversized : True :=
  let n := Nat.pow 3 1000000000000
  @ignore (n * 3) (Nat.mul n 3) (Eq.refl (n * 3))
theorem computed : True :=
  let n := Nat.mul (leaves 10 1) 1000000000000
  @ignore n 1572352000000000000 (Eq.refl n)
theorem all : True ∧ True ∧ True ∧ True ∧ True := ⟨left, right, nested, oversized, computed⟩
";

#[test]
fn a_let_bound_number_is_computed_only_if_unfolding_does_not_decide() {
    let sandbox = compile_module(LET_SOURCE);
    assert_accepted(&sandbox, "all", "--fuel 4000000");
    assert_accepted(&sandbox, "dropped", "--fuel 4000000");
    assert_accepted(&sandbox, "unevaluated", "--fuel 4000000");
}

/// The divisor has about 16,000 words, and each operand of the gcd about 2,500.
const ARITHMETIC_SOURCE: &str = "prelude
import Init.Data.Nat.Gcd
set_option exponentiation.threshold 1000000
theorem quotient : Nat.beq (Nat.div (Nat.pow 11 600000) (Nat.pow 11 300000)) (Nat.pow 11 300000) = true :=
  Eq.refl true
theorem divisor : Nat.beq (Nat.gcd (Nat.pow 6 60000) (Nat.pow 15 40000)) (Nat.pow 3 40000) = true :=
  Eq.refl true
theorem all : True := (fun _ _ => True.intro) quotient divisor
";

#[test]
fn the_fuel_for_division_and_gcd_is_subquadratic_and_still_a_bound() {
    let sandbox = compile_module(ARITHMETIC_SOURCE);
    assert_accepted(&sandbox, "all", "--fuel 12000000");
    let report = check_theorem(&sandbox, "all", &format!("{BOTH_KERNELS} --fuel 200000"), 2);
    for theorem in ["quotient", "divisor"] {
        assert_eq!(get_outcomes(find_row(&report, theorem)), ["gave_up", "gave_up"]);
    }
}

/// Compares kernel B with few programs and no collection, with programs for all code, and with a
/// collection after each step. Returns whether the fuel sufficed: the last takes quadratic time.
#[track_caller]
fn assert_tunings_agree(label: &str, store: &Store, certificate: &Certificate) -> bool {
    let limits = Limits { fuel: 1 << 16, ..Limits::default() };
    let verdicts = [(usize::MAX, u8::MAX), (usize::MAX, 0), (0, 1)].map(|(bytes, count)| {
        let tuning = Tuning { collection_interval_bytes: bytes, interpreted_entry_count: count };
        let verdict = driver::check_certificate(&tuning, store, certificate, limits, false);
        (verdict.outcome(), verdict.rule())
    });
    let decided = Vec::from_iter(verdicts.iter().filter(|verdict| verdict.0 != Outcome::GaveUp));
    let is_valid = |verdict: &(Outcome, _)| verdict == decided[0] && verdict.0 != Outcome::Crashed;
    assert!(decided.iter().copied().all(is_valid), "{label}: {verdicts:?}");
    decided.len() == verdicts.len()
}

#[test]
fn tuning_kernel_b_changes_no_verdict() {
    let mut decided = Vec::new();
    for directory in ["battery/rules", "battery/regressions"] {
        for file in std::fs::read_dir(get_crate_root().join(directory)).unwrap() {
            let text = std::fs::read(file.unwrap().path()).unwrap();
            let Ok(Input::Battery(battery)) = format::read_input("", &*text, Default::default())
            else {
                panic!("{directory} has a file that is not a battery");
            };
            for entry in &battery.entries {
                decided.push(assert_tunings_agree(&entry.id, &battery.store, &entry.certificate));
            }
        }
    }
    for fragment in [Fragment::Full, Fragment::Lean] {
        let (plan, mut generator) = (Plan::new(5, fragment, None), Generator::default());
        for number in 0..500 {
            let mut store = Store::default();
            let case = generator.generate_case(&plan, number, &mut store);
            store.freeze();
            decided.push(assert_tunings_agree(
                &format!("case {number}"),
                &store,
                &case.certificate,
            ));
        }
    }
    let undecided_count = decided.iter().filter(|is_decided| !**is_decided).count();
    assert!(20 * undecided_count < decided.len(), "{undecided_count} of {}", decided.len());
}
