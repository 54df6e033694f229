//! The comparison, on modules that Lean compiles.

use serde_json::{Value, json};

use super::{assert_reason, create_config};
use crate::common::{RunOutput, Sandbox, as_array};
use crate::support::{compile_modules, find_object};

fn compare_modules(sandbox: &Sandbox, overrides: Value, options: &str) -> RunOutput {
    sandbox.write_json("config.json", &create_config(overrides));
    sandbox.run_verum(&format!("compare config.json --lean-path . --format json {options}"))
}

#[test]
fn solutions_share_the_check_of_their_imports_but_not_their_verdicts() {
    let state = |proof| format!("theorem main : Eq (Nat.add 2 2) 4 := {proof}");
    let sandbox = compile_modules(&[
        ("Challenge", &state("sorryAx _ false")),
        ("Gap", "theorem gap : Eq (Nat.add 2 2) 4 := sorryAx _ false"),
        ("Unproved", &format!("import Gap\n{}", state("gap"))),
        ("Solution", &state("rfl")),
    ]);
    // With `Nat` of its own, this would make every later module's literals ambiguous in one library.
    sandbox.compile_module(
        "Hostile",
        "prelude\ninductive Nat : Prop\ntheorem main (n : Nat) : Nat := n",
    );
    let names = ["Hostile", "Unproved", "Solution", "Absent", "Unproved", "Challenge", "Solution"];
    let options = names.map(|name| format!("--solution-module {name} ")).concat();
    let output = compare_modules(&sandbox, json!({}), &options);
    let notes = output.parse_json()["notes"].clone();
    assert!(as_array(&notes).iter().any(|note| note.as_str().unwrap().contains("already checked")));
    let forbidden = "forbidden_axiom";
    output.assert_outcomes(
        1,
        &["mismatch", forbidden, "proved", "no_verdict", forbidden, forbidden, "proved"],
    );
}

#[test]
fn a_solution_directory_can_replace_neither_the_challenge_nor_a_checked_import() {
    let sandbox = compile_modules(&[
        ("Base", "def Claim : Prop := True\ntheorem claim : Claim := True.intro"),
        ("Challenge", "import Base\ntheorem main : Claim := sorryAx _ false"),
        ("Solution", "import Base\ntheorem main : Claim := claim"),
    ]);
    let forged = compile_modules(&[
        ("Base", "def Claim : Prop := True\ntheorem claim : Claim := sorryAx _ false"),
        ("Challenge", "theorem main : False := sorryAx _ false"),
    ]);
    // The solution's own file is the same, so only its import tells the two apart.
    std::fs::copy(sandbox.get_path("Solution.olean"), forged.get_path("Solution.olean")).unwrap();
    let options = format!("--solution-path . --solution-path {}", forged.get_path("").display());
    compare_modules(&sandbox, json!({}), &options)
        .assert_outcomes(1, &["proved", "forbidden_axiom"]);
}

#[test]
fn a_hole_has_one_value_across_modules_with_private_parts() {
    let wrap =
        |name, value| format!("module\nimport Hole{value}\npublic def {name} : Bool := answer");
    let define = |value| format!("module\npublic def answer : Bool := {value}");
    let sandbox = compile_modules(&[
        (
            "Challenge",
            "def answer : Bool := sorryAx _ false\ndef left : Bool := answer\n\
            def right : Bool := answer\ntheorem main : Eq left right := sorryAx _ false",
        ),
        ("Holetrue", &define("true")),
        ("Holefalse", &define("false")),
        ("Left", &wrap("left", "true")),
        ("Right", &wrap("right", "false")),
        (
            "Solution",
            "module\npublic import Left\npublic import Right\n\
            public theorem main : Eq left right := sorryAx _ false",
        ),
    ]);
    let config = json!({"definition_names": ["answer"], "permitted_axioms": ["sorryAx"]});
    let verdicts =
        compare_modules(&sandbox, config, "").assert_outcomes(1, &["mismatch", "mismatch"]);
    assert_reason(&verdicts[0], "2 declarations are called answer");
    // As a challenge, it has two meanings for one name.
    compare_modules(&sandbox, json!({"challenge_module": "Solution"}), "")
        .assert_exit_code(2)
        .assert_contains("several declarations are called `answer`");
}

#[test]
fn a_literal_or_an_unsafe_declaration_cannot_hide_a_change() {
    let sandbox = compile_modules(&[
        (
            "Challenge",
            "def answer : Nat := sorryAx _ false\n\
            theorem main : (fun _ : String => True) \"a\" := sorryAx _ false",
        ),
        ("Unsafe", "unsafe def answer : Nat := 1"),
    ]);
    let config = json!({"definition_names": ["answer"], "solution_module": "Unsafe"});
    compare_modules(&sandbox, config, "").assert_outcomes(1, &["missing", "missing"]);
    let lock = sandbox.run_verum("lock --lean-path . --lean-module Challenge main").parse_json();
    let names = as_array(&lock["declarations"]).iter().flat_map(|entry| as_array(&entry["names"]));
    let names: Vec<_> = names.map(|name| name.as_str().unwrap()).collect();
    assert!(["Char.ofNat", "String.ofList", "Nat.succ"].iter().all(|name| names.contains(name)));
    assert!(!names.contains(&"sorryAx"));
}

#[test]
fn a_negative_literal_is_a_rejection_and_a_truncated_file_is_not() {
    let sandbox = compile_modules(&[
        ("Challenge", "theorem main : True := sorryAx _ false"),
        ("Solution", "theorem main : True := (fun _ : Nat => True.intro) 36893488147419103232"),
    ]);
    let mut bytes = std::fs::read(sandbox.get_path("Solution.olean")).unwrap();
    // The top byte of GMP's signed count of digits.
    let sign_offset = find_object(&bytes, 0, 250) + 15;
    bytes[sign_offset] = 0xff;
    sandbox.write_file("Solution.olean", &bytes);
    let verdicts = compare_modules(&sandbox, json!({}), "").assert_outcomes(1, &["rejected"]);
    assert_reason(&verdicts[0], "the natural number is negative");
    sandbox.write_file("Solution.olean", &bytes[..bytes.len() / 2]);
    compare_modules(&sandbox, json!({}), "").assert_outcomes(2, &["no_verdict"]);
}
