import Verum.Kernel.Certificate
import Verum.Kernel.Export
import Verum.Kernel.Startup

/-!
The `lean_kernel` column: verdicts from Lean's own kernel. See `docs/lean-kernel.md`.
-/

open Verum Verum.Kernel

private def throwUsage : IO α := throw <| .userError
  "usage: KernelChecker BATTERY | [--from N [--shard K/M]] --export FILE"

private def parseNat (text : String) : IO Nat := text.toNat?.elim throwUsage pure

private def parseShard (text : String) : IO Shard := do
  let [k, count] ← (text.splitOn "/").mapM parseNat | throwUsage
  if 0 < k && k ≤ count then return { index := k - 1, count } else throwUsage

def main (args : List String) : IO UInt32 := do
  try
    let base ← Prelude.build
    match args with
    | ["--export", path] => checkExport base path 0
    | ["--from", start, "--export", path] => checkExport base path (← parseNat start)
    | ["--from", start, "--shard", shard, "--export", path] =>
      checkExport base path (← parseNat start) (← parseShard shard)
    | [_] => return ← Wire.runBattery (checkCertificate base ·) args
    | _ => throwUsage
    return 0
  catch error =>
    IO.eprintln error
    return 2
