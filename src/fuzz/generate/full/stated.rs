//! Edits of the data that a declaration states: its counts, flags, lists and rules.

use crate::fuzz::generate::builder::Builder;
use crate::fuzz::generate::transform::lift_term;
use crate::syntax::{Constant, Constructor, Inductive, Kind, NameId, Recursor, Term, TermId};

/// The keys of [`Builder::corrupt_constant`] that apply to every type.
pub const INDUCTIVE_KEYS: &[&str] =
    &["params", "indices", "nested", "recursive", "reflexive", "all", "constructors"];

pub const CONSTRUCTOR_KEYS: &[&str] = &["index", "fields", "params", "inductive"];

/// The keys that apply to every recursor.
pub const RECURSOR_KEYS: &[&str] =
    &["params", "indices", "motives", "minors", "k", "all", "domain"];

/// The keys that apply to a recursor with rules.
pub const RULE_KEYS: &[&str] = &["rules", "rule-fields", "rule-constructor", "rule-redex"];

/// How a count or a list is made wrong. One that is too small for the change grows instead.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Grow,
    Shrink,
    /// The last two elements of a list are exchanged.
    Reorder,
}

impl Change {
    pub const ALL: [Change; 3] = [Change::Grow, Change::Shrink, Change::Reorder];

    fn apply_to_count(self, count: &mut u32) {
        *count = if self == Change::Shrink && *count > 0 { *count - 1 } else { *count + 1 };
    }

    /// The elements of `list` are distinct. It grows by `extra`.
    fn apply_to_list<T: Clone>(self, list: &mut Box<[T]>, extra: T) {
        let mut items = list.to_vec();
        match (self, items.len()) {
            (Change::Shrink, length @ 1..) => items.truncate(length - 1),
            (Change::Reorder, length @ 2..) => items.swap(length - 2, length - 1),
            _ => items.push(extra),
        }
        *list = items.into();
    }
}

impl Builder {
    /// Makes the datum `key` of `constant` differ from the derived one.
    pub fn corrupt_constant(&mut self, constant: &mut Constant, key: &str, change: Change) {
        match &mut constant.kind {
            _ if key == "domain" => constant.ty = self.build_term("Prop → $0", &[constant.ty]),
            Kind::Inductive(info) => self.corrupt_inductive(constant.name, info, key, change),
            Kind::Constructor(info) => self.corrupt_constructor(constant.name, info, key, change),
            Kind::Recursor(info) => self.corrupt_recursor(constant.name, info, key, change),
            _ => unreachable!("only the constants of a block have the key `{key}`"),
        }
    }

    fn corrupt_inductive(&mut self, name: NameId, info: &mut Inductive, key: &str, change: Change) {
        match key {
            "params" => change.apply_to_count(&mut info.params),
            "indices" => change.apply_to_count(&mut info.indices),
            "nested" => change.apply_to_count(&mut info.nested),
            "reflexive" if !self.has_flags() => info.reflexive ^= true,
            // `lean-4.38` does not read `reflexive`.
            "recursive" | "reflexive" => info.recursive ^= true,
            "all" => change.apply_to_list(&mut info.all, name),
            "constructors" => change.apply_to_list(&mut info.constructors, name),
            _ => unreachable!("a type has no key `{key}`"),
        }
    }

    fn corrupt_constructor(
        &mut self,
        name: NameId,
        info: &mut Constructor,
        key: &str,
        change: Change,
    ) {
        match key {
            "index" => change.apply_to_count(&mut info.index),
            "fields" => change.apply_to_count(&mut info.fields),
            "params" => change.apply_to_count(&mut info.params),
            "inductive" => {
                let mut types = self.declarations.iter().flatten().filter(|constant| {
                    matches!(constant.kind, Kind::Inductive(_)) && constant.name != info.inductive
                });
                info.inductive = types.next_back().map_or(name, |constant| constant.name);
            }
            _ => unreachable!("a constructor has no key `{key}`"),
        }
    }

    fn corrupt_recursor(&mut self, name: NameId, info: &mut Recursor, key: &str, change: Change) {
        match key {
            "params" => change.apply_to_count(&mut info.params),
            "indices" => change.apply_to_count(&mut info.indices),
            "motives" => change.apply_to_count(&mut info.motives),
            "minors" => change.apply_to_count(&mut info.minors),
            "k" => info.k ^= true,
            "all" => change.apply_to_list(&mut info.all, name),
            _ => self.corrupt_rules(name, info, key, change),
        }
    }

    fn corrupt_rules(&mut self, name: NameId, info: &mut Recursor, key: &str, change: Change) {
        let index = self.rng.draw_index(info.rules.len());
        let (rule, other) = (info.rules[index], info.rules[(index + 1) % info.rules.len()]);
        let target = &mut info.rules[index];
        match key {
            "rules" => change.apply_to_list(&mut info.rules, rule),
            "rule-fields" => change.apply_to_count(&mut target.fields),
            "rule-constructor" if rule == other => target.constructor = name,
            "rule-constructor" => target.constructor = other.constructor,
            "rule-value" => target.rhs = other.rhs,
            "rule-redex" => target.rhs = self.map_rule_body(rule.rhs, Self::make_discarding_redex),
            "rule-arguments" => {
                let last = info.rules.last_mut().expect("`index` is in range");
                last.rhs = self.map_rule_body(last.rhs, Self::swap_last_arguments);
            }
            _ => unreachable!("a recursor has no key `{key}`"),
        }
    }

    fn map_rule_body(&mut self, rhs: TermId, edit: fn(&mut Self, TermId) -> TermId) -> TermId {
        let Term::Lam(domain, body) = self.get_term(rhs) else { return edit(self, rhs) };
        let body = self.map_rule_body(body, edit);
        self.make_lambda(domain, body)
    }

    /// A redex that reduces to `term`, whatever its type.
    fn make_discarding_redex(&mut self, term: TermId) -> TermId {
        let lifted = lift_term(&mut self.store, term, 1, 0);
        self.build_term("(λ (_ : Universe 0), $0) Prop", &[lifted])
    }

    fn swap_last_arguments(&mut self, term: TermId) -> TermId {
        let (head, mut arguments) = self.split_app(term);
        let length = arguments.len();
        arguments.swap(length - 2, length - 1);
        self.make_app(head, &arguments)
    }
}
