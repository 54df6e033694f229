import Verum.Check.Monad

/-!
A bounded test for structural equality: the fast path of `isDefEq`, which avoids reduction.

Each function decrements `remaining` for each node, and negates it at the first mismatch. So a
positive result means that the terms are equal, and its absolute value gives the cost.
-/

namespace Verum.Check

def matchLevels (k l : Level) (remaining : Int) : Int :=
  if remaining ≤ 0 then remaining else
  match k, l with
  | .const m, .const n => if m = n then remaining - 1 else -remaining
  | .var u, .var v => if u = v then remaining - 1 else -remaining
  | .succ k, .succ l => matchLevels k l (remaining - 1)
  | .max k₁ k₂, .max l₁ l₂ => matchLevels k₂ l₂ (matchLevels k₁ l₁ (remaining - 1))
  | _, _ => -remaining

def matchTerms (s t : Term) (remaining : Int) : Int :=
  if remaining ≤ 0 then remaining else
  match s, t with
  | .var i, .var k => if i = k then remaining - 1 else -remaining
  | .univ k, .univ l => matchLevels k l remaining
  | .fst a, .fst x | .snd a, .snd x | .refl a, .refl x => matchTerms a x (remaining - 1)
  | .pi a b, .pi x y | .lam a b, .lam x y | .app a b, .app x y | .sigma a b, .sigma x y
  | .pair a b, .pair x y => matchTerms b y (matchTerms a x (remaining - 1))
  | .id a b c, .id x y z | .j a b c, .j x y z =>
    matchTerms c z (matchTerms b y (matchTerms a x (remaining - 1)))
  | _, _ => -remaining

/-- Whether `s` and `t` are structurally equal and have fewer than `nodeLimit` nodes. -/
@[inline] def isStructurallyEqual (nodeLimit : Nat) (s t : Term) : M Bool := do
  let remaining := matchTerms s t nodeLimit
  consumeBudget (nodeLimit - remaining.natAbs)
  return 0 < remaining

end Verum.Check
