//! Inputs in gzip, Zstandard and xz.

mod common;

use std::io::Write;

use common::{Sandbox, create_sample_battery};
use sha2::{Digest, Sha256};

const EXPORT: &[u8] = include_bytes!("data/export.ndjson");

/// The name of a format in messages, and its encoder.
type Codec = (&'static str, fn(&[u8]) -> Vec<u8>);

const CODECS: [Codec; 3] = [("gzip", encode_gzip), ("Zstandard", encode_zstd), ("xz", encode_xz)];

fn encode_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn encode_zstd(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn encode_xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 0).unwrap()
}

#[test]
fn a_compressed_input_gives_the_same_rows_and_the_digest_of_its_stored_bytes() {
    let battery = create_sample_battery().to_string();
    let utf16: Vec<_> = "\u{feff}Prop : Prop".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sandbox = Sandbox::new();
    // `(S` is also a valid zlib header, and `1:1` is shorter than a magic number.
    for text in [EXPORT, battery.as_bytes(), b"(Sort 0) : Prop", b"1:1", &utf16] {
        let expected = sandbox.write_file("f", text).run_report("check-proof f", 1)["rows"].take();
        for (name, encode) in CODECS {
            let stored = encode(text);
            let report = sandbox.write_file("f", &stored).run_report("check-proof f", 1);
            assert_eq!(report["rows"], expected, "{name}");
            assert_eq!(report["inputs"][2]["sha256"], hex::encode(Sha256::digest(&stored)));
        }
    }
}

#[test]
fn every_member_of_a_stream_is_checked_and_passed_to_a_child_as_text() {
    // The first member has only valid declarations.
    let lines = EXPORT.split_inclusive(|&byte| byte == b'\n');
    let (valid, invalid) = EXPORT.split_at(lines.take(19).map(<[u8]>::len).sum());
    let skippable_frame = [0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 7];
    let streams = CODECS.map(|(_, encode)| [encode(valid), encode(invalid)].concat());
    let sandbox = Sandbox::new();
    sandbox.write_file("text", EXPORT).write_file("copy.sh", r#"cp "$1" copy; exit 1"#);
    for stored in streams.iter().chain([&[&skippable_frame, &*streams[1]].concat()]) {
        sandbox.write_file("f", stored);
        let script = "cat f | verum check-proof - --external 'copy=sh copy.sh'";
        sandbox.run_script(script).assert_exit_code(1).assert_contains("usesThat");
        sandbox.run_script("cmp text copy && rm copy").assert_exit_code(0);
    }
}

#[test]
fn a_damaged_stream_has_no_verdict() {
    let sandbox = Sandbox::new();
    for (name, encode) in CODECS {
        let stored = encode(EXPORT);
        let flip_bit = |index: usize| {
            let mut bytes = stored.clone();
            bytes[index] ^= 1;
            bytes
        };
        // The parser fails on the first line, before the decoder reaches the damage.
        let early_error = [encode(&[b"2.0.0\n", &[b' '; 1 << 20][..]].concat()), flip_bit(99)];
        for (bytes, cause) in [
            (stored[..8].to_vec(), "is truncated"),
            (stored[..stored.len() / 2].to_vec(), "is truncated"),
            (stored[..stored.len() - 1].to_vec(), "is truncated"),
            (flip_bit(stored.len() - 1), "cannot be decompressed"),
            (flip_bit(stored.len() / 2), ""),
            ([&stored, EXPORT].concat(), "cannot be decompressed"),
            (early_error.concat(), ""),
        ] {
            let output = sandbox.write_file("f", bytes).run_verum("check-proof f");
            output.assert_exit_code(2).assert_contains(&format!("f: the {name} stream {cause}"));
        }
    }
}

#[test]
fn a_decompression_bomb_reaches_a_limit() {
    let sandbox = Sandbox::new();
    let header = EXPORT.split_inclusive(|&byte| byte == b'\n').next().unwrap();
    let blank_line = [&[b' '; (1 << 19) - 1][..], b"\n"].concat();
    for (name, encode) in CODECS {
        // 5 GiB of lines, each of which is within `--max-input`.
        sandbox.write_file("f", [encode(header), encode(&blank_line).repeat(10_000)].concat());
        let output = sandbox.run_verum("check-proof f").assert_exit_code(2);
        output.assert_contains(&format!("f: the {name} stream expands "));
        sandbox.write_file("f", encode(&[b'x'; 2 << 20]));
        let output = sandbox.run_verum("check-proof f --max-input 1").assert_exit_code(2);
        output.assert_contains("raise --max-input");
    }
}

#[test]
fn no_certificate_is_added_to_a_compressed_battery() {
    let (sandbox, stored) =
        (Sandbox::new(), encode_gzip(create_sample_battery().to_string().as_bytes()));
    sandbox.write_file("battery", &stored).write_file("c", encode_xz(b"Prop : Sort 1"));
    let output = sandbox.run_verum("battery add battery c --id c").assert_exit_code(2);
    output.assert_contains("battery: the battery is compressed with gzip");
    assert_eq!(std::fs::read(sandbox.get_path("battery")).unwrap(), stored);
    sandbox.run_verum("battery add new c --id c").assert_exit_code(0);
}

#[test]
fn a_compressed_problem_and_proof_are_imported() {
    let sandbox = Sandbox::new();
    for (name, encode) in CODECS {
        sandbox.write_file("problem", encode(include_bytes!("data/import/pigeons.cnf")));
        sandbox.write_file("proof", encode(include_bytes!("data/import/pigeons.blrat")));
        sandbox.run_verum(&format!("import problem proof -o {name}")).assert_exit_code(0);
        sandbox.run_verum(&format!("check-proof {name}")).assert_exit_code(0);
    }
}
