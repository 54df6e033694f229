//! The axioms that `native_decide`, `decide +native` and `bv_decide` add, one for each use.
//!
//! Lean compiles a closed Boolean `e`, runs it, and declares the axiom `e = true`.

use crate::syntax::{Environment, Fingerprinter, LevelsId, Name, NameId, Store, Term, TermId};

/// Whether a kernel accepts, within a few steps, that `term` has `claimed_type`.
pub type ClaimChecker = fn(&Store, &Environment, term: TermId, claimed_type: TermId) -> bool;

/// A constant of Lean's library, with its fingerprint in each release that changes it.
struct PinnedConstant {
    name: &'static str,
    fingerprints: &'static [&'static str],
}

const EQ: PinnedConstant = PinnedConstant {
    name: "Eq",
    fingerprints: &["b7293a8154207206d2421c24d4b047c5c233a587fee54ea3c202f2500655dee4"],
};
const BOOL: PinnedConstant = PinnedConstant {
    name: "Bool",
    fingerprints: &["8d95b18b33bc2e686617080d833d57b70f77791489df8f343e7cd9352ef2edcc"],
};
const TRUE: PinnedConstant = PinnedConstant {
    name: "Bool.true",
    fingerprints: &["e0724875975072bd0883b821d62b11c4d87c601dc02a77416fe41431af061717"],
};
const DECIDE: PinnedConstant = PinnedConstant {
    name: "Decidable.decide",
    fingerprints: &[
        // Lean 4.29 and 4.33.
        "bdbaf9559e573878399f8c40aab9a0fb4192c52daeb2595df8540ebbb32ca58a",
        // Lean 4.35 and 4.37.
        "db3e419b5dc7d5359464df79ec43a3458156ba47cb4e3fe66623477bdc146f72",
    ],
};
const VERIFY_BV_EXPR: PinnedConstant = PinnedConstant {
    name: "Std.Tactic.BVDecide.Reflect.verifyBVExpr",
    // Lean 4.33.0.
    fingerprints: &["d92b897e054d74063192b499821a4c02852a1cbb56ec3a0ee50cc84549111828"],
};

/// Why an axiom with the name of a native axiom is not one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NativeAxiomError {
    #[error("its statement is not of the form `{function} _ _ = true`")]
    WrongForm { function: &'static str },
    #[error("the {name} in its statement is not that of a known release of Lean")]
    UnknownDefinition { name: &'static str },
    #[error("its statement is false: the left side reduces to `false`")]
    Refuted,
}

/// `None` unless `axiom` has the name of a native axiom. With `claim_checker`, it tries to refute it.
pub(super) fn check_native_axiom(
    store: &Store,
    environment: &Environment,
    fingerprinter: &mut Fingerprinter,
    axiom: NameId,
    claim_checker: Option<ClaimChecker>,
) -> Option<Result<(), NativeAxiomError>> {
    let function = match find_tactic_name(store, axiom)? {
        "native_decide" | "decide" => &DECIDE,
        "bv_decide" => &VERIFY_BV_EXPR,
        _ => return None,
    };
    let statement = Statement::parse(store, environment.get(axiom)?.ty);
    let statement = statement.ok_or(NativeAxiomError::WrongForm { function: function.name });
    Some(statement.and_then(|statement| {
        statement.check_constants(store, fingerprinter, function)?;
        match claim_checker
            .is_some_and(|checker| statement.is_refutable(store, environment, checker))
        {
            true => Err(NativeAxiomError::Refuted),
            false => Ok(()),
        }
    }))
}

/// The `TACTIC` of a name `PREFIX._native.TACTIC.ax_1_2`, which macro scopes may follow.
fn find_tactic_name(store: &Store, axiom: NameId) -> Option<&str> {
    let get_text = |id| match store.name(id) {
        Name::Str(_, text) => store.text(text),
        _ => "",
    };
    let ancestors = std::iter::successors(Some(axiom), |&id| store.name(id).get_prefix());
    let mut components: Vec<_> = ancestors.map(get_text).collect();
    components.reverse();
    let end = components.iter().position(|&text| text == "_@").unwrap_or(components.len());
    match components[..end] {
        [.., "_native", tactic, last] if super::is_numbered(last, "ax") => Some(tactic),
        _ => None,
    }
}

/// `@eq ty (function _ _) right`, where the four are constants.
struct Statement {
    /// `eq`, `ty`, `right` and `function`.
    constants: [NameId; 4],
    eq_levels: LevelsId,
    ty: TermId,
    /// `@eq ty (function _ _)`.
    predicate: TermId,
}

impl Statement {
    fn parse(store: &Store, statement: TermId) -> Option<Statement> {
        let split_application = |id| match store.term(id) {
            Term::App(function, argument) => Some((function, argument)),
            _ => None,
        };
        let get_constant = |id| match store.term(id) {
            Term::Const(name, levels) => Some((name, levels)),
            _ => None,
        };
        let (predicate, right) = split_application(statement)?;
        let (relation, left) = split_application(predicate)?;
        let (eq, ty) = split_application(relation)?;
        let (function, _) = split_application(split_application(left)?.0)?;
        let (eq, eq_levels) = get_constant(eq)?;
        let constants =
            [eq, get_constant(ty)?.0, get_constant(right)?.0, get_constant(function)?.0];
        Some(Statement { constants, eq_levels, ty, predicate })
    }

    fn check_constants(
        &self,
        store: &Store,
        fingerprinter: &mut Fingerprinter,
        function: &PinnedConstant,
    ) -> Result<(), NativeAxiomError> {
        for (actual, expected) in self.constants.into_iter().zip([&EQ, &BOOL, &TRUE, function]) {
            if store.path(actual) != expected.name {
                return Err(NativeAxiomError::WrongForm { function: function.name });
            }
            let fingerprint = fingerprinter.get_fingerprint(actual).map_or_default(hex::encode);
            if !expected.fingerprints.contains(&&*fingerprint) {
                return Err(NativeAxiomError::UnknownDefinition { name: expected.name });
            }
        }
        Ok(())
    }

    /// Whether `checker` accepts `Eq.refl false` as a proof that the left side equals `false`.
    fn is_refutable(
        &self,
        store: &Store,
        environment: &Environment,
        checker: ClaimChecker,
    ) -> bool {
        let ([eq, bool_name, ..], mut store) = (self.constants, store.clone());
        let refl = Term::Const(store.add_component(Some(eq), "refl"), self.eq_levels);
        let value =
            Term::Const(store.add_component(Some(bool_name), "false"), store.add_levels(&[]));
        let (refl, value) = (store.add(refl), store.add(value));
        let term = [self.ty, value].into_iter().fold(refl, |f, a| store.add(Term::App(f, a)));
        let claimed_type = store.add(Term::App(self.predicate, value));
        checker(&store, environment, term, claimed_type)
    }
}
