//! Propagating failures and forbidden axioms through the terms of an export.

use std::cell::LazyCell;
use std::cmp::max_by_key;

use rustc_hash::FxHashMap;

use super::effects::{DeclarationId, Effect, EffectTable, inherit_verdict};
use super::sorries::find_sorry_uses;
use super::workload::Selection;
use crate::format::Export;
use crate::kernel::{Outcome, Verdict};
use crate::policy::{Classifier, ForbiddenAxiom, Policy};
use crate::syntax::Kind;
use crate::syntax::dependencies::{MarkPropagator, find_mentioned_declarations};

/// How one declaration takes part in a propagation.
#[derive(Default)]
struct Node {
    outcome: Option<Outcome>,
    /// Whether its effect passes only to the declarations that have it as `explicit_dependency`.
    is_isolated: bool,
    explicit_dependency: Option<DeclarationId>,
}

/// The effect on each selected declaration. `get_node` gets its row and its index.
fn propagate_effects(
    selection: Selection,
    mut get_node: impl FnMut(usize, usize) -> Node,
) -> EffectTable {
    let Export { store, environment, .. } = selection.export;
    // The mark of a declaration that passes on an effect is its index plus 1.
    let (mut marks, mut table) = (MarkPropagator::new(store, environment), EffectTable::default());
    let is_mentioned = LazyCell::new(|| find_mentioned_declarations(store, environment));
    for (row, &index) in selection.indices.iter().enumerate() {
        let get_rank = |&mark: &u32| {
            let effect = mark.checked_sub(1).and_then(|id| table.get_effect(id));
            (effect.map(|effect| effect.get_rank()), mark)
        };
        let mark = marks.compute_inherited_mark(index, |a, b| max_by_key(a, b, get_rank));
        let (node, id) = (get_node(row, index), index as DeclarationId);
        let effect = match (mark.checked_sub(1), node.explicit_dependency) {
            (Some(first), Some(second)) => {
                table.add_declaration(id, &[first, second], node.outcome)
            }
            (first, second) => table.add_declaration(id, first.or(second).as_slice(), node.outcome),
        };
        // Lean's prelude declares `sorryAx`, which must not cost each export a traversal.
        let is_marked = effect.is_some() && !node.is_isolated && is_mentioned[index];
        marks.push_mark(if is_marked { id + 1 } else { 0 });
    }
    table
}

/// The rows that inherit an effect of `table`.
fn iter_inherited_effects(
    selection: Selection,
    table: &EffectTable,
) -> impl Iterator<Item = (usize, Effect)> {
    let effects = selection.indices.iter().map(|&index| table.get_effect(index as DeclarationId));
    effects.enumerate().filter_map(|(row, effect)| Some((row, effect.filter(|e| e.via.is_some())?)))
}

/// The failures of a column that has `outcomes`, and the verdicts of the rows that inherit one.
pub fn find_inherited_failures(
    selection: Selection,
    outcomes: &[Outcome],
) -> (EffectTable, Vec<(usize, Verdict)>) {
    let Export { store, environment, .. } = selection.export;
    let table = propagate_effects(selection, |row, _| Node {
        outcome: Some(outcomes[row]).filter(|&outcome| outcome != Outcome::Accept),
        ..Node::default()
    });
    let build_verdict = |(row, effect): (usize, Effect)| {
        let root = &environment.declaration(effect.root as usize)[0];
        (row, inherit_verdict(effect.outcome, &store.label(root.name)))
    };
    let verdicts = iter_inherited_effects(selection, &table).map(build_verdict).collect();
    (table, verdicts)
}

/// The effects of the axioms that `policy` forbids, and the errors of the rows that inherit one.
pub fn find_forbidden_axioms(
    selection: Selection,
    policy: &Policy,
) -> (EffectTable, Vec<(usize, ForbiddenAxiom)>) {
    let Export { store, environment, .. } = selection.export;
    let mut classifier = Classifier::new(policy, store, environment);
    let (sorry_uses, mut errors) = (find_sorry_uses(selection, policy), FxHashMap::default());
    let table = propagate_effects(selection, |_, index| {
        let head = &environment.declaration(index)[0];
        let error = (head.kind == Kind::Axiom).then(|| classifier.check_axiom(head.name).err());
        let error = error.flatten().map(|error| &*errors.entry(index).or_insert(error));
        let new_use = sorry_uses.get(&index).filter(|(_, sorry_use)| !sorry_use.is_excused);
        Node {
            outcome: error.map(|_| Outcome::Reject),
            is_isolated: matches!(error, Some(ForbiddenAxiom::Sorry)),
            explicit_dependency: new_use.map(|&(axiom, _)| axiom),
        }
    });
    let get_error = |(row, effect): (usize, Effect)| (row, errors[&(effect.root as usize)].clone());
    let violations = iter_inherited_effects(selection, &table).map(get_error).collect();
    (table, violations)
}
