//! Certificates as exports: the verdict is the same, and the text is what lean4export would write.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;
use verum::format::ndjson::write_declarations;
use verum::format::{Export, Input, ReadOptions, read_input};
use verum::fuzz::generate::{Generator, Plan};
use verum::kernel::{Limits, Outcome, Problem, REGISTRY, Task, driver};
use verum::report::model::Fragment;
use verum::runner::builtin::{Part, load_battery};
use verum::runner::{Gap, export_certificate};
use verum::syntax::{Certificate, Store};

fn parse_input(text: &[u8]) -> Input {
    read_input("input", text, ReadOptions::default()).unwrap()
}

fn write_text(store: &Store, certificate: &Certificate) -> Result<String, Gap> {
    let Export { store, environment, .. } = export_certificate(store, certificate)?;
    let mut text = Vec::new();
    write_declarations(&store, &environment, &Vec::from_iter(0..environment.len()), &mut text)
        .unwrap();
    Ok(String::from_utf8(text).unwrap())
}

/// Ids count up, no node is repeated, and each level parameter has its level.
fn assert_canonical(text: &str) {
    let (mut nodes, mut next_ids) = (HashSet::new(), [("in", 1), ("il", 1), ("ie", 0)]);
    for line in text.lines() {
        let mut record: BTreeMap<String, Value> = serde_json::from_str(line).unwrap();
        for param in record.values().filter_map(|fields| fields["levelParams"].as_array()).flatten()
        {
            assert!(nodes.contains(&format!(r#"{{"param":{param}}}"#)), "{line}");
        }
        if let Some((key, id)) = next_ids.iter_mut().find(|(key, _)| record.contains_key(*key)) {
            assert_eq!(record.remove(*key), Some((*id).into()), "{line}");
            assert!(nodes.insert(serde_json::to_string(&record).unwrap()), "{line}");
            *id += 1;
        }
    }
}

/// Whether `certificate` has an export. Kernel B, which has no part in the translation, must give
/// the export's text the certificate's outcome.
fn check_round_trip(id: &str, store: &Store, certificate: &Certificate) -> Result<(), Gap> {
    let text = write_text(store, certificate)?;
    assert_canonical(&text);
    let (kernel, limits) = (REGISTRY[1].1, Limits::default());
    let expected = driver::check_certificate(kernel, store, certificate, limits, false).outcome();
    let Input::Export(Export { store, environment, .. }) = &parse_input(text.as_bytes()) else {
        panic!("{id} is not read as an export")
    };
    assert_eq!(environment.theory(), certificate.environment.theory(), "{id}");
    let problem = Problem { store, environment, limits, explain: false };
    let tasks = (0..environment.len()).map(Task::Declaration);
    let (_, verdict) = driver::run_until_failure(kernel, problem, tasks).unwrap();
    assert_eq!(verdict.outcome(), expected, "{id}: {verdict:?}");
    assert!(matches!(expected, Outcome::Accept | Outcome::Reject), "{id}");
    Ok(())
}

/// Nine in ten must have an export, and only a few in a thousand may change their verdict.
fn assert_mostly_expressible(results: &[(String, Result<(), Gap>)]) {
    let expressible_count = results.iter().filter(|(_, result)| result.is_ok()).count();
    let is_unfaithful = |pair: &&(_, _)| matches!(pair.1, Err(Gap::UnfaithfulTranslation));
    let unfaithful = Vec::from_iter(results.iter().filter(is_unfaithful).map(|pair| &pair.0));
    println!(
        "{expressible_count} of {} are expressible; unfaithful: {unfaithful:?}",
        results.len()
    );
    assert!(10 * expressible_count >= 9 * results.len());
    assert!(200 * unfaithful.len() <= results.len());
}

#[test]
fn the_battery_has_the_same_verdicts_as_exports() {
    let battery = load_battery(&[Part::Canonical, Part::Rules, Part::Regressions]);
    let results = battery.entries.iter().map(|entry| {
        (entry.id.clone(), check_round_trip(&entry.id, &battery.store, &entry.certificate))
    });
    assert_mostly_expressible(&Vec::from_iter(results));
}

#[test]
fn a_campaign_has_the_same_verdicts_as_exports() {
    let plans = [Fragment::Core, Fragment::Lean, Fragment::Full]
        .map(|fragment| Plan::new(17, fragment, None));
    let mut generator = Generator::default();
    let check_case = |number: u64| {
        let (id, mut store) = (format!("case {number}"), Store::default());
        let case = generator.generate_case(&plans[number as usize % 3], number / 3, &mut store);
        store.freeze();
        let result = check_round_trip(&id, &store, &case.certificate);
        (id, result)
    };
    assert_mostly_expressible(&Vec::from_iter((0..1500).map(check_case)));
}

/// The last constant of each declaration in the export of the certificate `text`, with its level
/// parameters.
fn list_declarations(text: &str) -> Vec<String> {
    let Input::Battery(battery) = parse_input(text.as_bytes()) else { panic!("{text}") };
    let certificate = &battery.entries[0].certificate;
    check_round_trip(text, &battery.store, certificate).unwrap();
    let Export { store, environment, .. } =
        export_certificate(&battery.store, certificate).unwrap();
    let constants = environment.declarations().map(|constants| constants.last().unwrap());
    Vec::from_iter(constants.map(|constant| {
        let names = std::iter::once(&constant.name).chain(&constant.level_params);
        Vec::from_iter(names.map(|&name| store.path(name))).join(" ")
    }))
}

#[test]
fn an_export_has_only_the_prelude_that_it_uses() {
    assert_eq!(list_declarations("Universe u : Universe (succ u)"), ["_verum.claim u"]);
    assert_eq!(
        list_declarations("refl Prop : Id (Sort 1) Prop Prop"),
        ["_verum.Id.Type.rec u_1 u", "_verum.Id u", "_verum.claim"]
    );
}

#[test]
fn a_certificate_cannot_name_the_prelude() {
    let text = "def _verum.claim : Sort 1 := Prop\nclaim _verum.claim : Sort 1";
    assert_eq!(list_declarations(text), ["_verum'.claim", "_verum.claim"]);
}

#[test]
fn generated_constants_are_complete_and_have_leans_level_names() {
    let text = "quotient Quot.{w} : Π (A : Sort w) (r : A → A → Prop). Sort w with part type
                claim Prop : Sort 1";
    let expected =
        ["Eq.rec u_1 u", "Quot u", "Quot.mk u", "Quot.lift u v", "Quot.ind u", "_verum.claim"];
    assert_eq!(list_declarations(text), expected);
    let text = text.replace("Sort w with", "Sort (max 1 w) with");
    assert_eq!(list_declarations(&format!("theory \"lean-4.38\" {text}")), expected);
    let text = format!("{}claim Prop : Sort 1", include_str!("../data/kernel/box.txt"));
    assert_eq!(list_declarations(&text), ["Box.rec u", "_verum.claim"]);
}
