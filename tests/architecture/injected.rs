//! Each rule reports a violation that is injected into a small crate.

use crate::analysis::{SourceFile, Sources, analyze_sources};
use crate::rules::*;

/// A crate that satisfies every rule, with `additions` appended to its files.
fn create_sources(additions: &[(&str, &str)]) -> Sources {
    let base = [
        ("lib", "pub use runner::Panel;"),
        ("kernel/mod", "pub use interface::Agenda; pub use verdict::{Stop, Verdict};"),
        ("kernel/subst/mod", "use super::{Agenda, Stop}; #[cfg(test)] mod tests;"),
        ("runner/mod", "mod execute; mod panel; pub use panel::Panel;"),
        ("runner/panel", "pub struct Panel;"),
        ("runner/execute", "use crate::kernel::driver; fn f() { driver::run_tasks() }"),
    ];
    let mut sources = Sources::new();
    for (module, text) in base.iter().chain(additions) {
        *sources.entry(format!("src/{module}.rs")).or_default() += &format!("{text}\n");
    }
    sources
}

/// Asserts that `rule` reports the file of `module` exactly when `text` is added to it.
#[track_caller]
fn assert_violation(rule: fn(&[SourceFile]) -> Vec<String>, module: &str, text: &str) {
    assert_eq!(rule(&analyze_sources(&create_sources(&[]))), [""; 0]);
    let violations = rule(&analyze_sources(&create_sources(&[(module, text)])));
    let is_reported = violations.iter().any(|line| line.starts_with(&format!("src/{module}.rs ")));
    assert!(is_reported, "{module}: {text}: {violations:?}");
}

#[test]
fn an_import_is_found_in_every_syntactic_form() {
    for text in [
        "use crate::runner::Panel;",
        "use crate::{syntax::Term, runner::{self, Panel}};",
        "use super::super::runner as other;",
        "use self::super::super::runner::*;",
        "use crate::Panel;",
        "use crate::*;",
        "use crate as root; type T = root::runner::Panel;",
        "mod inner { use super::super::super::runner; }",
        "fn f() { use crate::runner::Panel; }",
        "fn f(_: Vec<crate::runner::Panel>) {}",
        "fn f() { assert!(g([crate::runner::h()])); }",
        "macro_rules! m { () => { S { field: $crate::runner::X } } }",
        "m! { use crate::{syntax, runner}; }",
        "#[error(\"{}\", crate::runner::X)] struct S;",
        "#[cfg(test)] mod tests {} use super::super::runner;",
        "#[cfg(not(test))] use crate::runner;",
    ] {
        assert_violation(check_layers, "import/file", text);
    }
}

#[test]
fn tests_comments_and_strings_import_nothing() {
    let text = r#"
        /// See [`crate::runner`].
        const TEXT: &str = "crate::runner";
        #[cfg(test)] use crate::runner;
        #[cfg(test)] mod tests { use crate::runner; }
        impl S { #[cfg(test)] fn f() { crate::runner::g() } }"#;
    let additions = [("import/file", text), ("kernel/subst/tests/more", "use crate::runner;")];
    assert_eq!(check_layers(&analyze_sources(&create_sources(&additions))), [""; 0]);
}

#[test]
fn each_layer_is_denied_the_modules_outside_its_imports() {
    let upper = "runner fuzz audit cli report::render";
    let not_below_runner = &format!("{upper} parallel report::model report::escape");
    for (layer, own_list, shared_list) in [
        ("syntax", "kernel format process lean policy manifest import", &**not_below_runner),
        ("process", "syntax kernel format lean policy manifest import", not_below_runner),
        ("parallel", "syntax kernel format process lean policy manifest import", upper),
        ("kernel", "format process lean policy manifest import", not_below_runner),
        ("format", "kernel process lean policy manifest import", not_below_runner),
        ("lean", "kernel policy manifest import report::model report::escape", upper),
        ("policy", "kernel process lean manifest import", not_below_runner),
        ("import", "kernel process lean policy manifest", not_below_runner),
        ("manifest", "format process lean policy import kernel::nbe", not_below_runner),
        ("report/model", "", upper),
        ("report/render", "runner fuzz audit cli", ""),
        ("runner", "fuzz audit cli report::render report::escape", ""),
        ("fuzz", "audit cli report::render", ""),
        ("fuzz/generate", "runner fuzz::campaign kernel kernel::subst kernel::nbe", ""),
        ("fuzz/generate", "kernel::driver kernel::REGISTRY kernel::Kernel", ""),
        ("audit", "cli report::render", ""),
        ("unknown", "syntax", ""),
    ] {
        for module in own_list.split_whitespace().chain(shared_list.split_whitespace()) {
            assert_violation(
                check_layers,
                &format!("{layer}/file"),
                &format!("use crate::{module};"),
            );
        }
    }
}

#[test]
fn a_kernel_is_denied_all_but_the_interface() {
    for (module, text) in [
        ("kernel/subst/mod", "use super::nbe::Value;"),
        ("kernel/nbe/file", "fn f() { super::super::subst::g() }"),
        ("kernel/nbe/file", "use crate::kernel::{Stop, driver};"),
        ("kernel/nbe/file", "use crate::kernel::verdict::Verdict;"),
        ("kernel/nbe/file", "use crate::kernel::REGISTRY;"),
        ("kernel/nbe/mod", "use super::*;"),
        ("kernel/nbe/file", "use std::{io, mem};"),
        ("kernel/nbe/file", "fn f() { std::env::var(name); }"),
        ("kernel/subst/mod", "fn f() { assert!(store.find_path(name)) }"),
    ] {
        assert_violation(check_kernels, module, text);
    }
    let sources = create_sources(&[("kernel/nbe/file", "fn f() { unsafe { println!() } }")]);
    assert_eq!(
        check_kernel_words(&sources),
        ["unsafe", "println"].map(|word| format!("src/kernel/nbe/file.rs uses `{word}`"))
    );
}

#[test]
fn a_second_caller_of_the_driver_is_found() {
    for text in [
        "use crate::kernel::driver::run_tasks as run;",
        "use crate::kernel; fn f() { kernel::driver::check_certificate() }",
        "use crate::kernel::*;",
        "use super::execute::driver;",
    ] {
        assert_violation(check_driver_calls, "runner/panel", text);
    }
}

#[test]
fn each_use_of_unsafe_is_counted() {
    let text = "// unsafe\nunsafe fn f() { m!(unsafe { is_unsafe }) }";
    assert_eq!(find_unsafe(&create_sources(&[("cli/file", text)])), ["src/cli/file.rs"; 2]);
}

#[test]
fn a_cycle_is_found_through_a_facade_and_at_any_length() {
    let count_edges = |additions: &[(&str, &str)]| {
        check_cycles(&analyze_sources(&create_sources(additions))).len()
    };
    let through_facade = ("runner/execute", "use super::Panel;");
    assert_eq!(count_edges(&[through_facade]), 0);
    assert_eq!(count_edges(&[through_facade, ("runner/panel", "use super::execute::f;")]), 2);
    let parent = ("cli/mod", "mod a; struct S; fn f() { a::g() }");
    assert_eq!(
        count_edges(&[parent, ("cli/a", "use super::b::h;"), ("cli/b", "use super::S;")]),
        3
    );
}

#[test]
fn a_citation_of_a_missing_certificate_is_found() {
    let text =
        "/// See `known-id`, `missing-id` and `K-App`.\nfn f() {} // `x - 1`, `missing.json`";
    assert_eq!(
        check_citations(&create_sources(&[("kernel/nbe/file", text)]), |id| id == "known-id"),
        ["missing-id", "missing.json"]
            .map(|id| format!("src/kernel/nbe/file.rs cites `{id}`, which is not in the battery"))
    );
}
