//! Native arithmetic is validated by what a definition computes. These need the pinned Lean.

mod common;

use std::sync::LazyLock;

use common::{Sandbox, as_array};
use num_bigint::BigUint;
use num_integer::Integer;
use serde_json::{Value, json};
use verum::format::json::format_battery;

/// Enough to check the declarations, and too little to unfold an operation on large operands.
const FUEL: &str = "--fuel 3000000";

const COLUMNS: [&str; 3] = ["proof_checker", "proof_checker_nbe", "lean_kernel"];

static MODULE: LazyLock<Sandbox> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    sandbox.compile_module("Arithmetic", include_str!("data/modules/Arithmetic.lean"));
    sandbox
});

/// The declarations that `Nat.{definition}` needs, as the start of a JSON certificate. It takes the
/// name of the operation with which its own name begins.
fn extract_declarations(definition: &str) -> String {
    let command =
        format!("show --lean-module Arithmetic Nat.{definition} --certificate --format json");
    let text = MODULE.run_with_modules(&command).assert_exit_code(0).stdout;
    let (declarations, _) = text.rsplit_once(r#","term":"#).unwrap();
    // No digest of a definition could survive this.
    let declarations = declarations.replace("Decidable.isTrue", "Decidable.yes");
    let Some((operation, _)) = definition.split_once('_') else { return declarations };
    declarations
        .replace(&format!(r#""Nat.{operation}""#), &format!(r#""Library.{operation}""#))
        .replace(&format!(r#""Nat.{definition}""#), &format!(r#""Nat.{operation}""#))
}

fn get_operation(definition: &str) -> &str {
    definition.split_once('_').map_or(definition, |(operation, _)| operation)
}

fn compute_result(operation: &str, [x, y]: &[BigUint; 2]) -> BigUint {
    match operation {
        "div" if *y == BigUint::ZERO => BigUint::ZERO,
        "div" => x / y,
        "mod" => x % y,
        "gcd" => x.gcd(y),
        "land" => x & y,
        "lor" => x | y,
        "xor" => x ^ y,
        "log2" => (x.bits() - 1).into(),
        _ => panic!("unknown operation {operation}"),
    }
}

/// A certificate that claims that `definition` has the value `result` at `operands`.
fn format_claim(
    (definition, declarations): (&str, &str),
    operands: &[BigUint; 2],
    result: &BigUint,
    expected_outcome: bool,
) -> String {
    let to_literal = |number: &BigUint| json!({"Nat": number.to_string()});
    let operation = get_operation(definition);
    let call = (operands.iter().take(if operation == "log2" { 1 } else { 2 })).fold(
        json!({"Const": format!("Nat.{operation}")}),
        |function, operand| json!({"App": [function, to_literal(operand)]}),
    );
    let claim = json!({
        "id": format!("{definition} {expected_outcome}"),
        "expected_outcome": expected_outcome,
        "term": {"Refl": to_literal(result)},
        "claimed_type": {"Id": {"ty": {"Const": "Nat"}, "lhs": call, "rhs": to_literal(result)}},
    });
    format!("{declarations},{}", &claim.to_string()[1..])
}

fn create_large_operands() -> [BigUint; 2] {
    [BigUint::from(3u8).pow(70_000), BigUint::from(7u8).pow(30_000) * 81u8]
}

/// Asserts that each of `columns` gives each of `certificates` its expected outcome.
fn assert_expected_outcomes(certificates: Vec<String>, columns: &[&str]) {
    let row_count = certificates.len();
    let sandbox = Sandbox::new();
    sandbox.write_file("battery.json", format_battery(certificates));
    let options = format!("--kernel {} {FUEL}", columns.join(" --kernel "));
    let command = format!("audit --differential-kernel --battery battery.json {options}");
    let report = sandbox.run_report(&command, 0);
    assert_eq!(as_array(&report["rows"]).len(), row_count);
    for row in as_array(&report["rows"]) {
        let expected = if row["expected_outcome"] == true { "accept" } else { "reject" };
        assert_eq!(common::get_outcomes(row), vec![expected; columns.len()], "{}", row["id"]);
    }
}

fn assert_computed_natively(definitions: &[&str], columns: &[&str]) {
    let operands = create_large_operands();
    let claims = definitions.iter().flat_map(|&definition| {
        let result = compute_result(get_operation(definition), &operands);
        let subject = (definition, &*extract_declarations(definition));
        [(result.clone(), true), (result + 1u8, false)]
            .map(|(result, is_right)| format_claim(subject, &operands, &result, is_right))
    });
    assert_expected_outcomes(claims.collect(), columns);
}

#[test]
fn leans_definitions_are_computed_natively_with_only_their_dependencies() {
    assert_computed_natively(&["div", "mod", "gcd", "land", "lor", "xor"], &COLUMNS);
}

/// Lean's kernel has no native `log2`.
#[test]
fn log2_is_computed_natively_by_kernels_a_and_b() {
    assert_computed_natively(&["log2", "log2_measure"], &COLUMNS[..2]);
}

#[test]
fn right_definitions_in_other_styles_are_computed_natively() {
    assert_computed_natively(
        &[
            "div_fuel",
            "div_recursor",
            "div_measure",
            "div_accessibility",
            "mod_fuel",
            "mod_measure",
            "mod_quotient",
            "gcd_second",
            "gcd_fuel",
            "gcd_accessibility",
            "land_product",
            "lor_fuel",
            "xor_sum",
        ],
        &COLUMNS,
    );
}

#[test]
fn a_definition_that_differs_at_one_large_argument_keeps_its_own_value() {
    let special = BigUint::from(10u8).pow(30);
    let cases = [
        ("div_wrong_entry", 5u8.into()),
        ("div_wrong_step", 5u8.into()),
        ("div_wrong_fuel", 5u8.into()),
        ("div_wrong_zero", 0u8.into()),
        ("mod_wrong_base", &special + 1u8),
        ("gcd_wrong_step", 6u8.into()),
        ("land_wrong_step", 6u8.into()),
        ("lor_wrong_entry", 6u8.into()),
        ("xor_wrong_zero", 0u8.into()),
        ("log2_wrong_step", 0u8.into()),
    ];
    let claims = cases.into_iter().flat_map(|(definition, y)| {
        let operands = [special.clone(), y];
        let subject = (definition, &*extract_declarations(definition));
        [(7u8.into(), true), (compute_result(get_operation(definition), &operands), false)]
            .map(|(result, is_right)| format_claim(subject, &operands, &result, is_right))
    });
    assert_expected_outcomes(claims.collect(), &COLUMNS);
}

#[test]
fn a_limit_names_the_operation_that_was_not_validated() {
    let (definition, operands) = ("div_accumulator", create_large_operands());
    let subject = (definition, &*extract_declarations(definition));
    let certificate = format_claim(subject, &operands, &compute_result("div", &operands), true);
    let report: Value = (Sandbox::new().write_file("claim.json", certificate))
        .run_report(&format!("check-proof claim.json {} --fuel 300000", common::BOTH_KERNELS), 2);
    let verdicts = as_array(&report["rows"][0]["verdicts"]);
    assert_eq!(verdicts.len(), 2);
    for verdict in verdicts {
        assert_eq!(verdict["outcome"], "gave_up");
        assert!(verdict.to_string().contains("Nat.div could not be validated"), "{verdict}");
    }
}
