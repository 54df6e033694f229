//! Occurrences of subterms. The store holds equal terms once, so a handle alone says neither
//! where a term was written nor what its variables are called there.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Printer;
use crate::format::ParseError;
use crate::format::error::PositionIndex;
use crate::syntax::{NameId, Store, TermId};

/// The terms of a file as they are written. A node's children are in the store's order.
#[derive(Default)]
pub(super) struct SyntaxTree {
    nodes: Vec<Node>,
    children: Vec<usize>,
}

#[derive(Clone)]
struct Node {
    offset: usize,
    binder_name: Option<NameId>,
    height: u32,
    children: Range<usize>,
}

impl SyntaxTree {
    pub fn add_node(
        &mut self,
        offset: usize,
        binder_name: Option<NameId>,
        children: impl Iterator<Item = usize>,
    ) -> usize {
        let first = self.children.len();
        self.children.extend(children);
        let child_height = self.children[first..].iter().map(|&child| self.get_height(child)).max();
        let height = child_height.unwrap_or(0).saturating_add(1);
        self.nodes.push(Node { offset, binder_name, height, children: first..self.children.len() });
        self.nodes.len() - 1
    }

    /// A use, at `offset`, of the abbreviation for `node`.
    pub fn add_abbreviation_use(&mut self, node: usize, offset: usize) -> usize {
        self.nodes.push(Node { offset, height: 1, ..self.nodes[node].clone() });
        self.nodes.len() - 1
    }

    pub fn get_height(&self, node: usize) -> u32 {
        self.nodes[node].height
    }
}

pub(super) struct Document {
    pub name: String,
    pub text: String,
    pub positions: PositionIndex,
    pub tree: SyntaxTree,
}

/// Where the parts of one certificate are written.
pub struct SourceMap {
    pub(super) document: Arc<Document>,
    /// The node of each of [`crate::syntax::Certificate::terms`].
    pub(super) roots: Vec<usize>,
    /// The offset of each constant.
    pub(super) constants: Vec<usize>,
}

impl SourceMap {
    fn format_at_offset(&self, offset: usize, message: impl Display) -> String {
        let Document { name, text, positions, .. } = &*self.document;
        ParseError::new(message.to_string())
            .at_offset(text, positions, offset)
            .in_file(name)
            .to_string()
    }

    /// `message`, after the file, line and column of `occurrence`.
    pub fn format_at_occurrence(&self, occurrence: Occurrence, message: impl Display) -> String {
        self.format_at_offset(
            occurrence.node.map_or(0, |node| self.document.tree.nodes[node].offset),
            message,
        )
    }

    /// `message`, after the file, line and column of the constant at `position`.
    pub fn format_at_constant(&self, position: usize, message: impl Display) -> String {
        self.format_at_offset(self.constants[position], message)
    }
}

/// One occurrence of a term.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub term: TermId,
    /// The number of binders around it.
    pub binders: usize,
    node: Option<usize>,
    /// The index of the innermost of them in [`OccurrenceFinder::binders`].
    innermost: Option<usize>,
}

/// Finds occurrences, in a source if there is one.
pub struct OccurrenceFinder<'a> {
    store: &'a Store,
    source: Option<&'a SourceMap>,
    /// The binders that were entered.
    binders: Vec<Occurrence>,
}

impl<'a> OccurrenceFinder<'a> {
    pub fn new(store: &'a Store, source: Option<&'a SourceMap>) -> Self {
        OccurrenceFinder { store, source, binders: Vec::new() }
    }

    /// The occurrence of `term` as entry `index` of [`crate::syntax::Certificate::terms`].
    pub fn get_root(&self, index: usize, term: TermId) -> Occurrence {
        Occurrence {
            term,
            binders: 0,
            node: self.source.map(|source| source.roots[index]),
            innermost: None,
        }
    }

    fn get_node(&self, occurrence: Occurrence) -> Option<(&'a SyntaxTree, &'a Node)> {
        let tree = &self.source?.document.tree;
        Some((tree, &tree.nodes[occurrence.node?]))
    }

    pub fn list_children(&mut self, occurrence: Occurrence) -> Vec<Occurrence> {
        let nodes =
            self.get_node(occurrence).map(|(tree, node)| &tree.children[node.children.clone()]);
        let mut children = Vec::new();
        self.store.children(self.store.term(occurrence.term), |term, binder_count| {
            let mut child =
                Occurrence { term, node: nodes.map(|nodes| nodes[children.len()]), ..occurrence };
            if binder_count > 0 {
                (child.binders, child.innermost) =
                    (occurrence.binders + 1, Some(self.binders.len()));
                self.binders.push(occurrence);
            }
            children.push(child);
        });
        children
    }

    /// The first occurrence of `term` in or under the occurrences in `pending`.
    pub fn find_occurrence(
        &mut self,
        mut pending: Vec<Occurrence>,
        term: TermId,
    ) -> Option<Occurrence> {
        let mut seen = FxHashSet::default();
        pending.reverse();
        while let Some(occurrence) = pending.pop() {
            if occurrence.term == term {
                return Some(occurrence);
            }
            if occurrence.term > term && seen.insert(occurrence.term) {
                pending.extend(self.list_children(occurrence).into_iter().rev());
            }
        }
        None
    }

    /// Brings the variables around `occurrence` into the scope of `printer`.
    pub fn enter_scope<'s>(
        &self,
        mut printer: Printer<'s>,
        occurrence: Option<Occurrence>,
    ) -> Printer<'s> {
        let get_enclosing =
            |occurrence: &Occurrence| occurrence.innermost.map(|index| self.binders[index]);
        let binders: Vec<_> =
            std::iter::successors(occurrence.as_ref().and_then(get_enclosing), get_enclosing)
                .collect();
        for &binder in binders.iter().rev() {
            let source_name = self.get_node(binder).map(|(_, node)| node.binder_name);
            printer.push_binder(
                binder.term,
                source_name.unwrap_or(self.store.binder_name(binder.term)),
            );
        }
        printer
    }
}
