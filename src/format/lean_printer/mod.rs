//! Printing Lean declarations for people. `docs/notation.md` says what is hidden.
//!
//! Unlike [notation](super::notation), this text is never parsed. `writer` has the state of one text,
//! to which `term`, `application`, `binding` and `level` add.

mod application;
mod binding;
mod level;
mod names;
mod operators;
mod term;
mod writer;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Export;
use super::binders::{BinderInfo, BinderSource, BinderTable};
use super::notation::format_keyword;
use crate::syntax::{Constant, Kind, Name, NameId, Store, TermId};
use operators::{Operator, Position};
use writer::Writer;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PrintMode {
    /// With operators, and without universe, implicit and instance arguments.
    #[default]
    Readable,
    /// With every argument, and without operators.
    Explicit,
}

impl PrintMode {
    pub fn from_flag(is_explicit: bool) -> PrintMode {
        if is_explicit { PrintMode::Explicit } else { PrintMode::Readable }
    }
}

/// Whether `constant` is a theorem with a generated name, such as `f._proof_1`.
pub fn is_auxiliary_theorem(store: &Store, constant: &Constant) -> bool {
    matches!(constant.kind, Kind::Theorem(_))
        && matches!(store.name(constant.name), Name::Str(_, text) if store.text(text).starts_with('_'))
}

/// Prints the constants of one export. Each text is truncated with `…` at `max_bytes`, and takes time
/// in proportion to that limit however large the term is when unshared.
pub struct LeanPrinter<'a> {
    export: &'a Export,
    source: &'a dyn BinderSource,
    mode: PrintMode,
    max_bytes: usize,
    omits_auxiliary_names: bool,
    operators: FxHashMap<NameId, &'static Operator>,
    /// The binder info of the parameters of each constant that was printed.
    parameters: FxHashMap<NameId, Vec<BinderInfo>>,
}

impl<'a> LeanPrinter<'a> {
    pub fn new(export: &'a Export, mode: PrintMode, max_bytes: usize) -> Self {
        let operators = match mode {
            PrintMode::Readable => operators::index_operators(&export.store),
            PrintMode::Explicit => FxHashMap::default(),
        };
        let (source, parameters) = (&*export.binders, FxHashMap::default());
        let omits_auxiliary_names = false;
        LeanPrinter {
            export,
            source,
            mode,
            max_bytes,
            omits_auxiliary_names,
            operators,
            parameters,
        }
    }

    /// Prints a reference to an [auxiliary theorem](is_auxiliary_theorem) as `‹its statement›`.
    pub fn without_auxiliary_names(self) -> Self {
        LeanPrinter { omits_auxiliary_names: true, ..self }
    }

    /// Takes binders from `source`, not from the export.
    pub fn with_binders(self, source: &'a dyn BinderSource) -> Self {
        LeanPrinter { source, ..self }
    }

    pub fn mode(&self) -> PrintMode {
        self.mode
    }

    /// One line with the kind, name, parameters and type of `constant`.
    pub fn print_signature(&mut self, constant: &Constant) -> String {
        let mut writer = self.create_writer(constant, false);
        writer.write_text(format_keyword(&constant.kind));
        writer.write_signature(constant);
        writer.finish()
    }

    /// The signature of `constant`, then a line for its value, or for each constructor or rule.
    pub fn print_declaration(&mut self, constant: &Constant) -> String {
        let mut writer = self.create_writer(constant, true);
        writer.write_text(format_keyword(&constant.kind));
        writer.write_declaration(constant);
        writer.finish()
    }

    /// The type of `constant`, as a term.
    pub fn print_type(&mut self, constant: &Constant) -> String {
        let mut writer = self.create_writer(constant, false);
        writer.write_term(writer.table.get_root(constant.name, constant.ty), Position::DELIMITED);
        writer.finish()
    }

    /// A term without a declaration, whose binders have the names that the store saw first.
    pub fn print_term(&mut self, term: TermId) -> String {
        let mut writer = Writer::new(self, Default::default());
        writer.write_term(term.into(), Position::DELIMITED);
        writer.finish()
    }

    fn load_table(&self, constant: &Constant, with_values: bool) -> Cow<'a, BinderTable> {
        self.source.load_table(&self.export.store, &self.export.environment, constant, with_values)
    }

    fn create_writer(&mut self, constant: &Constant, with_values: bool) -> Writer<'_, 'a> {
        let table = self.load_table(constant, with_values);
        Writer::new(self, table)
    }
}

impl Writer<'_, '_> {
    fn write_name_and_levels(&mut self, constant: &Constant) {
        self.write_name(constant.name);
        if !constant.level_params.is_empty() {
            self.write_list(".{", &constant.level_params, "}", Self::write_level_name);
        }
    }

    fn write_signature(&mut self, constant: &Constant) {
        self.write_name_and_levels(constant);
        self.write_parameters_and_type(self.table.get_root(constant.name, constant.ty));
    }

    /// Writes the type of `theorem` in an empty scope, since it has its own binder table.
    fn write_inline_statement(&mut self, theorem: &Constant) {
        if self.is_truncated() {
            return;
        }
        let table = self.printer.load_table(theorem, false);
        let outer_table = std::mem::replace(&mut self.table, table);
        let outer_scope = (std::mem::take(&mut self.scope), std::mem::take(&mut self.scope_names));
        self.write_text('‹');
        self.write_term(self.table.get_root(theorem.name, theorem.ty), Position::DELIMITED);
        self.write_text('›');
        self.table = outer_table;
        (self.scope, self.scope_names) = outer_scope;
    }

    fn write_declaration(&mut self, constant: &Constant) {
        if let Some(value) = constant.value() {
            let [ty, value] = [constant.ty, value].map(|id| self.table.get_root(constant.name, id));
            self.write_name_and_levels(constant);
            return self.write_type_and_value(ty, value);
        }
        self.write_signature(constant);
        match &constant.kind {
            Kind::Inductive(inductive) => {
                inductive.constructors.iter().for_each(|&name| self.write_constructor(name));
            }
            Kind::Recursor(recursor) => {
                for rule in &recursor.rules {
                    self.write_text("\n  | ");
                    self.write_name(rule.constructor);
                    self.write_text(" => ");
                    self.write_term(
                        self.table.get_root(constant.name, rule.rhs),
                        Position::DELIMITED,
                    );
                }
            }
            _ => {}
        }
    }

    fn write_constructor(&mut self, name: NameId) {
        let export = self.printer.export;
        self.write_text("\n  | ");
        match export.environment.get(name) {
            Some(constructor) if !self.is_truncated() => {
                self.table = self.printer.load_table(constructor, false);
                self.write_signature(constructor);
            }
            _ => self.write_name(name),
        }
    }
}
