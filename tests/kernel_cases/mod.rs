//! Certificates in notation, checked by kernels A and B.

// Each test file is a crate, and uses only a part of this module.
#![allow(dead_code)]

pub mod export;

use serde_json::Value;

pub use crate::common::BOTH_KERNELS;
use crate::common::{Sandbox, as_array, get_outcomes};

pub const BOOL: &str = include_str!("../data/kernel/bool.txt");
pub const BOX: &str = include_str!("../data/kernel/box.txt");
pub const EQ: &str = include_str!("../data/kernel/eq.txt");
pub const GUARD: &str = include_str!("../data/kernel/guard.txt");
pub const NAT: &str = include_str!("../data/kernel/nat.txt");
pub const UNIT: &str = include_str!("../data/kernel/unit.txt");

/// The report's row for `certificate`.
#[track_caller]
pub fn check_certificate(certificate: &str, options: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write_file("input", certificate);
    let output = sandbox.run_verum(&format!("check-proof input --format json {options}"));
    let mut report = output.parse_json();
    assert_eq!(as_array(&report["rows"]).len(), 1, "{}", output.stdout);
    report["rows"][0].take()
}

#[track_caller]
pub fn assert_accepted(certificate: &str) {
    let row = check_certificate(certificate, BOTH_KERNELS);
    assert_eq!(get_outcomes(&row), ["accept"; 2], "{}", row["verdicts"]);
}

#[track_caller]
pub fn assert_rejected(certificate: &str, rule: &str) {
    assert_row_rejected(&check_certificate(certificate, BOTH_KERNELS), rule);
}

#[track_caller]
pub fn assert_row_rejected(row: &Value, rule: &str) {
    assert_eq!(get_outcomes(row), ["reject"; 2], "{}", row["verdicts"]);
    assert!(
        as_array(&row["verdicts"]).iter().all(|verdict| verdict["rule"] == rule),
        "{}",
        row["verdicts"]
    );
}

/// A certificate that `left` and `right`, of type `ty`, are convertible under `binders`. A kernel
/// that finds otherwise rejects it by K-Refl.
pub fn format_equation(declarations: &str, binders: &str, ty: &str, sides: [&str; 2]) -> String {
    let [left, right] = sides;
    format!(
        "{declarations} claim λ {binders}. refl ({left}) : Π {binders}. Id ({ty}) ({left}) ({right})"
    )
}

/// `term` under an identity redex for each of `types`, so that it is inferred to have the last.
pub fn format_casts(term: &str, types: &[&str]) -> String {
    types.iter().fold(term.to_owned(), |term, ty| format!("((λ (x : {ty}). x) ({term}))"))
}
