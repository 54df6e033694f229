//! Printing binders: parameters, `∀`, `→`, `fun` and `let`.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::names::{format_variable, is_inaccessible};
use super::operators::{ARROW, BINDER, Position};
use super::writer::{Variable, Writer};
use crate::format::binders::{Annotated, BinderInfo};
use crate::syntax::{NameId, Term, TermId};

#[derive(Clone, Copy, PartialEq)]
enum Telescope {
    /// The binders before the colon of a signature. They stop at `end`, a suffix of the type.
    Parameters {
        end: Option<TermId>,
    },
    Forall,
    Lambda,
}

#[derive(Clone, Copy)]
struct Binder {
    name: Option<NameId>,
    info: BinderInfo,
    domain: Annotated,
    body: Annotated,
}

impl Writer<'_, '_> {
    pub fn write_parameters_and_type(&mut self, ty: Annotated) {
        self.write_telescope(Telescope::Parameters { end: None }, ty, " : ");
    }

    /// The parameters are the leading binders that `ty` and `value` share, and scope over both.
    pub fn write_type_and_value(&mut self, ty: Annotated, mut value: Annotated) {
        let (mut result_type, depth) = (ty, self.scope.len());
        while let Term::Lam(domain, _) = self.store.term(value.term)
            && let Some(lambda) = self.get_binder(value)
            && let Some(pi) =
                self.find_next_binder(Telescope::Parameters { end: None }, result_type)
            && pi.domain.term == domain
            && self.consume_fuel(1)
        {
            (result_type, value) = (pi.body, lambda.body);
        }
        self.enter_telescope(Telescope::Parameters { end: Some(result_type.term) }, ty, " : ");
        self.write_text(" :=\n  ");
        self.write_term(value, Position::DELIMITED);
        self.restore_scope(depth);
    }

    pub fn write_pi(&mut self, node: Annotated, position: Position) {
        let Some(binder) = self.get_binder(node) else { return };
        if !self.is_arrow(binder) {
            return self.write_prefix_form(BINDER, position, |writer, _| {
                writer.write_text('∀');
                writer.write_telescope(Telescope::Forall, node, ", ");
            });
        }
        self.write_form(ARROW, position, |writer, position| {
            writer.write_term(binder.domain, Position::before_operator(ARROW + 1));
            writer.write_text(" → ");
            let position = position.enter_last_operand(ARROW);
            writer.write_body(String::new(), binder.domain, binder.body, position);
        });
    }

    pub fn write_lambda(&mut self, node: Annotated, position: Position) {
        self.write_prefix_form(BINDER, position, |writer, _| {
            writer.write_text("fun");
            writer.write_telescope(Telescope::Lambda, node, " => ");
        });
    }

    pub fn write_let(&mut self, node: Annotated, [ty, value, body]: [Annotated; 3]) {
        let name = self.choose_name(self.get_source_name(node));
        self.write_text(format_args!("let {name} : "));
        self.write_term(ty, Position::DELIMITED);
        self.write_text(" := ");
        self.write_term(value, Position::DELIMITED);
        self.write_text("; ");
        self.write_body(name, ty, body, Position::DELIMITED);
    }

    /// Writes the λ `node` as its variable and its body, between `texts`.
    pub fn write_predicate(&mut self, [open, separator, close]: [&str; 3], node: Annotated) {
        let Some(Binder { name, domain, body, .. }) = self.get_binder(node) else { return };
        let name = self.choose_name(name);
        self.write_text(format_args!("{open}{name} : "));
        self.write_term(domain, Position::DELIMITED);
        self.write_text(separator);
        self.write_body(name, domain, body, Position::DELIMITED);
        self.write_text(close);
    }

    fn write_body(&mut self, name: String, ty: Annotated, body: Annotated, position: Position) {
        self.push_variable(Variable { name, ty, name_offset: None });
        self.write_term(body, position);
        self.restore_scope(self.scope.len() - 1);
    }

    /// Writes the leading binders of `node`, then `separator` and the rest.
    fn write_telescope(&mut self, telescope: Telescope, node: Annotated, separator: &str) {
        let depth = self.scope.len();
        self.enter_telescope(telescope, node, separator);
        self.restore_scope(depth);
    }

    /// As [`Writer::write_telescope`], but the binders stay in scope.
    fn enter_telescope(&mut self, telescope: Telescope, mut node: Annotated, separator: &str) {
        while let Some(binder) = self.find_next_binder(telescope, node) {
            node = self.write_group(telescope, binder);
        }
        self.write_text(separator);
        self.write_term(node, Position::DELIMITED);
    }

    /// Writes `first` with the following binders of the same type and brackets, brings them into
    /// scope, and returns their body.
    fn write_group(&mut self, telescope: Telescope, first: Binder) -> Annotated {
        let (open, close) = match first.info {
            BinderInfo::Explicit => (" (", ')'),
            BinderInfo::Implicit => (" {", '}'),
            BinderInfo::StrictImplicit => (" ⦃", '⦄'),
            BinderInfo::Instance => (" [", ']'),
        };
        self.write_text(open);
        let is_instance = first.info == BinderInfo::Instance;
        let is_anonymous =
            is_instance && !self.is_explicit() && is_inaccessible(self.store, first.name);
        let name_offset = is_anonymous.then(|| self.get_offset());
        let (mut variables, mut last) = (Vec::new(), first);
        loop {
            let name = self.choose_name(last.name);
            if !is_anonymous {
                self.write_text(format_args!("{name} "));
            }
            self.scope_names.insert(name.clone());
            variables.push(Variable { name, ty: last.domain, name_offset });
            match self.find_next_binder(telescope, last.body) {
                Some(next)
                    if !is_instance
                        && next.info == first.info
                        && self.is_shifted(last.domain.term, next.domain.term) =>
                {
                    last = next
                }
                _ => break,
            }
        }
        self.write_text(if is_anonymous { "" } else { ": " });
        self.write_term(first.domain, Position::DELIMITED);
        self.write_text(close);
        self.scope.append(&mut variables);
        last.body
    }

    fn get_source_name(&self, node: Annotated) -> Option<NameId> {
        self.table.get_annotation(node).name.or_else(|| self.store.binder_name(node.term))
    }

    fn get_binder(&self, node: Annotated) -> Option<Binder> {
        let (Term::Pi(domain, body) | Term::Lam(domain, body)) = self.store.term(node.term) else {
            return None;
        };
        let [domain, body] = self.table.get_children(node, [domain, body]);
        let info = self.table.get_annotation(node).info;
        Some(Binder { name: self.get_source_name(node), info, domain, body })
    }

    /// The binder of `node`, if it continues `telescope`.
    fn find_next_binder(&mut self, telescope: Telescope, node: Annotated) -> Option<Binder> {
        let binder = self.get_binder(node).filter(|_| !self.is_truncated())?;
        let is_member = match (telescope, self.store.term(node.term)) {
            (Telescope::Lambda, Term::Lam(..)) => true,
            (Telescope::Parameters { end }, _) if end == Some(node.term) => false,
            (Telescope::Parameters { .. }, Term::Pi(..))
                if !is_inaccessible(self.store, binder.name) =>
            {
                true
            }
            (Telescope::Parameters { .. } | Telescope::Forall, Term::Pi(..)) => {
                !self.is_arrow(binder)
            }
            _ => false,
        };
        is_member.then_some(binder)
    }

    /// A name that no variable in scope has.
    fn choose_name(&mut self, source_name: Option<NameId>) -> String {
        let base = format_variable(self.store, source_name);
        let (mut name, mut suffix) = (base.clone(), 0);
        while self.scope_names.contains(&name) && self.consume_fuel(1) {
            // Past the first few, the number of names in scope is almost always a free suffix.
            suffix = if suffix < 9 { suffix + 1 } else { self.scope_names.len().max(suffix + 1) };
            name = format!("{base}_{suffix}");
        }
        name
    }

    /// Whether `binder` is explicit and its variable does not occur.
    fn is_arrow(&mut self, binder: Binder) -> bool {
        let (mut pending, mut visited) = (vec![(binder.body.term, 0)], FxHashSet::default());
        while let Some((id, index)) = pending.pop() {
            let term = self.store.term(id);
            if binder.info != BinderInfo::Explicit || term == Term::Var(index) {
                return false;
            }
            if self.store.loose_range(id) > index
                && visited.insert((id, index))
                && self.consume_fuel(1)
            {
                self.store.children(term, |child, binders| pending.push((child, index + binders)));
            }
        }
        true
    }

    /// Whether `shifted` is `original` with each free variable moved past one more binder.
    fn is_shifted(&mut self, original: TermId, shifted: TermId) -> bool {
        let (store, mut pending) = (self.store, vec![(original, shifted, 0)]);
        let mut visited = FxHashSet::default();
        while let Some(entry @ (original, shifted, depth)) = pending.pop() {
            if !visited.insert(entry) {
                continue;
            }
            let is_match = match (store.term(original), store.term(shifted)) {
                _ if store.loose_range(original) <= depth => original == shifted,
                (Term::Var(index), term) => index.checked_add(1).map(Term::Var) == Some(term),
                (left, right) => {
                    let mut children = SmallVec::<TermId, 3>::new();
                    store.children(right, |child, _| children.push(child));
                    let mut children = children.into_iter();
                    let replaced = left.map(|child, binders| {
                        let other = children.next().unwrap_or(child);
                        pending.push((child, other, depth + binders));
                        other
                    });
                    replaced == right && !matches!(left, Term::Replay(_))
                }
            };
            if !is_match || !self.consume_fuel(1) {
                return false;
            }
        }
        true
    }
}
