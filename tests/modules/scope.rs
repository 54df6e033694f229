//! Modules that Lean's elaborator would not produce.

use crate::common::{Sandbox, find_row};
use crate::support::run_lean_script;

#[test]
fn a_module_sees_exactly_what_lean_imports() {
    const MODULE_COUNT: usize = 24;
    let sandbox = Sandbox::new();
    let probes = run_lean_script(&sandbox, "Forge.lean", &["graph", &MODULE_COUNT.to_string()]);
    let roots: String = (0..MODULE_COUNT).map(|index| format!("--lean-module M{index} ")).collect();
    let report =
        sandbox.check_modules(&format!("{roots} --format json")).assert_exit_code(1).parse_json();
    for (probe, is_visible) in probes.lines().map(|line| line.split_once(' ').unwrap()) {
        let expected = if is_visible == "true" { "unanimous_accept" } else { "unanimous_reject" };
        assert_eq!(find_row(&report, probe)["agreement"], expected, "{probe}");
    }
    assert!(["true", "false"].iter().all(|visibility| probes.matches(visibility).count() > 100));
}

#[test]
fn forged_modules_never_pass() {
    let sandbox = Sandbox::new();
    run_lean_script(&sandbox, "Forge.lean", &["invalid"]);
    let cases = [
        ("OrphanConstructor", 1, "\"Nat.zero\" is stated as a constructor"),
        ("OrphanConstructor --only Nat.zero", 2, "no safe declaration"),
        ("OrphanRecursor", 1, "\"good.rec\" is stated as a constructor or recursor"),
        ("CyclicDeclarations", 1, "1 accepted, 2 rejected"),
        ("CyclicDeclarations --only a", 1, "0 accepted, 2 rejected"),
        ("CyclicImport", 2, "module CyclicImport imports itself"),
        ("Duplicate", 2, "declares `good` twice"),
        ("UsesUnsafe", 1, "outside the logic: 1"),
        ("FreeVariable", 2, "expected an expression without free variables"),
        ("Plain --lean-module Reserved", 2, "«in module Reserved» is reserved"),
        ("OtherStatement", 1, "exports \"good\", but its private part does not match"),
        ("OtherStatement --only good", 1, "exports \"good\""),
        ("OtherValue", 1, "exports \"good\""),
        ("OtherSafety", 1, "exports \"a\""),
        ("Undeclared", 1, "exports \"extra\""),
        ("ImportsPlain", 2, "its import Plain has none"),
        ("OtherImports", 2, "the imports differ"),
        ("Literal --only literal", 0, "verdict: accepted"),
        ("HiddenLiteral --only literal", 1, "«not visible in HiddenLiteral».Nat"),
    ];
    for (arguments, exit_code, message) in cases {
        sandbox
            .check_modules(&format!("--lean-module {arguments}"))
            .assert_contains(message)
            .assert_exit_code(exit_code);
    }
    std::fs::remove_file(sandbox.get_path("Undeclared.olean.private")).unwrap();
    sandbox
        .check_modules("--lean-module Undeclared")
        .assert_exit_code(2)
        .assert_contains("file is missing");
}
