//! The result cache and shards never change a report. These tests write modules without Lean.

mod common;
#[path = "cache/library.rs"]
mod library;
#[path = "../benches/speed/olean_writer.rs"]
mod olean_writer;
#[path = "cache/project.rs"]
mod project;

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use common::{as_array, find_row, get_row_ids, wait_until};
use library::Kind::{Axiom, Definition, IllTyped, Theorem};
use library::{Library, generate_kind, list_cached_modules, strip_report};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::Value;
use verum::runner::cache::ResultCache;

const ALL_MODULES: [&str; 4] = ["Base", "Dep", "Other", "Main"];

/// `Main` imports `Dep` and `Other`. It has an axiom, a rejection and an inherited rejection.
fn create_sample_library() -> Library {
    let library = Library::new();
    library
        .write_module("Dep", &[], &[("assumed", Axiom, &[]), ("lemma", Theorem, &["assumed"])])
        .write_module("Other", &[], &[("broken", IllTyped, &[])])
        .write_module(
            "Main",
            &["Dep", "Other"],
            &[("a", Theorem, &["lemma"]), ("b", Theorem, &["broken"])],
        );
    library
}

/// The report with the cache, which must be that without it.
#[track_caller]
fn check_both_ways(library: &Library, options: &str) -> Value {
    let report = library.check_main(options);
    assert_eq!(
        strip_report(&report),
        strip_report(&library.check_main(&format!("{options} --no-cache")))
    );
    report
}

#[test]
fn an_edit_invalidates_the_module_and_its_importers() {
    let library = create_sample_library();
    assert!(list_cached_modules(&library.check_main("--no-cache")).is_empty());
    assert!(!library.0.get_path("cache").exists());
    assert!(list_cached_modules(&check_both_ways(&library, "")).is_empty());
    assert_eq!(list_cached_modules(&check_both_ways(&library, "")), ALL_MODULES);
    assert!(list_cached_modules(&library.check_main("--no-cache")).is_empty());
    library
        .run_check("cache", "--lean-module Main")
        .assert_contains("4 of 4 modules come from the cache");
    let report =
        check_both_ways(library.write_module("Other", &[], &[("broken", Theorem, &[])]), "");
    assert_eq!(list_cached_modules(&report), ["Base", "Dep"]);
    assert_eq!(find_row(&report, "b")["agreement"], "unanimous_accept");
}

#[test]
fn random_edits_give_the_same_reports_as_without_a_cache() {
    const MODULE_COUNT: usize = 6;
    // A name may be repeated, out of scope, or on a cycle.
    let declaration = (0..40usize, generate_kind(), prop::collection::vec(0..1000usize, 0..3));
    let module = (prop::collection::vec(declaration, 1..5), 0..1usize << MODULE_COUNT);
    let (edit, mut runner) = ((0..MODULE_COUNT, module, 1..4usize), TestRunner::deterministic());
    let library = Library::new();
    let module_names = Vec::from_iter((0..MODULE_COUNT).map(|index| format!("M{index}")));
    let module_names = Vec::from_iter(module_names.iter().map(String::as_str));
    library.write_module("Main", &module_names, &[]);
    module_names.iter().for_each(|name| _ = library.write_module(name, &[], &[]));
    let (mut declared_names, mut reports) = (vec![Vec::new(); MODULE_COUNT], Vec::new());
    for _ in 0..60 {
        let (index, (mut declarations, import_mask), jobs) =
            edit.new_tree(&mut runner).unwrap().current();
        declarations.sort_by_key(|declaration| declaration.0);
        declarations.dedup_by_key(|declaration| declaration.0);
        let format_name = |(number, kind, _): &(_, _, _)| match kind {
            Theorem | Axiom | IllTyped => format!("t{number}"),
            _ => format!("d{index}_{number}"),
        };
        declared_names[index] = declarations.iter().map(format_name).collect();
        let names = declared_names[..=index].concat();
        let choose_names =
            |choices: &[usize]| Vec::from_iter(choices.iter().map(|i| &*names[i % names.len()]));
        let mentions =
            Vec::from_iter(declarations.iter().map(|declaration| choose_names(&declaration.2)));
        let declarations = declared_names[index].iter().zip(&declarations).zip(&mentions);
        let declarations =
            Vec::from_iter(declarations.map(|((name, d), mentions)| (&**name, d.1, &mentions[..])));
        let imports = (0..index).filter(|other| (import_mask | import_mask >> 1) >> other & 1 == 1);
        let imports = Vec::from_iter(imports.map(|other| module_names[other]));
        library.write_module(module_names[index], &imports, &declarations);
        let report = library.check_main(&format!("--jobs {jobs}"));
        assert_eq!(strip_report(&report), strip_report(&library.check_main("--jobs 1 --no-cache")));
        reports.push(report);
    }
    let rows = Vec::from_iter(reports.iter().flat_map(|report| as_array(&report["rows"])));
    for kind in ["axiom", "declaration"] {
        assert!(rows.iter().any(|row| row["cause"]["kind"] == kind), "{kind}");
    }
    assert!(rows.iter().any(|row| row["id"].as_str().unwrap().contains(": ")));
    assert!(reports.iter().filter(|report| list_cached_modules(report).len() > 2).count() > 30);
}

#[test]
fn a_changed_policy_applies_to_cached_results() {
    let library = create_sample_library();
    assert_eq!(
        find_row(&library.check_main("--allow-all-axioms"), "a")["agreement"],
        "unanimous_accept"
    );
    for (options, expected) in
        [("", "unanimous_reject"), ("--allow-axiom assumed", "unanimous_accept")]
    {
        let report = check_both_ways(&library, options);
        assert_eq!(list_cached_modules(&report), ALL_MODULES);
        assert_eq!(find_row(&report, "a")["agreement"], expected);
    }
}

#[test]
fn other_limits_and_columns_have_their_own_entries() {
    let library = create_sample_library();
    library.check_main("--kernel proof_checker");
    assert!(list_cached_modules(&check_both_ways(&library, "")).is_empty());
    assert_eq!(
        list_cached_modules(&check_both_ways(&library, "--kernel proof_checker_nbe")),
        ALL_MODULES
    );
    assert_eq!(check_both_ways(&library, "--max-nesting 2")["status"], "no_verdict");
    // The second run shows that a result with a limit in it is not saved.
    for _ in 0..2 {
        let report = check_both_ways(&library, "--fuel 1 --allow-all-axioms");
        assert_eq!(
            (report["status"].as_str(), list_cached_modules(&report).len()),
            (Some("no_verdict"), 0)
        );
    }
}

#[test]
fn another_build_reads_no_entry() {
    let library = create_sample_library();
    let mut cache = ResultCache::new(&library.0.get_path("cache"));
    let expected = strip_report(&library.check_project(None));
    for (build_id, cached_count) in [("first", 0), ("second", 0), ("first", 4)] {
        cache.build_id = build_id;
        let report = library.check_project(Some(&cache));
        assert_eq!(
            (list_cached_modules(&report).len(), &strip_report(&report)),
            (cached_count, &expected)
        );
    }
}

#[test]
fn a_module_that_an_unrelated_one_renames_is_checked_again() {
    let library = create_sample_library();
    library.write_module("Twin", &[], &[("value", Definition, &[])]);
    library.write_module("Main", &[], &[("value", Definition, &["value"])]).check_main("");
    let arguments = "--lean-module Twin --lean-module Main --format json";
    let [report, expected] = ["", "--no-cache"]
        .map(|option| library.run_check("cache", &format!("{arguments} {option}")).parse_json());
    assert_eq!(strip_report(&report), strip_report(&expected));
    assert_eq!(list_cached_modules(&report), ["Base"]);
}

#[test]
fn a_damaged_entry_is_ignored_and_replaced() {
    let library = create_sample_library();
    let expected = strip_report(&library.check_main(""));
    let entries = library.list_entries();
    assert!(entries.len() >= 3 * ALL_MODULES.len());
    let contents = Vec::from_iter(entries.iter().map(|path| fs::read(path).unwrap()));
    for damage in 0..4 {
        for (index, path) in entries.iter().enumerate() {
            let mut bytes = contents[index].clone();
            match damage {
                0 => bytes.clear(),
                1 => drop(bytes.pop()),
                2 => bytes[0] ^= 1,
                _ => bytes.clone_from(&contents[(index + 1) % contents.len()]),
            }
            fs::write(path, bytes).unwrap();
        }
        for cached_count in [0, ALL_MODULES.len()] {
            let report = library.check_main("");
            assert_eq!(
                (list_cached_modules(&report).len(), &strip_report(&report)),
                (cached_count, &expected)
            );
        }
    }
}

#[test]
fn concurrent_runs_share_a_cache() {
    let library = create_sample_library();
    let expected = strip_report(&library.check_main("--no-cache"));
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                (0..3).for_each(|_| assert_eq!(strip_report(&library.check_main("")), expected))
            });
        }
    });
    assert_eq!(list_cached_modules(&library.check_main("")), ALL_MODULES);
}

#[test]
fn a_remembered_digest_does_not_survive_an_edit_in_place() {
    let library = Library::new();
    let write_main = |mention| {
        library.write_module(
            "Main",
            &[],
            &[("a", Theorem, &[]), ("b", Theorem, &[mention]), ("c", Theorem, &["a", "b"])],
        )
    };
    write_main("a");
    // Each module has three entries, and a fourth, with its digest, once its timestamps are old.
    wait_until("the digests are remembered", || {
        library.check_main("")["status"] == "passed" && library.list_entries().len() == 8
    });
    let path = library.0.get_path("Main.olean");
    let before = path.metadata().unwrap();
    write_main("b");
    File::open(&path).unwrap().set_modified(before.modified().unwrap()).unwrap();
    assert_eq!(path.metadata().unwrap().len(), before.len());
    assert_eq!(check_both_ways(&library, "")["status"], "failed");
}

#[test]
fn merged_shards_give_the_report_of_one_run() {
    let library = create_sample_library();
    for count in [1, 3, 6] {
        let mut ids = Vec::new();
        for number in 1..=count {
            let arguments = format!("--lean-module Main --shard {number}/{count} --format json");
            let report =
                library.run_check(&format!("shards{count}/{number}"), &arguments).parse_json();
            let has_rejection = get_row_ids(&report).contains(&"broken");
            assert_eq!(report["status"], if has_rejection { "failed" } else { "passed" });
            ids.extend(get_row_ids(&report).into_iter().map(String::from));
        }
        let script = format!("rm -rf cache; mkdir cache; cp -R shards{count}/*/results cache");
        library.0.run_script(&script).assert_exit_code(0);
        let report = check_both_ways(&library, "");
        assert_eq!(list_cached_modules(&report), ALL_MODULES);
        let mut expected = get_row_ids(&report);
        expected.sort_unstable();
        ids.sort();
        assert_eq!(ids, expected);
    }
    for options in ["--shard 0/2", "--shard 1/2 --no-cache", "--shard 1/2 --only a"] {
        library.run_check("cache", &format!("--lean-module Main {options}")).assert_exit_code(2);
    }
}

#[test]
fn a_cache_that_cannot_be_written_fails_only_a_shard() {
    let library = Library::new();
    library.0.write_file("file", "");
    library
        .run_check("file", "--lean-module Base")
        .assert_exit_code(0)
        .assert_contains("cannot be written");
    library
        .run_check("file", "--lean-module Base --shard 1/1")
        .assert_exit_code(2)
        .assert_contains("cannot be written");
}

#[test]
fn entries_that_are_old_or_beyond_the_size_limit_are_evicted() {
    let library = create_sample_library();
    let mut cache = ResultCache::new(&library.0.get_path("cache"));
    let set_age = |days: u64| {
        let marker = library.0.get_path("cache/results/last-eviction");
        for path in library.list_entries().into_iter().chain([marker]) {
            let time = SystemTime::now() - Duration::from_hours(24 * days);
            File::open(path).unwrap().set_modified(time).unwrap();
        }
    };
    let check_version = |kind, cache: &ResultCache| {
        let report =
            library.write_module("Main", &["Dep"], &[("a", kind, &[])]).check_project(Some(cache));
        list_cached_modules(&report).len()
    };
    assert_eq!(check_version(Theorem, &cache), 0);
    set_age(29);
    assert_eq!([Definition, Theorem].map(|kind| check_version(kind, &cache)), [2, 3]);
    // The entries that this run reads stay, and those of the other version go.
    set_age(31);
    assert_eq!([Definition, Theorem].map(|kind| check_version(kind, &cache)), [3, 2]);
    set_age(2);
    cache.eviction_policy.max_bytes = 200;
    check_version(Theorem, &cache);
    let size: u64 = library.list_entries().iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!((1..=200).contains(&size), "{size}");
}
