import Verum.Kernel.Syntax

/-!
Σ, `Refine` and `Id` as inductive types, declared through Lean's kernel in an empty environment.

A term refers to each type through a definition that unfolds to it. Lean would otherwise treat
`Σ T. T` in a constructor of `T` as a nested occurrence, which it is not in the calculus.
-/

namespace Verum.Kernel
open Lean

/-- `⊥`, that is `Π Prop. #0`. -/
def falseProp : Expr := mkPi prop (.bvar 0)

private def u : Level := .param `u
private def v : Level := .param `v

private def mkAbbrevDecl (name : Name) (levelParams : List Name) (type value : Expr) :
    Declaration :=
  .defnDecl { name, levelParams, type, value, hints := .abbrev, safety := .safe }

/-- Declares the inductive type `name.Type`, with two parameters and the constructor `name.Type.mk`,
and `name` as an abbreviation of it. -/
private def mkInductiveDecls (name : Name) (levelParams : List Name) (type : Expr)
    (mk : Expr → Expr) : List Declaration :=
  let self := Expr.const (name.str "Type") (levelParams.map .param)
  let ctors := [{ name := name ++ `Type.mk, type := mk self }]
  [.inductDecl levelParams 2 [{ name := name.str "Type", type, ctors }] false,
    mkAbbrevDecl name levelParams type self]

/-- Declares the type of dependent pairs over `A : Sort u` and `B : A → Sort familySort`. -/
private def mkPairDecls (name : Name) (levelParams : List Name) (familySort sort : Level) :
    List Declaration :=
  let bindParams (body : Expr → Expr → Expr) :=
    mkPiWith `A (.sort u) fun A => mkPiWith `B (mkPi A (.sort familySort)) (body A)
  mkInductiveDecls name levelParams (bindParams fun _ _ => .sort sort) fun self =>
    bindParams fun A B => mkPiWith `a A fun a => mkPi (B.app a) (mkApp2 self A B)

/-- `Π (A : Sort u). A → A → Sort sort` -/
def mkRelationType (u sort : Level) : Expr :=
  mkPiWith `A (.sort u) fun A => mkPi A (mkPi A (.sort sort))

/-- `Π (A : Sort u) (a : A). relation A a a` -/
def mkReflType (u : Level) (relation : Expr) : Expr :=
  mkPiWith `A (.sort u) fun A => mkPiWith `a A fun a => mkApp3 relation A a a

/-- `J A m a b d p : m b`, by the recursor of `Id` with a motive that ignores the proof `p`. -/
private def transportDecl : Declaration :=
  let mkId := mkApp3 (.const `_verum.Id.Type [u])
  let bindParams (bind : Name → Expr → (Expr → Expr) → Expr) (body : (A m a b d p : Expr) → Expr) :=
    bind `A (.sort u) fun A => bind `m (mkPi A (.sort v)) fun m => bind `a A fun a =>
      bind `b A fun b => bind `d (m.app a) fun d => bind `p (mkId A a b) (body A m a b d)
  mkAbbrevDecl `_verum.J [`u, `v] (bindParams mkPiWith fun _ m _ b _ _ => m.app b) <|
    bindParams mkLamWith fun A m a b d p =>
      let motive := mkLamWith `x A fun x => mkLam (mkId A a x) (m.app x)
      mkApp6 (.const `_verum.Id.Type.rec [v, u]) A a motive d b p

/-- An opaque identity function on `⊥`. It wraps each replay, since a replay never reduces. -/
private def sealDecl : Declaration := .opaqueDecl {
  name := `_verum.seal, levelParams := [], isUnsafe := false
  type := mkPi falseProp falseProp, value := mkLam falseProp (.bvar 0) }

private def preludeDecls : List Declaration :=
  mkPairDecls `_verum.Sigma [`u, `v] v (.max .one (.max u v))
    ++ mkPairDecls `_verum.Refine [`u] .zero (.max .one u)
    ++ mkInductiveDecls `_verum.Id [`u] (mkRelationType u (.max .one u)) (mkReflType u)
    ++ [transportDecl, sealDecl]

private def eqDecl : Declaration :=
  let ctors := [{ name := `Eq.refl, type := mkReflType u (.const `Eq [u]) }]
  .inductDecl [`u] 2 [{ name := `Eq, type := mkRelationType u .zero, ctors }] false

structure Prelude where
  /-- The initial environment of every input. -/
  env : Env
  /-- The quotient package as Lean's kernel declares it. -/
  quotients : Env

def Prelude.build : IO Prelude := do
  let empty := (← mkEmptyEnvironment).toKernelEnv
  let build : Check Prelude := return {
    env := (← preludeDecls.foldlM addDecl empty).enableQuotients
    quotients := ← [eqDecl, .quotDecl].foldlM addDecl empty }
  build.toIO fun verdict => .userError s!"Lean's kernel rejects the prelude: {verdict.render ""}"

end Verum.Kernel
