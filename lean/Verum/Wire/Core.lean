import Verum.Syntax
import Verum.Wire.Protocol

/-!
Decodes a core certificate. A decoding error is the verdict of that certificate.
-/

namespace Verum.Wire

@[inline] private def liftDecode (result : Except String α) : Except Verdict α :=
  result.mapError .crashed

private def throwOutsideCore (key : String) : Except Verdict α :=
  throw (.unsupported s!"{Json.quote key} is outside the core calculus")

private def throwTooDeep : Except Verdict α :=
  throw (.gaveUp "out of fuel: the term is nested too deeply")

private def decodeUInt64 (json : Json) : Except String Nat := do
  let n ← json.asNat
  if n < uint64Size then return n else throw s!"expected a number below 2^64, found {n}"

@[inline] private def decodePair : Json → Except String (Json × Json)
  | .arr #[a, b] => return (a, b)
  | _ => throw "expected an array of length 2"

private def decodeThreeFields (json : Json) (a b c : String) :
    Except String (Json × Json × Json) := do
  json.checkKeys [a, b, c]
  return (← json.getField a, ← json.getField b, ← json.getField c)

def decodeLevel : (fuel : Nat) → Json → Except Verdict Level
  | 0, _ => throwTooDeep
  | _, json@(.int _) => return .const (← liftDecode (decodeUInt64 json))
  | fuel + 1, json => do
    let (tag, payload) ← liftDecode json.asSingleton
    match tag with
    | "Concrete" => return .const (← liftDecode (decodeUInt64 payload))
    | "Var" => return .var (← liftDecode payload.asString)
    | "Succ" => return .succ (← decodeLevel fuel payload)
    | "Max" =>
      let (k, l) ← liftDecode (decodePair payload)
      return .max (← decodeLevel fuel k) (← decodeLevel fuel l)
    | "IMax" => throwOutsideCore tag
    | _ => throw (.crashed s!"unknown level constructor {Json.quote tag}")

def decodeTerm : (fuel : Nat) → Json → Except Verdict Term
  | 0, _ => throwTooDeep
  | fuel + 1, json => do
    let (tag, payload) ← liftDecode json.asSingleton
    let decodeBinary (mk : Term → Term → Term) : Except Verdict Term := do
      let (a, b) ← liftDecode (decodePair payload)
      return mk (← decodeTerm fuel a) (← decodeTerm fuel b)
    let decodeTernary (mk : Term → Term → Term → Term) (x y z : String) : Except Verdict Term := do
      let (a, b, c) ← liftDecode (decodeThreeFields payload x y z)
      return mk (← decodeTerm fuel a) (← decodeTerm fuel b) (← decodeTerm fuel c)
    match tag with
    | "Var" => return .var (← liftDecode (decodeUInt64 payload))
    | "Universe" => return .univ (← decodeLevel fuel payload)
    | "Pi" => decodeBinary .pi
    | "Lam" => decodeBinary .lam
    | "App" => decodeBinary .app
    | "Sigma" => decodeBinary .sigma
    | "Pair" => decodeBinary .pair
    | "Fst" => return .fst (← decodeTerm fuel payload)
    | "Snd" => return .snd (← decodeTerm fuel payload)
    | "Id" => decodeTernary .id "ty" "lhs" "rhs"
    | "Refl" => return .refl (← decodeTerm fuel payload)
    | "J" => decodeTernary .j "motive" "base" "scrutinee"
    | "Sort" | "Refine" | "Let" | "Const" | "Proj" | "Nat" | "Str" | "Bytes" | "Replay" | "Shared" =>
      throwOutsideCore tag
    | _ => throw (.crashed s!"unknown term constructor {Json.quote tag}")

/-- The term and the claimed type. -/
def decodeCertificate (fuel : Nat) (json : Json) : Except Verdict (Term × Term) := do
  checkEdition json
  for key in ["declarations", "shared"] do
    if (← liftDecode (json.getField? key)).isSome then throwOutsideCore key
  let decodeField (key : String) : Except Verdict Term := do
    (decodeTerm fuel (← liftDecode (json.getField key))).mapError fun
      | .crashed reason => .crashed s!"{key}: {reason}"
      | verdict => verdict
  return (← decodeField "term", ← decodeField "claimed_type")

end Verum.Wire
