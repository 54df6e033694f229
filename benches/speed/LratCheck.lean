import Std.Tactic.BVDecide.LRAT.Checker
import Std.Tactic.BVDecide.LRAT.Parser

/-! Lean's own verified LRAT checker as a program, for comparison: `LratCheck CNF LRAT`. -/

open Std.Sat Std.Tactic.BVDecide

/-- Parses the DIMACS that the benchmark writes: a header line, then one clause on each line. -/
def parseCnf (text : String) : CNF Nat :=
  let parseLiteral (token : String) :=
    token.toInt?.filter (· != 0) |>.map fun n => (n.natAbs - 1, decide (0 < n))
  let lines := (text.splitOn "\n").tail.filter (!·.isEmpty)
  ⟨lines.toArray.map fun line => (line.splitOn " ").filterMap parseLiteral⟩

/-- Lean's parser reads a RAT step without candidates as a RUP step, which its checker rejects. -/
def restoreRatStep : LRAT.IntAction → LRAT.IntAction
  | action@(.addRup id clause hints) =>
    if hints.isEmpty then .addRat id clause (clause[0]!.natAbs, 0 < clause[0]!) #[] #[] else action
  | action => action

def main (args : List String) : IO UInt32 := do
  let [cnfPath, lratPath] := args | throw (.userError "usage: LratCheck CNF LRAT")
  let cnf := parseCnf (← IO.FS.readFile cnfPath)
  let proof := (← LRAT.loadLRATProof lratPath).map restoreRatStep
  return if LRAT.check proof cnf then 0 else 1
