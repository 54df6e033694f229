//! What kernel A charges fuel for.

mod common;
mod kernel_cases;
#[allow(dead_code)] // Only the benchmark reads the sizes.
#[path = "../benches/speed/shape_inputs.rs"]
mod shape_inputs;

use common::{Sandbox, get_outcomes};
use kernel_cases::*;

#[track_caller]
fn assert_outcome(certificate: &str, fuel: u64, expected: &str) {
    let options = format!("--kernel proof_checker --allow-all-axioms --fuel {fuel}");
    let row = check_certificate(certificate, &options);
    assert_eq!(get_outcomes(&row), [expected], "{}", row["verdicts"]);
}

/// The type of `$function` is cached, but each of the 500 redexes has its 1,000 binders scanned.
#[test]
fn scanning_the_binders_of_a_redex_spends_fuel() {
    let mut certificate = format!(
        "{NAT} abbrev $function := λ ({}: Nat). 0
        abbrev $type := {}Nat
        opaque consume : $type → Nat → Nat := λ (_ : $type) (n : Nat). n
        claim ",
        "_ ".repeat(1000),
        "Nat → ".repeat(999),
    );
    certificate.extend((0..500).map(|index| format!("consume ($function {index}) (")));
    certificate += &format!("0{} : Nat", ")".repeat(500));
    assert_outcome(&certificate, 200_000, "gave_up");
    assert_outcome(&certificate, 1_000_000, "accept");
}

/// Lean's own definitions of `Nat.add`, `mul`, `div`, `mod` and `gcd`, and a `Nat.pow`.
fn load_arithmetic() -> String {
    let command = "show --lean-module Init.Data.Nat.Lcm Nat.lcm --certificate";
    let certificate = Sandbox::new().run_verum(command).assert_exit_code(0).stdout;
    let (declarations, _) = certificate.rsplit_once("\nclaim").unwrap();
    let pow = "def Nat.pow : Nat → Nat → Nat :=
        λ (a b : Nat). Nat.rec.{1} (λ (_ : Nat). Nat) 1 (λ (_ r : Nat). Nat.mul r a) b\n";
    [declarations, "\n", if declarations.contains("def Nat.pow :") { "" } else { pow }].concat()
}

#[test]
fn expensive_results_are_cached_by_operation_and_operands() {
    let declarations = load_arithmetic()
        + "abbrev $m := Nat.add (Nat.pow 3 400000) 5
           abbrev $n := Nat.pow 3 200000\n";
    let assert_equation = |left: &str, right: &str, expected| {
        let certificate = format_equation(&declarations, "(_ : Nat)", "Nat", [left, right]);
        assert_outcome(&certificate, 3_000_000, expected);
    };
    // The fuel suffices for a few divisions, not for 50.
    let sum_remainders = |format_dividend: fn(u32) -> String| {
        (0..50).fold("0".to_owned(), |sum, index| {
            format!("Nat.add ({sum}) (Nat.mod ({}) $n)", format_dividend(index))
        })
    };
    let repeated = sum_remainders(|index| format!("Nat.add $m (Nat.mul 0 {index})"));
    assert_equation(&repeated, "250", "accept");
    assert_equation(&sum_remainders(|index| format!("Nat.add $m {index}")), "1475", "gave_up");
    for both in ["(Nat.div $m $n) (Nat.mod $m $n)", "(Nat.mod $m $n) (Nat.div $m $n)"] {
        assert_equation(&format!("Nat.add {both}"), "Nat.add $n 5", "accept");
    }
    let other_operands = "Nat.add (Nat.mod $m $n) (Nat.mod $m (Nat.mul 3 $m))";
    assert_equation(other_operands, "Nat.add $m 5", "accept");
}

#[test]
fn the_gcd_of_two_maximal_numbers_fits_in_the_default_fuel() {
    let number = format!("Nat.pow 2 {}", verum::Limits::default().literal_bits - 1);
    let gcd = format!("Nat.gcd ({number}) ({number})");
    let certificate = format_equation(&load_arithmetic(), "(_ : Nat)", "Nat", [&gcd, &number]);
    assert_outcome(&certificate, verum::Limits::default().fuel, "accept");
}

/// In `lean-4.38`, the structures `Twice A` of two fields of type `A`, and `Unit`.
fn format_structures() -> String {
    let flags = "projections, eta, large_elimination";
    let unit = UNIT.replacen("[Unit.mk]", &format!("[Unit.mk], {flags}"), 1);
    let binders = "(A : Sort 1) (C : Twice A → Sort v) (c : Π (a b : A). C (Twice.mk A a b))";
    format!(
        "theory \"lean-4.38\" {unit}
        inductive Twice : Sort 1 → Sort 1 with all [Twice], constructors [Twice.mk], params 1, {flags}
        constructor Twice.mk : Π (A : Sort 1). A → A → Twice A with inductive Twice, params 1, fields 2
        recursor Twice.rec.{{v}} : Π {binders} (t : Twice A). C t
          with all [Twice], params 1, motives 1, minors 1
          | Twice.mk 2 := λ {binders} (a b : A). c a b\n"
    )
}

/// Each type has 2⁶⁰ leaves. A definition fills the cache for `Unit` before the claim uses `leaf`.
#[test]
fn unit_like_types_are_cached_by_their_parameters() {
    let nest = |leaf| format!("{}{leaf}{}", "Twice (".repeat(60), ")".repeat(60));
    let declarations = format!(
        "{} def first : Π (x y : {ty}). Id ({ty}) x y := λ (x y : {ty}). refl x\n",
        format_structures(),
        ty = nest("Unit")
    );
    for (leaf, expected) in [("Prop → Unit", "accept"), ("Prop", "reject")] {
        let ty = nest(leaf);
        let certificate = format_equation(&declarations, &format!("(x y : {ty})"), &ty, ["x", "y"]);
        assert_outcome(&certificate, 100_000, expected);
    }
}

#[test]
fn the_benchmark_shapes_take_linear_fuel() {
    const SIZE: usize = 2000;
    let quadratic_shapes = ["lets in binder types", "called continuations"];
    for shape in shape_inputs::SHAPES.iter().filter(|shape| !quadratic_shapes.contains(&shape.name))
    {
        let options = format!("--kernel proof_checker --allow-all-axioms --fuel {}", 400 * SIZE);
        let row = check_certificate(&(shape.generate)(SIZE), &options);
        let expected = if shape.is_accepted { "accept" } else { "reject" };
        assert_eq!(get_outcomes(&row), [expected], "{}", shape.name);
    }
}

/// `slow` takes 2⁴⁰ steps to reach a constructor, and has a greater height than `choose`.
fn format_slow_number() -> String {
    format!(
        "{NAT} {BOOL}
        def choose : Bool → Nat → Nat → Nat :=
          λ (c : Bool) (t e : Nat). Bool.rec.{{1}} (λ (_ : Bool). Nat) e t c with hint 1
        def slow : Nat := $fold 0 (λ (_ r : Nat). r) 1099511627776 with hint 2\n"
    )
}

#[test]
fn an_application_unfolds_to_its_argument_before_that_is_evaluated() {
    for (sides, expected) in [
        (["choose Bool.true slow 0", "slow"], "accept"),
        (["slow", "choose Bool.true slow 0"], "accept"),
        (["choose Bool.false slow 0", "slow"], "gave_up"),
        (["choose Bool.false one 0", "one"], "reject"),
    ] {
        let declarations = format_slow_number() + "def one : Nat := 1 with hint 2\n";
        let certificate = format_equation(&declarations, "(_ : Nat)", "Nat", sides);
        assert_outcome(&certificate, 50_000, expected);
    }
}

/// The last two cases compare their arguments again, after the speculative attempt has failed.
#[test]
fn expensive_arguments_are_not_compared_if_unfolding_discards_them() {
    let declarations = format_slow_number()
        + "def count : Nat → Nat := λ (n : Nat). $fold n (λ (_ r : Nat). r) 500 with hint 2
           def wrap : Nat → Nat := λ (n : Nat). Nat.succ n with hint 3\n";
    for (sides, expected) in [
        (["choose Bool.false slow 0", "choose Bool.false 1 0"], "accept"),
        (["wrap (choose Bool.false slow 0)", "wrap (choose Bool.false 1 0)"], "accept"),
        (["choose Bool.true slow 0", "choose Bool.true 1 0"], "gave_up"),
        (["wrap (count 1)", "wrap 1"], "accept"),
        (["wrap (count 1)", "wrap 2"], "reject"),
    ] {
        let certificate = format_equation(&declarations, "(_ : Nat)", "Nat", sides);
        assert_outcome(&certificate, 100_000, expected);
    }
}

#[test]
fn applied_projections_are_compared_before_their_operands_are_evaluated() {
    let minor = "(c : Π (f : Nat → Nat). C (Fn.mk f))";
    let declarations = format!(
        "{} inductive Fn : Sort 1 with all [Fn], constructors [Fn.mk]
        constructor Fn.mk : (Nat → Nat) → Fn with inductive Fn, fields 1
        recursor Fn.rec.{{v}} : Π (C : Fn → Sort v) {minor} (t : Fn). C t
          with all [Fn], motives 1, minors 1
          | Fn.mk 1 := λ (C : Fn → Sort v) {minor} (f : Nat → Nat). c f
        def create : Nat → Fn := λ (n : Nat).
          Nat.rec.{{1}} (λ (_ : Nat). Fn) (Fn.mk Nat.succ) (λ (_ : Nat) (r : Fn). r) n with hint 3
        def alias : Nat → Fn := λ (n : Nat). create n with hint 4\n",
        format_slow_number()
    );
    for (sides, expected) in [
        (["proj Fn 0 (alias slow) x", "proj Fn 0 (create slow) x"], "accept"),
        (["proj Fn 0 (create slow) x", "proj Fn 0 (alias slow) x"], "accept"),
        (["proj Fn 0 (alias 0) x", "proj Fn 0 (create 0) y"], "reject"),
        (["proj Fn 0 (alias x) x", "proj Fn 0 (create y) x"], "reject"),
    ] {
        let certificate = format_equation(&declarations, "(x y : Nat)", "Nat", sides);
        assert_outcome(&certificate, 50_000, expected);
    }
}

/// Both sides have the same binders and bodies after a `let`, whose values may differ.
#[test]
fn lets_between_binders_are_compared_by_their_values() {
    for rest in ["v", "Π (_ : v). p", "Π (_ : p). v"] {
        let format_side = |value| format!("Π (p q : Prop). let v : Prop := {value}; {rest}");
        for (value, expected) in [("(λ (r : Prop). r) p", "accept"), ("q", "reject")] {
            let sides = [&*format_side("p"), &format_side(value)];
            assert_outcome(&format_equation("", "(_ : Prop)", "Prop", sides), 10_000, expected);
        }
    }
}

/// The type of the last component mentions the second and the third, of its own tuple.
#[test]
fn each_component_of_a_tuple_has_its_own_type() {
    let binders = "(s t : Σ (x y z : Prop). Σ (_ : Id Prop y z). Prop)";
    let format_type = |left, right| format!("Id Prop (fst ({left})) (fst ({right}))");
    let first_type = format_type("snd s", "snd (snd s)");
    for (ty, expected) in [
        (format_type("snd t", "snd (snd t)"), "accept"),
        (first_type.clone(), "reject"),
        (format_type("snd t", "snd t"), "reject"),
    ] {
        let certificate = format!(
            "λ {binders}. (fst (snd (snd (snd s))), fst (snd (snd (snd t))))
              : Π {binders}. Σ (_ : {first_type}). {ty}"
        );
        assert_outcome(&certificate, 10_000, expected);
    }
}

/// Field 0 is a proof only if `u` is 0, and field 2 never is. Each is mentioned by the next.
#[test]
fn used_fields_of_a_proof_are_checked_once_for_each_value() {
    let fields = "(x : T) (h : Q.{u} T x) (p : Prop) (i : p → p)";
    let binders =
        format!("(T : Sort u) (C : S.{{u}} T → Prop) (c : Π {fields}. C (S.mk.{{u}} T x h p i))");
    let declarations = format!(
        "axiom Q.{{u}} : Π (T : Sort u). T → Prop
        inductive S.{{u}} : Sort u → Prop with all [S], constructors [S.mk], params 1
        constructor S.mk.{{u}} : Π (T : Sort u) {fields}. S.{{u}} T with inductive S, params 1, fields 4
        recursor S.rec.{{u}} : Π {binders} (s : S.{{u}} T). C s
          with all [S], params 1, motives 1, minors 1
          | S.mk 4 := λ {binders} {fields}. c x h p i
        axiom P : Prop
        axiom s : S.{{0}} P
        axiom other : S.{{0}} P
        axiom data : S.{{1}} Prop"
    );
    for (second, expected) in [("1 other", "accept"), ("1 data", "reject"), ("3 s", "reject")] {
        let pairs = format!("fst (P, (proj S 1 s, proj S {second}))");
        assert_outcome(&format!("{declarations} claim {pairs} : Prop"), 10_000, expected);
    }
}
