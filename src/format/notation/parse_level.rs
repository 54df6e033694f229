//! Parsing levels.

use super::lex::Token;
use super::parse::{Parser, Result};
use crate::syntax::{Level, LevelId};

impl Parser<'_> {
    pub fn parse_level(&mut self) -> Result<LevelId> {
        self.parse_nested(|parser| {
            let level = if parser.lexer.consume_word("succ")? {
                Level::Succ(parser.parse_level_atom()?)
            } else if parser.lexer.consume_word("max")? {
                Level::Max(parser.parse_level_atom()?, parser.parse_level_atom()?)
            } else if parser.lexer.consume_word("imax")? {
                Level::IMax(parser.parse_level_atom()?, parser.parse_level_atom()?)
            } else {
                return parser.parse_level_atom();
            };
            Ok(parser.lexer.store.add_level(level))
        })
    }

    pub fn parse_level_atom(&mut self) -> Result<LevelId> {
        let level = match self.lexer.token {
            Token::Fixed("(") => {
                self.lexer.advance_token()?;
                let level = self.parse_level()?;
                return self.lexer.expect_token(")").map(|()| level);
            }
            Token::Number => Level::Concrete(self.parse_number()?),
            Token::Name(_) | Token::Global(_)
                if !LEVEL_KEYWORDS.contains(&self.lexer.get_lexeme()) =>
            {
                Level::Var(self.parse_name()?)
            }
            _ => {
                return Err(self
                    .lexer
                    .report_expected("a level: a number, a name, or one in parentheses"));
            }
        };
        Ok(self.lexer.store.add_level(level))
    }
}

/// These are keywords only inside a level.
pub const LEVEL_KEYWORDS: [&str; 3] = ["succ", "max", "imax"];
