/-!
A JSON parser (RFC 8259) over bytes. It uses an explicit stack, so nesting does not grow the call
stack.
-/

namespace Verum.Wire

inductive Json where
  | null
  | bool (value : Bool)
  /-- A number written without a fraction or an exponent, other than `-0`. -/
  | int (value : Int)
  | str (value : String)
  /-- Valid, but only as metadata: any other number, or a string with an unpaired surrogate. -/
  | inexact
  | arr (items : Array Json)
  /-- The members in source order, duplicate keys included. -/
  | obj (members : List (String × Json))
  deriving Inhabited

/-- `2 ^ 64`. As a literal, it would be parsed from its digits at each use. -/
@[noinline] def uint64Size : Nat := 2 ^ 64

namespace Json

/-- A value and the offset after it, or an error and its offset. -/
private inductive ScanResult (α : Type) where
  | ok (value : α) (next : Nat)
  | error (reason : String) (offset : Nat)

/-- The byte at `i` as a character. Past the end it is NUL, which is valid nowhere in JSON. -/
@[inline] private def peekChar (bytes : ByteArray) (i : Nat) : Char :=
  if h : i < bytes.size then Char.ofUInt8 bytes[i] else '\x00'

@[specialize] private def skipWhile (p : Char → Bool) (bytes : ByteArray) (i : Nat) : Nat :=
  if h : i < bytes.size then
    if p (Char.ofUInt8 bytes[i]) then skipWhile p bytes (i + 1) else i
  else i
termination_by bytes.size - i

private def skipWhitespace (bytes : ByteArray) (i : Nat) : Nat :=
  skipWhile (fun c => c == ' ' || c == '\n' || c == '\r' || c == '\t') bytes i

private def skipDigits (bytes : ByteArray) (i : Nat) : Nat := skipWhile Char.isDigit bytes i

/-- Skips the bytes of a string up to a quote, a backslash or a control character. -/
private def skipUnescaped (bytes : ByteArray) (i : Nat) : Nat :=
  skipWhile (fun c => c != '"' && c != '\\' && ' ' ≤ c) bytes i

/-- The value of `digitCount` decimal digits at `start`. Divide and conquer avoids quadratic
time. -/
def parseDecimal (bytes : ByteArray) (start digitCount : Nat) : Nat :=
  if digitCount ≤ 18 then
    UInt64.toNat <| digitCount.fold (init := 0) fun k _ n =>
      10 * n + ((peekChar bytes (start + k)).val - '0'.val).toUInt64
  else
    let lowCount := digitCount / 2
    parseDecimal bytes start (digitCount - lowCount) * 10 ^ lowCount
      + parseDecimal bytes (start + digitCount - lowCount) lowCount
termination_by digitCount

@[inline] private def scanNumber (bytes : ByteArray) (i : Nat) : ScanResult Json := Id.run do
  let negative := peekChar bytes i == '-'
  let start := if negative then i + 1 else i
  let integerEnd := if peekChar bytes start == '0' then start + 1 else skipDigits bytes start
  if integerEnd == start then return .error "expected a value" i
  let mut next := integerEnd
  if peekChar bytes next == '.' then
    if !(peekChar bytes (next + 1)).isDigit then return .error "expected a digit" (next + 1)
    next := skipDigits bytes (next + 1)
  if peekChar bytes next == 'e' || peekChar bytes next == 'E' then
    next := next + 1
    if peekChar bytes next == '+' || peekChar bytes next == '-' then next := next + 1
    if !(peekChar bytes next).isDigit then return .error "expected a digit" next
    next := skipDigits bytes next
  if next != integerEnd then return .ok .inexact next
  let n : Int := parseDecimal bytes start (integerEnd - start)
  return .ok (if !negative then .int n else if n == 0 then .inexact else .int (-n)) next

/-- The UTF-16 code unit of a `\uXXXX` escape at `i`. -/
private def parseCodeUnit (bytes : ByteArray) (i : Nat) : Option Nat := do
  guard (peekChar bytes i == '\\' && peekChar bytes (i + 1) == 'u')
  [2, 3, 4, 5].foldlM (init := 0) fun n k => do
    return 16 * n + (← "0123456789abcdef".toList.idxOf? (peekChar bytes (i + k)).toLower)

/-- The character of the escape at `i`, or `none` for an unpaired surrogate. -/
private def scanEscape (bytes : ByteArray) (i : Nat) : ScanResult (Option Char) :=
  match peekChar bytes (i + 1) with
  | '"' => .ok '"' (i + 2)
  | '\\' => .ok '\\' (i + 2)
  | '/' => .ok '/' (i + 2)
  | 'b' => .ok '\x08' (i + 2)
  | 'f' => .ok '\x0c' (i + 2)
  | 'n' => .ok '\n' (i + 2)
  | 'r' => .ok '\r' (i + 2)
  | 't' => .ok '\t' (i + 2)
  | _ =>
    match parseCodeUnit bytes i with
    | none => .error "invalid escape" i
    | some high =>
      if high < 0xD800 || 0xE000 ≤ high then .ok (Char.ofNat high) (i + 6) else
      let low := (parseCodeUnit bytes (i + 6)).getD 0
      if high < 0xDC00 && 0xDC00 ≤ low && low < 0xE000 then
        .ok (Char.ofNat (0x10000 + (high - 0xD800) * 0x400 + (low - 0xDC00))) (i + 12)
      else .ok none (i + 6)

/-- Scans the rest of a string from `i`, and appends it to `text`. Each iteration consumes one
unescaped segment and one escape. -/
private def scanString (bytes : ByteArray) (i : Nat) (text : String) (exact : Bool) :
    Nat → ScanResult Json
  | 0 => .error "unterminated string" i
  | fuel + 1 =>
    let stop := skipUnescaped bytes i
    match String.fromUTF8? (bytes.extract i stop) with
    | none => .error "invalid UTF-8" i
    | some segment =>
      let text := if text.isEmpty then segment else text ++ segment
      match peekChar bytes stop with
      | '"' => .ok (if exact then .str text else .inexact) (stop + 1)
      | '\\' =>
        match scanEscape bytes stop with
        | .ok (some c) next => scanString bytes next (text.push c) exact fuel
        | .ok none next => scanString bytes next text false fuel
        | .error reason offset => .error reason offset
      | _ => .error "unterminated string" stop

private def scanKeyword (bytes : ByteArray) (i : Nat) (keyword : String) (value : Json) :
    ScanResult Json :=
  let next := i + keyword.utf8ByteSize
  if bytes.extract i next == keyword.toUTF8 then .ok value next else .error "expected a value" i

@[inline] private def scanScalar (bytes : ByteArray) (i : Nat) : ScanResult Json :=
  match peekChar bytes i with
  | '"' => scanString bytes (i + 1) "" true bytes.size
  | 't' => scanKeyword bytes i "true" (.bool true)
  | 'f' => scanKeyword bytes i "false" (.bool false)
  | 'n' => scanKeyword bytes i "null" .null
  | _ => scanNumber bytes i

/-- A key and its colon. A key with an unpaired surrogate reads as U+FFFD, which no format uses. -/
private def scanKeySlow (bytes : ByteArray) (i : Nat) : ScanResult String :=
  if peekChar bytes i != '"' then .error "expected a key" i else
  match scanString bytes (i + 1) "" true bytes.size with
  | .error reason offset => .error reason offset
  | .ok key next =>
    let colon := skipWhitespace bytes next
    if peekChar bytes colon != ':' then .error "expected ':'" colon
    else .ok (match key with | .str text => text | _ => "\uFFFD") (colon + 1)

/-- `scanKeySlow` with a fast path for a key that has no escape and no whitespace before its
colon. -/
@[inline] private def scanKey (bytes : ByteArray) (i : Nat) : ScanResult String :=
  let stop := skipUnescaped bytes (i + 1)
  if peekChar bytes i == '"' && peekChar bytes stop == '"' && peekChar bytes (stop + 1) == ':' then
    match String.fromUTF8? (bytes.extract (i + 1) stop) with
    | some key => .ok key (stop + 2)
    | none => .error "invalid UTF-8" (i + 1)
  else scanKeySlow bytes i

/-- The unclosed arrays and objects, innermost first, each with the elements parsed so far. -/
private inductive Stack where
  | empty
  | arr (items : Array Json) (outer : Stack)
  | obj (reversed : List (String × Json)) (key : String) (outer : Stack)

/-- Scans a value at `i` if `parsed` is `none`, and otherwise what follows the value `parsed`. Each
iteration but the last consumes at least one byte. -/
private def scanValue (bytes : ByteArray) (i : Nat) (parsed : Option Json) (stack : Stack) :
    Nat → ScanResult Json
  | 0 => .error "unexpected end of input" i
  | fuel + 1 =>
    let i := skipWhitespace bytes i
    let c := peekChar bytes i
    match parsed, stack with
    | none, stack =>
      if c == '[' then
        let j := skipWhitespace bytes (i + 1)
        if peekChar bytes j == ']' then scanValue bytes (j + 1) (some (.arr #[])) stack fuel
        else scanValue bytes j none (.arr (.emptyWithCapacity 2) stack) fuel
      else if c == '{' then
        let j := skipWhitespace bytes (i + 1)
        if peekChar bytes j == '}' then scanValue bytes (j + 1) (some (.obj [])) stack fuel else
        match scanKey bytes j with
        | .ok key next => scanValue bytes next none (.obj [] key stack) fuel
        | .error reason offset => .error reason offset
      else
        match scanScalar bytes i with
        | .ok value next => scanValue bytes next (some value) stack fuel
        | error => error
    | some value, .empty =>
      if i < bytes.size then .error "trailing characters after the value" i else .ok value i
    | some value, .arr items outer =>
      if c == ',' then scanValue bytes (i + 1) none (.arr (items.push value) outer) fuel
      else if c == ']' then scanValue bytes (i + 1) (some (.arr (items.push value))) outer fuel
      else .error "expected ',' or ']'" i
    | some value, .obj reversed key outer =>
      let reversed := (key, value) :: reversed
      if c == ',' then
        match scanKey bytes (skipWhitespace bytes (i + 1)) with
        | .ok key next => scanValue bytes next none (.obj reversed key outer) fuel
        | .error reason offset => .error reason offset
      else if c == '}' then scanValue bytes (i + 1) (some (.obj reversed.reverse)) outer fuel
      else .error "expected ',' or '}'" i

/-- Parses one UTF-8 document, with or without a byte-order mark. -/
def parse (bytes : ByteArray) : Except String Json :=
  let start :=
    if peekChar bytes 0 == '\xef' && peekChar bytes 1 == '\xbb' && peekChar bytes 2 == '\xbf' then 3
    else 0
  match scanValue bytes start none .empty (bytes.size + 1) with
  | .ok value _ => .ok value
  | .error reason offset => .error s!"byte {offset}: {reason}"

/-- `text` as a JSON string, on one line. -/
def quote (text : String) : String :=
  (text.foldl pushEscaped "\"").push '"'
where
  pushEscaped (acc : String) (c : Char) : String :=
    if c == '"' || c == '\\' then (acc.push '\\').push c
    else if c < ' ' then
      ((acc ++ "\\u00").push (c.toNat / 16).digitChar).push (c.toNat % 16).digitChar
    else acc.push c

@[noinline] private def throwKeyError (message key : String) : Except String α :=
  .error s!"{message} {quote key}"

/-- The suffix of the members that starts at the first one with `key`. -/
private def dropUntilKey (key : String) : List (String × Json) → List (String × Json)
  | [] => []
  | members@((memberKey, _) :: rest) => if memberKey == key then members else dropUntilKey key rest

/-- The member `key` of an object, if it has one. A duplicate key is an error. -/
def getField? (json : Json) (key : String) : Except String (Option Json) :=
  match json with
  | .obj members =>
    match dropUntilKey key members with
    | [] => .ok none
    | (_, value) :: rest =>
      if (dropUntilKey key rest).isEmpty then .ok (some value)
      else throwKeyError "duplicate key" key
  | _ => throwKeyError "expected an object with the key" key

def getField (json : Json) (key : String) : Except String Json := do
  let some value ← inline (json.getField? key) | throwKeyError "missing key" key
  return value

/-- Fails if `json` is not an object, or has a key that is not in `keys`. -/
def checkKeys (json : Json) (keys : List String) : Except String Unit :=
  match json with
  | .obj members => members.forM fun (key, _) =>
    if keys.contains key then .ok () else throwKeyError "unknown key" key
  | _ => .error "expected an object"

/-- The key and value of an object with exactly one member. -/
@[inline] def asSingleton : Json → Except String (String × Json)
  | .obj [member] => .ok member
  | _ => .error "expected an object with exactly one key"

@[inline] def asNat : Json → Except String Nat
  | .int (.ofNat n) => .ok n
  | _ => .error "expected a natural number"

def asInt : Json → Except String Int
  | .int n => .ok n
  | _ => .error "expected an integer"

def asBool : Json → Except String Bool
  | .bool value => .ok value
  | _ => .error "expected true or false"

def asString : Json → Except String String
  | .str text => .ok text
  | _ => .error "expected a string"

def asArray : Json → Except String (Array Json)
  | .arr items => .ok items
  | _ => .error "expected an array"

end Verum.Wire.Json
