import Verum.Sound.Model.Eval

/-!
The elements of the domain that are types, and their membership relation.
-/

namespace Verum.Model

/-- `Denotes lower T P`: `T` is a type whose members satisfy `P`. `T` may refer to universe `n`,
with the members `Q`, if `lower n Q`. -/
inductive Denotes (lower : Nat → (D → Prop) → Prop) : D → (D → Prop) → Prop
  | empty : T = emptyCode → Denotes lower T fun _ => False
  | univ : T = univCode n → lower n P → Denotes lower T P
  | pi {P : D → Prop} {Q : D → D → Prop} : T = piCode A B → Denotes lower A P →
      (∀ x, P x → Denotes lower (B.app x) (Q x)) → Denotes lower T fun f => ∀ x, P x → Q x (f.app x)
  | sigma {P : D → Prop} {Q : D → D → Prop} : T = sigmaCode A B → Denotes lower A P →
      (∀ x, P x → Denotes lower (B.app x) (Q x)) → Denotes lower T fun p => P p.fst ∧ Q p.fst p.snd
  | id : T = idCode A a b → Denotes lower T fun _ => a = b

/-- The members of universe `n`: the types that refer only to lower universes. -/
def Universe (n : Nat) (T : D) : Prop := ∃ P, Denotes (fun k Q => ∃ _ : k < n, Q = Universe k) T P

/-- `T` is a type of universe `n`, and its members are `P`. -/
abbrev TypeAt (n : Nat) : D → (D → Prop) → Prop := Denotes fun k Q => ∃ _ : k < n, Q = Universe k

theorem universe_iff : Universe n T ↔ ∃ P, TypeAt n T P := by rw [Universe]

theorem TypeAt.mono (h : TypeAt m T P) (le : m ≤ n) : TypeAt n T P := by
  induction h with
  | empty eq => exact .empty eq
  | univ eq h => exact .univ eq ⟨Nat.lt_of_lt_of_le h.1 le, h.2⟩
  | pi eq _ _ A B => exact .pi eq A B
  | sigma eq _ _ A B => exact .sigma eq A B
  | id eq => exact .id eq

theorem TypeAt.unique (h : TypeAt m T P) (g : TypeAt n T P') : P = P' := by
  induction h generalizing P' with
  | empty eq => subst eq; cases g <;> first | rfl | simp at *
  | univ eq h =>
    subst eq
    cases g with
    | univ eq g => simp at eq; rw [h.2, g.2, eq]
    | _ eq => simp at eq
  | pi eq _ _ A B =>
    subst eq
    cases g with
    | pi eq A' B' =>
      simp at eq; obtain ⟨rfl, rfl⟩ := eq; cases A A'
      exact funext fun f => propext (forall_congr' fun x => forall_congr' fun hx => by
        rw [B x hx (B' x hx)])
    | _ eq => simp at eq
  | sigma eq _ _ A B =>
    subst eq
    cases g with
    | sigma eq A' B' =>
      simp at eq; obtain ⟨rfl, rfl⟩ := eq; cases A A'
      exact funext fun p => propext (and_congr_right fun hx => by rw [B _ hx (B' _ hx)])
    | _ eq => simp at eq
  | id eq =>
    subst eq
    cases g with
    | id eq => simp at eq; rw [eq.2.1, eq.2.2]
    | _ eq => simp at eq

/-- `x` is a member of `T`. Only the domain of a Π has to be a type, which matches the rules: they
check the binder type of a `λ`, but not the rest of the type that is assigned to a term. -/
inductive Mem : D → D → Prop
  | univ : T = univCode n → Universe n x → Mem x T
  | pi {P : D → Prop} : T = piCode A B → TypeAt n A P →
      (∀ x, P x → Mem (f.app x) (B.app x)) → Mem f T
  | sigma : T = sigmaCode A B → Mem p.fst A → Mem p.snd (B.app p.fst) → Mem p T
  | id : T = idCode A a b → a = b → Mem x T

theorem not_mem_empty : ¬Mem x emptyCode := by
  intro h; cases h with | _ eq => simp at eq

theorem mem_univ : Mem x (univCode n) ↔ Universe n x := by
  refine ⟨fun h => ?_, .univ rfl⟩
  cases h with
  | univ eq h => simp at eq; exact eq ▸ h
  | _ eq => simp at eq

theorem mem_pi : Mem f (piCode A B) ↔ ∃ n P, TypeAt n A P ∧ ∀ x, P x → Mem (f.app x) (B.app x) := by
  refine ⟨fun h => ?_, fun ⟨_, _, hA, h⟩ => .pi rfl hA h⟩
  cases h with
  | pi eq hA h => simp at eq; obtain ⟨rfl, rfl⟩ := eq; exact ⟨_, _, hA, h⟩
  | _ eq => simp at eq

theorem mem_sigma : Mem p (sigmaCode A B) ↔ Mem p.fst A ∧ Mem p.snd (B.app p.fst) := by
  refine ⟨fun h => ?_, fun h => .sigma rfl h.1 h.2⟩
  cases h with
  | sigma eq g h => simp at eq; obtain ⟨rfl, rfl⟩ := eq; exact ⟨g, h⟩
  | _ eq => simp at eq

theorem mem_id : Mem x (idCode A a b) ↔ a = b := by
  refine ⟨fun h => ?_, .id rfl⟩
  cases h with
  | id eq h => simp at eq; rw [eq.2.1, eq.2.2, h]
  | _ eq => simp at eq

theorem TypeAt.mem_iff (h : TypeAt n T P) : Mem x T ↔ P x := by
  induction h generalizing x with
  | empty eq => exact eq ▸ iff_false_intro not_mem_empty
  | univ eq h => rw [eq, h.2, mem_univ]
  | pi eq hA _ _ B =>
    rw [eq, mem_pi]
    refine ⟨fun ⟨_, _, hA', h⟩ x hx => ?_, fun h => ⟨_, _, hA, fun x hx => (B x hx).2 (h x hx)⟩⟩
    exact (B x hx).1 (h x (TypeAt.unique hA hA' ▸ hx))
  | sigma eq _ _ A B => rw [eq, mem_sigma, A]; exact and_congr_right fun hx => B _ hx
  | id eq => rw [eq, mem_id]

/-- The members of a type are given by `Mem`, so no choice among predicates is needed. -/
theorem mem_univ_iff : Mem T (univCode n) ↔ TypeAt n T (Mem · T) := by
  rw [mem_univ, universe_iff]
  refine ⟨fun ⟨P, h⟩ => ?_, fun h => ⟨_, h⟩⟩
  rwa [show (Mem · T) = P from funext fun _ => propext h.mem_iff]

theorem mem_univ_of (h : TypeAt n T P) : Mem T (univCode n) := mem_univ.2 (universe_iff.2 ⟨P, h⟩)

theorem Mem.app (hf : Mem f (piCode A B)) (hx : Mem x A) : Mem (f.app x) (B.app x) :=
  have ⟨_, _, hA, h⟩ := mem_pi.1 hf
  h x (hA.mem_iff.1 hx)

theorem lt_of_univ_mem (h : Mem (univCode m) (univCode n)) : m < n := by
  have ⟨_, h⟩ := universe_iff.1 (mem_univ.1 h)
  cases h with
  | univ eq h => simp at eq; exact eq ▸ h.1
  | _ eq => simp at eq

end Verum.Model
