//! Shrink candidates for a case. The caller tests whether a candidate still fails.

mod blocks;
mod editor;
mod native_names;
mod passes;
mod sample;
mod signatures;
mod subterms;

use std::mem::discriminant;

use rustc_hash::FxHashSet;

pub use self::passes::{Pass, Shrinker};
pub use self::sample::{Candidate, Sample};
use super::copy::{Copier, Metrics};
use super::editable::{EditableCertificate, Occurrence, get_claim_occurrences};
use super::transform::{lift_term, make_universe, substitute_body};
use crate::syntax::{Certificate, Level, Store, Term, TermId};

/// The maximum number of occurrences of one certificate that are edited in a round.
const MAX_OCCURRENCES: usize = 300;

/// Variants of `choices` with a range deleted or zeroed, or with one choice decremented.
pub fn shrink_choices(choices: &[u32]) -> Vec<Vec<u32>> {
    let mut variants = Vec::new();
    for index in (0..choices.len()).step_by(choices.len() / 100 + 1) {
        let splice = |replacement: &[u32], skipped: usize| {
            [&choices[..index], replacement, choices.get(index + skipped..).unwrap_or_default()]
                .concat()
        };
        variants.extend([1, 3, 8, choices.len()].map(|skipped| splice(&[], skipped)));
        if let Some(smaller) = choices[index].checked_sub(1) {
            variants.extend([splice(&[0], 1), splice(&[0; 4], 4), splice(&[smaller], 1)]);
        }
    }
    variants
}

/// The certificates that differ from `certificate` by one simplifying edit, added to `to`.
pub fn shrink_certificate(
    from: &Store,
    certificate: &Certificate,
    to: &mut Store,
) -> Vec<(Certificate, Metrics)> {
    let (mut store, mut copier) = (Store::default(), Copier::default());
    let original = &copier.copy_editable(from, certificate.into(), &mut store).0;
    let occurrences = &original.list_occurrences(&store);
    let mut search = CandidateSearch { store, original, occurrences, candidates: Vec::new() };
    search.add_global_edits();
    let mut seen = FxHashSet::default();
    for occurrence in occurrences.iter().step_by(occurrences.len() / MAX_OCCURRENCES + 1) {
        let is_first = seen.insert(occurrence.term);
        search.add_replacements(occurrence, is_first);
        if is_first {
            search.add_parallel_edits(occurrence);
        }
    }
    let CandidateSearch { store, candidates, .. } = search;
    candidates.into_iter().map(|edited| copier.copy_certificate(&store, edited, to)).collect()
}

/// A copy of `certificate` in `to`, and its metrics.
pub fn copy_certificate(
    from: &Store,
    certificate: &Certificate,
    to: &mut Store,
) -> (Certificate, Metrics) {
    Copier::default().copy_certificate(from, certificate.into(), to)
}

struct CandidateSearch<'a> {
    store: Store,
    original: &'a EditableCertificate,
    occurrences: &'a [Occurrence],
    candidates: Vec<EditableCertificate>,
}

impl CandidateSearch<'_> {
    fn add_claim(&mut self, term: TermId, claim: TermId) {
        self.candidates.push(EditableCertificate { term, claim, ..self.original.clone() });
    }

    /// Adds edits to the declarations, and to the term and the claim together.
    fn add_global_edits(&mut self) {
        let count = self.original.declarations.len();
        let ranges = (0..count).step_by(count / 60 + 1).map(|index| index..index + 1);
        for dropped in ranges.chain([0..count, count / 2..count]).filter(|range| !range.is_empty())
        {
            let mut edited = self.original.clone();
            edited.declarations.drain(dropped);
            self.candidates.push(edited);
        }
        let sorts = [0, 1, 2, 3].map(|n| make_universe(&mut self.store, n));
        self.add_claim(sorts[0], sorts[1]);
        let mut closed = get_claim_occurrences(self.occurrences).to_vec();
        closed.retain(|node| self.store.loose_range(node.term) == 0 && node.count_nodes() > 1);
        for &Occurrence { term, .. } in closed.iter().take(20) {
            let pair = self.store.add(Term::Pair(term, sorts[0]));
            let discarded = self.store.add(Term::Snd(pair));
            self.add_claim(discarded, sorts[1]);
            sorts.into_iter().for_each(|sort| self.add_claim(term, sort));
        }
        // A λ and the Π that it is checked against must lose a binder together.
        let (mut left, mut right) = (0, self.occurrences[0].end);
        let get_node =
            |search: &Self, index: usize| search.store.term(search.occurrences[index].term);
        while matches!(get_node(self, left), Term::Fst(_) | Term::Pair(..)) {
            left += 1;
        }
        while let (Term::Lam(_, a), Term::Pi(_, b)) = (get_node(self, left), get_node(self, right))
        {
            for value in self.list_leaves(self.occurrences[left].depth) {
                let bodies = [a, b].map(|body| substitute_body(&mut self.store, body, value));
                self.add_edited(&[(left, bodies[0]), (right, bodies[1])]);
            }
            (left, right) = (self.occurrences[left + 1].end, self.occurrences[right + 1].end);
        }
    }

    /// The smallest terms that are in scope under `depth` binders.
    fn list_leaves(&mut self, depth: u32) -> Vec<TermId> {
        let mut leaves = vec![make_universe(&mut self.store, 0), make_universe(&mut self.store, 1)];
        leaves.extend((0..depth.min(4)).map(|index| self.store.add(Term::Var(index))));
        leaves
    }

    /// The children of term `id`, each with the number of binders that it is under.
    fn list_children(&self, id: TermId) -> Vec<(TermId, u32)> {
        let mut children = Vec::new();
        self.store.children(self.store.term(id), |child, binders| children.push((child, binders)));
        children
    }

    fn add_edited(&mut self, edits: &[(usize, TermId)]) {
        let mut edited = self.original.clone();
        edited.apply_edits(&mut self.store, self.occurrences, edits);
        self.candidates.push(edited);
    }

    fn add_replacements(&mut self, occurrence: &Occurrence, is_first: bool) {
        let duplicates = if is_first { self.find_duplicates(occurrence) } else { Vec::new() };
        for replacement in self.list_replacements(occurrence) {
            self.add_edited(&[(occurrence.index, replacement)]);
            if duplicates.len() > 1 {
                let make_edit = |other: &Occurrence| {
                    let amount = other.depth.saturating_sub(occurrence.depth);
                    (other.index, lift_term(&mut self.store, replacement, amount, 0))
                };
                let edits: Vec<_> = duplicates.iter().map(make_edit).collect();
                self.add_edited(&edits);
            }
        }
    }

    /// Replaces `occurrence`, and every node with its constructor and a similar size, by the same
    /// child. Two types that differ by a substitution or by one leaf must shrink together.
    fn add_parallel_edits(&mut self, occurrence: &Occurrence) {
        let get_constructor = |node: &Occurrence| discriminant(&self.store.term(node.term));
        let (mut similar, size) = (self.occurrences.to_vec(), occurrence.count_nodes());
        similar.retain(|other| get_constructor(other) == get_constructor(occurrence));
        for n in 0..24 {
            let (tolerance, child_index, leaf_index) = ([0, 2, 6, 12][n / 6], n / 2 % 3, n % 2);
            let is_similar = |other: &&Occurrence| other.count_nodes().abs_diff(size) <= tolerance;
            let make_edit = |other: &Occurrence| {
                let (id, binders) = *self.list_children(other.term).get(child_index)?;
                let value = *self.list_leaves(other.depth).get(2 * leaf_index)?;
                let replacement =
                    if binders > 0 { substitute_body(&mut self.store, id, value) } else { id };
                Some((other.index, replacement))
            };
            let edits: Vec<_> = similar.iter().filter(is_similar).filter_map(make_edit).collect();
            if edits.len() > 1 {
                self.add_edited(&edits);
            }
        }
    }

    /// The occurrences of the same term as `occurrence`, up to lifting.
    fn find_duplicates(&mut self, occurrence: &Occurrence) -> Vec<Occurrence> {
        let is_duplicate = |other: &&Occurrence| {
            let amount = other.depth.saturating_sub(occurrence.depth);
            other.count_nodes() == occurrence.count_nodes()
                && lift_term(&mut self.store, occurrence.term, amount, 0) == other.term
        };
        self.occurrences.iter().filter(is_duplicate).copied().collect()
    }

    /// Smaller replacements for `occurrence`: a leaf, a child, a grandchild or a reduct.
    fn list_replacements(&mut self, occurrence: &Occurrence) -> Vec<TermId> {
        let (node, leaves) = (self.store.term(occurrence.term), self.list_leaves(occurrence.depth));
        if let Term::Sort(level) = node {
            let Level::Succ(inner) = self.store.level(level) else { return leaves[..1].to_vec() };
            let operands = match self.store.level(inner) {
                Level::Max(a, b) | Level::IMax(a, b) => vec![a, b],
                Level::Succ(a) => vec![a],
                _ => Vec::new(),
            };
            let make_sort = |operand| {
                let level = self.store.add_level(Level::Succ(operand));
                self.store.add(Term::Sort(level))
            };
            return operands.into_iter().map(make_sort).chain([leaves[0], leaves[1]]).collect();
        }
        let children = self.list_children(occurrence.term);
        let mut replacements = if children.is_empty() { Vec::new() } else { leaves.clone() };
        for (child, binders) in children {
            if binders > 0 {
                replacements.extend(
                    leaves.iter().map(|&value| substitute_body(&mut self.store, child, value)),
                );
                continue;
            }
            replacements.push(child);
            match (node, self.store.term(child)) {
                (Term::App(f, value), Term::Lam(_, body)) if f == child => {
                    replacements.push(substitute_body(&mut self.store, body, value));
                }
                (_, inner) => {
                    self.store.children(inner, |id, n| replacements.extend((n == 0).then_some(id)))
                }
            }
        }
        if let Term::Let { value, body, .. } = node {
            replacements.push(substitute_body(&mut self.store, body, value));
        }
        replacements.sort_unstable();
        replacements.dedup();
        replacements
    }
}
