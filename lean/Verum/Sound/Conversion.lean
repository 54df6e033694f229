import Verum.Check.Conversion
import Verum.Sound.StructuralEq
import Verum.Sound.Level
import Verum.Sound.Substitution
import Verum.Spec

/-!
Soundness of `whnf` and `isDefEq`: one theorem for each equation.
-/

namespace Verum.Sound

open Check

/-- `whnf` returns only terms convertible with its argument. -/
def Reduces (whnf : Term → M Term) : Prop := ∀ t, Ensures (whnf t) (Conv t)

/-- `test` returns `true` only if `P`. -/
abbrev Confirms (test : M Bool) (P : Prop) : Prop := Ensures test fun result => result = true → P

/-- `isDefEq` returns `true` only for convertible terms. -/
def Converts (isDefEq : Term → Term → M Bool) : Prop := ∀ s t, Confirms (isDefEq s t) (Conv s t)

theorem K_Level (k l : Level) :
    Ensures (compareLevels k l) fun result => result = true ↔ ∀ ρ, k.eval ρ = l.eval ρ :=
  .bind_right fun _ => .pure (level_equality k l)

theorem K_Beta {whnf} (h : Reduces whnf) (f a : Term) :
    Ensures (reduceApp whnf f a) (Conv (.app f a)) := by
  refine (h f).bind fun _ hf => ?_
  split
  · refine Ensures.instantiate.bind fun _ eq => (h _).imp fun _ hwhnf => ?_
    exact (hf.app .rfl).trans (Conv.beta.trans (eq ▸ hwhnf))
  · exact .pure (hf.app .rfl)

theorem K_Pair_Beta {whnf} (h : Reduces whnf) (p : Term) :
    Ensures (reduceFst whnf p) (Conv (.fst p)) ∧ Ensures (reduceSnd whnf p) (Conv (.snd p)) := by
  constructor <;> refine (h p).bind fun _ hp => ?_ <;> split
  · exact (h _).imp fun _ => (hp.fst.trans .fstBeta).trans
  · exact .pure hp.fst
  · exact (h _).imp fun _ => (hp.snd.trans .sndBeta).trans
  · exact .pure hp.snd

theorem K_J_Beta {whnf} (h : Reduces whnf) (m d p : Term) :
    Ensures (reduceJ whnf m d p) (Conv (.j m d p)) := by
  refine (h p).bind fun _ hp => ?_
  split
  · exact (h _).imp fun _ => ((Conv.j .rfl .rfl hp).trans .jBeta).trans
  · exact .pure (.j .rfl .rfl hp)

theorem whnf_sound : ∀ fuel, Reduces (whnf fuel)
  | 0, _ => .throwOutOfFuel
  | fuel + 1, t => by
    have ih := whnf_sound fuel
    refine .bind_right fun _ => ?_
    split
    · exact K_Beta ih ..
    · exact (K_Pair_Beta ih _).1
    · exact (K_Pair_Beta ih _).2
    · exact K_J_Beta ih ..
    · exact .pure .rfl

theorem Confirms.imp (h : Confirms test P) (f : P → Q) : Confirms test Q :=
  Ensures.imp h fun _ g hr => f (g hr)

theorem Confirms.andAlso (hx : Confirms x P) (hy : Confirms y Q) (f : P → Q → R) :
    Confirms (andAlso x y) R :=
  hx.bind fun
    | true, h => hy.imp (f (h rfl))
    | false, _ => .pure nofun

theorem applyFreshVar_sound (f : Term) :
    Ensures (applyFreshVar f) (Conv (.app (f.shift 1) (.var 0))) := by
  unfold applyFreshVar
  split
  next A b =>
    refine .pure ?_
    rw [Term.shift_eq]
    exact Conv.beta.trans (b.inst_fresh.symm ▸ .rfl)
  next => exact Ensures.shift.bind fun _ eq => .pure (eq ▸ .rfl)

theorem K_Eta {isDefEq} (h : Converts isDefEq) (f g : Term) :
    Confirms (compareFunctions isDefEq f g) (Conv f g) :=
  (applyFreshVar_sound f).bind fun _ hf => (applyFreshVar_sound g).bind fun _ hg =>
    (h _ _).imp fun hbody => (Conv.eta (A := f)).trans <|
      (Conv.lam .rfl (hf.trans (hbody.trans hg.symm))).trans Conv.eta.symm

theorem K_Pair_Eta {isDefEq} (h : Converts isDefEq) (p q : Term) :
    Confirms (comparePairs isDefEq p q) (Conv p q) :=
  (h _ _).andAlso (h _ _) fun hfst hsnd =>
    Conv.pairEta.trans ((hfst.pair hsnd).trans Conv.pairEta.symm)

theorem isDefEqCoreStep_sound {isDefEq isDefEqCore} (hc : Converts isDefEq)
    (hn : Converts isDefEqCore) :
    Converts (isDefEqCoreStep isDefEq isDefEqCore) := by
  intro s t
  refine .ite (K_Eta hc s t) (.ite (K_Pair_Eta hc s t) ?_)
  split
  · exact .pure fun hr => eq_of_beq hr ▸ .rfl
  · exact (K_Level _ _).imp fun _ h hr => .level (h.1 hr)
  · exact (hc _ _).andAlso (hc _ _) .pi
  · exact (hc _ _).andAlso (hc _ _) .sigma
  · exact (hn _ _).andAlso (hc _ _) .app
  · exact (hn _ _).imp .fst
  · exact (hn _ _).imp .snd
  · exact (hc _ _).andAlso ((hc _ _).andAlso (hc _ _) And.intro) fun A ⟨a, b⟩ => .id A a b
  · exact (hc _ _).imp .refl
  · exact (hn _ _).andAlso ((hc _ _).andAlso (hc _ _) And.intro) fun p ⟨m, d⟩ => .j m d p
  · exact .pure nofun

theorem isDefEqStep_sound {whnf isDefEqCore} (hw : Reduces whnf) (hn : Converts isDefEqCore) :
    Converts (isDefEqStep whnf isDefEqCore nodeLimit) := fun s t =>
  isStructurallyEqual_sound.bind fun
    | true, h => .pure fun _ => h rfl ▸ .rfl
    | false, _ => (hw s).bind fun _ hs => (hw t).bind fun _ ht =>
      (hn _ _).imp fun h => hs.trans (h.trans ht.symm)

theorem isDefEqCore_sound : ∀ fuel, Converts (Check.isDefEqCore fuel)
  | 0, _, _ => .throwOutOfFuel
  | fuel + 1, s, t => .bind_right fun _ =>
    have ih := isDefEqCore_sound fuel
    isDefEqCoreStep_sound (isDefEqStep_sound (whnf_sound fuel) ih) ih s t

theorem isDefEq_sound (fuel : Nat) : Converts (isDefEq fuel) :=
  isDefEqStep_sound (whnf_sound fuel) (isDefEqCore_sound fuel)

end Verum.Sound
