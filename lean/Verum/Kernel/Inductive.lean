import Verum.Kernel.Constant

/-!
K-Inductive and K-Recursor: Lean's kernel derives a block from its types and constructors, and
everything else that the input declares is compared with the derived block.
-/

namespace Verum.Kernel
open Lean

private def Block.typeNames (block : Block) : List Name := block.types.map (·.name)

/-- Lean requires each occurrence of a type of the block to have syntactically the levels
`blockLevels`. The calculus requires only equivalent levels, so those are rewritten. -/
private partial def normalizeBlockLevels (scope : Scope) (names : List Name)
    (blockLevels : List Level) (type : Expr) (unequal : List Expr := []) : Check Expr := do
  let hasOtherLevels : Expr → Bool
    | occurrence@(.const name levels) =>
      names.contains name && levels != blockLevels && !unequal.contains occurrence
    | _ => false
  let some occurrence := type.find? hasOtherLevels | return type
  let expected := Expr.const occurrence.constName! blockLevels
  if ← succeeds (scope.expectDefEq occurrence expected "the levels differ") then
    let type := type.replace fun e => if e == occurrence then expected else none
    normalizeBlockLevels scope names blockLevels type unequal
  else normalizeBlockLevels scope names blockLevels type (occurrence :: unequal)

/-- Lean requires the first `numParams` binders of `type` to be syntactic Πs. The calculus allows
`type` to reduce to them. -/
private def whnfParams (scope : Scope) (type : Expr) : Nat → Check Expr
  | 0 => pure type
  | numParams + 1 => do
    let .forallE _ domain body _ ← scope.whnf type
      | throwReject s!"K-Inductive: the type has {numParams + 1} fewer binders than numParams"
    let (inner, x) ← scope.pushLocal domain
    return mkPi domain ((← whnfParams inner (body.instantiate1 x) numParams).abstract #[x])

/-- Checks and translates the types, then the constructors with the types as axioms. This also
checks the parameters of nested occurrences, which Lean's auxiliary types may drop. -/
private def Block.checkHeaders (raw : RawContext) (env : Env) (block : Block) :
    Check (Block × Scope) := do
  let types ← block.types.mapM fun t => withConstantName t.name do
    let type ← checkHeader raw env t.toConstantVal
    return { t with type := ← whnfParams env.toScope type t.numParams }
  let env := types.foldl (fun env t => env.insert (mkAxiomInfo t.toConstantVal)) env
  let constructors ← block.constructors.mapM fun c => withConstantName c.name do
    let type ← checkHeader raw env c.toConstantVal
    let levels := c.levelParams.map .param
    return { c with type := ← normalizeBlockLevels env.toScope block.typeNames levels type }
  return ({ block with types, constructors }, env.toScope)

private def Block.toDeclaration (block : Block) (firstType : InductiveVal) : Declaration :=
  let constructors :=
    block.constructors.map fun c => ({ name := c.name, type := c.type } : Constructor)
  let (types, _) := block.types.foldl (init := (#[], constructors)) fun (types, rest) t =>
    let (ctors, rest) := rest.splitAt t.ctors.length
    (types.push { name := t.name, type := t.type, ctors }, rest)
  .inductDecl firstType.levelParams firstType.numParams types.toList false

/-- Premise 4 of K-Inductive, which a level case does not test where it makes the block a
proposition. Returns the sort of the constructor's result. -/
private partial def checkFieldSorts (scope : Scope) (numParams : Nat) : Expr → Check Level
  | .forallE _ domain body _ => do
    let (inner, x) ← scope.pushLocal domain
    let l ← checkFieldSorts inner (numParams - 1) (body.instantiate1 x)
    if numParams == 0 && !l.isAlwaysZero then
      let (_, k) ← elaborateType #[] scope domain
      scope.expectDefEq (.sort (.max l k)) (.sort l)
        "K-Inductive: a field's sort exceeds the block's"
    return l
  | result => return (← elaborateType #[] scope result).2

/-- Adds the block through Lean's kernel. If the kernel rejects the block but accepts every level
case of it, the cause is its incomplete level equality test, and there is no derived block to
compare with. -/
private def Block.addToEnv (env : Env) (scope : Scope) (block : Block) (firstType : InductiveVal) :
    Check Env :=
  catchReject (addDecl env (block.toDeclaration firstType)) fun rejection => do
    if firstType.levelParams.isEmpty then throw rejection
    forEachLevelCase firstType.levelParams fun instantiate =>
      let instantiateOutsideBlock (term : Expr) := term.replace fun
        | leaf@(.const name _) => if block.typeNames.contains name then leaf else instantiate leaf
        | leaf@(.sort _) => instantiate leaf
        | _ => none
      discard (addDecl env ((block.map id instantiateOutsideBlock).toDeclaration firstType))
    for c in block.constructors do
      discard (withConstantName c.name (checkFieldSorts scope firstType.numParams c.type))
    throw <| .unsupported
      s!"Lean's level equality test rejects {firstType.name}, but accepts each level case"

/-- Compares the right-hand sides of a declared and a derived rule structurally, except that binder
types and the indices of recursive calls need only be definitionally equal, and levels
equivalent. -/
private partial def compareRuleRhs (env : Env) (scope : Scope) (declared derived : Expr) :
    Check Unit := do
  let reason := "K-Recursor: a rule's right-hand side differs from the derived one"
  if let (.lam _ A body _, .lam _ A' body' _) := (declared, derived) then
    scope.expectDefEq A A' reason
    let (inner, x) ← scope.pushLocal A'
    return ← compareRuleRhs env inner (body.instantiate1 x) (body'.instantiate1 x)
  checkPremise (declared.getAppNumArgs == derived.getAppNumArgs) reason
  let mut isIndex := fun (_ : Nat) => false
  match declared.getAppFn, derived.getAppFn with
  | .const name levels, .const name' levels' =>
    checkPremise (name == name') reason
    for k in levels, l in levels' do scope.expectDefEq (.sort k) (.sort l) reason
    if let some (.recInfo callee) := env.find? name then
      isIndex := fun i => callee.getFirstIndexIdx ≤ i && i < callee.getMajorIdx
  | head, head' => checkPremise (head == head') reason
  for (a, i) in declared.getAppArgs.zipIdx, a' in derived.getAppArgs do
    if isIndex i then scope.expectDefEq a a' reason else compareRuleRhs env scope a a'

private def checkRule (raw : RawContext) (env : Env) (recursors : List Name)
    (levelParams : List Name) (declared derived : Expr) : Check Unit := do
  let opaqueEnv :=
    (recursors.filterMap env.find?).foldl (·.insert <| mkAxiomInfo ·.toConstantVal) env
  for u in collectLevelVars [declared] do
    checkPremise (levelParams.contains u)
      s!"K-Declaration: level variable {u} is not in levelParams = {levelParams}"
  let declared ←
    if hasRaw declared then elaborateTerm (raw.getD #[]) opaqueEnv.toScope declared
    else pure declared
  retryByLevelCases levelParams [declared] fun instantiate =>
    discard (opaqueEnv.toScope.inferType (instantiate declared))
  compareRuleRhs env opaqueEnv.toScope declared derived

private def checkRecursorMetadata (blockLevelParams : List Name) (declared derived : RecursorVal) :
    Check Unit := do
  let check {α} [BEq α] [ToString α] (field : String) (get : RecursorVal → α) :=
    checkField "K-Recursor" declared.name field (get declared) (get derived)
  check "all" (·.all)
  check "k" (·.k)
  check "levelParams.length" (·.levelParams.length)
  check "numParams" (·.numParams)
  check "numIndices" (·.numIndices)
  check "numMotives" (·.numMotives)
  check "numMinors" (·.numMinors)
  check "rules (ctor, nfields)" (·.rules.map fun rule => (rule.ctor, rule.nfields))
  let levels := declared.levelParams
  checkPremise (levels.Nodup && blockLevelParams.isSuffixOf levels)
    s!"K-Recursor: {declared.name} declares levelParams = {levels}, expected distinct names \
      that end with {blockLevelParams}"

private def checkRecursor (raw : RawContext) (env : Env) (recursors : List Name)
    (firstType : InductiveVal) (declared : RecursorVal) : Check Unit := do
  let some (.recInfo derived) := env.find? declared.name
    | throwReject s!"K-Recursor: Lean derives no recursor {declared.name}"
  checkRecursorMetadata firstType.levelParams declared derived
  let levels := declared.levelParams
  let instantiateLevels (term : Expr) :=
    term.instantiateLevelParams derived.levelParams (levels.map .param)
  unless declared.type == instantiateLevels derived.type do
    checkPremise (!containsConst recursors declared.type)
      s!"K-Recursor: the type of {declared.name} refers to a recursor of its block"
    let type ← withConstantName declared.name (checkHeader raw env declared.toConstantVal)
    env.toScope.expectDefEq type (instantiateLevels derived.type)
      s!"K-Recursor: the type of {declared.name} differs from the derived one"
  for rule in declared.rules, derivedRule in derived.rules do
    unless rule.rhs == instantiateLevels derivedRule.rhs do
      withConstantName declared.name <|
        checkRule raw env recursors levels rule.rhs (instantiateLevels derivedRule.rhs)

/-- Compares the counts, flags and name lists of a type or constructor with those in `env`. -/
private def checkMetadata (env : Env) (info : ConstantInfo) : Check Unit := do
  let check {α} [BEq α] [ToString α] := checkField (α := α) "K-Inductive" info.name
  match info, env.find? info.name with
  | .inductInfo declared, some (.inductInfo derived) =>
    check "levelParams" declared.levelParams derived.levelParams
    check "all" declared.all derived.all
    check "ctors" declared.ctors derived.ctors
    check "numParams" declared.numParams derived.numParams
    check "numIndices" declared.numIndices derived.numIndices
    check "numNested" declared.numNested derived.numNested
    check "isRec" declared.isRec derived.isRec
    check "isReflexive" declared.isReflexive derived.isReflexive
  | .ctorInfo declared, some (.ctorInfo derived) =>
    check "levelParams" declared.levelParams derived.levelParams
    check "induct" declared.induct derived.induct
    check "cidx" declared.cidx derived.cidx
    check "numParams" declared.numParams derived.numParams
    check "numFields" declared.numFields derived.numFields
  | .recInfo _, _ => return
  | _, _ => throwReject s!"K-Inductive: Lean derives no type or constructor {info.name}"

/-- Returns `env` with the block as Lean derives it. The block's names must be new and distinct. -/
def checkBlock (raw : RawContext) (env : Env) (block : Block) : Check Env := do
  let firstType :: _ := block.types | throwReject "K-Inductive: the block has no type"
  let declaredCtors := block.constructors.map (·.name)
  let expectedCtors := block.types.flatMap (·.ctors)
  checkPremise (declaredCtors == expectedCtors)
    s!"K-Inductive: the block declares constructors {declaredCtors}, expected {expectedCtors}"
  for header in block.types.map (·.toConstantVal) ++ block.constructors.map (·.toConstantVal) do
    checkField "K-Inductive" header.name "levelParams" header.levelParams firstType.levelParams
  let (block, scope) ← block.checkHeaders raw env
  let env ← block.addToEnv env scope firstType
  (InputDecl.block block).constants.forM (checkMetadata env)
  let recursors := block.typeNames.map (·.str "rec")
    ++ (List.range firstType.numNested).map fun i => firstType.name.str s!"rec_{i + 1}"
  let declaredRecursors := block.recursors.map (·.name)
  checkPremise (recursors.isPerm declaredRecursors)
    s!"K-Recursor: the block declares recursors {declaredRecursors}, expected {recursors}"
  block.recursors.forM (checkRecursor raw env recursors firstType)
  return env

end Verum.Kernel
