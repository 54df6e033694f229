//! Pretty-prints the claim. A large shared subterm is printed once, as `#n`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::term_pool::{Head, Node, TermPool};
use crate::import::sexp::is_simple;
use crate::syntax::descend;

/// A repeated subterm with more nodes than this gets a number.
const MAX_REPEATED_SIZE: usize = 12;

/// A symbol as SMT-LIB writes it.
pub fn quote_symbol(name: &str) -> String {
    if is_simple(name) { name.to_owned() } else { format!("|{name}|") }
}

pub fn format_claim(pool: &TermPool, assertions: &[Node]) -> Vec<String> {
    let mut lines = vec!["for all".to_owned()];
    lines.extend(pool.sorts[1..].iter().map(|name| format!("  {name} : a non-empty type")));
    for symbol in &pool.symbols {
        let sorts = symbol.domain.iter().chain([&symbol.range]);
        let sorts: Vec<_> = sorts.map(|&sort| &*pool.sorts[sort]).collect();
        lines.push(format!("  {} : {}", quote_symbol(&symbol.name), sorts.join(" → ")));
    }
    lines.push("these are contradictory:".to_owned());
    let shared = find_shared_nodes(pool, assertions);

    let mut printer = TermPrinter { pool, shared: &shared, output: String::new() };
    for &assertion in assertions {
        printer.write_term(assertion, false);
        lines.push(format!("  {}", std::mem::take(&mut printer.output)));
    }
    lines.extend((!shared.is_empty()).then(|| "where".to_owned()));
    for (&node, number) in shared.iter().zip(1..) {
        printer.write_application(node);
        lines.push(format!("  #{number} is {}", std::mem::take(&mut printer.output)));
    }
    lines
}

fn find_shared_nodes(pool: &TermPool, assertions: &[Node]) -> IndexSet<Node, FxBuildHasher> {
    let nodes = (1..=pool.node_count() as u32).map(Node);
    let mut use_counts = vec![0; pool.node_count() + 1];
    assertions.iter().for_each(|node| use_counts[node.0 as usize] += 1);
    for node in nodes.clone().rev() {
        if use_counts[node.0 as usize] > 0 {
            pool.arguments(node).iter().for_each(|child| use_counts[child.0 as usize] += 1);
        }
    }
    let mut sizes = vec![1; use_counts.len()];
    let numbered = nodes.filter(|&node| {
        let (index, children) = (node.0 as usize, pool.arguments(node).iter());
        let size =
            children.fold(1, |size: usize, child| size.saturating_add(sizes[child.0 as usize]));
        let numbered = use_counts[index] > 1 && size > MAX_REPEATED_SIZE;
        sizes[index] = if numbered { 1 } else { size };
        numbered
    });
    numbered.collect()
}

struct TermPrinter<'a> {
    pool: &'a TermPool,
    shared: &'a IndexSet<Node, FxBuildHasher>,
    output: String,
}

impl TermPrinter<'_> {
    fn write_term(&mut self, node: Node, parenthesize: bool) {
        if let Some(index) = self.shared.get_index_of(&node) {
            return self.output.push_str(&format!("#{}", index + 1));
        }
        let parenthesize = parenthesize && !self.pool.arguments(node).is_empty();
        self.output.extend(parenthesize.then_some('('));
        descend(|| self.write_application(node));
        self.output.extend(parenthesize.then_some(')'));
    }

    fn write_application(&mut self, node: Node) {
        let pool = self.pool;
        let (head, arguments) = (pool.head(node), pool.arguments(node));
        let (prefix, separators): (&str, &[&str]) = match head {
            Head::True => ("true", &[]),
            Head::False => ("false", &[]),
            Head::Not => ("", &["¬"]),
            Head::And => ("", &["", " ∧ "]),
            Head::Or => ("", &["", " ∨ "]),
            Head::Implies => ("", &["", " ⇒ "]),
            Head::Xor => ("", &["", " ⊕ "]),
            Head::Equal => ("", &["", " = "]),
            Head::Ite => ("ite", &[]),
            Head::Symbol(symbol) => (&quote_symbol(&pool.symbols[symbol].name), &[]),
            Head::Parameter(..) => unreachable!("definitions are expanded"),
        };
        self.output.push_str(prefix);
        for (index, &argument) in arguments.iter().enumerate() {
            self.output.push_str(separators.get(index).unwrap_or(&" "));
            let inner = pool.head(argument);
            let omits_parentheses = match (head, inner) {
                (Head::Symbol(_) | Head::Ite | Head::Not, _) => false,
                (Head::Equal, Head::Not) => false,
                (_, Head::Symbol(_) | Head::Ite | Head::Not) => true,
                (Head::And | Head::Or, _) => inner == head,
                _ => false,
            };
            self.write_term(argument, !omits_parentheses);
        }
    }
}
