//! The nodes of the syntax DAG and their handles.

use std::num::NonZeroU32;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(NonZeroU32);

        impl $name {
            /// The position in its store. Handles are dense, and children precede parents.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }

            #[inline]
            pub(super) const fn from_index(index: usize) -> Self {
                assert!(index < u32::MAX as usize, "a store holds fewer than 2^32 nodes");
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }
        }
    )*};
}

handles! {
    /// A term. Within one store, equal handles mean equal terms up to binder names.
    TermId,
    /// A level.
    LevelId,
    /// A list of levels.
    LevelsId,
    /// A hierarchical name.
    NameId,
    /// A natural number.
    NatId,
    /// A string.
    TextId,
    /// A byte array.
    BytesId,
    /// The contents of a [`Term::Replay`].
    ReplayId,
}

/// A hierarchical name such as `Nat.add`. `None` is the empty prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Anonymous,
    Str(Option<NameId>, TextId),
    Num(Option<NameId>, u64),
    /// An empty prefix that differs from every other. Under it a compiled module's constant is
    /// distinct from equally named ones in other modules, but has the same path and fingerprint.
    /// Formats write it as a component with this text, and only the module reader creates one.
    Scope(TextId),
}

impl Name {
    pub fn get_prefix(self) -> Option<NameId> {
        match self {
            Name::Str(prefix, _) | Name::Num(prefix, _) => prefix,
            Name::Anonymous | Name::Scope(_) => None,
        }
    }
}

/// A `Sort` level: `Prop` is `Sort 0`, and `Universe(l)` is `Sort (Succ l)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Concrete(u64),
    Var(NameId),
    Succ(LevelId),
    Max(LevelId, LevelId),
    IMax(LevelId, LevelId),
}

/// The part of the calculus that a certificate needs, or that a checker covers.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Core,
    Full,
}

/// One node. In `Pi`, `Lam`, `Sigma` and `Refine` the second child is under a binder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// A de Bruijn index.
    Var(u32),
    Sort(LevelId),
    Pi(TermId, TermId),
    Lam(TermId, TermId),
    App(TermId, TermId),
    Sigma(TermId, TermId),
    Pair(TermId, TermId),
    Fst(TermId),
    Snd(TermId),
    Id {
        ty: TermId,
        lhs: TermId,
        rhs: TermId,
    },
    Refl(TermId),
    J {
        motive: TermId,
        base: TermId,
        scrutinee: TermId,
    },
    Refine(TermId, TermId),
    Let {
        ty: TermId,
        value: TermId,
        body: TermId,
    },
    Const(NameId, LevelsId),
    Proj {
        structure: NameId,
        field: u32,
        value: TermId,
    },
    Nat(NatId),
    Str(TextId),
    Bytes(BytesId),
    Replay(ReplayId),
    /// A variable whose binder a checker has opened. No reader produces one, and it has no
    /// type in a certificate.
    Local(u32),
}

impl Term {
    /// A placeholder for an omitted subterm, in a term that is only displayed.
    pub const ELIDED: Term = Term::Local(u32::MAX);

    /// The same term constructor over other children. `replace` gets each child, left to right,
    /// with the number of binders (0 or 1) that this node puts it under. The children of a
    /// `Replay` are in the store: see [`super::Store::children`].
    #[inline(always)]
    pub fn try_map<E>(
        self,
        mut replace: impl FnMut(TermId, u32) -> Result<TermId, E>,
    ) -> Result<Term, E> {
        use Term::*;
        let f = &mut replace;
        Ok(match self {
            Var(_) | Sort(_) | Const(..) | Nat(_) | Str(_) | Bytes(_) | Replay(_) | Local(_) => {
                self
            }
            Pi(a, b) => Pi(f(a, 0)?, f(b, 1)?),
            Lam(a, b) => Lam(f(a, 0)?, f(b, 1)?),
            Sigma(a, b) => Sigma(f(a, 0)?, f(b, 1)?),
            Refine(a, b) => Refine(f(a, 0)?, f(b, 1)?),
            App(a, b) => App(f(a, 0)?, f(b, 0)?),
            Pair(a, b) => Pair(f(a, 0)?, f(b, 0)?),
            Fst(p) => Fst(f(p, 0)?),
            Snd(p) => Snd(f(p, 0)?),
            Refl(a) => Refl(f(a, 0)?),
            Id { ty, lhs, rhs } => Id { ty: f(ty, 0)?, lhs: f(lhs, 0)?, rhs: f(rhs, 0)? },
            J { motive, base, scrutinee } => {
                J { motive: f(motive, 0)?, base: f(base, 0)?, scrutinee: f(scrutinee, 0)? }
            }
            Let { ty, value, body } => {
                Let { ty: f(ty, 0)?, value: f(value, 0)?, body: f(body, 1)? }
            }
            Proj { structure, field, value } => Proj { structure, field, value: f(value, 0)? },
        })
    }

    /// [`Term::try_map`] for a replacement that cannot fail.
    #[inline(always)]
    pub fn map(self, mut replace: impl FnMut(TermId, u32) -> TermId) -> Term {
        let Ok(term) = self
            .try_map(|child, binders| Ok::<_, std::convert::Infallible>(replace(child, binders)));
        term
    }
}
