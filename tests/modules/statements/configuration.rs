//! Configurations that are refused.

use serde_json::json;

use super::{COMPARE_EXPORTS, compare_exports, create_config, create_exports};

const DECLARATIONS: &str =
    "def answer : Prop := False axiom given : answer theorem main : True := True.intro";

#[test]
fn an_invalid_configuration_gives_no_verdict() {
    for (overrides, message) in [
        (json!({"theorem_name": ["main"]}), "unknown field `theorem_name`"),
        (json!({"theorem_names": []}), "theorem_names is empty"),
        (json!({"theorem_names": ["main", "«main»"]}), "`main` occurs twice"),
        (json!({"theorem_names": ["other"]}), "c: no safe declaration is called `other`"),
        (json!({"theorem_names": ["answer"]}), "is in theorem_names, but it is a definition"),
        (json!({"definition_names": ["given"]}), "is in definition_names, but it is an axiom"),
        (json!({"definition_names": ["other"]}), "no safe declaration is called `other`"),
        (json!({"disprovable_names": ["answer"]}), "not in theorem_names"),
        (json!({"permitted_axioms": ["answer"]}), "is in permitted_axioms, but it is a definition"),
        (json!({"permitted_axioms": ["other"]}), "neither the challenge nor a registry has it"),
        (
            json!({"permitted_axioms": ["given"], "definition_names": ["answer"]}),
            "depends on a hole",
        ),
        (json!({"external_kernels": {"k": []}}), "needs a name and a command"),
        (json!({"external_kernels": {"k": ["k"]}, "enable_nanoda": true}), "cannot be combined"),
    ] {
        compare_exports(DECLARATIONS, DECLARATIONS, overrides)
            .assert_exit_code(2)
            .assert_contains(message);
    }
}

#[test]
fn the_list_of_permitted_axioms_is_required() {
    let (sandbox, mut config) =
        (create_exports(DECLARATIONS, DECLARATIONS, json!({})), create_config(json!({})));
    config.as_object_mut().unwrap().remove("permitted_axioms");
    sandbox.write_json("config.json", &config);
    let output = sandbox.run_verum(COMPARE_EXPORTS).assert_exit_code(2);
    output.assert_contains("config.json:1:").assert_contains("missing field `permitted_axioms`");
}

#[test]
fn a_challenge_whose_statement_has_no_meaning_matches_nothing() {
    let declarations = "theorem main : @Undeclared := True.intro";
    compare_exports(declarations, declarations, json!({}))
        .assert_exit_code(2)
        .assert_contains("the meaning of `main` depends on a constant");
}

#[test]
fn an_array_or_a_repeated_key_is_refused() {
    let sandbox = create_exports(DECLARATIONS, DECLARATIONS, json!({}));
    let config = create_config(json!({"external_kernels": {"a": ["false"], "b": ["true"]}}));
    for (text, message) in [
        (r#"["C", "S", ["main"], null, null, [], null, null]"#.into(), "expected an object"),
        (config.to_string().replace(r#""b""#, r#""a""#), "duplicate key `a`"),
    ] {
        let output = sandbox.write_file("config.json", text).run_verum(COMPARE_EXPORTS);
        output.assert_exit_code(2).assert_contains("config.json:1").assert_contains(message);
    }
}

#[test]
fn a_disprovable_theorem_cannot_depend_on_a_hole() {
    let declarations = "def answer : Prop := True def Claim : Prop := answer
        theorem main : Claim := True.intro theorem other : True := True.intro";
    let compare = |name: &str| {
        let config = json!({"theorem_names": ["main", "other"], "definition_names": ["answer"],
            "disprovable_names": [name]});
        compare_exports(declarations, declarations, config)
    };
    compare("main").assert_exit_code(2).assert_contains("depends on the hole `answer`");
    compare("other").assert_outcomes(0, &["defined", "proved", "proved"]);
}

#[test]
fn a_sorry_baseline_is_refused() {
    create_exports(DECLARATIONS, DECLARATIONS, json!({}))
        .write_file("baseline", "main\n")
        .run_verum(&format!("{COMPARE_EXPORTS} --sorry-baseline baseline"))
        .assert_exit_code(2)
        .assert_contains("compare does not take --sorry-baseline");
}
