//! Solver proofs to certificates. `docs/import.md` describes the claims.
//!
//! Kernels check the proof that is built here, so its construction is not trusted. The claim
//! depends on the problem parsers, which are trusted, so it is complete before the proof is parsed.

mod builder;
mod error;
mod prelude;
mod sat;
mod sexp;
mod smt;
mod source;
mod text;

use std::borrow::Cow;

use self::builder::Builder;
pub use self::builder::ImportedProof;
pub use self::error::{ErrorKind, ImportError, InputRole};
pub use self::source::{Source, SourceError};
use self::text::decode_bytes;
use crate::format::Bounds;
use crate::syntax::{Certificate, Store};

enum Problem {
    Dimacs(Vec<sat::Clause>),
    SmtLib(smt::Script),
}

/// Imports DIMACS with LRAT, or SMT-LIB with Alethe. The contents of `problem` select the format.
pub fn import(problem: &[u8], proof: &[u8], bounds: Bounds) -> Result<ImportedProof, ImportError> {
    let problem = parse_problem(&decode_bytes(problem), bounds)?;
    let (proof, is_binary) = match problem {
        Problem::Dimacs(_) if sat::is_binary(proof) => (Cow::from(proof), true),
        _ => (decode_bytes(proof).into(), false),
    };
    let builder = Builder::new(Store::default());
    let imported = match problem {
        Problem::Dimacs(clauses) => sat::import_proof(builder, &clauses, &proof, is_binary),
        Problem::SmtLib(script) => smt::import_proof(builder, script, &proof, bounds),
    };
    imported.map_err(|error| error.into_import_error(InputRole::Proof, &proof))
}

/// Returns `certificate` if its claimed type, and the declarations that the type depends on, equal
/// those that an import of `problem` builds. The proof is not checked.
pub fn confirm_claim(
    problem: &[u8],
    store: Store,
    certificate: Certificate,
    bounds: Bounds,
) -> Result<Option<ImportedProof>, ImportError> {
    // In one store, equal terms have equal handles.
    let mut builder = Builder::new(store);
    let claim = match parse_problem(&decode_bytes(problem), bounds)? {
        Problem::Dimacs(clauses) => sat::encode_claim(&mut builder, &clauses),
        Problem::SmtLib(script) => smt::encode_claim(&mut builder, &script).1,
    };
    let declarations = certificate.environment.declarations().take(builder.environment.len());
    let is_equal = declarations.eq(builder.environment.declarations())
        && builder.build_claimed_type(&claim) == certificate.claimed_type;
    Ok(is_equal.then(|| claim.into_imported(builder.store, certificate)))
}

fn parse_problem(text: &[u8], bounds: Bounds) -> Result<Problem, ImportError> {
    let problem = match text.trim_ascii_start().first() {
        Some(b'(' | b';') => smt::parse_script(text, bounds).map(Problem::SmtLib),
        Some(b'c' | b'p') => sat::parse_clauses(text).map(Problem::Dimacs),
        None => Err(ErrorKind::EmptyProblem.into()),
        _ => Err(ErrorKind::UnknownFormat.into()),
    };
    problem.map_err(|error| error.into_import_error(InputRole::Problem, text))
}
