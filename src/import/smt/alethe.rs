//! Checks the commands of an Alethe proof. A subproof counts as one step, whose premises are the
//! outer steps that it references.

use rustc_hash::FxHashMap;

use super::clause_database::{ClauseDatabase, ClauseId, Justification};
use super::elaborator::{ElaborationError, Elaborator};
use super::script::Script;
use super::solver_output;
use super::symmetry::{is_symmetry_lemma, is_unproved_uf_lemma};
use super::term_parser::TermParser;
use super::term_pool::{Literal, Node};
use crate::import::error::{ErrorKind, Result};
use crate::import::sexp::{Document, Sexp};

const COMMAND: &str =
    "an Alethe `assume`, `step` or `anchor` (cvc5 needs --proof-format-mode=alethe)";

struct AletheChecker<'a> {
    parser: TermParser<'a>,
    elaborator: Elaborator,
    asserted: FxHashMap<Literal, ClauseId>,
    /// The clauses of the steps with each id. There may be several, since cvc5 takes ids both from
    /// a problem's `:named` labels and from its counters. A higher-order step maps to its premises,
    /// from which the steps that reference it are derived.
    steps: FxHashMap<&'a str, Vec<ClauseId>>,
    /// The id of the step that closes the outermost open subproof.
    subproof: Option<&'a str>,
    premises: Vec<ClauseId>,
    /// The formulas of the unproved UF lemmas in the current step, including its subproof.
    unproved_lemmas: Vec<Sexp>,
}

/// Returns all derived clauses, and the id of the empty clause.
pub fn elaborate_proof(
    document: &Document,
    script: &mut Script,
) -> Result<(ClauseDatabase, ClauseId)> {
    let (mut elaborator, mut asserted) = (Elaborator::default(), FxHashMap::default());
    for (index, &assertion) in script.assertions.iter().enumerate() {
        let clause =
            elaborator.database.add(vec![assertion.literal()], Justification::Assertion(index));
        asserted.insert(assertion.literal(), clause);
    }
    let (parser, steps) =
        (TermParser::for_proof(document, &mut script.context), FxHashMap::default());
    let mut checker = AletheChecker {
        parser,
        elaborator,
        asserted,
        steps,
        subproof: None,
        premises: vec![],
        unproved_lemmas: vec![],
    };
    for &command in solver_output::find_proof(document)? {
        if let Some(clause) = checker.check_command(command)?
            && checker.elaborator.database.literals(clause).is_empty()
        {
            return Ok((checker.elaborator.database, clause));
        }
    }
    Err(ErrorKind::MissingEmptyClause.into())
}

impl<'a> AletheChecker<'a> {
    /// Returns the clause that the command proves, if it proves one.
    fn check_command(&mut self, command: Sexp) -> Result<Option<ClauseId>> {
        let document = self.parser.document;
        let report_malformed = || document.report_unexpected(command, COMMAND);
        let get_token = |sexp| document.get_token(sexp).ok_or_else(report_malformed);
        let (id, clause) = match document.as_application(command).ok_or_else(report_malformed)? {
            ("anchor", attributes) => {
                let end = document.find_attributes(attributes, ":step").next();
                self.subproof =
                    self.subproof.or(Some(get_token(end.ok_or_else(report_malformed)?)?));
                return Ok(None);
            }
            ("assume", _) if self.subproof.is_some() => return Ok(None),
            ("assume", &[id, term, ..]) => {
                (get_token(id)?, self.check_assumption(term, get_token(id)?)?)
            }
            ("step", &[id, clause, ref attributes @ ..]) => {
                let Some(("cl", literals)) = document.as_application(clause) else {
                    return Err(report_malformed());
                };
                self.collect_premises(attributes)?;
                if let &[formula] = literals
                    && is_unproved_uf_lemma(document, attributes)
                {
                    self.unproved_lemmas.push(formula);
                }
                let id = get_token(id)?;
                if self.subproof.is_some_and(|end| end != id) {
                    return Ok(None);
                }
                self.subproof = None;
                (id, self.check_step(command, id, literals)?)
            }
            _ => return Err(report_malformed()),
        };
        self.unproved_lemmas.clear();
        let premises = std::mem::take(&mut self.premises);
        self.steps.entry(id).or_default().extend(clause.map_or(premises, |clause| vec![clause]));
        Ok(clause)
    }

    fn collect_premises(&mut self, attributes: &[Sexp]) -> Result<()> {
        let document = self.parser.document;
        for list in document.find_attributes(attributes, ":premises") {
            for &premise in document.expect_list(list)? {
                let id = document.get_token(premise).unwrap_or("(…)");
                match self.steps.get(id) {
                    Some(clauses) => self.premises.extend(clauses),
                    None if self.subproof.is_some() => {}
                    None => return document.fail_at(premise, ErrorKind::UnknownPremise(id.into())),
                }
            }
        }
        Ok(())
    }

    /// Returns `None` for a higher-order formula.
    fn parse_formula(&mut self, sexp: Sexp) -> Result<Option<Node>> {
        match self.parser.parse_formula(sexp) {
            Err(error) if matches!(*error.kind, ErrorKind::HigherOrderTerm(_)) => Ok(None),
            result => result.map(Some),
        }
    }

    /// An assumption must be an assertion or a tautology, such as the equation of a `define-fun`.
    fn check_assumption(&mut self, term: Sexp, id: &str) -> Result<Option<ClauseId>> {
        let Some(node) = self.parse_formula(term)? else { return Ok(None) };
        let pool = &mut self.parser.context.pool;
        let asserted = self.asserted.get(&node.literal()).copied();
        let goal = vec![pool.strip_negations(node)];
        match self.elaborator.derive_clause(pool, goal, asserted.as_slice()) {
            Ok(clause) => Ok(Some(clause)),
            Err(_) => self.parser.document.fail_at(term, ErrorKind::InvalidAssumption(id.into())),
        }
    }

    fn check_step(
        &mut self,
        command: Sexp,
        id: &str,
        literals: &[Sexp],
    ) -> Result<Option<ClauseId>> {
        self.premises.sort_unstable();
        self.premises.dedup();
        let mut goal = Vec::new();
        for &literal in literals {
            let Some(node) = self.parse_formula(literal)? else { return Ok(None) };
            goal.push(self.parser.context.pool.strip_negations(node));
        }
        let pool = &mut self.parser.context.pool;
        let kind = match self.elaborator.derive_clause(pool, goal.clone(), &self.premises) {
            Ok(clause) => return Ok(Some(clause)),
            Err(ElaborationError::Invalid) if self.is_implied_by_symmetry_lemmas(goal) => {
                ErrorKind::SymmetryBreaking(id.into())
            }
            Err(ElaborationError::Invalid) => ErrorKind::InvalidStep(id.into()),
            Err(ElaborationError::WorkLimit) => ErrorKind::WorkLimit(id.into()),
        };
        self.parser.document.fail_at(command, kind)
    }

    /// Whether `goal` follows once the current step's symmetry lemmas are premises. They enter the
    /// database without a derivation, so the import must fail afterwards.
    fn is_implied_by_symmetry_lemmas(&mut self, goal: Vec<Literal>) -> bool {
        let premise_count = self.premises.len();
        for &formula in &self.unproved_lemmas {
            if let Ok(node) = self.parser.parse_formula(formula)
                && is_symmetry_lemma(&self.parser.context.pool, node)
            {
                let justification = Justification::Derived(Vec::new());
                self.premises
                    .push(self.elaborator.database.add(vec![node.literal()], justification));
            }
        }
        let pool = &mut self.parser.context.pool;
        self.premises.len() > premise_count
            && self.elaborator.derive_clause(pool, goal, &self.premises).is_ok()
    }
}
