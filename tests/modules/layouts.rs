//! The layouts of other releases, in files that `Layouts.lean` writes with the pinned one.

use std::collections::BTreeSet;

use verum::format::{Bounds, Export};
use verum::syntax::{Features, Inductive, Kind, Term, Theory};

use crate::common::{RunOutput, Sandbox, find_row, get_crate_root};
use crate::digest::digest_constants;
use crate::support::{find_object, get_word, read_module, run_lean_script, set_word};

const KERNELS: &str = "--kernel proof_checker --kernel proof_checker_nbe";

/// Compiles `Small.lean`, and writes it into one directory for each of `variants`.
fn convert_small_module(variants: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let source = std::fs::read_to_string(get_crate_root().join("tests/data/modules/Small.lean"));
    sandbox.compile_module("Small", &source.unwrap());
    run_lean_script(&sandbox, "Layouts.lean", &[&["Small"], variants].concat());
    sandbox
}

fn read_variant(sandbox: &Sandbox, variant: &str, name: &str) -> Result<Export, String> {
    read_module(&[sandbox.get_path(variant)], name, Bounds::default())
}

/// Reads a copy of `variant`'s module `Small`, after `edit`, and returns its edition.
fn read_edited(
    sandbox: &Sandbox,
    variant: &str,
    edit: impl FnOnce(&mut Vec<u8>),
) -> Result<Theory, String> {
    let mut bytes = std::fs::read(sandbox.get_path(variant).join("Small.olean")).unwrap();
    edit(&mut bytes);
    let export = read_variant(sandbox.write_file("edited/Small.olean", bytes), "edited", "Small");
    export.map(|export| export.environment.theory())
}

fn set_lean_version(bytes: &mut [u8], version: &str) {
    bytes[7..40].fill(0);
    bytes[7..7 + version.len()].copy_from_slice(version.as_bytes());
}

#[track_caller]
fn assert_error<T>(result: Result<T, String>, expected: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error, expected {expected:?}"));
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

#[test]
fn the_header_selects_the_layout_and_the_edition() {
    let sandbox = convert_small_module(&["closures", "4.37", "4.38"]);
    let read_as = |variant, version: &str| {
        read_edited(&sandbox, variant, |bytes| set_lean_version(bytes, version))
    };
    for minor in 26..=38 {
        for suffix in ["0", "12", "0-rc2", "0-pre", "0-nightly-2026-12-11"] {
            let version = format!("4.{minor}.{suffix}");
            for (variant, format_version, minors, theory) in [
                ("", 2, 26..=36, Theory::Lean426),
                ("closures", 3, 26..=36, Theory::Lean426),
                ("4.37", 4, 37..=37, Theory::Lean437),
                ("4.38", 5, 38..=38, Theory::Lean438),
            ] {
                let result = read_as(variant, &version);
                if minors.contains(&minor) {
                    assert_eq!(result, Ok(theory), "{version}");
                } else {
                    let expected =
                        format!("byte 5: the .olean header has version {format_version}");
                    assert_error(result.clone(), &expected);
                    assert_error(result, &format!("(Lean {version:?}), an unknown layout"));
                }
            }
        }
    }
    for version in ["4.25.2", "4.39.0", "4.39.0-pre", "5.38.0", "4.38", "4.38.x", "4.+38.0", ""] {
        let expected = format!(
            "byte 7: the module was compiled by Lean {version:?} (.olean version 5), \
             but this release reads Lean 4.26 to 4.38"
        );
        assert_error(read_as("4.38", version), &expected);
    }
    assert_error(read_edited(&sandbox, "4.38", |bytes| bytes[5] = 6), "version 6 and flags 0");
    assert_error(read_edited(&sandbox, "4.38", |bytes| bytes[6] = 1), "version 5 and flags 1");
    assert_error(read_edited(&sandbox, "4.37", |bytes| bytes[6] = 3), "version 4 and flags 3");
}

#[test]
fn objects_of_another_layout_are_refused() {
    let sandbox = convert_small_module(&["closures", "4.37", "4.38"]);
    let relabel = |variant, format: [u8; 2], version| {
        read_edited(&sandbox, variant, |bytes| {
            bytes[5..7].copy_from_slice(&format);
            set_lean_version(bytes, version);
        })
    };
    assert_error(
        relabel("closures", [4, 1], "4.37.0"),
        "a ModuleData, found an object with tag 0, 5",
    );
    assert_error(relabel("4.37", [3, 1], "4.36.0"), "a ModuleData, found an object with tag 0, 7");
    assert_error(
        relabel("4.38", [4, 1], "4.37.0"),
        "a natural number, found an object with tag 248",
    );
    let mut command = sandbox
        .create_command(&format!("check-proof --lean-module Small --only sampleBytes {KERNELS}"));
    RunOutput::from(command.env("LEAN_PATH", "edited"))
        .assert_exit_code(2)
        .assert_contains("expected a literal, found an object with tag 2");
    assert_error(relabel("", [3, 1], "4.36.0"), "byte 88: the file has");
}

#[test]
fn damaged_sections_numbers_and_flags_are_refused() {
    let sandbox = convert_small_module(&["4.38"]);
    let original = std::fs::read(sandbox.get_path("4.38/Small.olean")).unwrap();
    let read_with_word =
        |offset, word| read_edited(&sandbox, "4.38", |bytes| set_word(bytes, offset, word));
    let (data_size, end) = (get_word(&original, 88), original.len() - 8);
    for (offset, word) in
        [(88, data_size - 8), (88, data_size + 8), (88, u64::MAX), (end, 1), (end, 1 << 32)]
    {
        assert_error(read_with_word(offset, word), "byte 88: the file has");
    }
    for length in [96, end, end + 16] {
        let result = read_edited(&sandbox, "4.38", |bytes| bytes.resize(length, 0));
        assert_error(result, &format!("the file has {length} bytes"));
    }
    assert_error(read_with_word(96, 1), "byte 96: the field 0x1 does not point");
    // The byte arrays of 2^63 and 2^64: a header, a size, a capacity, then the digits.
    let find_array = |contents: &[u64]| {
        let size = 8 * contents.len() as u64;
        let words = [&[size, size], contents].concat();
        let pattern = Vec::from_iter(words.into_iter().flat_map(u64::to_le_bytes));
        original.windows(pattern.len()).position(|window| window == pattern).unwrap() - 8
    };
    let (one_digit, two_digits) = (find_array(&[1 << 63]), find_array(&[0, 1]));
    for (array, offset, word, size) in [
        (one_digit, 24, (1 << 63) - 1, 8),
        (two_digits, 32, 0, 16),
        (two_digits, 8, 12, 12),
        (two_digits, 8, 0, 0),
    ] {
        let expected = format!("byte {array}: the big number of {size} bytes is not normalized");
        assert_error(read_with_word(array + offset, word), &expected);
    }
    assert_error(read_with_word(one_digit + 8, u64::MAX), &format!("byte {one_digit}: truncated"));
    // Another element size, then the tag of a big number in earlier layouts.
    for (offset, byte) in [(6, 8), (7, 250)] {
        let result = read_edited(&sandbox, "4.38", |bytes| bytes[one_digit + offset] = byte);
        assert_error(result, &format!("byte {one_digit}: expected a natural number"));
    }
    let inductive = find_object(&original, 6, 0);
    let result = read_edited(&sandbox, "4.38", |bytes| bytes[inductive + 7 * 8 + 6] = 2);
    assert_error(result, &format!("byte {inductive}: expected a Bool, found the scalar 2"));
}

#[test]
fn a_trie_must_have_exactly_the_checked_constants() {
    let cases = [
        ("substituted", "differs from `constants` at `"),
        ("incomplete", "differs from `constants` at `"),
        ("misplaced", "differs from `constants` at `"),
        ("extra", "differs from `constants` at `extra`"),
        ("absent", "the field 0x1 does not point"),
        ("shared", "expand to more than"),
    ];
    let sandbox = convert_small_module(&cases.map(|(variant, _)| variant));
    for (variant, expected) in cases {
        assert_error(read_variant(&sandbox, variant, "Small"), expected);
    }
}

#[test]
fn a_module_with_parts_has_the_same_constants_in_each_layout() {
    let sandbox = Sandbox::new();
    run_lean_script(&sandbox, "Layouts.lean", &["Init.Prelude", "closures", "4.37"]);
    let library = sandbox.run_lean(&["--print-libdir"]);
    let read_digests = |directory: &str| {
        let export = read_variant(&sandbox, directory, "Init.Prelude").unwrap();
        assert!(export.violations.is_empty() && export.environment.len() > 1500);
        BTreeSet::from_iter(digest_constants(&export))
    };
    let expected = read_digests(library.trim());
    assert!(read_digests("closures") == expected && read_digests("4.37") == expected);
}

#[test]
fn lean_438_has_feature_flags_and_byte_literals() {
    let sandbox = convert_small_module(&["4.37", "4.38"]);
    let find_kind = |export: &Export, name: &str| {
        let position = export.environment.position(export.store.find_path(name).unwrap());
        export.environment.constants()[position.unwrap()].kind.clone()
    };
    let find_inductive = |export: &Export, name: &str| -> Inductive {
        let Kind::Inductive(inductive) = find_kind(export, name) else { panic!("{name}") };
        *inductive
    };
    let [old, new] = ["4.37", "4.38"].map(|name| read_variant(&sandbox, name, "Small").unwrap());
    for (name, expected) in [
        ("Exists", &["impredicative"][..]),
        ("Eq", &["k", "large_elimination"]),
        ("Stream", &["projections", "large_elimination"]),
        ("Array", &["projections", "eta", "large_elimination"]),
    ] {
        let (old, new) = (find_inductive(&old, name), find_inductive(&new, name));
        assert_eq!(new.features.to_array(), Features::KEYS.map(|key| expected.contains(&key)));
        assert_eq!((old.features, old.reflexive), (Features::default(), name == "Stream"));
        assert_eq!((new.recursive, new.reflexive), (name == "Stream", false));
    }
    let Kind::Definition(value, _) = find_kind(&new, "sampleBytes") else { panic!() };
    let Term::Bytes(bytes) = new.store.term(value) else { panic!("{:?}", new.store.term(value)) };
    assert_eq!(new.store.bytes(bytes), [0, 255]);
    let get_position = |name| new.environment.position(new.store.find_path(name).unwrap());
    assert!(get_position("UInt8.ofNat") < get_position("sampleBytes"));
}

#[test]
fn the_kernels_accept_a_module_in_each_layout() {
    let sandbox = convert_small_module(&["closures", "4.37", "4.38"]);
    let run_check = |variant: &str, options: &str| {
        let arguments =
            format!("check-proof --lean-module Small --format json {KERNELS} {options}");
        let mut command = sandbox.create_command(&arguments);
        RunOutput::from(command.env("LEAN_PATH", variant)).assert_exit_code(0).parse_json()
    };
    for variant in ["closures", "4.37", "4.38"] {
        let report = run_check(variant, "");
        for id in ["bytes_eq", "scalar_succ", "digit_succ"] {
            assert_eq!(find_row(&report, id)["agreement"], "unanimous_accept", "{variant}: {id}");
        }
    }
    // Only the literal mentions `UInt8.ofNat`.
    let report = run_check("4.38", "--only sampleBytes");
    assert_eq!(find_row(&report, "UInt8.ofNat")["agreement"], "unanimous_accept");
    assert_eq!(report["modules"][0]["lean_version"], "4.38.0");
}

#[test]
fn modules_of_two_editions_are_refused() {
    let sandbox = convert_small_module(&["4.37", "4.38"]);
    sandbox.compile_module("Importer", "prelude\nimport Small");
    let replace_module = |variant: &str| {
        let source = sandbox.get_path(variant).join("Small.olean");
        std::fs::copy(source, sandbox.get_path("Small.olean")).unwrap();
    };
    sandbox.check_modules(&format!("--lean-module Importer {KERNELS}")).assert_exit_code(0);
    replace_module("4.37");
    sandbox
        .check_modules(&format!("--lean-module Importer {KERNELS}"))
        .assert_exit_code(2)
        .assert_contains("edition lean-4.37)");
    replace_module("4.38");
    for roots in ["--lean-module Importer", "--lean-module Small --lean-module Init.Prelude"] {
        sandbox
            .check_modules(&format!("{roots} {KERNELS}"))
            .assert_exit_code(2)
            .assert_contains("module Small (Lean \"4.38.0\", edition lean-4.38)")
            .assert_contains("edition lean-4.26)")
            .assert_contains("are in different editions");
    }
}
