import Verum.Sound.Fuel
import Verum.Sound.Model.Types
import Verum.Sound.Typing

/-!
Every derivable judgement holds in the model. So the specification is consistent, and the checker
accepts no proof of `Π (A : U l). A`.
-/

namespace Verum

open Model

def Model.Satisfies (ρ : String → Nat) (env : Nat → D) (Γ : Ctx) : Prop :=
  ∀ i A, Γ[i]? = some A → Mem (env i) (eval ρ env (A.shift (i + 1)))

theorem Model.Satisfies.cons (h : Satisfies ρ env Γ) (hx : Mem x (eval ρ env A)) :
    Satisfies ρ (cons x env) (A :: Γ)
  | 0, _, rfl => by rwa [eval_shift]
  | i + 1, B, hi => by rw [← Term.shift_shift B (m := i + 1), eval_shift]; exact h i B hi

theorem HasType.mem (h : HasType Γ t T) (hΓ : Satisfies ρ env Γ) :
    Mem (eval ρ env t) (eval ρ env T) := by
  induction h generalizing env with
  | var hi => exact hΓ _ _ hi
  | univ => exact mem_univ_of (.univ rfl ⟨Nat.lt_succ_self _, rfl⟩)
  | pi _ _ A B =>
    exact mem_univ_of <| .pi rfl ((mem_univ_iff.1 (A hΓ)).mono (Nat.le_max_left ..)) fun x hx =>
      (mem_univ_iff.1 (app_lam_eval ▸ B (hΓ.cons hx))).mono (Nat.le_max_right ..)
  | sigma _ _ A B =>
    exact mem_univ_of <| .sigma rfl ((mem_univ_iff.1 (A hΓ)).mono (Nat.le_max_left ..)) fun x hx =>
      (mem_univ_iff.1 (app_lam_eval ▸ B (hΓ.cons hx))).mono (Nat.le_max_right ..)
  | lam _ _ A b =>
    refine .pi rfl (mem_univ_iff.1 (A hΓ)) fun x hx => ?_
    simpa only [eval, app_lam_eval] using b (hΓ.cons hx)
  | app _ _ f a => simpa only [eval, eval_inst, app_lam_eval] using (f hΓ).app (a hΓ)
  | pair _ _ a b =>
    simp only [eval, mem_sigma, D.fst_pair, D.snd_pair, app_lam_eval]
    exact ⟨a hΓ, eval_inst _ ▸ b hΓ⟩
  | fst _ p => exact (mem_sigma.1 (p hΓ)).1
  | snd _ p => simpa only [eval, eval_inst, app_lam_eval] using (mem_sigma.1 (p hΓ)).2
  | id => exact mem_univ_of (.id rfl)
  | refl => exact .id rfl rfl
  | j _ _ _ p _ d => simpa only [eval, mem_id.1 (p hΓ)] using d hΓ
  | conv _ h t => exact eval_conv h ▸ t hΓ

theorem HasType.mem_closed (h : HasType [] t T) (ρ) :
    Mem (eval ρ (fun _ => emptyCode) t) (eval ρ (fun _ => emptyCode) T) :=
  h.mem nofun

namespace Sound

/-- Two universes are convertible only if their levels are equal under every assignment. -/
theorem universes_distinct {k l : Level} (h : Conv (.univ k) (.univ l)) (ρ) :
    k.eval ρ = l.eval ρ := by
  simpa [eval] using eval_conv (ρ := ρ) (env := fun _ => emptyCode) h

/-- No universe has itself as its type. -/
theorem no_type_in_type (l : Level) : ¬HasType [] (.univ l) (.univ l) := fun h =>
  Nat.lt_irrefl _ (lt_of_univ_mem (h.mem_closed fun _ => 0))

/-- No closed term has the type `Π (A : U l). A`. -/
theorem consistent (t : Term) (l : Level) : ¬HasType [] t (.pi (.univ l) (.var 0)) := fun h => by
  have hmem := (h.mem_closed fun _ => 0).app (mem_univ_of (.empty rfl))
  rw [app_lam_eval] at hmem
  exact not_mem_empty hmem

/-- For all `limits`, the checker accepts no certificate for `Π (A : U l). A`. -/
theorem never_accepts_false (limits : Check.Limits) (t : Term) (l : Level) :
    Check.certificate limits t (.pi (.univ l) (.var 0)) ≠ .ok () := fun haccepted =>
  consistent t l (accepted_valid haccepted).2

/-- Non-vacuity: the checker accepts the identity function at the type `Π (A : U 0). A → A`. -/
theorem accepts_identity :
    Check.certificate {} (.lam (.univ (.const 0)) (.lam (.var 0) (.var 0)))
      (.pi (.univ (.const 0)) (.pi (.var 0) (.var 1))) = .ok () := by
  have hsmall : Check.certificate ⟨8, 100⟩ (.lam (.univ (.const 0)) (.lam (.var 0) (.var 0)))
      (.pi (.univ (.const 0)) (.pi (.var 0) (.var 1))) = .ok () := rfl
  rw [more_fuel (low := ⟨8, 100⟩) (by decide) (by decide) (by rw [hsmall]; nofun), hsmall]

end Verum.Sound
