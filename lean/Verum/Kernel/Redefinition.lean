import Verum.Kernel.Prelude

/-!
The terms by which a RAT step replaces its pivot's atom `p`. With `C` for the step's clause as a
proposition, the new atom `p'` agrees with `p` if `C` holds, and otherwise makes the pivot true.
As in `Verum.Kernel.Replay`, a positive literal is false by `¬p`, and a negative one by `¬¬p`.
-/

namespace Verum.Kernel
open Lean

def mkNegation (type : Expr) : Expr := mkPi type falseProp

/-- Closed functions of `p` and `C`. -/
structure Redefinition where
  /-- `p'` -/
  atom : Expr
  /-- If the pivot is false at `p'`, it is false at `p`. -/
  pivotFalse : Expr
  /-- If the pivot is false at `p'`, then `¬¬C`. -/
  clauseHolds : Expr
  /-- If `C` holds and the negated pivot is false at `p'`, it is false at `p`. -/
  negationFalse : Expr

private def bindParams (body : (p C : Expr) → Expr) : Expr :=
  mkLamWith `p prop fun p => mkLamWith `C prop (body p)

/-- For a positive pivot, `p'` is `C → p`. -/
def Redefinition.positive : Redefinition where
  atom := bindParams fun p C => mkPi C p
  pivotFalse := bindParams fun p C => mkLamWith `f (mkNegation (mkPi C p)) fun f =>
    mkLamWith `x p fun x => f.app (mkLam C x)
  clauseHolds := bindParams fun p C => mkLamWith `f (mkNegation (mkPi C p)) fun f =>
    mkLamWith `notC (mkNegation C) fun notC => f.app (mkLamWith `c C fun c => mkApp2 notC c p)
  negationFalse := bindParams fun p C => mkLamWith `c C fun c =>
    mkLamWith `f (mkNegation (mkNegation (mkPi C p))) fun f =>
      mkLamWith `notP (mkNegation p) fun notP =>
        f.app (mkLamWith `h (mkPi C p) fun h => notP.app (h.app c))

/-- For a negative pivot, `p'` is `¬(C → ¬p)`. -/
def Redefinition.negative : Redefinition :=
  let mkImplication (p C : Expr) := mkPi C (mkNegation p)
  let mkAtom (p C : Expr) := mkNegation (mkImplication p C)
  -- `λ (f : ¬¬p') (n : premise). f (λ (h : p'). h (implication n))`
  let mkRefutation (p C premise : Expr) (implication : Expr → Expr) :=
    mkLamWith `f (mkNegation (mkNegation (mkAtom p C))) fun f => mkLamWith `n premise fun n =>
      f.app (mkLamWith `h (mkAtom p C) (·.app (implication n)))
  { atom := bindParams mkAtom
    pivotFalse := bindParams fun p C => mkRefutation p C (mkNegation p) (mkLam C)
    clauseHolds := bindParams fun p C => mkRefutation p C (mkNegation C) fun notC =>
      mkLamWith `c C fun c => mkLam p (notC.app c)
    negationFalse := bindParams fun p C => mkLamWith `c C fun c =>
      mkLamWith `f (mkNegation (mkAtom p C)) fun f => mkLamWith `x p fun x =>
        f.app (mkLamWith `h (mkImplication p C) (mkApp2 · c x)) }

end Verum.Kernel
