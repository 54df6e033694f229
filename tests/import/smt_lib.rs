//! The semantics of SMT-LIB scripts.

use verum::import::ErrorKind::*;

use crate::{SYMBOLS, assert_claim, assert_error, is_refuted};

#[test]
fn unsupported_or_ill_formed_scripts_are_errors() {
    let create_mismatch = |expected: &str, found: &str| SortMismatch {
        expected: expected.into(),
        found: found.into(),
    };
    let late_command = |name: &str| CommandAfterCheckSat(name.into());
    let (integers, logic) =
        ("(set-logic QF_LIA) (declare-const n Int)", UnsupportedLogic("QF_LIA".into()));
    for (command, kind, text) in [
        (integers, logic.clone(), "`QF_LIA` is not supported"),
        (integers, logic, "only QF_UF; see line 4: the sort `Int`"),
        ("(assert (< a b))", UnknownSymbol("<".into()), "problem:4:10: `<`"),
        ("(assert (= a 1))", UnsupportedToken("1".into()), "`1`"),
        ("(declare-const v (_ BitVec 8))", UnknownSort("BitVec".into()), "`BitVec`"),
        ("(assert (forall ((x U)) p))", UnsupportedToken("forall".into()), "`forall`"),
        ("(push 1)", UnsupportedCommand { name: "push".into(), argument_count: 1 }, "`push`"),
        ("(check-sat-assuming (p)) (check-sat)", late_command("check-sat"), "after `check-sat`"),
        (
            "(check-sat) (check-sat-assuming (p))",
            late_command("check-sat-assuming"),
            "after `check-sat`",
        ),
        ("(assert (as p U))", create_mismatch("U", "Bool"), "has the sort Bool"),
        ("(assert ((as g Bool) p))", create_mismatch("Bool", "U"), "has the sort U"),
        ("(assert (as p Int))", UnknownSort("Int".into()), "`Int`"),
        ("(check-sat) (assert false)", late_command("assert"), "after `check-sat`"),
        ("(declare-const |a| U)", DuplicateDeclaration("a".into()), "already declared"),
        ("(declare-const and Bool)", DuplicateDeclaration("and".into()), "already declared"),
        ("(assert (let ((x p) (x q)) x))", DuplicateBinding("x".into()), "bound again"),
        ("(assert (let ((f a)) (= (f a) a)))", AppliedVariable("f".into()), "takes no arguments"),
        ("(assert (= a p))", create_mismatch("U", "Bool"), "has the sort Bool"),
        ("(assert (= f f))", HigherOrderTerm("f".into()), "is a function"),
        ("(assert (not p q))", OperatorArity { name: "not".into(), found: 2 }, "cannot take 2"),
        ("(define-fun h ((x Bool)) Bool (h x))", UnknownSymbol("h".into()), "not declared"),
        (
            "(define-fun h ((x Bool)) Bool (! x :named n))",
            OpenNamedTerm("n".into()),
            "cannot contain a parameter",
        ),
    ] {
        assert_error(format!("{SYMBOLS}{command}"), "", 2, kind, text);
    }
    let problem = format!("{SYMBOLS}(exit) (assert false)");
    assert_error(problem, "(assume h false)", 1, InvalidAssumption("h".into()), "does not assert");
}

#[test]
fn terms_have_smt_lib_semantics() {
    let definitions = "(define-fun first ((a U) (b U)) U a) (define-fun k () U a)
        (define-fun second ((a U) (b U)) U (first b a))";
    let is_valid = |formula| is_refuted(definitions, &format!("(not {formula})"));
    for tautology in [
        "(= (=> p q r) (=> p (=> q r)))",
        "(= (= p q r) (and (= p q) (= q r)))",
        "(= (distinct a b c) (not (or (= a b) (= b c) (= a c))))",
        "(not (distinct p q r))",
        "(not (distinct (g p) (g q) (g r)))",
        "(= (f (ite p a b)) (ite p (f a) (f b)))",
        "(= (let ((a b) (b a)) (first b a)) a)",
        "(= (let ((a b)) k) |a|)",
        "(= (second a b) b)",
        "(= ((as f U) (as a U)) (f a))",
    ] {
        assert!(is_valid(tautology), "{tautology}");
    }
    for non_tautology in [
        "(= (=> p q r) (=> (=> p q) r))",
        "(= (= p q r) (= (= p q) r))",
        "(= (distinct a b c) (and (distinct a b) (distinct b c)))",
        "(=> (= (g p) (g q)) (= p q))",
        "(= (let ((a b) (b a)) b) b)",
        "(= (second a b) a)",
    ] {
        assert!(!is_valid(non_tautology), "{non_tautology}");
    }
}

#[test]
fn assumptions_are_part_of_the_claim() {
    let problem = format!("{SYMBOLS}(assert (=> p q)) (check-sat-assuming (p (not q)))");
    let proof = "(assume a0 (=> p q)) (assume a1 p) (assume a2 (not q))
        (step t (cl) :premises (a0 a1 a2))";
    assert_claim(&problem, proof, "p ⇒ q\n  p\n  ¬q");
    let weaker = problem.replace("(not q)", "");
    assert_error(
        weaker,
        proof,
        1,
        InvalidAssumption("a2".into()),
        "`a2` assumes what the problem does not",
    );
}

#[test]
fn sort_definitions_are_expanded() {
    let sorts = "(declare-sort List 1) (define-sort Second (X U) U)
        (define-sort Twice (X) (List (Second U (List X))))";
    let problem = format!(
        "{SYMBOLS}{sorts} (declare-fun h ((Twice Bool) (Second Bool U)) (Second U Bool)) (assert false)"
    );
    let proof = "(assume h false) (step t (cl) :premises (h))";
    assert_claim(problem, proof, "h : (List (List Bool)) → U → Bool");
    let doubling =
        |n| format!("(define-sort D{} (X) (Second (D{n} (List X)) (D{n} (Set X))))", n + 1);
    let doubling: String = (0..40).map(doubling).collect();
    let exponential =
        format!("(declare-sort Set 1) (define-sort D0 (X) U) {doubling} (declare-const x (D40 U))");
    let arity_mismatch = ArityMismatch { name: "Twice".into(), expected: 1, found: 2 };
    let sort_limit = LimitExceeded { quantity: "the sort count", limit: 100_000 };
    let recursive = "(define-sort Loop (X) (Loop X)) (declare-const x (Loop U))";
    for (commands, kind, text) in [
        (recursive, UnknownSort("Loop".into()), "`Loop` is not declared"),
        ("(define-sort Both (X X) X)", DuplicateBinding("X".into()), "`X` cannot be bound again"),
        ("(declare-const x (Twice U U))", arity_mismatch, "takes 1 arguments, not 2"),
        (&exponential, sort_limit, "exceeds the limit of 100000"),
    ] {
        assert_error(format!("{SYMBOLS}{sorts}{commands}"), proof, 2, kind, text);
    }
}

#[test]
fn deep_and_shared_terms_are_imported() {
    let depth = 20_000;
    assert!(is_refuted("", &format!("{}false{}", "(not ".repeat(depth), ")".repeat(depth))));
    let doubling = "(let ((a (ite p a (f a))) (b (ite p b (f b)))) ".repeat(60);
    assert!(is_refuted("", &format!("(and p (= a b) {doubling}(distinct a b){})", ")".repeat(60))));
}

#[test]
fn text_after_a_carriage_return_in_a_comment_is_an_error() {
    let proof = "(assume h false) (step t (cl) :rule hole :premises (h))";
    // To cvc5, the assertion is part of the comment.
    let problem = "; x\r(assert false)\n";
    assert_error(problem, proof, 2, CarriageReturn, "problem:1:4: the line continues after");
    let commented = format!("; x\r{proof}\n");
    assert_error("(assert false)", commented, 2, CarriageReturn, "proof:1:4: the line continues");
    assert_claim("; x\r\n(assert\rfalse) ; end\r", proof, "false");
}
