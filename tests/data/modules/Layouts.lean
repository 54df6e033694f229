import Lean.Environment
import Lean.Util.Path
import Lean.Util.ReplaceExpr

/-!
Rewrites a compiled module in the layouts of other releases. The types below have the fields of
their namesakes in those releases, so the runtime lays out and writes the objects itself.
-/
open Lean

inductive ConstTrie where
  | leaf (key : Name) (value : ConstantInfo)
  | inner (key : Name) (children : Array ConstTrie)
  | node (key : Name) (value : ConstantInfo) (children : Array ConstTrie)
deriving Inhabited

structure ModuleData437 where
  isModule : Bool
  imports : Array Import
  constNames : Array Name
  constants : Array ConstantInfo
  extraConstNames : Array Name := #[]
  entries : Array Unit := #[]
  constTrie? : Option ConstTrie
  extraConstTrie? : Option ConstTrie := some (.inner .anonymous #[])

structure InductiveVal438 extends ConstantVal where
  (numParams numIndices : Nat) (all ctors : List Name) (numNested : Nat)
  (isRec isUnsafe isImpredicative isK hasProjections hasEta hasLargeElim : Bool)

inductive Literal438 where
  | bigNatVal (digits : ByteArray) | strVal (text : String) | byteArrayVal (bytes : ByteArray)

/-- `Expr.lit` with its cached data, which this release cannot compute for a `Literal438`. -/
inductive Expr438 where
  | bvar | fvar | mvar | sort | const | app | lam | forallE | letE
  | lit (value : Literal438) (data : UInt64)

def getPath : Name → List Name
  | .anonymous => []
  | name@(.str parent _) | name@(.num parent _) => getPath parent ++ [name]

/-- `entries` pairs each constant with the keys that lead to it from `key`. -/
partial def buildTrie (key : Name) (entries : Array (List Name × ConstantInfo)) : ConstTrie :=
  let groups := (entries.filter (!·.1.isEmpty)).groupByKey (·.1.head!) |>.toArray
  let children := (groups.qsort (·.1.hash < ·.1.hash)).map fun (key, entries) =>
    buildTrie key (entries.map fun (path, info) => (path.tail, info))
  match entries.find? (·.1.isEmpty) with
  | some (_, info) => if children.isEmpty then .leaf key info else .node key info children
  | none => .inner key children

/-- The trie of `constants`, with the fault that `variant` names. -/
def mkTrie (variant : String) (constants : Array ConstantInfo) : Option ConstTrie :=
  let entries := constants.map fun info => (getPath info.name, info)
  let build := buildTrie .anonymous
  let other (name : Name) : ConstantInfo :=
    .axiomInfo { name, levelParams := [], type := .const `False [], isUnsafe := false }
  match variant with
  | "substituted" => build (entries.modify 0 fun (path, info) => (path, other info.name))
  | "extra" => build (entries.push ([`extra], other `extra))
  | "incomplete" => build (entries.extract 1)
  | "misplaced" => build (entries.modify 0 fun (path, info) => (`outer :: path, info))
  | "absent" => none
  | "shared" => (getPath (Nat.repeat (.str · "a") 64 .anonymous)).foldr
      (fun key child => .inner key.getPrefix #[child, child])
      (.inner (Nat.repeat (.str · "a") 64 .anonymous) #[]) |> some
  | _ => build entries

unsafe def mkLiteral438 (value : Literal438) : Expr := unsafeCast (Expr438.lit value 0)

/-- Big numbers become byte arrays, and so does the string `"bytes"`. -/
unsafe def convertTerm : Expr → Expr := Expr.replace fun
  | .lit (.strVal "bytes") => mkLiteral438 (.byteArrayVal "bytes".toUTF8)
  | .lit (.natVal number) =>
    let digits := (Array.range ((number.log2 / 64 + 1) * 8)).map fun i => (number >>> (8 * i)).toUInt8
    if number < 2 ^ 63 then none else mkLiteral438 (.bigNatVal ⟨digits⟩)
  | _ => none

/-- Derives the flags of simple types. The value of `sampleBytes` becomes a byte literal. -/
unsafe def convertConstant (constants : Array ConstantInfo) (info : ConstantInfo) : ConstantInfo :=
  let findRecursor (type : Name) : Option RecursorVal := do
    let .recInfo recursor ← constants.find? (·.name == type ++ `rec) | none
    recursor
  let isLarge (type : Name) : Bool := (findRecursor type).any fun recursor =>
    (constants.find? (·.name == type)).any (·.levelParams.length < recursor.levelParams.length)
  match info with
  | .inductInfo type =>
    let isProp := type.type.getForallBody.isProp
    let hasProjections := !isProp && type.ctors.length == 1 && type.numIndices == 0
    .inductInfo <| unsafeCast ({ type with
      isImpredicative := !isLarge type.name, isK := (findRecursor type.name).any (·.k)
      hasProjections, hasEta := hasProjections && !type.isRec, hasLargeElim := isLarge type.name
      : InductiveVal438 })
  | .recInfo recursor => if isLarge recursor.all.head! then info else .recInfo { recursor with rules := [] }
  | .defnInfo definition => .defnInfo { definition with
      value := if info.name == `sampleBytes then mkLiteral438 (.byteArrayVal ⟨#[0, 255]⟩)
        else convertTerm definition.value }
  | .thmInfo thm => .thmInfo { thm with type := convertTerm thm.type, value := convertTerm thm.value }
  | _ => info

def writeHeader (path : System.FilePath) (version flags : UInt8) (release : String) : IO Unit := do
  let header : ByteArray := ⟨#[version, flags] ++ release.toUTF8.data.rightpad 33 0⟩
  IO.FS.writeBinFile path (header.copySlice 0 (← IO.FS.readBinFile path) 5 header.size)

unsafe def convertData (variant : String) (data : ModuleData) : ModuleData437 :=
  -- Without sorting, a byte literal could follow its dependencies by chance.
  let constants := data.constants.qsort fun a b => b.name.lt a.name
  let constants := if variant == "4.38" then constants.map (convertConstant constants) else constants
  { isModule := data.isModule, imports := data.imports, constNames := constants.map (·.name)
    constants, constTrie? := mkTrie variant constants }

/-- Writes the module `name` into the directory `variant`. -/
unsafe def saveVariant (name : Name) (parts : Array ModuleData) (variant : String) : IO Unit := do
  -- A compactor identifies objects by address, so no part may be freed before the last is written.
  let parts : Array NonScalar ← Runtime.markPersistent <|
    if variant == "closures" then unsafeCast parts else unsafeCast (parts.map (convertData variant))
  let mut compactor := none
  for data in parts, extension in ["olean", "olean.server", "olean.private"] do
    let path := modToFilePath variant name extension
    IO.FS.createDirAll path.parent.get!
    compactor := some (← CompactedRegion.save path name data #[] compactor (allowClosures := true))
    if variant == "4.38" then writeHeader path 5 0 "4.38.0"
    else if variant != "closures" then writeHeader path 4 1 "4.37.0"

unsafe def main (arguments : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  let name := arguments.head!.toName
  let path ← findOLean name
  let paths := #[path, path.addExtension "server", path.addExtension "private"]
  let parts ← readModuleDataParts (← paths.filterM (·.pathExists))
  arguments.tail.forM (saveVariant name (parts.map (·.1)))
