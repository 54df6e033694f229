//! The readable notation, with named binders. `docs/notation.md` describes it.

mod lex;
mod occurrence;
mod parse;
mod parse_binders;
mod parse_certificate;
mod parse_level;
mod parse_replay;
mod print;
mod print_certificate;
mod sharing;

pub(super) use lex::{erase_macro_scopes, quote_text};
pub use occurrence::{Occurrence, OccurrenceFinder, SourceMap};
pub(super) use parse_certificate::{is_notation, parse_certificates};
pub use parse_certificate::{parse_declarations, parse_term};
pub use print::Printer;
pub(super) use print_certificate::format_keyword;
pub use print_certificate::{
    UnparsableText, format_certificate, format_declaration, format_entry, into_text,
};
