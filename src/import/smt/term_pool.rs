//! Sorts, symbols and hash-consed terms. Every connective has a fixed number of arguments.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::syntax::descend;

/// 0 is `Bool`, and the rest are uninterpreted.
pub type Sort = usize;
pub const BOOL: Sort = 0;

/// The id of a term. Its arguments have smaller ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub u32);

pub const TRUE: Node = Node(1);
pub const FALSE: Node = Node(2);

/// The id of a Boolean term, negative for its negation.
pub type Literal = i32;

impl Node {
    pub fn from_literal(literal: Literal) -> Node {
        Node(literal.unsigned_abs())
    }

    pub fn literal(self) -> Literal {
        self.0 as Literal
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    True,
    False,
    Not,
    And,
    Or,
    Implies,
    Xor,
    Equal,
    Ite,
    Symbol(usize),
    /// Occurs only in the body of a `define-fun`, which is expanded where it is used.
    Parameter(usize, Sort),
}

pub struct Symbol {
    pub name: String,
    pub domain: Vec<Sort>,
    pub range: Sort,
}

type Application = (Head, Rc<[Node]>);

struct NodeInfo {
    sort: Sort,
    has_parameter: bool,
    /// The depth of the term's tree; 0 for a leaf.
    height: u32,
    /// The same term with its outer negations as a sign.
    signed_atom: Literal,
}

pub struct TermPool {
    /// The name of each sort, as SMT-LIB writes it.
    pub sorts: Vec<String>,
    pub symbols: Vec<Symbol>,
    /// `Node(n)` has index `n - 1`.
    nodes: IndexMap<Application, NodeInfo, FxBuildHasher>,
}

impl TermPool {
    pub fn new() -> Self {
        let sorts = vec!["Bool".to_owned()];
        let mut pool = Self { sorts, symbols: vec![], nodes: IndexMap::default() };
        pool.add(Head::True, &[]);
        pool.add(Head::False, &[]);
        pool
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn get_entry(&self, node: Node) -> (&Application, &NodeInfo) {
        self.nodes.get_index(node.0 as usize - 1).expect("`node` is in this pool")
    }

    pub fn head(&self, node: Node) -> Head {
        self.get_entry(node).0.0
    }

    pub fn arguments(&self, node: Node) -> &Rc<[Node]> {
        &self.get_entry(node).0.1
    }

    pub fn sort(&self, node: Node) -> Sort {
        self.get_entry(node).1.sort
    }

    pub fn has_parameter(&self, node: Node) -> bool {
        self.get_entry(node).1.has_parameter
    }

    pub fn height(&self, node: Node) -> u32 {
        self.get_entry(node).1.height
    }

    pub fn strip_negations(&self, node: Node) -> Literal {
        self.get_entry(node).1.signed_atom
    }

    /// The sides of an equality of uninterpreted sort.
    pub fn as_equation(&self, node: Node) -> Option<(Node, Node)> {
        match (self.head(node), &**self.arguments(node)) {
            (Head::Equal, &[left, right]) if self.sort(left) != BOOL => Some((left, right)),
            _ => None,
        }
    }

    /// The arguments must have the sorts that `head` takes.
    pub fn add(&mut self, head: Head, arguments: &[Node]) -> Node {
        let key = (head, Rc::from(arguments));
        if let Some(index) = self.nodes.get_index_of(&key) {
            return Node(index as u32 + 1);
        }
        let node = Node(self.nodes.len() as u32 + 1);
        let sort = match head {
            Head::Ite => self.sort(arguments[1]),
            Head::Symbol(symbol) => self.symbols[symbol].range,
            Head::Parameter(_, sort) => sort,
            _ => BOOL,
        };
        let has_parameter = matches!(head, Head::Parameter(..))
            || arguments.iter().any(|&argument| self.has_parameter(argument));
        let height = arguments.iter().map(|&argument| self.height(argument) + 1).max().unwrap_or(0);
        let signed_atom =
            if head == Head::Not { -self.strip_negations(arguments[0]) } else { node.literal() };
        self.nodes.insert(key, NodeInfo { sort, has_parameter, height, signed_atom });
        node
    }

    pub fn add_equality(&mut self, left: Node, right: Node) -> Node {
        self.add(Head::Equal, &[left, right])
    }

    /// A balanced tree of `head` over one or more `operands`.
    pub fn add_balanced(&mut self, head: Head, operands: &[Node]) -> Node {
        if let [only] = operands {
            return *only;
        }
        let (left, right) = operands.split_at(operands.len() / 2);
        let halves = [self.add_balanced(head, left), self.add_balanced(head, right)];
        self.add(head, &halves)
    }

    /// `body` with `values` for its parameters.
    pub fn substitute(
        &mut self,
        body: Node,
        values: &[Node],
        cache: &mut FxHashMap<Node, Node>,
    ) -> Node {
        match self.head(body) {
            _ if !self.has_parameter(body) => body,
            Head::Parameter(index, _) => values[index],
            _ if cache.contains_key(&body) => cache[&body],
            head => {
                let arguments = Rc::clone(self.arguments(body));
                let substitute = |&argument| descend(|| self.substitute(argument, values, cache));
                let arguments: Vec<_> = arguments.iter().map(substitute).collect();
                let node = self.add(head, &arguments);
                cache.insert(body, node);
                node
            }
        }
    }
}
