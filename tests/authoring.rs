//! Notation files on the command line: `check-proof`, `show`, `explain` and `battery add`.

mod common;

use std::collections::BTreeSet;
use std::fs;

use common::{RunOutput, Sandbox};
use verum::kernel::{Form, Limits, Outcome, Problem, Rule, TRUSTED_BASE, Task, Verdict, driver};
use verum::runner::builtin::{self, Part};
use verum::runner::derivation::{Derivation, TraceOptions};
use verum::runner::trace::TraceSubject;
use verum::syntax::Certificate;

const IDENTITY: &str = "λ (A : Universe 0) (a : A). a : Π (A : Universe 0). A → A";
/// The ill-typed `b` is the last of several equal terms, and its binder equals an earlier one.
const ILL_TYPED: &str = "\
λ (A B : Universe 0) (pick : B → A → A) (b : B).
  pick b (pick b
               b)
  : Π (X Y : Universe 0) (f : Y → X → X) (y : Y). X
";

/// A sandbox with `files`, and `IDENTITY` in the file `stdin`.
fn create_sandbox(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in files.iter().chain(&[("stdin", IDENTITY)]) {
        sandbox.write_file(name, text);
    }
    sandbox
}

impl Sandbox {
    /// Runs `verum` with the file `stdin` as standard input, and asserts that it exits with
    /// `exit_code` and prints each of `fragments`. Returns standard output and standard error.
    #[track_caller]
    fn assert_output(&self, arguments: &str, exit_code: i32, fragments: &[&str]) -> String {
        let stdin = fs::File::open(self.get_path("stdin")).unwrap();
        let mut output = RunOutput::from(self.create_command(arguments).stdin(stdin))
            .assert_exit_code(exit_code);
        for fragment in fragments {
            output = output.assert_contains(fragment);
        }
        output.stdout + &output.stderr
    }
}

#[test]
fn a_type_error_has_the_position_of_the_exact_occurrence() {
    let sandbox = create_sandbox(&[("good.json", IDENTITY), ("bad", ILL_TYPED)]);
    sandbox.assert_output("check-proof good.json", 0, &[]);
    sandbox.assert_output(
        "check-proof bad",
        1,
        &["by K-App: bad:3:16: ", "at        b\n", "expected  A\n", "found     B\n"],
    );
    for (text, position) in [
        (
            "λ (A : Universe 0) (f : A → Universe 0 → A) (a : A). f a a : Π (A : Universe 0) (f : A → Universe 0 → A) (a : A). A",
            "K-App: f:1:58: ",
        ),
        (
            "λ (A : Universe 0) (B : Universe 0). A : Universe 0 → Universe 1 → Universe 0",
            "K-Pi-Intro: f:1:25: ",
        ),
        (
            "def a : Universe 0 := Prop\ndef b : Prop := Prop\nclaim Prop : Universe 0",
            "K-Declaration: f:2:17: ",
        ),
        ("axiom a : Prop\naxiom a : Prop\nclaim Prop : Universe 0", "K-Declaration: f:2:1: "),
        (
            "(λ (A : Universe 0). let B : Universe 0 := A; (λ (x : A). (λ (y : A). y) x) A) Prop : Prop",
            "K-App: f:1:77: ",
        ),
    ] {
        sandbox.write_file("f", text);
        sandbox.assert_output("check-proof f", 1, &[position]);
    }
}

#[test]
fn show_converts_both_ways() {
    let sandbox = create_sandbox(&[("bad", ILL_TYPED)]);
    sandbox
        .write_file("bad.json", sandbox.assert_output("show bad --format json", 0, &["{\"Lam\":"]));
    sandbox.write_file(
        "again",
        sandbox.assert_output("show bad.json", 0, &["certificate \"bad\"\nλ ("]),
    );
    assert_eq!(
        sandbox.assert_output("show again --format json", 0, &[]),
        sandbox.read_file("bad.json")
    );
    sandbox.assert_output(
        "show bad.json other",
        2,
        &["no certificate has the id `other`; there are bad"],
    );
}

#[test]
fn show_escapes_control_characters() {
    let sandbox = create_sandbox(&[("f", "\"\u{1b}[2J\u{9b}\u{202e}\" : @`\u{7}`")]);
    sandbox.assert_output("show f", 0, &[r#""\u{1b}[2J\u{9b}\u{202e}""#, r"@«\u{7}»"]);
    sandbox.assert_output("show f --format json", 0, &[r#""\u001b[2J\u009b\u202e""#]);
}

#[test]
fn show_and_explain_take_an_export() {
    let export = r#"{"meta":{"format":{"version":"3.1.0"}}}
{"in":1,"str":{"pre":0,"str":"P"}}
{"in":2,"str":{"pre":0,"str":"Id"}}
{"ie":0,"sort":0}
{"axiom":{"name":1,"levelParams":[],"type":0,"isUnsafe":false}}
{"ie":1,"const":{"name":1,"us":[]}}
{"def":{"name":2,"levelParams":[],"type":0,"value":1,"hints":"abbrev","safety":"safe","all":[2]}}
"#;
    let sandbox = create_sandbox(&[("e", export)]);
    assert_eq!(sandbox.assert_output("show e Id", 0, &[]), "def Id : Prop :=\n  P\n");
    assert_eq!(
        sandbox.assert_output("show e Id --format notation", 0, &[]),
        "def «Id» : Prop\n  := P\n  with hint abbrev\n"
    );
    for form in ["--certificate", "--format json"] {
        sandbox.write_file("c", sandbox.assert_output(&format!("show e Id {form}"), 0, &[]));
        sandbox.assert_output("check-proof c --allow-axiom P", 0, &[]);
    }
    sandbox.assert_output(
        "explain e Id",
        1,
        &["K-Universe-Ascent  P  :  Prop", "K-Framework-Axiom"],
    );
    sandbox.assert_output("explain e Q", 2, &["no safe declaration is called `Q`"]);
}

#[test]
fn explain_leads_to_the_failure() {
    let sandbox = create_sandbox(&[("bad", ILL_TYPED)]);
    sandbox.assert_output("explain -", 0, &["K-Var  a  :  A\n", "verdict: accepted"]);
    sandbox.assert_output(
        "explain bad",
        1,
        &["K-App  pick b b\n", "K-Var  b  :  B\n", "bad:3:16: "],
    );
    let truncated = sandbox.assert_output("explain bad --steps 3", 1, &["steps omitted"]);
    assert_eq!(truncated.lines().filter(|line| line.starts_with('✗')).count(), 3);
    sandbox.assert_output("explain bad --fuel 1", 2, &["out of fuel"]);
}

/// An equation between `f` and a λ that applies it to `arguments`.
fn format_eta_equation(arguments: &str) -> String {
    format!(
        "λ (A : Universe 0) (f : A → A → A). refl f : Π (A : Universe 0) (f : A → A → A).
         Id (A → A → A) f (λ (x y : A). (λ (z : A). f {arguments}) y)"
    )
}

#[test]
fn explain_follows_a_conversion_to_the_mismatch() {
    let sandbox = create_sandbox(&[
        ("good", &format_eta_equation("x z")),
        ("bad", &format_eta_equation("z x")),
    ]);
    let eta = "K-Eta  f  ≡  λ (x : A). λ (y : A). (λ (z : A). f x z) y\n";
    let expanded = "≡  λ (x : A). λ (y : A). f x y\n";
    let accepted_output = sandbox.assert_output(
        "explain good",
        0,
        &[eta, expanded, "K-Beta  (λ (z : A). f x z) y  ↦  f x y\n"],
    );
    assert!(!accepted_output.contains('✗'), "{accepted_output}");
    let (written, mismatch) = ("λ (x : A). λ (y : A). (λ (z : A). f z x) y\n", ": y  ≢  x\n");
    sandbox.assert_output(
        "explain bad",
        1,
        &[&format!("K-Eta  f  ≢  {written}"), "↦  f y x\n", mismatch],
    );
    sandbox.assert_output("explain bad --steps 4", 1, &[mismatch]);
    let check_output = sandbox.assert_output("check-proof bad", 1, &[]);
    assert_eq!(check_output.matches(&format!("expected  {written}")).count(), 2, "{check_output}");
    let kernel_notes =
        ["derivation of proof_checker (kernel A)", "No other kernel records a derivation"];
    sandbox.assert_output("explain bad --kernel proof_checker_nbe", 1, &kernel_notes);
}

#[test]
fn explain_reaches_a_cached_mismatch() {
    let text = "axiom A : Universe 0  axiom a : A  axiom b : A  axiom g : A → A
        def h : A → A := λ (x : A). g x
        claim refl (h (g a)) : Id A (h (g a)) (h (g b))";
    let fragments = ["K-Delta  h  ↦  λ (x : A). g x\n", "as before  g a  ≢  g b\n", ": a  ≢  b\n"];
    create_sandbox(&[("f", text)]).assert_output("explain f --allow-all-axioms", 1, &fragments);
}

/// The minimum fuel that gives a verdict is the same with an observer, so it changes no count.
#[test]
fn each_equation_is_shown_and_showing_changes_nothing() {
    let battery = builtin::load_battery(&[Part::Rules]);
    let mut shown_rules = BTreeSet::new();
    for entry in &battery.entries {
        let Certificate { ref environment, term, claimed_type } = entry.certificate;
        let create_problem = |fuel| {
            let limits = Limits { fuel, ..Limits::default() };
            Problem { store: &battery.store, environment, limits, explain: true }
        };
        let subject = TraceSubject::from_certificate(&battery.store, &entry.certificate, None);
        let claim = Task::Claim { term, claimed_type };
        let task =
            subject.find_deciding_task(0..environment.len(), Limits::default()).unwrap_or(claim);
        let check_unobserved = |fuel| {
            let mut outcome = None;
            driver::run_tasks(
                TRUSTED_BASE.1,
                create_problem(fuel),
                [task].into_iter(),
                |_, verdict| {
                    outcome = Some(verdict.outcome());
                    true
                },
            );
            outcome.unwrap()
        };
        let fuels: Vec<_> = (0..5000).collect();
        let min_fuel =
            fuels.partition_point(|&fuel| check_unobserved(fuel) == Outcome::GaveUp) as u64;
        for fuel in [min_fuel.saturating_sub(1), min_fuel] {
            let detail = TraceOptions { max_steps: 1000, includes_equations: true };
            let derivation = Derivation::record(create_problem(fuel), task, detail);
            shown_rules.extend(derivation.steps.iter().filter_map(|step| step.rule));
            let observed = Verdict::from(derivation.result).outcome();
            assert_eq!(observed, check_unobserved(fuel), "{} with fuel {fuel}", entry.id);
        }
    }
    // K-Prop gives the sorts of judgements, and is no step of a conversion.
    let is_missing = |rule: &&Rule| rule.form() == Form::Equation && !shown_rules.contains(rule);
    assert_eq!(Rule::ALL.iter().filter(is_missing).collect::<Vec<_>>(), [&Rule::Prop]);
}

#[test]
fn show_names_levels_that_are_too_large_to_write() {
    let format_doubling = |index| format!("{{\"il\":{},\"max\":[{index},{index}]}}\n", index + 1);
    let export = format!(
        r#"{{"meta":{{"format":{{"version":"3.1.0"}}}}}}
{{"in":1,"str":{{"pre":0,"str":"u"}}}}
{{"il":1,"param":1}}
{}{{"ie":0,"sort":60}}
{{"axiom":{{"name":1,"levelParams":[1],"type":0,"isUnsafe":false}}}}
"#,
        (1..60).map(format_doubling).collect::<String>()
    );
    let sandbox = create_sandbox(&[("e", &export)]);
    sandbox.assert_output("show e --format json", 2, &["cannot share levels", "--format notation"]);
    sandbox.assert_output("show e", 0, &[": Sort (max (max", "…\n-- Truncated"]);
    for line in ["show e --format notation", "show e --certificate"] {
        let fragments = ["does not read back", "level $l1 := max (max (max u u)", ": Sort (max ("];
        assert!(sandbox.assert_output(line, 0, &fragments).len() < 5000);
    }
}

#[test]
fn add_shares_the_subterms_of_an_exponential_tree_and_reports_it() {
    let sandbox = create_sandbox(&[]);
    for (height, shares) in [(5, false), (20, true), (60, true)] {
        let format_step = |index| format!("abbrev $t{} := $t{index} → $t{index}\n", index + 1);
        let steps: String = (0..height).map(format_step).collect();
        sandbox.write_file(
            "f",
            format!("abbrev $t0 := Universe 0\n{steps}claim $t{height} : Universe 1"),
        );
        let output = sandbox.assert_output(&format!("battery add b{height} f --id a"), 0, &[]);
        let text = sandbox.read_file(&format!("b{height}"));
        assert_eq!((output.contains("full layer"), text.contains("Shared")), (shares, shares));
        assert!(text.len() < 5000);
        sandbox.assert_output(&format!("check-proof b{height}"), 0, &[]);
    }
}

#[test]
fn add_labels_metadata_of_any_depth() {
    let format_certificate = |metadata: &str| {
        format!(r#"{{"metadata":{metadata},"term":{{"Var":0}},"claimed_type":{{"Var":0}}}}"#)
    };
    let deep = format!("\"a\":{}1e999{}", "[".repeat(100_000), "]".repeat(100_000));
    let sandbox = create_sandbox(&[
        ("deep", &format_certificate(&format!("{{{deep}}}"))),
        ("list", &format_certificate("[]")),
    ]);
    sandbox.assert_output("battery add b deep --id a --rule K-App", 0, &[]);
    let expected_metadata = format!("\"metadata\":{{{deep},\"rule\":\"K-App\"}}");
    assert!(sandbox.read_file("b").contains(&expected_metadata));
    sandbox.assert_output("battery add b list --id b --rule K-App", 2, &["must be an object"]);
}

#[test]
fn add_appends_and_refuses_a_duplicate() {
    let sandbox = create_sandbox(&[("bad", ILL_TYPED)]);
    sandbox.assert_output("battery add new/b - --id one --expect accept", 0, &["1 certificate"]);
    sandbox.assert_output(
        "battery add new/b bad --id two --expect reject --rule K-App --description x",
        0,
        &[],
    );
    let before = sandbox.read_file("new/b");
    let labels = r#"{"id":"two","expected_outcome":false,"metadata":{"description":"x","rule":"K-App"},"term""#;
    assert!(before.contains(labels));
    sandbox.assert_output(
        "battery add new/b bad --id one",
        2,
        &["already has a certificate with the id `one`"],
    );
    sandbox.assert_output("battery add bad - --id one", 2, &["only to a battery in JSON"]);
    assert_eq!((sandbox.read_file("new/b"), sandbox.read_file("bad")), (before, ILL_TYPED.into()));
    sandbox.assert_output(
        "audit --differential-kernel --battery new/b",
        0,
        &["1 accepted, 1 rejected"],
    );
}

#[test]
fn add_keeps_every_byte() {
    let head = "\u{feff}{ \"certificates\": [\r\n {\"term\": {\"Var\": 0}, \"id\": \"é]\", \"claimed_type\": {\"Var\": 0}}";
    let tail = "\r\n ], \"schema_version\": 1, \"note\": [\"é\"] }";
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for encode in [|text: &str| Vec::from(text), utf16] {
        let sandbox = create_sandbox(&[]);
        sandbox.write_file("b", encode(&format!("{head}{tail}")));
        sandbox.assert_output("battery add b - --id new", 0, &["2 certificates"]);
        let after = fs::read(sandbox.get_path("b")).unwrap();
        assert!(
            after.starts_with(&encode(&format!("{head},\r\n"))) && after.ends_with(&encode(tail))
        );
    }
}

#[test]
fn concurrent_adds_all_succeed() {
    let sandbox = &create_sandbox(&[]);
    std::thread::scope(|scope| {
        for number in 0..8 {
            scope.spawn(move || {
                sandbox.assert_output(&format!("battery add b - --id c{number}"), 0, &[])
            });
        }
    });
    sandbox.assert_output("check-proof b", 0, &["8 accepted"]);
}
