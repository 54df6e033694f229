//! DIMACS and LRAT.

use verum::import::ErrorKind::*;

use crate::{BINARY, CNF, LRAT, assert_claim, assert_error, create_unexpected, run_import};

#[test]
fn whitespace_and_comments_are_ignored() {
    let add_bom_and_crlf = |text: &str| format!("\u{feff}\r\n{}", text.replace('\n', "\r\n\r\n"));
    let plain = run_import(CNF, LRAT);
    assert!(plain.is_ok(), "{plain:?}");
    assert_eq!(run_import(add_bom_and_crlf(CNF), add_bom_and_crlf(LRAT)), plain);
    assert_eq!(run_import(CNF.replace(" 0\n-", " 0 -").replace("1 2", "1\nc x\n2"), BINARY), plain);
    for comment in [" 0 c 1 note\n", " 0c 1\n", " c 0\n0\n"] {
        assert_eq!(run_import(CNF.replace(" 0\n", comment), LRAT), plain);
    }
}

#[test]
fn degenerate_clauses_are_imported() {
    assert_claim("p cnf 1 2\n1 0\n0\n", "", "false");
    assert_claim("p cnf 9 3\n9 9 0 1 -1 0 -9 0", "7 5 -5 0 0\n9 0 1 3 0", "x9 ∨ x9");
}

#[test]
fn invalid_lrat_proofs_are_rejected() {
    let non_unit = NonUnitHint { clause: 10, hint: 3 };
    for (old, new, kind, text) in [
        ("4 5 2", "3 5 2", non_unit, "proof:1:1: clause 10 does not follow: hint 3"),
        ("3 6 0", "3 0", MissingConflict(11), "proof:3:1: clause 11 does not follow"),
        ("d 4", "d 7", UnknownClause(7), "clause 7 does not exist, or is deleted"),
        ("11 0", "9 0", InvalidClauseId(9), "clause id 9 is in use"),
    ] {
        assert_error(CNF, LRAT.replace(old, new), 1, kind, text);
    }
    assert_error(CNF.replace("-4 -6", "-4 6"), LRAT, 1, MissingConflict(10), "does not follow");
    assert_error(CNF, &BINARY[..10], 1, MissingEmptyClause, "ends before the empty clause");
}

#[test]
fn malformed_or_unsupported_proofs_are_errors() {
    for drat in ["-1 0\nd -1 -3 0\n0\n", "d 1 2 0\n0\n", "0\n", "a\x03\0d\x03\x07\0a\0", "a\0"] {
        let text = "a DRAT proof, which has no hints: run CaDiCaL with --lrat";
        assert_error(CNF, drat, 2, DratProof, text);
    }
    assert_error(CNF, "10 -1 0", 2, Truncated("a number"), "truncated");
    assert_error(CNF, &BINARY[..4], 2, Truncated("the end of the step"), "truncated");
    assert_error(CNF, &BINARY[..12], 2, Truncated("the end of the step"), "at byte 10: truncated");
    for empty in ["", "\n", "c nothing\n"] {
        assert_error(CNF, empty, 2, EmptyProof, "the proof has no steps");
    }
}

#[test]
fn header_counts_are_validated() {
    let out_of_range = LiteralOutOfRange { literal: 6, max_variable: 5 };
    for (counts, kind, text) in [
        ("6 10", TooFewClauses { declared: 10, found: 9 }, "truncated: 9 of the header's 10"),
        ("6 8", TooManyClauses { declared: 8 }, "problem:11:1: there are more clauses"),
        ("5 9", out_of_range, "literal 6 is out of range"),
    ] {
        assert_error(CNF.replace("6 9", counts), LRAT, 2, kind, text);
    }
}

#[test]
fn text_after_a_carriage_return_in_a_line_is_an_error() {
    let assert_position = |problem: &str, proof: &str, position: &str| {
        let text = format!("{position}: the line continues after '\\r'");
        assert_error(problem, proof, 2, CarriageReturn, &text);
    };
    // CaDiCaL reads the clauses `1` and `1`, which are satisfiable.
    assert_position("p cnf 1 2\n1 0\nc x\r-1 0 %\n1 0\n", "3 0 1 2 0", "problem:3:4");
    assert_position(&format!("c x\r{CNF}"), LRAT, "problem:1:4");
    assert_position(&CNF.replace('\n', "\r"), LRAT, "");
    assert_position(CNF, &format!("c x\r{LRAT}"), "proof:1:4");
    assert_eq!(run_import(format!("c x\r\r\n{CNF}c end\r"), LRAT), run_import(CNF, LRAT));
}

#[test]
fn problems_that_cadical_cannot_parse_are_errors() {
    for (problem, kind, text) in [
        ("\n", EmptyProblem, "problem: the file is empty"),
        ("p cnf 1 2\n1 0\n-1 0\n%\n0\n", EndMarker, "problem:4:1: CaDiCaL does not read `%`"),
        ("p cnf 1 2\n1 0\n-1 0\n0\n", TooManyClauses { declared: 2 }, "than the header's 2"),
        ("p cnf 1 2\n1 0\n-1\n", Truncated("a number"), "truncated"),
    ] {
        assert_error(problem, "3 0 1 2 0", 2, kind, text);
    }
    let header = "the header `p cnf VARIABLES CLAUSES` alone on a line";
    for (problem, expected, found) in [
        ("p cnf 1 2\n1 0\n-1 0\nend\n", "a number", "end"),
        ("p cnf 1 2\n1 0\n-1 0\np cnf 1 1\n", "a number", "p"),
        ("p cnf 1 2\n+1 0\n-1 0\n", "a number", "+1"),
        ("p cnf 1 2\n1 0\n\u{c}-1 0\n", "a number", "\u{c}-1"),
        ("p cnf 1 2 1 0\n-1 0\n", header, "p cnf 1 2 1 0"),
        ("p cnf 1 2c\n1 0\n-1 0\n", header, "p cnf 1 2c"),
        ("p cnf c 7\n1 2\n1 0\n-1 0\n", header, "p cnf c 7"),
    ] {
        let text = format!("expected {expected}, found `{found}`");
        assert_error(problem, "3 0 1 2 0", 2, create_unexpected(expected, found), &text);
    }
}
