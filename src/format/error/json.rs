//! The errors of the JSON reader.

/// Most of these reach a `ParseError` through `serde`, which adds the line and column.
#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error("{0}")]
    Deserialization(String),
    #[error("truncated: {0}")]
    Truncated(String),
    #[error("schema_version is {found}, but this release reads version {expected}")]
    UnsupportedVersion { found: u64, expected: u64 },
    #[error("an empty object is not {expected}")]
    EmptyObject { expected: &'static str },
    #[error("{expected} has one constructor, but here are `{first}` and `{second}`")]
    MultipleTags { expected: &'static str, first: String, second: String },
    #[error("unknown {category} `{key}`")]
    UnknownTag { category: &'static str, key: String },
    #[error("duplicate key `{0}`")]
    DuplicateKey(String),
    #[error("duplicate key `rule` or `rejected_by` in `metadata`")]
    DuplicateRuleLabel,
    #[error("unknown key `{0}`; did you mean `expected_outcome`?")]
    MisspeltExpectation(String),
    #[error("this constructor takes an array of exactly two")]
    ExpectedPair,
    #[error("`shared` has no entry {0} that this may refer to")]
    UndefinedSharedTerm(u64),
    #[error("a step has either `clause`, `hints` and optionally `candidates`, or `delete`")]
    InvalidStep,
    #[error("the battery is compressed with {0}; decompress it to add a certificate")]
    CompressedBattery(&'static str),
    #[error(
        "no certificates: expected the keys `term` and `claimed_type`, or `certificates`, \
         or the `meta` line of a Lean export"
    )]
    NoCertificates,
    #[error("a battery has keys that belong inside a certificate: `{0}`")]
    CertificateKeyInBattery(&'static str),
    #[error("the battery is empty: it has no certificates")]
    EmptyBattery,
    #[error("its `metadata` must be an object, to take a rule or a description")]
    NonObjectMetadata,
    #[error("it already has a certificate with the id `{0}`")]
    ExistingId(String),
}
