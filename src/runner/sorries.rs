//! Matching the declarations of an export that mention `sorryAx` with the baseline.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::workload::Selection;
use crate::format::Export;
use crate::policy::baseline::SorryUse;
use crate::policy::{Classifier, Policy};
use crate::syntax::Kind;
use crate::syntax::dependencies::MarkPropagator;

/// The selected declarations that mention `sorryAx`, by index, each with the index of that axiom.
/// It is empty without a baseline.
pub fn find_sorry_uses(selection: Selection, policy: &Policy) -> BTreeMap<usize, (u32, SorryUse)> {
    let Some(baseline) = &policy.sorry_baseline else { return BTreeMap::new() };
    let Export { store, environment, qualifiers, .. } = selection.export;
    let get_head = |index: usize| &environment.declaration(index)[0];
    let indices_by_name = LazyCell::new(|| {
        let mut indices = FxHashMap::<_, Vec<_>>::default();
        for index in 0..environment.len() {
            indices.entry(store.path(get_head(index).name)).or_default().push(index);
        }
        indices
    });
    let mut classifier = Classifier::new(policy, store, environment);
    let (mut marks, mut uses) = (MarkPropagator::new(store, environment), BTreeMap::new());
    for &index in selection.indices {
        let head = get_head(index);
        if let Some(axiom) = marks.compute_inherited_mark(index, u32::max).checked_sub(1) {
            // Of the namesakes from several modules, the nearest is in the same module.
            let find_label = |name: &str| {
                let owner = indices_by_name.get(name)?.iter().min_by_key(|i| i.abs_diff(index))?;
                Some(selection.export.format_label(*owner))
            };
            let module = qualifiers.get(&index).map(String::as_str);
            uses.insert(
                index,
                (axiom, baseline.match_use(&store.path(head.name), false, module, find_label)),
            );
        }
        let is_sorry = head.kind == Kind::Axiom && classifier.is_sorry(head.name);
        marks.push_mark(if is_sorry { index as u32 + 1 } else { 0 });
    }
    uses
}
