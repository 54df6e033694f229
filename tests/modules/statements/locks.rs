//! `lock` and `check-proof --statements`.

use serde_json::{Value, json};

use super::{assert_reason, list_outcomes};
use crate::common::{Sandbox, get_crate_root, read_json};
use crate::support::compile_modules;

fn declare_main(value: &str, proof: &str) -> String {
    format!(
        "def Inner : Prop := {value} def Outer : Prop := Inner theorem main : Outer := {proof}
         theorem other : True := True.intro"
    )
}

fn create_locked_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_export("audited", &declare_main("True", "gap Outer"));
    sandbox.run_verum("lock audited other main -o lock.json").assert_exit_code(0);
    sandbox
}

#[test]
fn a_lock_locates_a_change_without_its_input() {
    let sandbox = create_locked_sandbox();
    std::fs::remove_file(sandbox.get_path("audited")).unwrap();
    let check = |files| {
        sandbox.run_verum(&format!("check-proof {files} --statements lock.json --format json"))
    };
    sandbox.write_export("proved", &declare_main("True", "True.intro"));
    check("proved").assert_outcomes(0, &["unchanged", "unchanged"]);
    sandbox.write_export("changed", &declare_main("True → True", "λ (h : True). h"));
    let verdicts = check("changed").assert_outcomes(1, &["mismatch", "unchanged"]);
    assert_eq!(
        verdicts[0]["difference"],
        json!({"path": ["main", "Outer", "Inner"], "expected": ["def Inner : Prop := True"],
            "found": ["def Inner : Prop := True → True"]})
    );
    sandbox.write_export("partial", "theorem other : True := True.intro");
    check("partial").assert_outcomes(1, &["unchanged", "missing"]);
    check("partial proved").assert_outcomes(0, &["unchanged"; 3]);
    check("partial absent").assert_outcomes(2, &["unchanged", "no_verdict"]);
}

#[test]
fn a_changed_definition_changes_few_lines_and_a_changed_proof_none() {
    let sandbox = create_locked_sandbox();
    let count_changed_lines = |value, proof| {
        sandbox.write_export("next", &declare_main(value, proof));
        let (old, new) =
            (sandbox.read_file("lock.json"), sandbox.run_verum("lock next main other").stdout);
        assert_eq!(old.lines().count(), new.lines().count());
        old.lines().zip(new.lines()).filter(|(old, new)| old != new).count()
    };
    assert_eq!(count_changed_lines("True", "True.intro"), 0);
    // The theorem's fingerprint, and the definition's digest and text.
    assert_eq!(count_changed_lines("True → True", "gap Outer"), 3);
}

#[test]
fn a_lock_conforms_to_its_schema_and_a_damaged_one_passes_nothing() {
    let sandbox = create_locked_sandbox();
    let lock = read_json(sandbox.get_path("lock.json"));
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let schema = read_json(get_crate_root().join("schemas/statements.json"));
    compiler.add_resource("urn:schema", schema).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    assert!(schemas.validate(&lock, index).is_ok());
    sandbox.write_export("proved", &declare_main("True", "True.intro"));
    let check = |pointer: &str, value: Value| {
        let mut damaged = lock.clone();
        *damaged.pointer_mut(pointer).unwrap() = value;
        sandbox
            .write_json("damaged", &damaged)
            .run_verum("check-proof proved --statements damaged --format json")
    };
    check("/statements", json!([])).assert_exit_code(2).assert_contains("statements is empty");
    check("/schema_version", json!(2)).assert_exit_code(2).assert_contains("schema_version");
    check("/statements/0/fingerprint", json!(""))
        .assert_exit_code(2)
        .assert_contains("64 lowercase");
    let output = check("/statements/0/fingerprint", json!("0".repeat(64)));
    assert_reason(&output.assert_outcomes(1, &["mismatch", "unchanged"])[0], "its fingerprint is");
    sandbox
        .run_verum("lock audited mian")
        .assert_exit_code(2)
        .assert_contains("did you mean `main`");
    sandbox.run_verum("lock audited main -o audited").assert_exit_code(2);
    sandbox.run_verum("check-proof proved --statements lock.json --only other").assert_exit_code(2);
}

#[test]
fn versions_that_print_alike_are_shown_with_their_instances() {
    let state = |instance| {
        format!(
            "class Size where size : Nat\ndef small : Size := ⟨1⟩\ndef large : Size := ⟨2⟩\n\
             private theorem main : Eq (@Size.size {instance}) (@Size.size {instance}) := rfl"
        )
    };
    let (audited, changed) = (
        compile_modules(&[("Demo", &state("small"))]),
        compile_modules(&[("Demo", &state("large"))]),
    );
    let lock = audited.run_verum("lock --lean-path . --lean-module Demo main").assert_exit_code(0);
    let check = |sandbox: &Sandbox, exit_code| {
        sandbox.write_file("lock.json", &lock.stdout);
        sandbox.run_report("check-proof --lean-path . --statements lock.json", exit_code)
    };
    assert_eq!(list_outcomes(&check(&audited, 0)), ["unchanged"]);
    let verdict = &check(&changed, 1)["statement_verdicts"][0];
    assert_eq!(verdict["name"], "_private.Demo.0.main");
    for (key, instance) in [("expected", "small"), ("found", "large")] {
        assert!(verdict["difference"][key][0].as_str().unwrap().contains(instance), "{verdict}");
    }
}

#[test]
fn a_reference_to_a_theorem_counts_by_its_statement_and_not_its_name() {
    let sandbox = Sandbox::new();
    let write_version = |name: &str, ty: &str, proof: &str| {
        let declarations = format!(
            "theorem {name} : {ty} := {proof}
             def Ignore : Π (p : Prop). p → Prop := λ (p : Prop) (h : p). True
             def P : Prop := Ignore True {name} theorem main : P := True.intro"
        );
        sandbox.write_export("version", &declarations)
    };
    let check = || sandbox.run_verum("check-proof version --statements lock.json --format json");
    write_version("P._proof_1", "True", "True.intro").run_verum("lock version main -o lock.json");
    let lock = write_version("P._proof_2", "True", "gap True").run_verum("lock version main");
    assert_eq!(lock.stdout, sandbox.read_file("lock.json"));
    lock.assert_contains("def P : Prop := Ignore True ‹True›");
    write_version("lemma", "True", "True.intro");
    check().assert_outcomes(0, &["unchanged"]);
    write_version("P._proof_1", "(λ (p : Prop). p) True", "True.intro");
    let difference = &check().assert_outcomes(1, &["mismatch"])[0]["difference"];
    assert_eq!(difference["path"], json!(["main", "P"]));
    assert_eq!(difference["found"][0], "def P : Prop := Ignore True ‹(fun (p : Prop) => p) True›");
}

#[test]
fn a_mismatch_shows_its_location_and_an_instance_behind_a_renamed_binder() {
    let compile_version = |binder: &str, instance: &str| {
        let source = format!(
            "class Size where size : Nat\ndef small : Size := ⟨1⟩\ndef large : Size := ⟨2⟩\n\
             def Fits ({binder} : Nat) : Prop := Eq {binder} (@Size.size {instance})\n\
             theorem main : Fits 1 → Fits 1 := id"
        );
        compile_modules(&[("Demo", &source)])
    };
    let lock =
        compile_version("n", "small").run_verum("lock --lean-path . --lean-module Demo main");
    compile_version("k", "large")
        .write_file("lock.json", &lock.stdout)
        .run_script(
            "export LEAN_SRC_PATH=.; \
             verum check-proof --lean-path . --statements lock.json --format github",
        )
        .assert_exit_code(1)
        .assert_contains("Demo.lean,line=6::")
        .assert_contains("@Size.size small")
        .assert_contains("@Size.size large");
}
