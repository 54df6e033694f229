//! The report as JUnit XML.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::details::{format_axiom, format_finding};
use super::selection::group_rows;
use super::statements::{format_heading, format_id, format_statement_verdict, is_failure};
use super::summary::{format_theories, list_totals};
use super::text::{NO_AXIOM, describe_failure, format_verdict};
use crate::report::escape::{escape_line, escape_multiline};
use crate::report::model::{Problem, Report, Row, StatementVerdict, Status};

pub fn write_junit(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut document = quick_junit::Report::new(format!("verum {}", report.gate));
    document.set_time(Duration::from_secs_f64(report.duration_ms / 1000.0));
    document.add_test_suite(build_run_suite(report));
    for (name, rows) in group_rows(report).into_iter().filter(|(_, rows)| !rows.is_empty()) {
        let build_row_case = |row: &Row| {
            build_case(&escape_line(&row.id), report.get_row_status(row), || {
                (escape_line(describe_failure(row)).into(), format_finding(row))
            })
        };
        document.add_test_suite(build_suite(report, name, rows.into_iter().map(build_row_case)));
    }
    if !report.statement_verdicts.is_empty() {
        let cases = report.statement_verdicts.iter().map(build_statement_case);
        document.add_test_suite(build_suite(report, "statements", cases));
    }
    // `serialize` would hide the kind of an I/O error, by which the caller detects a closed pipe.
    out.write_all(document.to_string().map_err(io::Error::other)?.as_bytes())
}

/// A case for the verdict, so that the tests pass only if the run does, and one for each problem.
fn build_run_suite(report: &Report) -> TestSuite {
    let mut verdict = build_case("verdict", report.status, || {
        (format_verdict(report).into(), list_totals(report).join("\n"))
    });
    verdict.system_out = report.axioms.as_deref().map(|uses| match uses {
        [] => NO_AXIOM.into(),
        _ => uses.iter().map(format_axiom).collect::<Vec<_>>().join("\n\n").into(),
    });
    let problems = report.problems.iter().zip(1..).map(|(Problem { status, message }, number)| {
        build_case(&format!("problem {number}"), *status, || {
            let message = escape_multiline(message, 0);
            (message.lines().next().unwrap_or_default().into(), message)
        })
    });
    let mut suite = build_suite(report, "run", [verdict].into_iter().chain(problems));
    suite.add_properties(format_theories(report).map(|names| ("theory".to_owned(), names)));
    let notes: Vec<_> = report.notes.iter().map(|note| escape_line(note)).collect();
    suite.system_out = (!notes.is_empty()).then(|| notes.join("\n").into());
    suite
}

fn build_statement_case(verdict: &StatementVerdict) -> TestCase {
    let text = escape_multiline(&format_statement_verdict(verdict), 0);
    let mut case = build_case(&escape_line(&format_id(verdict)), verdict.outcome.status(), || {
        (escape_line(&format_heading(verdict)).into(), text.clone())
    });
    case.system_out = (!is_failure(verdict)).then(|| text.into());
    case
}

fn build_suite(report: &Report, name: &str, cases: impl Iterator<Item = TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(format!("{}.{name}", report.gate));
    for mut case in cases {
        case.classname = Some(suite.name.clone());
        suite.add_test_case(case);
    }
    suite
}

/// `format_failure` returns the one-line message and the description of a case that does not pass.
fn build_case(
    name: &str,
    status: Status,
    format_failure: impl FnOnce() -> (String, String),
) -> TestCase {
    let (kind, type_name) = match status {
        Status::Passed => return TestCase::new(name, TestCaseStatus::success()),
        Status::NoVerdict => (NonSuccessKind::Error, "no verdict"),
        Status::Failed => (NonSuccessKind::Failure, "failed"),
        Status::Disagreement => (NonSuccessKind::Failure, "disagreement"),
    };
    let (message, description) = format_failure();
    let mut result = TestCaseStatus::non_success(kind);
    result.set_type(type_name).set_message(message).set_description(description);
    TestCase::new(name, result)
}
