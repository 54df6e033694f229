//! Whether a candidate still has the same disagreement.

use super::column::{Column, add_trivial_claim};
use super::effort::Effort;
use super::locate::is_decided;
use crate::format::json::{Labels, format_certificate};
use crate::format::ndjson::format_declarations;
use crate::format::{Bounds, Input, ReadOptions, read_input};
use crate::fuzz::generate::shrink::Sample;
use crate::fuzz::in_process::create_entry;
use crate::fuzz::message::{find_source_location, get_message, summarize_message};
use crate::kernel::{Outcome, Rule, Verdict};
use crate::policy::Policy;
use crate::syntax::{Certificate, Constant, Hint, Kind, Layer, Store};

/// What a sample stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// An export, whose last declaration is the one on which the columns disagree.
    Export,
    /// A certificate, whose claim is the last declaration.
    Certificate,
}

/// The text of a sample, and what a reader makes of it.
pub struct Document {
    pub text: Vec<u8>,
    pub input: Input,
}

/// `certificate` as a sample of [`Form::Certificate`].
pub fn create_certificate_sample(store: &Store, certificate: &Certificate) -> Sample {
    let mut sample = Sample::new(store, &certificate.environment);
    let (name, kind) =
        (sample.store.add_path("_verum.claim"), Kind::Definition(certificate.term, Hint::Opaque));
    sample.declarations.push(vec![Constant {
        name,
        level_params: [].into(),
        ty: certificate.claimed_type,
        kind,
    }]);
    sample.store.freeze();
    sample
}

fn remove_subject(sample: &Sample) -> Sample {
    let mut dependencies = sample.clone();
    dependencies.declarations.pop();
    dependencies
}

impl Form {
    fn create_certificate(self, sample: &Sample) -> Option<(Store, Certificate)> {
        if self == Form::Export {
            return Some(add_trivial_claim(&sample.store, sample.to_environment()));
        }
        let claim = &sample.declarations.last()?[0];
        let environment = remove_subject(sample).to_environment();
        Some((
            sample.store.clone(),
            Certificate { environment, term: claim.value()?, claimed_type: claim.ty },
        ))
    }

    /// `None` if the format cannot express `sample`. An export is written twice, since nodes that
    /// differ only in how a numeral level is stored would be duplicate lines in the first text.
    pub fn write_sample(self, sample: &Sample, bounds: Bounds) -> Option<Document> {
        let read = |text: &[u8]| {
            read_input("reduced", text, ReadOptions { bounds, ..ReadOptions::default() }).ok()
        };
        let write =
            |sample: &Sample| format_declarations(&sample.store, &sample.to_environment()).ok();
        if self == Form::Certificate {
            let (store, certificate) = self.create_certificate(sample)?;
            let text = format_certificate(&store, &certificate, &Labels::default()).ok()? + "\n";
            return Some(Document { input: read(text.as_bytes())?, text: text.into() });
        }
        let Input::Export(export) = read(&write(sample)?)? else { return None };
        let text = write(&Sample::new(&export.store, &export.environment))?;
        Some(Document { text, input: Input::Export(export) })
    }
}

/// The part of a verdict that a reduction preserves.
#[derive(PartialEq, Eq)]
struct Symptom {
    outcome: Outcome,
    rule: Option<Rule>,
    /// An in-process kernel's message without its digits, or the source location in a child's, or
    /// else the summary of an external kernel's.
    detail: String,
}

impl Symptom {
    fn new(column: &Column, verdict: &Verdict) -> Symptom {
        let detail = match find_source_location(verdict) {
            _ if !column.is_child() => {
                get_message(verdict).replace(|c: char| c.is_ascii_digit(), "")
            }
            Some(location) => location.to_owned(),
            None if column.get_spec().is_external() => summarize_message(verdict, |_| false),
            None => String::new(),
        };
        Symptom { outcome: verdict.outcome(), rule: verdict.rule(), detail }
    }
}

pub struct Oracle {
    pub form: Form,
    /// External kernels precede the Lean columns, which are slower to start.
    expectations: Vec<(Column, Symptom)>,
    /// The policy under which the result will be checked, if the original meets it. A result that
    /// did not would be rejected by every column.
    policy: Option<Policy>,
    bounds: Bounds,
}

impl Oracle {
    /// The oracle for `sample`, and `sample` in a store of its own, if `columns` have `outcomes` on it.
    pub fn from_sample(
        (policy, bounds): (&Policy, Bounds),
        (columns, outcomes): (&[Column], &[Outcome]),
        (form, sample): (Form, &Sample),
        effort: &mut Effort,
    ) -> Option<(Oracle, Sample)> {
        let Document { input, .. } = form.write_sample(sample, bounds)?;
        let mut expectations = Vec::new();
        for (column, &outcome) in columns.iter().zip(outcomes).filter(|cell| is_decided(*cell.1)) {
            let symptom = Symptom::new(column, &run_column(column, &input, effort));
            (symptom.outcome == outcome).then(|| expectations.push((column.clone(), symptom)))?;
        }
        expectations.sort_by_key(|(column, _)| column.get_spec().is_lean());
        let sample = read_sample(&input, sample)?;
        let (store, certificate) = form.create_certificate(&sample)?;
        let policy = policy.check_certificate(&store, &certificate).is_ok().then(|| policy.clone());
        let oracle = Oracle { form, expectations, policy, bounds };
        oracle.accepts_dependencies(&sample, effort).then_some((oracle, sample))
    }

    /// The part of [`Oracle::test_sample`] that needs no text and no child process.
    pub fn test_in_process(&self, sample: &Sample) -> bool {
        let Some((store, certificate)) = self.form.create_certificate(sample) else { return false };
        let entry = create_entry(String::new(), certificate, Layer::Full);
        let mut expectations = self.expectations.iter().filter(|(column, _)| !column.is_child());
        expectations.all(|(column, expected)| {
            Symptom::new(column, &column.check_entry(&store, &entry, false)) == *expected
        }) && self
            .policy
            .iter()
            .all(|policy| policy.check_certificate(&store, &entry.certificate).is_ok())
    }

    /// Whether the text of `sample`, an edit of `current`, has each column's symptom.
    pub fn test_sample(&self, sample: &Sample, current: &Sample, effort: &mut Effort) -> bool {
        let Some(Document { input, .. }) = self.form.write_sample(sample, self.bounds) else {
            return false;
        };
        let has_symptom = |(column, expected): &(Column, Symptom)| {
            Symptom::new(column, &run_column(column, &input, effort)) == *expected
        };
        self.expectations.iter().all(has_symptom)
            && (remove_subject(sample).declarations == remove_subject(current).declarations
                || self.accepts_dependencies(sample, effort))
    }

    /// Whether the columns accept an export without its last declaration. Otherwise a kernel that
    /// gives no reason might be rejecting something else, such as a new axiom.
    fn accepts_dependencies(&self, sample: &Sample, effort: &mut Effort) -> bool {
        if self.form == Form::Certificate || sample.declarations.len() < 2 {
            return true;
        }
        let Some(Document { input, .. }) =
            self.form.write_sample(&remove_subject(sample), self.bounds)
        else {
            return false;
        };
        let mut failing =
            self.expectations.iter().filter(|(_, symptom)| symptom.outcome != Outcome::Accept);
        failing.all(|(column, _)| run_column(column, &input, effort).outcome() == Outcome::Accept)
    }
}

fn run_column(column: &Column, input: &Input, effort: &mut Effort) -> Verdict {
    let verdict = column.check_input(input, false);
    effort.run_count += usize::from(column.is_child());
    effort.gave_up_count += usize::from(verdict.outcome() == Outcome::GaveUp);
    verdict
}

/// The sample of `input`, which is the text of `original`, without the quotient constants that the
/// writer put after the subject.
fn read_sample(input: &Input, original: &Sample) -> Option<Sample> {
    let mut sample = match input {
        Input::Battery(battery) => {
            return Some(create_certificate_sample(
                &battery.store,
                &battery.entries[0].certificate,
            ));
        }
        Input::Export(export) => Sample::new(&export.store, &export.environment),
    };
    let subject_path = original.store.path(original.declarations.last()?[0].name);
    let Sample { store, declarations, .. } = &mut sample;
    let is_added = |constants: &mut Vec<Constant>| {
        matches!(constants[0].kind, Kind::Quotient(_))
            && store.path(constants[0].name) != subject_path
    };
    while declarations.pop_if(is_added).is_some() {}
    Some(sample)
}
