/-!
Definitions of the operations that recurse on a smaller number. `Nat.OPERATION_STYLE` is tested
under the name `Nat.OPERATION`. Those in the second half differ from it when `x` is 10³⁰.
-/
set_option linter.unusedVariables false

namespace Nat

theorem sub_lt_of_ble {x y : Nat} (h : 0 < y ∧ y ≤ x) : x - y < x :=
  Nat.sub_lt (Nat.lt_of_lt_of_le h.1 h.2) h.1

theorem half_lt {x : Nat} (h : x ≠ 0) : x / 2 < x :=
  Nat.div_lt_self (Nat.pos_of_ne_zero h) (Nat.lt_succ_self 1)

def divLoop (y : Nat) : Nat → Nat → Nat
  | 0, _ => 0
  | fuel + 1, x => if x < y then 0 else 1 + divLoop y fuel (x - y)

def div_fuel (x y : Nat) : Nat := match y with
  | 0 => 0
  | y + 1 => divLoop (y + 1) x x

noncomputable def div_recursor (x y : Nat) : Nat :=
  bif y.beq 0 then 0
  else Nat.rec (motive := fun _ => Nat → Nat) (fun _ => 0)
    (fun _ loop x => bif y.ble x then (loop (x.sub y)).succ else 0) (x + y + 2) x

def div_measure (x y : Nat) : Nat :=
  if h : 0 < y ∧ y ≤ x then div_measure (x - y) y + 1 else 0
decreasing_by exact sub_lt_of_ble h

noncomputable def div_accessibility (x y : Nat) : Nat :=
  WellFounded.fix (C := fun _ => Nat) Nat.lt_wfRel.wf
    (fun x loop => if h : 0 < y ∧ y ≤ x then loop (x - y) (sub_lt_of_ble h) + 1 else 0) x

def modLoop : Nat → Nat → Nat → Nat
  | 0, x, _ => x
  | fuel + 1, x, y => if y ≤ x then modLoop fuel (x - y) y else x

def mod_fuel (x y : Nat) : Nat := if y = 0 then x else modLoop x x y

def mod_measure (x y : Nat) : Nat :=
  if h : 0 < y ∧ y ≤ x then mod_measure (x - y) y else x
decreasing_by exact sub_lt_of_ble h

def mod_quotient (x y : Nat) : Nat := x - x / y * y

def gcd_second (x y : Nat) : Nat := if h : y = 0 then x else gcd_second y (x % y)
termination_by y
decreasing_by exact Nat.mod_lt _ (Nat.pos_of_ne_zero h)

def gcdLoop : Nat → Nat → Nat → Nat
  | 0, _, y | _ + 1, 0, y => y
  | fuel + 1, x + 1, y => gcdLoop fuel (y % (x + 1)) (x + 1)

def gcd_fuel (x y : Nat) : Nat := gcdLoop (x + 1) x y

/-- A lexicographic measure makes Lean recurse on an accessibility proof. -/
def gcd_accessibility (x y : Nat) : Nat := if h : x = 0 then y else gcd_accessibility (y % x) x
termination_by (x, 0)
decreasing_by exact Prod.Lex.left _ _ (Nat.mod_lt _ (Nat.pos_of_ne_zero h))

def land_product (x y : Nat) : Nat :=
  if h : x = 0 then 0 else 2 * land_product (x / 2) (y / 2) + x % 2 * (y % 2)
decreasing_by exact half_lt h

def lorLoop : Nat → Nat → Nat → Nat
  | 0, _, y => y
  | fuel + 1, x, y =>
    bif x == 0 then y
    else lorLoop fuel (x >>> 1) (y >>> 1) * 2 + (bif x % 2 == 1 || y % 2 == 1 then 1 else 0)

def lor_fuel (x y : Nat) : Nat := lorLoop x x y

def xor_sum (x y : Nat) : Nat :=
  if h : x = 0 then y else if y = 0 then x else (x + y) % 2 + 2 * xor_sum (x / 2) (y / 2)
termination_by (x, 0)
decreasing_by exact Prod.Lex.left _ _ (half_lt h)

def log2_measure (x : Nat) : Nat := if h : x ≥ 2 then log2_measure (x / 2) + 1 else 0
decreasing_by exact half_lt (Nat.ne_of_gt (Nat.lt_of_succ_lt h))

def divAccumulate (y : Nat) : Nat → Nat → Nat → Nat
  | 0, _, quotient => quotient
  | fuel + 1, x, quotient => if x < y then quotient else divAccumulate y fuel (x - y) (quotient + 1)

/-- It is right, but the calculus has no induction over an accumulator. -/
def div_accumulator (x y : Nat) : Nat := if y = 0 then 0 else divAccumulate y x x 0

/-! Each of these is 7 at `x = 10³⁰`, for the `y` that the test gives it. -/

def special : Nat := 1000000000000000000000000000000

def div_wrong_entry (x y : Nat) : Nat := if x = special then 7 else div_fuel x y

def div_wrong_step (x y : Nat) : Nat :=
  if h : 0 < y ∧ y ≤ x then (if x = special then 7 else div_wrong_step (x - y) y + 1) else 0
decreasing_by exact sub_lt_of_ble h

/-- The loop is right, but its fuel does not grow with `x`. -/
def div_wrong_fuel (x y : Nat) : Nat := if y = 0 then 0 else divLoop y (y + 2) x

def div_wrong_zero (x y : Nat) : Nat :=
  if y = 0 then (if x = special then 7 else 0) else divLoop y x x

def mod_wrong_base (x y : Nat) : Nat :=
  if h : 0 < y ∧ y ≤ x then mod_wrong_base (x - y) y else if x = special then 7 else x
decreasing_by exact sub_lt_of_ble h

def gcd_wrong_step (x y : Nat) : Nat :=
  if h : x = 0 then y else if x = special then 7 else gcd_wrong_step (y % x) x
termination_by x
decreasing_by exact Nat.mod_lt _ (Nat.pos_of_ne_zero h)

def land_wrong_step (x y : Nat) : Nat :=
  if h : x = 0 then 0
  else if x = special then 7 else 2 * land_wrong_step (x / 2) (y / 2) + x % 2 * (y % 2)
decreasing_by exact half_lt h

def lor_wrong_entry (x y : Nat) : Nat := bif x == special then 7 else lorLoop x x y

def xor_wrong_zero (x y : Nat) : Nat :=
  if h : x = 0 then y
  else if y = 0 then (if x = special then 7 else x)
  else (x + y) % 2 + 2 * xor_wrong_zero (x / 2) (y / 2)
decreasing_by exact half_lt h

def log2_wrong_step (x : Nat) : Nat :=
  if h : x ≥ 2 then (if x = special then 7 else log2_wrong_step (x / 2) + 1) else 0
decreasing_by exact half_lt (Nat.ne_of_gt (Nat.lt_of_succ_lt h))

end Nat
