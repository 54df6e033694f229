import Verum.Check.StructuralEq
import Verum.Check.Level

/-!
Weak head normal forms and definitional equality: one function for each equation of the calculus.
The parameters `whnf`, `isDefEq` and `isDefEqCore` are those functions with one unit less fuel.
-/

namespace Verum.Check

/-- K-Beta: `(λ A. b) a ≡ b[a]`. -/
@[inline] def reduceApp (whnf : Term → M Term) (f a : Term) : M Term := do
  match ← whnf f with
  | .lam _ b => whnf (← instantiate b a)
  | neutral => return .app neutral a

/-- K-Pair-Beta: `fst (a, b) ≡ a`. -/
@[inline] def reduceFst (whnf : Term → M Term) (p : Term) : M Term := do
  match ← whnf p with
  | .pair a _ => whnf a
  | neutral => return .fst neutral

/-- K-Pair-Beta: `snd (a, b) ≡ b`. -/
@[inline] def reduceSnd (whnf : Term → M Term) (p : Term) : M Term := do
  match ← whnf p with
  | .pair _ b => whnf b
  | neutral => return .snd neutral

/-- K-J-Beta: `J m d (refl a) ≡ d`. -/
@[inline] def reduceJ (whnf : Term → M Term) (m d p : Term) : M Term := do
  match ← whnf p with
  | .refl _ => whnf d
  | neutral => return .j m d neutral

def whnf : (fuel : Nat) → Term → M Term
  | 0, _ => throwOutOfFuel
  | fuel + 1, t => do
    consumeBudget 1
    match t with
    | .app f a => reduceApp (whnf fuel) f a
    | .fst p => reduceFst (whnf fuel) p
    | .snd p => reduceSnd (whnf fuel) p
    | .j m d p => reduceJ (whnf fuel) m d p
    | normal => return normal

/-- Short-circuit conjunction. -/
@[inline] def andAlso (x y : M Bool) : M Bool := do
  if ← x then y else return false

/-- `f` applied to a fresh variable. -/
def applyFreshVar : Term → M Term
  | .lam _ b => return b
  | f => return .app (← shift f 1) (.var 0)

/-- K-Eta: `f ≡ g` if their applications to a fresh variable are definitionally equal. -/
@[inline] def compareFunctions (isDefEq : Term → Term → M Bool) (f g : Term) : M Bool := do
  isDefEq (← applyFreshVar f) (← applyFreshVar g)

/-- K-Pair-Eta: `p ≡ q` if their projections are definitionally equal. -/
@[inline] def comparePairs (isDefEq : Term → Term → M Bool) (p q : Term) : M Bool :=
  andAlso (isDefEq (.fst p) (.fst q)) (isDefEq (.snd p) (.snd q))

/-- Compares `s` and `t`, which are in weak head normal form. So is the major premise of a neutral
term, which therefore goes to `isDefEqCore` without further reduction. -/
@[inline] def isDefEqCoreStep (isDefEq isDefEqCore : Term → Term → M Bool) (s t : Term) : M Bool :=
  if s matches .lam .. || t matches .lam .. then compareFunctions isDefEq s t
  else if s matches .pair .. || t matches .pair .. then comparePairs isDefEq s t
  else match s, t with
    | .var i, .var k => return i == k
    | .univ k, .univ l => compareLevels k l
    | .pi A B, .pi X Y | .sigma A B, .sigma X Y => andAlso (isDefEq A X) (isDefEq B Y)
    | .app f a, .app g x => andAlso (isDefEqCore f g) (isDefEq a x)
    | .fst p, .fst q | .snd p, .snd q => isDefEqCore p q
    | .id A a b, .id X x y => andAlso (isDefEq A X) (andAlso (isDefEq a x) (isDefEq b y))
    | .refl a, .refl x => isDefEq a x
    | .j m d p, .j n e q => andAlso (isDefEqCore p q) (andAlso (isDefEq m n) (isDefEq d e))
    | _, _ => return false

@[inline] def isDefEqStep (whnf : Term → M Term) (isDefEqCore : Term → Term → M Bool)
    (nodeLimit : Nat) (s t : Term) : M Bool := do
  if ← isStructurallyEqual nodeLimit s t then return true else isDefEqCore (← whnf s) (← whnf t)

/-- Decides `s ≡ t` for weak head normal forms. The structural equality test on subterms has a small
node limit, or two deep terms that differ only in a leaf would take quadratic time. -/
def isDefEqCore : (fuel : Nat) → Term → Term → M Bool
  | 0, _, _ => throwOutOfFuel
  | fuel + 1, s, t => do
    consumeBudget 1
    isDefEqCoreStep (isDefEqStep (whnf fuel) (isDefEqCore fuel) 64) (isDefEqCore fuel) s t

/-- Decides `s ≡ t`. -/
def isDefEq (fuel : Nat) (s t : Term) : M Bool :=
  isDefEqStep (whnf fuel) (isDefEqCore fuel) maxNodes s t

end Verum.Check
