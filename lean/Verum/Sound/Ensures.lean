import Verum.Check.Monad

/-!
Postconditions of checker computations: partial correctness, in the style of Hoare logic.
-/

namespace Verum.Check

/-- For every budget, if `x` returns `a` then `P a`. -/
structure Ensures (x : M α) (P : α → Prop) : Prop where
  of_ok : ∀ {budget a remaining}, x budget = .ok a remaining → P a

theorem bind_eq (x : M α) (f : α → M β) :
    (x >>= f) n = match x n with | .ok a m => f a m | .error stop m => .error stop m := by
  show EStateM.bind x f n = _
  unfold EStateM.bind; cases x n <;> rfl

namespace Ensures

theorem pure {P : α → Prop} (h : P a) : Ensures (pure a) P := ⟨fun hok => by cases hok; exact h⟩

theorem bind {x : M α} {f : α → M β} (hx : Ensures x P) (hf : ∀ a, P a → Ensures (f a) Q) :
    Ensures (x >>= f) Q := by
  refine ⟨fun hok => ?_⟩
  rw [bind_eq] at hok
  split at hok
  next hxok => exact (hf _ (hx.of_ok hxok)).of_ok hok
  next => cases hok

/-- `bind` with a trivial postcondition for `x`. -/
theorem bind_right {x : M α} {f : α → M β} (hf : ∀ a, Ensures (f a) Q) : Ensures (x >>= f) Q :=
  bind (P := fun _ => True) ⟨fun _ => trivial⟩ fun a _ => hf a

theorem imp {x : M α} (hx : Ensures x P) (h : ∀ a, P a → Q a) : Ensures x Q :=
  ⟨fun hok => h _ (hx.of_ok hok)⟩

theorem ite {c : Prop} [Decidable c] {x y : M α} (hx : Ensures x P) (hy : Ensures y P) :
    Ensures (if c then x else y) P := by
  split <;> assumption

theorem throwReject : Ensures (throwReject rule reason : M α) P := ⟨nofun⟩

theorem throwOutOfFuel : Ensures (throwOutOfFuel : M α) P := ⟨nofun⟩

theorem checkPremise : Ensures (checkPremise premise rule reason) fun _ => premise = true := by
  cases premise
  · exact throwReject
  · exact pure rfl

theorem shift : Ensures (shift t n) (· = t.shift n) := bind_right fun _ => pure rfl

theorem instantiate : Ensures (instantiate b a) (· = b.inst a) := bind_right fun _ => pure rfl

end Verum.Check.Ensures
