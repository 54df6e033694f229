import Verum.Check.Monad

/-!
K-Level. A level is the maximum of its value at zero and of `u + n` for each of its variables `u`,
where `n` is the largest offset (number of enclosing successors) of an occurrence of `u`. These
numbers are a canonical form of the level.
-/

namespace Verum.Level

def evalAtZero (l : Level) : Nat := l.eval fun _ => 0

/-- One more than the largest offset of an occurrence of `u`, or 0 if `u` does not occur. -/
def offsetBound (u : String) : Level → Nat
  | const _ => 0
  | var v => if v = u then 1 else 0
  | succ l => let n := l.offsetBound u; if n = 0 then 0 else n + 1
  | max k l => Nat.max (k.offsetBound u) (l.offsetBound u)

def collectVars (acc : List String) : Level → List String
  | const _ => acc
  | var u => u :: acc
  | succ l => l.collectVars acc
  | max k l => k.collectVars (l.collectVars acc)

/-- The variables of a level, sorted and without duplicates. -/
def distinctVars (l : Level) : List String :=
  (l.collectVars []).mergeSort.foldr (init := []) fun u acc =>
    if acc.head? = some u then acc else u :: acc

def size : Level → Nat
  | const _ | var _ => 1
  | succ l => l.size + 1
  | max k l => k.size + l.size + 1

/-- Whether two levels have the same value under every assignment. -/
def equiv (k l : Level) : Bool :=
  k.evalAtZero == l.evalAtZero && (max k l).distinctVars.all fun u =>
    k.offsetBound u == l.offsetBound u

end Level

def Check.compareLevels (k l : Level) : M Bool := do
  consumeBudget ((k.max l).size * ((k.max l).distinctVars.length + 1))
  return k.equiv l

end Verum
