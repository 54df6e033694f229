//! Statements of compiled modules in Lean's syntax.

use crate::common::Sandbox;

/// Lean parses each of these, so printing one unchanged confirms its precedences and its brackets.
const SIGNATURES: &str = r#"
axiom division {a b c : Nat} (h : c ∣ a) : (a + b) / c = a / c + b / c
axiom renamed ⦃x y z : Nat⦄ (divides : z ∣ x) : (x + y) / z = x / z + y / z
axiom nested : (∃ m : Nat, ∀ (k : Nat), k ≤ m) ∧ ∃ n : Nat, ∀ {j : Nat}, j ≤ n
axiom associativity (a b : Nat) : a - (b - a) - b = (a ^ b) ^ a ^ b % 2
axiom bits (a b : Nat) : a ||| b ^^^ a &&& b <<< 1 ≠ ((a ||| b) &&& a) >>> (b + 1)
axiom negation (a b : Int) : -(-a) * -b < -(a + b) + (-a) ^ 2 - -a ^ 2
axiom logic (p q : Prop) : (p ↔ q) → ¬(p ∧ q) ∨ ¬¬p ∧ (p ∨ q) → ((p → q) → p ↔ (¬p) = ¬q)
axiom booleans (a b : Bool) : ((!a) == b || !(a && b) && (a ^^ b)) = (true != false)
axiom lists (a : Nat) (l : List Nat) : a ∈ a :: (l ++ l) ++ l ∧ [a, 1] ++ [] <+: a :: a :: l
axiom indices (l : List Nat) (h : 0 < List.length l) : l[0 + 1]? = Option.some (l[0]'h)
axiom sorts.{u, v} (α : Type u) (β : Sort (max u v)) (γ : Sort (imax (u + 1) v)) : Type (u + 1) → Type → Type 2 → Prop
axiom pairs (p : (Nat × Nat) × Nat ⊕ { n : Nat // n > 0 }) : p = Sum.inl ((1, 2), 3)
axiom instances.{u} {α : Type u} [Add α] [named : Mul α] (a : α) : a + a * a = a
axiom visibleInstance [inst : Inhabited Nat] : inst = inst
axiom conditional (a : Nat) : (if a = 0 then 1 else 2) + 1 = if a ≥ 1 then a else 0
axiom functions (f : Nat → Nat) : (fun (x y : Nat) => Function.comp (f ∘ f) f x) = fun (x y : Nat) => let z : Nat := y; z
axiom partialApplication : HAdd.hAdd 1 = Nat.succ ∧ @id = fun {α : Type} (a : α) => a
axiom localImplicit (f : ∀ {n : Nat}, Fin n → Prop) (i : Fin 2) : f i
axiom dependentGroup (α : Type) (β : α → Type) (a b : α) (c : β a) (d : β b) : c ≍ d
axiom text : "a\n\"b" = "é"
axiom shadowsConstant (id : Nat) : _root_.id id = id
axiom «two words» («fun» : Nat) : «fun» = 0
"#;

const DECLARATIONS: &str = "
axiom shadows (a : Nat) (f : Nat → Nat → Prop) : let b := a; ∀ a, f a b
axiom anonymous : ∀ [Inhabited Nat], ∀ _ : Nat, ‹Inhabited Nat› = ⟨‹Nat›⟩
inductive Tree.{u} (α : Type u) | leaf | node {size : Nat} (label : α) : Tree α → Tree α
structure Point where (x y : Nat)
def first (a : Nat) := a
def second {b : Nat} := b
def second' (a : Nat) {c : Nat} (_ : Fin c) := a
def curried (a : Nat) : ∀ {c : Nat}, Fin c → Nat := @second' a
def rebound : (a b : Nat) → Nat → Nat := fun _ y z => Nat.add y z
def defaulted : (a : optParam Nat 1) → Nat := fun (x : Nat) => x
theorem usesAxiom : (2 + 1) / 2 = 2 / 2 + 1 / 2 := division ⟨1, rfl⟩
";

#[test]
fn statements_are_printed_as_their_source_writes_them() {
    let sandbox = Sandbox::new();
    let header = "prelude\nimport Init.GetElem\nimport Init.Data.Int.Basic\n\
                  import Init.Data.Nat.Bitwise.Basic\nimport Init.Data.Bool";
    sandbox.compile_module("Main", &format!("{header}{SIGNATURES}{DECLARATIONS}"));
    let show = |arguments: &str| {
        let output = sandbox.run_with_modules(&format!("show --lean-module Main {arguments}"));
        output.assert_exit_code(0).stdout.replace("\n\n", "\n")
    };
    let get_name = |line: &'static str| match line.contains("two words") {
        true => Some("'«two words»'"),
        false => line.split([' ', '.']).nth(1),
    };
    let printed = show(&Vec::from_iter(SIGNATURES.lines().filter_map(get_name)).join(" "));
    assert_eq!(printed, SIGNATURES.trim_start());
    assert_eq!(
        show("shadows anonymous Tree Point.y first second"),
        "axiom shadows (a : Nat) (f : Nat → Nat → Prop) : let b : Nat := a; ∀ (a_1 : Nat), f a_1 b
axiom anonymous [inst : Inhabited Nat] (x : Nat) : inst = Inhabited.mk x
inductive Tree.{u} (α : Type u) : Type u
  | Tree.leaf.{u} {α : Type u} : Tree α
  | Tree.node.{u} {α : Type u} {size : Nat} (label : α) : Tree α → Tree α
def Point.y (self : Point) : Nat :=\n  self.2
def first (a : Nat) : Nat :=\n  a
def second {b : Nat} : Nat :=\n  b\n"
    );
    assert_eq!(
        show("curried rebound defaulted"),
        "def curried (a : Nat) : ∀ {c : Nat}, Fin c → Nat :=\n  @second' a
def rebound (a b : Nat) : Nat → Nat :=\n  fun (z : Nat) => Nat.add b z
def defaulted : optParam Nat 1 → Nat :=\n  fun (x : Nat) => x\n"
    );
    assert_eq!(
        show("shadowsConstant --explicit"),
        "axiom shadowsConstant (id : Nat) : @Eq.{1} Nat (@_root_.id.{1} Nat id) id\n"
    );
    let check = |options| {
        let arguments = format!("--lean-module Main --only usesAxiom --allow-all-axioms {options}");
        sandbox.check_modules(&arguments).assert_exit_code(0)
    };
    check("")
        .assert_contains("theorem usesAxiom : (2 + 1) / 2 = 2 / 2 + 1 / 2\n")
        .assert_contains("division : ∀ {a b c : Nat}, c ∣ a → (a + b) / c = a / c + b / c");
    check("--explicit")
        .assert_contains("theorem usesAxiom : @Eq.{1} Nat (@HDiv.hDiv.{0, 0, 0} Nat Nat Nat (")
        .assert_contains("division : ∀ {a b c : Nat}, @Dvd.dvd.{0} Nat Nat.instDvd c a → @Eq");
}
