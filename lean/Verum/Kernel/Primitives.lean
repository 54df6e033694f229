import Verum.Kernel.Worker

/-!
Lean's kernel recognises some constants by name, to type literals and to compute `Nat` functions
natively. A constant gets one of these names only after the premise in this module is checked.
-/

namespace Verum.Kernel
open Lean

private def zero : Expr := .const `Nat.zero []

/-- K-Nat-Literal's premise: the declaration is the standard `Nat`. -/
def InputDecl.isNat : InputDecl → Bool
  | .block { types := [type], constructors := [z, s], .. } =>
    [type.toConstantVal, z.toConstantVal, s.toConstantVal].map
      (fun c => (c.name, c.levelParams, c.type))
      == [(`Nat, [], .sort .one), (`Nat.zero, [], nat), (`Nat.succ, [], mkPi nat nat)]
  | _ => false

/-- K-String-Literal's premise, beyond that of K-Nat-Literal. -/
def checkStringPremise (scope : Scope) : Check Unit := do
  let (string, char) := (Expr.const `String [], Expr.const `Char [])
  let applyToChar (name : Name) := Expr.app (.const name [.zero]) char
  let chars := applyToChar `List
  for (term, type) in [(string, Expr.sort .one), (char, .sort .one),
      (.const `Char.ofNat [], mkPi nat char), (.const `String.ofList [], mkPi chars string),
      (applyToChar `List.nil, chars), (applyToChar `List.cons, mkPi char (mkPi chars chars))] do
    discard (scope.inferType type)
    scope.expectDefEq (← scope.inferType term) type
      s!"K-String-Literal: {term} does not have the type {type}"
  -- Lean unfolds a literal only against a structure, or a `String.ofList` that is not a definition.
  let expanded := Expr.app (.const `String.ofList []) <|
    mkApp2 (applyToChar `List.cons) (.app (.const `Char.ofNat []) (mkRawNatLit 97))
      (applyToChar `List.nil)
  unless ← succeeds (scope.expectDefEq (mkStrLit "a") expanded "the literal does not unfold") do
    throw (.unsupported "Lean does not unfold string literals with this String.ofList")

/-- The defining equations of the function `name`, for `f` at the variables `n` and `m`. -/
private def mkEquations (f : Expr → Expr → Expr) (n m : Expr) : Name → List (Expr × Expr) :=
  let mkPred :=
    mkApp4 (.const `Nat.rec [.one]) (mkLam nat nat) zero (mkLam nat (mkLam nat (.bvar 1)))
  let mkComparison (atZero : Name) := [
    (f zero zero, .const `Bool.true []), (f zero (mkSucc m), .const atZero []),
    (f (mkSucc n) zero, .const `Bool.false []), (f (mkSucc n) (mkSucc m), f n m)]
  let mkRecursion (base step : Expr) := [(f n zero, base), (f n (mkSucc m), step)]
  fun
  | `Nat.add => mkRecursion n (mkSucc (f n m))
  | `Nat.sub => mkRecursion n (mkPred (f n m))
  | `Nat.mul => mkRecursion zero (mkNatOp `Nat.add (f n m) n)
  | `Nat.pow => mkRecursion (mkSucc zero) (mkNatOp `Nat.mul (f n m) n)
  | `Nat.shiftRight => mkRecursion n (mkNatOp `Nat.div (f n m) (mkSucc (mkSucc zero)))
  | `Nat.beq => mkComparison `Bool.false
  | `Nat.ble => mkComparison `Bool.true
  | _ => []

/-- Adds to `visited` the constant `name` and the constants that it depends on. The constants of an
inductive block count as one declaration. -/
partial def collectDependencies (env : Env) (visited : NameSet) (name : Name) : NameSet :=
  if visited.contains name then visited else
  match env.find? name with
  | none => visited
  | some info =>
    let block := match info with
      | .inductInfo type => name.str "rec" :: type.all ++ type.ctors
      | _ => []
    let referenced := (getExprs info).flatMap (·.getUsedConstants.toList)
    (block ++ referenced).foldl (collectDependencies env) (visited.insert name)

/-- K-Arithmetic: rejects unless `info`, which `env` has under another name, is the function `name`.
The standard `Nat` must be declared. Only dependencies of `info` are used: any other constant may
have been added unchecked, and its failure would not propagate to the users of `info`. -/
def validateNative (env : Env) (name : Name) (info : ConstantInfo) : Check Unit := do
  let reason := s!"the definition is not the standard {name}"
  let isComparison := name == `Nat.beq || name == `Nat.ble
  -- Lean assumes that a native result is in normal form.
  checkPremise
    (!isComparison || [`Bool.true, `Bool.false].all (env.find? · matches some (.ctorInfo _))) reason
  let type := mkPi nat (mkPi nat (if isComparison then .const `Bool [] else nat))
  let f := Expr.const info.name []
  let (scope, n) ← env.toScope.pushLocal nat
  let (scope, m) ← scope.pushLocal nat
  let dependencies := collectDependencies env {} info.name
  let checkDependencies (terms : List Expr) :=
    checkPremise (terms.all (·.getUsedConstants.all dependencies.contains)) reason
  let checkEquation (lhs rhs : Expr) : Check Unit := do
    checkDependencies [lhs, rhs]
    scope.expectDefEq (← scope.inferType lhs) (← scope.inferType rhs) reason
    scope.expectDefEq lhs rhs reason
  checkDependencies (type :: if name == `Nat.gcd then [.const `Nat.mod []] else [])
  discard (env.toScope.inferType type)
  env.toScope.expectDefEq (← env.toScope.inferType f) type reason
  unless workerOperations.contains name do
    return ← (mkEquations (mkApp2 f) n m name).forM checkEquation.uncurry
  if name == `Nat.mod then
    let quotient := mkNatOp `Nat.div n m
    for product in [mkNatOp `Nat.mul m quotient, mkNatOp `Nat.mul quotient m] do
      if ← succeeds (checkEquation (mkApp2 f n m) (mkNatOp `Nat.sub n product)) then return
  checkPremise (← validateByWorker env dependencies name (mkApp2 f)) reason

end Verum.Kernel
