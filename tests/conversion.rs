//! The conventions of the test for conversion, where Lean 4.33's kernel has others. The cases on
//! which it agrees are in `battery/regressions/order-of-conversion.json`.

mod common;
mod kernel_cases;

use kernel_cases::*;

const STUCK_PROP: &str = "Guard.{0} P w";
const REDUCIBLE_PROP: &str = "Guard.{0} P (expand w)";

#[test]
fn proofs_are_convertible_when_reduction_makes_their_types_inconvertible() {
    let binders = format!("(w : Tree) (P : Prop) (p : P) (e : {STUCK_PROP})");
    let cast = format_casts("p", &[REDUCIBLE_PROP]);
    for sides in [[&cast, "e"], ["e", &cast], ["p", "e"]] {
        assert_accepted(&format_equation(GUARD, &binders, REDUCIBLE_PROP, sides));
    }
}

#[test]
fn proofs_that_are_lambdas_are_convertible_without_comparing_their_domains() {
    let ty = format!("{REDUCIBLE_PROP} → Q");
    let left = format_casts("λ (_ : P). q", &["P → Q"]);
    let right = format_casts(&format!("λ (_ : {STUCK_PROP}). r"), &[&format!("{STUCK_PROP} → Q")]);
    let binders = "(w : Tree) (P Q : Prop) (q r : Q)";
    assert_accepted(&format_equation(GUARD, binders, &ty, [&left, &right]));
}

/// `X` is a proposition only through a cast, so the sort of the type of `f X` is stuck.
#[test]
fn proof_irrelevance_needs_a_determined_sort_before_or_after_reduction() {
    let sort = "Guard.{1} Prop (expand w)";
    let binders = format!(
        "(w : Tree) (X : Guard.{{1}} Prop w) (f : Π (Y : {sort}). Y) (g : Π (Y : {sort}). Tree → Y)"
    );
    let ty = format_casts("X", &[sort]);
    let [left, right] = ["f X", "g X w"].map(|term| format_casts(term, &[&ty]));
    assert_accepted(&format_equation(GUARD, &binders, &ty, [&left, &right]));
    assert_rejected(&format_equation(GUARD, &binders, &ty, ["f X", "g X w"]), "K-Refl");
}

#[test]
fn an_undetermined_sort_does_not_fail_a_comparison_by_congruence() {
    let sort = "Guard.{2} (Sort 1) (expand w)";
    let binders = format!(
        "(w : Tree) (X : Guard.{{2}} (Sort 1) w) (f : Π (Y : {sort}). Tree → Σ (_ : Y). Prop)"
    );
    let (ty, sides) = (format_casts("X", &[sort]), ["fst (f X w)", "fst (f X (expand w))"]);
    assert_accepted(&format_equation(GUARD, &binders, &ty, sides));
}

#[test]
fn function_eta_does_not_need_the_type_of_the_function() {
    let ty = "Guard.{1} (Prop → Prop) (expand w)";
    let binders = "(w : Tree) (f g : Guard.{1} (Prop → Prop) w)";
    let lambda = format!("λ (p : Prop). {} p", format_casts("f", &[ty]));
    assert_accepted(&format_equation(GUARD, binders, ty, [&lambda, "f"]));
    assert_rejected(&format_equation(GUARD, binders, ty, [&lambda, "g"]), "K-Refl");
}

/// A certificate that `Eq.rec` reduces on `h : Bool = source`, once cast to `Bool = target`.
fn format_k_reduction(source: &str, target: &str) -> String {
    let format_eq = |right: &str| format!("Eq.{{2}} (Sort 1) Bool ({right})");
    let major = format_casts("h", &[&format_eq("Guard.{1} Bool (expand w)"), &format_eq(target)]);
    let motive = format!("λ (B : Sort 1) (_ : {}). Bool", format_eq("B"));
    let redex = format!("Eq.rec.{{1, 2}} (Sort 1) Bool ({motive}) Bool.true ({target}) {major}");
    let binders = format!("(w : Tree) (h : {})", format_eq(source));
    format_equation(&[GUARD, BOOL, EQ].concat(), &binders, "Bool", [&redex, "Bool.true"])
}

#[test]
fn axiom_k_applies_if_any_type_of_the_major_premise_matches() {
    let stuck = "Guard.{1} Bool w";
    assert_accepted(&format_k_reduction("Bool", stuck));
    assert_accepted(&format_k_reduction(stuck, "Bool"));
    assert_rejected(&format_k_reduction(stuck, stuck), "K-Refl");
}

/// The weak head normal form of `by_induction n` takes `n` steps. Lean's kernel accepts this too.
#[test]
fn axiom_k_does_not_unfold_a_major_premise_whose_type_suffices() {
    let (zero_is, refl) = ("Eq.{1} Nat 0", "Eq.refl.{1} Nat 0");
    let theorem = format!(
        "theorem by_induction : Nat → {zero_is} 0 :=
           Nat.rec.{{0}} (λ (_ : Nat). {zero_is} 0) ({refl}) (λ (_ : Nat) (h : {zero_is} 0). h)"
    );
    let motive = format!("λ (m : Nat) (_ : {zero_is} m). Nat");
    let redex = format!("Eq.rec.{{1, 1}} Nat 0 ({motive}) n 0 (by_induction {})", u64::MAX);
    let declarations = [NAT, EQ, &theorem].concat();
    assert_accepted(&format_equation(&declarations, "(n : Nat)", "Nat", [&redex, "n"]));
}
