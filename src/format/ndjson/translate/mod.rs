//! The translation of a certificate to declarations that Lean can express.
//!
//! Σ, `Refine` and `Id` become inductive types, and the claim becomes the last declaration.
//! Everything else is copied as it is, well formed or not. The translation checks nothing, and is
//! not trusted: `runner::export_certificate` compares the verdicts before and after it.

mod copy;
mod elaborate;
mod infer;
mod prelude;
mod reduce;
mod substitute;

use super::Export;
use super::quotients::complete_quotients;
use super::write::MAX_LEVEL_NUMERAL;
use crate::syntax::dependencies::compute_closure;
use crate::syntax::{Certificate, Environment, Store};
use copy::Copier;
use elaborate::Elaborator;
use prelude::Prelude;

/// Why a certificate has no export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TranslationError {
    #[error("Lean has no replays")]
    Replay,
    #[error("only format 3.2 has byte literals")]
    ByteLiteral,
    #[error("the level {0} exceeds {MAX_LEVEL_NUMERAL}, the largest numeral that is exported")]
    LevelTooLarge(u64),
    #[error("it has a term that only a checker creates")]
    Local,
    #[error("inferring its implicit arguments takes more than {} steps", elaborate::MAX_STEPS)]
    StepLimit,
}

type Result<T> = std::result::Result<T, TranslationError>;

pub struct Translation {
    pub export: Export,
    /// Whether declarations other than the claim were added. Otherwise it is a plain copy.
    pub is_extended: bool,
}

/// The declarations of the prelude that `certificate` needs, then its own, then its claim.
pub fn translate_certificate(store: &Store, certificate: &Certificate) -> Result<Translation> {
    let theory = certificate.environment.theory();
    let prelude = Prelude::get(theory);
    let mut copier = Copier::new(store, prelude.store.clone(), theory);
    let mut environment = copier.copy_certificate(certificate, prelude.claim)?;
    let Copier { target: mut store, needs_elaboration, .. } = copier;
    if needs_elaboration {
        let mut elaborated = prelude.environment.clone();
        let mut elaborator = Elaborator::new(&mut store, prelude);
        for constants in environment.declarations() {
            elaborated.declare(elaborator.elaborate_declaration(constants)?);
        }
        let roots = Vec::from_iter(prelude.environment.len()..elaborated.len());
        environment = Environment::new(theory);
        for index in compute_closure(&store, &elaborated, &roots) {
            environment.declare(elaborated.declaration(index).iter().cloned());
        }
    }
    let indices = Vec::from_iter(0..environment.len());
    let completed = complete_quotients(&mut store, &environment, &indices);
    let is_extended = needs_elaboration || completed.is_some();
    store.freeze();
    Ok(Translation { export: Export::new(store, completed.unwrap_or(environment)), is_extended })
}
