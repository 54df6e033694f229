//! The shell steps of the GitHub Action.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::common::{RunOutput, get_crate_root, read_json};
use crate::{Fixture, REJECTED, create_import_chain};

/// Runs `step` of the Action at `source_directory` in the package `app`, with the default inputs
/// except for `inputs`.
fn run_step(
    fixture: &Fixture,
    source_directory: &Path,
    step: &str,
    inputs: &[(&str, &str)],
) -> RunOutput {
    let mut command = fixture.configure_command(Command::new("bash"), "app");
    command.arg(source_directory.join("scripts/action")).arg(step);
    let empty_inputs = ["MODULES", "TARGETS", "KERNELS", "AXIOMS", "ARGUMENTS"];
    command.envs(empty_inputs.map(|name| (name, "")));
    command.envs([("DIRECTORY", "."), ("REPORT_DIR", ".lake/verum")]).envs(inputs.iter().copied());
    fixture.sandbox.write_file("output", "").write_file("summary", "");
    let paths =
        [("RUNNER_TEMP", ""), ("GITHUB_OUTPUT", "output"), ("GITHUB_STEP_SUMMARY", "summary")];
    RunOutput::from(command.envs(paths.map(|(name, path)| (name, fixture.sandbox.get_path(path)))))
}

#[test]
fn the_action_checks_the_whole_project_unless_modules_are_named() {
    let fixture = create_import_chain();
    fixture.write_module("app/App/Orphan.lean", REJECTED).run_script("", "mkdir -p verum/bin");
    symlink(env!("CARGO_BIN_EXE_verum"), fixture.sandbox.get_path("verum/bin/verum")).unwrap();
    let run_action = |inputs: &[(&str, &str)], exit_code| {
        run_step(&fixture, get_crate_root(), "build-project", inputs).assert_exit_code(0);
        let output = run_step(&fixture, get_crate_root(), "check-project", inputs);
        assert_eq!(fixture.sandbox.read_file("output"), format!("exit-status={exit_code}\n"));
        output.assert_exit_code(exit_code)
    };
    run_action(&[("MODULES", " App\nApp.Base ")], 0);
    run_action(&[("TARGETS", "App")], 2).assert_contains("lake build App +App.Orphan");
    let targets = ("TARGETS", "App +App.Orphan");
    // The project is in a subdirectory of the repository.
    fixture.run_script("", "git init -q");
    run_action(&[targets], 1).assert_contains("::error title=verum,file=app/App/Orphan.lean,line=");
    let summary = fixture.sandbox.read_file("summary");
    assert!(summary.contains("hole") && summary.contains("\nApp/Orphan.lean:"), "{summary}");
    // An invalid argument leaves no report, so the earlier run's is not the summary.
    run_action(&[targets, ("ARGUMENTS", "--unknown")], 2);
    assert_eq!(fixture.sandbox.read_file("summary"), "");
    // Each input is text, and not shell code or a pattern.
    let directory = "out $(touch ran) `touch ran`; *";
    let arguments = ("ARGUMENTS", "--allow-axiom\nhole\n");
    run_action(&[targets, arguments, ("REPORT_DIR", directory)], 0);
    let report = read_json(fixture.sandbox.get_path(&format!("app/{directory}/check-proof.json")));
    assert_eq!(report["schema_version"], 1);
    assert!(!fixture.sandbox.get_path("app/ran").exists());
    run_step(&fixture, get_crate_root(), "build-project", &[("TARGETS", "App.lea*")])
        .assert_exit_code(1)
        .assert_contains("App.lea*");
}

#[test]
fn the_cache_keys_of_the_action_follow_its_sources_and_inputs() {
    let fixture = Fixture::new();
    let script = "mkdir app verum; cd verum; mkdir src battery docs lean scripts; touch src/main.rs \
        Cargo.toml Cargo.lock build.rs lakefile.lean lake-manifest.json lean-toolchain";
    fixture.run_script("", script);
    let source_directory = fixture.sandbox.get_path("verum");
    std::fs::copy(get_crate_root().join("scripts/action"), source_directory.join("scripts/action"))
        .unwrap();
    let compute_keys = |inputs: &[(&str, &str)]| {
        run_step(&fixture, &source_directory, "compute-keys", inputs).assert_exit_code(0);
        let output = fixture.sandbox.read_file("output");
        ["binary-key=", "results-prefix="]
            .map(|name| output.lines().find_map(|line| line.strip_prefix(name)).unwrap().to_owned())
    };
    let [binary_key, results_key] = compute_keys(&[]);
    assert_eq!(compute_keys(&[]), [binary_key.clone(), results_key.clone()]);
    let keys = compute_keys(&[("DIRECTORY", "other")]);
    assert!(keys[0] == binary_key && keys[1] != results_key, "{keys:?}");
    fixture.sandbox.write_file("verum/src/main.rs", "fn main() {}");
    let keys = compute_keys(&[]);
    assert!(keys[0] != binary_key && keys[1] != results_key, "{keys:?}");
}
