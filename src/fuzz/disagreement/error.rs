//! Why a reduction has no result.

#[derive(Debug, thiserror::Error)]
pub enum ReduceError {
    #[error("the columns agree, so there is nothing to reduce")]
    NoDisagreement,
    #[error("no disagreement was found, but {column} lacks a verdict: {cause}")]
    Inconclusive { column: String, cause: String },
    #[error("the columns disagree on {id}, but not when they check a copy of it again")]
    NotReproducible { id: String },
}
