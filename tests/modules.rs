//! `check-proof --lean-module`. These need the pinned Lean.

mod common;
#[path = "modules/corruption.rs"]
mod corruption;
#[path = "modules/digest.rs"]
mod digest;
#[path = "modules/layouts.rs"]
mod layouts;
#[path = "modules/passes.rs"]
mod passes;
#[path = "modules/scope.rs"]
mod scope;
#[path = "modules/statements/mod.rs"]
mod statements;
#[path = "modules/support.rs"]
mod support;

use common::{
    RunOutput, Sandbox, as_array, find_row, get_crate_root, get_outcomes, get_row_ids, read_json,
};
use support::compile_modules;
use verum::lean::toolchain::{PINNED_TOOLCHAIN, Toolchain};

#[test]
fn every_column_accepts_the_start_of_leans_library() {
    for (module, min_row_count) in [("Init.Prelude", 1500), ("Init.Core", 3000)] {
        let command = format!("check-proof --lean-module {module} --kernel all --axiom-registry r");
        let registry = read_json(get_crate_root().join("battery/lean-library-axioms.json"));
        let report = Sandbox::new().write_json("r", &registry).run_report(&command, 0);
        assert!(as_array(&report["rows"]).len() > min_row_count);
        assert!(as_array(&report["rows"]).iter().all(
            |row| get_outcomes(row) == ["accept", "accept", "accept", "unsupported", "accept"]
        ));
    }
}

#[test]
fn a_lake_project_is_checked_with_its_private_theorems() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file("lakefile.toml", "name = \"demo\"\n[[lean_lib]]\nname = \"Demo\"\n")
        .write_file("lean-toolchain", PINNED_TOOLCHAIN);
    let source = "prelude\nimport Init.Core\ntheorem fine (p : Prop) (h : p) : p = True := propext ⟨fun _ => trivial, fun _ => h⟩\n\
        private theorem hole : False := sorryAx False false\n";
    sandbox.write_file("Demo.lean", source);
    let build_project = || {
        let lake = Toolchain::find().unwrap().create_command("lake", ["build", "Demo"]);
        lake.dir(sandbox.get_path("")).stdout_null().stderr_null().run().unwrap();
    };
    build_project();
    sandbox
        .run_verum("check-proof --lean-module Demo --only fine")
        .assert_exit_code(0)
        .assert_contains("theorem fine (p : Prop) (h : p) : p = True")
        .assert_contains("axiom propext");
    sandbox
        .run_verum("check-proof --lean-module Demo")
        .assert_exit_code(1)
        .assert_contains("hole")
        .assert_contains("--allow-axiom sorryAx");
    // With a `module` header, the private theorem is only in the `.olean.private` part.
    sandbox.write_file("Demo.lean", format!("module\n{source}"));
    build_project();
    sandbox
        .run_verum("check-proof --lean-module Demo --only hole")
        .assert_exit_code(1)
        .assert_contains("sorryAx");
    sandbox
        .run_verum("check-proof --lean-module Absent")
        .assert_exit_code(2)
        .assert_contains("Absent");
}

#[test]
fn a_module_cannot_shadow_a_declaration_of_another() {
    let sandbox = compile_modules(&[
        ("Bad", "theorem result : False := sorryAx False false"),
        ("Good", "theorem result : True := .intro\ntheorem «a b.c» : True := result"),
        ("Duplicate", "theorem result : True := sorryAx True false"),
        ("DuplicateLast", "import Good\nimport Duplicate\ntheorem main : True := result"),
        ("GoodLast", "import Duplicate\nimport Good\ntheorem main : True := result"),
        ("One", "def helper := 1"),
        ("Other", "def helper := true"),
    ]);
    let run_check = |arguments: &str| sandbox.check_modules(arguments);
    run_check("--lean-module Bad --lean-module Good")
        .assert_exit_code(1)
        .assert_contains("Bad: result: rejected");
    for roots in ["--lean-module Bad --lean-module Good", "--lean-module Good --lean-module Bad"] {
        let report = run_check(&format!("{roots} --only result --format json"))
            .assert_exit_code(1)
            .parse_json();
        assert_eq!(find_row(&report, "Bad: result")["agreement"], "unanimous_reject");
        assert_eq!(find_row(&report, "Good: result")["agreement"], "unanimous_accept");
        run_check(&format!("{roots} --only '«a b.c»' --kernel all")).assert_exit_code(0);
    }
    let report = run_check("--lean-module One --lean-module Other --format json")
        .assert_exit_code(0)
        .parse_json();
    let count_rows = |id| get_row_ids(&report).iter().filter(|&&other| other == id).count();
    assert_eq!(["Nat", "One: helper", "Other: helper"].map(count_rows), [1, 1, 1]);
    // A repeated theorem means the one imported last, and the other still has its row.
    run_check("--lean-module DuplicateLast --only main")
        .assert_exit_code(1)
        .assert_contains("sorryAx");
    run_check("--lean-module GoodLast --only main").assert_exit_code(0);
    run_check("--lean-module GoodLast")
        .assert_exit_code(1)
        .assert_contains("Duplicate: result: rejected");
    run_check("--lean-module Bad --allow-all-axioms")
        .assert_exit_code(0)
        .assert_contains("axiom sorryAx");
    // Lean would not import these: the statements differ, then both are definitions.
    let replace_module = |target: &str, source: &str| {
        let [target, source] =
            [target, source].map(|name| sandbox.get_path(&format!("{name}.olean")));
        std::fs::copy(source, target).unwrap();
    };
    replace_module("Duplicate", "Bad");
    run_check("--lean-module DuplicateLast")
        .assert_exit_code(2)
        .assert_contains("`result` is defined in more than one");
    replace_module("Good", "One");
    replace_module("Duplicate", "Other");
    run_check("--lean-module DuplicateLast")
        .assert_exit_code(2)
        .assert_contains("`helper` is defined in more than one");
}

#[test]
fn a_duplicate_name_behind_a_private_import_keeps_its_own_meaning() {
    let block = "public inductive T | leaf | node (children : List T)\n";
    let sandbox = compile_modules(&[
        ("Hidden", &format!("module\n{block}public theorem t : False := sorryAx False false")),
        ("Middle", "module\nimport Hidden\npublic theorem u : False := t"),
        (
            "Root",
            &format!(
                "module\nimport Middle\n{block}public theorem t : True := .intro\n\
                 theorem good (_ : T) : True := t\ntheorem bad : False := u"
            ),
        ),
    ]);
    let arguments = "--lean-module Root --only good --only bad --only T --kernel all --format json";
    let report = sandbox.check_modules(arguments).assert_exit_code(1).parse_json();
    for id in ["Hidden: T", "Root: T", "Root: t", "_private.Root.0.good"] {
        assert_eq!(find_row(&report, id)["agreement"], "unanimous_accept", "{id}");
    }
    for id in ["Hidden: t", "u", "_private.Root.0.bad"] {
        assert_eq!(find_row(&report, id)["agreement"], "unanimous_reject", "{id}");
    }
    let certificate = sandbox.run_with_modules("show --lean-module Root T --format json");
    sandbox
        .write_file("both.json", certificate.assert_exit_code(0).stdout)
        .run_verum("check-proof both.json")
        .assert_exit_code(0);
}

#[test]
fn a_redeclared_builtin_gives_no_wrong_verdict() {
    let sandbox = Sandbox::new();
    let prelude = "prelude\nset_option genCtorIdx false\nset_option genSizeOf false\n\
        unsafe axiom lcErased : Type\nunsafe axiom lcAny : Type\nunsafe axiom lcVoid : Type\n";
    let logic = "inductive Eq {α : Sort u} : α → α → Prop | refl (a : α) : Eq a a\n\
        structure Iff (a b : Prop) : Prop where intro :: (mp : a → b) (mpr : b → a)\n";
    let modules = [
        ("Naturals", "inductive Nat | zero | succ (n : Nat)".to_owned()),
        ("Quotients", format!("{logic}init_quot")),
        ("Genuine", format!("{logic}axiom propext {{a b : Prop}} : Iff a b → Eq a b")),
        ("Forged", format!("{logic}axiom propext {{a b : Prop}} : Eq a b")),
    ];
    for (name, body) in modules {
        sandbox.compile_module(name, &format!("{prelude}{body}"));
    }
    let run_check = |module: &str, only: &str| {
        sandbox
            .check_modules(&format!("--lean-module Init.Core --lean-module {module} --only {only}"))
    };
    support::run_lean_script(&sandbox, "Forge.lean", &["samples"]);
    run_check("Number", "large")
        .assert_exit_code(2)
        .assert_contains("Init.Prelude and Number both declare `Nat");
    run_check("Quotients", "Quot.lift")
        .assert_exit_code(2)
        .assert_contains("Init.Prelude and Quotients both declare");
    run_check("Naturals", "Nat").assert_exit_code(0).assert_contains("Naturals: Nat");
    run_check("Genuine", "propext").assert_exit_code(0);
    run_check("Forged", "propext").assert_exit_code(1).assert_contains("propext");
}

#[test]
fn names_are_matched_component_by_component() {
    let sandbox = compile_modules(&[
        ("A.b", "private theorem hidden : False := sorryAx False false"),
        (
            "Main",
            "import «A.b»\nprivate theorem hidden : True := .intro\n\
             theorem x.y : True := .intro\ntheorem «x.y» : False := sorryAx False false\n\
             private theorem Outer.commutative : True := .intro",
        ),
    ]);
    let run_check =
        |name: &str| sandbox.check_modules(&format!("--lean-module Main --only '{name}'"));
    run_check("x.y").assert_exit_code(0);
    run_check("«x».«y»").assert_exit_code(0);
    run_check("«x.y»").assert_exit_code(1);
    run_check("hidden")
        .assert_exit_code(1)
        .assert_contains("_private.Main.0.hidden")
        .assert_contains("_private.«A.b».0.hidden");
    run_check("_private.Main.0.hidden").assert_exit_code(0);
    run_check("_private.«A.b».0.hidden").assert_exit_code(1);
    run_check("_private.Main.«0».hidden").assert_exit_code(2);
    run_check("0.hidden").assert_exit_code(2);
    run_check("commutative")
        .assert_exit_code(2)
        .assert_contains("did you mean `Outer.commutative`");
    run_check("Outer.comutative")
        .assert_exit_code(2)
        .assert_contains("did you mean `Outer.commutative`");
    sandbox
        .run_with_modules("show --lean-module Main Outer.commutative")
        .assert_exit_code(0)
        .assert_contains("True");
    sandbox.run_with_modules("explain --lean-module Main Outer.commutative").assert_exit_code(0);
    sandbox.check_modules("--lean-module '«A.b»' --only hidden").assert_exit_code(1);
    sandbox.check_modules("--lean-module A.b --only hidden").assert_exit_code(2);
    // No name resolves outside the search path, although each of these paths is a module.
    let absolute = format!("«{}»", sandbox.get_path("Main").display());
    sandbox.write_file("inner/empty", "");
    for name in ["«..».Main", "«../Main»", &absolute] {
        let mut command =
            sandbox.create_command(&format!("check-proof --lean-module '{name}' --only x.y"));
        RunOutput::from(command.env("LEAN_PATH", "inner"))
            .assert_exit_code(2)
            .assert_contains("invalid");
    }
}

#[test]
fn a_report_names_the_files_that_were_read() {
    use sha2::{Digest, Sha256};
    let source = "module\npublic theorem t (premise : Prop) (h : premise) : premise := h";
    let sandbox = compile_modules(&[("Main", source)]);
    let run_check = |format: &str| {
        sandbox
            .check_modules(&format!("--lean-module Main --only t --format {format}"))
            .assert_exit_code(0)
    };
    for format in ["plain", "markdown", "html", "junit"] {
        run_check(format).assert_contains("Main.olean");
    }
    let report = run_check("json").assert_contains("(premise : Prop)").parse_json();
    let parts =
        ["", ".server", ".private"].map(|suffix| sandbox.get_path(&format!("Main.olean{suffix}")));
    let bytes = parts.map(|path| std::fs::read(path).unwrap()).concat();
    let [prelude, main] = as_array(&report["modules"]) else { panic!("{}", report["modules"]) };
    assert_eq!((&prelude["name"], &main["name"]), (&"Init.Prelude".into(), &"Main".into()));
    assert_eq!(main["sha256"], hex::encode(Sha256::digest(bytes)));
    assert_eq!(main["declaration_count"], 1);
}

/// These operations are computed natively only on Lean's own definitions, which no battery contains.
#[test]
fn arithmetic_on_leans_own_definitions_is_right() {
    let operands = [0, 1, 12, 1_000_003, u128::from(u64::MAX), 1 << 64, (0xf0f0 << 100) + 36];
    type Operation = fn(u128, u128) -> u128;
    let operations: [(&str, Operation); 6] = [
        ("div", |a, b| a.checked_div(b).unwrap_or(0)),
        ("mod", |a, b| a.checked_rem(b).unwrap_or(a)),
        ("gcd", num_integer::gcd),
        ("land", |a, b| a & b),
        ("lor", |a, b| a | b),
        ("xor", |a, b| a ^ b),
    ];
    let mut source =
        "prelude\nimport Init.Data.Nat.Bitwise.Basic\nimport Init.Data.Nat.Gcd\n".to_owned();
    let mut command = "check-proof --lean-module Sums".to_owned();
    for (name, compute) in operations {
        let pairs = operands.iter().flat_map(|&a| operands.map(|b| (a, b)));
        let (calls, results): (Vec<_>, Vec<_>) =
            pairs.map(|(a, b)| (format!("Nat.{name} {a} {b}"), compute(a, b))).unzip();
        source += &format!("theorem t_{name} : [{}] = {results:?} := rfl\n", calls.join(", "));
        command += &format!(" --only t_{name}");
    }
    Sandbox::new().compile_module("Sums", &source).run_with_modules(&command).assert_exit_code(0);
}
