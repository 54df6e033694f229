import Lean.Util.NumObjs
import Verum.Kernel.Inductive
import Verum.Kernel.Primitives

/-!
The state of a check: the environment of the declarations so far, and how one is added to it.
-/

namespace Verum.Kernel
open Lean

structure State where
  base : Prelude
  raw : RawContext := none
  env : Env := base.env
  /-- The constants that are renamed by `toUnvalidatedName`. -/
  unvalidated : NameSet := {}
  natLiteralsEnabled := false
  stringLiteralsEnabled := false
  /-- Whether the standard `Eq` is declared. -/
  hasEq := false

private def renameConst (unvalidated : NameSet) (name : Name) : Name :=
  if unvalidated.contains name then toUnvalidatedName name else name

private partial def renameInExpr (unvalidated : NameSet) (term : Expr) : Expr :=
  term.replace fun
    | .const name levels =>
      if unvalidated.contains name then some (.const (toUnvalidatedName name) levels) else none
    | .proj name field value =>
      if unvalidated.contains name then
        some (.proj (toUnvalidatedName name) field (renameInExpr unvalidated value))
      else none
    | _ => none

/-- The names in `decl` that must be renamed by `toUnvalidatedName`. A native `Nat` function is
among them until it is validated, and a recursor is renamed with its type. -/
private def InputDecl.getUnvalidatedNames (decl : InputDecl) : List Name :=
  let needsValidation (info : ConstantInfo) := match info.name with
    | `Nat.zero | `Nat.succ => !decl.isNat
    | `Quot.mk | `Quot.lift | `Quot.ind => !(info matches .quotInfo _)
    -- Lean's shortcut for `t ≡ Bool.true` ignores the levels.
    | `Bool.true => !info.levelParams.isEmpty
    | name => nativeFunctions.contains name
  let names := (decl.constants.filter needsValidation).map (·.name)
  names ++ decl.constants.filterMap fun
    | .recInfo { name, .. } => if names.contains name.getPrefix then name else none
    | _ => none

namespace State

private def checkNames (state : State) (decl : InputDecl) : Check Unit :=
  discard <| (decl.constants.map (·.name)).foldlM (init := ({} : NameSet)) fun visited name => do
    if visited.contains name || (state.env.find? (renameConst state.unvalidated name)).isSome then
      throwReject s!"K-Declaration: {name} is already declared"
    return visited.insert name

private def checkLiterals (state : State) (terms : List Expr) : Check State := do
  if state.stringLiteralsEnabled then return state
  let anySubterm (p : Expr → Bool) := terms.any fun term => (term.find? p).isSome
  checkPremise (state.natLiteralsEnabled || !anySubterm Expr.isLit)
    "K-Nat-Literal: a literal requires the standard declaration of Nat"
  unless anySubterm Expr.isStringLit do return state
  checkStringPremise state.env.toScope
  return { state with stringLiteralsEnabled := true }

/-- Checks the preconditions that Lean's kernel assumes of `decl`, and renames the unvalidated
constants. -/
private def prepareDecl (state : State) (decl : InputDecl) : Check (State × InputDecl) := do
  state.checkNames decl
  let looseBVarRange := (decl.terms.map (·.looseBVarRange)).foldl max 0
  checkPremise (looseBVarRange == 0) s!"K-Var: variable {looseBVarRange - 1} is out of scope"
  let state ← state.checkLiterals decl.terms
  let unvalidated := state.unvalidated.insertMany decl.getUnvalidatedNames
  let natLiteralsEnabled := state.natLiteralsEnabled || decl.isNat
  let hasEq := state.hasEq || decl.isEq
  return ({ state with unvalidated, natLiteralsEnabled, hasEq },
    if unvalidated.isEmpty then decl
    else decl.map (renameConst unvalidated) (renameInExpr unvalidated))

/-- Adds a constant. A native `Nat` function gets its input name back if it passes
`validateNative`. -/
private def insertConstant (state : State) (info : ConstantInfo) : BaseIO State := do
  let env := state.env.insert info
  let name := toInputName info.name
  if state.natLiteralsEnabled && nativeFunctions.contains name then
    if (← toVerdict (validateNative env name info)) matches .accept then
      let env := state.env.insert (mapConstant (fun _ => name) id info)
      return { state with env, unvalidated := state.unvalidated.erase name }
  return { state with env }

/-- Rethrows `rejection`, unless `decl` has an index beyond Lean's limit in a term that is large
enough to bind it. Then the variable may be in scope, so the check gives up. -/
private def rethrowOrGiveUp (decl : InputDecl) (rejection : Wire.Verdict) : Check α := do
  for term in decl.terms do
    if outOfRangeBVar.occurs term && bvarIndexLimit ≤ (← term.numObjs.toEIO fun _ => rejection) then
      throw (.gaveUp s!"Lean cannot represent a variable index of {bvarIndexLimit} or more")
  throw rejection

/-- Adds to a `gaveUp` verdict each operation that `decl` depends on and that is not validated. -/
private def explainGiveUp (state : State) (decl : InputDecl) : Wire.Verdict → Wire.Verdict
  | verdict@(.gaveUp reason) => Id.run do
    let operations := nativeFunctions.filter state.unvalidated.contains
    if operations.isEmpty then return verdict
    let names := decl.terms.flatMap (·.getUsedConstants.toList.map (renameConst state.unvalidated))
    let dependencies := names.foldl (collectDependencies state.env) {}
    let notes := (operations.filter (dependencies.contains <| toUnvalidatedName ·)).map
      (s!"{·} could not be validated, so it is not computed natively")
    return .gaveUp ("; ".intercalate (reason :: notes))
  | verdict => verdict

/-- Checks `decl` and adds it. -/
def addChecked (state : State) (decl : InputDecl) : Check State :=
  EIO.adapt (state.explainGiveUp decl) <| flip catchReject (rethrowOrGiveUp decl) do
    let (state, decl) ← state.prepareDecl decl
    match decl with
    | .block block => return { state with env := ← checkBlock state.raw state.env block }
    | .constant (.quotInfo declared) =>
      state.insertConstant (← checkQuotient state.base state.env state.hasEq declared)
    | .constant info => state.insertConstant (← checkConstant state.raw state.env info)

/-- Declares each new name of `decl` as an axiom with a placeholder type. -/
def reserveNames (state : State) (decl : InputDecl) : BaseIO State :=
  decl.constants.foldlM (init := state) fun state info => do
    let stub := InputDecl.constant (mkAxiomInfo { info.toConstantVal with type := prop })
    let .ok (state, .constant stub) ← (state.prepareDecl stub).toBaseIO | return state
    state.insertConstant stub

/-- Adds `decl` without type checking if it passes `prepareDecl`, and otherwise reserves its
names. -/
def addUnchecked (state : State) (decl : InputDecl) : BaseIO State := do
  let .ok (state, decl) ← (state.prepareDecl decl).toBaseIO | state.reserveNames decl
  decl.constants.foldlM insertConstant state

end State

end Verum.Kernel
