//! The independence oracle: a declaration's verdict depends on nothing but its dependencies.
//!
//! A case is checked as an export whose last declaration is its claim, and then again under each
//! [`Variation`]. Every in-process kernel must repeat its own verdicts.

use rustc_hash::FxHashSet;

use super::batch::FuzzBatch;
use super::generate::Generator;
use super::in_process::InProcessPanel;
use crate::format::Export;
use crate::format::notation::Printer;
use crate::kernel::{Outcome, Verdict};
use crate::report::model::{Independence, IndependenceViolation, Variation};
use crate::runner::rows::MAX_CERTIFICATE_BYTES;
use crate::runner::{Panel, Selection, Workload, run_checkers};
use crate::syntax::dependencies::compute_closure;
use crate::syntax::{Certificate, Constant, Environment, Kind, Level, NameId, Store, Term};

/// Every case with declarations is tested up to this number, and one in [`SAMPLE_PERIOD`] after it.
const EXHAUSTIVE_CASE_COUNT: u64 = 10_000;
const SAMPLE_PERIOD: u64 = 8;
const MAX_LISTED_VIOLATIONS: usize = 8;

const BASELINE: Variation = Variation { unrelated: false, only: false, jobs: 1 };
const VARIATIONS: [Variation; 4] = [
    Variation { only: true, ..BASELINE },
    Variation { unrelated: true, ..BASELINE },
    Variation { unrelated: true, only: true, jobs: 1 },
    Variation { unrelated: true, only: false, jobs: 3 },
];

pub fn check_independence(panel: &Panel, batch: &FuzzBatch) -> Independence {
    let (mut oracle, mut result) = (None, Independence::default());
    for (entry, info) in batch.entries.iter().zip(&batch.infos) {
        let is_sampled =
            info.number < EXHAUSTIVE_CASE_COUNT || info.metrics.hash.is_multiple_of(SAMPLE_PERIOD);
        if !is_sampled || entry.certificate.environment.is_empty() {
            continue;
        }
        let oracle = oracle.get_or_insert_with(|| Oracle::new(panel, batch.store.clone()));
        if oracle.panel.columns.is_empty() {
            break;
        }
        let violations = Vec::from_iter(oracle.check_case(info.number, &entry.certificate));
        merge_results(&mut result, Independence { cases: 1, failed: violations.len(), violations });
    }
    result
}

pub fn merge_results(total: &mut Independence, other: Independence) {
    total.cases += other.cases;
    total.failed += other.failed;
    total.violations.extend(other.violations);
    total.violations.sort_by_key(|violation| violation.case);
    total.violations.truncate(MAX_LISTED_VIOLATIONS);
}

struct Oracle {
    /// The in-process columns.
    panel: Panel,
    store: Store,
    unrelated: Vec<Constant>,
    claim_name: NameId,
}

/// An environment, with the index in it of each declaration of the case.
struct Layout {
    environment: Environment,
    indices: Vec<usize>,
}

impl Oracle {
    fn new(panel: &Panel, mut store: Store) -> Oracle {
        let unrelated = Generator::default().generate_unrelated(&mut store);
        let claim_name = store.add_path("Case.claim");
        store.freeze();
        Oracle { panel: InProcessPanel::new(panel).panel, store, unrelated, claim_name }
    }

    fn check_case(
        &mut self,
        case: u64,
        certificate: &Certificate,
    ) -> Option<IndependenceViolation> {
        let layouts = [false, true].map(|unrelated| self.build_layout(certificate, unrelated));
        let baseline = self.compute_outcomes(&layouts[0], BASELINE);
        VARIATIONS.into_iter().find_map(|variation| {
            let layout = &layouts[usize::from(variation.unrelated)];
            let outcomes = self.compute_outcomes(layout, variation);
            // Whether a limit is reached may depend on what a thread has cached.
            let (offset, expected, actual) = (0..baseline.len())
                .filter_map(|offset| Some((offset, baseline[offset]?, outcomes[offset]?)))
                .find(|&(_, a, b)| a != b && a != Outcome::GaveUp && b != Outcome::GaveUp)?;
            let Layout { environment, indices } = layout;
            let name = environment.declaration(indices[offset % indices.len()])[0].name;
            let varied = Certificate { environment: environment.clone(), ..*certificate };
            Some(IndependenceViolation {
                case,
                kernel: self.panel.columns[offset / indices.len()].name.to_string(),
                declaration: self.store.path(name),
                variation,
                expected,
                actual,
                certificate: Printer::new(&self.store, MAX_CERTIFICATE_BYTES)
                    .print_certificate(&varied),
            })
        })
    }

    /// The outcome of each selected declaration of the case, column after column.
    fn compute_outcomes(&mut self, layout: &Layout, variation: Variation) -> Vec<Option<Outcome>> {
        let Layout { environment, indices } = layout;
        let selected = match variation.only {
            true => compute_closure(&self.store, environment, &[environment.len() - 1]),
            false => (0..environment.len()).collect(),
        };
        self.panel.jobs = variation.jobs;
        let export = Export::new(self.store.clone(), environment.clone());
        let selection = Selection { export: &export, file: None, indices: &selected };
        let get_outcomes = |column: Vec<Verdict>| {
            let rows = indices.iter().map(|index| selected.binary_search(index).ok());
            rows.map(move |row| row.map(|row| column[row].outcome()))
        };
        let matrix = run_checkers(&self.panel, Workload::Declarations(selection));
        matrix.columns.into_iter().flat_map(get_outcomes).collect()
    }

    /// The declarations of `certificate` and then its claim. The unrelated ones follow `Nat`, so
    /// that they can mention it, or else come first.
    fn build_layout(&self, certificate: &Certificate, insert_unrelated: bool) -> Layout {
        let original = &certificate.environment;
        let (names, level_params) = collect_names(&self.store, certificate);
        let nat = self.store.find_path("Nat").and_then(|name| original.position(name));
        let insertion_index = nat.map_or(0, |position| original.owner(position) + 1);
        let (ty, kind) = (certificate.claimed_type, Kind::Opaque(certificate.term));
        let claim = [Constant { name: self.claim_name, level_params, ty, kind }];
        let mut layout =
            Layout { environment: Environment::new(original.theory()), indices: Vec::new() };
        for (index, constants) in original.declarations().chain([&claim[..]]).enumerate() {
            if insert_unrelated && index == insertion_index {
                let unused =
                    self.unrelated.iter().filter(|constant| !names.contains(&constant.name));
                unused.for_each(|constant| layout.environment.declare([constant.clone()]));
            }
            layout.indices.push(layout.environment.len());
            layout.environment.declare(constants.iter().cloned());
        }
        layout
    }
}

/// The constants that `certificate` declares or mentions, and its level variables.
fn collect_names(store: &Store, certificate: &Certificate) -> (FxHashSet<NameId>, Box<[NameId]>) {
    let declared = certificate.environment.constants().iter().map(|constant| constant.name);
    let (mut names, mut levels): (FxHashSet<_>, _) = (declared.collect(), Vec::new());
    store.walk(certificate.terms(), |id| match store.term(id) {
        Term::Sort(level) => levels.push(level),
        Term::Proj { structure, .. } => _ = names.insert(structure),
        Term::Const(name, arguments) => {
            names.insert(name);
            levels.extend(store.levels(arguments));
        }
        _ => {}
    });
    let (mut variables, mut visited) = (Vec::new(), FxHashSet::default());
    while let Some(level) = levels.pop() {
        match store.level(level) {
            _ if !visited.insert(level) => {}
            Level::Concrete(_) => {}
            Level::Var(name) => variables.push(name),
            Level::Succ(below) => levels.push(below),
            Level::Max(a, b) | Level::IMax(a, b) => levels.extend([a, b]),
        }
    }
    (names, variables.into())
}
