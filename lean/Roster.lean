import Lean

/-!
Reports on the theorems of `Verum.Sound`, as one JSON object. After `lake build Verum.Sound`:

    lake env lean --run lean/Roster.lean NAME…

A name that is not a theorem is left out of `theorems`.

A theorem's footprint is computed over its *closure*: the least set of constants, each at numeric
levels, that contains the theorem (with every level parameter at 0) and each constant that a member
references in its type or value, at the levels of that reference. An inductive type references
everything that the types and constructors of its block do.

* `axioms` are the axioms in the closure. A `sorry` is the axiom `sorryAx`.
* `highest_universe` is the largest `n` for which `Type n`, that is `Sort (n + 1)`, occurs in a
  member's type or value after level instantiation. It is 0 if only `Prop` and `Type` occur. The
  type of a sort counts only if it occurs too.

A theorem's *meaning* is its statement and the statement's transitive dependencies among the
constants of this package. Proofs are excluded.

* `rests_on` lists their names, including the theorem's, and `definitions` serializes each.
* `replaced` lists those whose compiled code may differ from their definition.
-/

open Lean

/-- The sorts and constants that occur in one declaration, in terms of its level parameters. -/
structure References where
  sorts : Array Level := #[]
  constants : Array (Name × List Level) := #[]

structure Footprint where
  axioms : List Name := []
  highestSort : Nat := 0
  deriving Inhabited

/-- The part of a constant that the meaning of a statement depends on. -/
structure Definition where
  text : String
  dependencies : Array Name

structure Cache where
  definitions : Std.HashMap Name Definition := {}
  /-- The left-hand sides of the package's equations between two constants. -/
  csimpCandidates : List Name
  references : Std.HashMap Name References := {}
  footprints : Std.HashMap (Name × List Nat) Footprint := {}

abbrev RosterM := StateRefT Cache MetaM

def evalLevel (params : List (Name × Nat)) : Level → Nat
  | .succ l => evalLevel params l + 1
  | .max k l => max (evalLevel params k) (evalLevel params l)
  | .imax k l => if evalLevel params l = 0 then 0 else max (evalLevel params k) (evalLevel params l)
  | .param name => (params.lookup name).getD 0
  | .zero | .mvar _ => 0

/-- Omits a block's references to its own types, which makes the closure acyclic. -/
def collectReferences (info : ConstantInfo) : MetaM References := do
  let block := if let .inductInfo type := info then type.all else []
  let mut exprs := #[info.type] ++ (info.value? (allowOpaque := true)).toArray
  for name in block do
    let type ← getConstInfoInduct name
    exprs := exprs.push type.type ++ (← type.ctors.mapM getConstInfo).map (·.type)
  let collected ← IO.mkRef ({} : References)
  let visit : Expr → MetaM Unit
    | .sort level => collected.modify fun refs => { refs with sorts := refs.sorts.push level }
    | .const name levels => unless block.contains name do
      collected.modify fun refs => { refs with constants := refs.constants.push (name, levels) }
    | _ => return
  -- Combines `exprs` into one term, so that shared subterms are visited once.
  (mkAppN (.bvar 0) exprs).forEachWhere (fun e => e.isSort || e.isConst) visit
  collected.get

def getReferences (info : ConstantInfo) : RosterM References := do
  if let some cached := (← get).references[info.name]? then return cached
  let references ← collectReferences info
  modify fun cache => { cache with references := cache.references.insert info.name references }
  return references

partial def getFootprint (name : Name) (levels : List Nat) : RosterM Footprint := do
  if let some cached := (← get).footprints[(name, levels)]? then return cached
  let info ← getConstInfo name
  let eval := evalLevel (info.levelParams.zip levels)
  let references ← getReferences info
  let mut axioms := if info matches .axiomInfo _ then [name] else []
  let mut highestSort := references.sorts.foldl (fun n level => max n (eval level)) 0
  for (used, usedLevels) in references.constants do
    let usedFootprint ← getFootprint used (usedLevels.map eval)
    axioms := usedFootprint.axioms.foldr List.insert axioms
    highestSort := max highestSort usedFootprint.highestSort
  let result := { axioms, highestSort }
  modify fun cache => { cache with footprints := cache.footprints.insert (name, levels) result }
  return result

def isPackageConstant (env : Environment) (name : Name) : Bool :=
  (env.getModuleIdxFor? name).any fun index =>
    ![`Init, `Std, `Lean].contains env.header.modules[index.toNat]!.module.getRoot

/-- Serializes each distinct subterm once, without binder names, and returns the index of `term`. -/
partial def serializeExpr (term : Expr) : StateM (Std.HashMap Expr Nat × String) Nat := do
  if let some cached := (← get).1[term]? then return cached
  let node ← match term with
    | .mdata _ inner => return ← serializeExpr inner
    | .app f a => pure s!"@{← serializeExpr f} {← serializeExpr a}"
    | .lam _ type body _ => pure s!"λ{← serializeExpr type} {← serializeExpr body}"
    | .forallE _ type body _ => pure s!"Π{← serializeExpr type} {← serializeExpr body}"
    | .letE _ type value body _ =>
      pure s!"={← serializeExpr type} {← serializeExpr value} {← serializeExpr body}"
    | .proj _ index struct => pure s!".{index} {← serializeExpr struct}"
    | .const name levels => pure s!"c{name} {levels}"
    | leaf => pure s!"{leaf.ctorName} {leaf}"
  modifyGet fun (visited, text) =>
    (visited.size, visited.insert term visited.size, text ++ node ++ ";")

def getDefinition (name : Name) : RosterM Definition := do
  if let some cached := (← get).definitions[name]? then return cached
  let info ← getConstInfo name
  let exprs := match info with
    | .defnInfo { value, .. } | .opaqueInfo { value, .. } => #[value]
    | .inductInfo type => (type.all ++ type.ctors).toArray.map mkConst
    | _ => #[]
  let combined := mkAppN info.type exprs
  -- For a recursive definition, Lean compiles an auxiliary copy with this name.
  let compiled := #[Compiler.mkUnsafeRecName name].filter (← getEnv).contains
  let text := s!"{info.levelParams}{((serializeExpr combined).run ({}, "")).2.2}"
  let result := { text, dependencies := combined.getUsedConstants ++ compiled }
  modify fun cache => { cache with definitions := cache.definitions.insert name result }
  return result

/-- Adds `name` and its transitive dependencies to `visited`. The traversal stops at the constants
of Lean's library. -/
partial def collectDependencies (visited : NameSet) (name : Name) : RosterM NameSet := do
  if visited.contains name then return visited
  if !isPackageConstant (← getEnv) name then return visited.insert name
  (← getDefinition name).dependencies.foldlM collectDependencies (visited.insert name)

/-- A `local` or `scoped` attribute is not visible here, so every equation that could be marked
`csimp` counts as marked, except those that Lean derives from a definition. -/
def collectCsimpCandidates (env : Environment) : List Name :=
  env.constants.fold (init := []) fun candidates name info =>
    match info.type.eq? with
    | some (_, .const lhs _, .const ..) =>
      if isPackageConstant env name && !isReservedName env name then lhs :: candidates
      else candidates
    | _ => candidates

/-- The reason, if any, that the compiled code of `name` may differ from its definition. -/
def findReplacement? (name : Name) : RosterM (Option String) := do
  let env ← getEnv
  if (← get).csimpCandidates.contains name then return "csimp"
  if !isPackageConstant env name then return none
  let info ← getConstInfo name
  let hasUnsafeRec := env.contains (Compiler.mkUnsafeRecName name)
  let causes := [
    ("unsafe", info.isUnsafe),
    ("partial or opaque", info matches .opaqueInfo _),
    ("implemented_by", (Compiler.getImplementedBy? env name).isSome),
    ("extern", isExtern env name),
    ("init", hasInitAttr env name),
    ("_unsafe_rec", hasUnsafeRec && !(← Meta.isRecursiveDefinition name))]
  return (causes.find? (·.2)).map (·.1)

def toSortedJson (names : List Name) : Json := toJson (names.map toString).mergeSort

def describeTheorem (info : TheoremVal) : RosterM Json := do
  let printed := (← Meta.ppExpr info.type).pretty (width := 1000000)
  let statement := " ".intercalate ((printed.splitOn "\n").map (·.trimAscii.toString))
  let footprint ← getFootprint info.name (info.levelParams.map fun _ => 0)
  let dependencies := (← collectDependencies {} info.name).toList
  let replaced ← dependencies.filterMapM fun name =>
    return (← findReplacement? name).map (s!"{name} ({·})")
  return json% {
    name: $(toString info.name),
    statement: $statement,
    rests_on: $(toSortedJson (dependencies.filter (isPackageConstant (← getEnv)))),
    replaced: $(replaced.mergeSort),
    axioms: $(toSortedJson footprint.axioms),
    highest_universe: $(footprint.highestSort - 1) }

def isRuleTheorem : Name → ConstantInfo → Bool
  | .str parent last, .thmInfo _ => last.startsWith "K_" && (`Verum.Sound).isPrefixOf parent
  | _, _ => false

def buildReport (names : List String) : RosterM Json := do
  let env ← getEnv
  let theorems ← names.filterMapM fun name => do
    let some (.thmInfo info) := env.find? name.toName | return none
    some <$> describeTheorem info
  let rules := env.constants.fold (init := []) fun rules name info =>
    if isRuleTheorem name info then name :: rules else rules
  let definitions :=
    (← get).definitions.toList.map fun (name, definition) => (toString name, toJson definition.text)
  return json% {
    theorems: $theorems,
    rule_theorems: $(toSortedJson rules),
    definitions: $(Json.mkObj definitions) }

def main (names : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  -- Notation lives in environment extensions, and loading those requires initializer execution.
  unsafe enableInitializersExecution
  let env ← importModules #[{ module := `Verum.Sound }] {} (loadExts := true)
  -- No part of a statement may be elided, or a change to it could go undetected.
  let options := pp.proofs.set (pp.deepTerms.set (pp.maxSteps.set {} 1000000) true) true
  let context := { fileName := "Roster", fileMap := default, options, maxHeartbeats := 0 }
  let cache := { csimpCandidates := collectCsimpCandidates env }
  let (json, _) ← ((buildReport names).run' cache).run'.toIO context { env }
  IO.println json.compress
