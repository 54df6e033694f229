//! The Tseitin clauses of each Boolean connective, and their proofs by truth table.

use super::term_pool::{BOOL, Head, Node, TermPool};

/// In a clause, 1 to 3 are the arguments, and this is the term itself.
pub const OUTPUT: i8 = 4;

const VARIABLES: [&str; 3] = ["a", "b", "c"];

#[derive(PartialEq, Eq, Hash)]
pub struct Connective {
    head: Head,
    name: &'static str,
    /// The connective's term in the prelude.
    function: &'static str,
    arity: usize,
    pub clauses: &'static [&'static [i8]],
}

const fn define_connective(
    head: Head,
    (name, function, arity): (&'static str, &'static str, usize),
    clauses: &'static [&'static [i8]],
) -> Connective {
    Connective { head, name, function, arity, clauses }
}

#[rustfmt::skip]
static CONNECTIVES: [Connective; 9] = [
    define_connective(Head::True, ("true", "Bool.true", 0), &[&[OUTPUT]]),
    define_connective(Head::False, ("false", "Bool.false", 0), &[&[-OUTPUT]]),
    define_connective(Head::Not, ("not", "not", 1), &[&[-OUTPUT, -1], &[OUTPUT, 1]]),
    define_connective(Head::And, ("and", "and", 2),
        &[&[-OUTPUT, 1], &[-OUTPUT, 2], &[OUTPUT, -1, -2]]),
    define_connective(Head::Or, ("or", "or", 2), &[&[OUTPUT, -1], &[OUTPUT, -2], &[-OUTPUT, 1, 2]]),
    define_connective(Head::Implies, ("implies", "implies", 2),
        &[&[OUTPUT, 1], &[OUTPUT, -2], &[-OUTPUT, -1, 2]]),
    define_connective(Head::Xor, ("xor", "xor", 2),
        &[&[-OUTPUT, 1, 2], &[-OUTPUT, -1, -2], &[OUTPUT, -1, 2], &[OUTPUT, 1, -2]]),
    define_connective(Head::Equal, ("iff", "equal Booleans", 2),
        &[&[OUTPUT, 1, 2], &[OUTPUT, -1, -2], &[-OUTPUT, -1, 2], &[-OUTPUT, 1, -2]]),
    define_connective(Head::Ite, ("ite", "ite Bool", 3),
        &[&[-OUTPUT, -1, 2], &[-OUTPUT, 1, 3], &[OUTPUT, -1, -2], &[OUTPUT, 1, -3]]),
];

impl Connective {
    /// The head connective of `node`, if all its arguments are Booleans.
    pub fn from_node(pool: &TermPool, node: Node) -> Option<&'static Connective> {
        let connective = CONNECTIVES.iter().find(|entry| entry.head == pool.head(node))?;
        pool.arguments(node).iter().all(|&child| pool.sort(child) == BOOL).then_some(connective)
    }

    pub fn format_lemma_name(&self, clause: usize) -> String {
        format!("{}.clause{clause}", self.name)
    }

    /// The definition that proves one clause for all arguments.
    pub fn format_lemma(&self, clause: usize) -> String {
        let format_binders = |binder: &str| -> String {
            VARIABLES[..self.arity]
                .iter()
                .map(|name| format!("{binder} ({name} : Bool). "))
                .collect()
        };
        let (name, clause) = (self.format_lemma_name(clause), self.clauses[clause]);
        let (statement, proof) =
            (self.format_statement(clause, &[]), self.format_case_split(clause, &[]));
        format!("def {name} : {}{statement} := {}{proof}", format_binders("Π"), format_binders("λ"))
    }

    /// The negation of each literal of `clause`, with `values` substituted for the first arguments.
    fn format_hypotheses(&self, clause: &[i8], values: &[bool]) -> Vec<String> {
        let format_argument = |index: usize| match values.get(index) {
            Some(value) => format!("Bool.{value}"),
            None => VARIABLES[index].to_owned(),
        };
        let arguments: Vec<_> = (0..self.arity).map(format_argument).collect();
        let output = format!("({} {})", self.function, arguments.join(" "));
        let format_hypothesis = |&literal: &i8| {
            let term = arguments.get(literal.unsigned_abs() as usize - 1).unwrap_or(&output);
            if literal > 0 { format!("(Holds {term} → False)") } else { format!("Holds {term}") }
        };
        clause.iter().map(format_hypothesis).collect()
    }

    fn format_statement(&self, clause: &[i8], values: &[bool]) -> String {
        format!("{} → False", self.format_hypotheses(clause, values).join(" → "))
    }

    fn format_case_split(&self, clause: &[i8], values: &[bool]) -> String {
        if let Some(variable) = VARIABLES[..self.arity].get(values.len()) {
            let motive =
                format!("(λ ({variable} : Bool). {})", self.format_statement(clause, values));
            let [if_false, if_true] = [false, true]
                .map(|value| self.format_case_split(clause, &[values, &[value]].concat()));
            return format!("(Bool.rec.{{0}} {motive} {if_false} {if_true} {variable})");
        }
        // Where no argument's literal is true, the first literal is: that of the term itself.
        let is_true =
            |&literal: &i8| values.get(literal.unsigned_abs() as usize - 1) == Some(&(literal > 0));
        let index = clause.iter().position(is_true).unwrap_or(0);
        let hypotheses = self.format_hypotheses(clause, values).into_iter().enumerate();
        let binders: String = hypotheses.map(|(index, ty)| format!("(h{index} : {ty})")).collect();
        format!("(λ {binders}. h{index} {})", if clause[index] > 0 { "trivial" } else { "" })
    }
}
