import Verum.Kernel.Api

/-!
The output of both readers: Lean's own terms and constants, exactly as the input declares them.
Every name that the translation adds begins with `_verum`, and `extendName` keeps the input's names
out of that namespace.
-/

namespace Verum.Kernel
open Lean

/-- Names that are special to Lean's kernel but not in the calculus. The kernel runs compiled code
for `Lean.reduce…`, drops the four annotations from recursors, reserves `_nested`, and aborts on a
huge `Nat.shiftLeft`. -/
private def reservedNames : List Name :=
  [`_verum, `_nested, `Lean.reduceBool, `Lean.reduceNat, `outParam, `semiOutParam, `optParam,
    `autoParam, `Nat.shiftLeft]

/-- Appends `component` to a name of the input. A reserved name, and so every name that extends it,
gets the prefix `_verum.moved`. -/
def extendName (parent : Name) (component : String) : Name :=
  let name := parent.str component
  if reservedNames.contains name then (`_verum.moved).appendCore name else name

/-- The internal name of a constant that has the name of a primitive of Lean's kernel, but has not
been validated as that primitive. -/
def toUnvalidatedName (name : Name) : Name := (`_verum.unvalidated).appendCore name

def toInputName (name : Name) : Name := name.replacePrefix `_verum.unvalidated .anonymous

/-- Lean aborts on constructing a bound variable with this index or a higher one. -/
def bvarIndexLimit : Nat := 2 ^ 20 - 1

def outOfRangeBVar : Expr :=
  mkErrorTerm s!"K-Var: a variable of index {bvarIndexLimit} or more is out of scope"

def mkCheckedBVar (index : Nat) : Expr :=
  if index < bvarIndexLimit then .bvar index else outOfRangeBVar

/-- Lean's kernel reads a field index modulo 2³². -/
def mkCheckedProj (type : Name) (field : Nat) (value : Expr) : Expr :=
  if field < 2 ^ 32 then .proj type field value
  else mkErrorTerm s!"K-Projection: {type} has no field {field}"

/-- A *raw* node: a term constructor that Lean does not have, before elaboration. `children` are
packed into one argument, so that applying the node does not extend them. -/
def mkRaw (tag : Name) (children : Array Expr) : Expr :=
  .app (.const ((`_verum.raw).appendCore tag) []) (mkAppN (.const `_verum.children []) children)

def matchRaw? : Expr → Option (Name × Array Expr)
  | .app (.const name _) children =>
    if (`_verum.raw).isPrefixOf name then
      some (name.replacePrefix `_verum.raw .anonymous, children.getAppArgs)
    else none
  | _ => none

def containsConst (names : List Name) (term : Expr) : Bool :=
  (term.find? fun | .const name _ => names.contains name | _ => false).isSome

def hasRaw (term : Expr) : Bool := containsConst [`_verum.children] term

/-- A block of mutual inductive types, as the input declares it. -/
structure Block where
  types : List InductiveVal
  constructors : List ConstructorVal
  recursors : List RecursorVal

/-- One declaration of the input. -/
inductive InputDecl where
  | constant (info : ConstantInfo)
  | block (block : Block)

/-- The type, and the value or rules. -/
def getExprs : ConstantInfo → List Expr
  | .recInfo info => info.type :: info.rules.map (·.rhs)
  | info => info.type :: (info.value? (allowOpaque := true)).toList

def mkAxiomInfo (header : ConstantVal) : ConstantInfo :=
  .axiomInfo { header with isUnsafe := false }

/-- Maps `f` over the name and `g` over the terms of a constant that is not part of a block. -/
def mapConstant (f : Name → Name) (g : Expr → Expr) : ConstantInfo → ConstantInfo
  | .axiomInfo c => .axiomInfo { c with name := f c.name, type := g c.type }
  | .quotInfo c => .quotInfo { c with name := f c.name, type := g c.type }
  | .defnInfo c => .defnInfo { c with name := f c.name, type := g c.type, value := g c.value }
  | .thmInfo c => .thmInfo { c with name := f c.name, type := g c.type, value := g c.value }
  | .opaqueInfo c => .opaqueInfo { c with name := f c.name, type := g c.type, value := g c.value }
  | info => info

def Block.map (f : Name → Name) (g : Expr → Expr) (block : Block) : Block where
  types := block.types.map fun t =>
    { t with name := f t.name, type := g t.type, all := t.all.map f, ctors := t.ctors.map f }
  constructors := block.constructors.map fun c =>
    { c with name := f c.name, type := g c.type, induct := f c.induct }
  recursors := block.recursors.map fun r =>
    let rules := r.rules.map fun rule => { rule with ctor := f rule.ctor, rhs := g rule.rhs }
    { r with name := f r.name, type := g r.type, all := r.all.map f, rules }

namespace InputDecl

def map (f : Name → Name) (g : Expr → Expr) : InputDecl → InputDecl
  | .constant info => .constant (mapConstant f g info)
  | .block b => .block (b.map f g)

def constants : InputDecl → List ConstantInfo
  | .constant info => [info]
  | .block b =>
    b.types.map .inductInfo ++ b.constructors.map .ctorInfo ++ b.recursors.map .recInfo

def terms (decl : InputDecl) : List Expr := decl.constants.flatMap getExprs

end InputDecl

def parseQuotKind : String → Except String QuotKind
  | "type" => pure .type
  | "ctor" => pure .ctor
  | "lift" => pure .lift
  | "ind" => pure .ind
  | kind => throw s!"unknown kind of quotient constant {Wire.Json.quote kind}"

def parseHint : Wire.Json → Except String ReducibilityHints
  | .str "opaque" => pure .opaque
  | .str "abbrev" => pure .abbrev
  | json => return .regular (← (← json.getField "regular").asNat).toUInt32

def parseNatLit (json : Wire.Json) : Except String Expr := do
  let digits ← json.asString
  if digits.isEmpty || !digits.all Char.isDigit then throw "expected decimal digits"
  return mkRawNatLit (Wire.Json.parseDecimal digits.toUTF8 0 digits.utf8ByteSize)

/-- K-Byte-Literal's premise fails in `lean-4.26`, so a well-formed literal is an error term. -/
def parseByteLit (json : Wire.Json) : Except String Expr := do
  let digits ← json.asString
  unless digits.utf8ByteSize % 2 == 0 && digits.all fun c => c.isDigit || 'a' ≤ c && c ≤ 'f' do
    throw "expected two lowercase hexadecimal digits for each byte"
  return mkErrorTerm "K-Byte-Literal: a byte literal requires the edition lean-4.38"

/-- `Π (x : domain). body x`. Nested binders need distinct names `x`. -/
def mkPiWith (x : Name) (domain : Expr) (body : Expr → Expr) : Expr :=
  .forallE x domain ((body (.fvar ⟨x⟩)).abstract #[.fvar ⟨x⟩]) .default

/-- `λ (x : domain). body x`. Nested binders need distinct names `x`. -/
def mkLamWith (x : Name) (domain : Expr) (body : Expr → Expr) : Expr :=
  .lam x domain ((body (.fvar ⟨x⟩)).abstract #[.fvar ⟨x⟩]) .default

def mkPi (domain body : Expr) : Expr := .forallE `x domain body .default

def mkLam (domain body : Expr) : Expr := .lam `x domain body .default

def prop : Expr := .sort .zero

end Verum.Kernel
