//! Which modules may import which, and that the embedded data is well formed.

#[path = "architecture/analysis.rs"]
mod analysis;
mod common;
#[path = "architecture/injected.rs"]
mod injected;
#[path = "architecture/rules.rs"]
mod rules;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use analysis::{SourceFile, Sources, analyze_sources, has_prefix};
use common::get_crate_root;
use verum::kernel::{Form, Rule};
use verum::runner::builtin::{self, Part};
use verum::syntax::Layer;

static SOURCES: LazyLock<Sources> = LazyLock::new(|| read_sources("src", "rs"));
static FILES: LazyLock<Vec<SourceFile>> = LazyLock::new(|| analyze_sources(&SOURCES));

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

fn read_sources(directory: &str, extension: &str) -> Sources {
    let mut sources = Sources::new();
    for path in list_files(&get_crate_root().join(directory)) {
        if path.extension() == Some(extension.as_ref()) {
            let name = path.strip_prefix(get_crate_root()).unwrap().display().to_string();
            sources.insert(name, std::fs::read_to_string(path).unwrap());
        }
    }
    assert!(!sources.is_empty(), "{directory} has no .{extension} file");
    sources
}

#[track_caller]
fn assert_no_violations(violations: Vec<String>) {
    assert!(violations.is_empty(), "{}", violations.join("\n"));
}

#[test]
fn each_layer_imports_only_lower_layers() {
    assert_no_violations(rules::check_layers(&FILES));
}

#[test]
fn kernels_a_and_b_use_only_syntax_and_the_interface() {
    for kernel in rules::KERNELS {
        assert!(FILES.iter().any(|file| file.module == ["kernel", kernel]), "no module {kernel}");
    }
    assert_no_violations(rules::check_kernels(&FILES));
    assert_no_violations(rules::check_kernel_words(&SOURCES));
}

/// Otherwise a rename in `syntax` would disable the rule that forbids a function.
#[test]
fn each_function_that_is_forbidden_in_kernels_exists() {
    for name in rules::SPELLING_LOOKUPS.split_whitespace().chain([rules::SHARED_TRAVERSAL]) {
        let mut files = FILES.iter().filter(|file| has_prefix(&file.module, "syntax"));
        assert!(files.any(|file| file.identifiers.contains(name)), "syntax has no `{name}`");
    }
}

#[test]
fn only_the_runner_calls_the_driver() {
    assert_no_violations(rules::check_driver_calls(&FILES));
}

#[test]
fn the_only_unsafe_block_maps_a_file() {
    assert_eq!(rules::find_unsafe(&SOURCES), ["src/format/olean/region.rs"]);
}

#[test]
fn the_upper_layers_have_no_import_cycle() {
    assert_no_violations(rules::check_cycles(&FILES));
}

/// The comment on a cache cites its regression certificates, or the file that contains them.
#[test]
fn each_certificate_that_a_kernel_cites_is_in_the_battery() {
    let entries = builtin::load_battery(&[Part::Canonical, Part::Rules, Part::Regressions]).entries;
    let files = list_files(&get_crate_root().join("battery"));
    let exists = |citation: &str| {
        let is_cited = |path: &PathBuf| path.ends_with(Path::new(citation).with_extension("json"));
        entries.iter().any(|entry| entry.id == citation) || files.iter().any(is_cited)
    };
    assert_no_violations(rules::check_citations(&SOURCES, exists));
    let citations = rules::find_citations(&SOURCES);
    assert!(citations.len() >= 70, "only {} citations were checked", citations.len());
    for kernel in rules::KERNELS {
        assert!(citations.iter().any(|(path, _)| path.contains(kernel)), "{kernel} cites nothing");
    }
}

#[test]
fn the_reference_checker_is_total_and_imports_no_proofs() {
    let forbidden = ["partial", "unsafe", "implemented_by", "extern", "sorry", "native_decide"];
    for (path, text) in read_sources("lean", "lean") {
        let mut pieces = text.split("/-");
        let head = pieces.next().unwrap();
        let tails = pieces.map(|piece| piece.split_once("-/").map_or(piece, |(_, code)| code));
        let text = [head].into_iter().chain(tails).collect::<Vec<_>>().join(" ");
        let lines: Vec<_> = text.lines().map(|line| line.split("--").next().unwrap()).collect();
        let code = lines.join("\n");
        let is_under = |name: &str| path.starts_with(&format!("lean/Verum/{name}"));
        if ["Check", "Syntax", "Spec", "Sound"].into_iter().any(is_under) {
            let mut words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
            assert_eq!(words.find(|word| forbidden.contains(word)), None, "in {path}");
        }
        if !is_under("Spec") && !is_under("Sound") {
            assert!(
                !code.contains("import Verum.Sound") && !code.contains("import Verum.Spec"),
                "{path}"
            );
        }
    }
}

#[test]
fn each_builtin_certificate_has_an_expected_outcome_and_a_valid_rule() {
    let list_entries =
        |part| builtin::load_battery(&[part]).entries.into_iter().map(move |entry| (entry, part));
    for (entry, part) in
        [Part::Canonical, Part::Rules, Part::Regressions].into_iter().flat_map(list_entries)
    {
        let id = &entry.id;
        assert!(entry.expected.is_some(), "{id} has no expected_outcome");
        let parse_rule =
            |name: &Option<String>| name.as_deref().map(|name| Rule::from_name(name).expect(id));
        let (tested_rule, rejecting_rule) =
            (parse_rule(&entry.rule), parse_rule(&entry.rejected_by));
        assert!(
            rejecting_rule.is_none_or(|rule| rule.form() == Form::Judgement),
            "the rejected_by of {id} is an equation"
        );
        if part == Part::Rules {
            let tested_rule = tested_rule.expect(id);
            assert!(
                tested_rule.layer() == Layer::Full || entry.layer == Layer::Core,
                "{id} is not core"
            );
            assert!(
                tested_rule.form() == Form::Equation
                    || rejecting_rule.is_none_or(|rule| rule == tested_rule),
                "{id}"
            );
        }
    }
}
