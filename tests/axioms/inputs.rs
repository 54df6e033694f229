//! A compiled module and its export, on which the policy must agree.

use serde_json::Value;
use verum::format::Export;
use verum::format::module::ModuleName;
use verum::format::ndjson::write_export;
use verum::format::olean::{ModuleRequest, read_modules};
use verum::lean::project::SearchPath;

use crate::common::lean::TOOLCHAIN;
use crate::common::{Sandbox, as_array};

/// The arguments that select the module `Main`, and those that select its export.
pub const INPUTS: [&str; 2] = ["--lean-module Main", "main.ndjson"];

/// The declarations `only` of the module `Main` and their dependencies, or else all.
pub fn read_main(sandbox: &Sandbox, only: &[String]) -> Export {
    let library = TOOLCHAIN.lake.parent().unwrap().join("../lib/lean");
    let (roots, bounds) = (&[ModuleName::parse("Main")], Default::default());
    let request = ModuleRequest { roots, only, bounds, computes_digests: false };
    read_modules(&SearchPath(vec![sandbox.get_path(""), library]), request).unwrap()
}

/// Writes both of [`INPUTS`].
pub fn compile_main(sandbox: &Sandbox, source: &str) {
    let export = read_main(sandbox.compile_module("Main", source), &[]);
    let mut text = Vec::new();
    write_export(&export.store, &export.environment, "4.33.0", &mut text).unwrap();
    sandbox.write_file("main.ndjson", text);
}

pub fn run_check(sandbox: &Sandbox, arguments: &str, exit_code: i32) -> Value {
    let output = sandbox.check_modules(&format!("{arguments} --format json"));
    output.assert_exit_code(exit_code).parse_json()
}

/// The id and the first column's error of each rejected row, in order of id.
pub fn list_rejections(report: &Value) -> Vec<(&str, &str)> {
    let rows = as_array(&report["rows"]).iter();
    let mut rejections: Vec<_> = rows
        .filter_map(|row| row["id"].as_str().zip(row["verdicts"][0]["error"].as_str()))
        .collect();
    rejections.sort();
    rejections
}
