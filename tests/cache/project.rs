//! The rows, the packages and the causes in the report on a project.

use serde_json::json;

use crate::common::{as_array, find_row, get_row_ids};
use crate::library::Kind::{Axiom, Definition, IllTyped, Theorem, Unsafe};
use crate::library::Library;

#[test]
fn a_dependency_has_rows_only_where_it_fails() {
    let library = Library::new();
    let dependency =
        [("fine", Theorem, &[][..]), ("broken", IllTyped, &[]), ("foreign", Unsafe, &[])];
    let main = [
        ("own", Theorem, &["fine"][..]),
        ("user", Definition, &["broken"]),
        ("risky", Unsafe, &[]),
    ];
    let report = library
        .write_module("Dep", &[], &dependency)
        .write_module("Main", &["Dep"], &main)
        .check_project(None);
    assert_eq!(get_row_ids(&report), ["broken", "own", "user"]);
    assert_eq!(
        find_row(&report, "broken")["source"],
        json!({"module": "Dep", "file": "src/Dep.lean", "line": null})
    );
    let summaries = as_array(&report["packages"]).iter().map(|package| {
        let counts = ["unanimous_accept", "unanimous_reject"].map(|key| &package["outcome"][key]);
        json!([
            package["name"],
            package["is_root"],
            package["module_count"],
            counts,
            package["skipped_count"],
            package["skipped"]
        ])
    });
    let expected = [
        json!(["dependency", false, 2, [3, 1], 1, []]),
        json!(["root", true, 1, [1, 1], 1, ["risky"]]),
    ];
    assert_eq!(Vec::from_iter(summaries), expected);
    assert_eq!(
        (&report["modules"][2]["package"], &report["status"]),
        (&json!("root"), &json!("failed"))
    );
}

#[test]
fn a_cause_leads_to_its_root_by_a_shortest_path() {
    let library = Library::new();
    let dependency = [
        ("assumed", Axiom, &[][..]),
        ("direct", Theorem, &["assumed"]),
        ("indirect", Theorem, &["direct"]),
        ("broken", IllTyped, &[]),
    ];
    let main = [
        ("far", Theorem, &["indirect"][..]),
        ("near", Theorem, &["indirect", "direct", "far"]),
        ("both", Theorem, &["assumed", "broken"]),
        ("last", Theorem, &["both"]),
    ];
    library.write_module("Dep", &[], &dependency).write_module("Main", &["Dep"], &main);
    for report in [library.check_project(None), library.check_main("--only near --only last")] {
        for (id, kind, root, via) in [
            ("direct", "axiom", "assumed", "assumed"),
            ("indirect", "axiom", "assumed", "direct"),
            ("far", "axiom", "assumed", "indirect"),
            ("near", "axiom", "assumed", "direct"),
            ("both", "declaration", "broken", "broken"),
            ("last", "declaration", "broken", "both"),
        ] {
            assert_eq!(
                find_row(&report, id)["cause"],
                json!({"kind": kind, "root": root, "via": via}),
                "{id}"
            );
        }
        assert_eq!(find_row(&report, "broken").get("cause"), None);
    }
}

/// The first pass accepts all of a cycle but one theorem, which the second pass must not accept.
#[test]
fn theorems_on_a_cycle_are_rejected() {
    let library = Library::new();
    let main = [
        ("a", Theorem, &["b"][..]),
        ("b", Theorem, &["c"]),
        ("c", Theorem, &["a"]),
        ("itself", Theorem, &["itself"]),
        ("fine", Theorem, &[]),
    ];
    let report = library.write_module("Main", &[], &main).check_project(None);
    for (id, ..) in main {
        let expected = if id == "fine" { "unanimous_accept" } else { "unanimous_reject" };
        assert_eq!(find_row(&report, id)["agreement"], expected, "{id}");
    }
}

#[test]
fn the_timings_name_the_slowest_declarations() {
    let library = Library::new();
    let names = Vec::from_iter((0..20).map(|index| format!("t{index}")));
    let declarations = Vec::from_iter(names.iter().map(|name| (&**name, Theorem, &[][..])));
    let report = library.write_module("Main", &[], &declarations).check_main("");
    let timings =
        as_array(&report["timings"]).iter().filter(|timing| timing["phase"] == "declaration");
    let (ids, times): (Vec<_>, Vec<_>) = timings
        .map(|timing| (timing["declaration"].as_str().unwrap(), timing["ms"].as_f64().unwrap()))
        .unzip();
    assert_eq!(ids.len(), 10);
    assert!(
        ids.iter().all(|id| get_row_ids(&report).contains(id)) && times.is_sorted_by(|a, b| a >= b)
    );
}
