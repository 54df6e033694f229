import Verum.Syntax

/-!
The checker monad: its exceptions and its resource limits.

There are two limits. *Fuel* bounds the recursion depth, which makes the checker total. That alone
would allow exponential time, so each visited node also consumes one unit of a *budget*.
-/

namespace Verum.Check

/-- The rules that a rejection can name. -/
inductive Rule where
  | claim | var | univ | piForm | piIntro | app | sigmaForm | pair | fst | snd | pathForm | refl | j
  | normalForm

def Rule.name : Rule → String
  | claim => "K-Claim"
  | var => "K-Var"
  | univ => "K-Universe"
  | piForm => "K-Pi-Form"
  | piIntro => "K-Pi-Intro"
  | app => "K-App"
  | sigmaForm => "K-Sigma-Form"
  | pair => "K-Pair"
  | fst => "K-Fst"
  | snd => "K-Snd"
  | pathForm => "K-Path-Form"
  | refl => "K-Refl"
  | j => "K-J"
  | normalForm => "K-NormalForm"

inductive Stop where
  | reject (rule : Rule) (reason : String)
  | gaveUp (limit : String)

/-- The checker monad. Its state is the remaining budget. -/
abbrev M := EStateM Stop Nat

@[inline] def throwReject (rule : Rule) (reason : String) : M α :=
  fun remaining => .error (.reject rule reason) remaining

@[inline] def throwGaveUp (limit : String) : M α :=
  fun remaining => .error (.gaveUp limit) remaining

@[inline] def throwOutOfFuel : M α :=
  throwGaveUp "out of fuel: the recursion depth limit is exceeded"

@[inline] def checkPremise (premise : Bool) (rule : Rule) (reason : String) : M Unit :=
  if premise then pure () else throwReject rule reason

@[inline] def consumeBudget (cost : Nat) : M Unit := fun remaining =>
  if cost ≤ remaining then .ok () (remaining - cost)
  else .error (.gaveUp "out of fuel: the node budget is exhausted") remaining

/-- The maximum node count of one shift, substitution or structural equality test. -/
def maxNodes : Nat := 2 ^ 22

/-- Decrements `remaining` for each node of `t`, and also applies `countVar` at each variable. It
stops at zero, since the tree size of a term with sharing can be exponential in its memory size. -/
@[specialize] def countNodes (countVar : (depth index remaining : Nat) → Nat) (depth : Nat)
    (t : Term) (remaining : Nat) : Nat :=
  if remaining = 0 then 0 else
  let remaining := remaining - 1
  match t with
  | .var i => countVar depth i remaining
  | .univ _ => remaining
  | .fst a | .snd a | .refl a => countNodes countVar depth a remaining
  | .app a b | .pair a b => countNodes countVar depth b (countNodes countVar depth a remaining)
  | .pi a b | .lam a b | .sigma a b =>
    countNodes countVar (depth + 1) b (countNodes countVar depth a remaining)
  | .id a b c | .j a b c =>
    countNodes countVar depth c <|
      countNodes countVar depth b (countNodes countVar depth a remaining)

def countShiftNodes (t : Term) (remaining : Nat) : Nat :=
  countNodes (fun _ _ remaining => remaining) 0 t remaining

def countInstNodes (b a : Term) (remaining : Nat) : Nat :=
  countNodes (fun depth i n => if i = depth ∧ depth ≠ 0 then countShiftNodes a n else n) 0 b
    remaining

/-- Consumes the budget for a traversal that counted down from `maxNodes` to `remaining`. -/
@[inline] def consumeNodeBudget (remaining : Nat) : M Unit :=
  if remaining = 0 then throwGaveUp s!"out of fuel: a term has at least {maxNodes} nodes"
  else consumeBudget (maxNodes - remaining)

def shift (t : Term) (n : Nat) : M Term := do
  consumeNodeBudget (countShiftNodes t maxNodes)
  return t.shift n

def instantiate (b a : Term) : M Term := do
  consumeNodeBudget (countInstNodes b a maxNodes)
  return b.inst a

end Verum.Check
