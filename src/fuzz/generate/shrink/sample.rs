//! The declarations that are being shrunk, and their size.

use rustc_hash::FxHashSet;

use super::editor::Declarations;
use crate::fuzz::generate::copy::Copier;
use crate::fuzz::generate::editable::EditableCertificate;
use crate::fuzz::generate::transform::make_universe;
use crate::syntax::dependencies::compute_closure;
use crate::syntax::{Constant, Environment, Kind, NameId, Store, Theory};

/// Declarations, of which the last is the subject. Any other is kept only while it is needed.
#[derive(Clone)]
pub struct Sample {
    /// Frozen.
    pub store: Store,
    pub theory: Theory,
    pub declarations: Declarations,
}

/// Lower is simpler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    /// The nodes, and a cost for each constant and level parameter.
    weight: u64,
    complexity: u64,
    pub nodes: u64,
}

pub struct Candidate {
    pub sample: Sample,
    pub size: Size,
    /// Independent of the store.
    pub hash: u64,
}

impl Sample {
    pub fn new(store: &Store, environment: &Environment) -> Sample {
        let declarations = environment.declarations().map(<[_]>::to_vec).collect();
        Sample { store: store.clone(), theory: environment.theory(), declarations }
    }

    pub fn to_environment(&self) -> Environment {
        let mut environment = Environment::new(self.theory);
        self.declarations
            .iter()
            .for_each(|constants| environment.declare(constants.iter().cloned()));
        environment
    }

    /// The subject, the declarations called `root_names`, and their dependencies.
    pub(super) fn list_required(&self, root_names: &FxHashSet<NameId>) -> Vec<usize> {
        let count = self.declarations.len();
        let is_root = |&index: &usize| {
            index + 1 == count || root_names.contains(&self.declarations[index][0].name)
        };
        let roots = Vec::from_iter((0..count).filter(is_root));
        compute_closure(&self.store, &self.to_environment(), &roots)
    }

    pub fn into_candidate(self) -> Candidate {
        let mut store = self.store.clone();
        let (theory, declarations) = (self.theory, self.declarations.clone());
        let leaf = make_universe(&mut store, 0);
        let certificate = EditableCertificate { theory, declarations, term: leaf, claim: leaf };
        let metrics = Copier::default().copy_editable(&store, certificate, &mut Store::default()).1;
        let compute_cost = |constant: &Constant| {
            1 + constant.level_params.len() as u64 + u64::from(constant.kind != Kind::Axiom)
        };
        let cost = self.declarations.iter().flatten().map(compute_cost).sum();
        let nodes = metrics.nodes - 2;
        let size =
            Size { weight: nodes.saturating_add(cost), complexity: metrics.complexity, nodes };
        Candidate { sample: self, size, hash: metrics.hash }
    }
}
