//! What the Lean checkers decide outside Lean's kernel: editions, native arithmetic and RAT steps.

use serde_json::{Value, json};
use verum::format::Input;
use verum::format::ndjson::write_export;
use verum::lean::package::{Package, Target};

use crate::common::{RunOutput, Sandbox, as_array};

/// The verdicts that the executable of `target` prints for the file `text`.
fn run_lean_checker(target: Target, options: &[&str], text: impl AsRef<[u8]>) -> Vec<Value> {
    let sandbox = Sandbox::new();
    let checker = Package::from_embedded(target).build().unwrap().get_executable_path();
    let path = sandbox.write_file("input", text).get_path("input");
    let output = RunOutput::from(std::process::Command::new(checker).args(options).arg(path));
    as_array(&output.assert_exit_code(0).parse_json()["verdicts"]).to_vec()
}

/// The `outcome` of a verdict, or else its `ok`.
fn get_wire_outcome(verdict: &Value) -> Value {
    verdict.get("outcome").unwrap_or(&verdict["ok"]).clone()
}

#[test]
fn the_lean_checkers_support_only_the_default_edition() {
    let (universe, bytes) = (json!({"Universe": 0}), json!({"Bytes": "00ff"}));
    let certificates = [
        (json!("lean-4.26"), &universe),
        (json!("lean-4.37"), &universe),
        (json!("lean-4.38"), &universe),
        (json!("lean-4.99"), &universe),
        (json!("groups"), &universe),
        (json!(["lean-4.38"]), &universe),
        (json!("lean-4.26"), &bytes),
    ]
    .map(|(theory, term)| {
        json!({"id": "x", "theory": theory, "term": term, "claimed_type": {"Universe": 1}})
    });
    let battery = json!({"schema_version": 1, "certificates": certificates}).to_string();
    for (target, bytes_outcome) in
        [(Target::Reference, json!("unsupported")), (Target::Kernel, json!(false))]
    {
        let verdicts = run_lean_checker(target, &[], &battery);
        assert_eq!(
            Value::from_iter(verdicts.iter().map(get_wire_outcome)),
            json!([true, "unsupported", "unsupported", "crashed", true, true, bytes_outcome])
        );
    }
}

#[test]
fn lean_kernel_checks_an_export_only_in_the_default_edition() {
    let declarations = r#"{"in":1,"str":{"pre":0,"str":"a"}}
        {"in":2,"str":{"pre":0,"str":"b"}}
        {"ie":0,"sort":0}
        {"ie":1,"byteArrayVal":"00ff"}
        {"axiom":{"name":1,"levelParams":[],"type":0,"isUnsafe":true}}
        {"axiom":{"name":1,"levelParams":[],"type":0}}
        {"def":{"name":2,"levelParams":[],"type":0,"value":1,"hints":"abbrev"}}"#;
    for (version, release, start, expected) in [
        ("3.1.0", "4.36.0", "0", json!([true, false])),
        ("3.1.0", "4.37.0", "0", json!(["unsupported", "unsupported"])),
        ("3.2.0", "4.38.0", "0", json!(["unsupported", "unsupported"])),
        (r"3.\u0032.0", "4.38.0", "1", json!(["unsupported"])),
    ] {
        let export = format!(
            r#"{{"meta":{{"format":{{"version":"{version}"}},"lean":{{"version":"{release}"}}}}}}"#
        );
        let options = ["--from", start, "--export"];
        let verdicts = run_lean_checker(Target::Kernel, &options, export + "\n" + declarations);
        assert_eq!(Value::from_iter(verdicts.iter().map(get_wire_outcome)), expected, "{version}");
    }
}

const NAT: &str = "
inductive Nat : Sort 1 with all [Nat], constructors [Nat.zero, Nat.succ], recursive
constructor Nat.zero : Nat with inductive Nat
constructor Nat.succ : Nat → Nat with inductive Nat, index 1, fields 1
recursor Nat.rec.{u} : Π (C : Nat → Sort u). C Nat.zero → (Π (n : Nat). C n → C (Nat.succ n)) → Π (n : Nat). C n
  with all [Nat], motives 1, minors 2
  | Nat.zero 0 := λ (C : Nat → Sort u) (z : C Nat.zero) (s : Π (n : Nat). C n → C (Nat.succ n)). z
  | Nat.succ 1 := λ (C : Nat → Sort u) (z : C Nat.zero) (s : Π (n : Nat). C n → C (Nat.succ n)) (n : Nat).
      s n (Nat.rec.{u} C z s n)
";

/// `as_proof` is ill typed, and makes the step of `Nat.add` a proof, which is convertible with any
/// other step. So `Nat.mul`, which mentions neither, satisfies its equations, yet `2 * 1` unfolds to 0.
const UNRELATED_ADDITION: &str = "
def as_proof : Nat → (λ (p : Prop). p) Nat := λ (n : Nat). n
def Nat.add : Nat → Nat → Nat := λ (a b : Nat).
  Nat.rec.{1} (λ (n : Nat). Nat) a (λ (n sum : Nat). as_proof (Nat.succ sum)) b
def zero_step : Nat → Nat → Nat :=
  Nat.rec.{1} (λ (n : Nat). Nat → Nat) (λ (sum : Nat). 0) (λ (n : Nat) (step : Nat → Nat). step)
def Nat.mul : Nat → Nat → Nat := λ (a b : Nat).
  Nat.rec.{1} (λ (n : Nat). Nat) 0 (λ (n product : Nat). Nat.rec.{1} (λ (n : Nat). Nat) product zero_step a) b
theorem native : Π (P : Nat → Prop). P 2 → P (Nat.mul 2 1) := λ (P : Nat → Prop) (h : P 2). h
theorem unfolded : Π (P : Nat → Prop). P 0 → P (Nat.mul 2 1) := λ (P : Nat → Prop) (h : P 0). h
claim 0 : Nat
";

/// Asserts the exit code of each declaration, in an export of `NAT` and `declarations`.
fn assert_exit_codes(declarations: &str, exit_codes: &[(&str, i32)]) {
    let certificate = [NAT, declarations].concat();
    let input = verum::format::read_input("c", certificate.as_bytes(), Default::default());
    let Ok(Input::Battery(battery)) = input else { panic!("expected a certificate") };
    let (sandbox, environment) = (Sandbox::new(), &battery.entries[0].certificate.environment);
    let export = std::fs::File::create(sandbox.get_path("e")).unwrap();
    write_export(&battery.store, environment, "4.33.0", export).unwrap();
    for &(name, exit_code) in exit_codes {
        sandbox
            .run_verum(&format!("check-proof e --kernel lean_kernel --only {name}"))
            .assert_exit_code(exit_code);
    }
}

#[test]
fn lean_kernel_validates_an_operation_only_against_its_dependencies() {
    let exit_codes = [("Nat.add", 1), ("Nat.mul", 0), ("native", 1), ("unfolded", 0)];
    assert_exit_codes(UNRELATED_ADDITION, &exit_codes);
}

/// `Operation` is ill typed, and makes each sum a proof, which is convertible with any term. The
/// cases of `Nat.land`, which mentions neither, have sums as their results.
const ADDITION_AS_PROOF: &str = "
def Operation : Prop := Nat → Nat → Nat
def Nat.add : Operation := λ (a b : Nat).
  Nat.rec.{1} (λ (n : Nat). Nat) a (λ (n sum : Nat). Nat.succ sum) b
def worker : Nat → Nat := λ (fuel : Nat). 0
def Nat.land : Nat → Nat → Nat := λ (a b : Nat). worker (Nat.succ a)
theorem native : Π (P : Nat → Prop). P 1 → P (Nat.land 1 1) := λ (P : Nat → Prop) (h : P 1). h
theorem unfolded : Π (P : Nat → Prop). P 0 → P (Nat.land 1 1) := λ (P : Nat → Prop) (h : P 0). h
claim 0 : Nat
";

#[test]
fn lean_kernel_checks_a_worker_only_against_the_operations_dependencies() {
    assert_exit_codes(ADDITION_AS_PROOF, &[("Nat.land", 0), ("native", 1), ("unfolded", 0)]);
}

/// A refutation of `[2]`, `[-2]` and `count` copies of `[-1]`. Its RAT step has each copy as a
/// candidate, and `count` hints, which the proof term repeats for each candidate.
fn create_rat_certificate(count: usize) -> Value {
    let falsity = json!({"Pi": [{"Sort": 0}, {"Var": 0}]});
    let negate = |proposition: &Value| json!({"Pi": [proposition, falsity]});
    let atom = json!({"Const": "p"});
    let axioms =
        [("p", json!({"Sort": 0})), ("yes", negate(&negate(&atom))), ("no", negate(&atom))]
            .map(|(name, ty)| json!({"Axiom": {"name": name, "type": ty}}));
    let inputs = [(2, "yes"), (-2, "no")].into_iter().chain(vec![(-1, "no"); count]);
    let clauses = Value::from_iter(
        inputs.map(|(literal, proof)| json!({"literals": [literal], "proof": {"Const": proof}})),
    );
    let candidates = Value::from_iter((3..count + 3).map(|id| json!({"clause": id, "hints": [2]})));
    let steps = json!([
        {"clause": [1], "hints": vec![1; count], "candidates": candidates},
        {"clause": [], "hints": [count + 3, 3]},
    ]);
    let replay = json!({"atoms": [atom, atom], "clauses": clauses, "steps": steps});
    json!({"id": "x", "declarations": axioms, "term": {"Replay": replay}, "claimed_type": falsity})
}

#[test]
fn the_size_limit_of_a_replay_counts_a_rat_steps_hints_for_each_candidate() {
    let certificates = [20, 1100].map(create_rat_certificate);
    let battery = json!({"schema_version": 1, "certificates": certificates});
    let verdicts = run_lean_checker(Target::Kernel, &[], battery.to_string());
    assert_eq!(Value::from_iter(verdicts.iter().map(get_wire_outcome)), json!([true, null]));
    assert!(verdicts[1].to_string().contains("the limits are 2000000"), "{}", verdicts[1]);
}

/// The replay's size limit is the quickest to reach.
#[test]
fn giving_up_names_an_operation_that_is_not_validated_only_if_it_is_a_dependency() {
    let certificates = ["alias", "p"].map(|atom| {
        let mut certificate = create_rat_certificate(1100);
        for (name, value) in [("Nat.div", "p"), ("alias", "Nat.div")] {
            let definition = json!({"name": name, "type": {"Sort": 0}, "value": {"Const": value}});
            let declarations = certificate["declarations"].as_array_mut().unwrap();
            declarations.push(json!({"Definition": definition}));
        }
        certificate["term"]["Replay"]["atoms"][0] = json!({"Const": atom});
        certificate
    });
    let battery = json!({"schema_version": 1, "certificates": certificates});
    let verdicts = run_lean_checker(Target::Kernel, &[], battery.to_string());
    assert_eq!(Value::from_iter(verdicts.iter().map(get_wire_outcome)), json!([null, null]));
    let names_operation =
        |verdict: &Value| verdict.to_string().contains("Nat.div could not be validated");
    assert_eq!(Vec::from_iter(verdicts.iter().map(names_operation)), [true, false]);
}
