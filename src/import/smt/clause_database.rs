//! The input, lemma and derived clauses, each with its justification.

use rustc_hash::FxHashMap;

use super::term_pool::{Head, Literal, Node, TermPool};
use super::tseitin::{Connective, OUTPUT};

/// An index into the [`ClauseDatabase`].
pub type ClauseId = usize;

/// A clause that holds in every model.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lemma {
    /// One of the clauses of this term's [`Connective`].
    Tseitin(Node, usize),
    /// An `ite` equals the branch for this value of its condition.
    IteBranch(Node, bool),
    Reflexivity(Node),
    Symmetry(Node, Node),
    Transitivity(Node, Node, Node),
    /// Two applications of one symbol.
    Congruence(Node, Node),
}

pub enum Justification {
    Assertion(usize),
    Lemma(Lemma),
    /// By unit propagation over these, in order.
    Derived(Vec<ClauseId>),
}

#[derive(Default)]
pub struct ClauseDatabase {
    pub clauses: Vec<(Vec<Literal>, Justification)>,
    lemmas: FxHashMap<Lemma, ClauseId>,
}

impl ClauseDatabase {
    pub fn literals(&self, clause: ClauseId) -> &[Literal] {
        &self.clauses[clause].0
    }

    pub fn add(&mut self, literals: Vec<Literal>, justification: Justification) -> ClauseId {
        self.clauses.push((literals, justification));
        self.clauses.len() - 1
    }

    pub fn add_lemma(&mut self, pool: &mut TermPool, lemma: Lemma) -> ClauseId {
        if let Some(&clause) = self.lemmas.get(&lemma) {
            return clause;
        }
        let clause = self.add(lemma.to_clause(pool), Justification::Lemma(lemma));
        self.lemmas.insert(lemma, clause);
        clause
    }
}

impl Lemma {
    /// The lemmas that define `node` in terms of its arguments.
    pub fn list_definitions(pool: &TermPool, node: Node) -> Vec<Lemma> {
        match (Connective::from_node(pool, node), pool.head(node)) {
            (Some(connective), _) => {
                (0..connective.clauses.len()).map(|index| Lemma::Tseitin(node, index)).collect()
            }
            (None, Head::Ite) => vec![Lemma::IteBranch(node, true), Lemma::IteBranch(node, false)],
            _ => Vec::new(),
        }
    }

    /// The literals are in the order of the hypotheses of the lemma's proof.
    fn to_clause(self, pool: &mut TermPool) -> Vec<Literal> {
        match self {
            Lemma::Reflexivity(x) => build_implication(pool, &[], (x, x)),
            Lemma::Symmetry(x, y) => build_implication(pool, &[(x, y)], (y, x)),
            Lemma::Transitivity(x, y, z) => build_implication(pool, &[(x, y), (y, z)], (x, z)),
            Lemma::Congruence(left, right) => {
                let [xs, ys] = [left, right].map(|side| pool.arguments(side).iter().copied());
                let pairs: Vec<_> = xs.zip(ys).collect();
                build_implication(pool, &pairs, (left, right))
            }
            Lemma::IteBranch(node, condition) => {
                let arguments = pool.arguments(node).clone();
                let (sign, branch) = if condition { (-1, arguments[1]) } else { (1, arguments[2]) };
                vec![sign * arguments[0].literal(), pool.add_equality(node, branch).literal()]
            }
            Lemma::Tseitin(node, index) => {
                let connective = Connective::from_node(pool, node).expect("`node` is a connective");
                let literal = |&operand: &i8| {
                    let term = match operand.abs() {
                        OUTPUT => node,
                        argument => pool.arguments(node)[argument as usize - 1],
                    };
                    term.literal() * Literal::from(operand.signum())
                };
                connective.clauses[index].iter().map(literal).collect()
            }
        }
    }
}

/// The clause which says that some equalities imply another.
fn build_implication(
    pool: &mut TermPool,
    hypotheses: &[(Node, Node)],
    (x, y): (Node, Node),
) -> Vec<Literal> {
    let conclusion = pool.add_equality(x, y).literal();
    hypotheses
        .iter()
        .map(|&(x, y)| -pool.add_equality(x, y).literal())
        .chain([conclusion])
        .collect()
}
