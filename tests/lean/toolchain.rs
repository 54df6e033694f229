//! Finding and installing the toolchain, and sharing the build cache.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use verum::lean::toolchain::{PINNED_TOOLCHAIN, Toolchain};

use crate::common::lean::get_path_with_toolchain;
use crate::common::{RunOutput, Sandbox, find_row, get_crate_root, get_outcomes, read_json};

/// Outside a project, this needs the pinned toolchain, and builds nothing.
const CHECK_TOOLCHAIN_MODULE: &str = "check-proof --lean-module Init.Prelude --only Nat.add";

/// `verum` with an empty cache, and nothing on PATH but the sandbox's `bin`.
fn run_isolated(sandbox: &Sandbox, arguments: &str) -> RunOutput {
    RunOutput::from(
        sandbox
            .create_command(arguments)
            .env("PATH", sandbox.get_path("bin"))
            .env("ELAN_HOME", sandbox.get_path("elan"))
            .env_remove("ELAN_TOOLCHAIN")
            .env("VERUM_CACHE_DIR", sandbox.get_path("cache")),
    )
}

fn write_executable(sandbox: &Sandbox, path: &str, script: &str) {
    sandbox.write_file(path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(sandbox.get_path(path), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn without_lean_the_gate_does_not_pass_and_downloads_nothing() {
    let sandbox = Sandbox::new();
    write_executable(&sandbox, "bin/elan", r#"echo "elan $*" >> calls"#);
    write_executable(&sandbox, "bin/lake", "echo lake >> calls");
    write_executable(&sandbox, "bin/micromamba", "echo micromamba >> calls");
    for gate in ["--differential-lean-checker", "--bundle"] {
        let report = run_isolated(&sandbox, &format!("audit {gate} --format json"))
            .assert_exit_code(2)
            .assert_contains("run: verum setup")
            .parse_json();
        assert_eq!(
            get_outcomes(find_row(&report, "univ-0-in-1")),
            ["accept", "accept", "accept", "gave_up", "gave_up"]
        );
    }
    run_isolated(&sandbox, "audit --kernel-v0-roster")
        .assert_exit_code(2)
        .assert_contains("run: verum setup");
    let calls = sandbox.read_file("calls");
    assert!(calls.lines().all(|call| call == "elan toolchain list"), "{calls}");
}

#[test]
fn a_lake_that_is_denied_a_resource_is_not_reported_as_missing() {
    let sandbox = Sandbox::new();
    let format_loader_error =
        |cause| format!("echo 'error while loading shared libraries: {cause}' >&2; exit 127");
    let installed_lake =
        format!("cache/lean-{}/bin/lake", verum::lean::toolchain::get_pinned_version());
    for (script, expected) in [
        ("echo 'failed to create thread' >&2; exit 1".to_owned(), "failed to create thread"),
        ("kill -s KILL $$".to_owned(), "denied a system resource: it was killed by SIGKILL"),
        (format_loader_error("failed to map segment"), "failed to map segment"),
        (format_loader_error("No such file or directory"), "run: verum setup"),
    ] {
        write_executable(&sandbox, &installed_lake, &script);
        for command in ["audit --kernel-v0-roster", "setup"] {
            run_isolated(&sandbox, command).assert_exit_code(2).assert_contains(expected);
        }
    }
}

#[test]
fn setup_skips_another_lean_version_and_uses_an_available_installer() {
    let sandbox = Sandbox::new();
    write_executable(&sandbox, "bin/lake", "echo 'Lake version 5.0.0 (Lean version 4.1.0)'");
    run_isolated(&sandbox, "setup")
        .assert_exit_code(2)
        .assert_contains("no elan, micromamba, mamba or conda");
    write_executable(&sandbox, "bin/conda", r#"echo "arguments: $*"; exit 1"#);
    run_isolated(&sandbox, "setup")
        .assert_exit_code(2)
        .assert_contains("with conda")
        .assert_contains("-c conda-forge lean4=4.33.0");
    write_executable(&sandbox, "bin/elan", r#"echo "arguments: $*"; exit 1"#);
    run_isolated(&sandbox, "setup")
        .assert_exit_code(2)
        .assert_contains("with elan")
        .assert_contains(&format!("toolchain install {}", PINNED_TOOLCHAIN.trim()));
}

/// Puts the real elan and its proxies in the sandbox's `bin`, with the pinned Lean as its toolchain
/// `name`, and no default toolchain.
fn link_elan_toolchain(sandbox: &Sandbox, name: &str) {
    let unpacked = get_crate_root().join("target/elan/usr/bin/elan");
    let elan = which::which(unpacked).or_else(|_| which::which("elan"));
    let elan = elan.expect("put elan on PATH, or run scripts/test");
    std::fs::create_dir(sandbox.get_path("bin")).unwrap();
    for program in ["elan", "lake", "lean"] {
        symlink(&elan, sandbox.get_path("bin").join(program)).unwrap();
    }
    let lake = Toolchain::find().unwrap().lake.canonicalize().unwrap();
    let sysroot = lake.ancestors().nth(2).unwrap().to_str().unwrap();
    run_elan_program(sandbox, "elan", &["toolchain", "link", name, sysroot]);
}

fn run_elan_program(sandbox: &Sandbox, program: &str, arguments: &[&str]) {
    let mut command = Command::new(sandbox.get_path("bin").join(program));
    command.args(arguments).current_dir(sandbox.get_path("")).env_remove("ELAN_TOOLCHAIN");
    RunOutput::from(command.env("ELAN_HOME", sandbox.get_path("elan"))).assert_exit_code(0);
}

#[test]
fn the_pinned_toolchain_is_found_through_elan() {
    let sandbox = Sandbox::new();
    link_elan_toolchain(&sandbox, PINNED_TOOLCHAIN.trim());
    run_isolated(&sandbox, CHECK_TOOLCHAIN_MODULE).assert_exit_code(0);
}

#[test]
fn a_project_selects_its_own_toolchain_through_elan() {
    let sandbox = Sandbox::new();
    link_elan_toolchain(&sandbox, "custom");
    run_isolated(&sandbox, CHECK_TOOLCHAIN_MODULE)
        .assert_exit_code(2)
        .assert_contains("run: verum setup");
    sandbox
        .write_file("lean-toolchain", "custom\n")
        .write_file("lakefile.toml", "name = 'app'\nlean_lib = [{name = 'App'}]")
        .write_file("App.lean", "prelude\nimport Init.Prelude\ndef zero := Nat.zero\n");
    run_elan_program(&sandbox, "lake", &["build", "App"]);
    let output = run_isolated(&sandbox, "check-proof --format json").assert_exit_code(0);
    let report = output.parse_json();
    assert_eq!(find_row(&report, "zero")["source"]["module"], "App");
    assert_eq!(report["modules"][0]["package"], "lean4");
}

#[test]
fn two_concurrent_audits_share_one_build() {
    let sandbox = Sandbox::new();
    let path = get_path_with_toolchain();
    let run_audit = || {
        let mut command = sandbox.create_command(
            "audit --differential-lean-checker --kernel proof_checker --kernel lean_reference",
        );
        RunOutput::from(
            command.env("PATH", &path).env("VERUM_CACHE_DIR", sandbox.get_path("cache")),
        )
        .assert_exit_code(0)
    };
    let outputs = std::thread::scope(|scope| {
        [scope.spawn(run_audit), scope.spawn(run_audit)].map(|run| run.join().unwrap())
    });
    assert_eq!(outputs.iter().filter(|output| output.stderr.contains("building")).count(), 1);
    assert_eq!(
        read_json(sandbox.get_path("target/audit-reports/differential-lean/agreement.json"))["load_bearing"],
        true
    );
}
