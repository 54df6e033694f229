//! The hash-consed store behind every handle.

mod names;
mod thaw;

use std::sync::Arc;

use crate::syntax::Natural;

use super::nodes::{Key, Node, NodeTable};
use super::table::Table;
use super::{
    BytesId, Level, LevelId, LevelsId, Name, NameId, NatId, Replay, ReplayId, Term, TermId,
    TermMap, TextId,
};

/// Interned syntax.
///
/// After [`Store::freeze`], a clone takes constant time and shares every existing node. That
/// is how a thread gets a private overlay on the input: clone, add nodes, [`Store::reset`].
#[derive(Clone, Debug, Default)]
pub struct Store {
    base: Arc<Tables>,
    overlay: Tables,
}

#[derive(Clone, Debug, Default)]
struct Tables {
    terms: NodeTable,
    levels: Table<Level>,
    level_lists: Table<Box<[LevelId]>>,
    names: Table<Name>,
    texts: Table<Box<str>>,
    byte_arrays: Table<Box<[u8]>>,
    nats: Table<Natural>,
    replays: Table<Replay>,
    /// The name first seen on a binder, in handle order. Only for printing.
    binder_names: Vec<(TermId, NameId)>,
    /// The constants, projections and literals.
    references: Vec<TermId>,
}

// A node's metadata is two flag bits above its loose range.
const HAS_LOCAL: u32 = 1 << 31;
const HAS_LEVEL_VAR: u32 = 1 << 30;
const RANGE_MASK: u32 = HAS_LEVEL_VAR - 1;

/// `metadata`, merged with that of a `child` under `binders` binders.
#[inline]
fn merge_metadata(metadata: u32, child: u32, binders: u32) -> u32 {
    let range = match child & RANGE_MASK {
        RANGE_MASK if binders > 0 => RANGE_MASK,
        range => range.saturating_sub(binders),
    };
    ((metadata | child) & !RANGE_MASK) | range.max(metadata & RANGE_MASK)
}

/// A term constructor and its two children.
impl<F: Copy + Fn(TermId, TermId) -> Term> Key for (F, TermId, TermId) {
    #[inline(always)]
    fn to_term(self) -> Term {
        self.0(self.1, self.2)
    }

    #[inline(always)]
    fn compute_metadata(self, get_metadata: impl Fn(TermId) -> u32) -> u32 {
        let mut metadata = 0;
        self.to_term().map(|child, binders| {
            metadata = merge_metadata(metadata, get_metadata(child), binders);
            child
        });
        metadata
    }
}

impl Store {
    /// Makes every existing node shared between clones, and preserved by [`Store::reset`].
    pub fn freeze(&mut self) {
        let overlay = std::mem::take(&mut self.overlay);
        let base = Arc::make_mut(&mut self.base);
        base.terms.append_nodes(overlay.terms);
        base.levels.append_items(overlay.levels);
        base.level_lists.append_items(overlay.level_lists);
        base.names.append_items(overlay.names);
        base.texts.append_items(overlay.texts);
        base.byte_arrays.append_items(overlay.byte_arrays);
        base.nats.append_items(overlay.nats);
        base.replays.append_items(overlay.replays);
        base.binder_names.extend(overlay.binder_names);
        base.references.extend(overlay.references);
    }

    /// Removes every node added since the last freeze. Their handles become invalid.
    pub fn reset(&mut self) {
        self.overlay.terms.clear();
        self.overlay.levels.clear();
        self.overlay.level_lists.clear();
        self.overlay.names.clear();
        self.overlay.texts.clear();
        self.overlay.byte_arrays.clear();
        self.overlay.nats.clear();
        self.overlay.replays.clear();
        self.overlay.binder_names.clear();
        self.overlay.references.clear();
    }

    /// The number of terms.
    pub fn term_count(&self) -> usize {
        self.base.terms.len() + self.overlay.terms.len()
    }

    /// Every term, children before parents.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = TermId> + use<> {
        (0..self.term_count()).map(TermId::from_index)
    }

    /// The terms that can reference a declaration: constants, projections and literals.
    pub(super) fn iter_references(&self) -> impl Iterator<Item = Term> {
        self.base.references.iter().chain(&self.overlay.references).map(|&id| self.term(id))
    }

    /// The frozen nodes, by term index.
    pub(super) fn get_frozen_nodes(&self) -> &[Node] {
        self.base.terms.as_slice()
    }

    /// Allocates space for `term_count` more terms, if there is enough memory.
    pub(crate) fn reserve_terms(&mut self, term_count: usize) {
        self.overlay.terms.reserve_nodes(term_count);
    }

    #[inline(always)]
    fn get_node(&self, id: TermId) -> &Node {
        self.overlay.terms.get(&self.base.terms, id)
    }

    #[inline(always)]
    pub fn term(&self, id: TermId) -> Term {
        self.get_node(id).term
    }

    /// One more than the largest index that is free in the term, so 0 if it is closed. From
    /// 2³⁰−1 up it saturates at that value, which no depth of binders reaches.
    #[inline(always)]
    pub fn loose_range(&self, id: TermId) -> u32 {
        self.get_node(id).metadata & RANGE_MASK
    }

    /// Whether a [`Term::Local`] occurs.
    #[inline]
    pub fn has_local(&self, id: TermId) -> bool {
        self.get_node(id).metadata & HAS_LOCAL != 0
    }

    /// False only if no level variable occurs.
    #[inline]
    pub fn may_have_level_var(&self, id: TermId) -> bool {
        self.get_node(id).metadata & HAS_LEVEL_VAR != 0
    }

    /// Visits each child with the number of binders (0 or 1) that `term` puts it under.
    #[inline]
    pub fn children(&self, term: Term, mut visit: impl FnMut(TermId, u32)) {
        if let Term::Replay(id) = term {
            let replay = self.replay(id);
            replay.atoms.iter().chain(&replay.proofs).for_each(|&child| visit(child, 0));
        }
        term.map(|child, binders| {
            visit(child, binders);
            child
        });
    }

    /// Visits each distinct term under `roots` once, in unspecified order.
    pub fn walk(&self, roots: impl IntoIterator<Item = TermId>, mut visit: impl FnMut(TermId)) {
        let mut seen = TermMap::default();
        let mut pending: Vec<_> = roots.into_iter().collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(seen.get_mut(id), true) {
                visit(id);
                self.children(self.term(id), |child, _| pending.push(child));
            }
        }
    }

    #[inline(always)]
    pub fn add(&mut self, term: Term) -> TermId {
        match term {
            Term::App(function, arg) => self.add_key((Term::App, function, arg)),
            Term::Lam(domain, body) => self.add_key((Term::Lam, domain, body)),
            Term::Pi(domain, codomain) => self.add_key((Term::Pi, domain, codomain)),
            _ => self.add_other(term),
        }
    }

    /// [`Store::add`] for a reader's inner loop: more code, but faster if no term is frozen.
    #[inline(always)]
    pub(crate) fn add_inline(&mut self, term: Term) -> TermId {
        let terms = &mut self.overlay.terms;
        match term {
            _ if self.base.terms.len() > 0 => self.add_other(term),
            Term::App(function, arg) => terms.intern_without_base((Term::App, function, arg)),
            Term::Lam(domain, body) => terms.intern_without_base((Term::Lam, domain, body)),
            Term::Pi(domain, codomain) => terms.intern_without_base((Term::Pi, domain, codomain)),
            _ => self.add_other(term),
        }
    }

    #[inline]
    fn add_key(&mut self, key: impl Key) -> TermId {
        self.overlay.terms.intern_key(&self.base.terms, key)
    }

    fn add_other(&mut self, term: Term) -> TermId {
        let mut metadata = self.compute_leaf_metadata(term);
        self.children(term, |child, binders| {
            metadata = merge_metadata(metadata, self.get_node(child).metadata, binders)
        });
        let term_count = self.term_count();
        let id = self.add_key(&(term, metadata));
        if id.index() == term_count
            && let Term::Const(..)
            | Term::Proj { .. }
            | Term::Nat(_)
            | Term::Str(_)
            | Term::Bytes(_) = term
        {
            self.overlay.references.push(id);
        }
        id
    }

    #[inline]
    fn compute_leaf_metadata(&self, term: Term) -> u32 {
        let to_flag = |has_level_var| if has_level_var { HAS_LEVEL_VAR } else { 0 };
        match term {
            Term::Var(index) => index.saturating_add(1).min(RANGE_MASK),
            Term::Local(_) => HAS_LOCAL,
            Term::Sort(level) => to_flag(!self.is_small_numeral(level)),
            Term::Const(_, list) => {
                to_flag(!self.levels(list).iter().all(|&l| self.is_small_numeral(l)))
            }
            _ => 0,
        }
    }

    /// A numeral under a few successors: how closed levels are written in practice.
    fn is_small_numeral(&self, mut level: LevelId) -> bool {
        for _ in 0..8 {
            match self.level(level) {
                Level::Concrete(_) => return true,
                Level::Succ(predecessor) => level = predecessor,
                _ => break,
            }
        }
        false
    }

    /// Adds a binder and, if it is new, records `name` for printing.
    #[inline(always)]
    pub fn add_named(&mut self, binder: Term, name: NameId) -> TermId {
        let count = self.term_count();
        let id = self.add_inline(binder);
        if id.index() == count {
            self.overlay.binder_names.push((id, name));
        }
        id
    }

    pub fn binder_name(&self, id: TermId) -> Option<NameId> {
        [&self.base.binder_names, &self.overlay.binder_names].into_iter().find_map(|names| {
            names.binary_search_by_key(&id, |entry| entry.0).ok().map(|index| names[index].1)
        })
    }

    #[inline]
    pub fn level(&self, id: LevelId) -> Level {
        *self.overlay.levels.get(&self.base.levels, id.index())
    }

    pub fn add_level(&mut self, level: Level) -> LevelId {
        LevelId::from_index(self.overlay.levels.intern_key(&self.base.levels, &level, || level))
    }

    #[inline]
    pub fn levels(&self, id: LevelsId) -> &[LevelId] {
        self.overlay.level_lists.get(&self.base.level_lists, id.index())
    }

    pub fn add_levels(&mut self, levels: &[LevelId]) -> LevelsId {
        LevelsId::from_index(self.overlay.level_lists.intern_key(
            &self.base.level_lists,
            levels,
            || levels.into(),
        ))
    }

    pub fn text(&self, id: TextId) -> &str {
        self.overlay.texts.get(&self.base.texts, id.index())
    }

    pub fn add_text(&mut self, text: &str) -> TextId {
        TextId::from_index(self.overlay.texts.intern_key(&self.base.texts, text, || text.into()))
    }

    pub fn bytes(&self, id: BytesId) -> &[u8] {
        self.overlay.byte_arrays.get(&self.base.byte_arrays, id.index())
    }

    pub fn add_bytes(&mut self, bytes: &[u8]) -> BytesId {
        let base = &self.base.byte_arrays;
        BytesId::from_index(self.overlay.byte_arrays.intern_key(base, bytes, || bytes.into()))
    }

    pub fn nat(&self, id: NatId) -> &Natural {
        self.overlay.nats.get(&self.base.nats, id.index())
    }

    pub fn add_nat(&mut self, nat: &Natural) -> NatId {
        NatId::from_index(self.overlay.nats.intern_key(&self.base.nats, nat, || nat.clone()))
    }

    pub fn replay(&self, id: ReplayId) -> &Replay {
        self.overlay.replays.get(&self.base.replays, id.index())
    }

    pub fn add_replay(&mut self, replay: &Replay) -> ReplayId {
        ReplayId::from_index(
            self.overlay.replays.intern_key(&self.base.replays, replay, || replay.clone()),
        )
    }
}
