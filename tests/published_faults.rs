//! The kinds of bug behind the published proofs of `False` in Lean 4.33.0's kernel. Each
//! rejected certificate has an accepted counterpart, which shows that the rest of it is well typed.

mod common;
mod kernel_cases;

use kernel_cases::*;

/// leanprover/lean4 14806. The casts establish `stuck ≡ reducible` and `reducible ≡ Bool`, in both
/// directions, before K-Axiom-K tests whether `Bool ≡ index`.
#[test]
fn earlier_conversions_are_not_closed_under_transitivity() {
    let (stuck, reducible) = ("Guard.{1} Bool w", "Guard.{1} Bool (expand w)");
    let round_trip = format_casts("Bool.true", &[reducible, stuck, reducible, "Bool"]);
    let format_certificate = |index: &str| {
        let motive = "λ (B : Sort 1) (_ : Eq.{2} (Sort 1) Bool B). Bool";
        let redex = format!("Eq.rec.{{1, 2}} (Sort 1) Bool ({motive}) {round_trip} ({index}) h");
        let binders = format!("(w : Tree) (h : Eq.{{2}} (Sort 1) Bool ({index}))");
        format_equation(&[GUARD, BOOL, EQ].concat(), &binders, "Bool", [&redex, "Bool.true"])
    };
    assert_accepted(&format_certificate(reducible));
    assert_rejected(&format_certificate(stuck), "K-Refl");
}

/// `Hidden w` reduces to `Wrapper`, a structure in `sort` with one field of type `field`. The sort
/// of `Hidden w` is stuck unless `w` is a constructor. The recursor eliminates into any sort, unless
/// `is_large` is false.
fn format_hidden_structure(sort: u32, field: &str, is_large: bool) -> String {
    let (parameters, motive_level) = if is_large { (".{v}", "v") } else { ("", "0") };
    let binders =
        format!("(C : Wrapper → Sort {motive_level}) (c : Π (x : {field}). C (Wrapper.mk x))");
    let guard = format!("Guard.{{{}}} (Sort {sort})", sort + 1);
    let value = format_casts("Wrapper", &[&format!("{guard} (expand w)")]);
    format!(
        "{GUARD}{BOOL}
        inductive Wrapper : Sort {sort} with all [Wrapper], constructors [Wrapper.mk]
        constructor Wrapper.mk : {field} → Wrapper with inductive Wrapper, fields 1
        recursor Wrapper.rec{parameters} : Π {binders} (s : Wrapper). C s
          with all [Wrapper], motives 1, minors 1
          | Wrapper.mk 1 := λ {binders} (x : {field}). c x
        def Hidden : Π (w : Tree). {guard} w := λ (w : Tree). {value} with hint 2"
    )
}

/// `f Y` is inferred to have the type `Y` as written, even if the sort of `Y` is stuck.
fn format_binders(sort: u32) -> String {
    format!("(w : Tree) (f : Π (Y : Guard.{{{}}} (Sort {sort}) (expand w)). Y)", sort + 1)
}

/// leanprover/lean4 14807. Without the check, a `Bool` could be projected out of a proof.
#[test]
fn a_stuck_sort_does_not_permit_a_projection() {
    let format_certificate = |sort: u32, ty: &str| {
        let declarations = format_hidden_structure(sort, "Bool", sort > 0);
        let binders = format_binders(sort);
        format!("{declarations} claim λ {binders}. proj Wrapper 0 (f ({ty})) : Π {binders}. Bool")
    };
    assert_accepted(&format_certificate(1, "Hidden (expand w)"));
    assert_rejected(&format_certificate(0, "Hidden (expand w)"), "K-Projection");
    assert_rejected(&format_certificate(0, "Hidden w"), "K-Projection");
}

/// A field that is a proof may be projected whether or not the value is a proof.
#[test]
fn a_stuck_sort_permits_the_projection_of_a_proof() {
    let field = "(Π (P : Prop). P)";
    let (declarations, binders) = (format_hidden_structure(0, field, true), format_binders(0));
    assert_accepted(&format!(
        "{declarations} claim λ {binders}. proj Wrapper 0 (f (Hidden w)) : Π {binders}. {field}"
    ));
}

/// leanprover/lean4 14843, the same bug where a major premise is expanded by K-Struct-Eta.
#[test]
fn a_stuck_sort_does_not_permit_eta_on_a_major_premise() {
    let format_certificate = |sort: u32, ty: &str| {
        let binders = format_binders(sort);
        let redex = format!(
            "Wrapper.rec.{{1}} (λ (_ : Wrapper). Bool) (λ (_ : Tree). Bool.true) (f ({ty}))"
        );
        let declarations = format_hidden_structure(sort, "Tree", true);
        format_equation(&declarations, &binders, "Bool", [&redex, "Bool.true"])
    };
    assert_accepted(&format_certificate(1, "Hidden (expand w)"));
    assert_rejected(&format_certificate(0, "Hidden w"), "K-Refl");
}

/// leanprover/lean4 14838. Each side has 2⁷⁰ paths to its leaf, which no machine word can count.
#[test]
fn enormous_sharing_overflows_no_counter() {
    let format_certificate = |right_leaf: &str| {
        let mut declarations = format!(
            "{BOOL} opaque join : Bool → Bool → Bool := λ (a b : Bool). a
            abbrev $left0 := Bool.true abbrev $right0 := {}",
            format_casts(right_leaf, &["Bool"])
        );
        for (depth, side) in (0..70).flat_map(|depth| [(depth, "left"), (depth, "right")]) {
            let child = format!("${side}{depth}");
            declarations += &format!("\nabbrev ${side}{} := join {child} {child}", depth + 1);
        }
        format_equation(&declarations, "(_ : Bool)", "Bool", ["$left70", "$right70"])
    };
    assert_accepted(&format_certificate("Bool.true"));
    assert_rejected(&format_certificate("Bool.false"), "K-Refl");
}
