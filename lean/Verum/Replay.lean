/-!
Premises 1 and 3 to 6 of K-SMT-Replay in `docs/calculus.md`, as a program over clauses of integers.
It is the model of the rule that `Verum.Sound.K_SMT_Replay` proves sound. `ReferenceChecker` does
not run it.
-/

namespace Verum.Replay

/-- Literal `n` is the `n`th atom, from 1, and `-n` its negation. -/
abbrev Clause := List Int

inductive Step where
  | derive (clause : Clause) (hints : List Nat)
  /-- Each candidate is a clause id and its own hints. -/
  | rat (clause : Clause) (hints : List Nat) (candidates : List (Nat × List Nat))
  | delete (clauseIds : List Nat)

/-- The clauses in order, with `none` for a deleted one. -/
abbrev Database := List (Option Clause)

/-- Clause ids start at 1. -/
def lookupClause (database : Database) : Nat → Option Clause
  | 0 => none
  | i + 1 => database[i]?.join

/-- Premise 1: each literal's absolute value is in the range from 1 to `atomCount`. -/
def literalsInRange (atomCount : Nat) (clause : Clause) : Bool :=
  clause.all fun literal => literal != 0 && literal.natAbs ≤ atomCount

/-- Premise 3: each id refers to a clause that is not yet deleted. -/
def deleteClauses (database : Database) : List Nat → Option Database
  | [] => some database
  | n :: rest =>
    if (lookupClause database n).isSome then deleteClauses (database.set (n - 1) none) rest
    else none

inductive Propagation where
  | conflict
  /-- The hints ran out, with the literals `falsified`. -/
  | exhausted (falsified : List Int)
  /-- A hint names no clause, or one with two literals that are not false. -/
  | invalid
  deriving DecidableEq

/-- Unit propagation along the hints, from the literals `falsified`. -/
def propagateUnits (database : Database) (falsified : List Int) : List Nat → Propagation
  | [] => .exhausted falsified
  | hint :: hints =>
    match (lookupClause database hint).map (·.filter (· ∉ falsified)) with
    | none => .invalid
    | some [] => .conflict
    | some (unit :: others) =>
      if others.all (· == unit) then propagateUnits database (-unit :: falsified) hints
      else .invalid

/-- Makes the literals of `clause` false and, unless that is contradictory, takes the `hints`. -/
def refuteClause (database : Database) (clause : Clause) (hints : List Nat) : Propagation :=
  if clause.any fun literal => 0 < literal && -literal ∈ clause then .conflict
  else propagateUnits database clause hints

/-- Premise 4: `clause` is a tautology, or follows by reverse unit propagation along `hints`. -/
def checkRup (database : Database) (clause : Clause) (hints : List Nat) : Bool :=
  refuteClause database clause hints = .conflict

/-- The ids of the clauses that are not deleted and contain `literal`, in increasing order. -/
def findClauseIds (database : Database) (literal : Int) : List Nat :=
  (List.range' 1 database.length).filter fun id => (lookupClause database id).any (literal ∈ ·)

/-- Premise 5: if the `hints` run out, each clause with the negated pivot is a candidate, whose own
hints reach a conflict once its other literals are false too. -/
def checkRat (database : Database) (clause : Clause) (hints : List Nat)
    (candidates : List (Nat × List Nat)) : Bool :=
  match clause, refuteClause database clause hints with
  | [], _ | _, .invalid => false
  | _, .conflict => true
  | pivot :: _, .exhausted falsified =>
    candidates.map (·.1) = findClauseIds database (-pivot) &&
      candidates.all fun (id, hints) => (lookupClause database id).any fun candidate =>
        checkRup database (candidate.filter (· ≠ -pivot) ++ falsified) hints

/-- Runs the steps. Premise 6 is `refuted`: the last derived clause is empty. -/
def runSteps (atomCount : Nat) (database : Database) (refuted : Bool) : List Step → Bool
  | [] => refuted
  | .delete clauseIds :: steps =>
    match deleteClauses database clauseIds with
    | some database => runSteps atomCount database refuted steps
    | none => false
  | .derive clause hints :: steps =>
    literalsInRange atomCount clause && checkRup database clause hints &&
      runSteps atomCount (database ++ [some clause]) clause.isEmpty steps
  | .rat clause hints candidates :: steps =>
    literalsInRange atomCount clause && checkRat database clause hints candidates &&
      runSteps atomCount (database ++ [some clause]) clause.isEmpty steps

def accepts (atomCount : Nat) (inputs : List Clause) (steps : List Step) : Bool :=
  inputs.all (literalsInRange atomCount) && runSteps atomCount (inputs.map some) false steps

/-- Whether `literal` is true, where `valuation n` is the truth value of the `n`th atom. -/
def Holds (valuation : Nat → Prop) (literal : Int) : Prop :=
  0 < literal ∧ valuation literal.natAbs ∨ literal < 0 ∧ ¬valuation literal.natAbs

def Satisfied (valuation : Nat → Prop) (clause : Clause) : Prop :=
  ∃ literal ∈ clause, Holds valuation literal

end Verum.Replay
