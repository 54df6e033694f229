//! The symbols of SMT-LIB's Core theory, as terms with fixed numbers of arguments.

use super::term_pool::{FALSE, Head, Node, TRUE, TermPool};

pub const CORE_SYMBOLS: [&str; 10] =
    ["true", "false", "not", "and", "or", "=>", "xor", "=", "distinct", "ite"];

/// `xor` associates to the left and `=>` to the right; `=` chains, and `distinct` is pairwise.
pub fn apply_operator(pool: &mut TermPool, name: &str, values: &[Node]) -> Node {
    match (name, values) {
        ("true", _) => TRUE,
        ("false", _) => FALSE,
        ("not", _) => pool.add(Head::Not, values),
        ("ite", _) => pool.add(Head::Ite, values),
        ("and", _) => pool.add_balanced(Head::And, values),
        ("or", _) => pool.add_balanced(Head::Or, values),
        ("xor", [first, rest @ ..]) => {
            rest.iter().fold(*first, |left, &right| pool.add(Head::Xor, &[left, right]))
        }
        ("=>", [rest @ .., last]) => {
            rest.iter().rfold(*last, |right, &left| pool.add(Head::Implies, &[left, right]))
        }
        ("=", _) => {
            let equalities: Vec<_> =
                values.windows(2).map(|pair| pool.add_equality(pair[0], pair[1])).collect();
            pool.add_balanced(Head::And, &equalities)
        }
        _ => {
            let mut pairs = Vec::new();
            for (index, &left) in values.iter().enumerate() {
                for &right in &values[index + 1..] {
                    let equal = pool.add_equality(left, right);
                    pairs.push(pool.add(Head::Not, &[equal]));
                }
            }
            pool.add_balanced(Head::And, &pairs)
        }
    }
}
