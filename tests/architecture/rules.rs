//! The architecture's rules. Each is a function from sources to violations.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::{SourceFile, Sources, has_prefix, list_words};

/// Each layer, and the modules that it may import. It may also import what those may. A file
/// belongs to the first layer that contains it.
const LAYERS: &[(&str, &[&str])] = &[
    ("syntax", &[]),
    ("process", &[]),
    ("parallel", &[]),
    ("kernel", &["syntax"]),
    ("format", &["syntax"]),
    ("lean", &["parallel", "process", "format"]),
    ("policy", &["format"]),
    ("import", &["format"]),
    ("manifest", &["kernel"]),
    ("report::escape", &[]),
    ("report::model", &["lean", "policy", "manifest"]),
    ("report", &["report::model"]),
    ("runner", &["parallel", "lean", "policy", "import", "manifest", "report::model"]),
    ("fuzz::generate", &["syntax", "format::notation", "kernel::rule", "kernel::Rule"]),
    ("fuzz", &["runner"]),
    ("audit", &["runner", "fuzz", "report::escape"]),
    ("cli", &["audit", "report"]),
];

/// The library's interface and the binary's entry point, which are above every layer.
const ROOT_FILES: [&str; 2] = ["src/lib.rs", "src/main.rs"];

pub const KERNELS: [&str; 2] = ["subst", "nbe"];

/// All that kernels A and B may import from `kernel`.
const KERNEL_INTERFACE: &str = "Agenda Kernel Limits Problem Task Rule Limit Mismatch Rejection Stop Dependant NameRecognizer \
     InitialFuel Worker WorkerArgument WorkerProposals";
const INTERFACE_MODULES: &str = "interface lookup rule verdict worker";

const IO_WORDS: &str =
    "unsafe print println eprint eprintln dbg fs process include include_str include_bytes";
const IO_MODULES: &str = "env fs io net os process";

/// The functions of `syntax` that find a name by its spelling, which bypasses the dependency check.
pub const SPELLING_LOOKUPS: &str =
    "find_path add_path find_component add_component find_name add_name";

/// The traversal in `syntax`. A bug in it would affect both kernels if they shared it.
pub const SHARED_TRAVERSAL: &str = "descend";

/// The functions of `kernel::driver` that run no kernel.
const DRIVER_UTILITIES: &str = "get_panic_message is_allocation_failure";

fn contains_word(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|other| other == word)
}

fn may_import(layer: &str, path: &[String]) -> bool {
    let imports = LAYERS.iter().filter(|(name, _)| *name == layer).flat_map(|(_, names)| *names);
    has_prefix(path, layer) || imports.into_iter().any(|import| may_import(import, path))
}

fn find_imports(file: &SourceFile, is_forbidden: impl Fn(&[String]) -> bool) -> Vec<String> {
    let forbidden = file.references.iter().filter(|path| is_forbidden(path));
    forbidden.map(|path| format!("{} imports crate::{}", file.path, path.join("::"))).collect()
}

pub fn check_layers(files: &[SourceFile]) -> Vec<String> {
    let check_file = |file: &SourceFile| match LAYERS
        .iter()
        .find(|(layer, _)| has_prefix(&file.module, layer))
    {
        Some(&(layer, _)) => find_imports(file, |path| {
            !may_import(layer, path) || layer == "manifest" && has_prefix(path, "kernel::nbe")
        }),
        None => vec![format!("{} is in no layer", file.path)],
    };
    files.iter().filter(|file| !ROOT_FILES.contains(&&*file.path)).flat_map(check_file).collect()
}

/// Kernels A and B import only `syntax` and the interface, do no I/O, and look up no spelling.
pub fn check_kernels(files: &[SourceFile]) -> Vec<String> {
    let is_interface = |path: &[String]| {
        let mut names = path.iter().skip(1).filter(|name| !contains_word(INTERFACE_MODULES, name));
        has_prefix(path, "kernel")
            && names.next().is_some_and(|name| contains_word(KERNEL_INTERFACE, name))
    };
    let is_io = |[first, second]: &[String; 2]| first == "std" && contains_word(IO_MODULES, second);
    let mut violations = Vec::new();
    for kernel in KERNELS.map(|name| format!("kernel::{name}")) {
        for file in files.iter().filter(|file| has_prefix(&file.module, &kernel)) {
            violations.extend(find_imports(file, |path| {
                !(has_prefix(path, &kernel) || has_prefix(path, "syntax") || is_interface(path))
                    || path.array_windows().any(is_io)
            }));
            let lookups = file.identifiers.iter().filter(|id| contains_word(SPELLING_LOOKUPS, id));
            violations.extend(lookups.map(|name| format!("{} uses `{name}`", file.path)));
        }
    }
    violations
}

/// No file of kernel A or B, even a test, has a word for I/O, `unsafe` or the shared traversal.
pub fn check_kernel_words(sources: &Sources) -> Vec<String> {
    let is_kernel =
        |path: &str| KERNELS.iter().any(|k| path.starts_with(&format!("src/kernel/{k}")));
    let is_forbidden = |word: &String| contains_word(IO_WORDS, word) || word == SHARED_TRAVERSAL;
    let mut violations = Vec::new();
    for (path, text) in sources.iter().filter(|(path, _)| is_kernel(path)) {
        let words = list_words(text).into_iter().filter(is_forbidden);
        violations.extend(words.map(|word| format!("{path} uses `{word}`")));
    }
    violations
}

/// Outside `kernel`, only `runner::execute` may run a kernel through the driver.
pub fn check_driver_calls(files: &[SourceFile]) -> Vec<String> {
    let is_restricted = |file: &&SourceFile| {
        !has_prefix(&file.module, "kernel") && file.path != "src/runner/execute.rs"
    };
    let can_run_kernel = |path: &[String]| {
        let is_utility = path.get(2).is_some_and(|name| contains_word(DRIVER_UTILITIES, name));
        has_prefix(path, "kernel::*") || has_prefix(path, "kernel::driver") && !is_utility
    };
    files.iter().filter(is_restricted).flat_map(|file| find_imports(file, can_run_kernel)).collect()
}

/// The file of each occurrence of `unsafe`.
pub fn find_unsafe(sources: &Sources) -> Vec<&str> {
    let mut paths = Vec::new();
    for (path, text) in sources {
        paths.extend(list_words(text).iter().filter(|word| *word == "unsafe").map(|_| &**path));
    }
    paths
}

/// Each import that is part of a cycle between the files of the upper layers.
pub fn check_cycles(files: &[SourceFile]) -> Vec<String> {
    let is_upper_layer = |file: &&SourceFile| {
        ["audit", "report", "runner", "fuzz", "cli"]
            .iter()
            .any(|layer| has_prefix(&file.module, layer))
            && !has_prefix(&file.module, "fuzz::generate")
    };
    let modules: BTreeMap<_, _> = files.iter().map(|file| (&file.module[..], file)).collect();
    let find_owner = |path: &Vec<String>| {
        (0..=path.len()).rev().find_map(|length| modules.get(&path[..length]).copied())
    };
    let mut edges = BTreeSet::new();
    for file in files.iter().filter(is_upper_layer).filter(|file| !file.is_facade) {
        let imported = file.references.iter().filter_map(find_owner).map(|owner| &*owner.path);
        edges.extend(imported.filter(|&path| path != file.path).map(|path| (&*file.path, path)));
    }
    let cyclic = edges.iter().filter(|(source, target)| is_reachable(&edges, target, source));
    cyclic.map(|(source, target)| format!("{source} imports {target} in a cycle")).collect()
}

fn is_reachable(edges: &BTreeSet<(&str, &str)>, start: &str, goal: &str) -> bool {
    let (mut visited, mut stack) = (BTreeSet::new(), vec![start]);
    while let Some(node) = stack.pop() {
        let successors = edges.iter().filter(|edge| edge.0 == node).map(|edge| edge.1);
        stack.extend(successors.filter(|&successor| visited.insert(successor)));
    }
    visited.contains(goal)
}

/// The file and text of each certificate id or battery file in backticks in a kernel's comments.
pub fn find_citations(sources: &Sources) -> Vec<(&str, String)> {
    let is_id_character = |c: char| c.is_lowercase() || c.is_ascii_digit() || "-…".contains(c);
    let is_citation = |text: &&str| {
        let is_id =
            text.contains('-') && !text.starts_with('-') && text.chars().all(is_id_character);
        is_id || text.ends_with(".json") && !text.contains(' ')
    };
    let mut citations = Vec::new();
    for (path, text) in sources.iter().filter(|(path, _)| path.starts_with("src/kernel/")) {
        let comments = text.lines().filter_map(|line| Some(line.split_once("//")?.1));
        let quoted = comments.flat_map(|comment| comment.split('`').skip(1)).filter(is_citation);
        citations.extend(quoted.map(|id| (&**path, id.to_owned())));
    }
    citations
}

pub fn check_citations(sources: &Sources, exists: impl Fn(&str) -> bool) -> Vec<String> {
    let unknown = find_citations(sources).into_iter().filter(|(_, id)| !exists(id));
    unknown.map(|(path, id)| format!("{path} cites `{id}`, which is not in the battery")).collect()
}
