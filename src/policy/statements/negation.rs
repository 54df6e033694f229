//! Recognizing a proof of the negation of a statement.

use super::meaning::Meanings;
use crate::syntax::{Constant, Kind, Level, Term, TermId};

const DISPROOF_SUFFIX: &str = "disproof";

/// The name of the theorem that may disprove the theorem `name`.
pub fn format_disproof_name(name: &str) -> String {
    format!("{name}.{DISPROOF_SUFFIX}")
}

/// If the constant at `position` is a theorem `NAME.disproof` of `¬ P` or `P → False`, declares
/// `theorem NAME : P` with the same level parameters, under a scope, and returns its position.
pub fn add_negated_statement(meanings: &mut Meanings, position: usize) -> Option<usize> {
    let disproof = meanings.get_constant(position).clone();
    let ty = match (&disproof.kind, meanings.store.term(disproof.ty)) {
        (Kind::Theorem(_), Term::App(function, ty)) if is_not(meanings, function) => ty,
        (Kind::Theorem(_), Term::Pi(ty, codomain)) if is_false(meanings, codomain) => ty,
        _ => return None,
    };
    let (name, new_position) =
        (meanings.store.name(disproof.name).get_prefix()?, meanings.environment.constants().len());
    let name = meanings.store.add_scoped_name(&format!("{DISPROOF_SUFFIX} {position}"), name);
    meanings.disproofs.insert(meanings.environment.len(), meanings.environment.owner(position));
    meanings.environment.declare([Constant { name, ty, ..disproof }]);
    Some(new_position)
}

/// The constant that `term` is, if it is called `name` and has no level parameters.
fn find_constant<'a>(meanings: &'a Meanings, term: TermId, name: &str) -> Option<&'a Constant> {
    let Term::Const(id, _) = meanings.store.term(term) else { return None };
    let constant = meanings.environment.get(id)?;
    (constant.level_params.is_empty() && meanings.format_name(id) == name).then_some(constant)
}

fn is_prop(meanings: &Meanings, term: TermId) -> bool {
    let store = &meanings.store;
    matches!(store.term(term), Term::Sort(level) if store.level(level) == Level::Concrete(0))
}

/// Whether `term` is `False`, declared as an inductive proposition without constructors.
fn is_false(meanings: &Meanings, term: TermId) -> bool {
    find_constant(meanings, term, "False").is_some_and(|constant| {
        matches!(&constant.kind, Kind::Inductive(inductive) if inductive.constructors.is_empty())
            && is_prop(meanings, constant.ty)
    })
}

/// Whether `term` is `Not`, defined as `fun a : Prop => a → False`.
fn is_not(meanings: &Meanings, term: TermId) -> bool {
    let (store, constant) = (&meanings.store, find_constant(meanings, term, "Not"));
    if let Some(&Constant { kind: Kind::Definition(value, _), .. }) = constant
        && let Term::Lam(domain, body) = store.term(value)
        && let Term::Pi(hypothesis, conclusion) = store.term(body)
    {
        return is_prop(meanings, domain)
            && store.term(hypothesis) == Term::Var(0)
            && is_false(meanings, conclusion);
    }
    false
}
