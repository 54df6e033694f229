//! The lexer, and the written form of names and strings.

use std::fmt::{Display, Write};

use crate::format::error::{ErrorKind, NotationError};
use crate::format::{AmbiguousLineBreak, ParseError, parse_bytes};
use crate::syntax::{BytesId, Name, NameId, Store, TextId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    /// A keyword or a symbol, in the printer's form.
    Fixed(&'static str),
    Name(NameId),
    /// `@name`: a constant, whatever is in scope.
    Global(NameId),
    Number,
    Index,
    Abbreviation,
    Text(TextId),
    Bytes(BytesId),
    End,
}

const KEYWORDS: &[&str] = &[
    "let",
    "fst",
    "snd",
    "refl",
    "Id",
    "J",
    "Universe",
    "Sort",
    "Prop",
    "proj",
    "replay",
    "axiom",
    "def",
    "theorem",
    "opaque",
    "quotient",
    "inductive",
    "mutual",
    "constructor",
    "recursor",
    "with",
    "abbrev",
    "claim",
    "certificate",
    "_",
];

/// Each symbol precedes its prefixes, so that the longest match wins.
const SYMBOLS: &[&str] =
    &["(", ")", "λ", "Π", "Σ", "→", ":=", ":", ".", ",", ";", "[", "]", "{", "}", "//", "|", "-"];

const SYMBOL_ALIASES: &[(&str, &str)] = &[("->", "→"), ("=>", "."), ("∀", "Π")];
const WORD_ALIASES: &[(&str, &str)] = &[("fun", "λ"), ("Pi", "Π"), ("forall", "Π"), ("Sigma", "Σ")];

const AMBIGUOUS_LINE_BREAKS: [char; 6] = ['\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

fn find_keyword(word: &str) -> Option<&'static str> {
    let alias = || WORD_ALIASES.iter().find(|alias| alias.0 == word).map(|alias| alias.1);
    KEYWORDS.iter().copied().find(|&keyword| keyword == word).or_else(alias)
}

fn is_word_start(c: char) -> bool {
    (c.is_alphabetic() || c == '_') && is_word_character(c)
}

fn is_word_character(c: char) -> bool {
    (c.is_alphanumeric() || "_'!?".contains(c)) && !"λΠΣ".contains(c)
}

fn is_component_start(c: char) -> bool {
    is_word_start(c) || c.is_ascii_digit() || c == '«' || c == '`'
}

fn is_word(text: &str) -> bool {
    text.starts_with(is_word_start) && text.chars().all(is_word_character)
}

/// Whether `text` reads back as a name of one component.
pub fn is_identifier(text: &str) -> bool {
    is_word(text) && find_keyword(text).is_none()
}

/// `text` between `open` and `close`, with control characters escaped.
pub fn quote_text(open: char, text: &str, close: char) -> String {
    let mut out = String::from(open);
    for c in text.chars() {
        match c {
            _ if c == close => out.extend(['\\', c]),
            '\'' | '"' => out.push(c),
            _ => out.extend(c.escape_debug()),
        }
    }
    out.push(close);
    out
}

/// The text that parses as `name`.
pub fn format_name(store: &Store, name: NameId) -> String {
    let mut parts = Vec::new();
    let mut next = Some(name);
    while let Some(id) = next {
        let mut part = String::new();
        next = match store.name(id) {
            Name::Anonymous => {
                part.push('@');
                None
            }
            Name::Scope(text) => {
                part = quote_text('«', store.text(text), '»');
                None
            }
            Name::Num(prefix, number) => {
                let _ = write!(part, "{}{number}", if prefix.is_none() { "@" } else { "" });
                prefix
            }
            Name::Str(prefix, text) => {
                let (text, is_only_component) = (store.text(text), prefix.is_none() && id == name);
                let is_plain = if is_only_component { is_identifier(text) } else { is_word(text) };
                part = if is_plain { text.to_owned() } else { quote_text('«', text, '»') };
                prefix
            }
        };
        parts.push(part);
    }
    parts.reverse();
    parts.join(".")
}

/// The part of a hygienic name before its `_@` component: `a` for `a._@.Main._hyg.12`.
pub fn erase_macro_scopes(store: &Store, name: NameId) -> NameId {
    const MAX_SCOPE_COMPONENTS: usize = 64;
    let prefixes = std::iter::successors(Some(name), |&name| store.name(name).get_prefix());
    let user_name = prefixes.take(MAX_SCOPE_COMPONENTS).find_map(|name| match store.name(name) {
        Name::Str(prefix, text) if store.text(text) == "_@" => prefix,
        _ => None,
    });
    user_name.unwrap_or(name)
}

/// A cursor that holds one token.
pub struct Lexer<'a> {
    pub store: &'a mut Store,
    text: &'a str,
    /// A line feed, or a carriage return in a text that has none.
    line_terminator: char,
    pub token: Token,
    /// The offsets of the token's first byte, and just past its last.
    pub start: usize,
    end: usize,
}

impl<'a> Lexer<'a> {
    /// A cursor before the first token.
    pub fn new(store: &'a mut Store, text: &'a str) -> Self {
        let line_terminator = if text.contains('\n') { '\n' } else { '\r' };
        Lexer { store, text, line_terminator, token: Token::End, start: 0, end: 0 }
    }

    /// The token as it is written.
    pub fn get_lexeme(&self) -> &'a str {
        &self.text[self.start..self.end]
    }

    pub(in crate::format) fn build_error_at(
        &self,
        offset: usize,
        kind: impl Into<ErrorKind>,
    ) -> ParseError {
        ParseError::from_kind(kind).after_text(&self.text.as_bytes()[..offset])
    }

    pub(in crate::format) fn build_error(&self, kind: impl Into<ErrorKind>) -> ParseError {
        self.build_error_at(self.start, kind)
    }

    /// The error for finding the current token instead of `expected`.
    pub fn report_expected(&self, expected: impl Display) -> ParseError {
        let (expected, lexeme) = (expected.to_string(), self.get_lexeme());
        let found = lexeme[..lexeme.floor_char_boundary(40)].to_owned();
        self.build_error(match self.token {
            Token::End => NotationError::UnexpectedEnd { expected },
            _ => NotationError::UnexpectedToken { expected, found },
        })
    }

    /// Consumes the token if it is this keyword or symbol.
    pub fn consume_token(&mut self, fixed: &'static str) -> Result<bool, ParseError> {
        self.advance_if(self.token == Token::Fixed(fixed))
    }

    /// Consumes the token if it is written as `word`, which need not be a keyword.
    pub fn consume_word(&mut self, word: &str) -> Result<bool, ParseError> {
        self.advance_if(self.get_lexeme() == word)
    }

    fn advance_if(&mut self, is_match: bool) -> Result<bool, ParseError> {
        if is_match {
            self.advance_token()?;
        }
        Ok(is_match)
    }

    pub fn expect_token(&mut self, fixed: &'static str) -> Result<(), ParseError> {
        if self.consume_token(fixed)? {
            Ok(())
        } else {
            Err(self.report_expected(format_args!("`{fixed}`")))
        }
    }

    pub fn advance_token(&mut self) -> Result<(), ParseError> {
        let previous_end = self.end;
        self.skip_trivia()?;
        self.start = self.end;
        let Some(first) = self.get_rest().chars().next() else {
            (self.token, self.start, self.end) = (Token::End, previous_end, previous_end);
            return Ok(());
        };
        let after_name = matches!(self.token, Token::Name(_) | Token::Global(_));
        self.token = match first {
            '0'..='9' => self.lex_run("", |c| c.is_ascii_digit(), Token::Number)?,
            '#' if self.get_rest().starts_with("#\"") => {
                self.end += 1;
                let digits = self.lex_quotation('"', '"')?;
                let bytes = parse_bytes(&digits).map_err(|error| self.build_error(error))?;
                Token::Bytes(self.store.add_bytes(&bytes))
            }
            '#' => self.lex_run("#", |c| c.is_ascii_digit(), Token::Index)?,
            '$' => self.lex_run("$", is_word_character, Token::Abbreviation)?,
            '"' => {
                let text = self.lex_quotation('"', '"')?;
                Token::Text(self.store.add_text(&text))
            }
            '@' => {
                self.end += 1;
                Token::Global(self.lex_name()?)
            }
            _ if is_component_start(first) => {
                let name = self.lex_name()?;
                find_keyword(self.get_lexeme()).map_or(Token::Name(name), Token::Fixed)
            }
            _ if after_name && self.skip_prefix(".{") => Token::Fixed(".{"),
            _ => {
                let mut symbols =
                    SYMBOL_ALIASES.iter().copied().chain(SYMBOLS.iter().map(|&s| (s, s)));
                let symbol = symbols.find(|symbol| self.skip_prefix(symbol.0));
                let unexpected = || self.build_error(NotationError::UnexpectedCharacter(first));
                Token::Fixed(symbol.ok_or_else(unexpected)?.1)
            }
        };
        Ok(())
    }

    fn get_rest(&self) -> &'a str {
        &self.text[self.end..]
    }

    fn skip_prefix(&mut self, prefix: &str) -> bool {
        let found = self.get_rest().starts_with(prefix);
        self.end += if found { prefix.len() } else { 0 };
        found
    }

    fn take_while(&mut self, predicate: impl Fn(char) -> bool) -> &'a str {
        let rest = self.get_rest();
        let taken = &rest[..rest.find(|c| !predicate(c)).unwrap_or(rest.len())];
        self.end += taken.len();
        taken
    }

    fn skip_trivia(&mut self) -> Result<(), ParseError> {
        loop {
            self.take_while(char::is_whitespace);
            if self.skip_prefix("--") {
                self.skip_line_comment()?;
            } else if self.skip_prefix("/-") {
                let report =
                    || self.build_error_at(self.end - 2, NotationError::UnterminatedComment);
                self.end += self.get_rest().find("-/").ok_or_else(report)? + 2;
            } else {
                return Ok(());
            }
        }
    }

    /// Editors disagree on whether the text after another line break is part of the comment.
    fn skip_line_comment(&mut self) -> Result<(), ParseError> {
        let (start, terminator) = (self.end, self.line_terminator);
        let comment = self.take_while(|c| c != terminator).trim_end();
        match comment.char_indices().find(|(_, c)| AMBIGUOUS_LINE_BREAKS.contains(c)) {
            Some((index, c)) => {
                Err(self
                    .build_error_at(start + index, NotationError::LineBreak(AmbiguousLineBreak(c))))
            }
            None => Ok(()),
        }
    }

    /// Consumes `sigil`, then one or more characters that satisfy `predicate`.
    fn lex_run(
        &mut self,
        sigil: &'static str,
        predicate: fn(char) -> bool,
        token: Token,
    ) -> Result<Token, ParseError> {
        self.skip_prefix(sigil);
        if self.take_while(predicate).is_empty() {
            return Err(self.build_error(NotationError::BareSigil(sigil)));
        }
        if !self.take_while(is_word_character).is_empty() {
            return Err(self.build_error(NotationError::NonDecimalNumber(self.get_lexeme().into())));
        }
        Ok(token)
    }

    fn lex_name(&mut self) -> Result<NameId, ParseError> {
        let mut name = None;
        while let Some(first) = self.get_rest().chars().next().filter(|&c| is_component_start(c)) {
            name = Some(match first {
                '«' | '`' => {
                    let text = self.lex_quotation(first, if first == '«' { '»' } else { '`' })?;
                    self.store.add_component(name, &text)
                }
                '0'..='9' => {
                    let word = self.take_while(is_word_character);
                    let number = word.parse().map_err(|_| {
                        self.build_error(NotationError::InvalidNumericComponent(word.into()))
                    })?;
                    self.store.add_name(Name::Num(name, number))
                }
                _ => {
                    let word = self.take_while(is_word_character);
                    self.store.add_component(name, word)
                }
            });
            if !self
                .get_rest()
                .strip_prefix('.')
                .is_some_and(|rest| rest.starts_with(is_component_start))
            {
                break;
            }
            self.end += 1;
        }
        Ok(name.unwrap_or_else(|| self.store.add_name(Name::Anonymous)))
    }

    /// A quotation lies on one line, so that line endings cannot change its text.
    fn lex_quotation(&mut self, open: char, close: char) -> Result<String, ParseError> {
        self.end += open.len_utf8();
        let mut text = String::new();
        loop {
            text += self.take_while(|c| ![close, '\\', '\n', '\r'].contains(&c));
            if self.skip_prefix(close.encode_utf8(&mut [0; 4])) {
                return Ok(text);
            }
            let offset = self.end;
            if !self.skip_prefix("\\") {
                return Err(self.build_error(NotationError::UnterminatedQuotation(close)));
            }
            text.push(
                self.lex_escape()
                    .ok_or_else(|| self.build_error_at(offset, NotationError::UnknownEscape))?,
            );
        }
    }

    fn lex_escape(&mut self) -> Option<char> {
        let first = self.get_rest().chars().next()?;
        self.end += first.len_utf8();
        match first {
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            '0' => Some('\0'),
            '\\' | '"' | '\'' | '`' | '»' => Some(first),
            'u' if self.skip_prefix("{") => {
                let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16);
                char::from_u32(code.ok()?).filter(|_| self.skip_prefix("}"))
            }
            _ => None,
        }
    }
}
