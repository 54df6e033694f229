import Verum.Kernel.Evaluator

/-!
Validates an operation that recurses on a smaller number, by induction on a worker. Only
`Proposal.buildWorker` and `Worker.checkCase` are trusted: the search for proposals is not.
-/

namespace Verum.Kernel
open Lean Evaluator

/-- `factor · term + rest` -/
private def mkLinear (factor : Nat) (term rest : Expr) : Expr :=
  mkNatOp `Nat.add (mkNatOp `Nat.mul (mkRawNatLit factor) term) rest

/-- A line of the table of cases. The measure is `x`. -/
private structure Case where
  x : Expr
  y : Expr
  /-- The results without `r`. -/
  values : List Expr := []
  /-- The results, as functions of `r`. -/
  recursions : List ((Expr → Expr → Expr) → Expr) := []
  /-- Whether no `r` reaches the case, so that the worker need not pass it if `f` does. -/
  isEntryOnly := false

private def mkCases (name : Name) (a b : Expr) : List Case :=
  let zero := mkRawNatLit 0
  let sum := mkSucc (mkNatOp `Nat.add a b)
  let mkDivisionCases (base : Expr) (step : Expr → Expr) : List Case := [
    { x := sum, y := mkSucc b, recursions := [fun r => step (r a (mkSucc b))] },
    { x := a, y := sum, values := [base] },
    { x := a, y := zero, values := [base], isEntryOnly := true }]
  match name, findCommutativeOperation? name with
  | `Nat.gcd, _ => [
    { x := mkSucc a, y := b
      recursions := [fun r => r (mkNatOp `Nat.mod b (mkSucc a)) (mkSucc a)] },
    { x := zero, y := b, values := [b] }]
  | _, some operation =>
    let mkBitCase (i j : Nat) (b : Expr) : Case :=
      let mkHalf (term : Expr) (offset : Nat) := mkLinear 1 term (mkRawNatLit (offset / 2))
      let bit := mkRawNatLit (operation (i % 2) (j % 2))
      { x := mkLinear 2 a (mkRawNatLit i), y := mkLinear 2 b (mkRawNatLit j)
        recursions := [fun r => mkLinear 2 (r (mkHalf a i) (mkHalf b j)) bit] }
    let atZero (operand : Expr) := [if name == `Nat.land then zero else operand]
    let cases := [1, 2].flatMap fun i =>
      let last := mkBitCase i 0 zero
      [mkBitCase i 1 b, mkBitCase i 2 b, { last with values := atZero last.x }]
    cases ++ [{ x := zero, y := b, values := atZero b }]
  | `Nat.div, _ => mkDivisionCases zero mkSucc
  | _, _ => mkDivisionCases a id

/-- `xFactor · x + yFactor · y + offset` -/
private structure InitialFuel where
  (xFactor yFactor offset : Nat)

/-- `G` and `G⁺`, as terms in the loose indices 2, 1 and 0 for `k`, `x` and `y`. -/
private structure Worker where
  call : Expr
  unrolled : Expr
  fuel : Option InitialFuel

/-- Whether some head reduct of `term` is congruent to `call`. This avoids unrolling `call`. -/
private partial def reducesToCall (term call : Expr) : EvalM Bool :=
  isCongruent term call <||> do (← reduceHead term).elim (pure false) (reducesToCall · call)

/-- Entry, step and exhaustion, for the operation `f` and a fresh `k`. -/
private def Worker.checkCase (worker : Worker) (f : Expr → Expr → Expr) (k : Expr) (case : Case) :
    EvalM Bool := do
  let { x, y, values, recursions, isEntryOnly } := case
  let mkCall (k x y : Expr) := worker.call.instantiateRev #[k, x, y]
  let isValue (term : Expr) := values.anyM (isConvertible term)
  if ← pure isEntryOnly <&&> isValue (f x y) then return true
  let results := values ++ recursions.map (· (mkCall k))
  unless ← results.anyM (isConvertible (worker.unrolled.instantiateRev #[k, x, y])) do return false
  let mut (initialFuel, hasEnoughFuel) := (k, true)
  if let some { xFactor, yFactor, offset } := worker.fuel then
    let measure ← evaluateForm x
    initialFuel := mkLinear xFactor x (mkLinear yFactor y (mkRawNatLit offset))
    hasEnoughFuel := measure.isAtMost (← evaluateForm initialFuel)
    if (xFactor == 0 || offset == 0) && measure == { constant := 0 } then
      unless ← isValue (mkCall (mkRawNatLit 0) x y) do return false
  let entry := mkCall initialFuel x y
  pure hasEnoughFuel <&&> reducesToCall (f x y) entry <||> isValue (f x y)
    <||> pure hasEnoughFuel <&&> isConvertible (f x y) entry

/-- A constant and its arguments, in the variables `k`, `x` and `y`. It may be ill typed. -/
private structure Proposal where
  head : Expr
  arguments : Array Expr
  fuel : Option InitialFuel

/-- `c params t`, if `type` is `I params t` where `I` has one index and one constructor `c`, with
two fields. -/
private def mkUnrolledProof? (env : Env) (type : Expr) : Option Expr := do
  let .const name levels := type.getAppFn | none
  let .inductInfo { numIndices := 1, ctors := [ctor], .. } ← env.find? name | none
  let .ctorInfo { numFields := 2, .. } ← env.find? ctor | none
  mkAppN (.const ctor levels) type.getAppArgs

/-- The proposed application with fresh proofs, which are erased once Lean's kernel has checked
that it has the type `Nat`. -/
private def Proposal.buildCall (proposal : Proposal) (scope : Scope) (unrollsProofs : Bool) :
    Check Expr := do
  let inferDomain (scope : Scope) (function : Expr) : Check Expr := do
    let .forallE _ domain _ _ ← scope.whnf (← scope.inferType function)
      | throwReject "the worker has too many arguments"
    return domain
  let mut (scope, call, proofs) := (scope, proposal.head, #[])
  for argument in proposal.arguments do
    let domain ← inferDomain scope call
    unless ← scope.isProposition domain do call := call.app argument; continue
    let ctor? ←
      if unrollsProofs then mkUnrolledProof? scope.env.toKernelEnv <$> scope.whnf domain
      else pure none
    let (inner, proof) ← scope.pushLocal (← ctor?.elim (pure domain) (inferDomain scope))
    (scope, proofs) := (inner, proofs.push proof)
    call := call.app (ctor?.elim proof (·.app proof))
  scope.expectDefEq (← scope.inferType call) nat "the worker does not have the type Nat"
  return call.replaceFVars proofs (proofs.map fun _ => erasedProof)

private def Proposal.buildWorker (proposal : Proposal) (scope : Scope) (k x y : Expr) :
    Check Worker := do
  let call ← proposal.buildCall scope false
  let unrolled ←
    if proposal.fuel.isSome then pure (call.replaceFVar k (mkSucc k))
    else proposal.buildCall scope true
  let abstractVariables (term : Expr) := term.abstract #[k, x, y]
  return { proposal with call := abstractVariables call, unrolled := abstractVariables unrolled }

/-- The values of `x` and `y` in the search. They and their sum are further apart than
`maxFuelOffset`. -/
private def sampleX := 19
private def sampleY := 12
private def maxFuelOffset := 3

private def fitInitialFuel (value : Nat) : Option InitialFuel :=
  [(1, 0), (0, 1), (1, 1)].findSome? fun (xFactor, yFactor) => do
    let base := xFactor * sampleX + yFactor * sampleY
    guard (base ≤ value && value ≤ base + maxFuelOffset)
    return { xFactor, yFactor, offset := value - base }

/-- The value of `term`, if it is a number. -/
private def evaluateNumber? (term : Expr) : EvalM (Option Nat) :=
  try
    let value ← whnf term
    if value.isAppOf `Nat.succ then
      let form ← evaluateForm value
      return if form.isNumber then form.constant else none
    return value.rawNatLit?
  catch _ => return none

/-- `term` with a sample's variable for its value, also in `depth` levels of constructors. -/
private def generalizeArgument (depth : Nat) (term : Expr) : EvalM Expr := do
  if let some value ← evaluateNumber? term then
    return ((← read).samples.find? (·.2 == value)).elim term (·.1)
  let some (.ctorInfo _) ← findConstant? term.getAppFn.constName | return term
  match depth with
  | 0 => return term
  | depth + 1 => return mkAppN term.getAppFn (← term.getAppArgs.mapM (generalizeArgument depth))

/-- The proposals of which `term` is a call: one for each argument that could be the fuel, or one
without fuel if the head is like `Acc.rec`. -/
private def proposeWorkers (k term : Expr) : EvalM (Array Proposal) := do
  let head := term.getAppFn
  let recursesOnProof ← match ← findConstant? head.constName with
    | some (.recInfo info) => pure (info.numIndices == 1 && info.rules.map (·.nfields) == [2])
    | some (.defnInfo _) => pure false
    | _ => return #[]
  let arguments ← term.getAppArgs.mapM (generalizeArgument 2)
  if recursesOnProof then return #[{ head, arguments, fuel := none }]
  arguments.zipIdx.filterMapM fun (argument, index) =>
    return ((← evaluateNumber? argument).bind fitInitialFuel).map fun fuel =>
      { head, arguments := arguments.set! index k, fuel }

private def maxProposals := 48

/-- Reduces `term`, and tests the proposals of each reduct until one passes. -/
private def searchWorker (k term : Expr) (passes : Proposal → BaseIO Bool) : EvalM Bool := do
  let mut (term, proposalCount) := (term, 0)
  while proposalCount < maxProposals do
    let some reduct ← reduceHead term | break
    let proposals ← proposeWorkers k reduct
    if ← proposals.anyM (passes ·) then return true
    (term, proposalCount) := (reduct, proposalCount + proposals.size)
  return false

/-- Whether a worker validates `f : Nat → Nat → Nat` as `name`, which is one of
`workerOperations`. -/
def validateByWorker (env : Env) (dependencies : NameSet) (name : Name) (f : Expr → Expr → Expr) :
    BaseIO Bool := do
  let (scope, k) ← env.toScope.pushLocal nat
  let (scope, x) ← scope.pushLocal nat
  let (scope, y) ← scope.pushLocal nat
  let orFalse (test : Check Bool) := test.catchExceptions fun _ => pure false
  let cases := [mkSucc x, mkRawNatLit 0].flatMap fun a =>
    [mkSucc y, mkRawNatLit 0].flatMap (mkCases name a)
  let validate (f : Expr → Expr → Expr) :=
    let passes (proposal : Proposal) := orFalse do
      let worker ← proposal.buildWorker scope k x y
      cases.allM fun case => (worker.checkCase f k case { scope, dependencies }).run' {}
    let samples := [(x, sampleX), (y, sampleY)]
    orFalse <| (searchWorker k (f x y) passes { scope, dependencies, samples }).run' {}
  validate f <||> pure (findCommutativeOperation? name).isSome <&&> validate (flip f)

end Verum.Kernel
