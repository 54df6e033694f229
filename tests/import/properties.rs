//! Random formulas, and mutated files.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::{ALETHE, BINARY, CNF, LRAT, RAT, RAT_BINARY, SMT, is_refuted, run_import};

/// A formula over `p`, `q` and `r`, with its truth table.
fn generate_formula() -> impl Strategy<Value = (String, u8)> {
    let leaves = [("p", 0xaa), ("q", 0xcc), ("r", 0xf0), ("true", 0xff), ("false", 0)];
    let leaf =
        (0..leaves.len()).prop_map(move |index| (leaves[index].0.to_owned(), leaves[index].1));
    leaf.prop_recursive(3, 24, 3, |inner| {
        (0..8_usize, [inner.clone(), inner.clone(), inner]).prop_map(
            |(index, [(x, a), (y, b), (z, c)])| {
                let (head, table) = [
                    ("and", a & b & c),
                    ("or", a | b | c),
                    ("=>", !a | !b | c),
                    ("xor", a ^ b ^ c),
                    ("=", !(a ^ b) & !(b ^ c)),
                    ("ite", a & b | !a & c),
                    ("distinct", 0),
                ]
                .get(index)
                .copied()
                .unwrap_or(("not", !a));
                (
                    if head == "not" {
                        format!("(not {x})")
                    } else {
                        format!("({head} {x} {y} {z})")
                    },
                    table,
                )
            },
        )
    })
}

/// Edits that each overwrite, delete or insert a few bytes, copied from the same file.
fn generate_edits() -> impl Strategy<Value = Vec<(Index, Index, usize, usize)>> {
    prop::collection::vec((any::<Index>(), any::<Index>(), 0..4_usize, 0..4_usize), 1..3)
}

fn apply_edits(text: impl AsRef<[u8]>, edits: &[(Index, Index, usize, usize)]) -> Vec<u8> {
    let (source, mut text) = (text.as_ref(), text.as_ref().to_vec());
    for &(index, source_index, deleted_count, copied_count) in edits {
        let (index, source_index) = (
            index.index(text.len() - deleted_count),
            source_index.index(source.len() - copied_count),
        );
        text.splice(
            index..index + deleted_count,
            source[source_index..source_index + copied_count].iter().copied(),
        );
    }
    text
}

pub fn create_config() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(200) }
}

proptest! {
    #![proptest_config(create_config())]

    #[test]
    fn a_formula_is_refuted_iff_its_truth_table_is_false(
        (text, table) in generate_formula(),
        row in 0..8_u8,
    ) {
        let format_assignment = |(bit, name): (u8, _)| format!("(= {name} {})", row >> bit & 1 == 1);
        let [p, q, r] = [(0, "p"), (1, "q"), (2, "r")].map(format_assignment);
        let formula = format!("(and {text} {p} {q} {r})");
        prop_assert_eq!(is_refuted("", &formula), table >> row & 1 == 0);
        prop_assert_eq!(is_refuted("", &text), table == 0);
    }

    /// `run_import` asserts that every kernel accepts an imported certificate.
    #[test]
    fn mutated_files_fail_to_import_or_are_accepted_by_the_kernels(edits in generate_edits()) {
        let _ = run_import(apply_edits(CNF, &edits), LRAT);
        for proof in [LRAT.as_bytes(), BINARY, RAT.as_bytes(), RAT_BINARY] {
            let _ = run_import(CNF, apply_edits(proof, &edits));
        }
        let _ = run_import(apply_edits(SMT, &edits), ALETHE);
        let _ = run_import(SMT, apply_edits(ALETHE, &edits));
    }
}
