import Verum.Check
import Verum.Sound.Conversion

/-!
Soundness of the checker: one theorem for each judgement, then an induction on the fuel.
-/

namespace Verum

open Check Sound

structure Check.Checker.Sound (c : Checker) : Prop where
  whnf : Reduces c.whnf
  isDefEq : Converts c.isDefEq
  inferType : ∀ {Γ t}, Ensures (c.inferType Γ t) (HasType Γ t)
  checkType : ∀ {parentRule Γ t T}, Ensures (c.checkType parentRule Γ t T) fun _ => HasType Γ t T

variable {c : Checker} (hc : c.Sound)

namespace Check.Checker.Sound
include hc

theorem inferWhnf : Ensures (c.inferWhnf Γ t) (HasType Γ t) :=
  hc.inferType.bind fun T ht => (hc.whnf T).imp fun _ => ht.conv

theorem inferSortLevel : Ensures (c.inferSortLevel rule Γ A) fun l => HasType Γ A (.univ l) := by
  refine hc.inferWhnf.bind fun _ hA => ?_
  split
  · exact .pure hA
  · exact .throwReject

theorem expectDefEq : Ensures (c.expectDefEq s t rule reason) fun _ => Conv s t :=
  (hc.isDefEq s t).bind fun _ h => Ensures.checkPremise.imp fun _ => h

theorem checkMotive :
    Ensures (checkMotive c Γ m A) fun _ => ∃ l, HasType Γ m (.pi A (.univ l)) := by
  refine hc.inferWhnf.bind fun _ hm => ?_
  split
  · refine hc.expectDefEq.bind fun _ hdomain => (hc.whnf _).bind fun _ hcodomain => ?_
    split
    · exact .pure ⟨_, hm.conv (.pi hdomain hcodomain)⟩
    · exact .throwReject
  · exact .throwReject

end Check.Checker.Sound

namespace Sound

theorem K_Var (Γ : Ctx) (i : Nat) : Ensures (inferVar Γ i) (HasType Γ (.var i)) := by
  unfold inferVar
  split
  next hi => exact .bind_right fun _ => Ensures.shift.imp fun _ eq => eq ▸ .var hi
  next => exact .throwReject

theorem K_Universe (Γ : Ctx) (l : Level) : Ensures (inferUniv l) (HasType Γ (.univ l)) :=
  Ensures.checkPremise.bind fun _ h =>
    .pure (.univ ((Bool.or_eq_true_iff.1 h).imp_right of_decide_eq_true))

section
include hc

theorem K_Pi_Form (Γ : Ctx) (A B : Term) : Ensures (inferPi c Γ A B) (HasType Γ (.pi A B)) :=
  hc.inferSortLevel.bind fun _ hA => hc.inferSortLevel.bind fun _ hB => .pure (.pi hA hB)

theorem K_Pi_Intro (Γ : Ctx) (A b : Term) :
    Ensures (inferLam c Γ A b) (HasType Γ (.lam A b)) ∧
    ∀ D B, Ensures (checkLam c Γ A b D B) fun _ => HasType Γ (.lam A b) (.pi D B) :=
  ⟨hc.inferSortLevel.bind fun _ hA => hc.inferType.bind fun _ hb => .pure (.lam hA hb),
    fun _ _ => hc.inferSortLevel.bind fun _ hA => hc.expectDefEq.bind fun _ hdomain =>
      hc.checkType.imp fun _ hb => (hA.lam hb).conv (.pi hdomain .rfl)⟩

theorem K_App (Γ : Ctx) (f a : Term) : Ensures (inferApp c Γ f a) (HasType Γ (.app f a)) := by
  refine hc.inferWhnf.bind fun _ hf => ?_
  split
  · exact hc.checkType.bind fun _ ha => Ensures.instantiate.imp fun _ eq => eq ▸ hf.app ha
  · exact .throwReject

theorem K_Sigma_Form (Γ : Ctx) (A B : Term) :
    Ensures (inferSigma c Γ A B) (HasType Γ (.sigma A B)) :=
  hc.inferSortLevel.bind fun _ hA => hc.inferSortLevel.bind fun _ hB => .pure (.sigma hA hB)

theorem K_Pair (Γ : Ctx) (a b : Term) :
    Ensures (inferPair c Γ a b) (HasType Γ (.pair a b)) ∧
    ∀ A B, Ensures (checkPair c Γ a b A B) fun _ => HasType Γ (.pair a b) (.sigma A B) :=
  ⟨hc.inferType.bind fun _ ha => hc.inferType.bind fun _ hb => Ensures.shift.bind fun _ eq =>
      .pure (ha.pair (by rwa [eq, Term.inst_shift])),
    fun _ _ => hc.checkType.bind fun _ ha => Ensures.instantiate.bind fun _ eq =>
      hc.checkType.imp fun _ hb => ha.pair (eq ▸ hb)⟩

theorem K_Fst (Γ : Ctx) (p : Term) : Ensures (inferFst c Γ p) (HasType Γ (.fst p)) := by
  refine hc.inferWhnf.bind fun _ hp => ?_
  split
  · exact .pure hp.fst
  · exact .throwReject

theorem K_Snd (Γ : Ctx) (p : Term) : Ensures (inferSnd c Γ p) (HasType Γ (.snd p)) := by
  refine hc.inferWhnf.bind fun _ hp => ?_
  split
  · exact Ensures.instantiate.imp fun _ eq => eq ▸ hp.snd
  · exact .throwReject

theorem K_Path_Form (Γ : Ctx) (A a b : Term) :
    Ensures (inferId c Γ A a b) (HasType Γ (.id A a b)) :=
  hc.inferSortLevel.bind fun _ hA => hc.checkType.bind fun _ ha => hc.checkType.bind fun _ hb =>
    .pure (.id hA ha hb)

theorem K_Refl (Γ : Ctx) (a : Term) :
    Ensures (inferRefl c Γ a) (HasType Γ (.refl a)) ∧
    ∀ A x y, Ensures (checkRefl c Γ a A x y) fun _ => HasType Γ (.refl a) (.id A x y) :=
  ⟨hc.inferType.bind fun _ ha => .pure ha.refl,
    fun _ _ _ => hc.checkType.bind fun _ ha => hc.expectDefEq.bind fun _ hlhs =>
      hc.expectDefEq.imp fun _ hrhs => ha.refl.conv (.id .rfl hlhs hrhs)⟩

theorem K_J (Γ : Ctx) (m d p : Term) : Ensures (inferJ c Γ m d p) (HasType Γ (.j m d p)) := by
  refine hc.inferWhnf.bind fun _ hp => ?_
  split
  · exact hc.checkMotive.bind fun _ ⟨_, hm⟩ => hc.checkType.bind fun _ hd => .pure (.j hp hm hd)
  · exact .throwReject

theorem K_NormalForm (parentRule : Rule) (Γ : Ctx) (t T : Term) :
    Ensures (checkInferred c parentRule Γ t T) fun _ => HasType Γ t T :=
  hc.inferType.bind fun _ ht => hc.expectDefEq.imp fun _ => ht.conv

theorem K_Claim (t T : Term) : Ensures (checkClaim c t T) fun _ => Valid t T := by
  unfold checkClaim
  split
  · exact hc.checkType.imp fun _ ht => ⟨⟨_, .inl rfl⟩, ht⟩
  · exact hc.inferSortLevel.bind fun l hT => hc.checkType.imp fun _ ht => ⟨⟨l, .inr hT⟩, ht⟩

theorem inferTypeStep_sound : ∀ t, Ensures (inferTypeStep c Γ t) (HasType Γ t)
  | .var _ => K_Var ..
  | .univ _ => K_Universe _ _
  | .pi .. => K_Pi_Form hc ..
  | .lam .. => (K_Pi_Intro hc ..).1
  | .app .. => K_App hc ..
  | .sigma .. => K_Sigma_Form hc ..
  | .pair .. => (K_Pair hc ..).1
  | .fst _ => K_Fst hc ..
  | .snd _ => K_Snd hc ..
  | .id .. => K_Path_Form hc ..
  | .refl _ => (K_Refl hc ..).1
  | .j .. => K_J hc ..

theorem checkTypeStep_sound :
    Ensures (checkTypeStep c parentRule Γ t T) fun _ => HasType Γ t T := by
  refine .ite ((hc.whnf T).bind fun _ hT => ?_) (K_NormalForm hc ..)
  split
  · exact ((K_Pi_Intro hc ..).2 ..).imp fun _ h => h.conv hT.symm
  · exact ((K_Pair hc ..).2 ..).imp fun _ h => h.conv hT.symm
  · exact ((K_Refl hc ..).2 ..).imp fun _ h => h.conv hT.symm
  · exact K_NormalForm hc ..

end

theorem mkChecker_sound : ∀ fuel, (mkChecker fuel).Sound
  | 0 => ⟨whnf_sound 0, isDefEq_sound 0, .throwOutOfFuel, .throwOutOfFuel⟩
  | fuel + 1 =>
    have ih := mkChecker_sound fuel
    ⟨whnf_sound _, isDefEq_sound _, inferTypeStep_sound ih _, checkTypeStep_sound ih⟩

/-- If `t : T` is accepted, then `T` is a bare universe or a type, and `t` has type `T`. -/
theorem accepted_valid {limits : Limits} {t T : Term} (h : certificate limits t T = .ok ()) :
    (∃ l, T = .univ l ∨ HasType [] T (.univ l)) ∧ HasType [] t T := by
  unfold certificate at h
  split at h
  next hok => exact (K_Claim (mkChecker_sound _) t T).of_ok hok
  next => cases h

end Verum.Sound
