//! Checkers that fail: none may result in a pass, and the other columns are still reported.

mod common;

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::time::Instant;

use common::{
    Sandbox, create_sample_battery, find_row, get_outcomes, reset_signal_dispositions, wait_until,
};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use verum::audit::battery::check_battery;
use verum::format::{self, Input};
use verum::kernel::{Agenda, Kernel, Outcome, Problem, subst};
use verum::runner::ReportBuilder;
use verum::{Panel, Status};

const GATE: &str =
    "audit --differential-kernel --battery b.json --external 'external=sh external.sh'";
const ACCEPT_A: &str = r#"{"id":"a","ok":true}"#;
const REJECT_B: &str = r#"{"id":"b","ok":false}"#;

fn format_script(rows: &[&str]) -> String {
    format!(r#"echo '{{"schema_version":1,"verdicts":[{}]}}'"#, rows.join(","))
}

fn create_sandbox(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_json("b.json", &create_sample_battery()).write_file("external.sh", script);
    sandbox
}

/// Runs the gate with `script` as a fourth column, whose two outcomes must be `expected`.
#[track_caller]
fn assert_external_outcomes(
    script: &str,
    options: &str,
    exit_code: i32,
    expected: [&str; 2],
) -> Value {
    let report = create_sandbox(script).run_report(&format!("{GATE} {options}"), exit_code);
    assert_eq!(get_outcomes(find_row(&report, "a")), ["accept", "accept", "accept", expected[0]]);
    assert_eq!(get_outcomes(find_row(&report, "b")), ["reject", "reject", "reject", expected[1]]);
    assert_eq!(report["load_bearing"], exit_code == 0);
    report
}

#[test]
fn an_external_kernel_that_agrees_passes_in_any_order() {
    assert_external_outcomes(&format_script(&[REJECT_B, ACCEPT_A]), "", 0, ["accept", "reject"]);
}

#[test]
fn an_external_kernel_that_gives_up_leaves_the_row_inconclusive() {
    assert_external_outcomes(
        &format_script(&[ACCEPT_A, r#"{"id":"b","ok":null}"#]),
        "",
        2,
        ["accept", "gave_up"],
    );
    let unsupported = r#"{"id":"b","ok":null,"outcome":"unsupported"}"#;
    assert_external_outcomes(
        &format_script(&[ACCEPT_A, unsupported]),
        "",
        2,
        ["accept", "gave_up"],
    );
}

#[test]
fn an_external_kernel_that_exits_with_an_error_has_crashed() {
    let report = assert_external_outcomes("echo fatal error >&2; exit 7", "", 3, ["crashed"; 2]);
    assert!(report["rows"][0]["verdicts"][3]["error"].as_str().unwrap().contains("fatal error"));
    assert_external_outcomes("kill -9 $$", "", 3, ["crashed"; 2]);
    assert_external_outcomes(
        &format!("{}; exit 1", format_script(&[ACCEPT_A, REJECT_B])),
        "",
        3,
        ["crashed"; 2],
    );
}

#[test]
fn an_external_kernel_that_is_denied_a_resource_gives_up() {
    let abort_script = "printf 'memory allocation of 8 bytes failed\\nnote\\n' >&2; exit 134";
    let report = assert_external_outcomes(abort_script, "", 2, ["gave_up"; 2]);
    assert!(report["rows"][0]["verdicts"][3]["error"].as_str().unwrap().contains("8 bytes"));
    assert_external_outcomes("ulimit -c 0; kill -s XFSZ $$", "", 2, ["gave_up"; 2]);
    assert_external_outcomes("ulimit -c 0; kill -s SEGV $$", "", 3, ["crashed"; 2]);
}

#[test]
fn an_external_kernel_that_cannot_start_gives_up() {
    let gate = "audit --differential-kernel --battery b.json --external x=./absent";
    let report = create_sandbox("").run_report(gate, 2);
    assert_eq!(get_outcomes(find_row(&report, "a")), ["accept", "accept", "accept", "gave_up"]);
    assert_eq!(report["problems"][0]["message"], "x: `./absent` is missing or not executable");
}

#[test]
fn an_external_kernel_can_run_alone() {
    let command = "check-proof b.json --external 'external=sh external.sh' --kernel external";
    assert_eq!(
        create_sandbox(&format_script(&[ACCEPT_A, REJECT_B])).run_report(command, 1)["kernels"],
        json!(["external"])
    );
    create_sandbox("")
        .run_verum("check-proof b.json --kernel external")
        .assert_exit_code(2)
        .assert_contains("no kernel is called");
}

#[test]
fn a_gate_that_compared_nothing_does_not_pass() {
    let sandbox = create_sandbox(&format_script(&[]));
    sandbox.write_file("full", "claim Prop : Sort 1");
    let options = "--battery full --external 'external=sh external.sh' --external-layer core";
    sandbox
        .run_verum(&format!("audit --differential-kernel {options}"))
        .assert_exit_code(2)
        .assert_contains("covers nothing");
    for gate in ["--differential-kernel", "--differential-kernel-fuzz"] {
        let same_kernel_gate = format!("audit {gate} --kernel proof_checker --kernel kernel_v0");
        sandbox
            .run_verum(&same_kernel_gate)
            .assert_exit_code(2)
            .assert_contains("two independent kernels");
    }
    let lean = "audit --differential-lean-checker --battery full --kernel proof_checker \
                --kernel proof_checker_nbe --kernel lean_reference";
    sandbox.run_verum(lean).assert_exit_code(2).assert_contains("lean_reference covers nothing");
}

#[test]
fn an_external_kernel_with_malformed_output_has_crashed() {
    for script in [
        "echo malformed",
        "true",
        "yes",
        &format_script(&[ACCEPT_A, r#"{"id":"b"}"#]),
        &format_script(&[ACCEPT_A, REJECT_B]).replace(":1,", ":2,"),
    ] {
        assert_external_outcomes(script, "", 3, ["crashed"; 2]);
    }
}

#[test]
fn a_missing_duplicate_or_unknown_row_id_is_a_crash() {
    assert_external_outcomes(&format_script(&[ACCEPT_A]), "", 3, ["accept", "crashed"]);
    assert_external_outcomes(
        &format_script(&[ACCEPT_A, ACCEPT_A, REJECT_B]),
        "",
        3,
        ["crashed", "reject"],
    );
    assert_external_outcomes(
        &format_script(&[ACCEPT_A, REJECT_B, r#"{"id":"c","ok":true}"#]),
        "",
        3,
        ["crashed"; 2],
    );
}

#[test]
fn a_streaming_external_kernel_loses_only_the_row_that_crashes_it() {
    let script = format!(
        r#"if grep -q '"id":"a"' "$1"; then echo '{{"schema_version":1,"verdicts":['; exit 9; fi; {}"#,
        format_script(&[REJECT_B])
    );
    assert_external_outcomes(&script, "", 3, ["crashed", "reject"]);
}

const HANG_SCRIPT: &str =
    r#"sleep 600 & echo "$1" > input_path; echo $! > next; mv next pid; wait"#;

fn has_grandchild_exited(sandbox: &Sandbox) -> bool {
    let pid = sandbox.read_file("pid");
    let state = duct::cmd!("ps", "-o", "stat=", "-p", pid.trim()).unchecked().read().unwrap();
    state.trim().is_empty() || state.trim().starts_with('Z')
}

#[test]
fn an_external_kernel_that_hangs_is_killed_with_its_descendants() {
    let sandbox = create_sandbox(HANG_SCRIPT);
    let report = sandbox.run_report(&format!("{GATE} --timeout 2"), 2);
    assert_eq!(get_outcomes(find_row(&report, "a")), ["accept", "accept", "accept", "gave_up"]);
    wait_until("the grandchild exits", || has_grandchild_exited(&sandbox));
}

/// Sends `signal` to a gate whose external kernel hangs, and waits for the cleanup.
fn assert_cleanup_after(signal: Signal, sandbox: &Sandbox, arguments: &str) {
    reset_signal_dispositions();
    let mut audit = sandbox.create_command(arguments).spawn().unwrap();
    wait_until("the external kernel starts", || sandbox.get_path("pid").exists());
    kill_process(Pid::from_child(&audit), signal).unwrap();
    assert_eq!(audit.wait().unwrap().signal(), Some(signal.as_raw()));
    wait_until("the grandchild exits", || has_grandchild_exited(sandbox));
    let scratch_path = sandbox.read_file("input_path");
    wait_until("the scratch file is removed", || !Path::new(scratch_path.trim()).exists());
}

#[test]
fn an_interrupt_leaves_no_child_scratch_file_or_report() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::KILL] {
        let sandbox = create_sandbox(HANG_SCRIPT);
        sandbox.run_verum("audit --differential-kernel --battery b.json").assert_exit_code(0);
        assert_cleanup_after(signal, &sandbox, GATE);
        assert_eq!(sandbox.get_path("target/audit-reports").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn a_child_that_signals_its_own_group_is_still_killed() {
    let sandbox = create_sandbox(&format!("trap '' TERM; sleep 1; kill 0; {HANG_SCRIPT}"));
    assert_cleanup_after(Signal::KILL, &sandbox, GATE);
}

#[test]
fn a_child_that_starts_its_own_group_is_still_killed() {
    let gate = GATE.replace("sh external.sh", "perl group.pl sh external.sh");
    let sandbox = create_sandbox(HANG_SCRIPT);
    sandbox.write_file("group.pl", "setpgrp; exec @ARGV");
    assert_cleanup_after(Signal::KILL, &sandbox, &gate);
    sandbox.run_verum(&format!("{gate} --timeout 1")).assert_exit_code(2);
    wait_until("the grandchild exits", || has_grandchild_exited(&sandbox));
}

#[test]
fn a_run_under_nohup_ignores_sighup() {
    let sandbox = create_sandbox(&format!(
        "kill -HUP $PPID; sleep 0.2; {}",
        format_script(&[ACCEPT_A, REJECT_B])
    ));
    let verum = sandbox.create_command(GATE);
    let mut nohup = std::process::Command::new("nohup");
    nohup.arg(verum.get_program()).args(verum.get_args()).current_dir(sandbox.get_path(""));
    common::RunOutput::from(&mut nohup).assert_exit_code(0);
}

#[test]
fn a_report_goes_through_a_link_or_a_pipe() {
    let sandbox = create_sandbox("");
    sandbox
        .write_file("target.json", "old")
        .write_file("linked/other", "")
        .write_file("piped/other", "");
    std::os::unix::fs::symlink("../target.json", sandbox.get_path("linked/check-proof.json"))
        .unwrap();
    sandbox.run_verum("check-proof b.json --report-dir linked").assert_exit_code(1);
    assert_eq!(common::read_json(sandbox.get_path("target.json"))["battery_size"], 2);
    let pipe = sandbox.get_path("piped/check-proof.json");
    duct::cmd!("mkfifo", &pipe).run().unwrap();
    let reader = std::thread::spawn(|| common::read_json(pipe));
    sandbox.run_verum("check-proof b.json --report-dir piped").assert_exit_code(1);
    assert_eq!(reader.join().unwrap()["battery_size"], 2);
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::new()
        .create_command("audit --differential-kernel")
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn an_external_kernel_receives_the_input_verbatim() {
    let sandbox = create_sandbox(&format!(
        r#"cp "$1" received; {}"#,
        format_script(&[r#"{"id":"p.vproof","ok":true}"#])
    ));
    sandbox.write_file(
        "p.vproof",
        "{\"term\":  {\"Universe\": 0},\n\"claimed_type\": {\"Universe\":{\"Succ\":0}}}",
    );
    sandbox
        .run_verum("check-proof p.vproof --external 'external=sh external.sh'")
        .assert_exit_code(0);
    let received = sandbox.read_file("received");
    assert!(received.contains("\"term\":  {\"Universe\": 0},\n"));
    assert_eq!(
        serde_json::from_str::<Value>(&received).unwrap()["certificates"][0]["id"],
        json!("p.vproof")
    );
}

/// Panics the first time that it is called.
struct PanickingKernel;

impl Kernel for PanickingKernel {
    fn check(&self, problem: Problem<'_>, agenda: &mut dyn Agenda) {
        static CALLS: std::sync::Once = std::sync::Once::new();
        let mut is_first_call = false;
        CALLS.call_once(|| is_first_call = true);
        assert!(!is_first_call, "a bug in the kernel");
        subst::ProofChecker.check(problem, agenda);
    }
}

/// Takes no task.
struct IdleKernel;

impl Kernel for IdleKernel {
    fn check(&self, _: Problem<'_>, _: &mut dyn Agenda) {}
}

#[test]
fn a_kernel_that_panics_or_skips_tasks_affects_only_its_own_cells() {
    let panel = Panel { jobs: 1, ..Panel::default() }
        .with_kernel("panicking", &PanickingKernel)
        .with_kernel("idle", &IdleKernel);
    let text = create_sample_battery().to_string();
    let Ok(Input::Battery(battery)) =
        format::read_input("b.json", text.as_bytes(), Default::default())
    else {
        panic!("the battery is readable");
    };
    let mut report = ReportBuilder::new("test", &panel, Instant::now());
    check_battery(&battery, &mut report);
    let report = report.finish();
    let get_row_outcomes =
        |row: usize| report.rows[row].verdicts.iter().map(|cell| cell.outcome).collect::<Vec<_>>();
    use Outcome::{Accept, Crashed, Reject};
    assert_eq!(get_row_outcomes(0), [Accept, Accept, Accept, Crashed, Crashed]);
    assert_eq!(get_row_outcomes(1), [Reject, Reject, Reject, Reject, Crashed]);
    assert!(report.rows[0].verdicts[3].error.as_ref().unwrap().contains("a bug in the kernel"));
    assert_eq!((report.status, report.load_bearing), (Status::Disagreement, false));
}

/// Requests a stack segment that is larger than the address space.
struct HugeStackKernel;

impl Kernel for HugeStackKernel {
    fn check(&self, _: Problem<'_>, _: &mut dyn Agenda) {
        stacker::grow(1 << 60, || ());
    }
}

#[test]
fn a_kernel_whose_stack_cannot_grow_gives_up() {
    let (sandbox, panel) =
        (create_sandbox(""), Panel::default().with_kernel("huge_stack", &HugeStackKernel));
    let report = verum::check(&panel, sandbox.get_path("b.json"));
    assert_eq!(report.rows[0].verdicts[3].outcome, Outcome::GaveUp);
    assert_eq!(report.status, Status::NoVerdict);
}
