/-!
The terms of the core calculus, shared by the specification and the checker.
-/

namespace Verum

inductive Level where
  | const (n : Nat)
  | var (name : String)
  | succ (l : Level)
  | max (k l : Level)

/-- The value of a level under the assignment `ρ` of its variables. -/
def Level.eval (ρ : String → Nat) : Level → Nat
  | const n => n
  | var u => ρ u
  | succ l => l.eval ρ + 1
  | max k l => Nat.max (k.eval ρ) (l.eval ρ)

def Level.hasVar : Level → Bool
  | const _ => false
  | var _ => true
  | succ l => l.hasVar
  | max k l => k.hasVar || l.hasVar

/-- Variables are de Bruijn indices. `pi`, `lam` and `sigma` bind one in their second argument. -/
inductive Term where
  | var (index : Nat)
  | univ (level : Level)
  | pi (domain codomain : Term)
  | lam (domain body : Term)
  | app (function argument : Term)
  | sigma (first second : Term)
  | pair (first second : Term)
  | fst (pair : Term)
  | snd (pair : Term)
  | id (carrier lhs rhs : Term)
  | refl (value : Term)
  | j (motive base scrutinee : Term)

/-- The types of the variables in scope, innermost first. -/
abbrev Ctx := List Term

namespace Term

/-- Replaces each variable `i` with `f depth i`, where `depth` is incremented under each binder. -/
@[specialize] def mapVars (f : Nat → Nat → Term) (depth : Nat) : Term → Term
  | var i => f depth i
  | univ l => univ l
  | pi A B => pi (A.mapVars f depth) (B.mapVars f (depth + 1))
  | lam A b => lam (A.mapVars f depth) (b.mapVars f (depth + 1))
  | app g a => app (g.mapVars f depth) (a.mapVars f depth)
  | sigma A B => sigma (A.mapVars f depth) (B.mapVars f (depth + 1))
  | pair a b => pair (a.mapVars f depth) (b.mapVars f depth)
  | fst p => fst (p.mapVars f depth)
  | snd p => snd (p.mapVars f depth)
  | id A a b => id (A.mapVars f depth) (a.mapVars f depth) (b.mapVars f depth)
  | refl a => refl (a.mapVars f depth)
  | j m d p => j (m.mapVars f depth) (d.mapVars f depth) (p.mapVars f depth)

/-- Adds `n` to the index of each free variable. -/
def shift (t : Term) (n : Nat) : Term :=
  if n = 0 then t else t.mapVars (fun depth i => var (if i < depth then i else i + n)) 0

/-- `b[a]`: substitutes `a` for free variable 0 of `b`, and decrements the other free indices. -/
def inst (b a : Term) : Term :=
  b.mapVars (depth := 0) fun depth i =>
    if i = depth then a.shift depth else var (if i < depth then i else i - 1)

end Verum.Term
