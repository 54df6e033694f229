//! The plain format: its tables, and the brief form of a bundle.

mod common;

use std::time::Instant;

use common::{BOTH_KERNELS, Sandbox, create_sample_battery};
use verum::audit::{AxiomGate, FuzzGate, Gate};
use verum::fuzz::Campaign;
use verum::report::model::Fragment;
use verum::report::model::{AxiomUse, Permission, Roster, RosterEntry};
use verum::report::render::{PlainOptions, write_plain};
use verum::syntax::Layer;
use verum::{Agreement, Format, Panel, Report};

const VERBOSE: PlainOptions = PlainOptions { uses_colour: false, is_verbose: true };
const SECTION_MARKERS: [&str; 4] = ["\nrule  ", "\nroster  ", "\nrecipe  ", "\n  oracles  "];

/// A passing report with every section of a bundle, built without Lean.
fn create_bundle() -> Report {
    let (sandbox, panel, start) = (Sandbox::new(), Panel::default(), Instant::now());
    let path = sandbox.write_json("two.json", &create_sample_battery()).get_path("two.json");
    let mut report = AxiomGate { battery: Some(&path) }.run(&panel, start);
    let fuzz_gate = FuzzGate {
        campaign: Campaign { iterations: 20, fragment: Fragment::Core, ..Campaign::default() },
        corpus: None,
        external_layer: Layer::Core,
        findings_directory: sandbox.get_path("findings"),
        format_reproduction: str::to_owned,
    };
    let create_entry = |id: &str| RosterEntry {
        id: id.into(),
        status: None,
        theorem: None,
        statement: None,
        citation: None,
        footprint: None,
        faults: Vec::new(),
    };
    let entries = vec![create_entry("K-Var"), create_entry("K-App")];
    let proof_digest = String::new();
    report.roster =
        Some(Roster { proof_digest, examined: true, entries, declarations_checked: Some(7) });
    report.fuzz = fuzz_gate.run(&panel, start).fuzz;
    report.axioms = Some(vec![create_axiom("listed", Permission::Registry)]);
    report.regressions = report.rows.clone();
    report.merges_gates = true;
    report.notes.clear();
    (report.timings, report.duration_ms) = (Vec::new(), 1.0);
    report
}

fn create_axiom(name: &str, permitted_by: Permission) -> AxiomUse {
    let entry = serde_json::json!({
        "name": name, "statement": "False", "framework": "F", "citation": "C", "fingerprint": "0"
    });
    let axiom = serde_json::from_value(entry).unwrap();
    AxiomUse { axiom, permitted_by, dependants: Default::default() }
}

fn format_plain(report: &Report, options: PlainOptions) -> String {
    let mut bytes = Vec::new();
    write_plain(report, options, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_passing_bundle_has_the_matrix_and_one_line_for_each_other_gate() {
    let (report, mut bytes) = (create_bundle(), Vec::new());
    verum::render(&report, Format::Plain, &mut bytes).unwrap();
    let counts = report.fuzz.unwrap().outcome;
    let (accepted, rejected) = (counts.unanimous_accept, counts.unanimous_reject);
    let expected = format!(
        "\
id  proof_checker  proof_checker_nbe  kernel_v0  agreement
a   accept         accept             accept     unanimous
b   reject         reject             reject     unanimous

theory: lean-4.26
2 rows: 1 accepted, 1 rejected, 0 disagreements
1 / 1 rules unanimous, on 2 certificates: 1 accepted, 1 rejected, 0 disagreements
2 regressions: 1 accepted, 1 rejected, 0 disagreements
roster: 2 items, 0 with faults. The in-process kernels accept the proofs: 7 declarations.
1 axiom in use: listed
fuzz: seed 1, core fragment, on 20 cases: {accepted} accepted, {rejected} rejected, 0 disagreements
duration: 1.0 ms
verdict: load-bearing
"
    );
    assert_eq!(String::from_utf8(bytes).unwrap(), expected);
}

#[test]
fn a_verbose_bundle_has_every_table_as_single_gates_do() {
    let mut report = create_bundle();
    let text = format_plain(&report, VERBOSE);
    for expected in SECTION_MARKERS.into_iter().chain(["axiom listed : False\n  framework    F"]) {
        assert!(text.contains(expected), "{expected:?} is not in {text}");
    }
    report.merges_gates = false;
    assert_eq!(format_plain(&report, PlainOptions::default()), text);
}

#[test]
fn a_brief_bundle_has_its_failures_and_its_unregistered_axioms() {
    let mut report = create_bundle();
    let rule = report.rules.iter_mut().find(|rule| !rule.certificates.is_empty()).unwrap();
    rule.certificates[0].id = "probe".into();
    rule.certificates[0].agreement = Agreement::Disagreement;
    rule.agreement = Agreement::Disagreement;
    report.roster.as_mut().unwrap().entries[1].faults.push("no theorem".into());
    report.fuzz.as_mut().unwrap().liveness.always_accept.mismatched = 1;
    let unregistered = [("flagged\u{1b}", Permission::Flag), ("other", Permission::None)];
    report
        .axioms
        .as_mut()
        .unwrap()
        .extend(unregistered.map(|(name, permission)| create_axiom(name, permission)));
    let text = format_plain(&report, PlainOptions::default());
    for expected in [
        "accept     DISAGREEMENT\n",
        "probe: the kernels disagree\n",
        "\nK-App   -       not computed           FAULT\n",
        "\n  liveness  the always-accept kernel",
        "axiom flagged\\u{1b} : False\n",
        "axiom other : False\n",
        "3 axioms in use: listed, flagged\\u{1b} (permitted by a flag), other (NOT PERMITTED)\n",
    ] {
        assert!(text.contains(expected), "{expected:?} is not in {text}");
    }
    for unexpected in ["K-Var", "axiom listed", "\nrecipe  "] {
        assert!(!text.contains(unexpected), "{unexpected:?} is in {text}");
    }
}

#[test]
fn the_verbose_option_adds_the_tables_of_a_bundle() {
    let sandbox = Sandbox::new();
    sandbox.write_json("two.json", &create_sample_battery());
    // Without sources the roster has no verdict, so the proofs are not built.
    let command = format!(
        "audit --bundle --battery two.json --iterations 5 --fragment core --sources missing \
         {BOTH_KERNELS} --kernel lean_reference"
    );
    for (option, has_tables) in [("", false), ("--verbose", true)] {
        let text = sandbox.run_verum(&format!("{command} {option}")).assert_exit_code(2).stdout;
        assert_eq!(text.contains("\nrecipe  "), has_tables, "{text}");
    }
}

#[test]
fn columns_align_with_wide_characters_long_ids_and_colour() {
    let mut report = create_bundle();
    let long_id = "é".repeat(70_000);
    (report.rows[0].id, report.rows[1].id) = ("定理\n".into(), long_id.clone());
    report.kernels[0] = "k".repeat(70_000).into();
    let text = format_plain(&report, PlainOptions::default());
    let lines: Vec<_> = text.lines().collect();
    assert!(lines[0].starts_with(&format!("{:62}{}…  proof", "id", "k".repeat(1000))));
    assert!(lines[1].starts_with(&format!("定理\\n{:56}accept ", "")));
    assert!(lines[2].starts_with(&format!("{long_id}  reject ")));
    let coloured = format_plain(&report, PlainOptions { uses_colour: true, is_verbose: false });
    assert!(coloured.contains("accept     \u{1b}[32munanimous\u{1b}[0m\n"));
    assert!(anstream::adapter::strip_str(&coloured).to_string() == text);
}
