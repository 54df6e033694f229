import Lean.Environment

/-!
Writes modules that Lean's elaborator would not produce.
-/
open Lean

def prop : Expr := .sort .zero
def type : Expr := .sort (.succ .zero)

def mkDefinition (name : Name) (value : Expr) (safety : DefinitionSafety := .safe) : ConstantInfo :=
  .defnInfo { name, levelParams := [], type, value, hints := .regular 1, safety }

def mkAxiom (name : Name) (type : Expr) : ConstantInfo :=
  .axiomInfo { name, levelParams := [], type, isUnsafe := false }

def mkData (isModule : Bool) (imports : Array Import) (constants : Array ConstantInfo) : ModuleData :=
  { isModule, imports, constants, constNames := constants.map (·.name), extraConstNames := #[]
    entries := #[] }

def savePlain (name : Name) (imports : Array Import) (constants : Array ConstantInfo) : IO Unit :=
  saveModuleData s!"{name}.olean" name (mkData false imports constants)

def saveParts (name : Name) (exported hidden : ModuleData) : IO Unit :=
  saveModuleDataParts name #[(s!"{name}.olean", exported), (s!"{name}.olean.server", exported),
    (s!"{name}.olean.private", hidden)]

def saveModule (name : Name) (imports : Array Import) (exported hidden : Array ConstantInfo) :=
  saveParts name (mkData true imports exported) (mkData true imports hidden)

def forgeInvalid : IO Unit := do
  let good := mkDefinition `good prop
  let zero : ConstantInfo := .ctorInfo {
    name := `Nat.zero, levelParams := [], type := .const `Nat [], induct := `Nat, cidx := 0
    numParams := 0, numFields := 0, isUnsafe := false }
  savePlain `OrphanConstructor #[] #[good, zero]
  savePlain `OrphanRecursor #[] #[good, .recInfo {
    name := `good.rec, levelParams := [], type := prop, all := [`good], numParams := 0
    numIndices := 0, numMotives := 0, numMinors := 0, rules := [], k := false, isUnsafe := false }]
  savePlain `CyclicDeclarations #[]
    #[mkDefinition `a (.const `b []), mkDefinition `b (.const `a []), good]
  savePlain `CyclicImport #[`CyclicImportPartner] #[good]
  savePlain `CyclicImportPartner #[`CyclicImport] #[]
  savePlain `Duplicate #[] #[good, good]
  savePlain `UsesUnsafe #[] #[mkDefinition `a prop .unsafe, mkDefinition `b (.const `a [])]
  savePlain `FreeVariable #[] #[mkDefinition `a (.fvar ⟨`x⟩)]
  savePlain `Plain #[] #[good]
  savePlain `Reserved #[] #[good, mkDefinition `«in module Reserved».good prop]
  saveModule `OtherStatement #[] #[mkAxiom `good prop] #[good]
  saveModule `OtherValue #[] #[mkDefinition `good (.forallE `x prop prop .default)] #[good]
  saveModule `OtherSafety #[] #[mkAxiom `a type] #[good, mkDefinition `a prop .unsafe]
  saveModule `Undeclared #[] #[mkAxiom `extra prop] #[good]
  saveModule `ImportsPlain #[`Plain] #[] #[]
  saveParts `OtherImports (mkData true #[] #[]) (mkData true #[`Undeclared] #[good])
  -- `Literal` has `Nat` in scope, and `HiddenLiteral` does not.
  let fn := Expr.lam `x (.const `Carrier []) prop .default
  saveModule `Numbers #[`Init.Prelude] #[mkAxiom `Carrier type] #[mkDefinition `Carrier (.const `Nat [])]
  saveModule `HiddenNumbers #[{ module := `Init.Prelude, isExported := false }]
    #[mkAxiom `Carrier type] #[mkDefinition `Carrier (.const `Nat [])]
  saveModule `Literal #[`Numbers] #[] #[mkDefinition `literal (.app fn (mkRawNatLit 7))]
  saveModule `HiddenLiteral #[`HiddenNumbers] #[] #[mkDefinition `literal (.app fn (mkRawNatLit 7))]

def forgeSamples : IO Unit := do
  let level := Level.imax (.param `u) (.max (.succ .zero) (.param (.num `v 1)))
  let terms : List Expr := [.sort level, .const `T [level], .proj `T 0 (.bvar 0), mkStrLit "é",
    mkStrLit "bytes", mkRawNatLit 5, mkRawNatLit (2 ^ 70), .mdata {} prop,
    .letE `x prop prop (.bvar 0) false, .lam `x prop prop .default, .forallE `x prop prop .default]
  let header (name : Name) : ConstantVal := { name, levelParams := [`u], type }
  let block : Array ConstantInfo := #[
    .inductInfo { header `T with
      numParams := 0, numIndices := 0, all := [`T], ctors := [`T.mk], numNested := 0
      isRec := false, isUnsafe := false, isReflexive := false },
    .ctorInfo { header `T.mk with
      induct := `T, cidx := 0, numParams := 0, numFields := 0, isUnsafe := false },
    .recInfo { header `T.rec with
      all := [`T], numParams := 0, numIndices := 0, numMotives := 1, numMinors := 1, k := false
      rules := [{ ctor := `T.mk, nfields := 0, rhs := prop }], isUnsafe := false }]
  savePlain `Number #[] #[mkAxiom `Nat type, mkDefinition `large (mkRawNatLit (2 ^ 130 + 3 * 2 ^ 64 + 5))]
  saveModule `Sample #[] (block.push (mkAxiom `d type)) <| block ++ #[mkDefinition `Nat prop,
    mkDefinition `d (terms.foldl .app prop), .thmInfo { header `t with value := prop },
    .opaqueInfo { header `o with value := prop, isUnsafe := false },
    .quotInfo { header `Quot with kind := .type }]

def forgeLarge : IO Unit := do
  savePlain `Deep #[] #[mkDefinition `deep (Nat.repeat (.app · prop) 200000 prop), mkDefinition `good prop]
  let name (index : Nat) : Name := .num `link index
  savePlain `Chain #[] <| (Array.range 50000).map fun index =>
    mkDefinition (name index) (if index == 49999 then prop else .const (name (index + 1)) [])
  let levelParams := (List.range 5000).map name
  savePlain `Shared #[] <| (Array.range 5000).map fun index =>
    .axiomInfo { name := name index, levelParams, type, isUnsafe := false }

/--
Writes a random import graph in which each module has a probe for the public and the private
constant of every other module. Prints each probe, and whether Lean has its target in scope.
-/
def forgeGraph (count : Nat) : IO Unit := do
  IO.setRandSeed 1
  searchPathRef.set ["."]
  let getTargets (index : Nat) : Array Name := #[.num `exported index, .num `hidden index]
  for index in [0:count] do
    let isModule := index + 3 < count
    let mut imports : Array Import := #[]
    for other in [0:index] do
      if (← IO.rand 0 index) < 3 then
        let kind ← IO.rand 0 5
        imports := imports.push {
          module := .mkSimple s!"M{other}", isExported := !isModule || kind < 2
          importAll := isModule && (kind == 2 || kind == 3), isMeta := isModule && kind == 4 }
    let env ← importModules imports {} (level := if isModule then .exported else .private)
    let mut constants := (getTargets index).map (mkDefinition · prop)
    for target in (Array.range index).flatMap getTargets do
      let probe := Name.num `probe index ++ target
      constants := constants.push (mkDefinition probe (.const target []))
      IO.println s!"{probe} {(env.toKernelEnv.find? target).isSome}"
    let name := Name.mkSimple s!"M{index}"
    if isModule then
      saveModule name imports #[mkAxiom (.num `exported index) type] constants
      -- Lean follows `meta import` through these files.
      let code := mkData true imports #[]
      saveModuleDataParts (name ++ `ir) #[(s!"{name}.ir.sig", code), (s!"{name}.ir", code)]
    else savePlain name imports constants

def main : List String → IO Unit
  | ["invalid"] => forgeInvalid
  | ["samples"] => forgeSamples
  | ["large"] => forgeLarge
  | ["graph", count] => forgeGraph count.toNat!
  | arguments => throw (.userError s!"unexpected arguments {arguments}")
