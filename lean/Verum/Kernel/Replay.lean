import Verum.Kernel.Redefinition

/-!
K-SMT-Replay, expanded into a constructive proof term whose size is linear in the total size of the
hinted clauses.

"Literal `l` is false" is the type `¬p` for a positive `l` and `¬¬p` for a negative one, and a
clause is a function from proofs that its literals are false to `⊥`. A unit clause then proves its
negation false with no case split, so a derivation is a flat sequence of `let`s, and so is the whole
replay. A RAT step binds a new atom in place of its pivot's, and proves again each clause that
contains that atom. Variables are tracked by de Bruijn level.
-/

namespace Verum.Kernel
open Lean

structure Candidate where
  id : Nat
  hints : Array Nat

inductive Step where
  /-- A RAT step has `candidates`. -/
  | derive (clause : Array Int) (hints : Array Nat) (candidates : Option (Array Candidate))
  | delete (ids : Array Nat)

/-- A replay without its terms. -/
structure Refutation where
  atomCount : Nat
  inputs : Array (Array Int)
  steps : Array Step
  deriving Inhabited

/-- The expected type of the proof of an input clause. Its literals must be in range for `atoms`. -/
def mkInputClauseType (atoms : Array Expr) (clause : Array Int) : Expr :=
  clause.foldr (init := falseProp) fun literal rest =>
    let atom := atoms[literal.natAbs - 1]!
    mkPi (if 0 < literal then mkNegation atom else atom) rest

def Refutation.checkLiterals (refutation : Refutation) (clause : Array Int) : Check Unit :=
  clause.forM fun literal =>
    checkPremise (literal != 0 && literal.natAbs ≤ refutation.atomCount)
      s!"K-SMT-Replay: literal {literal} is out of range for {refutation.atomCount} atoms"

private def mkVarAtLevel (depth level : Nat) : Expr := .bvar (depth - 1 - level)

/-- The level at which the atom of each literal is bound. -/
private abbrev AtomLevels := Int → Nat

/-- "`literal` is false". -/
private def mkLiteralFalse (atoms : AtomLevels) (depth : Nat) (literal : Int) : Expr :=
  let negated := mkNegation (mkVarAtLevel depth (atoms literal))
  if 0 < literal then negated else mkNegation negated

/-- Binds a proof that each literal of `clause` is false, at the levels from `depth`. -/
private def bindLiterals (bind : Expr → Expr → Expr) (atoms : AtomLevels) (depth : Nat)
    (clause : Array Int) (body : Expr) :=
  clause.zipIdx.foldr (init := body) fun (literal, i) =>
    bind (mkLiteralFalse atoms (depth + i) literal)

/-- The type and the value of a `let`. -/
private abbrev Binding := Expr × Expr

/-- `body` proves `⊥` if the literals of `clause` are false. -/
private def mkClauseBinding (atoms : AtomLevels) (depth : Nat) (clause : Array Int) (body : Expr) :
    Binding :=
  (bindLiterals mkPi atoms depth clause falseProp, bindLiterals mkLam atoms depth clause body)

private def mkLets (bindings : Array Binding) (body : Expr) : Expr :=
  bindings.foldr (init := body) fun (type, value) rest => .letE `x type value rest false

/-- Applies the `proof` of an input clause, which takes `p` for a negative literal, to the variables
from level `depth`, which prove `¬¬p`. -/
private def adaptInputProof (atoms : AtomLevels) (depth : Nat) (clause : Array Int) (proof : Expr) :
    Expr :=
  let rec go (innerDepth : Nat) (arguments : Array Nat) : List (Int × Nat) → Expr
    | [] => mkAppN proof (arguments.map (mkVarAtLevel innerDepth))
    | (literal, level) :: rest =>
      if 0 < literal then go innerDepth (arguments.push level) rest
      else .app (mkVarAtLevel innerDepth level) <|
        mkLam (mkVarAtLevel innerDepth (atoms literal))
          (go (innerDepth + 1) (arguments.push innerDepth) rest)
  go (depth + clause.size) #[] (clause.toList.zipIdx depth)

private structure Clause where
  literals : Array Int
  level : Nat

/-- The proof term so far. Atoms and clauses are numbered from 1, and stored from index 0. -/
private structure Builder where
  bindings : Array Binding
  atomLevels : Array Nat
  /-- `none` for a deleted clause. -/
  clauses : Array (Option Clause) := #[]
  /-- For each atom, the clauses that contain it, in increasing order. Some may be deleted. -/
  occurrences : Array (Array Nat)
  size : Nat

private def Builder.getAtomLevel (builder : Builder) : AtomLevels :=
  fun literal => builder.atomLevels[literal.natAbs - 1]!

private def Builder.findClause? (builder : Builder) (id : Nat) : Option Clause :=
  if id == 0 then none else builder.clauses[id - 1]?.join

private def Builder.getClause (builder : Builder) (id : Nat) : Check Clause :=
  (builder.findClause? id).elim
    (throwReject s!"K-SMT-Replay: clause {id} does not exist, or is deleted") pure

private def Builder.pushClause (builder : Builder) (literals : Array Int) (binding : Binding) :
    Builder :=
  let ⟨bindings, atomLevels, clauses, occurrences, size⟩ := builder
  let id := clauses.size + 1
  let occurrences := literals.foldl (init := occurrences) fun occurrences literal =>
    occurrences.modify (literal.natAbs - 1) fun ids => if ids.back? == id then ids else ids.push id
  let clauses := clauses.push (some { literals, level := bindings.size })
  { bindings := bindings.push binding, atomLevels, clauses, occurrences, size }

/-- The size of the applications of the clauses `ids`. -/
private def Builder.measureClauses (builder : Builder) (ids : Array Nat) : Nat :=
  ids.foldl (fun size id => size + 1 + (builder.findClause? id).elim 0 (·.literals.size)) 0

/-- Accounts for a term of `size` that adds `depth` binders. Gives up unless every index stays below
Lean's limit, and the whole term is small enough to check. -/
private def Builder.reserve (builder : Builder) (size depth : Nat) : Check Builder := do
  let (size, depth) := (builder.size + size, builder.bindings.size + depth)
  let (sizeLimit, depthLimit) := (2000000, bvarIndexLimit / 2)
  if sizeLimit < size || depthLimit < depth then
    throw <| .gaveUp s!"the replay's proof term reaches size {size} and binder depth {depth}; \
      the limits are {sizeLimit} and {depthLimit}"
  return { builder with size }

/-- A partial assignment, under `depth` binders of which the last are `units`. -/
private structure Assignment where
  depth : Nat
  /-- The level of the proof that each literal is false. -/
  falsified : Std.HashMap Int Nat := {}
  units : Array Binding := #[]

/-- Unit propagation. A conflict ends it with a proof of `⊥`. -/
private abbrev PropagateM := ExceptT Expr Check

/-- Makes each literal false, by the proof at the level that is paired with it. -/
private def Assignment.falsify (assignment : Assignment) (literals : Array (Int × Nat)) :
    PropagateM Assignment := do
  let mut ⟨depth, falsified, units⟩ := assignment
  for (literal, level) in literals do
    if let some other := falsified[-literal]? then
      let (negative, positive) := if literal < 0 then (level, other) else (other, level)
      throw <| mkLets units (.app (mkVarAtLevel depth negative) (mkVarAtLevel depth positive))
    falsified := falsified.insertIfNew literal level
  return { depth, falsified, units }

private def Builder.propagateUnits (builder : Builder) (assignment : Assignment)
    (hints : Array Nat) : PropagateM Assignment := do
  let atoms := builder.getAtomLevel
  let mut ⟨depth, falsified, units⟩ := assignment
  for hint in hints do
    let { literals, level } ← builder.getClause hint
    let unassigned := literals.filter (!falsified.contains ·)
    let mkConflict (depth : Nat) (unit : Expr) :=
      mkAppN (mkVarAtLevel depth level) <|
        literals.map fun literal => (falsified[literal]?.map (mkVarAtLevel depth)).getD unit
    let some unit := unassigned[0]? | throw (mkLets units (mkConflict depth default))
    checkPremise (unassigned.all (· == unit))
      s!"K-SMT-Replay: hint {hint} of clause {builder.clauses.size + 1} is not a unit clause"
    unless falsified.contains (-unit) do
      let proof :=
        if 0 < unit then mkLam (mkLiteralFalse atoms depth unit) (mkConflict (depth + 1) (.bvar 0))
        else mkLam (mkVarAtLevel depth (atoms unit)) <| mkConflict (depth + 1) <|
          mkLam (mkLiteralFalse atoms (depth + 1) (-unit)) (.app (.bvar 0) (.bvar 1))
      units := units.push (mkLiteralFalse atoms depth (-unit), proof)
      falsified := falsified.insert (-unit) depth
      depth := depth + 1
  return { depth, falsified, units }

/-- Premise 4, where the literals of `clause` are false by the variables from level `depth`. -/
private def Builder.propagateStep (builder : Builder) (depth : Nat) (clause : Array Int)
    (hints : Array Nat) : PropagateM Assignment := do
  let assignment ← Assignment.falsify { depth := depth + clause.size } (clause.zipIdx depth)
  builder.propagateUnits assignment hints

/-- A proof of `clause` under `depth` binders, where `others` are the other literals of `candidate`,
each with the level of a proof that it is false. -/
private def Builder.proveByCandidate (builder : Builder) (depth : Nat) (clause : Array Int)
    (hints : Array Nat) (candidate : Candidate) (others : Array (Int × Nat)) : Check Binding := do
  let .error conflict ← ExceptT.run do
      let assignment ← builder.propagateStep depth clause hints
      builder.propagateUnits (← assignment.falsify others) candidate.hints
    | throwReject s!"K-SMT-Replay: the hints of candidate {candidate.id} of clause \
        {builder.clauses.size + 1} reach no conflict"
  return mkClauseBinding builder.getAtomLevel depth clause conflict

/-- The bindings of a RAT step whose hints ran out: `clause` as a proposition, the new atom, each of
the clauses `ids` over the new atom, and last `clause` over it. -/
private def Builder.mkRatBindings (builder : Builder) (clause : Array Int) (hints ids : Array Nat)
    (candidates : Array Candidate) : Check (Array Binding × Binding) := do
  let (pivot, start, oldAtoms) := (clause[0]!, builder.bindings.size, builder.getAtomLevel)
  let newAtoms (literal : Int) :=
    if literal.natAbs == pivot.natAbs then start + 1 else oldAtoms literal
  let redefinition : Redefinition := if 0 < pivot then .positive else .negative
  let applyParams (depth : Nat) (function : Expr) :=
    mkApp2 function (mkVarAtLevel depth (oldAtoms pivot)) (mkVarAtLevel depth start)
  -- Applies a clause over the old atom. For the negated pivot, variable 0 must prove `clause`.
  let applyOld (depth level : Nat) (literals : Array (Int × Nat)) :=
    mkAppN (mkVarAtLevel depth level) <| literals.map fun (literal, level) =>
      let proof := mkVarAtLevel depth level
      if literal == pivot then (applyParams depth redefinition.pivotFalse).app proof
      else if literal != -pivot then proof
      else mkApp2 (applyParams depth redefinition.negationFalse) (.bvar 0) proof
  let candidatesById := Std.HashMap.ofList (candidates.toList.map fun c => (c.id, c))
  let mut bindings := #[(prop, bindLiterals mkPi oldAtoms start clause falseProp),
    (prop, applyParams (start + 1) redefinition.atom)]
  for id in ids do
    let { literals, level } ← builder.getClause id
    let depth := start + bindings.size
    let (falsified, innerDepth) := (literals.zipIdx depth, depth + literals.size)
    let lemmas ← candidatesById[id]?.toArray.mapM fun candidate =>
      builder.proveByCandidate innerDepth clause hints candidate (falsified.filter (·.1 != -pivot))
    bindings := bindings.push <| mkClauseBinding newAtoms depth literals <|
      mkLets lemmas (applyOld (innerDepth + lemmas.size) level falsified)
  let depth := start + bindings.size
  let innerDepth := depth + clause.size
  let refutation := mkLam (mkVarAtLevel innerDepth start) <|
    applyOld (innerDepth + 1) innerDepth (clause.zipIdx depth)
  let body :=
    mkApp2 (applyParams innerDepth redefinition.clauseHolds) (.bvar (clause.size - 1)) refutation
  return (bindings, mkClauseBinding newAtoms depth clause body)

/-- Premise 5, for a nonempty `clause` whose `hints` ran out. -/
private def Builder.addRatClause (builder : Builder) (clause : Array Int) (hints : Array Nat)
    (candidates : Array Candidate) : Check Builder := do
  let (pivot, start) := (clause[0]!, builder.bindings.size)
  let atomIndex := pivot.natAbs - 1
  let ids := builder.occurrences[atomIndex]!.filter (builder.findClause? · |>.isSome)
  let expected := ids.filter (builder.findClause? · |>.any (·.literals.contains (-pivot)))
  checkPremise (candidates.map (·.id) == expected)
    s!"K-SMT-Replay: clause {builder.clauses.size + 1} has the candidates \
      {candidates.toList.map (·.id)}, expected {expected.toList}"
  let ownSize := builder.measureClauses (ids ++ candidates.flatMap (·.hints))
  let sharedSize := clause.size + builder.measureClauses hints
  let maxWidth := (ids.map (builder.measureClauses #[·])).foldl max 0
  let maxHintCount := (candidates.map (·.hints.size)).foldl max 0
  let builder ← builder.reserve (ownSize + (candidates.size + 1) * sharedSize)
    (ids.size + maxWidth + clause.size + hints.size + maxHintCount)
  let (added, binding) ← builder.mkRatBindings clause hints ids candidates
  let ⟨bindings, atomLevels, clauses, occurrences, size⟩ := builder
  let clauses := (ids.zipIdx (start + 2)).foldl (init := clauses) fun clauses (id, level) =>
    clauses.modify (id - 1) (·.map ({ · with level }))
  return Builder.pushClause (literals := clause) (binding := binding) {
    bindings := bindings ++ added, atomLevels := atomLevels.set! atomIndex (start + 1)
    occurrences := occurrences.set! atomIndex ids, clauses, size }

private def Builder.addDerivedClause (builder : Builder) (clause : Array Int) (hints : Array Nat)
    (candidates : Option (Array Candidate)) : Check Builder := do
  let (id, depth) := (builder.clauses.size + 1, builder.bindings.size)
  checkPremise (candidates.isNone || !clause.isEmpty)
    s!"K-SMT-Replay: the RAT step of clause {id} has no pivot"
  let builder ←
    builder.reserve (clause.size + builder.measureClauses hints) (clause.size + hints.size)
  match ← (builder.propagateStep depth clause hints).run, candidates with
  | .error conflict, _ =>
    return builder.pushClause clause (mkClauseBinding builder.getAtomLevel depth clause conflict)
  | .ok _, some candidates => builder.addRatClause clause hints candidates
  | .ok _, none => throwReject s!"K-SMT-Replay: the hints of clause {id} reach no conflict"

/-- The proof of `⊥`, from elaborated atoms and proofs of the input clauses. -/
def Refutation.expand (refutation : Refutation) (atoms proofs : Array Expr) : Check Expr := do
  let mut builder : Builder := {
    bindings := atoms.map (prop, ·), atomLevels := .range atoms.size, size := atoms.size
    occurrences := .replicate atoms.size #[] }
  for clause in refutation.inputs, proof in proofs do
    builder ← builder.reserve (1 + 2 * clause.size) (2 * clause.size)
    let (atoms, depth) := (builder.getAtomLevel, builder.bindings.size)
    builder := builder.pushClause clause <|
      mkClauseBinding atoms depth clause (adaptInputProof atoms depth clause proof)
  let mut refuted := false
  for step in refutation.steps do
    match step with
    | .delete ids =>
      for id in ids do
        discard (builder.getClause id)
        builder := { builder with clauses := builder.clauses.set! (id - 1) none }
    | .derive clause hints candidates =>
      refutation.checkLiterals clause
      builder ← builder.addDerivedClause clause hints candidates
      refuted := clause.isEmpty
  checkPremise refuted "K-SMT-Replay: the last derived clause is not empty"
  raiseMaxHeartbeats builder.size
  return .app (.const `_verum.seal []) (mkLets builder.bindings (.bvar 0))

end Verum.Kernel
