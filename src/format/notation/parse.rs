//! Parsing terms.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::lex::{Lexer, Token};
use super::occurrence::SyntaxTree;
use crate::format::error::NotationError;
use crate::format::{Bounds, ParseError, saturate_to_u32};
use crate::syntax::{Level, NameId, Term, TermId, descend};

pub type Result<T> = std::result::Result<T, ParseError>;

/// A term, and its node in the [`SyntaxTree`].
#[derive(Clone, Copy)]
pub struct ParsedTerm {
    pub term: TermId,
    pub node: usize,
}

pub struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub bounds: Bounds,
    pub tree: SyntaxTree,
    pub abbreviations: FxHashMap<&'a str, ParsedTerm>,
    /// Each name parsed as a constant without `@`, with the offset of its first use.
    pub unresolved_names: FxHashMap<NameId, usize>,
    /// The variables in scope, outermost first, and for each name its positions among them.
    scope: Vec<Option<NameId>>,
    positions: FxHashMap<NameId, Vec<usize>>,
    depth: u32,
    /// How many more nodes grouped binders may copy. Nested groups can require exponentially many.
    pub copy_budget: usize,
}

impl<'a> Parser<'a> {
    pub fn new(lexer: Lexer<'a>, bounds: Bounds, copy_budget: usize) -> Self {
        Parser {
            lexer,
            bounds,
            tree: SyntaxTree::default(),
            abbreviations: FxHashMap::default(),
            unresolved_names: FxHashMap::default(),
            scope: Vec::new(),
            positions: FxHashMap::default(),
            depth: 0,
            copy_budget,
        }
    }

    fn build_nesting_error(&self) -> ParseError {
        self.lexer.build_error(self.bounds.build_nesting_error())
    }

    pub fn parse_nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= self.bounds.nesting {
            return Err(self.build_nesting_error());
        }
        self.depth += 1;
        let result = descend(|| parse(self));
        self.depth -= 1;
        result
    }

    /// Adds a term that begins at `offset`, over `children` in the store's order.
    pub fn add_node(
        &mut self,
        offset: usize,
        term: Term,
        name: Option<NameId>,
        children: &[ParsedTerm],
    ) -> Result<ParsedTerm> {
        let node = self.tree.add_node(offset, name, children.iter().map(|child| child.node));
        if self.tree.get_height(node) > self.bounds.nesting {
            return Err(self.build_nesting_error());
        }
        Ok(ParsedTerm { term: self.intern_term(term, name), node })
    }

    pub fn intern_term(&mut self, term: Term, name: Option<NameId>) -> TermId {
        match name {
            Some(name) => self.lexer.store.add_named(term, name),
            None => self.lexer.store.add(term),
        }
    }

    /// Items with commas between them, up to `close`.
    pub fn parse_separated<T>(
        &mut self,
        close: &'static str,
        mut parse_item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.lexer.consume_token(close)? {
            items.push(parse_item(self)?);
            if !self.lexer.consume_token(",")? && self.lexer.token != Token::Fixed(close) {
                return Err(self.lexer.report_expected(format_args!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    pub fn parse_list<T>(
        &mut self,
        parse_item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Box<[T]>> {
        self.lexer.expect_token("[")?;
        self.parse_separated("]", parse_item).map(Into::into)
    }

    /// `.{a, b}`, or nothing.
    pub fn parse_braced<T>(
        &mut self,
        parse_item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.lexer.consume_token(".{")? {
            self.parse_separated("}", parse_item)
        } else {
            Ok(Vec::new())
        }
    }

    pub fn parse_name(&mut self) -> Result<NameId> {
        let (Token::Name(name) | Token::Global(name)) = self.lexer.token else {
            return Err(self.lexer.report_expected("a name"));
        };
        self.lexer.advance_token().map(|()| name)
    }

    pub fn parse_number<T: FromStr>(&mut self) -> Result<T> {
        if self.lexer.token != Token::Number {
            return Err(self.lexer.report_expected("a number"));
        }
        self.parse_digits(self.lexer.get_lexeme())
    }

    fn parse_digits<T: FromStr>(&mut self, digits: &str) -> Result<T> {
        let number = digits
            .parse()
            .map_err(|_| self.lexer.build_error(NotationError::NumberOverflow(digits.into())))?;
        self.lexer.advance_token().map(|()| number)
    }

    pub fn push_variable(&mut self, name: Option<NameId>) {
        if let Some(name) = name {
            self.positions.entry(name).or_default().push(self.scope.len());
        }
        self.scope.push(name);
    }

    pub fn pop_variable(&mut self) {
        if let Some(name) = self.scope.pop().flatten() {
            self.positions.entry(name).or_default().pop();
        }
    }

    fn parse_body(&mut self, name: Option<NameId>) -> Result<ParsedTerm> {
        self.push_variable(name);
        let body = self.parse_term();
        self.pop_variable();
        body
    }

    pub fn parse_binder_name(&mut self) -> Result<Option<NameId>> {
        let name = match self.lexer.token {
            Token::Name(name) => Some(name),
            Token::Fixed("_") => None,
            _ => return Err(self.lexer.report_expected("a variable's name")),
        };
        self.lexer.advance_token().map(|()| name)
    }

    /// A term, then `close`.
    pub fn parse_term_until(&mut self, close: &'static str) -> Result<ParsedTerm> {
        let term = self.parse_term()?;
        self.lexer.expect_token(close).map(|()| term)
    }

    pub fn parse_term(&mut self) -> Result<ParsedTerm> {
        self.parse_nested(|parser| match parser.lexer.token {
            Token::Fixed("Π") => parser.parse_binders(Term::Pi),
            Token::Fixed("λ") => parser.parse_binders(Term::Lam),
            Token::Fixed("Σ") => parser.parse_binders(Term::Sigma),
            Token::Fixed("let") => parser.parse_let(),
            _ => parser.parse_arrow(),
        })
    }

    /// The token that opens a `let` or a refinement, then `x : A`, then `close`.
    fn parse_annotated_binder(
        &mut self,
        close: &'static str,
    ) -> Result<(usize, Option<NameId>, ParsedTerm)> {
        let offset = self.lexer.start;
        self.lexer.advance_token()?;
        let name = self.parse_binder_name()?;
        self.lexer.expect_token(":")?;
        Ok((offset, name, self.parse_term_until(close)?))
    }

    fn parse_let(&mut self) -> Result<ParsedTerm> {
        let (offset, name, ty) = self.parse_annotated_binder(":=")?;
        let (value, body) = (self.parse_term_until(";")?, self.parse_body(name)?);
        let term = Term::Let { ty: ty.term, value: value.term, body: body.term };
        self.add_node(offset, term, name, &[ty, value, body])
    }

    fn parse_refinement(&mut self) -> Result<ParsedTerm> {
        let (offset, name, ty) = self.parse_annotated_binder("//")?;
        let predicate = self.parse_body(name)?;
        self.lexer.expect_token("}")?;
        self.add_node(offset, Term::Refine(ty.term, predicate.term), name, &[ty, predicate])
    }

    /// An application, perhaps followed by `→ B`. Its last argument may be a bare λ.
    fn parse_arrow(&mut self) -> Result<ParsedTerm> {
        let offset = self.lexer.start;
        let mut left = self.parse_head()?;
        loop {
            let argument = match self.lexer.token {
                Token::Fixed("λ") => self.parse_term()?,
                Token::Fixed("(" | "{" | "Prop") => self.parse_atom()?,
                Token::Fixed(_) | Token::End => break,
                _ => self.parse_atom()?,
            };
            left = self.add_node(
                offset,
                Term::App(left.term, argument.term),
                None,
                &[left, argument],
            )?;
        }
        if let Token::Fixed(
            word @ ("Π" | "Σ" | "let" | "Universe" | "Sort" | "fst" | "snd" | "refl" | "Id" | "J"
            | "proj" | "replay"),
        ) = self.lexer.token
        {
            return Err(self.lexer.build_error(NotationError::MissingParentheses(word)));
        }
        if !self.lexer.consume_token("→")? {
            return Ok(left);
        }
        let right = self.parse_body(None)?;
        self.add_node(offset, Term::Pi(left.term, right.term), None, &[left, right])
    }

    /// A term constructor that is written as a keyword, with its operands, or else an atom.
    fn parse_head(&mut self) -> Result<ParsedTerm> {
        let offset = self.lexer.start;
        let word = match self.lexer.token {
            Token::Fixed(
                word @ ("Universe" | "Sort" | "fst" | "snd" | "refl" | "Id" | "J" | "proj"
                | "replay"),
            ) => word,
            _ => return self.parse_atom(),
        };
        self.lexer.advance_token()?;
        let mut parts = Vec::new();
        let mut parse_operand = |parser: &mut Self| {
            let part = parser.parse_atom()?;
            parts.push(part);
            Ok::<_, ParseError>(part.term)
        };
        let term = match word {
            "Universe" => {
                let predecessor = self.parse_level_atom()?;
                Term::Sort(self.lexer.store.add_level(Level::Succ(predecessor)))
            }
            "Sort" => Term::Sort(self.parse_level_atom()?),
            "fst" => Term::Fst(parse_operand(self)?),
            "snd" => Term::Snd(parse_operand(self)?),
            "refl" => Term::Refl(parse_operand(self)?),
            "Id" => Term::Id {
                ty: parse_operand(self)?,
                lhs: parse_operand(self)?,
                rhs: parse_operand(self)?,
            },
            "J" => Term::J {
                motive: parse_operand(self)?,
                base: parse_operand(self)?,
                scrutinee: parse_operand(self)?,
            },
            "proj" => Term::Proj {
                structure: self.parse_name()?,
                field: saturate_to_u32(self.parse_number()?),
                value: parse_operand(self)?,
            },
            _ => return self.parse_replay(offset),
        };
        self.add_node(offset, term, None, &parts)
    }

    fn parse_atom(&mut self) -> Result<ParsedTerm> {
        match self.lexer.token {
            Token::Fixed("(") => self.parse_parenthesised(),
            Token::Fixed("{") => self.parse_refinement(),
            _ => self.parse_leaf(),
        }
    }

    fn parse_parenthesised(&mut self) -> Result<ParsedTerm> {
        let offset = self.lexer.start;
        self.lexer.advance_token()?;
        let first = self.parse_term()?;
        if !self.lexer.consume_token(",")? {
            return self.lexer.expect_token(")").map(|()| first);
        }
        let second = self.parse_term_until(")")?;
        self.add_node(offset, Term::Pair(first.term, second.term), None, &[first, second])
    }

    fn parse_leaf(&mut self) -> Result<ParsedTerm> {
        let (offset, lexeme) = (self.lexer.start, self.lexer.get_lexeme());
        let term = match self.lexer.token {
            Token::Name(_) | Token::Global(_) => {
                let term = self.parse_reference()?;
                return self.add_node(offset, term, None, &[]);
            }
            Token::Index => {
                let index = saturate_to_u32(self.parse_digits(&lexeme[1..])?);
                return self.add_node(offset, Term::Var(index), None, &[]);
            }
            Token::Abbreviation => {
                let unknown =
                    || self.lexer.report_expected("an abbreviation that is defined above");
                let ParsedTerm { term, node } =
                    *self.abbreviations.get(lexeme).ok_or_else(unknown)?;
                self.lexer.advance_token()?;
                return Ok(ParsedTerm { term, node: self.tree.add_abbreviation_use(node, offset) });
            }
            Token::Fixed("Prop") => Term::Sort(self.lexer.store.add_level(Level::Concrete(0))),
            Token::Text(text) => Term::Str(text),
            Token::Bytes(bytes) => Term::Bytes(bytes),
            Token::Number => {
                let number = self
                    .bounds
                    .parse_natural(lexeme)
                    .map_err(|error| self.lexer.build_error(error))?;
                Term::Nat(self.lexer.store.add_nat(&number))
            }
            _ => return Err(self.lexer.report_expected("a term")),
        };
        self.lexer.advance_token()?;
        self.add_node(offset, term, None, &[])
    }

    /// The innermost variable of this name, or else a constant with its levels.
    fn parse_reference(&mut self) -> Result<Term> {
        let (offset, token, name) = (self.lexer.start, self.lexer.token, self.parse_name()?);
        if token == Token::Name(name) {
            if let Some(position) = self.positions.get(&name).and_then(|positions| positions.last())
            {
                return Ok(Term::Var(saturate_to_u32((self.scope.len() - 1 - position) as u64)));
            }
            self.unresolved_names.entry(name).or_insert(offset);
        }
        let levels = self.parse_braced(Self::parse_level)?;
        Ok(Term::Const(name, self.lexer.store.add_levels(&levels)))
    }
}
