import Verum.Kernel.State

/-!
Streams a lean4export NDJSON file, and checks each declaration as it is read. A file in a later
edition than `lean-4.26` is only read.
-/

namespace Verum.Kernel
open Lean

/-- Values by id. Consecutive ids from 0 take one array slot each. -/
private structure Table (α : Type) where
  dense : Array α := #[]
  sparse : Std.HashMap Nat α := {}

private def Table.get (table : Table α) (json : Wire.Json) : Except String α := do
  let id ← json.asNat
  if h : id < table.dense.size then return table.dense[id]
  let some value := table.sparse[id]? | throw s!"id {id} is not defined yet"
  return value

@[inline] private def Table.insert (table : Table α) (id : Nat) (value : α) :
    Except String (Table α) :=
  if id < table.dense.size || table.sparse.contains id then throw s!"id {id} is defined twice"
  else if id == table.dense.size then pure { table with dense := table.dense.push value }
  else pure { table with sparse := table.sparse.insert id value }

private structure Tables where
  names : Table Name := { dense := #[.anonymous] }
  levels : Table Level := { dense := #[.zero] }
  terms : Table Expr := {}
  /-- The edition that the first line selects, unless it is `lean-4.26`. -/
  laterEdition : Option String := none

private def readNatField (json : Wire.Json) (key : String) := json.getField key >>= (·.asNat)
private def readBoolField (json : Wire.Json) (key : String) := json.getField key >>= (·.asBool)

private def readIsUnsafe (json : Wire.Json) : Except String Bool := do
  ((← json.getField? "isUnsafe").getD (.bool false)).asBool

private def readListField (json : Wire.Json) (key : String) (read : Wire.Json → Except String α) :
    Except String (List α) := do
  (← (← json.getField key).asArray).toList.mapM read

namespace Tables
variable (tables : Tables)

private def getName (json : Wire.Json) (key : String) := json.getField key >>= tables.names.get
private def getTerm (json : Wire.Json) (key : String) := json.getField key >>= tables.terms.get

private def readName (json : Wire.Json) : String → Except String Name
  | "str" => return extendName (← tables.getName json "pre") (← (← json.getField "str").asString)
  | "num" => return (← tables.getName json "pre").num (← readNatField json "i")
  | kind => throw s!"unknown kind of name {Wire.Json.quote kind}"

private def readLevel : Wire.Json → String → Except String Level
  | json, "succ" => return .succ (← tables.levels.get json)
  | json, "param" => return .param (← tables.names.get json)
  | .arr #[k, l], "max" => return .max (← tables.levels.get k) (← tables.levels.get l)
  | .arr #[k, l], "imax" => return .imax (← tables.levels.get k) (← tables.levels.get l)
  | _, kind => throw s!"unknown or malformed level {Wire.Json.quote kind}"

private def readTerm (json : Wire.Json) : String → Except String Expr
  | "app" => return .app (← tables.getTerm json "fn") (← tables.getTerm json "arg")
  | "lam" => return mkLam (← tables.getTerm json "type") (← tables.getTerm json "body")
  | "forallE" => return mkPi (← tables.getTerm json "type") (← tables.getTerm json "body")
  | "const" =>
    return .const (← tables.getName json "name") (← readListField json "us" tables.levels.get)
  | "bvar" => return mkCheckedBVar (← json.asNat)
  | "sort" => return .sort (← tables.levels.get json)
  | "letE" => return (.letE `x (← tables.getTerm json "type") (← tables.getTerm json "value")
      (← tables.getTerm json "body") false)
  | "proj" =>
    return mkCheckedProj (← tables.getName json "typeName") (← readNatField json "idx")
      (← tables.getTerm json "struct")
  | "natVal" => parseNatLit json
  | "strVal" => return mkStrLit (← json.asString)
  | "byteArrayVal" => parseByteLit json
  | "mdata" => tables.getTerm json "expr"
  | kind => throw s!"unknown kind of term {Wire.Json.quote kind}"

private def readHeader (json : Wire.Json) : Except String ConstantVal := return {
  name := ← tables.getName json "name"
  levelParams := ← readListField json "levelParams" tables.names.get
  type := ← tables.getTerm json "type" }

private def readBlock (json : Wire.Json) : Except String Block := return {
  types := ← readListField json "types" fun t => return {
    toConstantVal := ← tables.readHeader t, isUnsafe := ← readIsUnsafe t
    numParams := ← readNatField t "numParams", numIndices := ← readNatField t "numIndices"
    all := ← readListField t "all" tables.names.get
    ctors := ← readListField t "ctors" tables.names.get
    numNested := ← readNatField t "numNested", isRec := ← readBoolField t "isRec"
    isReflexive := ← pure tables.laterEdition.isNone <&&> readBoolField t "isReflexive" }
  constructors := ← readListField json "ctors" fun c => return {
    toConstantVal := ← tables.readHeader c, isUnsafe := ← readIsUnsafe c
    induct := ← tables.getName c "induct", cidx := ← readNatField c "cidx"
    numParams := ← readNatField c "numParams", numFields := ← readNatField c "numFields" }
  recursors := ← readListField json "recs" fun r => return {
    toConstantVal := ← tables.readHeader r, isUnsafe := ← readIsUnsafe r
    all := ← readListField r "all" tables.names.get, k := ← readBoolField r "k"
    numParams := ← readNatField r "numParams", numIndices := ← readNatField r "numIndices"
    numMotives := ← readNatField r "numMotives", numMinors := ← readNatField r "numMinors"
    rules := ← readListField r "rules" fun rule => return {
      ctor := ← tables.getName rule "ctor", nfields := ← readNatField rule "nfields"
      rhs := ← tables.getTerm rule "rhs" } } }

private def readSafety : String → Except String DefinitionSafety
  | "safe" => pure .safe
  | "unsafe" => pure .unsafe
  | "partial" => pure .partial
  | safety => throw s!"unknown safety {Wire.Json.quote safety}"

private def readDecl (json : Wire.Json) (kind : String) : Except String InputDecl := do
  if kind == "inductive" then return .block (← tables.readBlock json)
  let header ← tables.readHeader json
  .constant <$> match kind with
  | "axiom" => return .axiomInfo { header with isUnsafe := ← readIsUnsafe json }
  | "def" => return .defnInfo { header with
      value := ← tables.getTerm json "value", hints := ← parseHint (← json.getField "hints")
      safety := ← readSafety (← ((← json.getField? "safety").getD (.str "safe")).asString) }
  | "thm" => return .thmInfo { header with value := ← tables.getTerm json "value" }
  | "opaque" => return .opaqueInfo { header with
      value := ← tables.getTerm json "value", isUnsafe := ← readIsUnsafe json }
  | "quot" =>
    return .quotInfo { header with kind := ← parseQuotKind (← (← json.getField "kind").asString) }
  | _ => throw s!"unknown kind of declaration {Wire.Json.quote kind}"

/-- Reads `{kind: json, table: id}`. -/
private def readEntry (table : String) (id : Nat) (kind : String) (json : Wire.Json) :
    Except String Tables := do
  match table with
  | "ie" =>
    let e ← tables.readTerm json kind
    return { tables with terms := ← tables.terms.insert id e }
  | "in" =>
    let n ← tables.readName json kind
    return { tables with names := ← tables.names.insert id n }
  | "il" =>
    let l ← tables.readLevel json kind
    return { tables with levels := ← tables.levels.insert id l }
  | _ => throw "expected the key \"ie\", \"in\" or \"il\""

private def readLine (line : ByteArray) : Except String (Tables × Option InputDecl) := do
  match ← Wire.Json.parse line with
  | .obj [("meta", json)] =>
    let version ← (← (← json.getField "format").getField "version").asString
    let release := (json.getField "lean" >>= (·.getField "version") >>= (·.asString)).toOption
    let laterEdition ← match version.splitOn "." with
      | "3" :: "1" :: _ =>
        pure (if release.any (·.startsWith "4.37.") then some "lean-4.37" else none)
      | "3" :: "2" :: _ => pure (some "lean-4.38")
      | _ => throw s!"the format version is {Wire.Json.quote version}, expected 3.1 or 3.2"
    return ({ tables with laterEdition }, none)
  | .obj [(kind, json)] => return (tables, ← tables.readDecl json kind)
  | .obj [a, b] =>
    let ((table, id), (kind, json)) := if a.1.utf8ByteSize == 2 then (a, b) else (b, a)
    return (← tables.readEntry table (← id.asNat) kind json, none)
  | _ => throw "expected an object with one or two keys"

end Tables

/-- Folds `step` over the lines that are not blank, with their line numbers. -/
@[specialize] private def foldLines (file : IO.FS.Handle) (state : σ)
    (step : σ → Nat → ByteArray → IO σ) : IO σ := do
  let mut (state, lineNumber, line) := (state, 0, ByteArray.empty)
  repeat
    let chunk ← file.read (2 ^ 20 : Nat).toUSize
    let bytes := if chunk.isEmpty then "\n".toUTF8 else chunk
    let mut start := 0
    while let some stop := bytes.findIdx? (· == '\n'.toUInt8) start do
      line := bytes.copySlice start line line.size (stop - start) (exact := false)
      lineNumber := lineNumber + 1
      if (line.findIdx? (' '.toUInt8 < ·)).isSome then state ← step state lineNumber line
      (line, start) := (.empty, stop + 1)
    line := bytes.copySlice start line line.size (bytes.size - start) (exact := false)
    if chunk.isEmpty then break
  return state

/-- Folds `step` over the declarations that are neither unsafe nor partial, with their
line numbers. In a later edition, it gets the verdict in place of each. -/
private def foldDecls (path : String) (state : σ)
    (step : σ → Nat → Except Wire.Verdict InputDecl → IO σ) : IO σ := do
  let file ← IO.FS.Handle.mk path .read
  Prod.snd <$> foldLines file (({} : Tables), state) fun (tables, state) lineNumber line =>
    match tables.readLine line with
    | .error reason => throw (.userError s!"{path}:{lineNumber}: {reason}")
    | .ok (tables, none) => return (tables, state)
    | .ok (tables, some decl) => do
      if decl.constants.any fun c => c.isUnsafe || c.isPartial then return (tables, state)
      let decl := tables.laterEdition.elim (.ok decl) (.error <| .unsupportedEdition ·)
      return (tables, ← step state lineNumber decl)

/-- One of `count` processes that share an export. It checks every `count`th declaration, starting
at `index`. -/
structure Shard where
  index := 0
  count := 1

/-- Whether the shard may add the declaration at `index` unchecked. The stored form of a block or a
quotient constant depends on its check, so every shard checks those, and all shards have the same
environment. -/
private def Shard.shouldSkip (shard : Shard) (index : Nat) : InputDecl → Bool
  | .block _ | .constant (.quotInfo _) => false
  | .constant _ => index % shard.count != shard.index

/-- Prints a verdict for each declaration from index `start` on. A row's comma is printed after the
next declaration is read, and before it is checked. -/
def checkExport (base : Prelude) (path : String) (start : Nat) (shard : Shard := {}) : IO Unit := do
  let stdout ← IO.getStdout
  let print (text : String) : IO Unit := do stdout.putStr text; stdout.flush
  print "{\"schema_version\": 1, \"verdicts\": [\n"
  let (_, total) ← foldDecls path (({ base } : State), 0) fun (state, index) lineNumber decl => do
    resetLimits lineNumber
    if index < start then
      return (← decl.toOption.elim (pure state) (state.addUnchecked ·), index + 1)
    if start < index then print ",\n"
    let decl ← match decl with
      | .ok decl => pure decl
      | .error verdict => print (verdict.render (toString index)); return (state, index + 1)
    let result ←
      if shard.shouldSkip index decl then pure (.error (.unsupported "checked by another shard"))
      else (state.addChecked decl).toBaseIO
    let verdict := if let .error verdict := result then verdict else .accept
    print (verdict.render (toString index))
    resetLimits lineNumber
    match result, decl with
    | .ok state, _ => return (state, index + 1)
    -- Lean indexes arrays by a block's counts, so a rejected block's counts are never added.
    | .error (.reject ..), .block _ => return (← state.reserveNames decl, index + 1)
    | .error _, _ => return (← state.addUnchecked decl, index + 1)
  print (if start < total then "\n]}\n" else "]}\n")

end Verum.Kernel
