//! Listing the axioms in use.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use crate::format::{Battery, Export};
use crate::policy::axiom_sets::{EMPTY_SET, InverseIndex, SetId, SetTable};
use crate::policy::baseline::{SORRY_FINGERPRINT, SorryUse};
use crate::policy::{Classifier, RegistryEntry};
use crate::report::model::{AxiomUse, DependantSegment, ExportDependants, Permission, Status};
use crate::runner::axiom_use::{create_axiom_printer, describe_axiom};
use crate::runner::sorries::find_sorry_uses;
use crate::runner::{ReportBuilder, Selection};
use crate::syntax::dependencies::{MarkPropagator, find_used_axioms};
use crate::syntax::{Constant, Kind};

/// What the use of a forbidden axiom does to a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enforcement {
    /// Nothing: to a gate that only compares kernels, a unanimous rejection is not a failure.
    ListOnly,
    Fail,
}

/// The axioms that declarations of an export depend on.
pub(super) struct ExportAxioms<'a> {
    selection: Selection<'a>,
    /// Whether `dependants` covers all of `selection`.
    is_complete: bool,
    axioms: Vec<(&'a Constant, SetId)>,
    dependants: Arc<ExportDependants>,
}

impl<'a> ExportAxioms<'a> {
    /// If `roots` are given, it has the axioms of just these declarations, and an axiom among them
    /// counts as used. `prefix` precedes the name of each dependant.
    pub fn new(selection: Selection<'a>, roots: Option<&[usize]>, prefix: &str) -> Self {
        let format_label = |&index: &usize| match selection.export.format_label(index) {
            label if prefix.is_empty() => label,
            label => [prefix, &label].concat(),
        };
        let Export { store, environment, .. } = selection.export;
        let get_head = |index: usize| &environment.declaration(index)[0];
        let (mut table, mut marks) = (SetTable::default(), MarkPropagator::new(store, environment));
        let (mut sets, mut axioms) = (vec![EMPTY_SET; environment.len()], Vec::new());
        for &index in selection.indices {
            let inherited =
                marks.compute_inherited_mark(index, |left, right| table.compute_union(left, right));
            let mut inclusive = inherited;
            if get_head(index).kind == Kind::Axiom {
                let singleton = table.add_singleton();
                axioms.push((get_head(index), singleton));
                inclusive = table.compute_union(inherited, singleton);
            }
            marks.push_mark(inclusive);
            sets[index] = if roots.is_some() { inclusive } else { inherited };
        }
        let dependants =
            roots.unwrap_or(selection.indices).iter().filter(|&&i| sets[i] != EMPTY_SET);
        let dependants = Arc::new(ExportDependants {
            names: dependants.clone().map(format_label).collect(),
            index: InverseIndex::new(&table, dependants.map(|&index| sets[index])),
        });
        ExportAxioms { selection, is_complete: roots.is_none(), axioms, dependants }
    }

    pub fn add_to_report(self, enforcement: Enforcement, report: &mut ReportBuilder) {
        let ExportAxioms { selection, is_complete, axioms, dependants } = self;
        let Export { store, environment, .. } = selection.export;
        report.axiom_uses.get_or_insert_default();
        let sorry_uses = find_sorry_uses(selection, &report.panel.policy).into_values();
        let sorry_uses = sorry_uses.map(|(_, sorry_use)| sorry_use).collect();
        let is_sorry_excused = record_sorry_uses(sorry_uses, is_complete, enforcement, report);
        let mut classifier = Classifier::new(&report.panel.policy, store, environment);
        let mut printer = create_axiom_printer(selection.export, report.panel);
        for (axiom, singleton) in axioms {
            if dependants.index.count_dependants(singleton) > 0 {
                let segment = DependantSegment::Export(dependants.clone(), singleton);
                let mut axiom_use =
                    describe_axiom(store, &mut classifier, axiom, Some(&mut printer));
                apply_baseline(&mut axiom_use, is_sorry_excused);
                record_use(axiom_use, segment, enforcement, report);
            }
        }
    }
}

/// Lists the axioms of the certificates of `battery` that are not expected to be rejected.
pub fn list_battery_axioms(
    battery: &Battery,
    enforcement: Enforcement,
    report: &mut ReportBuilder,
) {
    report.axiom_uses.get_or_insert_default();
    let (store, policy) = (&battery.store, &report.panel.policy);
    for entry in battery.entries.iter().filter(|entry| entry.expected != Some(false)) {
        let environment = &entry.certificate.environment;
        let mut classifier = LazyCell::new(|| Classifier::new(policy, store, environment));
        for axiom in find_used_axioms(store, &entry.certificate) {
            let segment = DependantSegment::Certificate(entry.id.clone());
            let axiom_use = describe_axiom(store, &mut classifier, axiom, None);
            record_use(axiom_use, segment, enforcement, report);
        }
    }
}

/// Adds the `uses` of one input, which are all that it has if `is_complete`. Returns whether it has
/// some and the baseline excuses each.
pub(super) fn record_sorry_uses(
    uses: Vec<SorryUse>,
    is_complete: bool,
    enforcement: Enforcement,
    report: &mut ReportBuilder,
) -> bool {
    let Some(baseline) = &report.panel.policy.sorry_baseline else { return false };
    let (excused, new): (Vec<_>, Vec<_>) = uses.into_iter().partition(|entry| entry.is_excused);
    let is_excused = !excused.is_empty() && new.is_empty();
    if enforcement == Enforcement::Fail && !new.is_empty() {
        let entries = BTreeSet::from_iter(new.iter().map(|new| new.entry.replace('\n', "\\n")));
        let message = format!(
            "the sorry baseline has no entry for {} (to add them: --write-sorry-baseline FILE)",
            Vec::from_iter(entries).join(", ")
        );
        report.add_problem(Status::Failed, message);
    }
    let outcome = report.axiom_flags.sorry_baseline.get_or_insert_default();
    outcome.used.extend(excused.into_iter().map(|sorry_use| sorry_use.entry));
    outcome.missing.extend(new.into_iter().map(|sorry_use| sorry_use.entry));
    if is_complete {
        outcome.unused = &baseline.entries - &outcome.used;
    }
    is_excused
}

pub(super) fn apply_baseline(axiom_use: &mut AxiomUse, is_sorry_excused: bool) {
    if is_sorry_excused && axiom_use.axiom.fingerprint == SORRY_FINGERPRINT {
        axiom_use.permitted_by = Permission::Baseline;
    }
}

pub(super) fn record_use(
    axiom_use: AxiomUse,
    segment: DependantSegment,
    enforcement: Enforcement,
    report: &mut ReportBuilder,
) {
    let RegistryEntry { name, fingerprint, statement, .. } = &axiom_use.axiom;
    if enforcement == Enforcement::Fail && axiom_use.permitted_by == Permission::None {
        let label = name.replace('\n', "\\n");
        report
            .add_problem(Status::Failed, format!("the axiom {label} is in use but not permitted"));
    }
    // An axiom that mentions an undeclared constant has no fingerprint.
    let identity = if fingerprint.is_empty() { statement } else { fingerprint };
    let uses = report.axiom_uses.get_or_insert_default();
    let is_forbidden = axiom_use.permitted_by == Permission::None;
    let listed = uses.entry((name.clone(), identity.clone())).or_insert(axiom_use);
    listed.dependants.push(segment);
    // A baseline can excuse one input and not another.
    if is_forbidden {
        listed.permitted_by = Permission::None;
    }
}
