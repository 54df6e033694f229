//! Statements and rejections show the binder names of an export or a compiled module.

mod common;
#[path = "binder_names/lean_printer.rs"]
mod lean_printer;
#[path = "binder_names/lean_syntax.rs"]
mod lean_syntax;

use common::{Sandbox, get_crate_root};
use serde_json::json;
use verum::format::ndjson::write_export;
use verum::format::{self, Input};

/// `bad : Prop := fun p => let q := p; fun (h : q) => (fun (f : p) => f) (fun (a : q) => h)`,
/// where `p` has a macro scope.
fn build_export() -> String {
    let define_name = |id, prefix, text| json!({"in": id, "str": {"pre": prefix, "str": text}});
    let lines = [
        json!({"meta": {"format": {"version": "3.1.0"}}}),
        define_name(1, 0, "bad"),
        define_name(2, 0, "p"),
        define_name(3, 2, "_@"),
        define_name(4, 3, "_hyg"),
        json!({"in": 5, "num": {"pre": 4, "i": 7}}),
        define_name(6, 0, "q"),
        define_name(7, 0, "h"),
        define_name(8, 0, "f"),
        define_name(9, 0, "a"),
        json!({"ie": 0, "sort": 0}),
        json!({"ie": 1, "bvar": 0}),
        json!({"ie": 2, "bvar": 2}),
        json!({"ie": 3, "bvar": 1}),
        json!({"ie": 4, "lam": {"name": 9, "type": 3, "body": 3}}),
        json!({"ie": 5, "lam": {"name": 8, "type": 2, "body": 1}}),
        json!({"ie": 6, "app": {"fn": 5, "arg": 4}}),
        json!({"ie": 7, "lam": {"name": 7, "type": 1, "body": 6}}),
        json!({"ie": 8, "letE": {"name": 6, "type": 0, "value": 1, "body": 7}}),
        json!({"ie": 9, "lam": {"name": 5, "type": 0, "body": 8}}),
        json!({"def": {"name": 1, "levelParams": [], "type": 0, "value": 9, "hints": "abbrev"}}),
    ];
    lines.map(|line| format!("{line}\n")).concat()
}

const REJECTION_LINES: [&str; 3] =
    ["at        λ (a : q). h\n", "expected  p\n", "found     p → p\n"];
const DEFINITION: &str =
    "fun (p : Prop) => let q : Prop := p; fun (h : q) => (fun (f : p) => f) (fun (a : q) => h)";

#[test]
fn an_export_and_its_rewritten_copy_keep_binder_names() {
    let original = build_export().into_bytes();
    let Ok(Input::Export(export)) = format::read_input("e", &original[..], Default::default())
    else {
        panic!("the export is well formed");
    };
    let mut copy = Vec::new();
    write_export(&export.store, &export.environment, "4.33.0", &mut copy).unwrap();
    for text in [original, copy] {
        let sandbox = Sandbox::new();
        sandbox.write_file("e", text);
        sandbox.run_verum("show e bad").assert_contains(DEFINITION);
        let output = sandbox.run_verum("check-proof e").assert_exit_code(1);
        REJECTION_LINES.iter().fold(output, |output, line| output.assert_contains(line));
    }
}

/// In `fun (p : Prop) (h : p) => (fun (f : Prop) => f) h`, the terms `p`, `f` and `h` are all the
/// variable 0.
#[test]
fn a_repeated_subterm_has_the_names_of_the_occurrence_that_failed() {
    let define_name = |id, text| json!({"in": id, "str": {"pre": 0, "str": text}});
    let lines = [
        json!({"meta": {"format": {"version": "3.1.0"}}}),
        define_name(1, "bad"),
        define_name(2, "p"),
        define_name(3, "h"),
        define_name(4, "f"),
        json!({"ie": 0, "sort": 0}),
        json!({"ie": 1, "bvar": 0}),
        json!({"ie": 2, "lam": {"name": 4, "type": 0, "body": 1}}),
        json!({"ie": 3, "app": {"fn": 2, "arg": 1}}),
        json!({"ie": 4, "lam": {"name": 3, "type": 1, "body": 3}}),
        json!({"ie": 5, "lam": {"name": 2, "type": 0, "body": 4}}),
        json!({"def": {"name": 1, "levelParams": [], "type": 0, "value": 5, "hints": "abbrev"}}),
    ];
    let sandbox = Sandbox::new();
    sandbox.write_file("e", lines.map(|line| format!("{line}\n")).concat());
    for kernel in ["proof_checker", "proof_checker_nbe"] {
        let output = sandbox.run_verum(&format!("check-proof e --kernel {kernel}"));
        output
            .assert_exit_code(1)
            .assert_contains("at        h\n")
            .assert_contains("found     p\n");
    }
}

#[test]
fn a_compiled_module_keeps_binder_names() {
    let sandbox = Sandbox::new();
    let script = get_crate_root().join("tests/data/modules/Binders.lean");
    sandbox.run_lean(&["--run", script.to_str().unwrap()]);
    sandbox.run_with_modules("show --lean-module Binders bad").assert_contains(DEFINITION);
    let output = sandbox.check_modules("--lean-module Binders").assert_exit_code(1);
    REJECTION_LINES.iter().fold(output, |output, line| output.assert_contains(line));
}
