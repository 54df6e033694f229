//! The commands of an SMT-LIB script. An unsupported command that could change its meaning is an
//! error.

use indexmap::IndexSet;

use super::sort_parser::SortSymbol;
use super::term_parser::{Context, FunctionSymbol, TermParser};
use super::term_pool::{Head, Node, Symbol};
use crate::format::Bounds;
use crate::import::error::{ErrorKind, Result};
use crate::import::sexp::{Document, Sexp};

pub struct Script {
    pub context: Box<Context>,
    /// The assertions, and the assumptions of `check-sat-assuming`.
    pub assertions: Vec<Node>,
}

struct ScriptParser<'a> {
    parser: TermParser<'a>,
    assertions: Vec<Node>,
    has_check_sat: bool,
    /// The name of a logic other than `QF_UF`.
    unsupported_logic: Option<Sexp>,
}

pub fn parse_script(text: &[u8], bounds: Bounds) -> Result<Script> {
    let (document, mut context) = (&Document::parse(text, bounds)?, Box::new(Context::new()));
    let mut script_parser = ScriptParser {
        parser: TermParser::for_problem(document, &mut context),
        assertions: Vec::new(),
        has_check_sat: false,
        unsupported_logic: None,
    };
    let is_exit = |&command: &Sexp| matches!(document.as_application(command), Some(("exit", [])));
    let mut commands = document.roots.iter().take_while(|command| !is_exit(command));
    // Parsing continues after an unsupported logic, so that the error also names the first
    // unsupported symbol.
    let result = commands.try_for_each(|&command| script_parser.run_command(command));
    if let Some(logic) = script_parser.unsupported_logic {
        let name = document.expect_symbol(logic)?;
        let error = document.create_error(logic, ErrorKind::UnsupportedLogic(name.into()));
        return Err(error.with_related(result.err()));
    }
    let assertions = result.map(|()| script_parser.assertions)?;
    Ok(Script { context, assertions })
}

fn parse_parameters<'a>(document: &'a Document, sexps: &[Sexp]) -> Result<IndexSet<&'a str>> {
    let mut names = IndexSet::new();
    for &sexp in sexps {
        if let Some(name) = names.replace(document.expect_symbol(sexp)?) {
            return document.fail_at(sexp, ErrorKind::DuplicateBinding(name.into()));
        }
    }
    Ok(names)
}

impl<'a> ScriptParser<'a> {
    fn run_command(&mut self, command: Sexp) -> Result<()> {
        let document = self.parser.document;
        let fail = |kind| document.fail_at(command, kind);
        let Some((name, operands)) = document.as_application(command) else {
            return Err(document.report_unexpected(command, "a command"));
        };
        match (name, operands) {
            ("set-info" | "set-option" | "echo", _) => {}
            _ if name.starts_with("get-") => {}
            ("assert" | "check-sat" | "check-sat-assuming", _) if self.has_check_sat => {
                return fail(ErrorKind::CommandAfterCheckSat(name.into()));
            }
            ("check-sat", []) => self.has_check_sat = true,
            ("check-sat-assuming", &[assumptions]) => {
                let terms = document.expect_list(assumptions)?;
                terms.iter().try_for_each(|&term| self.add_assertion(term))?;
                self.has_check_sat = true;
            }
            ("set-logic", &[logic]) => {
                if !matches!(document.expect_symbol(logic)?, "QF_UF" | "ALL") {
                    self.unsupported_logic = Some(logic);
                }
            }
            ("declare-sort", &[name]) => {
                self.parser.sorts.declare_sort(name, SortSymbol::Declared(0))?
            }
            ("declare-sort", &[name, arity]) => {
                let number = document.get_token(arity).and_then(|token| token.parse().ok());
                let arity = number.ok_or_else(|| document.report_unexpected(arity, "a number"))?;
                self.parser.sorts.declare_sort(name, SortSymbol::Declared(arity))?;
            }
            ("define-sort", &[name, parameters, body]) => {
                let symbol = match document.expect_list(parameters)? {
                    [] => SortSymbol::Defined(self.parser.parse_sort(body)?),
                    parameters => {
                        SortSymbol::Parametric(parse_parameters(document, parameters)?, body)
                    }
                };
                self.parser.sorts.declare_sort(name, symbol)?;
            }

            ("declare-const", &[name, range]) => self.declare_function(name, &[], range)?,
            ("declare-fun", &[name, domain, range]) => {
                self.declare_function(name, document.expect_list(domain)?, range)?;
            }
            ("define-const", &[name, range, body]) => {
                self.define_function(name, Vec::new(), range, body)?
            }
            ("define-fun", &[name, parameters, range, body]) => {
                self.define_function(name, document.parse_bindings(parameters)?, range, body)?;
            }
            ("assert", &[term]) => self.add_assertion(term)?,
            _ => {
                return fail(ErrorKind::UnsupportedCommand {
                    name: name.into(),
                    argument_count: operands.len(),
                });
            }
        }
        Ok(())
    }

    fn add_assertion(&mut self, term: Sexp) -> Result<()> {
        let assertion = self.parser.parse_formula(term)?;
        self.assertions.push(assertion);
        Ok(())
    }

    fn declare_function(&mut self, name_sexp: Sexp, domain: &[Sexp], range: Sexp) -> Result<()> {
        let name = self.parser.document.expect_symbol(name_sexp)?.to_owned();
        let domain =
            domain.iter().map(|&sort| self.parser.parse_sort(sort)).collect::<Result<_, _>>()?;
        let symbol = Symbol { name, domain, range: self.parser.parse_sort(range)? };
        let symbols = &mut self.parser.context.pool.symbols;
        let function = FunctionSymbol::Declared(symbols.len());
        symbols.push(symbol);
        self.parser.declare_function(name_sexp, function)
    }

    fn define_function(
        &mut self,
        name: Sexp,
        parameters: Vec<(&'a str, Sexp)>,
        range: Sexp,
        body: Sexp,
    ) -> Result<()> {
        let (mut domain, mut bindings) = (Vec::new(), Vec::new());
        for (index, (parameter, sort)) in parameters.into_iter().enumerate() {
            let sort = self.parser.parse_sort(sort)?;
            let node = self.parser.context.pool.add(Head::Parameter(index, sort), &[]);
            domain.push(sort);
            bindings.push((parameter, node));
        }
        let range = self.parser.parse_sort(range)?;
        let node = self.parser.parse_with_bindings(&bindings, body)?;
        self.parser.check_sort(body, node, range)?;
        self.parser.declare_function(name, FunctionSymbol::Defined(domain, node))
    }
}
