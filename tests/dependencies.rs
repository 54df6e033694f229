//! The verdict on a declaration is a function of itself and its dependencies.

mod common;
mod kernel_cases;

use common::{Sandbox, find_row, get_outcomes};
use kernel_cases::export::format_export;
use kernel_cases::*;
use verum::format::{self, Input, ReadOptions};
use verum::kernel::{Limits, Problem, REGISTRY, Rule, Task, driver};

const ADD: &str =
    "def Nat.add : Nat → Nat → Nat := λ (a b : Nat). $fold a (λ (_ r : Nat). Nat.succ r) b\n";
const PRED: &str = "def Nat.pred : Nat → Nat := λ (a : Nat). $fold 0 (λ (n _ : Nat). n) a\n";

/// A theorem `target` that states `left = right`, by reflexivity.
fn format_target(left: &str, right: &str) -> String {
    format!("theorem target : Eq.{{1}} Nat ({left}) ({right}) := Eq.refl.{{1}} Nat ({right})\n")
}

/// The row of `target` in the export of `declarations`, under each way to schedule it.
fn check_target(declarations: &str) -> [serde_json::Value; 3] {
    let sandbox = Sandbox::new();
    sandbox.write_file("export", format_export(&[NAT, EQ, declarations].concat()));
    ["--jobs 1", "--jobs 2", "--only target"].map(|options| {
        let command = format!("check-proof export --format json --fuel 100000 {BOTH_KERNELS}");
        find_row(&sandbox.run_verum(&format!("{command} {options}")).parse_json(), "target").clone()
    })
}

/// Each helper is ill typed: it casts its step function to a proof, so that it may appear
/// convertible with `$keep`. The operation uses `$keep`, and so computes 0, not the native result.
#[test]
fn an_ill_typed_helper_that_is_no_dependency_validates_no_operation() {
    let prelude = "theorem identity : Π (p : Prop). p → p := λ (p : Prop) (h : p). h
        abbrev $as_proof := identity (Nat → Nat → Nat)
        abbrev $keep := λ (_ r : Nat). r\n";
    let pred = "def Nat.pred : Nat → Nat := λ (a : Nat). $fold 0 ($as_proof (λ (n _ : Nat). n)) a";
    let add = "def Nat.add : Nat → Nat → Nat :=
        λ (a b : Nat). $fold a ($as_proof (λ (_ r : Nat). Nat.succ r)) b";
    let mul = &format!(
        "{ADD} def Nat.mul : Nat → Nat → Nat :=
           λ (a b : Nat). $fold 0 ($as_proof (λ (_ r : Nat). Nat.add r a)) b"
    );
    let shift = "Nat.rec.{1} (λ (_ : Nat). Nat → Nat) (λ (x : Nat). x)
        (λ (_ : Nat) (next : Nat → Nat) (x : Nat). next ($fold 0 $keep x)) b a";
    for (helper, name, body, native_result) in [
        (pred, "Nat.sub", "$fold a (λ (_ r : Nat). $fold 0 $keep r) b", "1"),
        (add, "Nat.mul", "$fold 0 (λ (_ r : Nat). $fold r $keep a) b", "6"),
        (mul, "Nat.pow", "$fold 1 (λ (_ r : Nat). $fold 0 $keep a) b", "9"),
        (mul, "Nat.shiftLeft", shift, "12"),
    ] {
        let declarations =
            format!("{prelude}{helper}\ndef {name} : Nat → Nat → Nat := λ (a b : Nat). {body}\n");
        let check_result = |result| {
            check_target(&(declarations.clone() + &format_target(&format!("{name} 3 2"), result)))
        };
        for row in check_result(native_result) {
            assert_row_rejected(&row, "K-Declaration");
        }
        for row in check_result("0") {
            assert_eq!(get_outcomes(&row), ["accept"; 2], "{name}: {row}");
        }
    }
}

/// Only native subtraction is fast enough for these operands.
#[test]
fn a_well_typed_helper_validates_an_operation_only_as_its_dependency() {
    let target = format_target("Nat.sub 1000000001 1000000000", "1");
    for (step, expected) in [("Nat.pred r", "accept"), ("$fold 0 (λ (n _ : Nat). n) r", "gave_up")]
    {
        let sub = format!(
            "def Nat.sub : Nat → Nat → Nat := λ (a b : Nat). $fold a (λ (_ r : Nat). {step}) b\n"
        );
        for row in check_target(&[PRED, &sub, &target].concat()) {
            assert_eq!(get_outcomes(&row), [expected; 2], "{}", row["verdicts"]);
        }
    }
}

/// Checking `user` reduces `$term` while the constant in it is not declared yet. The kernel may
/// cache neither that the term is stuck, nor that the constant is not native.
#[test]
fn a_forward_reference_does_not_affect_later_declarations() {
    let sum = format_target("Nat.add 1 1000000000000", "1000000000001");
    for (major, declaration, target) in [
        ("@later", "def later : Nat := 1\n", format_target("$term", "1")),
        ("@Nat.add 1 1", ADD, sum),
    ] {
        let declarations = format!(
            "abbrev $term := $fold 0 (λ (_ _ : Nat). 1) ({major})
            theorem ill_formed : Eq.{{1}} Nat $term 1 := Eq.refl.{{1}} Nat 1
            theorem user : Eq.{{1}} Nat 1 1 := ill_formed
            {declaration}"
        );
        for row in check_target(&(declarations + &target)) {
            assert_eq!(get_outcomes(&row), ["accept"; 2], "{}", row["verdicts"]);
        }
    }
}

/// `Growing` is not well formed: each auxiliary type of `Nested` requires another. The kernels are
/// driven directly, since a report shows only that `Nested` depends on a rejected declaration.
#[test]
fn the_search_for_auxiliary_types_ends_in_an_ill_formed_container() {
    let text = "inductive Growing : Sort 1 → Sort 1
          with all [Growing], constructors [Growing.mk], params 1, recursive
        constructor Growing.mk : Π (A : Sort 1). Growing (Prop → A) → Growing A
          with inductive Growing, params 1, fields 1
        inductive Nested : Sort 1 with all [Nested], constructors [Nested.mk], nested 1, recursive
        constructor Nested.mk : Growing Nested → Nested with inductive Nested, fields 1
        recursor Nested.rec : Prop with all [Nested]
        recursor Nested.rec_1 : Prop with all [Nested]
        claim Prop : Sort 1";
    let Ok(Input::Battery(battery)) =
        format::read_input("input", text.as_bytes(), ReadOptions::default())
    else {
        panic!("the certificate does not parse");
    };
    let environment = &battery.entries[0].certificate.environment;
    let limits = Limits { fuel: 100_000, ..Limits::default() };
    let problem = Problem { store: &battery.store, environment, limits, explain: false };
    for &(name, kernel) in REGISTRY {
        let mut rules = Vec::new();
        driver::run_tasks(kernel, problem, [Task::Declaration(1)].into_iter(), |_, verdict| {
            rules.push(verdict.rule());
            true
        });
        assert_eq!(rules, [Some(Rule::Nested)], "{name}");
    }
}
