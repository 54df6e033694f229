import Verum.Wire.Json

/-!
The external-kernel protocol of `docs/formats.md`: reads a battery, and prints one line for each
verdict.
-/

namespace Verum.Wire

inductive Verdict where
  | accept
  | reject (rule : Option String) (reason : String)
  | gaveUp (reason : String)
  /-- The certificate is outside the checker's layer. -/
  | unsupported (reason : String)
  /-- The certificate could not be decoded, or the checker failed on it. -/
  | crashed (reason : String)
  deriving Inhabited

def Verdict.render (id : String) (verdict : Verdict) : String :=
  let renderMember (key text : String) := s!", \"{key}\": {Json.quote text}"
  let okValue := match verdict with
    | .accept => "true"
    | .reject rule reason =>
      "false" ++ renderMember "error" reason ++ (rule.map (renderMember "rule")).getD ""
    | .gaveUp reason => "null" ++ renderMember "error" reason
    | .unsupported reason =>
      "null" ++ renderMember "outcome" "unsupported" ++ renderMember "error" reason
    | .crashed reason => "null" ++ renderMember "outcome" "crashed" ++ renderMember "error" reason
  "{\"id\": " ++ Json.quote id ++ ", \"ok\": " ++ okValue ++ "}"

/-- The verdict on any input in an edition after `lean-4.26`. -/
def Verdict.unsupportedEdition (edition : String) : Verdict :=
  .unsupported s!"this checker lacks the edition {edition}"

/-- Fails unless `certificate` is in the edition `lean-4.26`. A `theory` that names no release of
Lean 4 is an unknown key. -/
def checkEdition (certificate : Json) : Except Verdict Unit := do
  let some (.str name) ← (certificate.getField? "theory").mapError .crashed | return
  if name == "lean-4.37" || name == "lean-4.38" then throw (.unsupportedEdition name)
  if name != "lean-4.26" && name.startsWith "lean-4." then
    throw (.crashed s!"theory is {Json.quote name}, expected lean-4.26, lean-4.37 or lean-4.38")

def readBattery (bytes : ByteArray) : Except String (Array Json) := do
  let battery ← Json.parse bytes
  let version ← (← battery.getField "schema_version").asNat
  if version != 1 then throw s!"schema_version is {version}, expected 1"
  (← battery.getField "certificates").asArray

private def checkAndRender (checkCertificate : Json → IO Verdict) (certificate : Json) :
    IO String := do
  match certificate.getField "id" >>= Json.asString with
  | .error reason => return (Verdict.crashed s!"id: {reason}").render ""
  | .ok id =>
    let verdict ← try checkCertificate certificate catch error => pure (.crashed (toString error))
    return verdict.render id

/-- Runs `checkCertificate` on each certificate of the battery whose path is the last of `args`.
Each line is flushed, so a crash loses one row. The exit status is 2 if the battery cannot be
read. -/
def runBattery (checkCertificate : Json → IO Verdict) (args : List String) : IO UInt32 := do
  let some path := args.getLast?
    | IO.eprintln "expected a battery file as the last argument"; return 2
  let bytes ← (IO.FS.readBinFile path).toBaseIO
  match bytes.mapError toString >>= readBattery with
  | .error reason => IO.eprintln s!"{path}: {reason}"; return 2
  | .ok certificates =>
    let stdout ← IO.getStdout
    let printLine (text : String) : IO Unit := do stdout.putStrLn text; stdout.flush
    printLine "{\"schema_version\": 1, \"verdicts\": ["
    let mut remaining := certificates.size
    for certificate in certificates do
      remaining := remaining - 1
      let row ← checkAndRender checkCertificate certificate
      printLine (row ++ if remaining == 0 then "" else ",")
    printLine "]}"
    return 0

end Verum.Wire
