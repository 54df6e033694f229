//! Reading certificates and batteries: in every encoding, and when they are malformed.

mod common;

use common::{RunOutput, Sandbox, as_array, create_sample_battery, get_crate_root, get_outcomes};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use verum::format::json::{Labels, format_battery, format_certificate};
use verum::format::{self, Bounds, Input};
use verum::runner::builtin::{self, Part};

const VALID: &str = r#"{"term":{"Universe":0},"claimed_type":{"Universe":1}}"#;

fn check_file(contents: impl AsRef<[u8]>) -> RunOutput {
    Sandbox::new().write_file("in.txt", contents).run_verum("check-proof in.txt")
}

#[test]
fn the_exit_status_is_the_worst_of_the_files() {
    let sandbox = Sandbox::new();
    sandbox.write_file("good", VALID).write_file("bad", VALID.replace('1', "2"));
    sandbox.run_verum("check-proof good").assert_exit_code(0).assert_contains("verdict: accepted");
    sandbox.run_verum("check-proof good bad").assert_exit_code(1).assert_contains("K-NormalForm");
    assert_eq!(as_array(&sandbox.run_report("check-proof absent good", 2)["rows"]).len(), 1);
    sandbox
        .run_verum("check-proof absent bad")
        .assert_exit_code(1)
        .assert_contains("absent: No such file");
    let stdin = std::fs::File::open(sandbox.get_path("good")).unwrap();
    RunOutput::from(sandbox.create_command("check-proof -").stdin(stdin)).assert_exit_code(0);
}

#[test]
fn a_file_in_any_encoding_gives_the_same_rows() {
    let sandbox = Sandbox::new();
    let plain = serde_json::to_string_pretty(&create_sample_battery()).unwrap();
    let get_rows = |bytes: &[u8]| {
        sandbox.write_file("in", bytes).run_report("check-proof in", 1)["rows"].take()
    };
    let with_bom = format!("\u{feff}\r\n\r\n{}\r\n", plain.replace('\n', "\r\n\r\n"));
    let utf16_le: Vec<_> = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let utf16_be: Vec<_> = with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for variant in [with_bom.as_bytes(), &utf16_le, &utf16_be] {
        assert_eq!(get_rows(variant), get_rows(plain.as_bytes()));
    }
}

#[test]
fn the_shared_table_may_follow_its_uses() {
    let uses = r#""term":{"Shared":0},"claimed_type":{"Shared":1}"#;
    check_file(format!(r#"{{{uses},"shared":[{{"Universe":0}},{{"Universe":1}}]}}"#))
        .assert_exit_code(0);
    check_file(format!(r#"{{{uses},"shared":[{{"Universe":0}},{{"Shared":0}}]}}"#))
        .assert_exit_code(1);
    check_file(format!(r#"{{{uses},"shared":[{{"Shared":1}},{{"Universe":1}}]}}"#))
        .assert_exit_code(2)
        .assert_contains("no entry 1");
    check_file(format!("{{{uses}}}")).assert_exit_code(2).assert_contains("no entry 0");
}

#[test]
fn malformed_input_gives_an_error_with_its_position() {
    let embed_term =
        |term: &str| format!("{{\"claimed_type\":{{\"Universe\":1}},\n\"term\":{term}}}");
    let cases = [
        (String::from(" \n"), "in.txt: the file is empty"),
        (VALID[..20].to_owned(), "in.txt:1:20: truncated"),
        (format!("{VALID}{VALID}"), "trailing characters"),
        ("{}".to_owned(), "no certificates"),
        (embed_term(r#"{"Var":0,"Universe":0}"#), "in.txt:2:26: a term has one constructor"),
        (embed_term(r#"{"Universe":0},"term":{"Universe":0}"#), "duplicate key `term`"),
        (embed_term(r#"{"Id":{"ty":{"Var":0},"ty":{"Var":0}}}"#), "duplicate key `ty`"),
        (embed_term(r#"{"Pi":[{"Var":0}]}"#), "exactly two"),
        (embed_term(r#"{"Lambda":0}"#), "unknown term constructor `Lambda`"),
        (embed_term(r#"{"Var":-1}"#), "in.txt:2:"),
        (embed_term(r#"{"Universe":1.5}"#), "a level"),
        (embed_term(r#"{"Nat":"1_0"}"#), "decimal digits"),
        (embed_term(r#"{"Universe":0},"expected":true"#), "`expected_outcome`"),
        (r#"{"schema_version":2,"certificates":[]}"#.to_owned(), "schema_version is 2"),
        (format!(r#"{{"schema_version":1,"certificates":[{VALID}]}}"#), "missing field `id`"),
    ];
    for (text, message) in cases {
        check_file(text).assert_exit_code(2).assert_contains(message);
    }
    check_file(b"{\"term\":\n \xff}")
        .assert_exit_code(2)
        .assert_contains("in.txt:2:2: the text is not UTF-8");
}

fn format_nested_certificate(depth: usize) -> String {
    let (open, close) = (r#"{"Pi":[{"Universe":0},"#.repeat(depth), "]}".repeat(depth));
    format!(r#"{{"term":{open}{{"Universe":0}}{close},"claimed_type":{{"Universe":1}}}}"#)
}

#[test]
fn deep_terms_are_read_up_to_the_limits() {
    check_file(format_nested_certificate(100_000)).assert_exit_code(0);
    check_file(format_nested_certificate(300_000))
        .assert_exit_code(2)
        .assert_contains("--max-nesting");
    check_file(&format_nested_certificate(100_000)[..2_000_000])
        .assert_exit_code(2)
        .assert_contains("in.txt:1:2000000: truncated");
    let sandbox = Sandbox::new();
    sandbox
        .write_file("deep", format_nested_certificate(60_000))
        .run_verum("check-proof deep --max-input 1")
        .assert_exit_code(2)
        .assert_contains("--max-input");
    sandbox.write_file("long", VALID.replace(r#"{"Universe":0}"#, r#"{"Nat":"12345"}"#));
    sandbox
        .run_verum("check-proof long --max-digits 4")
        .assert_exit_code(2)
        .assert_contains("--max-digits");
}

#[test]
fn an_index_that_overflows_a_word_is_unbound() {
    let format_identity = |index: u64| {
        let ty = json!({"Pi": [{"Universe": 0}, {"Universe": 0}]});
        json!({"term": {"Lam": [{"Universe": 0}, {"Var": index}]}, "claimed_type": ty}).to_string()
    };
    check_file(format_identity(0)).assert_exit_code(0);
    for index in [1 << 30, (1 << 32) - 1, 1 << 32, u64::MAX] {
        check_file(format_identity(index)).assert_exit_code(1).assert_contains("K-Var");
    }
}

#[test]
fn an_exponential_term_gives_a_small_report() {
    let doubled = (0..200).map(|child| json!({"Pi": [{"Shared": child}, {"Shared": child}]}));
    let shared: Vec<Value> = [json!({"Universe": 0})].into_iter().chain(doubled).collect();
    let battery = json!({"schema_version": 1, "certificates": [{"id": "x", "shared": shared,
        "term": {"Shared": 200}, "claimed_type": {"Shared": 199}, "expected_outcome": true}]});
    let output = Sandbox::new()
        .write_json("b", &battery)
        .run_verum("check-proof b --format json")
        .assert_exit_code(1);
    assert_eq!(get_outcomes(&output.parse_json()["rows"][0]), ["reject"; 3]);
    assert!(output.stdout.len() < 50_000);
}

#[test]
fn ids_are_escaped_in_a_terminal() {
    let mut battery = create_sample_battery();
    battery["certificates"][1]["id"] = json!("\u{1b}[2J\nverdict: accepted\u{202e}");
    let stdout = check_file(battery.to_string()).assert_exit_code(1).stdout;
    assert!(!stdout.contains(['\u{1b}', '\u{202e}']) && !stdout.contains("\nverdict: accepted"));
}

#[test]
fn every_builtin_certificate_is_written_and_read_back_the_same() {
    let battery = builtin::load_battery(&[Part::Canonical, Part::Rules, Part::Regressions]);
    let format_battery_json = |battery: &format::Battery| {
        let format_entry = |entry: &format::Entry| {
            let labels = Labels { id: Some(&entry.id), ..Labels::default() };
            format_certificate(&battery.store, &entry.certificate, &labels).unwrap()
        };
        format_battery(battery.entries.iter().map(format_entry))
    };
    // Read into the same store, equal handles mean equal terms.
    let mut copy = format::Battery::default();
    copy.store = battery.store.clone();
    copy.add_document("copy", format_battery_json(&battery).into(), Bounds::default()).unwrap();
    assert_eq!(copy.entries.len(), battery.entries.len());
    for (before, after) in battery.entries.iter().zip(&copy.entries) {
        assert_eq!(
            format!("{:?}", before.certificate),
            format!("{:?}", after.certificate),
            "{}",
            before.id
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_corrupted_file_is_read_or_named_in_the_error(
        file in prop::sample::select(&["battery/rules/K-J.json", "battery/rules/K-Nested.json", "battery/rules/K-SMT-Replay.json", "tests/data/export.ndjson"]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, prop::sample::select(&b"{}[]\",:019-e\\\n\xff"[..])), 1..4),
    ) {
        let mut bytes = std::fs::read(get_crate_root().join(file)).unwrap();
        for (offset, length, byte) in edits {
            let offset = offset.index(bytes.len() - 3);
            bytes.splice(offset..offset + length, [byte]);
        }
        match format::read_input("damaged", &bytes[..], Default::default()) {
            Ok(Input::Battery(battery)) => prop_assert_eq!(battery.format_entries().len(), battery.entries.len()),
            Ok(Input::Export(export)) => prop_assert!(!export.environment.is_empty()),
            Err(error) => prop_assert!(error.to_string().starts_with("damaged:")),
        }
    }
}

#[test]
fn a_name_cannot_break_the_line_of_a_message() {
    let name = "x\nverdict: accepted";
    let certificate = json!({"declarations": [{"Axiom": {"name": name, "type": {"Sort": 0}}}],
        "term": {"Const": name}, "claimed_type": {"Sort": 0}});
    let stdout = check_file(certificate.to_string())
        .assert_exit_code(1)
        .assert_contains("in.txt claims Prop")
        .stdout;
    assert!(!stdout.lines().any(|line| line.trim().starts_with("verdict: accepted")), "{stdout}");
}

#[test]
fn a_proof_under_a_key_that_is_not_read_is_refused() {
    let inner = json!({"id": "b", "term": {"Universe": 0}, "claimed_type": {"Universe": 0}});
    let cases = [
        ("certificate", inner.clone(), "`claimed_type` would not be checked"),
        ("more", json!([{"deeper": [inner]}]), "the key `more` is not read"),
        ("extra", json!({"certificates": []}), "`certificates` would not be checked"),
        ("extra", json!({"a\":": "\\", "declarations": []}), "`declarations` would not"),
        ("declaration", json!([{"Theorem": {}}]), "`Theorem` would not be checked"),
        ("Theorem", json!({}), "`Theorem` would not be checked"),
    ];
    for (key, value, message) in cases {
        for pointer in ["", "/certificates/0"] {
            let mut battery = create_sample_battery();
            battery.pointer_mut(pointer).unwrap()[key] = value.clone();
            check_file(serde_json::to_string_pretty(&battery).unwrap())
                .assert_exit_code(2)
                .assert_contains(message);
        }
    }
    let mut battery = create_sample_battery();
    battery["certificates"][0]["certificates"] = json!([inner]);
    check_file(battery.to_string())
        .assert_exit_code(2)
        .assert_contains("in.txt:1:")
        .assert_contains("a certificate has the key `certificates`");
    check_file(VALID.replacen('{', r#"{"x":{"\u0074erm":{}},"#, 1))
        .assert_exit_code(2)
        .assert_contains("`term` would not");
}

#[test]
fn metadata_and_unknown_keys_without_a_proof_are_skipped() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let notes = r#"{"term": "spring", "shared": true, "quote": "\"term\": {}", "odd": "\ud800"}"#;
    for (key, value) in [("metadata", VALID), ("notes", notes), ("deep", &deep)] {
        check_file(VALID.replacen('{', &format!("{{\"{key}\":{value},"), 1)).assert_exit_code(0);
    }
}

#[test]
fn a_lean_source_or_compiled_module_is_refused_with_the_command_to_run() {
    let sandbox = Sandbox::new();
    let compiled = ".lake/build/lib/lean/Book/Intro.olean";
    sandbox
        .write_file("Book/Intro.lean", "theorem t : True := trivial\n")
        .write_file("empty.lean", "");
    sandbox
        .write_file(compiled, b"olean\x02\x014.33.0\0\xff")
        .write_file("blob", b"olean\x02\x01\xff");
    for command in ["check-proof", "show", "explain", "audit --differential-kernel --battery"] {
        for file in ["./Book/Intro.lean", compiled] {
            let output = sandbox.run_verum(&format!("{command} {file}")).assert_exit_code(2);
            output.assert_contains("`verum check-proof --lean-module NAME`, where NAME is");
        }
    }
    sandbox.run_verum("check-proof empty.lean").assert_exit_code(2).assert_contains("`lake build`");
    sandbox
        .run_verum("check-proof blob")
        .assert_exit_code(2)
        .assert_contains("compiled Lean module")
        .assert_contains("--lean-module NAME");
    sandbox.write_file("valid.lean", VALID).run_verum("check-proof valid.lean").assert_exit_code(0);
}

#[test]
fn each_rejection_in_a_long_notation_file_has_its_own_line_and_column() {
    let format_heading = |index: usize| format!("certificate \"λ{index:03}\" ");
    let format_certificate = |index| format!("{}Universe {index:03} : Prop", format_heading(index));
    for (separator, line_step) in [("\n", 1), (" ", 0)] {
        let text = (0..300).map(format_certificate).collect::<Vec<_>>().join(separator);
        let report = Sandbox::new().write_file("n", text).run_report("check-proof n", 1);
        assert_eq!(as_array(&report["rows"]).len(), 300);
        for (index, row) in as_array(&report["rows"]).iter().enumerate() {
            let start = (1 - line_step) * index * (format_certificate(0).chars().count() + 1);
            let (line, column) =
                (index * line_step + 1, start + format_heading(0).chars().count() + 1);
            let error = row["verdicts"][0]["error"].as_str().unwrap();
            assert!(error.starts_with(&format!("n:{line}:{column}: ")), "{index}: {error}");
        }
    }
}

#[test]
fn a_notation_comment_with_an_ambiguous_end_is_refused() {
    for line_break in ['\r', '\u{c}', '\u{85}', '\u{2028}'] {
        let text =
            format!("Universe 0 : Universe 1\n-- note{line_break}certificate \"b\" Prop : Prop\n");
        check_file(text)
            .assert_exit_code(2)
            .assert_contains("in.txt:2:8: the line continues after");
    }
    for line_ending in ["\n", "\r\n", "\r\r\n", "\r"] {
        check_file(format!("-- note{line_ending}Universe 0 : Universe 1 -- end{line_ending}"))
            .assert_exit_code(0);
    }
}
