import Verum.Check
import Verum.Wire.Core

/-!
The `lean_reference` column: `Verum.Check.certificate` behind the external-kernel protocol.
-/

open Verum Wire

def checkCertificate (limits : Check.Limits) (json : Json) : Verdict :=
  match decodeCertificate limits.fuel json with
  | .error verdict => verdict
  | .ok (term, claim) =>
    match Check.certificate limits term claim with
    | .ok () => .accept
    | .error (.reject rule reason) => .reject rule.name reason
    | .error (.gaveUp limit) => .gaveUp limit

def main : List String → IO UInt32 := runBattery fun json => pure (checkCertificate {} json)
