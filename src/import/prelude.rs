//! The fixed declarations of imported certificates, in notation. None is an axiom.

/// The declarations that every claimed type depends on.
pub const BASE: &str = "
def False : Prop := Π (P : Prop). P
def True : Prop := False → False
inductive Nat : Sort 1 with all [Nat], constructors [Nat.zero, Nat.succ], recursive
constructor Nat.zero : Nat with inductive Nat
constructor Nat.succ : Nat → Nat with inductive Nat, index 1, fields 1
recursor Nat.rec.{u}
  : Π (M : Nat → Sort u) (z : M Nat.zero) (s : Π (n : Nat). M n → M (Nat.succ n)) (n : Nat). M n
  with all [Nat], motives 1, minors 2
  | Nat.zero 0 := λ (M : Nat → Sort u) (z : M Nat.zero) (s : Π (n : Nat). M n → M (Nat.succ n)). z
  | Nat.succ 1 := λ (M : Nat → Sort u) (z : M Nat.zero) (s : Π (n : Nat). M n → M (Nat.succ n))
      (n : Nat). s n (Nat.rec.{u} M z s n)";

/// The meaning of SMT-LIB's Core theory. A `Domain` interprets a sort: a type, an element of it,
/// and a test that holds exactly of equal elements.
pub const SEMANTICS: &str = "
inductive Bool : Sort 1 with all [Bool], constructors [Bool.false, Bool.true]
constructor Bool.false : Bool with inductive Bool
constructor Bool.true : Bool with inductive Bool, index 1
recursor Bool.rec.{u} : Π (M : Bool → Sort u) (f : M Bool.false) (t : M Bool.true) (b : Bool). M b
  with all [Bool], motives 1, minors 2
  | Bool.false 0 := λ (M : Bool → Sort u) (f : M Bool.false) (t : M Bool.true). f
  | Bool.true 0 := λ (M : Bool → Sort u) (f : M Bool.false) (t : M Bool.true). t
def ite : Π (A : Sort 1). Bool → A → A → A
  := λ (A : Sort 1) (c : Bool) (x y : A). Bool.rec.{1} (λ (c : Bool). A) y x c
def Holds : Bool → Prop := λ (b : Bool). ite Prop b True False
def not : Bool → Bool := λ (a : Bool). ite Bool a Bool.false Bool.true
def and : Bool → Bool → Bool := λ (a b : Bool). ite Bool a b Bool.false
def or : Bool → Bool → Bool := λ (a b : Bool). ite Bool a Bool.true b
def implies : Bool → Bool → Bool := λ (a b : Bool). ite Bool a b Bool.true
def xor : Bool → Bool → Bool := λ (a b : Bool). ite Bool a (not b) b
def iff : Bool → Bool → Bool := λ (a b : Bool). ite Bool a b (not b)
def Equal : Π (A : Sort 1). A → A → Prop := λ (A : Sort 1) (x y : A). Π (P : A → Prop). P x → P y
def Domain : Sort 2
  := Σ (A : Sort 1) (element : A) (test : A → A → Bool) (reflexive : Π (x : A). Holds (test x x)).
    Π (x y : A). Holds (test x y) → Equal A x y
def Carrier : Domain → Sort 1 := λ (D : Domain). fst D
def equal : Π (D : Domain). Carrier D → Carrier D → Bool := λ (D : Domain). fst (snd (snd D))
def trivial : True := λ (h : False). h
def same : Π (A : Sort 1) (x : A). Equal A x x := λ (A : Sort 1) (x : A) (P : A → Prop) (h : P x). h
def Booleans : Domain := (Bool, (Bool.true, (iff, (
  Bool.rec.{0} (λ (x : Bool). Holds (iff x x)) trivial trivial,
  Bool.rec.{0} (λ (x : Bool). Π (y : Bool). Holds (iff x y) → Equal Bool x y)
    (Bool.rec.{0} (λ (y : Bool). Holds (not y) → Equal Bool Bool.false y)
      (λ (h : True). same Bool Bool.false)
      (λ (h : False). h (Equal Bool Bool.false Bool.true)))
    (Bool.rec.{0} (λ (y : Bool). Holds y → Equal Bool Bool.true y)
      (λ (h : False). h (Equal Bool Bool.true Bool.false))
      (λ (h : True). same Bool Bool.true))))))";

/// The laws of equality. Those that end in `False` are clauses, in the form that a replay takes.
pub const EQUALITY: &str = "
def asserted : Π (P : Prop). P → (P → False) → False := λ (P : Prop) (h : P) (k : P → False). k h
def substitute : Π (D : Domain) (x y : Carrier D). Holds (equal D x y) → Equal (Carrier D) x y
  := λ (D : Domain). snd (snd (snd (snd D)))
def conclude
  : Π (D : Domain) (x y : Carrier D). Equal (Carrier D) x y → (Holds (equal D x y) → False) → False
  := λ (D : Domain) (x y : Carrier D) (e : Equal (Carrier D) x y).
    asserted (Holds (equal D x y))
      (e (λ (z : Carrier D). Holds (equal D x z)) (fst (snd (snd (snd D))) x))
def reflexivity : Π (D : Domain) (x : Carrier D). (Holds (equal D x x) → False) → False
  := λ (D : Domain) (x : Carrier D). conclude D x x (same (Carrier D) x)
def symmetry
  : Π (D : Domain) (x y : Carrier D). Holds (equal D x y) → (Holds (equal D y x) → False) → False
  := λ (D : Domain) (x y : Carrier D) (h : Holds (equal D x y)).
    substitute D x y h (λ (z : Carrier D). (Holds (equal D z x) → False) → False) (reflexivity D x)
def transitivity
  : Π (D : Domain) (x y z : Carrier D).
    Holds (equal D x y) → Holds (equal D y z) → (Holds (equal D x z) → False) → False
  := λ (D : Domain) (x y z : Carrier D) (h : Holds (equal D x y)) (g : Holds (equal D y z)).
    asserted (Holds (equal D x z)) (substitute D y z g (λ (w : Carrier D). Holds (equal D x w)) h)
def congruence
  : Π (D : Domain) (B : Sort 1) (f g : Carrier D → B) (x y : Carrier D).
    Equal (Carrier D → B) f g → Holds (equal D x y) → Equal B (f x) (g y)
  := λ (D : Domain) (B : Sort 1) (f g : Carrier D → B) (x y : Carrier D)
    (e : Equal (Carrier D → B) f g) (h : Holds (equal D x y)) (P : B → Prop) (p : P (f x)).
    substitute D x y h (λ (z : Carrier D). P (g z)) (e (λ (k : Carrier D → B). P (k x)) p)
def ite.then
  : Π (D : Domain) (x y : Carrier D) (c : Bool).
    Holds c → (Holds (equal D (ite (Carrier D) c x y) x) → False) → False
  := λ (D : Domain) (x y : Carrier D). Bool.rec.{0}
    (λ (c : Bool). Holds c → (Holds (equal D (ite (Carrier D) c x y) x) → False) → False)
    (λ (h : False) (k : Holds (equal D y x) → False). h)
    (λ (h : True). reflexivity D x)
def ite.else
  : Π (D : Domain) (x y : Carrier D) (c : Bool).
    (Holds c → False) → (Holds (equal D (ite (Carrier D) c x y) y) → False) → False
  := λ (D : Domain) (x y : Carrier D). Bool.rec.{0}
    (λ (c : Bool). (Holds c → False) → (Holds (equal D (ite (Carrier D) c x y) y) → False) → False)
    (λ (h : True). reflexivity D y)
    (λ (h : True → False) (k : Holds (equal D x y) → False). h trivial)";
