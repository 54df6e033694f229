//! An editable certificate, and the occurrences of its subterms.

use super::transform::map_children;
use crate::syntax::{Certificate, Constant, Kind, Store, Term, TermId, Theory};

#[derive(Clone, Debug)]
pub struct EditableCertificate {
    pub theory: Theory,
    pub declarations: Vec<Vec<Constant>>,
    pub term: TermId,
    pub claim: TermId,
}

/// One occurrence of a subterm.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub term: TermId,
    /// The number of binders around it.
    pub depth: u32,
    /// The parent node, and the index of this child in it.
    pub parent: Option<(Term, usize)>,
    /// Whether the parent's syntax requires a type here.
    pub is_type_position: bool,
    /// Its preorder index, and the first index after its subtree.
    pub index: usize,
    pub end: usize,
}

impl Occurrence {
    /// The number of nodes in its subtree.
    pub fn count_nodes(&self) -> usize {
        self.end - self.index
    }
}

/// The prefix of `occurrences` that is in the term and the claim, without the declarations.
pub fn get_claim_occurrences(occurrences: &[Occurrence]) -> &[Occurrence] {
    &occurrences[..occurrences[occurrences[0].end].end]
}

/// The type, value and recursor rules of `constant`.
pub fn list_terms_mut(constant: &mut Constant) -> impl Iterator<Item = &mut TermId> {
    let (value, rules) = match &mut constant.kind {
        Kind::Definition(value, _) | Kind::Theorem(value) | Kind::Opaque(value) => {
            (Some(value), &mut [][..])
        }
        Kind::Recursor(recursor) => (None, &mut *recursor.rules),
        _ => (None, &mut [][..]),
    };
    [&mut constant.ty].into_iter().chain(value).chain(rules.iter_mut().map(|rule| &mut rule.rhs))
}

impl From<&Certificate> for EditableCertificate {
    fn from(certificate: &Certificate) -> EditableCertificate {
        let declarations = certificate.environment.declarations().map(<[_]>::to_vec).collect();
        EditableCertificate {
            theory: certificate.environment.theory(),
            declarations,
            term: certificate.term,
            claim: certificate.claimed_type,
        }
    }
}

impl EditableCertificate {
    /// The term, the claim, and then the terms of the declarations.
    pub fn list_roots_mut(&mut self) -> impl Iterator<Item = &mut TermId> {
        let declared = self.declarations.iter_mut().flatten().flat_map(list_terms_mut);
        [&mut self.term, &mut self.claim].into_iter().chain(declared)
    }

    /// Every occurrence in preorder, with the roots ordered as in [`Self::list_roots_mut`].
    pub fn list_occurrences(&self, store: &Store) -> Vec<Occurrence> {
        let mut occurrences = Vec::with_capacity(128);
        push_occurrences(store, &mut occurrences, self.term, 0, None, false);
        push_occurrences(store, &mut occurrences, self.claim, 0, None, true);
        for constant in self.declarations.iter().flatten() {
            for (index, root) in constant.terms().enumerate() {
                push_occurrences(store, &mut occurrences, root, 0, None, index == 0);
            }
        }
        occurrences
    }

    /// Applies `edits`, each an index into `occurrences` and its replacement. Of two nested edits,
    /// only the outer applies.
    pub fn apply_edits(
        &mut self,
        store: &mut Store,
        occurrences: &[Occurrence],
        edits: &[(usize, TermId)],
    ) {
        let mut next_index = 0;
        // A declaration that was added after `occurrences` was listed has no entries in it.
        for root in self.list_roots_mut() {
            if next_index < occurrences.len() {
                *root = rebuild_term(store, occurrences, edits, &mut next_index);
            }
        }
    }
}

fn push_occurrences(
    store: &Store,
    list: &mut Vec<Occurrence>,
    term: TermId,
    depth: u32,
    parent: Option<(Term, usize)>,
    is_type_position: bool,
) {
    let (index, node, mut child_index) = (list.len(), store.term(term), 0);
    list.push(Occurrence { term, depth, parent, is_type_position, index, end: 0 });
    store.children(node, |child, binders| {
        let is_type = match node {
            Term::Pi(..) | Term::Sigma(..) | Term::Refine(..) => true,
            Term::Lam(..) | Term::Id { .. } | Term::Let { .. } => child_index == 0,
            _ => false,
        };
        push_occurrences(store, list, child, depth + binders, Some((node, child_index)), is_type);
        child_index += 1;
    });
    list[index].end = list.len();
}

fn rebuild_term(
    store: &mut Store,
    occurrences: &[Occurrence],
    edits: &[(usize, TermId)],
    next_index: &mut usize,
) -> TermId {
    let Occurrence { term, index, end, .. } = occurrences[*next_index];
    let result = match edits.iter().find(|edit| edit.0 == index) {
        Some(&(_, replacement)) => replacement,
        None if edits.iter().any(|edit| (index..end).contains(&edit.0)) => {
            *next_index += 1;
            map_children(store, store.term(term), |store, _, _| {
                rebuild_term(store, occurrences, edits, next_index)
            })
        }
        None => term,
    };
    *next_index = end;
    result
}
