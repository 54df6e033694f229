//! What checking by module adds to real modules: proofs on demand, and source lines.

use crate::common::{find_row, get_outcomes};
use crate::support::compile_modules;

#[test]
fn a_declaration_that_unfolds_an_imported_proof_is_accepted() {
    let sandbox = compile_modules(&[
        ("Inner", "theorem inner : And True True := ⟨.intro, .intro⟩"),
        ("Outer", "import Inner\ntheorem outer : And True True := inner"),
        (
            "Main",
            "import Outer\nimport Init.Tactics\n\
             theorem unfolds : @Eq Bool (@And.rec True True (fun _ => Bool) (fun _ _ => true) outer) true := \
             by decide +kernel",
        ),
    ]);
    let report = sandbox.check_modules("--lean-module Main --kernel all --no-cache --format json");
    let report = report.assert_exit_code(0).parse_json();
    let expected = ["accept", "accept", "accept", "unsupported", "accept"];
    assert_eq!(get_outcomes(find_row(&report, "unfolds")), expected);
}

#[test]
fn a_row_has_the_line_of_its_name() {
    let source = "/-- Documented. -/\npublic theorem first : True := .intro\n\n\
        private theorem second : True := .intro\npublic inductive Tree\n  | leaf";
    let sandbox = compile_modules(&[
        ("WithHeader", &format!("module\n{source}")),
        ("Plain", &format!("\n{}", source.replace("public ", ""))),
    ]);
    for module in ["WithHeader", "Plain"] {
        let report =
            sandbox.check_modules(&format!("--lean-module {module} --format json")).parse_json();
        let private_name = format!("_private.{module}.0.second");
        for (id, line) in [("first", 5), (&private_name, 7), ("Tree", 8), ("Tree.casesOn", 8)] {
            let expected = serde_json::json!({"module": module, "file": null, "line": line});
            assert_eq!(find_row(&report, id)["source"], expected, "{id}");
        }
    }
}
