//! The sorts of a script, with their abbreviations expanded.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::printer::quote_symbol;
use super::term_pool::{BOOL, Sort};
use crate::import::error::{ErrorKind, Result};
use crate::import::sexp::{Document, Sexp, SexpKind};
use crate::syntax::descend;

/// Nested abbreviations could make the name of a sort exponentially long.
const MAX_SORT_NAME_LENGTH: usize = 4096;
/// Nested abbreviations could also expand to exponentially many sorts.
const MAX_SORT_COUNT: usize = 100_000;

#[derive(Clone)]
pub enum SortSymbol<'a> {
    /// With its arity.
    Declared(usize),
    Defined(Sort),
    /// Its parameters and its body, which is parsed at each use.
    Parametric(IndexSet<&'a str>, Sexp),
}

/// The sort parameters in scope, and the count of sort symbols that are visible.
type SortScope<'s> = (&'s [(&'s str, Sort)], usize);

pub struct SortParser<'a> {
    document: &'a Document<'a>,
    /// In the order of declaration.
    symbols: IndexMap<&'a str, SortSymbol<'a>, FxBuildHasher>,
    /// Each distinct sort expression is a separate uninterpreted sort.
    sorts: FxHashMap<(&'a str, Vec<Sort>), Sort>,
}

impl<'a> SortParser<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        let symbols = IndexMap::from_iter([("Bool", SortSymbol::Defined(BOOL))]);
        SortParser { document, symbols, sorts: FxHashMap::default() }
    }

    pub fn declare_sort(&mut self, sexp: Sexp, symbol: SortSymbol<'a>) -> Result<()> {
        let name = self.document.expect_symbol(sexp)?;
        match self.symbols.insert(name, symbol) {
            Some(_) => self.document.fail_at(sexp, ErrorKind::DuplicateDeclaration(name.into())),
            None => Ok(()),
        }
    }

    /// A sort that is new has its name added to `names`.
    pub fn parse_sort(&mut self, names: &mut Vec<String>, sexp: Sexp) -> Result<Sort> {
        self.parse_in_scope(names, (&[], self.symbols.len()), sexp)
    }

    fn parse_in_scope(
        &mut self,
        names: &mut Vec<String>,
        scope: SortScope,
        sexp: Sexp,
    ) -> Result<Sort> {
        let document = self.document;
        let (name, operands) = match (document.get_kind(sexp), document.as_application(sexp)) {
            (_, Some(("_", [index, ..]))) => {
                let name = document.expect_symbol(*index)?;
                return document.fail_at(sexp, ErrorKind::UnknownSort(name.into()));
            }
            (SexpKind::List([head, operands @ ..]), _) if !operands.is_empty() => {
                (document.expect_symbol(*head)?, operands)
            }
            _ => (document.expect_symbol(sexp)?, &[][..]),
        };
        let fail_at_limit = |quantity, limit: usize| {
            document.fail_at(sexp, ErrorKind::LimitExceeded { quantity, limit: limit as u64 })
        };
        let (parameters, visible_count) = scope;
        let parameter = parameters.iter().find(|(parameter, _)| *parameter == name);
        let (index, symbol) = match (parameter, self.symbols.get_full(name)) {
            (Some(&(_, sort)), _) => (0, SortSymbol::Defined(sort)),
            (_, Some((index, _, symbol))) if index < visible_count => (index, symbol.clone()),
            _ => return document.fail_at(sexp, ErrorKind::UnknownSort(name.into())),
        };
        let expected = match &symbol {
            SortSymbol::Defined(sort) if operands.is_empty() => return Ok(*sort),
            SortSymbol::Defined(_) => 0,
            SortSymbol::Declared(arity) => *arity,
            SortSymbol::Parametric(parameters, _) => parameters.len(),
        };
        if operands.len() != expected {
            let (name, found) = (name.into(), operands.len());
            return document.fail_at(sexp, ErrorKind::ArityMismatch { name, expected, found });
        }
        let arguments =
            operands.iter().map(|&operand| descend(|| self.parse_in_scope(names, scope, operand)));
        let key = (name, arguments.collect::<Result<Vec<_>, _>>()?);
        if let Some(&sort) = self.sorts.get(&key) {
            return Ok(sort);
        }
        if self.sorts.len() >= MAX_SORT_COUNT {
            return fail_at_limit("the sort count", MAX_SORT_COUNT);
        }
        let sort = if let SortSymbol::Parametric(parameters, body) = symbol {
            let bindings: Vec<_> = parameters.into_iter().zip(key.1.iter().copied()).collect();
            descend(|| self.parse_in_scope(names, (&bindings, index), body))?
        } else {
            let argument_text: String =
                key.1.iter().flat_map(|&sort| [" ", &names[sort]]).collect();
            if argument_text.len() > MAX_SORT_NAME_LENGTH {
                return fail_at_limit("the length of the expanded sort", MAX_SORT_NAME_LENGTH);
            }
            let name = quote_symbol(name);
            names.push(if argument_text.is_empty() {
                name
            } else {
                format!("({name}{argument_text})")
            });
            names.len() - 1
        };
        self.sorts.insert(key, sort);
        Ok(sort)
    }
}
