//! What checking one module yields. It has no inherited failure and no outcome of a policy.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::format::olean::{Findings, Library, Loader, SymbolId};
use crate::kernel::{Outcome, Rule, Verdict};
use crate::runner::cache::encode_value;
use crate::syntax::Kind;

/// A column's own verdict on a declaration that it did not accept, with terms as text.
#[derive(Clone, Serialize, Deserialize)]
pub enum Failure {
    Reject(Option<Rule>, String),
    GaveUp(String),
    Unsupported(String),
    Crashed(String),
}

impl Failure {
    pub fn new(verdict: &Verdict, message: String) -> Option<Failure> {
        Some(match verdict.outcome() {
            Outcome::Accept => return None,
            Outcome::Reject => Failure::Reject(verdict.rule(), message),
            Outcome::GaveUp => Failure::GaveUp(message),
            Outcome::Unsupported => Failure::Unsupported(message),
            Outcome::Crashed => Failure::Crashed(message),
        })
    }

    pub fn to_verdict(&self) -> Verdict {
        match self.clone() {
            Failure::Reject(rule, message) => Verdict::reject(rule, message),
            Failure::GaveUp(message) => Verdict::GaveUp(message.into()),
            Failure::Unsupported(message) => Verdict::Unsupported(message.into()),
            Failure::Crashed(message) => Verdict::Crashed(message.into()),
        }
    }

    /// Whether another run must have the same result. One that a limit or a fault causes need not.
    pub fn is_reproducible(&self) -> bool {
        matches!(self, Failure::Reject(..) | Failure::Unsupported(_))
    }
}

/// A column's failures by the position of their declarations, each with the declaration as text.
pub type Failures = BTreeMap<u32, (Failure, String)>;

pub struct ModuleResult {
    /// The module's [`Links`], encoded, which takes a fraction of the memory.
    pub encoded_links: Vec<u8>,
    /// For each column that checks declarations.
    pub failures: Vec<Failures>,
    pub is_cached: bool,
}

/// The declarations of a module and their direct dependencies. A declaration is identified by the
/// position of its first constant, and a module by its label, so this is valid in any run.
#[derive(Default, Serialize, Deserialize)]
pub struct Links {
    /// In the order of checking, each with the number of its edges.
    declarations: Vec<(u32, u32)>,
    /// Indices in `targets`.
    edges: Vec<u32>,
    /// An index in `target_modules`, and a position.
    targets: Vec<(u32, u32)>,
    target_modules: Vec<String>,
    pub axioms: Vec<u32>,
    pub violations: Vec<String>,
    /// The names of its unsafe and partial constants.
    pub skipped: Vec<String>,
}

impl Links {
    /// `declarations` are those of one module, decoded with their proofs.
    pub fn encode(
        library: &Library,
        loader: &Loader,
        declarations: &[SymbolId],
        findings: &Findings,
    ) -> Vec<u8> {
        let mut links = Links {
            violations: findings.violations.iter().map(ToString::to_string).collect(),
            skipped: findings.list_skipped().cloned().collect(),
            ..Links::default()
        };
        let [mut targets, mut modules] = [(); 2].map(|()| IndexSet::with_hasher(FxBuildHasher));
        for &declaration in declarations {
            let (_, position) = library.locate_symbol(declaration);
            let dependencies = loader.get_dependencies(declaration);
            links.declarations.push((position, dependencies.len() as u32));
            links.edges.extend(dependencies.iter().map(|&id| targets.insert_full(id).0 as u32));
            if loader.get_constants(declaration)[0].kind == Kind::Axiom {
                links.axioms.push(position);
            }
        }
        for (module, position) in targets.into_iter().map(|id| library.locate_symbol(id)) {
            links.targets.push((modules.insert_full(module as u32).0 as u32, position));
        }
        let get_label = |module: u32| library.modules()[module as usize].label.clone();
        links.target_modules = modules.into_iter().map(get_label).collect();
        // This is kept for the whole run, so it must have no spare capacity.
        encode_value(&links).as_slice().to_vec()
    }

    pub fn decode(bytes: &[u8]) -> Links {
        postcard::from_bytes(bytes).expect("this build encoded the links, and their checksum holds")
    }

    pub fn count_declarations(&self) -> usize {
        self.declarations.len()
    }

    /// The dependencies of all declarations, given the first symbol of each module by its label.
    pub fn resolve_edges(&self, offsets: &FxHashMap<&str, SymbolId>) -> Vec<SymbolId> {
        let offsets: Vec<_> = self.target_modules.iter().map(|label| offsets[&**label]).collect();
        let resolve_edge = |&edge: &u32| {
            let (module, position) = self.targets[edge as usize];
            offsets[module as usize] + position
        };
        self.edges.iter().map(resolve_edge).collect()
    }

    /// The position of each declaration, with its part of the resolved `edges`.
    pub fn iter_declarations<'a>(
        &'a self,
        mut edges: &'a [SymbolId],
    ) -> impl Iterator<Item = (u32, &'a [SymbolId])> {
        self.declarations.iter().map(move |&(position, edge_count)| {
            (position, edges.split_off(..edge_count as usize).unwrap_or_default())
        })
    }
}
