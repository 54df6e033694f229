//! Running the `verum` binary in a temporary directory.

// Each test file is a crate, and uses only a part of this module.
#![allow(dead_code)]

pub mod lean;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tempfile::TempDir;

pub const BOTH_KERNELS: &str = "--kernel proof_checker --kernel proof_checker_nbe";

pub fn get_crate_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// A battery of two certificates: `a` is valid and `b` is invalid, as their labels state.
pub fn create_sample_battery() -> Value {
    let identity = json!({"Lam": [{"Universe": 0}, {"Lam": [{"Var": 0}, {"Var": 0}]}]});
    let create_type = |codomain| json!({"Pi": [{"Universe": 0}, {"Pi": [{"Var": 0}, codomain]}]});
    json!({"schema_version": 1, "certificates": [
        {"id": "a", "term": identity, "claimed_type": create_type(json!({"Var": 1})),
         "expected_outcome": true, "metadata": {"rule": "K-Pi-Intro"}},
        {"id": "b", "term": identity, "claimed_type": create_type(json!({"Universe": 0})),
         "expected_outcome": false, "metadata": {"rule": "K-Pi-Intro"}},
    ]})
}

/// One line for each of `values`.
pub fn format_ndjson(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

/// The value of `PATH` with `directory` first.
pub fn prepend_to_path(directory: &Path) -> String {
    format!("{}:{}", directory.display(), std::env::var("PATH").unwrap())
}

/// Waits for a condition that depends on another process.
#[track_caller]
pub fn wait_until(description: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "{description}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Gives later children the default action for the termination signals. They would inherit an
/// ignored signal, as in a background job or under `nohup`, but `exec` resets a handled one.
pub fn reset_signal_dispositions() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            let always = Arc::new(AtomicBool::new(true));
            signal_hook::flag::register_conditional_default(signal, always).unwrap();
        }
    });
}

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct RunOutput {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(TempDir::new().unwrap())
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) -> &Sandbox {
        let path = self.get_path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub fn read_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.get_path(name)).unwrap()
    }

    pub fn write_json(&self, name: &str, value: &Value) -> &Sandbox {
        self.write_file(name, value.to_string())
    }

    /// A `verum` command with `arguments`, which are split by shell quoting rules.
    pub fn create_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_verum"));
        command.current_dir(self.0.path()).args(shell_words::split(arguments).unwrap());
        command
    }

    pub fn run_verum(&self, arguments: &str) -> RunOutput {
        RunOutput::from(&mut self.create_command(arguments))
    }

    /// Runs a shell script, in which `verum` is the binary under test.
    pub fn run_script(&self, script: &str) -> RunOutput {
        let script = format!(r#"verum() {{ "$VERUM" "$@"; }}; {script}"#);
        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).env("VERUM", env!("CARGO_BIN_EXE_verum"));
        RunOutput::from(shell.current_dir(self.0.path()))
    }

    /// The JSON report of a run that must exit with `exit_code`.
    #[track_caller]
    pub fn run_report(&self, arguments: &str, exit_code: i32) -> Value {
        self.run_verum(&format!("{arguments} --format json"))
            .assert_exit_code(exit_code)
            .parse_json()
    }
}

impl From<&mut Command> for RunOutput {
    fn from(command: &mut Command) -> RunOutput {
        let output = command.output().unwrap();
        let decode = |bytes| String::from_utf8(bytes).unwrap();
        RunOutput {
            exit_code: output.status.code().unwrap_or(-1),
            stdout: decode(output.stdout),
            stderr: decode(output.stderr),
        }
    }
}

impl RunOutput {
    #[track_caller]
    pub fn assert_exit_code(self, exit_code: i32) -> RunOutput {
        let excerpt = &self.stdout[..self.stdout.floor_char_boundary(6000)];
        assert_eq!(self.exit_code, exit_code, "{excerpt}\n{}", self.stderr);
        self
    }

    /// Asserts that standard output or standard error contains `text`.
    #[track_caller]
    pub fn assert_contains(self, text: &str) -> RunOutput {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub fn as_array(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
pub fn find_row<'a>(report: &'a Value, id: &str) -> &'a Value {
    as_array(&report["rows"])
        .iter()
        .find(|row| row["id"] == id)
        .unwrap_or_else(|| panic!("no row {id}"))
}

/// The outcome of `row` in each column.
pub fn get_outcomes(row: &Value) -> Vec<&str> {
    as_array(&row["verdicts"]).iter().map(|verdict| verdict["outcome"].as_str().unwrap()).collect()
}

pub fn get_row_ids(report: &Value) -> Vec<&str> {
    as_array(&report["rows"]).iter().map(|row| row["id"].as_str().unwrap()).collect()
}
