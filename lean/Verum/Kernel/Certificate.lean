import Verum.Kernel.State

/-!
Reads one certificate of a battery, and checks it.
-/

namespace Verum.Kernel
open Lean
open Wire (Verdict)

private structure ReadState where
  /-- Maps each level numeral to its compressed value. Empty on the first pass, which collects
  `numerals`. -/
  numeralMap : Std.HashMap Nat Nat := {}
  numerals : Array Nat := #[]
  succCount := 0
  nodeCount := 0
  shared : Array Expr := #[]
  replays : Array Refutation := #[]
  hasRaw := false
  /-- Whether the reader is past the declarations, parts of which are compared structurally. -/
  inClaim := false

private abbrev ReadM := EStateM String ReadState

private instance : MonadLift (Except String) ReadM where
  monadLift
    | .ok value => pure value
    | .error reason => throw reason

/-- Level numerals up to this value need no compression pass. -/
private def maxSmallNumeral := 16

/-- Entry `n` is the numeral `n`. Each is the next one's child, so Lean compares them by pointer. -/
private def numeralTable : Array Level :=
  (256 : Nat).fold (init := #[.zero]) fun _ _ table => table.push table.back!.succ

private def mkLevelNumeral (n : Nat) : Level :=
  let cached := min n (numeralTable.size - 1)
  numeralTable[cached]!.addOffset (n - cached)

/-- Lean's levels are unary, so large gaps between numerals are compressed. A level that arises in
checking is a maximum of numerals and variables, each plus an offset. No offset reaches `gap`: it
counts each `Succ` of the input at most once, and the rules add a few. So no comparison changes. -/
private def compressNumerals (state : ReadState) : Std.HashMap Nat Nat := Id.run do
  let gap := maxSmallNumeral + state.succCount
  let mut numeralMap := {}
  let mut (previous, compressed) := (0, 0)
  for n in state.numerals.qsort (· < ·) do
    compressed := compressed + min gap (n - previous)
    numeralMap := numeralMap.insert n compressed
    previous := n
  return numeralMap

private def readList (read : Wire.Json → ReadM α) (json : Wire.Json) : ReadM (List α) := do
  (← json.asArray).toList.mapM read

@[inline] private def readPair (read : Wire.Json → ReadM α) : Wire.Json → ReadM (α × α)
  | .arr #[a, b] => return (← read a, ← read b)
  | _ => throw "expected an array of length 2"

/-- Reads the member `key`, or returns `fallback` if there is none. -/
@[inline] private def readOptional (json : Wire.Json) (key : String) (fallback : α)
    (read : Wire.Json → ReadM α) : ReadM α := do
  let some member ← json.getField? key | return fallback
  read member

private def readName : Wire.Json → ReadM Name
  | .str text => return (text.splitOn ".").foldl extendName .anonymous
  | json => do (← json.asArray).foldlM (init := .anonymous) fun
    | parent, .str component => return extendName parent component
    | parent, component => return parent.num (← component.asNat)

/-- A level, and its exact value if it has no variable. -/
private partial def readLevel (json : Wire.Json) : ReadM (Level × Option Nat) := do
  let readBinaryLevel (mk : Level → Level → Level) (eval : Nat → Nat → Nat) (json : Wire.Json) := do
    let ((k, m), (l, n)) ← readPair readLevel json
    return (mk k l, eval <$> m <*> n)
  match ← (if json matches .int _ then pure ("Concrete", json) else json.asSingleton) with
  | ("Concrete", json) =>
    let n ← json.asNat
    if Wire.uint64Size ≤ n then throw s!"expected a level numeral below 2^64, found {n}"
    modify fun state => { state with numerals := state.numerals.push n }
    return (mkLevelNumeral ((← get).numeralMap.getD n (min n maxSmallNumeral)), n)
  | ("Var", name) => return (.param (← readName name), none)
  | ("Succ", json) =>
    modify fun state => { state with succCount := state.succCount + 1 }
    let (l, n) ← readLevel json
    return (l.succ, n.map (· + 1))
  | ("Max", json) => readBinaryLevel .max max json
  | ("IMax", json) => readBinaryLevel .imax (fun m n => if n == 0 then 0 else max m n) json
  | (key, _) => throw s!"unknown level constructor {Wire.Json.quote key}"

/-- Marks a sort that has no type by K-Universe. -/
private def overflowMarker : Expr := mkErrorTerm "K-Universe: UniverseOverflow"

@[noinline] private def universeLimit : Nat := 2 ^ 32

private def readSort (offset : Nat) (json : Wire.Json) : ReadM Expr := do
  let (l, value) ← readLevel json
  let sort := Expr.sort (l.addOffset offset)
  return if value.any (universeLimit ≤ · + offset) then overflowMarker.app sort else sort

private def readHints (json : Wire.Json) : Except String (Array Nat) := do
  (← (← json.getField "hints").asArray).mapM (·.asNat)

private def readCandidate (json : Wire.Json) : Except String Candidate := do
  json.checkKeys ["clause", "hints"]
  return { id := ← (← json.getField "clause").asNat, hints := ← readHints json }

private def readStep (json : Wire.Json) : Except String Step := do
  if let .obj [("delete", ids)] := json then return .delete (← (← ids.asArray).mapM (·.asNat))
  json.checkKeys ["clause", "hints", "candidates"]
  let candidates ← (← json.getField? "candidates").mapM fun list => do
    (← list.asArray).mapM readCandidate
  return .derive (← (← (← json.getField "clause").asArray).mapM (·.asInt)) (← readHints json)
    candidates

private def mkRawNode (tag : Name) (children : Array Expr) : ReadM Expr := do
  modify fun state => { state with hasRaw := true }
  return mkRaw tag children

private def readReplay (readTerm : Wire.Json → ReadM Expr) (json : Wire.Json) : ReadM Expr := do
  json.checkKeys ["atoms", "clauses", "steps"]
  let atoms ← (← (← json.getField "atoms").asArray).mapM readTerm
  let inputs ← (← (← json.getField "clauses").asArray).mapM fun clause => do
    clause.checkKeys ["literals", "proof"]
    let literals ← (← (← clause.getField "literals").asArray).mapM (m := Except String) (·.asInt)
    return (literals, ← readTerm (← clause.getField "proof"))
  let steps ← (← (← json.getField "steps").asArray).mapM (m := Except String) readStep
  let refutation := { atomCount := atoms.size, inputs := inputs.map (·.1), steps }
  let index ← modifyGet fun state =>
    (state.replays.size, { state with replays := state.replays.push refutation })
  mkRawNode (.num `Replay index) (atoms ++ inputs.map (·.2))

@[inline] private def readBinary (read : Wire.Json → ReadM Expr) (mk : Expr → Expr → Expr)
    (json : Wire.Json) : ReadM Expr := do
  let (a, b) ← readPair read json
  return mk a b

private def readFields (read : Wire.Json → ReadM Expr) (keys : List String) (json : Wire.Json) :
    ReadM (Array Expr) := do
  json.checkKeys keys
  keys.toArray.mapM fun key => do read (← json.getField key)

/-- A term's hash is a 32-bit function of its children's, so along `f (f (f …))` the hashes can
enter a cycle. Lean's caches then take time that is cubic in the depth. An empty `mdata` annotation,
which the kernel ignores, breaks the cycle about once in this many nodes. It is prime, so that it
does not align with the period of the chain. -/
private def annotationPeriod := 1021

/-- Whether the argument is annotated depends on the application's text alone, so equal texts still
give equal terms. -/
private def readApplication (read : Wire.Json → ReadM Expr) : Wire.Json → ReadM Expr
  | .arr #[f, a] => do
    let start := (← get).nodeCount
    let f ← read f
    let middle := (← get).nodeCount
    let a ← read a
    let { nodeCount := stop, inClaim, .. } ← get
    let crossesPeriod := (stop - middle) / annotationPeriod != (stop - start + 1) / annotationPeriod
    return f.app (if inClaim && crossesPeriod && 255 ≤ a.approxDepth then .mdata {} a else a)
  | _ => throw "expected an array of length 2"

private partial def readTerm (json : Wire.Json) : ReadM Expr := do
  let (tag, json) ← json.asSingleton
  modify fun state => { state with nodeCount := state.nodeCount + 1 }
  match tag with
  | "Var" =>
    let index ← json.asNat
    if index < Wire.uint64Size then return mkCheckedBVar index
    else throw s!"expected an index below 2^64, found {index}"
  | "Universe" => readSort 1 json
  | "Sort" => readSort 0 json
  | "Pi" => readBinary readTerm mkPi json
  | "Lam" => readBinary readTerm mkLam json
  | "App" => readApplication readTerm json
  | "Sigma" | "Refine" => mkRawNode (.mkSimple tag) #[← readBinary readTerm mkLam json]
  | "Pair" => let (a, b) ← readPair readTerm json; mkRawNode `Pair #[a, b]
  | "Fst" | "Snd" | "Refl" => mkRawNode (.mkSimple tag) #[← readTerm json]
  | "Id" => mkRawNode `Id (← readFields readTerm ["ty", "lhs", "rhs"] json)
  | "J" => mkRawNode `J (← readFields readTerm ["motive", "base", "scrutinee"] json)
  | "Let" =>
    let fields ← readFields readTerm ["ty", "value", "body"] json
    return .letE `x fields[0]! fields[1]! fields[2]! false
  | "Const" =>
    unless json matches .obj _ do return .const (← readName json) []
    json.checkKeys ["name", "levels"]
    let levels ← readOptional json "levels" [] (readList readLevel)
    return .const (← readName (← json.getField "name")) (levels.map (·.1))
  | "Proj" =>
    json.checkKeys ["structure", "field", "value"]
    return mkCheckedProj (← readName (← json.getField "structure"))
      (← (← json.getField "field").asNat) (← readTerm (← json.getField "value"))
  | "Nat" => parseNatLit json
  | "Str" => return mkStrLit (← json.asString)
  | "Bytes" => parseByteLit json
  | "Replay" => readReplay readTerm json
  | "Shared" =>
    let index ← json.asNat
    let shared := (← get).shared
    shared[index]?.elim (throw s!"shared index {index} is not below {shared.size}") pure
  | _ => throw s!"unknown term constructor {Wire.Json.quote tag}"

private def readTermField (json : Wire.Json) (key : String) : ReadM Expr := do
  readTerm (← json.getField key)
private def readNatField (json : Wire.Json) (key : String) : ReadM Nat :=
  readOptional json key 0 (·.asNat)
private def readBoolField (json : Wire.Json) (key : String) : ReadM Bool :=
  readOptional json key false (·.asBool)
private def readNamesField (json : Wire.Json) (key : String) :=
  readOptional json key [] (readList readName)

private def readHeader (json : Wire.Json) : ReadM ConstantVal := return {
  name := ← readName (← json.getField "name"), levelParams := ← readNamesField json "levels"
  type := ← readTermField json "type" }

private def readBlock (json : Wire.Json) : ReadM Block := return {
  types := ← readOptional json "types" [] <| readList fun t => return {
    toConstantVal := ← readHeader t, isUnsafe := false
    numParams := ← readNatField t "params", numIndices := ← readNatField t "indices"
    numNested := ← readNatField t "nested"
    all := ← readNamesField t "all", ctors := ← readNamesField t "constructors"
    isRec := ← readBoolField t "recursive", isReflexive := ← readBoolField t "reflexive" }
  constructors := ← readOptional json "constructors" [] <| readList fun c => return {
    toConstantVal := ← readHeader c, isUnsafe := false
    induct := ← readName (← c.getField "inductive")
    cidx := ← readNatField c "index", numParams := ← readNatField c "params"
    numFields := ← readNatField c "fields" }
  recursors := ← readOptional json "recursors" [] <| readList fun r => return {
    toConstantVal := ← readHeader r, isUnsafe := false, all := ← readNamesField r "all"
    k := ← readBoolField r "k"
    numParams := ← readNatField r "params", numIndices := ← readNatField r "indices"
    numMotives := ← readNatField r "motives", numMinors := ← readNatField r "minors"
    rules := ← readOptional r "rules" [] <| readList fun rule => return {
      ctor := ← readName (← rule.getField "constructor"), nfields := ← readNatField rule "fields"
      rhs := ← readTermField rule "rhs" } } }

private def readDecl (json : Wire.Json) : ReadM InputDecl := do
  let (kind, json) ← json.asSingleton
  if kind == "Inductive" then return .block (← readBlock json)
  let header ← readHeader json
  .constant <$> match kind with
  | "Axiom" => return mkAxiomInfo header
  | "Definition" => do
    let hints ← readOptional json "hint" (.regular 0) (parseHint ·)
    return .defnInfo { header with value := ← readTermField json "value", hints, safety := .safe }
  | "Theorem" => return .thmInfo { header with value := ← readTermField json "value" }
  | "Opaque" =>
    return .opaqueInfo { header with value := ← readTermField json "value", isUnsafe := false }
  | "Quotient" =>
    return .quotInfo { header with kind := ← parseQuotKind (← (← json.getField "part").asString) }
  | _ => throw s!"unknown kind of declaration {Wire.Json.quote kind}"

/-- The declarations, followed by the claim as an opaque that is polymorphic in its level
variables. -/
private def readCertificate (json : Wire.Json) : ReadM (List InputDecl) := do
  for entry in ← readOptional json "shared" #[] (·.asArray) do
    let term ← readTerm entry
    modify fun state => { state with shared := state.shared.push term }
  let declarations ← readOptional json "declarations" [] (readList readDecl)
  modify fun state => { state with inClaim := true }
  let value ← readTermField json "term"
  -- K-Claim: a claimed type that is a bare sort needs no type.
  let type := match ← readTermField json "claimed_type" with
    | type@(.app marker sort) => if marker == overflowMarker then sort else type
    | type => type
  let levelParams := collectLevelVars [type, value]
  let claim : OpaqueVal := { name := scratchName, levelParams, type, value, isUnsafe := false }
  return declarations ++ [.constant (.opaqueInfo claim)]

/-- The maximum sum of the compressed level numerals, which Lean represents in unary. -/
private def maxUnarySize := 10000000

def checkCertificate (base : Prelude) (json : Wire.Json) : BaseIO Verdict := toVerdict do
  EIO.ofExcept (Wire.checkEdition json)
  let run (start : ReadState) : Check (List InputDecl × ReadState) :=
    match (readCertificate json).run start with
    | .ok decls state => return (decls, state)
    | .error reason _ => throw (.crashed reason)
  let mut (decls, state) ← run {}
  if state.numerals.any (maxSmallNumeral < ·) then
    let numeralMap := compressNumerals state
    let unarySize := (state.numerals.map (numeralMap[·]!)).sum
    if maxUnarySize < unarySize then
      throw (.gaveUp s!"level numerals take {unarySize} nodes, over the limit of {maxUnarySize}")
    (decls, state) ← run { numeralMap }
  resetLimits state.nodeCount
  let raw := if state.hasRaw then some state.replays else none
  discard <| decls.foldlM (init := ({ base, raw } : State)) fun state decl =>
    match decl with
    | .constant info =>
      if info.name == scratchName then state.addChecked decl
      else withConstantName info.name (state.addChecked decl)
    | .block _ => state.addChecked decl

end Verum.Kernel
