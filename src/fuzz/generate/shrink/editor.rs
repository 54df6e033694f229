//! Transformations of declarations whose terms may be far larger as trees than as DAGs.

use rustc_hash::FxHashMap;

use crate::fuzz::generate::editable::list_terms_mut;
use crate::fuzz::generate::transform::{map_levels, map_operands, substitute_body};
use crate::syntax::{Constant, Level, LevelId, NameId, Store, Term, TermId, descend};

/// The largest term that is traversed as a tree.
pub const MAX_TREE_NODES: u64 = 4000;

pub type Declarations = Vec<Vec<Constant>>;

/// A method returns `None` if a term has the wrong form for it, or exceeds [`MAX_TREE_NODES`].
pub struct Editor {
    pub store: Store,
    /// Stands for a term that was removed. A candidate that contains it is discarded.
    pub hole: TermId,
    node_counts: FxHashMap<TermId, u64>,
}

impl Editor {
    pub fn new(mut store: Store) -> Editor {
        Editor { hole: store.add(Term::ELIDED), store, node_counts: FxHashMap::default() }
    }

    /// The size of term `id` as a tree.
    pub fn count_nodes(&mut self, id: TermId) -> u64 {
        if let Some(&count) = self.node_counts.get(&id) {
            return count;
        }
        let mut count = 1u64;
        self.store.term(id).map(|child, _| {
            count = count.saturating_add(descend(|| self.count_nodes(child)));
            child
        });
        self.node_counts.insert(id, count);
        count
    }

    pub fn require_small(&mut self, id: TermId) -> Option<TermId> {
        (self.count_nodes(id) <= MAX_TREE_NODES).then_some(id)
    }

    /// The head of an application, and its arguments.
    pub fn split_app(&self, mut id: TermId) -> (TermId, Vec<TermId>) {
        let mut arguments = Vec::new();
        while let Term::App(function, argument) = self.store.term(id) {
            arguments.push(argument);
            id = function;
        }
        arguments.reverse();
        (id, arguments)
    }

    /// The binder types of the leading Πs or λs of term `id`, and its body.
    pub fn split_binders(&self, mut id: TermId) -> (Vec<TermId>, TermId) {
        let mut types = Vec::new();
        while let Term::Pi(ty, body) | Term::Lam(ty, body) = self.store.term(id) {
            types.push(ty);
            id = body;
        }
        (types, id)
    }

    pub fn make_app(&mut self, head: TermId, arguments: &[TermId]) -> TermId {
        arguments.iter().fold(head, |head, &argument| self.store.add(Term::App(head, argument)))
    }

    /// The constant at the head of term `id`, and the number of its arguments.
    pub fn find_head(&self, id: TermId) -> Option<(NameId, usize)> {
        let (head, arguments) = self.split_app(id);
        let Term::Const(name, _) = self.store.term(head) else { return None };
        Some((name, arguments.len()))
    }

    /// The `body` of a binder with `value`, or a hole if that is too large, for its variable.
    pub fn substitute_body(&mut self, body: TermId, value: TermId) -> Option<TermId> {
        if self.store.loose_range(body) == 0 {
            return Some(body);
        }
        let (body, value) = (self.require_small(body)?, self.require_small(value));
        Some(substitute_body(&mut self.store, body, value.unwrap_or(self.hole)))
    }

    /// Term `id` with `levels` for the level parameters `names`.
    pub fn instantiate_levels(
        &mut self,
        id: TermId,
        names: &[NameId],
        levels: &[LevelId],
    ) -> TermId {
        let bindings = Vec::from_iter(names.iter().copied().zip(levels.iter().copied()));
        self.rewrite_term(id, &mut FxHashMap::default(), &|editor, _, id| match editor
            .store
            .term(id)
        {
            Term::Sort(_) | Term::Const(..) => map_levels(&mut editor.store, id, &|store, l| {
                instantiate_level(store, l, &bindings)
            }),
            _ => id,
        })
    }

    /// Rewrites each distinct subterm of `constants` once, children first. `replace` gets the
    /// original subterm, and the same node over its rewritten children.
    pub fn rewrite_constants<'a>(
        &mut self,
        constants: impl IntoIterator<Item = &'a mut Constant>,
        replace: impl Fn(&mut Editor, TermId, TermId) -> TermId,
    ) {
        let mut cache = FxHashMap::default();
        for root in constants.into_iter().flat_map(list_terms_mut) {
            *root = self.rewrite_term(*root, &mut cache, &replace);
        }
    }

    fn rewrite_term(
        &mut self,
        id: TermId,
        cache: &mut FxHashMap<TermId, TermId>,
        replace: &impl Fn(&mut Editor, TermId, TermId) -> TermId,
    ) -> TermId {
        if let Some(&result) = cache.get(&id) {
            return result;
        }
        let node = self.store.term(id);
        let node = node.map(|child, _| descend(|| self.rewrite_term(child, cache, replace)));
        let rebuilt = self.replace_node(id, node);
        let result = replace(self, id, rebuilt);
        cache.insert(id, result);
        result
    }

    /// Adds `node`, with the binder name of `original`.
    fn replace_node(&mut self, original: TermId, node: Term) -> TermId {
        match self.store.binder_name(original) {
            Some(name) => self.store.add_named(node, name),
            None => self.store.add(node),
        }
    }

    /// Applies `edit` under the first `depth` Πs or λs of term `id`.
    pub fn edit_under_binders(
        &mut self,
        id: TermId,
        depth: usize,
        edit: impl FnOnce(&mut Editor, TermId) -> Option<TermId>,
    ) -> Option<TermId> {
        let Some(depth) = depth.checked_sub(1) else { return edit(self, id) };
        let node @ (Term::Pi(_, body) | Term::Lam(_, body)) = self.store.term(id) else {
            return None;
        };
        let body = descend(|| self.edit_under_binders(body, depth, edit))?;
        Some(self.replace_node(id, node.map(|old, binders| if binders > 0 { body } else { old })))
    }

    /// Term `id` without its Π or λ at `position`, and with the closed `value` for that variable.
    pub fn remove_binder(&mut self, id: TermId, position: usize, value: TermId) -> Option<TermId> {
        self.edit_under_binders(id, position, |editor, id| match editor.store.term(id) {
            Term::Pi(_, body) | Term::Lam(_, body) => editor.substitute_body(body, value),
            _ => None,
        })
    }
}

/// Substitutes `bindings` in `level`, and evaluates each operation on numerals.
fn instantiate_level(store: &mut Store, id: LevelId, bindings: &[(NameId, LevelId)]) -> LevelId {
    let level = store.level(id);
    if let Some(&(_, value)) = bindings.iter().find(|(name, _)| level == Level::Var(*name)) {
        return value;
    }
    let level = map_operands(level, |id| descend(|| instantiate_level(store, id, bindings)));
    let get_numeral = |id| if let Level::Concrete(n) = store.level(id) { Some(n) } else { None };
    let numeral = match level {
        Level::Succ(a) => get_numeral(a).and_then(|n| n.checked_add(1)),
        Level::IMax(_, b) if get_numeral(b) == Some(0) => Some(0),
        Level::Max(a, b) | Level::IMax(a, b) => {
            get_numeral(a).zip(get_numeral(b)).map(|(a, b)| a.max(b))
        }
        Level::Concrete(_) | Level::Var(_) => None,
    };
    store.add_level(numeral.map_or(level, Level::Concrete))
}
