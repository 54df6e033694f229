import Verum.Check
import Verum.Sound.Ensures

/-!
Monotonicity in the limits: raising them never changes an acceptance or a rejection.
-/

namespace Verum.Sound

open Check

/-- Unless `x` gives up, `y` has the same result with `extra` more budget, and does not consume
it. -/
structure Extends (x y : M α) : Prop where
  run : ∀ budget extra, match x budget with
    | .ok a remaining => y (budget + extra) = .ok a (remaining + extra)
    | .error (.reject rule reason) remaining =>
      y (budget + extra) = .error (.reject rule reason) (remaining + extra)
    | .error (.gaveUp _) _ => True

namespace Extends

theorem pure : Extends (pure a : M α) (pure a) := ⟨fun _ _ => rfl⟩

theorem throwReject : Extends (throwReject rule reason : M α) (throwReject rule reason) :=
  ⟨fun _ _ => rfl⟩

theorem throwGaveUp : Extends (throwGaveUp limit : M α) y := ⟨fun _ _ => trivial⟩

theorem consumeBudget : Extends (consumeBudget cost) (consumeBudget cost) := by
  refine ⟨fun budget extra => ?_⟩
  by_cases hcost : cost ≤ budget
  · simp only [Check.consumeBudget, hcost, Nat.le_add_right_of_le hcost, if_true,
      Nat.sub_add_comm hcost]
  · simp only [Check.consumeBudget, hcost, if_false]

theorem bind {x y : M α} {f g : α → M β} (hx : Extends x y) (hf : ∀ a, Extends (f a) (g a)) :
    Extends (x >>= f) (y >>= g) := by
  refine ⟨fun budget extra => ?_⟩
  have h := hx.run budget extra
  rw [bind_eq, bind_eq]
  generalize x budget = result at h
  match result, h with
  | .ok a remaining, h => rw [h]; exact (hf a).run remaining extra
  | .error (.reject ..) _, h => rw [h]
  | .error (.gaveUp _) _, _ => trivial

theorem ite {c : Prop} [Decidable c] {x x' y y' : M α} (hx : Extends x x') (hy : Extends y y') :
    Extends (if c then x else y) (if c then x' else y') := by
  split <;> assumption

end Extends

/-- Proves `Extends x y` by congruence, where `x` and `y` have the same structure. Hypotheses must
relate the calls that they make. -/
local macro "lockstep" : tactic => `(tactic| repeat' first
  | with_reducible first
    | exact .pure | exact .throwReject | exact .throwGaveUp | exact .consumeBudget
    | refine .bind ?_ fun _ => ?_
    | refine .ite ?_ ?_
    | apply_assumption -exfalso -symm
  | split)

theorem shift_extends (t n) : Extends (shift t n) (shift t n) := by
  unfold shift consumeNodeBudget; lockstep

theorem instantiate_extends (b a) : Extends (instantiate b a) (instantiate b a) := by
  unfold instantiate consumeNodeBudget; lockstep

theorem whnf_extends : ∀ {m n}, m ≤ n → ∀ t, Extends (whnf m t) (whnf n t)
  | 0, _, _, _ => .throwGaveUp
  | m + 1, n + 1, hle, t => by
    have ih := whnf_extends (Nat.le_of_succ_le_succ hle)
    have := instantiate_extends
    clear whnf_extends
    simp only [whnf, reduceApp, reduceFst, reduceSnd, reduceJ]
    lockstep

theorem isDefEqStep_extends (hle : m ≤ n)
    (hcore : ∀ s t, Extends (Check.isDefEqCore m s t) (Check.isDefEqCore n s t)) (nodeLimit s t) :
    Extends (isDefEqStep (whnf m) (Check.isDefEqCore m) nodeLimit s t)
      (isDefEqStep (whnf n) (Check.isDefEqCore n) nodeLimit s t) := by
  have := whnf_extends hle
  simp only [isDefEqStep, isStructurallyEqual]
  lockstep

theorem isDefEqCore_extends :
    ∀ {m n}, m ≤ n → ∀ s t, Extends (Check.isDefEqCore m s t) (Check.isDefEqCore n s t)
  | 0, _, _, _, _ => .throwGaveUp
  | m + 1, n + 1, hle, s, t => by
    have ih := isDefEqCore_extends (Nat.le_of_succ_le_succ hle)
    have := isDefEqStep_extends (Nat.le_of_succ_le_succ hle) ih
    have := shift_extends
    clear isDefEqCore_extends
    unfold Check.isDefEqCore isDefEqCoreStep compareFunctions comparePairs compareLevels
      applyFreshVar andAlso
    lockstep

theorem isDefEq_extends (hle : m ≤ n) (s t) : Extends (isDefEq m s t) (isDefEq n s t) :=
  isDefEqStep_extends hle (isDefEqCore_extends hle) ..

structure CheckerExtends (c d : Checker) : Prop where
  whnf : ∀ t, Extends (c.whnf t) (d.whnf t)
  isDefEq : ∀ s t, Extends (c.isDefEq s t) (d.isDefEq s t)
  inferType : ∀ Γ t, Extends (c.inferType Γ t) (d.inferType Γ t)
  checkType :
    ∀ parentRule Γ t T, Extends (c.checkType parentRule Γ t T) (d.checkType parentRule Γ t T)

namespace CheckerExtends

variable {c d : Checker} (h : CheckerExtends c d)
include h

theorem inferWhnf (Γ t) : Extends (c.inferWhnf Γ t) (d.inferWhnf Γ t) :=
  (h.inferType ..).bind h.whnf

theorem inferSortLevel (rule Γ A) :
    Extends (c.inferSortLevel rule Γ A) (d.inferSortLevel rule Γ A) := by
  have := h.inferWhnf
  unfold Checker.inferSortLevel; lockstep

theorem expectDefEq (s t rule reason) :
    Extends (c.expectDefEq s t rule reason) (d.expectDefEq s t rule reason) :=
  (h.isDefEq ..).bind fun _ => .ite .pure .throwReject

theorem inferTypeStep (Γ t) : Extends (inferTypeStep c Γ t) (inferTypeStep d Γ t) := by
  have := h.inferWhnf; have := h.inferSortLevel; have := h.expectDefEq
  have := h.whnf; have := h.inferType; have := h.checkType
  have := shift_extends; have := instantiate_extends
  unfold Check.inferTypeStep inferVar inferUniv inferPi inferLam inferApp inferSigma inferPair
    inferFst inferSnd inferId inferRefl inferJ checkMotive checkPremise
  lockstep

theorem checkTypeStep (parentRule Γ t T) :
    Extends (checkTypeStep c parentRule Γ t T) (checkTypeStep d parentRule Γ t T) := by
  have := h.inferSortLevel; have := h.expectDefEq
  have := h.whnf; have := h.inferType; have := h.checkType
  have := instantiate_extends
  unfold Check.checkTypeStep checkLam checkPair checkRefl checkInferred
  lockstep

theorem checkClaim (t T) : Extends (checkClaim c t T) (checkClaim d t T) := by
  have := h.inferSortLevel; have := h.checkType
  unfold Check.checkClaim; lockstep

end CheckerExtends

theorem mkChecker_extends : ∀ {m n}, m ≤ n → CheckerExtends (mkChecker m) (mkChecker n)
  | 0, 0, hle | 0, _ + 1, hle =>
    ⟨whnf_extends hle, isDefEq_extends hle, fun _ _ => .throwGaveUp, fun _ _ _ _ => .throwGaveUp⟩
  | _ + 1, _ + 1, hle =>
    have ih := mkChecker_extends (Nat.le_of_succ_le_succ hle)
    ⟨whnf_extends hle, isDefEq_extends hle, ih.inferTypeStep, ih.checkTypeStep⟩

/-- Unless the checker gives up, higher limits give the same result, including the rule and
reason. -/
theorem more_fuel {low high : Limits} {t T : Term}
    (hfuel : low.fuel ≤ high.fuel) (hbudget : low.budget ≤ high.budget)
    (hdecided : ∀ limit, certificate low t T ≠ .error (.gaveUp limit)) :
    certificate high t T = certificate low t T := by
  have h := ((mkChecker_extends hfuel).checkClaim t T).run low.budget (high.budget - low.budget)
  rw [Nat.add_sub_cancel' hbudget] at h
  unfold certificate at hdecided ⊢
  generalize checkClaim (mkChecker low.fuel) t T low.budget = result at h hdecided
  match result, h, hdecided with
  | .ok .., h, _ => rw [h]
  | .error (.reject ..) _, h, _ => rw [h]
  | .error (.gaveUp limit) _, _, hdecided => exact absurd rfl (hdecided limit)

end Verum.Sound
