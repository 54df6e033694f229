//! The errors of the notation parser.

/// A character within a line that some programs read as the end of that line.
#[derive(Debug, thiserror::Error)]
#[error(
    "the line continues after {0:?}, which only some programs read as a line ending; \
     replace it with a line feed or a space"
)]
pub struct AmbiguousLineBreak(pub char);

#[derive(Debug, thiserror::Error)]
pub enum NotationError {
    #[error("expected {expected}, found `{found}`")]
    UnexpectedToken { expected: String, found: String },
    #[error("truncated: expected {expected}")]
    UnexpectedEnd { expected: String },
    #[error("unexpected character {0:?}")]
    UnexpectedCharacter(char),
    #[error("truncated: this comment has no `-/`")]
    UnterminatedComment,
    #[error("no closing {0} on this line")]
    UnterminatedQuotation(char),
    #[error(transparent)]
    LineBreak(AmbiguousLineBreak),
    #[error(r"unknown escape; there are \n \r \t \0 \\ \u{{HEX}} and the quotation marks")]
    UnknownEscape,
    #[error("`{0}` stands alone; write `{0}0` or the like")]
    BareSigil(&'static str),
    #[error("a number must be written in decimal digits, found `{0:.40}`")]
    NonDecimalNumber(String),
    #[error("the number is too large: {0:.40}")]
    NumberOverflow(String),
    #[error("a component that begins with a digit must be a number below 2^64, found `{0:.40}`")]
    InvalidNumericComponent(String),
    #[error("grouped binders repeat too much; write `(x : A) (y : A)`")]
    BinderGroupLimit,
    #[error("as an argument, `{0} …` needs parentheses")]
    MissingParentheses(&'static str),
    #[error("`{0}` is neither bound nor declared (`@` before it makes it a constant all the same)")]
    UnboundName(String),
    #[error("a quotient needs `with part …`")]
    MissingQuotientPart,
    #[error("a constructor needs `with inductive NAME`")]
    MissingInductiveName,
    #[error("no certificates: the file has only comments")]
    NoCertificates,
}
