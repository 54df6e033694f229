import Verum.Check.Typing

/-!
The entry point: the function that the executable runs, and that `Verum.Sound` proves sound.
-/

namespace Verum.Check

structure Limits where
  /-- The maximum recursion depth. The default fits the 1 GiB stack that Lean gives `main`. -/
  fuel : Nat := 2 ^ 21
  /-- The maximum number of nodes visited or allocated. -/
  budget : Nat := 10 ^ 8

/-- Type-checks the certificate `term : claim`. -/
def certificate (limits : Limits) (term claim : Term) : Except Stop Unit :=
  match checkClaim (mkChecker limits.fuel) term claim limits.budget with
  | .ok _ _ => .ok ()
  | .error stop _ => .error stop

end Verum.Check
