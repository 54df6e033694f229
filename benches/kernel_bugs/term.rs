//! Core terms as plain trees.

use std::rc::Rc;

use verum::syntax::{self, LevelId, Store, TermId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Pi,
    Lam,
    App,
    Sigma,
    Pair,
    Fst,
    Snd,
    Id,
    Refl,
    J,
}

impl Tag {
    pub fn arity(self) -> usize {
        match self {
            Tag::Fst | Tag::Snd | Tag::Refl => 1,
            Tag::Id | Tag::J => 3,
            _ => 2,
        }
    }

    pub fn is_under_binder(self, child: usize) -> bool {
        child == 1 && matches!(self, Tag::Pi | Tag::Lam | Tag::Sigma)
    }

    pub fn make_node<const N: usize>(self, children: [&Term; N]) -> Term {
        Term::Node(self, children.map(Term::clone).into())
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum Level {
    Numeral(u64),
    Var(Rc<str>),
    Succ(Rc<Level>),
    Max(Rc<Level>, Rc<Level>),
}

#[derive(Clone, PartialEq, Eq)]
pub enum Term {
    Var(usize),
    Universe(Level),
    Node(Tag, Rc<[Term]>),
}

impl Term {
    /// The children, if the node's tag is `expected`.
    pub fn get_children(&self, expected: Tag) -> Option<Rc<[Term]>> {
        match self {
            Term::Node(tag, children) if *tag == expected => Some(children.clone()),
            _ => None,
        }
    }

    pub fn from_store(store: &Store, id: TermId) -> Term {
        use syntax::Term::*;
        let node = store.term(id);
        let tag = match node {
            Var(index) => return Term::Var(index as usize),
            Sort(sort) if let syntax::Level::Succ(inner) = store.level(sort) => {
                return Term::Universe(convert_level(store, inner));
            }
            Pi(..) => Tag::Pi,
            Lam(..) => Tag::Lam,
            App(..) => Tag::App,
            Sigma(..) => Tag::Sigma,
            Pair(..) => Tag::Pair,
            Fst(_) => Tag::Fst,
            Snd(_) => Tag::Snd,
            Id { .. } => Tag::Id,
            Refl(_) => Tag::Refl,
            J { .. } => Tag::J,
            _ => panic!("{node:?} is not in the core"),
        };
        let mut children = Vec::new();
        store.children(node, |child, _| children.push(Term::from_store(store, child)));
        Term::Node(tag, children.into())
    }
}

fn convert_level(store: &Store, id: LevelId) -> Level {
    let convert_child = |id| Rc::new(convert_level(store, id));
    match store.level(id) {
        syntax::Level::Concrete(n) => Level::Numeral(n),
        syntax::Level::Var(name) => Level::Var(store.path(name).into()),
        syntax::Level::Succ(a) => Level::Succ(convert_child(a)),
        syntax::Level::Max(a, b) => Level::Max(convert_child(a), convert_child(b)),
        syntax::Level::IMax(..) => panic!("imax is not in the core"),
    }
}
