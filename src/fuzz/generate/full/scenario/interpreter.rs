//! Running the statements of a table.

use super::block::list_type_names;
use super::marker::translate_markers;
use super::table::{Row, Table};
use super::text::{resolve_choices, split_once_outside, split_outside, split_word};
use crate::format::notation::{parse_declarations, parse_term};
use crate::fuzz::generate::builder::{Builder, Locals};
use crate::fuzz::generate::editable::list_terms_mut;
use crate::fuzz::generate::lean::LeanGoal;
use crate::fuzz::generate::transform::substitute_body;
use crate::syntax::{Term, TermId};

pub struct Interpreter<'a> {
    pub builder: &'a mut Builder,
    /// Each macro's name and text.
    macros: Vec<(String, String)>,
    /// The binders of the `variable` statements.
    variables: String,
    /// The declarations that no term has mentioned yet, each with the names that it declares.
    pending: Vec<(Vec<String>, String)>,
    /// The last `check` or equation. Its locals are the builder's hypotheses.
    goal: LeanGoal,
}

impl<'a> Interpreter<'a> {
    pub fn new(builder: &'a mut Builder) -> Self {
        Interpreter {
            builder,
            macros: Vec::new(),
            variables: String::new(),
            pending: Vec::new(),
            goal: LeanGoal::Declarations,
        }
    }

    /// Runs `rows`, and returns their last goal. Each earlier goal becomes a definition.
    pub fn run_rows(mut self, table: &Table, rows: &[&Row]) -> LeanGoal {
        if table.is_template {
            let text = resolve_choices(&mut self.builder.rng, &rows[0].text);
            let mut arguments = split_outside(&text, '¦');
            arguments.resize(4, "");
            let names = (1..).map(|number| format!("${number}"));
            self.macros = names.zip(arguments.into_iter().map(String::from)).collect();
        }
        table.body.iter().for_each(|line| self.run_line(line, !table.is_template));
        if !table.is_template {
            rows.iter().for_each(|row| self.run_line(&row.text, false));
        }
        self.goal
    }

    /// Runs the statements of `line`. If `is_lazy`, a declaration waits until it is mentioned.
    fn run_line(&mut self, line: &str, is_lazy: bool) {
        let substitute = |line: String, (name, text): &(String, String)| line.replace(name, text);
        let line = match line.contains('$') {
            true => &self.macros.iter().fold(line.to_owned(), substitute),
            false => line,
        };
        let line = resolve_choices(&mut self.builder.rng, line);
        for statement in line.split(";;").map(str::trim).filter(|text| !text.is_empty()) {
            let names = match split_word(statement) {
                ("inductive", text) if is_lazy => list_type_names(text),
                ("def" | "theorem" | "opaque" | "axiom", text) if is_lazy => list_type_names(text),
                _ => {
                    self.run_statement(statement);
                    continue;
                }
            };
            self.pending.push((names, statement.to_owned()));
        }
    }

    pub fn run_statement(&mut self, statement: &str) {
        match split_word(statement) {
            ("define", text) => {
                let (name, text) = split_word(text);
                self.macros.push((name.to_owned(), text.to_owned()));
            }
            ("variable", binders) => self.variables.push_str(binders),
            ("omit", name) => self.builder.reserve_prelude_name(name),
            ("use", name) => self.declare_name(name),
            ("inductive", text) => self.declare_block(text),
            ("def" | "theorem" | "opaque" | "axiom", _) => self.declare_constant(statement),
            ("edit", text) => self.edit_constant(text),
            ("arithmetic", text) => self.declare_arithmetic(text),
            ("check", text) => {
                let (term, ty) = split_once_outside(text, ':').expect("`check` has a type");
                let (term, ty) = self.begin_goal(term, ty);
                self.goal = LeanGoal::Typing { term, ty };
            }
            _ => {
                let sides = statement.split_once('≡');
                let (left, right) =
                    sides.unwrap_or_else(|| panic!("`{statement}` is not a statement"));
                let (left, right) = self.begin_goal(left, right);
                self.goal = LeanGoal::Equation { left, right, ty: self.builder.infer_type(left) };
            }
        }
    }

    /// Parses `text`, and leaves its markers and constants as they are.
    pub fn parse_text(&mut self, text: &str) -> TermId {
        let text = translate_markers(text);
        parse_term(&mut self.builder.store, &text, [])
            .unwrap_or_else(|error| panic!("{}", error.in_file(&text)))
    }

    /// Declares the constants that `term` mentions, and expands its markers.
    pub fn complete_term(&mut self, term: TermId) -> TermId {
        let (mut paths, store) = (Vec::new(), &self.builder.store);
        store.walk([term], |id| match store.term(id) {
            Term::Const(name, _) | Term::Proj { structure: name, .. } => {
                paths.push(store.path(name))
            }
            Term::Nat(_) => paths.push("Nat".into()),
            Term::Str(_) => paths.extend(["String.ofList", "Char.ofNat"].map(String::from)),
            Term::Bytes(_) => paths.extend(["UInt8.ofNat", "ByteArray"].map(String::from)),
            _ => {}
        });
        paths.iter().for_each(|path| self.declare_name(path));
        self.builder.expand_markers(term)
    }

    /// Declares the constant `path`, if it is pending or in the prelude.
    fn declare_name(&mut self, path: &str) {
        let is_prefix = |name: &String| {
            path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        match self.pending.iter().position(|(names, _)| names.iter().any(is_prefix)) {
            Some(index) => {
                let (_, statement) = self.pending.swap_remove(index);
                self.run_statement(&statement);
            }
            None => self.builder.declare_from_prelude(path),
        }
    }

    fn declare_constant(&mut self, statement: &str) {
        let text = translate_markers(statement);
        let environment = parse_declarations(&mut self.builder.store, &text)
            .unwrap_or_else(|error| panic!("{}", error.in_file(&text)));
        let mut constant = environment.constants()[0].clone();
        self.builder.reserve_prelude_name(&self.builder.store.path(constant.name));
        list_terms_mut(&mut constant).for_each(|term| *term = self.complete_term(*term));
        self.builder.declarations.push(vec![constant]);
    }

    /// A local for each leading λ of `term`, and the two components of the pair under them.
    fn open_pair(&mut self, mut term: TermId) -> (Locals, TermId, TermId) {
        let mut locals = Locals::new();
        loop {
            match self.builder.get_term(term) {
                Term::Lam(ty, body) => {
                    let local = self.builder.make_local(ty);
                    term = substitute_body(&mut self.builder.store, body, local);
                    locals.push(local);
                }
                Term::Pair(first, second) => return (locals, first, second),
                _ => unreachable!("`term` ends in a pair"),
            }
        }
    }

    /// Declares the current goal, and parses the two terms of the next. The variables that they
    /// need become the builder's hypotheses.
    fn begin_goal(&mut self, first: &str, second: &str) -> (TermId, TermId) {
        self.builder.declare_goal(self.goal);
        let text = format!("λ (_ : Prop) {}, (({first}), ({second}))", self.variables);
        let term = self.parse_text(&text);
        let (_, first, second) = self.open_pair(term);
        let locals = self.builder.collect_locals(&[first, second], None);
        let pair = self.builder.make_pair(first, second);
        let term = self.builder.bind_locals(Term::Lam, &locals, pair);
        let term = self.complete_term(term);
        let (locals, first, second) = self.open_pair(term);
        let annotate = |&local: &TermId| (local, self.builder.get_local_type(local));
        self.builder.hypotheses = locals.iter().map(annotate).collect();
        (first, second)
    }
}
