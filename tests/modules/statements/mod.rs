//! `compare`, `lock` and `check-proof --statements`.

mod compiled;
mod configuration;
mod exports;
mod kernels;
mod locks;
mod properties;
mod untrusted;

use serde_json::{Value, json};
use verum::format::ndjson::write_export;
use verum::format::notation::parse_declarations;
use verum::syntax::{Store, Theory};

use crate::common::{RunOutput, Sandbox, as_array};

/// `False`, `True` and `Not` as Lean declares them.
const LOGIC: &str = "
inductive False : Prop with all [False]
recursor False.rec.{v} : Π (C : False → Sort v) (t : False). C t with all [False], motives 1
inductive True : Prop with all [True], constructors [True.intro]
constructor True.intro : True with inductive True
recursor True.rec.{v} : Π (C : True → Sort v). C True.intro → Π (t : True). C t
  with all [True], motives 1, minors 1, k
  | True.intro 0 := λ (C : True → Sort v) (c : C True.intro). c
def Not : Prop → Prop := λ (a : Prop). a → False
axiom gap : Π (p : Prop). p
";

const COMPARE_EXPORTS: &str = "compare config.json --challenge-export c --solution-export s";

/// The export of `declarations`, which are in notation.
fn format_export(declarations: &str, theory: Theory) -> Vec<u8> {
    let (mut store, mut bytes) = (Store::default(), Vec::new());
    let mut environment = parse_declarations(&mut store, declarations).unwrap();
    environment.set_theory(theory);
    write_export(&store, &environment, "4.33.0", &mut bytes).unwrap();
    bytes
}

/// A configuration for the theorem `main` with no axioms, and with the keys of `overrides`.
fn create_config(overrides: Value) -> Value {
    let mut config = json!({"challenge_module": "Challenge", "solution_module": "Solution",
        "theorem_names": ["main"], "permitted_axioms": []});
    config.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
    config
}

impl Sandbox {
    /// Writes the export of [`LOGIC`] and `declarations`.
    fn write_export(&self, name: &str, declarations: &str) -> &Sandbox {
        self.write_file(name, format_export(&format!("{LOGIC}{declarations}"), Theory::default()))
    }
}

/// A sandbox with the files of [`COMPARE_EXPORTS`].
fn create_exports(challenge: &str, solution: &str, overrides: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_export("c", challenge).write_export("s", solution);
    sandbox.write_json("config.json", &create_config(overrides));
    sandbox
}

fn compare_exports(challenge: &str, solution: &str, overrides: Value) -> RunOutput {
    create_exports(challenge, solution, overrides)
        .run_verum(&format!("{COMPARE_EXPORTS} --format json"))
}

fn list_outcomes(report: &Value) -> Vec<&str> {
    let verdicts = as_array(&report["statement_verdicts"]).iter();
    verdicts.map(|verdict| verdict["outcome"].as_str().unwrap()).collect()
}

impl RunOutput {
    /// Asserts the exit code and the outcomes of a JSON report, and returns its verdicts.
    #[track_caller]
    fn assert_outcomes(self, exit_code: i32, outcomes: &[&str]) -> Value {
        let report = self.assert_exit_code(exit_code).parse_json();
        assert_eq!(list_outcomes(&report), outcomes, "{:#}", report["statement_verdicts"]);
        report["statement_verdicts"].clone()
    }
}

#[track_caller]
fn assert_reason(verdict: &Value, expected: &str) {
    assert!(verdict["reason"].as_str().unwrap().contains(expected), "{verdict:#}");
}
