//! Building rejections. Labels and messages are computed only once a premise has failed.

use std::fmt::Display;

use super::check::{Premise, Subject};
use super::checker::{Aborted, NbeChecker, Result};
use super::code::CodeId;
use super::error::CheckError;
use super::value::{Tag, Value};
use crate::kernel::{Rejection, Rule, Stop};
use crate::syntax::{NameId, Term, TermId};

impl NbeChecker<'_> {
    #[cold]
    pub fn reject_task<T>(
        &mut self,
        rule: Rule,
        error: CheckError,
        term: Option<TermId>,
    ) -> Result<T> {
        let reason = error.to_string().into();
        let rejection = Rejection { rule: Some(rule), reason, place: term, mismatch: None };
        self.stop = Some(Stop::Reject(Box::new(rejection)));
        self.last_error = Some(error);
        Err(Aborted)
    }

    #[cold]
    pub fn reject_at<T>(&mut self, subject: Subject, rule: Rule, error: CheckError) -> Result<T> {
        self.reject_task(rule, error, Some(self.codes[subject.0].term))
    }

    /// Rejects because the type of `subject` does not reduce to what `expected` describes.
    #[cold]
    pub fn reject_type_head<T>(
        &mut self,
        subject: Subject,
        rule: Rule,
        expected: &'static str,
    ) -> Result<T> {
        self.reject_at(subject, rule, CheckError::UnexpectedTypeHead { expected })
    }

    /// Rejects `projection`, which is ill typed or else exposes the field `data` of a proof.
    #[cold]
    pub fn reject_projection<T>(&mut self, projection: Subject, data: Option<Value>) -> Result<T> {
        let get_field = |value: Value| self.codes.projections.get(self.heap[value].b).1;
        let (structure, field) = (self.describe_head(projection.0), get_field(projection.1));
        let error = match data.map(get_field) {
            Some(data_field) => CheckError::DataProjection { structure, field, data_field },
            None => CheckError::InvalidProjection { structure, field },
        };
        self.reject_at(projection, Rule::Projection, error)
    }

    /// Rejects with the error that `build_error` returns, unless `condition` holds.
    #[inline]
    pub fn require_premise(
        &mut self,
        condition: bool,
        rule: Rule,
        build_error: impl FnOnce(&Self) -> CheckError,
    ) -> Result<()> {
        if condition { Ok(()) } else { self.reject_task(rule, build_error(self), None) }
    }

    /// The premise `found ≡ expected`, about `subject`.
    #[inline(always)]
    pub fn require_def_eq(
        &mut self,
        subject: Subject,
        found: Value,
        expected: Value,
        describe: impl FnOnce(&Self) -> (Rule, CheckError),
    ) -> Result<()> {
        if self.is_def_eq(found, expected)? {
            return Ok(());
        }
        self.reject_mismatch(subject, found, expected, describe)
    }

    #[cold]
    #[inline(never)]
    fn reject_mismatch(
        &mut self,
        subject: Subject,
        found: Value,
        expected: Value,
        describe: impl FnOnce(&Self) -> (Rule, CheckError),
    ) -> Result<()> {
        let mismatch = self.explain.then(|| self.quote_mismatch(found, expected));
        let (rule, error) = describe(self);
        let result = self.reject_at(subject, rule, error);
        if let Some(Stop::Reject(rejection)) = &mut self.stop {
            rejection.mismatch = mismatch;
        }
        result
    }

    /// Requires that `field`, a count or flag of the constant `name`, is the derived one.
    pub fn require_metadata<T: PartialEq + Display>(
        &mut self,
        (rule, name): (Rule, NameId),
        field: &'static str,
        declared: T,
        expected: T,
    ) -> Result<()> {
        self.require_premise(declared == expected, rule, |this| CheckError::MetadataMismatch {
            name: this.store.label(name),
            field,
            declared: declared.to_string(),
            expected: expected.to_string(),
        })
    }

    /// Like [`NbeChecker::require_metadata`], for a list of names.
    pub fn require_names(
        &mut self,
        (rule, name): (Rule, NameId),
        field: &'static str,
        declared: &[NameId],
        expected: &[NameId],
    ) -> Result<()> {
        self.consume_fuel(declared.len() / 16)?;
        self.require_premise(declared == expected, rule, |this| {
            let [declared, expected] = [declared, expected].map(|names| {
                let labels: Vec<_> = names.iter().map(|&name| this.store.label(name)).collect();
                format!("[{}]", labels.join(", "))
            });
            CheckError::MetadataMismatch { name: this.store.label(name), field, declared, expected }
        })
    }

    /// The name of the constant at `position`, for a message.
    pub fn get_label(&self, position: u32) -> String {
        self.store.label(self.get_constant(position).name)
    }

    /// The constant or the structure that `code` names, for a message.
    pub fn describe_head(&self, code: CodeId) -> String {
        match self.store.term(self.codes[code].term) {
            Term::Const(name, _) | Term::Proj { structure: name, .. } => self.store.label(name),
            _ => "(unnamed)".into(),
        }
    }

    pub fn describe_premise(&self, premise: Premise) -> (Rule, CheckError) {
        use CheckError::*;
        match premise {
            Premise::Claim => (Rule::NormalForm, ClaimMismatch),
            Premise::Value(rule) => (rule, ValueMismatch),
            Premise::Argument(application) => (Rule::App, self.describe_argument(application)),
            Premise::LambdaBody => (Rule::PiIntro, BodyMismatch),
            Premise::Component(rule, index) => (rule, ComponentMismatch { index }),
            Premise::Endpoint(index) => (Rule::PathForm, EndpointTypeMismatch { index }),
            Premise::ReflArgument => (Rule::Refl, ReflCarrierMismatch),
            Premise::BaseCase => (Rule::J, BaseCaseMismatch),
            Premise::Atom(atom) => (Rule::SmtReplay, AtomNotProp { atom }),
            Premise::ClauseProof(clause) => (Rule::SmtReplay, ClauseProofMismatch { clause }),
        }
    }

    fn describe_argument(&self, application: CodeId) -> CheckError {
        let (mut head, mut index) = (self.codes[application].left(), 0);
        while self.codes[head].tag == Tag::App {
            (head, index) = (self.codes[head].left(), index + 1);
        }
        let function = match self.codes[head].tag {
            Tag::Const => self.describe_head(head),
            _ => "the function".into(),
        };
        CheckError::ArgumentMismatch { function, index }
    }
}
