//! Parsing the binder groups of Π, λ and Σ.

use rustc_hash::FxHashMap;

use super::lex::Token;
use super::parse::{ParsedTerm, Parser, Result};
use crate::format::error::NotationError;
use crate::syntax::{Term, TermId, descend};

impl Parser<'_> {
    /// `Π (x y : A) (z : B). body`. A group's type is read once, outside the group.
    pub fn parse_binders(&mut self, construct: fn(TermId, TermId) -> Term) -> Result<ParsedTerm> {
        let mut keyword_offset = Some(self.lexer.start);
        self.lexer.advance_token()?;
        let mut binders = Vec::new();
        while binders.is_empty()
            || !(self.lexer.consume_token(".")? || self.lexer.consume_token(",")?)
        {
            if !self.lexer.consume_token("(")? {
                let alternative = if binders.is_empty() { "" } else { "`.` or " };
                return Err(self
                    .lexer
                    .report_expected(format_args!("{alternative}a binder such as `(x : A)`")));
            }
            let mut names = Vec::new();
            while names.is_empty() || matches!(self.lexer.token, Token::Name(_) | Token::Fixed("_"))
            {
                names.push((
                    keyword_offset.take().unwrap_or(self.lexer.start),
                    self.parse_binder_name()?,
                ));
            }
            self.lexer.expect_token(":")?;
            let mut domain = self.parse_term_until(")")?;
            for (index, (offset, name)) in names.into_iter().enumerate() {
                if index > 0 {
                    domain.term = self.shift_indices(domain.term, 0, &mut FxHashMap::default())?;
                }
                binders.push((offset, name, domain));
                self.push_variable(name);
            }
        }
        let body = self.parse_term()?;
        binders.into_iter().rev().try_fold(body, |body, (offset, name, domain)| {
            self.pop_variable();
            self.add_node(offset, construct(domain.term, body.term), name, &[domain, body])
        })
    }

    /// `id` with each index from `cutoff` up incremented.
    fn shift_indices(
        &mut self,
        id: TermId,
        cutoff: u32,
        cache: &mut FxHashMap<(TermId, u32), TermId>,
    ) -> Result<TermId> {
        let exhausted = || self.lexer.build_error(NotationError::BinderGroupLimit);
        self.copy_budget = self.copy_budget.checked_sub(1).ok_or_else(exhausted)?;
        if self.lexer.store.loose_range(id) <= cutoff {
            return Ok(id);
        }
        if let Some(&shifted) = cache.get(&(id, cutoff)) {
            return Ok(shifted);
        }
        let term = descend(|| match self.lexer.store.term(id) {
            Term::Var(index) => Ok(Term::Var(index.saturating_add(1))),
            Term::Replay(replay) => {
                let mut replay = self.lexer.store.replay(replay).clone();
                for child in replay.atoms.iter_mut().chain(&mut replay.proofs) {
                    *child = self.shift_indices(*child, cutoff, cache)?;
                }
                Ok(Term::Replay(self.lexer.store.add_replay(&replay)))
            }
            term => term.try_map(|child, bound| self.shift_indices(child, cutoff + bound, cache)),
        })?;
        let result = self.intern_term(term, self.lexer.store.binder_name(id));
        cache.insert((id, cutoff), result);
        Ok(result)
    }
}
