//! What a declaration inherits from its dependencies: a failure or a forbidden axiom.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::kernel::{Outcome, Rule, Verdict};
use crate::report::model::{Cause, CauseKind};

/// The symbol of a module's declaration, or the index of an export's.
pub type DeclarationId = u32;

/// A failure or a forbidden axiom that a declaration has or inherits.
#[derive(Clone, Copy)]
pub struct Effect {
    /// The verdict on `root`. It is a rejection for an axiom.
    pub outcome: Outcome,
    pub root: DeclarationId,
    /// The next declaration on a shortest path to `root`, unless this is `root`.
    pub via: Option<DeclarationId>,
    distance: u32,
}

impl Effect {
    pub fn from_root(root: DeclarationId, outcome: Outcome) -> Effect {
        Effect { outcome, root, via: None, distance: 0 }
    }

    /// The more severe effect takes precedence, and then the nearer.
    pub fn get_rank(&self) -> impl Ord + use<> {
        (get_severity(self.outcome), Reverse(self.distance))
    }
}

/// The effects of one kind, by declaration. Most declarations have none.
#[derive(Clone, Default)]
pub struct EffectTable(FxHashMap<DeclarationId, Effect>);

impl EffectTable {
    pub fn get_effect(&self, declaration: DeclarationId) -> Option<Effect> {
        self.0.get(&declaration).copied()
    }

    /// The effect that a declaration inherits from `dependencies`. One that comes later, on a cycle,
    /// has none yet.
    fn inherit_effect(&self, dependencies: &[DeclarationId]) -> Option<Effect> {
        if self.0.is_empty() {
            return None;
        }
        let inherit = |&via: &DeclarationId| {
            let effect = self.0.get(&via)?;
            Some(Effect { via: Some(via), distance: effect.distance + 1, ..*effect })
        };
        dependencies.iter().filter_map(inherit).max_by_key(Effect::get_rank)
    }

    /// Records and returns the effect of `declaration`: an inherited one, or else its own `outcome`.
    pub fn add_declaration(
        &mut self,
        declaration: DeclarationId,
        dependencies: &[DeclarationId],
        outcome: Option<Outcome>,
    ) -> Option<Effect> {
        let own_effect = outcome.map(|outcome| Effect::from_root(declaration, outcome));
        let effect = self.inherit_effect(dependencies).or(own_effect)?;
        self.0.insert(declaration, effect);
        Some(effect)
    }
}

/// Of the failures among its dependencies, a declaration inherits the one of greatest severity.
fn get_severity(outcome: Outcome) -> u8 {
    match outcome {
        Outcome::Accept => 0,
        Outcome::Unsupported => 1,
        Outcome::GaveUp | Outcome::Crashed => 2,
        Outcome::Reject => 3,
    }
}

/// The verdict on a declaration that depends on `name`, whose own verdict has `outcome`.
pub fn inherit_verdict(outcome: Outcome, name: &str) -> Verdict {
    let describe_cause = |state| format!("it depends on {name}, which {state}");
    match outcome {
        Outcome::Accept => Verdict::Accept,
        Outcome::Unsupported => Verdict::Unsupported(describe_cause("is not covered").into()),
        Outcome::GaveUp | Outcome::Crashed => {
            Verdict::GaveUp(describe_cause("has no verdict").into())
        }
        Outcome::Reject => {
            Verdict::reject(Some(Rule::UniverseAscent), describe_cause("is rejected"))
        }
    }
}

/// Why a declaration with these effects fails. `None` if a column fails the declaration itself.
pub fn find_cause(
    failures: impl Iterator<Item = Effect>,
    forbidden_axiom: Option<Effect>,
    format_id: impl Fn(DeclarationId) -> String,
) -> Option<Cause> {
    let failures = failures.filter(|effect| effect.outcome != Outcome::Unsupported);
    let (kind, effect) = match failures.max_by_key(|e| (e.via.is_none(), e.get_rank())) {
        Some(effect) => (CauseKind::Declaration, effect),
        None => (CauseKind::Axiom, forbidden_axiom?),
    };
    Some(Cause { kind, via: format_id(effect.via?), root: format_id(effect.root) })
}
