//! Terms, levels, names and declarations: data and interning only.
//!
//! This is the only code that the kernels share. Nothing here shifts, substitutes,
//! reduces or compares levels.

mod declaration;
#[doc(hidden)]
pub mod dependencies;
mod digest;
mod fragment;
mod hash_index;
mod map;
pub mod natural;
mod nodes;
mod refutation;
mod stack;
mod store;
mod table;
mod term;

pub use declaration::{
    Certificate, Constant, Constructor, Environment, Features, Hint, Inductive, Kind, QuotientPart,
    Recursor, RecursorRule, Theory,
};
pub(crate) use digest::Fingerprinter;
pub use digest::{Digest, fingerprint};
pub use fragment::Fragment;
pub(crate) use map::TermMap;
pub use natural::Natural;
pub use refutation::{Candidate, RatStep, Refutation, Replay, Step};
pub use stack::descend;
pub use store::Store;
pub use term::{
    BytesId, Layer, Level, LevelId, LevelsId, Name, NameId, NatId, ReplayId, Term, TermId, TextId,
};
