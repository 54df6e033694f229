//! Finding constants by a name that a user writes.

use crate::syntax::{Name, NameId, Store};

/// The most names that an error suggests.
const MAX_SUGGESTIONS: usize = 5;

/// One component of a written name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Component<'a> {
    pub text: &'a str,
    /// Whether it was written in `«»`, which makes it a string even if it has only digits.
    pub(super) is_escaped: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("no safe declaration is called `{query}`{}", format_suggestions(suggestions))]
pub struct UnknownName {
    query: String,
    suggestions: Vec<String>,
}

fn format_suggestions(names: &[String]) -> String {
    if names.is_empty() {
        String::new()
    } else {
        format!("; did you mean `{}`?", names.join("`, `"))
    }
}

/// Splits a name at its dots, except those inside a component in `«»`.
pub fn split_name(text: &str) -> Vec<Component<'_>> {
    let (mut components, mut next) = (Vec::new(), Some(text));
    while let Some(text) = next {
        let escaped = text.strip_prefix('«').and_then(|inner| match inner.split_once("».") {
            Some((component, rest)) => Some((component, Some(rest))),
            None => Some((inner.strip_suffix('»')?, None)),
        });
        let split_plain = || text.split_once('.').map_or((text, None), |(a, b)| (a, Some(b)));
        let (text, rest) = escaped.unwrap_or_else(split_plain);
        components.push(Component { text, is_escaped: escaped.is_some() });
        next = rest;
    }
    components
}

/// The prefix of `name` before `components`, if it ends with them.
fn strip_suffix(store: &Store, name: NameId, components: &[Component]) -> Option<Option<NameId>> {
    components.iter().rev().try_fold(Some(name), |name, component| match store.name(name?) {
        Name::Str(prefix, text) => (store.text(text) == component.text).then_some(prefix),
        Name::Num(prefix, number) => {
            (!component.is_escaped && number.to_string() == component.text).then_some(prefix)
        }
        Name::Anonymous | Name::Scope(_) => None,
    })
}

/// Whether `prefix` is empty, or a scope, which is not written.
fn is_root(store: &Store, prefix: Option<NameId>) -> bool {
    prefix.is_none_or(|name| matches!(store.name(name), Name::Scope(_)))
}

/// Whether `name` is `_private.M.0` for some module `M`.
fn is_private_prefix(store: &Store, name: NameId) -> bool {
    let Name::Num(mut next, 0) = store.name(name) else { return false };
    while let Some(Name::Str(prefix, text)) = next.map(|name| store.name(name)) {
        if is_root(store, prefix) {
            return store.text(text) == "_private";
        }
        next = prefix;
    }
    false
}

/// The name without its private prefix.
fn format_user_name(store: &Store, name: NameId) -> String {
    let get_prefix = |&name: &NameId| store.name(name).get_prefix();
    let mut prefixes = std::iter::successors(get_prefix(&name), get_prefix);
    let private_prefix = prefixes.find(|&prefix| is_private_prefix(store, prefix));
    store.path(name).split_off(private_prefix.map_or(0, |prefix| store.path(prefix).len() + 1))
}

/// The keys of the candidates that `query` names, in full or without their private prefix.
pub fn find_matches(
    store: &Store,
    candidates: impl Iterator<Item = (usize, NameId)> + Clone,
    query: &str,
) -> Result<Vec<usize>, UnknownName> {
    let components = split_name(query);
    let is_match = |&(_, name): &(usize, NameId)| {
        strip_suffix(store, name, &components).is_some_and(|prefix| {
            is_root(store, prefix) || prefix.is_some_and(|name| is_private_prefix(store, name))
        })
    };
    let keys: Vec<_> = candidates.clone().filter(is_match).map(|(key, _)| key).collect();
    if keys.is_empty() {
        let suggestions = suggest_names(store, candidates.map(|(_, name)| name), query);
        return Err(UnknownName { query: query.to_owned(), suggestions });
    }
    Ok(keys)
}

/// The names that `query` ends, or that differ from it by a few edits, the nearest first.
fn suggest_names(store: &Store, names: impl Iterator<Item = NameId>, query: &str) -> Vec<String> {
    let (components, lowercase_query) = (split_name(query), query.to_lowercase());
    let query_length = query.chars().count();
    let max_distance = (query_length / 3).clamp(1, 4);
    let rank_name = |name| {
        let text = format_user_name(store, name);
        let distance = if strip_suffix(store, name, &components).is_some() {
            1
        } else if text.chars().count().abs_diff(query_length) <= max_distance {
            strsim::osa_distance(&text.to_lowercase(), &lowercase_query)
        } else {
            return None;
        };
        (distance <= max_distance).then_some((distance, text.len(), text))
    };
    let ranked: std::collections::BTreeSet<_> = names.filter_map(rank_name).collect();
    ranked.into_iter().take(MAX_SUGGESTIONS).map(|(.., text)| text).collect()
}
