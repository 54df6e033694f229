//! The versions of the export format, and the edition that each selects.

mod common;

use common::{Sandbox, get_row_ids};
use verum::format::ndjson::write_export;
use verum::format::{self, Export, Input, notation};
use verum::syntax::{Features, Kind, Theory};

const EXPORT_3_0: &str = include_str!("data/export-3.0.ndjson");
const EXPORT_3_1: &str = include_str!("data/export.ndjson");
const EXPORT_3_2: &str = include_str!("data/export-3.2.ndjson");

fn read_export(text: &str) -> Result<Export, String> {
    match format::read_input("e", text.as_bytes(), Default::default()) {
        Ok(Input::Export(export)) => Ok(export),
        Ok(Input::Battery(_)) => panic!("not an export: {text}"),
        Err(error) => Err(error.to_string()),
    }
}

fn format_declarations(export: &Export) -> String {
    let format_one = |constants| notation::format_declaration(&export.store, constants).unwrap();
    export.environment.declarations().map(format_one).collect()
}

#[test]
fn the_version_selects_the_edition_and_is_written_back() {
    for (text, theory, written_version) in [
        (EXPORT_3_0, Theory::Lean426, "3.1.0"),
        (EXPORT_3_1, Theory::Lean426, "3.1.0"),
        (EXPORT_3_2, Theory::Lean438, "3.2.0"),
        (&EXPORT_3_2.replace("3.2.0", r"\u0033.2.7"), Theory::Lean438, "3.2.0"),
    ] {
        let (export, mut written) = (read_export(text).unwrap(), Vec::new());
        assert_eq!(export.environment.theory(), theory);
        write_export(&export.store, &export.environment, "", &mut written).unwrap();
        let written = String::from_utf8(written).unwrap();
        assert!(written.contains(&format!(r#""format":{{"version":"{written_version}"}}"#)));
        assert_eq!(
            format_declarations(&read_export(&written).unwrap()),
            format_declarations(&export)
        );
    }
}

#[test]
fn the_lean_version_selects_the_edition_lean_4_37() {
    for (version, expected) in [("4.36.1", Theory::Lean426), ("4.37.0-rc1", Theory::Lean437)] {
        let export = read_export(&EXPORT_3_1.replace("4.33.0", version)).unwrap();
        assert_eq!(export.environment.theory(), expected);
    }
}

#[test]
fn each_flag_is_read_from_and_written_to_its_own_key() {
    let without_flags =
        EXPORT_3_2.replace(r#""isImpredicative":true"#, r#""isImpredicative":false"#);
    let none = Features::default();
    for (key, expected) in [
        ("isImpredicative", Features { impredicative: true, ..none }),
        ("isK", Features { k: true, ..none }),
        ("hasProjections", Features { projections: true, ..none }),
        ("hasEta", Features { eta: true, ..none }),
        ("hasLargeElim", Features { large_elimination: true, ..none }),
    ] {
        let (unset, set) = (format!(r#""{key}":false,"#), format!(r#""{key}":true,"#));
        let export = read_export(&without_flags.replace(&unset, &set)).unwrap();
        let Kind::Inductive(info) = &export.environment.constants()[0].kind else { panic!() };
        assert_eq!(info.features, expected);
        let mut written = Vec::new();
        write_export(&export.store, &export.environment, "", &mut written).unwrap();
        assert!(String::from_utf8(written).unwrap().contains(&set), "{key}");
        let error = read_export(&without_flags.replace(&unset, "")).err().unwrap();
        assert!(
            error.starts_with("e:14:") && error.ends_with(&format!("missing field `{key}`")),
            "{error}"
        );
    }
}

#[test]
fn a_byte_literal_is_decoded() {
    assert!(format_declarations(&read_export(EXPORT_3_2).unwrap()).contains(r#":= #"00ff""#));
}

#[test]
fn a_line_of_another_version_gives_an_error_with_its_position() {
    let byte_line = r#"{"byteArrayVal":"00","ie":99}"#;
    for (text, line, cause) in [
        (EXPORT_3_2.replace("3.2.0", "3.20.0"), 1, "the export has format 3.20.0, but"),
        (EXPORT_3_2.replace("3.2.0", "4.2.0"), 1, "the export has format 4.2.0, but"),
        (EXPORT_3_2.replace("3.2.0", "3"), 1, "the export has format 3, but"),
        (EXPORT_3_2.replace("3.2.0", "3.1.0"), 14, "missing field `isReflexive`"),
        (EXPORT_3_2.replace("00ff", "00FF"), 17, "lowercase hexadecimal digits"),
        (EXPORT_3_2.replace("00ff", "00f"), 17, "found `00f`"),
        (format!("{EXPORT_3_1}{byte_line}"), 29, "unexpected key `byteArrayVal`"),
        (EXPORT_3_1.replace("3.1.0", "3.0.0"), 15, "expected a sequence"),
        (EXPORT_3_0.replace("3.0.0", "3.1.0"), 20, "missing field `types`"),
        (format!(r#"{EXPORT_3_0}{{"thm":[]}}"#), 26, "`thm` has an empty array"),
    ] {
        let error = read_export(&text).err().unwrap();
        assert!(error.starts_with(&format!("e:{line}:")) && error.contains(cause), "{error}");
    }
}

#[test]
fn each_member_of_an_array_in_format_3_0_is_a_row_in_every_column() {
    let sandbox = Sandbox::new();
    sandbox.write_file("e", EXPORT_3_0);
    let external = r#"--external 'version=grep -q 3\.1\.0.*4\.27\.0'"#;
    let report = sandbox.run_report(&format!("check-proof e --kernel all {external}"), 0);
    assert_eq!(get_row_ids(&report), ["Void", "Alias", "Hidden", "first", "second", "magic", "e"]);
    let shown = sandbox.run_verum("show e").assert_contains("def Alias : Prop");
    shown.assert_contains("opaque Hidden : Prop").assert_contains("axiom magic : Void");
    let ill_typed = EXPORT_3_0.replace(r#""name":6,"type":8"#, r#""name":6,"type":1"#);
    let report = sandbox.write_file("e", ill_typed).run_report("check-proof e", 1);
    assert_eq!(report["rows"][4]["agreement"], "unanimous_reject");
}
