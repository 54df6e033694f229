//! Cases that an incorrect shortcut in evaluation, in reduction or in K-App gets wrong.

use super::workers::DECLARATIONS;
use super::{CHUNK_LENGTH, Limits, NbeChecker, Problem, Rule, Scope, Stop, Store, Tuning};
use crate::format::notation::{parse_declarations, parse_term};

/// Checks each `term : type` in turn on one checker, so that each meets what the earlier ones have
/// cached, and asserts which rule rejects it, if any.
#[track_caller]
fn assert_claims(declarations: &str, claims: &[(&str, &str, Option<Rule>)]) {
    let mut store = Store::default();
    let environment =
        &parse_declarations(&mut store, &format!("{DECLARATIONS}{declarations}")).unwrap();
    let mut parse = |text| parse_term(&mut store, text, []).unwrap();
    let terms: Vec<_> = claims.iter().map(|&(term, ty, _)| (parse(term), parse(ty))).collect();
    let limits = Limits { fuel: 1 << 17, ..Limits::default() };
    let problem = Problem { store: &store, environment, limits, explain: false };
    // Without programs until late, with them from the start, and with a mixture.
    for interpreted_entry_count in [u8::MAX, 0, 1] {
        let mut checker = NbeChecker::new(problem, Default::default());
        checker.tuning = Tuning { interpreted_entry_count, ..Tuning::DEFAULT };
        checker.scope = Scope::from_position(environment.constants().len());
        for (&(term, ty), claim) in terms.iter().zip(claims) {
            let rule = match checker.run_task(|checker| checker.check_claim(term, ty)) {
                Ok(()) => None,
                Err(Stop::Reject(rejection)) => rejection.rule,
                Err(stop) => panic!("{claim:?} stops with {stop:?}"),
            };
            assert_eq!(rule, claim.2, "{claim:?}");
            assert_eq!(
                checker.stack.len(),
                CHUNK_LENGTH,
                "{claim:?} leaves arguments on the stack"
            );
        }
    }
}

/// Asserts that `term` reduces to the number `expected`, and not to its successor.
#[track_caller]
fn assert_computes(declarations: &str, term: &str, expected: u32) {
    let refl = format!("refl ({term})");
    let [right, wrong] = [expected, expected + 1].map(|n| format!("Id Nat ({term}) {n}"));
    assert_claims(declarations, &[(&refl, &right, None), (&refl, &wrong, Some(Rule::Refl))]);
}

fn join_range(count: u32, format_item: impl Fn(u32) -> String) -> String {
    (0..count).map(format_item).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_argument_is_skipped_only_if_no_binder_reads_it() {
    // The counts lie on both sides of the width of the mask, of the near indices, and of a `u8`.
    for count in [3, 33, 66, 258] {
        let binders = join_range(count, |index| format!("x{index}"));
        let arguments = join_range(count, |index| index.to_string());
        let ty = join_range(count, |_| "Nat →".into());
        for index in [0, 1, count - 2, count - 1] {
            let call = format!("(λ (f : {ty} Nat) (n : Nat). f n {})", &arguments[2..]);
            assert_computes("", &format!("{call} (λ ({binders} : Nat). x{index}) 0"), index);
        }
    }
    // Only the domain of a binder that gets no argument reads `A`.
    let ty = "Π (A : Sort 1). A → Nat";
    let function = format!("(λ (f : {ty}) (B : Sort 1). f B) (λ (A : Sort 1) (a : A). 0) Nat");
    let claim = format!("Id (Nat → Nat) ({function}) (λ (a : Nat). Nat.pred 1)");
    assert_claims("", &[(&format!("refl ({function})"), &claim, None)]);
}

#[test]
fn a_key_has_each_of_three_variables() {
    let declarations =
        "def sum : Nat → Nat → Nat → Nat := λ (a b c : Nat). Nat.add a (Nat.add b c)";
    let calls = "Nat.add (Nat.add (sum 1 1 1) (sum 2 1 1)) (Nat.add (sum 2 2 1) (sum 2 2 2))";
    assert_computes(declarations, calls, 18);
}

#[test]
fn a_key_of_three_variables_has_the_levels_too() {
    let declarations = "
axiom tag.{u} : Nat → Nat → Nat → Nat
def tagged.{u} : Nat → Nat → Nat → Nat := λ (a b c : Nat). tag.{u} a b c";
    let [zero, one] = [0, 1].map(|u| format!("Id Nat (tagged.{{{u}}} 1 2 3) (tag.{{0}} 1 2 3)"));
    let refl = "refl (tag.{0} 1 2 3)";
    assert_claims(declarations, &[(refl, &zero, None), (refl, &one, Some(Rule::Refl))]);
}

#[test]
fn a_far_variable_keeps_its_value_after_many_arrows() {
    let arrows = join_range(70, |_| "Nat →".into());
    let declarations = format!(
        "def family : Sort 1 → Sort 1 → Sort 1 := λ (A B : Sort 1). ({arrows} A) → {arrows} B"
    );
    let ty = |a, b| format!("Id (Sort 1) (family Nat Bool) (({arrows} {a}) → {arrows} {b})");
    let refl = "refl (family Nat Bool)";
    let (right, wrong) = (ty("Nat", "Bool"), ty("Bool", "Bool"));
    assert_claims(&declarations, &[(refl, &right, None), (refl, &wrong, Some(Rule::Refl))]);
}

#[test]
fn a_shared_prefix_does_not_hide_a_later_argument() {
    let declarations = "axiom choose : Π (A B : Sort 1) (a : A) (b : B). A";
    let claims = [
        ("choose Nat Bool 0 Bool.true", "Nat", None),
        ("choose Nat Bool 0 0", "Nat", Some(Rule::App)),
        ("choose Nat Bool Bool.true Bool.true", "Nat", Some(Rule::App)),
        // A rejected prefix is not recorded as checked.
        ("choose Nat Bool Bool.true Bool.false", "Nat", Some(Rule::App)),
        ("choose Nat Bool 0 Bool.true 0", "Nat", Some(Rule::App)),
        // A checked prefix has no type until here.
        ("choose Nat Bool", "Nat → Bool → Nat", None),
        ("choose Nat Bool 0", "Nat → Nat", Some(Rule::NormalForm)),
    ];
    assert_claims(declarations, &claims);
}

#[test]
fn each_argument_of_a_long_spine_is_checked() {
    let declarations = format!("axiom f : Π (A : Sort 1). {} A", join_range(40, |_| "A →".into()));
    for position in 0..=40 {
        let get_argument = |index| if index == position { "Bool.true" } else { "0" }.into();
        let term = format!("f Nat {}", join_range(40, get_argument));
        assert_claims(&declarations, &[(&term, "Nat", (position < 40).then_some(Rule::App))]);
    }
}

#[test]
fn abbreviations_that_unfold_together_are_compared_at_each_step() {
    // The fuel does not suffice to reduce the major premise.
    let body = "λ (n : Nat). select (Nat.beq (fold Nat n (λ (_ r : Nat). r) 1000000000) 0)";
    let declarations = format!(
        "def select : Bool → Nat := λ (b : Bool). Bool.rec.{{1}} (λ (_ : Bool). Nat) 0 1 b with hint abbrev
def first : Nat → Nat := {body} with hint 1
def second : Nat → Nat := {body} with hint 1"
    );
    assert_claims(&declarations, &[("refl (first 0)", "Id Nat (first 0) (second 0)", None)]);
}

#[test]
fn applied_projections_are_compared_before_their_structures_are_reduced() {
    // The fuel does not suffice to reduce `slow`.
    let declarations = "
inductive S : Sort 1 with all [S], constructors [S.mk]
constructor S.mk : (Nat → Nat) → (Nat → Nat) → S with inductive S, fields 2
def fast : S := S.mk Nat.succ Nat.pred with hint 1
def slow : S := fold S fast (λ (_ : Nat) (r : S). r) 1000000000 with hint 2
def fast_alias : S := fast with hint 3
def slow_alias : S := slow with hint 3";
    for (left, right, expected) in [
        ("(proj S 0 slow) 1", "(proj S 0 slow_alias) 1", None),
        ("(proj S 0 fast) 1", "(proj S 0 fast_alias) 2", Some(Rule::Refl)),
        ("(proj S 0 fast) 1", "(proj S 1 fast_alias) 1", Some(Rule::Refl)),
    ] {
        let (term, ty) = (format!("refl ({left})"), format!("Id Nat ({left}) ({right})"));
        assert_claims(declarations, &[(&term, &ty, expected)]);
    }
}

#[test]
fn only_a_case_split_skips_its_minor_premises() {
    let binders = "(n z y : Nat) (s : Nat → Nat)";
    // `split 3 10 20 Nat.succ` takes the second minor premise, with the field 2 and the call 10 or more.
    for (minors, expected_at_zero, expected_at_three) in [
        ("z (λ (m _ : Nat). s m) n", 10, 3),
        ("y (λ (m _ : Nat). s m) n", 20, 3),
        ("z (λ (_ r : Nat). s r) n", 10, 13),
        ("z (λ (m _ : Nat). s n) n", 10, 4),
        ("z (λ (m _ : Nat). s (s m)) n", 10, 4),
        ("z (λ (m _ : Nat). m) n", 10, 2),
        ("z (λ (_ : Nat). s) n", 10, 13),
        ("z (λ (m _ : Nat). s m) y", 20, 20),
        ("n (λ (m _ : Nat). s m) (Nat.pred n)", 0, 2),
    ] {
        let declarations = format!(
            "def split : Π {binders}. Nat := λ {binders}. Nat.rec.{{1}} (λ (_ : Nat). Nat) {minors}"
        );
        assert_computes(&declarations, "split 0 10 20 Nat.succ", expected_at_zero);
        assert_computes(&declarations, "split 3 10 20 Nat.succ", expected_at_three);
    }
}

#[test]
fn a_stuck_case_split_keeps_its_levels_and_its_arguments() {
    // Reducing the outer major premise runs the same program at another level.
    let declarations = "
axiom b : Bool
def choose.{u} : Π (A : Sort u). Bool → A → A → A :=
  λ (A : Sort u) (c : Bool) (x y : A). Bool.rec.{u} (λ (_ : Bool). A) x y c";
    let term = "choose.{2} (Sort 1) (choose.{1} Bool b Bool.true Bool.false) Nat Bool";
    let major = "Bool.rec.{1} (λ (_ : Bool). Bool) Bool.true Bool.false b";
    let [right, wrong] = ["Nat Bool", "Bool Nat"].map(|minors| {
        format!("Id (Sort 1) ({term}) (Bool.rec.{{2}} (λ (_ : Bool). Sort 1) {minors} ({major}))")
    });
    let refl = format!("refl ({term})");
    assert_claims(declarations, &[(&refl, &right, None), (&refl, &wrong, Some(Rule::Refl))]);
}

#[test]
fn an_argument_that_one_function_skips_is_evaluated_for_the_next() {
    let declarations = "def call : (Nat → Nat) → Nat → Nat := λ (f : Nat → Nat) (n : Nat). f (Nat.succ (Nat.succ n))";
    let [skips, reads] = ["(λ (_ : Nat). 0)", "(λ (m : Nat). m)"];
    for (first, second, expected) in [(skips, reads, 9), (reads, skips, 9), (reads, reads, 18)] {
        let calls =
            format!("Nat.add (call {first} 7) (Nat.add (call {second} 7) (call {reads} 1))");
        assert_computes(declarations, &calls, expected + 3);
    }
}
