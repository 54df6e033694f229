//! Trivial exports that show which protocol a command speaks, and which formats it reads.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::external::Checker;
use super::ndjson_checker::{DEFAULT_MAX_RESIDENT_BYTES, NdjsonChecker};
use crate::format::Export;
use crate::format::notation::parse_declarations;
use crate::kernel::{Outcome, Verdict};
use crate::syntax::{Store, Theory};

/// For a command that has already failed, so that one that never ends does not delay the report.
const DIAGNOSIS_TIMEOUT: Duration = Duration::from_secs(2);

/// The verdict on an export whose only declaration states that `Prop : Sort level`.
fn check_sort_of_prop(checker: &NdjsonChecker, level: u32, theory: Theory) -> Verdict {
    let (mut store, text) = (Store::default(), format!("def handshake : Sort {level} := Prop"));
    let mut environment = parse_declarations(&mut store, &text).expect("a test reads it");
    environment.set_theory(theory);
    checker.check_export(&Export::new(store, environment))
}

#[derive(Debug, thiserror::Error)]
#[error(
    "it accepts a trivial export in neither format 3.1 nor 3.2. A command for --external-ndjson gets \
     an export as its last argument and exits with status 0 to accept it; one that reads a battery \
     and prints verdicts needs --external. Its answer: {answer}"
)]
pub struct HandshakeError {
    answer: String,
}

/// The editions of the formats in which `command` accepts a trivial export. One that declines it may
/// need a prelude, and is given every edition.
pub fn find_editions(command: &Checker) -> Result<RangeInclusive<Theory>, HandshakeError> {
    let checker = &NdjsonChecker::new(command.clone(), DEFAULT_MAX_RESIDENT_BYTES);
    use Theory::{Lean426, Lean438};
    match [Lean426, Lean438].map(|theory| check_sort_of_prop(checker, 1, theory)) {
        [Verdict::Accept, Verdict::Accept] => Ok(Lean426..=Lean438),
        [Verdict::Accept, _] => Ok(Lean426..=Lean426),
        [_, Verdict::Accept] => Ok(Lean438..=Lean438),
        [Verdict::Unsupported(_), _] | [_, Verdict::Unsupported(_)] => Ok(Lean426..=Lean438),
        [Verdict::Reject(rejection), _] => {
            Err(HandshakeError { answer: format!("exit status 1: {}", rejection.reason) })
        }
        [Verdict::GaveUp(answer) | Verdict::Crashed(answer), _] => {
            Err(HandshakeError { answer: answer.into() })
        }
    }
}

/// Whether `command` fails on a trivial battery, but accepts a valid export and not an invalid one.
pub fn checks_only_exports(command: &Checker) -> bool {
    let text = r#"{"id": "handshake", "term": {"Universe": 0}, "claimed_type": {"Universe": 1}}"#;
    if command.check_certificates(&["handshake"], &[text], 1)[0].outcome() != Outcome::Crashed {
        return false;
    }
    let command = Checker { timeout: command.timeout.min(DIAGNOSIS_TIMEOUT), ..command.clone() };
    let checker = NdjsonChecker::new(command, DEFAULT_MAX_RESIDENT_BYTES);
    let accepts =
        |level, theory| check_sort_of_prop(&checker, level, theory).outcome() == Outcome::Accept;
    [Theory::Lean426, Theory::Lean438]
        .into_iter()
        .any(|theory| accepts(1, theory) && !accepts(2, theory))
}
