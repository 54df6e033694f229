import Verum.Spec
import Verum.Sound.Substitution

/-!
Weakening and substitution for the specification.
-/

namespace Verum

open Term

theorem Conv.subst (h : Conv s t) (σ) : Conv (s.subst σ) (t.subst σ) := by
  induction h generalizing σ with
  | level h => exact .level h
  | beta => rw [subst_inst]; exact .beta
  | fstBeta => exact .fstBeta
  | sndBeta => exact .sndBeta
  | jBeta => exact .jBeta
  | eta => simp only [Term.subst, subst_shift]; exact .eta
  | pairEta => exact .pairEta
  | rfl => exact .rfl
  | symm _ h => exact (h _).symm
  | trans _ _ g h => exact (g _).trans (h _)
  | pi _ _ A B => exact .pi (A _) (B _)
  | lam _ _ A b => exact .lam (A _) (b _)
  | app _ _ f a => exact .app (f _) (a _)
  | sigma _ _ A B => exact .sigma (A _) (B _)
  | pair _ _ a b => exact .pair (a _) (b _)
  | fst _ p => exact .fst (p _)
  | snd _ p => exact .snd (p _)
  | id _ _ _ A a b => exact .id (A _) (a _) (b _)
  | refl _ a => exact .refl (a _)
  | j _ _ _ m d p => exact .j (m _) (d _) (p _)

/-- `σ` maps each variable of `Γ` to a term that `R` relates to its type in `Δ`. -/
def WellTypedSubst (R : Ctx → Term → Term → Prop) (σ : Nat → Term) (Γ Δ : Ctx) : Prop :=
  ∀ i A, Γ[i]? = some A → R Δ (σ i) ((A.shift (i + 1)).subst σ)

/-- A typing relation `R` that includes variable 0, is closed under weakening, and implies
`HasType`. Substitution is proved once for any kit. The kit of variables gives weakening, which
makes `HasType` itself a kit. -/
structure Kit (R : Ctx → Term → Term → Prop) : Prop where
  var_zero : R (A :: Γ) (var 0) (A.shift 1)
  weaken : R Γ t T → R (A :: Γ) (t.shift 1) (T.shift 1)
  hasType : R Γ t T → HasType Γ t T

theorem WellTypedSubst.up (kit : Kit R) (h : WellTypedSubst R σ Γ Δ) :
    WellTypedSubst R (up σ) (A :: Γ) (A.subst σ :: Δ)
  | 0, _, rfl => by rw [subst_shift]; exact kit.var_zero
  | i + 1, B, hi => by
    rw [up_succ, ← shift_shift B (m := i + 1), subst_shift]
    exact kit.weaken (h i B hi)

theorem HasType.subst (kit : Kit R) (h : HasType Γ t T) (hσ : WellTypedSubst R σ Γ Δ) :
    HasType Δ (t.subst σ) (T.subst σ) := by
  induction h generalizing σ Δ with
  | var hi => exact kit.hasType (hσ _ _ hi)
  | univ h => exact .univ h
  | pi _ _ A B => exact .pi (A hσ) (B (hσ.up kit))
  | lam _ _ A b => exact .lam (A hσ) (b (hσ.up kit))
  | app _ _ f a => rw [subst_inst]; exact .app (f hσ) (a hσ)
  | sigma _ _ A B => exact .sigma (A hσ) (B (hσ.up kit))
  | pair _ _ a b => exact .pair (a hσ) (subst_inst _ ▸ b hσ)
  | fst _ p => exact .fst (p hσ)
  | snd _ p => rw [subst_inst]; exact .snd (p hσ)
  | id _ _ _ A a b => exact .id (A hσ) (a hσ) (b hσ)
  | refl _ a => exact .refl (a hσ)
  | j _ _ _ p m d => exact .j (p hσ) (m hσ) (d hσ)
  | conv _ h t => exact .conv (t hσ) (h.subst σ)

def IsVar (Γ : Ctx) (t T : Term) : Prop := ∃ i A, Γ[i]? = some A ∧ t = var i ∧ T = A.shift (i + 1)

theorem Kit.variables : Kit IsVar where
  var_zero := ⟨0, _, rfl, rfl, rfl⟩
  weaken := by rintro _ _ _ _ ⟨i, A, hi, rfl, rfl⟩; exact ⟨i + 1, A, hi, rfl, shift_shift A⟩
  hasType := by rintro _ _ _ ⟨_, _, hi, rfl, rfl⟩; exact .var hi

theorem Sound.weakening (h : HasType Γ t T) : HasType (A :: Γ) (t.shift 1) (T.shift 1) := by
  simp only [shift_eq, rename_eq_subst]
  refine h.subst .variables fun i B hi => ⟨i + 1, B, hi, rfl, ?_⟩
  rw [← rename_eq_subst, ← shift_eq, shift_shift]

theorem Kit.terms : Kit HasType := ⟨.var (i := 0) rfl, Sound.weakening, fun h => h⟩

theorem Sound.substitution (hb : HasType (A :: Γ) b B) (ha : HasType Γ a A) :
    HasType Γ (b.inst a) (B.inst a) := by
  simp only [inst_eq]
  refine hb.subst .terms fun i C hi => ?_
  rw [← inst_eq, ← shift_shift, inst_shift]
  match i, hi with
  | 0, rfl => exact ha
  | i + 1, hi => exact .var hi

end Verum
