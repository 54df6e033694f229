//! The output, the scope and the limits of one text.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use rustc_hash::FxHashSet;

use super::names::format_name;
use super::{LeanPrinter, PrintMode};
use crate::format::binders::{Annotated, BinderTable};
use crate::syntax::{NameId, Store};

/// The number of nodes that may be visited without output: a base, and more for each byte allowed.
const BASE_FUEL: usize = 1 << 20;
const FUEL_PER_BYTE: usize = 16;

pub struct Variable {
    /// Empty if the variable does not occur.
    pub name: String,
    pub ty: Annotated,
    /// If its binder was written without the name, the offset at which the name belongs.
    pub name_offset: Option<usize>,
}

pub struct Writer<'p, 'a> {
    pub printer: &'p mut LeanPrinter<'a>,
    pub store: &'a Store,
    pub table: Cow<'a, BinderTable>,
    /// Outermost first.
    pub scope: Vec<Variable>,
    /// The names in `scope`, which are distinct.
    pub scope_names: FxHashSet<String>,
    /// Text to insert at offsets of `output`.
    insertions: Vec<(usize, String)>,
    fuel: usize,
    output: String,
}

impl<'p, 'a> Writer<'p, 'a> {
    pub fn new(printer: &'p mut LeanPrinter<'a>, table: Cow<'a, BinderTable>) -> Self {
        Writer {
            store: &printer.export.store,
            table,
            scope: Vec::new(),
            scope_names: FxHashSet::default(),
            insertions: Vec::new(),
            fuel: printer.max_bytes.saturating_mul(FUEL_PER_BYTE).saturating_add(BASE_FUEL),
            output: String::new(),
            printer,
        }
    }

    pub fn finish(mut self) -> String {
        let (mut text, mut start) = (String::new(), 0);
        self.insertions.sort();
        for (offset, insertion) in &self.insertions {
            text.extend([&self.output[start..*offset], insertion]);
            start = *offset;
        }
        text += &self.output[start..];
        if self.is_truncated() || text.len() > self.printer.max_bytes {
            text.truncate(text.floor_char_boundary(self.printer.max_bytes));
            text.push('…');
        }
        text
    }

    pub fn is_explicit(&self) -> bool {
        self.printer.mode == PrintMode::Explicit
    }

    pub fn is_truncated(&self) -> bool {
        self.fuel == 0 || self.output.len() > self.printer.max_bytes
    }

    /// Accounts for visiting `node_count` nodes. If it returns false, nothing more is written.
    pub fn consume_fuel(&mut self, node_count: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(node_count);
        !self.is_truncated()
    }

    pub fn get_offset(&self) -> usize {
        self.output.len()
    }

    pub fn write_text(&mut self, text: impl Display) {
        if !self.is_truncated() {
            write!(self.output, "{text}").expect("writing to a String cannot fail");
        }
    }

    pub fn write_name(&mut self, name: NameId) {
        if !self.is_truncated() {
            self.write_text(format_name(self.store, name));
        }
    }

    pub fn write_list<T: Copy>(
        &mut self,
        open: &str,
        items: &[T],
        close: &str,
        mut write_item: impl FnMut(&mut Self, T),
    ) {
        self.write_text(open);
        for (index, &item) in items.iter().enumerate() {
            if self.is_truncated() {
                return;
            }
            self.write_text(if index == 0 { "" } else { ", " });
            write_item(self, item);
        }
        self.write_text(close);
    }

    pub fn write_parenthesized(&mut self, has_parentheses: bool, write: impl FnOnce(&mut Self)) {
        self.write_text(if has_parentheses { "(" } else { "" });
        write(self);
        self.write_text(if has_parentheses { ")" } else { "" });
    }

    pub fn push_variable(&mut self, variable: Variable) {
        self.scope_names.insert(variable.name.clone());
        self.scope.push(variable);
    }

    /// Removes all but the outermost `depth` variables.
    pub fn restore_scope(&mut self, depth: usize) {
        for variable in self.scope.drain(depth..) {
            self.scope_names.remove(&variable.name);
        }
    }

    /// The position in `scope` of the de Bruijn `index`.
    pub fn find_variable(&self, index: u32) -> Option<usize> {
        self.scope.len().checked_sub(index as usize + 1)
    }

    pub fn write_variable(&mut self, index: u32) {
        let Some(position) = self.find_variable(index) else {
            return self.write_text(format_args!("#{index}"));
        };
        let variable = &mut self.scope[position];
        let name = variable.name.clone();
        self.insertions.extend(variable.name_offset.take().map(|at| (at, format!("{name} : "))));
        self.write_text(name);
    }
}
