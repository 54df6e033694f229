//! The inputs that a column is not given. Its verdict on them is `unsupported`.

use super::panel::{Backend, CheckerSpec, LEAN_KERNEL};
use super::workload::CertificateJob;
use crate::format::ndjson::TranslationError;
use crate::kernel::Verdict;
use crate::syntax::{Layer, Step, Store, Term, TermId, Theory};

/// What an input needs and a column lacks.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Gap {
    #[error("it covers only the core layer")]
    FullLayer,
    #[error("it does not cover the edition {}", .0.name())]
    Edition(Theory),
    #[error("it does not cover byte literals")]
    ByteLiteral,
    #[error("it does not cover RAT steps")]
    RatStep,
    #[error("it has no export: {0}")]
    Translation(#[from] TranslationError),
    #[error("it has no export: its translation is not known to have the same verdict")]
    UnfaithfulTranslation,
    #[error(
        "it checks Lean exports but prints no verdicts for a battery; pass it as --external-ndjson"
    )]
    ExportsOnly,
}

impl CheckerSpec {
    /// The verdict on `job`, if the column is not given it.
    pub(super) fn exclude_certificate(&self, job: &CertificateJob) -> Option<Verdict> {
        let certificate = &job.entry.certificate;
        let theory = certificate.environment.theory();
        let gap = match self.editions.certificates {
            _ if job.entry.layer > self.layer => Gap::FullLayer,
            latest if !self.covers_edition(theory, latest) => Gap::Edition(theory),
            Theory::Lean438 => return None,
            _ if self.as_ndjson().is_some() => return None,
            _ => find_later_syntax(job.store, certificate.terms())?,
        };
        Some(self.report_gap(gap))
    }

    /// The verdict on each declaration of an export in `theory`, if the column is not given it.
    pub(crate) fn exclude_export(&self, theory: Theory) -> Option<Verdict> {
        match self.layer {
            Layer::Core => Some(self.report_gap(Gap::FullLayer)),
            Layer::Full => (!self.covers_edition(theory, self.editions.exports))
                .then(|| self.report_gap(Gap::Edition(theory))),
        }
    }

    /// The verdict on each declaration of compiled modules in `theory`, if `lean_kernel` lacks that
    /// edition. It would answer so itself, but only after both passes over each module.
    pub fn exclude_modules(&self, theory: Theory) -> Option<Verdict> {
        (self.name == LEAN_KERNEL && theory != Theory::default())
            .then(|| self.report_gap(Gap::Edition(theory)))
    }

    fn covers_edition(&self, theory: Theory, latest: Theory) -> bool {
        let is_too_early =
            matches!(self.backend, Backend::Ndjson { earliest, .. } if theory < earliest);
        theory <= latest && !is_too_early
    }

    pub(super) fn report_gap(&self, gap: Gap) -> Verdict {
        let has_option = self.checks_whole_export() && !matches!(gap, Gap::FullLayer);
        let hint = if has_option { " (if it does, pass --external-theory lean-4.38)" } else { "" };
        Verdict::Unsupported(format!("{gap}{hint}").into())
    }
}

/// A byte literal or a RAT step under `roots`.
fn find_later_syntax(store: &Store, roots: impl Iterator<Item = TermId>) -> Option<Gap> {
    let has_rat_step = |replay| {
        store.replay(replay).refutation.steps.iter().any(|step| matches!(step, Step::Rat(_)))
    };
    let mut gap = None;
    store.walk(roots, |term| match store.term(term) {
        Term::Bytes(_) => gap = Some(Gap::ByteLiteral),
        Term::Replay(replay) if has_rat_step(replay) => gap = Some(Gap::RatStep),
        _ => {}
    });
    gap
}
