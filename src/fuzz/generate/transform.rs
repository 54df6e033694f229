//! Untyped transformations of terms and levels.

use crate::syntax::{Level, LevelId, Replay, Store, Term, TermId};

/// `term` with each child replaced. `replace` also gets the number of binders that the child is
/// under.
#[inline]
pub fn map_children(
    store: &mut Store,
    term: Term,
    mut replace: impl FnMut(&mut Store, TermId, u32) -> TermId,
) -> TermId {
    let term = match term {
        Term::Replay(id) => {
            let mut replay: Replay = store.replay(id).clone();
            for child in replay.atoms.iter_mut().chain(&mut replay.proofs) {
                *child = replace(store, *child, 0);
            }
            Term::Replay(store.add_replay(&replay))
        }
        _ => term.map(|child, binders| replace(store, child, binders)),
    };
    store.add(term)
}

/// Replaces each variable that is free under `depth` binders. `replace` gets its de Bruijn index
/// and the number of enclosing binders.
pub fn map_free_variables(
    store: &mut Store,
    id: TermId,
    depth: u32,
    replace: &impl Fn(&mut Store, u32, u32) -> TermId,
) -> TermId {
    match store.term(id) {
        _ if store.loose_range(id) <= depth => id,
        Term::Var(index) => replace(store, index, depth),
        term => map_children(store, term, |store, child, n| {
            map_free_variables(store, child, depth + n, replace)
        }),
    }
}

/// Adds `amount` to each free index from `cutoff` up.
pub fn lift_term(store: &mut Store, id: TermId, amount: u32, cutoff: u32) -> TermId {
    if amount == 0 {
        return id;
    }
    map_free_variables(store, id, cutoff, &|store, index, _| {
        store.add(Term::Var(index.saturating_add(amount)))
    })
}

/// The body of a binder with `value` for its variable.
pub fn substitute_body(store: &mut Store, body: TermId, value: TermId) -> TermId {
    substitute_telescope(store, body, &[value])
}

/// The body of as many binders as there are `values`, with those for their variables.
pub fn substitute_telescope(store: &mut Store, body: TermId, values: &[TermId]) -> TermId {
    if values.is_empty() {
        return body;
    }
    map_free_variables(store, body, 0, &|store, index, depth| match values
        .iter()
        .nth_back((index - depth) as usize)
    {
        Some(&value) => lift_term(store, value, depth, 0),
        None => store.add(Term::Var(index - values.len() as u32)),
    })
}

/// Rewrites each level in term `id`.
pub fn map_levels(
    store: &mut Store,
    id: TermId,
    replace: &impl Fn(&mut Store, LevelId) -> LevelId,
) -> TermId {
    let term = match store.term(id) {
        Term::Sort(level) => Term::Sort(replace(store, level)),
        Term::Const(name, levels) => {
            let mut levels = store.levels(levels).to_vec();
            levels.iter_mut().for_each(|level| *level = replace(store, *level));
            Term::Const(name, store.add_levels(&levels))
        }
        term => {
            return map_children(store, term, |store, child, _| map_levels(store, child, replace));
        }
    };
    store.add(term)
}

/// `level` with each operand replaced.
pub fn map_operands(level: Level, mut replace: impl FnMut(LevelId) -> LevelId) -> Level {
    match level {
        Level::Concrete(_) | Level::Var(_) => level,
        Level::Succ(a) => Level::Succ(replace(a)),
        Level::Max(a, b) => Level::Max(replace(a), replace(b)),
        Level::IMax(a, b) => Level::IMax(replace(a), replace(b)),
    }
}

/// Rewrites the numerals and variables of a level.
pub fn map_level_leaves(
    store: &mut Store,
    id: LevelId,
    replace: &impl Fn(&mut Store, LevelId) -> LevelId,
) -> LevelId {
    let level = match store.level(id) {
        Level::Concrete(_) | Level::Var(_) => return replace(store, id),
        level => map_operands(level, |id| map_level_leaves(store, id, replace)),
    };
    store.add_level(level)
}

/// `U n`.
pub fn make_universe(store: &mut Store, n: u64) -> TermId {
    let numeral = store.add_level(Level::Concrete(n));
    let level = store.add_level(Level::Succ(numeral));
    store.add(Term::Sort(level))
}
