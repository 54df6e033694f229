//! The edition of an input reaches the kernels and the reports, and no column that lacks it.

mod common;

use std::collections::BTreeSet;

use common::{Sandbox, as_array, find_row, get_crate_root, get_outcomes, read_json};
use serde_json::json;
use verum::syntax::Theory;
use verum::{Agenda, Kernel, Outcome, Panel, Problem, Task};

const EXPORT: &str = include_str!("data/export-3.2.ndjson");
const AXIOMS: &str = include_str!("data/standard-axioms.vproof");

/// `old` has only what `lean-4.26` had. Each of the others has one later addition.
const BATTERY: &str = r#"
certificate "edition" theory "lean-4.38" Prop : Sort 1
certificate "old" Prop : Sort 1
certificate "bytes" def data : Prop := #"00" claim Prop : Sort 1
certificate "rat" λ (p : Prop). replay [p] [] [[1] by [] rat []] : Prop
"#;

/// Accepts each certificate of the battery in `$1`.
const ACCEPTING_SCRIPT: &str = r#"
echo '{"schema_version": 1, "verdicts": ['
grep -o '^{"id":"[a-z]*"' "$1" | sed 's/$/, "ok": true}/' | paste -s -d , -
echo ']}'
"#;

fn create_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file("export", EXPORT).write_file("axioms", AXIOMS);
    sandbox.write_file("battery", BATTERY).write_file("accept.sh", ACCEPTING_SCRIPT);
    sandbox
}

#[test]
fn every_format_names_the_edition() {
    let sandbox = create_sandbox();
    sandbox.write_file("old", "Prop : Sort 1");
    for (inputs, names) in [
        ("old", "lean-4.26"),
        ("axioms", "lean-4.38"),
        ("export --only absurd", "lean-4.38"),
        ("axioms old", "lean-4.26, lean-4.38"),
    ] {
        for (format, expected) in [
            ("plain", format!("\ntheory: {names}\n")),
            ("markdown", format!("\n- theory: {names}\n")),
            ("html", format!("<li>theory: {names}</li>")),
            ("junit", format!(r#"<property name="theory" value="{names}"/>"#)),
        ] {
            let output = sandbox.run_verum(&format!("check-proof {inputs} --format {format}"));
            output.assert_exit_code(0).assert_contains(&expected);
        }
        let report = sandbox.run_report(&format!("check-proof {inputs}"), 0);
        assert_eq!(report["theories"], json!(Vec::from_iter(names.split(", "))));
        for row in as_array(&report["rows"]) {
            assert_eq!(row["theory"].as_str(), (row["id"] != "old").then_some("lean-4.38"));
        }
    }
}

#[test]
fn a_copy_of_an_input_keeps_its_edition() {
    let sandbox = create_sandbox();
    for command in [
        "verum show export absurd --certificate >copy",
        "verum show export absurd --certificate --format json >copy",
        "verum show axioms >copy",
        "verum show battery edition --format json >copy",
        "verum battery add copy axioms --id added",
        "verum show axioms --format json | verum battery add copy - --id added",
    ] {
        sandbox.run_script(&format!("rm -f copy; {command}")).assert_exit_code(0);
        assert_eq!(sandbox.run_report("check-proof copy", 0)["theories"], json!(["lean-4.38"]));
    }
    for subject in ["export absurd", "axioms"] {
        let output = sandbox.run_verum(&format!("explain {subject}")).assert_exit_code(0);
        output.assert_contains("theory: lean-4.38");
    }
    sandbox.run_verum("explain export data").assert_exit_code(1).assert_contains("K-Byte-Literal");
}

#[test]
fn a_command_gets_later_certificates_only_with_the_option() {
    let sandbox = create_sandbox();
    let command = "check-proof battery --external 'yes=sh accept.sh'";
    let ids = ["edition", "old", "bytes", "rat"];
    let report = sandbox.run_report(command, 1);
    let outcomes = ids.map(|id| get_outcomes(find_row(&report, id))[3]);
    assert_eq!(outcomes, ["unsupported", "accept", "unsupported", "unsupported"]);
    assert_eq!(
        find_row(&report, "rat")["verdicts"][3]["error"],
        "it does not cover RAT steps (if it does, pass --external-theory lean-4.38)"
    );
    let report = sandbox.run_report(&format!("{command} --external-theory lean-4.38"), 3);
    assert_eq!(ids.map(|id| get_outcomes(find_row(&report, id))[3]), ["accept"; 4]);
}

#[test]
fn a_command_gets_a_later_export_unless_the_option_excludes_it() {
    let sandbox = create_sandbox();
    let command = "audit --differential-kernel --battery export --external yes=true";
    assert_eq!(get_outcomes(find_row(&sandbox.run_report(command, 3), "export"))[3], "accept");
    let report = sandbox.run_report(&format!("{command} --external-theory lean-4.26"), 2);
    assert_eq!(get_outcomes(find_row(&report, "export"))[3], "unsupported");
    assert_eq!(report["problems"][0]["message"], "yes covers nothing of this input");
}

/// Accepts every task.
struct AcceptingKernel;

impl Kernel for AcceptingKernel {
    fn check(&self, _problem: Problem<'_>, agenda: &mut dyn Agenda) {
        while let Some(Task::Declaration(_) | Task::Claim { .. }) = agenda.next() {
            agenda.finish(Ok(()));
        }
    }
}

#[test]
fn a_library_kernel_gets_only_the_editions_that_it_is_added_for() {
    use Outcome::{Accept, Unsupported};
    let sandbox = create_sandbox();
    let panel = Panel::default().with_kernel("old", &AcceptingKernel).with_kernel_for_theory(
        "new",
        &AcceptingKernel,
        Theory::Lean438,
    );
    let get_column = |file, column: usize| {
        let rows = verum::check(&panel, sandbox.get_path(file)).rows;
        rows.iter().map(|row| row.verdicts[column].outcome).collect::<Vec<_>>()
    };
    assert_eq!(get_column("battery", 3), [Unsupported, Accept, Unsupported, Unsupported]);
    assert_eq!(get_column("battery", 4), [Accept; 4]);
    assert_eq!(get_column("export", 3), [Unsupported; 3]);
    assert_eq!(get_column("export", 4), [Accept; 3]);
}

/// [`AXIOMS`] as Lean 4.26 to 4.37 declare them.
fn create_earlier_axioms() -> String {
    let nonempty_rule = "| Nonempty.intro 1 := λ (A : Sort u) (C : Nonempty.{u} A → Prop) \
                         (c : Π (a : A). C (Nonempty.intro.{u} A a)) (a : A). c a";
    [
        ("lean-4.38", "lean-4.26"),
        (", k, large_elimination", ""),
        (", projections, eta, large_elimination", ""),
        (", impredicative", ""),
        ("max 1 u", "u"),
        ("inductive True :", &format!("{nonempty_rule}\ninductive True :")),
    ]
    .iter()
    .fold(AXIOMS.to_owned(), |text, (from, to)| text.replace(from, to))
}

#[test]
fn the_default_registry_has_exactly_the_standard_axioms_of_both_editions() {
    let (sandbox, mut fingerprints) = (Sandbox::new(), BTreeSet::new());
    for text in [AXIOMS, &create_earlier_axioms()] {
        let report = sandbox.write_file("axioms", text).run_report("check-proof axioms", 0);
        assert_eq!(as_array(&report["axioms"]).len(), 4);
        let uses = as_array(&report["axioms"]).iter();
        fingerprints.extend(uses.map(|axiom| axiom["fingerprint"].to_string()));
    }
    let registry = read_json(get_crate_root().join("battery/axioms.json"));
    let entries = as_array(&registry["axioms"]).iter();
    assert_eq!(fingerprints, entries.map(|axiom| axiom["fingerprint"].to_string()).collect());
}
