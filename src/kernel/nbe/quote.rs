//! The two sides of a failed conversion, quoted as terms for display.

use super::checker::{NbeChecker, Result};
use super::level::{LevelNode, LevelValue};
use super::value::{Tag, Value};
use crate::kernel::Mismatch;
use crate::syntax::{Level, LevelId, NameId, Store, Term, TermId};

/// The maximum number of nodes quoted for each side.
const MAX_QUOTED_NODES: u32 = 200;

struct Quoter {
    store: Store,
    remaining_nodes: u32,
    /// The variables of the binders being quoted, the innermost last.
    bound: Vec<Value>,
}

impl NbeChecker<'_> {
    /// `found` and `expected`, which are not convertible, as terms.
    #[cold]
    pub fn quote_mismatch(&mut self, found: Value, expected: Value) -> Mismatch {
        let mut quoter =
            Quoter { store: self.store.clone(), remaining_nodes: 0, bound: Vec::new() };
        let [expected, found] = [expected, found].map(|side| {
            quoter.remaining_nodes = MAX_QUOTED_NODES;
            self.quote_value(&mut quoter, side)
        });
        Mismatch { store: quoter.store, expected, found }
    }

    /// The name that the input gives to the variable of `value`, if that is a closure.
    fn get_binder_name(&self, value: Value) -> Option<NameId> {
        let node = &self.heap[value];
        let node = if node.tag == Tag::TypeOfLam { &self.heap[node.left()] } else { node };
        let code = node.tag.is_closure().then(|| &self.codes.all[node.a as usize])?;
        self.store.binder_name(code.term)
    }

    /// A limit met here leaves a part out, and does not change the verdict.
    fn quote_value(&mut self, quoter: &mut Quoter, value: Value) -> TermId {
        let mut term = None;
        if quoter.remaining_nodes > 0 {
            quoter.remaining_nodes -= 1;
            term = self.call_nested(|this| this.quote_node(quoter, value)).ok().flatten();
        }
        match term.zip(self.get_binder_name(value)) {
            Some((binder, name)) => quoter.store.add_named(binder, name),
            None => quoter.store.add(term.unwrap_or(Term::ELIDED)),
        }
    }

    fn quote_children(&mut self, quoter: &mut Quoter, both: Value) -> (TermId, TermId) {
        let (a, b) = self.heap.get_children(both);
        (self.quote_value(quoter, a), self.quote_value(quoter, b))
    }

    fn quote_body(&mut self, quoter: &mut Quoter, binder: Value) -> Result<TermId> {
        let depth = self.heap[binder].depth;
        let fresh = self.mk_bound_variable(binder, depth)?;
        let body = self.instantiate_codomain(binder, fresh)?;
        let dependent = !matches!(self.heap[binder].tag, Tag::Arrow | Tag::Product);
        quoter.bound.push(if dependent { fresh } else { Value::NONE });
        let body = self.quote_value(quoter, body);
        quoter.bound.pop();
        Ok(body)
    }

    fn quote_node(&mut self, quoter: &mut Quoter, value: Value) -> Result<Option<Term>> {
        let node = self.heap[value];
        let name = |position: u32| {
            self.environment.constants().get(position as usize).map(|found| found.name)
        };
        let binary: fn(TermId, TermId) -> Term = match node.tag {
            Tag::App => Term::App,
            Tag::Pair => Term::Pair,
            Tag::Pi | Tag::Arrow | Tag::TypeOfLam => Term::Pi,
            Tag::Sigma | Tag::Product => Term::Sigma,
            Tag::Lam => Term::Lam,
            Tag::Refine => Term::Refine,
            Tag::Var => {
                let inner = quoter.bound.iter().rev().position(|&bound| bound == value);
                let outer = self.binders.iter().rposition(|&bound| bound == value);
                let local = outer.map(|position| Term::Local(position as u32));
                return Ok(inner.map(|index| Term::Var(index as u32)).or(local));
            }
            Tag::Const => {
                let levels = self.levels.get_list(node.b).iter();
                let levels: Option<Vec<_>> = levels.map(|&l| self.quote_level(quoter, l)).collect();
                let levels = levels.map(|levels| quoter.store.add_levels(&levels));
                return Ok(name(node.a)
                    .zip(levels)
                    .map(|(name, levels)| Term::Const(name, levels)));
            }
            Tag::Proj => {
                let (structure, field) = *self.codes.projections.get(node.b);
                let (structure, value) = (name(structure), self.quote_value(quoter, node.left()));
                return Ok(structure.map(|structure| Term::Proj { structure, field, value }));
            }
            _ => return self.quote_other(quoter, value),
        };
        let (a, b) = if matches!(node.tag, Tag::App | Tag::Pair) {
            self.quote_children(quoter, value)
        } else {
            let domain = self.force_domain(value)?;
            (self.quote_value(quoter, domain), self.quote_body(quoter, value)?)
        };
        Ok(Some(binary(a, b)))
    }

    fn quote_other(&mut self, quoter: &mut Quoter, value: Value) -> Result<Option<Term>> {
        let node = self.heap[value];
        Ok(Some(match node.tag {
            Tag::Sort => return Ok(self.quote_level(quoter, LevelValue(node.a)).map(Term::Sort)),
            Tag::Nat | Tag::BigNat => Term::Nat(quoter.store.add_nat(&self.get_natural(value))),
            Tag::Str | Tag::Bytes => self.store.term(self.codes.all[node.a as usize].term),
            Tag::Fst => Term::Fst(self.quote_value(quoter, node.left())),
            Tag::Snd => Term::Snd(self.quote_value(quoter, node.left())),
            Tag::Refl => Term::Refl(self.quote_value(quoter, node.left())),
            Tag::Ascribed => {
                let inner = self.quote_value(quoter, node.left());
                quoter.store.term(inner)
            }
            Tag::Id => {
                let ty = self.quote_value(quoter, node.left());
                let (lhs, rhs) = self.quote_children(quoter, node.right());
                Term::Id { ty, lhs, rhs }
            }
            Tag::J => {
                let (motive, base) = self.quote_children(quoter, node.right());
                Term::J { motive, base, scrutinee: self.quote_value(quoter, node.left()) }
            }
            Tag::Let => {
                let definition = self.force_domain(value)?;
                let (ty, bound) = self.quote_children(quoter, definition);
                Term::Let { ty, value: bound, body: self.quote_body(quoter, value)? }
            }
            _ => return Ok(None),
        }))
    }

    /// None if the level is too large to show.
    fn quote_level(&self, quoter: &mut Quoter, level: LevelValue) -> Option<LevelId> {
        quoter.remaining_nodes = quoter.remaining_nodes.checked_sub(1)?;
        let (base, offset) = match self.levels.get_node(level) {
            LevelNode::Numeral(number) => {
                let below = u64::try_from(number.saturating_sub(1)).unwrap_or(u64::MAX);
                (Level::Concrete(below), number - u128::from(below))
            }
            LevelNode::Var(name) => (Level::Var(name), 0),
            LevelNode::Plus(base, offset) => {
                (Level::Succ(self.quote_level(quoter, base)?), offset - 1)
            }
            LevelNode::Max(a, b) => {
                (Level::Max(self.quote_level(quoter, a)?, self.quote_level(quoter, b)?), 0)
            }
            LevelNode::IMax(a, b) => {
                (Level::IMax(self.quote_level(quoter, a)?, self.quote_level(quoter, b)?), 0)
            }
        };
        let base = quoter.store.add_level(base);
        (offset <= MAX_QUOTED_NODES.into())
            .then(|| (0..offset).fold(base, |below, _| quoter.store.add_level(Level::Succ(below))))
    }
}
