//! Parsing replays.

use std::sync::Arc;

use super::parse::{ParsedTerm, Parser, Result};
use crate::format::error::NotationError;
use crate::syntax::{Candidate, RatStep, Refutation, Replay, Step, Term};

impl Parser<'_> {
    /// What follows `replay`: `[atom, …] [[1, -2] := proof, …] [[1] by [2, 3], delete [2], …]`.
    pub fn parse_replay(&mut self, offset: usize) -> Result<ParsedTerm> {
        let atoms = self.parse_list(Self::parse_term)?;
        let clauses = self.parse_list(|parser| {
            let literals = parser.parse_list(Self::parse_literal)?;
            parser.lexer.expect_token(":=")?;
            Ok((literals, parser.parse_term()?))
        })?;
        let (inputs, proofs): (_, Vec<_>) = clauses.into_iter().unzip();
        let refutation =
            Arc::new(Refutation { inputs, steps: self.parse_list(Self::parse_step)?.into() });
        let terms = |parts: &[ParsedTerm]| parts.iter().map(|part| part.term).collect();
        let replay = Replay { atoms: terms(&atoms), proofs: terms(&proofs), refutation };
        let term = Term::Replay(self.lexer.store.add_replay(&replay));
        self.add_node(offset, term, None, &[&*atoms, &proofs].concat())
    }

    fn parse_literal(&mut self) -> Result<i32> {
        let (offset, is_negative) = (self.lexer.start, self.lexer.consume_token("-")?);
        let magnitude = i64::from(self.parse_number::<u32>()?);
        let literal = i32::try_from(if is_negative { -magnitude } else { magnitude });
        literal.map_err(|_| {
            self.lexer.build_error_at(offset, NotationError::NumberOverflow(magnitude.to_string()))
        })
    }

    fn parse_step(&mut self) -> Result<Step> {
        if self.lexer.consume_word("delete")? {
            return self.parse_list(Self::parse_number).map(Step::Delete);
        }
        let clause = self.parse_list(Self::parse_literal)?;
        let hints = self.parse_hints()?;
        if !self.lexer.consume_word("rat")? {
            return Ok(Step::Derive { clause, hints });
        }
        let candidates = self.parse_list(|parser| {
            Ok(Candidate { clause: parser.parse_number()?, hints: parser.parse_hints()? })
        })?;
        Ok(Step::Rat(Box::new(RatStep { clause, hints, candidates })))
    }

    fn parse_hints(&mut self) -> Result<Box<[u32]>> {
        if !self.lexer.consume_word("by")? {
            return Err(self.lexer.report_expected("`by` and the hints"));
        }
        self.parse_list(Self::parse_number)
    }
}
