use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const NAME_COUNT: usize = 8;

/// Random terms, of which the first `frozen_count` are frozen. They reference any of the names.
fn build_store(operations: &[(u8, usize, usize)], frozen_count: usize) -> (Store, Vec<NameId>) {
    let mut store = Store::default();
    let paths = ["a", "b", "Nat", "c", "d", "e", "f", "g"];
    let names = Vec::from_iter(paths.map(|path| store.add_path(path)));
    let (levels, zero) = (store.add_levels(&[]), store.add_nat(&0u32.into()));
    store.add(Term::Var(0));
    for (index, &(opcode, left, right)) in operations.iter().enumerate() {
        let [a, b] = [left, right].map(|n| TermId::from_index(n % store.term_count()));
        let name = names[right % NAME_COUNT];
        store.add(match opcode {
            0 | 1 => Term::Const(name, levels),
            2 => Term::Proj { structure: name, field: 0, value: a },
            3 => Term::Nat(zero),
            4 => Term::Let { ty: a, value: b, body: a },
            5 => Term::Lam(a, b),
            _ => Term::App(a, b),
        });
        if index < frozen_count {
            store.freeze();
        }
    }
    (store, names)
}

/// The bit of each name that occurs under `roots`.
fn find_name_bits(store: &Store, names: &[NameId], roots: impl IntoIterator<Item = TermId>) -> u32 {
    let mut bits = 0;
    store.walk(roots, |id| {
        let name = match store.term(id) {
            Term::Const(name, _) | Term::Proj { structure: name, .. } => Some(name),
            Term::Nat(_) => store.find_path("Nat"),
            _ => None,
        };
        bits |= names.iter().position(|&other| Some(other) == name).map_or(0, |index| 1 << index);
    });
    bits
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// The declarations have forward references, are out of handle order, and some are skipped.
    #[test]
    fn marks_equal_those_of_a_traversal_for_each_declaration(
        operations in prop::collection::vec((0..10u8, 0..999usize, 0..999usize), 1..40),
        frozen_count in 0..100usize,
        declarations in prop::collection::vec((0..999usize, 0..4u8), NAME_COUNT),
    ) {
        let (store, names) = build_store(&operations, frozen_count);
        let mut environment = Environment::default();
        for (&name, (root, _)) in names.iter().zip(&declarations) {
            let ty = TermId::from_index(root % store.term_count());
            environment.declare([Constant { name, level_params: [].into(), ty, kind: Kind::Axiom }]);
        }
        let (mut propagator, mut marks) = (MarkPropagator::new(&store, &environment), [0; NAME_COUNT]);
        for (index, &(_, mode)) in declarations.iter().enumerate().filter(|(_, (_, mode))| *mode > 0) {
            let bits = find_name_bits(&store, &names, iter_declaration_terms(&environment, index));
            let expected = (0..index).filter(|i| bits >> i & 1 == 1).fold(0, |mark, i| mark | marks[i]);
            prop_assert_eq!(propagator.compute_inherited_mark(index, |a, b| a | b), expected);
            marks[index] = expected | u32::from(mode > 1) << index;
            propagator.push_mark(marks[index]);
        }
        let bits = find_name_bits(&store, &names, store.terms());
        let expected = Vec::from_iter((0..NAME_COUNT).map(|index| bits >> index & 1 == 1));
        prop_assert_eq!(find_mentioned_declarations(&store, &environment), expected);
    }
}
