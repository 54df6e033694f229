//! The final verdicts on a declaration, from its own results and those of its dependencies.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::check::Checker;
use super::results::Failures;
use super::sorries::SorryMatcher;
use crate::format::InputError;
use crate::format::olean::SymbolId;
use crate::kernel::{Outcome, Verdict};
use crate::policy::ForbiddenAxiom;
use crate::policy::baseline::SorryUse;
use crate::report::model::{Agreement, Row, Status};
use crate::runner::effects::{Effect, EffectTable, find_cause, inherit_verdict};
use crate::runner::pipeline::{apply_manifest, apply_policy, get_anchors};
use crate::runner::rows::build_row;
use crate::runner::workload::Matrix;

/// A declaration, with what checking its module yielded.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub declaration: SymbolId,
    pub position: u32,
    pub dependencies: &'a [SymbolId],
    /// The module's, for each checking column.
    pub failures: &'a [Failures],
    /// Whether a forbidden axiom only passes through it to its dependants, without failing it.
    pub is_exempt: bool,
}

/// What affects one declaration.
pub struct Effects {
    /// For each checking column.
    failures: Vec<Option<Effect>>,
    forbidden_axiom: Option<Effect>,
}

pub struct VerdictBuilder<'a> {
    checker: &'a Checker<'a>,
    /// For each checking column.
    failure_tables: Vec<EffectTable>,
    axiom_table: EffectTable,
    pub forbidden_axioms: FxHashMap<SymbolId, ForbiddenAxiom>,
    /// Present if the policy has a baseline.
    sorry_matcher: Option<SorryMatcher<'a>>,
    /// Of each declaration that has an effect.
    names: FxHashMap<SymbolId, String>,
}

impl<'a> VerdictBuilder<'a> {
    pub fn new(checker: &'a Checker<'a>) -> Self {
        let failure_tables =
            checker.list_checking_indices().map(|_| EffectTable::default()).collect();
        let (axiom_table, forbidden_axioms, names) = Default::default();
        let baseline = checker.panel.policy.sorry_baseline.as_ref();
        let sorry_matcher = baseline.map(|baseline| SorryMatcher::new(checker.library, baseline));
        VerdictBuilder {
            checker,
            failure_tables,
            axiom_table,
            forbidden_axioms,
            sorry_matcher,
            names,
        }
    }

    pub fn into_sorry_uses(self) -> Vec<SorryUse> {
        self.sorry_matcher.map_or_default(|matcher| matcher.uses)
    }

    /// Call this on each declaration in order. `None` if nothing affects it.
    pub fn find_effects(&mut self, subject: Subject) -> Result<Option<Effects>, InputError> {
        let Subject { declaration, position, dependencies, .. } = subject;
        let find_failure = |(table, failures): (&mut EffectTable, &Failures)| {
            let outcome =
                failures.get(&position).map(|(failure, _)| failure.to_verdict().outcome());
            table.add_declaration(declaration, dependencies, outcome)
        };
        let failures: Vec<_> =
            self.failure_tables.iter_mut().zip(subject.failures).map(find_failure).collect();
        let forbidden_axiom = self.find_forbidden_axiom(subject)?;
        let is_affected = forbidden_axiom.is_some() || failures.iter().any(Option::is_some);
        Ok(is_affected.then_some(Effects { failures, forbidden_axiom }))
    }

    fn find_forbidden_axiom(&mut self, subject: Subject) -> Result<Option<Effect>, InputError> {
        let Subject { declaration, dependencies, .. } = subject;
        let outcome = self.forbidden_axioms.contains_key(&declaration).then_some(Outcome::Reject);
        let is_sorry =
            |id: &SymbolId| matches!(self.forbidden_axioms.get(id), Some(ForbiddenAxiom::Sorry));
        let mut dependencies = Cow::from(dependencies);
        if let Some(matcher) = &mut self.sorry_matcher
            && dependencies.iter().any(is_sorry)
            && matcher.add_use(declaration)?
        {
            dependencies.to_mut().retain(|id| !is_sorry(id));
        }
        Ok(self.axiom_table.add_declaration(declaration, &dependencies, outcome))
    }

    /// The row, with no id, of a declaration that nothing affects.
    pub fn build_unaffected_row(&self) -> Row {
        self.build_row(self.list_default_verdicts(), None)
    }

    /// The row, with no id, of `subject`, which is called `name`.
    pub fn build_affected_row(&mut self, subject: Subject, name: &str, effects: &Effects) -> Row {
        self.names.insert(subject.declaration, name.to_owned());
        let (mut verdicts, mut text) = (self.list_default_verdicts(), None);
        let columns = self.checker.list_checking_indices().zip(subject.failures);
        for ((column, failures), effect) in columns.zip(&effects.failures) {
            match effect {
                Some(Effect { via: Some(_), root, outcome, .. }) => {
                    verdicts[column] =
                        inherit_verdict(*outcome, &self.names[root].replace('\n', "\\n"));
                }
                Some(_) => {
                    let (failure, declaration_text) = &failures[&subject.position];
                    (verdicts[column], text) = (failure.to_verdict(), Some(declaration_text));
                }
                None => {}
            }
        }
        // A forbidden axiom is itself accepted. Only its dependants are rejected.
        let axiom_effect =
            effects.forbidden_axiom.filter(|effect| effect.via.is_some() && !subject.is_exempt);
        let mut row = self
            .build_row(verdicts, axiom_effect.map(|effect| &self.forbidden_axioms[&effect.root]));
        row.certificate = text.filter(|_| row.status() == Status::Disagreement).cloned();
        if row.agreement != Agreement::UnanimousAccept {
            let format_id = |id| self.checker.library.format_label(id, self.names[&id].clone());
            let failures = effects.failures.iter().flatten().copied();
            row.cause = find_cause(failures, effects.forbidden_axiom, format_id).map(Box::new);
        }
        row
    }

    fn list_default_verdicts(&self) -> Vec<Verdict> {
        self.checker
            .fixed_verdicts
            .iter()
            .map(|fixed| fixed.clone().unwrap_or(Verdict::Accept))
            .collect()
    }

    /// Applies the policy and then the manifest to `verdicts`.
    fn build_row(&self, verdicts: Vec<Verdict>, violation: Option<&ForbiddenAxiom>) -> Row {
        let panel = self.checker.panel;
        let columns = verdicts.into_iter().map(|verdict| vec![verdict]).collect();
        let mut matrix = Matrix { columns, ..Matrix::default() };
        apply_policy(panel, violation.map(|error| (0, error.clone())), &mut matrix);
        apply_manifest(panel, |_| get_anchors(panel), &mut matrix);
        let row = build_row(String::new(), &panel.columns, matrix.iter_row(0), None);
        Row { theory: self.checker.library.graph.theory, ..row }
    }
}
