//! Properties of the readers on any input, besides that they do not panic.

use verum::format::lean_printer::{LeanPrinter, PrintMode};
use verum::format::module::ModuleName;
use verum::format::ndjson::write_export;
use verum::format::olean::{ModuleRequest, read_modules};
use verum::format::{self, Battery, Bounds, Export, Input, notation};
use verum::kernel::{Limits, REGISTRY, Verdict, driver};
use verum::lean::project::SearchPath;
use verum::policy::baseline::SorryBaseline;
use verum::report::escape::needs_escape;
use verum::syntax::{Certificate, Store};

/// JSON, notation or an export, perhaps compressed.
/// A certificate that is read is the same when it is printed in
/// notation, or passed to a child process, and read again.
pub fn check_document(bytes: &[u8]) {
    match format::read_stored_input("input", bytes, Default::default()) {
        Ok(Input::Battery(battery)) => {
            for (entry, json) in battery.entries.iter().zip(battery.format_entries()) {
                let text = notation::format_entry(&battery.store, entry)
                    .expect("the certificate cannot be printed");
                assert_round_trip(&battery.store, &entry.certificate, text);
                assert_round_trip(&battery.store, &entry.certificate, json.into_owned());
            }
        }
        Ok(Input::Export(export)) => {
            check_lean_printer(&export);
            for declaration in export.environment.declarations() {
                let text = notation::format_declaration(&export.store, declaration);
                assert_ne!(text.expect("the declaration cannot be printed"), "");
            }
        }
        Err(error) => assert!(error.to_string().starts_with("input")),
    }
}

/// A printed declaration is within its limit, and has no control character but line feeds.
fn check_lean_printer(export: &Export) {
    const MAX_BYTES: usize = 1000;
    for mode in [PrintMode::Readable, PrintMode::Explicit] {
        let mut printer = LeanPrinter::new(export, mode, MAX_BYTES);
        for constant in export.environment.constants() {
            let text = printer.print_declaration(constant);
            assert!(text.trim_end_matches('…').len() <= MAX_BYTES, "{text}");
            assert!(!text.contains(|c| c != '\n' && needs_escape(c)), "{text:?}");
        }
    }
}

fn assert_round_trip(store: &Store, certificate: &Certificate, text: String) {
    let format_contents = |certificate: &Certificate| {
        let declarations: Vec<_> = certificate.environment.declarations().collect();
        let theory = certificate.environment.theory();
        format!("{theory:?} {declarations:?} {:?} {:?}", certificate.term, certificate.claimed_type)
    };
    let mut copy = Battery::default();
    copy.store = store.clone();
    if let Err(error) = copy.add_document("copy", text.clone().into(), Bounds::default()) {
        panic!("{error}\n{text}");
    }
    assert_eq!(
        format_contents(&copy.entries[0].certificate),
        format_contents(certificate),
        "{text}"
    );
}

/// The parts of a compiled module, each of which starts with the magic number and version. The
/// export of a module that is read has the same number of declarations when it is read again.
pub fn check_module(bytes: &[u8]) {
    let directory = tempfile::tempdir().unwrap();
    let is_start =
        |&offset: &usize| matches!(bytes[offset..], [b'o', b'l', b'e', b'a', b'n', 2..=5, ..]);
    let starts = (8..bytes.len()).step_by(8).filter(is_start).take(2);
    let offsets: Vec<_> = [0].into_iter().chain(starts).chain([bytes.len()]).collect();
    for (range, suffix) in offsets.windows(2).zip(["", ".server", ".private"]) {
        let path = directory.path().join(format!("Input.olean{suffix}"));
        std::fs::write(path, &bytes[range[0]..range[1]]).unwrap();
    }
    let (roots, bounds) = (&[ModuleName::parse("Input")], Bounds::default());
    let request = ModuleRequest { roots, only: &[], bounds, computes_digests: false };
    let export = match read_modules(&SearchPath(vec![directory.path().into()]), request) {
        Ok(export) => export,
        Err(error) => return assert!(error.to_string().contains("Input"), "{error}"),
    };
    check_lean_printer(&export);
    let mut text = Vec::new();
    write_export(&export.store, &export.environment, "", &mut text).unwrap();
    match format::read_input("export", &text[..], Default::default()) {
        Ok(Input::Export(copy)) => assert_eq!(copy.environment.len(), export.environment.len()),
        _ => assert!(export.environment.is_empty()),
    }
}

/// The entries of a sorry baseline are the same when they are written and read again.
pub fn check_baseline(bytes: &[u8]) {
    let Ok(baseline) = SorryBaseline::parse_text(&String::from_utf8_lossy(bytes)) else { return };
    let copy = SorryBaseline::parse_text(&SorryBaseline::format_text(&baseline.entries));
    assert_eq!(copy.unwrap().entries, baseline.entries);
    for name in &baseline.entries {
        assert!(baseline.match_use(name, false, None, |_| Some(name.clone())).is_excused);
    }
}

/// A problem, a zero byte and a proof. Every kernel accepts what is imported.
pub fn check_solver_output(bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    let (problem, proof) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let Ok(mut imported) = verum::import::import(problem, proof, Bounds::default()) else { return };
    imported.store.freeze();
    for &(name, kernel) in REGISTRY {
        let (store, certificate) = (&imported.store, &imported.certificate);
        let verdict =
            driver::check_certificate(kernel, store, certificate, Limits::default(), false);
        assert!(matches!(verdict, Verdict::Accept), "{name}: {verdict:?}");
    }
}

/// A challenge's configuration or a lock. Its names are normalized, and a lock reads back the same.
pub fn check_statements(bytes: &[u8]) {
    use verum::format::exact_name::normalize_name;
    use verum::policy::statements::{Config, Lock};

    let Ok(text) = str::from_utf8(bytes) else { return };
    if let Ok(config) = Config::parse(text) {
        assert!(!config.theorem_names.is_empty());
        config.iter_targets().for_each(|name| assert_eq!(normalize_name(name), *name));
    }
    if let Ok(lock) = Lock::parse(text) {
        assert!(lock.get_statement(&lock.statements[0].name).is_some());
        let mut copy = Vec::new();
        lock.write_json(&mut copy).unwrap();
        assert_eq!(Lock::parse(str::from_utf8(&copy).unwrap()).unwrap(), lock);
    }
}
