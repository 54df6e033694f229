//! Printing applications: hidden arguments and operators.

use super::is_auxiliary_theorem;
use super::names::list_components;
use super::operators::{APPLICATION, BINDER, Position, Syntax};
use super::writer::Writer;
use crate::format::binders::{Annotated, BinderInfo};
use crate::syntax::{LevelsId, NameId, Term};

struct Application {
    head: Annotated,
    /// The arguments that are printed.
    arguments: Vec<Annotated>,
    /// Whether the head takes `@`.
    has_marker: bool,
    syntax: Option<Syntax>,
}

impl Writer<'_, '_> {
    pub fn write_application(&mut self, node: Annotated, position: Position) {
        let Application { head, arguments, has_marker, syntax } = self.analyze_application(node);
        if syntax.is_some_and(|syntax| self.try_write_operator(syntax, &arguments, position)) {
            return;
        }
        let has_parentheses = !arguments.is_empty() && position.min_precedence > APPLICATION;
        self.write_parenthesized(has_parentheses, |writer| {
            writer.write_text(if has_marker { "@" } else { "" });
            match writer.store.term(head.term) {
                Term::Var(index) => writer.write_variable(index),
                Term::Const(name, levels) => writer.write_constant(name, levels),
                _ => writer.write_term(head, Position::ARGUMENT),
            }
            for argument in arguments {
                writer.write_text(' ');
                writer.write_term(argument, Position::ARGUMENT);
            }
        });
    }

    fn analyze_application(&mut self, mut head: Annotated) -> Application {
        let mut arguments = Vec::new();
        while let Term::App(function, argument) = self.store.term(head.term)
            && self.consume_fuel(1)
        {
            let [function, argument] = self.table.get_children(head, [function, argument]);
            arguments.push(argument);
            head = function;
        }
        arguments.reverse();
        let argument_count = arguments.len();
        let parameters = self.list_parameters(head, argument_count + 1);
        // Lean would supply a next parameter of these kinds, so the bare head would mean another term.
        let mut has_marker = matches!(
            parameters.get(argument_count),
            Some(BinderInfo::Implicit | BinderInfo::Instance)
        );
        let is_hidden = |info: &BinderInfo| *info != BinderInfo::Explicit;
        if self.is_explicit() || has_marker {
            has_marker |= parameters.iter().any(is_hidden);
            return Application { head, arguments, has_marker, syntax: None };
        }
        let mut parameters = parameters.iter();
        arguments.retain(|_| !parameters.next().is_some_and(is_hidden));
        let arity = (argument_count - arguments.len(), arguments.len());
        let operator = match self.store.term(head.term) {
            Term::Const(name, _) => self.printer.operators.get(&name),
            _ => None,
        };
        let syntax = operator.filter(|operator| operator.arity == arity).map(|o| o.syntax);
        Application { head, arguments, has_marker, syntax }
    }

    /// The binder info of up to `max_count` parameters of `head`.
    fn list_parameters(&mut self, head: Annotated, max_count: usize) -> Vec<BinderInfo> {
        let export = self.printer.export;
        match self.store.term(head.term) {
            Term::Var(index) if let Some(position) = self.find_variable(index) => {
                let ty = self.scope[position].ty;
                self.table.iter_parameters(self.store, ty).take(max_count).collect()
            }
            Term::Const(name, _) if let Some(constant) = export.environment.get(name) => {
                if !self.printer.parameters.contains_key(&name) {
                    let table = self.printer.load_table(constant, false);
                    let ty = table.get_root(name, constant.ty);
                    let parameters: Vec<_> = table.iter_parameters(self.store, ty).collect();
                    self.consume_fuel(parameters.len());
                    self.printer.parameters.insert(name, parameters);
                }
                self.printer.parameters[&name].iter().take(max_count).copied().collect()
            }
            _ => Vec::new(),
        }
    }

    fn write_constant(&mut self, name: NameId, levels: LevelsId) {
        let (export, levels) = (self.printer.export, self.store.levels(levels));
        if self.printer.omits_auxiliary_names
            && let Some(constant) = export.environment.get(name)
            && is_auxiliary_theorem(self.store, constant)
        {
            self.write_inline_statement(constant);
        } else {
            let components = list_components(self.store, name);
            self.write_text(if self.scope_names.contains(&components[0]) { "_root_." } else { "" });
            self.write_text(components.join("."));
        }
        if self.is_explicit() && !levels.is_empty() {
            self.write_list(".{", levels, "}", |writer, level| writer.write_level(level, false));
        }
    }

    /// Returns false, and writes nothing, unless `operands` have the form that `syntax` needs.
    fn try_write_operator(
        &mut self,
        syntax: Syntax,
        operands: &[Annotated],
        position: Position,
    ) -> bool {
        let last_term = operands.last().map(|operand| self.store.term(operand.term));
        match (syntax, operands, last_term) {
            (Syntax::Infix(symbol, precedences), &[left, right], _) => {
                self.write_infix(symbol, precedences, [left, right], position)
            }
            (Syntax::Membership, &[collection, element], _) => {
                self.write_infix("∈", [50, 51, 51], [element, collection], position)
            }
            (Syntax::Nil, ..) => self.write_text("[]"),
            (Syntax::Cons, &[head, tail], _) => match self.collect_elements(head, tail) {
                Some(elements) => self.write_list("[", &elements, "]", |writer, element| {
                    writer.write_term(element, Position::DELIMITED)
                }),
                None => self.write_infix("::", [67, 68, 67], [head, tail], position),
            },
            (Syntax::Prefix(symbol, [result, precedence]), &[operand], _) => {
                // Unlike `¬`, a prefix operator above `=` is not accepted at every precedence.
                let is_followed = position.is_followed || result > 50;
                let is_enclosed = result < position.min_precedence && is_followed;
                self.write_parenthesized(is_enclosed, |writer| {
                    writer.write_text(symbol);
                    let inner = if is_enclosed { Position::DELIMITED } else { position };
                    writer.write_term(operand, inner.enter_last_operand(precedence));
                })
            }
            (Syntax::Atom(texts), ..) => self.write_template(texts, operands, position),
            (Syntax::Conditional, ..) => self.write_prefix_form(BINDER, position, |writer, _| {
                for (keyword, &operand) in ["if ", " then ", " else "].into_iter().zip(operands) {
                    writer.write_text(keyword);
                    writer.write_term(operand, Position::DELIMITED);
                }
            }),
            (Syntax::Numeral, &[literal], Some(Term::Nat(_))) => self.write_term(literal, position),
            (Syntax::Exists, &[predicate], Some(Term::Lam(..))) => {
                self.write_prefix_form(BINDER, position, |writer, _| {
                    writer.write_predicate(["∃ ", ", ", ""], predicate)
                })
            }
            (Syntax::Subtype, &[predicate], Some(Term::Lam(..))) => {
                self.write_predicate(["{ ", " // ", " }"], predicate)
            }
            _ => return false,
        }
        true
    }

    /// The elements of `head :: tail`, if it ends in `[]`.
    fn collect_elements(&mut self, head: Annotated, mut tail: Annotated) -> Option<Vec<Annotated>> {
        let mut elements = vec![head];
        loop {
            let Application { arguments, syntax, .. } = self.analyze_application(tail);
            match (syntax?, &arguments[..]) {
                (Syntax::Nil, _) => return Some(elements),
                (Syntax::Cons, &[element, rest]) => {
                    elements.push(element);
                    tail = rest;
                }
                _ => return None,
            }
        }
    }

    fn write_infix(
        &mut self,
        symbol: &str,
        [result, left_precedence, right_precedence]: [u16; 3],
        [left, right]: [Annotated; 2],
        position: Position,
    ) {
        self.write_form(result, position, |writer, position| {
            writer.write_term(left, Position::before_operator(left_precedence));
            writer.write_text(format_args!(" {symbol} "));
            writer.write_term(right, position.enter_last_operand(right_precedence));
        });
    }

    /// Writes `operands` between `texts`.
    fn write_template(&mut self, texts: &[&str], operands: &[Annotated], position: Position) {
        let has_open_end = texts.last() == Some(&"");
        self.write_parenthesized(has_open_end && position.min_precedence > APPLICATION, |writer| {
            writer.write_text(texts[0]);
            for (&operand, &[before, after]) in operands.iter().zip(texts.array_windows()) {
                let is_atom = before.is_empty() || after.is_empty();
                let position = if is_atom { Position::ARGUMENT } else { Position::DELIMITED };
                writer.write_term(operand, position);
                writer.write_text(after);
            }
        });
    }
}
