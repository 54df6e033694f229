import Lean.Environment
import Lean.Util.Path

/-!
Imports a module and prints a structural digest of each safe constant of each module that Lean
loads. `tests/modules/digest.rs` computes the same digests from what `verum` reads.
-/
open Lean

@[inline] def mix (state value : UInt64) : UInt64 :=
  let product := (state * 31 + value) * 0x9E3779B97F4A7C15
  product ^^^ (product >>> 29)

def mixAll (tag : UInt64) (values : List UInt64) : UInt64 := values.foldl mix tag

def digestString (text : String) : UInt64 := text.toUTF8.foldl (mix · ·.toUInt64) 1

def digestNat (number : Nat) : UInt64 := digestString (toString number)

def digestName : Name → UInt64
  | .anonymous => 0
  | .str parent text => mixAll 2 [digestName parent, digestString text]
  | .num parent number => mixAll 3 [digestName parent, digestNat number]

def digestNames (names : List Name) : UInt64 := mixAll 4 (names.map digestName)

def digestLevel : Level → UInt64
  | .zero => 5
  | .succ level => mixAll 6 [digestLevel level]
  | .max left right => mixAll 7 [digestLevel left, digestLevel right]
  | .imax left right => mixAll 8 [digestLevel left, digestLevel right]
  | .param name => mixAll 9 [digestName name]
  | .mvar _ => 0

abbrev Memo := IO.Ref (Std.HashMap ExprStructEq UInt64)

partial def digestExpr (memo : Memo) (expr : Expr) : BaseIO UInt64 := do
  if let some digest := (← memo.get)[ExprStructEq.mk expr]? then return digest
  let digest ← match expr with
    | .app function argument =>
      pure (mix (mix 10 (← digestExpr memo function)) (← digestExpr memo argument))
    | .lam _ type body _ => pure (mixAll 11 [← digestExpr memo type, ← digestExpr memo body])
    | .forallE _ type body _ => pure (mixAll 12 [← digestExpr memo type, ← digestExpr memo body])
    | .letE _ type value body _ => mixAll 13 <$> [type, value, body].mapM (digestExpr memo)
    | .bvar index => pure (mixAll 14 [index.toUInt64])
    | .sort level => pure (mixAll 15 [digestLevel level])
    | .const name levels => pure (mixAll 16 (digestName name :: levels.map digestLevel))
    | .proj name index value =>
      pure (mixAll 17 [digestName name, index.toUInt64, ← digestExpr memo value])
    | .lit (.natVal number) => pure (mixAll 18 [digestNat number])
    | .lit (.strVal text) => pure (mixAll 19 [digestString text])
    | .mdata _ inner => digestExpr memo inner
    | .fvar _ | .mvar _ => pure 0
  memo.modify (·.insert ⟨expr⟩ digest)
  return digest

def encodeFields : ConstantInfo → List UInt64
  | .axiomInfo _ => [0]
  | .defnInfo { hints := .opaque, .. } => [1, 0]
  | .defnInfo { hints := .abbrev, .. } => [1, 1]
  | .defnInfo { hints := .regular height, .. } => [1, 2, height.toUInt64]
  | .thmInfo _ => [2]
  | .opaqueInfo _ => [3]
  | .quotInfo info => [4, match info.kind with | .type => 0 | .ctor => 1 | .lift => 2 | .ind => 3]
  | .inductInfo info =>
    [5, digestNames info.all, digestNames info.ctors, info.isRec.toUInt64, info.isReflexive.toUInt64]
      ++ [info.numParams, info.numIndices, info.numNested].map Nat.toUInt64
  | .ctorInfo info =>
    [6, digestName info.induct] ++ [info.cidx, info.numParams, info.numFields].map Nat.toUInt64
  | .recInfo info =>
    [7, digestNames info.all, digestNames (info.rules.map (·.ctor)), info.k.toUInt64]
      ++ [info.numParams, info.numIndices, info.numMotives, info.numMinors].map Nat.toUInt64
      ++ info.rules.map (·.nfields.toUInt64)

def getTerms : ConstantInfo → List Expr
  | .recInfo info => info.type :: info.rules.map (·.rhs)
  | info => info.type :: (info.value? (allowOpaque := true)).toList

def main (modules : List String) : IO Unit := do
  IO.println (← getLibDir (← getBuildDir))
  let env ← importModules (modules.toArray.map ({ module := ·.toName })) {}
  for data in env.header.moduleData do
    let memo : Memo ← IO.mkRef {}
    for info in data.constants do
      unless info.isUnsafe || info.isPartial do
        let terms ← (getTerms info).mapM (digestExpr memo ·)
        IO.println <|
          mixAll (digestName info.name) (digestNames info.levelParams :: encodeFields info ++ terms)
