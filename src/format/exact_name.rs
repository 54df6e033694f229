//! Names as text that determines each component, as a configuration or a lock writes them.

use super::name_query::split_name;
use crate::syntax::{Name, NameId, Store};

/// The name that `text` writes. As in Lean's `String.toName`, a component of digits is a number
/// unless it is in `«»`.
pub fn parse_exact_name(store: &mut Store, text: &str) -> NameId {
    let mut prefix = None;
    for component in split_name(text) {
        let is_number = !component.is_escaped && is_numeral(component.text);
        prefix = Some(match component.text.parse().ok().filter(|_| is_number) {
            Some(number) => store.add_name(Name::Num(prefix, number)),
            None => store.add_component(prefix, component.text),
        });
    }
    prefix.expect("a split has at least one component")
}

/// `name` without its scope. [`parse_exact_name`] inverts it unless a component contains `».`.
pub fn format_exact_name(store: &Store, name: NameId) -> String {
    let format_component = |id| match store.name(id) {
        Name::Str(_, text) => Some(match store.text(text) {
            text if is_numeral(text) || text.contains(['.', '«']) => format!("«{text}»"),
            text => text.to_owned(),
        }),
        Name::Num(_, number) => Some(number.to_string()),
        Name::Anonymous | Name::Scope(_) => None,
    };
    let ancestors = std::iter::successors(Some(name), |&id| store.name(id).get_prefix());
    let mut components: Vec<_> = ancestors.filter_map(format_component).collect();
    components.reverse();
    components.join(".")
}

/// The text that [`format_exact_name`] gives for the name that `text` writes.
pub fn normalize_name(text: &str) -> String {
    let mut store = Store::default();
    let name = parse_exact_name(&mut store, text);
    format_exact_name(&store, name)
}

fn is_numeral(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
