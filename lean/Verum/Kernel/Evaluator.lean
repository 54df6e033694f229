import Verum.Kernel.Form

/-!
Reduction and conversion with arithmetic on forms, for which Lean's kernel has no hook. They serve
only to validate an operation, and are incomplete: theorems do not unfold, and there is no η for
structures and no reduction of quotients. Variables have no types, and terms have no loose indices.
-/

namespace Verum.Kernel.Evaluator
open Lean

structure Context where
  scope : Scope
  /-- The operation and its dependencies. Any other constant may be ill formed, so it counts as not
  declared. -/
  dependencies : NameSet
  /-- The variables that reduce to a number. -/
  samples : List (Expr × Nat) := []
  depth := 0

structure State where
  stepCount := 0
  normalForms : Std.HashMap Expr Expr := {}
  /-- The table to which each `Form` refers. -/
  atoms : Array Expr := #[]

abbrev EvalM := ReaderT Context (StateRefT State Check)

private def maxSteps := 50000
private def maxDepth := 500

/-- Spends a step, and runs `action` one level deeper. -/
private def descend (action : EvalM α) : EvalM α := do
  modify fun state => { state with stepCount := state.stepCount + 1 }
  if maxSteps < (← get).stepCount || maxDepth < (← read).depth then
    throw (.gaveUp s!"the evaluator exceeded {maxSteps} steps or a depth of {maxDepth}")
  withReader (fun context => { context with depth := context.depth + 1 }) action

def findConstant? (name : Name) : EvalM (Option ConstantInfo) := do
  let { scope, dependencies, .. } ← read
  return if dependencies.contains name then scope.env.toKernelEnv.find? name else none

/-- Stands for any fresh proof. -/
def erasedProof : Expr := .const `_verum.proof []

/-- A function is a proof exactly when its results are, so the head decides. The answer is `false`
if that is a variable. -/
private def isProof : Expr → EvalM Bool
  | .app term _ | .lam _ _ term _ | .letE _ _ _ term _ | .proj _ _ term => isProof term
  | term@(.const name _) => do
    let some info ← findConstant? name | return term == erasedProof
    let scope := (← read).scope
    if info matches .thmInfo _ then return true
    scope.isProposition (← scope.inferType term)
  | _ => return false

private def isNumeric (term : Expr) : Bool :=
  term.isRawNatLit || [`Nat.zero, `Nat.succ, `_verum.form].any term.isAppOf

mutual

/-- One step of reduction at the head of `term`. -/
partial def reduceHead (term : Expr) : EvalM (Option Expr) := descend do
  let arguments := term.getAppArgs
  match term.getAppFn with
  | head@(.lam ..) => return if arguments.isEmpty then none else head.beta arguments
  | .letE _ _ value body _ => return mkAppN (body.instantiate1 value) arguments
  | .mdata _ head => return mkAppN head arguments
  | .fvar _ => return ((← read).samples.lookup term).map mkRawNatLit
  | .proj _ index value =>
    return (← evaluateConstructor value).bind (·.2[index]?) |>.map (mkAppN · arguments)
  | .const name levels =>
    let mut arguments := arguments
    if nativeFunctions.contains name && arguments.size == 2 then
      let forms ← arguments.mapM evaluateForm
      if let some result := Form.compute name forms[0]! forms[1]! then return result
      arguments := forms.map (·.toExpr)
    match ← findConstant? name with
    | some (.defnInfo info) =>
      return (info.value.instantiateLevelParams info.levelParams levels).beta arguments
    | some (.recInfo info) => (reduceRecursor info levels arguments).run
    | _ => return none
  | _ => return none

/-- K-Iota and K-Axiom-K. The major premise has the type that the recursor's arguments give. -/
private partial def reduceRecursor (info : RecursorVal) (levels : List Level)
    (arguments : Array Expr) : OptionT EvalM Expr := do
  let some major := arguments[info.getMajorIdx]? | failure
  let (name, fields) ← if !info.k then OptionT.mk (evaluateConstructor major) else do
    let [rule] := info.rules | failure
    let ctor ← OptionT.mk (findConstant? rule.ctor)
    let type := ctor.type.instantiateLevelParams ctor.levelParams
      (levels.drop (levels.length - ctor.levelParams.length))
    let result := type.getForallBody.instantiateRev (arguments.take info.numParams)
    guard <| ← areConvertible (result.getAppArgs.drop info.numParams)
      (arguments.extract info.getFirstIndexIdx info.getMajorIdx)
    pure (rule.ctor, #[])
  let some rule := info.rules.find? (·.ctor == name) | failure
  return (rule.rhs.instantiateLevelParams info.levelParams levels).beta <|
    arguments.take info.getFirstIndexIdx ++ fields ++ arguments.drop (info.getMajorIdx + 1)

partial def whnf (term : Expr) : EvalM Expr := do
  if let some value := (← get).normalForms[term]? then return value
  let mut value := term
  while let some reduct ← reduceHead value do value := reduct
  modify fun state => { state with normalForms := state.normalForms.insert term value }
  return value

/-- The constructor that `term` reduces to, and its fields. -/
private partial def evaluateConstructor (term : Expr) : EvalM (Option (Name × Array Expr)) := do
  let value ← whnf term
  match Form.ofExpr? value with
  | some ⟨constant + 1, coefficients⟩ =>
    return some (`Nat.succ, #[Form.toExpr ⟨constant, coefficients⟩])
  | some form => return if form.isNumber then some (`Nat.zero, #[]) else none
  | none =>
    let some (.ctorInfo info) ← findConstant? value.getAppFn.constName | return none
    return some (info.name, value.getAppArgs.drop info.numParams)

/-- The form of `term`, which has the type `Nat`. -/
partial def evaluateForm (term : Expr) : EvalM Form := descend do
  let value ← whnf term
  if let some form := Form.ofExpr? value then return form
  if value.isConstOf `Nat.zero then return { constant := 0 }
  if let .app (.const `Nat.succ _) predecessor := value then
    return (← evaluateForm predecessor).succ
  let atoms := (← get).atoms
  if let some index := atoms.idxOf? value then return .ofAtom index
  if let some index ← atoms.findIdxM? (isCongruent value) then return .ofAtom index
  modifyGet fun state => (.ofAtom state.atoms.size, { state with atoms := state.atoms.push value })

/-- Whether `a ≡ b` is derived, for two terms of one type. -/
partial def isConvertible (a b : Expr) : EvalM Bool := descend do
  if ← pure (a == b) <||> isProof a <||> isProof b then return true
  let (a, b) := (← whnf a, ← whnf b)
  if isNumeric a || isNumeric b then return (← evaluateForm a) == (← evaluateForm b)
  unless a.isLambda || b.isLambda do return ← isCongruent a b
  let fresh := Expr.fvar ⟨.num `_verum.bound (← get).stepCount⟩
  isConvertible (a.app fresh) (b.app fresh)

private partial def areConvertible (left right : Array Expr) : EvalM Bool :=
  pure (left.size == right.size) <&&> (left.zip right).allM fun (a, b) => isConvertible a b

/-- Whether `a` and `b`, as they stand, have one head and convertible arguments. -/
partial def isCongruent (a b : Expr) : EvalM Bool :=
  let haveSameHead := match a.getAppFn, b.getAppFn with
    | .const c ks, .const d ls => pure (c == d && ks.isEqv ls Level.isEquiv)
    | .sort k, .sort l => pure (k.isEquiv l)
    | .proj s i p, .proj t j q => pure (s == t && i == j) <&&> isConvertible p q
    | .forallE _ A B _, .forallE _ C D _ => areConvertible #[A, mkLam A B] #[C, mkLam C D]
    | f, g => pure (f == g)
  pure (a.getAppNumArgs == b.getAppNumArgs) <&&> haveSameHead
    <&&> areConvertible a.getAppArgs b.getAppArgs

end

end Verum.Kernel.Evaluator
