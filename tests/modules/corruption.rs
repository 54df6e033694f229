//! Corrupted, unusual and oversized `.olean` files.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use verum::format::{Bounds, Export};
use verum::syntax::{Natural, Term};

use crate::common::Sandbox;
use crate::support::{HEADER_SIZE, find_object, get_word, read_module, run_lean_script, set_word};

fn forge_modules(set: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    run_lean_script(&sandbox, "Forge.lean", &[set]);
    sandbox
}

fn read_forged(sandbox: &Sandbox, name: &str) -> Result<Export, String> {
    read_module(&[sandbox.get_path("")], name, Bounds::default())
}

fn get_base_address(bytes: &[u8]) -> u64 {
    get_word(bytes, HEADER_SIZE - 8)
}

#[test]
fn random_corruption_gives_an_error_or_an_environment() {
    let sandbox = forge_modules("samples");
    run_lean_script(&sandbox, "Layouts.lean", &["Sample", "4.37", "4.38"]);
    for (directory, case_count) in [(".", 4000), ("4.37", 1000), ("4.38", 3000)] {
        check_random_corruption(&sandbox, directory, case_count);
    }
}

fn check_random_corruption(sandbox: &Sandbox, directory: &str, case_count: u32) {
    let read_sample = || read_module(&[sandbox.get_path(directory)], "Sample", Bounds::default());
    assert_eq!(read_sample().unwrap().environment.len(), 6);
    let file_names = ["olean", "olean.private"].map(|part| format!("{directory}/Sample.{part}"));
    let originals =
        file_names.each_ref().map(|name| std::fs::read(sandbox.get_path(name)).unwrap());
    let config =
        ProptestConfig { cases: case_count, failure_persistence: None, ..Default::default() };
    let random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let edits = prop::collection::vec((0..6u8, 0..1usize << 20, any::<u64>()), 1..3);
    let (error_count, success_count) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let property = |(part, edits): (usize, Vec<(u8, usize, u64)>)| {
        let mut bytes = originals[part].clone();
        let (size, mut length) = (bytes.len(), bytes.len());
        for (kind, position, value) in edits {
            let (offset, target) = (position % size / 8 * 8, value as usize % size / 8 * 8);
            let word = match kind {
                0 => get_word(&bytes, offset) ^ 1 << (value % 64),
                1 => get_base_address(&bytes).wrapping_add(target as u64),
                2 => get_word(&bytes, target),
                3 => value >> (value % 64),
                4 => u64::MAX - value % 4,
                _ => {
                    length = position % size;
                    continue;
                }
            };
            set_word(&mut bytes, offset, word);
        }
        sandbox.write_file(&file_names[part], &bytes[..length]);
        let result = read_sample();
        sandbox.write_file(&file_names[part], &originals[part]);
        if let Err(message) = &result {
            prop_assert!(message.contains("Sample"), "{message}");
        }
        if result.is_ok() { &success_count } else { &error_count }.update(|count| count + 1);
        Ok(())
    };
    TestRunner::new_with_rng(config, random).run(&(0..2usize, edits), property).unwrap();
    assert!(error_count.get() > case_count / 4 && success_count.get() > case_count / 40);
}

#[test]
fn errors_name_the_file_and_the_offset() {
    let sandbox = forge_modules("samples");
    let file_name = "Sample.olean.private";
    let original = std::fs::read(sandbox.get_path(file_name)).unwrap();
    let assert_error = |offset: usize, replacement: &[u8], expected: &str| {
        let mut bytes = original.clone();
        bytes[offset..offset + replacement.len()].copy_from_slice(replacement);
        sandbox.write_file(file_name, bytes);
        sandbox
            .check_modules("--lean-module Sample")
            .assert_exit_code(2)
            .assert_contains(&format!("{file_name}: {expected}"));
    };
    assert_error(0, b"OLEAN", "byte 0: the file does not start with `olean`");
    assert_error(5, &[4], "byte 5: the .olean header has version 4");
    assert_error(7, b"4.25.9\0", "byte 7: the module was compiled by Lean \"4.25.9\"");
    assert_error(7, b"4.39.0\0", "byte 7: the module was compiled by Lean \"4.39.0\"");
    assert_error(7, b"4.26.0\0", "byte 0: the header does not match");
    let application = find_object(&original, 2, 5);
    let address = get_base_address(&original) + application as u64;
    let cycle = format!("byte {application}: the field {address:#x} does not point to an earlier");
    assert_error(application + 8, &address.to_le_bytes(), &cycle);
    assert_error(application + 6, &[3], &format!("byte {application}: expected an expression"));
    // The corruption is in `d`, which the selection does not need.
    sandbox.check_modules("--lean-module Sample --only Nat").assert_exit_code(0);
    let array = find_object(&original, 0, 246);
    assert_error(array + 8, &[0xff; 8], &format!("byte {array}: truncated"));
}

#[test]
fn both_encodings_of_big_numbers_are_read() {
    let sandbox = forge_modules("samples");
    let read_number = |bytes: &[u8]| {
        let Export { store, environment, .. } =
            read_forged(sandbox.write_file("Number.olean", bytes), "Number")?;
        match store.term(environment.constants()[1].value().unwrap()) {
            Term::Nat(number) => Ok::<_, String>(store.nat(number).clone()),
            other => panic!("{other:?}"),
        }
    };
    let mut bytes = std::fs::read(sandbox.get_path("Number.olean")).unwrap();
    assert_eq!(read_number(&bytes), Ok((Natural::ONE << 130) + Natural::from(3u128 << 64 | 5)));
    sandbox
        .check_modules("--lean-module Number --max-digits 39")
        .assert_exit_code(2)
        .assert_contains("--max-digits");
    sandbox.check_modules("--lean-module Number --max-digits 40").assert_exit_code(1);
    sandbox
        .check_modules("--lean-module Number --max-input 0")
        .assert_exit_code(2)
        .assert_contains("--max-input");
    // Without GMP: a sign, a count and a pointer, then three 32-bit digits and padding.
    let object = find_object(&bytes, 0, 250);
    let digits_address = get_base_address(&bytes) + object as u64 + 32;
    bytes[6] = 0;
    for (index, word) in (1..).zip([0, 3, digits_address, 2 << 32 | 1, 9 << 32 | 7]) {
        set_word(&mut bytes, object + 8 * index, word);
    }
    assert_eq!(read_number(&bytes), Ok(Natural::from(7u128 << 64 | 2 << 32 | 1)));
    bytes[object + 8] = 1;
    assert!(read_number(&bytes).unwrap_err().contains("negative"));
}

#[test]
fn depth_and_sharing_are_bounded() {
    let sandbox = forge_modules("large");
    assert!(read_forged(&sandbox, "Deep").unwrap().store.term_count() > 200_000);
    sandbox
        .check_modules("--lean-module Deep --max-nesting 1000")
        .assert_exit_code(2)
        .assert_contains("--max-nesting");
    let Export { store, environment, .. } = read_forged(&sandbox, "Chain").unwrap();
    let get_name = |index| store.path(environment.declaration(index)[0].name);
    assert_eq!([0, 49_999].map(get_name), ["link.49999", "link.0"]);
    assert!(read_forged(&sandbox, "Shared").err().unwrap().contains("expand to more than"));
}
