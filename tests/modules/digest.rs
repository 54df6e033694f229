//! Compares the reader with Lean's own import of the same files, by a structural digest of each constant.

use std::collections::HashSet;

use verum::format::ndjson::write_export;
use verum::format::{self, Bounds, Export, Input};
use verum::syntax::{Constant, Hint, Kind, Level, LevelId, Name, NameId, Store, Term};

use crate::common::Sandbox;
use crate::support::{compile_modules, read_module, run_lean_script};

fn mix_all(tag: u64, values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(tag, |state, value| {
        let product = state.wrapping_mul(31).wrapping_add(value).wrapping_mul(0x9E3779B97F4A7C15);
        product ^ (product >> 29)
    })
}

fn digest_string(text: &str) -> u64 {
    mix_all(1, text.bytes().map(u64::from))
}

fn digest_name(store: &Store, name: NameId) -> u64 {
    let prefix = store.name(name).get_prefix().map_or(0, |prefix| digest_name(store, prefix));
    match store.name(name) {
        Name::Anonymous | Name::Scope(_) => 0,
        Name::Str(_, text) => mix_all(2, [prefix, digest_string(store.text(text))]),
        Name::Num(_, number) => mix_all(3, [prefix, digest_string(&number.to_string())]),
    }
}

fn digest_names(store: &Store, names: &[NameId]) -> u64 {
    mix_all(4, names.iter().map(|&name| digest_name(store, name)))
}

fn digest_level(store: &Store, level: LevelId) -> u64 {
    let digest_child = |child| digest_level(store, child);
    match store.level(level) {
        Level::Concrete(numeral) => 5 + numeral,
        Level::Succ(operand) => mix_all(6, [digest_child(operand)]),
        Level::Max(left, right) => mix_all(7, [left, right].map(digest_child)),
        Level::IMax(left, right) => mix_all(8, [left, right].map(digest_child)),
        Level::Var(name) => mix_all(9, [digest_name(store, name)]),
    }
}

/// The digest of each term, by index.
fn digest_terms(store: &Store) -> Vec<u64> {
    let mut digests = Vec::new();
    for id in store.terms() {
        let mut digest = match store.term(id) {
            Term::App(..) => 10,
            Term::Lam(..) => 11,
            Term::Pi(..) => 12,
            Term::Let { .. } => 13,
            Term::Var(index) => mix_all(14, [index.into()]),
            Term::Sort(level) => mix_all(15, [digest_level(store, level)]),
            Term::Const(name, levels) => {
                let levels = store.levels(levels).iter().map(|&level| digest_level(store, level));
                mix_all(mix_all(16, [digest_name(store, name)]), levels)
            }
            Term::Proj { structure, field, .. } => {
                mix_all(17, [digest_name(store, structure), field.into()])
            }
            Term::Nat(number) => mix_all(18, [digest_string(&store.nat(number).to_string())]),
            Term::Str(text) => mix_all(19, [digest_string(store.text(text))]),
            other => panic!("{other:?} is not a term of Lean"),
        };
        store.children(store.term(id), |child, _| {
            digest = mix_all(digest, [digests[child.index()]])
        });
        digests.push(digest);
    }
    digests
}

fn encode_fields(store: &Store, constant: &Constant) -> Vec<u64> {
    let (fields, counts) = match &constant.kind {
        Kind::Axiom => (vec![0], vec![]),
        Kind::Definition(_, Hint::Opaque) => (vec![1, 0], vec![]),
        Kind::Definition(_, Hint::Abbrev) => (vec![1, 1], vec![]),
        Kind::Definition(_, Hint::Regular(height)) => (vec![1, 2], vec![*height]),
        Kind::Theorem(_) => (vec![2], vec![]),
        Kind::Opaque(_) => (vec![3], vec![]),
        Kind::Quotient(part) => (vec![4, *part as u64], vec![]),
        Kind::Inductive(info) => (
            vec![5, digest_names(store, &info.all), digest_names(store, &info.constructors)],
            vec![
                info.recursive.into(),
                info.reflexive.into(),
                info.params,
                info.indices,
                info.nested,
            ],
        ),
        Kind::Constructor(info) => (
            vec![6, digest_name(store, info.inductive)],
            vec![info.index, info.params, info.fields],
        ),
        Kind::Recursor(info) => {
            let constructors: Vec<_> = info.rules.iter().map(|rule| rule.constructor).collect();
            let counts = [info.k.into(), info.params, info.indices, info.motives, info.minors];
            (
                vec![7, digest_names(store, &info.all), digest_names(store, &constructors)],
                counts.into_iter().chain(info.rules.iter().map(|rule| rule.fields)).collect(),
            )
        }
    };
    fields.into_iter().chain(counts.into_iter().map(u64::from)).collect()
}

pub fn digest_constants(Export { store, environment, .. }: &Export) -> Vec<u64> {
    let term_digests = digest_terms(store);
    let digest_constant = |constant: &Constant| {
        let header = [digest_names(store, &constant.level_params)];
        let terms = constant.terms().map(|term| term_digests[term.index()]);
        let values = header.into_iter().chain(encode_fields(store, constant)).chain(terms);
        mix_all(digest_name(store, constant.name), values)
    };
    environment.constants().iter().map(digest_constant).collect()
}

/// Asserts that the reader finds exactly the safe constants that Lean imports with `module`.
fn compare_with_lean(sandbox: &Sandbox, module: &str) -> Export {
    let output = run_lean_script(sandbox, "Digest.lean", &[module]);
    let mut lines = output.lines();
    let directories = [sandbox.get_path(""), lines.next().unwrap().into()];
    let mut expected: Vec<u64> = lines.map(|line| line.parse().unwrap()).collect();
    let export = read_module(&directories, module, Bounds::default()).unwrap();
    let mut actual = digest_constants(&export);
    let known: HashSet<_> = expected.iter().collect();
    for (constant, digest) in export.environment.constants().iter().zip(&actual) {
        assert!(known.contains(digest), "{} differs", export.store.path(constant.name));
    }
    actual.sort_unstable();
    expected.sort_unstable();
    assert!(actual == expected, "read {} constants, expected {}", actual.len(), expected.len());
    assert!(export.violations.is_empty(), "{:?}", export.violations);
    println!("{module}: {} constants in {} modules agree", actual.len(), export.modules.len());
    export
}

/// `VERUM_COMPARED_MODULE=Lean` extends this to all of `Init`, `Std` and `Lean`.
#[test]
fn the_reader_agrees_with_lean_on_its_library() {
    let module = std::env::var("VERUM_COMPARED_MODULE").unwrap_or("Init.Prelude".into());
    assert!(compare_with_lean(&Sandbox::new(), &module).environment.len() > 1500);
}

#[test]
fn the_reader_agrees_with_lean_on_a_project_and_its_export_reads_back() {
    let library = "module\npublic section\n\
        mutual\ninductive Tree (α : Type u) | node (label : α) (children : List (Forest α))\n\
        inductive Forest (α : Type u) | grow (trees : Nat → Tree α)\nend\n\
        def large : Nat := 0x1234567890abcdef1234567890abcdef12\n\
        def boundary := List.cons 0x7fffffffffffffff (List.cons 0x8000000000000000 List.nil)\n\
        private def text := \"a\\x00\\n\\\"é𝔸\"\n\
        opaque first (pair : Prod Nat Nat) : Nat := let x := pair.1; x\n\
        unsafe def skipped : Nat := 0\nuniverse u v\naxiom Carrier : Sort (imax u (max v 2))";
    let sandbox = compile_modules(&[
        ("Library", library),
        ("Main", "import Library\ntheorem «a.b» : Eq large large := rfl"),
    ]);
    let export = compare_with_lean(&sandbox, "Main");
    let mut text = Vec::new();
    write_export(&export.store, &export.environment, "4.33.0", &mut text).unwrap();
    let Ok(Input::Export(copy)) = format::read_input("copy", &text[..], Default::default()) else {
        panic!("the export does not read back");
    };
    assert_eq!(copy.environment.len(), export.environment.len());
    assert!(digest_constants(&copy) == digest_constants(&export));
}
