import Lean.Environment
import Lean.Util.CollectLevelParams
import Verum.Wire.Protocol

/-!
All calls into Lean's kernel, and the mapping from its exceptions to verdicts.
-/

namespace Verum.Kernel
open Lean Wire

/-- The monad of checks. The exception is the verdict that ends the check. -/
abbrev Check := EIO Verdict

abbrev Env := Lean.Kernel.Environment

/-- Lean's kernel does not know the rule names, so this column's rejections have no `rule`. -/
def throwReject (reason : String) : Check α := throw (.reject none reason)

/-- `macro_inline` makes `reason` lazy, so it is formatted only on a rejection. -/
@[macro_inline] def checkPremise (premise : Bool) (reason : String) : Check Unit :=
  if premise then pure () else throwReject reason

/-- Rejects by `rule` unless `declared`, the `field` of the constant `name`, is `expected`. -/
def checkField [BEq α] [ToString α] (rule : String) (name : Name) (field : String)
    (declared expected : α) : Check Unit :=
  checkPremise (declared == expected)
    s!"{rule}: {name} declares {field} = {declared}, expected {expected}"

/-- Adds the constant `name` to the message of a rejection in `action`. -/
def withConstantName (name : Name) (action : Check α) : Check α :=
  action.adapt fun
    | .reject rule reason => .reject rule s!"in {name}: {reason}"
    | verdict => verdict

/-- Runs `handler` on the rejection if `action` is rejected. Other verdicts are rethrown. -/
def catchReject (action : Check α) (handler : Verdict → Check α) : Check α :=
  tryCatch action fun
    | verdict@(.reject ..) => handler verdict
    | verdict => throw verdict

def succeeds (action : Check Unit) : Check Bool :=
  catchReject (do action; return true) fun _ => return false

def toVerdict (check : Check Unit) : BaseIO Verdict :=
  (do check; return .accept : Check Verdict).catchExceptions pure

/-- Adds or replaces a constant without checking it. -/
@[extern "lean_environment_add"]
opaque Env.insert (env : Env) (constant : ConstantInfo) : Env := env

/-- Enables the reduction of the constants named `Quot.lift` and `Quot.ind` on `Quot.mk`. -/
@[extern "lean_environment_mark_quot_init"]
opaque Env.enableQuotients (env : Env) : Env := env

@[extern "lean_internal_set_max_heartbeat"]
private opaque setMaxHeartbeats (heartbeats : USize) : BaseIO Unit

@[extern "lean_internal_set_max_memory"]
private opaque setMaxMemory (bytes : USize) : BaseIO Unit

/-- Calls `lean::reset_heartbeat`, which has no C name. The kernel has a heartbeat counter for each
thread; `IO.setNumHeartbeats` sets a different one, which counts allocations. -/
@[extern c inline
  "({ void _ZN4lean15reset_heartbeatEv(void); _ZN4lean15reset_heartbeatEv(); lean_box(0); })"]
private opaque resetHeartbeats : BaseIO Unit

/-- The heartbeat limit of the current row. -/
private initialize maxHeartbeatsRef : IO.Ref Nat ← IO.mkRef 0

/-- Raises the heartbeat limit in proportion to `nodeCount`, up to `lean`'s default limit. -/
def raiseMaxHeartbeats (nodeCount : Nat) : BaseIO Unit := do
  maxHeartbeatsRef.modify fun current => min 200000000 (current + 100 * nodeCount)
  setMaxHeartbeats (← maxHeartbeatsRef.get).toUSize

private def maxMemoryGiB : Nat := 6

/-- Resets the limits for a row of `nodeCount` nodes. A small row times out within seconds. -/
def resetLimits (nodeCount : Nat) : BaseIO Unit := do
  setMaxMemory (maxMemoryGiB * 2 ^ 30).toUSize
  resetHeartbeats
  maxHeartbeatsRef.set 5000000
  raiseMaxHeartbeats nodeCount

/-- A placeholder for an ill-typed term that Lean cannot represent. It is a constant that is never
declared, so the kernel rejects it, and the verdict has `reason` as its message. -/
def mkErrorTerm (reason : String) : Expr := .const (.str `_verum.error reason) []

/-- `preposition` and the head of `term`, if that is a constant. Messages omit the rest of `term`,
since printing a term with sharing can take exponential time. -/
private def describeHead (preposition : String) (term : Expr) : String :=
  if let .const name _ := term.getAppFn then s!" {preposition} {name}" else ""

private def exceptionToVerdict : Lean.Kernel.Exception → Verdict
  | .unknownConstant _ (.str `_verum.error reason) => .reject none reason
  | .unknownConstant _ name => .reject none s!"unknown constant {name}"
  | .alreadyDeclared _ name => .reject none s!"{name} is already declared"
  | .declTypeMismatch .. => .reject none "the value does not have the declared type"
  | .funExpected _ _ term => .reject none ("expected a function" ++ describeHead "at" term)
  | .typeExpected _ _ term => .reject none ("expected a type" ++ describeHead "at" term)
  | .letTypeMismatch .. => .reject none "the value of a let does not have its declared type"
  | .exprTypeMismatch _ _ term _ => .reject none ("type mismatch" ++ describeHead "at" term)
  | .appTypeMismatch _ _ app .. =>
    .reject none (s!"type mismatch in argument {app.getAppNumArgs}" ++ describeHead "of" app)
  | .invalidProj _ _ (.proj name field _) =>
    .reject none s!"invalid projection of field {field} of {name}"
  | .invalidProj .. => .reject none "invalid projection"
  | .thmTypeIsNotProp _ name _ => .reject none s!"the type of theorem {name} is not a proposition"
  | .other reason => .reject none reason
  | .declHasMVars _ name _ | .declHasFVars _ name _ =>
    .crashed s!"the translation of {name} has a free variable or a metavariable"
  | .deterministicTimeout => .gaveUp "Lean's kernel exceeded its heartbeat limit"
  | .excessiveMemory => .gaveUp s!"Lean's kernel exceeded its memory limit of {maxMemoryGiB} GiB"
  | .deepRecursion => .gaveUp "Lean's kernel exceeded its recursion depth or stack limit"
  | .interrupted => .gaveUp "Lean's kernel was interrupted"

private def liftKernel (result : Except Lean.Kernel.Exception α) : Check α :=
  EIO.ofExcept (result.mapError exceptionToVerdict)

def addDecl (env : Env) (declaration : Declaration) : Check Env := do
  let maxHeartbeats := (← maxHeartbeatsRef.get).toUSize
  liftKernel (env.addDeclCore maxHeartbeats (maxRecDepth := 200000) declaration none)

/-- The level variables that occur in `terms`. -/
def collectLevelVars (terms : List Expr) : List Name :=
  (terms.foldl collectLevelParams {}).params.toList

/-- Runs `check` once for each substitution of `0` or `u + 1` for every `u` in `levelVars`. The
cases cover all assignments, and every `imax` simplifies in each, so Lean's level equality test is
complete. -/
def forEachLevelCase (levelVars : List Name) (check : (Expr → Expr) → Check Unit) : Check Unit := do
  let maxCases := 256
  for caseBits in [0 : min maxCases (2 ^ levelVars.length)] do
    let levels := levelVars.mapIdx fun i u => if caseBits.testBit i then .zero else .succ (.param u)
    check (·.instantiateLevelParams levelVars levels)
  if maxCases < 2 ^ levelVars.length then
    throw <| .unsupported s!"Lean's level equality test fails, and {levelVars.length} level \
      variables give more than the limit of {maxCases} cases"

/-- Runs `check` with the identity substitution and, if that is rejected, with each level case of
the variables of `terms`. -/
def retryByLevelCases (levelParams : List Name) (terms : List Expr)
    (check : (Expr → Expr) → Check Unit) : Check Unit :=
  catchReject (check id) fun rejection => do
    let levelVars := collectLevelVars terms
    -- A case could simplify an undeclared variable away.
    if levelVars.isEmpty || !levelVars.all levelParams.contains then throw rejection
    forEachLevelCase levelVars check

/-- An environment and a local context. -/
structure Scope where
  env : Lean.Environment
  lctx : LocalContext := {}

def Env.toScope (env : Env) : Scope := { env := .ofKernelEnv env }

private initialize nextFVarIndex : IO.Ref Nat ← IO.mkRef 0

namespace Scope

/-- Adds a local variable whose id is unique in this process. -/
def pushLocal (scope : Scope) (type : Expr) (value : Option Expr := none) :
    BaseIO (Scope × Expr) := do
  let id : FVarId := ⟨.num `_verum.local (← nextFVarIndex.modifyGet fun n => (n, n + 1))⟩
  let lctx := match value with
    | none => scope.lctx.mkLocalDecl id `x type
    | some value => scope.lctx.mkLetDecl id `x type value
  return ({ scope with lctx }, .fvar id)

def whnf (scope : Scope) (term : Expr) : Check Expr :=
  if term.isSort || term.isForall then pure term
  else liftKernel (Lean.Kernel.whnf scope.env scope.lctx term)

/-- Type-checks `term` and returns its type. -/
def inferType (scope : Scope) (term : Expr) : Check Expr :=
  liftKernel (Lean.Kernel.check scope.env scope.lctx term)

def isProposition (scope : Scope) (type : Expr) : Check Bool := do
  let .sort level ← scope.whnf (← scope.inferType type) | return false
  return level.isAlwaysZero

/-- Rejects unless `a ≡ b`. Both must be well typed. -/
def expectDefEq (scope : Scope) (a b : Expr) (reason : String) : Check Unit := do
  let expectIn (lctx : LocalContext) (a b : Expr) : Check Unit := do
    checkPremise (← liftKernel (Lean.Kernel.isDefEq scope.env lctx a b)) reason
  catchReject (expectIn scope.lctx a b) fun _ => do
    let abstractLocals := scope.lctx.mkLambda scope.lctx.getFVars
    let (a, b) := (abstractLocals a, abstractLocals b)
    forEachLevelCase (collectLevelVars [a, b]) fun instantiate =>
      expectIn {} (instantiate a) (instantiate b)

end Scope

end Verum.Kernel
