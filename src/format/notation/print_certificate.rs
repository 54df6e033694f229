//! Printing declarations and certificates.

use super::Printer;
use super::lex::quote_text;
use super::parse_certificate::QUOTIENT_PARTS;
use super::sharing;
use crate::format::Entry;
use crate::syntax::{Certificate, Constant, Features, Hint, Kind, NameId, Store, TermId, Theory};

/// Text that names its levels, since they are too large to write out. It does not read back.
#[derive(Debug)]
pub struct UnparsableText(pub String);

/// The text of `result`, whether or not it reads back.
pub fn into_text(result: Result<String, UnparsableText>) -> String {
    result.unwrap_or_else(|UnparsableText(text)| text)
}

const NAMED_LEVELS: &str = "\
-- The levels here are too large to write out, so they are named.
-- Notation has no such names: this text does not read back.
";

/// The whole certificate, as text that reads back as it.
pub fn format_certificate(
    store: &Store,
    certificate: &Certificate,
) -> Result<String, UnparsableText> {
    let mut printer = Printer::new(store, usize::MAX);
    printer.declared = Some(collect_declared_names(certificate));
    printer.write_theory(certificate);
    printer.write_abbreviations(certificate.terms());
    let text = printer.print_declarations_and_claim(certificate) + "\n";
    printer.finish_text(text)
}

/// [`format_certificate`] under a heading with the entry's id and labels.
pub fn format_entry(store: &Store, entry: &Entry) -> Result<String, UnparsableText> {
    let string = |key, text: &Option<String>| {
        text.as_ref().map(|text| format!("{key} {}", quote_text('"', text, '"')))
    };
    let expect =
        entry.expected.map(|accept| format!("expect {}", if accept { "accept" } else { "reject" }));
    let labels = format_attributes(
        " ",
        [expect, string("rule", &entry.rule), string("rejected_by", &entry.rejected_by)],
    );
    let add_heading =
        |body| format!("certificate {}{labels}\n{body}", quote_text('"', &entry.id, '"'));
    let body = format_certificate(store, &entry.certificate);
    body.map(add_heading).map_err(|UnparsableText(body)| UnparsableText(add_heading(body)))
}

/// The whole of one declaration.
pub fn format_declaration(store: &Store, constants: &[Constant]) -> Result<String, UnparsableText> {
    let mut printer = Printer::new(store, usize::MAX);
    printer.write_abbreviations(constants.iter().flat_map(Constant::terms));
    printer.write_declaration(constants);
    let text = printer.take_output();
    printer.finish_text(text)
}

fn collect_declared_names(certificate: &Certificate) -> rustc_hash::FxHashSet<NameId> {
    certificate.environment.constants().iter().map(|constant| constant.name).collect()
}

/// The keyword that starts a constant of `kind`, and a space.
pub fn format_keyword(kind: &Kind) -> &'static str {
    match kind {
        Kind::Axiom => "axiom ",
        Kind::Definition(..) => "def ",
        Kind::Theorem(_) => "theorem ",
        Kind::Opaque(_) => "opaque ",
        Kind::Quotient(_) => "quotient ",
        Kind::Inductive(_) => "inductive ",
        Kind::Constructor(_) => "constructor ",
        Kind::Recursor(_) => "recursor ",
    }
}

/// `with` and the items that are present, after `separator`, or nothing.
fn format_attributes(separator: &str, items: impl IntoIterator<Item = Option<String>>) -> String {
    let items: Vec<_> = items.into_iter().flatten().collect();
    if items.is_empty() { String::new() } else { format!("{separator}with {}", items.join(", ")) }
}

impl Printer<'_> {
    /// The declarations, and then the claim. It reads back as the certificate unless it is truncated.
    pub fn print_certificate(&mut self, certificate: &Certificate) -> String {
        self.write_theory(certificate);
        self.print_declarations_and_claim(certificate)
    }

    fn write_theory(&mut self, certificate: &Certificate) {
        let theory = certificate.environment.theory();
        if theory != Theory::default() {
            self.write_text(format_args!("theory \"{}\"\n", theory.name()));
        }
    }

    fn print_declarations_and_claim(&mut self, certificate: &Certificate) -> String {
        self.declared = Some(collect_declared_names(certificate));
        certificate
            .environment
            .declarations()
            .for_each(|constants| self.write_declaration(constants));
        let before = self.take_output();
        let (term, ty) =
            (self.print_term(certificate.term), self.print_term(certificate.claimed_type));
        self.declared = None;
        let separator = if before.ends_with('…') { "\n" } else { "" };
        let keyword = if before.is_empty() { "" } else { "claim " };
        format!("{before}{separator}{keyword}{term}\n  : {ty}")
    }

    /// A constant's kind, name and type, and, if `with_value`, its value and attributes.
    pub fn print_constant(&mut self, constant: &Constant, with_value: bool) -> String {
        self.write_statement(constant);
        if with_value {
            self.write_definition(constant);
        }
        self.take_output()
    }

    /// Defines an abbreviation for each large subterm that `roots` share.
    fn write_abbreviations(&mut self, roots: impl Iterator<Item = TermId>) {
        let (levels, terms) = sharing::select_abbreviations(self.store, &roots.collect::<Vec<_>>());
        self.write_text(if levels.is_empty() { "" } else { NAMED_LEVELS });
        for (id, number) in levels.into_iter().zip(1..) {
            self.write_text(format_args!("level $l{number} := "));
            self.write_level(id, false);
            self.write_text('\n');
            self.level_names.insert(id);
        }
        for (id, number) in terms.into_iter().zip(1..) {
            self.write_text(format_args!("abbrev ${number} := "));
            self.write_full_term(id);
            self.write_text('\n');
            self.abbreviations.insert(id);
        }
    }

    fn finish_text(&self, text: String) -> Result<String, UnparsableText> {
        if self.level_names.is_empty() { Ok(text) } else { Err(UnparsableText(text)) }
    }

    fn write_declaration(&mut self, constants: &[Constant]) {
        for (index, constant) in constants.iter().enumerate() {
            if self.is_truncated() {
                return;
            }
            let is_mutual = index > 0 && matches!(constant.kind, Kind::Inductive(_));
            self.write_text(if is_mutual { "mutual " } else { "" });
            self.write_statement(constant);
            self.write_definition(constant);
            self.write_text('\n');
        }
    }

    fn write_statement(&mut self, constant: &Constant) {
        self.write_text(format_keyword(&constant.kind));
        self.write_name(constant.name);
        self.write_braced(&constant.level_params, Self::write_name);
        self.write_text(" : ");
        self.write_full_term(constant.ty);
    }

    /// All that follows a constant's type.
    fn write_definition(&mut self, constant: &Constant) {
        if let Some(value) = constant.value() {
            self.write_text("\n  := ");
            self.write_full_term(value);
        }
        self.write_text(format_attributes("\n  ", self.list_attributes(&constant.kind)));
        if let Kind::Recursor(recursor) = &constant.kind {
            for rule in &recursor.rules {
                self.write_text("\n  | ");
                self.write_name(rule.constructor);
                self.write_text(format_args!(" {} := ", rule.fields));
                self.write_full_term(rule.rhs);
            }
        }
    }

    /// The attributes that differ from their defaults.
    fn list_attributes(&self, kind: &Kind) -> Vec<Option<String>> {
        let count = |key, count: u32| (count > 0).then(|| format!("{key} {count}"));
        let flag = |key: &str, set: bool| set.then(|| key.to_owned());
        let names = |key, names: &[NameId]| {
            let names: Vec<_> =
                names.iter().take(self.max_length).map(|&name| self.format_name(name)).collect();
            (!names.is_empty()).then(|| format!("{key} [{}]", names.join(", ")))
        };
        match kind {
            Kind::Axiom | Kind::Theorem(_) | Kind::Opaque(_) => Vec::new(),
            Kind::Definition(_, Hint::Regular(height)) => vec![count("hint", *height)],
            Kind::Definition(_, hint) => {
                vec![
                    flag("hint opaque", *hint == Hint::Opaque),
                    flag("hint abbrev", *hint == Hint::Abbrev),
                ]
            }
            Kind::Quotient(part) => QUOTIENT_PARTS
                .map(|(word, other)| flag(&format!("part {word}"), other == *part))
                .into(),
            Kind::Inductive(info) => [
                names("all", &info.all),
                names("constructors", &info.constructors),
                count("params", info.params),
                count("indices", info.indices),
                count("nested", info.nested),
                flag("recursive", info.recursive),
                flag("reflexive", info.reflexive),
            ]
            .into_iter()
            .chain(
                Features::KEYS
                    .into_iter()
                    .zip(info.features.to_array())
                    .map(|(key, set)| flag(key, set)),
            )
            .collect(),
            Kind::Constructor(info) => vec![
                Some(format!("inductive {}", self.format_name(info.inductive))),
                count("index", info.index),
                count("params", info.params),
                count("fields", info.fields),
            ],
            Kind::Recursor(info) => vec![
                names("all", &info.all),
                count("params", info.params),
                count("indices", info.indices),
                count("motives", info.motives),
                count("minors", info.minors),
                flag("k", info.k),
            ],
        }
    }
}
