import Lean.Environment

/-! Writes the module `Binders`, whose one definition is ill typed under named binders. -/

open Lean

def main : IO Unit := do
  let prop : Expr := .sort .zero
  let identity : Expr := .lam `f (.bvar 2) (.bvar 0) .default
  let argument : Expr := .lam `a (.bvar 1) (.bvar 1) .default
  let body : Expr := .letE `q prop (.bvar 0) (.lam `h (.bvar 0) (.app identity argument) .default) false
  let value : Expr := .lam (addMacroScope `Binders `p 7) prop body .default
  let bad : ConstantInfo :=
    .defnInfo { name := `bad, levelParams := [], type := prop, value, hints := .abbrev, safety := .safe }
  saveModuleData "Binders.olean" `Binders {
    isModule := false, imports := #[], constants := #[bad], constNames := #[`bad]
    extraConstNames := #[], entries := #[] }
