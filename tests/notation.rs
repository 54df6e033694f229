//! The notation reads back what it prints, and reports the position of an error.

mod common;
#[path = "../.fuzz/checks.rs"]
mod fuzz_checks;
#[path = "notation/generator.rs"]
mod generator;

use common::{Sandbox, format_ndjson};
use generator::SyntaxGenerator;
use proptest::prelude::{ProptestConfig, any, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;
use serde_json::json;
use verum::format::notation::{self, Printer};
use verum::format::{self, Battery, Bounds, Input};
use verum::runner::builtin::{self, Part};
use verum::syntax::*;

/// Equal for equal certificates of one store.
fn format_contents(certificate: &Certificate) -> String {
    let declarations: Vec<_> = certificate.environment.declarations().collect();
    let theory = certificate.environment.theory();
    format!("{theory:?} {declarations:?} {:?} {:?}", certificate.term, certificate.claimed_type)
}

fn read_into(store: &Store, text: &str) -> Battery {
    let mut battery = Battery::default();
    battery.store = store.clone();
    battery
        .add_document("input", text.to_owned().into(), Bounds::default())
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    battery
}

fn parse_battery(text: &str) -> Battery {
    read_into(&Store::default(), text)
}

fn get_error_message(bytes: &[u8], bounds: Bounds) -> String {
    format::read_input(
        "f",
        format::decode_text(bytes),
        format::ReadOptions { bounds, ..Default::default() },
    )
    .err()
    .expect("an error")
    .to_string()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_certificate_reads_back(choices in proptest::collection::vec(any::<u8>(), 0..1200)) {
        let mut generator = SyntaxGenerator::new(choices);
        let certificate = generator.generate_certificate();
        let text = notation::format_certificate(&generator.store, &certificate).unwrap();
        prop_assert_eq!(&verum::report::escape::escape_multiline(&text, 0), text.trim_end());
        let read = read_into(&generator.store, &text);
        prop_assert_eq!(format_contents(&read.entries[0].certificate), format_contents(&certificate), "{}", text);
        // The input of a child process is the same certificate, in the same layer.
        let translated = read_into(&generator.store, &read.format_entries()[0]);
        prop_assert_eq!(format_contents(&translated.entries[0].certificate), format_contents(&certificate));
        prop_assert_eq!(translated.entries[0].layer, read.entries[0].layer);
    }
}

#[test]
fn the_builtin_battery_reads_back_with_its_labels() {
    let battery = builtin::load_battery(&[Part::Canonical, Part::Rules, Part::Regressions]);
    let texts = battery.entries.iter().map(|entry| notation::format_entry(&battery.store, entry));
    let read = read_into(&battery.store, &texts.collect::<Result<String, _>>().unwrap());
    assert_eq!(read.entries.len(), battery.entries.len());
    for (new, old) in read.entries.iter().zip(&battery.entries) {
        assert_eq!(
            format_contents(&new.certificate),
            format_contents(&old.certificate),
            "{}",
            old.id
        );
        assert_eq!(
            (&new.id, new.expected, &new.rule, &new.rejected_by),
            (&old.id, old.expected, &old.rule, &old.rejected_by)
        );
    }
}

/// The fuzz crate is outside the main build, so this is what keeps its checks compiling and true.
#[test]
fn the_fuzz_targets_pass_on_their_seeds() {
    fuzz_checks::check_document(include_bytes!("../battery/canonical.json"));
    fuzz_checks::check_document(include_bytes!("../examples/mix-up.vproof"));
    fuzz_checks::check_document(include_bytes!("data/export.ndjson"));
    fuzz_checks::check_document(include_bytes!("data/export-3.0.ndjson"));
    fuzz_checks::check_document(include_bytes!("data/export-3.2.ndjson"));
    fuzz_checks::check_document(include_bytes!("data/standard-axioms.vproof"));
    let swap = [include_str!("data/import/swap.smt2"), include_str!("data/import/swap.alethe")];
    fuzz_checks::check_solver_output(swap.join("\0").as_bytes());
    let sandbox = Sandbox::new();
    sandbox.compile_module("Input", "prelude\ndef proposition := Prop");
    let module = std::fs::read(sandbox.get_path("Input.olean")).unwrap();
    fuzz_checks::check_module(&module);
    fuzz_checks::check_module(&module[..module.len() / 2]);
    fuzz_checks::check_baseline(b"# A comment.\ngap\n\"#quoted\"\n");
    sandbox.write_file("export", include_str!("data/export.ndjson"));
    let lock = sandbox.run_verum("lock export good");
    fuzz_checks::check_statements(lock.assert_exit_code(0).stdout.as_bytes());
}

/// The level has 2⁶⁰ leaves, and the notation cannot share levels.
#[test]
#[should_panic(expected = "the declaration cannot be printed")]
fn the_fuzz_check_fails_when_a_declaration_cannot_be_printed() {
    let mut lines = vec![
        json!({"meta": {"format": {"version": "3.1.0"}}}),
        json!({"in": 1, "str": {"pre": 0, "str": "u"}}),
        json!({"il": 1, "param": 1}),
    ];
    lines.extend((1..=60).map(|level| json!({"il": level + 1, "max": [level, level]})));
    lines.push(json!({"ie": 0, "sort": 61}));
    lines.push(json!({"axiom": {"name": 1, "levelParams": [1], "type": 0}}));
    fuzz_checks::check_document(format_ndjson(&lines).as_bytes());
}

#[test]
fn alternative_syntax_gives_the_same_term() {
    for (left, right) in [
        ("fun (A : Prop) => A -> A", "λ (A : Prop). Π (_ : A). A"),
        (
            "forall (A : Prop), Pi (a : A). Sigma (b : A). b",
            "∀ (A : Prop). Π (a : A). Σ (b : A). b",
        ),
        (
            "λ (A : Prop) (x y z : A → A). x",
            "λ (_ : Prop). λ (_ : #0 → #1). λ (_ : #1 → #2). λ (_ : #2 → #3). #2",
        ),
        ("λ (x : Prop) (x y : x). y", "λ (A : Prop) (x : A) (y : A). y"),
        ("λ (x : Prop). @x /- a\ncomment -/ -- another\n", "λ (y : Prop). @`x`"),
        ("@f λ (x : Prop). x", "@«f» (λ (x : Prop). x)"),
    ] {
        let battery = parse_battery(&format!("{left} : {right}"));
        let Certificate { term, claimed_type, .. } = battery.entries[0].certificate;
        assert_eq!(term, claimed_type, "{left}");
    }
}

#[test]
fn encodings_give_the_same_certificate() {
    let text = "-- é\nλ (A : Universe 0). A\n  : Universe 0 → Universe 0\n";
    let with_bom = format!("\u{feff}\r\n{}", text.replace('\n', "\r\n"));
    let encode_utf16 =
        |unit: fn(u16) -> [u8; 2]| with_bom.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    for bytes in
        [with_bom.clone().into(), encode_utf16(u16::to_le_bytes), encode_utf16(u16::to_be_bytes)]
    {
        let Ok(Input::Battery(battery)) =
            format::read_input("input", format::decode_text(&*bytes), Default::default())
        else {
            panic!("not a battery");
        };
        assert_eq!(battery.format_entries(), parse_battery(text).format_entries());
    }
}

#[test]
fn parse_errors_have_a_position_and_a_cause() {
    for (text, expected_prefix) in [
        ("λ (x : Prop).\n  y : Prop", "f:2:3: `y` is neither bound nor declared"),
        ("λ (x : Prop) x", "f:1:14: expected `.` or a binder"),
        ("(Prop\n\n", "f:1:6: truncated: expected `)`"),
        ("refl Universe 0 : Prop", "f:1:6: expected a term, found `Universe`"),
        ("axiom a : Prop\na : Prop", "f:2:3: expected a declaration, or `claim"),
        ("\"a\\q\" : Prop", "f:1:3: unknown escape"),
        ("Prop /- : Prop", "f:1:6: truncated: this comment"),
        ("$a : Prop", "f:1:1: expected an abbreviation that is defined above"),
        ("#18446744073709551616 : Prop", "f:1:1: the number is too large"),
        ("inductive T : Prop with params 1, params 2", "f:1:35: expected at most one each of"),
        ("certificate \"a\" Prop : Prop certificate \"a\"", "f:1:29: duplicate id `a`"),
        ("theory \"lean-4.39\" Prop : Prop", "f:1:8: unknown theory `lean-4.39`"),
        ("theory lean : Prop", "f:1:8: expected a string"),
        ("axiom a : Prop\ninductive T : Prop with eta", "f:2:1: the type T has feature flags"),
        ("Prop : #\"0F\"", "f:1:8: a byte literal needs two lowercase hexadecimal digits"),
        ("Prop : #\"abc\"", "f:1:8: a byte literal needs two lowercase hexadecimal digits"),
        ("replay [] [] [[1] by [] rat [2]] : Prop", "f:1:31: expected `by` and the hints"),
        ("{\"theory\":\n\"lean-4.9\"}", "f:2:11: unknown theory `lean-4.9`"),
        ("{\"term\":\n{\"Bytes\": \"0g\"}}", "f:2:15: a byte literal needs two lowercase"),
        ("-- nothing", "f: no certificates"),
        ("{\"term\": ", "f:1:9: truncated"),
        ("<html>", "f:1:1: unexpected character '<' (the file is read as notation; JSON"),
        ("{\n term: {Var: 0}}", "f:2:15: expected `//`, found `}` (the file is read as notation"),
    ] {
        let message = get_error_message(text.as_bytes(), Bounds::default());
        assert!(message.starts_with(expected_prefix), "{text}\n{message}");
    }
}

#[test]
fn input_bounds_are_enforced() {
    let bounds = Bounds { nesting: 50, digits: 5, bytes: 2000 };
    for text in
        ["(".repeat(60), "#0 ".repeat(60), "#0 → ".repeat(60), format!("Sort {}", "(".repeat(60))]
    {
        assert!(
            get_error_message(text.as_bytes(), bounds).contains("raise --max-nesting"),
            "{text}"
        );
    }
    assert!(get_error_message(b"123456 : Prop", bounds).contains("raise --max-digits"));
    assert!(
        get_error_message("Prop ".repeat(500).as_bytes(), bounds).contains("raise --max-input")
    );
}

#[test]
fn deep_terms_read_back() {
    let depth = 120_000;
    let battery = parse_battery(&format!(
        "{}x : {}Prop",
        "λ (x : Prop). ".repeat(depth),
        "Prop → ".repeat(depth)
    ));
    let certificate = &battery.entries[0].certificate;
    let text = notation::format_certificate(&battery.store, certificate).unwrap();
    assert_eq!(
        format_contents(&read_into(&battery.store, &text).entries[0].certificate),
        format_contents(certificate)
    );
    assert!(Printer::new(&battery.store, 100).print_certificate(certificate).len() < 250);
}

#[test]
fn a_binder_does_not_capture_a_local() {
    let mut store = Store::default();
    let local = store.add(Term::Local(0));
    let lambda = store.add(Term::Lam(local, local));
    assert_eq!(Printer::new(&store, 100).print_term(lambda), "λ (x0 : ?0). ?0");
}

#[test]
fn a_doubling_term_stays_small() {
    let format_step = |index| format!("abbrev $t{} := ($t{index}, $t{index})\n", index + 1);
    let battery = parse_battery(&format!(
        "abbrev $t0 := #0\n{} claim $t200 : Universe 0",
        (0..200).map(format_step).collect::<String>()
    ));
    let (store, entry) = (&battery.store, &battery.entries[0]);
    assert_eq!(entry.layer, Layer::Full);
    assert!(battery.format_entries()[0].len() < 10_000);
    assert!(notation::format_certificate(store, &entry.certificate).unwrap().len() < 50_000);
    assert!(Printer::new(store, 100).print_certificate(&entry.certificate).len() < 250);
}
