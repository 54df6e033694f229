//! The heap, which hash-conses values.

use super::table::{HashIndex, INITIAL_CAPACITY, mix_hash};
use super::value::{Args, HeadKind, NON_CANONICAL, Node, Tag, Value};

/// Invariant: two nodes never have the same tag and operands, and two closures never have
/// the same code, levels and captured values.
/// Regression tests: `caches-nbe-former`, `caches-nbe-literal-halves`, `caches-nbe-top-of-tower`,
/// `caches-nbe-open-levels` and `caches-nbe-far-variable`.
pub struct Heap {
    nodes: Vec<Node>,
    /// For each closure, its level substitution and then what it captures.
    pub captures: Vec<u32>,
    index: HashIndex,
    local_count: u32,
}

impl std::ops::Index<Value> for Heap {
    type Output = Node;

    #[inline(always)]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.0 as usize]
    }
}

impl std::ops::IndexMut<Value> for Heap {
    #[inline(always)]
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.0 as usize]
    }
}

impl Heap {
    pub fn new() -> Heap {
        let mut nodes = Vec::with_capacity(INITIAL_CAPACITY);
        nodes.push(Node::new(Tag::Unbound, HeadKind::Rigid, 0, 0));
        Heap {
            nodes,
            captures: Vec::with_capacity(INITIAL_CAPACITY),
            index: HashIndex::default(),
            local_count: 0,
        }
    }

    /// An empty heap whose new local constants differ from those of this one.
    pub fn new_successor(&self) -> Heap {
        let mut heap = Heap { local_count: self.local_count, ..Heap::new() };
        heap.nodes.reserve(self.nodes.len());
        heap
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Keeps capacity for about `bytes` of values.
    pub fn clear(&mut self, bytes: usize) {
        self.nodes.truncate(1);
        self.nodes.shrink_to(bytes / 8);
        self.nodes[0] = Node::new(Tag::Unbound, HeadKind::Rigid, 0, 0);
        self.captures.clear();
        self.index = HashIndex::default();
        self.local_count = 0;
    }

    pub fn count_bytes(&self) -> usize {
        self.nodes.len() * size_of::<Node>() + self.captures.len() * 4 + self.index.count_bytes()
    }

    #[inline(always)]
    fn next_handle(&self) -> Value {
        Value(self.nodes.len() as u32)
    }

    /// The node with this tag and operands. If there is none, the caller must push it.
    #[inline(always)]
    fn find_node(&mut self, tag: Tag, a: u32, b: u32, newest: Value) -> Option<Value> {
        let hash = mix_hash(tag as u64, u64::from(a) << 32 | u64::from(b));
        let (new, nodes) = (self.next_handle(), &self.nodes);
        let matches = |handle: u32| {
            let node = &nodes[handle as usize];
            node.a == a && node.b == b && node.tag == tag
        };
        self.index.find_or_insert(newest.0, hash, new.0, matches).map(Value)
    }

    #[inline(always)]
    fn push_node(&mut self, node: Node) -> Value {
        let value = self.next_handle();
        self.nodes.push(node);
        value
    }

    #[inline(always)]
    pub fn mk_app(&mut self, function: Value, argument: Value) -> Value {
        let (new, newest) = (self.next_handle(), function.max(argument));
        let parent = self[newest].parent;
        if parent != Value::NONE {
            if self.get_children(parent) == (function, argument) {
                return parent;
            }
            return self.mk_indexed_app(function, argument);
        }
        self[newest].parent = new;
        self.push_app(function, argument)
    }

    /// An application that is not the first parent of its newer child.
    #[inline(never)]
    fn mk_indexed_app(&mut self, function: Value, argument: Value) -> Value {
        match self.find_node(Tag::App, function.0, argument.0, function.max(argument)) {
            Some(existing) => existing,
            None => self.push_app(function, argument),
        }
    }

    #[inline(always)]
    fn push_app(&mut self, function: Value, argument: Value) -> Value {
        self.push_node(Node::new_app((function, &self[function]), (argument, &self[argument])))
    }

    pub fn mk_apps(&mut self, function: Value, arguments: &[Value]) -> Value {
        arguments.iter().fold(function, |function, &argument| self.mk_app(function, argument))
    }

    /// A node without children. Only a variable comes with its type.
    pub fn mk_leaf(&mut self, node: Node) -> Value {
        self.find_node(node.tag, node.a, node.b, node.ty).unwrap_or_else(|| self.push_node(node))
    }

    /// A node with one child and a datum, or with two children.
    pub fn mk_node(&mut self, tag: Tag, a: Value, b: u32) -> Value {
        if tag == Tag::App {
            return self.mk_app(a, Value(b));
        }
        let last = if tag.child_count() == 2 { Value(b) } else { a };
        if let Some(existing) = self.find_node(tag, a.0, b, a.max(last)) {
            return existing;
        }
        let head_kind = match tag {
            Tag::Fst | Tag::Snd | Tag::J | Tag::Ascribed => HeadKind::Redex,
            Tag::Proj => HeadKind::Projection,
            _ => HeadKind::Rigid,
        };
        let mut node = Node::new(tag, head_kind, a.0, b);
        node.depth = self[a].depth.max(self[last].depth);
        node.flags |= (self[a].flags | self[last].flags) & NON_CANONICAL;
        if tag == Tag::Ascribed {
            (node.ty, node.flags) = (Value(b), node.flags | NON_CANONICAL);
        }
        self.push_node(node)
    }

    pub fn mk_binary(&mut self, tag: Tag, a: Value, b: Value) -> Value {
        self.mk_node(tag, a, b.0)
    }

    /// The closure of `code` under the level substitution `subst`, which captures `words`.
    /// `get_depth` gives the depth of each.
    #[inline(always)]
    pub fn mk_closure(
        &mut self,
        (tag, code, subst): (Tag, u32, u32),
        words: impl Iterator<Item = u32> + Clone,
        get_depth: impl Fn(&Heap, u32) -> u32,
    ) -> Value {
        let (new, nodes, captures) = (self.next_handle(), &self.nodes, &self.captures);
        let (mut hash, mut newest) = (mix_hash(0, u64::from(code) << 32 | u64::from(subst)), 0);
        for word in words.clone() {
            (hash, newest) = (mix_hash(hash, word.into()), newest.max(word));
        }
        let matches = |handle: u32| {
            let node = &nodes[handle as usize];
            node.a == code
                && node.tag == tag
                && captures[node.b as usize] == subst
                && words.clone().zip(&captures[node.b as usize + 1..]).all(|(x, &y)| x == y)
        };
        if let Some(existing) = self.index.find_or_insert(newest, hash, new.0, matches) {
            return Value(existing);
        }
        let head_kind = if tag == Tag::Let { HeadKind::Redex } else { HeadKind::Rigid };
        let mut node = Node::new(tag, head_kind, code, self.captures.len() as u32);
        node.flags |= NON_CANONICAL;
        self.captures.push(subst);
        for word in words {
            node.depth = node.depth.max(get_depth(self, word));
            self.captures.push(word);
        }
        self.push_node(node)
    }

    /// A variable of type `ty` that occurs in no value of at most this depth.
    pub fn mk_var(&mut self, ty: Value, depth: u32) -> Value {
        let number = depth.max(self[ty].depth);
        self.mk_leaf(Node {
            depth: number + 1,
            ty,
            ..Node::new(Tag::Var, HeadKind::Rigid, ty.0, number)
        })
    }

    /// A new constant of the closed type `ty`.
    pub fn mk_local(&mut self, ty: Value) -> Value {
        self.local_count += 1;
        self.push_node(Node {
            ty,
            ..Node::new(Tag::Local, HeadKind::Rigid, ty.0, self.local_count)
        })
    }

    #[inline(always)]
    pub fn get_head(&self, value: Value) -> Value {
        let node = &self[value];
        if node.tag == Tag::App { node.aux } else { value }
    }

    /// The head and its arguments, first to last.
    #[inline(always)]
    pub fn collect_spine(&self, mut value: Value, arguments: &mut Args) -> Value {
        while self[value].tag == Tag::App {
            arguments.push(self[value].right());
            value = self[value].left();
        }
        arguments.reverse();
        value
    }

    #[inline(always)]
    pub fn get_children(&self, value: Value) -> (Value, Value) {
        (self[value].left(), self[value].right())
    }
}
