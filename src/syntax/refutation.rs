//! The contents of a `Replay`: a propositional refutation over arbitrary propositions.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::TermId;

/// The terms of a `Replay`, and the refutation over them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Replay {
    /// Literal `n` is `atoms[n - 1]`, and `-n` its negation.
    pub atoms: Box<[TermId]>,
    /// One proof for each of the refutation's input clauses.
    pub proofs: Box<[TermId]>,
    pub refutation: Arc<Refutation>,
}

/// Clauses are numbered from 1: the inputs first, then each derived clause.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Refutation {
    pub inputs: Vec<Box<[i32]>>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A clause that follows by unit propagation over the hinted clauses.
    Derive { clause: Box<[i32]>, hints: Box<[u32]> },
    /// Clauses that no later step may use as a hint.
    Delete(Box<[u32]>),
    /// A derivation whose clause keeps the others satisfiable.
    Rat(Box<RatStep>),
}

/// A resolution asymmetric tautology on the first literal of `clause`, the pivot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RatStep {
    pub clause: Box<[i32]>,
    /// The unit propagation that all candidates share.
    pub hints: Box<[u32]>,
    pub candidates: Box<[Candidate]>,
}

/// A clause that contains the negated pivot, and the hints that refute its resolvent.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Candidate {
    pub clause: u32,
    pub hints: Box<[u32]>,
}

/// Hashes only the lengths, so that rebuilding a `Replay` does not read millions of hints.
impl Hash for Refutation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.inputs.len(), self.steps.len()).hash(state);
    }
}
