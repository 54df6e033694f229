//! Compilation: from a term of the store to code.

use super::checker::{NbeChecker, Result};
use super::code::CodeId;
use super::value::{HeadKind, Tag};
use crate::syntax::{Hint, Kind, QuotientPart, ReplayId, Term, TermId};

/// The position of a name that no constant has.
const UNDECLARED_POSITION: u32 = u32::MAX;

impl NbeChecker<'_> {
    #[inline(always)]
    pub fn compile_term(&mut self, term: TermId) -> Result<CodeId> {
        match self.codes.compiled.get(term) {
            Some(cached) => Ok(CodeId(cached)),
            None => self.compile_uncached(term),
        }
    }

    #[inline(never)]
    fn compile_uncached(&mut self, id: TermId) -> Result<CodeId> {
        let code = self.call_nested(
            #[inline(always)]
            |this| match this.store.term(id) {
                Term::App(a, b) => {
                    let (a, b) = (this.compile_term(a)?, this.compile_term(b)?);
                    Ok(this.codes.push_binary(Tag::App, a, b, id))
                }
                _ => this.compile_non_app(id),
            },
        )?;
        self.codes.compiled.insert(id, code.0);
        Ok(code)
    }

    #[inline(never)]
    fn compile_non_app(&mut self, id: TermId) -> Result<CodeId> {
        let position = |name| {
            self.environment.position(name).map_or(UNDECLARED_POSITION, |position| position as u32)
        };
        let (tag, a, b) = match self.store.term(id) {
            Term::App(..) => unreachable!("the caller compiles an application"),
            Term::Pi(a, b) => (Tag::Pi, self.compile_term(a)?, self.compile_term(b)?),
            Term::Lam(a, b) => (Tag::Lam, self.compile_term(a)?, self.compile_term(b)?),
            Term::Sigma(a, b) => (Tag::Sigma, self.compile_term(a)?, self.compile_term(b)?),
            Term::Refine(a, b) => (Tag::Refine, self.compile_term(a)?, self.compile_term(b)?),
            Term::Pair(a, b) => (Tag::Pair, self.compile_term(a)?, self.compile_term(b)?),
            Term::Id { ty, lhs, rhs } => {
                (Tag::Id, self.compile_term(ty)?, self.compile_group(lhs, rhs, id)?)
            }
            Term::J { motive, base, scrutinee } => {
                (Tag::J, self.compile_term(scrutinee)?, self.compile_group(motive, base, id)?)
            }
            Term::Let { ty, value, body } => {
                (Tag::Let, self.compile_group(ty, value, id)?, self.compile_term(body)?)
            }
            Term::Fst(pair) => return self.compile_unary(Tag::Fst, pair, 0, id),
            Term::Snd(pair) => return self.compile_unary(Tag::Snd, pair, 0, id),
            Term::Refl(point) => return self.compile_unary(Tag::Refl, point, 0, id),
            Term::Proj { structure, field, value } => {
                let projection = self.codes.projections.intern_item((position(structure), field));
                return self.compile_unary(Tag::Proj, value, projection, id);
            }
            Term::Replay(replay) => return self.compile_replay(replay, id),
            Term::Var(index) => return Ok(self.codes.push_variable(index, id)),
            Term::Sort(_) => return Ok(self.compile_leveled_leaf(Tag::Sort, 0, id)),
            Term::Const(name, _) => return Ok(self.compile_const(position(name), id)),
            Term::Nat(_) => return Ok(self.codes.push_leaf(Tag::Nat, 0, 0, id)),
            Term::Str(_) => return Ok(self.codes.push_leaf(Tag::Str, 0, 0, id)),
            Term::Bytes(_) => return Ok(self.codes.push_leaf(Tag::Bytes, 0, 0, id)),
            Term::Local(_) => return Ok(self.codes.push_leaf(Tag::Unbound, 0, 0, id)),
        };
        Ok(self.codes.push_binary(tag, a, b, id))
    }

    fn compile_leveled_leaf(&mut self, tag: Tag, a: u32, id: TermId) -> CodeId {
        let code = self.codes.push_leaf(tag, a, 0, id);
        if self.store.may_have_level_var(id) {
            self.codes.all[code.0 as usize].set_polymorphic();
        }
        code
    }

    fn compile_const(&mut self, position: u32, id: TermId) -> CodeId {
        use QuotientPart::{Ind, Lift};
        let code = self.compile_leveled_leaf(Tag::Const, position, id);
        let kind = self.environment.constants().get(position as usize).map(|found| &found.kind);
        self.codes.all[code.0 as usize].head_hint = match kind {
            Some(Kind::Recursor(_) | Kind::Quotient(Lift | Ind)) => HeadKind::Recursor,
            Some(Kind::Definition(_, Hint::Abbrev)) => HeadKind::Abbreviation,
            _ => HeadKind::Rigid,
        };
        code
    }

    fn compile_group(&mut self, a: TermId, b: TermId, id: TermId) -> Result<CodeId> {
        let (a, b) = (self.compile_term(a)?, self.compile_term(b)?);
        Ok(self.codes.push_binary(Tag::Group, a, b, id))
    }

    fn compile_unary(&mut self, tag: Tag, child: TermId, datum: u32, id: TermId) -> Result<CodeId> {
        let child = self.compile_term(child)?;
        Ok(self.codes.push_unary(tag, child, datum, id))
    }

    fn compile_replay(&mut self, replay: ReplayId, id: TermId) -> Result<CodeId> {
        let contents = self.store.replay(replay);
        let children = contents.atoms.iter().chain(&contents.proofs);
        let children =
            children.map(|&child| self.compile_term(child)).collect::<Result<Vec<_>>>()?;
        self.consume_fuel(children.len())?;
        let tree = self.codes.push_tree(&children, id);
        let handle = self.codes.replays.intern_item((replay, id));
        Ok(self.codes.push_unary(Tag::Replay, tree, handle, id))
    }
}
