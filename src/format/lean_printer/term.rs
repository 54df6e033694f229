//! Printing a term by its constructor.

use super::operators::{APPLICATION, BINDER, Position, Precedence};
use super::writer::Writer;
use crate::format::binders::Annotated;
use crate::format::notation::{Printer, quote_text};
use crate::syntax::natural::count_bits;
use crate::syntax::{Term, descend};

impl Writer<'_, '_> {
    pub fn write_term(&mut self, node: Annotated, position: Position) {
        if self.consume_fuel(1) {
            descend(|| self.write_node(node, position));
        }
    }

    fn write_node(&mut self, node: Annotated, position: Position) {
        let (store, max_bytes) = (self.store, self.printer.max_bytes);
        match store.term(node.term) {
            Term::Var(_) | Term::Const(..) | Term::App(..) => {
                self.write_application(node, position)
            }
            Term::Sort(level) => self.write_sort(level, position),
            Term::Pi(..) => self.write_pi(node, position),
            Term::Lam(..) => self.write_lambda(node, position),
            Term::Let { ty, value, body } => {
                let children = self.table.get_children(node, [ty, value, body]);
                self.write_prefix_form(BINDER, position, |writer, _| {
                    writer.write_let(node, children)
                });
            }
            Term::Proj { field, value, .. } => {
                let [value] = self.table.get_children(node, [value]);
                // A number after a constant or a numeral would read as a part of it.
                let is_plain = matches!(store.term(value.term), Term::Var(_) | Term::Proj { .. });
                self.write_parenthesized(!is_plain, |w| w.write_term(value, Position::DELIMITED));
                self.write_text(format_args!(".{}", u64::from(field) + 1));
            }
            // Its digits would exceed the limit, and take long to compute.
            Term::Nat(nat) if count_bits(store.nat(nat)) / 4 > max_bytes as u64 => {
                self.consume_fuel(usize::MAX);
            }
            Term::Nat(nat) => self.write_text(store.nat(nat)),
            Term::Str(text) => {
                let text = store.text(text);
                self.write_text(quote_text('"', &text[..text.ceil_char_boundary(max_bytes)], '"'));
            }
            Term::Bytes(_) => self.write_text(Printer::new(store, max_bytes).print_term(node.term)),
            _ => self.write_foreign_term(node),
        }
    }

    /// A term that only certificates have, in their notation.
    fn write_foreign_term(&mut self, node: Annotated) {
        let mut printer = Printer::new(self.store, self.printer.max_bytes);
        self.write_text(format_args!("⟪{}⟫", printer.print_term(node.term)));
    }

    /// Writes a form of `precedence`, in parentheses if `position` needs them. `write` gets the
    /// position inside those.
    pub fn write_form(
        &mut self,
        precedence: Precedence,
        position: Position,
        write: impl FnOnce(&mut Self, Position),
    ) {
        let has_parentheses = precedence < position.min_precedence;
        let inner = if has_parentheses { Position::DELIMITED } else { position };
        self.write_parenthesized(has_parentheses, |writer| write(writer, inner));
    }

    /// As [`Writer::write_form`], for a form that starts with a keyword or a symbol. As the last
    /// operand, it needs no parentheses.
    pub fn write_prefix_form(
        &mut self,
        precedence: Precedence,
        position: Position,
        write: impl FnOnce(&mut Self, Position),
    ) {
        self.write_form(
            if position.is_followed { precedence } else { APPLICATION },
            position,
            write,
        );
    }
}
