//! `--sorry-baseline` and `--write-sorry-baseline`.

use serde_json::json;
use sha2::{Digest, Sha256};
use verum::policy::baseline::SorryBaseline;

use crate::common::{Sandbox, as_array, find_row};
use crate::inputs::{INPUTS, compile_main, list_rejections, run_check};

/// It imports nothing, so that a run checks only a few declarations.
const HEADER: &str = "prelude
set_option genCtorIdx false
inductive Bool : Type | false | true
axiom sorryAx.{u} (α : Sort u) (synthetic : Bool) : α
def P : Prop := ∀ p : Prop, p
";

const KNOWN: &str = "
theorem gap : P := sorryAx P .false
theorem outer : P := sorryAx P .false
private theorem hidden : P := sorryAx P .false
theorem dependant : P := gap
";

const ENTRIES: &str = "_private.Main.0.hidden\ngap\nouter\n";

fn create_sandbox(declarations: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    compile_main(&sandbox, &format!("{HEADER}{KNOWN}{declarations}"));
    sandbox.write_file("known", ENTRIES);
    sandbox
}

#[test]
fn a_written_baseline_excuses_the_run_and_every_format_says_so() {
    let sandbox = create_sandbox("");
    for input in INPUTS {
        sandbox.check_modules(input).assert_exit_code(1);
        sandbox.write_file("written", "theorem source");
        sandbox
            .check_modules(&format!("{input} --write-sorry-baseline written"))
            .assert_exit_code(2);
        assert_eq!(sandbox.read_file("written"), "theorem source");
        sandbox.write_file("written", SorryBaseline::format_text(&["outdated".to_owned()].into()));
        run_check(&sandbox, &format!("{input} --write-sorry-baseline written"), 0);
        let text = sandbox.read_file("written");
        assert_eq!(text.split_once('\n').unwrap().1, ENTRIES);
        let arguments = format!("{input} --sorry-baseline written");
        let report = run_check(&sandbox, &arguments, 0);
        assert_eq!(report["axioms"][0]["permitted_by"], "baseline");
        let file = as_array(&report["inputs"]).iter().find(|file| file["role"] == "baseline");
        assert_eq!(file.unwrap()["sha256"], hex::encode(Sha256::digest(text)));
        for format in ["plain", "json", "markdown", "html", "junit", "github"] {
            let output = sandbox.check_modules(&format!("{arguments} --format {format}"));
            output.assert_contains("depends on sorryAx").assert_contains("hidden, gap, outer");
        }
        // The cache has the module by now.
        sandbox.check_modules(input).assert_exit_code(1);
    }
}

#[test]
fn a_new_use_fails_even_if_it_depends_on_a_known_one() {
    let sandbox = create_sandbox(
        "theorem gap.added : P := gap (P → P) (sorryAx P .false)
        theorem top : P := gap.added",
    );
    for input in INPUTS {
        for options in ["", "--only top", "--allow-all-axioms", "--allow-axiom sorryAx"] {
            let report =
                run_check(&sandbox, &format!("{input} --sorry-baseline known {options}"), 1);
            let error =
                "it depends on a use of the axiom sorryAx that is not in the sorry baseline";
            assert_eq!(list_rejections(&report), [("gap.added", error), ("top", error)]);
            assert_eq!(report["axiom_flags"]["sorry_baseline"]["missing"], json!(["gap.added"]));
            assert_eq!(report["axioms"][0]["permitted_by"], "none");
            for (id, via) in [("top", "gap.added"), ("gap.added", "sorryAx")] {
                let expected = json!({"kind": "axiom", "root": "sorryAx", "via": via});
                assert_eq!(find_row(&report, id)["cause"], expected);
            }
        }
        let report =
            run_check(&sandbox, &format!("{input} --sorry-baseline known --only dependant"), 0);
        let expected = json!({"used": ["gap"], "missing": [], "unused": []});
        assert_eq!(report["axiom_flags"]["sorry_baseline"], expected);
    }
}

#[test]
fn an_auxiliary_name_in_the_source_needs_an_entry_of_its_own() {
    let sandbox = create_sandbox("theorem outer._proof_1 : P := sorryAx P .false");
    // An export has no source ranges, so there the name decides.
    let [modules, export] = INPUTS.map(|input| format!("{input} --sorry-baseline known"));
    run_check(&sandbox, &export, 0);
    let report = run_check(&sandbox, &modules, 1);
    assert_eq!(report["axiom_flags"]["sorry_baseline"]["missing"], json!(["outer._proof_1"]));
}

#[test]
fn an_entry_excuses_no_type_error_and_no_other_axiom() {
    let sandbox = create_sandbox(
        "axiom magic : P
        theorem assumed : P := magic (P → P) (sorryAx P .false)
        theorem illTyped : P := sorryAx P .false",
    );
    sandbox.write_file("known", format!("{ENTRIES}assumed\nillTyped\n"));
    for input in INPUTS {
        let report = run_check(&sandbox, &format!("{input} --sorry-baseline known"), 1);
        assert!(
            matches!(list_rejections(&report)[..], [("assumed", error)] if error.contains("magic"))
        );
    }
    let text = sandbox.read_file("main.ndjson");
    let mut lines: Vec<serde_json::Value> =
        text.lines().map(|line| line.parse().unwrap()).collect();
    let name = lines.iter().find(|line| line["str"]["str"] == "illTyped").unwrap()["in"].clone();
    let theorem = lines.iter_mut().find(|line| line["thm"]["name"] == name).unwrap();
    theorem["thm"]["type"] = theorem["thm"]["value"].clone();
    sandbox.write_file("main.ndjson", crate::format_ndjson(&lines));
    run_check(&sandbox, "main.ndjson --sorry-baseline known --only illTyped", 1);
}

#[test]
fn an_entry_excuses_no_sorry_axiom_with_another_type() {
    let sandbox = Sandbox::new();
    compile_main(&sandbox, &format!("{}{KNOWN}", HEADER.replace("| true", "")));
    sandbox.write_file("known", ENTRIES);
    for input in INPUTS {
        for option in ["--sorry-baseline known", "--write-sorry-baseline written"] {
            let report = run_check(&sandbox, &format!("{input} {option}"), 1);
            assert_eq!(list_rejections(&report).len(), 4);
        }
    }
}

#[test]
fn an_entry_excuses_no_namesake_in_another_module() {
    let sandbox = create_sandbox("");
    sandbox.compile_module("A", "prelude\nimport Main\ntheorem twin : P := sorryAx P .false");
    sandbox.compile_module("B", "prelude\nimport Main\ntheorem twin : P → P := sorryAx _ .false");
    let both = "--lean-module A --lean-module B --sorry-baseline known";
    for (entry, missing) in
        [("twin", json!(["A: twin", "B: twin"])), ("A: twin", json!(["B: twin"]))]
    {
        sandbox.write_file("known", format!("{ENTRIES}{entry}"));
        run_check(&sandbox, "--lean-module A --sorry-baseline known", 0);
        assert_eq!(
            run_check(&sandbox, both, 1)["axiom_flags"]["sorry_baseline"]["missing"],
            missing
        );
    }
}

#[test]
fn the_file_may_have_comments_unused_entries_and_any_line_ending() {
    let sandbox = create_sandbox("");
    let text = format!("\u{feff}{ENTRIES}\n# A comment\n  proved \n").replace('\n', "\r\n");
    sandbox.write_file("known", text).write_file("invalid", "gap\n\"outer\n");
    for input in INPUTS {
        let output = sandbox.check_modules(&format!("{input} --sorry-baseline known"));
        output.assert_exit_code(0).assert_contains("entries of the sorry baseline: proved\n");
    }
    let output = sandbox.check_modules("main.ndjson --sorry-baseline invalid");
    output.assert_exit_code(2).assert_contains("invalid:2: ");
}

#[test]
fn an_incomplete_run_leaves_the_baseline_unchanged() {
    let sandbox = create_sandbox("");
    for arguments in ["main.ndjson missing.ndjson", "main.ndjson --only gap", "known"] {
        sandbox
            .check_modules(&format!("{arguments} --write-sorry-baseline known"))
            .assert_exit_code(2);
        assert_eq!(sandbox.read_file("known"), ENTRIES);
    }
}
