//! Recognizes the lemmas of cvc5's symmetry breaker. They preserve satisfiability, but do not follow
//! from the problem.

use rustc_hash::FxHashSet;

use super::term_pool::{Head, Node, TermPool};
use crate::import::sexp::{Document, Sexp};

/// Whether a step with these `attributes` is a lemma of the UF solver that cvc5 has no proof of.
pub fn is_unproved_uf_lemma(document: &Document, attributes: &[Sexp]) -> bool {
    let find_attribute = |keyword| document.find_attributes(attributes, keyword).next();
    let arguments = find_attribute(":args").and_then(|list| document.expect_list(list).ok());
    let tags = arguments.unwrap_or_default().iter().map_while(|&tag| document.get_token(tag));
    find_attribute(":rule").and_then(|rule| document.get_token(rule)) == Some("hole")
        && tags.take(2).eq(["\"THEORY_LEMMA\"", "\"THEORY_UF\""])
}

/// Whether `formula` is `t = c₁ ∨ … ∨ t = cₙ` for one term `t`. Each `cᵢ` is a constant, or an
/// `ite`, which cvc5 replaces with one.
pub fn is_symmetry_lemma(pool: &TermPool, formula: Node) -> bool {
    let (mut pending, mut visited) = (vec![formula], FxHashSet::default());
    let mut term = None;
    while let Some(node) = pending.pop() {
        match (pool.head(node), &**pool.arguments(node)) {
            (Head::Or, operands) => {
                pending.extend(operands.iter().filter(|&&operand| visited.insert(operand)))
            }
            (Head::Equal, &[left, right])
                if *term.get_or_insert(left) == left
                    && (pool.arguments(right).is_empty() || pool.head(right) == Head::Ite) => {}
            _ => return false,
        }
    }
    true
}
