//! Environment failures give exit code 2, and outputs neither become stale nor replace an input.

mod common;

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use common::{RunOutput, Sandbox, create_sample_battery, get_crate_root, read_json};
use serde_json::json;
use verum::Outcome;
use verum::lean::toolchain;
use verum::runner::external::Checker;

const GATE: &str = "audit --differential-kernel --battery b.json";
const EXTERNAL: &str = "--external 'x=sh external.sh'";
const VERDICTS: &str =
    r#"echo '{"schema_version":1,"verdicts":[{"id":"a","ok":true},{"id":"b","ok":false}]}'"#;

fn create_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_json("b.json", &create_sample_battery()).write_file("external.sh", VERDICTS);
    sandbox.write_file("valid", "claim Prop : Sort 1");
    sandbox
}

#[test]
fn a_failed_run_removes_the_earlier_report() {
    let sandbox = create_sandbox();
    let runs = [
        ("check-proof valid", "--report-dir out", "out/check-proof.json"),
        (GATE, "--report-dir=out", "out/differential-kernel.json"),
        (GATE, "", "target/audit-reports/differential-kernel.json"),
    ];
    for (command, directory, report) in runs {
        for error in ["--manifest absent", "--kernel absent", "--fuel x", "--absent"] {
            sandbox.run_verum(&format!("{command} {directory}")).assert_exit_code(0);
            sandbox.run_verum(&format!("{command} {error} {directory}")).assert_exit_code(2);
            let path = sandbox.get_path(report);
            assert!(!path.exists() || read_json(path)["status"] == "no_verdict", "{error}");
        }
    }
}

#[test]
fn a_gate_removes_all_of_its_own_files_and_no_others() {
    let files = [
        ("differential-kernel", "differential-kernel.json"),
        ("differential-lean-checker", "differential-lean/agreement.json"),
        ("differential-lean-checker", "differential-lean/battery.json"),
        ("differential-kernel-fuzz", "differential-kernel-fuzz.json"),
        ("kernel-v0-roster", "kernel-v0-roster.json"),
        ("bundle", "bundle.json"),
        ("", "fuzz-findings/fuzz-1-1.json"),
    ];
    let sandbox = Sandbox::new();
    for (gate, _) in &files[..6] {
        for (_, file) in files {
            sandbox.write_file(&format!("out/{file}"), "old");
        }
        sandbox.run_verum(&format!("audit --{gate} --report-dir out --help")).assert_exit_code(0);
        assert!(files.iter().all(|(_, file)| sandbox.get_path("out").join(file).exists()));
        sandbox
            .run_verum(&format!("audit --{gate} --report-dir out --kernel proof_checker"))
            .assert_exit_code(2);
        for (owner, file) in files {
            assert_eq!(
                sandbox.get_path("out").join(file).exists(),
                owner != *gate,
                "{gate}: {file}"
            );
        }
    }
}

#[test]
fn a_linked_report_is_removed_and_then_written_through_the_link() {
    let sandbox = create_sandbox();
    sandbox.write_file("target.json", "old").write_file("out/other", "");
    symlink("../target.json", sandbox.get_path("out/check-proof.json")).unwrap();
    sandbox.run_verum("check-proof valid --report-dir out --kernel absent").assert_exit_code(2);
    assert!(!sandbox.get_path("target.json").exists());
    sandbox.run_verum("check-proof valid --report-dir out").assert_exit_code(0);
    assert_eq!(read_json(sandbox.get_path("target.json"))["status"], "passed");
}

#[test]
fn a_report_keeps_the_permissions_of_the_earlier_one() {
    let sandbox = create_sandbox();
    let path = sandbox.write_file("check-proof.json", "old").get_path("check-proof.json");
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    sandbox.run_verum("check-proof valid --report-dir .").assert_exit_code(0);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn an_output_never_replaces_an_input() {
    let mut manifest = read_json(get_crate_root().join("battery/manifest.json"));
    manifest["rules"][0]["probes"] = json!("input");
    let commands = [
        ("check-proof.json", "check-proof input --report-dir ."),
        ("check-proof.json", "check-proof input --report-dir . --absent"),
        ("check-proof.json", "check-proof valid - --report-dir . < input"),
        ("check-proof.json", "check-proof valid --manifest input --report-dir ."),
        ("check-proof.json", "check-proof valid --manifest m.json --report-dir ."),
        ("check-proof.json", "check-proof valid --axiom-registry input --report-dir ."),
        ("check-proof.json", "check-proof valid --external 'x=sh input' --report-dir ."),
        ("bundle.json", "audit --bundle --battery input --report-dir ."),
        (
            "differential-lean/battery.json",
            "audit --differential-lean-checker --battery input --report-dir .",
        ),
        (
            "fuzz-findings/fuzz-7-3.json",
            "audit --differential-kernel-fuzz --seed 7 --battery input --report-dir .",
        ),
        ("check-proof.json", "check-proof input --report-dir absent/.."),
        ("out", "import input valid -o absent/deeper/../../out"),
        ("out", "import input valid -o out"),
        ("out", "import valid - -o out < input"),
    ];
    for (output, command) in commands {
        for link in ["ln", "ln -s"] {
            let sandbox = create_sandbox();
            sandbox.write_file(output, "contents").write_json("m.json", &manifest);
            let script = format!("{link} {output} input && verum {command}");
            sandbox
                .run_script(&script)
                .assert_exit_code(2)
                .assert_contains("would replace an input");
            assert_eq!(fs::read_to_string(sandbox.get_path(output)).unwrap(), "contents");
        }
    }
}

#[test]
fn a_failed_write_is_no_verdict() {
    let sandbox = create_sandbox();
    sandbox.run_verum(&format!("{GATE} {EXTERNAL} --report-dir out")).assert_exit_code(0);
    let script = format!("ulimit -f 0; TMPDIR=out verum {GATE} {EXTERNAL} --report-dir out");
    let output = sandbox.run_script(&script).assert_exit_code(2);
    output
        .assert_contains("could not be run")
        .assert_contains("differential-kernel.json cannot be written");
    assert_eq!(sandbox.get_path("out").read_dir().unwrap().count(), 0);
    for gate in [GATE, "audit --differential-kernel", "audit --differential-kernel-fuzz"] {
        sandbox
            .run_script(&format!("TMPDIR=absent verum {gate} {EXTERNAL}"))
            .assert_exit_code(2)
            .assert_contains("absent");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_records_a_failed_write_to_standard_output() {
    let sandbox = create_sandbox();
    let script = "verum check-proof valid --report-dir . > /dev/full";
    sandbox.run_script(script).assert_exit_code(2).assert_contains("standard output");
    assert_eq!(read_json(sandbox.get_path("check-proof.json"))["status"], "no_verdict");
}

/// macOS does not enforce `ulimit -v`.
#[test]
#[cfg(target_os = "linux")]
fn exhausted_memory_is_no_verdict() {
    let (sandbox, depth) = (create_sandbox(), 100_000);
    let [open, close] = [r#"{"Pi":[{"Universe":0},"#, "]}"].map(|text| text.repeat(depth));
    let term = format!(r#"{open}{{"Universe":0}}{close}"#);
    sandbox.write_file("deep", format!(r#"{{"term":{term},"claimed_type":{{"Universe":1}}}}"#));
    sandbox.write_file("tmp/other", "");
    let run_with_limit = |mebibytes: u32| {
        let command = format!("verum check-proof deep --jobs 2 {EXTERNAL}");
        sandbox.run_script(&format!("ulimit -v {}; TMPDIR=tmp {command}", mebibytes << 10))
    };
    let verdicts = json!({"schema_version": 1, "verdicts": [{"id": "deep", "ok": true}]});
    sandbox.write_file("external.sh", format!("echo '{verdicts}'"));
    run_with_limit(40).assert_exit_code(2).assert_contains("memory");
    for mebibytes in [60, 90, 130, 180, 250, 350] {
        let output = run_with_limit(mebibytes);
        assert!([0, 2].contains(&output.exit_code), "{mebibytes} MiB: {output:?}");
    }
    let count_files = || sandbox.get_path("tmp").read_dir().unwrap().count();
    common::wait_until("the scratch files are removed", || count_files() == 1);
}

#[test]
fn a_small_stack_limit_changes_no_verdict() {
    create_sandbox().run_script(&format!("ulimit -s 64; verum {GATE}")).assert_exit_code(0);
}

/// No thread can have a stack of this size.
const NO_THREADS: &str = "RUST_MIN_STACK=1000000000000000000";

#[test]
fn a_run_that_cannot_create_threads_passes_or_has_no_verdict() {
    let sandbox = create_sandbox();
    sandbox.run_script(&format!("{NO_THREADS} verum {GATE} --jobs 4")).assert_exit_code(0);
    let script = format!("{NO_THREADS} verum {GATE} {EXTERNAL}");
    sandbox.run_script(&script).assert_exit_code(2).assert_contains("a thread cannot be created");
}

const USE_MOCK_TOOLCHAIN: &str = r#"export PATH="$PWD/bin:$PATH" VERUM_CACHE_DIR=cache"#;

/// The start of a mock `lake`, which prints the pinned version.
fn create_lake_header() -> String {
    format!(
        "#!/bin/sh\n[ $1 = --version ] && exec echo '(Lean version {})'\n",
        toolchain::get_pinned_version()
    )
}

/// A sandbox whose `lake` builds `external.sh` as the reference checker.
fn create_mock_toolchain() -> Sandbox {
    let sandbox = create_sandbox();
    let lake = format!(
        "{}mkdir -p .lake/build/bin
        (echo '#!/bin/sh'; cat \"${{0%/*}}/../external.sh\") > .lake/build/bin/ReferenceChecker
        chmod +x .lake/build/bin/ReferenceChecker",
        create_lake_header()
    );
    sandbox
        .write_file("lake", lake)
        .run_script("mkdir bin; cp lake bin; chmod +x bin/lake")
        .assert_exit_code(0);
    sandbox
}

fn run_with_mock_toolchain(sandbox: &Sandbox, setup: &str) -> RunOutput {
    sandbox.run_script(&format!(
        "{USE_MOCK_TOOLCHAIN}; {setup}
        verum {GATE} --kernel proof_checker --kernel lean_reference"
    ))
}

#[test]
fn a_damaged_executable_is_rebuilt() {
    let sandbox = create_mock_toolchain();
    run_with_mock_toolchain(&sandbox, "").assert_exit_code(0).assert_contains("building");
    let run_after = |change: &str| {
        let setup = format!("file=$(echo cache/build/*/.lake/build/bin/*); {change}");
        run_with_mock_toolchain(&sandbox, &setup).assert_exit_code(0)
    };
    let same_size_and_mtime = "cp -p $file old; sed s/true/null/ old > $file; touch -r old $file";
    for corruption in [": > $file", "chmod -x $file", "rm $file", same_size_and_mtime] {
        run_after(corruption).assert_contains("building");
    }
    for valid_change in ["", "cp -R cache copy; rm -r cache; mv copy cache"] {
        assert_eq!(run_after(valid_change).stderr, "");
    }
}

#[test]
fn a_proof_build_that_is_denied_a_resource_is_no_verdict() {
    let sandbox = create_mock_toolchain();
    for (failure, exit_code) in [
        ("echo 'error: Lean exited with code 137'", 2),
        ("echo 'No space left on device' >&2", 2),
        ("kill -s KILL $$", 2),
        ("echo 'error: unsolved goals'", 1),
    ] {
        sandbox.write_file("bin/lake", format!("{}{failure}; exit 1", create_lake_header()));
        let script = format!("{USE_MOCK_TOOLCHAIN}; verum audit --kernel-v0-roster");
        sandbox.run_script(&script).assert_exit_code(exit_code).assert_contains("lake build");
    }
}

/// `duct` panics if it cannot create the thread that reads lake's output.
#[test]
fn a_panic_outside_a_kernel_is_no_verdict() {
    let output = run_with_mock_toolchain(&create_mock_toolchain(), &format!("export {NO_THREADS}"));
    output.assert_exit_code(2).assert_contains("verum: internal error: failed to spawn thread");
}

#[test]
fn a_lean_checker_without_memory_gives_up() {
    let out_of_memory = "echo 'INTERNAL PANIC: out of memory' >&2; exit 1";
    let create_checker = |script: &str| Checker {
        program: "sh".into(),
        arguments: vec!["-c".into(), script.into()],
        timeout: Duration::from_secs(60),
        is_builtin: true,
    };
    for (script, expected) in [
        (out_of_memory, Outcome::GaveUp),
        ("kill -s KILL $$", Outcome::GaveUp),
        ("ulimit -c 0; kill -s SEGV $$", Outcome::Crashed),
    ] {
        let checker = create_checker(script);
        assert_eq!(
            checker.check_certificates(&["a"], &["{}"], 1)[0].outcome(),
            expected,
            "{script}"
        );
        assert_eq!(
            checker.check_export(&get_crate_root().join("LICENSE")).outcome(),
            expected,
            "{script}"
        );
    }
}
