//! Parses the terms of problems and proofs: resolves names, checks sorts and expands abbreviations.

use rustc_hash::{FxHashMap, FxHashSet};

use super::core_theory::{self, CORE_SYMBOLS};

use super::sort_parser::SortParser;
use super::term_pool::{BOOL, Head, Node, Sort, TermPool};
use crate::import::error::{ErrorKind, Result};
use crate::import::sexp::{Document, Sexp, SexpKind};
use crate::syntax::descend;

/// `distinct` is quadratic, and nested definitions can be exponential.
const MAX_EXPANDED_TERMS: usize = 5_000_000;

#[derive(Clone)]
pub enum FunctionSymbol {
    Declared(usize),
    /// The sorts of its parameters, and its body.
    Defined(Vec<Sort>, Node),
}

/// What a problem has declared.
pub struct Context {
    pub pool: TermPool,
    pub functions: FxHashMap<String, FunctionSymbol>,
    expansions: FxHashMap<(Node, Vec<Node>), Node>,
    expanded_count: usize,
}

impl Context {
    pub fn new() -> Self {
        let (functions, expansions) = Default::default();
        Context { pool: TermPool::new(), functions, expansions, expanded_count: 0 }
    }
}

pub struct TermParser<'a> {
    pub document: &'a Document<'a>,
    pub context: &'a mut Context,
    pub sorts: SortParser<'a>,
    /// The count of enclosing applications and labels.
    depth: u32,
    /// The values of each bound variable, innermost last. No list is empty.
    variables: FxHashMap<&'a str, Vec<Node>>,
    /// In a proof, the term of each `:named` label. A label may be defined in a skipped step.
    labels: Option<FxHashMap<&'a str, Sexp>>,
    /// The labelled terms that are parsed, or `None` for those in progress.
    label_cache: FxHashMap<Sexp, Option<Node>>,
}

impl<'a> TermParser<'a> {
    pub fn for_problem(document: &'a Document<'a>, context: &'a mut Context) -> Self {
        let (variables, label_cache) = Default::default();
        TermParser {
            document,
            context,
            sorts: SortParser::new(document),
            depth: 0,
            variables,
            labels: None,
            label_cache,
        }
    }

    pub fn for_proof(document: &'a Document<'a>, context: &'a mut Context) -> Self {
        let mut labels = FxHashMap::default();
        for sexp in document.iter_sexps() {
            if let Some(("!", [term, attributes @ ..])) = document.as_application(sexp) {
                let names = document
                    .find_attributes(attributes, ":named")
                    .filter_map(|name| document.get_token(name));
                labels.extend(names.map(|name| (name, *term)));
            }
        }
        TermParser { labels: Some(labels), ..Self::for_problem(document, context) }
    }

    pub fn declare_function(&mut self, sexp: Sexp, function: FunctionSymbol) -> Result<()> {
        let name = self.document.expect_symbol(sexp)?;
        if CORE_SYMBOLS.contains(&name)
            || self.context.functions.insert(name.into(), function).is_some()
        {
            return self.document.fail_at(sexp, ErrorKind::DuplicateDeclaration(name.into()));
        }
        Ok(())
    }

    /// Parses `body` with all of `bindings` in scope simultaneously.
    pub fn parse_with_bindings(
        &mut self,
        bindings: &[(&'a str, Node)],
        body: Sexp,
    ) -> Result<Node> {
        let mut seen = FxHashSet::default();
        let is_duplicate = |name: &&'a str| CORE_SYMBOLS.contains(name) || !seen.insert(*name);
        if let Some(name) = bindings.iter().map(|&(name, _)| name).find(is_duplicate) {
            return self.document.fail_at(body, ErrorKind::DuplicateBinding(name.into()));
        }
        for &(name, value) in bindings {
            self.variables.entry(name).or_default().push(value);
        }
        let term = self.parse_term(body);
        for (name, _) in bindings {
            let values = self.variables.entry(name).or_default();
            values.pop();
            if values.is_empty() {
                self.variables.remove(name);
            }
        }
        term
    }

    pub fn parse_sort(&mut self, sexp: Sexp) -> Result<Sort> {
        self.sorts.parse_sort(&mut self.context.pool.sorts, sexp)
    }

    pub fn parse_formula(&mut self, sexp: Sexp) -> Result<Node> {
        let node = self.parse_term(sexp)?;
        self.check_sort(sexp, node, BOOL).map(|()| node)
    }

    pub fn check_sort(&self, sexp: Sexp, node: Node, sort: Sort) -> Result<()> {
        let pool = &self.context.pool;
        if pool.sort(node) != sort {
            let [found, expected] = [pool.sort(node), sort].map(|sort| pool.sorts[sort].clone());
            return self.document.fail_at(sexp, ErrorKind::SortMismatch { expected, found });
        }
        Ok(())
    }

    /// In a proof, cvc5 writes a symbol such as `|let|` without its bars.
    fn get_kind(&self, sexp: Sexp) -> SexpKind<'a> {
        let is_declared = |token: &str| self.context.functions.contains_key(token);
        match self.document.get_kind(sexp) {
            SexpKind::Other(token) if self.labels.is_some() && is_declared(token) => {
                SexpKind::Symbol(token)
            }
            kind => kind,
        }
    }

    fn parse_term(&mut self, sexp: Sexp) -> Result<Node> {
        match self.get_kind(sexp) {
            SexpKind::Symbol(name) => self.parse_symbol(sexp, name, &[]),
            SexpKind::Other(token) => {
                self.document.fail_at(sexp, ErrorKind::UnsupportedToken(token.into()))
            }
            SexpKind::List([] | [_]) => {
                Err(self.document.report_unexpected(sexp, "a function and its arguments"))
            }
            SexpKind::List([head, rest @ ..]) => {
                self.parse_nested(sexp, |this| this.parse_application(*head, rest))
            }
        }
    }

    /// Labels, `let` and definitions can make a term deeper than its parentheses.
    fn parse_nested(
        &mut self,
        sexp: Sexp,
        parse: impl FnOnce(&mut Self) -> Result<Node>,
    ) -> Result<Node> {
        let bounds = self.document.bounds;
        if self.depth < bounds.nesting {
            self.depth += 1;
            let node = descend(|| parse(self));
            self.depth -= 1;
            let node = node?;
            if self.context.pool.height(node) <= bounds.nesting {
                return Ok(node);
            }
        }
        self.document.fail_at(sexp, ErrorKind::ExpandedNestingLimit(bounds))
    }

    fn parse_application(&mut self, head: Sexp, rest: &'a [Sexp]) -> Result<Node> {
        let document = self.document;
        let in_proof = self.labels.is_some();
        let is_labelled = || document.find_attributes(rest, ":named").next().is_some();
        match (self.get_kind(head), rest) {
            (SexpKind::Other("as"), &[name, sort]) => self.parse_qualified(name, sort, &[]),
            (SexpKind::Other("let"), &[bindings, body]) => {
                let mut values = Vec::new();
                for (name, value) in document.parse_bindings(bindings)? {
                    values.push((name, self.parse_term(value)?));
                }
                self.parse_with_bindings(&values, body)
            }
            (SexpKind::Other("!"), [term, attributes @ ..]) => {
                self.parse_annotated(*term, attributes)
            }
            (SexpKind::Symbol("!"), [term, attributes @ ..]) if in_proof && is_labelled() => {
                self.parse_annotated(*term, attributes)
            }
            (SexpKind::Symbol("lambda"), [_, _])
                if in_proof && !self.context.functions.contains_key("lambda") =>
            {
                document.fail_at(head, ErrorKind::HigherOrderTerm("lambda".into()))
            }
            (SexpKind::Symbol(name), _) => self.parse_symbol(head, name, rest),
            (SexpKind::Other("_"), [index, ..]) => document
                .fail_at(head, ErrorKind::UnsupportedToken(document.abbreviate_sexp(*index))),
            (SexpKind::Other(token), _) => {
                document.fail_at(head, ErrorKind::UnsupportedToken(token.into()))
            }
            (SexpKind::List(_), _) => match document.as_application(head) {
                Some(("as", &[name, sort])) => self.parse_qualified(name, sort, rest),
                Some(("lambda", &[parameters, body])) if in_proof => {
                    let (parameters, values) =
                        (document.parse_bindings(parameters)?, self.parse_terms(rest)?);
                    // cvc5's substitution is not capture-avoiding, so a body whose parameter
                    // shadows a symbol is ambiguous.
                    let shadows_symbol =
                        |&(name, _): &(&str, _)| self.context.functions.contains_key(name);
                    if parameters.len() != values.len() || parameters.iter().any(shadows_symbol) {
                        return document.fail_at(head, ErrorKind::HigherOrderTerm("lambda".into()));
                    }
                    let names = parameters.into_iter().map(|(name, _)| name);
                    self.parse_with_bindings(&names.zip(values).collect::<Vec<_>>(), body)
                }
                _ => self
                    .parse_term(head)
                    .and_then(|_| Err(document.report_unexpected(head, "a function"))),
            },
        }
    }

    /// `(as name sort)`, applied to `operands`. No symbol has two sorts, so a proof's is not read.
    fn parse_qualified(&mut self, sexp: Sexp, sort: Sexp, operands: &[Sexp]) -> Result<Node> {
        let SexpKind::Symbol(name) = self.get_kind(sexp) else {
            return Err(self.document.report_unexpected(sexp, "a symbol"));
        };
        let node = self.parse_symbol(sexp, name, operands)?;
        if self.labels.is_none() {
            let sort = self.parse_sort(sort)?;
            self.check_sort(sexp, node, sort)?;
        }
        Ok(node)
    }

    fn parse_terms(&mut self, sexps: &[Sexp]) -> Result<Vec<Node>> {
        sexps.iter().map(|&sexp| self.parse_term(sexp)).collect()
    }

    fn parse_annotated(&mut self, term: Sexp, attributes: &[Sexp]) -> Result<Node> {
        if self.labels.is_some() {
            let is_closed = self.variables.is_empty();
            return if is_closed { self.parse_labelled(term) } else { self.parse_term(term) };
        }
        let (document, node) = (self.document, self.parse_term(term)?);
        for name in document.find_attributes(attributes, ":named") {
            if self.context.pool.has_parameter(node) {
                return document
                    .fail_at(name, ErrorKind::OpenNamedTerm(document.abbreviate_sexp(name)));
            }
            self.declare_function(name, FunctionSymbol::Defined(Vec::new(), node))?;
        }
        Ok(node)
    }

    /// Parses a labelled term of a proof. It is closed, so the result is cached.
    fn parse_labelled(&mut self, term: Sexp) -> Result<Node> {
        let document = self.document;
        match self.label_cache.get(&term) {
            Some(&Some(node)) => return Ok(node),
            Some(None) => {
                return document
                    .fail_at(term, ErrorKind::CyclicLabel(document.abbreviate_sexp(term)));
            }
            None => {}
        }
        self.label_cache.insert(term, None);
        let variables = std::mem::take(&mut self.variables);
        let node = self.parse_nested(term, |this| this.parse_term(term));
        self.variables = variables;
        match node {
            Ok(node) => self.label_cache.insert(term, Some(node)),
            Err(_) => self.label_cache.remove(&term),
        };
        node
    }

    fn parse_symbol(&mut self, sexp: Sexp, name: &str, operands: &[Sexp]) -> Result<Node> {
        let document = self.document;
        let fail = |variant: fn(String) -> ErrorKind| document.fail_at(sexp, variant(name.into()));
        if let Some(&value) = self.variables.get(name).and_then(|values| values.last()) {
            return if operands.is_empty() { Ok(value) } else { fail(ErrorKind::AppliedVariable) };
        }
        if CORE_SYMBOLS.contains(&name) {
            let values = self.parse_terms(operands)?;
            self.check_core_arguments(sexp, name, operands, &values)?;
            return Ok(core_theory::apply_operator(&mut self.context.pool, name, &values));
        }
        let Some(function) = self.context.functions.get(name).cloned() else {
            return match self.labels.as_ref().and_then(|labels| labels.get(name)) {
                Some(&term) if operands.is_empty() => self.parse_labelled(term),
                _ => fail(ErrorKind::UnknownSymbol),
            };
        };
        let values = self.parse_terms(operands)?;
        let domain = match &function {
            FunctionSymbol::Declared(symbol) => &self.context.pool.symbols[*symbol].domain,
            FunctionSymbol::Defined(domain, _) => domain,
        };
        match (values.len(), domain.len()) {
            (found, expected) if found == expected => {}
            (0, _) => return fail(ErrorKind::HigherOrderTerm),
            (found, expected) => {
                let name = name.into();
                return document.fail_at(sexp, ErrorKind::ArityMismatch { name, expected, found });
            }
        }
        for ((&operand, &value), &sort) in operands.iter().zip(&values).zip(domain) {
            self.check_sort(operand, value, sort)?;
        }
        match function {
            FunctionSymbol::Declared(id) => Ok(self.context.pool.add(Head::Symbol(id), &values)),
            FunctionSymbol::Defined(_, body) => self.expand_definition(sexp, body, values),
        }
    }

    fn expand_definition(&mut self, sexp: Sexp, body: Node, values: Vec<Node>) -> Result<Node> {
        let Context { pool, expansions, .. } = &mut *self.context;
        let is_same_parameter =
            |(index, &value)| pool.head(value) == Head::Parameter(index, pool.sort(value));
        if values.iter().enumerate().all(is_same_parameter) {
            return Ok(body);
        }
        let mut cache = FxHashMap::default();
        let node = *expansions
            .entry((body, values))
            .or_insert_with_key(|(_, values)| pool.substitute(body, values, &mut cache));
        self.count_expansion(sexp, cache.len()).map(|()| node)
    }

    fn count_expansion(&mut self, sexp: Sexp, term_count: usize) -> Result<()> {
        self.context.expanded_count += term_count;
        if self.context.expanded_count > MAX_EXPANDED_TERMS {
            let quantity = "the count of terms that definitions and `distinct` expand to";
            let limit = MAX_EXPANDED_TERMS as u64;
            return self.document.fail_at(sexp, ErrorKind::LimitExceeded { quantity, limit });
        }
        Ok(())
    }

    fn check_core_arguments(
        &mut self,
        sexp: Sexp,
        name: &str,
        operands: &[Sexp],
        values: &[Node],
    ) -> Result<()> {
        let count = values.len();
        let is_valid_arity = match name {
            "true" | "false" => count == 0,
            "not" => count == 1,
            "and" | "or" => count >= 1,
            "ite" => count == 3,
            _ => count >= 2,
        };
        if !is_valid_arity {
            let kind = ErrorKind::OperatorArity { name: name.into(), found: count };
            return self.document.fail_at(sexp, kind);
        }
        for (index, (&operand, &value)) in operands.iter().zip(values).enumerate() {
            let sort = match (name, index) {
                ("=" | "distinct", _) => self.context.pool.sort(values[0]),
                ("ite", 1..) => self.context.pool.sort(values[1]),
                _ => BOOL,
            };
            self.check_sort(operand, value, sort)?;
        }
        self.count_expansion(sexp, if name == "distinct" { 3 * count * (count - 2) / 2 } else { 0 })
    }
}
