//! SMT-LIB `QF_UF` problems with Alethe proofs.
//!
//! Rule names are ignored. Each step is elaborated from its premises into RUP steps over Tseitin
//! clauses and equality lemmas.

mod alethe;
mod cdcl;
mod clause_database;
mod congruence;
mod core_theory;
mod elaborator;
mod encoder;
mod printer;
mod replay;
mod script;
mod solver_output;
mod sort_parser;
mod symmetry;
mod term_parser;
mod term_pool;
mod tseitin;

pub use self::encoder::encode_claim;
pub use self::script::{Script, parse_script};
use super::builder::{Builder, ImportedProof};
use super::error::Result;
use super::sexp::Document;
use crate::format::Bounds;

pub fn import_proof(
    mut builder: Builder,
    mut script: Script,
    proof: &[u8],
    bounds: Bounds,
) -> Result<ImportedProof> {
    let (mut encoder, claim) = encode_claim(&mut builder, &script);
    let document = Document::parse(proof, bounds)?;
    let (database, empty_clause) = alethe::elaborate_proof(&document, &mut script)?;
    let replay = replay::build_replay(&mut encoder, &script, &database, empty_clause);
    Ok(builder.prove_claim(claim, &replay))
}
