//! The formats of a report, what it records of its run, and the schemas.

mod common;
#[path = "reports/page.rs"]
mod page;
#[path = "reports/provenance.rs"]
mod provenance;
#[path = "../.fuzz/report_checks.rs"]
mod report_checks;
#[path = "reports/stored.rs"]
mod stored;

use std::path::Path;

use common::{
    RunOutput, Sandbox, as_array, create_sample_battery, find_row, get_crate_root, get_outcomes,
    read_json,
};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const GATE: &str = "audit --differential-kernel";
const FUZZ: &str = "audit --differential-kernel-fuzz --iterations 150 --seed 7 --fragment core";

fn create_certificate(id: &str, claimed_level: u64) -> Value {
    json!({"id": id, "term": {"Universe": 0}, "claimed_type": {"Universe": claimed_level}})
}

fn create_battery(certificates: impl IntoIterator<Item = Value>) -> Value {
    json!({"schema_version": 1, "certificates": Vec::from_iter(certificates)})
}

/// A sandbox, and commands to run in it with their expected exit codes, which cover 0 to 3.
fn create_scenarios() -> (Sandbox, [(String, i32); 6]) {
    let sandbox = Sandbox::new();
    let response = json!({"schema_version": 1, "verdicts": [{"id": "a", "ok": true}, {"id": "b", "ok": true}]});
    sandbox
        .write_json("two.json", &create_sample_battery())
        .write_json("good.vproof", &create_certificate("good", 1))
        .write_json("bad.vproof", &create_certificate("bad", 2))
        .write_file("lenient.sh", format!("echo '{response}'"));
    let commands = [
        (format!("{GATE} --battery two.json"), 0),
        ("check-proof good.vproof bad.vproof".into(), 1),
        ("check-proof two.json --fuel 1".into(), 2),
        ("check-proof good.vproof missing.vproof".into(), 2),
        ("check-proof good.vproof --report-dir good.vproof/under".into(), 2),
        (format!("{GATE} --battery two.json --external 'lenient=sh lenient.sh'"), 3),
    ];
    (sandbox, commands)
}

fn render_report(sandbox: &Sandbox, command: &str, format: &str, exit_code: i32) -> String {
    sandbox.run_verum(&format!("{command} --format {format}")).assert_exit_code(exit_code).stdout
}

/// The name of each test case, with `failure`, `error` or an empty string. Asserts that the
/// totals of each suite match its cases.
fn parse_junit_cases(xml: &str) -> Vec<(String, String)> {
    let document = roxmltree::Document::parse(xml).unwrap();
    for suite in document.descendants().filter(|node| node.has_attribute("tests")) {
        for (total, tag) in [("tests", "testcase"), ("failures", "failure"), ("errors", "error")] {
            let count = suite.descendants().filter(|node| node.has_tag_name(tag)).count();
            assert_eq!(suite.attribute(total), Some(&*count.to_string()));
        }
    }
    let parse_case = |node: roxmltree::Node| {
        let mut tags =
            node.children().filter(|child| child.is_element()).map(|child| child.tag_name().name());
        let result_tag = tags.find(|&tag| tag != "system-out").unwrap_or_default();
        (node.attribute("name").unwrap().to_owned(), result_tag.to_owned())
    };
    document.descendants().filter(|node| node.has_tag_name("testcase")).map(parse_case).collect()
}

#[test]
fn junit_has_a_case_for_the_verdict_each_problem_and_each_row() {
    let (sandbox, commands) = create_scenarios();
    let expected: [&[(&str, &str)]; 6] = [
        &[("verdict", ""), ("a", ""), ("b", "")],
        &[("verdict", "failure"), ("good.vproof: good", ""), ("bad.vproof: bad", "failure")],
        &[("verdict", "error"), ("a", "error"), ("b", "error")],
        &[("verdict", "error"), ("problem 1", "error"), ("good.vproof: good", "")],
        &[("verdict", "error"), ("problem 1", "error"), ("good", "")],
        &[("verdict", "failure"), ("a", ""), ("b", "failure")],
    ];
    for ((command, exit_code), expected) in commands.iter().zip(expected) {
        let actual = parse_junit_cases(&render_report(&sandbox, command, "junit", *exit_code));
        let actual: Vec<_> =
            actual.iter().map(|(name, result_tag)| (&**name, &**result_tag)).collect();
        assert_eq!(actual, expected, "{command}");
    }
}

#[test]
fn pages_begin_with_the_verdict() {
    let (sandbox, commands) = create_scenarios();
    for (command, exit_code) in commands {
        let (class, icon, verdict) = [
            ("success", "✅", "load-bearing"),
            ("failure", "❌", "rejected"),
            ("warning", "⚠️", "none reached"),
            ("failure", "❌", "kernels disagree"),
        ][exit_code as usize];
        let markdown = render_report(&sandbox, &command, "markdown", exit_code);
        let first_line = markdown.lines().next().unwrap();
        assert!(
            first_line.starts_with(&format!("## {icon} ")) && first_line.ends_with(verdict),
            "{first_line}"
        );
        let html = render_report(&sandbox, &command, "html", exit_code);
        assert!(html.contains(&format!(r#"<body><header class="{class}">"#)), "{command}");
        assert!(html.contains(&format!("<h1>{verdict}</h1>")), "{command}");
    }
}

#[test]
fn a_page_explains_a_disagreement_and_loads_nothing() {
    let (sandbox, [.., (command, exit_code)]) = create_scenarios();
    let report = sandbox.run_report(&command, exit_code);
    let html = render_report(&sandbox, &command, "html", exit_code);
    let certificate = find_row(&report, "b")["certificate"].as_str().unwrap().trim_end();
    assert!(html.contains(&*maud::html!((certificate)).into_string()), "{certificate}");
    assert!(
        render_report(&sandbox, &command, "markdown", exit_code)
            .contains(certificate.lines().next().unwrap())
    );
    for section in ["matrix", "findings", "rules", "manifest", "provenance"] {
        assert!(html.contains(&format!(r#"<section id="{section}">"#)), "{section}");
    }
    assert!(html.contains("Verum.Sound.K_App") && html.contains("sh lenient.sh"));
    assert_eq!(html.matches("href=").count(), html.matches("href=\"#").count());
    assert!(!html.contains(" src=") && !html.contains("url(") && !html.contains("@import"));
}

#[test]
fn markup_and_control_characters_are_escaped() {
    const ID: &str = "<i>&\"]]>|`\\|\n# x\u{0}\u{1b}[2J\u{202e}\u{ffff}";
    const ESCAPED_ID: &str = r#"<i>&"]]>|`\|\n# x\u{0}\u{1b}[2J\u{202e}\u{ffff}"#;
    let sandbox = Sandbox::new();
    let error = format!("{ID}\n```\n</pre><i>");
    let response =
        json!({"schema_version": 1, "verdicts": [{"id": ID, "ok": false, "error": error}]});
    let axiom = json!({"id": ID, "term": {"Const": ID}, "claimed_type": {"Universe": 0},
        "declarations": [{"Axiom": {"name": ID, "type": {"Universe": 0}}}]});
    sandbox.write_json("<i>.json", &create_battery([axiom])).write_json("response", &response);
    let command = "audit --framework-axioms --battery '<i>.json' --allow-all-axioms \
                   --external '<i>\u{1b}|=sh -c \"cat response\"'";
    let [plain, html, junit, markdown] = ["plain", "html", "junit", "markdown"]
        .map(|format| render_report(&sandbox, command, format, 3));
    for output in [&plain, &html, &junit, &markdown] {
        assert!(!output.contains(['\0', '\u{1b}', '\u{202e}', '\u{ffff}']), "{output}");
    }
    assert!(plain.contains(ESCAPED_ID));
    assert!(!html.contains("<i>") && html.contains(&*maud::html!((ESCAPED_ID)).into_string()));
    assert_eq!(parse_junit_cases(&junit)[1], (ESCAPED_ID.to_owned(), "failure".to_owned()));

    let mut fence = None;
    for line in markdown.lines() {
        match fence {
            Some(open) => fence = fence.filter(|_| !line.trim().starts_with(open)),
            None if line.starts_with("```") => fence = line.strip_suffix("text"),
            None => {
                let mut outside_code = line.split('`').step_by(2);
                assert!(!outside_code.any(|text| text.contains("<i>")), "{line}");
                assert!(line.matches('`').count() % 2 == 0 && !line.starts_with("# "), "{line}");
            }
        }
    }
    assert_eq!(fence, None);
    // The table of axioms, then the matrix.
    let table_lines = markdown.lines().filter(|line| line.starts_with('|'));
    let separator_counts: Vec<_> = table_lines.map(|line| line.matches('|').count()).collect();
    assert_eq!(separator_counts, [6, 6, 6, 7, 7, 7], "{markdown}");
}

#[test]
fn markdown_is_bounded() {
    let sandbox = Sandbox::new();
    let create_long_row = |number| create_certificate(&format!("{number}{}", "`".repeat(7000)), 2);
    sandbox.write_json("many.json", &create_battery((0..300).map(create_long_row)));
    let markdown = render_report(&sandbox, "check-proof many.json", "markdown", 1);
    assert!(markdown.len() < 300_000, "{}", markdown.len());
    assert!(markdown.contains("300 rows") && markdown.contains("250 rows more"));
}

fn compute_sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Checks each input's digest against its file, and returns their names.
fn verify_input_digests<'a>(sandbox: &Sandbox, report: &'a Value) -> Vec<&'a str> {
    let check_digest = |input: &'a Value| {
        let name = input["name"].as_str().unwrap();
        let path = if input["builtin"] == true {
            get_crate_root().join(name)
        } else {
            sandbox.get_path(name)
        };
        let bytes: Vec<_> =
            list_files(&path).iter().flat_map(|file| std::fs::read(file).unwrap()).collect();
        assert_eq!(input["sha256"], compute_sha256(bytes), "{name}");
        name
    };
    as_array(&report["inputs"]).iter().map(check_digest).collect()
}

/// A file, or the files of a directory in order of name.
fn list_files(path: &Path) -> Vec<std::path::PathBuf> {
    let Ok(directory) = path.read_dir() else { return vec![path.into()] };
    let mut files: Vec<_> = directory.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

#[test]
fn a_report_records_its_inputs_and_settings() {
    let sandbox = Sandbox::new();
    let builtin = sandbox.run_report(GATE, 0);
    let parts = ["manifest.json", "axioms.json", "canonical.json", "rules"];
    assert_eq!(
        verify_input_digests(&sandbox, &builtin),
        parts.map(|part| format!("battery/{part}"))
    );

    let read_fixture = |name| std::fs::read(get_crate_root().join(name)).unwrap();
    sandbox
        .write_file("marked.vproof", format!("\u{feff}{}\r\n", create_certificate("good", 1)))
        .write_file("export", read_fixture("tests/data/export.ndjson"))
        .write_file("manifest", read_fixture("battery/manifest.json"))
        .write_file("registry", r#"{"schema_version": 1, "axioms": []}"#);
    let report = sandbox.run_report(
        "check-proof marked.vproof export --manifest manifest --axiom-registry registry \
         --allow-axiom x --allow-all-axioms --fuel 99999 --max-digits 77",
        1,
    );
    let names = ["manifest", "battery/axioms.json", "registry", "marked.vproof", "export"];
    assert_eq!(verify_input_digests(&sandbox, &report), names);
    assert_eq!(report["axiom_flags"], json!({"allow_axiom": ["x"], "allow_all_axioms": true}));
    assert_eq!(report["limits"]["fuel"], 99999);
    assert_eq!(report["limits"]["reader"]["digits"], 77);
    assert_eq!(report["columns"][0]["version"], concat!("verum ", env!("CARGO_PKG_VERSION")));

    sandbox.run_verum("check-proof marked.vproof --report-dir out").assert_exit_code(0);
    let saved = read_json(sandbox.get_path("out/check-proof.json"));
    assert!(verify_input_digests(&sandbox, &saved).contains(&"marked.vproof"));
}

/// `text` without its invocation, and without the number after each key of a duration or a rate.
fn remove_timings(text: &str) -> String {
    let remove_span = |text: String, (start, end): (&str, &str)| match text.split_once(start) {
        Some((before, after)) => [before, after.split_once(end).unwrap().1].concat(),
        None => text,
    };
    let spans = [
        ("\"invocation\":", "}"),
        ("<time>", "</time>"),
        ("<dt>date", "<dt>tool"),
        ("- date: ", "- tool: "),
    ];
    let text = spans.into_iter().fold(text.to_owned(), remove_span);
    let remove_values = |text: String, key: &str| {
        let pieces =
            text.split(key).map(|piece| piece.trim_start_matches(|c| "0123456789.e-".contains(c)));
        pieces.collect::<Vec<_>>().join(key)
    };
    let keys = [
        "\"ms\":",
        "\"duration_ms\":",
        "\"cases_per_second\":",
        "time=\"",
        "duration</dt><dd>",
        "duration: `",
    ];
    keys.into_iter().fold(text.replace(" ms", " s"), remove_values)
}

#[test]
fn apart_from_timings_a_report_is_the_same_at_any_number_of_jobs() {
    let sandbox = Sandbox::new();
    sandbox.write_file(
        "export",
        std::fs::read(get_crate_root().join("tests/data/export.ndjson")).unwrap(),
    );
    let runs = [
        (GATE, 0, &["json", "html", "junit", "markdown"][..]),
        (FUZZ, 0, &["json"]),
        (&format!("{FUZZ} --external dead=false"), 3, &["json"]),
        ("check-proof export --allow-all-axioms", 1, &["json"]),
    ];
    for (command, exit_code, formats) in runs {
        for format in formats {
            let [serial, parallel] = [1, 3].map(|jobs| {
                remove_timings(&render_report(
                    &sandbox,
                    &format!("{command} --jobs {jobs}"),
                    format,
                    exit_code,
                ))
            });
            assert!(serial == parallel, "{command} --format {format}");
        }
    }
}

struct Schema(boon::Schemas, boon::SchemaIndex);

impl Schema {
    fn load(document: &str) -> Schema {
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        let schema = read_json(get_crate_root().join(format!("schemas/{document}.json")));
        compiler.add_resource("urn:schema", schema).unwrap();
        let index = compiler.compile("urn:schema", &mut schemas).unwrap();
        Schema(schemas, index)
    }

    fn validate(&self, value: &Value) -> Result<(), String> {
        self.0.validate(value, self.1).map_err(|error| format!("{error:#}"))
    }
}

#[test]
fn the_committed_schemas_are_current() {
    for document in ["certificate", "battery", "report", "statements", "challenge"] {
        let file = format!("schemas/{document}.json");
        let printed =
            Sandbox::new().run_verum(&format!("schema {document}")).assert_exit_code(0).stdout;
        let is_current = printed == std::fs::read_to_string(get_crate_root().join(&file)).unwrap();
        assert!(is_current, "run `verum schema {document} > {file}`");
    }
}

#[test]
fn the_builtin_battery_conforms_to_its_schemas() {
    stacker::grow(1 << 30, validate_builtin_battery);
}

fn validate_builtin_battery() {
    #[derive(serde::Deserialize)]
    struct RawBattery {
        schema_version: u64,
        certificates: Vec<Box<RawValue>>,
    }
    let (battery_schema, certificate_schema) =
        (Schema::load("battery"), Schema::load("certificate"));
    let parts = ["canonical.json", "rules", "regressions"];
    let mut skipped_count = 0;
    for file in
        parts.iter().flat_map(|part| list_files(&get_crate_root().join("battery").join(part)))
    {
        let RawBattery { schema_version, certificates: texts } =
            serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        // A validator recurses, so the few huge terms that test the readers' depth are skipped.
        let small = texts.iter().map(|text| text.get()).filter(|text| text.len() < 100_000);
        let parse_value = |text| {
            let mut input = serde_json::Deserializer::from_str(text);
            input.disable_recursion_limit();
            serde::Deserialize::deserialize(&mut input).unwrap()
        };
        let certificates: Vec<Value> = small.map(parse_value).collect();
        skipped_count += texts.len() - certificates.len();
        assert_eq!(certificate_schema.validate(&certificates[0]), Ok(()), "{file:?}");
        let battery = json!({"schema_version": schema_version, "certificates": certificates});
        assert_eq!(battery_schema.validate(&battery), Ok(()), "{file:?}");
    }
    assert!(skipped_count < 10, "{skipped_count}");
}

#[test]
fn the_schemas_reject_what_the_reader_rejects() {
    let with_field = |mut base: Value, key: &str, value: Value| {
        base[key] = value;
        base
    };
    let create_valid = || create_certificate("a", 1);
    let terms = [
        json!({}),
        json!({"Var": 0, "Universe": 0}),
        json!({"Var": -1}),
        json!({"Var": 1e30}),
        json!({"Variable": 0}),
        json!({"Pi": [{"Var": 0}]}),
        json!({"App": [{"Var": 0}, {"Var": 0}, {"Var": 0}]}),
        json!({"Id": {"ty": {"Var": 0}, "lhs": {"Var": 0}}}),
        json!({"Let": {"ty": {"Var": 0}, "value": {"Var": 0}, "body": {"Var": 0}, "name": "x"}}),
        json!({"Universe": {"Succ": 0, "Concrete": 1}}),
        json!({"Const": {"name": "a", "levels": null}}),
        json!({"Const": {"name": "a", "level": []}}),
        json!({"Nat": "-1"}),
        json!({"Nat": 1}),
        json!({"Bytes": "0"}),
        json!({"Bytes": "0F"}),
        json!({"Replay": {"atoms": [], "clauses": [], "steps": [{"delete": [], "candidates": []}]}}),
        json!({"Replay": {"atoms": [], "clauses": [], "steps": [{"clause": [], "hints": [], "candidates": [{"clause": 1}]}]}}),
        json!({"Replay": {"atoms": [], "clauses": [], "steps": [{"clause": [], "hints": [], "candidates": [{"clause": 1, "hints": [], "pivot": 1}]}]}}),
        json!({"Replay": {"atoms": [], "clauses": [], "steps": [{"clause": [], "hints": [], "delete": []}]}}),
        json!({"Replay": {"atoms": [], "clauses": [], "steps": [{"delete": [1u64 << 32]}]}}),
    ];
    let declarations = [
        json!({"Axiom": {"name": "a"}}),
        json!({"Axiom": {"name": "a", "type": {"Sort": 0}, "value": {"Sort": 0}}}),
        json!({"Definition": {"name": "a", "type": {"Sort": 1}, "value": {"Sort": 0}, "hint": "fast"}}),
        json!({"Inductive": {"types": []}}),
    ];
    let mut certificates = vec![
        json!({"id": "a", "term": {"Universe": 0}}),
        with_field(create_valid(), "expected", json!(true)),
        with_field(create_valid(), "expected_outcome", json!("accept")),
        with_field(create_valid(), "id", json!(1)),
        with_field(create_valid(), "theory", json!("lean-4.39")),
        with_field(create_valid(), "schema_version", json!(2)),
    ];
    certificates.extend(terms.map(|term| with_field(create_valid(), "term", term)));
    certificates.extend(
        declarations
            .map(|declaration| with_field(create_valid(), "declarations", json!([declaration]))),
    );
    let mut batteries = vec![
        create_battery([]),
        json!({"certificates": [create_valid()]}),
        with_field(create_battery([create_valid()]), "schema_version", json!(2)),
        with_field(create_battery([create_valid()]), "shared", json!([])),
        with_field(create_battery([create_valid()]), "theory", json!("lean-4.38")),
        with_field(create_battery([create_valid()]), "expected_outcome", json!(true)),
        create_battery([json!({"term": {"Universe": 0}, "claimed_type": {"Universe": 1}})]),
    ];
    batteries.extend(certificates.iter().map(|certificate| create_battery([certificate.clone()])));

    let sandbox = Sandbox::new();
    let lenient = with_field(
        with_field(with_field(create_valid(), "comment", json!(1)), "theory", json!("sets")),
        "expected_outcome",
        Value::Null,
    );
    for (document, valid, invalid_values) in [
        ("certificate", lenient.clone(), certificates),
        ("battery", create_battery([lenient]), batteries),
    ] {
        let schema = Schema::load(document);
        assert_eq!(schema.validate(&valid), Ok(()));
        sandbox
            .write_json("input", &valid)
            .run_verum("check-proof input --kernel proof_checker")
            .assert_exit_code(0);
        for value in invalid_values {
            assert!(schema.validate(&value).is_err(), "the schema accepts {value}");
            let output = sandbox
                .write_json("input", &value)
                .run_verum("check-proof input --kernel proof_checker");
            output.assert_exit_code(2).assert_contains("verum: input");
        }
    }
}

#[test]
fn the_reports_of_every_gate_conform_to_their_schema() {
    let (sandbox, commands) = create_scenarios();
    sandbox.write_file(
        "export",
        std::fs::read(get_crate_root().join("tests/data/export.ndjson")).unwrap(),
    );
    let schema = Schema::load("report");
    let other_commands = [
        GATE,
        &format!("{FUZZ} --external dead=false"),
        "audit --framework-axioms",
        "audit --framework-axioms --battery export",
        "audit --differential-lean-checker --battery two.json",
        "audit --kernel-v0-roster",
        "audit --bundle --battery two.json --iterations 20",
    ];
    for command in commands.iter().map(|(command, _)| &**command).chain(other_commands) {
        // With Lean or without it, there is a report.
        let mut report = sandbox.run_verum(&format!("{command} --format json")).parse_json();
        assert_eq!(schema.validate(&report), Ok(()), "{command}");
        report["status"] = json!("invalid");
        assert!(schema.validate(&report).is_err());
    }
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let (sandbox, [.., (command, exit_code)]) = create_scenarios();
    let run_with_env = |command: &str, variables: &[&str]| {
        let mut command = sandbox.create_command(command);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        RunOutput::from(command.envs(variables.iter().map(|name| (name, "1"))))
            .assert_exit_code(exit_code)
            .stdout
    };
    let (piped, forced) =
        (run_with_env(&command, &[]), run_with_env(&command, &["CLICOLOR_FORCE"]));
    assert!(
        forced.ends_with("verdict: \u{1b}[1m\u{1b}[31mkernels disagree\u{1b}[0m\n"),
        "{forced}"
    );
    let stripped = anstream::adapter::strip_str(&forced).to_string();
    assert_eq!(stripped.split("duration").next(), piped.split("duration").next());
    assert!(!run_with_env(&command, &["CLICOLOR_FORCE", "NO_COLOR"]).contains('\u{1b}'));
    assert!(
        !run_with_env(&format!("{command} --format junit"), &["CLICOLOR_FORCE"]).contains('\u{1b}')
    );
}

#[test]
fn completions_list_the_commands_and_the_columns() {
    for shell in ["bash", "zsh", "fish"] {
        let output = Sandbox::new().run_verum(&format!("completions {shell}")).assert_exit_code(0);
        output
            .assert_contains("check-proof")
            .assert_contains("proof_checker_nbe")
            .assert_contains("markdown");
    }
}

#[test]
fn the_example_kernel_implements_the_protocol() {
    let program = Path::new(env!("CARGO_BIN_EXE_verum")).with_file_name("examples/external_kernel");
    assert!(program.exists(), "`cargo test` builds it, as does `cargo build --examples`");
    let external = format!("small={}", shell_words::quote(program.to_str().unwrap()));
    let gate = format!("{GATE} --external {}", shell_words::quote(&external));
    // It gives up on the rules that it does not implement, and never disagrees.
    let report = Sandbox::new().run_report(&gate, 2);
    assert_eq!(report["outcome"]["inconclusive"], 0);
    assert_eq!(get_outcomes(find_row(&report, "poly-id-shape")), ["accept"; 4]);
    assert_eq!(find_row(&report, "app-non-function")["verdicts"][3]["rule"], "K-App");
    let pairs = as_array(&report["rules"]).iter().find(|rule| rule["id"] == "K-Pair").unwrap();
    assert_eq!(get_outcomes(pairs)[3], "gave_up");
}

#[test]
fn a_closed_pipe_does_not_change_the_exit_code_of_any_format() {
    let sandbox = Sandbox::new();
    // The JUnit document exceeds the output buffer, so the write fails inside the renderer.
    let certificates = (0..2000).map(|index| create_certificate(&format!("row-{index}"), 1));
    sandbox.write_json("rows", &create_battery(certificates));
    for format in ["plain", "json", "html", "junit", "markdown"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let arguments = format!("check-proof rows --kernel proof_checker --format {format}");
        let status = sandbox.create_command(&arguments).stdout(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{format}");
    }
}
