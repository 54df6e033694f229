//! Finds the proof among a solver's responses.

use crate::import::error::{ErrorKind, Result, ValidationError};
use crate::import::sexp::{Document, Sexp, SexpKind};

/// The commands of the first proof, which may be in one list or at the top level.
pub fn find_proof<'a>(document: &'a Document) -> Result<&'a [Sexp]> {
    let roots = &document.roots[..];
    // An unsat core is a list of names, which may look like a command but never contains one.
    let is_command = |&sexp: &Sexp| {
        matches!(document.as_application(sexp), Some(("assume" | "step" | "anchor", [_, _, ..])))
    };
    let in_list = roots.iter().find_map(|&root| match document.get_kind(root) {
        SexpKind::List(items) if items.iter().any(is_command) => Some(items),
        _ => None,
    });
    let find_at_top_level = || Some(&roots[roots.iter().position(is_command)?..]);
    in_list.or_else(find_at_top_level).ok_or_else(|| explain_missing_proof(document))
}

fn explain_missing_proof(document: &Document) -> ValidationError {
    for &root in &document.roots {
        if let Some(answer @ ("sat" | "unknown")) = document.get_token(root) {
            return document.create_error(root, ErrorKind::NotUnsat(answer.into()));
        }
    }
    let error =
        document.roots.iter().rev().find_map(|&root| match document.as_application(root)? {
            ("error", &[message]) => {
                Some(document.create_error(
                    root,
                    ErrorKind::SolverError(document.get_token(message)?.into()),
                ))
            }
            _ => None,
        });
    ValidationError::from(ErrorKind::MissingProof).with_related(error)
}
