//! Parsing certificates and their declarations.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::lex::{Lexer, Token, format_name};
use super::occurrence::{Document, SourceMap};
use super::parse::{Parser, Result};
use crate::format::error::{ErrorKind, NotationError, PositionIndex};
use crate::format::{Bounds, Entry, ParseError, json, saturate_to_u32, tree_size};
use crate::format::{check_features, parse_theory};
use crate::syntax::{
    Certificate, Constant, Constructor, Environment, Features, Hint, Inductive, Kind, Layer,
    NameId, QuotientPart, Recursor, RecursorRule, Store, Term, TermId, Theory,
};

/// The number of nodes, beyond a file's length, to which its abbreviations and grouped binders
/// may expand.
const MAX_EXPANSION_NODES: usize = 1 << 22;

/// Whether `text` is to be read as notation. No certificate in notation begins as JSON does.
pub fn is_notation(text: &str) -> bool {
    let text = text.trim_ascii_start();
    match text.strip_prefix('{').map(str::trim_ascii_start) {
        Some(rest) => !rest.is_empty() && !rest.starts_with(['"', '}']),
        None => !text.is_empty() && !text.starts_with('['),
    }
}

/// The certificates of a file, whose ids are added to `ids`. One without an id is called `name`.
pub fn parse_certificates(
    store: &mut Store,
    ids: &mut FxHashSet<String>,
    name: &str,
    text: &str,
    bounds: Bounds,
) -> Result<Vec<(Entry, SourceMap)>> {
    let mut reader = Reader::new(store, text, bounds);
    let entries = reader.parse_file(ids, name).map_err(|error| {
        // A file that fails this early may be meant as something else.
        let consumed = &text[..reader.parser.lexer.start];
        let may_be_other_format =
            !consumed.contains(['(', '\n']) || text.trim_ascii_start().starts_with('{');
        let note = "the file is read as notation; JSON and Lean exports begin with `{\"`";
        if may_be_other_format { error.with_note(note) } else { error }
    })?;
    let (name, text, tree) = (name.to_owned(), text.to_owned(), reader.parser.tree);
    let document = Arc::new(Document { name, positions: PositionIndex::new(&text), text, tree });
    let with_source = |(entry, roots, constants)| {
        (entry, SourceMap { document: document.clone(), roots, constants })
    };
    Ok(entries.into_iter().map(with_source).collect())
}

/// A text of declarations alone, which may mention constants that it does not declare.
pub fn parse_declarations(store: &mut Store, text: &str) -> Result<Environment> {
    let mut reader = Reader::new(store, text, Bounds::default());
    reader.lexer().advance_token()?;
    let environment = reader.parse_declarations()?;
    match reader.lexer().token {
        Token::End => Ok(environment),
        _ => Err(reader.lexer().report_expected("a declaration")),
    }
}

/// Parses `text` as one term, in which the name of each of `abbreviations` stands for its leaf node.
pub fn parse_term<'a>(
    store: &'a mut Store,
    text: &'a str,
    abbreviations: impl IntoIterator<Item = (&'a str, Term)>,
) -> Result<TermId> {
    let mut parser = Reader::new(store, text, Bounds::default()).parser;
    for (name, leaf) in abbreviations {
        let leaf = parser.add_node(0, leaf, None, &[])?;
        parser.abbreviations.insert(name, leaf);
    }
    parser.lexer.advance_token()?;
    let term = parser.parse_term()?.term;
    match parser.lexer.token {
        Token::End => Ok(term),
        _ => Err(parser.lexer.report_expected("the end of the term")),
    }
}

/// A certificate with its `roots` and `constants`, as in [`SourceMap`].
type LocatedEntry = (Entry, Vec<usize>, Vec<usize>);

struct Reader<'a> {
    parser: Parser<'a>,
    /// For the current certificate, as in [`SourceMap`].
    roots: Vec<usize>,
    constants: Vec<usize>,
    /// How many more nodes core certificates may have as plain trees.
    node_budget: u64,
}

/// The attributes that follow `with`.
#[derive(Default)]
struct Attributes<'a> {
    counts: Vec<(&'a str, u32)>,
    flags: Vec<&'a str>,
    all: Box<[NameId]>,
    constructors: Box<[NameId]>,
    inductive: Option<NameId>,
    hint: Option<Hint>,
    part: Option<QuotientPart>,
    expect: Option<bool>,
    rule: Option<String>,
    rejected_by: Option<String>,
}

impl Attributes<'_> {
    fn get_count(&self, key: &str) -> u32 {
        self.counts.iter().find(|count| count.0 == key).map_or(0, |count| count.1)
    }
}

pub const QUOTIENT_PARTS: [(&str, QuotientPart); 4] = [
    ("type", QuotientPart::Type),
    ("ctor", QuotientPart::Ctor),
    ("lift", QuotientPart::Lift),
    ("ind", QuotientPart::Ind),
];

impl<'a> Reader<'a> {
    fn new(store: &'a mut Store, text: &'a str, bounds: Bounds) -> Self {
        let node_budget = MAX_EXPANSION_NODES + text.len();
        let parser = Parser::new(Lexer::new(store, text), bounds, node_budget);
        Reader { parser, roots: Vec::new(), constants: Vec::new(), node_budget: node_budget as u64 }
    }

    fn lexer(&mut self) -> &mut Lexer<'a> {
        &mut self.parser.lexer
    }

    fn parse_file(&mut self, ids: &mut FxHashSet<String>, name: &str) -> Result<Vec<LocatedEntry>> {
        self.lexer().advance_token()?;
        if self.lexer().token == Token::End {
            return Err(ParseError::from_kind(NotationError::NoCertificates));
        }
        let mut entries = Vec::new();
        loop {
            let offset = self.lexer().start;
            let (id, attributes) = match self.lexer().consume_token("certificate")? {
                true => (
                    self.parse_string()?,
                    self.parse_attributes(&["expect", "rule", "rejected_by"])?,
                ),
                false if entries.is_empty() => (name.to_owned(), Attributes::default()),
                false => {
                    return Err(self
                        .lexer()
                        .report_expected("`certificate` or the end of the file"));
                }
            };
            if !ids.insert(id.clone()) {
                return Err(self
                    .lexer()
                    .build_error_at(offset, ErrorKind::DuplicateCertificateId(id)));
            }
            let certificate = self.parse_certificate()?;
            let (layer, Attributes { expect, rule, rejected_by, .. }) =
                (self.choose_layer(&certificate), attributes);
            let entry = Entry { id, certificate, layer, expected: expect, rule, rejected_by };
            entries.push((
                entry,
                std::mem::take(&mut self.roots),
                std::mem::take(&mut self.constants),
            ));
            if self.lexer().token == Token::End {
                return Ok(entries);
            }
        }
    }

    /// The core has no sharing, so a certificate is in it only if it can be written as a tree.
    fn choose_layer(&mut self, certificate: &Certificate) -> Layer {
        let store = &*self.parser.lexer.store;
        if json::compute_layer(store, certificate) == Layer::Core {
            let tree = tree_size::measure_unshared(store, certificate.terms());
            if tree.size <= self.node_budget && tree.height <= self.parser.bounds.nesting {
                self.node_budget -= tree.size;
                return Layer::Core;
            }
        }
        Layer::Full
    }

    /// `theory "NAME"`, if it is present. No term begins so, since nothing is in scope yet.
    fn parse_theory(&mut self) -> Result<Theory> {
        if !self.lexer().consume_word("theory")? {
            return Ok(Theory::default());
        }
        let offset = self.lexer().start;
        let name = self.parse_string()?;
        parse_theory(&name).map_err(|error| self.lexer().build_error_at(offset, error))
    }

    fn parse_declarations(&mut self) -> Result<Environment> {
        let mut environment = Environment::new(self.parse_theory()?);
        loop {
            let offset = self.lexer().start;
            match self.lexer().token {
                Token::Fixed("abbrev") => self.parse_abbreviation()?,
                Token::Fixed("inductive") => {
                    let block = self.parse_block()?;
                    let result = check_features(self.lexer().store, environment.theory(), &block);
                    result.map_err(|error| self.lexer().build_error_at(offset, error))?;
                    environment.declare(block);
                }
                Token::Fixed(word @ ("axiom" | "def" | "theorem" | "opaque" | "quotient")) => {
                    environment.declare([self.parse_constant(word)?]);
                }
                _ => return Ok(environment),
            }
        }
    }

    fn parse_certificate(&mut self) -> Result<Certificate> {
        let environment = self.parse_declarations()?;
        let is_bare = environment.is_empty() && self.parser.abbreviations.is_empty();
        if !self.lexer().consume_token("claim")? && !is_bare {
            return Err(self.lexer().report_expected("a declaration, or `claim TERM : TYPE`"));
        }
        let term = self.parse_root()?;
        if !self.lexer().consume_token(":")? {
            return Err(self.lexer().report_expected("`:` and the claimed type"));
        }
        let claimed_type = self.parse_root()?;
        self.parser.abbreviations = Default::default();
        // A misspelt variable is a parse error, so that it cannot satisfy an expected rejection.
        let unresolved_names = std::mem::take(&mut self.parser.unresolved_names).into_iter();
        let unknown = unresolved_names.filter(|&(name, _)| environment.position(name).is_none());
        if let Some((name, offset)) = unknown.min_by_key(|&(_, offset)| offset) {
            let name = format_name(self.lexer().store, name);
            return Err(self.lexer().build_error_at(offset, NotationError::UnboundName(name)));
        }
        Ok(Certificate { environment, term, claimed_type })
    }

    fn parse_root(&mut self) -> Result<TermId> {
        let parsed = self.parser.parse_term()?;
        self.roots.push(parsed.node);
        Ok(parsed.term)
    }

    fn parse_root_after(&mut self, symbol: &'static str) -> Result<TermId> {
        self.lexer().expect_token(symbol)?;
        self.parse_root()
    }

    fn parse_abbreviation(&mut self) -> Result<()> {
        self.lexer().advance_token()?;
        let name = self.lexer().get_lexeme();
        if self.lexer().token != Token::Abbreviation || self.parser.abbreviations.contains_key(name)
        {
            return Err(self.lexer().report_expected("a new name that begins with `$`"));
        }
        self.lexer().advance_token()?;
        self.lexer().expect_token(":=")?;
        let parsed = self.parser.parse_term()?;
        self.parser.abbreviations.insert(name, parsed);
        Ok(())
    }

    fn parse_block(&mut self) -> Result<Vec<Constant>> {
        let mut block = vec![self.parse_constant("inductive")?];
        while self.lexer().consume_token("mutual")? {
            if self.lexer().token != Token::Fixed("inductive") {
                return Err(self.lexer().report_expected("`inductive`"));
            }
            block.push(self.parse_constant("inductive")?);
        }
        for word in ["constructor", "recursor"] {
            while self.lexer().token == Token::Fixed(word) {
                block.push(self.parse_constant(word)?);
            }
        }
        Ok(block)
    }

    /// The constant that begins with the current token, which is `word`.
    fn parse_constant(&mut self, word: &str) -> Result<Constant> {
        let offset = self.lexer().start;
        self.constants.push(offset);
        self.lexer().advance_token()?;
        let (name, levels) =
            (self.parser.parse_name()?, self.parser.parse_braced(Parser::parse_name)?);
        let ty = self.parse_root_after(":")?;
        let kind = match word {
            "axiom" => Kind::Axiom,
            "theorem" => Kind::Theorem(self.parse_root_after(":=")?),
            "opaque" => Kind::Opaque(self.parse_root_after(":=")?),
            "def" => Kind::Definition(
                self.parse_root_after(":=")?,
                self.parse_attributes(&["hint"])?.hint.unwrap_or(Hint::Regular(0)),
            ),
            "quotient" => {
                let part = self.parse_attributes(&["part"])?.part;
                Kind::Quotient(part.ok_or_else(|| {
                    self.lexer().build_error_at(offset, NotationError::MissingQuotientPart)
                })?)
            }
            "inductive" => self.parse_inductive()?,
            "constructor" => self.parse_constructor(offset)?,
            _ => self.parse_recursor()?,
        };
        Ok(Constant { name, level_params: levels.into(), ty, kind })
    }

    fn parse_inductive(&mut self) -> Result<Kind> {
        let keys = ["all", "constructors", "params", "indices", "nested", "recursive", "reflexive"];
        let attributes = self.parse_attributes(&[&keys[..], &Features::KEYS].concat())?;
        Ok(Kind::Inductive(Box::new(Inductive {
            params: attributes.get_count("params"),
            indices: attributes.get_count("indices"),
            nested: attributes.get_count("nested"),
            recursive: attributes.flags.contains(&"recursive"),
            reflexive: attributes.flags.contains(&"reflexive"),
            features: Features::from_array(
                Features::KEYS.map(|key| attributes.flags.contains(&key)),
            ),
            all: attributes.all,
            constructors: attributes.constructors,
        })))
    }

    fn parse_constructor(&mut self, offset: usize) -> Result<Kind> {
        let attributes = self.parse_attributes(&["inductive", "index", "params", "fields"])?;
        let [index, params, fields] =
            ["index", "params", "fields"].map(|key| attributes.get_count(key));
        let missing = || self.lexer().build_error_at(offset, NotationError::MissingInductiveName);
        Ok(Kind::Constructor(Constructor {
            inductive: attributes.inductive.ok_or_else(missing)?,
            index,
            params,
            fields,
        }))
    }

    fn parse_recursor(&mut self) -> Result<Kind> {
        let attributes =
            self.parse_attributes(&["all", "params", "indices", "motives", "minors", "k"])?;
        let [params, indices, motives, minors] =
            ["params", "indices", "motives", "minors"].map(|key| attributes.get_count(key));
        let mut rules = Vec::new();
        while self.lexer().consume_token("|")? {
            let (constructor, fields) =
                (self.parser.parse_name()?, saturate_to_u32(self.parser.parse_number()?));
            rules.push(RecursorRule { constructor, fields, rhs: self.parse_root_after(":=")? });
        }
        let (k, all, rules) = (attributes.flags.contains(&"k"), attributes.all, rules.into());
        Ok(Kind::Recursor(Box::new(Recursor { all, params, indices, motives, minors, k, rules })))
    }

    /// `with key value, …` over these keys, or nothing.
    fn parse_attributes(&mut self, keys: &[&str]) -> Result<Attributes<'a>> {
        let (mut attributes, mut remaining_keys) = (Attributes::default(), keys.to_vec());
        let mut has_more = self.lexer().consume_token("with")?;
        while has_more {
            let key = self.lexer().get_lexeme();
            let Some(position) = remaining_keys.iter().position(|&candidate| candidate == key)
            else {
                return Err(self
                    .lexer()
                    .report_expected(format_args!("at most one each of {}", keys.join(", "))));
            };
            remaining_keys.remove(position);
            self.lexer().advance_token()?;
            match key {
                "all" => attributes.all = self.parser.parse_list(Parser::parse_name)?,
                "constructors" => {
                    attributes.constructors = self.parser.parse_list(Parser::parse_name)?
                }
                "inductive" => attributes.inductive = Some(self.parser.parse_name()?),
                "recursive" | "reflexive" => attributes.flags.push(key),
                _ if Features::KEYS.contains(&key) => attributes.flags.push(key),
                "hint" if self.lexer().token == Token::Number => {
                    attributes.hint = Some(Hint::Regular(self.parser.parse_number()?))
                }
                "hint" => {
                    attributes.hint = Some(
                        self.parse_choice(&[("opaque", Hint::Opaque), ("abbrev", Hint::Abbrev)])?,
                    )
                }
                "part" => attributes.part = Some(self.parse_choice(&QUOTIENT_PARTS)?),
                "expect" => {
                    attributes.expect =
                        Some(self.parse_choice(&[("accept", true), ("reject", false)])?)
                }
                "rule" => attributes.rule = Some(self.parse_string()?),
                "rejected_by" => attributes.rejected_by = Some(self.parse_string()?),
                _ => attributes.counts.push((key, saturate_to_u32(self.parser.parse_number()?))),
            }
            has_more = self.lexer().consume_token(",")?;
        }
        Ok(attributes)
    }

    fn parse_choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        for &(word, value) in choices {
            if self.lexer().consume_word(word)? {
                return Ok(value);
            }
        }
        let words: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        Err(self.lexer().report_expected(words.join(" or ")))
    }

    fn parse_string(&mut self) -> Result<String> {
        let Token::Text(text) = self.lexer().token else {
            return Err(self.lexer().report_expected("a string in double quotes"));
        };
        self.lexer().advance_token()?;
        Ok(self.lexer().store.text(text).to_owned())
    }
}
