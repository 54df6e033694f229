//! Printing terms and levels.

use std::fmt::{Display, Write};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::OccurrenceFinder;
use super::lex::{erase_macro_scopes, format_name, is_identifier, quote_text};
use super::parse_level::LEVEL_KEYWORDS;
use crate::syntax::natural::count_bits;
use crate::syntax::{Level, LevelId, Name, NameId, Replay, Step, Store, Term, TermId, descend};

/// A longer name of a binder is replaced, since each use of the variable repeats it.
const MAX_VARIABLE_LENGTH: usize = 64;

/// The precedence of a syntactic form, lowest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Binder,
    Application,
    Atom,
}

/// Prints terms of one store. Each text is truncated with `…` at `max_length` bytes, so its cost is
/// bounded however large the term is when unshared.
pub struct Printer<'a> {
    pub(super) store: &'a Store,
    pub(super) max_length: usize,
    /// The names of the variables in scope, outermost first.
    scope: IndexSet<String, FxBuildHasher>,
    /// How many of them are bound outside the printed terms. Only those can be locals.
    outer_count: usize,
    /// Each is printed as `$N` or `$lN`, where `N` is its index plus one.
    pub(super) abbreviations: IndexSet<TermId, FxBuildHasher>,
    pub(super) level_names: IndexSet<LevelId, FxBuildHasher>,
    ignores_names: bool,
    map_index: fn(u32) -> u64,
    /// The constants of the current certificate, if any.
    pub(super) declared: Option<FxHashSet<NameId>>,
    out: String,
}

impl<'a> Printer<'a> {
    pub fn new(store: &'a Store, max_length: usize) -> Self {
        Printer {
            store,
            max_length,
            scope: IndexSet::default(),
            outer_count: 0,
            abbreviations: IndexSet::default(),
            level_names: IndexSet::default(),
            ignores_names: false,
            map_index: u64::from,
            declared: None,
            out: String::new(),
        }
    }

    /// Names every variable by its depth, whatever it was called.
    pub fn without_names(self) -> Self {
        Printer { ignores_names: true, ..self }
    }

    /// Prints each free de Bruijn index as `map_index` of it.
    pub fn with_index_map(self, map_index: fn(u32) -> u64) -> Self {
        Printer { map_index, ..self }
    }

    /// Enters the binders around the first occurrence of `subterm` in `roots`, so that terms
    /// from there print with the variable names that the root would give them.
    pub fn with_scope_at(self, roots: impl IntoIterator<Item = TermId>, subterm: TermId) -> Self {
        let mut finder = OccurrenceFinder::new(self.store, None);
        let roots = roots.into_iter().map(|root| finder.get_root(0, root)).collect();
        let occurrence = finder.find_occurrence(roots, subterm);
        finder.enter_scope(self, occurrence)
    }

    pub fn print_term(&mut self, id: TermId) -> String {
        self.write_full_term(id);
        self.take_output()
    }

    pub(super) fn write_full_term(&mut self, id: TermId) {
        self.write_term(id, Precedence::Binder);
    }

    pub(super) fn take_output(&mut self) -> String {
        let mut text = std::mem::take(&mut self.out);
        if text.len() > self.max_length {
            text.truncate(text.floor_char_boundary(self.max_length));
            text.push('…');
        }
        text
    }

    pub(super) fn is_truncated(&self) -> bool {
        self.out.len() > self.max_length
    }

    pub(super) fn write_text(&mut self, text: impl Display) {
        if !self.is_truncated() {
            write!(self.out, "{text}").expect("writing to a String cannot fail");
        }
    }

    pub(super) fn write_braced<T: Copy>(&mut self, items: &[T], write: impl FnMut(&mut Self, T)) {
        if !items.is_empty() {
            self.write_list(".{", items.iter().copied(), '}', write);
        }
    }

    pub(super) fn format_name(&self, name: NameId) -> String {
        if self.is_truncated() { String::new() } else { format_name(self.store, name) }
    }

    pub(super) fn write_name(&mut self, name: NameId) {
        self.write_text(self.format_name(name));
    }

    /// A constant takes `@` where its bare name would be a variable, or an error.
    fn write_reference(&mut self, name: NameId) {
        let text = self.format_name(name);
        let undeclared = self.declared.as_ref().is_some_and(|names| !names.contains(&name));
        let needs_marker = (undeclared || self.scope.contains(&text)) && !text.starts_with('@');
        self.write_text(format_args!("{}{text}", if needs_marker { "@" } else { "" }));
    }

    /// A name for the variable of `binder` that nothing in scope has: `source_name`, if it is usable.
    fn choose_variable_name(&self, binder: Option<TermId>, source_name: Option<NameId>) -> String {
        let (store, depth) = (self.store, self.scope.len());
        let source_name = source_name.filter(|_| !self.ignores_names);
        let source_name = match source_name.map(|name| store.name(erase_macro_scopes(store, name)))
        {
            Some(Name::Str(None, text)) => Some(store.text(text)),
            _ => None,
        };
        let source_name =
            source_name.filter(|name| name.len() <= MAX_VARIABLE_LENGTH && is_identifier(name));
        let mut domain = None;
        if let Some(binder) = binder {
            store.children(store.term(binder), |child, _| domain = domain.or(Some(child)));
        }
        let mut name = match (source_name, domain.map(|domain| store.term(domain))) {
            (Some(name), _) if !self.scope.contains(name) => return name.to_owned(),
            (Some(name), _) => format!("{name}_{depth}"),
            (_, Some(Term::Sort(_))) => format!("A{depth}"),
            (_, Some(Term::Pi(..))) => format!("f{depth}"),
            _ => format!("x{depth}"),
        };
        while self.scope.contains(&name) {
            name.push('\'');
        }
        name
    }

    pub(super) fn push_binder(&mut self, binder: TermId, source_name: Option<NameId>) {
        self.scope.insert(self.choose_variable_name(Some(binder), source_name));
        self.outer_count += 1;
    }

    /// Brings one more variable into scope.
    pub fn push_local(&mut self, source_name: Option<NameId>) {
        self.scope.insert(self.choose_variable_name(None, source_name));
        self.outer_count += 1;
    }

    fn write_body(&mut self, name: String, body: TermId) {
        self.scope.insert(name);
        self.write_full_term(body);
        self.scope.pop();
    }

    /// Whether index `index` may occur in `id`. It returns true once `budget` is exhausted.
    fn may_mention(&self, id: TermId, index: u32, budget: &mut u32) -> bool {
        if self.store.loose_range(id) <= index {
            return false;
        }
        let term = self.store.term(id);
        let mut found = *budget == 0 || term == Term::Var(index);
        *budget = budget.saturating_sub(1);
        self.store.children(term, |child, binder_count| {
            found = found || descend(|| self.may_mention(child, index + binder_count, budget))
        });
        found
    }

    fn write_term(&mut self, id: TermId, min_precedence: Precedence) {
        if self.is_truncated() {
            return;
        }
        if let Some(index) = self.abbreviations.get_index_of(&id) {
            return self.write_text(format_args!("${}", index + 1));
        }
        let precedence = match self.store.term(id) {
            Term::Pi(..) | Term::Lam(..) | Term::Sigma(..) | Term::Let { .. } => Precedence::Binder,
            Term::Sort(level) if self.store.level(level) == Level::Concrete(0) => Precedence::Atom,
            Term::Var(_) | Term::Local(_) | Term::Const(..) | Term::Nat(_) | Term::Str(_) => {
                Precedence::Atom
            }
            Term::Bytes(_) | Term::Pair(..) | Term::Refine(..) => Precedence::Atom,
            _ => Precedence::Application,
        };
        self.write_text(if precedence < min_precedence { "(" } else { "" });
        descend(|| self.write_node(id));
        self.write_text(if precedence < min_precedence { ")" } else { "" });
    }

    fn write_node(&mut self, id: TermId) {
        let store = self.store;
        match store.term(id) {
            Term::ELIDED => self.write_text('…'),
            Term::Var(index) => match self.scope.len().checked_sub(index as usize + 1) {
                Some(depth) => self.write_text(self.scope[depth].clone()),
                None => self.write_text(format_args!("#{}", (self.map_index)(index))),
            },
            Term::Local(depth) => {
                match self.scope.as_slice()[..self.outer_count].get_index(depth as usize) {
                    Some(name) => self.write_text(name.clone()),
                    None => self.write_text(format_args!("?{depth}")),
                }
            }
            Term::Sort(level) => match store.level(level) {
                Level::Concrete(0) => self.write_text("Prop"),
                Level::Succ(predecessor) => self.write_level_arguments("Universe", &[predecessor]),
                _ => self.write_level_arguments("Sort", &[level]),
            },
            Term::Pi(domain, body) if !self.may_mention(body, 0, &mut 500) => {
                self.write_term(domain, Precedence::Application);
                self.write_text(" → ");
                self.write_body(self.choose_variable_name(Some(id), None), body);
            }
            Term::Pi(domain, body) => self.write_binder(id, "Π (", &[(domain, "). ")], body),
            Term::Lam(domain, body) => self.write_binder(id, "λ (", &[(domain, "). ")], body),
            Term::Sigma(domain, body) => self.write_binder(id, "Σ (", &[(domain, "). ")], body),
            Term::Let { ty, value, body } => {
                self.write_binder(id, "let ", &[(ty, " := "), (value, "; ")], body)
            }
            Term::Refine(domain, body) => {
                self.write_binder(id, "{", &[(domain, " // ")], body);
                self.write_text('}');
            }
            Term::App(..) => self.write_application(id),
            Term::Pair(first, second) => {
                self.write_list('(', [first, second], ')', Self::write_full_term)
            }
            Term::Fst(pair) => self.write_arguments("fst", &[pair]),
            Term::Snd(pair) => self.write_arguments("snd", &[pair]),
            Term::Refl(point) => self.write_arguments("refl", &[point]),
            Term::Id { ty, lhs, rhs } => self.write_arguments("Id", &[ty, lhs, rhs]),
            Term::J { motive, base, scrutinee } => {
                self.write_arguments("J", &[motive, base, scrutinee])
            }
            Term::Const(name, levels) => {
                self.write_reference(name);
                self.write_braced(store.levels(levels), |printer, level| {
                    printer.write_level(level, false)
                });
            }
            Term::Proj { structure, field, value } => {
                self.write_arguments(
                    format_args!("proj {} {field}", self.format_name(structure)),
                    &[value],
                );
            }
            Term::Nat(nat) if count_bits(store.nat(nat)) / 4 > self.max_length as u64 => {
                self.write_text('…')
            }
            Term::Nat(nat) => self.write_text(store.nat(nat)),
            Term::Str(text) => {
                let text = store.text(text);
                self.write_text(quote_text(
                    '"',
                    &text[..text.ceil_char_boundary(self.max_length)],
                    '"',
                ));
            }
            Term::Bytes(bytes) => {
                let bytes = store.bytes(bytes);
                let digits = hex::encode(&bytes[..bytes.len().min(self.max_length)]);
                self.write_text(format_args!("#\"{digits}\""));
            }
            Term::Replay(replay) => self.write_replay(store.replay(replay)),
        }
    }

    fn write_replay(&mut self, Replay { atoms, proofs, refutation }: &Replay) {
        self.write_text("replay ");
        self.write_list('[', atoms.iter().copied(), ']', Self::write_full_term);
        self.write_text(' ');
        self.write_list(
            '[',
            refutation.inputs.iter().zip(proofs),
            ']',
            |printer, (literals, &proof)| {
                printer.write_numbers("", literals);
                printer.write_text(" := ");
                printer.write_full_term(proof);
            },
        );
        self.write_text(' ');
        self.write_list('[', &refutation.steps, ']', |printer, step| match step {
            Step::Derive { clause, hints } => {
                printer.write_numbers("", clause);
                printer.write_numbers(" by ", hints);
            }
            Step::Rat(step) => {
                printer.write_numbers("", &step.clause);
                printer.write_numbers(" by ", &step.hints);
                printer.write_text(" rat ");
                printer.write_list('[', &step.candidates, ']', |printer, candidate| {
                    printer.write_text(candidate.clause);
                    printer.write_numbers(" by ", &candidate.hints);
                });
            }
            Step::Delete(clauses) => printer.write_numbers("delete ", clauses),
        });
    }

    fn write_numbers(&mut self, before: &str, numbers: &[impl Display]) {
        self.write_text(before);
        self.write_list('[', numbers, ']', Self::write_text);
    }

    /// Writes `opening`, the variable, each of `parts` with the text after it, then the body.
    fn write_binder(&mut self, id: TermId, opening: &str, parts: &[(TermId, &str)], body: TermId) {
        let name = self.choose_variable_name(Some(id), self.store.binder_name(id));
        self.write_text(format_args!("{opening}{name} : "));
        for &(term, after) in parts {
            self.write_term(term, Precedence::Binder);
            self.write_text(after);
        }
        self.write_body(name, body);
    }

    fn write_application(&mut self, mut head: TermId) {
        let mut arguments = Vec::new();
        while let Term::App(function, argument) = self.store.term(head) {
            arguments.push(argument);
            head = function;
            if self.abbreviations.contains(&head) {
                break;
            }
        }
        arguments.reverse();
        self.write_term(head, Precedence::Application);
        self.write_arguments("", &arguments);
    }

    fn write_arguments(&mut self, head: impl Display, arguments: &[TermId]) {
        self.write_text(head);
        for &argument in arguments {
            self.write_text(' ');
            self.write_term(argument, Precedence::Atom);
        }
    }

    fn write_list<T>(
        &mut self,
        open: impl Display,
        items: impl IntoIterator<Item = T>,
        close: char,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.write_text(open);
        for (index, item) in items.into_iter().enumerate() {
            if self.is_truncated() {
                return;
            }
            self.write_text(if index == 0 { "" } else { ", " });
            write(self, item);
        }
        self.write_text(close);
    }

    fn write_level_arguments(&mut self, head: &str, levels: &[LevelId]) {
        self.write_text(head);
        for &level in levels {
            self.write_text(' ');
            self.write_level(level, true);
        }
    }

    pub(super) fn write_level(&mut self, id: LevelId, is_atom: bool) {
        let (head, levels): (_, &[LevelId]) = match self.store.level(id) {
            _ if self.is_truncated() => return,
            _ if let Some(index) = self.level_names.get_index_of(&id) => {
                return self.write_text(format_args!("$l{}", index + 1));
            }
            Level::Concrete(number) => return self.write_text(number),
            Level::Var(name) => {
                let text = self.format_name(name);
                let is_keyword = LEVEL_KEYWORDS.contains(&&*text);
                return self.write_text(if is_keyword {
                    quote_text('«', &text, '»')
                } else {
                    text
                });
            }
            Level::Succ(level) => ("succ", &[level]),
            Level::Max(a, b) => ("max", &[a, b]),
            Level::IMax(a, b) => ("imax", &[a, b]),
        };
        self.write_text(if is_atom { "(" } else { "" });
        descend(|| self.write_level_arguments(head, levels));
        self.write_text(if is_atom { ")" } else { "" });
    }
}
