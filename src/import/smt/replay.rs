//! Encodes the clauses that the empty clause depends on as a replay.
//!
//! Its terms lie under two binders: the model has index 1, and the assertions index 0.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::clause_database::{ClauseDatabase, ClauseId, Justification, Lemma};
use super::encoder::Encoder;
use super::script::Script;
use super::term_pool::{Head, Literal, Node, TermPool};
use super::tseitin::Connective;
use crate::import::prelude;
use crate::syntax::{Refutation, Replay, Step, Term, TermId};

const MODEL_INDEX: u32 = 1;

pub fn build_replay(
    encoder: &mut Encoder,
    script: &Script,
    database: &ClauseDatabase,
    empty_clause: ClauseId,
) -> Replay {
    let pool = &script.context.pool;
    encoder.builder.add_declarations(prelude::EQUALITY);
    let tuple = encoder.add_variable(0);
    let hypotheses = encoder.builder.project_components(tuple, script.assertions.len());
    let mut lemma_encoder = LemmaEncoder { encoder, pool, declared: FxHashSet::default() };
    let mut atoms: IndexMap<Node, TermId, FxBuildHasher> = IndexMap::default();
    let (mut proofs, mut refutation) = (Vec::new(), Refutation::default());
    let mut replay_ids = vec![0; database.clauses.len()];
    for (id, replay_id) in trim_proof(database, empty_clause).into_iter().zip(1..) {
        replay_ids[id] = replay_id;
        let (literals, justification) = &database.clauses[id];
        let renumber = |&literal: &Literal| {
            let entry = atoms.entry(Node::from_literal(literal));
            let atom = entry.index() as i32 + 1;
            entry.or_insert_with_key(|&node| {
                lemma_encoder.encoder.encode_holds(pool, node, MODEL_INDEX)
            });
            atom * literal.signum()
        };
        let clause: Box<[i32]> = literals.iter().map(renumber).collect();
        proofs.push(match justification {
            Justification::Assertion(index) => {
                let arguments = [atoms[clause[0] as usize - 1], hypotheses[*index]];
                lemma_encoder.encoder.builder.apply_constant("asserted", &arguments)
            }
            Justification::Lemma(lemma) => lemma_encoder.prove_lemma(*lemma, literals),
            Justification::Derived(hints) => {
                let hints = hints.iter().map(|&hint| replay_ids[hint]).collect();
                refutation.steps.push(Step::Derive { clause, hints });
                continue;
            }
        });
        refutation.inputs.push(clause);
    }
    let atoms = atoms.into_values().collect();
    Replay { atoms, proofs: proofs.into(), refutation: refutation.into() }
}

/// The input clauses that `last` depends on, and then the derived ones, in order.
fn trim_proof(database: &ClauseDatabase, last: ClauseId) -> Vec<ClauseId> {
    let mut is_used = vec![false; last + 1];
    is_used[last] = true;
    for id in (0..=last).rev() {
        if let (true, Justification::Derived(hints)) = (is_used[id], &database.clauses[id].1) {
            hints.iter().for_each(|&hint| is_used[hint] = true);
        }
    }
    let mut clauses: Vec<_> = (0..=last).filter(|&id| is_used[id]).collect();
    clauses.sort_by_key(|&id| matches!(database.clauses[id].1, Justification::Derived(_)));
    clauses
}

struct LemmaEncoder<'a, 'b> {
    encoder: &'a mut Encoder<'b>,
    pool: &'a TermPool,
    /// The names of the Tseitin lemmas that are already declared.
    declared: FxHashSet<String>,
}

impl LemmaEncoder<'_, '_> {
    fn encode_terms(&mut self, nodes: &[Node], depth: u32) -> Vec<TermId> {
        nodes.iter().map(|&node| self.encoder.encode_term(self.pool, node, depth)).collect()
    }

    /// A law of the prelude, in the domain of the first of `nodes`.
    fn apply_law(&mut self, name: &str, nodes: &[Node], depth: u32) -> TermId {
        let domain = self.encoder.encode_domain(self.pool.sort(nodes[0]), depth);
        let arguments = [vec![domain], self.encode_terms(nodes, depth)].concat();
        self.encoder.builder.apply_constant(name, &arguments)
    }

    fn prove_lemma(&mut self, lemma: Lemma, literals: &[Literal]) -> TermId {
        let pool = self.pool;
        match lemma {
            Lemma::Tseitin(node, clause) => {
                let connective = Connective::from_node(pool, node).expect("`node` is a connective");
                let name = connective.format_lemma_name(clause);
                if self.declared.insert(name.clone()) {
                    self.encoder.builder.add_declarations(&connective.format_lemma(clause));
                }
                let arguments = self.encode_terms(pool.arguments(node), MODEL_INDEX);
                self.encoder.builder.apply_constant(&name, &arguments)
            }
            Lemma::IteBranch(node, condition) => {
                let operands = pool.arguments(node);
                let name = if condition { "ite.then" } else { "ite.else" };
                self.apply_law(name, &[operands[1], operands[2], operands[0]], MODEL_INDEX)
            }
            Lemma::Reflexivity(x) => self.apply_law("reflexivity", &[x], MODEL_INDEX),
            Lemma::Symmetry(x, y) => self.apply_law("symmetry", &[x, y], MODEL_INDEX),
            Lemma::Transitivity(x, y, z) => self.apply_law("transitivity", &[x, y, z], MODEL_INDEX),
            Lemma::Congruence(left, right) => self.prove_congruence(left, right, literals),
        }
    }

    /// Assumes each pair of arguments equal, and applies the symbol to them one pair at a time.
    fn prove_congruence(&mut self, left: Node, right: Node, literals: &[Literal]) -> TermId {
        let pool = self.pool;
        let Head::Symbol(symbol) = pool.head(left) else { unreachable!("an application") };
        let (xs, ys) = (pool.arguments(left), pool.arguments(right));
        let sorts: Vec<_> = xs.iter().chain([&left]).map(|&x| pool.sort(x)).collect();
        let depth = MODEL_INDEX + xs.len() as u32;
        let (symbol, ty) = (
            self.encoder.encode_symbol(symbol, depth),
            self.encoder.encode_function_type(&sorts, depth),
        );
        let mut sides = [symbol; 2];
        let mut equal = self.encoder.builder.apply_constant("same", &[ty, symbol]);
        for index in 0..xs.len() {
            let domain = self.encoder.encode_domain(sorts[index], depth);
            let rest = self.encoder.encode_function_type(&sorts[index + 1..], depth);
            let pair = self.encode_terms(&[xs[index], ys[index]], depth);
            let hypothesis = self.encoder.add_variable((xs.len() - 1 - index) as u32);
            let builder = &mut self.encoder.builder;
            let arguments = [domain, rest, sides[0], sides[1], pair[0], pair[1], equal, hypothesis];
            equal = builder.apply_constant("congruence", &arguments);
            sides = [0, 1].map(|side| builder.apply(sides[side], &[pair[side]]));
        }
        let conclude = self.apply_law("conclude", &[left, right], depth);
        let body = self.encoder.builder.apply(conclude, &[equal]);
        (0..xs.len()).rfold(body, |body, index| {
            let hypothesis = self.encoder.encode_holds(
                pool,
                Node::from_literal(literals[index]),
                MODEL_INDEX + index as u32,
            );
            self.encoder.builder.add(Term::Lam(hypothesis, body))
        })
    }
}
