import Verum.Kernel.Elaborate

/-!
K-Declaration and K-Quotient: the constants that are declared one at a time.
-/

namespace Verum.Kernel
open Lean

/-- The replays of a certificate that has raw nodes to elaborate, and `none` for any other input. -/
abbrev RawContext := Option (Array Refutation)

/-- The name under which the kernel checks a claim or a declared type. -/
def scratchName : Name := `_verum.claim

private def elaborateConstant (raw : RawContext) (env : Env) (info : ConstantInfo) :
    Check ConstantInfo := do
  let some replays := raw | return info
  unless (getExprs info).any hasRaw do return info
  let (type, _) ← elaborateType replays env.toScope info.type
  let elabValue (term : Expr) := elaborateValue replays env.toScope term type
  match info with
  | .defnInfo c => return .defnInfo { c with type, value := ← elabValue c.value }
  | .thmInfo c => return .thmInfo { c with type, value := ← elabValue c.value }
  | .opaqueInfo c => return .opaqueInfo { c with type, value := ← elabValue c.value }
  | _ => return mkAxiomInfo { info.toConstantVal with type }

private def checkWithKernel (env : Env) (info : ConstantInfo) : Check Unit := do
  let header := Declaration.axiomDecl { info.toConstantVal with isUnsafe := false }
  match info with
  | .defnInfo c => discard (addDecl env (.defnDecl c))
  | .opaqueInfo c => discard (addDecl env (.opaqueDecl c))
  -- Lean evaluates a theorem's type before it checks it, so the type is checked first.
  | .thmInfo c => discard (addDecl env header); discard (addDecl env (.thmDecl c))
  | _ => discard (addDecl env header)

/-- Checks an axiom, definition, theorem or opaque, and returns its translation. -/
def checkConstant (raw : RawContext) (env : Env) (info : ConstantInfo) : Check ConstantInfo := do
  let info ← elaborateConstant raw env info
  retryByLevelCases info.levelParams (getExprs info) fun instantiate =>
    checkWithKernel env (mapConstant id instantiate info)
  return info

/-- Checks the type and level parameters of `header`, and returns the translated type. -/
def checkHeader (raw : RawContext) (env : Env) (header : ConstantVal) : Check Expr :=
  return (← checkConstant raw env (mkAxiomInfo { header with name := scratchName })).type

/-- K-Quotient's premise for `Quot.lift`: the declaration is structurally equal to the standard
`Eq`. The environment cannot decide this, since it stores a block with reduced types and rewritten
levels. -/
def InputDecl.isEq : InputDecl → Bool
  | .block { types := [eq@{ levelParams := [u], .. }], constructors := [refl], .. } =>
    eq.name == `Eq && eq.numParams == 2 && refl.name == `Eq.refl
      && eq.type == mkRelationType (.param u) .zero
      && refl.type == mkReflType (.param u) (.const `Eq [.param u])
  | _ => false

/-- Compares the quotient constant `declared` with the one that Lean's kernel generates. -/
def checkQuotient (base : Prelude) (env : Env) (hasEq : Bool) (declared : QuotVal) :
    Check ConstantInfo := do
  let some (.quotInfo expected) := base.quotients.find? declared.name
    | throwReject s!"K-Quotient: {declared.name} is not in the quotient package"
  let levels := declared.levelParams
  checkPremise (expected.kind.ctorIdx == declared.kind.ctorIdx)
    s!"K-Quotient: {declared.name} is declared as another part of the quotient package"
  checkField "K-Quotient" declared.name "levelParams.length" levels.length
    expected.levelParams.length
  checkPremise levels.Nodup
    s!"K-Quotient: {declared.name} has a duplicate in levelParams = {levels}"
  let expectedType := expected.type.instantiateLevelParams expected.levelParams (levels.map .param)
  checkPremise (declared.type == expectedType)
    s!"K-Quotient: the type of {declared.name} differs from the one that Lean declares"
  for name in expected.type.getUsedConstants do
    checkPremise (if name == `Eq then hasEq else env.find? name matches some (.quotInfo _))
      s!"K-Quotient: {declared.name} requires the standard declaration of {name}"
  return .quotInfo expected

end Verum.Kernel
