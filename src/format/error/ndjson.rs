//! The errors of the NDJSON reader.

#[derive(Debug, thiserror::Error)]
pub enum NdjsonError {
    #[error("its temporary copy, for a child process, cannot be written: {0}")]
    CopyFailed(std::io::Error),
    #[error("the export has format {0:.40}, but this release reads formats 3.0, 3.1 and 3.2")]
    UnsupportedVersion(String),
    #[error("unexpected key `{0}`")]
    UnknownKey(String),
    #[error("`{0}` is this line's second constructor or id")]
    RepeatedTagOrId(String),
    #[error("a line needs one constructor, and the id of its kind (in, il or ie)")]
    MissingTagOrId,
    #[error("`{0}` has an empty array of declarations")]
    EmptyGroup(String),
    #[error("{table} {id} is not defined yet")]
    UndefinedId { table: &'static str, id: u64 },
    #[error("{table} {id} is defined twice")]
    DuplicateId { table: &'static str, id: u64 },
    #[error("a theorem cannot be unsafe or partial: `{name}`")]
    UnsafeTheorem { name: String },
    #[error("only part of this inductive block is marked unsafe")]
    PartlyUnsafeBlock,
    #[error("the export has no declarations to check")]
    NoDeclarations,
    #[error("truncated: no declaration follows from here on")]
    Truncated,
}
