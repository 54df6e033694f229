//! Seeded mutations of `Init.Core`: exactly those in a statement's dependencies are caught.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use verum::format::exact_name::{format_exact_name, parse_exact_name};
use verum::format::lean_printer::is_auxiliary_theorem;
use verum::format::ndjson::write_export;
use verum::format::{self, Bounds, Export, Input};
use verum::lean::toolchain::Toolchain;
use verum::policy::statements::{Comparator, Lock, Meanings, Mismatch};
use verum::syntax::dependencies::compute_closure;
use verum::syntax::{Constant, Environment, Kind, Level, Name, Natural, Store, Term, TermId};

use crate::support::read_module;

static CORE: LazyLock<Export> = LazyLock::new(|| {
    let library = Toolchain::find().unwrap().lake.with_file_name("../lib/lean");
    read_module(&[library], "Init.Core", Bounds::default()).unwrap()
});

/// The declarations `indices` of `export`, after `edit` has seen each constant with its index.
fn copy_export(
    export: &Export,
    indices: impl IntoIterator<Item = usize>,
    mut edit: impl FnMut(&mut Store, usize, &mut Constant),
) -> Export {
    let (mut store, mut environment) = (export.store.clone(), Environment::default());
    for index in indices {
        let mut constants = export.environment.declaration(index).to_vec();
        constants.iter_mut().for_each(|constant| edit(&mut store, index, constant));
        environment.declare(constants);
    }
    Export::new(store, environment)
}

/// A part of [`CORE`], a theorem in it, and what the kernels' own analysis says that its statement
/// depends on.
struct Sample {
    export: Export,
    lock: Lock,
    dependencies: Vec<usize>,
}

impl Sample {
    fn new(theorem: Index, other: Index) -> Sample {
        let Export { store, environment, .. } = &*CORE;
        let is_theorem =
            |&index: &usize| matches!(environment.declaration(index)[0].kind, Kind::Theorem(_));
        let theorem = *theorem.get(&Vec::from_iter((0..environment.len()).filter(is_theorem)));
        let closure =
            compute_closure(store, environment, &[theorem, other.index(environment.len())]);
        let (root, export) =
            (closure.binary_search(&theorem).unwrap(), copy_export(&CORE, closure, |_, _, _| {}));
        let statements = copy_export(&export, 0..export.environment.len(), |_, _, constant| {
            if let Kind::Theorem(_) = constant.kind {
                constant.kind = Kind::Axiom;
            }
        });
        let dependencies = compute_closure(store, &statements.environment, &[root]);
        let names =
            BTreeSet::from([format_exact_name(store, environment.declaration(theorem)[0].name)]);
        let lock = Lock::new(&Meanings::new(&export, &[]), &names).unwrap();
        Sample { export, lock, dependencies }
    }

    fn compare_export(&self, export: &Export) -> Result<(), Mismatch> {
        Comparator::new(&self.lock, &Meanings::new(export, &[]))
            .compare_statement(&self.lock.statements[0])
    }
}

/// A different term: `term` with a change to the node that `path` leads to.
fn mutate_term(store: &mut Store, term: TermId, path: &[Index]) -> TermId {
    let (node, mut children) = (store.term(term), Vec::new());
    store.children(node, |child, _| children.push(child));
    let mutant = match (node, path) {
        (_, [choice, rest @ ..]) if !children.is_empty() => {
            let (target, mut numbers) = (choice.index(children.len()), 0..);
            node.map(|child, _| match numbers.next() == Some(target) {
                true => mutate_term(store, child, rest),
                false => child,
            })
        }
        (Term::Var(index), _) => Term::Var(index + 1),
        (Term::Sort(level), _) => Term::Sort(store.add_level(Level::Succ(level))),
        (Term::Pi(domain, body), _) => Term::Lam(domain, body),
        (Term::Lam(domain, body), _) => Term::Pi(domain, body),
        (Term::Proj { structure, field, value }, _) => {
            Term::Proj { structure, field: field + 1, value }
        }
        (Term::Nat(nat), _) => {
            let digits = format!("1{}", store.nat(nat));
            Term::Nat(store.add_nat(&Natural::from_str_radix(&digits, 10).unwrap()))
        }
        (Term::Str(text), _) => Term::Str(store.add_text(&format!("{} ", store.text(text)))),
        (Term::Const(name, levels), _)
            if let [first, rest @ ..] = &store.levels(levels).to_vec()[..] =>
        {
            let first = store.add_level(Level::Succ(*first));
            Term::Const(name, store.add_levels(&[&[first], rest].concat()))
        }
        _ => Term::App(term, term),
    };
    store.add(mutant)
}

/// Changes `constant`, and returns whether that changes more than a proof.
fn mutate_constant(store: &mut Store, constant: &mut Constant, kind: u8, path: &[Index]) -> bool {
    match (kind, &mut constant.kind) {
        (0 | 1, Kind::Theorem(proof)) => {
            *proof = mutate_term(store, *proof, path);
            return false;
        }
        (0 | 1, Kind::Definition(value, _) | Kind::Opaque(value)) => {
            *value = mutate_term(store, *value, path)
        }
        (2, Kind::Definition(value, _)) => constant.kind = Kind::Opaque(*value),
        (2, Kind::Theorem(_) | Kind::Opaque(_) | Kind::Quotient(_) | Kind::Constructor(_)) => {
            constant.kind = Kind::Axiom;
        }
        (2, Kind::Inductive(inductive)) => inductive.params += 1,
        (3, _) => {
            constant.level_params =
                [&constant.level_params[..], &[store.add_path("extra")]].concat().into();
        }
        _ => constant.ty = mutate_term(store, constant.ty, path),
    }
    true
}

/// `export` with the name of each binder replaced, by editing its NDJSON.
fn rename_binders(export: &Export) -> Export {
    let mut bytes = Vec::new();
    write_export(&export.store, &export.environment, "4.33.0", &mut bytes).unwrap();
    let rename_binder = |line: &str| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        for key in ["lam", "forallE", "letE"] {
            if let Some(binder) = record.get_mut(key) {
                binder["name"] = 1.into();
            }
        }
        format!("{record}\n")
    };
    let text: String = str::from_utf8(&bytes).unwrap().lines().map(rename_binder).collect();
    match format::read_input("renamed", text.as_bytes(), Default::default()).unwrap() {
        Input::Export(export) => export,
        Input::Battery(_) => panic!("an export was read as a battery"),
    }
}

fn create_config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(create_config(300))]

    #[test]
    fn a_mutation_is_caught_if_and_only_if_the_statement_depends_on_it(
        [theorem, other, target, member] in any::<[Index; 4]>(),
        kind in 0..6u8,
        path in prop::collection::vec(any::<Index>(), 0..8),
    ) {
        let sample = Sample::new(theorem, other);
        let Export { store, environment, .. } = &sample.export;
        let target = target.index(environment.len());
        // The kernels derive recursors, and reject a block that states others.
        let members = environment.declaration(target).iter().filter(|c| !matches!(c.kind, Kind::Recursor(_)));
        let (name, mut is_change) = (member.get(&Vec::from_iter(members)).name, false);
        let mutant = copy_export(&sample.export, 0..environment.len(), |store, _, constant| {
            if constant.name == name {
                is_change = mutate_constant(store, constant, kind, &path);
            }
        });
        match sample.compare_export(&mutant) {
            Ok(()) => prop_assert!(!is_change || !sample.dependencies.contains(&target)),
            Err(Mismatch::Declaration(difference)) => {
                prop_assert!(is_change && sample.dependencies.contains(&target));
                let mut names = environment.declaration(target).iter().map(|c| format_exact_name(store, c.name));
                // An auxiliary theorem is shown as a part of the declaration that mentions it.
                let is_inlined = is_auxiliary_theorem(store, &environment.declaration(target)[0]);
                prop_assert!(is_inlined || names.any(|name| difference.path.last() == Some(&name)), "{difference:?}");
                prop_assert_eq!(&difference.path[0], &sample.lock.statements[0].name);
            }
            Err(mismatch) => prop_assert!(false, "{mismatch}"),
        }
    }

    #[test]
    fn an_exact_name_reads_back(components in prop::collection::vec(("[a0-9.« ]{0,3}", any::<Option<u8>>()), 1..4)) {
        let mut store = Store::default();
        let name = components.iter().fold(None, |prefix, (text, number)| Some(match number {
            Some(number) => store.add_name(Name::Num(prefix, (*number).into())),
            None => store.add_component(prefix, text),
        }));
        let text = format_exact_name(&store, name.unwrap());
        prop_assert_eq!(Some(parse_exact_name(&mut store, &text)), name, "{}", text);
    }
}

proptest! {
    #![proptest_config(create_config(30))]

    #[test]
    fn the_names_of_binders_do_not_count([theorem, other] in any::<[Index; 2]>()) {
        let sample = Sample::new(theorem, other);
        prop_assert!(sample.compare_export(&rename_binders(&sample.export)).is_ok());
    }
}
