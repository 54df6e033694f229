import Verum.Syntax

/-!
The core calculus of `docs/calculus.md`, declaratively. Its `⇒` and `⇐` are one judgement here, and
each `↠` is a use of K-NormalForm.

Conversion is untyped, and a rule requires a subterm to be a type only where the calculus does. So
a derivation may contain an ill-formed type. `Valid` requires the claim to be well formed, and
`Verum.Sound.consistent` shows that the specification is still consistent.
-/

namespace Verum

open Term

/-- Definitional equality `s ≡ t`: the least congruence that contains the six equations. -/
inductive Conv : Term → Term → Prop
  /-- K-Level -/
  | level : (∀ ρ, k.eval ρ = l.eval ρ) → Conv (univ k) (univ l)
  /-- K-Beta -/
  | beta : Conv (app (lam A b) a) (b.inst a)
  /-- K-Pair-Beta -/
  | fstBeta : Conv (fst (pair a b)) a
  /-- K-Pair-Beta -/
  | sndBeta : Conv (snd (pair a b)) b
  /-- K-J-Beta -/
  | jBeta : Conv (j m d (refl a)) d
  /-- K-Eta -/
  | eta : Conv f (lam A (app (f.shift 1) (var 0)))
  /-- K-Pair-Eta -/
  | pairEta : Conv p (pair (fst p) (snd p))
  | rfl : Conv t t
  | symm : Conv s t → Conv t s
  | trans : Conv r s → Conv s t → Conv r t
  | pi : Conv A A' → Conv B B' → Conv (pi A B) (pi A' B')
  | lam : Conv A A' → Conv b b' → Conv (lam A b) (lam A' b')
  | app : Conv f f' → Conv a a' → Conv (app f a) (app f' a')
  | sigma : Conv A A' → Conv B B' → Conv (sigma A B) (sigma A' B')
  | pair : Conv a a' → Conv b b' → Conv (pair a b) (pair a' b')
  | fst : Conv p p' → Conv (fst p) (fst p')
  | snd : Conv p p' → Conv (snd p) (snd p')
  | id : Conv A A' → Conv a a' → Conv b b' → Conv (.id A a b) (.id A' a' b')
  | refl : Conv a a' → Conv (refl a) (refl a')
  | j : Conv m m' → Conv d d' → Conv p p' → Conv (j m d p) (j m' d' p')

/-- `Γ ⊢ t : T`. -/
inductive HasType : Ctx → Term → Term → Prop
  /-- K-Var -/
  | var {Γ : Ctx} : Γ[i]? = some A → HasType Γ (var i) (A.shift (i + 1))
  /-- K-Universe -/
  | univ : l.hasVar ∨ l.eval (fun _ => 0) < 2 ^ 32 - 1 → HasType Γ (univ l) (univ l.succ)
  /-- K-Pi-Form -/
  | pi : HasType Γ A (univ k) → HasType (A :: Γ) B (univ l) → HasType Γ (pi A B) (univ (k.max l))
  /-- K-Pi-Intro -/
  | lam : HasType Γ A (univ k) → HasType (A :: Γ) b B → HasType Γ (lam A b) (pi A B)
  /-- K-App -/
  | app : HasType Γ f (pi A B) → HasType Γ a A → HasType Γ (app f a) (B.inst a)
  /-- K-Sigma-Form -/
  | sigma : HasType Γ A (univ k) → HasType (A :: Γ) B (univ l) →
      HasType Γ (sigma A B) (univ (k.max l))
  /-- K-Pair -/
  | pair : HasType Γ a A → HasType Γ b (B.inst a) → HasType Γ (pair a b) (sigma A B)
  /-- K-Fst -/
  | fst : HasType Γ p (sigma A B) → HasType Γ (fst p) A
  /-- K-Snd -/
  | snd : HasType Γ p (sigma A B) → HasType Γ (snd p) (B.inst (fst p))
  /-- K-Path-Form -/
  | id : HasType Γ A (univ l) → HasType Γ a A → HasType Γ b A → HasType Γ (.id A a b) (univ l)
  /-- K-Refl -/
  | refl : HasType Γ a A → HasType Γ (refl a) (.id A a a)
  /-- K-J -/
  | j : HasType Γ p (.id A a b) → HasType Γ m (pi A (univ l)) → HasType Γ d (app m a) →
      HasType Γ (j m d p) (app m b)
  /-- K-NormalForm -/
  | conv : HasType Γ t A → Conv A T → HasType Γ t T

/-- K-Claim: the claim `T` is a bare universe or a type, and `t` has type `T`. -/
def Valid (t T : Term) : Prop :=
  (∃ l, T = univ l ∨ HasType [] T (univ l)) ∧ HasType [] t T

end Verum
