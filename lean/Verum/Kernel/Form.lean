import Verum.Kernel.Syntax

/-!
The forms of "Native arithmetic" in `docs/calculus.md`, and the table of operations on them.
-/

namespace Verum.Kernel
open Lean

def nat : Expr := .const `Nat []
def mkSucc (n : Expr) : Expr := .app (.const `Nat.succ []) n
def mkNatOp (name : Name) : Expr → Expr → Expr := mkApp2 (.const name [])

/-- The operations that are validated by a worker. -/
def workerOperations : List Name := [`Nat.div, `Nat.mod, `Nat.gcd, `Nat.land, `Nat.lor, `Nat.xor]

/-- The names that Lean's kernel computes natively. Only a validated operation has one. -/
def nativeFunctions : List Name :=
  [`Nat.add, `Nat.sub, `Nat.mul, `Nat.pow, `Nat.shiftRight, `Nat.beq, `Nat.ble] ++ workerOperations

/-- The commutative operations among `workerOperations`. -/
def findCommutativeOperation? : Name → Option (Nat → Nat → Nat)
  | `Nat.gcd => Nat.gcd
  | `Nat.land => Nat.land
  | `Nat.lor => Nat.lor
  | `Nat.xor => Nat.xor
  | _ => none

/-- `constant + Σᵢ coefficients[i] · atoms[i]`, for a table `atoms`. The last coefficient is not
0. -/
structure Form where
  constant : Nat
  coefficients : Array Nat := #[]
  deriving BEq, Inhabited

namespace Form

def ofAtom (index : Nat) : Form := ⟨0, (Array.replicate index 0).push 1⟩

def succ (p : Form) : Form := { p with constant := p.constant + 1 }

def isNumber (p : Form) : Bool := p.coefficients.isEmpty

private def zipWith (f : Nat → Nat → Nat) (p q : Form) : Form where
  constant := f p.constant q.constant
  coefficients := Array.popWhile (· == 0) <|
    Array.zipWithAll (fun m n => f (m.getD 0) (n.getD 0)) p.coefficients q.coefficients

private def map (f : Nat → Nat) (p : Form) : Form := p.zipWith (fun c _ => f c) p

/-- Whether each coefficient of `p` is at most that of `q`. -/
def isAtMost (p q : Form) : Bool := p.zipWith max q == q

/-- A literal, or else the coefficients under a constant that is never declared. -/
def toExpr (p : Form) : Expr :=
  if p.isNumber then mkRawNatLit p.constant
  else mkAppN (.const `_verum.form []) ((#[p.constant] ++ p.coefficients).map mkRawNatLit)

def ofExpr? (term : Expr) : Option Form := do
  if let .lit (.natVal constant) := term then return { constant }
  guard (term.isAppOf `_verum.form)
  let numbers ← term.getAppArgs.mapM (·.rawNatLit?)
  return ⟨← numbers[0]?, numbers.drop 1⟩

/-- Bounds the coefficients of a product, since repeated squaring would exhaust the memory. -/
private def maxProductBits := 4096

private def scale (p : Form) (n : Nat) : Option Expr :=
  let product := p.map (· * n)
  if (product.coefficients.foldl max product.constant).log2 < maxProductBits then product.toExpr
  else none

private def isDivisibleBy (p : Form) (n : Nat) : Bool := 0 < n && p.coefficients.all (· % n == 0)

private def divide (p : Form) (n : Nat) : Option Expr :=
  if p.isDivisibleBy n then (p.map (· / n)).toExpr else none

/-- The result of the operation `name`, if a line of the table applies. -/
def compute (name : Name) (p q : Form) : Option Expr :=
  let decideBy (isTrue isFalse : Bool) : Option Expr :=
    if isTrue then some (.const `Bool.true [])
    else if isFalse then some (.const `Bool.false []) else none
  let n := q.constant
  match name, q.isNumber with
  | `Nat.add, _ => (p.zipWith (· + ·) q).toExpr
  | `Nat.sub, _ => if q.isAtMost p || p.isAtMost q then (p.zipWith (· - ·) q).toExpr else none
  | `Nat.ble, _ => decideBy (p.isAtMost q) (q.succ.isAtMost p)
  | `Nat.beq, _ => decideBy (p == q) (p.succ.isAtMost q || q.succ.isAtMost p)
  | `Nat.mul, false => if p.isNumber then q.scale p.constant else none
  | `Nat.mul, true => p.scale n
  | `Nat.div, true => p.divide n
  | `Nat.mod, true => if p.isDivisibleBy n then mkRawNatLit (p.constant % n) else none
  | `Nat.shiftRight, true => if n < 8 then p.divide (2 ^ n) else none
  | _, _ => do
    guard (p.isNumber && q.isNumber)
    mkRawNatLit ((← findCommutativeOperation? name) p.constant n)

end Form

end Verum.Kernel
