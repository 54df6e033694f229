import Verum.Kernel.Replay

/-!
Infers the implicit arguments that Lean needs for Σ, `Refine`, pairs, `Id`, `refl` and `J`, by
following the calculus's bidirectional rules. Lean's kernel does all reduction and conversion. Each
premise is checked in order, so that no unchecked term is evaluated; `addDecl` then checks the whole
result.
-/

namespace Verum.Kernel
open Lean

/-- A translated term and its type. -/
abbrev TypedExpr := Expr × Expr

/-- Keyed by a term and its expected type. No two scopes share a variable, so the key needs no
scope. A cache is used for one term of one declaration, so the environment is fixed too. -/
private abbrev Cache := Std.HashMap (Expr × Option Expr) TypedExpr

private abbrev ElabM := ReaderT (Array Refutation) (StateRefT Cache Check)

@[inline] private def withCache (key : Expr × Option Expr) (compute : ElabM TypedExpr) :
    ElabM TypedExpr := do
  if let some cached := (← get)[key]? then return cached
  let result ← compute
  modify (·.insert key result)
  return result

/-- Whether trivial queries may bypass Lean's kernel, which saves constructing a type checker. Only
the kernel enforces a row's limits, so a long elaboration sends every query to it. -/
private def canUseFastPath : ElabM Bool := return (← get).size < 10000

private def inferLeaf (scope : Scope) (leaf : Expr) : ElabM Expr := do
  if ← canUseFastPath then
    if let .sort l := leaf then return .sort l.succ
    if let .fvar id := leaf then
      if let some localDecl := scope.lctx.find? id then return localDecl.type
  scope.inferType leaf

private def expectDefEq (scope : Scope) (a b : Expr) (reason : String) : ElabM Unit := do
  unless (← canUseFastPath) && a == b do scope.expectDefEq a b reason

/-- `name.{levels} A B` in weak head normal form, where `name` is that of Σ or of `Refine`. -/
private def matchPairType? : Expr → Option (Name × List Level × Expr × Expr)
  | .app (.app (.const name levels) A) B =>
    if name == `_verum.Sigma.Type || name == `_verum.Refine.Type then (name, levels, A, B) else none
  | _ => none

/-- `Id.{levels} A a b` in weak head normal form. -/
private def matchIdType? : Expr → Option (List Level × Expr × Expr × Expr)
  | .app (.app (.app (.const `_verum.Id.Type levels) A) a) b => (levels, A, a, b)
  | _ => none

private def mkRefl (levels : List Level) (A a : Expr) :=
  mkApp2 (.const `_verum.Id.Type.mk levels) A a

/-- A telescope ends at a term that uses none of its binders, since that term may be cached. -/
private def continuesTelescope (term : Expr) (xs : Array Expr) : Bool :=
  xs.isEmpty || term.hasLooseBVars

/-- Abstracts `xs` in `term`. As an action it runs before `xs.push`, which then needs no copy. -/
@[noinline] private def abstractEagerly (term : Expr) (xs : Array Expr) : BaseIO Expr :=
  pure (term.abstract xs)

mutual

private partial def infer (scope : Scope) (term : Expr) : ElabM TypedExpr :=
  withCache (term, none) do
  if let some (tag, children) := matchRaw? term then return ← inferRaw scope tag children
  match term with
  | .forallE .. =>
    let (term, l) ← inferPis scope term #[]
    return (term, .sort l)
  | .lam .. => inferLams scope term #[]
  | .mdata data term =>
    let (term, type) ← infer scope term
    return (.mdata data term, type)
  | .app f a =>
    let (f, type) ← infer scope f
    let .forallE _ A B _ ← scope.whnf type | throwReject "K-App: expected a function"
    let a ← check scope a A
    return (f.app a, B.instantiate1 a)
  | .letE _ A value body _ =>
    let (A, _) ← inferSort scope A
    let value ← check scope value A
    let (inner, x) ← scope.pushLocal A value
    let (body, B) ← infer inner (body.instantiate1 x)
    return (.letE `x A value (body.abstract #[x]) false, B.replaceFVar x value)
  | .proj name field value =>
    let (value, type) ← infer scope value
    let (inner, x) ← scope.pushLocal type
    return (.proj name field value, (← inner.inferType (.proj name field x)).replaceFVar x value)
  | leaf => return (leaf, ← inferLeaf scope leaf)

/-- K-Pi-Form over a telescope of Πs. Here, in `inferLams` and in `checkLams`, the loose bound
variables of the arguments and of the result refer to `xs`, so that the telescope's body is
instantiated and abstracted only once. -/
private partial def inferPis (scope : Scope) (term : Expr) (xs : Array Expr) :
    ElabM (Expr × Level) := do
  if let (.forallE _ A B _, true) := (term, continuesTelescope term xs) then
    let (A, k) ← inferSort scope (A.instantiateRev xs)
    let (inner, x) ← scope.pushLocal A
    let A ← abstractEagerly A xs
    let (B, l) ← inferPis inner B (xs.push x)
    return (mkPi A B, mkLevelIMax' k l)
  let (term, l) ← inferSort scope (term.instantiateRev xs)
  return (term.abstract xs, l)

private partial def inferLams (scope : Scope) (term : Expr) (xs : Array Expr) :
    ElabM TypedExpr := do
  if let (.lam _ A body _, true) := (term, continuesTelescope term xs) then
    let (A, _) ← inferSort scope (A.instantiateRev xs)
    let (inner, x) ← scope.pushLocal A
    let A ← abstractEagerly A xs
    let (body, B) ← inferLams inner body (xs.push x)
    return (mkLam A body, mkPi A B)
  let (term, type) ← infer scope (term.instantiateRev xs)
  return (term.abstract xs, type.abstract xs)

private partial def checkLams (scope : Scope) (term type : Expr) (xs : Array Expr) :
    ElabM Expr := do
  if let (.lam _ A body _, .forallE _ D B _, true) := (term, type, continuesTelescope term xs) then
    let (A, _) ← inferSort scope (A.instantiateRev xs)
    expectDefEq scope A (D.instantiateRev xs)
      "K-Pi-Intro: the binder type is not the expected domain"
    let (inner, x) ← scope.pushLocal A
    return mkLam (← abstractEagerly A xs) (← checkLams inner body B (xs.push x))
  return (← check scope (term.instantiateRev xs) (type.instantiateRev xs)).abstract xs

/-- `A ⇒↠ Sort k` -/
private partial def inferSort (scope : Scope) (A : Expr) : ElabM (Expr × Level) := do
  let (A, type) ← infer scope A
  let .sort k ← scope.whnf type | throwReject "expected a type"
  return (A, k)

/-- `A ⇒↠ Sort k` and `Γ, A ⊢ B ⇒↠ Sort l` -/
private partial def inferFamily (scope : Scope) (A B : Expr) :
    ElabM (Expr × Level × Expr × Level) := do
  let (A, k) ← inferSort scope A
  let (inner, x) ← scope.pushLocal A
  let (B, l) ← inferSort inner (B.instantiate1 x)
  return (A, k, B.abstract #[x], l)

private partial def inferRaw (scope : Scope) : Name → Array Expr → ElabM TypedExpr
  | `Sigma, #[.lam _ A B _] => do
    let (A, k, B, l) ← inferFamily scope A B
    let sort := mkLevelMax' .one (mkLevelMax' k l)
    return (mkApp2 (.const `_verum.Sigma [k, l]) A (mkLam A B), .sort sort)
  | `Refine, #[.lam _ A P _] => do
    let (A, k, P, l) ← inferFamily scope A P
    expectDefEq scope (.sort l) prop "K-Refine: the predicate is not a proposition"
    return (mkApp2 (.const `_verum.Refine [k]) A (mkLam A P), .sort (mkLevelMax' .one k))
  | `Pair, #[a, b] => do
    let (a, A) ← infer scope a
    let (b, B) ← infer scope b
    let levels := [(← inferSort scope A).2, (← inferSort scope B).2]
    return (mkApp4 (.const `_verum.Sigma.Type.mk levels) A (mkLam A B) a b,
      mkApp2 (.const `_verum.Sigma levels) A (mkLam A B))
  | `Fst, #[p] => do
    let (p, type) ← infer scope p
    let some (name, _, A, _) := matchPairType? (← scope.whnf type)
      | throwReject "K-Fst: expected a pair"
    return (.proj name 0 p, A)
  | `Snd, #[p] => do
    let (p, type) ← infer scope p
    let some (name, _, _, B) := matchPairType? (← scope.whnf type)
      | throwReject "K-Snd: expected a pair"
    return (.proj name 1 p, B.beta #[.proj name 0 p])
  | `Id, #[A, a, b] => do
    let (A, k) ← inferSort scope A
    let path := mkApp3 (.const `_verum.Id [k]) A (← check scope a A) (← check scope b A)
    return (path, .sort (mkLevelMax' .one k))
  | `Refl, #[a] => do
    let (a, A) ← infer scope a
    let (_, k) ← inferSort scope A
    return (mkRefl [k] A a, mkApp3 (.const `_verum.Id [k]) A a a)
  | `J, #[motive, base, path] => inferJ scope motive base path
  | .num `Replay index, children => do inferReplay scope (← read)[index]! children
  | tag, _ => throw (.crashed s!"unknown raw node {tag}")

private partial def inferJ (scope : Scope) (motive base path : Expr) : ElabM TypedExpr := do
  let (path, type) ← infer scope path
  let some (levels, A, a, b) := matchIdType? (← scope.whnf type)
    | throwReject "K-J: expected an identity proof"
  let (motive, type) ← infer scope motive
  let .forallE _ D C _ ← scope.whnf type | throwReject "K-J: the motive is not a function"
  expectDefEq scope D A "K-J: the motive's domain is not the carrier type"
  let (inner, x) ← scope.pushLocal D
  let .sort l ← inner.whnf (C.instantiate1 x)
    | throwReject "K-J: the motive's codomain is not a sort"
  let base ← check scope base (motive.app a)
  return (mkApp6 (.const `_verum.J (levels ++ [l])) A motive a b base path, motive.app b)

/-- The children are the atoms, then the proofs of the input clauses. -/
private partial def inferReplay (scope : Scope) (refutation : Refutation) (children : Array Expr) :
    ElabM TypedExpr := do
  let atoms ← (children.take refutation.atomCount).mapM (check scope · prop)
  let inputs := refutation.inputs.zip (children.drop refutation.atomCount)
  let proofs ← inputs.mapM fun (clause, proof) => do
    refutation.checkLiterals clause
    check scope proof (mkInputClauseType atoms clause)
  return (← refutation.expand atoms proofs, falseProp)

/-- `term ⇐ type` -/
private partial def check (scope : Scope) (term type : Expr) : ElabM Expr :=
  Prod.fst <$> withCache (term, some type) do
    if let some checked ← checkIntro? scope term type then return (checked, type)
    let (term, inferred) ← infer scope term
    expectDefEq scope inferred type "the term does not have the expected type"
    return (term, type)

/-- Applies the `⇐` rule of K-Pi-Intro, K-Pair, K-Refine or K-Refl, if one matches `term` and
`type`. -/
private partial def checkIntro? (scope : Scope) (term type : Expr) : ElabM (Option Expr) := do
  match term, matchRaw? term with
  | .lam .., _ =>
    let type@(.forallE ..) ← scope.whnf type | return none
    checkLams scope term type #[]
  | .mdata data term, _ => return some (.mdata data (← check scope term type))
  | _, some (`Pair, #[a, b]) =>
    let some (name, levels, A, B) := matchPairType? (← scope.whnf type) | return none
    let a ← check scope a A
    return mkApp4 (.const (name.str "mk") levels) A B a (← check scope b (B.beta #[a]))
  | _, some (`Refl, #[a]) =>
    let some (levels, A, x, y) := matchIdType? (← scope.whnf type) | return none
    let a ← check scope a A
    for endpoint in [x, y] do expectDefEq scope a endpoint "K-Refl: the term is not an endpoint"
    return mkRefl levels A a
  | _, _ => return none

end

/-- The translation of a term whose type is inferred. -/
def elaborateTerm (replays : Array Refutation) (scope : Scope) (term : Expr) : Check Expr :=
  Prod.fst <$> (infer scope term replays).run' {}

/-- The translation of a type, and its sort. -/
def elaborateType (replays : Array Refutation) (scope : Scope) (type : Expr) :
    Check (Expr × Level) :=
  (inferSort scope type replays).run' {}

/-- The translation of a term that is checked against a translated type. -/
def elaborateValue (replays : Array Refutation) (scope : Scope) (term type : Expr) : Check Expr :=
  (check scope term type replays).run' {}

end Verum.Kernel
