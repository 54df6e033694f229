//! `check-proof` on a whole Lake project.

use serde_json::{Value, json};

use crate::common::{RunOutput, as_array, find_row, get_row_ids};
use crate::{ACCEPTED, Fixture, REJECTED, create_import_chain};

/// Runs `check-proof` in `directory`, with the cache in `cache`.
fn run_check(fixture: &Fixture, directory: &str, cache: &str, arguments: &str) -> RunOutput {
    let command = fixture.sandbox.create_command(&format!("check-proof --format json {arguments}"));
    let mut command = fixture.configure_command(command, directory);
    RunOutput::from(command.env("VERUM_CACHE_DIR", fixture.sandbox.get_path(cache)))
}

fn list_cached_flags(report: &Value) -> Vec<bool> {
    as_array(&report["modules"]).iter().map(|module| module["cached"] == true).collect()
}

#[test]
fn a_project_is_checked_with_a_module_that_nothing_imports() {
    let fixture = create_import_chain();
    let report = run_check(&fixture, "app", "results", "").assert_exit_code(0).parse_json();
    assert_eq!(get_row_ids(&report), ["base", "top"]);
    assert_eq!(list_cached_flags(&report), [false; 3]);
    fixture
        .write_module("app/App/Orphan.lean", REJECTED)
        .run_script("app", "lake build App.Orphan");
    let report = run_check(&fixture, "", "results", "app").assert_exit_code(1).parse_json();
    assert_eq!(list_cached_flags(&report), [true, true, true, false]);
    let row = find_row(&report, "rejected");
    assert_eq!(
        row["source"],
        json!({"module": "App.Orphan", "file": "App/Orphan.lean", "line": 3})
    );
    assert_eq!(row["cause"], json!({"kind": "axiom", "root": "hole", "via": "hole"}));
    let report =
        run_check(&fixture, "app", "results", "--only top").assert_exit_code(0).parse_json();
    assert_eq!(get_row_ids(&report), ["leaf", "base", "top"]);
    let directories = "--lean-path app/.lake/build/lib/lean --lean-path dep/.lake/build/lib/lean";
    run_check(&fixture, "", "results", directories).assert_exit_code(1);
    run_check(&fixture, "", "results", &format!("{directories} --lean-module App"))
        .assert_exit_code(0);
}

#[test]
fn a_cache_inside_the_project_is_not_used() {
    let fixture = create_import_chain();
    for (directory, arguments) in [("", "app"), ("app/App", "--lean-module App")] {
        run_check(&fixture, directory, "app/.cache", arguments)
            .assert_exit_code(0)
            .assert_contains("inside the project");
    }
    run_check(&fixture, "app", "app/.cache", "--shard 1/2").assert_exit_code(2);
    assert!(!fixture.sandbox.get_path("app/.cache/results").exists());
    let arguments = "check-proof --shard 1/1";
    let mut command = fixture.configure_command(fixture.sandbox.create_command(arguments), "app");
    RunOutput::from(command.env("VERUM_CACHE_DIR", "../outside"))
        .assert_exit_code(0)
        .assert_contains("no verdict on the project");
}

#[test]
fn an_unused_axiom_fails_and_files_outside_the_libraries_are_listed() {
    let fixture = create_import_chain();
    fixture.write_module("app/App/Nested/Hidden.lean", REJECTED);
    fixture.write_module("app/scripts/Tool.lean", REJECTED);
    fixture.sandbox.write_file("app/App/Nested/lakefile.toml", "");
    let report = run_check(&fixture, "app", "results", "").assert_exit_code(0).parse_json();
    let root = as_array(&report["packages"]).iter().find(|package| package["is_root"] == true);
    assert_eq!(
        root.unwrap()["unchecked_files"],
        json!(["App/Nested/Hidden.lean", "scripts/Tool.lean"])
    );
    fixture
        .write_module("app/App/Claim.lean", "axiom claim : ∀ p : Prop, p")
        .run_script("app", "lake build App.Claim");
    let report = run_check(&fixture, "app", "results", "").assert_exit_code(1).parse_json();
    assert_eq!(report["axioms"][0]["name"], "claim");
    run_check(&fixture, "app", "results", "--allow-axiom claim").assert_exit_code(0);
    let arguments = "check-proof --allow-axiom claim --format github";
    let mut command = fixture.configure_command(fixture.sandbox.create_command(arguments), "app");
    RunOutput::from(&mut command)
        .assert_contains("::warning title=verum::an option permits the axiom claim");
}

#[test]
fn an_axiom_of_the_toolchain_fails_only_its_dependants_outside_it() {
    let fixture = Fixture::new();
    fixture.sandbox.write_file("sysroot/bin/lean", "");
    fixture
        .write_module("sysroot/lib/lean/Tool.lean", REJECTED)
        .write_module("unused/Main.lean", &format!("import Tool\n{ACCEPTED}"))
        .write_module("used/Main.lean", "import Tool\nnoncomputable def dependant := rejected")
        .run_script("sysroot/lib/lean", "lean Tool.lean -o Tool.olean");
    let check_directory = |directory: &str| {
        let command =
            fixture.sandbox.create_command(&format!("check-proof --lean-path {directory}"));
        let library = fixture.sandbox.get_path("sysroot/lib/lean");
        RunOutput::from(fixture.configure_command(command, "").env("LEAN_PATH", library))
    };
    for directory in ["unused", "used"] {
        fixture.run_script(directory, "LEAN_PATH=../sysroot/lib/lean lean Main.lean -o Main.olean");
    }
    check_directory("unused").assert_exit_code(0);
    check_directory("used").assert_exit_code(1).assert_contains("error: dependant: rejected");
    check_directory("sysroot/lib/lean").assert_exit_code(1);
}
