//! The shapes of certificates and batteries. The reader interns as it goes and builds no tree,
//! so these types exist for their schemas, and tests check that the two agree.

#![allow(dead_code, reason = "no value of these types is ever made")]

use schemars::JsonSchema;
use serde_json::Value;

use crate::format::json::SCHEMA_VERSION;
use crate::syntax::{Candidate, QuotientPart, Theory};

/// The values of the key `theory` that are read as the name of an edition.
const EDITION_PREFIX: &str = r"^lean-4\.";

/// Certificates, each with a unique id.
#[derive(JsonSchema)]
#[schemars(extend("propertyNames" = {
    "not": {"pattern": "^(expect|(term|claimed_type|declarations|shared)$)"}
}))]
#[schemars(extend("not" = {"required": ["theory"], "properties": {"theory": {"type": "string", "pattern": EDITION_PREFIX}}}))]
pub struct Battery {
    #[schemars(extend("const" = SCHEMA_VERSION))]
    schema_version: u64,
    #[schemars(length(min = 1))]
    certificates: Vec<Entry>,
}

#[derive(JsonSchema)]
#[schemars(extend("required" = ["id"]))]
struct Entry(Certificate);

/// The claim that a term has a type.
#[derive(JsonSchema)]
#[schemars(extend("propertyNames" = {
    "anyOf": [{"const": "expected_outcome"}, {"not": {"pattern": "^(expect|certificates$)"}}]
}))]
pub struct Certificate {
    #[schemars(default, skip_serializing_if = "String::is_empty")]
    id: String,
    term: Term,
    claimed_type: Term,
    /// The edition of the calculus, by default `lean-4.26`.
    theory: Option<TheoryKey>,
    /// In order: each may use those before it.
    #[schemars(default)]
    declarations: Vec<Declaration>,
    /// The terms that `Shared` refers to.
    #[schemars(default)]
    shared: Vec<Term>,
    /// Whether it is to be accepted.
    expected_outcome: Option<bool>,
    metadata: Option<Value>,
    #[schemars(default = "get_schema_version", extend("const" = SCHEMA_VERSION))]
    schema_version: u64,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum TheoryKey {
    Edition(Theory),
    /// Skipped, as under an unknown key.
    #[schemars(extend("not" = {"type": "string", "pattern": EDITION_PREFIX}))]
    Other(Value),
}

fn get_schema_version() -> u64 {
    SCHEMA_VERSION
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
enum Term {
    /// A de Bruijn index.
    Var(u64),
    Universe(Level),
    Pi(Box<[Term; 2]>),
    Lam(Box<[Term; 2]>),
    App(Box<[Term; 2]>),
    Sigma(Box<[Term; 2]>),
    Pair(Box<[Term; 2]>),
    Fst(Box<Term>),
    Snd(Box<Term>),
    Refl(Box<Term>),
    Id {
        ty: Box<Term>,
        lhs: Box<Term>,
        rhs: Box<Term>,
    },
    J {
        motive: Box<Term>,
        base: Box<Term>,
        scrutinee: Box<Term>,
    },
    Sort(Level),
    Refine(Box<[Term; 2]>),
    Let {
        ty: Box<Term>,
        value: Box<Term>,
        body: Box<Term>,
    },
    Const(Reference),
    Proj {
        structure: Name,
        field: u64,
        value: Box<Term>,
    },
    Nat(#[schemars(pattern("^[0-9]+$"))] String),
    Str(String),
    Bytes(#[schemars(pattern("^([0-9a-f]{2})*$"))] String),
    Replay {
        atoms: Vec<Term>,
        clauses: Vec<Clause>,
        steps: Vec<Step>,
    },
    /// An entry of `shared`, counted from 0.
    Shared(u64),
}

#[derive(JsonSchema)]
#[schemars(untagged)]
enum Level {
    Number(u64),
    Constructor(Box<LevelConstructor>),
}

#[derive(JsonSchema)]
enum LevelConstructor {
    Concrete(u64),
    Var(Name),
    Succ(Level),
    Max([Level; 2]),
    IMax([Level; 2]),
}

/// Components separated by dots, or an array of them.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum Name {
    Path(String),
    Components(Vec<Component>),
}

#[derive(JsonSchema)]
#[schemars(untagged)]
enum Component {
    Text(String),
    Number(u64),
}

#[derive(JsonSchema)]
#[schemars(untagged, deny_unknown_fields)]
enum Reference {
    Bare(Name),
    AtLevels {
        name: Name,
        #[schemars(default)]
        levels: Vec<Level>,
    },
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Clause {
    literals: Vec<i32>,
    proof: Term,
}

#[derive(JsonSchema)]
#[schemars(untagged, deny_unknown_fields)]
enum Step {
    Derive { clause: Vec<i32>, hints: Vec<u32> },
    Rat { clause: Vec<i32>, hints: Vec<u32>, candidates: Vec<Candidate> },
    Delete { delete: Vec<u32> },
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
enum Declaration {
    Axiom(Axiom),
    Definition(Definition),
    Theorem(Valued),
    Opaque(Valued),
    Quotient(Quotient),
    Inductive {
        #[schemars(length(min = 1))]
        types: Vec<InductiveType>,
        #[schemars(default)]
        constructors: Vec<Constructor>,
        #[schemars(default)]
        recursors: Vec<Recursor>,
    },
}

/// A record with the keys that every constant has. Those after the semicolon may be absent.
macro_rules! constant {
    ($name:ident { $($field:ident: $ty:ty),*; $($extra:ident: $extra_ty:ty),* }) => {
        #[derive(JsonSchema)]
        #[schemars(deny_unknown_fields)]
        struct $name {
            name: Name,
            r#type: Term,
            #[schemars(default)]
            levels: Vec<Name>,
            $($field: $ty,)*
            $(#[schemars(default)] $extra: $extra_ty,)*
        }
    };
}

constant!(Axiom { ; });
constant!(Definition { value: Term; hint: Hint });
constant!(Valued { value: Term; });
constant!(Quotient { part: QuotientPart; });
constant!(InductiveType {
    all: Vec<Name>;
    constructors: Vec<Name>, params: u64, indices: u64, nested: u64, recursive: bool, reflexive: bool,
    impredicative: bool, k: bool, projections: bool, eta: bool, large_elimination: bool
});
constant!(Constructor { inductive: Name; index: u64, params: u64, fields: u64 });
constant!(Recursor {
    all: Vec<Name>;
    rules: Vec<RecursorRule>, params: u64, indices: u64, motives: u64, minors: u64, k: bool
});

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct RecursorRule {
    constructor: Name,
    #[schemars(default)]
    fields: u64,
    rhs: Term,
}

/// Which of two definitions to unfold first. It never changes a verdict.
#[derive(Default, JsonSchema)]
#[schemars(rename_all = "snake_case")]
enum Hint {
    #[default]
    Opaque,
    Abbrev,
    Regular(u32),
}
